"""Delimited text: CSV that Excel opens correctly, and tab-separated text for the clipboard.

The *corner header* is the top left cell of a saved table. It names both axes, and tells the importer that the layout is
known.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from engine.domain.problem import Problem
from engine.domain.result import SolveResult
from engine.domain.result_columns import build_export_columns
from engine.domain.solution import ResultColumn, ResultValue
from engine.export.contest import CELLS_PER_CHUNK, format_number_rows
from engine.importing.sheet import ESCAPE_PREFIX, METADATA_PREFIX
from engine.table.cells import Array, BlankReason, Cells
from engine.table.data import COLUMNS, ROWS, TableData
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices

CSV_SEPARATORS = {".": ",", ",": ";"}  # by decimal mark, as spreadsheets expect them

# Text that a spreadsheet would evaluate as a formula, convert to a date or a float, or strip of leading zeros.
_NEEDS_ESCAPE_PATTERN = re.compile(r"[-=+@'＝＋－＠\t\r]|\d+ ?[-/:] ?\d+(?:[-/:]\d+)?$|0\d+$|\d+[eE]\d+$|\d{16,}$")
# A spreadsheet saves a cell as displayed, so metadata is escaped unless these patterns show that it displays unchanged.
_SAFE_METADATA_PATTERN = re.compile(r"[1-9]\d{0,10}|0|(?!true$|false$)\D*|[^\d\s]\S*@\S+", re.IGNORECASE)
_SAFE_IDENTIFIER_PATTERN = re.compile(
    r"(?!jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]+\d+|\d+[b-oq-z]", re.IGNORECASE
)


def escape_cell(text: str) -> str:
    """Prepend ESCAPE_PREFIX if a spreadsheet would not treat `text` as text."""
    return ESCAPE_PREFIX + text if _NEEDS_ESCAPE_PATTERN.match(text) else text


def _escape_metadata_cell(text: str) -> str:
    if _SAFE_METADATA_PATTERN.fullmatch(text) or _SAFE_IDENTIFIER_PATTERN.fullmatch(text):
        return escape_cell(text)
    return ESCAPE_PREFIX + text


def format_value(value: ResultValue, decimal_mark: str) -> str:
    """Format a number with `decimal_mark`, or escape a text. A blank's reason is returned unchanged."""
    if isinstance(value, str):
        return value if isinstance(value, BlankReason) else escape_cell(value)
    return str(value).replace(".", decimal_mark)


def format_rows(rows: Iterable[Sequence[ResultValue]], separator: str, decimal_mark: str) -> bytes:
    """Format `rows` with `format_value`, and encode them as delimited UTF-8 lines."""
    return _encode_rows(([format_value(value, decimal_mark) for value in row] for row in rows), separator)


def _encode_rows(rows: Iterable[Sequence[ResultValue]], separator: str) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()


def export_answers_delimited(
    columns: list[ResultColumn],
    answer_indices: Array | range,
    separator: str,
    progress: ProgressCallback = ignore_progress,
    decimal_mark: str = ".",
) -> Iterator[bytes]:
    """Yield a header line, then a delimited line for each of `answer_indices`."""
    yield format_rows([[column.header for column in columns]], separator, decimal_mark)
    for batch in iter_slices(len(answer_indices), 1000, progress):
        rows = ([column.get_value(int(answer_index)) for column in columns] for answer_index in answer_indices[batch])
        yield format_rows(rows, separator, decimal_mark)


def export_results_csv(
    result: SolveResult, progress: ProgressCallback = ignore_progress, decimal_mark: str = "."
) -> Iterator[bytes]:
    """Yield the results as CSV, with the byte order mark that Excel needs to detect UTF-8."""
    yield codecs.BOM_UTF8
    solution = result.solution
    columns, row_count = build_export_columns(
        solution, result.table, solution.build_sheet_columns(), metadata_at_end=True
    )
    yield from export_answers_delimited(columns, range(row_count), CSV_SEPARATORS[decimal_mark], progress, decimal_mark)


def export_table_csv(
    problem: Problem, table: TableData, progress: ProgressCallback = ignore_progress, decimal_mark: str = "."
) -> Iterator[bytes]:
    """Yield the whole table as CSV, with a byte order mark, names and metadata columns."""
    yield codecs.BOM_UTF8
    rows, columns = map(range, table.shape)
    separator = CSV_SEPARATORS[decimal_mark]
    yield from export_block_delimited(problem, table, rows, columns, (True, True), separator, progress, decimal_mark)


def export_block_delimited(
    problem: Problem,
    table: TableData,
    rows: Array | range,
    columns: Array | range,
    includes_names: tuple[bool, bool],
    separator: str,
    progress: ProgressCallback = ignore_progress,
    decimal_mark: str = ".",
) -> Iterator[bytes]:
    """Yield the selected `rows` and `columns` of `table` as delimited lines.

    Args:
        includes_names: For each axis, whether to write its names. Metadata columns follow the row names.
    """
    get_name = partial(problem.schema.get_export_name, table)
    if includes_names[COLUMNS]:
        headers = build_label_headers(problem, table) if includes_names[ROWS] else []
        for column in columns:
            header = escape_cell(get_name(COLUMNS, int(column)))
            headers.append(ESCAPE_PREFIX + header if header.startswith(METADATA_PREFIX) else header)
        yield _encode_rows([headers], separator)

    def format_labels(row: int) -> list[str]:
        metadata = (_escape_metadata_cell(column.texts[row]) for column in table.metadata_columns)
        return [escape_cell(get_name(ROWS, row)), *metadata, ""]  # the empty field adds a trailing separator

    # Escape an invalid cell that would parse as a value, so that it is still invalid when the file is reopened.
    escaped_strings = [
        text if problem.schema.cell_parser.is_invalid_when_reopened(text) else ESCAPE_PREFIX + text
        for text in table.cells.strings
    ]
    quoted_strings = [_encode_rows([[text]], separator)[:-1].decode() for text in escaped_strings]
    strings = [*table.cells.strings, *quoted_strings]
    for batch in iter_slices(len(rows), min(2000, CELLS_PER_CHUNK // len(columns)), progress):
        block = table.cells[_to_indexer(rows[batch])][:, _to_indexer(columns)]
        if quoted_strings:
            # Point each text cell at its quoted variant, in the second half of `strings`.
            digits = block.digits + block.is_text.astype(int) * len(quoted_strings)
            block = Cells(digits, block.decimal_places, strings)
        chunk = b"".join(format_number_rows(block, separator, decimal_mark=decimal_mark))
        if includes_names[ROWS]:
            prefixes = _encode_rows(map(format_labels, map(int, rows[batch])), separator).split(b"\n")[:-1]
            lines = chunk.splitlines(keepends=True)
            chunk = b"".join(prefix + line for prefix, line in zip(prefixes, lines, strict=True))
        yield chunk


def build_label_headers(problem: Problem, table: TableData) -> list[str]:
    """Return the headers of the columns that precede the values: the row names and the metadata columns."""
    metadata_headers = (f"{METADATA_PREFIX} {column.header}" for column in table.metadata_columns)
    return [problem.schema.corner_header, *metadata_headers]


def _to_indexer(indices: Array | range) -> Array | slice:
    """Convert a range to a slice, so that indexing with it returns a view."""
    return slice(indices.start, indices.stop) if isinstance(indices, range) else indices
