"""Builds the table that a layout selects from a sheet, and reports its invalid and missing values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.importing.document_settings import apply_saved_settings
from engine.importing.hooks import ImportTarget
from engine.importing.layout import TableLayout, to_slice_if_contiguous
from engine.importing.schema import SavedDocument, TableSchema
from engine.importing.sheet import ESCAPE_PREFIX, METADATA_PREFIX
from engine.table.cells import Array, Cells, get_blank_mask
from engine.table.data import COLUMNS, ROWS, Diagnostic, MetadataColumn, SourceRowMap, TableData, normalize_name
from engine.utils import limits
from engine.utils.errors import InputError, MessageFields
from engine.utils.progress import ProgressCallback, iter_slices, scale_progress
from engine.utils.text import capitalize_first, format_count, quote_text

NO_DATA_SENTINELS = (-999, -9999, -99999, -32768)  # numbers that other programs write for "no data"
NAME_BATCH_SIZE = 10_000  # rows between two progress reports


class TableBuildResult(NamedTuple):
    """The fields of an `ImportResult` that follow from its layout."""

    diagnostics: Sequence[Diagnostic]
    error: InputError | None = None
    table: TableData | None = None
    invalid_mask: Array | None = None


class _CellReport(NamedTuple):
    """The parts of an error that describe one invalid cell."""

    message: str
    fields: MessageFields
    line_number: int | None


def apply_layout(
    target: ImportTarget, layout: TableLayout, document: SavedDocument | None, progress: ProgressCallback
) -> TableBuildResult:
    """Build and validate the table that `layout` selects, with the settings of `document` if there is one."""
    diagnostics = [*layout.sheet.diagnostics, *layout.collect_diagnostics()]
    if layout.error:
        return TableBuildResult(diagnostics, layout.error)
    try:
        table = _build_table(target, layout, diagnostics, progress)
        if document:
            table = _apply_document(target, document, layout, table, diagnostics)
        table = table.with_settings(target.import_hooks.get_setting_overrides(table, layout.value_options))
        if not layout.sheet.is_data_only:
            diagnostics += _iter_sentinel_warnings(target.schema, table.cells)
        if table.cells.decimal_places.min() < 0:  # some cell is not a plain number
            return _validate_cells(target.schema, layout, table, diagnostics)
    except InputError as error:
        return TableBuildResult(diagnostics, error)
    return TableBuildResult(diagnostics, table=table)


def _build_table(
    target: ImportTarget, layout: TableLayout, diagnostics: list[Diagnostic], progress: ProgressCallback
) -> TableData:
    """Parse the values, names, metadata columns and settings that `layout` selects."""
    schema = target.schema
    limits.check_cell_limit(len(layout.rows), len(layout.columns))
    raw_cells = target.import_hooks.get_raw_cells(layout, diagnostics)
    cells = schema.cell_parser.parse_cells(
        raw_cells, layout.sheet, layout.value_options, diagnostics, scale_progress(progress, 0.0, 0.7)
    )
    cells = Cells(np.ascontiguousarray(cells.digits), np.ascontiguousarray(cells.decimal_places), cells.strings)
    row_names, column_names = _extract_names(schema, layout, scale_progress(progress, 0.7, 1.0))
    metadata_columns = tuple(_build_metadata_column(layout, column, progress) for column in layout.metadata_columns)
    return TableData(
        cells,
        row_names,
        column_names,
        target.import_hooks.extract_settings(layout, raw_cells, diagnostics),
        metadata_columns=metadata_columns,
        source_rows=_get_source_rows(schema, layout),
    )


def _apply_document(
    target: ImportTarget, document: SavedDocument, layout: TableLayout, table: TableData, diagnostics: list[Diagnostic]
) -> TableData:
    """Return `table` with the settings of `document`. For an earlier format, migrate it and `diagnostics` too."""
    document = target.import_hooks.prepare_document(document)
    table = apply_saved_settings(target.schema, document, layout, table, diagnostics)
    if document.settings.needs_migration:
        unmigrated = replace(table, diagnostics=tuple(diagnostics))
        migrated = target.get_document_spec().migrate_table(unmigrated, document.settings.question_key)
        diagnostics[:] = migrated.diagnostics
        table = replace(migrated, diagnostics=table.diagnostics)
    return target.import_hooks.normalize_saved_settings(table)


def _get_source_rows(schema: TableSchema, layout: TableLayout) -> SourceRowMap | None:
    """Return each data row's index in the source, or None if the table's rows are not rows of a spreadsheet."""
    if layout.is_pivoted or layout.sheet.is_transposed or layout.sheet.is_data_only or not schema.allows_headers:
        return None
    indices = layout.sheet.get_source_numbers(ROWS) - 1
    header_index = None if layout.header_row is None else int(indices[layout.header_row])
    return SourceRowMap(indices[layout.rows], int(indices[-1]) + 1, header_index)


def _build_metadata_column(layout: TableLayout, column: int, progress: ProgressCallback) -> MetadataColumn:
    is_saved_column = layout.get_header(column).startswith(METADATA_PREFIX)
    texts: list[str] = []
    for batch in iter_slices(len(layout.rows), NAME_BATCH_SIZE, scale_progress(progress, 1.0, 1.0)):
        batch_texts = layout.sheet.cells[layout.rows[batch], column].to_texts()
        if is_saved_column:
            batch_texts = [text.removeprefix(ESCAPE_PREFIX) for text in batch_texts]
        texts += _normalize_names(batch_texts)
    default_header = "" if is_saved_column else capitalize_first(layout.sheet.describe_position(COLUMNS, column))
    return MetadataColumn(layout.get_column_name(column) or default_header, tuple(texts))


def _extract_names(
    schema: TableSchema, layout: TableLayout, progress: ProgressCallback
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the row names and the column names. Either tuple is empty if none of its names is given."""
    row_names: list[str] = []
    for batch in iter_slices(len(layout.rows) if layout.name_columns else 0, NAME_BATCH_SIZE, progress):
        parts = [layout.sheet.cells[layout.rows[batch], column].to_texts() for column in layout.name_columns]
        row_names += _normalize_names(parts[0] if len(parts) == 1 else list(map(" ".join, zip(*parts, strict=True))))
    column_names = [] if layout.header_row is None else list(map(layout.get_column_name, layout.columns.tolist()))
    if layout.sheet.has_known_headers:
        row_names = _decode_saved_names(schema, ROWS, row_names)
        column_names = _decode_saved_names(schema, COLUMNS, column_names)
    return tuple(row_names) if any(row_names) else (), tuple(column_names) if any(column_names) else ()


