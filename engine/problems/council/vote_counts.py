"""Each ordinance's vote counts under the voting rule, both with all members and without the two officers."""

from functools import cached_property
from typing import Any

import numpy as np

from engine.domain.explanation import SettingsSuggestion
from engine.domain.solution import ScaledMatrix
from engine.problems.council.missing_noes import check_blank_votes, check_unknown_votes
from engine.problems.council.solver import count_yes_votes
from engine.problems.council.vote_status import NO, OTHER, VOTE_TYPE_COUNT, YES
from engine.problems.council.voting_rule import (
    MAJORITY_KEYWORD,
    UNREACHABLE_VOTES,
    VOTES_NEEDED_SETTING,
    VotingRuleKind,
    get_voting_rule,
)
from engine.table.cells import Array
from engine.table.data import COLUMNS
from engine.utils.text import format_count_of_total


class VoteCounts:
    """The voting rule in effect, and arrays of counts with an element for each ordinance.

    Attributes:
        required_votes: The yes votes required if the number of no votes is constant.
        vote_surplus: `yes_counts` minus `required_votes`.
        required: The yes votes required if the number of yes and no votes together is constant.
        margin: `yes_counts` minus `required`.
    """

    def __init__(self, matrix: ScaledMatrix, question_key: str) -> None:
        self.matrix = matrix
        self.rule = get_voting_rule(matrix, question_key)
        self.yes_counts = count_yes_votes(matrix.values)
        self.other_counts = (
            np.zeros_like(self.yes_counts) if matrix.blank_mask is None else count_yes_votes(matrix.blank_mask)
        )
        self.no_counts = matrix.row_count - self.yes_counts - self.other_counts
        depends_on_no_votes = self.rule.fixed_threshold is None
        self._lacks_no_votes = depends_on_no_votes and not self.no_counts.any() and bool(self.other_counts.any())
        if depends_on_no_votes and matrix.blank_mask is not None:
            check_unknown_votes(matrix)
        if self._lacks_no_votes:
            check_blank_votes(matrix, self.rule, self.yes_counts)
        self.required_votes = self.rule.compute_required_votes(self.no_counts)
        self.vote_surplus = self.yes_counts - self.required_votes
        self.required = self.rule.compute_required(self.yes_counts + self.no_counts)
        self.margin = self.yes_counts - self.required

    def get_votes(self, index: Any) -> Array:
        """Return YES, NO or OTHER for each cell that the NumPy index `index` selects."""
        values = self.matrix.values[index]
        blank_mask = self.matrix.blank_mask
        return values if blank_mask is None else np.where(blank_mask[index], np.int8(OTHER), values)

    def count_without_officers(self, chair_votes: Array | int, deputy_votes: Array | int) -> tuple[Array, Array]:
        """Return each ordinance's yes count and required votes after removing `chair_votes` and `deputy_votes`."""
        yes_counts = self.yes_counts - (chair_votes == YES) - (deputy_votes == YES)
        no_counts = self.no_counts - (chair_votes == NO) - (deputy_votes == NO)
        # Real officers never make a count negative, but `pass_table` evaluates every pair of votes.
        return yes_counts, self.rule.compute_required_votes(no_counts.clip(0))

    @cached_property
    def pass_table(self) -> Array:
        """Whether an ordinance passes, indexed by the ordinance, the chair's vote and the deputy's vote."""
        pass_table = np.empty((len(self.yes_counts), VOTE_TYPE_COUNT, VOTE_TYPE_COUNT), bool)
        for chair_vote, deputy_vote in np.ndindex(VOTE_TYPE_COUNT, VOTE_TYPE_COUNT):
            yes_counts, required_votes = self.count_without_officers(chair_vote, deputy_vote)
            pass_table[:, chair_vote, deputy_vote] = yes_counts >= required_votes
        return pass_table

    def get_chair_pass_table(self, chair: int) -> Array:
        """Return whether an ordinance passes under `chair`, indexed by the ordinance and the deputy's vote."""
        pass_table: Array = self.pass_table[np.arange(self.matrix.column_count), self.get_votes(chair)]
        return pass_table

    def can_pass(self, ordinance: int) -> bool:
        """Return whether any number of yes votes would pass `ordinance`, given its no votes."""
        return bool(self.required_votes[ordinance] != UNREACHABLE_VOTES)

    def get_warnings(self) -> list[str]:
        """Return a warning if the rule depends on no votes, but the table records only the yes votes."""
        if not self._lacks_no_votes:
            return []
        return [f"No vote was read as no, so under this rule a single yes passes any {self.matrix.get_noun(COLUMNS)}."]

    def suggest_voting_rule(self) -> SettingsSuggestion | None:
        """Suggest the majority rule instead of the contest's rule, if that would change a verdict.

        The contest's rule counts an absence against an ordinance, which few real councils do.
        """
        if self.rule.kind is not VotingRuleKind.CONTEST or self.matrix.blank_mask is None or not self.no_counts.any():
            return None
        changed_count = int(np.count_nonzero((self.vote_surplus >= 0) != (self.yes_counts > self.no_counts)))
        if not changed_count:
            return None
        verdicts = format_count_of_total(changed_count, len(self.yes_counts), "verdict")
        reason = f"A majority of those voting would change {verdicts}."
        return SettingsSuggestion(reason, "Switch", {VOTES_NEEDED_SETTING.key: MAJORITY_KEYWORD})
