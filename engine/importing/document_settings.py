"""A document's settings sheet: writing its rows, parsing them, and applying the settings to the imported table.

The *corner header* is the top left cell of a saved table. It names both axes, and tells the importer that the layout is
known.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple, Protocol

import numpy as np

from engine.importing.layout import TableLayout
from engine.importing.schema import SavedColumnSettings, SavedDocument, SavedSettings, TableSchema
from engine.importing.sheet import METADATA_PREFIX, PERCENTAGE_DIAGNOSTIC, Sheet
from engine.importing.source_rows import format_source_rows, parse_source_rows
from engine.importing.stored_diagnostics import (
    format_document_cells,
    mark_as_restored,
    migrate_legacy_note,
    parse_document_cells,
)
from engine.table.cells import BLANK_CODE
from engine.table.data import COLUMNS, ROWS, Diagnostic, TableData, normalize_name
from engine.utils.errors import InputError, MessageFields
from engine.utils.text import capitalize_first, format_list, quote_text

# Format 1 had fewer settings, no metadata columns and no annotated blanks, so it is parsed in the same way.
# Formats 1 and 2 had other default settings, which `DocumentSpec.migrate_table` writes out, and stored a diagnostic
# as text alone.
DOCUMENT_FORMAT_VERSION = 3
TABLE_SHEET_NAME = "Input"
SETTINGS_SHEET_NAME = "Settings"
FORMAT_MARKER = "Gridproof document format"
PROBLEM_LABEL = "Problem"
QUESTION_LABEL = "Question"
NOTE_LABEL = "Note"
SOURCE_ROWS_LABEL = "Source rows"
SOURCE_ROW_TOKENS_PER_CELL = 1500  # so that they fit the 32,767 characters of a cell
MARKER_SEARCH_SIZE = 20  # rows and columns that are searched for FORMAT_MARKER
MAX_FIELD_ITEMS = 6  # names in the fields of a warning
_PLACEHOLDER_CELL = (0, 0)  # see `_create_warning`
ROWS_CHANGED_DIAGNOSTIC = Diagnostic(
    "The rows changed after the document was saved, so copied totals line up with its sheet, not the original.",
    is_persistent=False,
    code="document-rows-changed",
)


class StorableSetting(Protocol):
    """The parts of a setting that a document uses."""

    @property
    def key(self) -> str: ...

    @property
    def is_per_column(self) -> bool: ...

    def parse_sheet_text(self, text: str) -> str:
        """Return the setting's value for the text of a non-empty cell."""

    def get_sheet_texts(self, table: TableData) -> Sequence[str]:
        """Return the cell texts that store the setting's value in `table`."""


class DocumentSpec(NamedTuple):
    """The questions and settings that a document of one problem may state."""

    problem_key: str
    title: str
    question_prompts: Mapping[str, str]  # by question key
    settings: Sequence[StorableSetting]
    migrate_table: Callable[[TableData, str], TableData]  # see `Problem.migrate_table`


class _SettingsRow(NamedTuple):
    """A non-empty row of the settings sheet."""

    location: str  # such as "Sheet “Settings”, row 4"
    cells: list[str]  # at least two

    @property
    def key(self) -> str:
        """The setting key that is parsed from the first cell."""
        return _parse_setting_key(self.cells[0])

    def create_error(self, cause: str, *, code: str, fields: MessageFields) -> InputError:
        """Return an error whose message is `cause`, preceded by the row's location."""
        return InputError(f"{self.location}: {cause} Fix it in a spreadsheet.", code=code, fields=fields)


class _ColumnMatch(NamedTuple):
    """The correspondence between a sheet's columns and the columns whose settings a document stores."""

    saved_indices: dict[int, int]  # by the index of the sheet's column
    renamed_columns: list[int]  # the sheet's columns that were matched by position alone


def format_setting_title(key: str) -> str:
    """Return a setting's title on the sheet. It derives from `key`, which unlike the label never changes."""
    return capitalize_first(key.replace("_", " "))