def _decode_saved_names(schema: TableSchema, axis: int, names: list[str]) -> list[str]:
    """Remove the escape prefix from the names of a saved table, and replace each default name by ""."""
    unescaped_names = (name.removeprefix(ESCAPE_PREFIX) for name in names)
    return [
        "" if name == schema.get_default_name(axis, index, len(names)) else name
        for index, name in enumerate(unescaped_names)
    ]


def _normalize_names(names: list[str]) -> list[str]:
    """Normalize each of `names`. One test of their concatenation skips the work in the usual case that none changes."""
    joined = f" {' '.join(filter(None, names))} "
    return names if joined.isprintable() and "  " not in joined else list(map(normalize_name, names))


def _iter_sentinel_warnings(schema: TableSchema, cells: Cells) -> Iterator[Diagnostic]:
    """Yield a warning for each of NO_DATA_SENTINELS that occurs in `cells`."""
    if cells.digits.min() >= 0:
        return
    for sentinel in NO_DATA_SENTINELS:
        is_sentinel = (cells.digits == sentinel) & (cells.decimal_places == 0)
        if is_sentinel.any():
            yield Diagnostic(
                f"{sentinel} was read as a {schema.value_noun}. If it stands for “no data”, clear those cells.",
                needs_confirmation=True,
                cell=divmod(int(is_sentinel.argmax()), int(cells.shape[COLUMNS])),
                code="no-data-sentinel",
                fields={"value": sentinel},
            )


