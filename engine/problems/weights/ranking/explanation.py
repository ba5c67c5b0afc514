"""Explains a ranking: who is first and by what margin, who else could be, and how each total is computed.

A warning is given only where a fair alternative setting would actually change a student's rank.

A *win certificate* proves whether a student can rank first under some weights. Its *rivals* are the other students that
the proof refers to.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, override

import numpy as np

from engine.domain.explanation import CellHighlight, Explainer, Explanation, ReportAnswers
from engine.domain.solution import ScaledMatrix
from engine.problems.weights.formatting import floor_percent, format_fractions_prose, format_number, format_percent
from engine.problems.weights.missing_scores import MISSING_SCORES_SETTING
from engine.problems.weights.ranking.sensitivity import Margin, WeightRange
from engine.problems.weights.ranking.settings import IntegerWeights, format_weight_range, normalize_weights
from engine.problems.weights.ranking.solution import RankingSolution
from engine.problems.weights.ranking.standings import compute_weighted_totals, normalize_scores, rank_students
from engine.problems.weights.ranking.winners import WinCertificate
from engine.problems.weights.scaling import OUT_OF_SETTING, SCALE_SETTING
from engine.problems.weights.score_matrix import ScoreMatrix, ScoreStatus, ScoreTerm, compute_max_denominator_bits
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.errors import InputError
from engine.utils.progress import ignore_progress
from engine.utils.text import format_count, format_list, truncate_name

# The maximum numbers of categories in a score breakdown, and of terms in one of its sums.
MAX_BREAKDOWN_CATEGORIES = 40
MAX_ADDENDS = 20
MIN_SCALE_MISMATCH_RATIO = 3  # between two subjects' top scores
CHART_LEADER_COUNT = 5
WEIGHT_STEP_COUNT = 200
MAX_REPEATED_NAME_LENGTH = 16  # the headline does not repeat a longer name
MAX_REPORT_RANGES = 20
# The capacity of a report's first page.
FIRST_PAGE_STUDENT_COUNT = 30
MAX_FIRST_PAGE_LINES = 40
CHARACTERS_PER_LINE = 48
MAX_BAR_SEGMENTS = 12  # of a bar in a report, whose legend has only this many colors

# Maps the latest `ScoreMatrix.cache_key` to its alternatives by choice, so that moving a slider reuses them.
_alternative_scores_cache: dict[object, dict[str, ScoreMatrix | None]] = {}


def format_score(number: Fraction) -> str:
    """Format `number` as a gradebook does: rounded, without marking it as approximate."""
    return format_number(number, 2).removeprefix("about ")


def build_score_breakdown(solution: RankingSolution, student: int) -> list[tuple[str, str]]:
    """Return a (summary, details) pair for each category's contribution to a total, and a last one for their sum."""
    score_matrix = solution.score_matrix
    entries = []
    for category in range(min(score_matrix.column_count, MAX_BREAKDOWN_CATEGORIES)):
        name = truncate_name(score_matrix.get_column_name(category))
        if not score_matrix.is_active[category]:
            entries.append((f"{name}: uncounted", "Nobody has a score that counts."))
            continue
        score = format_score(solution.get_score(student, category))
        weight = format_percent(solution.normalized_weights[category])
        contribution = format_score(solution.get_contribution(student, category))
        details = _describe_terms(solution, score_matrix.get_terms(student, category))
        entries.append((f"{name}: {score} × {weight} = {contribution}", details))
    contributions = (solution.get_contribution(student, category) for category in range(score_matrix.column_count))
    return [*entries, (f"Weighted average: {format_score(solution.get_total(student))}", _format_sum(contributions))]