def iter_settings_rows(
    schema: TableSchema, spec: DocumentSpec, question_key: str, table: TableData, headers: Sequence[str]
) -> Iterator[tuple[Sequence[str], bool]]:
    """Yield the cells of each row of the settings sheet, and whether it is a header row.

    Args:
        headers: The column headers, as the table's sheet has them.
    """
    yield [FORMAT_MARKER, str(DOCUMENT_FORMAT_VERSION)], True
    yield [PROBLEM_LABEL, spec.problem_key, spec.title], False
    yield [QUESTION_LABEL, question_key, spec.question_prompts[question_key]], False
    for setting in spec.settings:
        if not setting.is_per_column:
            yield [format_setting_title(setting.key), *setting.get_sheet_texts(table)], False
    for diagnostic in table.diagnostics:
        if diagnostic.survives_edits and not diagnostic.needs_confirmation and diagnostic.exported_text:
            yield [NOTE_LABEL, *format_document_cells(diagnostic)], False
    for tokens in batched(format_source_rows(schema, table), SOURCE_ROW_TOKENS_PER_CELL, strict=False):
        yield [SOURCE_ROWS_LABEL, " ".join(tokens)], False
    if column_settings := [setting for setting in spec.settings if setting.is_per_column]:
        titles = [format_setting_title(setting.key) for setting in column_settings]
        yield [], False
        yield [capitalize_first(schema.nouns[COLUMNS]), *titles], True
        for cells in zip(headers, *(setting.get_sheet_texts(table) for setting in column_settings), strict=True):
            yield cells, False


def find_format_marker(sheet: Sheet) -> tuple[int, int] | None:
    """Return the row and column of the cell FORMAT_MARKER near the top left of `sheet`, or None."""
    corner = sheet.cells[:MARKER_SEARCH_SIZE, :MARKER_SEARCH_SIZE]
    texts = corner.to_texts()
    return divmod(texts.index(FORMAT_MARKER), corner.shape[COLUMNS]) if FORMAT_MARKER in texts else None


def parse_settings_sheet(
    sheet: Sheet, sheet_name: str, marker_position: tuple[int, int], schema: TableSchema, spec: DocumentSpec
) -> SavedSettings:
    """Parse a document's settings sheet.

    Raises:
        InputError: The sheet has anything unknown or ambiguous, since skipping a setting would change the answers.
    """
    marker_row, *rows = _iter_settings_sheet_rows(sheet, sheet_name, *marker_position)
    needs_migration = _parse_format_version(marker_row) < DOCUMENT_FORMAT_VERSION
    problem_key = next((row.cells[1].lower() for row in rows if row.key == _parse_setting_key(PROBLEM_LABEL)), "")
    if problem_key and problem_key != spec.problem_key:
        return SavedSettings(problem_key, "", {}, [], [])
    if any(diagnostic.code == PERCENTAGE_DIAGNOSTIC.code for diagnostic in sheet.diagnostics):
        raise InputError(
            f"Sheet {quote_text(sheet_name)} has a number that is formatted as a percentage, which could mean 60 or "
            "60%. In a spreadsheet, format the cell as text and type it again.",
            code="percentage-in-settings",
            fields={"sheet": sheet_name},
        )
    column_noun_key = _parse_setting_key(schema.nouns[COLUMNS])
    column_section_start = next((index for index, row in enumerate(rows) if row.key == column_noun_key), len(rows))
    table_settings = {setting.key: setting for setting in spec.settings if not setting.is_per_column}
    allowed_keys = [_parse_setting_key(PROBLEM_LABEL), _parse_setting_key(QUESTION_LABEL), *table_settings]
    seen_keys: set[str] = set()
    question_key = ""
    values_by_key = {}
    diagnostics = []
    source_row_fields: list[str] = []
    for row in rows[:column_section_start]:
        text = row.cells[1]
        if row.key == _parse_setting_key(NOTE_LABEL):
            if text:
                diagnostics.append(
                    migrate_legacy_note(text) if needs_migration else parse_document_cells(row.cells[1:])
                )
        elif row.key == _parse_setting_key(SOURCE_ROWS_LABEL):
            source_row_fields += text.split()
        else:
            _register_setting_title(row, row.cells[0], allowed_keys, seen_keys)
            if row.key in table_settings:
                values_by_key[row.key] = _parse_setting_text(row, table_settings[row.key], text)
            elif row.key == _parse_setting_key(QUESTION_LABEL):
                question_key = _parse_question_key(row, spec)
    columns = _parse_column_settings(rows[column_section_start:], spec)
    return SavedSettings(
        spec.problem_key, question_key, values_by_key, columns, diagnostics, needs_migration, source_row_fields
    )


