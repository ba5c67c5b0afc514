"""Operations on result columns: adding metadata columns, aligning with table rows, sorting and filtering."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.domain.solution import ResultColumn, ScaledMatrix, Solution
from engine.table.cells import Array
from engine.table.data import TableData
from engine.table.sorting import argsort_names
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices
from engine.utils.text import fold_case_and_accents

NO_ANSWER = -1
FILTER_BATCH_SIZE = 2000


def insert_metadata_columns(
    columns: list[ResultColumn], table: TableData, *, at_end: bool = False
) -> list[ResultColumn]:
    """Return `columns` with the metadata columns of `table` after the column of row names, if there is one.

    Args:
        at_end: Append them instead, for formats in which programs rely on the indices of the other columns.
    """
    name_index = next((index for index, column in enumerate(columns) if column.row_indices is not None), None)
    if name_index is None or (row_indices := columns[name_index].row_indices) is None:
        return columns
    headers = get_unique_metadata_headers(table, (column.header for column in columns))
    metadata_columns = [
        _build_metadata_result_column(header, column.texts, row_indices)
        for header, column in zip(headers, table.metadata_columns, strict=True)
    ]
    insert_index = len(columns) if at_end else name_index + 1
    return [*columns[:insert_index], *metadata_columns, *columns[insert_index:]]


def get_unique_metadata_headers(table: TableData, reserved_headers: Iterable[str] = ()) -> list[str]:
    """Return the metadata headers, with a suffix such as " (2)" on any that is reserved or repeated.

    A program that looks up columns by header must not mistake a metadata column "Rank" for the computed one.
    """
    used_headers = set(reserved_headers)
    headers = []
    for column in table.metadata_columns:
        header = column.header
        suffix_number = 1
        while header in used_headers:
            suffix_number += 1
            header = f"{column.header} ({suffix_number})"
        headers.append(header)
        used_headers.add(header)
    return headers


def keep_distinguishing_column(table: TableData) -> TableData:
    """Return `table` with only the metadata column that best distinguishes rows of equal name, for narrow views.

    No column is retained if the names are unique, or if no column distinguishes more rows than they do.
    """
    if not table.metadata_columns:
        return table
    names = table.row_names or ("",) * len(table.metadata_columns[0].texts)
    distinct_name_count = len(set(names))
    if distinct_name_count < len(names):
        distinct_counts = [len(set(zip(names, column.texts, strict=True))) for column in table.metadata_columns]
        max_count = max(distinct_counts)
        if max_count > distinct_name_count:
            return replace(table, metadata_columns=(table.metadata_columns[distinct_counts.index(max_count)],))
    return replace(table, metadata_columns=())


def align_to_table_rows(columns: list[ResultColumn], matrix: ScaledMatrix) -> list[ResultColumn]:
    """Return `columns` indexed by table row instead of by answer.

    A row without an answer gets empty values, so that the rows below it stay aligned when pasted.
    """
    answer_by_row = np.full(matrix.row_count, NO_ANSWER)
    for column in columns:
        if column.row_indices is not None:
            answer_by_row[column.row_indices] = np.arange(len(column.row_indices))

    def index_by_row(column: ResultColumn) -> ResultColumn:
        if column.row_indices is not None:
            return column._replace(get_value=matrix.get_row_name, row_indices=np.arange(matrix.row_count))
        return column._replace(
            get_value=lambda row: "" if answer_by_row[row] == NO_ANSWER else column.get_value(int(answer_by_row[row]))
        )

    return list(map(index_by_row, columns))


def build_export_columns(
    solution: Solution, table: TableData, columns: list[ResultColumn], *, metadata_at_end: bool
) -> tuple[list[ResultColumn], int]:
    """Return `columns` with the metadata columns of `table`, and the number of rows to export."""
    row_count = solution.answer_count
    if solution.is_aligned_to_table:
        columns = align_to_table_rows(columns, solution.matrix)
        row_count = solution.matrix.row_count
    return insert_metadata_columns(columns, table, at_end=metadata_at_end), row_count


def _build_metadata_result_column(header: str, texts: tuple[str, ...], row_indices: Array) -> ResultColumn:
    return ResultColumn(
        header,
        lambda answer_index: texts[row_indices[answer_index]],
        lambda: np.argsort(argsort_names(texts))[row_indices],
        is_numeric=False,
    )


class SortFilterState(NamedTuple):
    """The sort order and the name filter of a list of answers."""

    sort_column: int | None = None
    is_descending: bool = False
    query: str = ""  # a substring to find in the first non-numeric column


def sort_and_filter_answers(
    columns: list[ResultColumn], answer_count: int, state: SortFilterState, progress: ProgressCallback = ignore_progress
) -> Array:
    """Return the indices, below `answer_count`, of the answers that pass the filter of `state`, in its sort order."""
    order = np.arange(answer_count)
    if state.sort_column is not None:
        keys = columns[state.sort_column].get_sort_keys()[:answer_count]
        order = np.argsort(-keys if state.is_descending else keys, kind="stable")
    if folded_query := fold_case_and_accents(state.query):
        is_match = np.empty(answer_count, bool)
        name_column = next((column for column in columns if not column.is_numeric), columns[0])
        for batch in iter_slices(answer_count, FILTER_BATCH_SIZE, progress):
            is_match[batch] = [
                folded_query in fold_case_and_accents(str(name_column.get_value(index)))
                for index in range(batch.start, batch.stop)
            ]
        order = order[is_match[order]]
    return order
