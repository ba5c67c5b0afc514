"""Conversion between a `Puzzle` and its clue grid: a table of heights with a border of clues."""

from engine.domain.settings import SettingError, TextSetting
from engine.domain.solution import ScaledMatrix
from engine.problems.skyscrapers.puzzle import (
    MAX_SIZE,
    MIN_SIZE,
    CellPosition,
    HeightGrid,
    Puzzle,
    compute_clues,
    get_heights_by_position,
)
from engine.table.cells import Cells
from engine.table.data import TableData
from engine.utils.errors import CellError, InputError
from engine.utils.text import format_count, quote_text

VALID_GRID_LENGTHS = range(MIN_SIZE + 2, MAX_SIZE + 3)  # row and column counts, including the border
HEIGHTS_SETTING = TextSetting(
    key="heights",
    label="Heights",
    description=(
        "The height of the tallest building. If it is below the grid's size, each line has empty lots, written 0."
    ),
    example="H",
    get_default=lambda table: str(max(0, len(table.cells.digits) - 2)),
)


def describe_shape_error(row_count: int, column_count: int) -> str:
    """Explain why a table of this shape cannot be a clue grid, or return "" if it can."""
    shape_text = f"The table has {format_count(row_count, 'row')} and {format_count(column_count, 'column')}"
    if not all(length in VALID_GRID_LENGTHS for length in (row_count, column_count)):
        return (
            f"{shape_text}. A puzzle needs {MIN_SIZE + 2} to {MAX_SIZE + 2} of each: "
            f"a grid of {MIN_SIZE} to {MAX_SIZE} cells a side, and a ring of clues around it."
        )
    return f"{shape_text}, but a puzzle with its ring of clues must be square." if row_count != column_count else ""


def parse_puzzle(matrix: ScaledMatrix) -> tuple[Puzzle, list[str]]:
    """Convert a clue grid into a puzzle, and return it with notes for the user.

    A 0 is an empty cell if the puzzle has empty cells. Otherwise, and always in the border, it counts as blank.

    Raises:
        InputError: The shape, HEIGHTS_SETTING or a value is invalid.
    """
    if shape_error := describe_shape_error(matrix.row_count, matrix.column_count):
        shape_fields = {"row_count": matrix.row_count, "column_count": matrix.column_count}
        raise InputError(shape_error, code="invalid-clue-grid-shape", fields=shape_fields)
    size = matrix.row_count - 2
    puzzle = Puzzle(size, _parse_max_height(matrix.table, size), {})
    givens = {}
    ignored_zero_count = 0
    for row in range(matrix.row_count):
        for column in range(matrix.column_count):
            position = row, column
            text = matrix.get_text(row, column)
            value, fraction = divmod(int(matrix.values[position]), 10**matrix.scale)
            side = puzzle.get_side(position)
            is_zero = not value and not fraction
            if not text or (is_zero and (side or puzzle.max_height == size)):
                ignored_zero_count += bool(text and not side)
                continue
            if {row, column} <= {0, size + 1}:
                corner = f"The {side}-{'east' if column else 'west'} corner"
                message = f"{corner} holds {quote_text(text)}, but the four corners must be blank."
                raise CellError(position, message, code="corner-not-blank", fields={"value": text})
            if fraction or not 0 <= value <= puzzle.max_height:
                raise CellError(
                    position,
                    _describe_out_of_range(puzzle, position, text),
                    code="given-out-of-range",
                    fields={"value": text, "max_height": puzzle.max_height},
                )
            givens[position] = value
    notes = []
    if ignored_zero_count:
        notes.append(
            f"{format_count(ignored_zero_count, 'cell')} with 0 counted as blank. "
            f"If 0 means an empty lot, set “Heights” below {size}."
        )
    return puzzle._replace(givens=givens), notes


def _describe_out_of_range(puzzle: Puzzle, position: CellPosition, text: str) -> str:
    noun = "clue" if puzzle.get_side(position) else "height"
    return (
        f"The {noun} {puzzle.describe_position(position)} is {quote_text(text)}, but a line has "
        f"{format_count(puzzle.max_height, 'building')}, so a {noun} is a whole number from 1 to {puzzle.max_height}."
    )


def _parse_max_height(table: TableData, size: int) -> int:
    """Return the value of HEIGHTS_SETTING, or raise `SettingError` unless it is an integer in 1..`size`."""
    text = HEIGHTS_SETTING.get_value(table)
    if text not in map(str, range(1, size + 1)):
        reason = f"in a {size} × {size} grid it must be a whole number from 1 to {size}"
        raise SettingError(
            HEIGHTS_SETTING,
            f"“Heights” is {quote_text(text)}, but {reason}.",
            code="invalid-max-height",
            fields={"value": text, "size": size},
        )
    return int(text)


def build_puzzle_table(puzzle: Puzzle) -> TableData:
    """Convert `puzzle` into a clue grid. HEIGHTS_SETTING is set only if the puzzle has empty cells."""
    length = puzzle.size + 2
    values = [puzzle.givens.get((row, column)) for row in range(length) for column in range(length)]
    cells = Cells.from_items([None if value is None else (value, 0) for value in values]).reshape(length, length)
    settings = {HEIGHTS_SETTING.key: str(puzzle.max_height)} if puzzle.max_height < puzzle.size else {}
    return TableData(cells, settings=settings)


def build_clue_grid(grid: HeightGrid, include_heights: bool) -> TableData:
    """Build a table with every clue of `grid` and, if `include_heights` is set, its heights."""
    givens = compute_clues(grid)
    if include_heights:
        givens |= get_heights_by_position(grid)
    return build_puzzle_table(Puzzle(len(grid), max(grid[0]), givens))


def parse_latin_square(cells: Cells) -> HeightGrid | None:
    """Return `cells` as a grid if every line contains each of 1..H once and is otherwise blank, or else None."""
    size = len(cells.digits)
    if describe_shape_error(size + 2, cells.shape[1] + 2):
        return None
    has_building = (cells.decimal_places == 0) & (cells.digits > 0)
    if not has_building.any() or not (has_building | cells.is_blank).all():
        return None
    heights = cells.digits * has_building
    max_height = int(has_building[0].sum())
    expected_heights = [0] * (size - max_height) + list(range(1, max_height + 1))
    if any(sorted(line) != expected_heights for line in (*heights.tolist(), *heights.T.tolist())):
        return None
    return tuple(map(tuple, heights.tolist()))
