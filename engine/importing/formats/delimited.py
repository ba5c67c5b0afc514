"""Reader for delimited text (CSV, TSV and Markdown tables): detects the delimiter and splits the cells.

It also splits sheets whose cells contain whole CSV lines, which a spreadsheet produces when it opens a file with an
unexpected delimiter.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from engine.importing.formats.base import FormatInput
from engine.importing.formats.contest import strip_size_line
from engine.importing.formats.quoting import unquote_cells
from engine.importing.formats.tokenizer import UNIT_SEPARATOR, tokenize_text
from engine.importing.options import OPTION_NONE
from engine.importing.sheet import WHITESPACE_DELIMITER, RaggedRows, Sheet, SheetCollection
from engine.importing.values.base import is_date, is_value_text
from engine.table.cells import BLANK_CODE, TEXT_CODE, is_numeric_text
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, iter_slices, scale_progress
from engine.utils.text import format_count, quote_text

_CANDIDATE_DELIMITERS = "\t;|,"  # in order of preference
_DELIMITERS_BY_NAME = {
    "tab": "\t",
    "\\t": "\t",
    "space": WHITESPACE_DELIMITER,
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}
_SEP_DECLARATION_PATTERN = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*\r?\n', re.IGNORECASE)  # Excel's `sep=;` line
_CORNER_HEADER_PATTERN = re.compile(rb'"?\w+ \\ \w+"?([,;\t])')  # the first cell of a table that Gridproof saved
_MARKDOWN_RULE_PATTERN = re.compile(rb"(?m)^ *\|?(?: *:?-+:? *\|)+(?: *:?-+:?)? *\r?$")  # the line below the header
_MARKDOWN_LINK_PATTERN = re.compile(r"(?<!!)\[([^][|]+)\](?:\([^()|]*\)|\[[^][|]*\])")  # inline or by reference
_TWO_NUMBERS_PATTERN = re.compile(r"\d +[-+]?\d")
# A quoted cell extends from one delimiter to the next. A lone quote may be a ditto mark, and does not open a cell.
_QUOTED_CELL_PATTERN = re.compile(r'(?<![^\t;|,\r\n]) *+"(?! *[\t;|,])(?:[^"]++|"")*+"(?= *(?:[\t;|,\r\n]|$))')
_DELIMITER_SAMPLE_BYTES = 1 << 17
_DELIMITER_SAMPLE_RECORDS = 60
_DELIMITER_SAMPLE_LINE_LENGTH = 500
_MIN_HEADER_CELLS = 3  # two cells may be a name such as `Quill, Ada`
_COLUMN_SAMPLE_ROWS = 200
_COLUMN_SAMPLE_CELL_LENGTH = 2000
_ROWS_PER_CHUNK = 5000

csv.field_size_limit(1 << 24)


def is_delimited_text(format_input: FormatInput) -> bool:
    """Return whether the input has a delimiter other than whitespace."""
    return detect_delimiter(format_input.utf8_content, format_input.options.delimiter) != WHITESPACE_DELIMITER


def read_delimited_text(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Split the input at its delimiter into one sheet, and remove a matching size line."""
    delimiter = detect_delimiter(format_input.utf8_content, format_input.options.delimiter)
    rows = split_delimited_text(format_input.utf8_content, delimiter, progress)
    sheet = Sheet(rows.to_padded_cells(), delimiter, rows.widths)
    return SheetCollection([strip_size_line(sheet) if format_input.may_have_size_line else sheet])


def detect_delimiter(data: bytes, delimiter_option: str = "") -> str:
    """Return the delimiter that `delimiter_option` or `data` declares, or else the one that yields the most values."""
    if delimiter_option:
        return _parse_delimiter_option(delimiter_option)
    if declaration := _SEP_DECLARATION_PATTERN.match(data) or _CORNER_HEADER_PATTERN.match(data):
        return declaration[1].decode()
    if b"|" in data[:_DELIMITER_SAMPLE_BYTES] and _MARKDOWN_RULE_PATTERN.search(data[:_DELIMITER_SAMPLE_BYTES]):
        return "|"  # regardless of any prose around the table
    records = _sample_records(data)
    candidates = [
        delimiter for delimiter in _CANDIDATE_DELIMITERS if any(delimiter in record.rstrip("\t") for record in records)
    ]
    if not candidates:
        return WHITESPACE_DELIMITER
    if len(candidates) == 1 and not any(" " in record for record in records):
        return candidates[0]
    best_delimiter = candidates[0]
    if len(candidates) > 1:
        best_delimiter = max(candidates, key=lambda delimiter: _score_delimiter(records, delimiter))
    if _has_consistent_header(data, best_delimiter) or not _is_whitespace_preferred(records, best_delimiter):
        return best_delimiter
    return WHITESPACE_DELIMITER


