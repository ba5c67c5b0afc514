"""The voting rule setting: parsing and formatting it, and computing the yes votes that a rule requires."""

import math
import re
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engine.domain.settings import SettingError, TextSetting
from engine.domain.solution import ScaledMatrix
from engine.table.cells import Array, parse_typed_number
from engine.table.data import ROWS, TableData
from engine.utils.text import Noun, format_count, quote_text

CONTEST = "contest"
MAJORITY_KEYWORD = "majority"
ABSOLUTE_KEYWORD = "absolute"
VOTING_KEYWORD = "voting"
DEFAULT_RULES = {"council": CONTEST, "ordinances": MAJORITY_KEYWORD}  # by question key
VOTES_NEEDED_SETTING = TextSetting(
    key="votes_needed",
    label="Votes needed",
    description=(
        "The yes votes that it takes to pass: majority (more yes than no), absolute (more than half of all seats), "
        "a share of those voting such as 2/3 voting, a share of all seats such as 2/3 or 60%, a count, or "
        "contest (half of all seats, rounded down). The default is contest by chair, and majority by ordinance."
    ),
    example="RULE",
    get_default=lambda _: "",  # the default depends on the question
)
MAX_YES_TO_NO_RATIO = 10**9  # multiplied by the cell count of the largest table, this is below UNREACHABLE_VOTES
# The required votes of an ordinance that cannot pass. It still fits int64 after adding or subtracting any count.
UNREACHABLE_VOTES = 1 << 62
_FRACTION_PATTERN = re.compile(r"(-?\d{1,30}) */ *(\d{1,30})")
_PERCENT_SIGNS = ("%", "％")


class VotingRuleKind(Enum):
    """The type of a rule. The `*_VOTING` types count only the members who vote yes or no."""

    CONTEST = auto()
    MAJORITY_VOTING = auto()
    MAJORITY_OF_SEATS = auto()
    FRACTION_VOTING = auto()
    FRACTION_OF_SEATS = auto()
    FIXED_COUNT = auto()


class VotingRule(NamedTuple):
    """A validated rule for a council of a specific size."""

    kind: VotingRuleKind
    description: str  # completes the phrase "An ordinance needs ..."
    fixed_threshold: int | None = None  # the required yes votes; None if they depend on the no votes
    required_fraction: Fraction = Fraction(0)  # of the yes and no votes, for FRACTION_VOTING

    def compute_required_votes(self, no_counts: Array) -> Array:
        """Compute the minimum yes votes that pass an ordinance, for each of `no_counts`."""
        if self.fixed_threshold is not None:
            return np.full(no_counts.shape, self.fixed_threshold, np.int64)
        unique_counts, indices = np.unique(no_counts, return_inverse=True)
        thresholds = np.array([self._compute_threshold(count) for count in unique_counts.tolist()], np.int64)
        return thresholds[indices].reshape(no_counts.shape)

    def compute_required(self, voter_counts: Array) -> Array:
        """Compute the minimum yes votes that pass an ordinance, for each total of yes and no in `voter_counts`."""
        if self.fixed_threshold is not None:
            return np.full(voter_counts.shape, self.fixed_threshold, np.int64)
        if self.kind is VotingRuleKind.MAJORITY_VOTING:
            majorities: Array = voter_counts // 2 + 1
            return majorities
        unique_counts, indices = np.unique(voter_counts, return_inverse=True)
        thresholds = [max(1, math.ceil(self.required_fraction * count)) for count in unique_counts.tolist()]
        return np.array(thresholds, np.int64).take(indices)

    def _compute_threshold(self, no_count: int) -> int:
        """Compute the minimum yes votes that pass an ordinance with `no_count` no votes, under a `*_VOTING` rule."""
        if self.kind is VotingRuleKind.MAJORITY_VOTING:
            return no_count + 1
        if self.required_fraction == 1:
            return UNREACHABLE_VOTES if no_count else 1
        return max(1, math.ceil(no_count * self.required_fraction / (1 - self.required_fraction)))


def parse_rule_text(text: str) -> tuple[VotingRuleKind, str]:
    """Split `text` into the rule's kind and the text of its fraction or count, which is not validated."""
    text = text.strip()
    kinds_by_keyword = {
        CONTEST: VotingRuleKind.CONTEST,
        MAJORITY_KEYWORD: VotingRuleKind.MAJORITY_VOTING,
        ABSOLUTE_KEYWORD: VotingRuleKind.MAJORITY_OF_SEATS,
    }
    if kind := kinds_by_keyword.get(text.lower()):
        return kind, ""
    if text.lower().endswith(VOTING_KEYWORD):
        return VotingRuleKind.FRACTION_VOTING, text[: -len(VOTING_KEYWORD)].strip()
    if "/" in text or text.endswith(_PERCENT_SIGNS):
        return VotingRuleKind.FRACTION_OF_SEATS, text
    return VotingRuleKind.FIXED_COUNT, text


