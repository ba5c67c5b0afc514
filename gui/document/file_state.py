"""A persistent record of how each file was last used, for warning about what overwriting it would lose."""

import json
import os
from enum import StrEnum
from typing import NamedTuple

from PySide6.QtCore import QSettings

from gui.document.fingerprint import FileFingerprint, FingerprintKind

KNOWN_FILES_KEY = "known files"
MAX_KNOWN_FILES = 500


def is_same_file(first_path: str, second_path: str) -> bool:
    """Return whether both paths refer to the same existing file."""
    try:
        return os.path.samefile(first_path, second_path)
    except OSError:
        return False


class FileUsage(StrEnum):
    """How Gridproof last used a file. The values are stored in the settings."""

    SOURCE = "source"  # A table was read from it, and it may hold more than that table.
    WORK = "work"  # It holds a page's saved work.
    OUTPUT = "output"  # It was exported from a page, and can be exported again.


class KnownFile(NamedTuple):
    """The last recorded usage of a file."""

    usage: FileUsage
    page_title: str
    fingerprint: FileFingerprint  # of kind STAT


def find_known_file(settings: QSettings, path: str) -> KnownFile | None:
    """Return the recorded usage of `path`, or None if there is none."""
    return _load_known_files(settings).get(canonicalize_path(path))


def record_file_usage(settings: QSettings, path: str, usage: FileUsage, page_title: str) -> None:
    """Record `usage` and the current fingerprint of `path`. Only the latest MAX_KNOWN_FILES files are retained."""
    known_files = _load_known_files(settings)
    path = canonicalize_path(path)
    known_files.pop(path, None)
    known_files[path] = KnownFile(usage, page_title, FileFingerprint.from_stat(path))
    latest_items = list(known_files.items())[-MAX_KNOWN_FILES:]
    stored = {key: (file.usage, file.page_title, file.fingerprint.text) for key, file in latest_items}
    settings.setValue(KNOWN_FILES_KEY, json.dumps(stored))


def canonicalize_path(path: str) -> str:
    """Return `path` as an absolute path with symbolic links resolved and case normalized."""
    return os.path.normcase(os.path.realpath(path))


def _load_known_files(settings: QSettings) -> dict[str, KnownFile]:
    """Return the records by canonical path, oldest first. Invalid stored data yields no records."""
    try:
        stored = json.loads(str(settings.value(KNOWN_FILES_KEY, "{}")))
        return {
            path: KnownFile(FileUsage(usage), page_title, FileFingerprint(FingerprintKind.STAT, fingerprint_text))
            for path, (usage, page_title, fingerprint_text) in dict(stored).items()
        }
    except ValueError, TypeError:
        return {}
