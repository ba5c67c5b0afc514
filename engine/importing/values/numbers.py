"""Classification and parsing of raw cells as numbers, such as scores or heights.

The whole table has one decimal mark. A column may contain times, or amounts in a unit or currency that most of its
cells share.
"""

import re
from collections import Counter, defaultdict
from typing import override

import numpy as np

from engine.importing.options import ImportOptions
from engine.importing.sheet import ESCAPE_PREFIX, WHITESPACE_DELIMITER, Sheet
from engine.importing.values.base import (
    FORMULA_ERROR_PATTERN,
    KIND_MISSING,
    KIND_TEXT,
    KIND_TYPO,
    KIND_VALUE,
    CellClassifier,
    CellItem,
    CellParser,
    count_kinds,
    find_distinct_texts,
    is_date,
    load_cell_vocabulary,
    normalize_cell_text,
    sample_evenly,
    substitute_items,
)
from engine.importing.vocabulary import is_spelling_of
from engine.table.cells import (
    Array,
    Cells,
    compute_max_abs,
    describe_number_error,
    downcast_integers,
    is_numeric_text,
    parse_number,
    parse_typed_number,
    select_integer_dtype,
)
from engine.table.data import Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.parallel import run_in_parallel
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices, scale_progress
from engine.utils.text import quote_text

TIME_UNIT = ":"  # the pseudo-unit of times such as 1:23
UNIT_SAMPLE_ROW_COUNT = 60  # sufficient to find the unit of most of a column's cells
_TIME_PATTERN = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d)([.,]\d+)?")
_AMOUNT_PATTERN = re.compile(
    r"(?P<sign>[-−]?)(?P<currency>[A-Z]{0,2}[$€£¥₹₩₽₺]|Rp|CHF|USD|EUR)?\s?(?P<number>[-−]?\d[\d.,'\s]{0,30}?)"
    r"\s?(?P<unit>[$€£¥₹₩₽₺]|°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,3})?\.?|°)?"
)
_MALFORMED_NUMBER_PATTERN = re.compile(r"\W{0,2}\d[\d\W]*(?:[^\W\d]{1,3}[\d\W]*)?|[OolI][\d.,]+")
_DIGIT_TYPO_PATTERN = re.compile(r"-?\d[\dOolI.,]*")  # close enough to count as a number during layout inference
_DECIMAL_COMMA_PATTERN = re.compile(r"-?[0-9]{1,9},[0-9][0-9]?")  # the common case; it cannot be a thousands separator
_MALFORMED_NUMBER_MESSAGES = {
    r"[\d.,]+ ?/ ?[\d.,]+": "is two numbers. Keep one number in each cell.",
    r"-?[\d.,]+ ?[^\W\d]{1,6}\.?": "has a unit. Keep only the numbers, all in the same unit.",
}


class NumberClassifier(CellClassifier):
    """Classifies the raw cells of a table of numbers."""

    @override
    def classify_text(self, text: str) -> int:
        if normalize_cell_text(text) in load_cell_vocabulary().missing:
            return KIND_MISSING
        if FORMULA_ERROR_PATTERN.fullmatch(text):
            return KIND_TYPO
        if text[:2].isalpha() or is_date(text):
            return KIND_TEXT
        if is_numeric_text(text) or _DIGIT_TYPO_PATTERN.fullmatch(text):
            return KIND_VALUE
        return KIND_TYPO if len(text) < 40 and _MALFORMED_NUMBER_PATTERN.fullmatch(text) else KIND_TEXT

    @override
    def estimate_value(self, text: str) -> float:
        return estimate_number(text)

    @override
    def get_value_column_mask(self, rows: Array, kinds: Array) -> Array:
        """Count typos as values, so that a typo never makes a column a text column."""
        value_counts, typo_counts, text_counts, _ = count_kinds(kinds)
        mask: Array = (value_counts > 0) & (value_counts + typo_counts >= text_counts)
        return mask

    @override
    def has_invalid_values(self, rows: Array, kinds: Array, column_index: int, data_columns: range) -> bool:
        _, typo_count, text_count, _ = count_kinds(kinds[:, column_index])
        is_after_names = column_index > data_columns.start or (
            column_index == data_columns.start - 1 and bool((kinds[:, :column_index] == KIND_TEXT).any())
        )
        return bool(typo_count and not text_count and is_after_names)