def format_rule_text(kind: VotingRuleKind, amount_text: str) -> str:
    """Return the setting's value for a rule. This is the inverse of `parse_rule_text`."""
    texts_by_kind = {
        VotingRuleKind.CONTEST: CONTEST,
        VotingRuleKind.MAJORITY_VOTING: MAJORITY_KEYWORD,
        VotingRuleKind.MAJORITY_OF_SEATS: ABSOLUTE_KEYWORD,
        VotingRuleKind.FRACTION_VOTING: f"{amount_text} {VOTING_KEYWORD}",
    }
    return texts_by_kind.get(kind, amount_text)


def parse_rule_setting(table: TableData, question_key: str) -> tuple[VotingRuleKind, str]:
    """Apply `parse_rule_text` to the rule that `table` sets, or else to the question's default rule."""
    return parse_rule_text(VOTES_NEEDED_SETTING.get_value(table).strip() or DEFAULT_RULES[question_key])


def get_voting_rule(matrix: ScaledMatrix, question_key: str) -> VotingRule:
    """Return the rule in effect for `matrix`.

    Raises:
        SettingError: The rule's fraction or count is invalid.
    """
    kind, amount_text = parse_rule_setting(matrix.table, question_key)
    member_noun = matrix.get_noun(ROWS)
    try:
        return _build_voting_rule(kind, amount_text, matrix.row_count, member_noun)
    except ValueError as cause:
        value = VOTES_NEEDED_SETTING.get_value(matrix.table)
        message = f"“{VOTES_NEEDED_SETTING.label}” is {quote_text(value)}, but {cause}."
        raise SettingError(VOTES_NEEDED_SETTING, message, code="invalid-voting-rule", fields={"value": value}) from None


def _build_voting_rule(kind: VotingRuleKind, amount_text: str, seat_count: int, member_noun: Noun) -> VotingRule:
    """Build a rule, or raise `ValueError` with a clause for the user if `amount_text` is invalid."""

    def build_fixed_rule(threshold: int, derivation: str = "") -> VotingRule:
        return VotingRule(kind, format_count(threshold, "yes vote") + (derivation and f" ({derivation})"), threshold)

    if kind is VotingRuleKind.CONTEST:
        return build_fixed_rule(seat_count // 2)
    if kind is VotingRuleKind.MAJORITY_VOTING:
        return VotingRule(kind, "more yes than no votes")
    seats_text = format_count(seat_count, member_noun)
    if kind is VotingRuleKind.MAJORITY_OF_SEATS:
        return build_fixed_rule(seat_count // 2 + 1, f"more than half of {seats_text}")
    amount, is_fraction = _parse_amount(amount_text)
    if amount < 0:
        raise ValueError("it cannot be negative")
    if kind is VotingRuleKind.FRACTION_VOTING:
        _validate_voting_fraction(amount, is_fraction)
        description = f"yes votes from at least {amount_text} of those who vote yes or no"
        return VotingRule(kind, description, required_fraction=amount)
    if is_fraction:
        if amount > 1:
            raise ValueError("that is more than the whole council. A share can be at most 100%")
        rounding_note = ", rounded up" if (amount * seat_count).denominator > 1 else ""
        return build_fixed_rule(math.ceil(amount * seat_count), f"{amount_text} of {seats_text}{rounding_note}")
    if amount.denominator > 1:
        raise ValueError("a number of votes must be whole. Write a share as 2/3 or 60%")
    if amount > seat_count:
        raise ValueError(f"the council has only {seats_text}")
    return build_fixed_rule(int(amount))


def _validate_voting_fraction(amount: Fraction, is_fraction: bool) -> None:
    """Raise `ValueError` unless `amount` is valid for a FRACTION_VOTING rule."""
    if not is_fraction:
        raise ValueError("a share of those voting is written as 2/3 or 60%")
    if amount > 1:
        raise ValueError("that is more than all who vote. A share can be at most 100%")
    if amount < 1 and amount / (1 - amount) > MAX_YES_TO_NO_RATIO:
        raise ValueError(f"one no would outweigh more than {MAX_YES_TO_NO_RATIO:,} yes votes. Write 100%")


def _parse_amount(text: str) -> tuple[Fraction, bool]:
    """Return the value of `text`, and whether it is written as a fraction or percentage rather than as a count."""
    if fraction_match := _FRACTION_PATTERN.fullmatch(text):
        numerator, denominator = map(int, fraction_match.groups())
        if not denominator:
            raise ValueError("a fraction cannot divide by 0")
        return Fraction(numerator, denominator), True
    if (number := parse_typed_number(text)) is None:
        raise ValueError(
            f"it must be a number, or a share such as 2/3 or 60%. The rules “{MAJORITY_KEYWORD}”, "
            f"“{ABSOLUTE_KEYWORD}”, “{CONTEST}” and “2/3 {VOTING_KEYWORD}” work too"
        )
    digits, decimal_places = number
    is_percentage = text.endswith(_PERCENT_SIGNS)
    return Fraction(digits, 10 ** (decimal_places + 2 * is_percentage)), is_percentage
