"""The format-independent report model, and the construction of a report from a result.

The HTML page and the printed document render the same blocks in the same order.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from enum import Enum, auto
from string import ascii_uppercase
from typing import NamedTuple

from engine.domain.explanation import ReportAnswers
from engine.domain.result import SolveResult
from engine.domain.result_columns import insert_metadata_columns
from engine.domain.settings import TITLE_SETTING, PerColumnSetting
from engine.table.data import COLUMNS
from engine.utils.text import format_count_of_total, use_full_names
from engine.utils.version import VERSION

TEXT_COLOR = "#1c2430"
MUTED_COLOR = "#566170"
ACCENT_COLOR = "#0b62a4"
BORDER_COLOR = "#d5dbe2"
TINT_COLOR = "#eef4fa"
WARNING_COLOR = "#8a4b00"
SERIES_COLORS = (  # for the segments of a stacked bar, in order
    *(ACCENT_COLOR, "#d98a00", "#009e73", "#cc79a7", "#d55e00", "#8f7fd4"),
    *("#a8a030", "#3fc1c9", "#a3336b", "#e6c84f", "#8c6239", "#8fce8f"),
)

PAGE_WIDTH_PIXELS = 820  # a figure of this width fills the page
PAGE_WIDTH_CHARACTERS = 112
# A table is split into side-by-side sections only if MAX_UNSPLIT_ROWS < row count <= MAX_SPLIT_ROWS.
MAX_TABLE_SECTIONS = 6
MAX_UNSPLIT_ROWS = 12
MAX_SPLIT_ROWS = 2000

MAX_EXPLAINED_ANSWERS = 500
# Above these limits, the appendix shows only an excerpt of the input table.
MAX_INPUT_ROWS = 200
MAX_INPUT_CELLS = 4000
EXCERPT_ROW_COUNT = 20
COLUMNS_PER_BAND = 20  # a wide table is shown in bands of columns
MAX_HEADER_LINE_LENGTH = 120


class ParagraphStyle(Enum):
    """The role of a paragraph, which determines its font and color."""

    TOPIC = auto()  # above the title
    TITLE = auto()
    HEADLINE = auto()
    WARNING = auto()
    HEADING = auto()
    BODY = auto()
    MUTED = auto()


class ReportParagraph(NamedTuple):
    """A paragraph of plain text in one style."""

    style: ParagraphStyle
    text: str


class DefinitionList(NamedTuple):
    """A list of (term, definition) pairs."""

    entries: Sequence[tuple[str, str]]


class ReportFigure(NamedTuple):
    """A PNG image with a caption."""

    caption: str
    png: bytes
    width: int  # the display width in pixels


class FigureRow(NamedTuple):
    """Figures that are displayed side by side."""

    figures: Sequence[ReportFigure]


class BarLegend(NamedTuple):
    """The names of a stacked bar's segments."""

    names: Sequence[str]


class BarCell(NamedTuple):
    """A table cell that is drawn as a stacked bar."""

    fractions: Sequence[float]  # of the cell's width
    alt_text: str  # for screen readers


type ReportCell = str | BarCell


