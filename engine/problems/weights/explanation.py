"""Explains each minimum weight through its critical pair: two students whose totals cross at that weight.

The *rival subject* is the one in which the pair's lower student leads the higher by the most. The *witness* is the
tuple (lower student, higher student, rival subject).
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, override

import numpy as np

from engine.domain.explanation import CellHighlight, Explainer, Explanation, SettingsSuggestion
from engine.problems.weights.formatting import format_number
from engine.problems.weights.modular import MODULUS
from engine.problems.weights.scaling import (
    LOWER_IS_BETTER_SETTING,
    OUT_OF_SETTING,
    SCALE_SETTING,
    get_extra_credit_mask,
)
from engine.problems.weights.score_matrix import ScoreMatrix
from engine.problems.weights.solution import WeightsSolution, format_percent_rounded_up
from engine.problems.weights.solver import argmax_ratio
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.text import capitalize_first, format_count, format_list, truncate_name

MAX_BARS = 24  # with more subjects, the chart is a histogram
HISTOGRAM_BIN_COUNT = 20
HIGH_WEIGHT_THRESHOLD = Fraction(9, 10)  # if every subject needs at least this weight, the headline gives the reason


def create_highlighter(
    score_matrix: ScoreMatrix, students: Collection[int], *subjects: int
) -> Callable[[int, int], CellHighlight]:
    """Return a function that maps a table row and column to its highlight.

    The scores of `students` are involved, and decisive in `subjects`. If `students` is empty, the whole columns of
    `subjects` are involved.
    """
    rows = set(map(score_matrix.get_source_row, students))
    columns = {column for subject in subjects for column in score_matrix.get_source_columns(subject)}

    def get_highlight(row: int, column: int) -> CellHighlight:
        if not rows:
            return CellHighlight.INVOLVED if column in columns else CellHighlight.UNINVOLVED
        if row not in rows:
            return CellHighlight.UNINVOLVED
        return CellHighlight.DECISIVE if column in columns else CellHighlight.INVOLVED

    return get_highlight


class WeightedTotalLine(NamedTuple):
    """A student's total as the subject's weight goes from 0 to 1, with the remaining weight on the rival subject."""

    student_name: str
    start_total: Fraction
    end_total: Fraction

    def compute_total(self, weight: Fraction) -> Fraction:
        """Interpolate the total at the subject's `weight`."""
        return self.start_total + (self.end_total - self.start_total) * weight


@dataclass(frozen=True, eq=False)
class SubjectExplanation(Explanation):
    """The explanation of one subject's minimum weight, with the chart data of its critical pair."""

    subject_name: str
    rival_name: str
    weight: Fraction
    percent_text: str
    lines: tuple[WeightedTotalLine, WeightedTotalLine] | None  # of the lower and the higher student

    def describe_totals(self, percent: int) -> str:
        """Return a sentence with the pair's totals, and whether the order holds, at a weight of `percent`."""
        weight = Fraction(percent, 100)
        totals = [
            f"{line.student_name} totals {format_number(line.compute_total(weight))}" for line in self.lines or ()
        ]
        verdict = "is wrong" if weight < self.weight else "holds"
        return f"At a weight of {percent}%, the order {verdict}{': ' if totals else ''}{format_list(totals)}."


class WeightsChartData(NamedTuple):
    """A bar for each subject or, with more than MAX_BARS subjects, a histogram of their minimum weights."""

    names: list[str]
    heights: Array
    descriptions: list[str]
    subject_bar_indices: Array  # each subject's bar
    aggregation_note: str


def _format_min_weight(weight: Fraction) -> str:
    """Format `weight` as a percentage rounded up, as in the answer list, but without trailing zeros."""
    return format_percent_rounded_up(weight).rstrip("0").rstrip(".") + "%"


