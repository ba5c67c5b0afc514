"""Inference rules that find the rows and columns of a gradebook that are not scores.

Row rules find reference rows: maxima, pass marks, weights and directions. Column rules find student metadata, columns
derived from earlier ones, and ranks. Each rule states why real scores would not match it.
"""

import math
import re
from collections.abc import Iterator

import numpy as np

from engine.importing.inference import column_rules, row_rules, shape_rules
from engine.importing.inference.column_rules import find_computed_columns
from engine.importing.inference.context import (
    AxisRules,
    EvidenceLevel,
    FindingKind,
    InferenceRules,
    RuleContext,
    RuleFinding,
)
from engine.importing.inference.row_rules import RowFeatures, compute_row_features, find_outlier_rows
from engine.importing.inference.thresholds import (
    EDGE_COLUMN_COUNT,
    FLOAT_TOLERANCE,
    LEADING_ROW_COUNT,
    MAJORITY_FRACTION,
    MAX_DECIMAL_PLACES,
    MAX_EDGE_OUTLIERS,
    MAX_HIT_PROBABILITY,
    MAX_SKIPPED_COLUMNS,
    MIN_ID_VALUE,
    SAMPLE_ROW_COUNT,
    SMALL_ROW_COUNT,
    SUM_HIT_PROBABILITY,
)
from engine.importing.inference.value_patterns import (
    are_distinct_integers,
    are_integers,
    are_within_range_of,
    compute_resolution,
    count_distinct,
    drop_nan,
    have_equal_digit_count,
    is_counting_sequence,
)
from engine.importing.layout import TableLayout
from engine.importing.vocabulary import match_keywords
from engine.problems.weights import platforms, thresholds
from engine.problems.weights.attribute_columns import find_attribute_columns, is_quantity_column
from engine.problems.weights.decision_matrix import detect_weight_column
from engine.problems.weights.thresholds import MIN_DISTINCT_RANKS, RANK_UNIFORMITY_TOLERANCE
from engine.table.cells import TEXT_CODE, Array


def parse_direction_rows(layout: TableLayout) -> dict[int, list[bool]]:
    """Return the rows near either end of the data that hold `min` or `max` for each subject.

    Each row index maps to one flag for each data column, which is True if lower is better.
    """
    first_row = int(layout.rows[0])
    last_row = int(layout.rows[-1])
    edge_rows = {
        row for end in (first_row, last_row) for row in range(end - MAX_EDGE_OUTLIERS, end + MAX_EDGE_OUTLIERS)
    }
    cells = layout.sheet.cells
    directions = {}
    for row in sorted(edge_rows - {layout.header_row, layout.second_header_row}):
        if 0 <= row < cells.shape[0] and (cells.decimal_places[row, layout.columns] == TEXT_CODE).any():
            texts = cells[row, layout.columns].to_texts()
            if any(texts) and all(match_keywords(text).exact & {"lower_wins", "higher_wins"} for text in texts if text):
                directions[row] = ["lower_wins" in match_keywords(text).exact for text in texts]
    return directions


def find_direction_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the direction rows among the data rows. No student scores `min` or `max` in every subject."""
    for row in parse_direction_rows(context.layout):
        if row in context.layout.rows:
            yield RuleFinding(
                row, FindingKind.COLUMN_METADATA, EvidenceLevel.STRUCTURAL, "whether lower or higher is better"
            )


def find_labeled_reference_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the rows whose values confirm the keyword in their caption.

    Real scores seldom do: the values are rarely exceeded, or are round, constant or consecutive.
    """
    for row in sorted(context.keyword_findings)[:SAMPLE_ROW_COUNT]:
        values, other_rows = _get_comparable_values(context, row, context.regular_rows)
        kind = context.keyword_findings[row].kind
        if not other_rows.size:
            continue
        if (
            context.has_strong_keyword(row)
            and kind is not FindingKind.COMPUTED
            and (other_rows > values).mean() <= thresholds.MAX_BONUS_FRACTION
        ):
            yield RuleFinding(
                row, FindingKind.MAXIMA, EvidenceLevel.WEAK_PATTERN, is_tentative=kind is FindingKind.NON_DATA
            )
        if not context.is_outside_regular_rows(row):
            continue
        is_sequence = kind is FindingKind.NON_DATA and is_counting_sequence(values)
        is_constant = kind is FindingKind.COLUMN_METADATA and count_distinct(values) == 1
        if len(values) > 1 and (is_sequence or is_constant):
            yield RuleFinding(
                row, FindingKind.COLUMN_METADATA, EvidenceLevel.WEAK_PATTERN, is_tentative=kind is FindingKind.NON_DATA
            )
        elif (
            not context.has_strong_keyword(row)
            and context.has_keyword_finding(row, FindingKind.MAXIMA)
            and not (other_rows > values).any()
        ):
            if _has_only_round_numbers(values):
                yield RuleFinding(row, FindingKind.MAXIMA, EvidenceLevel.WEAK_PATTERN)
            else:  # "Max" is also a first name
                yield RuleFinding(row, FindingKind.NON_DATA, EvidenceLevel.STRONG_PATTERN, "the maximum scores")
        elif context.has_strong_keyword(row):
            features = compute_row_features(context, row)._replace(has_typical_name=False)
            yield from _classify_reference_row(row, values, other_rows, features)