class NumberCellParser(CellParser):
    """Parses decimal numbers, percentages, times, and amounts with a unit."""

    option_names: tuple[str, ...] = ("decimal",)
    allows_mixed_units = False  # whether columns may have different units

    def strip_sheet_units(self, cells: Cells) -> Cells:
        """Remove the units from a whole sheet.

        A first column whose unit differs from the second's is unchanged, since it contains names such as `400 m`.
        """
        units = self._detect_units(cells)
        value_units = {column: unit for column, unit in units.items() if column > 0 or unit == units.get(1)}
        return strip_units(cells, value_units)[0]

    @override
    def parse_cells(
        self,
        raw_cells: Cells,
        sheet: Sheet,
        options: ImportOptions,
        diagnostics: list[Diagnostic],
        progress: ProgressCallback,
    ) -> Cells:
        if not np.count_nonzero(raw_cells.decimal_places):  # all cells are integers
            return Cells(downcast_integers(raw_cells.digits), raw_cells.decimal_places)
        raw_cells, examples = strip_units(raw_cells, self._detect_units(raw_cells))
        for text, number in examples:
            if TIME_UNIT in text:
                message = f"Times were read as seconds: {quote_text(text)} is {number}."
                diagnostics.append(Diagnostic(message, code="times-as-seconds", fields={"example": text}))
            else:
                message = f"Amounts were read without their unit: {quote_text(text)} is {number}."
                diagnostics.append(Diagnostic(message, code="stripped-unit", fields={"example": text}))
        return _parse_numbers(raw_cells, sheet, options, diagnostics, progress)

    @override
    def create_classifier(self, cells: Cells, options: ImportOptions, progress: ProgressCallback) -> CellClassifier:
        return NumberClassifier(self.strip_sheet_units(cells), progress)

    @override
    def describe_missing_table(self, texts: list[str]) -> str:
        for pattern, reason in _MALFORMED_NUMBER_MESSAGES.items():
            matches = [text for text in texts if re.fullmatch(pattern, text)]
            if 4 * len(matches) > len(texts):
                return f"{quote_text(matches[-1])} {reason}"
        return ""

    @override
    def parse_item(self, text: str) -> CellItem:
        if normalize_cell_text(text) in load_cell_vocabulary().missing:
            return None
        return parse_typed_number(text) or text

    @override
    def describe_invalid_text(self, text: str) -> str:
        return describe_number_error(text)

    @override
    def is_invalid_when_reopened(self, text: str) -> bool:
        return text[:2].isalpha()

    def _detect_units(self, cells: Cells) -> dict[int, str]:
        """Return the units by column index, or an empty dict if they differ and that is not allowed."""
        units = detect_column_units(cells) if cells.strings else {}
        return units if self.allows_mixed_units or len(set(units.values())) == 1 else {}


NUMBER_PARSER = NumberCellParser()


def estimate_number(text: str) -> float:
    """Parse `text` with whichever decimal mark succeeds. Return NaN if neither does."""
    number = parse_number(text, ",") if "," in text and "." not in text else None
    number = number or parse_number(text, ".") or parse_number(text, ",")
    if number is None:
        return np.nan
    digits, decimal_places = number
    value: float = digits / 10**decimal_places
    return value


def detect_column_units(cells: Cells) -> dict[int, str]:
    """Map each column index to the unit that at least half of the column's sampled numbers have, if there is one."""
    sample = cells[sample_evenly(np.arange(cells.shape[0]), UNIT_SAMPLE_ROW_COUNT)]
    is_text = sample.is_text
    string_indices = np.unique(sample.digits[is_text]).tolist()
    indices_with_unit = [index for index in string_indices if _split_unit(cells.strings[index])[0]]
    has_unit = is_text & np.isin(sample.digits, indices_with_unit)
    units = {}
    for column_index in np.flatnonzero(has_unit.sum(axis=0) > 1).tolist():
        numeric_texts = [text for text in sample[:, column_index].to_texts() if any(map(str.isdigit, text))]
        unit, count = Counter(_split_unit(text)[0] for text in numeric_texts).most_common(1)[0]
        if unit and 2 * count >= len(numeric_texts):
            units[column_index] = unit
    return units


