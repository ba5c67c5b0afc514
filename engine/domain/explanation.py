"""The data types with which a problem explains its answers.

An `Explainer` states why each answer is correct. A `Walkthrough` traces the naive algorithm on the user's table: first
for one answer, then for the whole table. At any table size it has at most a few dozen steps, each with a few rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import NamedTuple, Protocol

from engine.domain.solution import ResultColumn
from engine.table.data import SettingValues
from engine.utils.text import format_count

VISIBLE_ROW_COUNT = 14  # rows of a table that show without scrolling
MAX_WALKTHROUGH_CELLS = 10_000  # the largest table that a naive algorithm solves completely; it takes about a second
MAX_STEP_ROWS = 20  # the maximum number of rows in a StepTable, and of bars in a StepChart
HALF_BAR_WIDTH = 0.5


class CellHighlight(IntEnum):
    """The role of a cell in an explanation."""

    UNINVOLVED = 0
    INVOLVED = 1
    DECISIVE = 2
    EXCLUDED = 3  # it would be decisive, but does not count


class HighlightProvider(Protocol):
    """An object that assigns a highlight to each (row, column) of the table."""

    @property
    def get_highlight(self) -> Callable[[int, int], CellHighlight]: ...


@dataclass(frozen=True, eq=False)
class Explanation:
    """The explanation of one answer. Each question subclasses it to add its chart data."""

    answer_index: int
    text: str
    get_highlight: Callable[[int, int], CellHighlight]  # (row, column)
    linked_cells: list[tuple[str, int, int]]  # (label, row, column) of each cell that the user can jump to


class ReportAnswers(NamedTuple):
    """A table of answers in a report."""

    columns: list[ResultColumn]
    row_count: int
    # A reason should not repeat its row's values, so that equal reasons can share one footnote.
    get_reason: Callable[[int], str] = lambda _: ""
    segment_names: Sequence[str] = ()  # the legend of a stacked bar's segments


class SettingsSuggestion(NamedTuple):
    """Alternative settings that may suit the table better, shown below the table and in text output.

    It is computed with each solution, so it stays current after edits.
    """

    reason: str
    button_label: str
    settings: SettingValues


class Explainer(ABC):
    """Provides the headline, the warnings and the per-answer explanations of a solution.

    A subclass must define `headline` and the abstract methods. Construction and `explain_answer` may be slow;
    `get_reason` must be fast.
    """

    headline: str
    subheadline = ""  # secondary information, in a smaller font
    warnings: Sequence[str] = ()  # caveats, each short enough to display beside the headline
    initial_answer_index = 0  # the answer to select initially
    suggestion: SettingsSuggestion | None = None

    def get_summary_lines(self) -> list[str]:
        """Return the opening lines of the text output and of the Notes sheet."""
        return list(filter(None, [self.headline, *self.warnings, self.subheadline]))

    def prepare_chart_data(self) -> None:  # noqa: B027 - most problems have nothing to prepare
        """Precompute any slow data that only charts need."""

    @abstractmethod
    def get_reason(self, answer_index: int) -> str:
        """Return why an answer is correct, using the table's names and values."""

    @abstractmethod
    def explain_answer(self, answer_index: int) -> Explanation:
        """Build the full explanation of an answer, with its cell highlights and chart data."""

    def build_report_answers(self) -> list[ReportAnswers]:
        """Return custom answer tables for a report, or [] to use the view columns with each answer's reason."""
        return []

    def get_background_paragraphs(self) -> list[str]:
        """Return background information to print after the answers in a report."""
        return []


