"""The settings of the ranking question, and the functions that parse, format and edit its weights.

A subject's *witness* is the two students whose order determines its minimum weight, and its *rival*: the subject in
which the lower of them leads the higher by the most.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import compress
from typing import override

import numpy as np

from engine.domain.settings import ChoiceSetting, PerColumnSetting, SettingError, TextSetting, parse_list_option
from engine.importing.schema import TableSchema
from engine.problems.weights.categories import (
    CATEGORY_NOUN,
    PINNED_KEY,
    WEIGHTS_KEY,
    Category,
    add_owners,
    find_sources,
    get_categories,
    get_owner,
    has_categories,
    strip_owner,
)
from engine.problems.weights.formatting import (
    format_exact_fraction,
    format_number,
    format_percent,
    format_percent_prose,
    parse_fraction,
    round_half_away,
)
from engine.problems.weights.scaling import (
    OUT_OF_SETTING,
    SCALE_SETTING,
    find_empty_subjects,
    get_extra_credit_mask,
    parse_max_score,
    uses_course_points,
)
from engine.problems.weights.score_matrix import ScoreMatrix
from engine.problems.weights.solution import WeightsSolution
from engine.table.cells import format_decimal
from engine.table.data import COLUMNS, SettingValue, TableData
from engine.utils.errors import InputError
from engine.utils.text import quote_text

MAX_WEIGHT_BITS = 2000  # of the sum of the integer weights
SUM_DECIMAL_PLACES = 6  # a sum of weights that needs more is rounded
MAX_DISPLAY_DENOMINATOR = 100  # a fraction with a larger denominator is displayed as a percentage
WEIGHT_DECIMAL_PLACES = 2  # of the rescaled weight of an inactive column
MAX_WHOLE_PERCENT_WEIGHTS = 6  # integer percentages suffice for so many weights; ten times as many get another decimal

type IntegerWeights = tuple[int, ...]  # relative weights, as integers with no common factor


def parse_weight(text: str, subject_name: str, setting: PerColumnSetting | None = None) -> Fraction:
    """Parse a non-negative decimal or fraction. A blank text means 0.

    Raises:
        SettingError: `text` is invalid. The error refers to `setting`, or by default to `WEIGHTS_SETTING`.
    """
    weight = parse_fraction(text) if text.strip() else Fraction(0)
    if weight is None or weight < 0:
        cause = "is neither a number nor a fraction such as 1/3" if weight is None else "is negative"
        raise SettingError(
            setting or WEIGHTS_SETTING,
            f"The weight {quote_text(text)} for {quote_text(subject_name)} {cause}.",
            code="invalid-weight" if weight is None else "negative-weight",
            fields={"subject": subject_name, "value": text},
        )
    return weight


class WeightsSetting(PerColumnSetting):
    """A weight for each subject, or for each category if the table has any.

    A category's weight is stored in all its columns with its name, as `Work=30`. So it survives the deletion of any
    one column, does not follow a column into another category, and is never mistaken for a subject's weight.
    """

    def get_weight_texts(self, table: TableData) -> tuple[str, ...]:
        """Return the stored weight of each subject or category as text, which is empty if none is stored."""
        if not has_categories(table):
            return tuple("" if get_owner(text) else text for text in self.get_values(table))
        return tuple(
            _sum_category_weights(category, texts)
            for category, texts in _collect_category_weights(table, self.get_values(table))
        )

    def find_unused_weights(self, table: TableData) -> list[str]:
        """Return the stored weights that apply to no subject or category, since the categories have changed."""
        stored_texts = self.get_values(table)
        if not has_categories(table):
            return list(dict.fromkeys(filter(get_owner, stored_texts)))
        sources = _collect_category_weights(table, stored_texts)
        used_texts = {text for _, texts in sources for text in texts if get_owner(text)}
        overridden_texts = (
            stored_texts[column]
            for category, texts in sources
            for column in category.columns
            if stored_texts[column] not in texts
        )
        return [text for text in dict.fromkeys(overridden_texts) if text and text not in used_texts]

    def encode_weights(self, table: TableData, texts: Sequence[str]) -> tuple[str, ...]:
        """Return the per-column values to store for `texts`. This is the inverse of `get_weight_texts`."""
        if not (texts and has_categories(table)):
            return tuple(texts)
        return add_owners(get_categories(table), texts)

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        noun = CATEGORY_NOUN if has_categories(table) else schema.get_noun(table, COLUMNS)
        texts = self.require_one_per_column(parse_list_option(value), len(get_categories(table)), noun)
        for text in texts:
            if get_owner(text):
                raise SettingError(
                    self,
                    f"“{self.label}” has {quote_text(text)}. Give the numbers alone, in the table's order.",
                    code="named-weight",
                    fields={"setting": self.key, "value": text},
                )
        return self.encode_weights(table, texts)


def _collect_category_weights(table: TableData, stored_texts: Sequence[str]) -> list[tuple[Category, list[str]]]:
    """Return each category with the stored weights that apply to it."""
    categories = get_categories(table)
    return list(zip(categories, find_sources(categories, stored_texts), strict=True))


def _sum_category_weights(category: Category, texts: list[str]) -> str:
    """Return the exact sum of the weights in `texts` as text, with a percent sign if any of them has one."""
    if len(texts) < 2:
        return strip_owner("".join(texts))
    weights = {text: parse_weight(text, category.name) for text in texts}
    is_percent = any("%" in text for text in texts)
    total = Fraction(0)
    for text in texts:
        factor = 100 if is_percent and _is_fraction_of_one(text, weights[text]) else 1
        total += weights[text] * factor
    total_text = format_number(total)
    if parse_fraction(total_text) != total:
        total_text = str(total)
    return f"{total_text}%" if is_percent else total_text


def _is_fraction_of_one(text: str, weight: Fraction) -> bool:
    """Return whether `text` is relative to 1 when it occurs among percentages: both 1/4 and 0.25 then mean 25%."""
    return "%" not in text and ("/" in text or weight < 1)


WEIGHTS_SETTING = WeightsSetting(
    key=WEIGHTS_KEY,
    label="Weights",
    description="How much each subject or category counts. The weights need not add up to 100.",
    example="30,1/3,12.5",
    validate_text=parse_weight,
    is_shared=has_categories,
    is_in_toolbar=lambda _: False,
)
PINNED_WEIGHTS_SETTING = WeightsSetting(
    key=PINNED_KEY,
    label="Pinned weights",
    description="Weights to compare with. The ranking shows who has moved up or down from them.",
    example="1,1,1",
    validate_text=parse_weight,
    is_shared=has_categories,
    is_in_toolbar=lambda _: False,
)
TOP_COUNT_SETTING = TextSetting(
    key="top",
    label="Top places",
    description="How many places to watch. "
    "The answer says how much weight must move before somebody else reaches them.",
    example="K",
    get_default=lambda _: "3",
)
ORDER_SETTING = ChoiceSetting(
    key="order",
    label="Order",
    description="The order of the results: best first, or as in the table, to paste them back beside it.",
    choices={"rank": "by rank", "table": "as in the table"},
)


def parse_top_count(table: TableData) -> int:
    """Return the number of top ranks to analyze. Raise `SettingError` unless it is a positive integer."""
    text = TOP_COUNT_SETTING.get_value(table)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise SettingError(
            TOP_COUNT_SETTING,
            f"“{TOP_COUNT_SETTING.label}” is {quote_text(text)}, but it must be a whole number, 1 or more.",
            code="invalid-top-count",
            fields={"value": text},
        )
    return int(text)


def get_default_weights(table: TableData) -> tuple[str, ...]:
    """Return the points possible in each subject or category if `uses_course_points`, and otherwise equal weights."""
    categories = get_categories(table) if has_categories(table) else []
    if not uses_course_points(table):
        return ("1",) * (len(categories) or table.shape[COLUMNS])
    # `ScoreMatrix` or `get_integer_weights` reports an invalid maximum, unless its subject does not count.
    maxima = [max(parse_fraction(text) or Fraction(0), Fraction(0)) for text in OUT_OF_SETTING.get_values(table)]
    if categories:
        is_empty = find_empty_subjects(table.cells)
        graded_columns = (
            [column for column in category.columns if not is_empty[column]] or category.columns
            for category in categories
        )
        maxima = [sum((maxima[column] for column in columns), Fraction(0)) for columns in graded_columns]
    return tuple(map(format_number, maxima))


def get_weight_texts(table: TableData, setting: WeightsSetting) -> tuple[str, ...]:
    """Return the weights in effect: those that are stored, or else the defaults."""
    texts = setting.get_weight_texts(table)
    return texts if any(texts) else get_default_weights(table)


def find_ignored_columns(table: TableData, scale: str) -> list[int]:
    """Return the subjects that lack a maximum which `scale` needs, but do not count, since their weight is 0."""
    maxima = OUT_OF_SETTING.get_values(table)
    if scale != "percent" or all(maxima):
        return []
    texts = WEIGHTS_SETTING.get_weight_texts(table)
    if not any(texts):
        return []
    columns: list[int] = []
    for category, text in zip(get_categories(table), texts, strict=True):
        if parse_fraction(text or "0") == 0:
            columns.extend(column for column in category.columns if not maxima[column])
    return columns if len(columns) < len(maxima) else []


def _validate_point_weights(score_matrix: ScoreMatrix) -> None:
    """Raise `SettingError` if a subject with scores gets no weight from its maximum, on a scale that ignores maxima."""
    table = score_matrix.table
    maxima = OUT_OF_SETTING.get_values(table)
    is_extra_credit = get_extra_credit_mask(table)
    for column in np.flatnonzero(~find_empty_subjects(table.cells)).tolist():
        name = score_matrix.matrix.get_column_name(column)
        parse_max_score(maxima[column], name)
        if is_extra_credit[column]:
            raise SettingError(
                SCALE_SETTING,
                f"{quote_text(name)} is extra credit. With weights by points, that needs the “Scale” percent.",
                code="extra-credit-needs-percent-scale",
                fields={"subject": name, "scale": score_matrix.scale},
            )


def get_integer_weights(score_matrix: ScoreMatrix, setting: WeightsSetting) -> IntegerWeights:
    """Return the weights in effect, with 0 for each inactive column. Raise `SettingError` if they are invalid."""
    table = score_matrix.table
    if score_matrix.scale != "percent" and uses_course_points(table) and not any(setting.get_weight_texts(table)):
        _validate_point_weights(score_matrix)
    texts = get_weight_texts(table, setting)
    if set(texts) == {"1"}:
        return tuple(score_matrix.is_active.astype(int).tolist())
    for text, column in _find_first_indices(texts).items():
        parse_weight(text, score_matrix.get_column_name(column), setting)
    weights = parse_weights(texts)
    if not any(weights):
        raise SettingError(
            setting,
            f"All {setting.label.lower()} are 0. Give at least one {score_matrix.get_noun(COLUMNS)} some weight.",
            code="all-weights-zero",
            fields={"setting": setting.key},
        )
    if not score_matrix.is_active.all():
        active_flags = score_matrix.is_active.tolist()
        weights = [weight * is_active for weight, is_active in zip(weights, active_flags, strict=True)]
        if not any(weights):
            raise SettingError(
                setting,
                f"No {score_matrix.get_noun(COLUMNS)} with scores has a weight. Give at least one some weight.",
                code="active-weights-zero",
                fields={"setting": setting.key},
            )
    integer_weights = to_integer_weights(weights)
    if sum(integer_weights).bit_length() > MAX_WEIGHT_BITS:
        raise SettingError(
            setting,
            "Round the weights: their common denominator is past the limit of 10^600.",
            code="weight-denominator-too-large",
            fields={"setting": setting.key, "max_bits": MAX_WEIGHT_BITS},
        )
    return integer_weights


def _find_first_indices(texts: Sequence[str]) -> dict[str, int]:
    first_indices: dict[str, int] = {}
    for index, text in enumerate(texts):
        first_indices.setdefault(text, index)
    return first_indices


def parse_weights(texts: Sequence[str]) -> list[Fraction]:
    """Parse validated `texts` into weights with one unit, which is percent if any text has a percent sign."""
    weights = {text: parse_weight(text, "") for text in set(texts)}
    if any("%" in text for text in weights):
        weights = {text: weight * (100 if _is_fraction_of_one(text, weight) else 1) for text, weight in weights.items()}
    return [weights[text] for text in texts]


def to_integer_weights(weights: Sequence[Fraction | int]) -> IntegerWeights:
    """Return the smallest integers that are proportional to `weights`."""
    denominator = math.lcm(*{weight.denominator for weight in weights})
    numerators = [weight.numerator * (denominator // weight.denominator) for weight in weights]
    divisor = math.gcd(*numerators)
    return tuple(numerator // divisor for numerator in numerators)


def normalize_weights(weights: IntegerWeights) -> list[Fraction]:
    """Scale `weights` to fractions that sum to 1."""
    weight_sum = sum(weights)
    return [Fraction(weight, weight_sum) for weight in weights]


def format_weight(text: str) -> str:
    """Return `text` as it was typed. Only a computed weight's long fraction, such as a tying weight's, is rounded."""
    weight = parse_fraction(text) if "/" in text and "%" not in text else None
    return format_percent(weight) if weight and weight < 1 and weight.denominator > MAX_DISPLAY_DENOMINATOR else text


def format_weight_sum(texts: Sequence[str]) -> str:
    """Format the sum of the weights in `texts`, with a percent sign if any of them has one."""
    total = sum(parse_weights(texts), Fraction(0))
    return format_number(total, SUM_DECIMAL_PLACES) + _get_percent_suffix(texts)


def _get_percent_suffix(texts: Sequence[str]) -> str:
    return "%" if any("%" in text for text in texts) else ""


def format_weight_range(min_weight: Fraction, max_weight: Fraction) -> str:
    """Format a range as percentages rounded inward, so that every displayed weight is inside it.

    A range that is too narrow for two decimal places is formatted as its midpoint.
    """
    for decimal_places in range(3):
        min_digits = math.ceil(min_weight * 100 * 10**decimal_places)
        max_digits = math.floor(max_weight * 100 * 10**decimal_places)
        if min_digits < max_digits:
            return f"{format_decimal(min_digits, decimal_places)}–{format_decimal(max_digits, decimal_places)}%"
    return format_percent_prose((min_weight + max_weight) / 2)


def format_weights_setting(weights: Sequence[Fraction]) -> tuple[str, ...]:
    """Format computed `weights` exactly, as texts for a `WeightsSetting`."""
    return tuple(map(format_exact_fraction, weights))


def apply_weight_input(texts: Sequence[str], index: int, input_text: str) -> tuple[str, ...]:
    """Return `texts` with only the weight at `index` replaced by `input_text`. An empty input means 0.

    Raises:
        InputError: `input_text` is not a non-negative number, or all weights would be 0.
    """
    text = input_text.strip().removeprefix("≈") or "0"
    weight = parse_fraction(text)
    if weight is None:
        raise InputError(
            f"{quote_text(text)} is not a weight. Type a number such as 40, or a fraction such as 1/3.",
            code="invalid-weight",
            fields={"value": text},
        )
    if weight < 0:
        raise InputError(f"The weight {quote_text(text)} is negative.", code="negative-weight", fields={"value": text})
    new_texts = (*texts[:index], text, *texts[index + 1 :])
    if not any(map(parse_fraction, new_texts)):
        raise InputError(
            "That would make all the weights 0. Give another one some weight first.",
            code="all-weights-zero",
            fields={"setting": WEIGHTS_KEY},
        )
    return new_texts


def rebalance_weights(weights: Sequence[Fraction], index: int, percent: int) -> tuple[str, ...]:
    """Return rounded weights that sum to 100, with `percent` at `index`.

    The other weights keep their proportions as nearly as rounding by largest remainders allows.
    """
    other_weights = [*weights[:index], *weights[index + 1 :]]
    if not other_weights:
        return ("100",)
    if not any(other_weights):
        other_weights = [Fraction(1)] * len(other_weights)
    decimal_places = 0
    while len(weights) > MAX_WHOLE_PERCENT_WEIGHTS * 10**decimal_places:
        decimal_places += 1
    remaining_units = (100 - percent) * 10**decimal_places
    other_weight_sum = sum(other_weights)
    quotas = [remaining_units * weight / other_weight_sum for weight in other_weights]
    units = list(map(math.floor, quotas))
    order_by_remainder = sorted(range(len(units)), key=lambda other: units[other] - quotas[other])
    for other in order_by_remainder[: remaining_units - sum(units)]:
        units[other] += 1
    texts = [format_number(Fraction(unit_count, 10**decimal_places)) for unit_count in units]
    return (*texts[:index], str(percent), *texts[index:])


def merge_active_weights(
    texts: Sequence[str], is_active: Sequence[bool], active_texts: Sequence[str]
) -> tuple[str, ...]:
    """Return `texts` with `active_texts` in its active columns.

    An inactive column, such as an exam that is not graded yet, keeps its weight relative to the sum of the active ones.
    """
    if all(is_active):
        return tuple(active_texts)
    old_weights = parse_weights(texts)
    factor = sum(parse_weights(active_texts), Fraction(0)) / (sum(compress(old_weights, is_active)) or 1)
    suffix = _get_percent_suffix(active_texts)

    def format_rescaled_weight(weight: Fraction) -> str:
        digits = round_half_away(weight * factor * 10**WEIGHT_DECIMAL_PLACES)
        return format_number(Fraction(digits, 10**WEIGHT_DECIMAL_PLACES)) + suffix

    remaining_texts = iter(active_texts)
    merged_texts = []
    for weight, is_column_active in zip(old_weights, is_active, strict=True):
        merged_texts.append(next(remaining_texts) if is_column_active else format_rescaled_weight(weight))
    return tuple(merged_texts)


def compute_worst_case_weights(solution: WeightsSolution, subject: int, *, below_minimum: bool) -> list[Fraction]:
    """Return weights with `subject` at its minimum, or just below it if `below_minimum`, and the rest on its rival.

    Without a rival subject, the rest goes to the next active subject.
    """
    witness = solution.get_witness(subject)
    weight = solution.get_min_weight(subject)
    if below_minimum and weight:
        weight = Fraction(math.ceil(weight * 10_000) - 1, 10_000)
    subject_count = solution.answer_count
    if witness:
        rival = witness[2]
    else:
        next_subjects = ((subject + offset) % subject_count for offset in range(1, subject_count + 1))
        rival = next(other for other in next_subjects if solution.score_matrix.is_active[other])
    weights = [Fraction(0)] * subject_count
    weights[subject] = weight
    weights[rival] += 1 - weight
    return weights
