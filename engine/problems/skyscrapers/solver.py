"""The exact Skyscrapers solver: constraint propagation between rows and columns, with branching where it stalls.

Every permutation of one line's heights is enumerated in advance, and a set of permutations is an integer with a bit for
each. The search state has such a bit mask for each line, and a bit mask of the remaining heights for each cell.
The search branches on the cell with the lowest ratio of remaining heights to past failures in its two lines.
The worst case is exponential.

Inside `PuzzleSolver`, a line is an index (rows first, then columns), and a cell is a row-major index.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.problems.skyscrapers.puzzle import MAX_SIZE, CellPosition, HeightGrid, Puzzle
from engine.table.cells import Array
from engine.utils.progress import ProgressCallback, ignore_progress

INITIAL_BRANCH_LIMIT = 60  # branches before the first restart
# For each pass of `find_minimal_conflict`, the number of givens to remove at once and the branch limit. Cheap proofs go
# first: they leave a conflict that a person can follow, and few givens for the last pass, which alone makes it minimal.
CONFLICT_PASSES = (8, 0), (1, 0), (1, 100), (1, math.inf)
_HEIGHTS_BY_MASK = [[height for height in range(MAX_SIZE + 1) if mask >> height & 1] for mask in range(2 << MAX_SIZE)]


class PermutationIndex(NamedTuple):
    """The permutations of a line that satisfy its clues, as bit masks."""

    full_mask: int  # all of them
    cell_height_masks: list[list[int]]  # by offset in the line and height: those with that height at that offset


@lru_cache(maxsize=256)
def get_line_permutations(
    size: int, max_height: int, first_clue: int | None, last_clue: int | None
) -> PermutationIndex:
    """Return the index of the permutations that satisfy the clues at both ends of a line. None is no clue."""
    permutations, forward_counts, backward_counts = enumerate_permutations(size, max_height)
    satisfies_clues = np.ones(permutations.shape[1], bool)
    for clue, visible_counts in ((first_clue, forward_counts), (last_clue, backward_counts)):
        if clue:
            satisfies_clues &= visible_counts == clue
    permutations = permutations.compress(satisfies_clues, axis=1)
    masks = [[_pack_bitset(heights == height) for height in range(max_height + 1)] for heights in permutations]
    return PermutationIndex((1 << permutations.shape[1]) - 1, masks)


@lru_cache(maxsize=2)
def enumerate_permutations(size: int, max_height: int) -> tuple[Array, Array, Array]:
    """Return every permutation of a line as a column, and the visible counts from its start and from its end.

    There are at most 9! columns. int8 is sufficient, because no value exceeds 9.
    """
    permutations = np.zeros((size - max_height, 1), np.int8)
    for height in range(1, max_height + 1):
        offsets = range(len(permutations) + 1)
        permutations = np.hstack([np.insert(permutations, offset, height, axis=0) for offset in offsets])
    return permutations, _count_visible(permutations), _count_visible(permutations[::-1])


def _count_visible(permutations: Array) -> Array:
    """Count the buildings visible from row 0 in each column of `permutations`."""
    max_heights = np.zeros(permutations.shape[1], np.int8)
    visible_counts = np.zeros(permutations.shape[1], np.int8)
    for heights in permutations:
        visible_counts += heights > max_heights
        np.maximum(max_heights, heights, out=max_heights)
    return visible_counts


def _pack_bitset(flags: Array) -> int:
    """Return the integer whose bit b is `flags[b]`."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class BranchLimitError(Exception):
    """The search reached its branch limit before it had a result."""


class _SearchState(NamedTuple):
    permutation_masks: list[int]  # for each line
    height_masks: list[int]  # for each cell


