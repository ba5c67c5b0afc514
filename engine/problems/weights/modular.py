"""Converts fractions to residues modulo the contest's prime, and finds the fraction behind an incorrect residue.

For a pair of students, the *rival subject* is one in which the student with the lower score leads the other.
"""

import math
from fractions import Fraction

import numpy as np

from engine.table.cells import Array

MODULUS = 998_244_353
NO_MODULAR_VALUE = -1
# A residue may match a fraction by chance, so each search tries at most a thousandth of all residues.
MAX_SEARCH_CANDIDATES = MODULUS // 1000


def compute_modular_values(numerators: Array, denominators: Array) -> Array:
    """Return each fraction modulo MODULUS, or NO_MODULAR_VALUE where its reduced denominator is a multiple of it.

    The arrays hold non-negative int64 or Python integers. Residues are below 2^30, so int64 holds their products.
    """
    non_invertible = np.flatnonzero(_compute_residues(denominators) == 0)
    if len(non_invertible):
        divisors = np.ones_like(denominators)
        divisors[non_invertible] = np.gcd(numerators[non_invertible], denominators[non_invertible])
        numerators = numerators // divisors
        denominators = denominators // divisors
    denominator_residues = _compute_residues(denominators)
    values = _compute_residues(_compute_residues(numerators) * _compute_inverses(np.maximum(denominator_residues, 1)))
    values[denominator_residues == 0] = NO_MODULAR_VALUE
    return values


def _compute_residues(values: Array) -> Array:
    # NumPy vectorizes division by a constant, but not the remainder.
    residues: Array = (values - values // MODULUS * MODULUS).astype(np.int64, copy=False)
    return residues


def _compute_inverses(values: Array) -> Array:
    """Return the modular inverses of `values`, with three multiplications for each.

    The recursion inverts the products of pairs, since 1/a = b · 1/(ab).
    """
    if len(values) <= 16:
        return np.array([pow(value, -1, MODULUS) for value in values.tolist()], np.int64)
    half = (len(values) + 1) // 2
    left = values[:half]
    right = np.append(values[half:], [1] * (len(values) % 2)).astype(np.int64, copy=False)
    product_inverses = _compute_inverses(_compute_residues(left * right))
    return _compute_residues(np.concatenate([product_inverses * right, product_inverses * left]))[: len(values)]


def find_pair_by_residue(scores: Array, subject: int, residue: int) -> tuple[int, int, int, Fraction] | None:
    """Find a pair of students whose lead / (lead + gap) in `subject` is congruent to `residue`.

    Every pair is tried if MAX_SEARCH_CANDIDATES allows it; otherwise only adjacent students, or none at all.

    Returns:
        The lower student, the higher student, the rival subject and the fraction; or None if no pair matches.
    """
    student_count = len(scores)
    if student_count * scores.size <= MAX_SEARCH_CANDIDATES:
        lower, higher = np.divmod(np.arange(student_count * student_count), student_count)
    elif scores.size <= MAX_SEARCH_CANDIDATES:
        order = scores[:, subject].argsort(kind="stable")
        lower = order[:-1]
        higher = order[1:]
    else:
        return None
    # int64 holds the difference of two narrower scores; residues are below 2^30, so it also holds their products.
    widened = scores.astype(np.int64 if scores.itemsize < 8 else object)
    leads = widened[lower] - widened[higher]
    gaps = -leads[:, [subject]]
    is_match = (leads > 0) & (gaps > 0) & ((leads + gaps) % MODULUS * residue % MODULUS == leads % MODULUS)
    if not is_match.any():
        return None
    is_max_lead_match = is_match & (leads == leads.max(axis=1, keepdims=True))
    candidates = is_max_lead_match if is_max_lead_match.any() else is_match
    pair_index, rival = divmod(int(candidates.argmax()), scores.shape[1])
    lead = int(leads[pair_index, rival])
    gap = int(gaps[pair_index, 0])
    return int(lower[pair_index]), int(higher[pair_index]), rival, Fraction(lead, lead + gap)


def reconstruct_small_fraction(residue: int) -> Fraction | None:
    """Return a fraction congruent to `residue` with both terms below √MAX_SEARCH_CANDIDATES, or None."""
    limit = math.isqrt(MAX_SEARCH_CANDIDATES)
    for denominator in range(1, limit):
        numerator = residue * denominator % MODULUS
        if numerator < limit:
            return Fraction(numerator, denominator)
    return None
