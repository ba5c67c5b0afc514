"""Parsing of scores: numbers, fractions such as `17/20`, excused work, and grades written as letters or words."""

import re
from collections import Counter
from typing import override

import numpy as np

from engine.importing.inference.column_rules import is_metadata_header
from engine.importing.inference.context import RuleContext, ShapeWarning
from engine.importing.inference.thresholds import EDGE_COLUMN_COUNT
from engine.importing.options import ImportOptions, ProblemOption, join_option_list, split_option_list
from engine.importing.sheet import Sheet
from engine.importing.values.base import (
    KIND_MISSING,
    KIND_TEXT,
    KIND_VALUE,
    LETTER_GRADE_PATTERN,
    CellClassifier,
    CellItem,
    is_value_text,
    sample_evenly,
)
from engine.importing.values.numbers import NumberCellParser, NumberClassifier, estimate_number
from engine.importing.vocabulary import is_spelling_of, match_keywords
from engine.problems.weights.thresholds import GRADE_SAMPLE_ROW_COUNT, MAX_DISTINCT_GRADES
from engine.table.cells import TEXT_CODE, Array, BlankReason, Cells, format_decimal, parse_typed_number
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_list, quote_text

GRADES_OPTION = ProblemOption(
    key="grades",
    metavar="A=4,B=3",
    cli_help="scores: what letter grades are worth",
    form_label="What each grade is worth",
    is_number_map=True,
)
NOT_ASSIGNED = "not assigned"
_EXCUSED_WORDS = ("ex", "excused", NOT_ASSIGNED)
_SCORE_WITH_MAX_PATTERN = re.compile(r"(-?\d[\d.,]*|--?) ?/ ?(\d[\d.,]*)")

_LETTER_POINTS = {"S": 5, "A": 4, "AB": 3.5, "B": 3, "BC": 2.5, "C": 2, "CD": 1.5, "D": 1}  # other letters are 0
_SIGN_POINTS = {"+": 0.3, "*": 0.3, "-": -0.3}
_WORD_POINTS = {"excellent": 5, "very_good": 4.5, "good": 4, "fair": 3, "sufficient": 2.5, "poor": 2, "failed": 1}


def normalize_grade(text: str) -> str:
    """Return `text` in upper case, without spaces and with an ASCII minus sign."""
    return text.replace("−", "-").replace(" ", "").upper()


def parse_grade_scale(option: str) -> dict[str, str]:
    """Parse an `option` such as `A=4,B=3` into a map from each normalized grade to its decimal text."""
    grades = {}
    for item in split_option_list(option):
        letter, _, value_text = item.rpartition("=")
        if not letter.strip() or (number := parse_typed_number(value_text)) is None:
            raise InputError(
                f"{quote_text(item)} should be a grade and its number, such as A=4.",
                code="invalid-grade-scale",
                fields={"item": item},
            )
        grades[normalize_grade(letter)] = format_decimal(*number)
    return grades


class _ScoreCellClassifier(NumberClassifier):
    """A number classifier that also accepts fractions, excused work and the grades in `grades`."""

    def __init__(self, cells: Cells, grades: dict[str, str], progress: ProgressCallback) -> None:
        super().__init__(cells, progress)
        self._grades = grades

    @override
    def classify_text(self, text: str) -> int:
        if normalize_grade(text) in self._grades:
            return KIND_VALUE
        return KIND_MISSING if text.lower() in _EXCUSED_WORDS else super().classify_text(_strip_max_score(text))

    @override
    def estimate_value(self, text: str) -> float:
        return estimate_number(self._grades.get(normalize_grade(text)) or _strip_max_score(text))


def _strip_max_score(text: str) -> str:
    """Return the numerator of a score such as `17/20`, or `text` unchanged."""
    return match[1] if "/" in text and (match := _SCORE_WITH_MAX_PATTERN.fullmatch(text)) else text


