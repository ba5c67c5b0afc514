"""Rules that detect non-data columns: by header keyword, as formulas of other columns, or as IDs and metadata."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from engine.importing.inference import thresholds
from engine.importing.inference.context import EvidenceLevel, FindingKind, RuleContext, RuleFinding
from engine.importing.inference.thresholds import LEADING_ROW_COUNT, SMALL_ROW_COUNT
from engine.importing.inference.value_patterns import (
    are_distinct_integers,
    are_integers,
    are_within_range_of,
    compare_rounded,
    compute_resolution,
    count_distinct,
    drop_nan,
    is_counting_sequence,
    is_evenly_spaced,
)
from engine.importing.vocabulary import match_keywords, split_words, strip_platform_tag
from engine.table.cells import Array

_IDENTIFIER_KEYWORDS = {"identifier", "short_identifier"}

WEIGHTED_TOTAL_REASON = "a weighted total of other columns"


def find_header_keywords(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the columns whose headers denote non-data.

    A subject is rarely named Total, Rank or ID, and rarely lacks a header when the other columns have one.
    """
    findings = [
        RuleFinding(column, *classification)
        for column, header in context.headers.items()
        if (classification := _classify_header(strip_platform_tag(header)))
    ]
    totals = [
        finding
        for finding in findings
        if (finding.kind, finding.evidence) == (FindingKind.COMPUTED, EvidenceLevel.STRONG_KEYWORD)
    ]
    data_header_count = len(context.headers) - sum(
        finding.evidence is EvidenceLevel.STRONG_KEYWORD for finding in findings
    )
    # Headers such as "Maths total" and "Art total" are data if there are no other columns to sum.
    has_only_totals = len(totals) > 1 and data_header_count < 2
    shared_keyword_columns = _find_shared_keyword_columns(context, findings, data_header_count)
    for finding in findings:
        if finding.axis_index in shared_keyword_columns:
            continue
        if has_only_totals and finding.kind is FindingKind.COMPUTED:
            yield finding._replace(evidence=EvidenceLevel.WEAK_KEYWORD)
        else:
            yield finding
    first_column = int(context.layout.columns[0])
    if context.has_header and not context.headers[first_column] and any(context.headers.values()):
        yield RuleFinding(first_column, FindingKind.ID, EvidenceLevel.STRONG_KEYWORD, "an ID column without a heading")


def _find_shared_keyword_columns(context: RuleContext, findings: list[RuleFinding], data_header_count: int) -> set[int]:
    """Return the columns whose only keyword is a weak one that most headers share, as in `Essay score, Exam score`."""
    words_by_column = {
        finding.axis_index: split_words(context.headers[finding.axis_index])
        for finding in findings
        if (finding.kind, finding.evidence) == (FindingKind.COMPUTED, EvidenceLevel.WEAK_KEYWORD)
    }
    word_counts = Counter(word for words in words_by_column.values() for word in set(words))
    shared_words = {word for word, count in word_counts.items() if count > max(2, data_header_count / 2)}
    return {
        column
        for column, words in words_by_column.items()
        if 0 < len(own_words := [word for word in words if word not in shared_words]) < len(words)
        and not _classify_header(" ".join(own_words))
    }


def is_metadata_header(header: str) -> bool:
    """Return whether `header` unambiguously names a non-data column, such as totals, ranks, IDs or remarks."""
    classification = _classify_header(strip_platform_tag(header))
    has_strong_keyword = classification is not None and classification[1] is EvidenceLevel.STRONG_KEYWORD
    return has_strong_keyword or "remark" in match_keywords(header).exact


