"""Builds the scores that both questions use: students by subjects, or by categories if the table has any."""

import math
from collections.abc import Sequence
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.domain.solution import ScaledMatrix
from engine.problems.weights.categories import (
    CATEGORIES_SETTING,
    CATEGORY_NOUN,
    DROP_LOWEST_SETTING,
    get_categories,
    get_category_names,
    get_drop_counts,
    has_categories,
)
from engine.problems.weights.missing_scores import (
    MAX_LISTED_STUDENTS,
    MISSING_SCORES_SETTING,
    UnrankedReason,
    describe_unranked,
    get_nonempty_mask,
    resolve_missing_scores,
)
from engine.problems.weights.scaling import (
    LOWER_IS_BETTER_SETTING,
    MAX_FACTOR_BITS,
    OUT_OF_SETTING,
    SCALE_SETTING,
    ScorePoints,
    compute_points,
    describe_excess,
    describe_scale,
    find_empty_subjects,
    find_excess_scores,
    find_extremes,
    get_extra_credit_mask,
    impute_row_means,
    scale_scores,
    validate_extra_credit,
)
from engine.table.cells import ANNOTATED_BLANK, Array, compute_max_abs, select_integer_dtype
from engine.table.data import COLUMNS
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import Noun, format_count, format_list

MAX_SCORE_BITS = 10_000  # of one score over the common denominator
MAX_MATRIX_BITS = 1 << 32  # of all scores together
_CACHE_KEY_SETTINGS = (
    SCALE_SETTING,
    OUT_OF_SETTING,
    LOWER_IS_BETTER_SETTING,
    MISSING_SCORES_SETTING,
    CATEGORIES_SETTING,
    DROP_LOWEST_SETTING,
)

# Holds only the latest entry, so that moving a weight slider does not recompute the category scores.
_grouped_scores_cache: dict[object, _GroupedScores] = {}


class ScoreStatus(StrEnum):
    """How one subject's score enters a total. The values are phrases for explanations."""

    COUNTED = "counted"
    DROPPED = "dropped"
    EXCUSED = "uncounted"
    EXTRA_CREDIT = "extra credit"


class ScoreTerm(NamedTuple):
    """One subject's term in a score: points on the percent scale with categories, otherwise a scaled score out of 1."""

    column: int
    status: ScoreStatus
    earned: Fraction
    possible: Fraction


class CategoryScores(NamedTuple):
    """Each student's points in one category. `possible` is 0 where no score counts."""

    earned: Array
    possible: Array
    is_counted: Array  # by student and subject; False for extra credit


class _GroupedScores(NamedTuple):
    """The scores by student and category, with the points that they were computed from."""

    scores: Array
    unit: Fraction
    points: ScorePoints
    category_scores: list[CategoryScores]
    is_empty: Array  # by student and category: no score counts


def compute_category_scores(
    earned: Array, possible: Array, is_excused: Array, drop_count: int, progress: ProgressCallback
) -> CategoryScores:
    """Sum each student's points in one category, dropping the `drop_count` scores that maximize earned / possible.

    The subjects to drop are not always the lowest percentages. A choice beats the score q exactly if its sum of
    earned − q · possible is above 0. So keep the subjects in which that is largest, take their score as the new q, and
    repeat until it stops increasing (Dinkelbach's method). A mean is the case in which 1 is possible in every subject.

    `earned` and `is_excused` are by student and subject. `possible` is by subject, and is 0 for extra credit.
    """
    subject_count = len(possible)
    # Either sum is at most `subject_count` times its largest term, and a gain is a difference of two products.
    max_gain = 2 * subject_count**2 * (compute_max_abs(earned) + 1) * compute_max_abs(possible) + 1
    dtype = np.result_type(np.int64, select_integer_dtype(max_gain))
    earned = earned.astype(dtype) * ~is_excused
    possible = possible.astype(dtype)
    is_extra_credit = possible == 0
    is_eligible = ~is_excused & ~is_extra_credit
    extra_points = earned[:, is_extra_credit].sum(axis=1, dtype=dtype)

    def sum_points(is_counted: Array) -> CategoryScores:
        return CategoryScores(
            extra_points + (earned * is_counted).sum(axis=1), (possible * is_counted).sum(axis=1), is_counted
        )

    def select_best_subjects(estimate: CategoryScores) -> CategoryScores:
        gains = earned * estimate.possible[:, None] - possible * estimate.earned[:, None]
        gains[~is_eligible] = gains.min() - 1
        ranks = np.argsort(-gains, axis=1, kind="stable").argsort(axis=1)
        retained_counts = np.maximum(1, is_eligible.sum(axis=1, keepdims=True) - drop_count)
        return sum_points(is_eligible & (ranks < retained_counts))

    progress(0.0)
    if not drop_count:
        return sum_points(is_eligible)
    current = select_best_subjects(sum_points(is_eligible))
    while True:
        progress(0.0)
        candidate = select_best_subjects(current)
        if not (candidate.earned * current.possible > current.earned * candidate.possible).any():
            return current
        current = candidate


