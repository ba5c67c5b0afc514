"""Tables at the limits of each integer width, where a sum, a product or a shifted key first needs a wider dtype."""

from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.problems.council.solver import MAX_MASK_BITS, MEMBER_BITS, MEMBER_MASK
from engine.problems.weights import RANKING_QUESTION
from engine.problems.weights.modular import MODULUS
from engine.utils import limits
from tests.helpers import naive
from tests.helpers.tables import TREES, WEIGHTS, grid_strategy, make_contest_text, make_explainer, make_solution

# The limit of each width; that limit without the bits reserved for a sum or a key; and its square root, for products.
WIDTH_LIMITS = {2 ** (bits - reserved_bits) for bits in (7, 15, 31, 63) for reserved_bits in range(5)}
WIDTH_LIMITS |= {11, 181, 46_340, 3_037_000_499, 2**53, 10**17, 10**18, 2**64}
BOUNDARY_VALUES = sorted(limit + step for limit in WIDTH_LIMITS for step in (-2, -1, 0, 1))
# Rows and columns for the tall algorithm, and for the wide one with few and with many students.
SHAPES = [((5, 8), (2, 2)), ((2, 5), (3, 4)), ((17, 17), (9, 9))]


@st.composite
def draw_boundary_grid(draw, shapes=SHAPES):
    """Draw a grid whose values span exactly one of BOUNDARY_VALUES."""
    span = draw(st.sampled_from(BOUNDARY_VALUES))
    min_value = draw(st.sampled_from([0, -span, -(span // 2), 1]))
    steps = st.sampled_from([0, 1, 2, span // 2, span - 1, span]) | st.integers(0, span)
    rows = draw(grid_strategy(steps.map(lambda step: min_value + step), *draw(st.sampled_from(shapes))))
    rows[0][0] = min_value
    rows[-1][-1] = min_value + span
    return rows


def assert_weights_match_naive(rows, decimal_places=0):
    """Assert that the solver and the explainer match the naive solver on `rows` / 10**decimal_places."""
    texts = [[f"{Decimal(f'{score}e-{decimal_places}'):f}" for score in row] for row in rows]
    weights = naive.solve_weights(rows)
    answers = engine.solve("weights", make_contest_text(texts))["answers"]
    assert [Fraction(answer["fraction"]) for answer in answers] == weights
    assert [answer["modular"] for answer in answers] == [
        weight.numerator * pow(weight.denominator, -1, MODULUS) % MODULUS if weight.denominator % MODULUS else None
        for weight in weights
    ]
    explainer = make_explainer(WEIGHTS, [list(map(Decimal, row)) for row in texts])
    assert explainer.chart_data.heights.tolist() == pytest.approx([100 * float(weight) for weight in weights])
    assert weights[explainer.initial_answer_index] == max(weights)
    for subject, weight in enumerate(weights):
        if weight:
            lower, higher = explainer.explain_answer(subject).lines
            assert lower.start_total > higher.start_total
            assert lower.compute_total(weight) == higher.compute_total(weight)


@pytest.mark.parametrize("max_score", BOUNDARY_VALUES)
def test_maximum_lead_plus_maximum_gap_does_not_overflow(max_score):
    assert_weights_match_naive([[0, max_score], [max_score, 0]])
    assert_weights_match_naive([[0, max_score, 1], [max_score, 0, 0], [max_score - 1, 1, max_score]])
    assert_weights_match_naive([[0, max_score], [max_score - 1, 0], [max_score, max_score], [0, 0], [0, 1]])


@given(draw_boundary_grid(), st.sampled_from([0, 0, 1, 17, 18, 19]))
def test_fractions_modular_values_and_chart_data_do_not_overflow(rows, decimal_places):
    assert_weights_match_naive(rows, decimal_places)


@given(draw_boundary_grid(SHAPES[:2]), st.data())
def test_percent_scale_factors_do_not_overflow(rows, data):
    out_of = [data.draw(st.sampled_from([1, 2, 3, *BOUNDARY_VALUES])) for _ in rows[0]]
    scaled_rows = [[Fraction(score, maximum) for score, maximum in zip(row, out_of, strict=True)] for row in rows]
    answers = engine.solve("weights", make_contest_text(rows), out_of=out_of)["answers"]
    assert [Fraction(answer["fraction"]) for answer in answers] == naive.solve_weights(scaled_rows)


@given(draw_boundary_grid(SHAPES[:2]), st.data())
def test_weighted_totals_and_inverted_pairs_do_not_overflow(rows, data):
    weights = [data.draw(st.sampled_from([1, 2, 3]) | st.sampled_from(BOUNDARY_VALUES)) for _ in rows[0]]
    ranking = make_solution(WEIGHTS, rows, question=RANKING_QUESTION, weights=tuple(map(str, weights)))
    totals = [
        sum(Fraction(score * weight, sum(weights)) for score, weight in zip(row, weights, strict=True)) for row in rows
    ]
    assert [ranking.get_total(student) for student in range(len(rows))] == totals
    ranked_pairs = [(rows[x], rows[y]) for x, y in permutations(range(len(rows)), 2) if totals[x] > totals[y]]
    expected_counts = [
        sum(higher[subject] < lower[subject] for higher, lower in ranked_pairs) for subject in range(len(weights))
    ]
    assert ranking.inverted_pairs[0].tolist() == expected_counts


@given(draw_boundary_grid(SHAPES[:2]), st.booleans())
def test_tree_visibility_is_correct_for_minimum_heights(rows, has_blank):
    if has_blank:
        rows[0][1] = None
    expected = [
        [
            height is not None and all(other is None or other < height for other in row[:column])
            for column, height in enumerate(row)
        ]
        for row in rows
    ]
    assert (make_solution(TREES, rows).visibility_masks & 2 != 0).tolist() == expected


@pytest.mark.parametrize("count", [127, 128, 255, 256, 32_768, 65_536])
def test_ordinance_and_member_counts_do_not_overflow(count):
    # With one vote needed, every ordinance is close, and passes unless its two supporters both leave.
    wide_answers = engine.solve("council", make_contest_text([[1] * count, [1] * count, [0] * count]))["answers"]
    assert [answer["approved"] for answer in wide_answers] == [count] * 3
    tall_answers = engine.solve("council", make_contest_text([[1]] * count + [[0]]), votes_needed=count - 1)["answers"]
    assert [answer["approved"] for answer in tall_answers] == [1] * (count + 1)
    assert tall_answers[0]["deputy"] == count + 1


def test_input_limits_fit_the_fixed_width_dtypes():
    assert limits.MAX_CELLS <= MEMBER_MASK
    assert np.iinfo(np.int32).max >= max(
        MAX_MASK_BITS << MEMBER_BITS | MEMBER_MASK, 2 * limits.MAX_CELLS + 1, limits.MAX_FILE_BYTES
    )
    assert np.iinfo(np.int8).max >= limits.MAX_DIGITS
    assert np.finfo(np.float32).nmant + 1 >= MAX_MASK_BITS


def test_large_heights_that_differ_little_get_different_shades():
    explainer = make_explainer(TREES, [[10**17 + 1, 10**17 + 4]])
    explainer.prepare_chart_data()
    assert explainer.mipmap_levels[0].shades.tolist() == [[1, 100]]
