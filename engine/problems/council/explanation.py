"""Explanations for the "By chair" question: why a chair passes so many ordinances, and the chart that shows it."""

from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np

from engine.domain.explanation import VISIBLE_ROW_COUNT, CellHighlight, Explainer, Explanation, ReportAnswers
from engine.problems.council.formatting import (
    format_member_name,
    format_member_names,
    format_ordinance_label,
    format_ordinance_name,
    format_ordinance_names,
    format_signed_count,
)
from engine.problems.council.naive_solver import count_passed_by_deputy
from engine.problems.council.solution import CouncilSolution
from engine.problems.council.vote_counts import VoteCounts
from engine.problems.council.vote_status import NO, OTHER, YES
from engine.problems.council.voting_rule import UNREACHABLE_VOTES
from engine.table.cells import Array
from engine.table.data import COLUMNS
from engine.utils.text import Noun, format_count, format_count_of_total

MAX_BARS = 30
MAX_AXIS_MARGIN = 12  # votes on either side of the threshold
MIN_AXIS_MARGIN = 3
MAX_LISTED_DEPUTIES = 600  # in the list from which the user selects a deputy
MAX_HEADLINE_CHAIRS = 3  # more are counted instead of named
MAX_REPORT_GROUPS = 20
MAX_UNGROUPED_CHAIRS = 30  # up to this count, a report's table needs no summary by group

# An ordinance's pass status under one chair, worded as in the sentence above the chart.
ALWAYS_PASSES = "passes whoever is deputy"
DEPENDS_ON_DEPUTY = "depends on the deputy"
ALWAYS_FAILS = "fails whoever is deputy"


class VoteBar(NamedTuple):
    """The bar of one ordinance, or of several with the same outcome, represented by the nearest to the threshold."""

    name: str
    pass_status: str
    height: int  # without the chair and the deputy
    height_label: str  # `height` as text; for several ordinances, their range
    chair_yes_count: int  # 1 if the chair voted yes, otherwise 0
    deputy_yes_count: int
    is_passed: bool
    description: str


