"""Builds the walkthrough of the minimum weights: for one pair of students, then one subject, then all subjects.

A subject's *critical pair* is the two students whose order determines its minimum weight. The *rival subject* is the
one in which the pair's lower student leads the higher by the most. The *witness* is the tuple (lower student, higher
student, rival subject).
"""

from fractions import Fraction
from functools import partial
from itertools import islice

from engine.domain.explanation import (
    StepChart,
    StepCurve,
    StepTable,
    Walkthrough,
    WalkthroughStep,
    build_step_table,
    select_step_rows,
)
from engine.domain.settings import get_solver_settings
from engine.problems.weights import naive_solver
from engine.problems.weights.explanation import create_highlighter
from engine.problems.weights.formatting import format_number
from engine.problems.weights.modular import MODULUS
from engine.problems.weights.solution import WeightsSolution
from engine.table.data import COLUMNS, ROWS
from engine.utils.progress import ProgressCallback
from engine.utils.text import capitalize_first, format_count, format_list, truncate_name

WEIGHT_AXIS_LABELS = ("0%", "25%", "50%", "75%", "100%")
FULL_WEIGHT_INDEX = len(WEIGHT_AXIS_LABELS) - 1  # the x coordinate of a weight of 100%
MAX_GROUP_NAMES = 2
MAX_LEAD_TABLE_STUDENTS = 8


def build_walkthrough(
    solution: WeightsSolution, subject: int, include_algorithm: bool, progress: ProgressCallback
) -> Walkthrough:
    """Build the steps for `subject`. With `include_algorithm`, also run the naive solver on the whole table.

    The result is marked as abridged, for which the GUI offers an example table, if the steps omit part of the
    algorithm. That includes a table without tied scores: the algorithm compares groups of equal score, and there every
    group is a single student.
    """
    pair_builder = PairStepBuilder(solution, subject)
    if not include_algorithm:
        steps = [*pair_builder.build_steps(), pair_builder.build_modular_step(solution.get_min_weight(subject))]
        return Walkthrough(steps, is_abridged=True)
    algorithm_builder = AlgorithmStepBuilder(solution, subject, progress)
    steps = [
        *pair_builder.build_steps(),
        *algorithm_builder.build_steps(),
        pair_builder.build_modular_step(algorithm_builder.min_weights[subject]),
        algorithm_builder.build_all_subjects_step(),
    ]
    values = [value for value in algorithm_builder.modular_values if value is not None]
    contest_output = [values] if len(values) == solution.answer_count else []
    return Walkthrough(steps, contest_output, is_abridged=not algorithm_builder.has_ties)


class SubjectStepBuilder:
    """Base class with the state and formatting that the steps about one subject share."""

    def __init__(self, solution: WeightsSolution, subject: int) -> None:
        self.solution = solution
        self.score_matrix = solution.score_matrix
        self.subject = subject
        self.student_noun = self.score_matrix.get_noun(ROWS)
        self.subject_noun = self.score_matrix.get_noun(COLUMNS)
        self.subject_indices = range(self.score_matrix.column_count)
        self.subject_label = self.format_subject_name(subject)
        self.create_highlighter = partial(create_highlighter, self.score_matrix)

    def format_subject_name(self, subject: int) -> str:
        """Return the name of `subject`, truncated for a sentence."""
        return truncate_name(self.score_matrix.get_column_name(subject))

    def format_student_name(self, student: int) -> str:
        """Return the name of `student`, truncated for a sentence."""
        return truncate_name(self.score_matrix.get_row_name(student))

    def format_points(self, unit_count: int) -> str:
        """Format a score or a difference that is given as a multiple of `score_matrix.unit`."""
        return format_number(unit_count * self.score_matrix.unit)

    def get_cell_position(self, student: int) -> tuple[int, int]:
        """Return the table row and column of the score of `student` in this subject."""
        return self.score_matrix.get_source_row(student), self.score_matrix.get_source_columns(self.subject)[0]

    def build_modular_step(self, weight: Fraction) -> WalkthroughStep:
        """Build the step that converts `weight` to its modular value."""
        numerator, denominator = weight.as_integer_ratio()
        value = naive_solver.compute_modular_value(weight)
        text = (
            f"The contest asks for the fraction modulo the prime P = {MODULUS}: the number from 0 to P − 1 that, "
            "multiplied by the denominator, leaves the numerator's remainder. "
        )
        if value is None:
            text += (
                f"The denominator of {weight} is a multiple of P, so there is no such number, and no contest output."
            )
        else:
            inverse = naive_solver.compute_modular_inverse(denominator)
            text += (
                f"To divide by {denominator}, multiply by {denominator}^(P − 2) mod P = {inverse}, which repeated "
                f"squaring finds. So {numerator}/{denominator} becomes {numerator} × {inverse} mod P = {value}. "
                "Do this last: modular values say nothing about which fraction is larger."
            )
        return WalkthroughStep("The modular value", text, get_highlight=self.create_highlighter((), self.subject))