class PuzzleSolver:
    """The search for one puzzle's solutions. The constructor propagates the givens."""

    def __init__(self, puzzle: Puzzle, progress: ProgressCallback = ignore_progress) -> None:
        self._puzzle = puzzle
        self._progress = progress
        size = puzzle.size
        self._line_permutations = []
        for line in puzzle.iter_lines():
            progress(0)
            clues = puzzle.givens.get(line[0]), puzzle.givens.get(line[-1])
            self._line_permutations.append(get_line_permutations(size, puzzle.max_height, *clues))
        self._cells_by_line = [
            [(row - 1) * size + column - 1 for row, column in line[1:-1]] for line in puzzle.iter_lines()
        ]
        self._lines_by_cell = [(cell // size, size + cell % size) for cell in range(size * size)]
        self._failure_counts = [1] * (2 * size)  # for each line; they start at 1, since they are divisors
        self._remaining_branches = 0.0
        self._assigned_cells: list[int] = []  # by the latest call of `_propagate`
        self._initial_state = self._build_initial_state()
        self._deduced_cells = list(self._assigned_cells)

    def get_deduced_cells(self) -> list[CellPosition]:
        """Return the cells that propagation determines without branching, in the order of deduction."""
        positions = self._puzzle.list_cells()
        return [positions[cell] for cell in self._deduced_cells]

    def find_solutions(self, max_solutions: int, max_branches: float = math.inf) -> list[HeightGrid]:
        """Return `max_solutions` solutions in sorted order, or all solutions if there are fewer.

        The search restarts with a doubling branch limit, because its first branches have no failure counts to use.

        Raises:
            BranchLimitError: The search needs more than `max_branches` branches in total.
        """
        solutions: list[HeightGrid] = []
        restart_limit = INITIAL_BRANCH_LIMIT
        while self._initial_state:
            self._remaining_branches = min(restart_limit, max_branches)
            try:
                self._search_subtree(self._initial_state, solutions, max_solutions)
                break
            except BranchLimitError:
                max_branches -= restart_limit
                restart_limit *= 2
                if max_branches <= 0:
                    raise
        return sorted(solutions)

    def _build_initial_state(self) -> _SearchState | None:
        """Apply and propagate the givens. Return None if that finds a contradiction."""
        puzzle = self._puzzle
        state = _SearchState(
            [permutations.full_mask for permutations in self._line_permutations],
            [(2 << puzzle.max_height) - 1] * puzzle.size**2,
        )
        for cell, position in enumerate(puzzle.list_cells()):
            if position in puzzle.givens:
                height = puzzle.givens[position]
                state.height_masks[cell] = 1 << height
                for line in self._lines_by_cell[cell]:
                    state.permutation_masks[line] &= self._get_masks_by_height(line, cell)[height]
        return state if self._propagate(state, range(2 * puzzle.size)) else None

    def _get_masks_by_height(self, line: int, cell: int) -> list[int]:
        """Return, for each height, the mask of the permutations of `line` that have that height in `cell`."""
        size = self._puzzle.size
        return self._line_permutations[line].cell_height_masks[cell % size if line < size else cell // size]

    def _remove_permutations(self, state: _SearchState, line: int, cell: int, height_mask: int) -> None:
        """Remove from `state` the permutations of `line` that have a height of `height_mask` in `cell`."""
        masks_by_height = self._get_masks_by_height(line, cell)
        permutation_mask = state.permutation_masks[line]
        for height in _HEIGHTS_BY_MASK[height_mask]:
            permutation_mask ^= permutation_mask & masks_by_height[height]
        state.permutation_masks[line] = permutation_mask

    def _propagate(self, state: _SearchState, changed_lines: Iterable[int]) -> bool:
        """Remove impossible heights and permutations from `state`, up to a fixed point.

        Return whether every line still has a permutation.
        """
        queue = list(changed_lines)
        self._assigned_cells.clear()
        while queue:
            line = queue.pop(0)
            permutation_mask = state.permutation_masks[line]
            if not permutation_mask:
                self._failure_counts[line] += 1
                return False
            cell_height_masks = self._line_permutations[line].cell_height_masks
            for cell, masks_by_height in zip(self._cells_by_line[line], cell_height_masks, strict=True):
                height_mask = state.height_masks[cell]
                if not height_mask & (height_mask - 1):  # at most one height remains
                    continue
                removed_mask = 0
                for height in _HEIGHTS_BY_MASK[height_mask]:
                    if not permutation_mask & masks_by_height[height]:
                        removed_mask |= 1 << height
                if not removed_mask:
                    continue
                height_mask ^= removed_mask
                state.height_masks[cell] = height_mask
                if height_mask.bit_count() == 1:
                    self._assigned_cells.append(cell)
                crossing_line = sum(self._lines_by_cell[cell]) - line
                self._remove_permutations(state, crossing_line, cell, removed_mask)
                if not state.permutation_masks[crossing_line]:
                    self._failure_counts[line] += 1
                    self._failure_counts[crossing_line] += 1
                    return False
                if crossing_line not in queue:
                    queue.append(crossing_line)
        return True

    def _search_subtree(self, state: _SearchState, solutions: list[HeightGrid], max_solutions: int) -> None:
        """Search depth-first from `state`, and append to `solutions` until it has `max_solutions` elements."""
        cell = self._select_branch_cell(state)
        if cell is None:
            rows = self._cells_by_line[: self._puzzle.size]
            grid = tuple(tuple(state.height_masks[index].bit_length() - 1 for index in row) for row in rows)
            if grid not in solutions:  # It may have been found before a restart.
                solutions.append(grid)
            return
        self._progress(0)  # The remaining work is unknown, so this only allows cancellation.
        self._remaining_branches -= 1
        if self._remaining_branches < 0:
            raise BranchLimitError
        height_mask = state.height_masks[cell]
        tallest_mask = 1 << _HEIGHTS_BY_MASK[height_mask][-1]
        for branch_mask in (tallest_mask, height_mask ^ tallest_mask):
            branch = _SearchState(list(state.permutation_masks), list(state.height_masks))
            branch.height_masks[cell] = branch_mask
            for line in self._lines_by_cell[cell]:
                self._remove_permutations(branch, line, cell, height_mask ^ branch_mask)
            if self._propagate(branch, self._lines_by_cell[cell]):
                self._search_subtree(branch, solutions, max_solutions)
            if len(solutions) == max_solutions:
                return

    def _select_branch_cell(self, state: _SearchState) -> int | None:
        """Return the undecided cell with the fewest heights per failure in its lines, or None if all are decided."""
        failure_counts = self._failure_counts
        scored_cells = (
            (height_mask.bit_count() / (failure_counts[row] + failure_counts[column]), cell)
            for cell, (height_mask, (row, column)) in enumerate(
                zip(state.height_masks, self._lines_by_cell, strict=True)
            )
            if height_mask & (height_mask - 1)
        )
        return min(scored_cells, default=(0, None))[1]


def find_minimal_conflict(puzzle: Puzzle, progress: ProgressCallback = ignore_progress) -> list[CellPosition]:
    """Return the positions of givens that have no solution together, but have one without any one of them.

    `puzzle` must have no solution.
    """
    conflict = sorted(puzzle.givens)
    required: set[CellPosition] = set()  # A given that a conflict requires is also required by its subsets.
    for batch_size, max_branches in CONFLICT_PASSES:
        candidates = [position for position in conflict if position not in required]
        for offset in range(0, len(candidates), batch_size):
            removed = candidates[offset : offset + batch_size]
            remaining = [position for position in conflict if position not in removed]
            try:
                solutions = PuzzleSolver(puzzle.with_only_givens(remaining), progress).find_solutions(1, max_branches)
            except BranchLimitError:
                continue
            if not solutions:
                conflict = remaining
            elif len(removed) == 1:
                required.update(removed)
    return conflict
