"""The input generators produce valid tables with the intended properties."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.domain.contest import SeededRandom
from engine.domain.result import solve_table
from engine.problems import get_contest_problems
from tests.helpers.tables import COUNCIL, TREES, WEIGHTS

GENERATOR_KINDS = [(problem, kind) for problem in get_contest_problems().values() for kind in problem.generators.kinds]


def generate_values(problem, kind, size, seed):
    return problem.generators.generate_table(size, kind, seed).cells.digits.astype(np.int64)


@pytest.mark.parametrize("member_count", [3, 4, 41, 42])
@pytest.mark.parametrize("kind", ["balanced", "last-deputy", "own-deputy"])
def test_balanced_council_kinds_put_every_ordinance_near_the_threshold(kind, member_count):
    assert set(generate_values(COUNCIL, kind, (member_count, 12), 1).sum(axis=0) - member_count // 2) <= {0, 1}


@pytest.mark.parametrize("seed", range(6))
def test_own_deputy_kind_places_the_deputy_last_in_a_large_council(seed):
    assert np.flatnonzero(~generate_values(COUNCIL, "own-deputy", (2000, 4), seed).any(axis=1)).tolist() == [1999]


@pytest.mark.parametrize("size", [(3, 2), (4, 3), (9, 4), (42, 20)])
def test_twins_pass_all_but_one_ordinance_only_as_a_pair(size):
    votes = generate_values(COUNCIL, "twins", size, 1)
    chair, twin = np.flatnonzero(~votes.any(axis=1))
    passed = (votes.sum(axis=0) - votes >= size[0] // 2).sum(axis=1)
    assert votes.shape == size
    assert np.flatnonzero(passed == size[1] - 1).tolist() == [chair, twin]


@pytest.mark.parametrize("seed", range(10))
def test_neighbours_kind_has_distinct_fractions_that_are_equal_as_doubles(seed):
    scores = generate_values(WEIGHTS, "neighbours", (3, 3), seed)
    [distinct_column] = [column for column in scores.T if len(set(column)) == 3]
    students = scores[distinct_column.argsort()]
    leads = (students[:-1] - students[1:]).max(axis=1)
    gaps = np.diff(np.sort(distinct_column))
    first, second = map(Fraction, leads.tolist(), (leads + gaps).tolist(), strict=True)
    assert first != second
    assert float(first) == float(second)


def test_seeded_random_matches_splitmix64():
    assert SeededRandom(1234567)._draw_uint64(2).tolist() == [6457827717110365317, 3203168211198807973]


@pytest.mark.parametrize(("problem", "kind"), GENERATOR_KINDS, ids=[kind for _, kind in GENERATOR_KINDS])
@given(rows=st.integers(1, 10), columns=st.integers(1, 20), seed=st.integers())
def test_generated_inputs_have_the_requested_size_and_satisfy_the_constraints(problem, kind, rows, columns, seed):
    assert problem.generators.generate_table((rows, columns), kind, seed).shape == (rows, columns)
    size = max(rows, problem.generators.min_size[0]), columns
    size = problem.generators.repair_size(size)
    assert solve_table(problem, problem.generators.generate_table(size, kind, seed), strict=True).table.shape == size


def test_generator_kinds_have_their_named_properties():
    assert solve_table(COUNCIL, COUNCIL.generators.generate_table((101, 9), "close")).explainer.is_close.all()
    assert (
        len({tuple(row) for row in COUNCIL.generators.generate_table((50, 9), "identical").cells.digits.tolist()}) == 2
    )
    assert not COUNCIL.generators.generate_table((50, 9), "one-deputy").cells.digits.any(axis=1).all()
    rising = solve_table(TREES, TREES.generators.generate_table((4, 4), "rising")).solution
    assert rising.visible_counts[0].tolist() == [4] * 4
    falling = solve_table(TREES, TREES.generators.generate_table((4, 4), "falling")).solution
    assert falling.visible_counts[1].tolist() == [1] * 4
