"""Base classes and helpers for converting raw cells to a problem's values.

A `CellClassifier` assigns each raw cell a kind, from which the table's layout is inferred. A `CellParser` then converts
the data cells to values. Both process each distinct text once, regardless of how many cells contain it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.importing.options import ImportOptions
from engine.importing.sheet import Sheet
from engine.importing.vocabulary import get_spellings
from engine.table.cells import TEXT_CODE, Array, Cells, downcast_integers, is_numeric_text
from engine.table.data import Diagnostic
from engine.utils.errors import SuggestedAction
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices

type CellItem = tuple[int, int] | str | None  # (digits, decimal places), a text or a blank; see `Cells.from_items`

# The kinds of raw cells, which are stored in int8 arrays.
KIND_VALUE = 0
KIND_TYPO = 1  # resembles a value, but is invalid
KIND_TEXT = 2
KIND_MISSING = 3  # a marker for a missing value
KIND_EMPTY = 4
_KIND_UNCLASSIFIED = -1

SAMPLE_CELL_COUNT = 6000
# A spreadsheet error, such as #DIV/0!
FORMULA_ERROR_PATTERN = re.compile(r"#[¡¿]?[^\W\da-z][^\sa-z!?]+[!?]|#ERROR|Err:\d+")
LETTER_GRADE_PATTERN = re.compile(r"[A-Fa-f][-+*−]?|[SGU]|AB|BC|CD|FX|Fx")
_SEPARATOR_LINE_PATTERN = re.compile(r"[-=_+:|─━═ ]{3,}")
_DATE_PATTERN = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}\b.*|\d{1,2}:\d\d.*|\d{1,2}[- ][^\W\d]{3,9}\.?(?:[-, ]+\d{2,4})?"
)
_CELLS_PER_CHUNK = 1 << 16
_SMALL_INTEGER_LIMIT = 1000  # non-negative integers below this may be vote codes


class CellVocabulary(NamedTuple):
    """The normalized texts that represent a vote or a missing value."""

    yes: frozenset[str]
    no: frozenset[str]
    missing: frozenset[str]
    abstentions: frozenset[str]
    neither: frozenset[str]  # abstaining, absent or missing
    known: frozenset[str]  # the union of all the sets


class CellClassifier(ABC):
    """Assigns a KIND_* constant to the raw cells of a sheet. Each distinct text is classified on first use."""

    def __init__(self, cells: Cells, progress: ProgressCallback) -> None:
        self.cells = cells
        self.row_count, self.column_count = cells.shape
        self._progress = progress
        self._string_kinds = np.full(len(cells.strings), _KIND_UNCLASSIFIED, np.int8)

    @abstractmethod
    def classify_text(self, text: str) -> int:
        """Return the KIND_* constant for a text cell."""

    @abstractmethod
    def estimate_value(self, text: str) -> float:
        """Return the approximate value of a text cell, or NaN if it has none."""

    @abstractmethod
    def get_value_column_mask(self, rows: Array, kinds: Array) -> Array:
        """Return a mask of the columns that contain values. `kinds` has the cell kinds for the row indices `rows`."""

    @abstractmethod
    def has_invalid_values(self, rows: Array, kinds: Array, column_index: int, data_columns: range) -> bool:
        """Return whether a column that is not a value column has invalid values that should be reported.

        Args:
            data_columns: The range from the first to the last value column.
        """

    def get_invalid_number_mask(self, cells: Cells) -> Array:
        """Return a mask of the numeric cells that are not valid values. By default, all numbers are valid."""
        return np.zeros(cells.shape, bool)

    def check_cancelled(self) -> None:
        """Call the progress callback so that it can cancel a step of unknown length."""
        self._progress(0.5)

    def sample_rows(self, rows: Array) -> Array:
        """Return a sample of the row indices `rows` that covers about SAMPLE_CELL_COUNT cells, or 60 rows if more."""
        return sample_evenly(rows, max(60, SAMPLE_CELL_COUNT // max(1, self.column_count)))

    def classify_cells(self, selection: object) -> Array:
        """Return the kind of each cell in `cells[selection]`, where `selection` is any NumPy index."""
        cells = self.cells[selection]
        kinds = np.where(cells.is_blank, np.int8(KIND_EMPTY), np.int8(KIND_VALUE))
        kinds[self.get_invalid_number_mask(cells)] = KIND_TYPO
        is_text = cells.is_text
        string_indices = cells.digits[is_text]
        unclassified = np.unique(string_indices[self._string_kinds[string_indices] == _KIND_UNCLASSIFIED])
        for batch in iter_slices(len(unclassified), 2000, lambda *_: self.check_cancelled()):
            texts = (cells.strings[index] for index in unclassified[batch].tolist())
            self._string_kinds[unclassified[batch]] = [
                KIND_EMPTY if _SEPARATOR_LINE_PATTERN.fullmatch(text) else self.classify_text(text) for text in texts
            ]
        kinds[is_text] = self._string_kinds[string_indices]
        return kinds

    def estimate_values(self, rows: Array, columns: Array) -> Array:
        """Return the approximate values of the cells in `rows` and `columns` as floats, for layout heuristics."""
        cells = self.cells[np.ix_(rows, columns)]
        values = cells.to_floats()
        is_text = cells.is_text
        string_indices, inverse_indices = np.unique(cells.digits[is_text], return_inverse=True)
        estimates = [self.estimate_value(cells.strings[index]) for index in string_indices.tolist()]
        values[is_text] = np.array(estimates, float)[inverse_indices]
        return values


class CellParser(ABC):
    """Converts raw cells to one type of value, such as numbers or votes."""

    option_names: tuple[str, ...] = ()  # the import options that are specific to this parser
    is_binary = False  # values are 0 or 1, and one key toggles them
    blank_is_zero = False  # a format that has no blanks may write 0 for a blank
    source_reasons: tuple[str, ...] = ()  # the blank reasons that come from the file, which a newer export overrides
    invalid_cell_cli_hint = ""  # the command-line equivalent of `suggest_invalid_cell_actions`

    @abstractmethod
    def parse_cells(
        self,
        raw_cells: Cells,
        sheet: Sheet,
        options: ImportOptions,
        diagnostics: list[Diagnostic],
        progress: ProgressCallback,
    ) -> Cells:
        """Convert `raw_cells` from `sheet` to values, and append to `diagnostics`. An invalid cell keeps its text."""

    @abstractmethod
    def create_classifier(self, cells: Cells, options: ImportOptions, progress: ProgressCallback) -> CellClassifier:
        """Return a classifier for a sheet's raw `cells`, which is used to locate the data."""

    @abstractmethod
    def parse_item(self, text: str) -> CellItem:
        """Parse the text of one cell, without the context of a table."""

    @abstractmethod
    def describe_invalid_text(self, text: str) -> str:
        """Return why `text` is invalid, as a phrase that follows the quoted text in a sentence."""

    @abstractmethod
    def is_invalid_when_reopened(self, text: str) -> bool:
        """Return whether an invalid cell that is saved as `text`, unescaped, is still invalid when it is imported."""

    def is_single_value(self, line: str) -> bool:
        """Return whether a pasted line is one cell, regardless of the commas and spaces in it."""
        return is_value_text(line)

    def suggest_invalid_cell_actions(self, raw_cells: Cells) -> list[SuggestedAction]:
        """Return import options that may make the invalid cells valid."""
        return []

    def describe_missing_table(self, texts: list[str]) -> str:
        """Explain why `texts`, sampled from a sheet without values, are not values. Return "" if that is unknown."""
        return ""

    def parse_typed_cell(self, text: str) -> Cells:
        """Parse text that the user typed as a 1 × 1 block of cells."""
        return Cells.from_items([self.parse_item(" ".join(text.split()))]).reshape(1, 1)