def find_used_words(raw_cells: Cells) -> list[int]:
    """Return the indexes in `raw_cells.strings` that a text cell refers to."""
    if not raw_cells.strings or not (is_text := raw_cells.is_text).any():
        return []
    used_indexes: list[int] = np.flatnonzero(np.bincount(raw_cells.digits[is_text])).tolist()
    return used_indexes


class ScoreCellParser(NumberCellParser):
    """The cell parser for gradebooks."""

    allows_mixed_units = True
    source_reasons = (NOT_ASSIGNED,)

    @override
    def create_classifier(self, cells: Cells, options: ImportOptions, progress: ProgressCallback) -> CellClassifier:
        return _ScoreCellClassifier(
            self.strip_sheet_units(cells), parse_grade_scale(options.get_value(GRADES_OPTION.key)), progress
        )

    @override
    def parse_item(self, text: str) -> CellItem:
        return BlankReason(text) if text.lower() in _EXCUSED_WORDS else super().parse_item(text)

    @override
    def describe_invalid_text(self, text: str) -> str:
        if _SCORE_WITH_MAX_PATTERN.fullmatch(text):
            return "has a maximum of its own. Enter it as points out of the same maximum as the rest of its column"
        return super().describe_invalid_text(text)

    @override
    def parse_cells(
        self,
        raw_cells: Cells,
        sheet: Sheet,
        options: ImportOptions,
        diagnostics: list[Diagnostic],
        progress: ProgressCallback,
    ) -> Cells:
        """Parse scores. Excused cells become annotated blanks, and scores with a different maximum remain text."""
        excused_indexes = [
            string_index
            for string_index in find_used_words(raw_cells)
            if raw_cells.strings[string_index].strip().lower() in _EXCUSED_WORDS
        ]
        is_excused = (
            raw_cells.is_text & np.isin(raw_cells.digits, excused_indexes)
            if excused_indexes
            else np.zeros(raw_cells.shape, bool)
        )
        is_incomparable = _find_incomparable_cells(raw_cells)
        is_verbatim = is_excused | is_incomparable
        if not is_verbatim.any():
            return self._parse_scores(raw_cells, sheet, options, diagnostics, progress)
        cells = self._parse_scores(
            raw_cells.with_block(is_verbatim, Cells.create_blank(1, 1)[0]), sheet, options, diagnostics, progress
        )
        string_indexes, inverse = np.unique(raw_cells.digits[is_verbatim], return_inverse=True)
        items = [
            BlankReason(raw_cells.strings[string_index].strip())
            if string_index in excused_indexes
            else raw_cells.strings[string_index]
            for string_index in string_indexes.tolist()
        ]
        return cells.with_block(is_verbatim, Cells.from_items(items)[inverse])

    def _parse_scores(
        self,
        raw_cells: Cells,
        sheet: Sheet,
        options: ImportOptions,
        diagnostics: list[Diagnostic],
        progress: ProgressCallback,
    ) -> Cells:
        """Parse numbers, the numerators of fractions, and the grades that the option `grades` defines."""
        grades = parse_grade_scale(options.get_value(GRADES_OPTION.key))
        used_indexes = find_used_words(raw_cells)
        numerators = {
            string_index: score
            for string_index in used_indexes
            if (score := _strip_max_score(raw_cells.strings[string_index])) != raw_cells.strings[string_index]
        }
        grade_values = {
            string_index: grades[key]
            for string_index in used_indexes
            if grades and (key := normalize_grade(raw_cells.strings[string_index])) in grades
        }
        if numerators:
            string_index, score = next(iter(numerators.items()))
            diagnostics.append(
                Diagnostic(
                    f"Scores were read without their maximum: "
                    f"{quote_text(raw_cells.strings[string_index])} is {score}.",
                    code="scores-with-maximum",
                    fields={"text": raw_cells.strings[string_index], "score": score},
                )
            )
        if numerators or grade_values:
            raw_cells = Cells(
                raw_cells.digits,
                raw_cells.decimal_places,
                [numerators.get(string_index, text) for string_index, text in enumerate(raw_cells.strings)],
            )
        if not grade_values:
            return super().parse_cells(raw_cells, sheet, options, diagnostics, progress)
        # Grade values are not from the file, so they must not affect the detection of its decimal separator.
        diagnostics.append(
            Diagnostic(
                f"Grades count as {options.get_value(GRADES_OPTION.key).replace(',', ', ')}.",
                code="grade-scale",
                fields={"grades": options.get_value(GRADES_OPTION.key)},
            )
        )
        is_grade = raw_cells.is_text & np.isin(raw_cells.digits, list(grade_values))
        numbers = super().parse_cells(
            raw_cells.with_block(is_grade, Cells.create_blank(1, 1)[0]), sheet, options, diagnostics, progress
        )
        grade_cells = Cells.from_items([parse_typed_number(text) for text in grade_values.values()])
        return numbers.with_block(
            is_grade, grade_cells[np.searchsorted(list(grade_values), raw_cells.digits[is_grade])]
        )


