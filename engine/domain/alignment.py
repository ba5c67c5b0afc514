"""Alignment of answers with the rows of the table's source, so that they can be pasted beside it."""

from typing import NamedTuple

import numpy as np

from engine.domain.result_columns import align_to_table_rows
from engine.domain.solution import ResultColumn, Solution
from engine.table.cells import Array
from engine.table.data import NO_SOURCE_ROW, ROWS, SourceRowMap, TableData

NO_TABLE_ROW = -1


class Alignment(NamedTuple):
    """A mapping from output lines to table rows."""

    table_rows: Array  # for each line, its row of the table; NO_TABLE_ROW for the header and for an empty line
    header_index: int | None
    inserted_count: int  # the number of trailing lines whose rows are not in the source


def align_with_source(table: TableData) -> Alignment:
    """Return a line for each source row, then one for each inserted row, so that none displaces another.

    A table without source rows gets a header line and its rows in their present order.
    """
    row_count = table.shape[ROWS]
    source_rows = table.source_rows or SourceRowMap(np.arange(1, row_count + 1), row_count + 1, 0)
    is_inserted = source_rows.indices == NO_SOURCE_ROW
    table_rows = np.full(source_rows.row_count, NO_TABLE_ROW)
    table_rows[source_rows.indices[~is_inserted]] = np.flatnonzero(~is_inserted)
    inserted_rows = np.flatnonzero(is_inserted)
    return Alignment(np.concatenate([table_rows, inserted_rows]), source_rows.header_index, len(inserted_rows))


def get_aligned_columns(solution: Solution) -> list[ResultColumn]:
    """Return the solution's summary columns, indexed by table row. Their value for NO_TABLE_ROW is empty."""

    def allow_empty_lines(column: ResultColumn) -> ResultColumn:
        return column._replace(get_value=lambda row: "" if row == NO_TABLE_ROW else column.get_value(row))

    return list(map(allow_empty_lines, align_to_table_rows(solution.get_summary_columns(), solution.matrix)))