def compute_max_denominator_bits(score_count: int) -> int:
    """Return the maximum bit length of the common denominator of `score_count` scores."""
    return min(MAX_SCORE_BITS, max(MAX_FACTOR_BITS, MAX_MATRIX_BITS // score_count))


def _to_common_denominator(numerators: Array, denominators: Array) -> tuple[Array, int]:
    """Return the fractions' numerators over their least common denominator, and that denominator."""
    divisors = np.gcd(numerators, denominators)
    numerators = numerators // divisors
    denominators = denominators // divisors
    max_bits = compute_max_denominator_bits(numerators.size)
    common_denominator = 1
    for denominator in set(denominators.ravel().tolist()):
        common_denominator = math.lcm(common_denominator, denominator)
        if common_denominator.bit_length() > max_bits:
            raise InputError(
                "The categories have too many different totals of points possible to compare exactly: their common "
                f"multiple is past the limit of 10^{max_bits * 3 // 10}. Round the “Out of”, or drop fewer scores.",
                code="category-denominator-too-large",
                fields={"max_bits": max_bits},
            )
    # No score exceeds its numerator times `common_denominator`. Twice that bounds a difference.
    dtype = np.result_type(np.int64, select_integer_dtype(2 * (compute_max_abs(numerators) + 1) * common_denominator))
    return numerators.astype(dtype) * (common_denominator // denominators.astype(dtype)), common_denominator


class ScoreMatrix:
    """Scaled scores, where student i's score in column k is `scores[i, k] * unit`.

    A column is a subject, or a category if the table has any. Unranked students have no row; `get_source_row` maps
    a student to the table's row. An uncounted score is 0 until `fill_with_means` replaces it, and an inactive column
    is always 0.

    Widen the scores before any arithmetic: a narrow dtype holds only them. int64 also holds any difference of two.
    """

    def __init__(
        self,
        matrix: ScaledMatrix,
        scale: str,
        progress: ProgressCallback = ignore_progress,
        max_bits: int = MAX_FACTOR_BITS,
        ignored_columns: Sequence[int] = (),
    ) -> None:
        """Convert `matrix` to `scale`. The subjects in `ignored_columns` do not count, and so need no maximum."""
        self.matrix = matrix
        self.table = matrix.table
        self.scale = scale
        self.has_categories = has_categories(self.table)
        self._categories = get_categories(self.table) if self.has_categories else []
        self._category_names = get_category_names(self._categories, matrix.get_column_name)
        # Instances with equal keys have the same scores.
        self.cache_key = (
            self.table.cells,
            scale,
            tuple(ignored_columns),
            *(self.table.settings.get(setting.key) for setting in _CACHE_KEY_SETTINGS),
        )
        self._notes: list[str] = []
        validate_extra_credit(matrix, self._categories, scale)
        masks = resolve_missing_scores(matrix, ignored_columns)
        self._masks = masks
        self._zeroed_mask = masks.missing if MISSING_SCORES_SETTING.get_value(self.table) == "zero" else None
        self._mask_rows = np.arange(len(masks.retained_rows))  # each student's row index in `_masks`
        self.source_rows = masks.retained_rows
        self.unranked = {reason: rows for reason, rows in masks.unranked.items() if len(rows)}
        self.column_count = len(self._categories) or matrix.column_count
        self.imputed_mask = masks.missing  # the scores that depend on `MISSING_SCORES_SETTING`
        if self.has_categories:
            self.drop_counts = get_drop_counts(self.table, self._category_names)
            self._grouped = _grouped_scores_cache.get(self.cache_key) or self._compute_grouped_scores(progress)
            self.scores = self._grouped.scores
            self.unit = self._grouped.unit
            self.imputed_mask = self._find_imputed_categories()
            uncounted = get_nonempty_mask(self._grouped.is_empty)
        else:
            if any(DROP_LOWEST_SETTING.get_displayed_texts(self.table)):
                self._notes.append(f"No score is dropped, since “{DROP_LOWEST_SETTING.label}” needs categories.")
            self.scores, self.unit, uncounted = self._scale_subjects(max_bits)
        # A column is active if it counts for some student. `uncounted` marks cells of active columns only.
        self.is_active: Array = np.ones(self.column_count, bool) if uncounted is None else ~uncounted.all(axis=0)
        self.uncounted = None if uncounted is None else get_nonempty_mask(uncounted & self.is_active)
        self._excess_mask = find_excess_scores(matrix)

    @property
    def row_count(self) -> int:
        """The number of ranked students."""
        return len(self.source_rows)

    def exclude_students(self, mask: Array, reason: UnrankedReason) -> None:
        """Make the students in `mask` unranked, and renumber the others."""
        self.unranked[reason] = self.source_rows[mask]
        self.source_rows = self.source_rows[~mask]
        self._mask_rows = self._mask_rows[~mask]
        self.scores = self.scores[~mask]
        self.imputed_mask = None if self.imputed_mask is None else get_nonempty_mask(self.imputed_mask[~mask])
        self.uncounted = None if self.uncounted is None else get_nonempty_mask(self.uncounted[~mask])

    def fill_with_means(self) -> None:
        """Replace each uncounted score with the mean of that student's counted scores."""
        if self.uncounted is None:
            return
        filled_scores, self.unit = impute_row_means(
            self.matrix, self.scores[:, self.is_active], self.unit, self.uncounted[:, self.is_active]
        )
        self.scores = np.zeros(self.scores.shape, filled_scores.dtype)
        self.scores[:, self.is_active] = filled_scores

    def is_uncounted(self, student: int, column: int) -> bool:
        """Return whether `column` is active but does not count for `student`."""
        return self.uncounted is not None and bool(self.uncounted[student, column])

    def get_noun(self, axis: int) -> Noun:
        """Return the user's noun for a row or a column, or "category" if the columns are categories."""
        return CATEGORY_NOUN if self.has_categories and axis == COLUMNS else self.matrix.get_noun(axis)

    def get_source_row(self, student: int) -> int:
        """Return the index of the table row of `student`."""
        return int(self.source_rows[student])

    def get_source_columns(self, column: int) -> tuple[int, ...]:
        """Return the indices of the table columns that `column` combines."""
        return self._categories[column].columns if self.has_categories else (column,)

    def get_row_name(self, student: int) -> str:
        """Return the display name of `student`."""
        return self.matrix.get_row_name(self.get_source_row(student))

    def get_column_name(self, column: int) -> str:
        """Return the display name of a subject or category."""
        return self._category_names[column] if self.has_categories else self.matrix.get_column_name(column)

    def get_column_names(self) -> list[str]:
        """Return the display names of all subjects or categories."""
        return list(map(self.get_column_name, range(self.column_count)))

    def get_score(self, student: int, column: int) -> Fraction:
        """Return the exact scaled score, with `unit` applied."""
        return int(self.scores[student, column]) * self.unit

    def get_terms(self, student: int, column: int) -> list[ScoreTerm]:
        """Return the terms of the score of `student` in `column`, one for each source column."""
        if not self.has_categories:
            if self.is_active[column] and not self.is_uncounted(student, column):
                status = ScoreStatus.COUNTED
            elif self._extra_credit_mask[column]:
                status = ScoreStatus.EXTRA_CREDIT
            else:
                status = ScoreStatus.EXCUSED
            return [ScoreTerm(column, status, self.get_score(student, column), Fraction(1))]
        row = self._mask_rows[student]
        points = self._grouped.points
        uncounted = self._masks.uncounted
        counted_mask = self._grouped.category_scores[column].is_counted[row]
        terms = []
        for subject, is_counted in zip(self.get_source_columns(column), counted_mask, strict=True):
            earned = int(points.earned[row, subject]) * points.earned_unit
            possible = int(points.possible[subject]) * points.possible_unit
            if uncounted is not None and uncounted[row, subject]:
                status = ScoreStatus.EXCUSED
                earned = Fraction(0)
            elif is_counted:
                status = ScoreStatus.COUNTED
            else:
                status = ScoreStatus.DROPPED if possible else ScoreStatus.EXTRA_CREDIT
            terms.append(ScoreTerm(subject, status, earned, possible))
        return terms

    @cached_property
    def _extra_credit_mask(self) -> Array:
        """A mask of the extra-credit subjects that add to the overall total, since there are no categories."""
        mask = get_extra_credit_mask(self.table) & (self.scale == "percent" and not self.has_categories)
        return mask if self._masks.uncounted is None else mask & ~self._masks.uncounted.all(axis=0)

    def _build_counted_matrix(self) -> ScaledMatrix:
        """Return the matrix without the excluded students, and blank only where a score is uncounted.

        Where lower is better, a score that counts as zero gets its subject's maximum. See `_apply_zeros` for percent.
        """
        matrix = self.matrix
        if matrix.blank_mask is None:
            return matrix.with_values(matrix.values, self._masks.uncounted)
        values = matrix.values[self._masks.retained_rows]
        is_lower_better = LOWER_IS_BETTER_SETTING.get_mask(self.table)
        if self._zeroed_mask is not None and is_lower_better.any():
            _, maxima = find_extremes(matrix)
            values = np.where(self._zeroed_mask & is_lower_better, np.array(maxima, values.dtype), values)
        return matrix.with_values(values, self._masks.uncounted)

    def _apply_zeros(self, scores: Array) -> Array:
        """Set to 0 the uncounted scores, and on the percent scale those that count as zero, in either direction."""
        if self._zeroed_mask is not None and self.scale == "percent":
            scores = scores * ~self._zeroed_mask
        return scores if self._masks.uncounted is None else scores * ~self._masks.uncounted

    def _compute_points(self) -> tuple[ScorePoints, Array]:
        """Return the points, and the mask of uncounted cells."""
        points = compute_points(self._build_counted_matrix(), self.scale)
        points = points._replace(earned=self._apply_zeros(points.earned))
        uncounted = self._masks.uncounted
        return points, np.zeros(points.earned.shape, bool) if uncounted is None else uncounted

    def _scale_subjects(self, max_bits: int) -> tuple[Array, Fraction, Array | None]:
        """Return the scores, their unit and the mask of uncounted cells, for a table without categories."""
        if not self._extra_credit_mask.any():
            scores, unit = scale_scores(self._build_counted_matrix(), self.scale, max_bits)
            return self._apply_zeros(scores), unit, self._masks.uncounted
        # Each counted percentage grows by extra points / points possible, so weights by maxima give earned / possible.
        points, uncounted = self._compute_points()
        uncounted = uncounted | self._extra_credit_mask
        earned = points.earned.astype(object)
        maxima = points.possible.astype(object)
        extra_points = earned[:, self._extra_credit_mask].sum(axis=1, keepdims=True)
        possible = (maxima * ~uncounted).sum(axis=1, keepdims=True)
        numerators = (earned * possible + extra_points * maxima) * ~uncounted
        scores, denominator = _to_common_denominator(numerators, np.where(uncounted, 1, maxima * possible))
        return scores, Fraction(100, denominator), uncounted

    def _compute_grouped_scores(self, progress: ProgressCallback) -> _GroupedScores:
        """Compute the scores by category, and replace the cache entry with them."""
        points, uncounted = self._compute_points()
        category_scores = []
        for category, drop_count in enumerate(self.drop_counts):
            columns = list(self.get_source_columns(category))
            step_progress = scale_progress(progress, category / self.column_count, (category + 1) / self.column_count)
            category_scores.append(
                compute_category_scores(
                    points.earned[:, columns],
                    points.possible[columns],
                    uncounted[:, columns],
                    drop_count,
                    step_progress,
                )
            )
        earned = np.stack([sums.earned for sums in category_scores], axis=1)
        possible = np.stack([sums.possible for sums in category_scores], axis=1)
        is_empty = possible == 0
        scores, denominator = _to_common_denominator(earned * ~is_empty, np.where(is_empty, 1, possible))
        unit = (100 if self.scale == "percent" else 1) * points.earned_unit / points.possible_unit / denominator
        grouped = _GroupedScores(scores, unit, points, category_scores, is_empty)
        _grouped_scores_cache.clear()
        _grouped_scores_cache[self.cache_key] = grouped
        return grouped

    def _find_imputed_categories(self) -> Array | None:
        """Return a mask of the category scores that count a missing score or are empty with one, or None."""
        missing = self._masks.missing
        if missing is None:
            return None
        is_imputed = np.zeros_like(self._grouped.is_empty)
        for category, sums in enumerate(self._grouped.category_scores):
            affects_score = sums.is_counted | self._grouped.is_empty[:, [category]]
            is_imputed[:, category] = (missing[:, list(self.get_source_columns(category))] & affects_score).any(axis=1)
        return get_nonempty_mask(is_imputed)

    def get_notes(self) -> list[str]:
        """Return the notes on unranked students, missing scores, empty subjects, extra credit and excess scores."""
        notes = [describe_unranked(self.matrix, reason, rows) for reason, rows in self.unranked.items()]
        if self._zeroed_mask is not None:
            count_text = format_count(int(self._zeroed_mask.sum()), "missing score")
            notes.append(f"{count_text} counted as {self._describe_zero()}.")
        if (uncounted := self._masks.uncounted) is not None:
            is_empty = find_empty_subjects(self.table.cells) & uncounted.all(axis=0)
            if is_empty.any():
                verb = "it does" if is_empty.sum() == 1 else "they do"
                notes.append(f"Nobody has a score in {self._format_subjects(is_empty)}, so {verb} not count.")
        if self._extra_credit_mask.any():
            names = self._format_subjects(self._extra_credit_mask)
            notes.append(f"Extra credit, added to the points earned: {names}.")
        if self._excess_mask.any():
            names = self._format_subjects(self._excess_mask.any(axis=0))
            effect = ", and count as over 100%" if self.scale == "percent" else ""
            notes.append(f"Some scores in {names} are above the “Out of”{effect}.")
        return [*notes, *self._notes]

    def get_warnings(self) -> list[str]:
        """Return a warning that names the first score above its maximum, if there is one."""
        excess_count = int(np.count_nonzero(self._excess_mask))
        if not excess_count:
            return []
        row, column = divmod(int(self._excess_mask.argmax()), self.matrix.column_count)
        conflict = describe_excess(OUT_OF_SETTING.get_values(self.table)[column], self.matrix.get_text(row, column))
        warning = f"{self.matrix.schema.describe_cell(self.table, row, column)}: {conflict}"
        if excess_count > 1:
            warning += f" {format_count(excess_count - 1, 'more score is', 'more scores are')} above a maximum."
        return [warning]

    def _format_subjects(self, column_mask: Array) -> str:
        columns = np.flatnonzero(column_mask).tolist()
        names = [self.matrix.get_column_name(column) for column in columns[:MAX_LISTED_STUDENTS]]
        return format_list(names, len(columns))

    def _describe_zero(self) -> str:
        """Return the phrase for what a missing score counts as in the mode "zero"."""
        if self._zeroed_mask is not None and (self._zeroed_mask & LOWER_IS_BETTER_SETTING.get_mask(self.table)).any():
            return "0, or as the worst score where lower is better"
        return "0"

    def describe_settings(self, uncounted_rule: str) -> str:
        """Describe how the scores were computed. `uncounted_rule` is the question's sentence on uncounted scores."""
        sentences = [describe_scale(self.matrix, self.scale)]
        if self.has_categories:
            drops = [
                f"{count:,} in {self.get_column_name(category)}"
                for category, count in enumerate(self.drop_counts)
                if count
            ]
            if drops:
                sentences.append(f"The scores that hurt most are dropped: {format_list(drops)}.")
        excused_count = int(np.count_nonzero(self.table.cells.decimal_places[self.source_rows] == ANNOTATED_BLANK))
        if excused_count:
            sentences.append(f"{format_count(excused_count, 'score is', 'scores are')} excused or not assigned.")
        if self._zeroed_mask is not None:
            phrase = format_count(int(self._zeroed_mask.sum()), "missing score counts", "missing scores count")
            sentences.append(f"{phrase} as {self._describe_zero()}.")
        elif self._masks.missing is not None:
            phrase = format_count(int(self._masks.missing.sum()), "missing score is", "missing scores are")
            sentences.append(f"{phrase} uncounted.")
        if self.uncounted is not None:
            sentences.append(uncounted_rule)
        return " ".join(sentences)
