"""Recognizes a workbook as a Gridproof document, and detects whether another program has saved it since.

The fingerprint is a digest of the checksums of the zip's members, stored as the zip's comment.

The *corner header* is the top left cell of a saved table. It names both axes, and tells the importer that the layout is
known.
"""

import contextlib
import hashlib
import io
import zipfile
from typing import BinaryIO

from engine.importing.document_settings import (
    FORMAT_MARKER,
    SETTINGS_SHEET_NAME,
    TABLE_SHEET_NAME,
    DocumentSpec,
    find_format_marker,
    parse_settings_sheet,
)
from engine.importing.schema import SavedDocument, TableSchema
from engine.importing.sheet import SheetCollection
from engine.table.data import Diagnostic
from engine.utils.errors import InputError
from engine.utils.text import quote_text


def add_fingerprint(workbook: bytes) -> bytes:
    """Return `workbook` with its fingerprint as the zip comment."""
    buffer = io.BytesIO(workbook)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = _compute_fingerprint(archive).encode()
    return buffer.getvalue()


def read_fingerprint(file: str | BinaryIO) -> str:
    """Return the fingerprint of a workbook, or "" if it is missing or stale. Only the zip's directory is read."""
    try:
        with zipfile.ZipFile(file) as archive:
            fingerprint = _compute_fingerprint(archive)
            return fingerprint if archive.comment == fingerprint.encode() else ""
    except OSError, ValueError, NotImplementedError, zipfile.BadZipFile:
        return ""


def find_saved_document(
    workbook: SheetCollection, content: bytes, schema: TableSchema, spec: DocumentSpec
) -> SavedDocument | None:
    """Return the document that `workbook` holds, or None if it has no settings sheet.

    Sheets not named SETTINGS_SHEET_NAME are searched for the settings only if the table is one that Gridproof saved.

    Args:
        content: The bytes of the workbook's file.
    """
    named_index = _find_sheet_by_name(workbook, SETTINGS_SHEET_NAME)
    table_index = _find_sheet_by_name(workbook, TABLE_SHEET_NAME)
    candidates = [] if named_index is None else [named_index]
    if len(workbook.names) > 1 and _get_corner_text(workbook, table_index or 0) == schema.corner_header:
        candidates += range(len(workbook.names))
    for index in candidates:
        if _get_corner_text(workbook, index) is None:
            continue
        if marker_position := find_format_marker(workbook.sheets[index]):
            settings = parse_settings_sheet(
                workbook.sheets[index], workbook.names[index], marker_position, schema, spec
            )
            return SavedDocument(
                settings,
                table_sheet_index=_find_renamed_table_sheet(workbook) if table_index is None else table_index,
                settings_sheet_index=index,
                fingerprint=read_fingerprint(io.BytesIO(content)),
                is_same_problem=settings.problem_key == spec.problem_key,
            )
    return None


def describe_missing_settings(workbook: SheetCollection) -> Diagnostic:
    """Return the diagnostic for a workbook that has a table saved by Gridproof, but no usable settings sheet."""
    if SETTINGS_SHEET_NAME in workbook.hidden_names:
        code = "settings-sheet-hidden"
        cause = f"The sheet “{SETTINGS_SHEET_NAME}” is hidden"
    elif (index := _find_sheet_by_name(workbook, SETTINGS_SHEET_NAME)) is not None:
        code = "settings-sheet-unreadable"
        cause = f"The sheet {quote_text(workbook.names[index])} is unreadable or lacks the line “{FORMAT_MARKER}”"
    else:
        return Diagnostic("The workbook has no settings sheet.", is_persistent=False, code="settings-sheet-missing")
    return Diagnostic(f"{cause}, so its settings were not used.", needs_confirmation=True, code=code)


def _compute_fingerprint(archive: zipfile.ZipFile) -> str:
    members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return f"Gridproof {hashlib.sha256(repr(members).encode()).hexdigest()}"


def _find_sheet_by_name(workbook: SheetCollection, name: str) -> int | None:
    return next((index for index, other in enumerate(workbook.names) if other.casefold() == name.casefold()), None)


def _find_renamed_table_sheet(workbook: SheetCollection) -> int:
    """Return the index of the first sheet that starts with any problem's corner header, or raise InputError."""
    for index in range(len(workbook.names)):
        if " \\ " in (_get_corner_text(workbook, index) or ""):
            return index
    raise InputError(
        f"This document has its settings, but no visible sheet “{TABLE_SHEET_NAME}” with a table.",
        code="table-sheet-missing",
    )


def _get_corner_text(workbook: SheetCollection, index: int) -> str | None:
    """Return the top left cell of a sheet, or None if it is empty or unreadable, which must not block the others."""
    with contextlib.suppress(InputError):
        cells = workbook.sheets[index].cells
        if cells.size:
            return cells.get_text(0, 0)
    return None
