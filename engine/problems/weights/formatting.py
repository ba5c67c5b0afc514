"""Formats exact numbers and weights for display, and parses typed ones."""

import math
from collections.abc import Sequence
from fractions import Fraction

from engine.table.cells import format_decimal, parse_typed_number

MAX_DECIMAL_PLACES = 50  # of a cell
MAX_SIMPLE_DENOMINATOR = 12  # up to this denominator, a fraction is more readable than a rounded percentage


def round_half_away(number: Fraction) -> int:
    """Round to the nearest integer, with halves away from zero, as spreadsheets do."""
    rounded = (2 * abs(number.numerator) + number.denominator) // (2 * number.denominator)
    return -rounded if number.numerator < 0 else rounded


def format_rounded(number: Fraction, decimal_places: int) -> str:
    """Format `number` with exactly `decimal_places` digits after the point."""
    return format_decimal(round_half_away(number * 10**decimal_places), decimal_places)


def format_number(number: Fraction, max_exact_places: int = MAX_DECIMAL_PLACES) -> str:
    """Format `number` exactly if `max_exact_places` decimal places suffice, and otherwise as in "about 4.33"."""
    for decimal_places in range(max_exact_places + 1):
        if 10**decimal_places % number.denominator == 0:
            return format_decimal(int(number * 10**decimal_places), decimal_places)
    decimal_places = max(2, len(str(int(1 / abs(number)))) + 1)
    digits = number * 10**decimal_places
    text = _strip_trailing_zeros(format_decimal(round_half_away(digits), decimal_places))
    return text if digits.denominator == 1 else f"about {text}"


def _strip_trailing_zeros(text: str) -> str:
    return text.rstrip("0").rstrip(".")


def round_percent(fraction: Fraction) -> tuple[str, bool]:
    """Return `fraction` as a rounded percentage, and whether that is exact.

    Use two decimal places, or as many as distinguish it from 0% and 100%.
    """
    decimal_places = 2
    distance_to_bound = min(fraction, 1 - fraction)
    while 0 < distance_to_bound * 100 * 10**decimal_places < 1:
        decimal_places += 1
    digits = fraction * 100 * 10**decimal_places
    text = _strip_trailing_zeros(format_decimal(round_half_away(digits), decimal_places))
    return f"{text}%", digits.denominator == 1


def format_percent(fraction: Fraction) -> str:
    """Format `fraction` as a percentage for a header or an input field, with the prefix "≈" if it is rounded."""
    text, is_exact = round_percent(fraction)
    return text if is_exact else f"≈{text}"


def format_percent_prose(fraction: Fraction) -> str:
    """Format `fraction` as a percentage for a sentence, with the prefix "about" if it is rounded."""
    text, is_exact = round_percent(fraction)
    return text if is_exact else f"about {text}"


def floor_percent(fraction: Fraction) -> tuple[str, bool]:
    """Return a positive `fraction` as a percentage rounded down, and whether that is exact.

    A small percentage keeps two significant digits.
    """
    text, is_exact = round_percent(fraction)
    if is_exact:
        return text, True
    decimal_places = 1
    while fraction * 100 * 10**decimal_places < 10:
        decimal_places += 1
    digits = fraction * 100 * 10**decimal_places
    return f"{_strip_trailing_zeros(format_decimal(math.floor(digits), decimal_places))}%", digits.denominator == 1


def format_exact_fraction(fraction: Fraction) -> str:
    """Format `fraction` as a percentage if that is exact, and otherwise as in "1/3"."""
    text, is_exact = round_percent(fraction)
    return text if is_exact else str(fraction)


def format_short_fraction(fraction: Fraction) -> str:
    """Format `fraction` as a percentage, unless that is rounded and the fraction has a small denominator."""
    if fraction.denominator <= MAX_SIMPLE_DENOMINATOR:
        return format_exact_fraction(fraction)
    return format_percent(fraction)


def format_fractions_prose(fractions: Sequence[Fraction]) -> tuple[list[str], str]:
    """Format `fractions` for a list in a sentence. Also return the list's suffix: " (rounded)" or an empty string."""
    prefixed_texts = list(map(format_short_fraction, fractions))
    texts = [text.removeprefix("≈") for text in prefixed_texts]
    return texts, "" if texts == prefixed_texts else " (rounded)"


def parse_fraction(text: str) -> Fraction | None:
    """Parse a decimal or a fraction such as "1/3", ignoring a percent sign. Return None if `text` is invalid."""
    terms = [parse_typed_number(term) for term in text.split("/")]
    numbers = [Fraction(digits, 10**decimal_places) for digits, decimal_places in filter(None, terms)]
    if len(numbers) != len(terms) or len(terms) > 2 or not all(numbers[1:]):
        return None
    return numbers[0] / math.prod(numbers[1:])
