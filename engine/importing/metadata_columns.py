"""Infers the metadata columns of a table, such as IDs, which the window keeps by default."""

import re
from dataclasses import replace

import numpy as np

from engine.importing.inference.data_range import is_identity_header
from engine.importing.layout import TableLayout
from engine.importing.values.base import is_value_text
from engine.importing.vocabulary import match_keywords
from engine.table.cells import BLANK_CODE
from engine.table.data import COLUMNS, Diagnostic

MAX_SAMPLED_ROWS = 200
MAX_EXAMINED_COLUMNS = 400  # non-data columns
_NUMERIC_ID_PATTERN = re.compile(r"[\d-]{5,}")
_COMPUTED_KEYWORDS = {"total", "maybe_total", "rank", "maxima"}


def infer_metadata_columns(layout: TableLayout) -> TableLayout:
    """Return `layout` with the non-data columns that identify or describe its rows as metadata columns.

    A column whose exclusion needs confirmation may be data, so it keeps its warning and does not become metadata.
    """
    if layout.sheet.is_data_only or layout.sheet.has_known_headers or not layout.cell_count:
        return layout
    known_metadata: set[int] = set()
    skipped_columns = {*layout.name_columns, *layout.metadata_columns}
    for axis, indices, reason in layout.exclusions:
        if axis == COLUMNS and reason.is_metadata:
            known_metadata.update(indices)
        elif axis == COLUMNS and reason.needs_confirmation:
            skipped_columns.update(indices)
    new_columns = [
        column
        for column in _find_adjacent_columns(layout)
        if column not in skipped_columns and (column in known_metadata or _is_metadata_column(layout, column))
    ]
    if not new_columns:
        return layout
    diagnostic = Diagnostic(
        f"Kept {layout.describe_indices(COLUMNS, new_columns)} beside the names, not counted.",
        code="metadata-columns",
        fields=layout.get_index_fields(COLUMNS, new_columns),
    )
    metadata_columns = tuple(sorted({*layout.metadata_columns, *new_columns}))
    return replace(layout, metadata_columns=metadata_columns).with_diagnostics(diagnostic)


def _find_adjacent_columns(layout: TableLayout) -> list[int]:
    """Return the non-empty non-data columns. Beyond an empty column without a header, another table may start."""
    decimal_places = layout.sheet.cells.decimal_places
    column_count = decimal_places.shape[COLUMNS]
    other_columns = np.setdiff1d(np.arange(column_count), layout.columns)[:MAX_EXAMINED_COLUMNS].tolist()
    filled_columns = [column for column in other_columns if (decimal_places[layout.rows, column] != BLANK_CODE).any()]
    separators = [column for column in other_columns if column not in filled_columns and not layout.get_header(column)]
    table_columns = [*layout.name_columns, int(layout.columns[0]), int(layout.columns[-1])]
    left = max((column for column in separators if column < min(table_columns)), default=-1)
    right = min((column for column in separators if column > max(table_columns)), default=column_count)
    return [column for column in filled_columns if left < column < right]


def _is_metadata_column(layout: TableLayout, column: int) -> bool:
    """Return whether the header of `column` names metadata, or its cells are addresses, numeric IDs or text.

    Text between data columns describes its neighbor, as a submission time does, and so is no metadata.
    """
    header = layout.get_header(column)
    keywords = match_keywords(header)
    texts = [text for text in layout.sheet.cells[layout.rows[:MAX_SAMPLED_ROWS], column].to_texts() if text]
    has_addresses = 2 * sum("@" in text for text in texts) > len(texts)
    if has_addresses or (is_identity_header(header) and not keywords.anywhere & {"total", "rank"}):
        return True
    is_between_data = layout.columns[0] < column < layout.columns[-1]
    if keywords.anywhere & _COMPUTED_KEYWORDS or "%" in "".join(texts) or is_between_data:
        return False
    if column < layout.columns[0] and len(set(texts)) == len(texts) and all(map(_NUMERIC_ID_PATTERN.fullmatch, texts)):
        return True
    return 2 * sum(any(map(str.isalpha, text)) and not is_value_text(text) for text in texts) > len(texts)
