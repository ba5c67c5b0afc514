"""The Visible Trees solver agrees with the naive algorithm."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.problems.trees.solution import SIDES, get_sight_lines
from tests.helpers import naive
from tests.helpers.tables import TREES, decimal_strategy, grid_strategy, make_solution


def assert_matches_naive_solver(rows):
    solution = make_solution(TREES, rows)
    counts_by_side = {side: counts.tolist() for side, counts in zip(SIDES, solution.visible_counts, strict=True)}
    assert counts_by_side == naive.solve_trees(rows)
    for side in range(len(SIDES)):
        lines = get_sight_lines(side, np.array(rows, object)).tolist()
        visibility = get_sight_lines(side, solution.visibility_masks) >> side & 1
        assert visibility.tolist() == list(map(naive.compute_visibility, lines))


@pytest.mark.parametrize(
    "heights", [st.integers(1, 4), st.sampled_from([-128, -127, 127]), decimal_strategy(), decimal_strategy(10**25)]
)
@given(data=st.data())
def test_counts_and_visibility_masks_match_naive_solver(heights, data):
    assert_matches_naive_solver(data.draw(grid_strategy(heights | st.none())))


@pytest.mark.parametrize("shape", [(9, 140), (140, 9), (130, 130)])
def test_long_lines_match_naive_solver(shape):
    heights = np.random.default_rng(1).integers(-3, 40, shape).tolist()
    assert_matches_naive_solver([[height or None for height in row] for row in heights])
