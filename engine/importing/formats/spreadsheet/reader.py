"""Loads a workbook's sheets: scans each one, reads its values with calamine, and converts them to `Cells`."""

import contextlib
import datetime
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from typing import Any, overload, override

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.importing.formats.spreadsheet import OLE_SIGNATURE
from engine.importing.formats.spreadsheet.archive import OpcPackage, WorkbookArchive
from engine.importing.formats.spreadsheet.ods import MANIFEST_PATH, OdsScanner
from engine.importing.formats.spreadsheet.scan import (
    CorruptWorkbookError,
    SheetScan,
    WorkbookScanner,
    get_padded_width,
    get_percent_mask,
    translate_library_errors,
)
from engine.importing.formats.spreadsheet.xlsb import XlsbScanner
from engine.importing.formats.spreadsheet.xlsx import XlsxScanner
from engine.importing.formats.tokenizer import tokenize_text
from engine.importing.sheet import PERCENTAGE_DIAGNOSTIC, Sheet
from engine.table.cells import BLANK_CODE, POWERS_OF_TEN, TEXT_CODE, Array, Cells, downcast_integers
from engine.table.data import Diagnostic
from engine.utils.limits import MemoryBudget
from engine.utils.progress import ProgressCallback, iter_slices, scale_progress
from engine.utils.text import format_count, quote_text

SIGNIFICANT_DIGITS = 15
CELLS_PER_CHUNK = 1 << 15
# This plus a multiplication's relative error of 1.2e-16 is less than half a unit of the 15th digit (at least 5e-16).
_ROUNDING_TOLERANCE = 3e-16
_MAX_FIXED_NOTATION = 1e18  # a larger number is formatted with an exponent


class LazyWorkbook(Sequence[Sheet]):
    """The visible worksheets of the workbook `data`. Each is loaded on first access, and then cached."""

    def __init__(self, data: bytes, progress: ProgressCallback) -> None:
        self.progress = progress
        self._loaded_sheets: dict[int, Sheet] = {}
        self._scanner = _create_scanner(data, scale_progress(progress, 0.0, 0.4))
        with _translate_calamine_errors():
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(self._scanner.data))
        self.names = [
            sheet.name
            for sheet in self._workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        self.hidden_names = [
            sheet.name for sheet in self._workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible
        ]

    @override
    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Sheet: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sheet]: ...
    @override
    def __getitem__(self, index: Any) -> Any:
        name = self.names[index]
        if index not in self._loaded_sheets:
            self._loaded_sheets[index] = self._load_sheet(name)
        return self._loaded_sheets[index]

    def _load_sheet(self, name: str) -> Sheet:
        sheet_index = self._workbook.sheet_names.index(name)
        scan = self._scanner.scan_sheet(sheet_index, name, scale_progress(self.progress, 0.0, 0.4))
        with _translate_calamine_errors():
            calamine_sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
        top, left = calamine_sheet.start or (0, 0)
        used_range = range(top, top + calamine_sheet.height), range(left, left + calamine_sheet.width)
        sheet = build_sheet(scan, _iter_sheet_rows(calamine_sheet), used_range, scale_progress(self.progress, 0.4, 1.0))
        return sheet.with_diagnostics(*_iter_scan_warnings(scan, name))


class _StringPool:
    """Assigns an index to each distinct text. The texts are tokenized at the end, since some of them are numbers."""

    def __init__(self) -> None:
        self._indices = defaultdict[str, int](count().__next__)

    def intern_strings(self, texts: Iterable[str]) -> Array:
        """Return the pool index of each text, adding the new ones."""
        return np.fromiter(map(self._indices.__getitem__, texts), np.int64)

    def resolve_cells(self, digits: Array, decimal_places: Array, progress: ProgressCallback) -> Cells:
        """Return the cells, with each text cell's pool index replaced in place by its tokenized value."""
        parsed_texts = tokenize_text(self._iter_rows(progress)).cells
        is_text = decimal_places == TEXT_CODE
        resolved = parsed_texts[digits[is_text]]
        digits[is_text] = resolved.digits
        decimal_places[is_text] = resolved.decimal_places
        return Cells(np.ascontiguousarray(downcast_integers(digits)), decimal_places, parsed_texts.strings)

    def _iter_rows(self, progress: ProgressCallback) -> Iterator[Sequence[str]]:
        """Yield the texts in index order, grouped into rows for the tokenizer."""
        texts = list(self._indices)
        for batch in iter_slices(len(texts), CELLS_PER_CHUNK, progress):
            row = list(map(str.strip, texts[batch]))
            # One long row is faster, but a line break in a row makes the tokenizer collapse spaces in all its cells.
            yield from [row] if "".join(row).isprintable() else zip(row)


