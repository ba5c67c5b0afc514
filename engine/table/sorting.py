"""Stable sorting of a table's rows. Rows without a value or a name sort last."""

import heapq
import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from engine.table.cells import LONG_NUMBER_CODE, MAX_INT64_DIGITS, POWERS_OF_TEN, Array, Cells, compute_max_abs
from engine.table.data import ROWS, TableData
from engine.table.edits import TableEdit, build_precomputed_edit
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices, scale_progress
from engine.utils.text import fold_case_and_accents

SORT_BATCH_SIZE = 5000
_DIGITS_PATTERN = re.compile("[0-9]+")


def argsort_values(column: Cells, descending: bool, progress: ProgressCallback = ignore_progress) -> Array:
    """Return the row indices that sort `column` by exact value, with non-numbers last."""
    is_number = column.is_number | (column.decimal_places == LONG_NUMBER_CODE)
    number_rows = np.flatnonzero(is_number)
    numbers = column[number_rows]
    max_decimals = int(numbers.decimal_places.max(initial=0))
    min_decimals = int(numbers.decimal_places.min(initial=MAX_INT64_DIGITS))  # negative if there is a long number
    max_factor = 10 ** max(0, max_decimals - min_decimals)
    if min_decimals >= 0 and max(1, compute_max_abs(numbers.digits)) * max_factor < 10**MAX_INT64_DIGITS:
        # The condition bounds each key by 10**18, so int64 does not overflow.
        keys = numbers.digits.astype(np.int64) * POWERS_OF_TEN[max_decimals - numbers.decimal_places]
        order = np.argsort(-keys if descending else keys, kind="stable")
    else:
        order = _argsort_in_batches(
            len(number_rows), lambda index: Fraction(numbers.get_text(index)), descending, progress
        )
    return np.concatenate([number_rows[order], np.flatnonzero(~is_number)])


def argsort_names(names: tuple[str, ...], progress: ProgressCallback = ignore_progress) -> Array:
    """Return the indices that sort `names` in natural order (9 before 10), ignoring case and accents."""

    def get_sort_key(index: int) -> tuple[bool, str]:
        name = names[index]
        return not name, _DIGITS_PATTERN.sub(lambda match: match[0].zfill(20), fold_case_and_accents(name))

    return _argsort_in_batches(len(names), get_sort_key, False, progress)


def _argsort_in_batches(
    count: int, get_sort_key: Callable[[int], Any], descending: bool, progress: ProgressCallback
) -> Array:
    """Sort the indices below `count` in batches and merge those, since one long sort would hold the GIL."""
    sorted_runs = []
    for batch in iter_slices(count, SORT_BATCH_SIZE, scale_progress(progress, 0.0, 0.5)):
        keyed_indices = ((get_sort_key(index), index) for index in range(batch.start, batch.stop))
        sorted_runs.append(sorted(keyed_indices, key=itemgetter(0), reverse=descending))
    merged = heapq.merge(*sorted_runs, key=itemgetter(0), reverse=descending)
    order = np.empty(count, np.intp)
    for batch in iter_slices(count, SORT_BATCH_SIZE, scale_progress(progress, 0.5, 1.0)):
        order[batch] = [index for _, index in islice(merged, batch.stop - batch.start)]
    return order


def build_reorder_edit(
    table: TableData, order: Array, get_default_name: Callable[[int], str], progress: ProgressCallback = ignore_progress
) -> TableEdit | None:
    """Return an edit that permutes the rows by `order`, or None if no row would move.

    An unnamed row is identified by its number, so it receives the default name of its old index.
    """
    if (order == np.arange(len(order))).all():
        return None
    names: list[str] = []
    for batch in iter_slices(len(order), SORT_BATCH_SIZE, progress):
        names += [table.get_explicit_name(ROWS, row) or get_default_name(row) for row in order[batch].tolist()]
    reordered = table.select_rows(order)
    # `table` keeps its old cells here, so that `build_precomputed_edit` detects the change and drops stale diagnostics.
    renamed = replace(
        table, row_names=tuple(names), metadata_columns=reordered.metadata_columns, source_rows=reordered.source_rows
    )
    return build_precomputed_edit(renamed, reordered.cells)