class StepTable(NamedTuple):
    """A small table of intermediate values in a walkthrough step."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    highlighted_indices: Sequence[int] = ()  # the rows that the step's text refers to
    omitted_count: int = 0  # the number of rows that are not shown


class StepCurve(NamedTuple):
    """A named polyline in a `StepChart`."""

    name: str
    points: Sequence[tuple[float, float]]


def build_step_curve(name: str, heights: Mapping[int, float]) -> StepCurve:
    """Return a curve that is horizontal across each bar. `heights` maps a bar's index to the curve's height."""
    offsets = (-HALF_BAR_WIDTH, HALF_BAR_WIDTH)
    return StepCurve(name, [(index + offset, height) for index, height in heights.items() for offset in offsets])


class StepChart(NamedTuple):
    """The chart of a walkthrough step: bars, curves or both, with `labels` at x = 0, 1, 2 and so on."""

    x_axis_title: str
    labels: Sequence[str] = ()
    bar_heights: Sequence[float] = ()
    highlighted_indices: Sequence[int] = ()
    legend_labels: tuple[str, str] = ("", "")  # for the highlighted bars, and for the others
    curves: Sequence[StepCurve] = ()  # at most two
    intersection: tuple[float, float] | None = None  # of the curves
    reserved_heights: Sequence[float] = ()  # heights that later steps add, so that the y scale is constant


def get_no_highlight(row: int, column: int) -> CellHighlight:
    """Return UNINVOLVED for every cell."""
    return CellHighlight.UNINVOLVED


class WalkthroughStep(NamedTuple):
    """One step of a walkthrough: its text, and an optional table, chart and cell highlights."""

    title: str
    text: str
    step_table: StepTable | None = None
    chart: StepChart | None = None  # equivalent to `step_table`, so a view needs only one of them
    get_highlight: Callable[[int, int], CellHighlight] = get_no_highlight
    focus_cell: tuple[int, int] | None = None  # the cell to scroll into view


class Walkthrough(NamedTuple):
    """A step-by-step trace of a question's naive algorithm."""

    steps: list[WalkthroughStep]
    contest_output: list[list[int]] | None = None  # the naive algorithm's output, if it solved the whole table
    is_abridged: bool = False  # whether a smaller table would show more of the algorithm

    def build_all_steps(self) -> list[WalkthroughStep]:
        """Return `steps` plus a final step that shows the contest output, or explains why it is absent."""
        if self.contest_output is None:
            text = (
                "Every other answer is found in the same way. Steps for the whole table are shown up to "
                f"{MAX_WALKTHROUGH_CELLS:,} cells. Select another answer to follow that one, "
                "or see the whole method on a small table."
            )
            return [*self.steps, WalkthroughStep("The other answers", text)]
        if not self.contest_output:
            return self.steps
        lines = [[" ".join(map(str, line))] for line in self.contest_output[:MAX_STEP_ROWS]]
        text = f"These answers, on {format_count(len(self.contest_output), 'line')}, are what the judge expects."
        output_table = StepTable(["Output"], lines, omitted_count=len(self.contest_output) - len(lines))
        return [*self.steps, WalkthroughStep("The contest output", text, output_table)]


def select_step_rows(candidates: Sequence[int], highlighted: Sequence[int]) -> list[int]:
    """Return at most MAX_STEP_ROWS indices, sorted. `highlighted` ones have priority for three quarters of them."""
    prioritized = dict.fromkeys([*highlighted[: MAX_STEP_ROWS * 3 // 4], *islice(candidates, MAX_STEP_ROWS)])
    return sorted(islice(prioritized, MAX_STEP_ROWS))


def build_step_table(
    headers: Sequence[str],
    candidates: Sequence[int],
    get_row: Callable[[int], Sequence[object]],
    highlighted: Sequence[int] = (),
) -> StepTable:
    """Build a table with the row `get_row(index)` for each index that `select_step_rows` selects."""
    selected = select_step_rows(candidates, highlighted)
    highlighted_set = set(highlighted)
    rows = [list(map(str, get_row(index))) for index in selected]
    highlighted_rows = [row_index for row_index, index in enumerate(selected) if index in highlighted_set]
    return StepTable(headers, rows, highlighted_rows, len(candidates) - len(selected))