class VoteChartData:
    """The bars that show the votes which one chair and deputy remove from each ordinance.

    Under a fixed threshold, a bar's height is its yes count. Otherwise each ordinance has its own threshold, so the
    height is its vote surplus, and one line at 0 marks every threshold.
    """

    def __init__(self, vote_counts: VoteCounts, chair: int, deputy: int) -> None:
        self.vote_counts = vote_counts
        self.matrix = vote_counts.matrix
        self.required_votes = vote_counts.rule.fixed_threshold
        self._chair_votes = vote_counts.get_votes(chair)
        self._deputy_votes = vote_counts.get_votes(deputy)
        self._yes_counts, self._thresholds = vote_counts.count_without_officers(self._chair_votes, self._deputy_votes)
        self._vote_surplus = self._yes_counts - self._thresholds
        all_voter_counts = vote_counts.yes_counts + vote_counts.no_counts
        voter_counts = all_voter_counts - (self._chair_votes != OTHER) - (self._deputy_votes != OTHER)
        self._required_of_voters = vote_counts.rule.compute_required(voter_counts)
        self._heights = self._vote_surplus if self.required_votes is None else self._yes_counts
        pass_table = vote_counts.get_chair_pass_table(chair)
        self._always_passes = pass_table[:, YES]
        self._always_fails = ~pass_table[:, NO]
        groups, self.aggregation_note = self._group_ordinances()
        self.bars = [self._build_bar(group) for group in groups if len(group)]
        self.axis_range = self._compute_axis_range()

    def _compute_axis_range(self) -> tuple[int, int]:
        """Return a range that is narrow enough for one vote to be visible, and is the same for every chair."""
        threshold = self.required_votes
        vote_surplus = self.vote_counts.vote_surplus
        lower_margin = min(MAX_AXIS_MARGIN, MIN_AXIS_MARGIN + max(0, -int(vote_surplus.min())))
        upper_margin = max(1, int(vote_surplus.max()))
        if threshold is None:
            return -lower_margin, min(MAX_AXIS_MARGIN, upper_margin + MIN_AXIS_MARGIN)
        if self.vote_counts.yes_counts.max() <= 3 * MAX_AXIS_MARGIN and threshold <= 2 * MAX_AXIS_MARGIN:
            return 0, threshold + upper_margin
        axis_start = 0 if threshold <= MAX_AXIS_MARGIN else threshold - lower_margin
        return axis_start, threshold + min(MAX_AXIS_MARGIN, upper_margin)

    def _group_ordinances(self) -> tuple[list[Array], str]:
        """Return the ordinance indices of each bar, and a note for the user if bars are aggregated."""
        ordinances = np.arange(self.matrix.column_count)
        if len(ordinances) <= MAX_BARS:
            return list(ordinances[:, np.newaxis]), ""
        at_stake = ordinances[~self._always_passes & ~self._always_fails]
        groups = list(at_stake[:, np.newaxis])
        if len(at_stake) > MAX_BARS - 2:
            groups = [at_stake[self._vote_surplus[at_stake] >= 0], at_stake[self._vote_surplus[at_stake] < 0]]
        return [ordinances[self._always_passes], *groups, ordinances[self._always_fails]], "Like outcomes share a bar."

    def _build_bar(self, group: Array) -> VoteBar:
        """Build one bar for the ordinance indices in `group`."""
        ordinance = int(group[abs(self._vote_surplus[group]).argmin()])
        is_passed = bool(self._vote_surplus[ordinance] >= 0)
        if self._thresholds.item(ordinance) == UNREACHABLE_VOTES:
            requirement = "a no vote remains"
        else:
            requirement = f"requires {self._required_of_voters[ordinance]:,}"
        name = format_ordinance_label(self.matrix, ordinance)
        description = (
            f"{format_ordinance_name(self.matrix, ordinance)} {'passes' if is_passed else 'fails'}: without the chair "
            f"and the deputy, it has {format_count(self._yes_counts.item(ordinance), 'yes vote')} and {requirement}."
        )
        if len(group) > 1:
            name = f"{len(group):,} {'pass' if is_passed else 'fail'}"
            description = f"{format_count(len(group), self.matrix.get_noun(COLUMNS))}. For example, {description}"
        return VoteBar(
            name=name,
            pass_status=self._get_pass_status(ordinance),
            height=self._heights.item(ordinance),
            height_label=self._format_height_label(group),
            chair_yes_count=int(self._chair_votes[ordinance] == YES),
            deputy_yes_count=int(self._deputy_votes[ordinance] == YES),
            is_passed=is_passed,
            description=description,
        )

    def _get_pass_status(self, ordinance: int) -> str:
        if self._always_passes[ordinance]:
            return ALWAYS_PASSES
        return ALWAYS_FAILS if self._always_fails[ordinance] else DEPENDS_ON_DEPUTY

    def _format_height_label(self, group: Array) -> str:
        """Format the range of heights in `group`, ignoring ordinances that cannot pass."""
        heights = self._heights[group[self._thresholds[group] != UNREACHABLE_VOTES]]
        bounds = sorted({int(heights.min()), int(heights.max())}) if len(heights) else []
        if self.required_votes is None:
            return " to ".join(map(format_signed_count, bounds))
        return "–".join(f"{bound:,}" for bound in bounds)


class ChairGroup(NamedTuple):
    """The chairs who can pass the same number of ordinances."""

    passed_count: int
    chairs: Array

    def format_summary(self, ordinance_noun: Noun) -> str:
        """Return a clause such as "3 chairs get 2 ordinances passed"."""
        verb = "gets" if len(self.chairs) == 1 else "get"
        ordinances = _format_ordinance_count(self.passed_count, ordinance_noun)
        return f"{format_count(len(self.chairs), 'chair')} {verb} {ordinances} passed"


