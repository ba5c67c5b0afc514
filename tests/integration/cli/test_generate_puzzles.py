"""Test `gridproof generate skyscrapers`."""

import json

import pytest

HARD_6X6_PUZZLE = b"""\
. 2 . 4 2 2 . .
. . . . . . . 2
2 . . . . 1 . .
. . . . . . . .
. . . . . . . 3
. 2 . . . . . .
3 . . . . . . .
. . . . 2 . 1 .
"""


@pytest.mark.parametrize("size", ["6", "6x6"])
def test_only_the_clue_grid_is_printed(gridproof, size):
    assert gridproof("generate", "skyscrapers", "--size", size, "--kind", "hard", "--seed", 3) == (
        0,
        HARD_6X6_PUZZLE,
        "",
    )


@pytest.mark.parametrize("size", range(2, 8))
@pytest.mark.parametrize("seed", range(5))
def test_generated_puzzle_has_exactly_one_solution(gridproof, tmp_path, size, seed):
    gridproof("generate", "skyscrapers", "--size", size, "--seed", seed, "-o", tmp_path / "new.txt")
    answer = json.loads(gridproof("solve", "skyscrapers", tmp_path / "new.txt", "--format", "json")[1])
    assert (answer["size"], answer["outcome"]) == (size, "one")


def test_hard_puzzle_below_the_minimum_size_falls_back_to_easy(gridproof):
    easy_puzzle = gridproof("generate", "skyscrapers", "--size", 3)[1]
    expected_note = "note: Hard puzzles start at 4 × 4, so this one is easy."
    status, stdout, stderr = gridproof("generate", "skyscrapers", "--size", 3, "--kind", "hard")
    assert (status, stdout, stderr.strip()) == (0, easy_puzzle, expected_note)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--size=4x5", "cannot be 4 × 5. Its grid is square"),
        ("--size=1", "from 2 × 2 to 9 × 9"),
        ("--size=10", "from 2 × 2 to 9 × 9"),
        ("--kind=medium", "no kind “medium”. Choose easy or hard."),
    ],
)
def test_invalid_size_or_kind_is_rejected(gridproof, option, message):
    status, stdout, stderr = gridproof("generate", "skyscrapers", option)
    assert (status, stdout) == (2, b"")
    assert message in stderr
