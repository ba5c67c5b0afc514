"""The settings and conversions that make scores in different subjects comparable, for both questions."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, override

import numpy as np

from engine.domain.settings import ChoiceSetting, ColumnSetSetting, PerColumnSetting, SettingError
from engine.domain.solution import ScaledMatrix
from engine.importing.schema import get_custom_noun
from engine.problems.weights.categories import CATEGORIES_SETTING, Category, has_categories
from engine.table.cells import Array, Cells, compute_max_abs, get_blank_mask, parse_typed_number, select_integer_dtype
from engine.table.data import COLUMNS, ROWS, SettingValues, TableData
from engine.utils.errors import InputError
from engine.utils.text import Noun, format_list, quote_text

MAX_FACTOR_BITS = 600
LEAST_WEIGHTS_KEY = "weights"
RANKING_KEY = "ranking"
# The stored scale or default weights of a table with incomplete maxima: the first choice, until the rest are entered.
PENDING = "pending"


def parse_max_score(text: str, subject_name: str) -> Fraction:
    """Parse a subject's maximum score, where 0 marks extra credit. Raise `SettingError` if `text` is invalid."""
    number = parse_typed_number(text)
    if number is None or number[0] < 0:
        raise _build_max_score_error(text, subject_name)
    digits, decimal_places = number
    return Fraction(digits, 10**decimal_places)


def _build_max_score_error(text: str, subject_name: str) -> SettingError:
    prefix = f"The “Out of” for {quote_text(subject_name)}"
    if not text.strip():
        return SettingError(
            OUT_OF_SETTING, f"{prefix} is missing.", code="missing-max-score", fields={"subject": subject_name}
        )
    return SettingError(
        OUT_OF_SETTING,
        f"{prefix} is {quote_text(text)}, which is not a number above 0.",
        code="invalid-max-score",
        fields={"subject": subject_name, "value": text},
    )


def get_extra_credit_mask(table: TableData) -> Array:
    """Return a mask of the subjects whose maximum is 0. Without categories, it is all False if every maximum is 0."""
    if OUT_OF_SETTING.key not in table.settings:
        return np.zeros(table.shape[COLUMNS], bool)
    maxima = map(parse_typed_number, OUT_OF_SETTING.get_values(table))
    is_zero = np.array([maximum is not None and maximum[0] == 0 for maximum in maxima])
    return is_zero & (has_categories(table) or not is_zero.all())


def uses_course_points(table: TableData) -> bool:
    """Return whether the default weights are proportional to the maxima."""
    return OUT_OF_SETTING.key in table.settings and DEFAULT_WEIGHTS.get_value(table) == "points"


def find_empty_subjects(cells: Cells) -> Array:
    """Return a mask of the columns in which no student has a score."""
    is_empty: Array = np.asarray(get_blank_mask(cells.decimal_places).all(axis=0))
    return is_empty


def has_complete_maxima(maxima: Sequence[str], cells: Cells) -> bool:
    """Return whether `maxima` is not all empty, and has a text for each column of `cells` that has a score."""
    columns_without_maximum = [column for column, text in enumerate(maxima) if not text]
    return any(maxima) and bool(find_empty_subjects(cells[:, columns_without_maximum]).all())


def get_import_settings(maxima: Sequence[str], cells: Cells) -> SettingValues:
    """Return the settings to store for a file that states `maxima`, which may be empty, for the columns of `cells`."""
    if has_complete_maxima(maxima, cells):
        return {DEFAULT_WEIGHTS.key: "points"}
    return {SCALE_SETTING.key: PENDING, DEFAULT_WEIGHTS.key: PENDING} if any(maxima) else {}