class PairStepBuilder(SubjectStepBuilder):
    """Builds the steps about one pair of students. They use two rows, so they are available at any table size."""

    def build_steps(self) -> list[WalkthroughStep]:
        """Build the steps that derive the weight which the selected pair needs."""
        pair = self._select_pair()
        if pair is None:
            text = (
                f"No two {self.student_noun.plural} differ in {self.subject_label}, so it has no order to overturn, "
                "and needs 0."
            )
            return [WalkthroughStep("One pair", text, get_highlight=self.create_highlighter((), self.subject))]
        lower, higher = pair
        scores = self.score_matrix.scores
        leads = [
            lower_score - higher_score
            for lower_score, higher_score in zip(scores[lower].tolist(), scores[higher].tolist(), strict=True)
        ]
        rival = leads.index(max(leads))
        if leads[rival] <= 0:
            return [self._build_pair_step(lower, higher, leads), self._build_no_rival_step(lower, higher)]
        return [
            self._build_pair_step(lower, higher, leads),
            self._build_rival_step(lower, higher, leads, rival),
            self._build_intersection_step(lower, higher, leads, rival),
        ]

    def _select_pair(self) -> tuple[int, int] | None:
        """Return the (lower, higher) students that the steps use as their example, or None if all are tied.

        They are the critical pair, whose order determines the subject's minimum weight. If the subject needs no weight,
        it has no such pair, and the students with the lowest and the highest score are used.
        """
        if witness := self.solution.get_witness(self.subject):
            return witness[:2]  # omits the rival subject
        scores = self.score_matrix.scores[:, self.subject]
        lower = int(scores.argmin())
        higher = int(scores.argmax())
        return None if lower == higher else (lower, higher)

    def _build_pair_step(self, lower: int, higher: int, leads: list[int]) -> WalkthroughStep:
        lower_name = self.format_student_name(lower)
        higher_name = self.format_student_name(higher)
        scores = self.score_matrix.scores
        text = (
            f"Begin with {self.subject_label} and two {self.student_noun.plural}. {higher_name} is ahead of "
            f"{lower_name} in it by {self.format_points(-leads[self.subject])}, which is their gap. The order of "
            f"{self.subject_label} is overturned if {lower_name} gets the larger weighted total all the same. "
            "A tie does no harm."
        )
        if get_solver_settings(self.score_matrix.table):
            text += f" {self.solution.describe_settings()}"

        def build_row(subject: int) -> list[str]:
            points = int(scores[lower, subject]), int(scores[higher, subject]), leads[subject]
            return [self.format_subject_name(subject), *map(self.format_points, points)]

        headers = [capitalize_first(self.subject_noun), lower_name, higher_name, "Difference"]
        return WalkthroughStep(
            "One pair",
            text,
            build_step_table(headers, self.subject_indices, build_row, [self.subject]),
            get_highlight=self.create_highlighter((lower, higher), self.subject),
            focus_cell=self.get_cell_position(lower),
        )

    def _build_no_rival_step(self, lower: int, higher: int) -> WalkthroughStep:
        text = (
            f"{self.format_student_name(lower)} is ahead of {self.format_student_name(higher)} in no other "
            f"{self.subject_noun}, so no weights can overturn this pair. Its lead counts as 0, and it needs a weight "
            f"of 0. The same holds for every pair in {self.subject_label}."
        )
        return WalkthroughStep(
            "No rival",
            text,
            get_highlight=self.create_highlighter((lower, higher)),
            focus_cell=self.get_cell_position(lower),
        )

    def _build_rival_step(self, lower: int, higher: int, leads: list[int], rival: int) -> WalkthroughStep:
        lower_name = self.format_student_name(lower)
        noun = self.subject_noun
        text = (
            f"The other {noun.plural} may share the remaining weight in any way, so assume the worst. Each unit of "
            f"weight gains {lower_name} the difference in its {noun}. Moving weight to a larger difference gains more, "
            f"so the worst is all of it on the largest: {self.format_points(leads[rival])} in "
            f"{self.format_subject_name(rival)}. That is the rival, and its difference is the lead."
        )
        difference_label = f"{lower_name} minus {self.format_student_name(higher)}"
        step_table = build_step_table(
            [capitalize_first(noun), difference_label],
            self.subject_indices,
            lambda subject: [self.format_subject_name(subject), self.format_points(leads[subject])],
            [rival],
        )
        chart_subjects = select_step_rows(self.subject_indices, [rival, self.subject])
        chart = StepChart(
            capitalize_first(noun),
            list(map(self.format_subject_name, chart_subjects)),
            [float(leads[subject] * self.score_matrix.unit) for subject in chart_subjects],
            [chart_subjects.index(rival)],
            ("the lead", difference_label),
        )
        return WalkthroughStep(
            "All the rest on one rival",
            text,
            step_table,
            chart,
            self.create_highlighter((lower, higher), rival),
            self.get_cell_position(lower),
        )

    def _build_intersection_step(self, lower: int, higher: int, leads: list[int], rival: int) -> WalkthroughStep:
        lead = leads[rival]
        gap = -leads[self.subject]
        weight = Fraction(lead, lead + gap)
        get_score = self.score_matrix.get_score
        text = (
            f"With weight p on {self.subject_label} and 1 − p on {self.format_subject_name(rival)}, "
            f"{self.format_student_name(lower)} loses p × {self.format_points(gap)} and gains (1 − p) × "
            f"{self.format_points(lead)}. The order holds once the loss is at least the gain: from p = lead / "
            f"(lead + gap) = {self.format_points(lead)} / {self.format_points(lead + gap)} = {weight}. The answer for "
            f"{self.subject_label} is the largest such fraction of any pair, and no pair has a larger one than this."
        )

        def build_curve(student: int) -> StepCurve:
            start = 0, float(get_score(student, rival))
            end = FULL_WEIGHT_INDEX, float(get_score(student, self.subject))
            return StepCurve(f"{self.format_student_name(student)}'s total", [start, end])

        tied_total = weight * get_score(lower, self.subject) + (1 - weight) * get_score(lower, rival)
        chart = StepChart(
            f"Weight of {self.subject_label}",
            WEIGHT_AXIS_LABELS,
            curves=[build_curve(lower), build_curve(higher)],
            intersection=(float(weight * FULL_WEIGHT_INDEX), float(tied_total)),
        )
        return WalkthroughStep(
            "Where the totals cross",
            text,
            chart=chart,
            get_highlight=self.create_highlighter((lower, higher), self.subject, rival),
            focus_cell=self.get_cell_position(lower),
        )


