"""Conversion of delimited text with quoted cells to unquoted text that is delimited by UNIT_SEPARATOR.

Spreadsheets quote a cell on the clipboard only if it contains a tab or a line break. A cell may therefore start with a
literal quote, such as a ditto mark. Pairing that with the next quote would merge the rows between them into one cell.
"""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from engine.importing.formats.tokenizer import UNIT_SEPARATOR
from engine.table.cells import Array
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import quote_text

UNQUOTE_CHUNK_BYTES = 1 << 19
_WIDTH_SAMPLE_BYTES = 1 << 16
_WIDTH_SAMPLE_LINES = 200
_QUOTE = ord('"')
_NEWLINE = ord("\n")
_CARRIAGE_RETURN = ord("\r")
_SPACE = ord(" ")
_TAB = ord("\t")
_UNIT_SEPARATOR_BYTE = ord(UNIT_SEPARATOR)
_SINGLE_LINE_TRANSLATION = bytes.maketrans(b"\r\n" + UNIT_SEPARATOR.encode(), b"   ")


def unquote_cells(data: bytes, delimiter: str, progress: ProgressCallback) -> bytes:
    """Remove the quoting from `data`, replace `delimiter` with UNIT_SEPARATOR, and line breaks in cells with spaces."""
    # Only the lines up to the last quote need parsing, and those are often just the header.
    quoted_end = _find_line_end(data, data.rfind(b'"'))
    unquoter = _SequentialUnquoter(data, delimiter)
    chunks = []
    offset = 0
    while offset < quoted_end:
        progress(offset / quoted_end)
        stop = min(quoted_end, _find_line_end(data, offset + UNQUOTE_CHUNK_BYTES))
        chunk, offset = _unquote_vectorized(data, offset, stop, ord(delimiter)) or unquoter.unquote_range(offset, stop)
        chunks.append(chunk)
    return b"".join([*chunks, data[quoted_end:].translate(unquoter.delimiter_translation)])


def _find_line_end(data: bytes, offset: int) -> int:
    """Return the offset after the first line feed from `offset` on, or the length of `data` if there is none."""
    return data.find(b"\n", offset) + 1 or len(data)


def _unquote_vectorized(data: bytes, start: int, stop: int, delimiter: int) -> tuple[bytes, int] | None:
    """Unquote the complete rows in `data[start:stop]` with NumPy, and return them with their end offset.

    Return None unless every quote unambiguously belongs to a quoted cell.
    """
    byte_array = np.frombuffer(data, np.uint8, stop - start, start)
    quote_offsets = np.flatnonzero(byte_array == _QUOTE)
    is_quoted = _build_interval_mask(quote_offsets, len(byte_array))
    if len(quote_offsets) % 2:  # the last cell continues, so its row is left for the next chunk
        row_ends = np.flatnonzero((byte_array == _NEWLINE) & ~is_quoted)
        return _unquote_vectorized(data, start, start + int(row_ends[-1]) + 1, delimiter) if len(row_ends) else None
    is_delimiter = byte_array == delimiter
    is_line_end = (byte_array == _NEWLINE) | (byte_array == _CARRIAGE_RETURN)
    is_boundary = np.concatenate((is_delimiter | is_line_end, [True]))  # the appended element is also index -1
    opening_quotes = quote_offsets[::2]
    closing_quotes = quote_offsets[1::2]
    is_escaped = opening_quotes[1:] == closing_quotes[:-1] + 1  # `""` inside a quoted cell
    cell_starts = np.delete(opening_quotes, np.flatnonzero(is_escaped) + 1)
    cell_ends = np.delete(closing_quotes, np.flatnonzero(is_escaped))
    if not (is_boundary[cell_starts - 1].all() and is_boundary[cell_ends + 1].all()):
        return None
    if (is_boundary[cell_starts + 1] | (byte_array[cell_starts + 1] == _SPACE)).any():  # possibly a ditto mark
        return None
    if (byte_array == _UNIT_SEPARATOR_BYTE).any() or (delimiter == _TAB and (is_boundary[:-1] & is_quoted).any()):
        return None
    converted = byte_array ^ (is_delimiter & ~is_quoted).view(np.uint8) * np.uint8(delimiter ^ _UNIT_SEPARATOR_BYTE)
    converted[np.flatnonzero(is_line_end & is_quoted)] = _SPACE
    converted[closing_quotes[:-1][is_escaped]] = 0xFF  # never occurs in UTF-8, so it can represent a literal quote
    return converted.tobytes().replace(b'"', b"").replace(b"\xff", b'"'), stop


def _build_interval_mask(offsets: Array, size: int) -> Array:
    """Return a mask of length `size` that is set from `offsets[0]` to `offsets[1]`, from [2] to [3], and so on."""
    interval_values = np.zeros(len(offsets) + 1, bool)
    interval_values[1::2] = True
    return interval_values.repeat(np.diff(offsets, prepend=0, append=size))


