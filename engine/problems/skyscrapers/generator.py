"""Generation of puzzles with exactly one solution.

Start from a random grid with all its clues, and add given heights until it is *line-solvable*: solvable by deductions
within one line at a time. Then remove heights and clues: for an easy puzzle while it stays line-solvable, and for a
hard one while its solution stays unique.
Work is limited by counts and never by time, so that a seed gives the same puzzle on every computer.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.domain.contest import PuzzleGenerator, SeededRandom, TableSize, resolve_generator_kind
from engine.problems.skyscrapers.clue_grid import build_puzzle_table
from engine.problems.skyscrapers.puzzle import (
    MAX_SIZE,
    MIN_SIZE,
    VALID_SIZES,
    CellPosition,
    HeightGrid,
    Puzzle,
    compute_clues,
    get_heights_by_position,
)
from engine.problems.skyscrapers.solver import BranchLimitError, PuzzleSolver
from engine.table.data import Diagnostic, TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress

EASY = "easy"
HARD = "hard"
DIFFICULTIES = EASY, HARD
DEFAULT_SIZE = 5
MIN_HARD_SIZE = 4  # A smaller grid needs no given height, and is line-solvable whenever its clues determine it.
MAX_UNIQUENESS_BRANCHES = 500  # to prove a given of a hard puzzle redundant; without a proof, the given is retained
GIVENS_PROGRESS_FRACTION = 0.15  # of one attempt's progress, for adding given heights
ATTEMPT_PROGRESS_FRACTION = 0.9  # of the remaining progress, for each attempt


def generate_puzzle(size: int, difficulty: str, seed: int, progress: ProgressCallback = ignore_progress) -> Puzzle:
    """Generate a puzzle with a unique solution. If `size` is below MIN_HARD_SIZE, it is always easy."""
    if difficulty == EASY or size < MIN_HARD_SIZE:
        return _generate_candidate_puzzle(size, SeededRandom(2 * seed), is_line_solvable, progress)
    rng = SeededRandom(2 * seed + 1)  # a separate stream, so that a seed's easy puzzle does not reveal its hard one
    while True:
        attempt_progress = scale_progress(progress, 0, ATTEMPT_PROGRESS_FRACTION)
        puzzle = _generate_candidate_puzzle(size, rng, _is_provably_unique, attempt_progress)
        progress = scale_progress(progress, ATTEMPT_PROGRESS_FRACTION, 1)
        if not is_line_solvable(puzzle, progress):
            return puzzle


def is_line_solvable(puzzle: Puzzle, progress: ProgressCallback = ignore_progress) -> bool:
    """Return whether propagation determines every cell of `puzzle` without branching."""
    return not _find_undecided_cells(puzzle, progress)


def _find_undecided_cells(puzzle: Puzzle, progress: ProgressCallback) -> list[CellPosition]:
    """Return the cells that are neither given nor determined by propagation."""
    decided = {*puzzle.givens, *PuzzleSolver(puzzle, progress).get_deduced_cells()}
    return [cell for cell in puzzle.list_cells() if cell not in decided]


def _is_provably_unique(puzzle: Puzzle, progress: ProgressCallback) -> bool:
    """Return whether a search within MAX_UNIQUENESS_BRANCHES proves that `puzzle` has exactly one solution."""
    try:
        return len(PuzzleSolver(puzzle, progress).find_solutions(2, MAX_UNIQUENESS_BRANCHES)) == 1
    except BranchLimitError:
        return False


def _generate_candidate_puzzle(
    size: int, rng: SeededRandom, is_solvable: Callable[[Puzzle, ProgressCallback], bool], progress: ProgressCallback
) -> Puzzle:
    """Generate a line-solvable puzzle, and then remove each given without which `is_solvable` is still true."""
    grid = _generate_latin_square(size, rng)
    heights = get_heights_by_position(grid)
    clues = compute_clues(grid)
    puzzle = Puzzle(size, size, clues)
    given_cells = []
    while undecided_cells := _find_undecided_cells(puzzle, progress):
        cell = undecided_cells[rng.draw_integer(0, len(undecided_cells) - 1)]
        given_cells.append(cell)
        puzzle = puzzle._replace(givens={**puzzle.givens, cell: heights[cell]})
    # Remove heights before clues, because the clues are what makes it a Skyscrapers puzzle.
    positions = [*_shuffle_items(given_cells, rng), *_shuffle_items(list(clues), rng)]
    for index, position in enumerate(positions):
        fraction = GIVENS_PROGRESS_FRACTION + (1 - GIVENS_PROGRESS_FRACTION) * index / len(positions)
        reduced_puzzle = puzzle.with_only_givens(other for other in puzzle.givens if other != position)
        if is_solvable(reduced_puzzle, scale_progress(progress, fraction, fraction)):
            puzzle = reduced_puzzle
    return puzzle


def _generate_latin_square(size: int, rng: SeededRandom) -> HeightGrid:
    """Generate a random Latin square row by row.

    By Hall's theorem, rows that repeat no height in a column can always be extended by another row.
    """
    rows: list[tuple[int, ...]] = []
    unused_by_column = [list(range(1, size + 1)) for _ in range(size)]
    for _ in range(size):
        choices_by_column = [_shuffle_items(heights, rng) for heights in unused_by_column]
        row = next(_iter_valid_rows(choices_by_column))
        rows.append(row)
        for heights, height in zip(unused_by_column, row, strict=True):
            heights.remove(height)
    return tuple(_shuffle_items(rows, rng))


def _iter_valid_rows(choices_by_column: list[list[int]], prefix: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """Yield the rows of distinct heights that extend `prefix` with a height from each column's choices."""
    if len(prefix) == len(choices_by_column):
        yield prefix
        return
    for height in choices_by_column[len(prefix)]:
        if height not in prefix:
            yield from _iter_valid_rows(choices_by_column, (*prefix, height))


def _shuffle_items[Item](items: Sequence[Item], rng: SeededRandom) -> list[Item]:
    """Return a shuffled copy of `items`."""
    return [items[index] for index in rng.draw_permutation(len(items))]


def generate_clue_grid(
    shape: TableSize | None, difficulty: str, seed: int, progress: ProgressCallback = ignore_progress
) -> TableData:
    """Generate a puzzle as a table. `shape` excludes the border of clues.

    Raises:
        InputError: `difficulty` is unknown, or `shape` is not a square of a valid size.
    """
    size, column_count = shape or (DEFAULT_SIZE, DEFAULT_SIZE)
    difficulty = resolve_generator_kind(difficulty, DIFFICULTIES)
    if size != column_count or size not in VALID_SIZES:
        raise InputError(
            f"A puzzle cannot be {size} × {column_count}. Its grid is square, from {MIN_SIZE} × {MIN_SIZE} to "
            f"{MAX_SIZE} × {MAX_SIZE}, not counting the ring of clues.",
            code="invalid-puzzle-size",
            fields={"row_count": size, "column_count": column_count},
        )
    diagnostics = []
    if difficulty == HARD and size < MIN_HARD_SIZE:
        message = f"Hard puzzles start at {MIN_HARD_SIZE} × {MIN_HARD_SIZE}, so this one is easy."
        diagnostics.append(Diagnostic(message, code="too-small-for-hard-puzzle", fields={"size": size}))
    table = build_puzzle_table(generate_puzzle(size, difficulty, seed, progress))
    return replace(table, diagnostics=tuple(diagnostics))


PUZZLE_GENERATOR = PuzzleGenerator(DIFFICULTIES, generate_clue_grid)
