"""Types and helpers that the workbook scanners share.

A scan collects what calamine does not report about a sheet: its extent, percentage formats, error cells, and hidden
rows and columns. Only a defect in the file raises `CorruptWorkbookError`; a bug in Gridproof must never be reported as
one.
"""

import contextlib
import re
import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Protocol

import numpy as np

from engine.table.cells import Array, select_integer_dtype
from engine.utils.errors import InputError
from engine.utils.limits import MemoryBudget, check_cell_limit
from engine.utils.progress import ProgressCallback
from engine.utils.text import quote_text

MAX_COUNT_DIGITS = 18
MAX_SHORT_STRING_BYTES = 64  # a copy of a string up to this size uses about as much memory as its cell
PROGRESS_INTERVAL_BYTES = 1 << 16  # of binary records between two progress reports
PERCENT_FORMAT = "0%"
UNKNOWN_ERROR_TEXT = "#ERROR!"
_ERROR_TEXTS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_BUILT_IN_FORMATS = {9: PERCENT_FORMAT, 10: PERCENT_FORMAT}
# Text that does not affect the value: quoted or escaped characters, and anything in brackets except a condition.
_DECORATION_PATTERN = re.compile(r'"[^"]*"|[\\_*].|\[(?![<>=])[^][]*]')
_CONDITION_PATTERN = re.compile(r"\[(<=|>=|<>|<|>|=) *([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?) *]")
_COMPARISON_OPERATORS: dict[str, Callable[[Array, float], Array]] = {
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "<>": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}


class CorruptWorkbookError(InputError):
    """The file is not a valid workbook. The message quotes `detail`, truncated to 40 characters."""

    def __init__(self, detail: str) -> None:
        super().__init__(
            f"The file is damaged or cut off, or is not a workbook ({quote_text(detail)}). "
            "Save or download it again as xlsx, xls, ods or CSV.",
            code="corrupt-workbook",
            fields={"detail": detail},
        )


class EncryptedWorkbookError(InputError):
    """The workbook is password-protected. `kind` is the message's noun for the file."""

    def __init__(self, kind: str = "workbook") -> None:
        super().__init__(
            f"The {kind} is protected by a password. Save a copy without one, and open that.", code="encrypted-workbook"
        )


class SparseAnnotations:
    """A sparse mapping from cell positions to texts."""

    def __init__(self) -> None:
        # Each array alternates row and column indices.
        self._positions_by_text: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._ranges: list[tuple[str, range, range]] = []

    def add_cell(self, text: str, row_index: int, column_index: int) -> None:
        """Annotate one cell with `text`."""
        self._positions_by_text[text].extend((row_index, column_index))

    def add_range(self, text: str, rows: range, columns: range) -> None:
        """Annotate a non-empty rectangle of cells with `text`."""
        self.add_cell(text, rows[0], columns[0])
        if len(rows) * len(columns) > 1:
            self._ranges.append((text, rows, columns))

    def to_dense(self, row_count: int, column_count: int) -> tuple[Array, list[str]]:
        """Return a text index for each cell from A1, and the list of texts. Index 0 means no annotation."""
        text_indices = {text: index for index, text in enumerate(self._positions_by_text, 1)}
        grid = np.zeros((row_count, column_count), select_integer_dtype(len(text_indices)))
        for text, positions in self._positions_by_text.items():
            grid[positions[::2], positions[1::2]] = text_indices[text]
        for text, rows, columns in self._ranges:
            grid[rows.start : rows.stop, columns.start : columns.stop] = text_indices[text]
        return grid, ["", *text_indices]


class SheetScan:
    """The result of scanning one sheet. Row and column indices start at 0."""

    def __init__(self, name: str, memory_budget: MemoryBudget) -> None:
        self.name = name
        self.memory_budget = memory_budget
        self._label = f"Sheet {quote_text(name)}"
        # The extent from A1 to the last non-empty row and column.
        self.row_count = 0
        self.column_count = 0
        self.display_formats = SparseAnnotations()
        self.errors = SparseAnnotations()
        self.has_uncalculated_formulas = False  # the stored results of its formulas may be placeholders
        # For a run of hidden rows or columns, the first index is sufficient.
        self.hidden_rows: list[int] = []
        self.hidden_columns: list[int] = []

    def extend_to_cell(self, row_index: int, column_index: int) -> None:
        """Extend the sheet to include a cell, and check the size limits. Call this before annotating the cell."""
        if row_index >= self.row_count or column_index >= self.column_count:
            previous_cell_count = self.row_count * self.column_count
            self.row_count = max(self.row_count, row_index + 1)
            self.column_count = max(self.column_count, column_index + 1)
            check_cell_limit(self.row_count, self.column_count, self._label)
            last_column = format_column_letters(self.column_count)
            cause = f"{self._label} reaches to row {self.row_count:,} and column {last_column}"
            self.memory_budget.reserve_cells(self.row_count * self.column_count - previous_cell_count, cause)

    def reserve_text_copies(self, byte_count: int, copy_count: int = 1) -> None:
        """Reserve memory for `copy_count` copies of a text of `byte_count` bytes that the file stores only once."""
        if byte_count:
            cause = f"{self._label} repeats a value in very many cells"
            self.memory_budget.reserve_copies(copy_count, byte_count, cause)

    @property
    def has_hidden_cells(self) -> bool:
        """Whether a hidden row or column is within the sheet's extent."""
        has_hidden_row = any(index < self.row_count for index in self.hidden_rows)
        return has_hidden_row or any(index < self.column_count for index in self.hidden_columns)


