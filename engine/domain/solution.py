"""A solver's input (`ScaledMatrix`) and output (`Solution`, `ResultColumn`)."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from engine.importing.schema import TableSchema
from engine.table.cells import (
    LONG_NUMBER_CODE,
    MAX_INT64_DIGITS,
    POWERS_OF_TEN,
    Array,
    Cells,
    compute_max_abs,
    parse_decimal,
    select_integer_dtype,
)
from engine.table.data import COLUMNS, ROWS, TableData
from engine.table.sorting import argsort_names
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices
from engine.utils.text import Noun, format_count

type ResultValue = str | int | Decimal

RESCALE_BATCH_CELLS = 1 << 16


class ScaledMatrix:
    """A validated table as integers on one scale: cell (r, c) equals values[r, c] / 10**scale.

    `values` holds Python integers if 18 digits are too few. `blank_mask` is None if no cell is blank. The constructor
    raises InputError if the table is empty or has an invalid cell.
    """

    def __init__(self, schema: TableSchema, table: TableData, progress: ProgressCallback = ignore_progress) -> None:
        if table.is_empty:
            raise InputError("The table is empty.", code="empty-table")
        self.schema = schema
        self.table = table
        self.row_count, self.column_count = table.shape
        self.values = table.cells.digits
        self.scale = 0
        self.blank_mask: Array | None = None
        if np.count_nonzero(table.cells.decimal_places):
            if invalid_cell := schema.find_next_invalid_cell(table):
                row, column = invalid_cell
                raise InputError(
                    schema.describe_invalid_cell(table, row, column),
                    code="invalid-cell",
                    fields={"row": row, "column": column},
                )
            cells = table.cells.strip_blank_reasons()
            blank_mask = cells.is_blank
            self.blank_mask = blank_mask if blank_mask.any() else None
            self.values, self.scale = _rescale_cells(cells, progress)

    def with_values(self, values: Array, blank_mask: Array | None) -> ScaledMatrix:
        """Return a copy with other rows of `values` on the same scale. Its row names and cell texts do not apply."""
        matrix = copy.copy(self)
        matrix.values = values
        matrix.blank_mask = blank_mask
        matrix.row_count = len(values)
        return matrix

    def get_noun(self, axis: int) -> Noun:
        """Return the user's noun for a row or a column."""
        return self.schema.get_noun(self.table, axis)

    def get_row_name(self, row: int) -> str:
        """Return the display name of a row, which is a default name if the row is unnamed."""
        return self.schema.get_display_name(self.table, ROWS, row)

    def get_column_name(self, column: int) -> str:
        """Return the display name of a column, which is a default name if the column is unnamed."""
        return self.schema.get_display_name(self.table, COLUMNS, column)

    def get_text(self, row: int, column: int) -> str:
        """Return the unscaled text of a cell, as the table displays it."""
        return self.table.cells.get_text(row, column)

    def describe_blanks(self) -> str:
        """Return a sentence, with a leading space, on how blank cells are counted, or "" if there are none."""
        if self.blank_mask is None:
            return ""
        blank_count = int(np.count_nonzero(self.blank_mask))
        verb = "counts" if blank_count == 1 else "count"
        return f" {format_count(blank_count, 'blank cell')} {verb} as {self.schema.blank_meaning}."

    def describe_first_out_of_range(self, min_value: int, max_value: int) -> str | None:
        """Describe the first cell that is not an integer in min_value..max_value, or return None if all are."""
        scale_factor = 10**self.scale
        invalid_mask = (self.values < min_value * scale_factor) | (self.values > max_value * scale_factor)
        if self.scale:
            invalid_mask |= self.values.astype(object) % scale_factor != 0
        if self.blank_mask is not None:
            invalid_mask |= self.blank_mask
        if not invalid_mask.any():
            return None
        row, column = divmod(int(invalid_mask.argmax()), self.column_count)
        return f"{self.schema.describe_cell(self.table, row, column)} is {self.get_text(row, column) or 'blank'}"


