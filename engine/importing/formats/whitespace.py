"""Readers for whitespace-separated text.

This covers contest text, space-aligned columns (in which a name may contain spaces and a cell may be blank), and nested
lists as Python and NumPy print them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from engine.importing.formats.base import FormatInput, has_contest_text_prefix
from engine.importing.formats.contest import (
    NonEmptyLines,
    may_be_contest_text,
    parse_as_scanf,
    parse_contest_or_scanf,
    parse_single_table,
    suggest_scanf_parsing,
)
from engine.importing.formats.encoding import normalize_spaces
from engine.importing.formats.statement import parse_statement
from engine.importing.formats.tokenizer import tokenize_text
from engine.importing.options import DELIMITER_SCANF, OPTION_NONE
from engine.importing.sheet import WHITESPACE_DELIMITER, RaggedRows, Sheet, SheetCollection
from engine.importing.values.base import is_value_text
from engine.table.cells import is_numeric_text
from engine.table.data import Diagnostic
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, scale_progress

type LineSplitter = Callable[[str], list[str]]

_MAX_SAMPLED_CHARACTERS = 200_000  # every splitter processes the whole sample
_MAX_SAMPLED_LINES = 2000
_MAX_SAMPLED_LINE_LENGTH = 20_000
_COMMENT_PATTERN = re.compile(r"# [^:]*: ")  # a bare # can also be the header of a column of row numbers


def is_nested_list(format_input: FormatInput) -> bool:
    """Return whether the input starts with two opening brackets."""
    return bool(re.match(rb"\s*\[\s*\[", format_input.utf8_content))


def remove_brackets(format_input: FormatInput, progress: ProgressCallback) -> None:
    """Rewrite a nested list in `format_input` with one inner list per line, for a later format to read."""
    data = re.sub(rb"  +", b" ", format_input.utf8_content)
    data = re.sub(rb"\]\s*(?:,\s*)?\[", b"\n", data).translate(None, b"[]")
    format_input.utf8_content = data
    first_widths = {len(line.replace(b",", b" ").split()) for line in data.strip().split(b"\n", 2)[:2]}
    if len(first_widths) == 1:  # a first list that is as long as the second is not a size line
        options = format_input.options
        format_input.options = options._replace(header=options.header or OPTION_NONE)


def is_scanf_requested(format_input: FormatInput) -> bool:
    """Return whether the delimiter option selects `scanf` parsing, and the schema allows a size line."""
    return format_input.options.delimiter.lower() == DELIMITER_SCANF and format_input.schema.allows_headers


def read_scanf_text(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Read contest text, ignoring line breaks. If that fails, read the input as a problem statement."""
    data = normalize_spaces(format_input.utf8_content)
    try:
        lines = NonEmptyLines(tokenize_text(data, WHITESPACE_DELIMITER, progress))
        return parse_as_scanf(format_input.target, lines, progress)
    except InputError:
        collection, _ = parse_statement(format_input.target, data, progress, as_scanf=True)
        if collection:
            return collection
        raise


def is_contest_input(format_input: FormatInput) -> bool:
    """Return whether the input starts like contest text, and no delimiter option is set."""
    return not format_input.options.delimiter and has_contest_text_prefix(format_input.utf8_content)