def _describe_terms(solution: RankingSolution, terms: list[ScoreTerm]) -> str:
    """Describe which scores of one category were counted, extra credit, dropped or uncounted."""
    terms_by_status = {status: [term for term in terms if term.status is status] for status in ScoreStatus}
    counted_terms = terms_by_status[ScoreStatus.COUNTED]
    has_points = solution.score_matrix.scale == "percent"

    def format_term(term: ScoreTerm) -> str:
        name = truncate_name(solution.matrix.get_column_name(term.column))
        if term.status is ScoreStatus.EXCUSED:
            return name
        out_of = f" of {format_score(term.possible)}" if has_points and term.possible else ""
        return f"{name} ({format_score(term.earned)}{out_of})"

    earned = [term.earned for term in (*counted_terms, *terms_by_status[ScoreStatus.EXTRA_CREDIT])]
    if not counted_terms:
        text = "Nothing counted, so it is held at the weighted average of the other categories."
    elif has_points:
        sum_text = f" = {format_score(sum(earned, Fraction()))}" if len(earned) > 1 else ""
        possible = sum((term.possible for term in counted_terms), Fraction())
        text = f"Counted: {_format_sum(earned)}{sum_text} of {format_score(possible)}."
    else:
        prefix = "the mean of " if len(earned) > 1 else ""
        text = f"Counted: {prefix}{format_list(list(map(format_score, earned)), max_items=MAX_ADDENDS)}."
    for status in (ScoreStatus.EXTRA_CREDIT, ScoreStatus.DROPPED, ScoreStatus.EXCUSED):
        if items := list(map(format_term, terms_by_status[status])):
            text += f" {status.value.capitalize()}: {format_list(items, max_items=MAX_ADDENDS)}."
    return text


def _format_sum(numbers: Iterable[Fraction]) -> str:
    texts = list(map(format_score, numbers))
    return " + ".join(texts if len(texts) <= MAX_ADDENDS else [*texts[:MAX_ADDENDS], "…"])


def collect_ranking_warnings(solution: RankingSolution) -> list[str]:
    """Return the warnings about scores above a maximum, mismatched scales and missing scores."""
    warnings = [
        *solution.score_matrix.get_warnings(),
        _describe_scale_mismatch(solution),
        _describe_imputation_effect(solution),
    ]
    return list(filter(None, warnings))


def _describe_scale_mismatch(solution: RankingSolution) -> str:
    """Return a warning if raw top scores differ greatly and rescaling changes the ranking, or an empty string."""
    score_matrix = solution.score_matrix
    matrix = solution.matrix
    if score_matrix.scale != "raw":
        return ""
    magnitudes = np.maximum(matrix.values.max(axis=0).astype(object), -matrix.values.min(axis=0).astype(object))
    weighted_columns = [
        column
        for subject, weight in enumerate(solution.integer_weights)
        if weight
        for column in score_matrix.get_source_columns(subject)
        if magnitudes[column]
    ]
    if not weighted_columns:
        return ""
    smallest_column = min(weighted_columns, key=magnitudes.__getitem__)
    largest_column = max(weighted_columns, key=magnitudes.__getitem__)
    if magnitudes[largest_column] < MIN_SCALE_MISMATCH_RATIO * magnitudes[smallest_column]:
        return ""
    alternative_scale = "percent" if all(OUT_OF_SETTING.get_values(matrix.table)) else "range"
    ranks = _compute_alternative_ranks(solution, SCALE_SETTING.key, alternative_scale)
    if ranks is None or not (change := _describe_rank_change(solution, ranks)):
        return ""

    def describe_column(column: int) -> str:
        top_score = format_score(Fraction(magnitudes[column], 10**matrix.scale))
        return f"{truncate_name(matrix.get_column_name(column))} (up to {top_score})"

    return (
        f"Raw points let {describe_column(largest_column)} outweigh {describe_column(smallest_column)}. "
        f"With Scale set to {SCALE_SETTING.choices[alternative_scale]}, {change}."
    )


def _describe_imputation_effect(solution: RankingSolution) -> str:
    """Return a warning if a rank depends on how missing scores are counted, or an empty string."""
    score_matrix = solution.score_matrix
    if score_matrix.imputed_mask is None:
        return ""
    if MISSING_SCORES_SETTING.get_value(score_matrix.table) == "zero":
        ranks = _compute_alternative_ranks(solution, MISSING_SCORES_SETTING.key, "own")
        if ranks is not None:
            change = _describe_rank_change(solution, ranks)
            noun = score_matrix.get_noun(ROWS)
            return change and f"Missing scores count as 0. With each {noun}'s own average instead, {change}."
    if not solution.has_held_scores:
        return ""
    return _describe_uncertain_ranks(solution, score_matrix.imputed_mask & score_matrix.is_active)


