"""Explanations for the "By ordinance" question: why an ordinance passed or failed, and who could change that."""

from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np

from engine.domain.explanation import CellHighlight, Explainer, Explanation, ReportAnswers
from engine.problems.council.formatting import (
    format_member_name,
    format_member_names,
    format_ordinance_label,
    format_ordinance_name,
    format_ordinance_names,
)
from engine.problems.council.tally import MAX_ROW_PARTIES, NUMBER_WORDS, TallySolution
from engine.problems.council.vote_status import LOST, SAFE, is_close_vote
from engine.problems.council.voting_rule import UNREACHABLE_VOTES
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.text import capitalize_first, format_count, format_count_of_total, format_list

BARS_PER_PAGE = 24
MAX_SENTENCE_NAMES = 8
MAX_REPORT_NAMES = 60
MAX_LINKED_CELLS = 25


class TallyBar(NamedTuple):
    """The data for one ordinance's stacked bar."""

    ordinance: int
    name: str
    status: str
    yes_count: int
    abstained_count: int
    other_count: int  # neither yes nor no, excluding abstentions
    required: int
    description: str


@dataclass(frozen=True, eq=False)
class OrdinanceExplanation(Explanation):
    """The explanation of one ordinance's result, with the data for its chart."""

    required_votes: int | None  # None if the threshold differs between ordinances
    member_count: int
    members_label: str
    other_votes_label: str  # the legend label for `TallyBar.other_count`
    bars: list[TallyBar]  # the page of bars that includes this ordinance
    range_note: str  # states which ordinances `bars` covers; empty if it covers all