def build_sheet(
    scan: SheetScan, rows: Iterator[Sequence[object]], used_range: tuple[range, range], progress: ProgressCallback
) -> Sheet:
    """Convert calamine's `rows` to a sheet, and apply the percentage formats and errors in `scan`.

    Args:
        rows: The values, starting at the sheet's first row and its first used column.
        used_range: The row and column indices that calamine reports as used.
    """
    used_rows, used_columns = used_range
    shape = max(scan.row_count, used_rows.stop), max(scan.column_count, used_columns.stop)
    digits = np.zeros(shape, np.int64)
    decimal_places = np.full(shape, BLANK_CODE, np.int8)
    format_indices, format_codes = scan.display_formats.to_dense(*shape)
    string_pool = _StringPool()
    blank_row = [""] * len(used_columns)
    has_percentages = False
    rows_per_chunk = CELLS_PER_CHUNK // max(1, len(used_columns))
    for row_slice in iter_slices(used_rows.stop, rows_per_chunk, scale_progress(progress, 0.0, 0.8)):
        chunk = list(islice(rows, row_slice.stop - row_slice.start))
        if any(row != blank_row for row in chunk):
            region = row_slice, slice(used_columns.start, used_columns.stop)
            cells, has_percentage = _convert_rows(chunk, format_indices[region].ravel(), format_codes, string_pool)
            digits[region] = cells.digits.reshape(len(chunk), -1)
            decimal_places[region] = cells.decimal_places.reshape(len(chunk), -1)
            has_percentages |= has_percentage
    diagnostics = [PERCENTAGE_DIAGNOSTIC] if has_percentages else []
    if has_percentages:
        diagnostics += _scale_unformatted_fractions(digits, decimal_places, format_indices, format_codes)
    error_indices, error_texts = scan.errors.to_dense(*shape)
    if len(error_texts) > 1:
        is_error = error_indices > 0
        digits[is_error] = string_pool.intern_strings(error_texts[1:])[error_indices[is_error] - 1]
        decimal_places[is_error] = TEXT_CODE
        error_rows, error_columns = np.nonzero(is_error)  # calamine omits some error cells from its used range
        used_rows = _extend_range(used_rows, error_rows)
        used_columns = _extend_range(used_columns, error_columns)
    region = slice(used_rows.start, used_rows.stop), slice(used_columns.start, used_columns.stop)
    cells = string_pool.resolve_cells(digits[region], decimal_places[region].copy(), scale_progress(progress, 0.8, 1.0))
    row_numbers = np.arange(used_rows.start, used_rows.stop) + 1
    column_numbers = np.arange(used_columns.start, used_columns.stop) + 1
    return Sheet(cells, source_numbers=(row_numbers, column_numbers), diagnostics=tuple(diagnostics))


def _scale_unformatted_fractions(
    digits: Array, decimal_places: Array, format_indices: Array, format_codes: Sequence[str]
) -> list[Diagnostic]:
    """Multiply by 100, in place, each fraction that lacks the percentage format of most numbers in its column.

    Such a cell stores its value in the same unit as the others. Return a warning if there is any.
    """
    has_format = np.array(["%" in format_code for format_code in format_codes])[format_indices]
    is_number = decimal_places >= 0
    is_percent_column = 2 * (has_format & is_number).sum(axis=0) > is_number.sum(axis=0)
    is_below_format = np.logical_or.accumulate(has_format & is_number)  # a fraction above may be a weight
    rows, columns = np.nonzero(is_percent_column & is_below_format & ~has_format & (decimal_places > 0) & (digits > 0))
    is_fraction = digits[rows, columns] < POWERS_OF_TEN[decimal_places[rows, columns]]
    fractions = rows[is_fraction], columns[is_fraction]
    if not is_fraction.any():
        return []
    digits[fractions] *= POWERS_OF_TEN[np.maximum(2 - decimal_places[fractions], 0)]  # below 100 if it is scaled
    decimal_places[fractions] = np.maximum(decimal_places[fractions] - 2, 0)
    row_number, column_number = (int(indices[0]) + 1 for indices in fractions)
    count = int(is_fraction.sum())
    others = f", like {format_count(count - 1, 'other cell')}" if count > 1 else ""
    message = (
        f"Row {row_number}, column {column_number} lacks the percentage format of its column{others}. "
        "Such cells were read as percentages too: 0.5 is 50."
    )
    fields = {"row_number": row_number, "column_number": column_number, "count": count}
    return [Diagnostic(message, needs_confirmation=True, code="unformatted-percentages", fields=fields)]


