"""Computes the smallest weight shift that changes the top students, and the weight ranges that preserve them."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engine.problems.weights.ranking.settings import IntegerWeights, normalize_weights
from engine.problems.weights.ranking.standings import Standings
from engine.table.cells import Array, compute_max_abs, select_integer_dtype
from engine.utils.progress import ProgressCallback

type WeightRange = tuple[Fraction, Fraction]


class Margin(NamedTuple):
    """The smallest fraction of the weight that must move to tie a top student with a student outside the top."""

    weight_shift: Fraction
    leading_student: int
    trailing_student: int
    tying_weights: list[Fraction]  # the weights after the shift


def compute_margin(
    scores: Array, weights: IntegerWeights, standings: Standings, top_count: int, progress: ProgressCallback
) -> Margin | None:
    """Return the margin of the first `top_count` students, or None if no weights tie another student with them.

    The worst case is O(top_count · n · m log m); a pair whose totals are too far apart is skipped.
    """
    weight_sum = sum(weights)
    spread = 2 * (int(scores.max()) - int(scores.min()))
    # A difference of two differences is at most `spread`, and the sums below are at most 2 · weight_sum times that.
    dtype = np.result_type(np.int64, standings.totals, select_integer_dtype(2 * weight_sum * (spread + 1)))
    scores = scores.astype(dtype)
    weight_vector = np.array(weights, dtype)
    totals = standings.totals.astype(dtype)
    top_students = _deduplicate_students(scores, standings.order[:top_count][::-1])
    other_students = _deduplicate_students(scores, standings.order[top_count:])
    margin: Margin | None = None
    for index, leader in enumerate(top_students.tolist()):
        progress(index / len(top_students))
        candidates = other_students
        if margin is not None:
            max_gap = int(margin.weight_shift * weight_sum * spread)
            candidates = candidates[totals[leader] - totals[candidates] <= max_gap]
        candidates = candidates[(scores[candidates] >= scores[leader]).any(axis=1)]
        if not len(candidates):
            continue
        numerators, denominators = _compute_weight_shifts(
            scores[leader] - scores[candidates], weight_vector, totals[leader] - totals[candidates]
        )
        shift, candidate_index = _find_min_ratio(numerators, denominators * weight_sum)
        if margin is None or shift < margin.weight_shift:
            margin = Margin(shift, leader, int(candidates[candidate_index]), [])
    if margin is None:
        return None
    leads = (scores[margin.leading_student] - scores[margin.trailing_student]).tolist()
    return margin._replace(tying_weights=_apply_weight_shift(normalize_weights(weights), leads, margin.weight_shift))


def _deduplicate_students(scores: Array, students: Array) -> Array:
    """Return `students` without those whose scores repeat an earlier student's."""
    first_indices = {tuple(row): index for index, row in reversed(list(enumerate(scores[students].tolist())))}
    return students[sorted(first_indices.values())]


def _compute_weight_shifts(leads: Array, weights: Array, gaps: Array) -> tuple[Array, Array]:
    """Return the integer weight that must move to close each pair's gap, as numerators and denominators.

    Weight moves to the subject with the smallest lead, from the largest leads first. Each unit closes the gap by the
    excess of its subject's lead over the smallest.
    """
    order = np.argsort(-leads, axis=1, kind="stable")
    excess = np.take_along_axis(leads - leads.min(axis=1, keepdims=True), order, axis=1)
    weights = weights[order]
    closed_gaps = np.cumsum(weights * excess, axis=1)
    last_source = np.arange(len(leads)), (closed_gaps >= gaps[:, None]).argmax(axis=1)
    overshoot = closed_gaps[last_source] - gaps
    return np.cumsum(weights, axis=1)[last_source] * excess[last_source] - overshoot, excess[last_source]


def _find_min_ratio(numerators: Array, denominators: Array) -> tuple[Fraction, int]:
    """Return the smallest ratio and its index. Floats select the candidates, which are then compared exactly."""
    estimates = (numerators / denominators).astype(float)
    candidates = np.flatnonzero(estimates <= estimates.min() * (1 + 1e-9)).tolist()
    return min((Fraction(int(numerators[index]), int(denominators[index])), index) for index in candidates)


def _apply_weight_shift(weights: list[Fraction], leads: list[int], shift: Fraction) -> list[Fraction]:
    """Move `shift` from the subjects with the largest leads to the one with the smallest. Modifies `weights`."""
    remaining = shift
    for subject in sorted(range(len(leads)), key=lambda subject: -leads[subject]):
        moved = min(remaining, weights[subject])
        weights[subject] -= moved
        remaining -= moved
    weights[leads.index(min(leads))] += shift
    return weights


def compute_weight_ranges(
    scores: Array, weights: IntegerWeights, standings: Standings, top_count: int, progress: ProgressCallback
) -> list[WeightRange]:
    """Return, for each subject, the range of its weight in which nobody passes the first `top_count` students.

    The other weights keep their proportions. Each subject takes a few O(n) steps.
    """
    weight_sum = sum(weights)
    # Each end of a student's line is at most `weight_sum` or m times the largest score.
    max_difference = 2 * (weight_sum + len(weights)) * (compute_max_abs(scores) + 1)
    dtype = np.result_type(np.int64, standings.totals, select_integer_dtype(max_difference))
    scores = scores[standings.order].astype(dtype)
    totals = standings.totals[standings.order].astype(dtype)
    ranges = []
    for subject, subject_scores in enumerate(scores.T):
        progress(subject / len(weights))
        # Each student's total at the weights 0 and 1, both multiplied by the sum of the other weights.
        other_weight_sum = weight_sum - weights[subject]
        if other_weight_sum:
            start_totals = totals - weights[subject] * subject_scores
            end_totals = subject_scores * other_weight_sum
        else:
            start_totals = scores.sum(axis=1) - subject_scores
            end_totals = subject_scores * (len(weights) - 1)
        min_weight = _find_weight_bound(start_totals, end_totals, top_count, Fraction(0))
        max_weight = _find_weight_bound(start_totals, end_totals, top_count, Fraction(1))
        ranges.append((min_weight, max_weight))
    return ranges


def _find_weight_bound(start_totals: Array, end_totals: Array, top_count: int, weight: Fraction) -> Fraction:
    """Return the weight nearest to `weight`, which is 0 or 1, at which nobody passes the first `top_count` students.

    This is Newton's method: while somebody passes, move to where the worst such pair is tied. The lead of the top
    students is concave in the weight, so no step overshoots.
    """
    max_total = max(compute_max_abs(start_totals), compute_max_abs(end_totals), 1)
    while top_count < len(start_totals):
        # The dtype holds an interpolation between the two ends, multiplied by the denominator.
        dtype = np.result_type(start_totals, select_integer_dtype(weight.denominator * max_total))
        totals = (
            start_totals.astype(dtype) * (weight.denominator - weight.numerator)
            + end_totals.astype(dtype) * weight.numerator
        )
        leader = int(totals[:top_count].argmin())
        challenger = top_count + int(totals[top_count:].argmax())
        if totals[leader] >= totals[challenger]:
            break
        start_lead = int(start_totals[leader]) - int(start_totals[challenger])
        end_lead = int(end_totals[leader]) - int(end_totals[challenger])
        weight = Fraction(start_lead, start_lead - end_lead)
    return weight