def strip_units(cells: Cells, units: dict[int, str]) -> tuple[Cells, list[tuple[str, str]]]:
    """Remove each column's unit from its cells. A cell with a different unit is unchanged, and so stays invalid.

    Also return one example for each unit, as (original text, number text).
    """
    columns_by_unit = defaultdict[str, list[int]](list)
    for column_index, unit in units.items():
        columns_by_unit[unit].append(column_index)
    examples = []
    for unit, column_indices in columns_by_unit.items():
        mask = cells.is_text & np.isin(np.arange(cells.shape[1]), column_indices)
        texts, text_indices = find_distinct_texts(cells, mask, ignore_progress)
        numbers_by_text = {}
        for text in texts:
            text_unit, number = _split_unit(text)
            if text_unit == unit:
                numbers_by_text[text] = number
        examples.append(next(iter(numbers_by_text.items())))
        replacements = Cells.from_items([numbers_by_text.get(text, text) for text in texts])
        cells = cells.with_block(mask, replacements[text_indices])
    return cells, examples


def _split_unit(text: str) -> tuple[str, str]:
    """Return the unit of `text` (empty if it has none) and its number as text. A time is converted to seconds.

    The number keeps its decimal mark, which is inferred later for the whole table.
    """
    if time := _TIME_PATTERN.fullmatch(text):
        hours, minutes, seconds, fraction = time.groups("")
        total_seconds = (int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)
        return TIME_UNIT, f"{total_seconds}{fraction}"
    if amount := _AMOUNT_PATTERN.fullmatch(text):
        unit = (amount["currency"] or "") + (amount["unit"] or "")
        number = amount["sign"] + amount["number"]
        if unit and is_numeric_text(number) and not is_spelling_of(unit, "cell_no_unit"):
            return unit, number
    return "", text


def _parse_numbers(
    raw_cells: Cells, sheet: Sheet, options: ImportOptions, diagnostics: list[Diagnostic], progress: ProgressCallback
) -> Cells:
    """Parse the text cells as numbers, with the decimal mark from `options` or an inferred one."""
    mask = raw_cells.is_text
    texts, text_indices = find_distinct_texts(raw_cells, mask, scale_progress(progress, 0.0, 0.3))
    unescaped = [text for text in texts if not text.startswith(ESCAPE_PREFIX)] if sheet.has_known_headers else texts
    decimal_mark = options.decimal or _infer_decimal_mark(raw_cells, unescaped, sheet)
    if decimal_mark == "," and sheet.delimiter and raw_cells.decimal_places.max() > 0:
        mask |= raw_cells.decimal_places > 0  # the tokenizer assumed a decimal point, so these are parsed again
        texts, text_indices = find_distinct_texts(raw_cells, mask, scale_progress(progress, 0.3, 0.5))
    items: list[CellItem] = []
    for batch in iter_slices(len(texts), 2000, scale_progress(progress, 0.5, 1.0)):
        items += [_parse_number_item(text, decimal_mark, sheet) for text in texts[batch]]
    number_texts = [text for text, item in zip(texts, items, strict=True) if isinstance(item, tuple)]
    _report_number_formats(number_texts, decimal_mark, diagnostics)
    if not texts:
        return _strip_trailing_zeros(Cells(raw_cells.digits, raw_cells.decimal_places))
    return _strip_trailing_zeros(substitute_items(raw_cells, mask, items, text_indices))


def _parse_number_item(text: str, decimal_mark: str, sheet: Sheet) -> CellItem:
    """Return the number in `text`, None for a missing value, or the text if it is escaped or invalid."""
    if sheet.has_known_headers and text.startswith(ESCAPE_PREFIX):
        return text[1:]
    if normalize_cell_text(text) in load_cell_vocabulary().missing or not text.strip("-"):
        return None
    return parse_number(text, decimal_mark) or text


def _report_number_formats(number_texts: list[str], decimal_mark: str, diagnostics: list[Diagnostic]) -> None:
    """Append a diagnostic for each of decimal commas, thousands separators and percent signs in `number_texts`."""
    if decimal_mark == "," and (example := next((text for text in number_texts if "," in text), None)):
        message = f"Numbers such as {quote_text(example)} were read with a decimal comma."
        diagnostics.append(Diagnostic(message, code="decimal-comma", fields={"example": example}))
    thousands_separator = "," if decimal_mark == "." else "."
    if example := next((text for text in number_texts if thousands_separator in text), None):
        message = f"Numbers such as {quote_text(example)} were read with a thousands separator."
        diagnostics.append(Diagnostic(message, code="thousands-separator", fields={"example": example}))
    if example := next((text for text in number_texts if text.endswith("%")), None):
        message = f"Percentages were read without their sign: {quote_text(example)} is {example.rstrip('% ')}."
        diagnostics.append(Diagnostic(message, code="stripped-percent-sign", fields={"example": example}))