def _classify_header(header: str) -> tuple[FindingKind, EvidenceLevel] | None:
    """Return the kind and evidence level of the first keyword case that `header` matches, or None."""
    header_without_unit = re.sub(r"(?<=\w) ?\(.*\)$", "", header)  # "Age (years)" becomes "Age"
    keywords = match_keywords(header_without_unit)._replace(anywhere=match_keywords(header).anywhere)
    is_personal_attribute = "person" in keywords.prefix and "fact" in keywords.suffix
    cases = (
        ("maxima" in keywords.suffix, FindingKind.MAXIMA, EvidenceLevel.STRONG_KEYWORD),
        ("rank" in keywords.anywhere, FindingKind.RANK, EvidenceLevel.STRONG_KEYWORD),
        ("fact" in keywords.exact or is_personal_attribute, FindingKind.ROW_METADATA, EvidenceLevel.STRONG_KEYWORD),
        (
            "fact" in keywords.prefix and keywords.suffix & _IDENTIFIER_KEYWORDS,
            FindingKind.ROW_METADATA,
            EvidenceLevel.STRONG_KEYWORD,
        ),
        (
            "identifier" in keywords.suffix or ("person" in keywords.prefix and keywords.suffix & _IDENTIFIER_KEYWORDS),
            FindingKind.ID,
            EvidenceLevel.STRONG_KEYWORD,
        ),
        (
            keywords.prefix & _IDENTIFIER_KEYWORDS and "person" in keywords.suffix,
            FindingKind.ID,
            EvidenceLevel.STRONG_KEYWORD,
        ),
        ("total" in keywords.anywhere, FindingKind.COMPUTED, EvidenceLevel.STRONG_KEYWORD),
        ("attendance" in keywords.suffix, FindingKind.ATTENDANCE, EvidenceLevel.STRONG_KEYWORD),
        ("maybe_rank" in keywords.exact, FindingKind.RANK, EvidenceLevel.WEAK_KEYWORD),
        (keywords.exact & {"person", "name", "axes"}, FindingKind.ID, EvidenceLevel.STRONG_KEYWORD),
        (
            "short_identifier" in keywords.exact or "identifier" in keywords.prefix,
            FindingKind.ID,
            EvidenceLevel.WEAK_KEYWORD,
        ),
        ("maybe_total" in keywords.prefix | keywords.suffix, FindingKind.COMPUTED, EvidenceLevel.WEAK_KEYWORD),
    )
    return next(((kind, evidence) for is_match, kind, evidence in cases if is_match), None)


class FormulaFit(NamedTuple):
    """A formula that reproduces a column from other columns."""

    probability: float  # that real scores would fit equally well
    reason: str
    max_evidence: EvidenceLevel = EvidenceLevel.STRONG_PATTERN  # weights found by search are not conclusive