def apply_saved_settings(
    schema: TableSchema, document: SavedDocument, layout: TableLayout, table: TableData, diagnostics: list[Diagnostic]
) -> TableData:
    """Return `table` with the settings of `document` instead of any that its headers imply.

    Per-column settings are matched to columns by header. Warnings and the document's stored diagnostics are appended to
    `diagnostics`.

    An empty `document.fingerprint` means that another program has saved the workbook since Gridproof did. The user may
    have edited the headers there, so they are checked. Otherwise, warnings about columns are given only if one has no
    saved settings row.
    """
    saved = document.settings
    keys = list(dict.fromkeys(key for column in saved.columns for key in column.values_by_key))
    settings: dict[str, str | tuple[str, ...]] = dict(saved.values_by_key)
    if not document.fingerprint:
        diagnostics += _iter_header_warnings(schema, layout, table)
    if keys:
        data_columns = layout.columns.tolist()
        headers = _get_setting_column_headers(layout)
        match = _match_saved_columns(headers, saved.columns)
        column_values = [
            saved.columns[match.saved_indices[column]].values_by_key if column in match.saved_indices else {}
            for column in data_columns
        ]
        settings |= {key: tuple(values.get(key, "") for values in column_values) for key in keys}
        if not document.fingerprint or len(match.saved_indices) < len(headers):
            labels = {
                column: header or layout.sheet.describe_position(COLUMNS, column) for column, header in headers.items()
            }
            diagnostics += _iter_column_warnings(labels, data_columns, saved.columns, match, keys)
    diagnostics += map(mark_as_restored, saved.diagnostics)
    if source_rows := parse_source_rows(saved.source_row_fields, schema, table):
        table = replace(table, source_rows=source_rows)
    elif saved.source_row_fields:
        diagnostics.append(ROWS_CHANGED_DIAGNOSTIC)
    return replace(table, settings={}).with_settings(settings)


def match_columns_by_header(headers: dict[int, str], old_headers: Sequence[str]) -> dict[int, int]:
    """Map each column in `headers` to the index of its header in `old_headers`. Duplicates are matched in order."""
    unmatched_indices = defaultdict[str, list[int]](list)
    for index in reversed(range(len(old_headers))):
        unmatched_indices[old_headers[index]].append(index)
    matches = {}
    for column, header in headers.items():
        if unmatched_indices[header]:
            matches[column] = unmatched_indices[header].pop()
    return matches


def _parse_setting_key(title: str) -> str:
    return "_".join(title.casefold().replace("-", " ").split())


def _iter_settings_sheet_rows(
    sheet: Sheet, sheet_name: str, marker_row: int, marker_column: int
) -> Iterator[_SettingsRow]:
    """Yield the marker's row, then the other non-empty rows, each from the marker's column on.

    Above the marker, only rows with a name and a value count, so that the user may add a title.
    """
    is_filled = sheet.cells.decimal_places[:, marker_column:] != BLANK_CODE
    other_rows = [
        row
        for row in np.flatnonzero(is_filled.any(axis=1)).tolist()
        if row > marker_row or (row < marker_row and is_filled[row, :2].sum() == 2)
    ]
    for row in (marker_row, *other_rows):
        location = f"Sheet {quote_text(sheet_name)}, {sheet.describe_position(ROWS, row)}"
        yield _SettingsRow(location, [*sheet.cells[row, marker_column:].to_texts(), ""])