def find_unlabeled_reference_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the reference rows at either end that have no keyword.

    The first and last students seldom have scores as regular as maxima, pass marks or weights.
    """
    regular_rows = context.regular_rows
    outlier_rows = find_outlier_rows(context)
    max_edge_count = min(MAX_EDGE_OUTLIERS, len(regular_rows) - SMALL_ROW_COUNT) if context.has_header else 0
    for ordered_rows in (regular_rows, regular_rows[::-1]):
        edge_rows = ordered_rows[: max(0, max_edge_count)].tolist()
        for offset, row in enumerate(edge_rows):
            other_indexes = np.delete(
                regular_rows, regular_rows.searchsorted([*edge_rows[: offset + 1], *outlier_rows])
            )
            features = compute_row_features(context, row)
            values, other_rows = _get_comparable_values(context, row, other_indexes)
            findings = list(_classify_reference_row(row, values, other_rows, features)) if other_rows.size else []
            if findings:
                yield from findings
                for outer_row in edge_rows[:offset]:  # student rows do not continue beyond a reference row
                    yield RuleFinding(
                        outer_row,
                        FindingKind.COLUMN_METADATA,
                        EvidenceLevel.STRONG_PATTERN,
                        findings[0].reason,
                        is_tentative=True,
                    )
            elif not features.is_outlier and (offset or features.is_typical):
                break


def _get_comparable_values(context: RuleContext, row: int, other_indexes: Array) -> tuple[Array, Array]:
    """Return the values of `row` and of a sample of `other_indexes`, in the columns where both have values."""
    values = context.get_row_values([row])[0]
    other_rows = context.get_row_values(context.classifier.sample_rows(other_indexes))
    filled_mask = ~np.isnan(values) & ~np.isnan(other_rows).all(axis=0)
    return values[filled_mask], other_rows[:, filled_mask]


def _classify_reference_row(row: int, values: Array, other_rows: Array, features: RowFeatures) -> Iterator[RuleFinding]:
    """Yield a finding for each pattern in `values` that is improbable for a student with these `features`."""
    for kind, probability, reason in _iter_reference_patterns(values, other_rows, features):
        if EvidenceLevel.from_probability(probability * features.probability) >= EvidenceLevel.STRONG_PATTERN:
            yield RuleFinding(row, kind, EvidenceLevel.STRONG_PATTERN, reason)


def _iter_reference_patterns(
    values: Array, other_rows: Array, features: RowFeatures
) -> Iterator[tuple[FindingKind, float, str]]:
    """Yield (kind, probability, reason) for each pattern in `values`.

    The probability is that of a student's scores showing the same pattern.
    """
    if len(values) < 2 or values.min() < 0 or not values.any():
        return
    scores = drop_nan(other_rows)
    is_upper_bound = not (other_rows > values).any()
    has_similar_total = np.nansum(other_rows, axis=1).max() >= thresholds.NEAR_BEST_FRACTION * values.sum()
    if (
        values.max() < 1
        and abs(values.sum() - 1) < thresholds.WEIGHT_SUM_TOLERANCE
        and scores.mean() > thresholds.MAX_INTEGER_WEIGHT / 2
    ):
        yield FindingKind.WEIGHTS, 0, "weights that add up to 1"
    may_be_top_student = not features.is_outlier and (
        has_similar_total or (np.diff(np.nansum(other_rows, axis=1)) <= 0).all()
    )
    if _has_only_round_numbers(values) and not (may_be_top_student and values.mean() >= scores.mean()):
        match_probability = max(
            1 / thresholds.ROUND_NUMBER_STEP, float((scores % thresholds.ROUND_NUMBER_STEP == 0).mean())
        )
        kind = FindingKind.MAXIMA if is_upper_bound else FindingKind.COLUMN_METADATA
        yield kind, match_probability ** len(values), "maximum scores, pass marks or weights (all round numbers)"
    if not features.is_typical and values.min() > 0:
        yield from _iter_weak_patterns(values, other_rows, features, is_upper_bound and not may_be_top_student)


def _iter_weak_patterns(
    values: Array, other_rows: Array, features: RowFeatures, is_upper_bound: bool
) -> Iterator[tuple[FindingKind, float, str]]:
    """Yield the patterns that are evidence only if the row's caption is not a full name like the others."""
    if count_distinct(values) == 1:
        match_probability = max(
            thresholds.REPEATED_SCORE_PROBABILITY, float((other_rows[:, 1:] == other_rows[:, :-1]).mean())
        )
        yield (
            FindingKind.COLUMN_METADATA,
            match_probability ** (len(values) - 1),
            "maximum scores or a pass mark (the same in every column)",
        )
    if is_upper_bound and are_integers(values):
        yield (
            FindingKind.MAXIMA,
            thresholds.TOP_SCORE_PROBABILITY ** len(values),
            "the maximum scores (nobody is higher)",
        )
    top_scores = np.fmax.reduce(other_rows)
    maxima = (values / np.array(thresholds.PASS_MARK_FRACTIONS)[:, None]).round(MAX_DECIMAL_PLACES)
    if (
        features.is_outlier
        and ((maxima % thresholds.ROUND_NUMBER_STEP == 0) & (top_scores <= maxima) & (maxima < 2 * top_scores))
        .all(axis=1)
        .any()
    ):
        yield FindingKind.COLUMN_METADATA, thresholds.TOP_SCORE_PROBABILITY ** count_distinct(values), "pass marks"
    far_below_mask = 2 * values < (
        np.nanmean(other_rows, axis=0) if features.is_outlier else np.fmin.reduce(other_rows)
    )
    if are_integers(2 * values) and values.max() <= thresholds.MAX_INTEGER_WEIGHT and far_below_mask.all():
        yield FindingKind.WEIGHTS, thresholds.REPEATED_SCORE_PROBABILITY ** len(values), "weights (all small numbers)"