def find_computed_columns(context: RuleContext, non_operand_columns: Iterable[int] = ()) -> Iterator[RuleFinding]:
    """Report the columns that are sums, means, percentages or weighted totals of other columns.

    Real scores vary, so they do not match a formula's result in row after row. Columns are processed from left to
    right, so that a subtotal is not an operand of a later total. `non_operand_columns` are never operands.
    """
    values = context.sampled_values[: thresholds.SAMPLE_ROW_COUNT]
    column_count = len(context.layout.columns)
    keyword_columns = [
        column
        for column, finding in context.keyword_findings.items()
        if context.has_strong_keyword(column) and finding.kind is not FindingKind.ATTENDANCE  # it may earn points
    ]
    is_operand = ~np.isin(context.layout.columns, [*keyword_columns, *non_operand_columns])
    subtotal_offsets: list[int] = []
    for offset, column in context.get_candidate_columns():
        has_keyword = column in context.keyword_findings
        has_strong_keyword = context.has_strong_keyword(column)
        rows = values[~np.isnan(values[:, offset])]
        if not len(rows) or (has_strong_keyword and context.keyword_findings[column].kind is not FindingKind.COMPUTED):
            continue
        target = rows[:, offset]
        if len(target) > 2 and count_distinct(target) == 1 and not has_strong_keyword:
            continue  # the rounded mean of similar scores is constant too
        left_offsets, right_offsets = _find_operand_columns(offset, is_operand)
        left = rows[:, left_offsets]
        right = rows[:, right_offsets]
        fits = list(_iter_formula_fits(target, left, right, has_keyword))
        if (
            context.has_header
            and column_count - offset <= thresholds.MAX_SKIPPED_COLUMNS
            and offset <= thresholds.MAX_FITTED_COLUMNS
        ):
            fits += [*_fit_final_grades(target, left), *_fit_final_grades(target, rows[:, subtotal_offsets])]
        if not fits:
            if context.has_keyword_finding(column, FindingKind.COMPUTED):
                subtotal_offsets.append(offset)
            if has_keyword:
                neighbors = context.sampled_values[:, np.r_[left_offsets, right_offsets]]
                if approximate_evidence := _fit_approximate_total(context.sampled_values[:, offset], neighbors):
                    yield RuleFinding(column, FindingKind.COMPUTED, approximate_evidence, is_tentative=True)
            continue
        best_fit = max(
            fits,
            key=lambda fit: (min(EvidenceLevel.from_probability(fit.probability), fit.max_evidence), fit.max_evidence),
        )
        # Correct for multiple comparisons: in a very wide table, some column fits by coincidence.
        comparison_count = column_count if column_count > thresholds.MAX_FITTED_COLUMNS else 1
        probability = min(fits).probability * comparison_count
        evidence = min(
            EvidenceLevel.from_probability(probability),
            best_fit.max_evidence if context.has_header else EvidenceLevel.STRONG_PATTERN,
        )
        if has_strong_keyword or (has_keyword and len(target) > 2):
            evidence = max(evidence, EvidenceLevel.WEAK_PATTERN)
        is_operand[offset] &= evidence < EvidenceLevel.STRONG_PATTERN
        if evidence >= EvidenceLevel.WEAK_PATTERN:
            subtotal_offsets.append(offset)
        yield RuleFinding(
            column,
            FindingKind.COMPUTED,
            evidence,
            best_fit.reason,
            is_tentative=not has_strong_keyword and probability > thresholds.COINCIDENCE_PROBABILITY,
        )


def _find_operand_columns(offset: int, is_operand: Array) -> tuple[Array, Array]:
    """Return the offsets of the possible operands to the left and to the right of `offset`."""
    is_at_edge = min(offset, len(is_operand) - 1 - offset) <= thresholds.MAX_SKIPPED_COLUMNS
    max_distance = thresholds.MAX_EXAMINED_HEADERS if is_at_edge else thresholds.MAX_OPERAND_COLUMNS
    start = max(0, offset - max_distance)
    nearby_offsets = start + np.flatnonzero(is_operand[start : offset + max_distance + 1])
    return nearby_offsets[nearby_offsets < offset], nearby_offsets[nearby_offsets > offset]


def _iter_formula_fits(target: Array, left: Array, right: Array, has_keyword: bool) -> Iterator[FormulaFit]:
    """Yield the sums, means and weighted totals of the `left` and `right` columns that reproduce `target`."""
    for side in (left[:, ::-1], right):
        for skipped_count in range(min(thresholds.MAX_SKIPPED_COLUMNS + 1, side.shape[1] - 1)):
            yield from _fit_sums_and_means(target, side[:, skipped_count:])
    both_sides = np.hstack([left, right])
    for operands in (left, both_sides) if has_keyword or left.shape[1] <= thresholds.MAX_SKIPPED_COLUMNS else (left,):
        if 1 < operands.shape[1] <= thresholds.MAX_FITTED_COLUMNS:
            yield from _fit_least_squares(target, np.nan_to_num(operands))


def _estimate_hit_probability(target: Array, operands: Array) -> float:
    """Estimate the probability that a real score equals a result, if normally distributed like `operands`."""
    resolution = compute_resolution(target)
    standard_deviation = float(operands.std(axis=1, ddof=1).mean())
    return min(thresholds.MAX_HIT_PROBABILITY, resolution / max(resolution, math.sqrt(math.tau) * standard_deviation))


