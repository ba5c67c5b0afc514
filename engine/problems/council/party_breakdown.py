"""Vote counts by party, and the dissenters: members who voted against the majority of their own party."""

from functools import cache

import numpy as np

from engine.importing.vocabulary import get_spellings, match_keywords, split_words
from engine.problems.council.formatting import format_member_name
from engine.problems.council.vote_counts import VoteCounts
from engine.problems.council.vote_status import NO, VOTE_TYPE_COUNT, YES
from engine.table.cells import Array
from engine.table.data import MetadataColumn, normalize_name
from engine.utils.text import format_list, truncate_name


def is_party_header(header: str) -> bool:
    """Return whether `header` is a word for "party" in the import vocabulary."""
    return "party" in match_keywords(header).exact


class PartyBreakdown:
    """Each ordinance's votes, grouped by the values of a metadata column. The largest party is first.

    Independents and members with a blank party are counted as groups, but are never dissenters.
    """

    def __init__(self, vote_counts: VoteCounts, party_column: MetadataColumn) -> None:
        self.vote_counts = vote_counts
        self.header = party_column.header
        self.noun = "party" if is_party_header(self.header) else "group"  # such as a ward or a state
        member_parties = [normalize_name(text) for text in party_column.texts] or [""] * vote_counts.matrix.row_count
        names, name_indices, sizes = np.unique(
            np.array(member_parties, object), return_inverse=True, return_counts=True
        )
        size_order = np.argsort(-sizes, kind="stable")
        self.names: list[str] = names[size_order].tolist()
        self.member_party_indices = np.argsort(size_order)[name_indices]
        sorted_votes = vote_counts.get_votes(np.argsort(self.member_party_indices))
        party_offsets = np.cumsum(sizes[size_order]) - sizes[size_order]
        # Each array is indexed by party and ordinance. int32 holds the cell count of the largest table.
        self.no_counts, self.yes_counts, self.other_counts = (
            np.add.reduceat(sorted_votes == vote, party_offsets, dtype=np.int32) for vote in range(VOTE_TYPE_COUNT)
        )
        is_party = np.array([bool(name) and not self._is_independent(name) for name in self.names])
        self._has_majority = (self.yes_counts != self.no_counts) & is_party[:, np.newaxis]
        self.dissenter_counts: Array = (np.minimum(self.yes_counts, self.no_counts) * self._has_majority).sum(axis=0)

    def find_dissenters(self, ordinance: int) -> Array:
        """Return the members who voted yes where more of their party voted no than yes, or vice versa."""
        minority_votes = np.where(self.yes_counts[:, ordinance] < self.no_counts[:, ordinance], YES, NO)
        votes = self.vote_counts.get_votes((slice(None), ordinance))
        parties = self.member_party_indices
        return np.flatnonzero(self._has_majority[parties, ordinance] & (votes == minority_votes[parties]))

    def format_vote_split(self, ordinance: int, max_parties: int) -> str:
        """Format each party's yes and no counts, as in "Greens 4–1 and Labour 0–3". Parties with neither are last."""
        yes_counts = self.yes_counts[:, ordinance]
        no_counts = self.no_counts[:, ordinance]
        parties = np.argsort(yes_counts + no_counts == 0, kind="stable")
        splits = [
            f"{self._format_party_name(party)} {yes_counts[party]:,}–{no_counts[party]:,}"
            for party in parties[:max_parties].tolist()
        ]
        return format_list(splits, len(parties), max_parties)

    def format_dissenters(self, ordinance: int, max_names: int) -> str:
        """Format the dissenters, as in "Ana (Greens) and Bo (Labour)". Return "" if there are none."""
        dissenters = self.find_dissenters(ordinance)
        matrix = self.vote_counts.matrix
        names = [
            f"{format_member_name(matrix, member)} ({self._format_party_name(self.member_party_indices[member])})"
            for member in dissenters[:max_names].tolist()
        ]
        return format_list(names, len(dissenters), max_names)

    def build_json_fields(self, ordinance: int) -> dict[str, object]:
        """Return the JSON fields with the party counts and the 1-based dissenter numbers of `ordinance`."""
        columns = (counts[:, ordinance].tolist() for counts in (self.yes_counts, self.no_counts, self.other_counts))
        return {
            "groups": [
                {"name": name, "yes": yes_count, "no": no_count, "other": other_count}
                for name, yes_count, no_count, other_count in zip(self.names, *columns, strict=True)
            ],
            "against_group": (self.find_dissenters(ordinance) + 1).tolist(),
        }

    def _is_independent(self, name: str) -> bool:
        """Return whether `name` means no party. Outside a party column, an abbreviation such as `I` may be a ward."""
        phrase = split_words(name)
        return phrase in _load_phrases("cell_independent") or (
            self.noun == "party" and phrase in _load_phrases("cell_maybe_independent")
        )

    def _format_party_name(self, party: int) -> str:
        return truncate_name(self.names[party]) or f"no {self.noun}"


@cache
def _load_phrases(vocabulary_key: str) -> frozenset[tuple[str, ...]]:
    """Return the spellings of `vocabulary_key`, each split into words."""
    return frozenset(map(split_words, get_spellings(vocabulary_key)))