def _has_only_round_numbers(values: Array) -> bool:
    return bool(values.any()) and not (values % thresholds.ROUND_NUMBER_STEP).any()


def find_row_number_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the leading columns that number the rows.

    Scores do not increase by 1 from each student to the next, unless the whole table is synthetic.
    """
    increment_mask = (np.diff(context.sampled_values[:LEADING_ROW_COUNT], axis=0) == 1).all(axis=0)
    for index, column in context.get_candidate_columns()[:MAX_SKIPPED_COLUMNS]:
        values = context.sampled_values[:LEADING_ROW_COUNT, index]
        if len(values) >= SMALL_ROW_COUNT and increment_mask[index] and not increment_mask.all():
            is_out_of_range = not are_within_range_of(values, context.get_neighbor_values(index))
            has_enough_rows = len(values) > SMALL_ROW_COUNT
            if (
                (is_counting_sequence(values) and (is_out_of_range or not index))
                or (is_out_of_range and has_enough_rows)
                or len(values) >= thresholds.MIN_DISTINCT_RANKS
            ):
                evidence = (
                    EvidenceLevel.CONCLUSIVE if context.has_header and has_enough_rows else EvidenceLevel.STRONG_PATTERN
                )
                yield RuleFinding(column, FindingKind.ID, evidence, "row numbers")


def find_id_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns of IDs or timestamps.

    No test is scored in integers of an entirely different magnitude from the other tests.
    """
    column_maxima = np.fmax.reduce(abs(context.sampled_values), axis=0, initial=1)
    for index, column in context.get_candidate_columns():
        values = drop_nan(context.sampled_values[:, index])
        if (
            len(values) < 2
            or len(column_maxima) < 2
            or values.min() < thresholds.MIN_ID_VALUE
            or not are_integers(values)
        ):
            continue
        first_row = context.sampled_rows[0]
        if context.classifier.cells.get_text(first_row, column) != context.layout.sheet.cells.get_text(
            first_row, column
        ):
            continue  # the cell was written as a time or with a unit
        if is_quantity_column(context.headers.get(column, ""), values):
            continue
        ratio = values.min() / np.quantile(np.delete(column_maxima, index), MAJORITY_FRACTION, method="lower")
        if ratio > thresholds.MIN_CODE_TO_SCORE_RATIO or (
            ratio > thresholds.MIN_ID_TO_SCORE_RATIO
            and have_equal_digit_count(values)
            and are_distinct_integers(values)
        ):
            evidence = (
                EvidenceLevel.CONCLUSIVE
                if context.has_header and have_equal_digit_count(values)
                else EvidenceLevel.STRONG_PATTERN
            )
            yield RuleFinding(column, FindingKind.ID, evidence, "IDs or times")