def _has_consistent_header(data: bytes, delimiter: str) -> bool:
    """Return whether `delimiter` splits the first record into several texts, and the next ones into as many cells."""
    prefix = data[:_DELIMITER_SAMPLE_BYTES].decode(errors="ignore")
    records = csv.reader(io.StringIO(prefix, newline=""), delimiter=delimiter)
    rows = list(islice(filter(None, records), _DELIMITER_SAMPLE_RECORDS))
    if len(data) > _DELIMITER_SAMPLE_BYTES:
        rows = rows[:-1]  # the last may be truncated
    if len(rows) < 2 or len(rows[0]) < _MIN_HEADER_CELLS or any(len(row) != len(rows[0]) for row in rows):
        return False
    return 2 * sum(cell.strip()[:1].isalpha() for cell in rows[0]) > len(rows[0])


def _parse_delimiter_option(option: str) -> str:
    """Return the delimiter that `option` specifies, as a name or as a character.

    The error also lists `scanf`, which is a valid option that an earlier format handles.
    """
    if option.lower() == OPTION_NONE:
        return OPTION_NONE
    delimiter = _DELIMITERS_BY_NAME.get(option.lower(), option)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter.isalnum() or delimiter in '"\r\n\0':
        raise InputError(
            f"The delimiter must be one ASCII punctuation mark, tab, space, none or scanf, not {quote_text(option)}.",
            code="invalid-delimiter",
            fields={"delimiter": option},
        )
    return delimiter


def _sample_records(data: bytes) -> list[str]:
    """Return the first non-empty records, one line each. A placeholder replaces each multi-line quoted cell."""
    prefix = data[:_DELIMITER_SAMPLE_BYTES].decode(errors="ignore")
    if '"' in prefix:
        prefix = _QUOTED_CELL_PATTERN.sub(lambda cell: '"text"' if "\n" in cell[0] else cell[0], prefix)
    lines = prefix.splitlines()[:_DELIMITER_SAMPLE_RECORDS]
    records = [line[:_DELIMITER_SAMPLE_LINE_LENGTH].strip(" ") for line in lines]
    return [record for record in records if record.strip()]


def _is_whitespace_preferred(records: list[str], delimiter: str) -> bool:
    """Return whether whitespace splits `records` better than `delimiter` does."""
    # Whitespace can only replace a comma, which may be a decimal mark, or a delimiter that few records contain.
    if delimiter != "," and 2 * sum(delimiter in record for record in records) >= len(records):
        return False
    rows = list(csv.reader(records, delimiter=delimiter))
    has_two_number_cell = any(_TWO_NUMBERS_PATTERN.search(cell) for row in rows for cell in row if not is_date(cell))
    is_rectangular = len({len(row) for row in rows}) == 1
    if is_rectangular and (not has_two_number_cell or all(f'"{delimiter}' in record for record in records)):
        return False
    return _score_rows(record.split() for record in records) > _score_delimiter(records, delimiter)


def _score_delimiter(records: list[str], delimiter: str) -> int:
    return _score_rows(_split_record(record, delimiter) for record in records)


def _split_record(record: str, delimiter: str) -> list[str]:
    """Split one line into cells. Ditto marks are removed first, so that they do not quote the values after them."""
    record = delimiter.join("" if cell.strip() == '"' else cell for cell in record.split(delimiter))
    return next(csv.reader([record], delimiter=delimiter, skipinitialspace=True))