def _infer_decimal_mark(raw_cells: Cells, texts: list[str], sheet: Sheet) -> str:
    """Return the decimal mark of most of the unambiguous numbers. `1,250` is ambiguous."""
    point_count = 0
    comma_count = 0
    ambiguous_texts = []
    for text in texts:
        if _DECIMAL_COMMA_PATTERN.fullmatch(text):
            comma_count += 1
        elif "," in text or "." in text:
            with_point = parse_number(text, ".")
            with_comma = parse_number(text, ",")
            if with_point and not with_comma:
                point_count += 1
            elif with_comma and not with_point:
                comma_count += 1
            elif with_point != with_comma:
                ambiguous_texts.append(text)
    if sheet.delimiter:  # a workbook's numeric cells have no decimal mark
        for rows in iter_slices(raw_cells.shape[0], 10_000):
            has_point = (raw_cells.decimal_places[rows] > 0) & ~_get_possible_thousands_mask(raw_cells[rows])
            point_count += int(np.count_nonzero(has_point))
            if point_count > comma_count:
                break
    if point_count or comma_count:
        return "," if comma_count > point_count else "."
    if sheet.has_known_headers and sheet.delimiter == ";" and any("," in text for text in ambiguous_texts):
        return ","  # Gridproof saves with semicolons only if it uses decimal commas
    _reject_ambiguous_numbers(raw_cells, ambiguous_texts, sheet)
    return "."


def _reject_ambiguous_numbers(raw_cells: Cells, ambiguous_texts: list[str], sheet: Sheet) -> None:
    """Raise InputError if a number's value depends on the decimal mark, and the file format does not imply one."""
    if sheet.delimiter in ("", ",", WHITESPACE_DELIMITER) or (sheet.has_known_headers and sheet.delimiter != ";"):
        ambiguous_texts = [text for text in ambiguous_texts if "," in text]  # here, a point is a decimal point
    else:
        may_be_thousands = _get_possible_thousands_mask(raw_cells)
        if may_be_thousands.any() and ((raw_cells.decimal_places == 0) & (raw_cells.digits != 0)).any():
            ambiguous_texts.append(raw_cells[may_be_thousands][:1].to_texts()[0])
    if not ambiguous_texts:
        return
    example = ambiguous_texts[0]
    separator = "," if "," in example else "."
    other_mark = "," if separator == "." else "."
    values_by_mark = {separator: example.replace(",", "."), other_mark: example.replace(separator, "")}
    cli_options = " or ".join(f"--decimal {mark} for {value}" for mark, value in values_by_mark.items())
    actions = [SuggestedAction(f"It means {value}", {"decimal": mark}) for mark, value in values_by_mark.items()]
    raise InputError(
        f"{quote_text(example)} could mean {' or '.join(values_by_mark.values())}, and no other number shows which.",
        code="ambiguous-decimal-mark",
        fields={"example": example},
        cli_hint=f"Use {cli_options}.",
        suggested_actions=actions,
    )


def _get_possible_thousands_mask(raw_cells: Cells) -> Array:
    """Return a mask of the numbers whose point may be a thousands separator, such as `1.250`."""
    mask: Array = raw_cells.decimal_places == 3
    if mask.any():
        mask &= (abs(raw_cells.digits) >= 1000) & (abs(raw_cells.digits) < 1_000_000)
    return mask


def _strip_trailing_zeros(cells: Cells) -> Cells:
    """Remove the trailing zeros from each number's fraction, so that `1.50` becomes `1.5`."""
    if cells.decimal_places.max() <= 0:
        return cells
    digits = cells.digits.astype(select_integer_dtype(compute_max_abs(cells.digits)), order="C").ravel()
    decimal_places = cells.decimal_places.flatten()

    def strip_chunk(chunk: slice) -> None:
        chunk_digits = digits[chunk]
        chunk_decimal_places = decimal_places[chunk]
        while True:
            quotients = chunk_digits // 10
            has_trailing_zero = (quotients * 10 == chunk_digits) & (chunk_decimal_places > 0)
            if not has_trailing_zero.any():
                return
            chunk_digits -= (chunk_digits - quotients) * has_trailing_zero  # faster than a masked copy
            chunk_decimal_places -= has_trailing_zero

    run_in_parallel(list(iter_slices(len(digits), 1 << 17)), strip_chunk, 10 * len(digits), ignore_progress)
    return Cells(downcast_integers(digits), decimal_places, cells.strings).reshape(*cells.shape)
