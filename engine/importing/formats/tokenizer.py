"""Splits text into cells and parses its numeric literals with NumPy. The entry point is `tokenize_text`.

The text is divided into cache-sized chunks, each of which ends with a line feed. Chunks are independent, so they are
parsed in parallel and then merged.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.importing.formats.deduplication import deduplicate_cells, deduplicate_strings
from engine.importing.formats.number_parser import DigitRunParser
from engine.importing.sheet import WHITESPACE_DELIMITER, RaggedRows
from engine.table.cells import BLANK_CODE, TEXT_CODE, Array, Cells, downcast_integers, select_integer_dtype
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.parallel import run_in_parallel
from engine.utils.progress import ProgressCallback, ignore_progress

__all__ = ["UNIT_SEPARATOR", "tokenize_text"]

CHUNK_BYTES = 1 << 19
UNIT_SEPARATOR = "\x1f"  # the delimiter of text whose cells are already separated and unquoted
NO_DECIMAL_PLACES = np.zeros(0, np.int8)  # a sentinel for all zeros, until the chunks are merged
_SAMPLE_CELL_COUNT = 500  # sampled to decide whether a chunk consists mostly of short numbers
_COPY_STEPS_PER_CELL = 5  # the estimated cost of copying one cell to the merged arrays
_MIN_TEMPLATE_BYTES = 256
_NEWLINE = ord("\n")
_CARRIAGE_RETURN = ord("\r")
_SPACE = ord(" ")


class ParsedChunk(NamedTuple):
    """The cells of one chunk."""

    cells: Cells  # `strings` is in the order of the text cells, whose `digits` are not yet indices into it
    row_widths: Array  # int32, since a line has fewer cells than `limits.MAX_FILE_BYTES`
    inverse_indices: Array | None = None  # if `cells` is deduplicated, each original cell's index in it

    @property
    def cell_count(self) -> int:
        """The number of cells, including duplicates."""
        return self.cells.size if self.inverse_indices is None else len(self.inverse_indices)


def tokenize_text(
    text: bytes | Iterable[Sequence[str]],
    delimiter: str = WHITESPACE_DELIMITER,
    progress: ProgressCallback = ignore_progress,
) -> RaggedRows:
    """Split `text` into cells, and parse those that are numeric literals such as `-12.50`.

    Args:
        text: Unquoted UTF-8, or rows of cell texts. Rows ignore `delimiter` and `progress`.
        delimiter: One ASCII character. WHITESPACE_DELIMITER matches any run of whitespace.
    """
    chunks = iter_text_chunks(text, delimiter, progress) if isinstance(text, bytes) else iter_row_chunks(text)
    return merge_chunks(chunks)


def iter_text_chunks(data: bytes, delimiter: str, progress: ProgressCallback) -> Iterator[ParsedChunk]:
    """Parse the chunks of `data` in parallel and yield them in order. A row's width is in the chunk where it ends."""
    spans = list(_iter_chunk_spans(data, delimiter))
    shared_template = None
    parsed_chunks: dict[int, ParsedChunk] = {}

    def parse_span(index: int) -> None:
        nonlocal shared_template
        start, end = spans[index]
        # A lone carriage return at the end has terminated its line, and must not pair with the appended line feed.
        ends_with_return = data[end - 1 : end + 1] == b"\r" + delimiter.encode()
        chunk = b"".join((memoryview(data)[start:end], b"\n\n" if ends_with_return else b"\n"))
        template = shared_template  # read once, since another thread may replace it
        if template is None or (digits := template.extract_digits(chunk)) is None:
            template = _SingleDigitTemplate.from_chunk(chunk, delimiter)
            shared_template = template
            digits = template.extract_digits(chunk) if template else None
        if digits is None:
            chunk = normalize_line_endings(chunk)
            parsed_chunks[index] = parse_integer_chunk(chunk, delimiter) or parse_chunk(chunk, delimiter)
        else:
            cells = Cells(digits.ravel(), NO_DECIMAL_PLACES)
            parsed_chunks[index] = ParsedChunk(cells, np.full(len(digits), digits.shape[1], np.int32))

    run_in_parallel(range(len(spans)), parse_span, 2 * len(data), progress)
    pending_width = 0  # the cell count of a line that continues in the next chunk
    for index, (_, end) in enumerate(spans):
        widths = parsed_chunks[index].row_widths
        widths[0] += pending_width
        line_continues = end < len(data) and data[end] != ord("\n")
        pending_width = int(widths[-1]) * line_continues
        yield parsed_chunks[index]._replace(row_widths=widths[:-1] if line_continues else widths)