def find_constant_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the constant columns that state the maximum of the previous column.

    A real test does not give every student the same score, above their scores in the previous column.
    """
    for index, column in context.get_candidate_columns():
        values = drop_nan(context.sampled_values[:, index])
        if len(values) < 2 or count_distinct(values) > 1 or index == 0:
            continue
        previous_values = np.nan_to_num(context.sampled_values[:, index - 1])
        if np.quantile(previous_values, 1 - thresholds.MAX_BONUS_FRACTION) <= values[0]:
            yield RuleFinding(column, FindingKind.MAXIMA, EvidenceLevel.WEAK_PATTERN)


def find_class_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the leading columns of class numbers.

    Where the other scores vary widely, a first test does not give only a few consecutive integers.
    """
    if not context.has_header:
        return
    for index, column in context.get_candidate_columns()[:MAX_SKIPPED_COLUMNS]:
        values = drop_nan(context.sampled_values[:, index])
        later_values = context.sampled_values[:, index + 1 :]
        previous_values = drop_nan(context.sampled_values[:, index - 1])
        follows_ids = (
            not index
            or is_counting_sequence(previous_values[:LEADING_ROW_COUNT])
            or (previous_values > MIN_ID_VALUE).all()
        )
        if (
            not follows_ids
            or len(values) < SMALL_ROW_COUNT
            or later_values.shape[1] < 2
            or not are_integers(values)
            or values.min() < 1
        ):
            continue
        if _is_class_column(values, later_values):
            yield RuleFinding(column, FindingKind.ROW_METADATA, EvidenceLevel.STRONG_PATTERN, "class numbers")


def _is_class_column(values: Array, later_values: Array) -> bool:
    """Return whether `values` are a few consecutive integers, unlike the scores in `later_values`."""
    distinct_count = count_distinct(values)
    is_out_of_range = (
        not are_within_range_of(values, later_values)
        or np.nanmedian(later_values) > thresholds.MIN_ID_TO_SCORE_RATIO * values.max()
    )
    median_distinct_count = np.median([count_distinct(scores) for scores in later_values.T[:LEADING_ROW_COUNT]])
    has_varied_scores = median_distinct_count >= min(len(values) - 1, 2 * distinct_count + 1)
    is_grouped = distinct_count > 1 and (np.diff(values) >= 0).all() and len(values) > thresholds.MIN_DISTINCT_RANKS
    has_narrow_range = np.ptp(values) < thresholds.MAX_CLASS_COUNT or (
        is_out_of_range and np.ptp(values) <= distinct_count + 1 and 2 * distinct_count <= len(values)
    )
    # An easy test also gives few distinct scores, but up to a round maximum.
    may_be_easy_test = values.max() % thresholds.ROUND_NUMBER_STEP == 0 and (distinct_count == 1 or not is_out_of_range)
    return bool(
        has_narrow_range
        and has_varied_scores
        and (
            is_grouped or (not may_be_easy_test and (is_out_of_range or len(values) > SMALL_ROW_COUNT * distinct_count))
        )
    )