def _rescale_cells(cells: Cells, progress: ProgressCallback) -> tuple[Array, int]:
    """Convert `cells` to integers with a common number of decimal places. Return the integers and that scale.

    A fixed-width dtype is used only once every product is known not to exceed `max_product` and to be below 10**18.
    """
    is_long_number = cells.decimal_places == LONG_NUMBER_CODE
    long_numbers = [parse_decimal(text) for text in cells[is_long_number].to_texts()]
    scale = max([0, int(cells.decimal_places.max()), *(decimals for _, decimals in long_numbers)])
    if not scale and not long_numbers:
        return cells.digits, 0
    batches = list(iter_slices(len(cells.digits), RESCALE_BATCH_CELLS // cells.shape[1]))
    fits_int64 = not long_numbers and scale <= MAX_INT64_DIGITS
    max_product = max(1, compute_max_abs(cells.digits)) * 10**scale
    if fits_int64 and max_product >= 10**MAX_INT64_DIGITS:
        # The global bound is too coarse, so check each cell against the limit for its own decimal places.
        fits_int64 = all(
            (abs(block.digits) < POWERS_OF_TEN[MAX_INT64_DIGITS - scale + block.decimal_places.clip(0)]).all()
            for block in (cells[batch] for batch in batches)
        )
    dtype = select_integer_dtype(min(max_product, 10**MAX_INT64_DIGITS)) if fits_int64 else object
    factors = np.array([10 ** (scale - decimals) for decimals in range(scale + 1)], dtype)
    values = np.empty(cells.shape, np.int8)
    for batch in batches:
        progress(batch.start / len(values))
        products = cells.digits[batch] * factors.take(cells.decimal_places[batch], mode="clip")
        required_dtype = select_integer_dtype(compute_max_abs(products)) if fits_int64 else object
        values = values.astype(np.result_type(values, required_dtype), copy=False)
        values[batch] = products
    if long_numbers:
        scaled_numbers = [digits * 10 ** (scale - decimals) for digits, decimals in long_numbers]
        values[is_long_number] = np.array(scaled_numbers, object)
    return values, scale


def format_fixed_point(number: int | Decimal, decimal_mark: str = ".") -> str:
    """Format `number` with all its digits and without an exponent."""
    return f"{Decimal(number):f}".replace(".", decimal_mark)


class ResultColumn(NamedTuple):
    """One column of the answers. Values are computed on demand, since there may be millions.

    Attributes:
        get_value: Returns the value for an answer index.
        get_bar_fractions: If set, the cell is a stacked bar. Returns each segment's fraction of the width, and
            `get_value` returns the bar's description.
        row_indices: For the column that names the table's rows, the row of each answer. Metadata columns are joined
            on it.
    """

    header: str
    get_value: Callable[[int], ResultValue]
    get_sort_keys: Callable[[], Array]
    is_numeric: bool = True
    description: str = ""
    get_bar_fractions: Callable[[int], list[float]] | None = None
    row_indices: Array | None = None


class Solution(ABC):
    """The answers to a question, with the data that proves them. A subclass must define only the abstract methods.

    If the answers are about the table's rows, set `json_rows_key` and one column's `row_indices`. Results then include
    the metadata columns.
    """

    json_rows_key = ""  # the key in `build_json_fields` whose value has one object per table row, in table order
    included_rows: Array | None = None  # the rows that have an answer, if some were excluded

    def __init__(self, matrix: ScaledMatrix, answer_count: int) -> None:
        self.matrix = matrix
        self.answer_count = answer_count
        self.listed_count = answer_count  # how many answers get a row in the GUI; charts can select the rest
        self.is_aligned_to_table = False  # whether an export has one line per table row, in table order
        self.notes: list[str] = []

    @abstractmethod
    def build_columns(self) -> list[ResultColumn]:
        """Return the answers as human-readable columns."""

    def build_view_columns(self) -> list[ResultColumn]:
        """Return the columns that the GUI displays."""
        return self.build_columns()

    def find_matching_answer(self, previous_solution: Solution, answer_index: int) -> int:
        """Return the index of the answer to select after an edit, given the one selected in `previous_solution`."""
        return answer_index

    def build_sheet_columns(self) -> list[ResultColumn]:
        """Return the columns for CSV and XLSX output."""
        return self.build_columns()

    def get_summary_columns(self) -> list[ResultColumn]:
        """Return the few columns to paste beside the source of the table."""
        return self.build_sheet_columns()

    def render_text(self) -> str:
        """Return custom terminal output, or "" to print `build_columns` as an aligned table."""
        return ""

    def build_contest_output(self) -> list[Array]:
        """Return the contest output as 2D arrays of lines. In row-major order, the values are the first answers."""
        raise InputError(
            "No contest asks this question, so it has no contest output.",
            code="no-contest-output",
            cli_hint="Use --format text.",
        )

    @abstractmethod
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        """Return the question-specific JSON fields. An iterator value is streamed as a list."""

    def describe_subject(self, answer_index: int) -> str:
        """Return the subject of an answer in the problem's terms, such as "chair 4"."""
        return f"answer {answer_index + 1}"

    def diagnose_wrong_answer(self, answer_index: int, actual: int) -> str:
        """Return a phrase to follow "Likely cause:" when a program prints the wrong value `actual`, or ""."""
        return ""

    @abstractmethod
    def describe_settings(self) -> str:
        """Return a sentence that states the settings on which the answers depend."""


def compute_name_ranks(table: TableData, axis: int) -> Array:
    """Return the 0-based rank of each row or column by name, in the order that sorting the table gives."""
    names = table.get_names(axis)
    return np.argsort(argsort_names(names)) if names else np.arange(table.shape[axis])
