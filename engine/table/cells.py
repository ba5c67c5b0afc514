"""Arrays of cells (exact decimals, blanks or text), and locale-independent parsing and formatting of numbers."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.utils import limits

Array = NDArray[Any]
type DecimalParts = tuple[int, int]  # (digits, decimal_places), with the value digits / 10**decimal_places

# Type codes: in `Cells.decimal_places`, a negative value marks a cell that is not an int64 decimal.
BLANK_CODE = -1
TEXT_CODE = -2
LONG_NUMBER_CODE = -3  # a number with more digits than int64 holds, stored as a string
ANNOTATED_BLANK = -4  # a blank with a reason, such as an abstention
MAX_INT64_DIGITS = 18
POWERS_OF_TEN = 10 ** np.arange(MAX_INT64_DIGITS + 1, dtype=np.int64)
_ASCII_TRANSLATION = str.maketrans("−–—‐‑﹣－\u00a0\u202f\u2009’％．０１２３４５６７８９", "-------   '%.0123456789")


class BlankReason(str):
    """The text of an ANNOTATED_BLANK cell, such as "absent"."""


def get_blank_mask(decimal_places: Array) -> Array:
    """Return the mask of blank cells, with or without a reason."""
    is_blank: Array = (decimal_places == BLANK_CODE) | (decimal_places == ANNOTATED_BLANK)
    return is_blank


def select_integer_dtype(max_abs: int) -> Any:
    """Return the narrowest dtype that holds -max_abs..max_abs, or `object` if int64 does not.

    Negation therefore never overflows. A sum or a product needs its own dtype.
    """
    for bits, dtype in ((7, np.int8), (15, np.int16), (31, np.int32), (63, np.int64)):
        if max_abs < 1 << bits:
            return dtype
    return object


def compute_max_abs(values: Array) -> int:
    """Return the largest absolute value as a Python integer, or 0 if `values` is empty."""
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def downcast_integers(values: Array) -> Array:
    """Convert `values` to the narrowest dtype that holds their magnitude, copying only if necessary."""
    return values.astype(select_integer_dtype(compute_max_abs(values)), copy=False)


def format_decimal(digits: int, decimal_places: int) -> str:
    """Format digits / 10**decimal_places with exactly `decimal_places` digits after the point."""
    if not decimal_places:
        return str(digits)
    text = str(abs(digits)).rjust(decimal_places + 1, "0")
    return f"{'-' if digits < 0 else ''}{text[:-decimal_places]}.{text[-decimal_places:]}"


def parse_decimal(text: str) -> tuple[int, int]:
    """Parse the output of `format_decimal` into (digits, decimal_places)."""
    integer_part, _, fraction = text.partition(".")
    return int(integer_part + fraction), len(fraction)


def _get_type_code(item: tuple[int, int] | str) -> int:
    """Return the type code of an item that is stored in `Cells.strings`."""
    if isinstance(item, str):
        return ANNOTATED_BLANK if isinstance(item, BlankReason) else TEXT_CODE
    return LONG_NUMBER_CODE


class Cells:
    """An immutable array of cells, each an exact decimal, a blank or text.

    Each cell has its own number of decimal places, so an edit never rescales other cells. Immutability lets a worker
    thread read the cells while the user continues to edit.

    Attributes:
        digits: For a number, its value times 10**decimal_places. For TEXT_CODE, LONG_NUMBER_CODE and ANNOTATED_BLANK,
            an index into `strings`. The dtype is any signed type that holds the largest magnitude, up to int64 for
            MAX_INT64_DIGITS digits: widen it before any arithmetic.
        decimal_places: A count, or a negative type code. The dtype is int8, since no number is parsed with more than
            `limits.MAX_DIGITS` decimal places.
        strings: The texts that `digits` refers to. Some may be unused.
    """

    __slots__ = ("decimal_places", "digits", "strings")

    def __init__(self, digits: Array, decimal_places: Array | None = None, strings: Sequence[str] = ()) -> None:
        self.digits = digits
        self.decimal_places: Array = np.zeros(digits.shape, np.int8) if decimal_places is None else decimal_places
        self.strings = strings

    @property
    def is_number(self) -> Array:
        """A mask of the numbers that are stored in `digits`, which excludes long numbers."""
        mask: Array = self.decimal_places >= 0
        return mask

    @property
    def is_text(self) -> Array:
        """A mask of the cells that hold text other than a number or the reason for a blank."""
        mask: Array = self.decimal_places == TEXT_CODE
        return mask

    @property
    def is_blank(self) -> Array:
        """A mask of the blank cells that have no reason."""
        mask: Array = self.decimal_places == BLANK_CODE
        return mask

    @property
    def is_filled(self) -> Array:
        """The inverse of `is_blank`."""
        mask: Array = self.decimal_places != BLANK_CODE
        return mask

    @staticmethod
    def create_blank(row_count: int, column_count: int) -> Cells:
        """Return a two-dimensional array in which every cell is blank."""
        shape = (row_count, column_count)
        return Cells(np.zeros(shape, np.int8), np.full(shape, BLANK_CODE, np.int8))

    @staticmethod
    def from_items(items: Sequence[DecimalParts | str | None]) -> Cells:
        """Build a one-dimensional array from (digits, decimal_places) pairs, strings, and None for a blank."""
        digits = np.zeros(len(items), np.int64)
        decimal_places = np.full(len(items), BLANK_CODE, np.int8)
        strings: list[str] = []
        for index, item in enumerate(items):
            if isinstance(item, tuple) and abs(item[0]) < 10**MAX_INT64_DIGITS:
                digits[index], decimal_places[index] = item
            elif item:
                digits[index] = len(strings)
                decimal_places[index] = _get_type_code(item)
                strings.append(str(item) if isinstance(item, str) else format_decimal(*item))
        return Cells(downcast_integers(digits), decimal_places, strings)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.digits.shape

    @property
    def size(self) -> int:
        return self.digits.size

    @property
    def nbytes(self) -> int:
        return self.digits.nbytes + self.decimal_places.nbytes + 64 * len(self.strings)

    def __getitem__(self, key: Any) -> Cells:
        return Cells(self.digits[key], self.decimal_places[key], self.strings)

    def get_text(self, *position: int) -> str:
        """Return the text of the cell at `position`, which has one index per dimension."""
        digits = self.digits.item(*position)
        decimal_places = self.decimal_places.item(*position)
        if decimal_places >= 0:
            return format_decimal(digits, decimal_places)
        return "" if decimal_places == BLANK_CODE else self.strings[int(digits)]

    def to_texts(self) -> list[str]:
        """Return the text of every cell, in row-major order."""
        strings = self.strings
        if (self.decimal_places <= TEXT_CODE).all():  # fast path for names
            return [strings[index] for index in self.digits.ravel().tolist()]
        texts = []
        for digits, code in zip(self.digits.ravel().tolist(), self.decimal_places.ravel().tolist(), strict=True):
            if code >= 0:
                texts.append(format_decimal(digits, code))
            else:
                texts.append("" if code == BLANK_CODE else strings[digits])
        return texts

    def find_first_blank(self) -> tuple[int, int]:
        """Return the (row, column) of the first blank cell in row-major order, or (0, 0) if there is none."""
        return divmod(int(get_blank_mask(self.decimal_places).argmax()), self.shape[1])

    def get_reason_mask(self, reason: str) -> Array:
        """Return the mask of blank cells that are annotated with `reason`."""
        string_indices = [index for index, text in enumerate(self.strings) if text == reason]
        has_reason: Array = (self.decimal_places == ANNOTATED_BLANK) & np.isin(self.digits, string_indices)
        return has_reason

    def strip_blank_reasons(self) -> Cells:
        """Return these cells with each annotated blank replaced by an ordinary blank."""
        if self.decimal_places.min(initial=0) > ANNOTATED_BLANK:
            return self
        is_annotated = self.decimal_places == ANNOTATED_BLANK
        digits = self.digits * ~is_annotated
        return Cells(digits, np.where(is_annotated, np.int8(BLANK_CODE), self.decimal_places), self.strings)

    def to_floats(self) -> Array:
        """Return approximate values, with NaN for non-numbers. Use them for colors and heuristics, never answers."""
        values: Array = np.where(self.decimal_places >= 0, self.digits / 10.0**self.decimal_places, np.nan)
        is_long_number = self.decimal_places == LONG_NUMBER_CODE
        values[is_long_number] = [float(text) for text in self[is_long_number].to_texts()]
        return values

    def reshape(self, *shape: int) -> Cells:
        """Return the same cells in a new shape, as a view if possible."""
        return Cells(self.digits.reshape(shape), self.decimal_places.reshape(shape), self.strings)

    def broadcast_to(self, row_count: int, column_count: int) -> Cells:
        """Return a view that repeats a single cell over the given shape, without allocating memory for it."""
        shape = row_count, column_count
        return Cells(np.broadcast_to(self.digits, shape), np.broadcast_to(self.decimal_places, shape), self.strings)

    def transpose(self) -> Cells:
        """Return a view with rows and columns swapped."""
        return Cells(self.digits.T, self.decimal_places.T, self.strings)

    def copy_compact(self) -> Cells:
        """Return a copy that references neither the base array of a view nor any unused strings."""
        digits = self.digits.copy()
        strings = []
        if self.strings:
            has_string = self.decimal_places <= TEXT_CODE
            # Renumbering only lowers an index, so it still fits the dtype.
            used_indices, digits[has_string] = np.unique(digits[has_string], return_inverse=True)
            strings = [self.strings[index] for index in used_indices.tolist()]
        return Cells(digits, self.decimal_places.copy(), strings)

    def with_block(self, key: Any, block: Cells) -> Cells:
        """Return a copy with `block` assigned at `key`, which is any NumPy index."""
        block_digits, strings = block._merge_strings(self.strings)
        digits = self.digits.astype(np.result_type(self.digits, block_digits))
        decimal_places = self.decimal_places.copy()
        digits[key] = block_digits
        decimal_places[key] = block.decimal_places
        return Cells(digits, decimal_places, strings)

    @staticmethod
    def concatenate(blocks: Sequence[Cells], axis: int) -> Cells:
        """Join `blocks` along `axis`, merging their strings."""
        digit_arrays = []
        strings = blocks[0].strings
        for block in blocks:
            block_digits, strings = block._merge_strings(strings)
            digit_arrays.append(block_digits)
        digits = np.concatenate(digit_arrays, axis)
        return Cells(digits, np.concatenate([block.decimal_places for block in blocks], axis), strings)

    def _merge_strings(self, prefix: Sequence[str]) -> tuple[Array, Sequence[str]]:
        """Return `digits` renumbered for a string list that starts with `prefix`, and that list."""
        if not self.strings or self.strings is prefix:
            return self.digits, prefix
        index_dtype = select_integer_dtype(len(prefix) + len(self.strings))
        digits = self.digits.astype(np.result_type(self.digits, index_dtype))
        digits[self.decimal_places <= TEXT_CODE] += len(prefix)
        return digits, [*prefix, *self.strings]


@cache
def _compile_number_pattern(decimal_mark: str) -> re.Pattern[str]:
    """Compile the pattern of a number with an optional sign, digit grouping, exponent and percent sign."""
    group_mark = "," if decimal_mark == "." else "."
    thousands_grouping = rf"[1-9]\d{{0,2}}(?P<separator>[{group_mark} '])\d{{3}}(?:(?P=separator)\d{{3}})*"
    indian_grouping = r"[1-9]\d?(?:,\d\d)+,\d{3}(?![,\d])"
    return re.compile(
        rf"(?P<sign>[-+]?) ?(?P<integer>{thousands_grouping}|{indian_grouping}|\d*)"
        rf"(?:[{decimal_mark}](?P<fraction>\d*))?(?:[eE](?P<exponent>[-+]?\d+))? ?%?"
    )


def _match_number(text: str, decimal_mark: str) -> re.Match[str] | None:
    if not text.isascii():
        text = text.translate(_ASCII_TRANSLATION)
    if text[:1] in ("'", "="):  # '007 and ="007" force a spreadsheet to treat digits as text
        text = text[2:-1] if text[:2] == '="' and text[-1] == '"' else text.removeprefix("'")
    match = _compile_number_pattern(decimal_mark).fullmatch(text)
    if match and (match["integer"] or match["fraction"]) and decimal_mark not in match["integer"]:
        return match
    return None


def is_numeric_text(text: str) -> bool:
    """Return whether `text` has the syntax of a number, with either decimal mark and of any magnitude."""
    return bool(_match_number(text, ".") or _match_number(text, ","))


def parse_number(text: str, decimal_mark: str) -> DecimalParts | None:
    """Parse `text`, dropping trailing fractional zeros. Return None if it is no number or exceeds MAX_DIGITS."""
    match = _match_number(text, decimal_mark)
    if match is None or len(text) > 8 * limits.MAX_DIGITS:
        return None
    fraction = (match["fraction"] or "").rstrip("0")
    integer_part = match["integer"] if match["integer"].isdigit() else re.sub(r"\D", "", match["integer"])
    digits = int(integer_part + fraction or "0")
    decimal_places = len(fraction) - int(match["exponent"] or 0)
    if not digits:
        return 0, 0
    while decimal_places > 0 and digits % 10 == 0:
        digits //= 10
        decimal_places -= 1
    if decimal_places > limits.MAX_DIGITS or len(str(digits)) - decimal_places > limits.MAX_DIGITS:
        return None
    if match["sign"] == "-":
        digits = -digits
    return digits * 10 ** max(0, -decimal_places), max(0, decimal_places)


def parse_typed_number(text: str) -> DecimalParts | None:
    """Parse a single number whose decimal mark is unknown. Return None if it is invalid or ambiguous.

    The application displays decimal points, so a comma is accepted only where it has one interpretation.
    """
    text = text.strip()
    with_point = parse_number(text, ".")
    with_comma = parse_number(text, ",")
    if "," in text and with_point and with_comma:
        return None
    return with_point or with_comma


def describe_number_error(text: str) -> str:
    """Return why `text` was not parsed as a number, as a phrase such as "is not a number"."""
    if text.startswith("#") and text.endswith(("!", "?")):
        return "is a formula error in the spreadsheet"
    if not is_numeric_text(text):
        return "is not a number"
    with_point = parse_number(text, ".")
    with_comma = parse_number(text, ",")
    if with_point is None and with_comma is None:
        return f"is past the limit of {limits.MAX_DIGITS} digits on either side of the decimal mark"
    if with_point and with_comma and "," in text:
        return f"could mean {text.replace(',', '')} or {text.replace(',', '.')}"
    return "does not use the same decimal mark as the rest of the table"