class ReportTable(NamedTuple):
    """A table whose rows are computed on demand, since there may be millions."""

    headers: Sequence[str]
    numeric_flags: Sequence[bool]
    row_count: int
    get_row: Callable[[int], Sequence[ReportCell]]

    def compute_section_count(self) -> int:
        """Return the number of side-by-side sections into which to split a long, narrow table."""
        if not MAX_UNSPLIT_ROWS < self.row_count <= MAX_SPLIT_ROWS:
            return 1
        column_widths = [max(map(len, header.split()), default=0) for header in self.headers]
        for row in map(self.get_row, range(self.row_count)):
            lengths = (len(cell) if isinstance(cell, str) else PAGE_WIDTH_CHARACTERS // 5 for cell in row)
            column_widths = list(map(max, column_widths, lengths, strict=True))
        fitting_count = PAGE_WIDTH_CHARACTERS // (sum(column_widths) + 2 * len(column_widths) + 2)
        return max(1, min(fitting_count, MAX_TABLE_SECTIONS, 2 * self.row_count // MAX_UNSPLIT_ROWS))


class PreformattedText(NamedTuple):
    """A captioned text whose whitespace is preserved."""

    caption: str
    text: str


class PreformattedRow(NamedTuple):
    """Preformatted texts that are displayed side by side, each in a scrollable box."""

    texts: Sequence[PreformattedText]


type ReportBlock = ReportParagraph | DefinitionList | FigureRow | BarLegend | ReportTable
type HtmlBlock = ReportBlock | PreformattedRow  # scrollable blocks cannot be printed


class Report(NamedTuple):
    """The content of a report, as sequences of blocks."""

    title: str  # for the browser tab and the page footer
    body: Sequence[ReportBlock]  # printed on one page if a slightly smaller font makes it fit
    appendix: Sequence[ReportBlock] = ()


def get_segment_color(segment_index: int) -> str:
    """Return the color of a stacked bar's segment, cycling through SERIES_COLORS."""
    return SERIES_COLORS[segment_index % len(SERIES_COLORS)]


def build_report(result: SolveResult, figures: Sequence[ReportFigure] = (), max_answers: int | None = None) -> Report:
    """Build a report with the summary, `figures` and answers in its body, and the notes and input in its appendix.

    Args:
        max_answers: The maximum number of rows in each table of answers, or None for no limit.
    """
    solution = result.solution
    table = result.table
    today = date.today()
    date_text = f"{today.day} {today:%B %Y}"
    source_name = table.source_name or "Pasted or typed"
    size = " and ".join(result.problem.schema.format_axis_counts(table))
    distinct_titles = dict.fromkeys([result.problem.title, result.question.title])
    topic = result.problem.substitute_nouns(": ".join(distinct_titles), table)
    title = TITLE_SETTING.get_value(table)
    details = [("Question", result.prompt)] if title else []
    with use_full_names():
        explainer = result.question.create_explainer(solution)
        figures = [
            figure._replace(caption="") if figure.caption == explainer.headline else figure for figure in figures
        ]
        details += [
            ("Source", f"{source_name} ({size})"),
            ("Date", f"{date_text} (made by Gridproof {VERSION})"),
            ("Settings", solution.describe_settings()),
        ]
        body: list[ReportBlock] = [
            ReportParagraph(ParagraphStyle.TOPIC, topic),
            ReportParagraph(ParagraphStyle.TITLE, title or result.prompt),
            DefinitionList(details),
            ReportParagraph(ParagraphStyle.HEADLINE, explainer.headline),
            *(ReportParagraph(ParagraphStyle.WARNING, text) for text in explainer.warnings),
        ]
        if explainer.subheadline:
            body.append(ReportParagraph(ParagraphStyle.BODY, explainer.subheadline))
        if figures:
            body.append(FigureRow(figures))
        body.append(ReportParagraph(ParagraphStyle.HEADING, "Answers"))
        answer_tables = explainer.build_report_answers()
        if not answer_tables:
            answer_tables = [ReportAnswers(solution.build_view_columns(), solution.answer_count, explainer.get_reason)]
        for answers in answer_tables:
            columns = insert_metadata_columns(answers.columns, table)
            row_count = min(answers.row_count, max_answers or answers.row_count)
            body += _iter_answer_blocks(answers._replace(columns=columns), row_count)
        body += [ReportParagraph(ParagraphStyle.BODY, text) for text in explainer.get_background_paragraphs()]
    appendix: list[ReportBlock] = []
    if result.notes:
        appendix.append(ReportParagraph(ParagraphStyle.HEADING, "Notes"))
        appendix += [ReportParagraph(ParagraphStyle.BODY, text) for text in result.notes]
    appendix += _iter_input_blocks(result)
    return Report(" · ".join(filter(None, [title or topic, table.source_name, date_text])), body, appendix)


def _iter_answer_blocks(answers: ReportAnswers, row_count: int) -> Iterator[ReportBlock]:
    """Yield a table of the first `row_count` answers, with its legend and the reasons for the answers."""
    columns = answers.columns
    reasons = [answers.get_reason(index) for index in range(min(row_count, MAX_EXPLAINED_ANSWERS))]
    if row_count < answers.row_count:
        yield ReportParagraph(
            ParagraphStyle.MUTED,
            f"These are the first {row_count:,} of {answers.row_count:,} answers. "
            "Save the results as CSV to get them all.",
        )
    if row_count > len(reasons) and any(reasons):
        yield ReportParagraph(ParagraphStyle.MUTED, f"Only the first {len(reasons)} answers are explained.")
    if row_count > 1 and reasons.count(reasons[0]) == row_count and reasons[0]:
        yield ReportParagraph(ParagraphStyle.BODY, f"For all {row_count:,} answers: {reasons[0]}")
        reasons = []
    footnote_labels = _assign_footnote_labels(reasons)
    has_reason_column = any(reasons)

    def get_row(answer_index: int) -> list[ReportCell]:
        with use_full_names():
            texts = [str(column.get_value(answer_index)) for column in columns]
        cells: list[ReportCell] = [
            BarCell(column.get_bar_fractions(answer_index), text) if column.get_bar_fractions else text
            for column, text in zip(columns, texts, strict=True)
        ]
        if has_reason_column:
            reason = reasons[answer_index] if answer_index < len(reasons) else ""
            cells.append(f"see {footnote_labels[reason]}" if reason in footnote_labels else reason)
        return cells

    if answers.segment_names:
        yield BarLegend(answers.segment_names)
    headers = [column.header for column in columns]
    numeric_flags = [column.is_numeric for column in columns]
    if has_reason_column:
        headers.append("Why")
        numeric_flags.append(False)
    yield ReportTable(headers, numeric_flags, row_count, get_row)
    if footnote_labels:
        yield DefinitionList([(label, reason) for reason, label in footnote_labels.items()])


def _assign_footnote_labels(reasons: list[str]) -> dict[str, str]:
    """Map each repeated reason to a letter label, or every reason if fewer than half the rows have a unique one."""
    reason_counts = Counter(filter(None, reasons))
    repeated_reasons = [reason for reason, count in reason_counts.items() if count > 1]
    unique_count = len(reason_counts) - len(repeated_reasons)
    footnotes = repeated_reasons if 2 * unique_count >= len(reasons) else list(reason_counts)
    return {reason: _format_letter_label(index) for index, reason in enumerate(footnotes)}


def _format_letter_label(index: int) -> str:
    """Convert a 0-based index to a label: A to Z, then AA, AB and so on."""
    quotient, remainder = divmod(index, len(ascii_uppercase))
    return (_format_letter_label(quotient - 1) if quotient else "") + ascii_uppercase[remainder]


def _iter_input_blocks(result: SolveResult) -> Iterator[ReportBlock]:
    """Yield the input table in bands of columns, or only its top left corner if it is large."""
    matrix = result.solution.matrix
    row_count = matrix.row_count
    column_count = matrix.column_count
    if max(row_count, column_count) > MAX_INPUT_ROWS or row_count * column_count > MAX_INPUT_CELLS:
        row_count = min(row_count, EXCERPT_ROW_COUNT)
        column_count = min(column_count, COLUMNS_PER_BAND)
    yield ReportParagraph(ParagraphStyle.HEADING, "The table")
    if row_count * column_count < matrix.values.size:
        rows_text = format_count_of_total(row_count, matrix.row_count, "row")
        columns_text = format_count_of_total(column_count, matrix.column_count, "column")
        yield ReportParagraph(ParagraphStyle.MUTED, f"This is the start of the table: {rows_text} and {columns_text}.")
    for start in range(0, column_count, COLUMNS_PER_BAND):
        stop = min(column_count, start + COLUMNS_PER_BAND)
        yield from _iter_column_band_blocks(result, row_count, range(start, stop))


def _iter_column_band_blocks(result: SolveResult, row_count: int, columns: range) -> Iterator[ReportBlock]:
    """Yield a table of `columns`, with the per-column settings above the first `row_count` rows.

    Headers that do not fit side by side are replaced by column numbers, and listed below the table.
    """
    matrix = result.solution.matrix
    table = result.table
    setting_rows = [
        [setting.label, *setting.get_values(table)[columns.start : columns.stop]]
        for setting in result.problem.get_settings(result.question)
        if isinstance(setting, PerColumnSetting) and any(setting.get_values(table))
    ]

    def get_row(index: int) -> list[str]:
        if index < len(setting_rows):
            return setting_rows[index]
        row = index - len(setting_rows)
        return [matrix.get_row_name(row), *(matrix.get_text(row, column) for column in columns)]

    names = [matrix.schema.get_header_label(table, COLUMNS, column) for column in columns]
    wrapped_width = sum(max(map(len, name.split()), default=0) for name in names)
    unwrapped_width = max(map(len, names)) * len(names)
    uses_numbers = wrapped_width > MAX_HEADER_LINE_LENGTH or unwrapped_width > 4 * MAX_HEADER_LINE_LENGTH
    headers = [str(column + 1) for column in columns] if uses_numbers else names
    yield ReportTable(["", *headers], [False] + [True] * len(columns), len(setting_rows) + row_count, get_row)
    if headers != names:
        yield DefinitionList(list(zip(headers, names, strict=True)))