class _SequentialUnquoter:
    """The slow path, which decides for each cell that starts with a quote whether that quote is literal."""

    def __init__(self, data: bytes, delimiter: str) -> None:
        self._data = data
        self._delimiter = delimiter.encode()
        self._is_tab_delimited = delimiter == "\t"
        self._boundaries = (self._delimiter, b"\r", b"\n")
        self.delimiter_translation = bytes.maketrans(
            UNIT_SEPARATOR.encode() + self._delimiter, b" " + UNIT_SEPARATOR.encode()
        )
        boundary = re.escape(self._delimiter) + rb"\r\n"
        self._opening_quote_pattern = re.compile(rb'(?<![^%s]) *+"' % boundary)
        self._quoted_cell_pattern = re.compile(rb'"((?:[^"]++|"")*+)" *+(?![^%s])' % boundary)
        self._lone_quote_pattern = re.compile(rb'" *+(?![^%s])' % boundary)
        self._quoted_prefix_pattern = re.compile(rb'"(?:[^"\r\n]++|"")*+"[^%s]*' % boundary)
        self._cached_line = (0, 0, 0)  # start offset, end offset and width

    def unquote_range(self, offset: int, stop: int) -> tuple[bytes, int]:
        """Unquote the lines from `offset` to `stop`, or further if a cell continues. Also return their end offset."""
        data = self._data
        segments = []
        while opening_quote := self._opening_quote_pattern.search(data, offset, stop):
            segments.append(data[offset : opening_quote.start()].translate(self.delimiter_translation))
            cell, offset = self._parse_cell(opening_quote.end() - 1)
            segments.append(cell.translate(_SINGLE_LINE_TRANSLATION))
            if offset > stop:
                stop = _find_line_end(data, offset)
        segments.append(data[offset:stop].translate(self.delimiter_translation))
        return b"".join(segments), stop

    def _parse_cell(self, offset: int) -> tuple[bytes, int]:
        """Return the text that starts with the quote at `offset`, and the offset at which unquoted text resumes."""
        quoted_cell = self._quoted_cell_pattern.match(self._data, offset)
        if quoted_cell and not self._spans_several_cells(quoted_cell):
            return quoted_cell[1].replace(b'""', b'"'), quoted_cell.end()
        if self._is_tab_delimited or self._lone_quote_pattern.match(self._data, offset):
            return b'"', offset + 1
        if partly_quoted_cell := self._quoted_prefix_pattern.match(self._data, offset):
            return partly_quoted_cell[0], partly_quoted_cell.end()
        line_start = self._data.rfind(b"\n", 0, offset) + 1
        row_number = self._data.count(b"\n", 0, offset) + 1
        line = self._data[line_start : _find_line_end(self._data, offset)].decode().strip()
        raise InputError(
            f"Row {row_number} ({quote_text(line)}) opens a quotation mark that it never closes.",
            code="unclosed-quote",
            fields={"row_number": row_number},
        )

    def _spans_several_cells(self, match: re.Match[bytes]) -> bool:
        """Return whether the two quotes are in different cells: each is a whole cell, or their lines are full rows."""
        content = match[1].strip(b" ")
        starts_with_lone_quote = content.startswith(self._boundaries)
        is_multiline = b"\n" in content
        if not (starts_with_lone_quote or self._is_tab_delimited) or not (is_multiline or self._delimiter in content):
            return False
        if starts_with_lone_quote and content.endswith(self._boundaries) and (is_multiline or self._is_tab_delimited):
            delimiters_per_row = self._typical_width - 1
            min_delimiter_count = min(1, delimiters_per_row) if self._is_tab_delimited else delimiters_per_row
            if content.count(self._delimiter) >= min_delimiter_count:
                return True
        return 1 < self._typical_width == self._get_line_width(match.start()) == self._get_line_width(match.end(1))

    def _get_line_width(self, offset: int) -> int:
        """Return the number of cells in the line that contains `offset`. The last result is cached."""
        start, end, width = self._cached_line
        if not start <= offset < end:
            start = self._data.rfind(b"\n", 0, offset) + 1
            end = _find_line_end(self._data, offset)
            width = self._count_cells(self._data[start:end])
            self._cached_line = (start, end, width)
        return width

    def _count_cells(self, line: bytes) -> int:
        """Count the cells of `line` in isolation, treating a lone quote as literal."""
        if not self._is_tab_delimited:
            delimiter = re.escape(self._delimiter)
            line = re.sub(rb'(?<![^%s]) *+" *+(?!%s)(?:[^"]++|"")*+"' % (delimiter, delimiter), b"", line)
        return line.count(self._delimiter) + 1

    @cached_property
    def _typical_width(self) -> int:
        """The row width that accounts for the most cells in the first lines with unambiguous quotes."""
        prefix = self._data[: _find_line_end(self._data, _WIDTH_SAMPLE_BYTES)]
        lines = [line for line in prefix.splitlines()[:_WIDTH_SAMPLE_LINES] if line.strip()]
        unambiguous_lines = list(filter(self._has_unambiguous_quotes, lines))
        line_counts = Counter(map(self._count_cells, unambiguous_lines or lines))
        return max(line_counts, key=lambda width: width * line_counts[width], default=1)

    def _has_unambiguous_quotes(self, line: bytes) -> bool:
        """Return whether `line` has no lone quote, and its quotes are balanced (within each cell, for tabs)."""
        cells = [cell.strip() for cell in line.split(self._delimiter)]
        segments = cells if self._is_tab_delimited else [line]
        return b'"' not in cells and not any(segment.count(b'"') % 2 for segment in segments)