def _fit_sums_and_means(target: Array, side: Array) -> Iterator[FormulaFit]:
    """Fit `target` to the sums and means of the first 2, 3, ... columns of `side`.

    A mean may count blanks as 0 or skip them.
    """
    sums = np.nancumsum(side, axis=1)[:, 1:].T
    counts = np.cumsum(~np.isnan(side), axis=1)[:, 1:].T
    lengths = np.arange(2, side.shape[1] + 1)[:, None]
    resolution = compute_resolution(target)
    for formula_name, results in (("sum", sums), ("mean", sums / lengths), ("mean", sums / np.maximum(1, counts))):
        if np.isclose(results, target, atol=resolution).mean(axis=1).max() < thresholds.MIN_HIT_FRACTION:
            continue  # the common case, and cheaper to test than the rounding mode
        all_hits = compare_rounded(target, results)
        best_index = int(all_hits.sum(axis=1).argmax())
        hits = all_hits[best_index]
        operands = np.nan_to_num(side[:, : best_index + 2])
        if hits.mean() >= thresholds.MIN_HIT_FRACTION and operands.any(axis=0).sum() > 1:
            hit_probability = min(
                _estimate_hit_probability(target, operands),
                thresholds.SUM_HIT_PROBABILITY if np.median(target) > operands.max() else 1,
            )
            # Most totals cover the whole side. Any other run, and each mismatched row, is one of many possibilities.
            run_count = 2 if best_index + 1 == len(sums) else (thresholds.MAX_SKIPPED_COLUMNS + 1) * len(sums)
            trial_count = run_count * float(len(target)) ** int((~hits).sum())
            is_informative = hits & operands.any(axis=1)  # a row of zeros fits any formula
            # A nearly constant target, such as full marks for most rows, matches a rounded mean by coincidence.
            mode_count = int(np.unique(target, return_counts=True)[1].max())
            informative_row_count = min(len(np.unique(operands[is_informative], axis=0)), len(target) - mode_count + 1)
            yield FormulaFit(
                trial_count * hit_probability**informative_row_count,
                f"the {formula_name} of other columns",
                EvidenceLevel.CONCLUSIVE,
            )


def _fit_least_squares(target: Array, operands: Array) -> Iterator[FormulaFit]:
    """Fit weights by least squares, dropping the operands whose effect is below the rounding of `target`."""
    operand_count = operands.shape[1]
    resolution = compute_resolution(target)
    if target.std() < thresholds.MIN_DISTINCT_RESULTS * resolution or len(target) <= operand_count:
        return
    while operands.shape[1] > 1:
        weights = np.linalg.lstsq(operands, target)[0]
        residuals = abs(operands @ weights - target)
        effects = weights * operands.std(axis=0)
        if np.median(residuals) > resolution:
            return  # fewer columns fit no better
        if effects.min() >= thresholds.MIN_OPERAND_EFFECT * resolution:
            distinct_row_count = len(np.unique(operands, axis=0))
            hit_probability = _estimate_hit_probability(target, operands)
            rounded_weights = np.round(weights * thresholds.WEIGHT_DENOMINATOR) / thresholds.WEIGHT_DENOMINATOR
            if compare_rounded(target, operands @ rounded_weights).all():
                weighting_count = math.comb(
                    thresholds.WEIGHT_DENOMINATOR + operand_count - 1, thresholds.WEIGHT_DENOMINATOR
                )
                yield FormulaFit(weighting_count * hit_probability**distinct_row_count, WEIGHTED_TOTAL_REASON)
            elif (residuals < resolution).all():
                degrees_of_freedom = max(0, distinct_row_count - operand_count)  # each weight consumes one row
                yield FormulaFit(2 * operand_count * (2 * hit_probability) ** degrees_of_freedom, WEIGHTED_TOTAL_REASON)
            return
        operands = np.delete(operands, effects.argmin(), axis=1)