def iter_row_chunks(rows: Iterable[Sequence[str]]) -> Iterator[ParsedChunk]:
    """Parse rows of cell texts in chunks. Whitespace is collapsed in a row that contains a line break or separator."""
    buffer = bytearray()
    for row in rows:
        line = UNIT_SEPARATOR.join(row)
        if "\n" in line or "\r" in line or line.count(UNIT_SEPARATOR) >= len(row):
            line = UNIT_SEPARATOR.join(" ".join(cell.split()) for cell in row)
        buffer += f"{line}\n".encode(errors="replace")
        if len(buffer) > CHUNK_BYTES:
            yield parse_chunk(bytes(buffer), UNIT_SEPARATOR)
            buffer.clear()
    if buffer:
        yield parse_chunk(bytes(buffer), UNIT_SEPARATOR)


def merge_chunks(parsed_chunks: Iterable[ParsedChunk]) -> RaggedRows:
    """Concatenate `parsed_chunks` and deduplicate their strings. Raise InputError if there are too many cells."""
    chunks = []
    cell_count = 0
    for chunk in parsed_chunks:
        chunks.append(chunk)
        cell_count += max(chunk.cell_count, len(chunk.row_widths))
        if cell_count > 2 * limits.MAX_CELLS:  # doubled, since this count includes names, headers and size lines
            raise InputError(
                f"The input is past the limit of {limits.MAX_CELLS:,} cells.",
                code="too-many-cells",
                fields={"limit": limits.MAX_CELLS},
            )
    strings, string_indices = deduplicate_strings([text for chunk in chunks for text in chunk.cells.strings])
    cell_offsets = [0, *accumulate(chunk.cell_count for chunk in chunks)]
    string_offsets = [0, *accumulate(len(chunk.cells.strings) for chunk in chunks)]
    dtype = np.result_type(select_integer_dtype(len(strings)), *{chunk.cells.digits.dtype for chunk in chunks})
    digits = np.empty(cell_offsets[-1], dtype)
    decimal_places = np.zeros(cell_offsets[-1], np.int8)

    def copy_chunk(index: int) -> None:
        cells = chunks[index].cells
        inverse_indices = chunks[index].inverse_indices
        destination = slice(cell_offsets[index], cell_offsets[index + 1])
        if cells.decimal_places is NO_DECIMAL_PLACES:
            digits[destination] = cells.digits
            return
        chunk_digits = cells.digits.astype(dtype)
        chunk_strings = slice(string_offsets[index], string_offsets[index + 1])
        chunk_digits[cells.is_text] = string_indices[chunk_strings]
        order = slice(None) if inverse_indices is None else inverse_indices.astype(np.intp)
        digits[destination] = chunk_digits[order]
        decimal_places[destination] = cells.decimal_places[order]

    step_count = _COPY_STEPS_PER_CELL * sum(
        chunk.cell_count for chunk in chunks if chunk.cells.decimal_places is not NO_DECIMAL_PLACES
    )
    run_in_parallel(range(len(chunks)), copy_chunk, step_count, ignore_progress)
    widths = np.concatenate([np.empty(0, np.int32), *(chunk.row_widths for chunk in chunks)])
    return RaggedRows(Cells(digits, decimal_places, strings), widths)


def normalize_line_endings(chunk: bytes) -> bytes:
    """Convert CRLF and CR to LF."""
    if b"\r" not in chunk:
        return chunk
    byte_array = np.frombuffer(chunk, np.uint8)
    if ((byte_array[:-1] == _CARRIAGE_RETURN) & (byte_array[1:] != _NEWLINE)).any():
        return chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return chunk.replace(b"\r", b"")  # a search for one byte is several times faster than a search for two


