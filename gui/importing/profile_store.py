"""Stores the user's import profiles in the preferences."""

import json

from PySide6.QtCore import QSettings

from engine.importing.profile_format import PROFILE_FORMAT_VERSION, deserialize_profile, serialize_profile
from engine.importing.profiles import ImportProfile

PROFILES_KEY = "layouts"
MAX_PROFILE_COUNT = 50


class ImportProfileStore:
    """The list of import profiles.

    Each format version has its own key. An earlier version's is read until the first write, and a later version's is
    ignored. Neither is overwritten.
    """

    def __init__(self, preferences: QSettings) -> None:
        self._preferences = preferences

    def load_profiles(self) -> list[ImportProfile]:
        """Return the profiles, most recently used first. A corrupt list counts as empty, so layouts are inferred."""
        for version in range(PROFILE_FORMAT_VERSION, 0, -1):
            if self._preferences.contains(_get_version_key(version)):
                try:
                    records = json.loads(str(self._preferences.value(_get_version_key(version))))
                    return [deserialize_profile(record, version) for record in records]
                except ValueError, TypeError, KeyError:
                    return []
        return []

    def add_profile(self, profile: ImportProfile) -> None:
        """Store `profile` as the most recently used, replacing any for the same problem and header."""
        self._save_profiles([profile, *self._load_other_profiles(profile)][:MAX_PROFILE_COUNT])

    def remove_profile(self, profile: ImportProfile) -> None:
        """Remove the profile that has the problem and the header of `profile`."""
        self._save_profiles(self._load_other_profiles(profile))

    def _load_other_profiles(self, profile: ImportProfile) -> list[ImportProfile]:
        identity = profile.problem, profile.digest
        return [other for other in self.load_profiles() if (other.problem, other.digest) != identity]

    def _save_profiles(self, profiles: list[ImportProfile]) -> None:
        records = [serialize_profile(profile) for profile in profiles]
        self._preferences.setValue(_get_version_key(PROFILE_FORMAT_VERSION), json.dumps(records))
        self._preferences.sync()


def _get_version_key(version: int) -> str:
    return f"{PROFILES_KEY}/version-{version}"
