"""Computes exact weighted totals and ranks, and counts the pairs that a ranking and a subject order differently."""

import math
from typing import NamedTuple

import numpy as np

from engine.problems.weights.ranking.settings import IntegerWeights
from engine.table.cells import Array, compute_max_abs, select_integer_dtype
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices


class Standings(NamedTuple):
    """The totals, order and ranks of the students under one set of weights."""

    totals: Array  # each student's sum of score × integer weight
    order: Array  # the students, best first; ties are in table order
    ranks: Array  # by student


def compute_weighted_totals(
    scores: Array, weights: IntegerWeights, progress: ProgressCallback = ignore_progress
) -> Array:
    """Return each student's exact sum of score × weight."""
    # Weights are non-negative, so no partial sum exceeds their sum × the largest score. Twice that bounds a difference.
    dtype = np.result_type(np.int64, select_integer_dtype(2 * sum(weights) * (compute_max_abs(scores) + 1)))
    weight_vector = np.array(weights, dtype)
    batches = iter_slices(len(scores), 50_000 // len(weights), progress)
    return np.concatenate([scores[rows].astype(dtype) @ weight_vector for rows in batches])


def sum_counted_weights(uncounted: Array | None, weights: IntegerWeights, student_count: int) -> Array:
    """Return each student's sum of the weights of their counted columns, which is the denominator of their total."""
    weight_sum = sum(weights)
    if uncounted is None:
        return np.full(student_count, weight_sum, np.result_type(np.int64, select_integer_dtype(weight_sum)))
    return weight_sum - compute_weighted_totals(uncounted.view(np.int8), weights)


def rank_students(
    scores: Array, uncounted: Array | None, weights: IntegerWeights, progress: ProgressCallback = ignore_progress
) -> Standings:
    """Rank by the weighted mean of the counted scores. Uncounted ones must be 0 in `scores`.

    `totals` holds the numerators. A student with no weight on any counted score comes last, with rank 0.
    """
    totals = compute_weighted_totals(scores, weights, progress)
    if uncounted is None:
        return _rank_totals(totals)
    denominators = sum_counted_weights(uncounted, weights, len(scores))
    # Unequal fractions with denominators up to D differ by at least 1 / D², so these floors order them exactly.
    factor = sum(weights) ** 2
    dtype = np.result_type(np.int64, select_integer_dtype((compute_max_abs(totals) + 1) * factor + 1))
    keys = totals.astype(dtype) * factor // np.maximum(denominators, 1).astype(dtype)
    keys[denominators == 0] = keys.min() - 1
    _, order, ranks = _rank_totals(keys)
    return Standings(totals, order, ranks * (denominators > 0))


def _rank_totals(totals: Array) -> Standings:
    """Sort `totals` in descending order, and assign competition ranks such as 1, 2, 2, 4."""
    order = np.argsort(-totals, kind="stable")
    is_group_start = np.append(True, totals[order[1:]] != totals[order[:-1]])
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.maximum.accumulate(is_group_start * np.arange(1, len(order) + 1))
    return Standings(totals, order, ranks)


def fill_with_totals(
    scores: Array, uncounted: Array, totals: Array, denominators: Array, max_bits: int
) -> tuple[Array, int] | None:
    """Replace each uncounted score with its student's `totals / denominators`, over a common denominator.

    Returns the scaled scores and that denominator, or None if it has more than `max_bits` bits.
    """
    divisors = np.gcd(totals, denominators)
    has_uncounted = uncounted.any(axis=1)
    numerators = totals // divisors * has_uncounted
    denominators = np.where(has_uncounted, denominators // divisors, 1)
    common_denominator = 1
    for denominator in set(denominators.tolist()):
        common_denominator = math.lcm(common_denominator, denominator)
        if common_denominator.bit_length() > max_bits:
            return None
    # A mean is at most the largest score, and twice that bounds a difference.
    dtype = np.result_type(np.int64, select_integer_dtype(2 * (compute_max_abs(scores) + 1) * common_denominator))
    means = numerators.astype(dtype) * (common_denominator // denominators.astype(dtype))
    return np.where(uncounted, means[:, None], scores.astype(dtype) * common_denominator), common_denominator


def normalize_scores(scores: Array) -> Array:
    """Shift each subject to start at 0, and scale all by one factor to floats from 0 to 1.

    Each result is within one rounding error of the exact value, however large the integers are.
    """
    # int64 holds any difference of two scores: see `ScoreMatrix`.
    shifted = scores.astype(np.result_type(np.int64, scores)) - scores.min(axis=0)
    normalized: Array = (shifted / max(1, int(shifted.max()))).astype(float)
    return normalized


def count_inverted_pairs(scores: Array, overall_keys: Array, progress: ProgressCallback) -> tuple[Array, Array]:
    """Return, for each subject, the number of pairs that it orders opposite to the ranking, and one such pair.

    `overall_keys` is larger for a better rank. With the students sorted by the subject's score and then by that key,
    the pairs are the inversions of the keys.
    """
    student_count, subject_count = scores.shape
    counts = np.zeros(subject_count, np.int64)
    examples = np.zeros((subject_count, 2), np.intp)
    overall_order = overall_keys.argsort(kind="stable")
    for subjects in iter_slices(subject_count if student_count > 1 else 0, 100_000 // student_count, progress):
        order = overall_order[scores[overall_order, subjects].T.argsort(axis=1, kind="stable")]
        sequences = overall_keys[order]
        counts[subjects] = _count_inversions(sequences)
        steepest_descents = np.diff(sequences, axis=1).argmin(axis=1)[:, None]
        examples[subjects] = np.take_along_axis(order, steepest_descents + np.arange(2), axis=1)
    return counts, examples


def _count_inversions(sequences: Array) -> Array:
    """Count, in each row, the pairs whose earlier entry is strictly larger, by a merge sort of all rows at once."""
    row_count, length = sequences.shape
    padded_length = 1 << (length - 1).bit_length()
    # Twice `limits.MAX_CELLS` is below 2^31, and its square is below 2^63.
    keys = np.full((row_count, padded_length), 2 * length, np.int32)
    keys[:, :length] = 2 * sequences
    counts = np.zeros(row_count, np.int64)
    run_length = 1
    while run_length < padded_length:
        runs = keys.reshape(row_count, -1, 2 * run_length)
        runs[:, :, run_length:] |= 1  # the low bit marks the later run, whose entries sort after equal ones
        runs.sort(axis=2)
        # An entry of the later run moves forward once for each larger entry of the earlier one.
        indices = np.arange(2 * run_length)
        counts += runs.shape[1] * indices[run_length:].sum() - ((runs & 1) * indices).sum(axis=(1, 2))
        keys &= ~1
        run_length *= 2
    return counts