def _describe_uncertain_ranks(solution: RankingSolution, imputed_mask: Array) -> str:
    """Describe the students whose rank depends on whether their imputed scores are 0 or their subject's highest."""
    scores = solution.scores
    students = solution.order[imputed_mask[solution.order].any(axis=1)]
    if not len(students):
        return ""
    totals = solution.standings.totals
    ascending_totals = totals[solution.order[::-1]]

    def compute_ranks(replacements: Array) -> Array:
        new_scores = np.where(imputed_mask[students], replacements, scores[students])
        new_totals = compute_weighted_totals(new_scores, solution.integer_weights)
        higher_counts = len(totals) - np.searchsorted(ascending_totals, new_totals, side="right")
        ranks: Array = 1 + higher_counts - (totals[students] > new_totals)  # excludes the student's former total
        return ranks

    best_ranks = compute_ranks(scores.max(axis=0))
    worst_ranks = compute_ranks(np.minimum(scores.min(axis=0), 0))
    uncertain_indices = np.flatnonzero(best_ranks < worst_ranks)
    if not len(uncertain_indices):
        return ""
    index = uncertain_indices[best_ranks[uncertain_indices].argmin()]  # the student who could rank highest
    name = truncate_name(solution.score_matrix.get_row_name(int(students[index])))
    count_text = format_count(int(imputed_mask[students[index]].sum()), "missing score")
    text = (
        f"The place of {name} rests on {count_text}, and could be from {best_ranks[index]:,} to "
        f"{worst_ranks[index]:,}, with no new best score."
    )
    if other_count := len(uncertain_indices) - 1:
        noun = solution.score_matrix.get_noun(ROWS)
        text += f" {format_count(other_count, f'more {noun} is', f'more {noun.plural} are')} in doubt."
    return text


def _describe_rank_change(solution: RankingSolution, new_ranks: Array) -> str:
    """Return a clause on the new leader under `new_ranks`, or else on the largest rank change; empty if none."""
    new_leaders = np.flatnonzero((new_ranks == 1) & (solution.ranks > 1))
    if len(new_leaders):
        return f"{truncate_name(solution.score_matrix.get_row_name(int(new_leaders[0])))} would be first"
    distances = abs(new_ranks - solution.ranks)
    if not distances.any():
        return ""
    student = int(solution.order[distances[solution.order].argmax()])
    name = truncate_name(solution.score_matrix.get_row_name(student))
    return f"{name} would go from place {solution.ranks[student]:,} to {new_ranks[student]:,}"


def _compute_alternative_ranks(solution: RankingSolution, setting_key: str, choice: str) -> Array | None:
    """Return the ranks with `setting_key` set to `choice`, or None if that fails or changes who or what counts."""
    score_matrix = solution.score_matrix
    matrix = solution.matrix
    alternatives = _alternative_scores_cache.get(score_matrix.cache_key, {})
    if choice not in alternatives:
        alternatives[choice] = None
        with suppress(InputError):
            alternatives[choice] = ScoreMatrix(
                ScaledMatrix(matrix.schema, matrix.table.with_settings({setting_key: choice})),
                choice if setting_key == SCALE_SETTING.key else score_matrix.scale,
                max_bits=compute_max_denominator_bits(matrix.values.size),
                ignored_columns=solution.ignored_columns,
            )
        _alternative_scores_cache.clear()
        _alternative_scores_cache[score_matrix.cache_key] = alternatives
    alternative = alternatives[choice]
    if alternative is None or not np.array_equal(alternative.is_active, score_matrix.is_active):
        return None
    ranks = rank_students(alternative.scores, alternative.uncounted, solution.integer_weights).ranks
    is_ranked = ranks > 0
    return ranks[is_ranked] if np.array_equal(alternative.source_rows[is_ranked], score_matrix.source_rows) else None


@dataclass(frozen=True, eq=False)
class StudentExplanation(Explanation):
    """The explanation of one student's rank."""

    student: int
    winning_weights: IntegerWeights  # weights that put the student first; empty if already first or impossible
    score_breakdown: list[tuple[str, str]]  # from `build_score_breakdown`; empty without categories


class RankChartData(NamedTuple):
    """The ranks of a few students, as one subject's weight goes from 0 to 1 in WEIGHT_STEP_COUNT steps."""

    subject_name: str
    weight: Fraction
    stable_range: WeightRange  # in which the first rank does not change
    student_names: list[str]
    selected_index: int  # into `student_names`
    current_ranks: list[int]
    ranks_by_step: Array  # by student and step