def parse_chunk(chunk: bytes, delimiter: str) -> ParsedChunk:
    """Parse a chunk whose cells may have any content.

    Text cells often repeat, so the cells are deduplicated first, unless over three quarters are short numbers.
    """
    parser = DigitRunParser(chunk)
    ends = np.flatnonzero(_get_delimiter_mask(parser.byte_array, delimiter))
    lengths = _compute_cell_lengths(ends)
    if delimiter == WHITESPACE_DELIMITER:
        ends = ends[lengths > 0]
        lengths = lengths[lengths > 0]
    widths = _compute_row_widths(parser.byte_array, ends)
    _, _, sample_is_numeric = parser.parse_short_decimals(ends[:_SAMPLE_CELL_COUNT], lengths[:_SAMPLE_CELL_COUNT])
    if 4 * np.count_nonzero(sample_is_numeric) <= 3 * min(_SAMPLE_CELL_COUNT, len(ends)):
        unique_indices, inverse_indices = deduplicate_cells(parser, ends, lengths)
        unique_cells = _parse_cells(parser, ends.take(unique_indices), lengths.take(unique_indices))
        return ParsedChunk(unique_cells, widths, inverse_indices)
    digits, decimal_places, is_numeric = parser.parse_short_decimals(ends, lengths)
    other_indices = np.flatnonzero(~is_numeric)
    other_cells = _parse_cells(parser, ends.take(other_indices), lengths.take(other_indices))
    digits = digits.astype(np.result_type(digits, other_cells.digits), copy=False)
    digits[other_indices] = other_cells.digits
    decimal_places[other_indices] = other_cells.decimal_places
    return ParsedChunk(Cells(downcast_integers(digits), decimal_places, other_cells.strings), widths)


def parse_integer_chunk(chunk: bytes, delimiter: str) -> ParsedChunk | None:
    """Parse a chunk of unsigned integers without leading zeros. Return None if it has any other cell."""
    parser = DigitRunParser(chunk)
    is_delimiter = _get_delimiter_mask(parser.byte_array, delimiter)
    digit_count = parser.count_digits()
    if digit_count + np.count_nonzero(is_delimiter) != len(is_delimiter):
        return None
    ends = np.flatnonzero(is_delimiter)
    lengths = None
    if is_delimiter[0] or (is_delimiter[1:] & is_delimiter[:-1]).any():  # empty cells, or repeated whitespace
        if delimiter != WHITESPACE_DELIMITER:
            return None
        lengths = _compute_cell_lengths(ends)
        ends = ends[lengths > 0]
        lengths = lengths[lengths > 0]
    values = parser.parse_short_integers(ends) if digit_count <= 4 * len(ends) else None
    if values is None:
        values, is_numeric = parser.parse_integers(ends, _compute_cell_lengths(ends) if lengths is None else lengths)
        if not is_numeric.all():
            return None
    values = values.astype(select_integer_dtype(int(values.max(initial=0))), copy=False)
    return ParsedChunk(Cells(values, NO_DECIMAL_PLACES), _compute_row_widths(parser.byte_array, ends))


def _parse_cells(parser: DigitRunParser, ends: Array, lengths: Array) -> Cells:
    """Parse each cell as a number, a text or a blank. This modifies `lengths`."""
    lengths -= parser.byte_array.take(ends - lengths) == _SPACE  # skips one leading space, as in `1, 2`
    digits, decimal_places, is_numeric = parser.parse_decimals(ends, lengths)
    is_text = ~is_numeric & (lengths > 0)
    decimal_places[is_text] = TEXT_CODE
    decimal_places[lengths == 0] = BLANK_CODE
    strings = _decode_strings(parser.byte_array, ends[is_text], lengths[is_text])
    if not all(strings):  # some cells contained only whitespace
        decimal_places[np.flatnonzero(is_text)[[not text for text in strings]]] = BLANK_CODE
        strings = list(filter(None, strings))
    return Cells(downcast_integers(digits * is_numeric), decimal_places, strings)


def _decode_strings(byte_array: Array, ends: Array, lengths: Array) -> list[str]:
    """Decode and strip the cells. They are gathered into one buffer, one per line, so that one call decodes all."""
    newline_offsets = (lengths + 1).cumsum() - 1
    shifts = (ends - newline_offsets).repeat(lengths + 1)
    buffer = byte_array.take(shifts + np.arange(len(shifts)))
    buffer[newline_offsets] = _NEWLINE
    return list(map(str.strip, buffer.tobytes().decode().split("\n")[:-1]))


def _compute_cell_lengths(delimiter_offsets: Array) -> Array:
    """Return the length of the cell before each delimiter."""
    lengths = delimiter_offsets.copy()
    lengths[1:] -= delimiter_offsets[:-1]
    lengths[1:] -= 1
    return lengths


