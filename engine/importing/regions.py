"""Finds the separate tables in one sheet or page. Blank rows alone separate nothing, since they also delimit groups.

Throughout, `kinds` holds the KIND_* constant of each cell in the searched part of the sheet.
"""

from typing import NamedTuple

import numpy as np

from engine.importing.hooks import ImportTarget
from engine.importing.inference.thresholds import MAX_REGION_SEARCH_COLUMNS, MAX_REGION_SEARCH_ROWS, SMALL_ROW_COUNT
from engine.importing.layout import TableLayout
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet, format_selection, parse_selection
from engine.importing.values.base import KIND_EMPTY, KIND_TEXT, KIND_TYPO, KIND_VALUE, CellClassifier
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback

NO_HEADER_ROW = -1


class TableRegion(NamedTuple):
    """The rectangle of a sheet that one table occupies, including its titles and footers."""

    rows: slice
    columns: slice
    header_row: int  # or NO_HEADER_ROW
    is_header_declared: bool = False  # by the format


def infer_main_region_layout(
    target: ImportTarget, sheet: Sheet, options: ImportOptions, progress: ProgressCallback
) -> TableLayout:
    """Infer the layout of the main table of `sheet`, and suggest the other tables.

    Among the tables that contain what `options` selects, the main one is the first that has at least half as many
    values as the largest.
    """
    searched_cells = sheet.cells[:MAX_REGION_SEARCH_ROWS, :MAX_REGION_SEARCH_COLUMNS]
    is_filled = searched_cells.is_filled
    has_no_separator = is_filled.any(axis=0).all() and (is_filled.sum(axis=1) > 1).all()
    if (
        has_no_separator
        or sheet.is_data_only
        or sheet.has_known_headers
        or not target.schema.allows_headers
        or options.header == OPTION_NONE
    ):
        return _infer_sheet_layout(target, sheet, options, progress)
    classifier = target.schema.cell_parser.create_classifier(searched_cells, options, progress)
    kinds = classifier.classify_cells(np.s_[:, :])
    regions = [
        region
        for band in _split_markdown_regions(kinds, sheet) or _split_stacked_regions(classifier, kinds, sheet)
        for region in _split_adjacent_regions(classifier, kinds, band)
        if _contains_selection(target.schema, sheet, region, options)
    ]
    if not regions:
        return _infer_sheet_layout(target, sheet, options, progress)
    value_counts = [np.count_nonzero(kinds[region.rows, region.columns] == KIND_VALUE) for region in regions]
    counted_regions = list(zip(regions, value_counts, strict=True))
    main_region = next(region for region, count in counted_regions if 2 * count >= max(value_counts))
    if not (options.header or options.rows) and _has_declared_header(classifier, kinds, main_region):
        header_number = sheet.get_source_number(ROWS, main_region.header_row)
        options = options._replace(header=f"{header_number}-{header_number}")
    if not _get_partial_spans(sheet, main_region):
        return _infer_sheet_layout(target, sheet, options, progress)
    layout = _infer_sheet_layout(target, sheet.slice_region(main_region.rows, main_region.columns), options, progress)
    layout = layout.translate_to_sheet(sheet, main_region.rows.start, main_region.columns.start)
    if len(regions) == 1:
        return layout
    actions = tuple(
        _create_region_action(sheet, kinds, region)
        for region, count in counted_regions
        if count and region != main_region
    )
    spans = _get_partial_spans(sheet, main_region)
    diagnostic = Diagnostic(
        f"There are {len(regions)} tables here. Read the one in {_describe_region(sheet, main_region)}.",
        needs_confirmation=bool(actions),
        suggested_actions=actions,
        code="several-tables",
        fields={"count": len(regions), **{sheet.get_axis_option(axis): span for axis, span in spans.items()}},
    )
    return layout.with_diagnostics(diagnostic)


def _split_markdown_regions(kinds: Array, sheet: Sheet) -> list[TableRegion]:
    """Return a region for each table of a Markdown page, from its header to its last row, or [] for other sheets.

    A header is the first row after prose or a blank line, and has a rule below it, which is read as an empty row.
    """
    if sheet.delimiter != "|" or sheet.row_widths is None:
        return []
    is_table_row = sheet.row_widths > 1
    widths = sheet.row_widths[: len(kinds)] * (is_table_row[: len(kinds)] | (kinds[:, 0] != KIND_EMPTY))
    is_header = (widths > 1) & np.append(True, widths[:-1] <= 1) & np.append(widths[1:] == 0, False)
    is_header &= np.append(is_table_row, [False, False])[2 : len(widths) + 2]
    is_header[2:] &= ~is_header[:-2]  # the first row of a table with a rule below every row
    header_rows = np.flatnonzero(is_header).tolist()
    regions = []
    for header_row, next_row in zip(header_rows, [*header_rows[1:], len(is_table_row)], strict=False):
        stop = header_row + int(np.flatnonzero(is_table_row[header_row:next_row])[-1]) + 1
        regions.append(TableRegion(slice(header_row, stop), slice(0, sheet.cells.shape[COLUMNS]), header_row, True))
    has_table_above = bool(regions) and is_table_row[: header_rows[0]].sum() > 1 and not (widths == 1).any()
    return [] if has_table_above else regions  # without prose, it is delimited text with blank lines