def _create_scanner(data: bytes, progress: ProgressCallback) -> WorkbookScanner:
    """Return the scanner for the file format of `data`."""
    memory_budget = MemoryBudget(len(data))
    if data.startswith(OLE_SIGNATURE):
        from engine.importing.formats.spreadsheet.xls import XlsScanner  # deferred: imports olefile

        return XlsScanner(data, memory_budget, progress)
    archive = WorkbookArchive(data)
    if "content.xml" in archive or (MANIFEST_PATH in archive and "_rels/.rels" not in archive):
        return OdsScanner(archive, memory_budget, progress)
    package = OpcPackage(archive)
    return XlsbScanner(package, memory_budget) if package.is_binary else XlsxScanner(package, memory_budget)


def _iter_scan_warnings(scan: SheetScan, sheet_name: str) -> Iterator[Diagnostic]:
    if scan.has_hidden_cells:
        yield Diagnostic(
            f"Sheet {quote_text(sheet_name)} has hidden rows or columns, which were read too.",
            needs_confirmation=True,
            code="hidden-cells",
            fields={"sheet": sheet_name},
        )
    if scan.has_uncalculated_formulas:
        yield Diagnostic(
            f"Sheet {quote_text(sheet_name)}: Its formulas may never have been calculated. "
            "Open and save the workbook in a spreadsheet first.",
            needs_confirmation=True,
            code="uncalculated-formulas",
            fields={"sheet": sheet_name},
        )


@contextlib.contextmanager
def _translate_calamine_errors() -> Iterator[None]:
    """Convert calamine's errors and Rust panics to CorruptWorkbookError. Wrap only calamine calls."""
    try:
        with translate_library_errors(CalamineError, OSError):
            yield
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # the class cannot be imported
            raise CorruptWorkbookError(str(error)) from error
        raise


def _iter_sheet_rows(sheet: CalamineSheet) -> Iterator[Sequence[object]]:
    """Yield the rows of values, starting at the sheet's first row and its first used column."""
    with _translate_calamine_errors():
        yield from sheet.iter_rows()


def _extend_range(original: range, indices: Array) -> range:
    """Return the smallest range that contains `original` and `indices`."""
    bounds = [int(indices.min()), int(indices.max()), *original[:1], *original[-1:]]
    return range(min(bounds), max(bounds) + 1)


def _convert_rows(
    rows: list[Sequence[object]], format_indices: Array, format_codes: Sequence[str], string_pool: _StringPool
) -> tuple[Cells, bool]:
    """Convert Python values to a flat array of cells. Also return whether any cell is a percentage."""
    values = np.fromiter(chain.from_iterable(rows), object, len(format_indices))
    value_types = np.fromiter(map(type, chain.from_iterable(rows)), object, len(format_indices))
    is_number = np.equal(value_types, np.array(float))
    other_indices = np.flatnonzero(~is_number)
    is_number[other_indices] = np.equal(value_types[other_indices], np.array(int))
    other_indices = other_indices[~is_number[other_indices]]
    other_indices = other_indices[values[other_indices] != ""]
    numbers = np.full(len(values), np.nan)
    np.copyto(numbers, values, "unsafe", is_number)
    cells, has_percentage = _convert_numbers(numbers, format_indices, format_codes, string_pool)
    # A stored NaN becomes text, and not a blank.
    text_indices = np.concatenate((other_indices, np.flatnonzero(is_number & np.isnan(numbers))))
    non_string_indices = text_indices[~np.equal(value_types[text_indices], np.array(str))]
    values[non_string_indices] = list(map(_format_value, values[non_string_indices].tolist()))
    cells.digits[text_indices] = string_pool.intern_strings(values[text_indices].tolist())
    cells.decimal_places[text_indices] = TEXT_CODE
    return cells, has_percentage


