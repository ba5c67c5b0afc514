"""Generate seeded Skyscrapers puzzles."""

import random

from engine.problems.skyscrapers.puzzle import Puzzle, compute_clues, get_heights_by_position
from engine.problems.skyscrapers.solver import BranchLimitError, PuzzleSolver


def generate_random_grid(rng, size, max_height):
    """Return a valid grid: solve from a few random givens, then permute the rows, columns and heights."""
    empty_puzzle = Puzzle(size, size, {})
    grids = []
    while not grids:
        givens = {cell: rng.randint(1, size) for cell in rng.sample(empty_puzzle.list_cells(), size)}
        grids = PuzzleSolver(empty_puzzle._replace(givens=givens)).find_solutions(1)
    rows, columns, height_order = (rng.sample(range(size), size) for _ in range(3))
    height_map = [max(0, rank + 1 - size + max_height) for rank in height_order]
    return tuple(tuple(height_map[grids[0][row][column] - 1] for column in columns) for row in rows)


def generate_unique_puzzle(seed, size, max_branches):
    """Return a puzzle with one solution. Remove heights, then clues, while `max_branches` suffices to prove that."""
    rng = random.Random(seed)
    grid = generate_random_grid(rng, size, size)
    cell_heights = get_heights_by_position(grid)
    clues = compute_clues(grid)
    puzzle = Puzzle(size, size, cell_heights | clues)
    for position in [*rng.sample(list(cell_heights), len(cell_heights)), *rng.sample(list(clues), len(clues))]:
        reduced_puzzle = puzzle.with_only_givens(set(puzzle.givens) - {position})
        try:
            if len(PuzzleSolver(reduced_puzzle).find_solutions(2, max_branches)) == 1:
                puzzle = reduced_puzzle
        except BranchLimitError:
            continue
    return puzzle


def format_puzzle_text(puzzle, blank=".", separator=" "):
    """Format the clue grid of `puzzle` as text, with `blank` where there is no given."""
    indices = range(puzzle.size + 2)
    rows = ([str(puzzle.givens.get((row, column), blank)) for column in indices] for row in indices)
    return "".join(separator.join(texts) + "\n" for texts in rows)
