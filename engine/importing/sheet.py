"""The unparsed cells of a file, and selections of their rows and columns such as `5-30` or `8-15,Maths`."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from engine.importing.options import split_option_list
from engine.table.cells import BLANK_CODE, Array, Cells
from engine.table.data import COLUMNS, ROWS, Diagnostic, normalize_name
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.text import format_list, quote_text

WHITESPACE_DELIMITER = " "  # as a delimiter: any run of whitespace
ESCAPE_PREFIX = "'"  # in a table that Gridproof saved, it marks a cell as text
METADATA_PREFIX = "[carried]"  # in a table that Gridproof saved, it marks the header of a metadata column
PERCENTAGE_DIAGNOSTIC = Diagnostic(
    "Cells formatted as percentages are read as shown: 91.5% is 91.5.", code="percentages"
)
MAX_LISTED_NAMES = 12  # in the error for an unknown row or column
_RANGE_PATTERN = re.compile(r"(?P<first>[0-9]{1,12})(?: ?(?P<dash>[-–]) ?(?P<last>[0-9]{1,12})?)?")


class SheetKind(Enum):
    """The format that a sheet came from. In all but GENERIC, every cell is data."""

    GENERIC = auto()
    CONTEST_TEXT = auto()
    SQUARE_CONTEST_TEXT = auto()  # its size line is one number
    RASTER = auto()
    NOTATION = auto()  # built from text in a problem's own notation, so the file has no such rows and columns


class RaggedRows(NamedTuple):
    """Rows of different lengths: all their cells in one flat array, and the length of each row."""

    cells: Cells
    widths: Array

    def to_padded_cells(self) -> Cells:
        """Return the cells as a rectangle, with short rows padded with blanks."""
        row_count = len(self.widths)
        column_count = int(self.widths.max(initial=0))
        if row_count * column_count == self.cells.size:
            return self.cells.reshape(row_count, column_count)
        limits.check_cell_limit(row_count, column_count)
        is_present = np.arange(column_count, dtype=np.int32) < self.widths[:, None]
        digits = np.zeros(is_present.shape, self.cells.digits.dtype)
        digits[is_present] = self.cells.digits
        decimal_places = np.full(is_present.shape, BLANK_CODE, np.int8)
        decimal_places[is_present] = self.cells.decimal_places
        return Cells(digits, decimal_places, self.cells.strings)


class Sheet(NamedTuple):
    """A rectangle of cells as a file has them.

    Simple numeric literals (`-12.50`) are already parsed, and keep their spelling. Any other cell is text.
    """

    cells: Cells
    delimiter: str = ""  # empty if the file stores numbers as numbers
    row_widths: Array | None = None  # for text: the number of cells in each line
    source_numbers: tuple[Array | None, Array | None] = (None, None)  # the file's row and column numbers; None: 1, 2, …
    diagnostics: tuple[Diagnostic, ...] = ()
    kind: SheetKind = SheetKind.GENERIC
    has_known_headers: bool = False  # the first row and column are names, and the rest is data
    is_partial: bool = False  # a block that is pasted inside a table
    is_transposed: bool = False
    sample_output: str = ""  # the output that accompanies a problem statement's sample input
    cell_line_numbers: Array | None = None  # the line of each cell, if the rows of contest text are not its lines

    @property
    def is_data_only(self) -> bool:
        """Whether the format implies that every cell is data."""
        return self.kind is not SheetKind.GENERIC

    def transpose(self) -> Sheet:
        """Return the sheet with rows and columns swapped. Messages still refer to the file's orientation."""
        return self._replace(
            cells=self.cells.transpose(),
            row_widths=None,
            source_numbers=self.source_numbers[::-1],
            is_transposed=not self.is_transposed,
        )

    def slice_region(self, rows: slice, columns: slice) -> Sheet:
        """Return a rectangle of the sheet, which keeps the file's row and column numbers."""
        row_widths = None
        if self.row_widths is not None:
            row_widths = self.row_widths[rows].clip(columns.start, columns.stop) - columns.start
        source_numbers = self.get_source_numbers(ROWS)[rows], self.get_source_numbers(COLUMNS)[columns]
        return self._replace(cells=self.cells[rows, columns], row_widths=row_widths, source_numbers=source_numbers)

    def with_diagnostics(self, *diagnostics: Diagnostic) -> Sheet:
        """Return a copy with `diagnostics` appended."""
        return self._replace(diagnostics=(*self.diagnostics, *diagnostics))

    def get_source_number(self, axis: int, index: int) -> int:
        """Return the file's 1-based number for the row or column `index`."""
        numbers = self.source_numbers[axis]
        return index + 1 if numbers is None else int(numbers[index])

    def get_source_numbers(self, axis: int) -> Array:
        """Return the file's 1-based numbers for all rows or all columns."""
        numbers = self.source_numbers[axis]
        return np.arange(1, self.cells.shape[axis] + 1) if numbers is None else numbers

    def get_axis_noun(self, axis: int) -> str:
        """Return "row", "line" or "column": what an index along `axis` is in the file."""
        if axis != self.is_transposed:
            return "column"
        return "line" if self.delimiter == WHITESPACE_DELIMITER and self.cell_line_numbers is None else "row"

    def get_axis_option(self, axis: int) -> str:
        """Return the key of the import option that selects along `axis`."""
        return "columns" if axis != self.is_transposed else "rows"

    def describe_position(self, axis: int, index: int) -> str:
        """Return a phrase such as "row 4", in the file's terms."""
        return f"{self.get_axis_noun(axis)} {self.get_source_number(axis, index)}"

    def get_line_number(self, row: int, column: int) -> int | None:
        """Return the line of a cell if the file is whitespace-delimited text, and otherwise None."""
        if self.cell_line_numbers is not None:
            return int(self.cell_line_numbers[(column, row) if self.is_transposed else (row, column)])
        if self.delimiter != WHITESPACE_DELIMITER:
            return None
        return self.get_source_number(COLUMNS, column) if self.is_transposed else self.get_source_number(ROWS, row)

    def describe_cell(self, row: int, column: int) -> str:
        """Return a phrase such as "row 4, column 2", in the file's terms."""
        parts = [self.describe_position(ROWS, row), self.describe_position(COLUMNS, column)]
        line_suffix = "" if self.cell_line_numbers is None else f" (line {self.get_line_number(row, column)})"
        return ", ".join(parts[::-1] if self.is_transposed else parts) + line_suffix