def _convert_numbers(
    numbers: Array, format_indices: Array, format_codes: Sequence[str], string_pool: _StringPool
) -> tuple[Cells, bool]:
    """Convert floats to cells as a spreadsheet displays them, and NaN to blanks.

    Also return whether any cell is a percentage.
    """
    is_number = ~np.isnan(numbers)
    is_percentage = np.zeros(len(numbers), bool)
    if format_indices.any():
        for format_index in np.unique(format_indices[format_indices > 0]).tolist():
            has_format = is_number & (format_indices == format_index)
            is_percentage[has_format] = get_percent_mask(format_codes[format_index], numbers[has_format])
    digits, decimal_places = _split_decimals(numbers, np.flatnonzero(is_number))
    percent_indices = np.flatnonzero(is_percentage & (decimal_places >= 0))
    digits[percent_indices] *= POWERS_OF_TEN[np.maximum(2 - decimal_places[percent_indices], 0)]  # at most 17 digits
    decimal_places[percent_indices] = np.maximum(decimal_places[percent_indices] - 2, 0)
    for format_index, format_code in enumerate(format_codes):
        if width := get_padded_width(format_code):
            is_padded = (format_indices == format_index) & (decimal_places == 0)
            indices = np.flatnonzero(is_padded & (numbers >= 0) & (numbers < 10 ** (width - 1)))
            digits[indices] = string_pool.intern_strings(f"{value:0{width}}" for value in digits[indices].tolist())
            decimal_places[indices] = TEXT_CODE
    # The numbers that `_split_decimals` left blank are formatted as text, and tokenized later.
    for as_percentage in (False, True):
        indices = np.flatnonzero(is_number & (decimal_places == BLANK_CODE) & (is_percentage == as_percentage))
        if len(indices):
            unique_numbers, inverse_indices = np.unique(numbers[indices], return_inverse=True)
            texts = map(_format_percentage if as_percentage else _format_value, unique_numbers.tolist())
            digits[indices] = string_pool.intern_strings(texts)[inverse_indices]
            decimal_places[indices] = TEXT_CODE
    return Cells(digits, decimal_places), bool(is_percentage.any())


def _split_decimals(numbers: Array, indices: Array) -> tuple[Array, Array]:
    """Return the digits and decimal places of `numbers`.

    A number is converted if it is in `indices`, and is within the rounding tolerance of a decimal with at most
    SIGNIFICANT_DIGITS digits. The others are blank.
    """
    digits = np.zeros(len(numbers), np.int64)
    decimal_places = np.full(len(numbers), BLANK_CODE, np.int8)
    max_digits_value = 10.0**SIGNIFICANT_DIGITS
    remaining = indices[np.abs(numbers[indices]) < max_digits_value]
    for exponent in range(SIGNIFICANT_DIGITS + 1):
        scaled = numbers[remaining] * 10.0**exponent
        rounded = np.rint(scaled)
        is_match = np.abs(scaled - rounded) <= _ROUNDING_TOLERANCE * np.abs(rounded)
        is_match &= np.abs(rounded) < max_digits_value
        matched = remaining[is_match]
        digits[matched] = rounded[is_match]
        decimal_places[matched] = exponent
        remaining = remaining[~is_match]
        if not len(remaining):
            break
    return digits, decimal_places


def _format_percentage(value: float) -> str:
    """Format `value` times 100, without a percent sign."""
    return f"{Decimal(_format_value(value)).scaleb(2):f}"


def _format_value(value: object) -> str:
    """Format a cell value from calamine as text. Floats are rounded to SIGNIFICANT_DIGITS."""
    if isinstance(value, float):
        text = f"{value:.{SIGNIFICANT_DIGITS}g}"
        if "e" in text and 1 / _MAX_FIXED_NOTATION < abs(value) < _MAX_FIXED_NOTATION:
            return f"{Decimal(text):f}"
        return text
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes")
    return str(value)
