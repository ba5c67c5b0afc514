"""The Skyscrapers puzzle model, and the rule violations among its givens.

A position is a (row, column) pair in the grid including its border of clues. For a puzzle of size N, the cells have
coordinates 1..N, and the clues are at 0 and N + 1. A *line* is a row or a column.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.utils.text import format_count

MIN_SIZE = 2
MAX_SIZE = 9
VALID_SIZES = range(MIN_SIZE, MAX_SIZE + 1)
EMPTY_HEIGHT = 0  # the height of a cell with no building

type CellPosition = tuple[int, int]
type Givens = Mapping[CellPosition, int]  # clues and given heights
type HeightGrid = tuple[tuple[int, ...], ...]  # without the border


class Puzzle(NamedTuple):
    """A `size` × `size` puzzle. Each line contains the heights 1..`max_height` once, and its other cells are empty."""

    size: int
    max_height: int
    givens: Givens

    def with_only_givens(self, positions: Iterable[CellPosition]) -> Puzzle:
        """Return a copy that has only the givens at `positions`."""
        return self._replace(givens={position: self.givens[position] for position in positions})

    def list_cells(self) -> list[CellPosition]:
        """Return the positions inside the border, in row-major order."""
        return [(row, column) for row in range(1, self.size + 1) for column in range(1, self.size + 1)]

    def get_allowed_heights(self) -> range:
        """Return the heights that a cell may have, including EMPTY_HEIGHT if lines have empty cells."""
        return range(EMPTY_HEIGHT if self.max_height < self.size else 1, self.max_height + 1)

    def iter_lines(self) -> Iterator[list[CellPosition]]:
        """Yield the positions of each row and then of each column, including the clue position at both ends."""
        indices = range(self.size + 2)
        yield from ([(row, column) for column in indices] for row in indices[1:-1])
        yield from ([(row, column) for row in indices] for column in indices[1:-1])

    def get_sight_lines(self) -> dict[CellPosition, list[CellPosition]]:
        """Map each clue position to the cells of its line, nearest first."""
        return {directed[0]: directed[1:-1] for line in self.iter_lines() for directed in (line, line[::-1])}

    def get_side(self, position: CellPosition) -> str:
        """Return "north", "south", "west" or "east" for a border position, and "" for a cell."""
        row, column = position
        last_index = self.size + 1
        return {0: "north", last_index: "south"}.get(row) or {0: "west", last_index: "east"}.get(column, "")

    def format_line_name(self, clue_position: CellPosition) -> str:
        """Name the line that ends at `clue_position`, as in "row 2"."""
        row, column = clue_position
        return f"column {column}" if self.get_side(clue_position) in ("north", "south") else f"row {row}"

    def describe_position(self, position: CellPosition) -> str:
        """Return a phrase such as "west of row 2" or "in row 2, column 3"."""
        if side := self.get_side(position):
            return f"{side} of {self.format_line_name(position)}"
        row, column = position
        return f"in row {row}, column {column}"


class ViolatedClue(NamedTuple):
    """A clue that differs from the number of buildings visible in its filled line."""

    position: CellPosition
    visible_count: int
    message: str


class DuplicateHeight(NamedTuple):
    """A height that occurs too often in one line."""

    positions: list[CellPosition]
    height: int
    message: str


def find_visible_heights(heights: Sequence[int]) -> list[int]:
    """Return the elements of `heights` that are visible from its start: those taller than all before them."""
    return [height for index, height in enumerate(heights) if height > max(heights[:index], default=EMPTY_HEIGHT)]


def get_heights_by_position(grid: HeightGrid) -> dict[CellPosition, int]:
    """Map each cell position to its height in `grid`."""
    return {(row, column): height for row, line in enumerate(grid, 1) for column, height in enumerate(line, 1)}


def compute_clues(grid: HeightGrid) -> dict[CellPosition, int]:
    """Map each clue position to the number of buildings of `grid` that are visible from it."""
    heights = get_heights_by_position(grid)
    sight_lines = Puzzle(len(grid), len(grid), {}).get_sight_lines()
    return {clue: len(find_visible_heights([heights[cell] for cell in cells])) for clue, cells in sight_lines.items()}


def find_violated_clues(puzzle: Puzzle) -> list[ViolatedClue]:
    """Return the clues that the given heights violate. Only completely filled lines are checked."""
    givens = puzzle.givens
    violations = []
    for clue, cells in sorted(puzzle.get_sight_lines().items()):
        if not all(position in givens for position in (clue, *cells)):
            continue
        visible_count = len(find_visible_heights([givens[cell] for cell in cells]))
        if visible_count != givens[clue]:
            message = (
                f"The clue {puzzle.describe_position(clue)} is {givens[clue]}, "
                f"but {format_count(visible_count, 'building')} can be seen from there."
            )
            violations.append(ViolatedClue(clue, visible_count, message))
    return violations


def find_duplicate_heights(puzzle: Puzzle) -> list[DuplicateHeight]:
    """Return each given height that a line repeats, and each line's empty cells if it has too many."""
    duplicates = []
    for clue, *cells, _ in puzzle.iter_lines():
        for height in range(puzzle.max_height + 1):
            positions = [cell for cell in cells if puzzle.givens.get(cell) == height]
            max_count = puzzle.size - puzzle.max_height if height == EMPTY_HEIGHT else 1
            if len(positions) <= max_count:
                continue
            if height == EMPTY_HEIGHT:
                excess = f"{format_count(len(positions), 'empty lot')} instead of {max_count}"
            elif len(positions) == 2:
                excess = f"the height {height} twice"
            else:
                excess = f"the height {height} {len(positions)} times"
            message = f"{puzzle.format_line_name(clue).capitalize()} has {excess}."
            duplicates.append(DuplicateHeight(positions, height, message))
    return duplicates