def _fit_final_grades(target: Array, left: Array) -> Iterator[FormulaFit]:
    """Fit `target` as a final grade, whose weights are round numbers.

    This covers tables with too few rows, or too coarse a rounding, for least squares.
    """
    rows = np.column_stack([left, target])
    rows = np.unique(rows[~np.isnan(rows).any(axis=1)], axis=0)
    target = rows[:, -1]
    left = rows[:, :-1]
    if count_distinct(target) < thresholds.MIN_DISTINCT_RESULTS or (left == target[:, None]).all(axis=0).any():
        return
    for skipped_before, skipped_after in product(range(thresholds.MAX_SKIPPED_COLUMNS), repeat=2):
        operands = left[:, skipped_before : max(0, left.shape[1] - skipped_after)]
        if operands.shape[1] < 2:
            continue
        for fit in _fit_simple_formulas(target, operands):
            probability = fit.probability * thresholds.MAX_SKIPPED_COLUMNS ** (skipped_before + skipped_after)
            if probability < thresholds.COINCIDENCE_PROBABILITY:
                yield FormulaFit(probability, fit.reason)


def _fit_simple_formulas(target: Array, operands: Array) -> Iterator[FormulaFit]:
    """Fit `target` as a mean of `operands` with round weights, or as a percentage of their maximum total."""
    resolution = compute_resolution(target)
    sums = operands.sum(axis=1)
    is_within_operands = (operands.min(axis=1) - resolution < target).all() and (
        target < operands.max(axis=1) + resolution
    ).all()
    for weights in (
        _enumerate_simple_weights(operands.shape[1])
        if is_within_operands and operands.shape[1] <= thresholds.MAX_WEIGHTED_COLUMNS
        else ()
    ):
        candidates = weights[abs(weights @ operands[0] - target[0]) < resolution]  # one row rules out most of them
        if fit_count := int(compare_rounded(target, candidates @ operands.T).all(axis=1).sum()):
            yield FormulaFit(
                len(weights) / fit_count * _estimate_hit_probability(target, operands) ** len(target),
                WEIGHTED_TOTAL_REASON,
            )
    if target.min() > 0 and target.max() <= 100 and operands.max(axis=0).min() > 0:
        max_points = np.round(100 * sums.sum() / target.sum()) + np.array([-1, 0, 1])
        is_plausible = max_points >= operands.max(axis=0).sum()
        is_mean = max_points == 100 * operands.shape[1]
        max_points = max_points[is_plausible & ~is_mean]
        if compare_rounded(target, 100 * sums / max_points[:, None]).all(axis=1).any():
            hit_probability = min(thresholds.MAX_HIT_PROBABILITY, resolution / float(target.std()))
            yield FormulaFit(hit_probability ** (len(target) - 1), "the percentage of other columns")


