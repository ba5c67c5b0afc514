"""Rules that detect non-data rows: outliers at the edges, caption keywords and statistics of the other rows."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from engine.importing.inference import thresholds
from engine.importing.inference.caption_search import CaptionSearch
from engine.importing.inference.context import EvidenceLevel, FindingKind, RuleContext, RuleFinding
from engine.importing.inference.data_range import get_row_captions
from engine.importing.inference.thresholds import (
    EDGE_ROW_COUNT,
    MAX_COMPARED_ROWS,
    MAX_EDGE_OUTLIERS,
    MAX_EXAMINED_CAPTIONS,
)
from engine.importing.inference.value_patterns import compare_rounded, compute_resolution, compute_statistics, drop_nan
from engine.importing.values.base import sample_evenly
from engine.importing.vocabulary import match_keywords, split_words
from engine.table.cells import BLANK_CODE, Array
from engine.utils.progress import iter_slices

_FULL_NAME_SHAPE_PATTERN = re.compile(r"A\.?(,? A\.?)+|a( a)?, a( a)?")

# The strong keys of `find_caption_keywords`. In a long table, its `maybe_` keys count only at the ends.
_CAPTION_KEYS = ("test_account", "maxima", "weights", "about", "threshold", "total", "summary")
_GROUP_STATISTICS = ("sum", "mean")
_ORDER_STATISTICS = ("median", "minimum", "maximum")  # a real data row may equal these
_COMMON_STATISTICS = (*_GROUP_STATISTICS, *_ORDER_STATISTICS, "standard deviation", "sample standard deviation")


class RowFeatures(NamedTuple):
    """The differences between one row and the rows in the middle of the table."""

    has_unusual_caption: bool  # such as `Top mark` among `Ada Quill` and `Bo Renn`, or a row below a blank separator
    has_missing_values: bool  # in columns where the other rows have values, such as IDs and totals
    has_typical_name: bool  # it has a full name like the other rows, or no row has a name

    @property
    def is_typical(self) -> bool:
        return self.has_typical_name and not self.has_missing_values

    @property
    def is_outlier(self) -> bool:
        return self.has_unusual_caption or self.has_missing_values

    @property
    def probability(self) -> float:
        """The probability that a real data row has these features."""
        return thresholds.OUTLIER_FEATURE_PROBABILITY ** [self.has_unusual_caption, self.has_missing_values].count(True)


def _classify_word(word: re.Match[str]) -> str:
    if word[0][-1].isdigit():
        return "9"
    return "A" if word[0][0].isupper() else "a"


@lru_cache
def _compute_name_shape(name: str) -> str:
    """Return `name` with `A` for each capitalized word, `a` for any other word and `9` for a number or code."""
    # Vowel signs, as in Thai and Hindi, would split a word.
    letters = "".join(character for character in name if not unicodedata.category(character).startswith("M"))
    shape = re.sub(r"\w[\w'’-]*", _classify_word, letters)
    return re.sub(r"([Aa])( \1){2,}", r"\1 \1", shape)  # three or more words have the same shape as two


def _count_edge_rows(context: RuleContext) -> int:
    """Return how many rows at each end may be outliers. The middle third is always treated as data."""
    return min(thresholds.MAX_EDGE_OUTLIERS, len(context.regular_rows) // thresholds.EDGE_FRACTION_DIVISOR)


def compute_row_features(context: RuleContext, row: int) -> RowFeatures:
    """Compare the name and the missing values of `row` with those of the rows in the middle of the table."""
    regular_rows = context.regular_rows
    edge_count = _count_edge_rows(context)
    middle_rows = regular_rows[edge_count : len(regular_rows) - edge_count][: thresholds.MAX_COMPARED_ROWS]
    middle_rows = middle_rows[middle_rows != row] if len(middle_rows) > 2 else regular_rows[regular_rows != row]
    if len(middle_rows) < 2:
        return RowFeatures(False, False, False)
    shape, *middle_shapes = (
        _compute_name_shape(context.layout.get_row_name(row_index)[: thresholds.MAX_NAME_LENGTH])
        for row_index in (row, *middle_rows.tolist())
    )
    is_usually_filled = (~np.isnan(context.get_row_values(middle_rows))).mean(
        axis=0
    ) > thresholds.SUPERMAJORITY_FRACTION
    has_missing_values = bool(np.isnan(context.get_row_values([row])[0, is_usually_filled]).any())
    is_uniform = len(set(middle_shapes)) == 1 and "," in middle_shapes[0]  # "Family, Given", as in a class register
    has_similar_shape = shape in middle_shapes or (
        not is_uniform and any(map(_FULL_NAME_SHAPE_PATTERN.fullmatch, middle_shapes))
    )
    if not context.layout.name_columns or (
        has_similar_shape and (_FULL_NAME_SHAPE_PATTERN.fullmatch(shape) or ("9" in shape and shape in middle_shapes))
    ):
        return RowFeatures(False, has_missing_values, True)
    has_different_shape = shape not in middle_shapes and max(
        map(middle_shapes.count, middle_shapes)
    ) >= thresholds.SUPERMAJORITY_FRACTION * len(middle_shapes)
    return RowFeatures(has_different_shape or _is_below_blank_row(context, row), has_missing_values, False)


def _is_below_blank_row(context: RuleContext, row: int) -> bool:
    """Return whether `row` is one of the few trailing rows below the table's only blank row."""
    rows = context.regular_rows
    breaks = np.flatnonzero(np.diff(rows) > 1)
    if len(breaks) != 1 or row <= rows[breaks[0]] or 2 * (len(rows) - breaks[0] - 1) > breaks[0]:
        return False
    return bool((context.classifier.cells.decimal_places[rows[breaks[0]] + 1] == BLANK_CODE).all())


