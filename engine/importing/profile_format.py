"""The JSON form in which import profiles are stored. Its keys are written out, so that fields can be renamed.

Format 1 identified an accepted warning by a digest of its wording. Format 2 uses a digest of its code and fields.
"""

from collections.abc import Mapping
from typing import Any

from engine.importing.options import ImportOptions
from engine.importing.profiles import ImportProfile

PROFILE_FORMAT_VERSION = 2


def serialize_profile(profile: ImportProfile) -> dict[str, Any]:
    """Return `profile` as a JSON object of the current format."""
    return {
        "problem": profile.problem,
        "options": profile.options.to_dict(),
        "sheet": profile.sheet_index,
        "anchor": profile.anchor_row,
        "headed": profile.has_header,
        "labels": profile.name_columns,
        "columns": profile.data_columns,
        "digest": profile.digest,
        "start": profile.start_row,
        "among": profile.excluded_row_keys,
        "below": profile.trailing_row_keys,
        "maxima": profile.maxima_row_key,
        "kept": profile.included_row_keys,
        "empty": profile.empty_columns,
        "warnings": profile.warning_digests,
        "doubts": profile.format_1_warning_digests,
    }


def deserialize_profile(record: Mapping[str, Any], version: int) -> ImportProfile:
    """Return the profile that the JSON object `record` of format `version` holds.

    Raises:
        KeyError, TypeError: `record` is malformed.
    """
    return ImportProfile(
        problem=record["problem"],
        options=ImportOptions(**record["options"]),
        sheet_index=record["sheet"],
        anchor_row=record["anchor"],
        has_header=record["headed"],
        name_columns=record["labels"],
        data_columns=record["columns"],
        digest=record["digest"],
        start_row=record["start"],
        excluded_row_keys=record["among"],
        trailing_row_keys=record["below"],
        maxima_row_key=record["maxima"],
        included_row_keys=record["kept"],
        empty_columns=record["empty"],
        warning_digests=record["warnings"] if version > 1 else [],
        format_1_warning_digests=record["doubts"],
    )
