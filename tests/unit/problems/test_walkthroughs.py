"""Walkthroughs: their naive algorithms agree with the solvers, and their text matches the table."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.domain.explanation import MAX_STEP_ROWS, MAX_WALKTHROUGH_CELLS, CellHighlight
from engine.domain.result import solve_table
from engine.export.text import format_walkthrough_steps
from engine.importing import Source, import_table
from engine.problems.weights.modular import MODULUS
from engine.table.cells import Cells
from engine.table.data import TableData
from resources import EXAMPLES_DIRECTORY
from tests.helpers.tables import (
    COUNCIL,
    SCORES_STRATEGY,
    TREES,
    WEIGHTS,
    close_votes_strategy,
    decimal_strategy,
    grid_strategy,
    make_result,
)

MAX_STEP_COUNT = 40


def assert_walkthrough_is_valid(result, answer_index):
    walkthrough = result.build_walkthrough(answer_index % result.solution.answer_count)
    assert walkthrough.contest_output == [
        line for block in result.solution.build_contest_output() for line in block.tolist()
    ]
    steps = walkthrough.build_all_steps()
    assert len(steps) <= MAX_STEP_COUNT
    assert b"".join(format_walkthrough_steps(steps)).count(b"Step ") == len(steps)
    for step in steps:
        assert all(step.get_highlight(*cell) in CellHighlight for cell in np.ndindex(result.table.shape))
        assert step.focus_cell is None or result.table.has_cell(*step.focus_cell)


def find_step(result, answer_index, title):
    return next(step for step in result.build_walkthrough(answer_index).steps if step.title.startswith(title))


def get_highlighted_cells(step, result, highlight=CellHighlight.DECISIVE):
    return {cell for cell in np.ndindex(result.table.shape) if step.get_highlight(*cell) is highlight}


ANSWER_INDEX_STRATEGY = st.integers(0, 100)


@given(close_votes_strategy(ordinances=(1, 7)) | close_votes_strategy(ordinances=(18, 20)), ANSWER_INDEX_STRATEGY)
def test_council_walkthrough_matches_the_contest_output(votes, answer_index):
    assert_walkthrough_is_valid(make_result(COUNCIL, votes), answer_index)


@given(
    grid_strategy(st.sampled_from([0, 1, 1, None]), rows=(2, 7)),
    st.sampled_from(["", "0", "2", "majority", "absolute", "2/3 voting", "100% voting"]),
    ANSWER_INDEX_STRATEGY,
)
def test_council_walkthrough_matches_the_contest_output_under_any_rule(votes, rule, answer_index):
    assert_walkthrough_is_valid(make_result(COUNCIL, votes, votes_needed=rule), answer_index)


@given(
    SCORES_STRATEGY | grid_strategy(st.integers(0, 2), rows=(1, 4), columns=(3, 8)) | grid_strategy(decimal_strategy()),
    ANSWER_INDEX_STRATEGY,
)
def test_weights_walkthrough_matches_the_contest_output(rows, answer_index):
    assert_walkthrough_is_valid(make_result(WEIGHTS, rows), answer_index)


@given(grid_strategy(st.integers(0, 10), rows=(2, 6), columns=(3, 3)), ANSWER_INDEX_STRATEGY)
def test_weights_walkthrough_matches_with_categories_and_excluded_students(rows, answer_index):
    settings = {"categories": ("Work", "Work", "Exam"), "out_of": ("10", "20", "10"), "missing_scores": "own"}
    assert_walkthrough_is_valid(make_result(WEIGHTS, [[None] * 3, *rows, [1, None, 3]], **settings), answer_index)


@given(grid_strategy(decimal_strategy(20, 1) | st.none(), rows=(1, 12), columns=(1, 12)), ANSWER_INDEX_STRATEGY)
def test_trees_walkthrough_matches_the_contest_output(heights, answer_index):
    assert_walkthrough_is_valid(make_result(TREES, heights), answer_index)


def test_council_walkthrough_shows_a_chair_who_is_their_own_best_candidate():
    result = make_result(COUNCIL, [[0, 0], [1, 0], [0, 1], [1, 1]])
    step = find_step(result, 3, "Why two different")
    assert "With Member 1 as chair, 11 is at stake, and its best offer is the chair's own, 2." in step.text
    assert "So the second one counts: 1 from Member 2. A list with one offer would give 1 too many." in step.text
    assert get_highlighted_cells(step, result) == {(0, 0), (0, 1), (1, 0), (1, 1)}


def test_weights_walkthrough_derives_the_fraction_and_its_modular_value():
    result = make_result(WEIGHTS, [[1, 9, 6], [3, 4, 5]], ["Ana", "Bo"], ["Art", "Law", "Math"])
    rival_step = find_step(result, 0, "All the rest")
    assert "5 in Law" in rival_step.text
    assert get_highlighted_cells(rival_step, result) == {(0, 1), (1, 1)}
    assert "lead / (lead + gap) = 5 / 7 = 5/7" in find_step(result, 0, "Where the totals cross").text
    assert f"mod P = {5 * pow(7, -1, MODULUS) % MODULUS}." in find_step(result, 0, "The modular value").text


def test_weights_walkthrough_has_no_output_without_a_modular_value():
    result = make_result(WEIGHTS, [[0, MODULUS - 1], [1, 0]])
    assert "no contest output" in find_step(result, 0, "The modular value").text
    assert result.build_walkthrough(0).build_all_steps()[-1].title == "Every subject"


def test_trees_walkthrough_tracks_the_running_maximum():
    result = make_result(TREES, [[6, 1, 8], [7, 5, 3], [2, 9, 4]])
    second, third = result.build_walkthrough(0).steps[1:3]
    assert second.text == "7 is taller than 6, so it is visible. The count rises to 2."
    assert third.text.startswith("2 is not taller than 7, so it is hidden.")
    assert (get_highlighted_cells(third, result), get_highlighted_cells(third, result, CellHighlight.INVOLVED)) == (
        {(0, 0), (1, 0)},
        {(2, 0)},
    )


@pytest.mark.parametrize("problem", [COUNCIL, WEIGHTS, TREES])
@pytest.mark.parametrize("shape", [(MAX_WALKTHROUGH_CELLS, 3), (3, MAX_WALKTHROUGH_CELLS)])
def test_large_table_gets_an_abridged_walkthrough_for_the_selected_answer(problem, shape):
    values = np.random.default_rng(1).integers(0, 2 if problem is COUNCIL else 1000, shape)
    result = solve_table(problem, TableData(Cells(values)))
    walkthrough = result.build_walkthrough(2)
    assert (walkthrough.contest_output, walkthrough.is_abridged) == (None, True)
    assert len(walkthrough.steps) <= MAX_STEP_COUNT
    assert all(len(step.step_table.rows) <= MAX_STEP_ROWS for step in walkthrough.steps if step.step_table)
    expected = np.concatenate([block.ravel() for block in result.solution.build_contest_output()])[2]
    expected_phrases = (f"= {expected:,}.", f"= {expected}.", f"brings it to {expected:,}.", f"shows {expected} tree")
    assert any(phrase in step.text for step in walkthrough.steps for phrase in expected_phrases)


@pytest.mark.parametrize("problem", [COUNCIL, WEIGHTS, TREES])
def test_example_table_gets_an_unabridged_walkthrough(problem):
    table = import_table(
        problem, Source.from_file(str(EXAMPLES_DIRECTORY / f"{problem.key}-steps.txt"))
    ).require_table()
    result = solve_table(problem, table, strict=True)
    assert not result.build_walkthrough(result.explainer.initial_answer_index).is_abridged