def _has_declared_header(classifier: CellClassifier, kinds: Array, region: TableRegion) -> bool:
    """Return whether the format declares the header of `region`, and that row is mostly text or numbers its columns.

    Markdown requires a header, so a table without one has its first data row there.
    """
    if not region.is_header_declared:
        return False
    header_kinds = kinds[region.header_row, region.columns]
    value_columns = region.columns.start + np.flatnonzero(header_kinds == KIND_VALUE)
    text_count = np.count_nonzero(np.isin(header_kinds, (KIND_TEXT, KIND_TYPO)))
    if not (text_count and len(value_columns)):
        return False  # inference needs no help
    numbers = classifier.estimate_values(np.array([region.header_row]), value_columns)[0]
    return bool(text_count > len(numbers) + 1 or (len(numbers) > 2 and (np.diff(numbers) == 1).all()))


def _infer_sheet_layout(
    target: ImportTarget, sheet: Sheet, options: ImportOptions, progress: ProgressCallback
) -> TableLayout:
    if options.transpose:
        sheet = sheet.transpose()
    return target.import_hooks.infer_layout(target.schema, sheet, options, progress)


def _split_stacked_regions(classifier: CellClassifier, kinds: Array, sheet: Sheet) -> list[TableRegion]:
    """Split `sheet` into horizontal bands, one for each table.

    A table starts at a separator row that a header row follows, unless that repeats the previous header above other
    row names.
    """
    row_count, column_count = sheet.cells.shape
    filled_counts = (kinds != KIND_EMPTY).sum(axis=1)
    text_counts = np.isin(kinds, (KIND_TEXT, KIND_TYPO)).sum(axis=1)
    has_values = (kinds == KIND_VALUE).any(axis=1)
    is_separator = ~has_values & (filled_counts <= 1)
    # A section is a run of rows without values, followed by the rows with values below it.
    section_starts = np.flatnonzero(~has_values & np.append(True, has_values[:-1])).tolist()
    regions = [TableRegion(slice(0, row_count), slice(0, column_count), NO_HEADER_ROW)]
    for start, stop in zip(section_starts, [*section_starts[1:], len(kinds)], strict=False):
        data_rows = start + np.flatnonzero(has_values[start:stop])
        leading_rows = np.arange(start, data_rows[0] if len(data_rows) else stop)
        if start:  # the rows before the first separator are the previous table's footer
            leading_rows = leading_rows[np.logical_or.accumulate(is_separator[leading_rows])]
        header_candidates = leading_rows[text_counts[leading_rows] > 1]
        if len(header_candidates) < (1 if len(data_rows) else 2):
            continue
        previous = regions[-1]
        header_row = int(header_candidates[text_counts[header_candidates].argmax()])
        # A preamble has at most one column of values, as in `Year, 2024`.
        follows_preamble = (kinds[previous.rows.start : start] == KIND_VALUE).any(axis=0).sum() < 2
        if previous.header_row == NO_HEADER_ROW or follows_preamble:
            regions[-1] = previous._replace(header_row=header_row)
        elif _is_new_table_start(classifier, kinds, previous, header_row, data_rows):
            boundary = int(leading_rows[0])
            regions[-1] = previous._replace(rows=slice(previous.rows.start, boundary))
            regions.append(TableRegion(slice(boundary, row_count), previous.columns, header_row))
    return regions


def _is_new_table_start(
    classifier: CellClassifier, kinds: Array, previous: TableRegion, header_row: int, data_rows: Array
) -> bool:
    """Return whether `header_row` differs from the header of `previous`, or `data_rows` mostly repeat its names."""
    if len(data_rows):
        columns = np.flatnonzero((kinds[data_rows] == KIND_VALUE).any(axis=0))
    else:
        columns = np.arange(classifier.column_count)
    headers = classifier.cells[header_row, columns].to_texts()
    if len(headers) > 1 and len(set(headers)) == 1:  # a data row that has `ill` in every column
        return False
    if headers != classifier.cells[previous.header_row, columns].to_texts():
        return True
    names = _collect_row_names(classifier, kinds, data_rows, previous.columns)
    previous_rows = np.arange(previous.header_row + 1, header_row)
    previous_names = _collect_row_names(classifier, kinds, previous_rows, previous.columns)
    return 2 * len(names & previous_names) > len(names)