class WorkbookScanner(Protocol):
    """The scanner of one file format. After its construction, calamine can safely open `data`."""

    data: bytes

    def scan_sheet(self, index: int, name: str, progress: ProgressCallback) -> SheetScan:
        """Scan the sheet with this `index` and `name`. Afterwards, calamine can safely load it."""
        ...


@contextlib.contextmanager
def translate_library_errors(*error_types: type[Exception]) -> Iterator[None]:
    """Convert `error_types`, with which a library rejects a file, to CorruptWorkbookError. Wrap only library calls."""
    try:
        yield
    except error_types as error:
        raise CorruptWorkbookError(str(error)) from error


def unpack_fields(struct_format: str, record: bytes, offset: int = 0) -> tuple[int, ...]:
    """Unpack integers from a binary record. Raise CorruptWorkbookError if `record` is too short."""
    try:
        return struct.unpack_from(struct_format, record, offset)
    except struct.error:
        raise CorruptWorkbookError(f"truncated record of {len(record)} bytes") from None


def parse_positive_int(text: str, field_name: str) -> int:
    """Parse a row number or a repeat count, which an error calls `field_name`.

    Raises:
        CorruptWorkbookError: `text` is not a positive integer of at most MAX_COUNT_DIGITS digits.
    """
    if text.isdecimal() and len(text) <= MAX_COUNT_DIGITS and (number := int(text)):
        return number
    raise CorruptWorkbookError(f"invalid {field_name} {text!r}")


def get_required[Value](mapping: Mapping[str, Value], key: str) -> Value:
    """Return `mapping[key]`. Raise CorruptWorkbookError if `key` is missing."""
    if key not in mapping:
        raise CorruptWorkbookError(f"missing {key!r}")
    return mapping[key]


def find_display_styles(format_ids: Iterable[int], format_codes: Mapping[int, str]) -> dict[int, str]:
    """Map the index of each style that may display a percentage or leading zeros to its undecorated format code.

    Args:
        format_ids: The number format ID of each style.
        format_codes: The workbook's custom format codes by ID.
    """
    all_codes = {**_BUILT_IN_FORMATS, **format_codes}
    stripped_codes = {format_id: _DECORATION_PATTERN.sub("", code) for format_id, code in all_codes.items()}
    return {
        style_index: stripped_codes[format_id]
        for style_index, format_id in enumerate(format_ids)
        if "%" in stripped_codes.get(format_id, "") or get_padded_width(all_codes.get(format_id, ""))
    }


def get_padded_width(format_code: str) -> int:
    """Return the digit count to which a `format_code` such as `000` pads integers with zeros, or 0 for other codes."""
    return len(format_code) if 1 < len(format_code) <= MAX_COUNT_DIGITS and not format_code.strip("0") else 0


def get_percent_mask(format_code: str, values: Array) -> Array:
    """Return a mask of the `values` that `format_code` displays as percentages.

    A value uses the first section whose condition it meets. The default conditions are positive, negative and any.
    """
    sections = [section for section in format_code.split(";")[:3] if "@" not in section]
    is_percentage = np.zeros(len(values), bool)
    is_unmatched = np.ones(len(values), bool)
    for section_index, section in enumerate(sections):
        if condition := _CONDITION_PATTERN.search(section):
            meets_condition = _COMPARISON_OPERATORS[condition[1]](values, float(condition[2]))
        elif section_index == len(sections) - 1:
            meets_condition = is_unmatched
        elif section_index > 0:
            meets_condition = values < 0
        else:  # zero belongs to the third section, if there is one
            meets_condition = values > 0 if len(sections) == 3 else values >= 0
        if "%" in section:
            is_percentage |= is_unmatched & meets_condition
        is_unmatched = is_unmatched & ~meets_condition
    return is_percentage


def get_error_text(error_code: int) -> str:
    """Return the text, such as "#DIV/0!", for an xls or xlsb error code."""
    return _ERROR_TEXTS.get(error_code, UNKNOWN_ERROR_TEXT)


def find_long_strings(sizes: Iterable[int]) -> dict[int, int]:
    """Map the index of each shared string that exceeds MAX_SHORT_STRING_BYTES to its size."""
    return {index: size for index, size in enumerate(sizes) if size > MAX_SHORT_STRING_BYTES}


def format_column_letters(column_number: int) -> str:
    """Return the spreadsheet name of a column: "A" for 1, "AA" for 27."""
    prefix_number, letter_index = divmod(column_number - 1, 26)
    prefix = format_column_letters(prefix_number) if prefix_number else ""
    return prefix + chr(ord("A") + letter_index)
