"""The Skyscrapers generator: uniqueness, difficulty, minimality, determinism and progress."""

import zlib
from itertools import permutations

import pytest

from engine.problems.skyscrapers.generator import DIFFICULTIES, generate_puzzle
from engine.problems.skyscrapers.solver import PuzzleSolver
from engine.utils.progress import OperationCancelledError
from tests.helpers import naive
from tests.helpers.puzzles import format_puzzle_text


def is_line_solvable_naively(puzzle):
    """Return whether repeatedly filtering each line's permutations leaves one height in every cell."""
    heights = range(1, puzzle.size + 1)
    givens = puzzle.givens
    candidates = {cell: {givens[cell]} if cell in givens else set(heights) for cell in puzzle.list_cells()}
    previous_candidates = None
    while candidates != previous_candidates:
        previous_candidates = dict(candidates)
        for first, *cells, last in puzzle.iter_lines():
            valid_permutations = [
                permutation
                for permutation in permutations(heights)
                if all(height in candidates[cell] for cell, height in zip(cells, permutation, strict=True))
                and givens.get(first) in (None, count_visible(permutation))
                and givens.get(last) in (None, count_visible(permutation[::-1]))
            ]
            candidates.update(zip(cells, map(set, zip(*valid_permutations, strict=True)), strict=True))
    return all(len(cell_heights) == 1 for cell_heights in candidates.values())


def count_visible(line):
    return sum(height == max(line[: index + 1]) for index, height in enumerate(line))


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
@pytest.mark.parametrize(("size", "seed_count"), [(2, 5), (3, 10), (4, 8), (5, 2)])
def test_puzzle_has_one_solution_and_the_requested_difficulty(size, seed_count, difficulty):
    for seed in range(seed_count):
        puzzle = generate_puzzle(size, difficulty, seed)
        assert len(naive.solve_skyscrapers(*puzzle)) == 1
        assert is_line_solvable_naively(puzzle) == (difficulty == "easy" or size < 4)


@pytest.mark.parametrize("seed", range(4))
def test_puzzle_has_no_redundant_given(seed):
    easy, hard = (generate_puzzle(4, difficulty, seed) for difficulty in DIFFICULTIES)
    assert not any(
        is_line_solvable_naively(easy.with_only_givens(easy.givens.keys() - {position})) for position in easy.givens
    )
    assert all(
        len(naive.solve_skyscrapers(*hard.with_only_givens(hard.givens.keys() - {position}))) > 1
        for position in hard.givens
    )


@pytest.mark.parametrize(
    ("size", "difficulty", "seed", "checksum"),
    [
        (4, "hard", 1, 959835982),
        (5, "easy", 0, 2310513552),
        (6, "easy", -7, 1457174657),
        (7, "hard", 2, 2925841553),
        (8, "hard", 123456, 2025290461),
        (9, "easy", 1, 3866071636),
    ],
)
def test_a_seed_always_gives_the_same_puzzle(size, difficulty, seed, checksum):
    puzzle = generate_puzzle(size, difficulty, seed)
    assert zlib.crc32(format_puzzle_text(puzzle).encode()) == checksum
    assert len(PuzzleSolver(puzzle).find_solutions(2)) == 1


def test_seeds_and_difficulties_have_different_solutions():
    puzzles = [generate_puzzle(6, difficulty, seed) for difficulty in DIFFICULTIES for seed in range(5)]
    assert len({PuzzleSolver(puzzle).find_solutions(1)[0] for puzzle in puzzles}) == 10


@pytest.mark.parametrize("seed", range(5))
def test_progress_is_monotonic_across_attempts(seed):
    fractions = []
    generate_puzzle(4, "hard", seed, fractions.append)
    assert fractions == sorted(fractions)
    assert 0.8 < fractions[-1] <= 1
    assert len(set(fractions)) > 10


def test_generation_can_be_cancelled():
    def cancel_after_threshold(fraction):
        if fraction > 0.2:
            raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        generate_puzzle(7, "hard", 1, cancel_after_threshold)
