"""The import step that separates a grid of heights from the settings above it."""

from typing import override

import numpy as np

from engine.importing.hooks import ImportHooks
from engine.importing.inference.thresholds import SMALL_ROW_COUNT
from engine.importing.layout import Exclusion, ExclusionReason, TableLayout
from engine.importing.options import ImportOptions
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet
from engine.table.cells import BLANK_CODE, TEXT_CODE, is_numeric_text
from engine.table.data import COLUMNS, ROWS
from engine.utils.progress import ProgressCallback

_MIN_GRID_WIDTH = 3
_SAMPLE_ROW_COUNT = 100


class HeightGridImportHooks(ImportHooks):
    """Excludes a preamble of settings, whose names and numbers would otherwise be read as a header and a row."""

    @override
    def infer_layout(
        self, schema: TableSchema, sheet: Sheet, options: ImportOptions, progress: ProgressCallback
    ) -> TableLayout:
        has_selection = options.rows or options.columns or options.header or options.labels
        is_generic = not (sheet.is_data_only or sheet.has_known_headers or sheet.is_transposed)
        bounds = _find_grid_below_preamble(sheet) if is_generic and not has_selection else None
        if bounds is None:
            return super().infer_layout(schema, sheet, options, progress)
        first_row, column_count = bounds
        grid = sheet.slice_region(slice(first_row, sheet.cells.shape[ROWS]), slice(0, column_count))
        layout = super().infer_layout(schema, grid, options, progress).translate_to_sheet(sheet, first_row, 0)
        preamble_rows = np.flatnonzero((sheet.cells.decimal_places[:first_row] != BLANK_CODE).any(axis=1)).tolist()
        reason = ExclusionReason("preamble", "settings above the grid")
        return layout.with_exclusions([Exclusion(ROWS, preamble_rows, reason)])


def _find_grid_below_preamble(sheet: Sheet) -> tuple[int, int] | None:
    """Return the first row and the width of the numeric rows of equal width that follow a preamble, or None.

    A preamble contains text and numbers. All its rows differ from the grid in width, and those with several texts by
    more than one column, so a header above a short first row does not match.
    """
    if not sheet.cells.strings:
        return None
    codes = sheet.cells.decimal_places[:_SAMPLE_ROW_COUNT]
    is_filled = codes != BLANK_CODE
    rows = np.flatnonzero(is_filled.any(axis=1))
    if len(rows) <= SMALL_ROW_COUNT:
        return None
    widths = sheet.cells.shape[COLUMNS] - is_filled[rows, ::-1].argmax(axis=1)
    grid_width = int(widths[-1])
    is_text = codes == TEXT_CODE
    string_indices, inverse = np.unique(sheet.cells.digits[:_SAMPLE_ROW_COUNT][is_text], return_inverse=True)
    is_word = [not is_numeric_text(sheet.cells.strings[index].strip()) for index in string_indices.tolist()]
    is_text[is_text.copy()] = np.array(is_word, bool)[inverse]  # a padded number is stored as a string
    number_counts = (is_filled & ~is_text)[rows].sum(axis=1)
    text_counts = is_text[rows].sum(axis=1)
    is_grid_row = (widths == grid_width) & (2 * number_counts > grid_width)
    preamble_length = len(rows) - int(np.logical_and.accumulate(is_grid_row[::-1]).sum())
    if grid_width < _MIN_GRID_WIDTH or len(rows) - preamble_length < SMALL_ROW_COUNT:
        return None
    preamble = slice(0, preamble_length)
    if not (text_counts[preamble].any() and number_counts[preamble].any()):
        return None
    width_differences = np.abs(widths[preamble] - grid_width)
    is_data_like = (number_counts[preamble] > 2) & (text_counts[preamble] == 0)
    if (width_differences <= (text_counts[preamble] > 2)).any() or is_data_like.sum() > 1:
        return None
    first_row = int(rows[preamble_length])
    if (sheet.cells.decimal_places[first_row:, grid_width:] != BLANK_CODE).any():
        return None
    return first_row, grid_width
