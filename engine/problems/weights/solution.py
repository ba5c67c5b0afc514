"""The solution of the least-weights question: each subject's minimum weight as a fraction, percentage and residue.

A subject's *critical pair* is the two students whose order determines its minimum weight. The *rival subject* is the
one in which the pair's lower student leads the higher by the most. The *witness* is the tuple (lower student, higher
student, rival subject).
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import override

import numpy as np

from engine.domain.solution import ResultColumn, ResultValue, ScaledMatrix, Solution, compute_name_ranks
from engine.problems.weights.modular import (
    MODULUS,
    NO_MODULAR_VALUE,
    compute_modular_values,
    find_pair_by_residue,
    reconstruct_small_fraction,
)
from engine.problems.weights.scaling import LEAST_WEIGHTS_KEY, SCALE_SETTING
from engine.problems.weights.score_matrix import ScoreMatrix
from engine.problems.weights.solver import find_critical_pairs
from engine.table.cells import Array, format_decimal
from engine.table.data import COLUMNS, ROWS
from engine.table.sorting import argsort_names
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, scale_progress
from engine.utils.text import capitalize_first

MODULAR_COLUMN_DESCRIPTION = f"The exact fraction modulo {MODULUS}, which is what the contest asks for."


def format_percent_rounded_up(weight: Fraction) -> str:
    """Format `weight` as a percentage without the sign, rounded up so that the displayed weight is sufficient.

    Use two decimal places, or up to 12 where fewer would round to 100.
    """
    decimal_places = 2
    while True:
        digits = -(-weight.numerator * 100 * 10**decimal_places // weight.denominator)
        if digits != 100 * 10**decimal_places or decimal_places == 12:
            return format_decimal(digits, decimal_places)
        decimal_places += 1


class WeightsSolution(Solution):
    """The minimum weight of each subject, which is lead / (lead + gap) of its entry in `critical_pairs`.

    If the table has categories, each "subject" here is a category.
    """

    def __init__(self, matrix: ScaledMatrix, progress: ProgressCallback) -> None:
        self.scale = SCALE_SETTING.get_value(matrix.table, LEAST_WEIGHTS_KEY)
        self.score_matrix = ScoreMatrix(matrix, self.scale, scale_progress(progress, 0.0, 0.02))
        self.score_matrix.fill_with_means()
        super().__init__(matrix, self.score_matrix.column_count)
        self.scores = self.score_matrix.scores
        self.notes += self.score_matrix.get_notes()
        pairs = find_critical_pairs(self.scores, scale_progress(progress, 0.02, 1.0))
        self.critical_pairs = pairs
        self.modular_values = compute_modular_values(pairs.lead, pairs.lead + pairs.gap)

    def get_min_weight(self, subject: int) -> Fraction:
        """Return the smallest weight with which `subject` keeps its order under any other weights."""
        lead = int(self.critical_pairs.lead[subject])
        return Fraction(lead, lead + int(self.critical_pairs.gap[subject]))

    def compute_float_weights(self) -> Array:
        """Return all minimum weights as floats, for charts."""
        pairs = self.critical_pairs
        weights: Array = (pairs.lead / (pairs.lead + pairs.gap)).astype(float)
        return weights

    def get_witness(self, subject: int) -> tuple[int, int, int] | None:
        """Return the critical pair of `subject` as (lower student, higher student, rival subject), or None."""
        lead, _, lower, higher, rival = (int(field[subject]) for field in self.critical_pairs)
        return (lower, higher, rival) if lead else None

    def _get_modular_value(self, subject: int) -> int | None:
        return None if self.modular_values[subject] == NO_MODULAR_VALUE else int(self.modular_values[subject])

    def _get_modular_cell(self, subject: int) -> ResultValue:
        value = self._get_modular_value(subject)
        return "none" if value is None else value

    def _compute_sort_keys(self) -> Array:
        # Unlike the weight itself, lead / gap distinguishes weights that are very close to 1.
        keys: Array = (self.critical_pairs.lead / self.critical_pairs.gap).astype(float)
        return keys

    def _compute_name_ranks(self) -> Array:
        if self.score_matrix.has_categories:
            return np.argsort(argsort_names(tuple(self.score_matrix.get_column_names())))
        return compute_name_ranks(self.matrix.table, COLUMNS)

    @override
    def build_columns(self) -> list[ResultColumn]:
        student_noun = self.score_matrix.get_noun(ROWS)
        subject_noun = self.score_matrix.get_noun(COLUMNS)
        description = (
            f"With this weight or more, nobody ranks above {student_noun.with_indefinite_article} "
            f"who did better in the {subject_noun}."
        )
        return [
            ResultColumn(
                capitalize_first(subject_noun),
                self.score_matrix.get_column_name,
                self._compute_name_ranks,
                is_numeric=False,
            ),
            ResultColumn(
                "Least weight",
                lambda subject: format_percent_rounded_up(self.get_min_weight(subject)) + "%",
                self._compute_sort_keys,
                description=description,
            ),
            ResultColumn("As a fraction", lambda subject: str(self.get_min_weight(subject)), self._compute_sort_keys),
            ResultColumn(
                f"mod {MODULUS}",
                self._get_modular_cell,
                lambda: self.modular_values,
                description=MODULAR_COLUMN_DESCRIPTION,
            ),
        ]

    @property
    def has_modular_column(self) -> bool:
        """Whether the view shows modular values. They matter only to a contestant, whose input has no names."""
        return not (self.matrix.table.row_names or self.matrix.table.column_names or self.score_matrix.has_categories)

    @override
    def build_view_columns(self) -> list[ResultColumn]:
        *columns, modular_column = self.build_columns()
        return [*columns, modular_column] if self.has_modular_column else columns

    @override
    def build_sheet_columns(self) -> list[ResultColumn]:
        # A spreadsheet would parse 1/2 as a date, so the fraction gets two columns.
        name_column, _, _, modular_column = self.build_columns()
        scale_label = SCALE_SETTING.choices[self.scale]
        return [
            name_column._replace(header="Subject"),
            ResultColumn(
                "Least weight (%)",
                lambda subject: Decimal(format_percent_rounded_up(self.get_min_weight(subject))),
                self._compute_sort_keys,
            ),
            ResultColumn("Numerator", lambda subject: self.get_min_weight(subject).numerator, self._compute_sort_keys),
            ResultColumn(
                "Denominator", lambda subject: self.get_min_weight(subject).denominator, self._compute_sort_keys
            ),
            modular_column,
            ResultColumn("Scale", lambda _: scale_label, lambda: np.zeros(self.answer_count), is_numeric=False),
        ]

    @override
    def build_contest_output(self) -> list[Array]:
        if self.modular_values.min() == NO_MODULAR_VALUE:
            subject = int(self.modular_values.argmin())
            name = self.score_matrix.get_column_name(subject)
            weight = self.get_min_weight(subject)
            raise InputError(
                f"This table has no contest output. {name} needs the weight {weight}, which has no modular value: "
                f"its denominator is a multiple of {MODULUS}. The other formats give the fraction.",
                code="no-modular-value",
                fields={"subject": name, "weight": str(weight)},
                cli_hint="Use --format csv or --format json.",
            )
        return [self.modular_values[np.newaxis, :]]

    @override
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        return {
            **({"categories": self.score_matrix.get_column_names()} if self.score_matrix.has_categories else {}),
            "scale": SCALE_SETTING.choices[self.scale],
            "answers": map(self._build_json_answer, range(self.answer_count)),
        }

    def _build_json_answer(self, subject: int) -> object:
        weight = self.get_min_weight(subject)
        witness = self.get_witness(subject)
        return {
            "subject": subject + 1,
            "name": self.score_matrix.get_column_name(subject),
            "fraction": f"{weight.numerator}/{weight.denominator}",
            "modular": self._get_modular_value(subject),
            "witness": witness and {"lower": witness[0] + 1, "higher": witness[1] + 1, "rival": witness[2] + 1},
        }

    @override
    def describe_subject(self, answer: int) -> str:
        return f"subject {answer + 1}"

    @override
    def diagnose_wrong_answer(self, answer: int, actual: int) -> str:
        if actual % MODULUS == self.modular_values[answer]:
            return f"the value is right modulo {MODULUS}, but is not reduced to between 0 and {MODULUS - 1}."
        if not 0 < actual < MODULUS:
            return ""
        get_name = self.score_matrix.get_row_name
        expected_text = str(self.get_min_weight(answer))
        if witness := self.get_witness(answer):
            expected_text += f", from {get_name(witness[0])} and {get_name(witness[1])}"
        if pair := find_pair_by_residue(self.scores, answer, actual):
            lower, higher, rival, weight = pair
            mistake = "rival subject" if witness and witness[:2] == (lower, higher) else "pair of students"
            return (
                f"the wrong {mistake}. The output stands for {weight}, from {get_name(lower)} and {get_name(higher)} "
                f"with the lead in {self.score_matrix.get_column_name(rival)}. The answer is {expected_text}."
            )
        fraction = reconstruct_small_fraction(actual)
        if fraction is None or fraction.denominator == 1:
            return ""
        return f"a wrong fraction. The output stands for {fraction}, but the answer is {expected_text}."

    @override
    def describe_settings(self) -> str:
        student_noun = self.score_matrix.get_noun(ROWS)
        subject_noun = self.score_matrix.get_noun(COLUMNS)
        return self.score_matrix.describe_settings(
            f"An uncounted {subject_noun} gets the mean of the {student_noun}'s others."
        )