def validate_extra_credit(matrix: ScaledMatrix, categories: Sequence[Category], scale: str) -> None:
    """Raise `SettingError` unless each extra-credit subject can be added to a sum of points earned.

    There is no such sum on the range scale, nor for categories on the raw scale.
    """
    is_extra_credit = get_extra_credit_mask(matrix.table)
    if not is_extra_credit.any():
        return
    is_empty = find_empty_subjects(matrix.table.cells)
    subject_phrase = matrix.get_noun(COLUMNS).with_indefinite_article
    for column in np.flatnonzero(is_extra_credit & ~is_empty).tolist():
        name = matrix.get_column_name(column)
        prefix = f"{quote_text(name)} is extra credit, since its “Out of” is 0"
        if scale == "range" or (categories and scale == "raw"):
            raise SettingError(
                SCALE_SETTING,
                f"{prefix}. That needs the “Scale” percent, and every “Out of”.",
                code="extra-credit-needs-percent-scale",
                fields={"subject": name, "scale": scale},
            )
        if LOWER_IS_BETTER_SETTING.get_values(matrix.table)[column]:
            raise SettingError(
                LOWER_IS_BETTER_SETTING,
                f"{prefix}, so “{LOWER_IS_BETTER_SETTING.label}” cannot apply to it.",
                code="extra-credit-lower-is-better",
                fields={"subject": name},
            )
        if categories:
            category = next(category for category in categories if column in category.columns)
            if is_extra_credit[list(category.columns)].all():
                raise SettingError(
                    CATEGORIES_SETTING,
                    f"{prefix}, but its “Category” needs {subject_phrase} that is not extra credit.",
                    code="category-has-only-extra-credit",
                    fields={"subject": name, "category": category.name},
                )
        elif scale == "percent":
            if not uses_course_points(matrix.table):
                raise SettingError(
                    OUT_OF_SETTING,
                    f"{prefix}. That needs a category or weights by points; else give a number above 0.",
                    code="extra-credit-needs-point-weights",
                    fields={"subject": name},
                )
            if (is_extra_credit | is_empty).all():
                raise SettingError(
                    OUT_OF_SETTING,
                    f"{prefix}, but the table needs {subject_phrase} with scores that is not extra credit.",
                    code="table-has-only-extra-credit",
                    fields={"subject": name},
                )


def _suggest_percent_scale(table: TableData) -> str:
    """Return a hint to enter maxima if the ranking uses raw points of different magnitudes, or an empty string."""
    is_raw = SCALE_SETTING.get_choice(table, RANKING_KEY) == "raw"
    if not (is_raw and table.column_names and _has_different_max_scores(table)):
        return ""
    subject_noun = get_custom_noun(table, COLUMNS) or Noun("subject")
    return (
        f"Raw points may be unfair: the {subject_noun.plural} seem to have different maximum scores. "
        "Enter what each is out of, or set Scale to range if they have no maximum."
    )


def _has_different_max_scores(table: TableData) -> bool:
    """Return whether the stated maxima differ or, if there are none, the top scores of a sample differ threefold."""
    if any(OUT_OF_SETTING.get_values(table)):
        return len(set(OUT_OF_SETTING.get_values(table))) > 1
    row_step = table.shape[ROWS] // 200 + 1
    top_scores = np.fmax.reduce(table.cells[::row_step, :200].to_floats(), axis=0, initial=0)
    top_scores = top_scores[top_scores > 0]
    return bool(len(top_scores) > 1 and top_scores.max() >= 3 * top_scores.min())


def _get_default_scale(table: TableData, question_key: str) -> str:
    """Return percent once any maximum is known, so that a subject added without one cannot change the scale."""
    stays_raw = question_key == LEAST_WEIGHTS_KEY and not has_categories(table)
    return "percent" if OUT_OF_SETTING.key in table.settings and not stays_raw else ""


class _MaximaDependentSetting(ChoiceSetting):
    """A choice that depends on the maxima, and so may be stored as `PENDING`."""

    @override
    def get_choice(self, table: TableData, question_key: str = "") -> str:
        choice = super().get_choice(table, question_key)
        return self.first_choice if choice == PENDING else choice

    @override
    def parse_sheet_text(self, text: str) -> str:
        return PENDING if text.lower() == PENDING else super().parse_sheet_text(text)

    @override
    def get_transfer_settings(self, old_table: TableData, new_table: TableData) -> SettingValues:
        """Keep the choice in effect in `old_table`, whichever maxima `new_table` states."""
        text = old_table.settings.get(self.key, "")
        if not text and self.get_default(old_table) != self.get_default(new_table):
            text = PENDING
        if text == PENDING and has_complete_maxima(OUT_OF_SETTING.get_values(new_table), new_table.cells):
            text = self.get_stored_text(self.first_choice)
        return {self.key: text}


