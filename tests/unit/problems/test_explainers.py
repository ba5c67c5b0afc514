"""The headlines, reasons and chart data of the council, weights and trees explainers."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.domain.explanation import CellHighlight
from engine.domain.result import solve_table
from engine.domain.result_columns import SortFilterState, sort_and_filter_answers
from engine.importing import Source, import_table
from engine.problems.trees.solution import get_sight_lines
from engine.problems.weights.formatting import floor_percent
from tests.helpers import naive
from tests.helpers.tables import (
    COUNCIL,
    SCORES_STRATEGY,
    TREES,
    WEIGHTS,
    close_votes_strategy,
    grid_strategy,
    make_explainer,
    make_solution,
)


@given(close_votes_strategy(), st.data())
def test_bars_and_passed_counts_match_the_definition_for_any_deputy(votes, data):
    chair, deputy = data.draw(st.permutations(range(len(votes))))[:2]
    explanation = make_explainer(COUNCIL, votes).explain_answer(chair, deputy)
    expected_counts = [
        -1 if other == chair else naive.count_passed_ordinances(votes, chair, other, len(votes) // 2)
        for other in range(len(votes))
    ]
    assert explanation.passed_by_deputy.tolist() == expected_counts
    assert sum(bar.is_passed for bar in explanation.chart_data.bars) == expected_counts[deputy]
    assert [member for member, text in explanation.deputy_choices if "(best)" in text] == [
        member for member, count in enumerate(expected_counts) if count == max(expected_counts)
    ]
    if explanation.text.endswith(
        ("Every deputy does equally well.", "Nobody else can be deputy.", "whoever is deputy.")
    ):
        assert len(set(expected_counts) - {-1}) == 1


def test_council_headline_and_reasons():
    votes = [[1, 1, 1], [1, 0, 1], [0, 1, 1], [0, 0, 1], [1, 0, 1]]
    explainer = make_explainer(COUNCIL, votes, ["Ana", "Bo", "Cy", "Dai", "Eli"], ["Parks", "Buses", "Pool"])
    assert explainer.headline == (
        "The best chairs, Bo, Dai and Eli, get all 3 ordinances passed. The other chairs get 2 ordinances passed."
    )
    assert explainer.get_reason(1) == (
        "With Bo as chair and Dai as deputy, 3 ordinances pass. Of these, one ordinance passes whoever is deputy. "
        "“Parks” and “Buses” need every remaining yes, so the deputy must not have voted for them, and Dai did not."
    )
    assert "2 fewer than with Dai. “Parks” and “Buses” would now fail." in explainer.explain_answer(1, 0).text


@pytest.mark.parametrize(
    ("votes", "headline"),
    [
        ([[0], [0], [0]], "No chair gets any ordinance passed, whoever is deputy."),
        ([[1, 1]] * 6, "Every chair gets both ordinances passed, whoever is deputy: no vote is close."),
        ([[1, 0, 1], [0, 1, 1], [1, 1, 0]], "Every chair gets 2 of the 3 ordinances passed with the best deputy."),
        ([[1], [0], [0]], "The best chairs, Members 2 and 3, get the only ordinance passed. The other chair gets no"),
    ],
)
def test_council_headline_edge_cases(votes, headline):
    assert make_explainer(COUNCIL, votes).headline.startswith(headline)


@pytest.mark.parametrize("ordinance_count", [40, 900])
def test_many_ordinances_are_aggregated_into_bars_with_a_note(ordinance_count):
    explanation = make_explainer(
        COUNCIL, np.random.default_rng(0).integers(0, 2, (9, ordinance_count)).tolist()
    ).explain_answer(0)
    assert len(explanation.chart_data.bars) <= 30
    assert "share a bar" in explanation.chart_data.aggregation_note


@given(SCORES_STRATEGY, st.data())
def test_witness_lines_intersect_exactly_at_the_weight(rows, data):
    explainer = make_explainer(WEIGHTS, rows)
    solution = explainer.solution
    explanation = explainer.explain_answer(data.draw(st.integers(0, solution.answer_count - 1)))
    assert solution.get_min_weight(explainer.initial_answer_index) == max(naive.solve_weights(rows))
    assert (explanation.lines is None) == (explanation.weight == 0)
    if explanation.lines:
        lower, higher = explanation.lines
        assert lower.compute_total(explanation.weight) == higher.compute_total(explanation.weight)
        assert lower.start_total > higher.start_total
        assert (
            sum(
                explanation.get_highlight(row_index, column_index) == CellHighlight.DECISIVE
                for row_index in range(len(rows))
                for column_index in range(solution.answer_count)
            )
            == 4
        )


def test_the_headline_names_every_subject_that_ties():
    headline = make_explainer(WEIGHTS, [[1, 1, 0], [0, 0, 3]], (), ["A", "B", "C"]).headline
    assert headline == "A and B need the most weight to keep their order, 75%, and C the least, 25%."


def test_weights_sentences_use_the_chosen_scale():
    names = ["Ana", "Bo", "Dai"], ["Quiz", "Exam"]
    explainer = make_explainer(WEIGHTS, [[8, 70], [6, 90], [9, 65]], *names, out_of=("10", "100"), scale="percent")
    assert explainer.headline == "Exam needs the most weight to keep its order, 66.67%, and Quiz the least, 50%."
    assert explainer.get_reason(1).startswith(
        "Exam needs a weight of 66.67% (2/3, rounded up). Ana is 5 percentage points ahead of Dai in Exam "
        "(70% to 65%), but 10 percentage points behind in Quiz (80% to 90%)."
    )


def test_reason_shows_original_scores_if_lower_is_better():
    explainer = make_explainer(WEIGHTS, [[12, 1], [15, 2]], ["Ana", "Bo"], ["Run", "Art"], lower_is_better=("yes", ""))
    assert explainer.get_reason(0).startswith(
        "Run needs a weight of 25% (1/4). Ana is 3 points ahead of Bo in Run (12 to 15)"
    )


@pytest.mark.parametrize(
    ("names", "expected"), [(((), ()), True), ((["Ana", "Bo"], ()), False), (((), ["A", "B"]), False)]
)
def test_only_a_table_without_names_shows_the_modulus(names, expected):
    explainer = make_explainer(WEIGHTS, [[1, 2], [2, 1]], *names)
    assert ("mod 998244353" in [column.header for column in explainer.solution.build_view_columns()]) == expected
    assert ("998244353" in explainer.get_background_paragraphs()[0]) == expected


@given(st.fractions(0, 1).filter(bool))
def test_floor_percent_is_a_close_lower_bound(fraction):
    text, is_exact = floor_percent(fraction)
    displayed = Fraction(text.removesuffix("%")) / 100
    assert fraction * Fraction(9, 10) < displayed <= fraction
    assert is_exact == (displayed == fraction)


def test_trees_headline_and_columns_show_the_requested_counts():
    explainer = make_explainer(TREES, [[6, 1, 8], [7, 5, 3], [2, 9, 4]])
    assert explainer.headline == "Trees visible from the north: 2 3 1. From the west: 2 1 2."
    columns = explainer.solution.build_view_columns()
    listed_count = explainer.solution.listed_count
    assert [[column.get_value(answer) for answer in range(listed_count)] for column in columns[1:]] == [
        ["north"] * 3 + ["west"] * 3,
        [2, 3, 1, 2, 1, 2],
        [2, 1, 2, 1, 3, 2],
    ]
    assert sort_and_filter_answers(columns, listed_count, SortFilterState(3)).tolist() == [1, 3, 0, 2, 5, 4]


@given(grid_strategy(st.integers(1, 6) | st.none()), st.data())
def test_each_hidden_tree_has_a_visible_one_in_front_that_hides_it(rows, data):
    explainer = make_explainer(TREES, rows)
    solution = explainer.solution
    explanation = explainer.explain_answer(data.draw(st.integers(0, solution.answer_count - 1)))
    line = get_sight_lines(explanation.side, np.array(rows, object))[explanation.line_index].tolist()
    assert explanation.is_visible.tolist() == naive.compute_visibility(line)
    for offset, height in enumerate(line):
        if height is not None and not explanation.is_visible[offset]:
            tallest = max(tree for tree in line[:offset] if tree is not None)
            assert f"height {tallest} at" in explainer.describe_tree(
                explanation.side,
                *explainer.solution.get_cell_position(explanation.side, explanation.line_index, offset),
            )


def test_a_large_grid_is_aggregated_without_losing_a_visible_tree():
    heights = np.ones((70, 900), int)
    heights[33, 555] = 5
    explainer = make_explainer(TREES, heights.tolist())
    solution = explainer.solution
    explainer.prepare_chart_data()
    assert explainer.headline.endswith(f"(70 rows). Hidden from every side: {898 * 68 - 1:,} of the 63,000 trees.")
    assert all(
        level.visibility_masks[33 // level.block_size, 555 // level.block_size] == 15
        for level in explainer.mipmap_levels
    )
    explanation = explainer.explain_answer(solution.get_answer_index(1, 33))
    assert explanation.tree_indices[explanation.is_visible].tolist() == [0, 555]
    assert "tallest of 5" in explanation.aggregation_note


def test_answers_sort_by_any_column_and_filter_by_name():
    solution = make_solution(WEIGHTS, [[1, 9, 4], [2, 1, 0]], (), ["Géo", "art", "Maths"])
    columns = solution.build_columns()
    assert sort_and_filter_answers(columns, 3, SortFilterState(0)).tolist() == [1, 0, 2]
    assert sort_and_filter_answers(columns, 3, SortFilterState(2, is_descending=True)).tolist() == [0, 2, 1]
    assert sort_and_filter_answers(columns, 3, SortFilterState(query="geo")).tolist() == [0]


def test_truncated_names_retain_their_distinct_suffixes():
    family = "Fernandez-Villanueva de la Cruz, Maria del"
    text = f"Name\tMaths\tArt\n{family} Pilar\t1\t9\n{family} Carmen\t2\t3\n"
    sentence = (
        solve_table(WEIGHTS, import_table(WEIGHTS, Source(text)).require_table()).explainer.explain_answer(0).text
    )
    assert "del Pilar" in sentence
    assert "del Carmen" in sentence