@dataclass(frozen=True, eq=False)
class ChairExplanation(Explanation):
    """The explanation of one chair's answer with one deputy."""

    deputy: int
    passed_by_deputy: Array  # the passed count with each member as deputy; -1 for the chair
    deputy_choices: list[tuple[int, str]]  # member index and label, best first
    chart_data: VoteChartData


class CouncilExplainer(Explainer):
    """Explains a `CouncilSolution`. An answer's index is the chair's member index."""

    def __init__(self, solution: CouncilSolution) -> None:
        self.solution = solution
        self.matrix = solution.matrix
        self.vote_counts = solution.vote_counts
        self.ordinance_noun = solution.matrix.get_noun(COLUMNS)
        pass_table = self.vote_counts.pass_table
        self.is_close = pass_table[:, NO, NO] & ~pass_table[:, YES, YES]  # the outcome depends on the officers
        self.suggestion = self.vote_counts.suggest_voting_rule()
        self.warnings = self.vote_counts.get_warnings()
        distinct_counts = np.flatnonzero(np.bincount(solution.passed_counts))[::-1].tolist()
        self.chair_groups = [
            ChairGroup(count, np.flatnonzero(solution.passed_counts == count)) for count in distinct_counts
        ]
        self.initial_answer_index = int(solution.passed_counts[:VISIBLE_ROW_COUNT].argmax())
        self.headline = self._build_headline()

    @override
    def get_reason(self, answer_index: int) -> str:
        """State how many ordinances pass with the member `answer_index` as chair and the best deputy, and why."""
        chair_name = self._format_member(answer_index)
        deputy_name = self._format_member(self.solution.best_deputies.item(answer_index))
        outcome = self._format_passed_clause(self.solution.passed_counts.item(answer_index))
        if not self._get_at_stake_mask(answer_index).any():
            return f"With {chair_name} as chair, {outcome}, whoever is deputy."
        details = self._explain_passed_count(answer_index, deputy_name)
        return f"With {chair_name} as chair and {deputy_name} as deputy, {outcome}. {details}"

    @override
    def explain_answer(self, answer_index: int, deputy: int | None = None) -> ChairExplanation:
        """Explain a chair's answer with `deputy`, or with the best deputy if `deputy` is None or the chair."""
        chair = answer_index
        best_deputy = int(self.solution.best_deputies[chair])
        if deputy is None or deputy == chair:
            deputy = best_deputy
        passed_by_deputy = count_passed_by_deputy(self.vote_counts, chair)
        if deputy == best_deputy:
            text = self.get_reason(chair)
        else:
            text = self._compare_deputies(chair, deputy, best_deputy, passed_by_deputy)
        if self._get_at_stake_mask(chair).any():
            text += " " + self._describe_ties(passed_by_deputy, best_deputy)

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if row_index not in (chair, deputy):
                return CellHighlight.UNINVOLVED
            return CellHighlight.DECISIVE if self.is_close[column_index] else CellHighlight.INVOLVED

        first_close_column = int(self.is_close.argmax())
        cell_links = [
            (f"chair {self._format_member(chair)}", chair, first_close_column),
            (f"deputy {self._format_member(deputy)}", deputy, first_close_column),
        ]
        chart_data = VoteChartData(self.vote_counts, chair, deputy)
        choices = self._build_deputy_choices(passed_by_deputy, deputy)
        return ChairExplanation(chair, text, get_highlight, cell_links, deputy, passed_by_deputy, choices, chart_data)

    @override
    def build_report_answers(self) -> list[ReportAnswers]:
        return [ReportAnswers(self.solution.build_columns(), self.solution.answer_count, self._explain_passed_count)]

    @override
    def get_background_paragraphs(self) -> list[str]:
        paragraphs = [
            f"{group.format_summary(self.ordinance_noun)}: {format_member_names(self.matrix, group.chairs, 30)}."
            for group in self.chair_groups
        ]
        is_useful = self.solution.answer_count > MAX_UNGROUPED_CHAIRS and 1 < len(paragraphs) <= MAX_REPORT_GROUPS
        return paragraphs if is_useful else []

    def _get_at_stake_mask(self, chair: int) -> Array:
        """Return a mask of the ordinances whose outcome under `chair` depends on the deputy."""
        pass_table = self.vote_counts.get_chair_pass_table(chair)
        is_at_stake: Array = pass_table[:, NO] & ~pass_table[:, YES]
        return is_at_stake

    def _get_passed_mask(self, chair: int, deputy: int) -> Array:
        pass_table = self.vote_counts.get_chair_pass_table(chair)
        is_passed: Array = pass_table[np.arange(self.matrix.column_count), self.vote_counts.get_votes(deputy)]
        return is_passed

    def _format_member(self, member: int) -> str:
        return format_member_name(self.matrix, member)

    def _format_ordinances(self, ordinance_mask: Array, conjunction: str = "and") -> str:
        return format_ordinance_names(self.matrix, np.flatnonzero(ordinance_mask), conjunction)

    def _format_passed_clause(self, count: int) -> str:
        """Return a clause such as "2 ordinances pass"."""
        return f"{_format_ordinance_count(count, self.ordinance_noun)} {'pass' if count > 1 else 'passes'}"

    def _build_headline(self) -> str:
        best_group, *other_groups = self.chair_groups
        best_result = format_count_of_total(best_group.passed_count, self.matrix.column_count, self.ordinance_noun)
        if not best_group.passed_count:
            return f"No chair gets any {self.ordinance_noun} passed, whoever is deputy."
        if not self.is_close.any():
            return f"Every chair gets {best_result} passed, whoever is deputy: no vote is close."
        if not other_groups:
            return f"Every chair gets {best_result} passed with the best deputy."
        names = format_member_names(self.matrix, best_group.chairs, MAX_HEADLINE_CHAIRS)
        best_chair_count = len(best_group.chairs)
        if best_chair_count == 1:
            best_subject = f"The best chair, {names}, gets"
        elif best_chair_count <= MAX_HEADLINE_CHAIRS:
            best_subject = f"The best chairs, {names}, get"
        else:
            best_subject = f"The {best_chair_count:,} best chairs get"
        other_chair_count = self.solution.answer_count - best_chair_count
        other_subject = "The other chair gets" if other_chair_count == 1 else "The other chairs get"
        max_count = other_groups[0].passed_count
        min_count = other_groups[-1].passed_count
        if max_count == min_count:
            other_result = _format_ordinance_count(max_count, self.ordinance_noun)
        else:
            other_result = f"{min_count:,} to {format_count(max_count, self.ordinance_noun)}"
        return f"{best_subject} {best_result} passed. {other_subject} {other_result} passed."

    def _explain_passed_count(self, chair: int, deputy_name: str = "this deputy") -> str:
        """Describe which ordinances pass under `chair` regardless of the deputy, and which the best deputy saves.

        With the default `deputy_name`, equivalent chairs get identical text.
        """
        if not self._get_at_stake_mask(chair).any():
            return f"The same {self.ordinance_noun.plural} pass whoever is deputy."
        pass_table = self.vote_counts.get_chair_pass_table(chair)
        is_passed = self._get_passed_mask(chair, self.solution.best_deputies.item(chair))
        sentences = []
        if certain_count := int(pass_table[:, YES].sum()):
            sentences.append(f"Of these, {self._format_passed_clause(certain_count)} whoever is deputy.")
        if (needs_every_yes := pass_table[:, OTHER] & ~pass_table[:, YES]).any():
            verb, pronoun = ("needs", "it") if needs_every_yes.sum() == 1 else ("need", "them")
            is_saved = needs_every_yes & is_passed
            if not is_saved.any():
                outcome = f"but {deputy_name} did"
            elif is_saved.sum() == needs_every_yes.sum():
                outcome = f"and {deputy_name} did not"
            else:
                outcome = f"and {deputy_name} did not vote for {self._format_ordinances(is_saved, 'or')}"
            sentences.append(
                f"{self._format_ordinances(needs_every_yes)} {verb} every remaining yes, so the deputy must not have "
                f"voted for {pronoun}, {outcome}."
            )
        if (has_excess_no := pass_table[:, NO] & ~pass_table[:, OTHER]).any():
            verb, pronoun = ("has", "it") if has_excess_no.sum() == 1 else ("have", "them")
            is_saved = has_excess_no & is_passed
            if not is_saved.any():
                outcome = f"but {deputy_name} did not"
            elif is_saved.sum() == has_excess_no.sum():
                outcome = f"and {deputy_name} did"
            else:
                outcome = f"and {deputy_name} voted against {self._format_ordinances(is_saved)}"
            sentences.append(
                f"{self._format_ordinances(has_excess_no)} {verb} one no too many, so the deputy must have voted "
                f"against {pronoun}, {outcome}."
            )
        return " ".join(sentences)

    def _build_deputy_choices(self, passed_by_deputy: Array, selected_deputy: int) -> list[tuple[int, str]]:
        """Return the index and label of the best deputies, best first. `selected_deputy` is always included."""
        choice_count = min(MAX_LISTED_DEPUTIES, len(passed_by_deputy) - 1)
        members = np.argsort(-passed_by_deputy, kind="stable")[:choice_count].tolist()
        max_count = passed_by_deputy[members[0]]
        if selected_deputy not in members:
            members.append(selected_deputy)
        choices = []
        for member in members:
            suffix = " (best)" if passed_by_deputy[member] == max_count else ""
            choices.append((member, f"{self._format_member(member)}: {passed_by_deputy[member]:,} passed{suffix}"))
        return choices

    def _compare_deputies(self, chair: int, deputy: int, best_deputy: int, passed_by_deputy: Array) -> str:
        """Describe which outcomes change if `deputy` replaces `best_deputy`."""
        passes_with_deputy = self._get_passed_mask(chair, deputy)
        passes_with_best = self._get_passed_mask(chair, best_deputy)
        difference = int(passed_by_deputy[best_deputy] - passed_by_deputy[deputy])
        comparison = f"{difference:,} fewer than" if difference else "just as"
        outcome = self._format_passed_clause(passed_by_deputy.item(deputy))
        text = (
            f"With {self._format_member(chair)} as chair and {self._format_member(deputy)} as deputy, "
            f"{outcome}, {comparison} with {self._format_member(best_deputy)}."
        )
        if (now_fails := passes_with_best & ~passes_with_deputy).any():
            text += f" {self._format_ordinances(now_fails)} would now fail."
        if (now_passes := passes_with_deputy & ~passes_with_best).any():
            text += f" {self._format_ordinances(now_passes)} would now pass."
        return text

    def _describe_ties(self, passed_by_deputy: Array, best_deputy: int) -> str:
        """Describe which deputies pass as many ordinances as `best_deputy`."""
        tied_deputies = np.flatnonzero(passed_by_deputy == passed_by_deputy[best_deputy])
        deputy_count = len(passed_by_deputy) - 1
        if deputy_count == 1:
            return "Nobody else can be deputy."
        if len(tied_deputies) == deputy_count:
            return "Every deputy does equally well."
        if len(tied_deputies) == 1:
            return f"No other deputy does as well as {self._format_member(best_deputy)}."
        return f"{len(tied_deputies):,} deputies tie for best: {format_member_names(self.matrix, tied_deputies, 3)}."


def _format_ordinance_count(count: int, noun: Noun) -> str:
    """Format `count` with `noun`, spelling 0 as "no" and 1 as "one"."""
    return {0: f"no {noun}", 1: f"one {noun}"}.get(count, format_count(count, noun))
