"""The format of an autosaved table: a zip of one JSON file and NumPy arrays.

Changing a released format needs a new AUTOSAVE_FORMAT_VERSION and a migration, since every release's autosaves must
still open.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.domain.problem import Problem
from engine.importing.stored_diagnostics import migrate_legacy_note, normalize_fields, validate_fields
from engine.table.cells import ANNOTATED_BLANK, BLANK_CODE, LONG_NUMBER_CODE, TEXT_CODE, Array, Cells, parse_decimal
from engine.table.data import Diagnostic, MetadataColumn, SourceRowMap, TableData
from engine.utils.text import escape_surrogates

AUTOSAVE_FORMAT_VERSION = 4
MANIFEST_NAME = "table.json"

type Manifest = dict[str, Any]  # the parsed content of MANIFEST_NAME


class AutosaveRecord(NamedTuple):
    """A page's table, with its question and the state of its file."""

    table: TableData
    question_key: str = ""  # empty for the problem's first question
    path: str = ""  # of the page's file
    fingerprint: str = ""  # that the file had: a document's fingerprint, or else a checksum
    is_unsaved: bool = True


class UnreadableAutosaveError(Exception):
    """An autosave that this version cannot open. The message is the predicate of a sentence about the table."""


def serialize_record(record: AutosaveRecord) -> Iterator[bytes]:
    """Yield the bytes of the autosave file for `record`."""
    table = record.table
    cells = table.cells.copy_compact() if table.cells.strings else table.cells
    arrays = {"digits": cells.digits, "places": cells.decimal_places}
    source_rows = None
    if table.source_rows:
        arrays["source_rows"] = table.source_rows.indices
        source_rows = {"row_count": table.source_rows.row_count, "header_index": table.source_rows.header_index}
    manifest = {
        "format": AUTOSAVE_FORMAT_VERSION,
        "words": list(cells.strings),
        "row_names": table.row_names,
        "column_names": table.column_names,
        "carried": [{"heading": header, "texts": texts} for header, texts in table.metadata_columns],
        "question": record.question_key,
        "source": table.source_name,
        "file": {"path": record.path, "seal": record.fingerprint, "unsaved": record.is_unsaved},
        "settings": dict(table.settings),
        **_serialize_diagnostics([diagnostic for diagnostic in table.diagnostics if diagnostic.survives_edits]),
        "source_rows": source_rows,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(MANIFEST_NAME, json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.save(stream, array, allow_pickle=False)
    yield buffer.getvalue()


def deserialize_record(data: bytes, problem: Problem) -> AutosaveRecord:
    """Deserialize an autosave of `problem`, and migrate it if its format is an earlier one.

    Raises:
        UnreadableAutosaveError: `data` is corrupt, or has a later format.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            manifest = json.loads(archive.read(MANIFEST_NAME))
            if manifest["format"] > AUTOSAVE_FORMAT_VERSION:
                raise UnreadableAutosaveError("was written by a newer Gridproof")
            digits = _load_array(archive, "digits")
            decimal_places = _load_array(archive, "places")
            source_rows = _load_source_rows(archive, manifest.get("source_rows"))
        needs_migration = manifest["format"] < AUTOSAVE_FORMAT_VERSION
        manifest = _migrate_manifest(manifest)
        table = _build_table(manifest, Cells(digits, decimal_places, _require_strings(manifest["words"])), source_rows)
        _validate_table(table)
        file = manifest["file"]
        record = AutosaveRecord(
            table, str(manifest["question"]), str(file["path"]), str(file["seal"]), bool(file["unsaved"])
        )
    except UnreadableAutosaveError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy each raise their own exception types
        raise UnreadableAutosaveError("is damaged") from error
    return record._replace(table=problem.migrate_table(table, record.question_key)) if needs_migration else record


def _serialize_diagnostics(diagnostics: Sequence[Diagnostic]) -> Manifest:
    """Return the manifest's parallel lists for `diagnostics`."""
    return {
        "notes": [diagnostic.text for diagnostic in diagnostics],
        "anonymous_notes": [diagnostic.exported_text for diagnostic in diagnostics],
        "note_codes": [diagnostic.code for diagnostic in diagnostics],
        "note_fields": [normalize_fields(diagnostic.fields) for diagnostic in diagnostics],
    }


def _deserialize_diagnostics(manifest: Manifest) -> tuple[Diagnostic, ...]:
    entries = zip(
        _require_strings(manifest["notes"]),
        _require_strings(manifest["anonymous_notes"]),
        _require_strings(manifest["note_codes"]),
        map(validate_fields, manifest["note_fields"]),
        strict=True,
    )
    return tuple(
        Diagnostic(text, anonymous_text=None if anonymous_text == text else anonymous_text, code=code, fields=fields)
        for text, anonymous_text, code, fields in entries
    )


def _load_array(archive: zipfile.ZipFile, name: str) -> Array:
    array: Array = np.load(io.BytesIO(archive.read(f"{name}.npy")))
    return array


def _load_source_rows(archive: zipfile.ZipFile, entry: dict[str, Any] | None) -> SourceRowMap | None:
    if entry is None:
        return None
    header_index = None if entry["header_index"] is None else int(entry["header_index"])
    return SourceRowMap(_load_array(archive, "source_rows"), int(entry["row_count"]), header_index)


def _migrate_manifest(manifest: Manifest) -> Manifest:
    """Convert `manifest` to the current format, one version at a time."""
    for version, migrate in ((1, _migrate_format_1), (2, _migrate_format_2), (3, _migrate_format_3)):
        if manifest["format"] == version:
            manifest = migrate(manifest)
    if manifest["format"] != AUTOSAVE_FORMAT_VERSION:
        raise ValueError(f"format must be from 1 to {AUTOSAVE_FORMAT_VERSION}, got {manifest['format']!r}")
    return manifest


def _migrate_format_1(manifest: Manifest) -> Manifest:
    """Convert format 1 to 2. It had three settings, each under its own key."""
    settings = {
        "out_of": manifest["out_of"],
        "scale": "percent" if manifest["percentages"] else "",
        "votes_needed": "" if manifest["votes_needed"] is None else str(manifest["votes_needed"]),
    }
    file = {"path": "", "seal": "", "unsaved": True}
    return manifest | {"format": 2, "question": "", "settings": settings, "source": "", "file": file}


def _migrate_format_2(manifest: Manifest) -> Manifest:
    """Convert format 2 to 3. It had no metadata columns and no annotated blanks."""
    return manifest | {"format": 3, "carried": []}


def _migrate_format_3(manifest: Manifest) -> Manifest:
    """Convert format 3 to 4. It stored diagnostics as text alone. `Problem.migrate_table` handles its defaults."""
    diagnostics = list(map(migrate_legacy_note, _require_strings(manifest["notes"])))
    return manifest | {"format": 4, **_serialize_diagnostics(diagnostics)}


def _require_strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"value must be a list of strings, got {value!r:.100}")
    return tuple(value)


def _build_table(manifest: Manifest, cells: Cells, source_rows: SourceRowMap | None) -> TableData:
    metadata_columns = tuple(
        MetadataColumn(str(column["heading"]), _require_strings(column["texts"])) for column in manifest["carried"]
    )
    settings = {
        key: value if isinstance(value, str) else _require_strings(value) for key, value in manifest["settings"].items()
    }
    table = TableData(
        cells,
        _require_strings(manifest["row_names"]),
        _require_strings(manifest["column_names"]),
        diagnostics=_deserialize_diagnostics(manifest),
        source_name=escape_surrogates(str(manifest["source"])),
        metadata_columns=metadata_columns,
        source_rows=source_rows,
    )
    return table.with_settings(settings)


def _validate_table(table: TableData) -> None:
    """Raise ValueError if the deserialized `table` breaks an invariant of `TableData` or `Cells`."""
    row_count, column_count = table.shape
    cells = table.cells
    codes = cells.decimal_places
    if (cells.digits.dtype.kind, codes.dtype.name, codes.shape) != ("i", "int8", cells.shape):
        raise ValueError(
            f"digits must be integers and places int8 of the same shape, "
            f"got {cells.digits.dtype} {cells.shape} and {codes.dtype} {codes.shape}"
        )
    string_indices = cells.digits[codes <= TEXT_CODE]
    if not (
        codes.min(initial=0) >= ANNOTATED_BLANK
        and not cells.digits[codes == BLANK_CODE].any()
        and ((string_indices >= 0) & (string_indices < len(cells.strings))).all()
        and all(parse_decimal(text) for text in cells[codes == LONG_NUMBER_CODE].to_texts())
    ):
        raise ValueError(f"digits and places do not encode valid cells with {len(cells.strings)} strings")
    if not (
        len(table.row_names) in (0, row_count)
        and len(table.column_names) in (0, column_count)
        and all(len(column.texts) == row_count for column in table.metadata_columns)
        and all(len(texts) == column_count for texts in table.get_column_settings().values())
        and (table.source_rows is None or table.source_rows.is_valid(row_count))
    ):
        raise ValueError(f"names, metadata columns, column settings and source rows must fit the shape {table.shape}")