@cache
def load_cell_vocabulary() -> CellVocabulary:
    """Load the vocabulary. This is deferred until first use, since contest text does not need it."""
    yes, no, missing, abstentions = map(get_spellings, ("yes", "no", "missing", "abstains"))
    neither = missing | abstentions | get_spellings("absent")
    return CellVocabulary(yes, no, missing, abstentions, neither, yes | no | neither)


def normalize_cell_text(text: str) -> str:
    """Return `text` for comparison: case-folded, with collapsed whitespace and no trailing period or emoji selector."""
    text = " ".join(text.casefold().replace("\ufe0f", "").split())
    return text.rstrip(".") or text


def is_value_text(text: str) -> bool:
    """Return whether `text` is a number, a vote or a missing-value marker, so that some problem accepts it."""
    return is_numeric_text(text) or normalize_cell_text(text) in load_cell_vocabulary().known


def is_date(text: str) -> bool:
    """Return whether `text` has the format of a date or a time of day."""
    return bool(_DATE_PATTERN.fullmatch(text))


def sample_evenly(items: Array, max_count: int) -> Array:
    """Return about `max_count` of `items`: a third from each end, and a third evenly spaced between them."""
    if len(items) <= max_count:
        return items
    third = max_count // 3
    step = (len(items) - 2 * third) // third
    return np.concatenate([items[:third], items[third:-third:step], items[-third:]])