def _collect_row_names(classifier: CellClassifier, kinds: Array, rows: Array, columns: slice) -> set[str]:
    """Return the texts in `rows` of the first of `columns` that is mostly text."""
    text_columns = np.flatnonzero(2 * (kinds[rows, columns] == KIND_TEXT).sum(axis=0) > len(rows))
    return set(classifier.cells[rows, columns.start + text_columns[0]].to_texts()) if len(text_columns) else set()


def _split_adjacent_regions(classifier: CellClassifier, kinds: Array, band: TableRegion) -> list[TableRegion]:
    """Split `band` at each empty column that has separate tables on its two sides."""
    if band.header_row == NO_HEADER_ROW:
        return [band]
    is_filled_column = (kinds[band.header_row : band.rows.stop] != KIND_EMPTY).any(axis=0)
    starts = (1 + np.flatnonzero(is_filled_column[1:] & ~is_filled_column[:-1])).tolist()
    regions = [band]
    for start, stop in zip(starts, [*starts[1:], band.columns.stop], strict=False):
        left = slice(regions[-1].columns.start, start)
        if _are_separate_tables(classifier, kinds, band, left, slice(start, stop)):
            regions[-1:] = [band._replace(columns=left), band._replace(columns=slice(start, band.columns.stop))]
    return regions


def _are_separate_tables(
    classifier: CellClassifier, kinds: Array, band: TableRegion, left: slice, right: slice
) -> bool:
    """Return whether the columns `right` are another table than the columns `left`.

    More columns of the same table would fill about the same rows, have no other row names, and not be sorted.
    """
    left_rows = band.rows.start + np.flatnonzero((kinds[band.rows, left] == KIND_VALUE).any(axis=1))
    right_rows = band.rows.start + np.flatnonzero((kinds[band.rows, right] == KIND_VALUE).any(axis=1))
    if min(len(left_rows), len(right_rows)) < 2 or not (kinds[band.rows, right] == KIND_TEXT).any():
        return False
    overlap = min(left_rows[-1], right_rows[-1]) - max(left_rows[0], right_rows[0]) + 1
    if 2 * overlap <= max(np.ptp(left_rows), np.ptp(right_rows)):
        return True
    if right_names := _collect_row_names(classifier, kinds, right_rows, slice(right.start, right.start + 1)):
        if len(right_names) != len(right_rows):
            return False
        return 2 * len(right_names & _collect_row_names(classifier, kinds, left_rows, left)) < len(right_names)
    value_columns = right.start + np.flatnonzero((kinds[right_rows, right] == KIND_VALUE).any(axis=0))
    steps = np.diff(classifier.estimate_values(right_rows, value_columns), axis=0)
    is_sorted = ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)).all()
    return bool(is_sorted) and len(right_rows) > SMALL_ROW_COUNT and not np.array_equal(left_rows, right_rows)


def _contains_selection(schema: TableSchema, sheet: Sheet, region: TableRegion, options: ImportOptions) -> bool:
    """Return whether `region` has every row and column that `options` selects.

    One that is selected by name could be anywhere, so no region contains it and the sheet is not split.
    """
    selections = [
        (ROWS, options.rows),
        (ROWS, options.header),
        (COLUMNS, options.columns),
        (COLUMNS, options.labels),
        (COLUMNS if options.transpose else ROWS, options.get_value(schema.maxima_option_key)),
    ]
    for axis, text in selections:
        if text and text != OPTION_NONE:
            span = region.rows if axis == ROWS else region.columns
            try:
                indices = parse_selection(sheet, axis, text, list)
            except InputError:
                return False
            if indices[0] < span.start or indices[-1] >= span.stop:
                return False
    return True


def _get_partial_spans(sheet: Sheet, region: TableRegion) -> dict[int, str]:
    """Return the selection text of `region` for each axis along which it does not cover the whole sheet."""
    return {
        axis: format_selection(sheet.get_source_numbers(axis)[span])
        for axis, span in enumerate((region.rows, region.columns))
        if span != slice(0, sheet.cells.shape[axis])
    }


def _describe_region(sheet: Sheet, region: TableRegion) -> str:
    """Return a phrase such as "rows 1-9, columns 5-8"."""
    return ", ".join(f"{sheet.get_axis_noun(axis)}s {span}" for axis, span in _get_partial_spans(sheet, region).items())


def _create_region_action(sheet: Sheet, kinds: Array, region: TableRegion) -> SuggestedAction:
    """Return the action that imports the table in `region`."""
    options: dict[str, object] = {"header": str(sheet.get_source_number(ROWS, region.header_row))}
    if region.columns != slice(0, sheet.cells.shape[COLUMNS]):
        has_values = (kinds[region.rows, region.columns] == KIND_VALUE).any(axis=0)
        columns = region.columns.start + np.flatnonzero(has_values)
        options["columns"] = format_selection(sheet.get_source_numbers(COLUMNS)[columns])
    return SuggestedAction(f"Read the table in {_describe_region(sheet, region)}", options)
