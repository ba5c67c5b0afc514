"""A list that continues over consecutive sheets, as a PDF converter writes it: detection and concatenation."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.importing.layout import TableLayout
from engine.importing.options import ImportOptions
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet, SheetCollection
from engine.importing.values.base import KIND_MISSING, KIND_TEXT, KIND_TYPO, KIND_VALUE
from engine.table.cells import Cells
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils import limits
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ignore_progress
from engine.utils.text import quote_text

_MAX_PAGE_ROW_COUNT = 200  # a longer sheet is not a printed page
_MAX_SHEET_COUNT = 200
_SHEET_RANGE_PATTERN = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")


def append_joined_sheet(collection: SheetCollection, selection: str) -> SheetCollection:
    """Append the concatenation of the sheets in the range `selection`, such as `1-3`, under that name.

    Return `collection` itself if `selection` is the name of a sheet, or is not a range of its sheets.
    """
    match = _SHEET_RANGE_PATTERN.fullmatch(selection)
    if not match or selection in collection.names or collection.has_cases:
        return collection
    if not 1 <= int(match[1]) < int(match[2]) <= len(collection.names):
        return collection
    joined = _join_sheets([collection.sheets[index] for index in range(int(match[1]) - 1, int(match[2]))])
    return collection._replace(sheets=[*collection.sheets, joined], names=[*collection.names, selection])


def _join_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """Concatenate the rows of `sheets`, numbered on from the first. A repeated header row is dropped."""
    first = sheets[0]
    column_count = max(sheet.cells.shape[COLUMNS] for sheet in sheets)
    limits.check_cell_limit(sum(sheet.cells.shape[ROWS] for sheet in sheets), column_count)
    blocks = []
    for index, sheet in enumerate(sheets):
        has_repeated_header = index > 0 and sheet.cells[:1].to_texts() == first.cells[:1].to_texts()
        cells = sheet.cells[int(has_repeated_header) :]
        padding = Cells.create_blank(cells.shape[ROWS], column_count - cells.shape[COLUMNS])
        blocks.append(Cells.concatenate([cells, padding], COLUMNS))
    joined = Cells.concatenate(blocks, ROWS)
    row_numbers, column_numbers = (
        np.arange(joined.shape[axis]) + (first.get_source_number(axis, 0) if first.cells.size else 1)
        for axis in (ROWS, COLUMNS)
    )
    diagnostics = {diagnostic.text: diagnostic for sheet in sheets for diagnostic in sheet.diagnostics}
    return Sheet(joined, source_numbers=(row_numbers, column_numbers), diagnostics=tuple(diagnostics.values()))


def suggest_continuation(
    schema: TableSchema, collection: SheetCollection, sheet_index: int, layout: TableLayout, options: ImportOptions
) -> list[Diagnostic]:
    """Return a warning if the table in `layout` reaches the end of its sheet, and the next sheets continue it.

    A sheet continues it if it has the same width, and starts without a header, with a new name and its values. The
    warning suggests the range of sheets, up to the first row that is not such a record.
    """
    row_count, column_count = layout.sheet.cells.shape
    if layout.is_pivoted or layout.sheet.is_transposed or not (layout.name_columns and layout.cell_count):
        return []
    if row_count > _MAX_PAGE_ROW_COUNT or layout.rows[-1] != row_count - 1:
        return []
    name_column = layout.name_columns[0]
    names = set(layout.sheet.cells[layout.rows, name_column].to_texts())
    last_index = sheet_index
    record_count = 0
    is_complete = True
    while is_complete and last_index + 1 < min(len(collection.names), sheet_index + _MAX_SHEET_COUNT):
        try:
            cells = collection.sheets[last_index + 1].cells
        except InputError:
            break
        if cells.shape[COLUMNS] != column_count or not 0 < cells.shape[ROWS] <= _MAX_PAGE_ROW_COUNT:
            break
        kinds = schema.cell_parser.create_classifier(cells, options, ignore_progress).classify_cells(np.s_[:, :])
        texts = cells[:, layout.columns].to_texts()
        text_counts = Counter(filter(None, texts))
        # A recurring text is a value such as `did not vote`, whereas a header occurs once.
        is_value = np.array([text_counts[text] > 1 for text in texts]).reshape(len(kinds), -1)
        is_value |= np.isin(kinds[:, layout.columns], (KIND_VALUE, KIND_MISSING))
        is_record = np.isin(kinds[:, name_column], (KIND_TEXT, KIND_TYPO))
        is_record &= 2 * is_value.sum(axis=1) > len(layout.columns)
        count = int(np.logical_and.accumulate(is_record).sum())
        new_names = set(cells[:count, name_column].to_texts())
        has_header = layout.header_row is not None and (
            cells[0, layout.columns].to_texts() == layout.sheet.cells[layout.header_row, layout.columns].to_texts()
        )
        if has_header or 2 * len(new_names - names) <= count:
            break
        names |= new_names
        last_index += 1
        record_count += count
        is_complete = count == cells.shape[ROWS]
    if not record_count:
        return []
    changes: dict[str, object] = {"sheet": f"{sheet_index + 1}-{last_index + 1}"}
    if not is_complete:
        last_number = layout.sheet.get_source_number(ROWS, row_count - 1) + record_count
        changes["rows"] = f"{layout.sheet.get_source_number(ROWS, int(layout.rows[0]))}-{last_number}"
    next_name = collection.names[sheet_index + 1]
    noun = collection.sheet_noun
    return [
        Diagnostic(
            f"The list seems to continue in the {noun} {quote_text(next_name)}, which was not read.",
            needs_confirmation=True,
            suggested_actions=(SuggestedAction(f"Read {noun}s {changes['sheet']} as one list", changes),),
            code="continued-list",
            fields={"sheet": next_name},
        )
    ]