def count_kinds(kinds: Array) -> list[Array]:
    """Return the per-column counts of KIND_VALUE, KIND_TYPO, KIND_TEXT and KIND_MISSING, in that order."""
    return [(kinds == kind).sum(axis=0) for kind in (KIND_VALUE, KIND_TYPO, KIND_TEXT, KIND_MISSING)]


def find_distinct_texts(raw_cells: Cells, mask: Array, progress: ProgressCallback) -> tuple[list[str], Array]:
    """Return the distinct texts of the cells in `mask`, and each of those cells' index in that list."""
    indices_by_key: dict[tuple[int, int], int] = {}  # a key is (digits, decimal places)
    text_indices = np.empty(np.count_nonzero(mask), np.int32)
    # Known strings and small integers are cached, so only new cells are sorted. The last slot always stays -1.
    index_cache = np.full(len(raw_cells.strings) + _SMALL_INTEGER_LIMIT + 1, -1, np.int32)
    offset = 0
    for rows in _iter_row_slices(raw_cells, progress) if len(text_indices) else ():
        chunk = raw_cells[rows].reshape(-1) if mask[rows].all() else raw_cells[rows][mask[rows]]
        slots = _compute_cache_slots(chunk)
        chunk_indices = index_cache.take(slots)
        misses = np.flatnonzero(chunk_indices < 0)
        if len(misses):
            new_indices = _assign_text_indices(chunk[misses], indices_by_key)
            chunk_indices[misses] = new_indices
            index_cache[slots[misses]] = new_indices
            index_cache[-1] = -1
        text_indices[offset : offset + chunk.size] = chunk_indices
        offset += chunk.size
    keys = np.array(list(indices_by_key), np.int64).reshape(-1, 2)
    return Cells(keys[:, 0], keys[:, 1], raw_cells.strings).to_texts(), text_indices


def substitute_items(raw_cells: Cells, mask: Array, items: list[CellItem], text_indices: Array) -> Cells:
    """Return `raw_cells` with each cell in `mask` replaced by the item for its text.

    Args:
        items: One item for each text that `find_distinct_texts` returned for `mask`.
        text_indices: The indices that it returned.
    """
    replacements = Cells.from_items(items)
    digits = np.empty(raw_cells.shape, replacements.digits.dtype)
    decimal_places = raw_cells.decimal_places.copy()
    offset = 0
    for rows in _iter_row_slices(raw_cells):
        chunk_mask = mask[rows]
        item_indices = text_indices[offset : offset + np.count_nonzero(chunk_mask)].astype(np.intp)
        offset += len(item_indices)
        if len(item_indices) == chunk_mask.size:
            item_indices = item_indices.reshape(chunk_mask.shape)
            digits[rows] = replacements.digits.take(item_indices)
            decimal_places[rows] = replacements.decimal_places.take(item_indices)
        else:
            unchanged_digits = downcast_integers(raw_cells.digits[rows] * ~chunk_mask)
            digits = digits.astype(np.result_type(digits, unchanged_digits), copy=False)
            digits[rows] = unchanged_digits
            digits[rows][chunk_mask] = replacements.digits.take(item_indices)
            decimal_places[rows][chunk_mask] = replacements.decimal_places.take(item_indices)
    return Cells(digits, decimal_places, replacements.strings)


def _iter_row_slices(cells: Cells, progress: ProgressCallback = ignore_progress) -> Iterator[slice]:
    """Yield slices of rows that contain about _CELLS_PER_CHUNK cells each."""
    return iter_slices(cells.shape[0], _CELLS_PER_CHUNK * cells.shape[0] // max(1, cells.size), progress)


def _compute_cache_slots(cells: Cells) -> Array:
    """Return each cell's cache slot. Strings come first, then small integers; every other number has slot -1."""
    slots = cells.digits.astype(np.intp)
    is_text = cells.is_text
    if is_text.all():
        return slots
    is_small_integer = (cells.decimal_places == 0) & (slots >= 0) & (slots < _SMALL_INTEGER_LIMIT)
    return np.where(is_text, slots, np.where(is_small_integer, slots + len(cells.strings), -1))


def _assign_text_indices(cells: Cells, indices_by_key: dict[tuple[int, int], int]) -> Array:
    """Return each cell's index in `indices_by_key`, to which new (digits, decimal places) keys are added."""
    unique_digits, inverse = np.unique(cells.digits, return_inverse=True)
    packed_keys, inverse = np.unique(inverse * 128 + (cells.decimal_places - TEXT_CODE), return_inverse=True)
    keys = zip(unique_digits[packed_keys // 128].tolist(), (packed_keys % 128 + TEXT_CODE).tolist(), strict=True)
    indices = []
    for key in keys:
        index = indices_by_key.setdefault(key, len(indices_by_key))
        indices.append(index)
    return np.array(indices)[inverse]