def find_time_of_day_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns of times of day. Durations in whole seconds seldom all start with one of DAYTIME_HOURS."""
    for _, column in context.get_candidate_columns():
        cells = context.layout.sheet.cells[context.sampled_rows, column]
        matches = [re.fullmatch(r"(\d+)(:\d\d)+(\D\d+)?", text) for text in cells[cells.is_text].to_texts()]
        if any(matches) and all(
            int(match[1]) in thresholds.DAYTIME_HOURS and not match[3] for match in matches if match
        ):
            yield RuleFinding(
                column,
                FindingKind.ROW_METADATA,
                EvidenceLevel.STRUCTURAL,
                "times of day",
                is_tentative=not context.has_strong_keyword(column),
            )


def find_derived_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns that are computed from others: totals, copies, differences and grades.

    A formula can be solved for any of its columns, so the last one is taken as the computed one.
    """
    copy_findings = list(_find_copies_and_differences(context))
    derived_columns = (
        finding.axis_index for finding in copy_findings if finding.evidence >= EvidenceLevel.STRONG_PATTERN
    )
    computed_findings = list(find_computed_columns(context, derived_columns))
    yield from (*computed_findings, *copy_findings)
    if context.has_header:
        yield from _find_grade_columns(
            context,
            {finding.axis_index for finding in computed_findings if finding.evidence >= EvidenceLevel.STRONG_PATTERN},
        )


