"""The solution of the "By ordinance" question: vote counts, and whose absence would make a close ordinance fail.

It needs only column sums, O(N·M).
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import override

import numpy as np

from engine.domain.settings import MetadataColumnSetting, SettingError
from engine.domain.solution import ResultColumn, ResultValue, ScaledMatrix, Solution, compute_name_ranks
from engine.importing.options import OPTION_NONE
from engine.problems.council.formatting import format_full_member_names
from engine.problems.council.party_breakdown import PartyBreakdown, is_party_header
from engine.problems.council.solver import count_yes_votes
from engine.problems.council.vote_counts import VoteCounts
from engine.problems.council.vote_status import (
    ABSENT,
    ABSTAINED,
    CLOSE,
    LOST,
    OFFICER_COUNT,
    classify_surplus,
    is_close_vote,
)
from engine.table.cells import Array
from engine.table.data import COLUMNS, MetadataColumn, TableData
from engine.utils.progress import ProgressCallback, iter_slices
from engine.utils.text import capitalize_first, format_count, format_list, quote_text

MAX_ROW_NAMES = 3
MAX_ROW_PARTIES = 12
MAX_EXPORT_NAMES = 600  # this many truncated names fit the 32,767 characters of a workbook cell
MAX_EXPORT_PARTY_NAMES = 350  # the same limit, for names followed by a party or by vote counts
ROW_CACHE_SIZE = 256  # rows whose name lists are cached, because the GUI requests them on every repaint
NUMBER_WORDS = {1: "one", 2: "two"}
NO_GROUPING = OPTION_NONE  # the value of GROUP_SETTING that disables the split, even if there is a party column


def _find_party_header(table: TableData) -> str:
    """Return the first metadata column header that means "party", or ""."""
    headers = (column.header for column in table.metadata_columns)
    return next(filter(is_party_header, headers), "")


GROUP_SETTING = MetadataColumnSetting(
    key="group",
    label="Split by",
    description="The carried column that names each one's party, to split every vote by it.",
    example="COLUMN",
    get_default=_find_party_header,
    is_in_toolbar=lambda table: bool(table.metadata_columns or table.settings.get("group")),
)


def find_party_column(table: TableData) -> MetadataColumn | None:
    """Return the metadata column that GROUP_SETTING names, preferring a case-sensitive match, or None if it is unset.

    Raises:
        SettingError: No metadata column has that header.
    """
    header = GROUP_SETTING.get_value(table)
    if header in ("", NO_GROUPING):
        return None
    exact_matches = [column for column in table.metadata_columns if column.header == header]
    caseless_matches = [column for column in table.metadata_columns if column.header.casefold() == header.casefold()]
    if not caseless_matches:
        header_list = format_list([quote_text(column.header) for column in table.metadata_columns])
        detail = f"the table carries only {header_list}" if header_list else "the table carries none"
        raise SettingError(
            GROUP_SETTING,
            f"“{GROUP_SETTING.label}” is {quote_text(header)}, but no column has that heading: {detail}.",
            code="unknown-group-column",
            fields={"header": header},
        )
    return (exact_matches or caseless_matches)[0]


class TallySolution(Solution):
    """The vote counts and status of each ordinance.

    A close ordinance j fails without any `absences_to_fail[j]` of its supporters. That count is 0 for an ordinance
    that is lost, or that two absences cannot make fail.
    """

    def __init__(self, matrix: ScaledMatrix, progress: ProgressCallback) -> None:
        super().__init__(matrix, matrix.column_count)
        self.vote_counts = VoteCounts(matrix, "ordinances")
        self.votes = matrix.values
        self.required_votes = self.vote_counts.rule.fixed_threshold
        self.yes_counts = self.vote_counts.yes_counts
        self.no_counts = self.vote_counts.no_counts
        self.other_counts = self.vote_counts.other_counts
        self.vote_surplus = self.vote_counts.vote_surplus
        progress(0.5)
        self.abstained_counts = self._count_blanks(ABSTAINED)
        self.absent_counts = self._count_blanks(ABSENT)
        self.unspecified_counts = self.other_counts - self.abstained_counts - self.absent_counts
        # An ordinance that requires no votes passes even if all its supporters are absent.
        can_fail = is_close_vote(self.vote_surplus) & (self.vote_counts.required_votes > 0)
        self.absences_to_fail = np.where(can_fail, self.vote_surplus + 1, 0)
        party_column = find_party_column(matrix.table)
        self.party_breakdown = PartyBreakdown(self.vote_counts, party_column) if party_column else None

    def _count_blanks(self, reason: str) -> Array:
        """Count each ordinance's blank cells that are annotated with `reason`."""
        cells = self.matrix.table.cells
        if reason not in cells.strings:
            return np.zeros_like(self.yes_counts)
        return count_yes_votes(cells.get_reason_mask(reason))

    def format_verdict(self, ordinance: int) -> str:
        """Return "passed" or "lost"."""
        return "passed" if self.vote_surplus[ordinance] >= 0 else LOST

    def get_value_if_passable(self, values: Array, ordinance: int) -> int | None:
        """Return `values[ordinance]`, or None if no number of yes votes would pass `ordinance`."""
        return int(values[ordinance]) if self.vote_counts.can_pass(ordinance) else None

    def get_status(self, ordinance: int) -> str:
        """Return SAFE, CLOSE or LOST."""
        return classify_surplus(self.vote_surplus.item(ordinance))

    def find_supporters(self, ordinance: int, max_count: int | None = None) -> Array:
        """Return the indices of the first `max_count` members who voted yes, or of all of them."""
        votes = self.votes[:, ordinance]
        if max_count is None:
            return np.flatnonzero(votes)
        supporters = np.arange(0)
        for rows in iter_slices(len(votes), 4096):
            supporters = np.append(supporters, rows.start + np.flatnonzero(votes[rows]))
            if len(supporters) >= max_count:
                break
        return supporters[:max_count]

    def format_critical_supporters(self, ordinance: int, max_names: int) -> str:
        """Name the supporters without whom a close ordinance fails, as in "any two of Ana, Bo and 7 more".

        Return "" if `absences_to_fail[ordinance]` is 0.
        """
        absence_count = self.absences_to_fail.item(ordinance)
        if not absence_count:
            return ""
        yes_count = self.yes_counts.item(ordinance)
        names = format_full_member_names(self.matrix, self.find_supporters(ordinance, max_names), max_names, yes_count)
        return names if yes_count == absence_count else f"any {NUMBER_WORDS[absence_count]} of {names}"

    @override
    def build_columns(self) -> list[ResultColumn]:
        return [
            *self.build_verdict_columns(),
            *self.build_party_columns(MAX_ROW_NAMES),
            self._build_critical_supporters_column(MAX_ROW_NAMES),
        ]

    def build_verdict_columns(self) -> list[ResultColumn]:
        """Build the name, verdict and count columns. Those for votes other than yes and no are omitted if all zero."""

        def format_result(ordinance: int) -> str:
            return self.format_verdict(ordinance) + (f", {CLOSE}" if self.get_status(ordinance) == CLOSE else "")

        other_vote_columns = [
            _build_count_column(header, counts, description)
            for header, counts, description in (
                ("Abstained", self.abstained_counts, ""),
                ("Absent", self.absent_counts, ""),
                ("Other", self.unspecified_counts, "Neither yes nor no: blank, or some other word."),
            )
            if counts.any()
        ]
        return [
            self._build_name_column(capitalize_first(self.matrix.get_noun(COLUMNS))),
            self._build_status_column("Result", format_result),
            _build_count_column("Yes", self.yes_counts),
            _build_count_column("No", self.no_counts, "The votes against: cells that hold 0."),
            *other_vote_columns,
            _build_count_column(
                "Required", self.vote_counts.required, "The fewest yes votes that pass it, with as many votes cast."
            ),
            _build_count_column("Margin", self.vote_counts.margin, "Yes votes minus the votes required."),
        ]

    @override
    def build_sheet_columns(self) -> list[ResultColumn]:
        """Build columns with fixed headers, which programs depend on. "Other" includes "Abstained" and "Absent"."""
        columns = [
            self._build_name_column("Ordinance"),
            _build_count_column("Yes", self.yes_counts),
            _build_count_column("No", self.no_counts),
            _build_count_column("Other", self.other_counts),
            self._build_optional_count_column("To spare", self.vote_surplus),
            self._build_status_column("Status", self.get_status),
            self._build_critical_supporters_column(MAX_EXPORT_NAMES),
            self._build_status_column("Result", self.format_verdict),
            self._build_optional_count_column("Needed", self.vote_counts.required_votes),
        ]
        if self.abstained_counts.any() and self.absent_counts.any():  # Otherwise "Other" is sufficient.
            columns.append(_build_count_column("Abstained", self.abstained_counts))
            columns.append(_build_count_column("Absent", self.absent_counts))
        columns += self.build_party_columns(MAX_EXPORT_PARTY_NAMES, "party")
        columns.append(_build_count_column("Required", self.vote_counts.required))
        return columns

    def build_party_columns(self, max_names: int, group_noun: str = "") -> list[ResultColumn]:
        """Build the vote split and dissenter columns, or none if there is no party column.

        Args:
            group_noun: The word for a party in the headers. Defaults to `PartyBreakdown.noun`.
        """
        if not (parties := self.party_breakdown):
            return []
        group_noun = group_noun or parties.noun
        max_parties = max(max_names, MAX_ROW_PARTIES)
        format_split = lru_cache(ROW_CACHE_SIZE)(lambda ordinance: parties.format_vote_split(ordinance, max_parties))
        format_dissenters = lru_cache(ROW_CACHE_SIZE)(lambda ordinance: parties.format_dissenters(ordinance, max_names))
        return [
            ResultColumn(f"By {group_noun} (yes–no)", format_split, lambda: parties.yes_counts[0], is_numeric=False),
            ResultColumn(
                f"Against own {group_noun}",
                format_dissenters,
                lambda: parties.dissenter_counts,
                is_numeric=False,
                description="Those who voted yes where more of their party voted no than yes, or the other way round.",
            ),
        ]

    def _build_name_column(self, header: str) -> ResultColumn:
        return ResultColumn(
            header,
            self.matrix.get_column_name,
            lambda: compute_name_ranks(self.matrix.table, COLUMNS),
            is_numeric=False,
        )

    def _build_status_column(self, header: str, get_text: Callable[[int], str]) -> ResultColumn:
        """Build a text column that sorts in the order lost, close, safe."""
        return ResultColumn(header, get_text, lambda: self.vote_surplus.clip(-1, OFFICER_COUNT), is_numeric=False)

    def _build_optional_count_column(self, header: str, counts: Array) -> ResultColumn:
        """Build a numeric column that is blank for the ordinances that cannot pass."""

        def get_value(ordinance: int) -> ResultValue:
            count = self.get_value_if_passable(counts, ordinance)
            return "" if count is None else count

        return ResultColumn(header, get_value, lambda: counts)

    def _build_critical_supporters_column(self, max_names: int) -> ResultColumn:
        return ResultColumn(
            "Fails without",
            lru_cache(ROW_CACHE_SIZE)(lambda ordinance: self.format_critical_supporters(ordinance, max_names)),
            lambda: np.where(self.absences_to_fail > 0, self.absences_to_fail, OFFICER_COUNT + 1),
            is_numeric=False,
            description=f"The supporters whose absence would make a close {self.matrix.get_noun(COLUMNS)} fail.",
        )

    @override
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        return {"votes_needed": self.required_votes, "answers": map(self._build_json_answer, range(self.answer_count))}

    def _build_json_answer(self, ordinance: int) -> dict[str, object]:
        absence_count = self.absences_to_fail.item(ordinance)
        return {
            "ordinance": ordinance + 1,
            "name": self.matrix.get_column_name(ordinance),
            "yes": self.yes_counts.item(ordinance),
            "no": self.no_counts.item(ordinance),
            "other": self.other_counts.item(ordinance),
            "spare": self.get_value_if_passable(self.vote_surplus, ordinance),
            "status": self.get_status(ordinance),
            "sunk_by": (self.find_supporters(ordinance, absence_count) + 1).tolist() if absence_count else None,
            "passed": bool(self.vote_surplus[ordinance] >= 0),
            "needed": self.get_value_if_passable(self.vote_counts.required_votes, ordinance),
            "required": self.vote_counts.required.item(ordinance),
            "abstained": self.abstained_counts.item(ordinance),
            "absent": self.absent_counts.item(ordinance),
            **(self.party_breakdown.build_json_fields(ordinance) if self.party_breakdown else {}),
        }

    @override
    def describe_subject(self, answer_index: int) -> str:
        return f"ordinance {answer_index + 1}"

    @override
    def describe_settings(self) -> str:
        subject = capitalize_first(self.matrix.get_noun(COLUMNS).with_indefinite_article)
        text = f"{subject} needs {self.vote_counts.rule.description} to pass."
        if not (unspecified_count := int(self.unspecified_counts.sum())):
            return text
        cells_text = format_count(unspecified_count, "cell")
        if not self.no_counts.any():
            return f"{text} No vote was read as no, so “Other” counts all that is not yes ({cells_text})."
        return f"{text} “Other” counts {cells_text} with neither yes nor no: blank, or some other word."


def _build_count_column(header: str, counts: Array, description: str = "") -> ResultColumn:
    return ResultColumn(header, counts.item, lambda: counts, description=description)