class RankingExplainer(Explainer):
    """Builds the headline, warnings, per-student explanations and report text of a `RankingSolution`."""

    def __init__(self, solution: RankingSolution) -> None:
        self.solution = solution
        self.score_matrix = solution.score_matrix
        self.row_noun = self.score_matrix.get_noun(ROWS)
        self.column_noun = self.score_matrix.get_noun(COLUMNS)
        self._dominance_phrase = f"does at least as well in every {self.column_noun}"
        self.first_student = int(solution.order[0])
        self.initial_answer_index = solution.get_answer_index(self.first_student)
        self.leader_count = int(np.count_nonzero(solution.ranks == 1))
        # The solution's margin and ranges are those of the top ranks. These are their equivalents for the first rank.
        self.leader_margin = solution.margin
        self.leader_weight_ranges = solution.weight_ranges
        if solution.weight_ranges is not None and self.leader_count < solution.top_student_count:
            self.leader_margin, self.leader_weight_ranges = solution.compute_sensitivity(
                self.leader_count, ignore_progress
            )
        self.headline = f"{self._describe_leaders()} {self._describe_leader_margin()}".strip()
        self.subheadline = f"{self._describe_top_margin()} {self._describe_contenders()}".strip()
        self.warnings = collect_ranking_warnings(solution)

    def _format_student_name(self, student: int) -> str:
        return truncate_name(self.score_matrix.get_row_name(student))

    def _format_subject_name(self, subject: int) -> str:
        return truncate_name(self.score_matrix.get_column_name(subject))

    def _format_subjects(self, subjects: list[int], max_names: int) -> str:
        """Return the names of `subjects`, or their count if there are more than `max_names`."""
        if len(subjects) > max_names:
            return format_count(len(subjects), self.column_noun)
        return format_list(list(map(self._format_subject_name, subjects)))

    def _describe_held_scores(self, *students: int) -> str:
        """Return a clause stating that the uncounted scores of `students` (default: all) are fixed at their totals.

        The clause is empty if they have no uncounted scores.
        """
        uncounted = self.score_matrix.uncounted
        if uncounted is None:
            return ""
        if not students:
            return ", with uncounted scores held at each present total"
        names = [self._format_student_name(student) for student in students if uncounted[student].any()]
        noun = "total" if len(names) == 1 else "totals"
        return f", with the uncounted scores of {format_list(names)} held at their present {noun}" if names else ""

    def _format_total(self, student: int) -> str:
        return format_score(self.solution.get_total(student))

    def _format_gap(self, leading_student: int, trailing_student: int) -> str:
        return format_score(self.solution.get_total(leading_student) - self.solution.get_total(trailing_student))

    def _describe_leaders(self) -> str:
        solution = self.solution
        first = self.first_student
        if self.leader_count > 1:
            names = list(map(self._format_student_name, solution.order[: min(3, self.leader_count)].tolist()))
            return f"{format_list(names, self.leader_count, 3)} share first place with {self._format_total(first)}."
        text = f"{self._format_student_name(first)} is first with {self._format_total(first)}"
        if solution.answer_count == 1:
            return f"{text}."
        second = int(solution.order[1])
        return f"{text}, ahead of {self._format_student_name(second)} by {self._format_gap(first, second)}."

    def _describe_leader_margin(self) -> str:
        if self.leader_weight_ranges is None or self.leader_count == self.solution.answer_count:
            return ""
        if self.leader_count > 1:
            return self._describe_margin("Nobody else catches up", self.leader_margin)
        name = self._format_student_name(self.first_student)
        claim = f"{name} stays first" if len(name) <= MAX_REPEATED_NAME_LENGTH else "That holds"
        return self._describe_margin(claim, self.leader_margin)

    @property
    def _has_top_analysis(self) -> bool:
        """Whether the top ranks were analyzed, and contain more students than the leaders but not all students."""
        solution = self.solution
        return (
            solution.weight_ranges is not None
            and self.leader_count < solution.top_student_count < solution.answer_count
        )

    def _describe_top_margin(self) -> str:
        if not self._has_top_analysis:
            return ""
        return self._describe_margin(f"Nobody else reaches the top {self.solution.top_count:,}", self.solution.margin)

    def _describe_margin(self, claim: str, margin: Margin | None) -> str:
        """Complete the clause `claim` into a sentence, with the weight shift that would invalidate it."""
        if margin is None:
            return f"{claim} whatever the weights are{self._describe_held_scores()}."
        shift_text, _ = floor_percent(margin.weight_shift)
        held_clause = self._describe_held_scores(margin.leading_student, margin.trailing_student)
        direction = self._describe_shift_direction(margin, 2)
        return f"{claim} unless {shift_text} of the weight moves {direction}{held_clause}."

    def _describe_contenders(self) -> str:
        """Return a sentence that counts the students who are not first, but could be with other weights."""
        solution = self.solution
        if solution.win_certificates is None or self.leader_count == solution.answer_count:
            return ""
        contender_count = sum(
            1
            for student, certificate in enumerate(solution.win_certificates)
            if certificate.winning_weights and solution.ranks[student] > 1
        )
        if not contender_count:
            return f"Nobody else can win{self._describe_held_scores()}."
        count_text = format_count(contender_count, f"other {self.row_noun}", f"other {self.row_noun.plural}")
        return f"With other weights, {count_text} could win{self._describe_held_scores()}."

    def _describe_shift_direction(self, margin: Margin, max_names: int) -> str:
        """Return a phrase such as "from Maths to Art" for the weight shift of `margin`."""
        changes = [new - old for old, new in zip(self.solution.normalized_weights, margin.tying_weights, strict=True)]
        sources = [subject for subject, change in enumerate(changes) if change < 0]
        targets = [subject for subject, change in enumerate(changes) if change > 0]
        return f"from {self._format_subjects(sources, max_names)} to {self._format_subjects(targets, max_names)}"

    def _describe_tying_shift(self, margin: Margin) -> str:
        shift_text, is_exact = floor_percent(margin.weight_shift)
        if not is_exact:
            shift_text = f"just over {shift_text}"
        trailing_name = self._format_student_name(margin.trailing_student)
        leading_name = self._format_student_name(margin.leading_student)
        held_clause = self._describe_held_scores(margin.trailing_student, margin.leading_student)
        return (
            f"Moving {shift_text} of the weight {self._describe_shift_direction(margin, 6)} would tie "
            f"{trailing_name} with {leading_name}{held_clause}."
        )

    @override
    def get_reason(self, answer: int) -> str:
        """Describe one student's weighted average, and their margin if first or else their gap to the previous rank."""
        solution = self.solution
        student = solution.get_student_index(answer)
        rank = int(solution.ranks[student])
        text = f"{self._format_student_name(student)} has a weighted average of {self._format_total(student)}"
        if rank == 1:
            return f"{text}. {self._describe_tying_shift(self.leader_margin)}" if self.leader_margin else f"{text}."
        predecessor = int(solution.order[rank - 2])
        text += f", behind {self._format_student_name(predecessor)} by {self._format_gap(predecessor, student)}."
        if solution.win_certificates:
            text += f" {self._describe_certificate(solution.win_certificates[student], student)}"
        return text

    def _get_certificate(self, student: int) -> WinCertificate:
        """Return the certificate of `student`, or an empty one if the analysis was omitted."""
        certificates = self.solution.win_certificates
        return certificates[student] if certificates else WinCertificate()

    def _describe_certificate(self, certificate: WinCertificate, student: int) -> str:
        name = self._format_student_name(student)
        held_clause = self._describe_held_scores(student, *certificate.rivals)
        if certificate.winning_weights:
            weights_text = self.solution.describe_weights(certificate.winning_weights)
            return f"{name} would come first with {weights_text}{held_clause}."
        rival_names = list(map(self._format_student_name, certificate.rivals))
        if len(rival_names) == 1:
            dominator = rival_names[0]
        else:
            fractions, suffix = format_fractions_prose(normalize_weights(certificate.rival_mixture))
            items = [f"{fraction} {rival_name}" for fraction, rival_name in zip(fractions, rival_names, strict=True)]
            dominator = f"an average of {format_list(items, max_items=12)}{suffix}"
        return f"{name} cannot win with any weights: {dominator} {self._dominance_phrase}{held_clause}."

    @override
    def explain_answer(self, answer: int) -> StudentExplanation:
        """Explain one student's rank. Their counted scores are DECISIVE, and their rivals' rows are INVOLVED."""
        solution = self.solution
        student = solution.get_student_index(answer)
        is_leader = solution.ranks[student] == 1
        certificate = self._get_certificate(student)
        rivals = certificate.rivals
        if is_leader and self.leader_margin:
            rivals = self.leader_margin.leading_student, self.leader_margin.trailing_student
        names_by_row = {
            self.score_matrix.get_source_row(index): self._format_student_name(index) for index in (student, *rivals)
        }
        student_row = self.score_matrix.get_source_row(student)
        excluded_columns = self._find_excluded_columns(student)

        def get_highlight(row: int, column: int) -> CellHighlight:
            if row == student_row:
                return CellHighlight.EXCLUDED if column in excluded_columns else CellHighlight.DECISIVE
            return CellHighlight.INVOLVED if row in names_by_row else CellHighlight.UNINVOLVED

        linked_cells = [(name, row, 0) for row, name in names_by_row.items()]
        linked_cells += [
            (f"{solution.matrix.get_column_name(column)} ({status.value})", student_row, column)
            for column, status in excluded_columns.items()
        ]
        return StudentExplanation(
            answer,
            self.get_reason(answer),
            get_highlight,
            linked_cells,
            student=student,
            winning_weights=() if is_leader else certificate.winning_weights,
            score_breakdown=build_score_breakdown(solution, student) if self.score_matrix.has_categories else [],
        )

    def _find_excluded_columns(self, student: int) -> dict[int, ScoreStatus]:
        """Return the status of each dropped or uncounted score of `student`, by table column."""
        subjects: Iterable[int] = range(self.score_matrix.column_count)
        if not self.score_matrix.has_categories:
            uncounted = self.score_matrix.uncounted
            subjects = () if uncounted is None else np.flatnonzero(uncounted[student]).tolist()
        terms = (term for subject in subjects for term in self.score_matrix.get_terms(student, subject))
        return {term.column: term.status for term in terms if term.status in (ScoreStatus.DROPPED, ScoreStatus.EXCUSED)}

    def describe_subject(self, subject: int) -> str:
        """Describe the stable weight ranges of `subject`, and the pairs whose order in it the ranking inverts."""
        solution = self.solution
        name = self._format_subject_name(subject)
        if not self.score_matrix.is_active[subject]:
            return f"{name} has no score that counts by itself, so its weight has no effect."
        if solution.weight_ranges is None or self.leader_weight_ranges is None or solution.inverted_pairs is None:
            return ""
        leader_range = format_weight_range(*self.leader_weight_ranges[subject])
        text = f"First place holds while {name} has {leader_range} of the weight{self._describe_held_scores()}."
        if self._has_top_analysis:
            top_range = format_weight_range(*solution.weight_ranges[subject])
            text += f" The top {solution.top_count:,} holds for {top_range}."
        counts, examples = solution.inverted_pairs
        if not counts[subject]:
            return f"{text} Nobody ranks above {self.row_noun.with_indefinite_article} with a better score in {name}."
        pair = examples[subject].tolist()
        higher_name, lower_name = map(self._format_student_name, pair)
        held_students = [student for student in pair if self.score_matrix.is_uncounted(student, subject)]
        held_clause = self._describe_held_scores(*held_students) if held_students else ""
        text += f" {higher_name} ranks above {lower_name}, although {lower_name} did better in {name}{held_clause}."
        if other_count := int(counts[subject]) - 1:
            text += f" The same goes for {format_count(other_count, 'other pair')} of {self.row_noun.plural}."
        return text

    def build_rank_chart_data(self, subject: int, selected_student: int) -> RankChartData | None:
        """Compute the ranks of the leaders and `selected_student` as the weight of `subject` varies.

        Return None if the sensitivity analysis was omitted, or if fewer than two subjects are active.
        """
        solution = self.solution
        is_active = self.score_matrix.is_active
        if self.leader_weight_ranges is None or is_active.sum() < 2:
            return None
        scores = normalize_scores(solution.scores)
        other_weights = np.array(solution.normalized_weights, float)
        other_weights[subject] = 0
        if not other_weights.any():
            other_weights = ((np.arange(len(other_weights)) != subject) & is_active) * 1.0
        start_totals = scores @ other_weights / other_weights.sum()
        end_totals = scores[:, subject] if is_active[subject] else start_totals
        students = list(dict.fromkeys([*solution.order[:CHART_LEADER_COUNT].tolist(), selected_student]))
        ranks_by_step = np.empty((len(students), WEIGHT_STEP_COUNT + 1), int)
        for step in range(WEIGHT_STEP_COUNT + 1):
            totals = start_totals + (end_totals - start_totals) * (step / WEIGHT_STEP_COUNT)
            ranks_by_step[:, step] = 1 + np.count_nonzero(totals > totals[students, None] + 1e-12, axis=1)
        return RankChartData(
            subject_name=self.score_matrix.get_column_name(subject),
            weight=solution.normalized_weights[subject],
            stable_range=self.leader_weight_ranges[subject],
            student_names=list(map(self._format_student_name, students)),
            selected_index=students.index(selected_student),
            current_ranks=solution.ranks[students].tolist(),
            ranks_by_step=ranks_by_step,
        )

    @override
    def build_report_answers(self) -> list[ReportAnswers]:
        """Build one short row for each student, so that a class fits one page. The background explains the values."""
        solution = self.solution
        has_bars = 1 < self.score_matrix.column_count <= MAX_BAR_SEGMENTS
        segment_names = self.score_matrix.get_column_names() if has_bars else []
        columns = [column for column in solution.build_view_columns() if has_bars or not column.get_bar_fractions]
        if self._can_fit_certificates():
            columns[-1] = columns[-1]._replace(get_value=self._format_certificate_cell)
        return [ReportAnswers(columns, solution.answer_count, segment_names=segment_names)]

    def _can_fit_certificates(self) -> bool:
        """Return whether the certificates fit a report's first page. If not, "Can win" shows only yes or no."""
        answers = range(min(FIRST_PAGE_STUDENT_COUNT, self.solution.answer_count))
        line_counts = (1 + len(self._format_certificate_cell(answer)) // CHARACTERS_PER_LINE for answer in answers)
        return bool(self.solution.win_certificates) and sum(line_counts) <= MAX_FIRST_PAGE_LINES

    def _format_certificate_cell(self, answer: int) -> str:
        """Return a report's "Can win" text: the winning weights, or the rivals who prevent a win."""
        solution = self.solution
        student = solution.get_student_index(answer)
        certificate = self._get_certificate(student)
        if solution.ranks[student] == 1:
            return "is first"
        uncounted = self.score_matrix.uncounted
        has_held_scores = uncounted is not None and uncounted[[student, *certificate.rivals]].any()
        suffix = " (uncounted scores held)" if has_held_scores else ""
        if weights := certificate.winning_weights:
            text = "equal weights" if solution.has_equal_weights(weights) else solution.format_weight_list(weights)
            return f"with {text}{suffix}"
        return f"no: {' + '.join(map(self._format_student_name, certificate.rivals))}{suffix}"

    @override
    def get_background_paragraphs(self) -> list[str]:
        solution = self.solution
        paragraphs = [self._describe_can_win_column()] if solution.win_certificates else []
        if self.leader_weight_ranges and self.leader_count < solution.answer_count:
            paragraphs.append(self._describe_sensitivity("first place", self.leader_margin, self.leader_weight_ranges))
        if solution.weight_ranges and self._has_top_analysis:
            label = f"the top {solution.top_count:,}"
            paragraphs.append(self._describe_sensitivity(label, solution.margin, solution.weight_ranges))
        return paragraphs

    def _describe_can_win_column(self) -> str:
        effect = f"would put {self.row_noun.with_indefinite_article} first{self._describe_held_scores()}"
        if not self._can_fit_certificates():
            return f"“Can win” says whether some weights {effect}."
        text = f"“Can win” gives weights that {effect}."
        max_rival_count = max(len(certificate.rivals) for certificate in self.solution.win_certificates or ())
        if max_rival_count:
            average_clause = ", or an average of those joined by +," if max_rival_count > 1 else ""
            text += f" After “no”, the {self.row_noun} named{average_clause} {self._dominance_phrase}."
        return text

    def _describe_sensitivity(self, ranks_label: str, margin: Margin | None, ranges: list[WeightRange]) -> str:
        """Return a paragraph on the `margin` and the weight `ranges` of the ranks that `ranks_label` names."""
        items = [
            f"{self._format_subject_name(subject)} {format_weight_range(*bounds)}"
            for subject, bounds in enumerate(ranges)
            if self.score_matrix.is_active[subject]
        ]
        ranges_text = format_list(items[:MAX_REPORT_RANGES], len(items), MAX_REPORT_RANGES)
        text = (
            f"If one weight changes and the others keep their proportions, {ranks_label} holds for "
            f"{ranges_text}{self._describe_held_scores()}."
        )
        return f"{self._describe_tying_shift(margin)} {text}" if margin else text