def _validate_cells(
    schema: TableSchema, layout: TableLayout, table: TableData, diagnostics: list[Diagnostic]
) -> TableBuildResult:
    """Return `table` with an error for its first unparsable cell, or else for its first blank that must be filled."""
    if schema.blank_meaning and schema.reports_blanks:
        blank_count = int(np.count_nonzero(get_blank_mask(table.cells.decimal_places)))
        if blank_count:
            text = f"{format_count(blank_count, 'cell')} with no {schema.value_noun} counted as {schema.blank_meaning}."
            first_blank = table.cells.find_first_blank()
            diagnostics.append(Diagnostic(text, cell=first_blank, code="blank-cells", fields={"count": blank_count}))
    invalid_mask = schema.find_invalid_cells(table)
    is_text = table.cells.is_text
    error = None
    if is_text.any():
        error = _create_invalid_cell_error(schema, layout, table, is_text)
    elif invalid_mask.any():
        error = _create_missing_value_error(schema, layout, table, invalid_mask)
    return TableBuildResult(diagnostics, error, table, invalid_mask)


def _create_invalid_cell_error(
    schema: TableSchema, layout: TableLayout, table: TableData, invalid_mask: Array
) -> InputError:
    invalid_count = int(np.count_nonzero(invalid_mask))
    message, cell_fields, line_number = _describe_first_cell(schema, layout, table, invalid_mask)
    if invalid_count > 1:
        message += f" In all, {format_count(invalid_count, 'cell')} need fixing."
    actions = []
    cli_hint = ""
    if not layout.sheet.is_data_only:
        raw_cells = layout.sheet.cells[to_slice_if_contiguous(layout.rows)][:, to_slice_if_contiguous(layout.columns)]
        actions = schema.cell_parser.suggest_invalid_cell_actions(raw_cells)
        if actions:
            cli_hint = schema.cell_parser.invalid_cell_cli_hint
        elif invalid_count > 1:
            cli_hint = "If they are not data, name the data with --rows and --columns."
    return InputError(
        message,
        code="invalid-binary-cell" if schema.cell_parser.is_binary else "invalid-cell",
        fields={**cell_fields, "count": invalid_count},
        cli_hint=cli_hint,
        suggested_actions=actions,
        line_number=line_number,
    )


def _create_missing_value_error(
    schema: TableSchema, layout: TableLayout, table: TableData, missing_mask: Array
) -> InputError:
    missing_count = int(np.count_nonzero(missing_mask))
    message, cell_fields, line_number = _describe_first_cell(schema, layout, table, missing_mask)
    if missing_count > 1:
        message += f" In all, {format_count(missing_count, schema.value_noun)} are missing."
    return InputError(
        message,
        code="missing-value",
        fields={**cell_fields, "count": missing_count, "value_noun": schema.value_noun},
        cli_hint=schema.missing_value_cli_hint,
        suggested_actions=schema.missing_value_actions,
        line_number=line_number,
    )


def _describe_first_cell(schema: TableSchema, layout: TableLayout, table: TableData, mask: Array) -> _CellReport:
    """Describe the first cell of `mask`: where it is in the file, and why it is invalid."""
    row, column = divmod(int(mask.argmax()), mask.shape[COLUMNS])
    sheet = layout.sheet
    sheet_row = int(layout.rows[row])
    sheet_column = int(layout.columns[column])
    location = capitalize_first(sheet.describe_cell(sheet_row, sheet_column))
    names = [table.get_explicit_name(ROWS, row), table.get_explicit_name(COLUMNS, column)]
    if any(names):
        location += f" ({', '.join(quote_text(name) for name in names if name)})"
    text = table.cells.get_text(row, column)
    position = [sheet.get_source_number(ROWS, sheet_row), sheet.get_source_number(COLUMNS, sheet_column)]
    return _CellReport(
        f"{location}: {schema.describe_invalid_text(text)}",
        {"position": position, "text": text},
        sheet.get_line_number(sheet_row, sheet_column),
    )
