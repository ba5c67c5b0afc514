"""The walkthrough steps that find every chair's best deputy with two passes over the sets of close ordinances."""

from collections.abc import Callable, Collection

from engine.domain.explanation import CellHighlight, WalkthroughStep, build_step_table
from engine.problems.council import naive_solver
from engine.problems.council.formatting import format_member_name, format_ordinance_name
from engine.problems.council.naive_solver import CandidatesByMask, DeputyCandidate, MembersByMask, pack_bitmask
from engine.problems.council.vote_counts import VoteCounts
from engine.problems.council.vote_status import OFFICER_COUNT
from engine.table.data import COLUMNS, ROWS
from engine.utils.text import capitalize_first, format_count, format_count_of_total, format_list

MAX_WALKTHROUGH_BITS = 10  # each bit has a step in both passes


class BitmaskStepBuilder:
    """Runs the naive bit mask algorithm and records a step for each stage, with `chair` as the example.

    The text for users calls a `DeputyCandidate` an "offer".

    Attributes:
        masks: For each member, the close ordinances on which they do not vote yes.
        at_stake_masks: For each chair, the close ordinances whose outcome depends on the deputy.
        certain_counts: For each chair, the number of ordinances that pass with any deputy.
        answers: For each chair, the number of ordinances that pass with the best deputy.
        self_candidate_chairs: The chairs who are their own best candidate.
    """

    def __init__(self, vote_counts: VoteCounts, close_ordinances: list[int], chair: int) -> None:
        self.matrix = vote_counts.matrix
        self.close_ordinances = close_ordinances
        self.chair = chair
        self.member_noun = self.matrix.get_noun(ROWS)
        self.ordinance_noun = self.matrix.get_noun(COLUMNS)
        bit_count = len(close_ordinances)
        self.member_indices = range(self.matrix.row_count)
        self.all_masks = range(1 << bit_count)

        records = self.matrix.values[:, close_ordinances].tolist()
        surpluses = vote_counts.vote_surplus[close_ordinances].tolist()
        safe_count = int((vote_counts.vote_surplus >= OFFICER_COUNT).sum())
        surpluses_by_chair = [
            [surplus - vote for surplus, vote in zip(surpluses, record, strict=True)] for record in records
        ]
        self.masks = [pack_bitmask([not vote for vote in record]) for record in records]
        self.at_stake_masks = [pack_bitmask([surplus == 0 for surplus in row]) for row in surpluses_by_chair]
        self.certain_counts = [safe_count + sum(surplus > 0 for surplus in row) for row in surpluses_by_chair]

        members_by_mask = naive_solver.group_members_by_mask(self.masks, bit_count)
        self.steps = [self._build_masks_step(), self._build_grouping_step(members_by_mask)]
        for bit in range(bit_count):
            previous_members = members_by_mask
            members_by_mask = naive_solver.propagate_from_supersets(previous_members, bit)
            self.steps.append(self._build_superset_step(bit, previous_members, members_by_mask))
        candidates_by_mask = naive_solver.build_initial_candidates(members_by_mask)
        self.steps.append(self._build_candidates_step(candidates_by_mask))
        for bit in range(bit_count):
            previous_candidates = candidates_by_mask
            candidates_by_mask = naive_solver.propagate_from_subsets(previous_candidates, bit)
            self.steps.append(self._build_subset_step(bit, previous_candidates, candidates_by_mask))

        self.chair_candidates = [candidates_by_mask[mask] for mask in self.at_stake_masks]
        self.chosen_candidates = [
            naive_solver.select_candidate(member, self.chair_candidates[member]) for member in self.member_indices
        ]
        self.answers = [
            self.certain_counts[member] + self.chosen_candidates[member].saved_count for member in self.member_indices
        ]
        self.self_candidate_chairs = [
            member for member in self.member_indices if self.chair_candidates[member][0].member == member
        ]
        self.steps += [self._build_second_candidate_step(), self._build_lookup_step()]

    def _format_member(self, member: int) -> str:
        return format_member_name(self.matrix, member)

    def _format_members(self, members: list[int]) -> str:
        return format_list(list(map(self._format_member, members))) or "nobody"

    def _format_mask(self, mask: int) -> str:
        """Format `mask` in binary with bit 0 first, which is the order of the table's columns."""
        return "".join(str(mask >> bit & 1) for bit in range(len(self.close_ordinances)))

    def _format_candidates(self, candidates: list[DeputyCandidate]) -> str:
        """Format `candidates` for a sentence, as in "2 from Ana and 1 from Bo"."""
        return format_list([f"{count} from {self._format_member(member)}" for count, member in candidates]) or "none"

    def _format_candidates_cell(self, candidates: list[DeputyCandidate]) -> str:
        """Format `candidates` for a table cell, as in "Ana: 2, Bo: 1"."""
        return ", ".join(f"{self._format_member(member)}: {count}" for count, member in candidates) or "none"

    def _format_pass_title(self, pass_name: str, bit: int) -> str:
        return f"Pass over {pass_name}, digit {bit + 1} of {len(self.close_ordinances)}"

    def _create_highlighter(self, members: Collection[int], mask: int) -> Callable[[int, int], CellHighlight]:
        """Return a function that highlights the votes of `members` on close ordinances, as decisive if in `mask`."""
        bit_by_ordinance = {ordinance: bit for bit, ordinance in enumerate(self.close_ordinances)}

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if row_index not in members or column_index not in bit_by_ordinance:
                return CellHighlight.UNINVOLVED
            return CellHighlight.DECISIVE if mask >> bit_by_ordinance[column_index] & 1 else CellHighlight.INVOLVED

        return get_highlight

    def _build_masks_step(self) -> WalkthroughStep:
        """Build the step that encodes each member's votes as a mask."""
        pair_count = self.matrix.row_count * (self.matrix.row_count - 1)
        names = [format_ordinance_name(self.matrix, ordinance) for ordinance in self.close_ordinances]
        text = (
            f"Trying every deputy for every chair means {pair_count:,} pairs here, and 90 billion in the contest. "
            f"To do better, write each {self.member_noun} as a mask: a digit for each close {self.ordinance_noun} "
            f"({format_list(names, max_items=MAX_WALKTHROUGH_BITS)}), with 1 where they do not vote yes. "
            f"What is at stake is a mask too, {self._format_mask(self.at_stake_masks[self.chair])} for "
            f"{self._format_member(self.chair)}. A deputy saves the places where both masks have a 1. "
            f"A digit for every {self.ordinance_noun} would do too."
        )

        def build_row(member: int) -> list[str]:
            masks = self.masks[member], self.at_stake_masks[member]
            return [self._format_member(member), *map(self._format_mask, masks)]

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if column_index in self.close_ordinances and not self.matrix.values[row_index, column_index]:
                return CellHighlight.INVOLVED
            return CellHighlight.UNINVOLVED

        headers = [capitalize_first(self.member_noun), "Mask", "At stake if chair"]
        step_table = build_step_table(headers, self.member_indices, build_row, [self.chair])
        title = f"{capitalize_first(self.member_noun.plural)} as masks"
        return WalkthroughStep(title, text, step_table, get_highlight=get_highlight)

    def _build_grouping_step(self, members_by_mask: MembersByMask) -> WalkthroughStep:
        """Build the step that stores up to two members under each mask."""
        used_masks = [mask for mask in self.all_masks if members_by_mask[mask]]
        chair_mask = self.masks[self.chair]
        text = (
            f"A mask is a set of close {self.ordinance_noun.plural}, and there are only {len(self.all_masks):,} such "
            f"sets, however many {self.member_noun.plural} there are. Make a list with an entry for each set, and "
            f"enter every {self.member_noun} under their own mask. Keep at most two in an entry, since one of them "
            f"may turn out to be the chair. That fills {format_count(len(used_masks), 'entry', 'entries')}."
        )

        def build_row(mask: int) -> list[str]:
            return [self._format_mask(mask), self._format_members(members_by_mask[mask])]

        step_table = build_step_table(["Set", "Holds"], used_masks, build_row, [chair_mask])
        get_highlight = self._create_highlighter(members_by_mask[chair_mask], chair_mask)
        return WalkthroughStep("An entry for each set", text, step_table, get_highlight=get_highlight)

    def _build_superset_step(self, bit: int, before: MembersByMask, after: MembersByMask) -> WalkthroughStep:
        """Build the step that shows what the superset pass over `bit` changes."""
        title = self._format_pass_title("supersets", bit)
        ordinance = self.close_ordinances[bit]
        changed_masks = [mask for mask in self.all_masks if before[mask] != after[mask]]
        text = "A superset of a set holds all of it, so whoever saves a superset saves the set. " if bit == 0 else ""
        text += (
            f"For {format_ordinance_name(self.matrix, ordinance)}, each set with a 0 in digit {bit + 1} takes in the "
            f"{self.member_noun.plural} of the same set with a 1 there, and keeps any two, here the earliest in the "
            "table."
        )
        if not changed_masks:
            return WalkthroughStep(title, f"{text} No entry changes.")

        def build_row(mask: int) -> list[str]:
            return [
                self._format_mask(mask),
                self._format_members(before[mask]),
                self._format_mask(mask | 1 << bit),
                self._format_members(after[mask]),
            ]

        example_mask = max(changed_masks, key=int.bit_count)
        added_members = [member for member in after[example_mask] if member not in before[example_mask]]
        text += (
            f" {format_count(len(changed_masks), 'entry changes', 'entries change')}: "
            f"{self._format_mask(example_mask)} gets {self._format_members(added_members)} "
            f"from {self._format_mask(example_mask | 1 << bit)}."
        )
        step_table = build_step_table(
            ["Set", "Held", "Takes from", "Now holds"], changed_masks, build_row, [example_mask]
        )
        get_highlight = self._create_highlighter(added_members, example_mask)
        focus_cell = added_members[0], ordinance
        return WalkthroughStep(title, text, step_table, get_highlight=get_highlight, focus_cell=focus_cell)

    def _build_candidates_step(self, candidates_by_mask: CandidatesByMask) -> WalkthroughStep:
        """Build the step that converts each mask's members into candidates."""
        used_masks = [mask for mask in self.all_masks if candidates_by_mask[mask]]
        example_mask = max(used_masks, key=int.bit_count)
        example_candidates = candidates_by_mask[example_mask]
        text = (
            f"Now each entry holds up to two {self.member_noun.plural} who save all of its set. Call that an offer, "
            f"worth the size of the set: {self._format_mask(example_mask)} has "
            f"{self._format_candidates(example_candidates)}. "
            f"Offers exist for {format_count_of_total(len(used_masks), len(self.all_masks), 'set')}. "
            "But a chair's best deputy may save only a part of the set at stake, so the next pass looks at parts."
        )

        def build_row(mask: int) -> list[str]:
            return [self._format_mask(mask), self._format_candidates_cell(candidates_by_mask[mask])]

        step_table = build_step_table(["Set", "Offers"], used_masks, build_row, [example_mask])
        get_highlight = self._create_highlighter([candidate.member for candidate in example_candidates], example_mask)
        return WalkthroughStep("Entries become offers", text, step_table, get_highlight=get_highlight)

    def _build_subset_step(self, bit: int, before: CandidatesByMask, after: CandidatesByMask) -> WalkthroughStep:
        """Build the step that shows what the subset pass over `bit` changes."""
        title = self._format_pass_title("subsets", bit)
        ordinance = self.close_ordinances[bit]
        changed_masks = [mask for mask in self.all_masks if before[mask] != after[mask]]
        text = "A subset is a part of a set. An offer for it holds for the whole set too. " if bit == 0 else ""
        text += (
            f"For {format_ordinance_name(self.matrix, ordinance)}, each set with a 1 in digit {bit + 1} takes in the "
            f"offers of the same set with a 0 there, and keeps the best two from different {self.member_noun.plural}."
        )
        if not changed_masks:
            return WalkthroughStep(title, f"{text} No entry changes.")

        def build_row(mask: int) -> list[str]:
            return [
                self._format_mask(mask),
                self._format_candidates_cell(before[mask]),
                self._format_mask(mask & ~(1 << bit)),
                self._format_candidates_cell(after[mask]),
            ]

        at_stake_mask = self.at_stake_masks[self.chair]
        example_mask = at_stake_mask if at_stake_mask in changed_masks else changed_masks[-1]
        text += (
            f" {format_count(len(changed_masks), 'entry changes', 'entries change')}: "
            f"{self._format_mask(example_mask)} now has {self._format_candidates(after[example_mask])}."
        )
        members = [candidate.member for candidate in after[example_mask]]
        step_table = build_step_table(["Set", "Had", "Takes from", "Now has"], changed_masks, build_row, [example_mask])
        get_highlight = self._create_highlighter(members, example_mask)
        return WalkthroughStep(title, text, step_table, get_highlight=get_highlight, focus_cell=(members[0], ordinance))

    def _build_second_candidate_step(self) -> WalkthroughStep:
        """Build the step that explains why each mask needs two candidates with distinct members."""
        title = f"Why two different {self.member_noun.plural}"
        text = "A chair's own mask is in the list too, but nobody can be their own deputy."
        chair = max(self.self_candidate_chairs, key=self._compute_overcount, default=self.chair)
        at_stake_mask = self.at_stake_masks[chair]
        chosen = self.chosen_candidates[chair]
        focus_cell = chair, self.close_ordinances[0]
        if not self.self_candidate_chairs:
            text += (
                f" {self._format_member(chair)}'s mask {self._format_mask(self.masks[chair])} would save "
                f"{(self.masks[chair] & at_stake_mask).bit_count()} of {self._format_mask(at_stake_mask)}, which does "
                f"not beat {self._format_candidates([chosen])}. In this table no chair's best offer is their own. "
                "Where it is, the second offer takes its place, and that only helps if it comes from another "
                f"{self.member_noun}."
            )
            get_highlight = self._create_highlighter({chair}, at_stake_mask)
            return WalkthroughStep(title, text, get_highlight=get_highlight, focus_cell=focus_cell)
        text += (
            f" With {self._format_member(chair)} as chair, {self._format_mask(at_stake_mask)} is at stake, and its "
            f"best offer is the chair's own, {self.chair_candidates[chair][0].saved_count}. "
            f"So the second one counts: {self._format_candidates([chosen])}. "
        )
        if (overcount := self._compute_overcount(chair)) > 0:
            text += f"A list with one offer would give {overcount} too many. "
        text += f"Two offers from the same {self.member_noun} would leave nothing to fall back on."

        def build_row(member: int) -> list[str]:
            return [
                self._format_member(member),
                self._format_mask(self.at_stake_masks[member]),
                self._format_candidates_cell(self.chair_candidates[member]),
            ]

        step_table = build_step_table(["Chair", "At stake", "Offers"], self.self_candidate_chairs, build_row, [chair])
        get_highlight = self._create_highlighter({chair, chosen.member}, at_stake_mask)
        return WalkthroughStep(title, text, step_table, get_highlight=get_highlight, focus_cell=focus_cell)

    def _compute_overcount(self, chair: int) -> int:
        """Return the amount by which the answer would be too high if `chair` could be their own deputy."""
        return self.chair_candidates[chair][0].saved_count - self.chosen_candidates[chair].saved_count

    def _build_lookup_step(self) -> WalkthroughStep:
        """Build the step that reads each chair's answer from the entry of their at-stake mask."""
        chair = self.chair
        chosen = self.chosen_candidates[chair]
        bit_count = len(self.close_ordinances)
        text = (
            "Each chair now takes one look: at the entry of the set at stake, for the best offer that is not their "
            f"own. {self._format_member(chair)} gets {self.certain_counts[chair]:,} certain + "
            f"{self._format_candidates([chosen])} = {self.answers[chair]:,}. "
            f"With K close {self.ordinance_noun.plural}, each pass goes K times over 2^K sets: "
            f"{bit_count << bit_count:,} visits here, and 21 million for K = 20, "
            f"however many {self.member_noun.plural} there are."
        )

        def build_row(member: int) -> list[object]:
            return [
                self._format_member(member),
                self._format_mask(self.at_stake_masks[member]),
                self.certain_counts[member],
                self._format_candidates_cell([self.chosen_candidates[member]]),
                self.answers[member],
            ]

        headers = ["Chair", "At stake", "Certain", "Offer", "Passed"]
        return WalkthroughStep(
            "Look up each chair",
            text,
            build_step_table(headers, self.member_indices, build_row, [chair]),
            get_highlight=self._create_highlighter({chair, chosen.member}, self.at_stake_masks[chair]),
            focus_cell=(chair, self.close_ordinances[0]),
        )