@cache
def _enumerate_simple_weights(operand_count: int) -> tuple[Array, ...]:
    """Return the families of normalized weight vectors: equal, tenths, twentieths and small integer coefficients."""
    steps = (thresholds.WEIGHT_DENOMINATOR // 2, thresholds.WEIGHT_DENOMINATOR)
    coefficients = range(1, thresholds.MAX_COEFFICIENT + 1)
    partitions = [
        np.diff([(0, *cuts, denominator) for cuts in combinations(range(1, denominator), operand_count - 1)])
        for denominator in steps
    ]
    families = np.ones((1, operand_count)), *partitions, np.array(list(product(coefficients, repeat=operand_count)))
    return tuple(family / family.sum(axis=1, keepdims=True) for family in families)


def _fit_approximate_total(target: Array, operands: Array) -> EvidenceLevel | None:
    """Return the evidence that `target`, whose header denotes a total, approximately follows from `operands`.

    The total may omit a dropped score or be graded on a curve.
    """
    is_complete = ~np.isnan(target) & ~np.isnan(operands).any(axis=1)
    row_mask = is_complete if 2 * is_complete.sum() > len(target) else ~np.isnan(target)
    target = target[row_mask]
    operands = np.nan_to_num(operands[row_mask])
    if operands.shape[1] < 2:
        return None
    degrees_of_freedom = len(target) - operands.shape[1] - 1
    if degrees_of_freedom < 1:
        # Too few rows to fit weights. A weighted mean or a total is at least the minimum of its row.
        return EvidenceLevel.CONSISTENT if (target >= operands.min(axis=1)).all() else None
    design_matrix = np.column_stack([operands, np.ones(len(target))])
    residual = math.sqrt(
        ((target - design_matrix @ np.linalg.lstsq(design_matrix, target)[0]) ** 2).sum() / degrees_of_freedom
    )
    if degrees_of_freedom > 2 and residual < thresholds.CLOSE_FIT_RESIDUAL * target.std():
        return EvidenceLevel.WEAK_PATTERN
    return EvidenceLevel.CONSISTENT if residual <= thresholds.LOOSE_FIT_RESIDUAL * target.std() else None


def confirm_identity_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Confirm ID and metadata keyword findings from the column's values.

    A subject may be named Number or Class, but then its scores are in the range of the others and not evenly spaced.
    """
    for offset, column in context.get_candidate_columns():
        keyword_finding = context.keyword_findings.get(column)
        header = context.headers.get(column, "")
        if keyword_finding is None or keyword_finding.kind not in (FindingKind.ID, FindingKind.ROW_METADATA):
            continue
        values = drop_nan(context.sampled_values[:, offset])
        has_constant_step = is_evenly_spaced(values[:LEADING_ROW_COUNT])
        resembles_data = not has_constant_step and are_within_range_of(values, context.get_neighbor_values(offset))
        if resembles_data and "also_subject" in match_keywords(header).exact:
            continue
        if keyword_finding.kind is FindingKind.ROW_METADATA:
            yield from _confirm_metadata_column(column, values, resembles_data)
        elif has_constant_step or (are_distinct_integers(values) and (header or not context.layout.name_columns)):
            is_certain = not resembles_data or (len(values) > SMALL_ROW_COUNT and bool((np.diff(values) > 0).all()))
            yield RuleFinding(
                column,
                FindingKind.ID,
                EvidenceLevel.WEAK_PATTERN if is_certain else EvidenceLevel.CONSISTENT,
                is_tentative=not is_certain,
            )


def _confirm_metadata_column(column: int, values: Array, resembles_data: bool) -> Iterator[RuleFinding]:
    """Confirm `column` as row metadata if its `values` are integers or constant."""
    if are_integers(values) or count_distinct(values) == 1:
        is_varied = len(values) > 0 and are_distinct_integers(values) and np.ptp(values) > SMALL_ROW_COUNT
        yield RuleFinding(
            column, FindingKind.ROW_METADATA, EvidenceLevel.CONSISTENT, is_tentative=resembles_data and is_varied
        )


def find_ids_before_names(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the integer columns left of the names as IDs, since data does not lie on both sides of the names."""
    layout = context.layout
    for offset, column in context.get_candidate_columns() if layout.name_columns else ():
        values = context.sampled_values[:, offset]
        if (
            column < layout.name_columns[0] < layout.columns[-1]
            and are_integers(values)
            and not context.has_keyword_finding(column, FindingKind.COMPUTED)
        ):
            is_counting = is_counting_sequence(values[:LEADING_ROW_COUNT])
            is_tentative = (
                not is_counting
                and not context.has_strong_keyword(column)
                and are_within_range_of(values, context.get_neighbor_values(offset))
            )
            yield RuleFinding(
                column,
                FindingKind.ID,
                EvidenceLevel.STRUCTURAL,
                "" if is_counting else "numbering before the names",
                is_tentative,
            )