def _find_copies_and_differences(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns that are a rescaled copy of an earlier column, or the difference of two.

    However similar two real tests are, their scores differ by more than the last digit.
    """
    sample = context.sampled_values[:SAMPLE_ROW_COUNT]
    for index, column in context.get_candidate_columns():
        rows = sample[~np.isnan(sample[:, index])]
        earlier_indexes = [
            source_index
            for source_index in range(max(0, index - EDGE_COLUMN_COUNT), index)
            if not np.isnan(rows[:, source_index]).any()
        ]
        values = rows[:, index]
        sources = rows[:, earlier_indexes].T
        source_columns = context.layout.columns[earlier_indexes].tolist()
        if len(values) < SMALL_ROW_COUNT or count_distinct(values) < 2 or not earlier_indexes:
            continue
        header = f"{context.layout.get_header(column)} "  # `Essay %` repeats `Essay`
        header_matches = [
            bool(source_header) and header.startswith(f"{source_header} ")
            for source_header in map(context.layout.get_header, source_columns)
        ]
        for reason, probability in (
            *_find_rescaled_copies(values, sources, header_matches),
            *_find_column_differences(context, values, sources, source_columns),
        ):
            evidence = min(EvidenceLevel.from_probability(probability), EvidenceLevel.STRONG_PATTERN)
            if evidence >= EvidenceLevel.WEAK_PATTERN:
                yield RuleFinding(
                    column, FindingKind.COMPUTED, evidence, reason, is_tentative=evidence < EvidenceLevel.STRONG_PATTERN
                )


def _find_rescaled_copies(values: Array, sources: Array, header_matches: list[bool]) -> Iterator[tuple[str, float]]:
    """Yield (reason, probability for real scores) for each transformation of a row of `sources` that fits `values`."""
    resolution = compute_resolution(values)
    centered = sources - sources.mean(axis=1, keepdims=True)
    if np.ptp(values) < 2 * thresholds.MAX_FIT_ERROR * resolution:
        return  # a line through the midpoint would fit both 0 and 1 within the tolerance
    step = resolution * math.gcd(
        *(round(score / resolution) for score in values.tolist())
    )  # scores may be multiples of 0.5 or 5
    for source in sources[(abs(sources - values) <= resolution / 2).all(axis=1)]:
        rounded_count = count_distinct(source[abs(source - values) > FLOAT_TOLERANCE])
        yield (
            "a rounded copy of an earlier column",
            len(sources) * min(MAX_HIT_PROBABILITY, step / values.std()) ** rounded_count,
        )
    with np.errstate(all="ignore"):  # a constant source gives NaN, which equals nothing
        scaled = sources * (sources @ values / (sources**2).sum(axis=1))[:, None]
        shifted = centered * (centered @ values / (centered**2).sum(axis=1))[:, None] + values.mean()
    for description, parameter_count, predictions in (
        ("on another scale", 1, scaled),
        ("on another scale", 2, shifted),
        ("with a cap", 1, np.minimum(sources, values.max())),
    ):
        for source_index in np.flatnonzero(
            (abs(predictions - values) < thresholds.MAX_FIT_ERROR * resolution).all(axis=1)
        ).tolist():
            spread = sources[source_index].std() if "cap" in description else values.std()
            match_probability = min(MAX_HIT_PROBABILITY, thresholds.SCATTER_STEP_COUNT * step / spread)
            # A repeated header identifies the source. Each fitted parameter removes one degree of freedom.
            prior_factor = (
                thresholds.SAME_HEADER_PROBABILITY
                if header_matches[source_index] and predictions is scaled
                else len(sources)
            )
            yield (
                f"an earlier column {description}",
                prior_factor * match_probability ** (count_distinct(sources[source_index]) - parameter_count),
            )


def _find_column_differences(
    context: RuleContext, values: Array, sources: Array, source_columns: list[int]
) -> Iterator[tuple[str, float]]:
    """Yield (reason, probability) if `values` are the difference of two adjacent `sources`, in either order.

    A total followed by its two parts is excluded.
    """
    differences = sources[:-1] - sources[1:]
    for source_index in np.flatnonzero(
        np.isclose(values, differences).all(axis=1) | np.isclose(values, -differences).all(axis=1)
    ).tolist():
        if not context.has_keyword_finding(source_columns[source_index], FindingKind.COMPUTED) and (
            source_index or values.min() < 0
        ):
            yield (
                "the difference of two earlier columns",
                SUM_HIT_PROBABILITY ** np.unique(sources[source_index : source_index + 2], axis=1).shape[1],
            )


def _find_grade_columns(context: RuleContext, computed_columns: set[int]) -> Iterator[RuleFinding]:
    """Yield the columns that grade the previous column. Another test would not order the students identically."""
    for index, column in context.get_candidate_columns()[thresholds.MIN_COLUMNS_BEFORE_GRADE :]:
        pair = context.sampled_values[:SAMPLE_ROW_COUNT, index - 1 : index + 1]
        previous_column = int(context.layout.columns[index - 1])
        source, values = pair[~np.isnan(pair).any(axis=1)].T
        counts = np.unique(values, return_counts=True)[1].tolist()
        if (
            not 1 < len(counts) <= min(thresholds.MAX_DISTINCT_GRADES, count_distinct(source) - 1)
            or values.max() >= source.max()
        ):
            continue
        order = np.argsort(source)
        steps = np.diff(values[order])
        is_monotonic = not steps[np.diff(source[order]) == 0].any() and not steps.min() < 0 < steps.max()
        permutation_count = math.factorial(len(values)) // math.prod(map(math.factorial, counts))
        # A weak keyword, as in `Interview score`, suffices only if this column has a keyword too.
        follows_total = previous_column in computed_columns or (
            context.has_keyword_finding(previous_column, FindingKind.COMPUTED)
            and (context.has_strong_keyword(previous_column) or column in context.keyword_findings)
        )
        if is_monotonic and permutation_count >= (
            thresholds.MIN_PERMUTATIONS_AFTER_TOTAL if follows_total else thresholds.MIN_PERMUTATIONS_AFTER_SCORE
        ):
            yield RuleFinding(
                column, FindingKind.COMPUTED, EvidenceLevel.STRONG_PATTERN, "a grade for the previous column"
            )


def find_rank_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns of ranks.

    Scores do not form a sequence such as 1, 2, 2, 4 in a large class, nor in a small class in the inverse order of the
    other scores.
    """
    student_count = len(context.layout.rows)
    candidates = context.get_candidate_columns()
    rank_columns = {
        column
        for index, column in candidates
        if _is_rank_sequence(drop_nan(context.sampled_values[:, index]), student_count)
    }
    for index, column in candidates:
        values = drop_nan(context.sampled_values[:, index])
        keyword_finding = context.keyword_findings.get(column)
        if not len(values) or not are_integers(2 * values) or values.min() < 1:
            continue
        if keyword_finding and keyword_finding.kind is FindingKind.RANK:
            yield RuleFinding(
                column,
                FindingKind.RANK,
                EvidenceLevel.WEAK_PATTERN if values.max() <= 2 * student_count else EvidenceLevel.CONSISTENT,
            )
        # If most columns are ranks, as in a table of judges' rankings, they are the data.
        if column in rank_columns and context.has_header and 2 * len(rank_columns) <= len(candidates) + 1:
            yield from _find_unlabeled_rank(context, index, column)


def _find_unlabeled_rank(context: RuleContext, index: int, column: int) -> Iterator[RuleFinding]:
    """Yield a finding if the rank sequence in `column` is improbable as scores, even without a header keyword."""
    values = drop_nan(context.sampled_values[:, index])
    student_count = len(context.layout.rows)
    is_inverse = _has_inverse_order(context.sampled_values, index)
    is_out_of_range = not are_within_range_of(values, context.get_neighbor_values(index))
    has_many_ranks = count_distinct(values) >= MIN_DISTINCT_RANKS and not is_counting_sequence(
        values[:LEADING_ROW_COUNT]
    )
    # With few students, scores from 1 to 5 can resemble ranks, unless an adjacent column is far larger.
    is_distinctive = (
        count_distinct(values) > SMALL_ROW_COUNT
        or (context.get_neighbor_values(index) > student_count + 1).all(axis=0).any()
    )
    if (
        has_many_ranks
        or (is_inverse and is_distinctive)
        or (is_out_of_range and count_distinct(values) > SMALL_ROW_COUNT + 1)
    ):
        is_conclusive = has_many_ranks and (is_inverse or is_out_of_range)
        yield RuleFinding(
            column,
            FindingKind.RANK,
            EvidenceLevel.CONCLUSIVE if is_conclusive else EvidenceLevel.STRONG_PATTERN,
            "a rank",
        )


def _is_rank_sequence(values: Array, student_count: int) -> bool:
    """Return whether `values` are ranks such as 1, 2, 2, 4 or 1, 2, 2, 3, in any order.

    A sample of a long table only has to be uniformly distributed up to `student_count`.
    """
    if len(values) < SMALL_ROW_COUNT or not are_integers(values) or values.min() < 1 or values.max() > student_count:
        return False
    values = np.sort(values)
    if values[-1] > 2 * len(values) > 100:  # too large for a rank within the sample, or a percentage
        return bool(np.allclose(values / student_count, np.linspace(0, 1, len(values)), atol=RANK_UNIFORMITY_TOLERANCE))
    steps = np.diff(values, prepend=0)
    is_consecutive = ((values == np.arange(1, len(values) + 1)) | (steps == 0)).all() or (steps <= 1).all()
    return bool(is_consecutive) and 2 * count_distinct(values) > len(values)


def _has_inverse_order(values: Array, index: int) -> bool:
    """Return whether another column, or a sum of adjacent ones, decreases whenever column `index` increases."""
    rows = values[np.argsort(values[:, index])[: len(drop_nan(values[:, index]))]]
    neighbor_values = np.nan_to_num(
        np.hstack([rows[:, :index][:, -EDGE_COLUMN_COUNT:], rows[:, index + 1 :][:, :EDGE_COLUMN_COUNT]])
    )
    sums = [np.cumsum(neighbor_values[:, start:], axis=1) for start in range(MAX_SKIPPED_COLUMNS + 1)]
    decreases = -np.diff(np.hstack([neighbor_values, *sums]), axis=0)
    return bool((decreases[np.diff(rows[:, index]) > 0] > FLOAT_TOLERANCE).all(axis=0).any())


IMPORT_RULES = InferenceRules(
    shape_rules=(
        shape_rules.detect_long_format,
        platforms.detect_letter_grades,
        detect_weight_column,
        shape_rules.detect_transposed_table,
    ),
    row_rules=AxisRules(
        (row_rules.find_caption_keywords, row_rules.find_unnamed_edge_rows, find_direction_rows),
        (
            row_rules.find_statistic_rows,
            row_rules.confirm_edge_captions,
            row_rules.find_rows_below_summary,
            find_labeled_reference_rows,
            find_unlabeled_reference_rows,
            row_rules.flag_outlier_rows,
        ),
    ),
    column_rules=AxisRules(
        (column_rules.find_header_keywords, platforms.find_platform_columns),
        (
            column_rules.confirm_identity_columns,
            column_rules.find_ids_before_names,
            find_row_number_columns,
            find_id_columns,
            find_constant_columns,
            find_class_columns,
            find_attribute_columns,
            platforms.find_platform_timestamps,
            find_time_of_day_columns,
            find_derived_columns,
            find_rank_columns,
        ),
    ),
)
