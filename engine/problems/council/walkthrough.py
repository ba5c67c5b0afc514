"""The walkthrough of the "By chair" question: first try every deputy for one chair, then solve for all chairs."""

import numpy as np

from engine.domain.explanation import (
    CellHighlight,
    StepChart,
    Walkthrough,
    WalkthroughStep,
    build_step_curve,
    build_step_table,
    select_step_rows,
)
from engine.problems.council.bitmask_steps import MAX_WALKTHROUGH_BITS, BitmaskStepBuilder
from engine.problems.council.formatting import format_member_name, format_ordinance_label, format_ordinance_names
from engine.problems.council.naive_solver import count_passed_by_deputy
from engine.problems.council.solution import CouncilSolution
from engine.problems.council.vote_status import NO, OTHER, YES
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.progress import ProgressCallback, scale_progress
from engine.utils.text import capitalize_first, format_count

VOTE_LABELS = {YES: "yes", NO: "no", OTHER: "neither"}


def build_walkthrough(
    solution: CouncilSolution, chair: int, include_all_answers: bool, progress: ProgressCallback
) -> Walkthrough:
    """Build the steps that derive the answer for `chair` and, if `include_all_answers` is set, for all other chairs."""
    builder = ChairStepBuilder(solution, chair)
    steps = [
        builder.build_totals_step(),
        builder.build_close_votes_step(),
        builder.build_chair_removal_step(),
        builder.build_all_deputies_step(scale_progress(progress, 0, 0.2)),
    ]
    if not include_all_answers:
        return Walkthrough(steps, is_abridged=True)
    has_fixed_threshold = solution.required_votes is not None
    if has_fixed_threshold and 0 < len(builder.close_ordinances) <= MAX_WALKTHROUGH_BITS:
        bitmask_builder = BitmaskStepBuilder(solution.vote_counts, builder.close_ordinances.tolist(), chair)
        return Walkthrough(
            [*steps, *bitmask_builder.steps],
            [[count] for count in bitmask_builder.answers],
            is_abridged=not bitmask_builder.self_candidate_chairs,
        )
    passed_counts = []
    for member in range(solution.answer_count):
        progress(member / solution.answer_count)
        passed_counts.append(int(count_passed_by_deputy(solution.vote_counts, member).max()))
    steps.append(builder.build_all_chairs_step(passed_counts))
    return Walkthrough(steps, [[count] for count in passed_counts], is_abridged=True)