class _MaxScoreSetting(PerColumnSetting):
    """The maximum score of each subject."""

    @override
    def get_edit_settings(self, table: TableData, texts: Mapping[int, str]) -> SettingValues:
        """Return the maxima, with the `PENDING` settings resolved if `texts` completes them.

        The first maximum makes an unchosen scale `PENDING`. Clearing all maxima resets the settings that need them.
        """
        edited = super().get_edit_settings(table, texts)
        old_maxima = self.get_values(table)
        new_maxima = self.get_values(table.with_settings(edited))
        settings = {key: table.settings.get(key, "") for key in (SCALE_SETTING.key, DEFAULT_WEIGHTS.key)}
        if not any(new_maxima):
            scale = "" if settings[SCALE_SETTING.key] in ("percent", PENDING) else settings[SCALE_SETTING.key]
            return {**edited, SCALE_SETTING.key: scale, DEFAULT_WEIGHTS.key: ""}
        if not any(old_maxima):
            settings = {SCALE_SETTING.key: settings[SCALE_SETTING.key] or PENDING, DEFAULT_WEIGHTS.key: ""}
        if has_complete_maxima(new_maxima, table.cells) and not has_complete_maxima(old_maxima, table.cells):
            resolved = {SCALE_SETTING.key: self.implied_settings[SCALE_SETTING.key], DEFAULT_WEIGHTS.key: "points"}
            settings = {key: resolved[key] if text == PENDING else text for key, text in settings.items()}
        return {**edited, **settings}


def describe_excess(maximum_text: str, score_text: str) -> str:
    """Return a sentence if the score exceeds a positive maximum, and otherwise an empty string."""
    maximum = parse_typed_number(maximum_text)
    score = parse_typed_number(score_text)
    if maximum and score and 0 < Fraction(maximum[0], 10 ** maximum[1]) < Fraction(score[0], 10 ** score[1]):
        return f"{score_text} is above the maximum of {maximum_text}."
    return ""


DEFAULT_WEIGHTS: ChoiceSetting = _MaximaDependentSetting(
    key="default_weights",
    label="Default weights",
    description="The weights that apply while none are given: equal, or in proportion to the points possible.",
    choices={"equal": "equal", "points": "by points"},
    has_cli_option=False,
    is_in_toolbar=lambda _: False,
)
SCALE_SETTING: ChoiceSetting = _MaximaDependentSetting(
    key="scale",
    label="Scale",
    description=(
        "How to compare scores in different subjects: as they are, as percentages of each subject's maximum, "
        "or over each subject's range, from 0 for its worst score to 100 for its best."
    ),
    choices={"raw": "raw points", "percent": "percentages", "range": "range"},
    get_default_override=_get_default_scale,
    implied_settings={DEFAULT_WEIGHTS.key: ""},
)
OUT_OF_SETTING: PerColumnSetting = _MaxScoreSetting(
    key="out_of",
    label="Out of",
    description=(
        "Each subject's maximum score, to compare percentages: 8 out of 10 then equals 80 out of 100. "
        "A maximum of 0 marks extra credit."
    ),
    example="10,100",
    implied_settings={SCALE_SETTING.key: "percent", DEFAULT_WEIGHTS.key: ""},
    get_suggestion=_suggest_percent_scale,
    validate_text=parse_max_score,
    describe_conflict=describe_excess,
    prefers_file_value=True,
    is_inline=True,
)
LOWER_IS_BETTER_SETTING = ColumnSetSetting(
    key="lower_is_better",
    label="Lower is better",
    description="The subjects in which the lowest number is the best, as with times, or marks from 1 to 6.",
    example="COLUMNS",
    is_inline=True,
)


class ScorePoints(NamedTuple):
    """The points that a category sums, as integer multiples of `earned_unit` and `possible_unit`."""

    earned: Array  # by student and subject
    possible: Array  # by subject
    earned_unit: Fraction
    possible_unit: Fraction