def find_outlier_rows(context: RuleContext) -> list[int]:
    """Return the consecutive outlier rows at the top and at the bottom of the regular rows."""
    edge_count = _count_edge_rows(context)
    ends = context.regular_rows[:edge_count].tolist(), context.regular_rows[::-1][:edge_count].tolist()
    return [row for end in ends for row in takewhile(lambda row: compute_row_features(context, row).is_outlier, end)]


def flag_outlier_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the edge rows that have both an unusual caption and missing values.

    A real row may have an unusual name or a missing score, but rarely both while also being first or last.
    """
    if not context.has_header or len(context.regular_rows) <= thresholds.MAX_EDGE_OUTLIERS:
        return
    for row in find_outlier_rows(context):
        features = compute_row_features(context, row)
        if features.has_unusual_caption and features.has_missing_values:
            reason = "a different kind of entry from the rest"
            yield RuleFinding(row, FindingKind.COLUMN_METADATA, EvidenceLevel.STRONG_PATTERN, reason, is_tentative=True)


def find_caption_keywords(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the rows whose captions denote non-data. People are not named `Average` or `Pass mark`."""
    rows = _select_caption_rows(context)
    for row, caption in zip(rows.tolist(), get_row_captions(context.classifier, context.layout, rows), strict=True):
        keywords = match_keywords(caption)
        if "test_account" in keywords.exact:
            yield RuleFinding(row, FindingKind.NON_DATA, EvidenceLevel.STRUCTURAL, "a course platform's test student")
        elif keywords.anywhere:
            cases = (
                ("maxima" in keywords.anywhere, FindingKind.MAXIMA, EvidenceLevel.STRONG_KEYWORD),
                ("weights" in keywords.prefix | keywords.suffix, FindingKind.WEIGHTS, EvidenceLevel.STRONG_KEYWORD),
                (
                    "about" in keywords.exact or "threshold" in keywords.anywhere,
                    FindingKind.COLUMN_METADATA,
                    EvidenceLevel.STRONG_KEYWORD,
                ),
                (
                    "total" in keywords.anywhere or "summary" in keywords.prefix | keywords.suffix,
                    FindingKind.COMPUTED,
                    EvidenceLevel.STRONG_KEYWORD,
                ),
                ("maybe_maxima" in keywords.exact, FindingKind.MAXIMA, EvidenceLevel.WEAK_KEYWORD),
                (
                    "maybe_summary" in keywords.prefix | keywords.suffix,
                    FindingKind.COMPUTED,
                    EvidenceLevel.WEAK_KEYWORD,
                ),
            )
            max_evidence = (
                EvidenceLevel.WEAK_KEYWORD if _is_personal_name(context, row, caption) else EvidenceLevel.STRONG_KEYWORD
            )
            yield from (
                RuleFinding(row, kind, min(max_evidence, evidence)) for is_match, kind, evidence in cases if is_match
            )