class ChairStepBuilder:
    """Builds the steps for one chair. Each needs only one pass over the table, so they suit a table of any size."""

    def __init__(self, solution: CouncilSolution, chair: int) -> None:
        self.matrix = solution.matrix
        self.vote_counts = solution.vote_counts
        self.chair = chair
        self.member_noun = self.matrix.get_noun(ROWS)
        self.ordinance_noun = self.matrix.get_noun(COLUMNS)
        self.chair_name = format_member_name(self.matrix, chair)
        self.ordinance_indices = range(self.matrix.column_count)
        self.is_safe = self.vote_counts.pass_table[:, YES, YES]
        self.is_lost = ~self.vote_counts.pass_table[:, NO, NO]
        self.is_close = ~self.is_safe & ~self.is_lost
        self.close_ordinances = np.flatnonzero(self.is_close)
        self.chair_votes = self.vote_counts.get_votes(chair)
        chair_pass_table = self.vote_counts.get_chair_pass_table(chair)
        self.is_certain = chair_pass_table[:, YES]
        self.is_at_stake = chair_pass_table[:, NO] & ~self.is_certain

    def _format_ordinances(self, ordinance_mask: Array) -> str:
        """Count and name the ordinances in `ordinance_mask`, as in "2 ordinances (“Pool” and “Buses”)"."""
        ordinances = np.flatnonzero(ordinance_mask)
        if not len(ordinances):
            return f"no {self.ordinance_noun}"
        names = format_ordinance_names(self.matrix, ordinances)
        return f"{format_count(len(ordinances), self.ordinance_noun)} ({names})"

    def _format_count_cells(self, ordinance: int) -> list[str]:
        """Return the label, the yes count and the required votes of `ordinance`, as cells of a step table."""
        return [
            format_ordinance_label(self.matrix, ordinance),
            f"{self.vote_counts.yes_counts[ordinance]:,}",
            f"{self.vote_counts.required[ordinance]:,}",
        ]

    def build_totals_step(self) -> WalkthroughStep:
        """Build the step that counts each ordinance's yes votes."""
        vote_counts = self.vote_counts
        matrix = self.matrix
        charted_ordinances = select_step_rows(self.ordinance_indices, ())
        text = (
            f"Count the yes votes for each {self.ordinance_noun}, "
            f"with all {format_count(matrix.row_count, self.member_noun)} present. "
            f"{capitalize_first(self.ordinance_noun.with_indefinite_article)} needs {vote_counts.rule.description} "
            "to pass, but the chair and the deputy will not vote."
        )
        headers = [capitalize_first(self.ordinance_noun), "Yes votes", "Required"]
        step_table = build_step_table(headers, self.ordinance_indices, self._format_count_cells)
        thresholds = {ordinance: float(vote_counts.required[ordinance]) for ordinance in charted_ordinances}
        chart = StepChart(
            capitalize_first(self.ordinance_noun),
            [format_ordinance_label(matrix, ordinance) for ordinance in charted_ordinances],
            vote_counts.yes_counts[charted_ordinances].tolist(),
            legend_labels=("", "yes votes"),
            curves=[build_step_curve("required", thresholds)],
        )

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            return CellHighlight.INVOLVED if matrix.values[row_index, column_index] else CellHighlight.UNINVOLVED

        return WalkthroughStep("Count the votes", text, step_table, chart, get_highlight)

    def build_close_votes_step(self) -> WalkthroughStep:
        """Build the step that classifies the ordinances as safe, lost or close."""
        if (threshold := self.vote_counts.rule.fixed_threshold) is None:
            reason = "The officers' votes leave with them, yes and no alike, so they can tip a narrow vote either way."
        else:
            reason = (
                f"The two officers take away at most 2 yes votes. So {self.ordinance_noun.with_indefinite_article} "
                f"with {threshold + 2:,} or more is safe, and one that is short of the {threshold:,} needed is lost, "
                "whoever they are."
            )
        text = (
            f"{reason} Here {format_count(int(self.is_safe.sum()), 'is', 'are')} safe and "
            f"{format_count(int(self.is_lost.sum()), 'is', 'are')} lost. "
            f"That leaves {self._format_ordinances(self.is_close)}. "
            "Only such close ones can make one chair's answer differ from another's."
        )

        def build_row(ordinance: int) -> list[str]:
            if self.is_safe[ordinance]:
                status = "safe"
            elif self.is_lost[ordinance]:
                status = "lost"
            else:
                status = "close"
            return [*self._format_count_cells(ordinance), status]

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            return CellHighlight.INVOLVED if self.is_close[column_index] else CellHighlight.UNINVOLVED

        headers = [capitalize_first(self.ordinance_noun), "Yes votes", "Required", "It is"]
        step_table = build_step_table(headers, self.ordinance_indices, build_row, self.close_ordinances.tolist())
        return WalkthroughStep("Only close votes matter", text, step_table, get_highlight=get_highlight)

    def build_chair_removal_step(self) -> WalkthroughStep:
        """Build the step that subtracts the chair's votes and identifies the ordinances at stake."""
        text = (
            f"Take {self.chair_name} as chair, and take that row's votes off the totals. "
            f"Certain to pass now, even if the deputy takes away a yes: {self._format_ordinances(self.is_certain)}. "
            "At stake, which means that it fails if the deputy voted for it: "
            f"{self._format_ordinances(self.is_at_stake)}."
        )

        def build_row(ordinance: int) -> list[str]:
            vote = int(self.chair_votes[ordinance])
            if self.is_certain[ordinance]:
                status = "certain"
            elif self.is_at_stake[ordinance]:
                status = "at stake"
            else:
                status = "lost"
            yes_count = self.vote_counts.yes_counts[ordinance] - (vote == YES)
            return [format_ordinance_label(self.matrix, ordinance), VOTE_LABELS[vote], f"{yes_count:,}", status]

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if row_index != self.chair:
                return CellHighlight.UNINVOLVED
            return CellHighlight.DECISIVE if self.is_at_stake[column_index] else CellHighlight.INVOLVED

        headers = [capitalize_first(self.ordinance_noun), "Chair's vote", "Yes votes left", "It is now"]
        at_stake = np.flatnonzero(self.is_at_stake).tolist()
        step_table = build_step_table(headers, self.ordinance_indices, build_row, at_stake)
        return WalkthroughStep(
            "The chair leaves", text, step_table, get_highlight=get_highlight, focus_cell=(self.chair, 0)
        )

    def build_all_deputies_step(self, progress: ProgressCallback) -> WalkthroughStep:
        """Build the step that evaluates every other member as deputy."""
        passed_counts = count_passed_by_deputy(self.vote_counts, self.chair, progress)
        certain_count = int(self.is_certain.sum())
        best_deputy = int(passed_counts.argmax())
        saved_count = passed_counts[best_deputy] - certain_count
        if self.vote_counts.rule.fixed_threshold is None:
            condition = "that still passes once they have left"
        else:
            condition = "that they did not vote for"
        text = (
            f"A deputy saves each {self.ordinance_noun} at stake {condition}. Try every other "
            f"{self.member_noun}. Nobody saves more than {format_member_name(self.matrix, best_deputy)}, who saves "
            f"{saved_count:,} of {int(self.is_at_stake.sum()):,}. So the answer for {self.chair_name} is "
            f"{certain_count:,} certain + {saved_count:,} saved = {passed_counts[best_deputy]:,}."
        )

        def build_row(deputy: int) -> list[object]:
            if deputy == self.chair:
                return [self.chair_name, "is the chair", ""]
            passed_count = passed_counts[deputy]
            return [format_member_name(self.matrix, deputy), passed_count - certain_count, passed_count]

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if not self.is_at_stake[column_index] or row_index == self.chair:
                return CellHighlight.UNINVOLVED
            return CellHighlight.DECISIVE if row_index == best_deputy else CellHighlight.INVOLVED

        headers = ["Deputy", "Saves", "Passed in all"]
        step_table = build_step_table(headers, range(self.matrix.row_count), build_row, [best_deputy])
        return WalkthroughStep(
            "Try every deputy", text, step_table, get_highlight=get_highlight, focus_cell=(best_deputy, 0)
        )

    def build_all_chairs_step(self, passed_counts: list[int]) -> WalkthroughStep:
        """Build the final step for a table on which the bit mask steps are inapplicable, empty or too many."""
        if self.vote_counts.rule.fixed_threshold is None:
            reason = "The contest's rule has a faster method, which a small table shows."
        elif len(self.close_ordinances):
            reason = (
                f"Its {len(self.close_ordinances):,} close {self.ordinance_noun.plural} have too many subsets to list, "
                "so a small table shows the faster method, with masks."
            )
        else:
            reason = "With no close vote, all answers are the same. A table with close votes shows the faster method."
        pair_count = self.matrix.row_count * (self.matrix.row_count - 1)
        text = f"Do the same for every chair. This table has {pair_count:,} pairs of chair and deputy to try. {reason}"
        step_table = build_step_table(
            ["Chair", "Passed"],
            range(len(passed_counts)),
            lambda chair: [format_member_name(self.matrix, chair), passed_counts[chair]],
            [self.chair],
        )
        return WalkthroughStep("Every chair", text, step_table)