def find_column_maxima(raw_cells: Cells) -> dict[int, str]:
    """Return the most frequent denominator of each column that has cells such as `17/20`."""
    matches = {
        string_index: match
        for string_index in find_used_words(raw_cells)
        if (match := _SCORE_WITH_MAX_PATTERN.fullmatch(raw_cells.strings[string_index]))
    }
    maxima = {}
    if not matches:
        return {}
    for column in range(raw_cells.shape[1]):
        counts = Counter[float]()
        spellings = dict[float, str]()
        is_text = raw_cells.decimal_places[:, column] == TEXT_CODE
        for string_index, count in Counter(raw_cells.digits[is_text, column].tolist()).items():
            if match := matches.get(string_index):
                denominator = estimate_number(match[2])
                counts[denominator] += count if match[1].strip("-") else 0  # `-/20` is no score
                spellings.setdefault(denominator, match[2])
        if counts:
            maxima[column] = spellings[counts.most_common(1)[0][0]]
    return maxima


def _find_incomparable_cells(raw_cells: Cells) -> Array:
    """Return a mask of the scores whose denominator is not their column's maximum, such as `9/10` among `15/20`."""
    denominators = {
        string_index: estimate_number(match[2])
        for string_index in find_used_words(raw_cells)
        if (match := _SCORE_WITH_MAX_PATTERN.fullmatch(raw_cells.strings[string_index])) and match[1].strip("-")
    }
    mask = np.zeros(raw_cells.shape, bool)
    if len(set(denominators.values())) <= 1:
        return mask
    for column, text in find_column_maxima(raw_cells).items():
        maximum = estimate_number(text)
        string_indexes = [string_index for string_index, denominator in denominators.items() if denominator != maximum]
        mask[:, column] = (raw_cells.decimal_places[:, column] == TEXT_CODE) & np.isin(
            raw_cells.digits[:, column], string_indexes
        )
    return mask


SCORE_PARSER = ScoreCellParser()


def _get_default_grade_points(grade: str) -> float | None:
    """Return the conventional value of `grade`, or None if it is not a known grade."""
    if LETTER_GRADE_PATTERN.fullmatch(grade):
        key = normalize_grade(grade)
        return _LETTER_POINTS.get(key.rstrip("+*-"), 0) + _SIGN_POINTS.get(key[1:], 0)
    return next((points for key, points in _WORD_POINTS.items() if is_spelling_of(grade, f"cell_{key}")), None)