def scale_scores(matrix: ScaledMatrix, scale: str, max_bits: int = MAX_FACTOR_BITS) -> tuple[Array, Fraction]:
    """Convert each subject to `scale`, and return the scores as integer multiples of a unit, with that unit.

    The value of a blank cell is undefined. `max_bits` limits the size of the common denominator.
    """
    is_lower_better = LOWER_IS_BETTER_SETTING.get_mask(matrix.table)
    if scale == "raw":
        scores = matrix.values
        if is_lower_better.any():
            signs = np.where(is_lower_better, -1, 1).astype(np.int8)
            scores = scores.astype(select_integer_dtype(2 * compute_max_abs(scores))) * signs
        return scores, Fraction(1, 10**matrix.scale)
    if scale == "range":
        offsets, spans = _compute_column_ranges(matrix)
    else:
        offsets = [0] * matrix.column_count
        spans = _get_max_scores(matrix)
    return _convert_to_percentages(matrix, offsets, spans, is_lower_better, max_bits)


def compute_points(matrix: ScaledMatrix, scale: str) -> ScorePoints:
    """Return the points earned and possible.

    On the percent scale these are the table's points. On the others each scaled score is out of 1, which gives a mean.
    """
    if scale != "percent":
        scores, unit = scale_scores(matrix, scale)
        return ScorePoints(scores, np.ones(matrix.column_count, np.int64), unit, Fraction(1))
    maxima = _get_max_scores(matrix)
    is_lower_better = LOWER_IS_BETTER_SETTING.get_mask(matrix.table)
    denominator = math.lcm(*(maximum.denominator for maximum in maxima))
    integer_maxima = [int(maximum * denominator) for maximum in maxima]
    # The dtype holds a maximum minus a value.
    dtype = select_integer_dtype((compute_max_abs(matrix.values) + 1) * denominator + max(integer_maxima))
    earned = matrix.values.astype(dtype) * denominator
    possible = np.array(integer_maxima, dtype)
    earned[:, is_lower_better] = possible[is_lower_better] - earned[:, is_lower_better]
    unit = Fraction(1, denominator * 10**matrix.scale)
    return ScorePoints(earned, possible, unit, unit)


def find_extremes(matrix: ScaledMatrix) -> tuple[list[int], list[int]]:
    """Return each subject's minimum and maximum non-blank score. The two are equal for a subject with none."""
    values = matrix.values
    is_present = True if matrix.blank_mask is None else ~matrix.blank_mask
    minima = values.min(axis=0, where=is_present, initial=values.max()).tolist()
    maxima = values.max(axis=0, where=is_present, initial=values.min()).tolist()
    return list(map(min, minima, maxima, strict=True)), maxima


def _compute_column_ranges(matrix: ScaledMatrix) -> tuple[list[int], list[Fraction]]:
    """Return each subject's minimum score, and the distance from it to the maximum score."""
    minima, maxima = find_extremes(matrix)
    return minima, [Fraction(maximum - minimum) for minimum, maximum in zip(minima, maxima, strict=True)]


def _get_max_scores(matrix: ScaledMatrix) -> list[Fraction]:
    """Return the maxima in the unit of `matrix.values`. A subject with no counted score needs none, and gets 1."""
    is_unused = np.zeros(matrix.column_count, bool) if matrix.blank_mask is None else matrix.blank_mask.all(axis=0)
    maxima = [
        Fraction(1) if is_unused[column] else parse_max_score(text, matrix.get_column_name(column))
        for column, text in enumerate(OUT_OF_SETTING.get_values(matrix.table))
    ]
    if not all(maxima) and not get_extra_credit_mask(matrix.table).any():
        raise _build_max_score_error("0", matrix.get_column_name(maxima.index(Fraction(0))))
    return [maximum * 10**matrix.scale for maximum in maxima]


