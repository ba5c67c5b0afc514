"""Checks that a table identifies its no votes, which a rule based on the members who vote requires."""

import numpy as np

from engine.domain.settings import SettingError
from engine.domain.solution import ScaledMatrix
from engine.importing.options import OPTION_NONE
from engine.problems.council.solver import count_yes_votes
from engine.problems.council.vote_status import ABSENT, ABSTAINED, OTHER_REASON
from engine.problems.council.voting_rule import ABSOLUTE_KEYWORD, MAJORITY_KEYWORD, VOTES_NEEDED_SETTING, VotingRule
from engine.table.cells import ANNOTATED_BLANK, Array, Cells
from engine.utils.text import format_count, format_count_of_total, format_list, quote_text

MAX_LISTED_VALUES = 8


def check_unknown_votes(matrix: ScaledMatrix) -> None:
    """Raise `SettingError` if `matrix` still contains values that the import retained because they may mean no."""
    if unknown_values := _find_unknown_values(matrix.table.cells):
        value_list = format_list(list(map(quote_text, unknown_values)), max_items=MAX_LISTED_VALUES)
        error = SettingError(
            VOTES_NEEDED_SETTING,
            f"Which vote means no? The table holds {value_list}. "
            "Replace those cells, import it again and say which, or choose a rule that counts only the yes votes.",
            code="unknown-no-vote",
            fields={"values": unknown_values[:MAX_LISTED_VALUES]},
        )
        error.cli_hint = f"Name it with --no, or give --no {OPTION_NONE} or --votes-needed {ABSOLUTE_KEYWORD}."
        raise error


def check_blank_votes(matrix: ScaledMatrix, rule: VotingRule, yes_counts: Array) -> None:
    """Raise `SettingError` if counting blanks as no would change a verdict, unless the user chose `rule`.

    `matrix` must contain no explicit no votes.
    """
    if matrix.table.settings.get(VOTES_NEEDED_SETTING.key):
        return
    blank_counts = count_yes_votes(matrix.table.cells.is_blank)
    is_changed = (yes_counts > 0) & (yes_counts < rule.compute_required_votes(blank_counts))
    if changed_count := int(np.count_nonzero(is_changed)):
        blank_count = int(blank_counts.sum())
        error = SettingError(
            VOTES_NEEDED_SETTING,
            f"Does a blank mean no? No vote was read as no, and the table has {format_count(blank_count, 'blank cell')}"
            f". That decides {format_count_of_total(changed_count, matrix.column_count, 'verdict')}. "
            "If it does, choose a majority of all seats; if a blank is an absence, a majority of those voting.",
            code="ambiguous-blank-votes",
            fields={"blank_count": blank_count, "changed_count": changed_count},
        )
        error.cli_hint = f"Give --votes-needed {ABSOLUTE_KEYWORD} or --votes-needed {MAJORITY_KEYWORD}."
        raise error


def _find_unknown_values(cells: Cells) -> list[str]:
    """Return the distinct blank reasons in `cells` other than the three standard ones."""
    string_indices = np.unique(cells.digits[cells.decimal_places == ANNOTATED_BLANK]).tolist()
    reasons = (cells.strings[index] for index in string_indices)
    return list(dict.fromkeys(reason for reason in reasons if reason not in (ABSENT, ABSTAINED, OTHER_REASON)))