def _score_rows(rows: Iterator[list[str]]) -> int:
    """Count the alphanumeric characters in cells that are values (numbers or votes), in rows with several cells.

    A cell that ends in a comma or a semicolon shows a split at the wrong delimiter, and does not count.
    """
    cells = (cell.strip() for row in rows if len(row) > 1 for cell in row)
    values = (cell for cell in cells if cell[-1:] not in ",;" and is_value_text(cell))
    return sum(character.isalnum() for value in values for character in value)


def split_delimited_text(data: bytes, delimiter: str, progress: ProgressCallback) -> RaggedRows:
    """Split `data` into rows of cells. If `delimiter` is OPTION_NONE, each character is a cell."""
    if declaration := _SEP_DECLARATION_PATTERN.match(data):
        data = data[declaration.end() - 1 :]  # the line feed stays, to preserve row numbers
    if delimiter == OPTION_NONE:
        return tokenize_text(_iter_character_rows(data, progress))
    if delimiter == "|" and _MARKDOWN_RULE_PATTERN.search(data[:_DELIMITER_SAMPLE_BYTES]):
        return tokenize_text(_iter_markdown_rows(data, progress))
    if b'"' in data:
        unquoted = unquote_cells(data, delimiter, scale_progress(progress, 0.0, 0.2))
        return tokenize_text(unquoted, UNIT_SEPARATOR, scale_progress(progress, 0.2, 1.0))
    return tokenize_text(data, delimiter, progress)


def _iter_character_rows(data: bytes, progress: ProgressCallback) -> Iterator[Sequence[str]]:
    """Yield each line as a sequence of characters. A size line that matches the rest is split at spaces instead."""
    first_line, _, body = data.strip().partition(b"\n")
    row_count = body.count(b"\n") + 1
    column_count = len(body.partition(b"\n")[0].decode().rstrip())
    has_size_line = _is_matching_size_line(first_line.split(), [b"%d" % row_count, b"%d" % column_count])
    size_line = first_line.decode().strip() if has_size_line else None
    stream = io.BytesIO(data)
    with io.TextIOWrapper(stream, "utf-8") as lines:
        for line in lines:
            progress(stream.tell() / len(data))
            if line.strip() == size_line:
                size_line = None
                yield line.split()
            else:
                yield line.rstrip()


def _is_matching_size_line(tokens: list[bytes], shape: list[bytes]) -> bool:
    """Return whether the size line `tokens` equals `shape`.

    A single token N means N × N, unless its character count equals the column count, so that it may be a row.
    """
    return tokens == shape or (2 * tokens == shape and b"%d" % len(tokens[0]) != shape[1])


def _iter_markdown_rows(data: bytes, progress: ProgressCallback) -> Iterator[list[str]]:
    """Yield each line's cells without link, bold and code markup, or an empty row for a rule or a blank line."""
    lines = data.decode().splitlines()
    for line_index, line in enumerate(lines):
        progress(line_index / len(lines))
        is_second_row = line_index == 1 or (line_index > 1 and "-" in line and "|" not in lines[line_index - 2])
        if re.fullmatch(r"[-:|+ ]*", line) and (is_second_row or not line.strip() or re.search("--|:", line)):
            yield []
        else:
            text = _MARKDOWN_LINK_PATTERN.sub(r"\1", line)
            cells = re.split(r"(?<!\\)\|", text.strip().removeprefix("|").removesuffix("|"))
            yield [re.sub(r"^(\*\*|__|`)(.+)\1$", r"\2", cell.strip()).replace("\\|", "|") for cell in cells]