def _select_caption_rows(context: RuleContext) -> Array:
    """Return all rows of a short table, or both ends of a long table and its other rows with a keyword."""
    rows = context.layout.rows
    if len(rows) <= MAX_EXAMINED_CAPTIONS:
        return rows
    search = CaptionSearch(_CAPTION_KEYS)
    middle_rows = rows[EDGE_ROW_COUNT:-EDGE_ROW_COUNT]
    candidates = [
        middle_rows[block][
            search.find_candidates(get_row_captions(context.classifier, context.layout, middle_rows[block]))
        ]
        for block in iter_slices(
            len(middle_rows), MAX_EXAMINED_CAPTIONS, lambda *_: context.classifier.check_cancelled()
        )
    ]
    return np.concatenate(
        [rows[:EDGE_ROW_COUNT], np.concatenate(candidates)[:MAX_EXAMINED_CAPTIONS], rows[-EDGE_ROW_COUNT:]]
    )


def _is_personal_name(context: RuleContext, row: int, caption: str) -> bool:
    """Return whether `caption` is a typical full name whose only keyword is also a name, such as `Tally Brown`."""
    if (
        "also_name" not in match_keywords(caption).anywhere
        or match_keywords(caption).exact
        or not context.layout.name_columns
    ):
        return False
    remaining_text = " ".join(word for word in split_words(caption) if "also_name" not in match_keywords(word).exact)
    return not match_keywords(remaining_text).anywhere and compute_row_features(context, row).has_typical_name


def find_unnamed_edge_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the unnamed rows at the top and bottom. If most data rows have names, the first and last do too."""
    layout = context.layout
    names = [layout.get_row_name(row) for row in layout.rows[:MAX_COMPARED_ROWS].tolist()]
    if 2 * names.count("") >= len(names):
        return
    for end in (layout.rows[:MAX_EDGE_OUTLIERS], layout.rows[::-1][:EDGE_ROW_COUNT]):
        for row in end.tolist():
            if not layout.get_row_name(row):
                yield RuleFinding(row, FindingKind.NON_DATA, EvidenceLevel.STRONG_KEYWORD, "a summary without a name")
            elif not match_keywords(layout.get_row_name(row)).anywhere:
                break


class StatisticMatch(NamedTuple):
    """A statistic of other rows that a row's values match."""

    probability: float  # that a real data row would match equally well
    statistic: str


