"""What a rule says about a row or a column, or about the sheet as a whole.

What a rule looks at: the rows and columns that may be data, with a sample of their values.

What the guess must know about the table that it looks for.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.importing.inference.thresholds import (
    CONCLUSIVE_PROBABILITY,
    EDGE_COLUMN_COUNT,
    MAX_COMPARED_COLUMNS,
    MAX_EXAMINED_HEADERS,
    MAX_KEYWORD_COLUMNS,
    STRONG_PATTERN_PROBABILITY,
    WEAK_PATTERN_PROBABILITY,
)
from engine.importing.layout import TableLayout
from engine.importing.options import ImportOptions
from engine.importing.values.base import CellClassifier, CellParser, sample_evenly
from engine.table.cells import Array
from engine.table.data import ROWS
from engine.utils.errors import MessageFields, SuggestedAction


class FindingKind(Enum):
    """The kind of non-data content in a row or column.

    Each value is a format string that takes the row noun and the column noun.
    """

    ID = "IDs or row numbers"
    ROW_METADATA = "details about the {0}s"
    RANK = "a rank"
    COMPUTED = "totals or other calculated values"
    MAXIMA = "the maximum scores"
    WEIGHTS = "the weights"
    COLUMN_METADATA = "details about the {1}s"
    ATTENDANCE = "attendance"
    OTHER_ANSWER = "the answers other than yes"
    COMMENTS = "remarks"
    NON_DATA = "something other than data"


# Import profiles store digests of these codes, so they must not change.
FINDING_CODES = {
    FindingKind.ID: "id",
    FindingKind.ROW_METADATA: "row-metadata",
    FindingKind.RANK: "rank",
    FindingKind.COMPUTED: "computed",
    FindingKind.MAXIMA: "maxima",
    FindingKind.WEIGHTS: "weights",
    FindingKind.COLUMN_METADATA: "column-metadata",
    FindingKind.ATTENDANCE: "attendance",
    FindingKind.OTHER_ANSWER: "other-answer",
    FindingKind.COMMENTS: "comments",
    FindingKind.NON_DATA: "non-data",
}


class EvidenceLevel(IntEnum):
    """The strength of a finding, in ascending order."""

    # From headers and captions.
    WEAK_KEYWORD = auto()  # a keyword that also names real data
    STRONG_KEYWORD = auto()
    # From values.
    CONSISTENT = auto()  # the values do not contradict the finding
    WEAK_PATTERN = auto()  # the pattern is present, but may be a coincidence
    STRONG_PATTERN = auto()
    CONCLUSIVE = auto()
    # From the structure of the file.
    STRUCTURAL = auto()

    @property
    def is_from_keywords(self) -> bool:
        return self <= EvidenceLevel.STRONG_KEYWORD

    @staticmethod
    def from_probability(probability: float) -> EvidenceLevel:
        """Return the level of an observed pattern that real data would show with `probability`."""
        levels = (
            (CONCLUSIVE_PROBABILITY, EvidenceLevel.CONCLUSIVE),
            (STRONG_PATTERN_PROBABILITY, EvidenceLevel.STRONG_PATTERN),
            (WEAK_PATTERN_PROBABILITY, EvidenceLevel.WEAK_PATTERN),
        )
        return next(
            (evidence for max_probability, evidence in levels if probability <= max_probability),
            EvidenceLevel.CONSISTENT,
        )


class RuleFinding(NamedTuple):
    """One rule's evidence that a row or column is not data."""

    axis_index: int  # the index of a row or a column in the sheet
    kind: FindingKind
    evidence: EvidenceLevel
    # Completes "Column 5 looks like ..." if the evidence suffices alone. For STRUCTURAL, it is the exclusion reason.
    reason: str = ""
    is_tentative: bool = False  # an exclusion based on this finding needs confirmation


class ShapeWarning(NamedTuple):
    """A warning that the sheet may have a different structure from the inferred one."""

    message: str
    suggested_actions: list[SuggestedAction]
    is_blocking: bool  # the default layout is probably wrong
    code: str  # of the diagnostic or error that reports it
    fields: MessageFields