def split_single_column(sheet: Sheet, progress: ProgressCallback) -> Sheet:
    """Split the cells that contain whole delimited rows. Return `sheet` itself if there are none."""
    cells = sheet.cells
    if sheet.is_data_only or not cells.strings:
        return sheet
    if np.count_nonzero((cells.decimal_places[:_COLUMN_SAMPLE_ROWS] != BLANK_CODE).any(axis=0)) != 1:
        return _split_quoted_lines(sheet, progress)
    column_index, *other_columns = np.flatnonzero(cells.is_filled.any(axis=0)).tolist()
    sample = [
        " ".join(text[:_COLUMN_SAMPLE_CELL_LENGTH].splitlines())
        for text in cells[:_COLUMN_SAMPLE_ROWS, column_index].to_texts()
        if text
    ]
    delimiter = detect_delimiter("\n".join(sample).encode(errors="replace"))
    if other_columns or delimiter == WHITESPACE_DELIMITER or not _are_delimited_records(sample, delimiter):
        return sheet
    column_text = "".join(" ".join(text.splitlines()) + "\n" for text in cells[:, column_index].to_texts())
    rows = split_delimited_text(column_text.encode(errors="replace"), delimiter, progress)
    column_number = sheet.get_source_number(COLUMNS, column_index)
    diagnostic = Diagnostic(
        f"Split column {column_number} at {quote_text(delimiter)}, since each cell held a whole row.",
        needs_confirmation=all(map(is_numeric_text, sample[1:])),
        code="split-column",
        fields={"column_number": column_number, "delimiter": delimiter},
    )
    row_numbers = sheet.get_source_numbers(ROWS)[: len(rows.widths)]
    return Sheet(rows.to_padded_cells(), delimiter, rows.widths, (row_numbers, None), (*sheet.diagnostics, diagnostic))


def _split_quoted_lines(sheet: Sheet, progress: ProgressCallback) -> Sheet:
    """Split the rows that consist of one quoted cell with a whole row in it.

    When a spreadsheet saves a column of CSV lines, it quotes only those that contain a quote or its own delimiter.
    A row is not split if a space follows its last delimiter, as in prose or in the name `Quill, Ada`.
    """
    width = sheet.cells.shape[COLUMNS]
    delimiter = sheet.delimiter
    if sheet.row_widths is None or len(delimiter) != 1 or delimiter == WHITESPACE_DELIMITER or width < 2:
        return sheet
    candidate_rows = np.flatnonzero(sheet.row_widths == 1)
    candidate_rows = candidate_rows[sheet.cells.decimal_places[candidate_rows, 0] == TEXT_CODE]
    records_by_row = {}
    for batch in iter_slices(len(candidate_rows), _ROWS_PER_CHUNK, progress):
        texts = sheet.cells[candidate_rows[batch], 0].to_texts()
        for row_index, text in zip(candidate_rows[batch].tolist(), texts, strict=True):
            line = " ".join(text.splitlines())
            cells = next(csv.reader([line], delimiter=delimiter)) if delimiter in line else []
            if (
                len(cells) == width
                and f"{delimiter} {cells[-1].strip()}" not in line
                and any(map(is_value_text, cells))
            ):
                records_by_row[row_index] = line
    if not records_by_row:
        return sheet
    data = "".join(f"{line}\n" for line in records_by_row.values()).encode()
    rows = split_delimited_text(data, delimiter, progress)
    if len(rows.widths) != len(records_by_row) or (rows.widths != width).any():
        return sheet
    row_indices = np.array(list(records_by_row))
    row_widths = sheet.row_widths.copy()
    row_widths[row_indices] = width
    row_count = len(row_indices)
    diagnostic = Diagnostic(
        f"Split {format_count(row_count, 'row')} at {quote_text(delimiter)}, where one cell held the whole row.",
        code="split-quoted-rows",
        fields={"row_count": row_count, "delimiter": delimiter},
    )
    split_cells = sheet.cells.with_block(row_indices, rows.to_padded_cells())
    return sheet._replace(cells=split_cells, row_widths=row_widths).with_diagnostics(diagnostic)


def _are_delimited_records(lines: list[str], delimiter: str) -> bool:
    """Return whether `lines` are records, and not names such as `Quill, Ada` or numbers such as `7,5`.

    At least half of the lines must split into the same number of cells and contain a value. Without a header, they
    are not records if every one ends in a number that contains all of its delimiters.
    """
    rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    records = [
        line
        for line, row in zip(lines, rows, strict=True)
        if len(row) == width > 1 and any(is_value_text(cell.strip()) for cell in row)
    ]
    if 2 * len(records) < len(lines):
        return False
    has_header = len(rows[0]) == width and f"{delimiter} " not in lines[0] and not any(map(is_value_text, rows[0]))
    last_tokens = (record.split()[-1] for record in records)
    return has_header or not all(
        token.count(delimiter) == width - 1 and is_numeric_text(token) for token in last_tokens
    )
