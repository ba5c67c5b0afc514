"""The minimum-weight algorithms, modular values and percentages, compared with the naive solver."""

from decimal import Decimal
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.domain.solution import ScaledMatrix
from engine.problems.weights import solver
from engine.problems.weights.modular import MODULUS, NO_MODULAR_VALUE, compute_modular_values
from engine.problems.weights.solution import format_percent_rounded_up
from tests.helpers import naive
from tests.helpers.tables import SCORES_STRATEGY, WEIGHTS, decimal_strategy, grid_strategy, make_solution, make_table

ALGORITHMS = [solver.solve_by_sorting, solver.solve_by_lead_table]


def solve_and_check_pairs(rows, algorithm):
    """Return the minimum weights, after asserting that each critical pair has its reported gap and lead."""
    pairs = solver.find_critical_pairs(ScaledMatrix(WEIGHTS.schema, make_table(rows)).values, algorithm=algorithm)
    weights = []
    for subject, (lead, gap, lower, higher, rival) in enumerate(zip(*(field.tolist() for field in pairs), strict=True)):
        if lead:
            assert rows[higher][subject] - rows[lower][subject] == gap
            assert rows[lower][rival] - rows[higher][rival] == lead
        weights.append(Fraction(lead, lead + gap))
    return weights


def get_min_weights(solution):
    return [solution.get_min_weight(subject) for subject in range(solution.answer_count)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(SCORES_STRATEGY)
def test_algorithm_matches_the_naive_solver_with_valid_critical_pairs(algorithm, rows):
    assert solve_and_check_pairs(rows, algorithm) == naive.solve_weights(rows)


@pytest.mark.parametrize("large_group_divisor", [0, 99], ids=["next group", "ranks"])
@given(SCORES_STRATEGY)
def test_lead_table_partner_search_for_many_students_matches_the_naive_solver(large_group_divisor, rows):
    with mock.patch.multiple(solver, MAX_STUDENTS_FOR_SCAN=0, LARGE_GROUP_DIVISOR=large_group_divisor):
        assert solve_and_check_pairs(rows, solver.solve_by_lead_table) == naive.solve_weights(rows)


@pytest.mark.parametrize("seed", range(40))
def test_pruning_wide_gaps_retains_the_critical_pair(seed):
    rng = np.random.default_rng(seed)
    distinct_scores = rng.integers(0, 10**4, (25, 2))  # few enough for ties, and with gaps of very different widths
    rows = np.take_along_axis(distinct_scores, rng.integers(0, 25, (36, 2)), axis=0).tolist()
    assert solve_and_check_pairs(rows, solver.solve_by_sorting) == naive.solve_weights(rows)


@pytest.mark.parametrize("step", [1, 200, 2**31 // 128])  # up to the limit of each integer width
@pytest.mark.parametrize("seed", range(15))
def test_pruning_small_leads_retains_the_critical_pair(seed, step, monkeypatch):
    monkeypatch.setattr(solver, "MIN_SCORES_FOR_PRUNING", 0)
    rng = np.random.default_rng(seed)
    rows = (rng.normal(64, 12 + seed, (500, 6)).clip(0, 126).astype(np.int64) * step).tolist()
    assert solve_and_check_pairs(rows, solver.solve_by_sorting) == solve_and_check_pairs(
        rows, solver.solve_by_lead_table
    )


@pytest.mark.parametrize("score_limit", [2, 12, 100, 3000, 10**8])
@pytest.mark.parametrize("shape", [(150, 70), (70, 150), (700, 4), (4, 700)])
def test_algorithms_agree_across_multiple_blocks(shape, score_limit, monkeypatch):
    monkeypatch.setattr(solver, "BLOCK_BYTES", 2048)
    monkeypatch.setattr("engine.utils.parallel.MIN_PARALLEL_STEPS", 0)
    rows = np.random.default_rng(score_limit).integers(0, score_limit, shape).tolist()
    assert solve_and_check_pairs(rows, ALGORITHMS[0]) == solve_and_check_pairs(rows, ALGORITHMS[1])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("size", [10**8, 10**16, 10**25])
@given(st.permutations(range(6)))
def test_ratios_that_are_equal_as_floats_are_compared_exactly(algorithm, size, order):
    rows = [[0, 0]]
    for step in order:
        rows.append([rows[-1][0] + size + step, rows[-1][1] - size - step - 1])
    assert solve_and_check_pairs(rows, algorithm) == naive.solve_weights(rows)


@given(grid_strategy(decimal_strategy() | decimal_strategy(10**20, 22)))
def test_decimals_are_exact(rows):
    assert get_min_weights(make_solution(WEIGHTS, rows)) == naive.solve_weights(
        [list(map(Fraction, row)) for row in rows]
    )


@given(grid_strategy(decimal_strategy()), st.data())
def test_out_of_rescales_exactly(rows, data):
    out_of = [data.draw(st.sampled_from(["10", "100", "7", "12.5", "999999937"])) for _ in rows[0]]
    scaled_rows = [
        [Fraction(score) / Fraction(maximum) for score, maximum in zip(row, out_of, strict=True)] for row in rows
    ]
    solution = make_solution(WEIGHTS, rows, out_of=tuple(out_of), scale="percent")
    assert get_min_weights(solution) == naive.solve_weights(scaled_rows)


@given(
    st.lists(
        st.tuples(st.integers(0, 10**12), st.integers(1, 10**12), st.sampled_from([1, MODULUS])),
        min_size=1,
        max_size=70,
    )
)
def test_modular_value_times_denominator_is_congruent_to_numerator(fractions):
    numerators = np.array([numerator * factor for numerator, _, factor in fractions], object)
    denominators = np.array([denominator * factor for _, denominator, factor in fractions], object)
    values = compute_modular_values(numerators, denominators).tolist()
    for value, numerator, denominator in zip(values, numerators, denominators, strict=True):
        fraction = Fraction(numerator, denominator)
        if fraction.denominator % MODULUS:
            assert value * fraction.denominator % MODULUS == fraction.numerator % MODULUS
        else:
            assert value == NO_MODULAR_VALUE


def test_weight_without_a_modular_value_has_a_fraction_but_no_contest_output():
    solution = make_solution(WEIGHTS, [[0, MODULUS - 1], [1, 0]])
    assert solution.get_min_weight(1) == Fraction(1, MODULUS)
    with pytest.raises(InputError, match=str(MODULUS)):
        solution.build_contest_output()


@given(st.fractions(0, 1))
def test_displayed_percentage_is_a_tight_upper_bound(weight):
    assert 0 <= Fraction(Decimal(format_percent_rounded_up(weight))) / 100 - weight < Fraction(1, 10_000)


def test_a_weight_below_one_is_not_shown_as_100():
    assert format_percent_rounded_up(Fraction(99_999, 100_000)) == "99.999"


def test_one_long_decimal_among_integer_scores_is_exact():
    solution = make_solution(WEIGHTS, [[90, 20], [Decimal("0.30000000000000004"), 80]])
    assert solution.modular_values.tolist() == [538706770, 459537584]
