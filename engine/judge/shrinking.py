"""Reduce a failing input to a smaller and simpler one that fails in the same way."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product

import numpy as np

from engine.domain.contest import InputGenerators
from engine.table.cells import Array

type InputCases = list[Array]  # the tables of one input: exactly one, unless the input starts with a case count

MAX_CELLS_FOR_CELL_EDITS = 64  # in a larger table, editing a single cell is not worth a run of the program
MAX_LENGTH_FOR_PAIR_REMOVALS = 12

_CELL_REDUCERS: tuple[Callable[[int], int], ...] = (
    lambda value: 0,
    lambda value: value // 10,
    lambda value: value // 2,
    lambda value: value - (value < 30),  # decrement only small values
)


def shrink_input(
    cases: InputCases,
    generators: InputGenerators,
    is_failing: Callable[[InputCases], bool],
    should_continue: Callable[[], bool],
) -> InputCases:
    """Return the simplest input found for which `is_failing` holds, stopping early once `should_continue` is false.

    The search is greedy: it takes the first simpler input that still fails, and restarts from it.
    """
    tested_hashes: set[int] = set()
    while True:
        for candidate in _iter_simpler_inputs(cases, generators):
            if not should_continue():
                return cases
            candidate_hash = hash(tuple((values.shape, values.tobytes()) for values in candidate))
            if candidate_hash not in tested_hashes:
                tested_hashes.add(candidate_hash)
                if is_failing(candidate):
                    cases = candidate
                    break
        else:
            return cases


def _iter_simpler_inputs(cases: InputCases, generators: InputGenerators) -> Iterator[InputCases]:
    """Yield valid variants of `cases`: first with fewer cases, then with a smaller table, then with smaller values."""
    for removal in _iter_removals(len(cases), 1):
        yield [cases[index] for index in np.delete(np.arange(len(cases)), removal)]
    for iter_variants in (partial(_iter_smaller_shapes, generators=generators), _iter_smaller_values):
        for index, values in enumerate(cases):
            for candidate in map(generators.repair_values, iter_variants(values)):
                if _compute_complexity(candidate) < _compute_complexity(values):
                    yield [*cases[:index], candidate, *cases[index + 1 :]]


def _compute_complexity(values: Array) -> tuple[int, int, list[int]]:
    """Return the key (cell count, sum, leading cells). Every step strictly decreases it, so shrinking terminates."""
    return values.size, int(values.sum()), values.ravel()[:MAX_CELLS_FOR_CELL_EDITS].tolist()


def _iter_removals(length: int, min_length: int, *, include_pairs: bool = True) -> Iterator[list[int] | slice]:
    """Yield indices to delete from a sequence of `length` items, leaving at least `min_length`.

    Slices come first, longest first. Pairs of indices follow, because removing a single member of a council changes
    its majority threshold.
    """
    slice_length = length - min_length
    while slice_length > 0:
        # The last slice overlaps the previous one. Removing a short remainder would succeed, but gain almost nothing
        # for the cost of a run.
        last_start = length - slice_length
        for start in (*range(0, last_start, slice_length), last_start):
            yield slice(start, start + slice_length)
        slice_length = 1 if slice_length in (2, 3) else min(slice_length // 2, length // 2)
    if include_pairs and min_length + 2 <= length <= MAX_LENGTH_FOR_PAIR_REMOVALS:
        yield from map(list, combinations(range(length), 2))


def _iter_smaller_shapes(values: Array, generators: InputGenerators) -> Iterator[Array]:
    """Yield copies of `values` with rows or columns removed, in the shapes that the contest allows."""
    row_count, column_count = values.shape
    min_rows, min_columns = generators.min_size
    are_axes_independent = all(
        generators.repair_size(size) == size for size in ((row_count - 1, column_count), (row_count, column_count - 1))
    )
    # If the contest couples the axes, every row removal is combined with every column removal. Pairs would then give
    # too many combinations.
    row_removals = _iter_removals(row_count, min_rows, include_pairs=are_axes_independent)
    column_removals = _iter_removals(column_count, min_columns, include_pairs=are_axes_independent)
    if are_axes_independent:
        # Start with the longer axis, where a removal gains most.
        for axis in (0, 1) if row_count >= column_count else (1, 0):
            for removal in (row_removals, column_removals)[axis]:
                yield np.delete(values, removal, axis)
        return
    for row_removal, column_removal in product(row_removals, column_removals):
        candidate = np.delete(np.delete(values, row_removal, 0), column_removal, 1)
        if generators.repair_size(candidate.shape) == candidate.shape:
            yield candidate


def _iter_smaller_values(values: Array) -> Iterator[Array]:
    """Yield `values` replaced by ranks, shifted and scaled down, and then with one cell at a time reduced."""
    yield np.unique(values, return_inverse=True)[1].reshape(values.shape)
    yield values - values.min(axis=0)
    yield from (values // divisor for divisor in (10_000, 100, 10, 2))
    if values.size <= MAX_CELLS_FOR_CELL_EDITS:
        for reduce_cell in _CELL_REDUCERS:
            for position in zip(*np.nonzero(values), strict=True):
                candidate = values.copy()
                candidate[position] = reduce_cell(int(values[position]))
                yield candidate