class SheetCollection(NamedTuple):
    """The tables in one file: a workbook's sheets, a page's tables, a statement's samples, or a judge's cases."""

    sheets: Sequence[Sheet]
    names: Sequence[str] = ()
    has_cases: bool = False
    sheet_noun: str = "sheet"  # what messages call one of them
    is_workbook: bool = False
    hidden_names: Sequence[str] = ()  # of the hidden sheets, which are not in `sheets`

    def with_diagnostics(self, *diagnostics: Diagnostic) -> SheetCollection:
        """Return a copy with `diagnostics` appended to every sheet."""
        return self._replace(sheets=[sheet.with_diagnostics(*diagnostics) for sheet in self.sheets])


def is_numeric_selection(text: str) -> bool:
    """Return whether the selection `text` has only numbers and ranges, and no names."""
    return all(_RANGE_PATTERN.fullmatch(item) for item in split_option_list(text))


def parse_selection(sheet: Sheet, axis: int, text: str, get_names: Callable[[], list[str]]) -> Array:
    """Return the ascending indices along `axis` that `text` selects.

    A number is a position if the file has that position, and otherwise a name.

    Args:
        get_names: Returns the name of each row or column. It is called only if an item is not a position.

    Raises:
        InputError: An item matches nothing or is ambiguous, or `text` has no item.
    """
    numbers = sheet.get_source_numbers(axis)
    noun = sheet.get_axis_noun(axis)
    is_selected = np.zeros(len(numbers), bool)
    names: list[str] | None = None
    for item in split_option_list(text):
        if indices := _parse_range(item, numbers):
            is_selected[indices] = True
            continue
        if names is None:
            names = get_names()
        is_selected[_find_name_index(item, names, numbers, noun)] = True
    if not is_selected.any():
        raise InputError(f"Choose at least one {noun}.", code="empty-selection", fields={"axis": noun})
    return np.flatnonzero(is_selected)


def format_selection(numbers: Array) -> str:
    """Return the selection text, such as "2-5,8", for the file's ascending `numbers`. No numbers give ","."""
    if not len(numbers):
        return ","
    run_ends = np.flatnonzero(np.diff(numbers) > 1)
    firsts = numbers[np.append(0, run_ends + 1)].tolist()
    lasts = numbers[np.append(run_ends, -1)].tolist()
    return ",".join(
        str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)
    )


def _parse_range(item: str, numbers: Array) -> slice | None:
    """Return the slice of `numbers` that `item` ("4", "4-9" or "4-") selects, or None if it is no range within them."""
    if not (match := _RANGE_PATTERN.fullmatch(item)):
        return None
    first = int(match["first"])
    default_last = int(numbers[-1]) if match["dash"] else first
    last = int(match["last"] or default_last)
    indices = slice(numbers.searchsorted(first), numbers.searchsorted(last, "right"))
    return indices if first >= 1 and last <= numbers[-1] and indices.start < indices.stop else None


def _find_name_index(item: str, names: list[str], numbers: Array, noun: str) -> int:
    """Return the index of the only name that equals `item`, ignoring case if none equals it exactly."""
    query = normalize_name(item)
    indices = [index for index, name in enumerate(names) if name == query]
    indices = indices or [index for index, name in enumerate(names) if name.casefold() == query.casefold()]
    if len(indices) > 1:
        positions = format_list([str(numbers[index]) for index in indices])
        raise InputError(
            f"{quote_text(item)} matches {noun}s {positions}. Choose one by its number.",
            code="ambiguous-selection",
            fields={"axis": noun, "item": item},
        )
    if not indices:
        quoted_names = [quote_text(name) for name in names if name]
        names_text = f", named {format_list(quoted_names, max_items=MAX_LISTED_NAMES)}" if quoted_names else ""
        raise InputError(
            f"There is no {noun} {quote_text(item)}. The {noun}s run from {numbers[0]} to {numbers[-1]}{names_text}.",
            code="unknown-selection",
            fields={"axis": noun, "item": item},
        )
    return indices[0]