class RuleContext:
    """The input of a rule: the candidate data rows and columns, with cached samples of their values."""

    def __init__(
        self,
        layout: TableLayout,
        classifier: CellClassifier,
        nouns: tuple[str, str, str],
        keyword_findings: Iterable[RuleFinding] = (),
    ) -> None:
        """Create a context for `layout`.

        `nouns` names a row, a column and a value. `keyword_findings` is the output of the keyword rules for the axis
        being evaluated.
        """
        self.layout = layout
        self.classifier = classifier
        self.nouns = nouns
        self._all_keyword_findings = list(keyword_findings)
        # The strongest finding for each index; the first one wins a tie.
        self.keyword_findings = {
            finding.axis_index: finding
            for finding in sorted(self._all_keyword_findings, key=lambda finding: -finding.evidence)[::-1]
        }
        self.has_header = layout.header_row is not None

    def has_strong_keyword(self, index: int) -> bool:
        """Return whether a keyword unambiguously identifies row or column `index` as non-data."""
        return index in self.keyword_findings and self.keyword_findings[index].evidence > EvidenceLevel.WEAK_KEYWORD

    def has_keyword_finding(self, index: int, kind: FindingKind) -> bool:
        """Return whether any keyword rule reported `kind` for row or column `index`."""
        return any((finding.axis_index, finding.kind) == (index, kind) for finding in self._all_keyword_findings)

    @cached_property
    def headers(self) -> dict[int, str]:
        """The header text by column index. In a very wide table, only the edge columns are included."""
        columns = self.layout.columns
        examined_columns = (
            columns
            if len(columns) <= MAX_EXAMINED_HEADERS
            else columns[np.r_[:EDGE_COLUMN_COUNT, -EDGE_COLUMN_COUNT:0]]
        )
        return {column: self.layout.get_header(column) for column in examined_columns.tolist()}

    @cached_property
    def sampled_rows(self) -> Array:
        """The sheet indices of a sample of the candidate rows."""
        return self.classifier.sample_rows(self.layout.rows)

    @cached_property
    def sampled_values(self) -> Array:
        """The values of `sampled_rows` in all of `layout.columns`."""
        return self.classifier.estimate_values(self.sampled_rows, self.layout.columns)

    @cached_property
    def sampled_columns(self) -> Array:
        """The sheet indices of at most MAX_COMPARED_COLUMNS evenly spaced candidate columns."""
        return sample_evenly(self.layout.columns, MAX_COMPARED_COLUMNS)

    def get_neighbor_values(self, offset: int) -> Array:
        """Return the sampled values of the possible data columns near `layout.columns[offset]`, excluding that one."""
        window = range(max(0, offset - EDGE_COLUMN_COUNT), min(offset + EDGE_COLUMN_COUNT, len(self.layout.columns)))
        neighbors = [neighbor for neighbor in window if neighbor != offset]
        data_neighbors = [
            neighbor for neighbor in neighbors if not self.has_strong_keyword(int(self.layout.columns[neighbor]))
        ]
        return self.sampled_values[:, data_neighbors or neighbors]

    @cached_property
    def regular_rows(self) -> Array:
        """The rows that no caption identifies as non-data.

        A row with a weak keyword, which may be a name, is included only if it lies between rows without keywords.
        """
        rows_without_keyword = self.layout.drop_indices(ROWS, self.keyword_findings).rows
        interior = range(rows_without_keyword[0], rows_without_keyword[-1]) if len(rows_without_keyword) else range(0)
        return self.layout.drop_indices(
            ROWS, (row for row in self.keyword_findings if self.has_strong_keyword(row) or row not in interior)
        ).rows

    def is_outside_regular_rows(self, row: int) -> bool:
        """Return whether `row` is above or below all of `regular_rows`."""
        return not len(self.regular_rows) or not self.regular_rows[0] <= row <= self.regular_rows[-1]

    def get_row_values(self, rows: Array | list[int]) -> Array:
        """Return the values of `rows` in `sampled_columns`."""
        return self.classifier.estimate_values(np.asarray(rows, np.intp), self.sampled_columns)

    def get_candidate_columns(self) -> list[tuple[int, int]]:
        """Return (offset in `sampled_values`, sheet index) for the edge columns and those with a keyword finding."""
        columns = self.layout.columns
        keyword_offsets = np.flatnonzero(np.isin(columns, list(self.keyword_findings)))[:MAX_KEYWORD_COLUMNS].tolist()
        column_count = len(columns)
        leading_offsets = range(min(EDGE_COLUMN_COUNT, column_count))
        trailing_offsets = range(max(0, column_count - EDGE_COLUMN_COUNT), column_count)
        offsets = {*leading_offsets, *trailing_offsets, *keyword_offsets}
        return [(offset, int(columns[offset])) for offset in sorted(offsets)]


type InferenceRule = Callable[[RuleContext], Iterable[RuleFinding]]
type ShapeRule = Callable[[RuleContext, ImportOptions], ShapeWarning | None]


def restrict_to_keyword_matches(rule: InferenceRule) -> InferenceRule:
    """Wrap `rule` so that it reports only the rows or columns that have a keyword finding."""

    def restricted_rule(context: RuleContext) -> list[RuleFinding]:
        if not context.keyword_findings:
            return []
        return [finding for finding in rule(context) if finding.axis_index in context.keyword_findings]

    return restricted_rule


class AxisRules(NamedTuple):
    """The rules for one axis. Rules in one group are independent; value rules receive the keyword findings."""

    keyword_rules: tuple[InferenceRule, ...] = ()
    value_rules: tuple[InferenceRule, ...] = ()


class InferenceRules(NamedTuple):
    """All of the rules that a problem applies to a sheet."""

    shape_rules: tuple[ShapeRule, ...] = ()  # the first blocking warning ends the inference
    row_rules: AxisRules = AxisRules()
    column_rules: AxisRules = AxisRules()


@dataclass(frozen=True, eq=False, kw_only=True)
class InferenceSpec:
    """The problem-specific configuration of layout inference."""

    nouns: tuple[str, str]  # the nouns for a row and a column
    value_noun: str
    cell_parser: CellParser
    blank_meaning: str | None  # None if a blank cell is invalid
    rules: InferenceRules = field(default_factory=InferenceRules)  # detect the non-data rows and columns
    maxima_option_key: str = ""  # the option that selects the row of maxima