class WeightsExplainer(Explainer):
    """Builds the headline, the chart data and the per-subject explanations of a `WeightsSolution`."""

    def __init__(self, solution: WeightsSolution) -> None:
        self.solution = solution
        self.score_matrix = solution.score_matrix
        self._row_noun = self.score_matrix.get_noun(ROWS)
        self._column_noun = self.score_matrix.get_noun(COLUMNS)
        self.initial_answer_index = argmax_ratio(solution.critical_pairs.lead, solution.critical_pairs.gap)
        self.warnings = self.score_matrix.get_warnings()
        self.headline = self._build_headline(self.initial_answer_index, self._find_min_weight_subject())
        self.chart_data = self._build_chart_data()
        self.suggestion = self._suggest_percent_scale()

    def _find_min_weight_subject(self) -> int:
        """Return an active subject with the smallest minimum weight."""
        active_subjects = np.flatnonzero(self.score_matrix.is_active)
        leads = self.solution.critical_pairs.lead[active_subjects]
        gaps = self.solution.critical_pairs.gap[active_subjects]
        index = argmax_ratio(gaps, leads) if leads.all() else (leads == 0).argmax()
        return int(active_subjects[index])

    def _suggest_percent_scale(self) -> SettingsSuggestion | None:
        """Suggest the percent scale where only this question defaults to raw points, although the maxima differ."""
        table = self.score_matrix.table
        if self.solution.scale != "raw" or SCALE_SETTING.key in table.settings:
            return None
        maxima = set(OUT_OF_SETTING.get_values(table))
        if len(maxima) < 2 or "" in maxima or get_extra_credit_mask(table).any():
            return None
        return SettingsSuggestion(
            f"The least weights are on raw points, but the {self._column_noun.plural} have different maximum scores.",
            f"Use percentages of “{OUT_OF_SETTING.label}”",
            {SCALE_SETTING.key: "percent"},
        )

    def _format_subject_name(self, subject: int) -> str:
        return truncate_name(self.score_matrix.get_column_name(subject))

    def _format_student_name(self, student: int) -> str:
        return truncate_name(self.score_matrix.get_row_name(student))

    def _build_headline(self, max_subject: int, min_subject: int) -> str:
        """Summarize the results, given the subjects that need the largest and the smallest weight."""
        max_weight = self.solution.get_min_weight(max_subject)
        min_weight = self.solution.get_min_weight(min_subject)
        if not max_weight:
            return f"No {self._column_noun} needs any weight: each keeps its order whatever the weights are."
        max_text = _format_min_weight(max_weight)
        if max_weight == min_weight:
            scope = "" if self.score_matrix.is_active.all() else " with scores"
            return f"Every {self._column_noun}{scope} needs a weight of {max_text} to keep its order."
        max_names, max_count = self._format_tied_subjects(max_subject)
        min_names, _ = self._format_tied_subjects(min_subject)
        verb = "need" if max_count > 1 else "needs"
        pronoun = "their" if max_count > 1 else "its"
        text = (
            f"{max_names} {verb} the most weight to keep {pronoun} order, {max_text}, "
            f"and {min_names} the least, {_format_min_weight(min_weight)}."
        )
        if min_weight >= HIGH_WEIGHT_THRESHOLD:
            text += (
                f" All are high, since it takes only two {self._row_noun.plural} who are close in one "
                f"{self._column_noun} and far apart in another."
            )
        return text

    def _format_tied_subjects(self, subject: int) -> tuple[str, int]:
        """Return the names of the active subjects with exactly the minimum weight of `subject`, and their count."""
        weight = self.solution.get_min_weight(subject)
        float_weights = self.solution.compute_float_weights()
        candidates = np.flatnonzero((abs(float_weights - float_weights[subject]) < 1e-12) & self.score_matrix.is_active)
        leads = self.solution.critical_pairs.lead[candidates].astype(object)
        gaps = self.solution.critical_pairs.gap[candidates].astype(object)
        tied_subjects = candidates[leads * weight.denominator == (leads + gaps) * weight.numerator]
        names = list(map(self._format_subject_name, tied_subjects[:3].tolist()))
        return format_list(names, len(tied_subjects), max_items=3), len(tied_subjects)

    def get_score(self, student: int, subject: int) -> Fraction:
        """Return the exact scaled score of `student` in `subject`."""
        return self.score_matrix.get_score(student, subject)

    @override
    def get_reason(self, answer: int) -> str:
        """State the minimum weight of the subject `answer`, and the critical pair that requires it, if any."""
        subject_name = self._format_subject_name(answer)
        witness = self.solution.get_witness(answer)
        weight = self.solution.get_min_weight(answer)
        if not self.score_matrix.is_active[answer]:
            return f"{subject_name} needs no weight: nobody has a score that counts in it."
        if witness is None:
            return (
                f"{subject_name} needs no weight: nobody who is behind another {self._row_noun} in it is ahead in "
                f"another {self._column_noun}."
            )
        lower, higher, rival = witness
        higher_name = self._format_student_name(higher)
        lower_name = self._format_student_name(lower)
        rival_name = self._format_subject_name(rival)
        is_exact = Fraction(format_percent_rounded_up(weight)) == 100 * weight
        fraction_text = str(weight) if is_exact else f"{weight}, rounded up"
        return (
            f"{subject_name} needs a weight of {_format_min_weight(weight)} ({fraction_text}). "
            f"{higher_name} is {self._format_gap(higher, lower, answer)} ahead of {lower_name} in {subject_name} "
            f"({self._format_score_pair(higher, lower, answer)}), but {self._format_gap(lower, higher, rival)} behind "
            f"in {rival_name} ({self._format_score_pair(higher, lower, rival)}). With less weight on {subject_name} "
            f"and all the rest on {rival_name}, {lower_name} ranks higher. No other pair needs more."
        ) + self._describe_uncounted((higher, lower), (answer, rival))

    def _describe_uncounted(self, students: tuple[int, int], subjects: tuple[int, int]) -> str:
        return "".join(
            f" {self._format_subject_name(subject)} is uncounted for {self._format_student_name(student)}, "
            "and gets the mean of the others."
            for student in students
            for subject in subjects
            if self.score_matrix.is_uncounted(student, subject)
        )

    def _format_gap(self, leading_student: int, trailing_student: int, subject: int) -> str:
        gap = self.get_score(leading_student, subject) - self.get_score(trailing_student, subject)
        unit = "percentage point" if self.solution.scale == "percent" else "point"
        return f"{format_number(gap)} {unit}{'' if gap == 1 else 's'}"

    def _format_score_pair(self, first_student: int, second_student: int, subject: int) -> str:
        """Format two scores as in "8 to 5". Raw points negated for "lower is better" get their sign back."""
        scale = self.solution.scale
        lower_is_better = LOWER_IS_BETTER_SETTING.get_values(self.score_matrix.table)
        columns = self.score_matrix.get_source_columns(subject)
        sign = -1 if scale == "raw" and all(lower_is_better[column] for column in columns) else 1
        unit = "%" if scale == "percent" else ""
        return " to ".join(
            format_number(sign * self.get_score(student, subject)) + unit for student in (first_student, second_student)
        )

    @override
    def explain_answer(self, answer: int) -> SubjectExplanation:
        """Explain the subject `answer` with the weighted totals of its critical pair, if it has one."""
        weight = self.solution.get_min_weight(answer)
        witness = self.solution.get_witness(answer)
        students = witness[:2] if witness else ()
        rival = witness[2] if witness else answer
        column = self.score_matrix.get_source_columns(answer)[0]
        lines = []
        linked_cells = []
        for student in students:
            name = self._format_student_name(student)
            lines.append(WeightedTotalLine(name, self.get_score(student, rival), self.get_score(student, answer)))
            linked_cells.append((name, self.score_matrix.get_source_row(student), column))
        return SubjectExplanation(
            answer,
            self.get_reason(answer),
            create_highlighter(self.score_matrix, students, answer, rival),
            linked_cells,
            subject_name=self._format_subject_name(answer),
            rival_name=self._format_subject_name(rival),
            weight=weight,
            percent_text=format_percent_rounded_up(weight),
            lines=(lines[0], lines[1]) if lines else None,
        )

    def _build_chart_data(self) -> WeightsChartData:
        solution = self.solution
        percents = 100 * solution.compute_float_weights()
        if solution.answer_count > MAX_BARS:
            return self._build_histogram(percents)
        subjects = range(solution.answer_count)
        has_names = self.score_matrix.table.column_names or self.score_matrix.has_categories
        names = [self.score_matrix.get_column_name(subject) if has_names else str(subject + 1) for subject in subjects]
        descriptions = [
            f"{self._format_subject_name(subject)} needs a weight of "
            f"{_format_min_weight(solution.get_min_weight(subject))}"
            for subject in subjects
        ]
        return WeightsChartData(names, percents, descriptions, np.arange(solution.answer_count), "")

    def _build_histogram(self, percents: Array) -> WeightsChartData:
        min_percent = float(percents.min())
        bin_width = max(float(percents.max()) - min_percent, 1e-9) / HISTOGRAM_BIN_COUNT
        bin_indices = np.minimum(((percents - min_percent) / bin_width).astype(int), HISTOGRAM_BIN_COUNT - 1)
        counts = np.bincount(bin_indices, minlength=HISTOGRAM_BIN_COUNT)
        decimal_places = max(0, 1 - int(np.floor(np.log10(bin_width))))
        edges = [f"{min_percent + index * bin_width:.{decimal_places}f}%" for index in range(HISTOGRAM_BIN_COUNT + 1)]
        descriptions = [
            f"{format_count(count, self._column_noun)} from {edges[index]} to {edges[index + 1]}"
            for index, count in enumerate(counts.tolist())
        ]
        aggregation_note = f"Each bar counts the {self._column_noun.plural} whose least weight is in its range."
        return WeightsChartData(edges[:-1], counts, descriptions, bin_indices, aggregation_note)

    @override
    def get_background_paragraphs(self) -> list[str]:
        text = (
            f"{capitalize_first(self._column_noun.with_indefinite_article)} keeps its order if nobody ranks above "
            f"{self._row_noun.with_indefinite_article} who did better in it. With its least weight or more, that holds "
            f"however the other {self._column_noun.plural} share the rest. A smaller weight may still do for some ways "
            "of sharing it. Percentages are rounded up, so the one shown is always enough."
        )
        if self.solution.has_modular_column:
            text += f" The “mod” column gives each fraction modulo {MODULUS}, which is what the contest asks for."
        return [text]
