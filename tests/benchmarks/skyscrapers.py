"""Benchmark solving Skyscrapers puzzles from text to JSON, and generating them. Caches are cleared before each run."""

import math
import random
import statistics
import time

import engine
from engine.problems.skyscrapers import generator, solver
from engine.problems.skyscrapers.puzzle import MAX_SIZE, Puzzle, compute_clues
from tests.benchmarks.reporting import format_milliseconds, print_header, print_row
from tests.helpers.puzzles import format_puzzle_text, generate_random_grid, generate_unique_puzzle

PUZZLE_COUNT = 20
SEED_COUNT = 30


def generate_minimal_puzzle(seed):
    """Return an 8 × 8 puzzle with a unique solution and no redundant given."""
    return generate_unique_puzzle(seed, 8, math.inf)


def generate_fully_clued_puzzle(seed, size=8):
    """Return a puzzle with all the clues of a random grid and no given heights."""
    return Puzzle(size, size, compute_clues(generate_random_grid(random.Random(seed), size, size)))


def generate_miscopied_puzzle(seed):
    """Return a minimal puzzle with one clue changed."""
    rng = random.Random(seed)
    puzzle = generate_minimal_puzzle(seed)
    clue_position = rng.choice([position for position in puzzle.givens if puzzle.get_side(position)])
    return puzzle._replace(givens={**puzzle.givens, clue_position: puzzle.givens[clue_position] % 7 + 1})


PUZZLE_FACTORIES = {
    "8 × 8, unique, with nothing to spare": generate_minimal_puzzle,
    "the same, with one clue changed": generate_miscopied_puzzle,
    "8 × 8, every clue of a random grid": generate_fully_clued_puzzle,
    "9 × 9, every clue of a random grid": lambda seed: generate_fully_clued_puzzle(seed, 9),
}


def time_uncached_call(function, *arguments):
    """Clear the solver's caches, and return the seconds that `function(*arguments)` takes."""
    solver.get_line_permutations.cache_clear()
    solver.enumerate_permutations.cache_clear()
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


def measure_puzzles(_directory):
    """Print the median and maximum times for solving and for generating puzzles."""
    print_header(f"{PUZZLE_COUNT} seeded puzzles of each kind, one run each", "Median", "Slowest")
    for title, generate_puzzle in PUZZLE_FACTORIES.items():
        times = [
            time_uncached_call(engine.solve, "skyscrapers", format_puzzle_text(generate_puzzle(seed)))
            for seed in range(PUZZLE_COUNT)
        ]
        print_row(title, format_milliseconds(statistics.median(times)), format_milliseconds(max(times)))
    print_header(
        f"New puzzles, {SEED_COUNT} seeds each", "Easy, median", "Easy, slowest", "Hard, median", "Hard, slowest"
    )
    for size in range(generator.MIN_HARD_SIZE, MAX_SIZE + 1):
        cells = []
        for difficulty in generator.DIFFICULTIES:
            times = [
                time_uncached_call(generator.generate_clue_grid, (size, size), difficulty, seed)
                for seed in range(SEED_COUNT)
            ]
            cells += format_milliseconds(statistics.median(times)), format_milliseconds(max(times))
        print_row(f"{size} × {size}", *cells)
