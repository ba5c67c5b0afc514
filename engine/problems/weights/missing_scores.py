"""Classifies blank cells as uncounted or missing, and determines which students that leaves unranked."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from engine.domain.settings import ChoiceSetting, SettingError
from engine.domain.solution import ScaledMatrix
from engine.problems.weights.scaling import get_extra_credit_mask
from engine.table.cells import ANNOTATED_BLANK, Array, get_blank_mask
from engine.table.data import ROWS, TableData
from engine.utils.errors import InputError
from engine.utils.text import format_count, format_list, quote_text

MISSING_SCORES_CLI_HINT = "Use --missing drop to leave those students out, or --missing zero to count blanks as 0."
MAX_LISTED_STUDENTS = 6  # names in a message

MISSING_SCORES_SETTING = ChoiceSetting(
    key="missing_scores",
    label="Missing scores",
    description="What a blank cell counts as.",
    choices={"ask": "must be filled", "own": "own average", "zero": "count as 0", "drop": "leave the row out"},
    has_cli_option=False,  # `--missing` sets it
    is_in_toolbar=lambda table: "missing_scores" in table.settings or _has_missing_scores(table),
)


class UnrankedReason(StrEnum):
    """Why a student is excluded from the results. The values are phrases for messages."""

    MISSING_SCORE = "a missing score"
    NO_SCORE = "no score that counts"
    NO_WEIGHT = "no weight on any score that counts"


class MissingScoreMasks(NamedTuple):
    """The classification of a table's rows and cells. A mask covers `retained_rows`, and is None if it is all False."""

    retained_rows: Array
    unranked: dict[UnrankedReason, Array]  # the indices of the other rows
    uncounted: Array | None = None
    missing: Array | None = None  # uncounted in the mode "own", and otherwise counted as the worst score


def _has_missing_scores(table: TableData) -> bool:
    return bool(table.cells.decimal_places.min(initial=0) < 0 and find_missing_scores(table).any())


def find_missing_scores(table: TableData) -> Array:
    """Return a mask of the cells to which `MISSING_SCORES_SETTING` applies.

    They are the blanks without a reason, except in extra credit and in a row or a column that has no score at all.
    """
    has_score = ~get_blank_mask(table.cells.decimal_places)
    is_missing: Array = table.cells.is_blank & has_score.any(axis=1, keepdims=True)
    is_missing &= has_score.any(axis=0) & ~get_extra_credit_mask(table)
    return is_missing


def resolve_missing_scores(matrix: ScaledMatrix, ignored_columns: Sequence[int] = ()) -> MissingScoreMasks:
    """Classify the rows and cells of `matrix`. Every cell in `ignored_columns` is uncounted.

    Raises:
        InputError: A score is missing in the mode "ask", or no student remains.
    """
    table = matrix.table
    mode = MISSING_SCORES_SETTING.get_value(table)
    if matrix.blank_mask is None and not ignored_columns:
        return MissingScoreMasks(np.arange(matrix.row_count), {})
    is_blank = get_blank_mask(table.cells.decimal_places)
    is_missing = find_missing_scores(table)
    is_extra_credit = get_extra_credit_mask(table)
    is_unused_column = is_blank.all(axis=0)
    is_unused_column[list(ignored_columns)] = True
    has_no_score = (is_blank | is_unused_column).all(axis=1)
    is_missing &= ~is_unused_column & ~has_no_score[:, None]
    if mode == "ask" and is_missing.any():
        raise _build_missing_score_error(matrix, *divmod(int(is_missing.argmax()), matrix.column_count))
    is_uncounted = (table.cells.decimal_places == ANNOTATED_BLANK) | is_unused_column | (is_missing & (mode == "own"))
    is_dropped_row = is_missing.any(axis=1) & (mode == "drop")
    is_empty_row = (has_no_score | (is_uncounted | is_extra_credit).all(axis=1)) & ~is_dropped_row
    retained_rows = np.flatnonzero(~is_dropped_row & ~is_empty_row)
    if not len(retained_rows):
        raise InputError(
            f"Every {matrix.get_noun(ROWS)} has a missing score or none that counts, so nobody would be left.",
            code="no-ranked-students",
            fields={"row_count": matrix.row_count, "mode": mode},
        )
    unranked = {
        UnrankedReason.MISSING_SCORE: np.flatnonzero(is_dropped_row),
        UnrankedReason.NO_SCORE: np.flatnonzero(is_empty_row),
    }
    return MissingScoreMasks(
        retained_rows,
        unranked,
        get_nonempty_mask(is_uncounted[retained_rows]),
        get_nonempty_mask(is_missing[retained_rows]),
    )


def get_nonempty_mask(mask: Array) -> Array | None:
    """Return `mask`, or None if it is all False."""
    return mask if mask.any() else None


def describe_unranked(matrix: ScaledMatrix, reason: UnrankedReason, rows: Array) -> str:
    """Return a sentence that names the students in `rows` as unranked for `reason`."""
    noun = matrix.get_noun(ROWS)
    names = [matrix.get_row_name(row) for row in rows[:MAX_LISTED_STUDENTS].tolist()]
    if reason is UnrankedReason.MISSING_SCORE:
        return describe_excluded_rows(noun, len(rows), reason, names)
    verb = "is" if len(rows) == 1 else "are"
    names_text = format_list(list(map(quote_text, names)), len(rows))
    return f"{format_count(len(rows), noun)} {verb} unranked, with {reason}: {names_text}."


def describe_excluded_rows(noun: str, count: int, reason: str, names: Sequence[str]) -> str:
    """Return a sentence stating that `count` rows were excluded for `reason`. `names` are the first of them."""
    return f"Left out {format_count(count, noun)} with {reason}: {format_list(list(map(quote_text, names)), count)}."


def _build_missing_score_error(matrix: ScaledMatrix, row: int, column: int) -> SettingError:
    error = SettingError(
        MISSING_SCORES_SETTING,
        f"{matrix.schema.describe_cell(matrix.table, row, column)}: the score is missing.",
        code="missing-score",
        fields={"row": row, "column": column},
    )
    error.cli_hint = MISSING_SCORES_CLI_HINT
    return error
