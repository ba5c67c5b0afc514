"""Sorting and filtering of answers."""

import pytest

from engine.domain.result_columns import SortFilterState, sort_and_filter_answers
from tests.helpers.tables import COUNCIL, make_solution

LONG_PREFIX = "Committee on parks and open spaces, "
SORTED_NAMES = ["ada", f"{LONG_PREFIX}north", f"{LONG_PREFIX}south", "Émile", "Seat 9", "Seat 10", "Zoe"]


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (SortFilterState(0), SORTED_NAMES),
        (SortFilterState(0, is_descending=True), SORTED_NAMES[::-1]),
        (SortFilterState(0, query="seat"), ["Seat 9", "Seat 10"]),
        (SortFilterState(query="emi"), ["Émile"]),
    ],
)
def test_answers_are_sorted_naturally_and_filtered_by_name(state, expected):
    names = SORTED_NAMES[::-1]
    solution = make_solution(COUNCIL, [[1]] * len(names), names)
    order = sort_and_filter_answers(solution.build_columns(), solution.answer_count, state)
    assert [names[index] for index in order] == expected
