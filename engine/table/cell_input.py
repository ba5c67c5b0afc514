"""Edits for typed input. The table grows to hold an entry, and shrinks when its last rows or columns are cleared."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.table import edits
from engine.table.cells import BLANK_CODE, TEXT_CODE, Array, Cells
from engine.table.data import COLUMNS, ROWS, TableData, normalize_name
from engine.table.edits import BatchEdit, RenameEdit, ReplaceTableEdit, TableEdit
from engine.utils.text import quote_text

# A comma without a space may be a decimal mark, so `parse_typed_row` splits on it only if the text is not one value.
_VALUE_SEPARATOR_PATTERN = re.compile(r"[,;]?\s+|;")
MAX_NAME_ONLY_CELLS = 10_000  # upper bound on the cells that a user types before the first value


class CellInputResult(NamedTuple):
    """The edit for typed input, and the position of that input after the edit."""

    edit: TableEdit
    row: int
    columns: range  # -1 is the column of row names
    message: str = ""  # reports text cells that became row or column names


def parse_typed_row(text: str, parse_cell: Callable[[str], Cells], max_values: int = 0) -> Cells:
    """Parse `text` as one cell, or as a row if it has several values, as in `1 0 1` or `Ana Ruiz 80 75`.

    Args:
        max_values: The number of values that fit in a row, or 0 for no limit. Any numbers between a name and the last
            `max_values` values are part of the name, as in `Team 1`.
    """
    single_cell = parse_cell(text)
    tokens = _VALUE_SEPARATOR_PATTERN.split(text.strip())
    if len(tokens) == 1 and _is_text_cell(single_cell):
        tokens = text.split(",")
    cells = [parse_cell(token) for token in tokens]
    value_indices = [index for index, cell in enumerate(cells) if not _is_text_cell(cell)]
    if len(value_indices) < 2:
        return single_cell
    name_length = value_indices[0]
    if name_length and max_values:
        name_length = max(name_length, len(cells) - max_values)
    name_cells = [parse_cell(" ".join(tokens[:name_length]))] if name_length else []
    return Cells.concatenate([*name_cells, *cells[name_length:]], COLUMNS)


def enter_cells(table: TableData, row: int, column: int, typed_cells: Cells) -> CellInputResult:
    """Build the edit that enters a row of cells at (`row`, `column`), which may be just outside the table."""
    width = typed_cells.shape[COLUMNS]
    starts_new_row = (row, column) == (table.shape[ROWS], 0)
    if table.row_names and starts_new_row and _is_name_sequence(typed_cells[0, :1]):
        rename_edit = build_rename_edit(table, ROWS, row, typed_cells.get_text(0, 0))
        renamed_table, _ = rename_edit.apply(table)
        steps = [rename_edit]
        if width > 1:
            steps.append(edits.paste_block(renamed_table, row, 0, TableData(typed_cells[:, 1:])))
        return CellInputResult(BatchEdit(steps), row, range(-1, width - 1))
    paste_edit = edits.paste_block(table, row, column, TableData(typed_cells))
    columns = range(column, column + width)
    if has_only_names(table):
        edited_table, _ = paste_edit.apply(table)
        return _promote_text_to_names(edited_table, row, columns)
    return CellInputResult(paste_edit, row, columns)


def has_only_names(table: TableData) -> bool:
    """Return whether every non-blank cell could be a row or column name: text that starts with a letter."""
    cells = table.cells
    if cells.size > MAX_NAME_ONLY_CELLS or not np.isin(cells.decimal_places, (BLANK_CODE, TEXT_CODE)).all():
        return False
    return all(text[0].isalpha() for text in cells.to_texts() if text)


def _promote_text_to_names(table: TableData, row: int, columns: range) -> CellInputResult:
    """Convert a first row or column of text into names, once the first value is entered at `row` and `columns`.

    Spreadsheet users type names into ordinary cells. Only the position of the first value identifies those cells.
    """
    cells = table.cells
    top = 0  # the number of rows that become column names: 0 or 1
    left = 0  # the number of columns that become row names: 0 or 1
    if not has_only_names(table):
        top = int(row > 0 and not table.column_names and _is_name_sequence(cells[0]))
        left = int(columns.stop > 1 and not table.row_names and _is_name_sequence(cells[top:, 0]))
    message = _describe_promotion(cells, top, left)
    if top or left:
        settings = {key: texts[left:] for key, texts in table.get_column_settings().items()}
        table = replace(
            table.select_rows(np.arange(top, table.shape[ROWS])),
            cells=cells[top:, left:].copy_compact(),
            row_names=tuple(cells[top:, 0].to_texts()) if left else table.row_names[top:],
            column_names=tuple(cells[0, left:].to_texts()) if top else table.column_names[left:],
        ).with_settings(settings)
    shifted_columns = range(columns.start - left, columns.stop - left)
    return CellInputResult(BatchEdit([ReplaceTableEdit(table)]), row - top, shifted_columns, message)


def _describe_promotion(cells: Cells, header_row_count: int, name_column_count: int) -> str:
    corner = quote_text(cells.get_text(0, 0))
    if header_row_count and name_column_count:
        return f"The first row is now the headings, and the column {corner} the names."
    if header_row_count:
        return "The first row is now the headings."
    return f"The first column, with {corner}, is now the names." if name_column_count else ""


def _is_text_cell(cell: Cells) -> bool:
    return bool(cell.decimal_places[0, 0] == TEXT_CODE)


def _is_name_sequence(cells: Cells) -> bool:
    """Return whether a row or column of cells has at least one name, and otherwise only blanks."""
    return bool(cells.is_text.any()) and has_only_names(TableData(cells.reshape(1, -1)))


def has_size_line_row(table: TableData, format_size_line: Callable[[int, int], str]) -> bool:
    """Return whether the first row is the size line of the other rows, as when a user types a contest sample."""
    row_count, column_count = table.shape
    first_line = " ".join(table.cells[0, :3].to_texts()).strip()
    return first_line == format_size_line(row_count - 1, column_count) and not (table.row_names or table.column_names)


def build_rename_edit(table: TableData, axis: int, index: int, name: str) -> TableEdit:
    """Return an edit that names a row or column. If `index` is just outside the table, it is appended."""
    rename_edit = RenameEdit(axis, index, (normalize_name(name),))
    if index >= table.shape[axis]:
        return BatchEdit([edits.build_insert_edit(table, axis, index, 1), rename_edit])
    return _trim_empty_edges(table, rename_edit, {axis: index})


def build_clear_edit(table: TableData, areas: Sequence[tuple[range, range]]) -> TableEdit:
    """Return an edit that blanks the cells in `areas`, and removes trailing rows and columns that become unused."""
    start_by_axis = {}
    for axis in (ROWS, COLUMNS):
        start = min(area[axis].start for area in areas)
        if any(area[axis].stop == table.shape[axis] for area in areas):
            start_by_axis[axis] = start
    return _trim_empty_edges(table, edits.build_fill_edit(areas, Cells.create_blank(1, 1)), start_by_axis)


def _trim_empty_edges(table: TableData, edit: TableEdit, start_by_axis: dict[int, int]) -> TableEdit:
    """Extend `edit` to remove unused trailing rows and columns.

    Args:
        start_by_axis: For each axis to trim, the first index that `edit` changes. Nothing before it is removed.
    """
    if not start_by_axis:
        return edit
    edited_table, _ = edit.apply(table)
    shape = list(table.shape)
    for axis, start in start_by_axis.items():
        used_indices = np.flatnonzero(~get_unused_mask(edited_table, axis))
        used_length = int(used_indices[-1]) + 1 if len(used_indices) else 0
        shape[axis] = max(start, used_length)
    if not all(shape):
        # A table without cells cannot store names, so keep one row or column if there are any.
        has_names = edited_table.row_names or edited_table.column_names
        shape = [max(1, size) for size in shape] if has_names else [0, 0]
    return BatchEdit([edit, edits.build_resize_edit(edited_table, *shape)])


def get_unused_mask(table: TableData, axis: int) -> Array:
    """Return the mask of rows or columns that have no value, name, metadata or setting."""
    is_unused: Array = np.asarray(table.cells.is_blank.all(axis=1 - axis))
    for texts in filter(None, table.get_axis_texts(axis)):
        for index in np.flatnonzero(is_unused).tolist():
            is_unused[index] = not texts[index]
    return is_unused
