"""Serialization of copied cells and answers to the clipboard's text and HTML formats."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from engine.domain.problem import Problem
from engine.domain.solution import ResultColumn, ResultValue, format_fixed_point
from engine.export.clipboard_html import format_html_table
from engine.export.csv import build_label_headers, export_block_delimited, format_rows, format_value
from engine.table.cells import ANNOTATED_BLANK, LONG_NUMBER_CODE, Array, BlankReason, Cells
from engine.table.data import COLUMNS, ROWS, TableData
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress

MAX_CLIPBOARD_HTML_CELLS = 500_000  # a larger selection is copied only as plain text


class ClipboardContent(NamedTuple):
    """The alternative representations of one copied selection."""

    text: str  # with the system's decimal mark
    canonical_text: str = ""  # with decimal points, for Gridproof itself; empty if `text` has those
    html: str = ""


def get_cell_value(cells: Cells, row: int, column: int) -> ResultValue:
    """Return a number as a Decimal, an annotated blank as a BlankReason, and any other cell as its text."""
    text = cells.get_text(row, column)
    code = cells.decimal_places[row, column]
    if code >= 0 or code == LONG_NUMBER_CODE:
        return Decimal(text)
    return BlankReason(text) if code == ANNOTATED_BLANK else text


def serialize_values(rows: Sequence[Sequence[ResultValue]], decimal_mark: str) -> ClipboardContent:
    """Serialize a few single-line values without quoting or a final line feed, for pasting into a cell editor."""

    def format_field(value: ResultValue, mark: str) -> str:
        return format_fixed_point(value, mark) if isinstance(value, Decimal) else format_value(value, mark)

    def write_text(_: ProgressCallback, mark: str) -> list[bytes]:
        lines = ("\t".join(format_field(value, mark) for value in row) for row in rows)
        return ["\n".join(lines).encode()]

    return _build_clipboard_content(write_text, lambda _: rows, sum(map(len, rows)), decimal_mark, ignore_progress)


def serialize_answers(
    columns: list[ResultColumn],
    answer_indices: Array,
    header_index: int | None,
    decimal_mark: str,
    progress: ProgressCallback,
) -> ClipboardContent:
    """Serialize one line for each of `answer_indices`. The column headers replace the line at `header_index`."""

    def iter_rows(progress: ProgressCallback) -> Iterator[Sequence[ResultValue]]:
        for index, answer_index in enumerate(answer_indices.tolist()):
            if not index % 1000:
                progress(index / len(answer_indices))
            yield [column.header if index == header_index else column.get_value(answer_index) for column in columns]

    def write_text(progress: ProgressCallback, mark: str) -> list[bytes]:
        return [format_rows(iter_rows(progress), "\t", mark)]

    return _build_clipboard_content(write_text, iter_rows, len(answer_indices) * len(columns), decimal_mark, progress)


def serialize_block(
    problem: Problem,
    table: TableData,
    rows: Array | range,
    columns: Array | range,
    includes_names: tuple[bool, bool],
    decimal_mark: str,
    progress: ProgressCallback,
) -> ClipboardContent:
    """Serialize the selected `rows` and `columns` of `table`, with the names of each axis in `includes_names`."""
    get_name = partial(problem.schema.get_export_name, table)
    write_text = partial(export_block_delimited, problem, table, rows, columns, includes_names, "\t")

    def iter_rows(progress: ProgressCallback) -> Iterator[Sequence[ResultValue]]:
        column_indices = list(map(int, columns))
        if includes_names[COLUMNS]:
            headers = build_label_headers(problem, table) if includes_names[ROWS] else []
            yield [*headers, *(get_name(COLUMNS, column) for column in column_indices)]
        for index, row in enumerate(map(int, rows)):
            progress(index / len(rows))
            labels = []
            if includes_names[ROWS]:
                labels = [get_name(ROWS, row), *(column.texts[row] for column in table.metadata_columns)]
            yield [*labels, *(get_cell_value(table.cells, row, column) for column in column_indices)]

    return _build_clipboard_content(write_text, iter_rows, len(rows) * len(columns), decimal_mark, progress)


def _build_clipboard_content(
    write_text: Callable[[ProgressCallback, str], Iterable[bytes]],
    iter_rows: Callable[[ProgressCallback], Iterable[Sequence[ResultValue]]],
    cell_count: int,
    decimal_mark: str,
    progress: ProgressCallback,
) -> ClipboardContent:
    """Build the plain text from `write_text(progress, decimal_mark)`, and the HTML from `iter_rows(progress)`."""

    def get_text(mark: str, progress: ProgressCallback) -> str:
        return b"".join(write_text(progress, mark)).decode()

    text = get_text(decimal_mark, scale_progress(progress, 0.0, 0.3))
    canonical_text = "" if decimal_mark == "." else get_text(".", scale_progress(progress, 0.3, 0.5))
    html = ""
    if cell_count <= MAX_CLIPBOARD_HTML_CELLS:
        html = format_html_table(iter_rows(scale_progress(progress, 0.5, 1.0)), decimal_mark)
    return ClipboardContent(text, canonical_text, html)
