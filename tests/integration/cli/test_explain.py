"""Test `gridproof explain`."""

import pytest

from engine.domain.explanation import MAX_WALKTHROUGH_CELLS
from resources import EXAMPLES_DIRECTORY
from tests.helpers.tables import make_contest_text

MULTI_CASE_INPUT = "2\n3 2\n1 2\n2 1\n1 1\n2 3\n1 5 2\n4 2 2\n"


def extract_contest_output(stdout):
    return stdout.split(b"The contest output:\n")[1]


@pytest.mark.parametrize("problem", ["council", "weights", "trees"])
@pytest.mark.parametrize("name_suffix", [".csv", "-sample.txt", "-steps.txt"])
def test_walkthrough_ends_with_the_contest_output(gridproof, problem, name_suffix):
    table = EXAMPLES_DIRECTORY / f"{problem}{name_suffix}"
    status, stdout, _ = gridproof("explain", problem, table)
    assert status == 0
    assert b"\nStep 1. " in stdout
    assert extract_contest_output(stdout) == gridproof("solve", problem, table)[1]


@pytest.mark.parametrize("options", [(), ("--sheet", "2")])
def test_multi_case_walkthrough_ends_with_the_output_of_solve(gridproof, options):
    stdout = gridproof("explain", "weights", *options, text=MULTI_CASE_INPUT)[1]
    assert extract_contest_output(stdout) == gridproof("solve", "weights", *options, text=MULTI_CASE_INPUT)[1]


def test_options_select_the_answer_and_the_settings(gridproof):
    votes = make_contest_text([[1, 0], [0, 1], [1, 1], [0, 0]])
    stdout = gridproof("explain", "council", "--answer", 3, "--votes-needed", 1, text=votes)[1]
    assert b"Take Member 3 as chair" in stdout
    assert extract_contest_output(stdout) == gridproof("solve", "council", "--votes-needed", 1, text=votes)[1]
    status, stdout, stderr = gridproof("explain", "council", "--answer", 5, text=votes)
    assert (status, stdout) == (2, b"")
    assert "There is no answer 5: the output has 4 answers." in stderr


def test_table_above_the_cell_limit_is_rejected(gridproof):
    largest_table = make_contest_text([[1, 0], [0, 1]] * (MAX_WALKTHROUGH_CELLS // 4))
    assert gridproof("explain", "council", text=largest_table)[0] == 0
    status, stdout, stderr = gridproof(
        "explain", "council", text=make_contest_text([[1]] * (MAX_WALKTHROUGH_CELLS + 1))
    )
    assert (status, stdout) == (2, b"")
    assert "The table has 10,001 cells, and steps are shown for at most 10,000." in stderr