def _convert_to_percentages(
    matrix: ScaledMatrix, offsets: list[int], spans: list[Fraction], is_lower_better: Array, max_bits: int
) -> tuple[Array, Fraction]:
    """Return 100 · (value − offset) / span as integers and their unit. The ratio is 0 where the span is 0."""
    values = matrix.values
    subjects_noun = matrix.get_noun(COLUMNS).plural
    denominator = 1
    for span in set(spans) - {0}:
        denominator = math.lcm(denominator, span.numerator)
        if denominator.bit_length() > max_bits:
            raise InputError(
                f"The {subjects_noun} have too many different maxima or ranges to compare exactly: their common "
                f"multiple is past the limit of 10^{max_bits * 3 // 10}. Set Scale to raw points, or use fewer "
                f"{subjects_noun}.",
                code="scale-denominator-too-large",
                fields={"max_bits": max_bits},
            )
    factors = [int(denominator / span) if span else 0 for span in spans]
    # The dtype holds (value − offset) · factor; `denominator` minus that; and the difference of any two results.
    dtype = select_integer_dtype(2 * (2 * max(1, compute_max_abs(values)) * max(1, *factors) + denominator))
    scores = (values.astype(dtype) - np.array(offsets, dtype)) * np.array(factors, dtype)
    scores[:, is_lower_better] = denominator - scores[:, is_lower_better]
    return scores, Fraction(100, denominator)


def impute_row_means(matrix: ScaledMatrix, scores: Array, unit: Fraction, blank_mask: Array) -> tuple[Array, Fraction]:
    """Replace the scores in `blank_mask` with the mean of the rest of their row. Return the new scores and unit."""
    score_counts = (~blank_mask).sum(axis=1)
    denominator = math.lcm(*np.unique(score_counts[blank_mask.any(axis=1)]).tolist())
    if denominator.bit_length() > MAX_FACTOR_BITS:
        raise InputError(
            f"The {matrix.get_noun(ROWS).plural} have too many different numbers of scores to average exactly: "
            "their common multiple is past the limit of 10^180. Fill in some of the missing scores.",
            code="mean-denominator-too-large",
            fields={"max_bits": MAX_FACTOR_BITS},
        )
    # The dtype holds a row's sum times `denominator`, which is more than any difference.
    dtype = select_integer_dtype(2 * scores.shape[1] * max(1, compute_max_abs(scores)) * denominator)
    scores = scores.astype(dtype) * ~blank_mask * denominator
    means = scores.sum(axis=1, dtype=scores.dtype) // score_counts.astype(scores.dtype)
    return np.where(blank_mask, means[:, None], scores), unit / denominator


def find_excess_scores(matrix: ScaledMatrix) -> Array:
    """Return a mask of the scores that are above their subject's maximum. Extra credit has no maximum."""
    is_excess = np.zeros(matrix.values.shape, bool)
    if OUT_OF_SETTING.key not in matrix.table.settings:
        return is_excess
    top_scores = matrix.values.max(axis=0).tolist()
    for column, maximum in enumerate(map(parse_typed_number, OUT_OF_SETTING.get_values(matrix.table))):
        if maximum is None or maximum[0] <= 0:
            continue
        digits, decimal_places = maximum
        limit = digits * 10**matrix.scale // 10**decimal_places
        if limit < top_scores[column]:
            is_excess[:, column] = matrix.values[:, column] > limit
    return is_excess


def describe_scale(matrix: ScaledMatrix, scale: str) -> str:
    """Return sentences that state how scores count on `scale`, and in which subjects lower is better."""
    subject_noun = matrix.get_noun(COLUMNS)
    maxima = list(filter(None, OUT_OF_SETTING.get_values(matrix.table)))
    text = {
        "raw": "Scores count as raw points.",
        "percent": f"Scores count as percentages, out of {format_list(maxima[:12], len(maxima), 12)}.",
        "range": f"Each {subject_noun}'s scores are rescaled, from 0 for its worst to 100 for its best.",
    }[scale]
    if has_categories(matrix.table):
        if scale == "percent":
            text = "A category's score is its points earned, as a percentage of its points possible."
        else:
            text += f" A category's score is the mean of its {subject_noun.plural}."
    if columns := np.flatnonzero(LOWER_IS_BETTER_SETTING.get_mask(matrix.table)).tolist():
        names = [matrix.get_column_name(column) for column in columns[:8]]
        text += f" Lower is better in {format_list(names, len(columns), 8)}."
        if scale == "raw":
            text += " Those points are subtracted."
    return text