def _compute_row_widths(byte_array: Array, ends: Array) -> Array:
    """Count the cells that end on each line."""
    is_line_end = byte_array == _NEWLINE
    line_count = np.count_nonzero(is_line_end)
    width, remainder = divmod(len(ends), line_count)
    if width and not remainder and is_line_end.take(ends[width - 1 :: width]).all():
        return np.full(line_count, width, np.int32)
    cell_counts = ends.searchsorted(np.flatnonzero(is_line_end), "right").astype(np.int32)
    cell_counts[1:] -= cell_counts[:-1].copy()  # from cumulative counts to counts per line
    return cell_counts


def _get_delimiter_mask(byte_array: Array, delimiter: str) -> Array:
    """Return a mask of the bytes that end a cell: delimiters and line feeds."""
    if delimiter == WHITESPACE_DELIMITER:
        return byte_array <= _SPACE
    is_delimiter: Array = np.logical_or(byte_array == ord(delimiter), byte_array == _NEWLINE)
    return is_delimiter


def _iter_chunk_spans(data: bytes, delimiter: str) -> Iterator[tuple[int, int]]:
    """Yield each chunk's start and end offsets. A chunk ends before a line feed or, in a very long line, a delimiter.

    The first chunk is a single line, so that a header does not force numeric rows onto the slower path.
    """
    start = 0
    min_size = 0
    while start < len(data):
        end = data.find(b"\n", start + min_size, start + min_size + CHUNK_BYTES // 4)
        if end < 0:
            candidates = (
                data.find(separator, start + min_size + CHUNK_BYTES // 4, start + 2 * CHUNK_BYTES)
                for separator in (b"\n", delimiter.encode())
            )
            valid_ends = (offset for offset in candidates if 0 <= offset < len(data) - 1)
            end = min(valid_ends, default=data.find(b"\n", start + min_size))
        if end < 0:
            end = len(data) - data.endswith(b"\n")
        yield start, end
        start = end + 1
        min_size = CHUNK_BYTES


class _SingleDigitTemplate:
    """A fast path for lines that differ only in their single-digit cells, such as votes. It needs no delimiter search.

    The template stores the range of allowed values for each byte of a chunk.
    """

    def __init__(self, line: bytes, column_count: int) -> None:
        self._line_length = len(line)
        self._digit_offsets = slice(0, 2 * column_count, 2)
        min_bytes = np.frombuffer(line, np.uint8).copy()
        min_bytes[self._digit_offsets] = ord("0")
        max_deltas = np.zeros(len(line), np.uint8)
        max_deltas[self._digit_offsets] = 9
        line_count = CHUNK_BYTES // len(line) + 2
        self._min_bytes = np.tile(min_bytes, line_count)
        self._max_deltas = np.tile(max_deltas, line_count)

    @staticmethod
    def from_chunk(chunk: bytes, delimiter: str) -> _SingleDigitTemplate | None:
        """Return a template for the first line of `chunk`, or None if `chunk` is small or has other cells."""
        if len(chunk) < _MIN_TEMPLATE_BYTES or chunk[1:6:2].translate(None, delimiter.encode()):
            return None
        line = chunk[: chunk.index(b"\n") + 1]
        content = line.removesuffix(b"\n").removesuffix(b"\r").rstrip(b" ")
        if len(content) % 2 and content[::2].isdigit() and not content[1::2].translate(None, delimiter.encode()):
            return _SingleDigitTemplate(line, len(content) // 2 + 1)
        return None

    def extract_digits(self, chunk: bytes) -> Array | None:
        """Return the cells of `chunk` as a 2D int8 array, or None if any line does not match the template."""
        if len(chunk) % self._line_length or len(chunk) > len(self._min_bytes):
            return None
        # A byte below its minimum wraps around and exceeds every maximum delta. Valid deltas are 0 to 9.
        deltas = np.frombuffer(chunk, np.uint8) - self._min_bytes[: len(chunk)]
        if (deltas > self._max_deltas[: len(chunk)]).any():
            return None
        if self._digit_offsets.stop == self._line_length:  # narrowing byte pairs is faster than a strided copy
            return deltas.view("<u2").astype(np.int8).reshape(-1, self._line_length // 2)
        return deltas.reshape(-1, self._line_length)[:, self._digit_offsets].astype(np.int8)