class AlgorithmStepBuilder(SubjectStepBuilder):
    """Builds the steps that find the critical pair without trying all pairs, by running the naive solver."""

    def __init__(self, solution: WeightsSolution, subject: int, progress: ProgressCallback) -> None:
        super().__init__(solution, subject)
        self.scores: naive_solver.IntegerRows = self.score_matrix.scores.tolist()
        self.is_wide = self.score_matrix.row_count < self.score_matrix.column_count
        lead_table = naive_solver.build_lead_table(self.scores) if self.is_wide else None
        self.min_weights = []
        for column in self.subject_indices:
            progress(column / len(self.subject_indices))
            pairs = naive_solver.find_adjacent_groups(self.scores, column, lead_table)
            self.min_weights.append(naive_solver.compute_min_weight(pairs))
        self.modular_values = list(map(naive_solver.compute_modular_value, self.min_weights))
        self.adjacent_groups = naive_solver.find_adjacent_groups(self.scores, subject)
        self.has_ties = any(len(set(scores)) < len(scores) for scores in zip(*self.scores, strict=True))

    def build_steps(self) -> list[WalkthroughStep]:
        """Build the steps of both algorithms for this subject, or none if all its scores are equal."""
        if not self.adjacent_groups:
            return []
        critical_index = max(range(len(self.adjacent_groups)), key=lambda index: self.adjacent_groups[index].weight)
        return [
            self._build_grouping_step(),
            self._build_adjacency_step(critical_index),
            self._build_tall_algorithm_step(critical_index),
            self._build_max_fraction_step(critical_index),
            self._build_wide_algorithm_step(critical_index),
        ]

    def _format_group(self, group: naive_solver.TieGroup) -> str:
        return format_list(list(map(self.format_student_name, group[:MAX_GROUP_NAMES])), len(group), MAX_GROUP_NAMES)

    def _build_grouping_step(self) -> WalkthroughStep:
        groups = naive_solver.group_by_score(self.scores, self.subject)
        student_count = self.score_matrix.row_count
        pair_count = student_count * (student_count - 1) // 2
        text = (
            f"The pair that needs most has to be found, and {format_count(student_count, self.student_noun)} make "
            f"{format_count(pair_count, 'pair')}. Sort them by {self.subject_label}, and put equal scores in one "
            f"group: a pair within a group has no order to keep. There are {len(groups):,} groups."
        )

        def build_row(index: int) -> list[object]:
            group = groups[index]
            return [index + 1, self.format_points(self.scores[group[0]][self.subject]), self._format_group(group)]

        headers = ["Group", self.subject_label, capitalize_first(self.student_noun.plural)]
        return WalkthroughStep(
            "Sort into groups",
            text,
            build_step_table(headers, range(len(groups)), build_row),
            get_highlight=self.create_highlighter((), self.subject),
        )

    def _build_adjacency_step(self, critical_index: int) -> WalkthroughStep:
        title = "Neighbouring groups are enough"
        text = (
            "If a weight keeps A from passing B, and B from passing C, then A cannot pass C. In figures: the gap from "
            "A to C is the sum of the two gaps, and the lead is at most the sum of the two leads. So a pair that "
            "skips a group never decides alone."
        )
        if len(self.adjacent_groups) == 1:
            return WalkthroughStep(title, f"{text} {self.subject_label} has only two groups, so nothing is saved here.")
        start = min(critical_index, len(self.adjacent_groups) - 2)
        lower_pair, higher_pair = self.adjacent_groups[start : start + 2]
        low = lower_pair.lower_group[0]
        middle = lower_pair.higher_group[0]
        high = higher_pair.higher_group[0]
        pairs = [self._compare_students(*students) for students in ((low, middle), (middle, high), (low, high))]
        text += (
            f" Here {self.format_student_name(low)} and {self.format_student_name(high)} need {pairs[-1].weight}, and "
            f"the halves by way of {self.format_student_name(middle)} need {pairs[0].weight} and {pairs[1].weight}."
        )
        return WalkthroughStep(
            title,
            text,
            self._build_pair_table(pairs, len(pairs) - 1),
            get_highlight=self.create_highlighter((low, middle, high), self.subject),
            focus_cell=self.get_cell_position(middle),
        )

    def _compare_students(self, lower: int, higher: int) -> naive_solver.AdjacentGroups:
        """Return the gap and the lead of two students, as groups of one."""
        leads = naive_solver.compute_group_leads(self.scores, [lower], [higher])
        return naive_solver.AdjacentGroups([lower], [higher], -leads[self.subject], max(0, *leads))

    def _build_pair_table(self, pairs: list[naive_solver.AdjacentGroups], highlighted_index: int) -> StepTable:
        def build_row(index: int) -> list[object]:
            pair = pairs[index]
            return [
                self._format_group(pair.lower_group),
                self._format_group(pair.higher_group),
                self.format_points(pair.gap),
                self.format_points(pair.lead),
                pair.weight,
            ]

        headers = ["Lower", "Higher", "Gap", "Lead", "Needs"]
        return build_step_table(headers, range(len(pairs)), build_row, [highlighted_index])

    def _build_tall_algorithm_step(self, critical_index: int) -> WalkthroughStep:
        lower_group, higher_group, _, lead = self.adjacent_groups[critical_index]
        leads = naive_solver.compute_group_leads(self.scores, lower_group, higher_group)
        rival = leads.index(max(leads))
        text = (
            "All pairs from two groups have the same gap, so only their largest lead counts. To find it without "
            f"trying them, take the lower group's best score in each {self.subject_noun}, minus the higher group's "
            f"worst. The largest of these, or 0, is the lead. For groups {critical_index + 1} "
            f"({self._format_group(lower_group)}) and {critical_index + 2} ({self._format_group(higher_group)}) that "
            f"gives a lead of {self.format_points(lead)}. All neighbours together read the table once, so m "
            f"{self.subject_noun.plural} cost n × m × m steps for n {self.student_noun.plural}."
        )

        def build_row(subject: int) -> list[str]:
            max_score = max(self.scores[student][subject] for student in lower_group)
            points = max_score, max_score - leads[subject], leads[subject]
            return [self.format_subject_name(subject), *map(self.format_points, points)]

        headers = [capitalize_first(self.subject_noun), "Lower's best", "Higher's worst", "Difference"]
        return WalkthroughStep(
            "The tall route",
            text,
            build_step_table(headers, self.subject_indices, build_row, [rival] if lead else []),
            get_highlight=self.create_highlighter([*lower_group, *higher_group], rival),
            focus_cell=self.get_cell_position(lower_group[0]),
        )

    def _build_max_fraction_step(self, critical_index: int) -> WalkthroughStep:
        critical = self.adjacent_groups[critical_index]
        other_pairs = self.adjacent_groups[:critical_index] + self.adjacent_groups[critical_index + 1 :]
        text = f"The neighbours that need the most give the answer for {self.subject_label}: {critical.weight}."
        if other_pairs:
            second = max(other_pairs, key=lambda pair: pair.weight)
            relation = ">" if critical.weight > second.weight else "="
            text += (
                " Two fractions can be closer than a floating-point number tells apart, so compare lead / gap by "
                "multiplying across. Against the next best, "
                f"{self.format_points(critical.lead)} × {self.format_points(second.gap)} {relation} "
                f"{self.format_points(second.lead)} × {self.format_points(critical.gap)}. "
                "In the contest such products reach 10^16, and need 64 bits."
            )
        return WalkthroughStep(
            "The largest fraction",
            text,
            self._build_pair_table(self.adjacent_groups, critical_index),
            get_highlight=self.create_highlighter([*critical.lower_group, *critical.higher_group], self.subject),
            focus_cell=self.get_cell_position(critical.lower_group[0]),
        )

    def _build_wide_algorithm_step(self, critical_index: int) -> WalkthroughStep:
        lower_group, higher_group, _, lead = self.adjacent_groups[critical_index]
        leads = naive_solver.compute_group_leads(self.scores, lower_group, higher_group)
        rival = leads.index(max(leads))
        lower = max(lower_group, key=lambda student: self.scores[student][rival])
        higher = min(higher_group, key=lambda student: self.scores[student][rival])
        other_students = (student for student in range(self.score_matrix.row_count) if student not in (lower, higher))
        students = sorted([lower, higher, *islice(other_students, MAX_LEAD_TABLE_STUDENTS - 2)])
        lead_table = naive_solver.build_lead_table([self.scores[student] for student in students])
        text = (
            f"With many {self.subject_noun.plural}, m × m is too much. But a pair's lead is the same for every "
            f"{self.subject_noun} in which the first is behind, since a negative difference is never the lead. So work "
            f"out each row's lead over each other row once, in n × n × m steps. Each {self.subject_noun} then only "
            f"looks up the pairs of its neighbouring groups, such as {self.format_points(lead)} for "
            f"{self.format_student_name(lower)} over {self.format_student_name(higher)}. Even looking up all n × n "
            "pairs would cost no more than the leads did."
        )
        step_table = build_step_table(
            ["Lead over", *map(self.format_student_name, students)],
            range(len(students)),
            lambda index: [self.format_student_name(students[index]), *map(self.format_points, lead_table[index])],
            [students.index(lower)],
        )
        return WalkthroughStep(
            "The wide route",
            text,
            step_table._replace(omitted_count=self.score_matrix.row_count - len(students)),
            get_highlight=self.create_highlighter((lower, higher)),
            focus_cell=self.get_cell_position(lower),
        )

    def build_all_subjects_step(self) -> WalkthroughStep:
        """Build the step that compares the costs of the two algorithms and lists every subject's answer."""
        student_count = self.score_matrix.row_count
        subject_count = self.score_matrix.column_count
        text = (
            f"Do the same for every {self.subject_noun}, by the cheaper route. With n = {student_count:,} and m = "
            f"{subject_count:,}, the tall one takes {format_count(student_count * subject_count**2, 'step')} and the "
            f"wide one {student_count**2 * subject_count:,}, so it is the {'wide' if self.is_wide else 'tall'} one. "
            "In the contest n × m is at most 200,000. The smaller of the two is then at most 447, and the cheaper "
            "route takes at most 90 million steps."
        )

        def build_row(subject: int) -> list[object]:
            value = self.modular_values[subject]
            return [self.format_subject_name(subject), self.min_weights[subject], "none" if value is None else value]

        headers = [capitalize_first(self.subject_noun), "Least weight", "Modular value"]
        step_table = build_step_table(headers, self.subject_indices, build_row, [self.subject])
        return WalkthroughStep(f"Every {self.subject_noun}", text, step_table)
