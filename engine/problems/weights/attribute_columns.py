"""Detect attribute columns, such as codes, ages and group numbers, from their values and not from their headers."""

import math
from collections.abc import Iterator

import numpy as np

from engine.importing.inference.context import EvidenceLevel, FindingKind, RuleContext, RuleFinding
from engine.importing.inference.thresholds import (
    EDGE_COLUMN_COUNT,
    LEADING_ROW_COUNT,
    MAJORITY_FRACTION,
    MAX_SKIPPED_COLUMNS,
    MIN_ID_VALUE,
    SMALL_ROW_COUNT,
    SUPERMAJORITY_FRACTION,
)
from engine.importing.inference.value_patterns import (
    are_distinct_integers,
    are_integers,
    are_within_range_of,
    count_distinct,
    drop_nan,
)
from engine.importing.values.base import KIND_TEXT
from engine.importing.vocabulary import match_keywords
from engine.problems.weights import thresholds
from engine.table.cells import Array


def is_quantity_column(header: str, values: Array) -> bool:
    """Return whether `header` names a quantity such as a price, or most of the integer `values` are rounded.

    IDs and timestamps have uniformly distributed last digits, whereas prices end in 0 or 99.
    """
    keywords = match_keywords(header)
    if "quantity" in keywords.anywhere and "identifier" not in keywords.anywhere:
        return True
    is_rounded = (values % 10 == 0) | (values % 100 == 99)
    return bool(is_rounded.mean() > SUPERMAJORITY_FRACTION and values.max() < thresholds.MIN_TIMESTAMP_VALUE)


def find_attribute_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the leading integer columns that differ in kind or range from the scores to their right."""
    values = context.sampled_values
    # A headerless block of numbers without names has no attributes.
    if not (context.has_header or context.layout.name_columns):
        return
    for offset, column in context.get_candidate_columns()[:MAX_SKIPPED_COLUMNS]:
        column_values = drop_nan(values[:, offset])
        scores = _select_score_values(context, offset)
        if context.has_strong_keyword(column):
            continue
        if len(column_values) < SMALL_ROW_COUNT or scores.shape[1] < 2 or not are_integers(column_values):
            return
        if is_quantity_column(context.headers.get(column, ""), column_values):
            return
        if _is_code_column(context, offset, scores):
            yield RuleFinding(column, FindingKind.ID, EvidenceLevel.STRONG_PATTERN, "codes")
        elif _is_category_column(column_values, scores):
            yield RuleFinding(column, FindingKind.ROW_METADATA, EvidenceLevel.STRONG_PATTERN, "ages or group numbers")
        elif not (np.diff(column_values[:LEADING_ROW_COUNT]) > 0).all():
            return  # the scores start here, since the column does not contain row numbers either


def _select_score_values(context: RuleContext, offset: int) -> Array:
    """Return the sampled values of the non-empty columns after `offset` that have no strong keyword."""
    offsets = [
        other_offset
        for other_offset in range(offset + 1, min(offset + EDGE_COLUMN_COUNT, len(context.layout.columns)))
        if not context.has_strong_keyword(int(context.layout.columns[other_offset]))
    ]
    values = context.sampled_values[:, offsets]
    scores: Array = values[:, ~np.isnan(values).all(axis=0)]
    return scores


def _has_common_scale(scores: Array) -> bool:
    """Return whether the maxima of the columns of `scores` are similar, unlike those of unrelated criteria."""
    maxima = np.fmax.reduce(scores)
    return bool(np.quantile(maxima, SUPERMAJORITY_FRACTION, method="higher") <= 2 * maxima.min())


def _is_code_column(context: RuleContext, offset: int, scores: Array) -> bool:
    """Return whether the column at `offset` has distinct integers outside the range of `scores`.

    A score may have its own range, so the column must also precede a text column, or exceed every usual scale.
    """
    values = drop_nan(context.sampled_values[:, offset])
    if not are_distinct_integers(values) or are_within_range_of(values, scores):
        return False
    column, next_column = context.layout.columns[offset : offset + 2].tolist()
    kinds = context.classifier.classify_cells((context.sampled_rows, slice(column + 1, next_column)))
    precedes_text = bool(((kinds == KIND_TEXT).mean(axis=0) > MAJORITY_FRACTION).any())
    if precedes_text and (not context.layout.name_columns or np.median(values) > MIN_ID_VALUE):
        return True
    return _has_common_scale(scores) and bool(values.min() > max(MIN_ID_VALUE, 2 * np.nanmax(scores)))


def _is_category_column(values: Array, scores: Array) -> bool:
    """Return whether the integer `values` are ages or group numbers.

    Ages have a narrow range that is disjoint from that of `scores`. Group numbers repeat in runs of rows.
    """
    if count_distinct(values) < 2:
        return False
    is_disjoint = values.min() > np.nanmax(scores) and not are_within_range_of(values, scores)
    is_narrow = np.ptp(values) <= thresholds.MAX_AGE_SPREAD_FRACTION * values.max() and not are_distinct_integers(
        values
    )
    if is_disjoint and is_narrow and _has_common_scale(scores):
        return True
    steps = np.diff(values)
    repeat_probability = float(((np.unique(values, return_counts=True)[1] / len(values)) ** 2).sum())
    standard_error = math.sqrt(repeat_probability * (1 - repeat_probability) / len(steps))
    has_runs = (steps == 0).mean() > repeat_probability + thresholds.MIN_RUN_Z_SCORE * standard_error
    is_sort_key = (steps <= 0).all()  # a table that is sorted by a score has runs too
    return bool(has_runs and not is_sort_key and len(values) > LEADING_ROW_COUNT and not are_integers(scores))