def read_contest_text(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Read contest text. The slow search for a problem statement's samples runs only if that fails."""
    try:
        return read_whitespace_text(format_input, progress)
    except InputError:
        if format_input.may_have_size_line:
            collection, _ = parse_statement(format_input.target, format_input.utf8_content, progress)
            if collection:
                return collection
        raise


def read_whitespace_text(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Read the input as contest text if it has a size line, and otherwise as space-separated columns."""
    data = normalize_spaces(format_input.utf8_content)
    rows = tokenize_text(data, WHITESPACE_DELIMITER, scale_progress(progress, 0.0, 0.9))
    parse_progress = scale_progress(progress, 0.9, 1.0)
    diagnostics: list[Diagnostic] = []
    if format_input.may_have_size_line:
        lines = NonEmptyLines(rows)
        if collection := parse_single_table(lines):
            return collection
        if may_be_contest_text(lines):
            if collection := parse_contest_or_scanf(format_input.target, lines, parse_progress):
                return collection
            diagnostics = suggest_scanf_parsing(format_input.target, lines, parse_progress)
    if format_input.schema.allows_headers and (rows.cells.strings or _has_empty_corner(data, rows)):
        rows = split_aligned_text(data, rows, parse_progress)
    sheet = Sheet(rows.to_padded_cells(), WHITESPACE_DELIMITER, rows.widths)
    return SheetCollection([sheet.with_diagnostics(*diagnostics)])


def _has_empty_corner(data: bytes, rows: RaggedRows) -> bool:
    """Return whether the first line is indented and has one cell fewer than the others, as pandas prints a header."""
    widths = rows.widths[rows.widths > 0]
    return data.startswith(b"  ") and len(widths) > 1 and bool((widths[1:] == widths[0] + 1).all())


def split_aligned_text(data: bytes, default_rows: RaggedRows, progress: ProgressCallback) -> RaggedRows:
    """Split `data` with the splitter that gives the most rows of equal width without two values in one cell.

    Args:
        default_rows: `data` split at every space. It is returned if its widths are equal, or if there are no values.
    """
    lines = data.decode().expandtabs().splitlines()
    short_lines = [line for line in lines[:_MAX_SAMPLED_LINES] if len(line) < _MAX_SAMPLED_LINE_LENGTH]
    sample = [
        line
        for line, total_length in zip(short_lines, accumulate(map(len, short_lines)), strict=True)
        if total_length < _MAX_SAMPLED_CHARACTERS
    ]
    data_lines = [
        line for line in sample if any(map(is_value_text, line.split()[1:])) and not _COMMENT_PATTERN.match(line)
    ]
    widths = default_rows.widths[default_rows.widths > 0]
    if not data_lines or (widths == widths[0]).all():
        return default_rows
    splitters: list[LineSplitter] = [
        _split_at_wide_gaps,
        _create_fixed_width_splitter(data_lines, sample),
        _split_quoted_words,
        _split_name_and_values,
    ]
    split_line = max(splitters, key=lambda splitter: _count_consistent_rows([splitter(line) for line in data_lines]))

    def iter_rows() -> Iterator[list[str]]:
        width = Counter(len(split_line(line)) for line in data_lines).most_common(1)[0][0]
        limits.check_cell_limit(len(lines), width)
        for line_index, line in enumerate(lines):
            progress(line_index / len(lines))
            if _COMMENT_PATTERN.match(line):
                yield [line]
                continue
            cells = split_line(line)
            tokens = line.split()
            is_header = not any(map(is_value_text, tokens))
            yield tokens if is_header and len(cells) < width - 1 <= len(tokens) <= width else cells

    return tokenize_text(iter_rows())


def _count_consistent_rows(rows: list[list[str]]) -> int:
    """Count the rows of the most common width, among those with several cells and no two values in one cell."""
    widths = [
        len(row)
        for row in rows
        if len(row) > 1
        and not any(sum(map(is_value_text, cell.split())) > 1 and not is_numeric_text(cell) for cell in row)
    ]
    return max(Counter(widths).values(), default=0)


def _split_at_wide_gaps(line: str) -> list[str]:
    return re.split(r" {2,}", line.strip())


def _create_fixed_width_splitter(data_lines: list[str], all_lines: list[str]) -> LineSplitter:
    """Return a splitter that splits at the offsets where all `data_lines` and the header above them have a space."""
    first_data_index = all_lines.index(data_lines[0])
    header_lines = [line for line in all_lines[:first_data_index] if "  " in line.strip()][-1:]
    body_lines = [line for line in data_lines if "  " in line.strip()] or data_lines
    aligned_lines = body_lines + header_lines
    is_occupied = np.zeros(max(map(len, aligned_lines)) + 1, bool)
    for line in aligned_lines:
        is_occupied[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), "<u4") != ord(" ")
    column_starts = np.flatnonzero(is_occupied & ~np.append(False, is_occupied[:-1])).tolist()
    boundaries = [0, *column_starts[1:], None]

    def split_line(line: str) -> list[str]:
        if any(line[start - 1 : start].strip() for start in column_starts[1:]):
            return _split_at_wide_gaps(line)  # a title or a footer, which crosses the column boundaries
        return [line[start:end].strip() for start, end in pairwise(boundaries)]

    return split_line


def _split_quoted_words(line: str) -> list[str]:
    """Split `line` at the spaces outside double quotes."""
    return [quoted or unquoted for quoted, unquoted in re.findall(r'"([^"]*)"|(\S+)', line)]


def _split_name_and_values(line: str) -> list[str]:
    """Split `line` at spaces, but join the tokens before the first value into one name."""
    tokens = line.split()
    value_indices = (index for index, token in enumerate(tokens) if is_value_text(token) or token[0].isdigit())
    name_length = next(value_indices, len(tokens))
    return [" ".join(tokens[:name_length]), *tokens[name_length:]] if name_length else tokens