def find_letter_grades(context: RuleContext, options: ImportOptions, ignored_columns: list[int]) -> ShapeWarning | None:
    """Return a warning if the scores are grades that need numeric values.

    A single column of grades beside numbers is a class or a final grade. Several such columns are the scores.
    Grades in `ignored_columns` do not count.
    """
    layout = context.layout
    cells = context.layout.sheet.cells
    if options.get_value(GRADES_OPTION.key) or not cells.strings:
        return None
    rows = context.classifier.sample_rows(np.arange(cells.shape[ROWS]))
    sampled_columns = sample_evenly(
        layout.columns if options.columns else np.setdiff1d(np.arange(cells.shape[COLUMNS]), ignored_columns),
        EDGE_COLUMN_COUNT,
    ).tolist()
    texts_by_column = {
        column: cells[rows[context.classifier.classify_cells((rows, column)) == KIND_TEXT], column].to_texts()
        for column in sampled_columns
    }
    recurring_texts = set() if len(layout.columns) else _find_recurring_words(texts_by_column)

    def is_grade(text: str) -> bool:
        return text in recurring_texts or _get_default_grade_points(text) is not None

    def is_grade_column(column: int) -> bool:
        texts = [text for text in cells[rows, column].to_texts() if text] if texts_by_column[column] else []
        return 2 * sum(map(is_grade, texts)) > max(2, len(texts)) and "fact" not in match_keywords(texts[0]).exact

    grade_columns = list(filter(is_grade_column, sampled_columns))
    numeric_columns = [
        column
        for column in context.headers
        if column not in grade_columns and not _is_total_or_metadata(context.headers[column])
    ]
    if len(grade_columns) < (2 if numeric_columns else 1) or len(grade_columns) <= len(numeric_columns) / 2:
        return None
    grades = sorted(filter(is_grade, set(cells[:GRADE_SAMPLE_ROW_COUNT, grade_columns].to_texts())))
    message, action = _build_grades_suggestion(grades)
    actions = [action]
    if numeric_columns and not options.columns:
        actions.append(SuggestedAction("Use only the numbers", layout.to_selection_option(COLUMNS)))
    return ShapeWarning(
        message,
        actions,
        is_blocking=len(grade_columns) > len(numeric_columns),
        code="grades-need-values",
        fields={"grades": grades[:1] + [grade for grade in grades if _get_default_grade_points(grade) is None][:6]},
    )


def _is_total_or_metadata(header: str) -> bool:
    """Return whether `header` is a keyword such as `Points` or `ID`, and not a subject such as `Essay points`."""
    return bool(match_keywords(header).exact) or is_metadata_header(header)


def _build_grades_suggestion(grades: list[str]) -> tuple[str, SuggestedAction]:
    """Return the warning text for `grades`, and an action that assigns their default values."""
    points = {}
    for grade in grades:
        key = normalize_grade(grade) if LETTER_GRADE_PATTERN.fullmatch(grade) else grade
        points[key] = _get_default_grade_points(grade) or 0
    option_value = join_option_list(
        f"{grade}={points[grade]:g}" for grade in sorted(points, key=lambda grade: -points[grade])
    )
    if LETTER_GRADE_PATTERN.fullmatch(grades[0]):
        noun = "letters"
        message = f"Letter grades such as {quote_text(grades[0])} need a number each, such as A = 4."
    else:
        noun = "words"
        message = f"Grades such as {quote_text(grades[0])} need a number each."
    if unknown_grades := [quote_text(grade) for grade in grades if _get_default_grade_points(grade) is None]:
        message += f" The offer has 0 for {format_list(unknown_grades)}: put in your own numbers."
    return message, SuggestedAction(f"Give the {noun} values", {GRADES_OPTION.key: option_value})


def _find_recurring_words(texts_by_column: dict[int, list[str]]) -> set[str]:
    """Return the grade scale of a table without numbers, or an empty set.

    A few texts that recur in several columns are grades in any language, unless they are values such as votes.
    """
    columns = [set(texts[1:]) for texts in texts_by_column.values()]
    shared_texts = {
        text
        for index, column in enumerate(columns)
        for earlier_column in columns[:index]
        for text in column & earlier_column
    }
    scale = set[str]().union(*(column for column in columns if 2 * len(column & shared_texts) >= len(column)))
    return scale if 1 < len(scale) <= MAX_DISTINCT_GRADES and not any(map(is_value_text, scale)) else set()