def find_statistic_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the rows that equal a statistic of all other rows or of the group above.

    Real scores do not equal the same statistic in column after column.
    """
    matches = _match_statistic_rows(context)
    for row, (probability, statistic) in matches.items():
        features = compute_row_features(context, row)
        reason = f"the {statistic} of the other rows"
        adjacent_matches = [
            matches[neighbor]
            for neighbor in (row - 1, row + 1)
            if neighbor in matches and matches[neighbor].statistic != statistic
        ]
        joint_probability = (
            probability * features.probability * math.prod(min(1, match.probability) for match in adjacent_matches)
        )
        may_be_data = statistic in _ORDER_STATISTICS and (
            features.is_typical if row in context.keyword_findings else not features.is_outlier
        )
        if context.has_strong_keyword(row):
            yield RuleFinding(
                row,
                FindingKind.COMPUTED,
                max(EvidenceLevel.WEAK_PATTERN, EvidenceLevel.from_probability(probability)),
                reason,
            )
        elif context.has_header and not may_be_data and probability <= thresholds.CONCLUSIVE_PROBABILITY:
            yield RuleFinding(row, FindingKind.COMPUTED, EvidenceLevel.CONCLUSIVE, reason)
        elif not may_be_data or joint_probability <= thresholds.CONCLUSIVE_PROBABILITY:
            evidence = min(EvidenceLevel.STRONG_PATTERN, EvidenceLevel.from_probability(joint_probability))
            yield RuleFinding(
                row, FindingKind.COMPUTED, evidence, reason, is_tentative=evidence < EvidenceLevel.STRONG_PATTERN
            )


def _match_statistic_rows(context: RuleContext) -> dict[int, StatisticMatch]:
    """Return the best statistic match by row index.

    Rows are processed from the top, since a summary excludes the summaries above it and ends a group.
    """
    regular_rows = context.regular_rows
    outlier_rows = find_outlier_rows(context)
    last_rows = regular_rows[thresholds.SMALL_ROW_COUNT - 1 :][-thresholds.MAX_EDGE_OUTLIERS :].tolist()
    candidate_rows = {*outlier_rows, *sorted(context.keyword_findings)[-thresholds.EDGE_ROW_COUNT :]}
    keyword_rows = [row for row in context.keyword_findings if context.has_strong_keyword(row)]
    if len(regular_rows) * len(context.sampled_columns) >= thresholds.SMALL_TABLE_CELLS:
        candidate_rows = {
            row
            for row in candidate_rows
            if context.has_strong_keyword(row) or context.is_outside_regular_rows(row) or row in outlier_rows
        }
    elif last_rows:
        candidate_rows |= {int(regular_rows[0]), *last_rows}
    group_summary_rows = (
        regular_rows.tolist() if context.has_header and len(regular_rows) <= thresholds.EDGE_ROW_COUNT else []
    )
    if context.has_header and not group_summary_rows:
        group_summary_rows = _find_possible_sums(context)
        candidate_rows |= {*group_summary_rows[-thresholds.MAX_EDGE_OUTLIERS :]}
    matches: dict[int, StatisticMatch] = {}
    statistics_cache = _GroupStatisticsCache(context)
    previous_summary_row = -1
    for row in sorted({*candidate_rows, *group_summary_rows, *keyword_rows}):
        group_rows = regular_rows[
            regular_rows.searchsorted(previous_summary_row, "right") : regular_rows.searchsorted(row)
        ]
        row_matches = [statistics_cache.match_row(row, group_rows, _GROUP_STATISTICS)]
        if row in candidate_rows:
            compared_rows = regular_rows[regular_rows < row] if row in last_rows else regular_rows[regular_rows != row]
            for excluded_rows in ([], list(matches), [*matches, *outlier_rows]):
                row_matches.append(
                    statistics_cache.match_row(
                        row, compared_rows[~np.isin(compared_rows, excluded_rows)], _COMMON_STATISTICS
                    )
                )
        if best_match := _filter_plausible_match(
            context, row, min(filter(None, row_matches), default=None), row in candidate_rows
        ):
            matches[row] = best_match
        if best_match or context.has_strong_keyword(row):
            previous_summary_row = row
    return matches


def _find_possible_sums(context: RuleContext) -> list[int]:
    """Return the rows with very large values that approximate the sum of the group above, and the largest one."""
    regular_rows = context.regular_rows
    columns = sample_evenly(context.layout.columns, thresholds.SUM_COLUMNS)
    if not len(regular_rows):
        return []
    row_blocks = iter_slices(
        len(regular_rows), thresholds.MAX_EXAMINED_CAPTIONS, lambda *_: context.classifier.check_cancelled()
    )
    values = np.concatenate(
        [np.nan_to_num(context.classifier.estimate_values(regular_rows[block], columns)) for block in row_blocks]
    )
    bounds = thresholds.SUM_FACTOR * np.quantile(
        context.classifier.sample_rows(values), thresholds.SUM_QUANTILE, axis=0
    )
    values = values[:, bounds > 0]
    bounds = bounds[bounds > 0]
    if not len(outliers := np.flatnonzero(2 * (values > bounds).sum(axis=1) > len(bounds))):
        return []
    outlier_values = values[outliers]
    group_sums = np.diff(values.cumsum(axis=0)[outliers], axis=0, prepend=0) - outlier_values
    is_candidate = 2 * np.isclose(outlier_values, group_sums, rtol=thresholds.SUM_TOLERANCE).sum(axis=1) > len(bounds)
    is_candidate[(outlier_values / bounds).sum(axis=1).argmax()] = True
    rows: list[int] = regular_rows[outliers[is_candidate]].tolist()
    return rows


def _filter_plausible_match(
    context: RuleContext, row: int, match: StatisticMatch | None, is_candidate: bool
) -> StatisticMatch | None:
    """Return `match`, corrected for multiple comparisons, or None if it is probably a coincidence."""
    if match is None or row in context.keyword_findings:
        return match
    features = compute_row_features(context, row)
    nonzero_count = np.count_nonzero(drop_nan(context.get_row_values([row])))
    if (
        context.layout.name_columns
        and nonzero_count == 1 < len(context.layout.columns)
        and not features.has_unusual_caption
    ):
        return None  # a single score matches some statistic too easily
    if not is_candidate or (context.layout.name_columns and features.is_typical):
        # Among many rows, one is likely to be average.
        match = match._replace(probability=match.probability * len(context.regular_rows))
    return match if match.probability * features.probability <= thresholds.WEAK_PATTERN_PROBABILITY else None


class _GroupStatisticsCache:
    """Caches the statistics of each set of rows, which are expensive to compute in a large table."""

    def __init__(self, context: RuleContext) -> None:
        self._context = context
        self._cache = dict[int, tuple[Array, dict[str, Array]]]()

    def match_row(self, row: int, group_rows: Array, statistic_names: tuple[str, ...]) -> StatisticMatch | None:
        """Match `row` against the statistics of `group_rows`.

        A row with a caption keyword may match any statistic; other rows only those in `statistic_names`.
        """
        context = self._context
        has_keyword = row in self._context.keyword_findings
        context.classifier.check_cancelled()
        if len(group_rows) < (1 if has_keyword else 2):
            return None
        if (key := hash((group_rows.tobytes(), has_keyword or statistic_names))) not in self._cache:
            values = context.get_row_values(group_rows)
            statistics = compute_statistics(values) if has_keyword else compute_statistics(values, statistic_names)
            self._cache[key] = values[: thresholds.MAX_FREQUENCY_SAMPLE_ROWS].copy(), statistics
        return _find_best_statistic(context, row, *self._cache[key])


def _find_best_statistic(
    context: RuleContext, row: int, group_values: Array, candidates: Mapping[str, Array]
) -> StatisticMatch | None:
    """Return the statistic in `candidates` that matches most values of `row`, or None if too few match."""
    row_values = context.get_row_values([row])[0]
    is_comparable = ~np.isnan(row_values) & ~np.isnan(group_values).all(axis=0)
    row_values = row_values[is_comparable]
    group_values = group_values[:, is_comparable]
    # A row of zeros always equals the minimum, so it needs a strong keyword.
    if not len(row_values) or not (row_values.any() or context.has_strong_keyword(row)):
        return None
    hits_by_statistic = {
        name: compare_rounded(row_values, values[is_comparable]) for name, values in candidates.items()
    }
    name = max(hits_by_statistic, key=lambda name: int(hits_by_statistic[name].sum()))
    hits = hits_by_statistic[name]
    resolution = compute_resolution(row_values)
    # In a constant column, such as one of maxima, every row equals the mean.
    is_constant = ((group_values == row_values) | np.isnan(group_values)).all(axis=0)
    if (hits if is_constant.all() or name in _ORDER_STATISTICS else hits[~is_constant]).mean() < (
        thresholds.MAJORITY_FRACTION if context.has_strong_keyword(row) else thresholds.SUPERMAJORITY_FRACTION
    ):
        return None
    if name in _ORDER_STATISTICS and (group_values == row_values).all(axis=1).any():
        return StatisticMatch(thresholds.TIE_PROBABILITY, name)
    spread = np.fmax(row_values, np.fmax.reduce(group_values)) - np.fmin(row_values, np.fmin.reduce(group_values))
    hit_probabilities = np.maximum(
        resolution / np.maximum(resolution, spread), (abs(group_values - row_values) < resolution / 2).mean(axis=0)
    )
    combination_count = math.comb(len(row_values), int(hits.sum()))
    return StatisticMatch(len(_COMMON_STATISTICS) * combination_count * float(hit_probabilities[hits].prod()), name)


def confirm_edge_captions(context: RuleContext) -> Iterator[RuleFinding]:
    """Confirm strong caption keywords outside the data rows, where they are more reliable than between them."""
    for row, keyword_finding in context.keyword_findings.items():
        if (
            context.has_strong_keyword(row)
            and keyword_finding.kind is not FindingKind.NON_DATA
            and context.is_outside_regular_rows(row)
        ):
            has_weight_values = (
                keyword_finding.kind is FindingKind.WEIGHTS
                and not np.isin(drop_nan(context.get_row_values([row])), (0, 1)).all()
            )
            resembles_data = bool(context.layout.name_columns) and compute_row_features(context, row).is_typical
            yield RuleFinding(
                row,
                keyword_finding.kind,
                EvidenceLevel.CONSISTENT,
                is_tentative=resembles_data or not has_weight_values,
            )


def find_rows_below_summary(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the few rows below a summary row. A list of people does not resume briefly after its totals."""
    regular_rows = context.regular_rows
    summary_rows = [
        row
        for row, keyword_finding in context.keyword_findings.items()
        if context.has_strong_keyword(row) and keyword_finding.kind is FindingKind.COMPUTED
    ]
    first_summary_row = min((row for row in summary_rows if len(regular_rows) and row > regular_rows[0]), default=None)
    if first_summary_row is not None and (regular_rows > first_summary_row).sum() < min(
        thresholds.MAX_EDGE_OUTLIERS + 1, len(regular_rows) / 2
    ):
        for row in context.layout.rows[context.layout.rows > first_summary_row][: thresholds.EDGE_ROW_COUNT].tolist():
            if not context.has_strong_keyword(row):
                yield RuleFinding(
                    row,
                    FindingKind.COMPUTED,
                    EvidenceLevel.STRONG_PATTERN,
                    "part of the summary above",
                    is_tentative=True,
                )