def _parse_format_version(marker_row: _SettingsRow) -> int:
    text = marker_row.cells[1]
    if text.isascii() and text.isdigit() and len(text) < 10 and int(text) > DOCUMENT_FORMAT_VERSION:
        raise InputError(
            f"This document was saved by a newer Gridproof: its format is {text}, and this version reads "
            f"{DOCUMENT_FORMAT_VERSION}. Update Gridproof, or copy the table out of it in a spreadsheet.",
            code="newer-document-format",
            fields={"version": int(text)},
        )
    if text not in map(str, range(1, DOCUMENT_FORMAT_VERSION + 1)):
        content = quote_text(text) if text else "nothing"
        raise marker_row.create_error(
            f"the cell beside “{FORMAT_MARKER}” holds {content} instead of a format's number.",
            code="invalid-document-format",
            fields={"text": text},
        )
    return int(text)


def _parse_question_key(row: _SettingsRow, spec: DocumentSpec) -> str:
    text = row.cells[1]
    if text.lower() not in ("", *spec.question_prompts):
        expected = format_list(list(spec.question_prompts), conjunction="or")
        raise row.create_error(
            f"the question is {quote_text(text)}, but must be {expected}.",
            code="unknown-document-question",
            fields={"question": text, "expected": list(spec.question_prompts)},
        )
    return text.lower()


def _register_setting_title(row: _SettingsRow, title: str, allowed_keys: list[str], seen_keys: set[str]) -> None:
    """Add the key of `title` to `seen_keys`, or raise InputError if it is not allowed or is already there."""
    key = _parse_setting_key(title)
    if key not in allowed_keys:
        cause = f"{quote_text(title)} is not a setting here" if title else "a value has no name"
        expected = format_list([f"“{format_setting_title(allowed)}”" for allowed in allowed_keys], max_items=20)
        raise row.create_error(
            f"{cause}. The settings are {expected or 'none'}.",
            code="unknown-document-setting",
            fields={"title": title, "expected": allowed_keys},
        )
    if key in seen_keys:
        raise row.create_error(
            f"{quote_text(title)} appears twice.", code="duplicate-document-setting", fields={"title": title}
        )
    seen_keys.add(key)


def _parse_setting_text(row: _SettingsRow, setting: StorableSetting, text: str) -> str:
    try:
        return text and setting.parse_sheet_text(text)
    except InputError as error:
        raise row.create_error(error.message, code=error.code, fields=error.fields) from None


def _parse_column_settings(section_rows: list[_SettingsRow], spec: DocumentSpec) -> list[SavedColumnSettings]:
    """Parse the section that has a header row of setting titles, and below it one row for each column of the table."""
    if not section_rows:
        return []
    header_row, *rows = section_rows
    settings = {setting.key: setting for setting in spec.settings if setting.is_per_column}
    keys_by_index = {}
    seen_keys: set[str] = set()
    for index, title in enumerate(header_row.cells[1:], 1):
        if title or any(row.cells[index] for row in rows):
            _register_setting_title(header_row, title, list(settings), seen_keys)
            keys_by_index[index] = _parse_setting_key(title)
    columns = []
    for row in rows:
        if not row.cells[0]:
            raise row.create_error(
                f"there is no name under {quote_text(header_row.cells[0])}.",
                code="unnamed-column-settings",
                fields={"header": header_row.cells[0]},
            )
        values = {
            key: _parse_setting_text(row, settings[key], row.cells[index]) for index, key in keys_by_index.items()
        }
        values_by_key = {key: value for key, value in values.items() if value}
        columns.append(SavedColumnSettings(normalize_name(row.cells[0]), values_by_key))
    return columns


def _get_setting_column_headers(layout: TableLayout) -> dict[int, str]:
    """Return the header of each column that may have saved settings, including those that are not selected as data."""
    named_columns = (column for column in range(layout.sheet.cells.shape[COLUMNS]) if layout.get_column_name(column))
    return {
        column: layout.get_column_name(column)
        for column in sorted({*layout.columns.tolist(), *named_columns} - {*layout.name_columns})
        if not layout.get_header(column).startswith(METADATA_PREFIX)
    }