class TallyExplainer(Explainer):
    """Explains a `TallySolution`. An answer's index is the ordinance's column index."""

    def __init__(self, tally: TallySolution) -> None:
        self.tally = tally
        self.matrix = tally.matrix
        self.member_noun = self.matrix.get_noun(ROWS)
        self.ordinance_noun = self.matrix.get_noun(COLUMNS)
        self.suggestion = tally.vote_counts.suggest_voting_rule()
        self.warnings = tally.vote_counts.get_warnings()
        close_ordinances = np.flatnonzero(is_close_vote(tally.vote_surplus))
        if len(close_ordinances):
            self.initial_answer_index = int(close_ordinances[0])
        else:
            # Select the ordinance whose verdict the fewest changed votes would reverse.
            margin = tally.vote_counts.margin
            self.initial_answer_index = int(np.maximum(margin + 1, -margin).argmin())
        self.headline = self._describe_result(0) if tally.answer_count == 1 else self._build_headline(close_ordinances)

    @override
    def get_reason(self, answer_index: int) -> str:
        """Describe the result of the ordinance `answer_index`, what would reverse it, and how any parties voted."""
        result = self._describe_result(answer_index)
        return f"{result} {self._describe_reversal(answer_index)}{self._describe_party_votes(answer_index)}"

    @override
    def explain_answer(self, answer_index: int) -> OrdinanceExplanation:
        """Explain the ordinance `answer_index`. Its yes votes are DECISIVE if absences could make it fail."""
        tally = self.tally
        has_critical_supporters = bool(tally.absences_to_fail[answer_index])

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if not tally.votes[row_index, answer_index]:
                return CellHighlight.UNINVOLVED
            if column_index == answer_index:
                return CellHighlight.DECISIVE if has_critical_supporters else CellHighlight.INVOLVED
            return CellHighlight.INVOLVED if has_critical_supporters else CellHighlight.UNINVOLVED

        supporters = tally.find_supporters(answer_index, MAX_LINKED_CELLS).tolist()
        cell_links = [(format_member_name(self.matrix, member), member, answer_index) for member in supporters]
        page_start = max(0, min(answer_index - answer_index % BARS_PER_PAGE, tally.answer_count - BARS_PER_PAGE))
        page = range(page_start, min(tally.answer_count, page_start + BARS_PER_PAGE))
        range_note = ""
        if len(page) != tally.answer_count:
            page_range = f"{page_start + 1:,} to {page.stop:,} of {tally.answer_count:,}"
            range_note = f"Showing {self.ordinance_noun.plural} {page_range}."
        other_counts_by_label = {"absent": tally.absent_counts, "other": tally.unspecified_counts}
        return OrdinanceExplanation(
            answer_index,
            self.get_reason(answer_index),
            get_highlight,
            cell_links or [("its votes", 0, answer_index)],
            required_votes=tally.required_votes,
            member_count=self.matrix.row_count,
            members_label=capitalize_first(self.member_noun.plural),
            other_votes_label=" or ".join(label for label, counts in other_counts_by_label.items() if counts.any()),
            bars=[self._build_bar(ordinance) for ordinance in page],
            range_note=range_note,
        )

    @override
    def build_report_answers(self) -> list[ReportAnswers]:
        """Build the table of verdicts and, if the votes are split by party, a second table for that."""
        verdict_columns = self.tally.build_verdict_columns()
        party_columns = self.tally.build_party_columns(MAX_REPORT_NAMES)
        answers = [ReportAnswers(verdict_columns, self.tally.answer_count, self._get_report_reason)]
        if party_columns:
            answers.append(ReportAnswers([verdict_columns[0], *party_columns], self.tally.answer_count))
        return answers

    @override
    def get_background_paragraphs(self) -> list[str]:
        definition = f"A close {self.ordinance_noun} passed, but would fail without one or two of its supporters."
        return [definition, self.suggestion.reason] if self.suggestion else [definition]

    def _build_headline(self, close_ordinances: Array) -> str:
        tally = self.tally
        if tally.required_votes == 0:
            return f"Every {self.ordinance_noun} passes, since no votes are needed."
        passed_count = int(np.count_nonzero(tally.vote_surplus >= 0))
        text = capitalize_first(format_count_of_total(passed_count, tally.answer_count, self.ordinance_noun))
        text += " passed."
        if (tally.vote_counts.required_votes == UNREACHABLE_VOTES).all():
            return f"{text} Each has a vote against it."
        if not len(close_ordinances):
            closest_name = format_ordinance_name(self.matrix, self.initial_answer_index)
            return f"{text} The closest is {closest_name}, {self._format_margin(self.initial_answer_index)}."
        verb, pronoun = ("is", "it") if len(close_ordinances) == 1 else ("are", "them")
        numbers = [NUMBER_WORDS[surplus + 1] for surplus in np.unique(tally.vote_surplus[close_ordinances]).tolist()]
        absences = f"{' or '.join(numbers)} {'absence' if numbers == ['one'] else 'absences'}"
        names = format_ordinance_names(self.matrix, close_ordinances)
        return f"{text} {names} {verb} close: {absences} could make {pronoun} fail."

    def _format_margin(self, ordinance: int) -> str:
        """Return a phrase such as "3 votes short" or "with 1 vote more than required"."""
        margin = self.tally.vote_counts.margin.item(ordinance)
        if margin < 0:
            return f"{format_count(-margin, 'vote')} short"
        return f"with {format_count(margin, 'vote')} more than required" if margin else "with just the votes required"

    def _describe_result(self, ordinance: int) -> str:
        """Describe the verdict, the vote counts and the required votes of `ordinance`."""
        tally = self.tally
        name = format_ordinance_name(self.matrix, ordinance)
        other_counts_by_label = {
            "abstained": tally.abstained_counts,
            "absent": tally.absent_counts,
            "other": tally.unspecified_counts,
        }
        counts_by_label = {"yes": tally.yes_counts, "no": tally.no_counts}
        counts_by_label |= {label: counts for label, counts in other_counts_by_label.items() if counts[ordinance]}
        votes = format_list([f"{counts[ordinance]:,} {label}" for label, counts in counts_by_label.items()])
        verdict = "passed" if tally.vote_surplus[ordinance] >= 0 else "was lost"
        requirement = format_count(tally.vote_counts.required.item(ordinance), "yes vote")
        if tally.required_votes is None and (voter_count := tally.yes_counts[ordinance] + tally.no_counts[ordinance]):
            requirement += f" of the {voter_count:,} cast"
        text = f"{name} {verdict}, {self._format_margin(ordinance)}: {votes}. It required {requirement}."
        return text if tally.vote_counts.can_pass(ordinance) else f"{text} A single no defeats it."

    def _describe_party_votes(self, ordinance: int) -> str:
        """Describe each party's votes and dissenters, after a space. Return "" if there is no party column."""
        if not (parties := self.tally.party_breakdown):
            return ""
        dissenters = parties.format_dissenters(ordinance, MAX_SENTENCE_NAMES) or "Nobody"
        split = parties.format_vote_split(ordinance, MAX_ROW_PARTIES)
        return f" By {parties.noun}, yes–no: {split}. {dissenters} voted against most of their own {parties.noun}."

    def _describe_reversal(self, ordinance: int) -> str:
        """Describe the smallest changes that would reverse the verdict on `ordinance`."""
        tally = self.tally
        if tally.get_status(ordinance) == LOST:
            return self._describe_changes_to_pass(ordinance)
        text = self._describe_absences(ordinance)
        if tally.required_votes is None:  # Under a fixed threshold, switching to no is equivalent to an absence.
            switch_count = tally.vote_counts.margin.item(ordinance) + 1
            verb = "votes" if switch_count == 1 else "vote"
            text += f" It also fails if {format_count(switch_count, 'supporter')} {verb} no instead."
        return text

    def _describe_absences(self, ordinance: int) -> str:
        """Describe the absences that would make a passed ordinance fail."""
        tally = self.tally
        yes_count = tally.yes_counts.item(ordinance)
        absence_count = tally.vote_surplus.item(ordinance) + 1
        if tally.required_votes == 0:
            return "It passes whoever is absent."
        if tally.get_status(ordinance) == SAFE:
            return f"It would take the absence of {absence_count:,} supporters to make it fail."
        supporters = tally.find_supporters(ordinance, MAX_SENTENCE_NAMES)
        names = format_member_names(self.matrix, supporters, MAX_SENTENCE_NAMES, yes_count)
        if yes_count == 1:
            return f"It fails if it loses its only supporter, {names}."
        if yes_count == absence_count:
            return f"It fails if it loses both of its supporters, {names}."
        return f"It fails if it loses any {NUMBER_WORDS[absence_count]} of its {yes_count:,} supporters: {names}."

    def _describe_changes_to_pass(self, ordinance: int) -> str:
        """Describe how many more members would have to vote yes for a lost ordinance to pass."""
        tally = self.tally
        switch_count = -tally.vote_counts.margin.item(ordinance)
        # A yes from a member who did not vote also raises `VoteCounts.required`, so this is not the margin.
        extra_yes_count = -tally.vote_surplus.item(ordinance)
        other_count = tally.other_counts.item(ordinance)
        switching_members = format_count(switch_count, self.member_noun)
        sentences = []
        if switch_count <= tally.no_counts[ordinance]:
            sentences.append(f"At least {switching_members} who voted no would have to vote yes.")
        if extra_yes_count <= other_count:
            non_voters = format_count_of_total(extra_yes_count, other_count, self.member_noun)
            adverb = "also " if sentences else ""
            sentences.append(f"It would {adverb}have enough with {non_voters} who voted neither yes nor no.")
        return " ".join(sentences) or f"At least {switching_members} who did not vote yes would have to do so."

    def _get_report_reason(self, ordinance: int) -> str:
        """Describe what would reverse the verdict. Return "" for a safe ordinance, whose counts are sufficient."""
        return "" if self.tally.get_status(ordinance) == SAFE else self._describe_reversal(ordinance)

    def _build_bar(self, ordinance: int) -> TallyBar:
        tally = self.tally
        abstained_count = tally.abstained_counts.item(ordinance)
        return TallyBar(
            ordinance=ordinance,
            name=format_ordinance_label(self.matrix, ordinance),
            status=tally.get_status(ordinance),
            yes_count=tally.yes_counts.item(ordinance),
            abstained_count=abstained_count,
            other_count=tally.other_counts.item(ordinance) - abstained_count,
            required=tally.vote_counts.required.item(ordinance),
            description=self._describe_result(ordinance),
        )