def _match_saved_columns(headers: dict[int, str], saved_columns: list[SavedColumnSettings]) -> _ColumnMatch:
    """Match columns by header; or by position if their number is unchanged and no header has moved."""
    by_header = match_columns_by_header(headers, [column.header for column in saved_columns])
    by_position = {column: index for index, column in enumerate(headers)}
    if len(headers) == len(saved_columns) and by_header.items() <= by_position.items():
        return _ColumnMatch(by_position, [column for column in headers if column not in by_header])
    return _ColumnMatch(by_header, [])


def _create_warning(text: str, code: str, names: Sequence[str] = ()) -> Diagnostic:
    """Create a diagnostic that needs confirmation and lasts until the table is edited or saved.

    The warning is about no particular cell. `cell` is set only to limit its lifetime: a diagnostic with a cell appears
    in this table's results, but its `survives_edits` is false.
    """
    fields = {"names": names[:MAX_FIELD_ITEMS]} if names else {}
    return Diagnostic(text, needs_confirmation=True, cell=_PLACEHOLDER_CELL, code=code, fields=fields)


def _quote_list(texts: Sequence[str]) -> str:
    return format_list(list(map(quote_text, texts)))


def _iter_column_warnings(
    headers: dict[int, str],
    data_columns: list[int],
    saved_columns: list[SavedColumnSettings],
    match: _ColumnMatch,
    setting_keys: list[str],
) -> Iterator[Diagnostic]:
    """Yield warnings about columns that were renamed, added or removed since saving, or that share a header."""
    titles = format_list([f"“{format_setting_title(key)}”" for key in setting_keys])
    if match.renamed_columns:
        saved_headers = {column: saved_columns[index].header for column, index in match.saved_indices.items()}
        pairs = [
            f"{quote_text(headers[column])} has those of {quote_text(saved_headers[column])}"
            for column in match.renamed_columns
        ]
        yield _create_warning(
            f"Headings have changed, so settings were matched by position: {format_list(pairs)}. Check {titles}.",
            "document-columns-renamed",
            [headers[column] for column in match.renamed_columns],
        )
    if added := [headers[column] for column in data_columns if column not in match.saved_indices]:
        text = f"The settings sheet has no row for {_quote_list(added)}, so {titles} stayed empty there."
        yield _create_warning(text, "document-columns-added", added)
    used_indices = set(match.saved_indices.values())
    removed = [
        column.header
        for index, column in enumerate(saved_columns)
        if index not in used_indices and column.values_by_key
    ]
    if removed:
        text = f"The settings for {_quote_list(removed)} were not used: the table has no such column."
        yield _create_warning(text, "document-columns-removed", removed)
    first_values = {column.header: column.values_by_key for column in reversed(saved_columns)}
    duplicates = [column.header for column in saved_columns if column.values_by_key != first_values[column.header]]
    if duplicates:
        names = format_list(list(dict.fromkeys(map(quote_text, duplicates))))
        text = f"Several columns are called {names}, so their settings were matched in order. Check them."
        yield _create_warning(text, "document-duplicate-headers", duplicates)


def _iter_header_warnings(schema: TableSchema, layout: TableLayout, table: TableData) -> Iterator[Diagnostic]:
    """Yield warnings about the headers of a document that another program has saved since Gridproof did.

    `has_known_headers` is true if the sheet still starts with the corner header. Its first row and column were then
    taken as names without inference, so the schema checks them for unexpected names. Otherwise the layout was inferred
    as for any other file, and the user is asked to check it.
    """
    if layout.sheet.has_known_headers:
        for text in schema.get_name_warnings(table):
            yield _create_warning(text, "document-unexpected-name")
    else:
        yield _create_warning(
            f"The table no longer starts with the cell “{schema.corner_header}”, so it was read like any other. "
            "Check it.",
            "document-corner-missing",
        )
