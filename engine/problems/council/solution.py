"""The solution of the "By chair" question, with its result columns and export fields."""

from collections.abc import Iterator
from typing import override

import numpy as np

from engine.domain.solution import ResultColumn, ScaledMatrix, Solution, compute_name_ranks
from engine.problems.council.solver import find_best_deputies, find_deputies_by_pass_table
from engine.problems.council.vote_counts import VoteCounts
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import capitalize_first


class CouncilSolution(Solution):
    """The best deputy for each chair.

    With member i as chair, `passed_counts[i]` ordinances pass with `best_deputies[i]`, and no more with any other.
    """

    json_rows_key = "answers"

    def __init__(self, matrix: ScaledMatrix, progress: ProgressCallback) -> None:
        if matrix.row_count < 2:
            raise InputError(
                f"A council needs at least two {matrix.get_noun(ROWS).plural}: with one, nobody can be deputy.",
                code="too-few-members",
                fields={"member_count": matrix.row_count},
            )
        super().__init__(matrix, matrix.row_count)
        self.vote_counts = VoteCounts(matrix, "council")
        self.required_votes = self.vote_counts.rule.fixed_threshold
        if self.required_votes is None:
            self.passed_counts, self.best_deputies = find_deputies_by_pass_table(
                self.vote_counts.get_votes(...), self.vote_counts.pass_table, progress
            )
        else:
            self.passed_counts, self.best_deputies = find_best_deputies(
                matrix.values, self.vote_counts.yes_counts, self.required_votes, progress
            )

    @override
    def build_columns(self) -> list[ResultColumn]:
        return self._build_chair_columns(f"{capitalize_first(self.matrix.get_noun(COLUMNS).plural)} passed")

    @override
    def build_sheet_columns(self) -> list[ResultColumn]:
        return self._build_chair_columns("Ordinances passed")

    def _build_chair_columns(self, passed_header: str) -> list[ResultColumn]:
        matrix = self.matrix
        return [
            ResultColumn(
                "Chair",
                matrix.get_row_name,
                lambda: compute_name_ranks(matrix.table, ROWS),
                is_numeric=False,
                row_indices=np.arange(self.answer_count),
            ),
            ResultColumn(passed_header, self.passed_counts.item, lambda: self.passed_counts),
            ResultColumn(
                "Best deputy",
                lambda chair: matrix.get_row_name(self.best_deputies.item(chair)),
                lambda: compute_name_ranks(matrix.table, ROWS)[self.best_deputies],
                is_numeric=False,
            ),
        ]

    @override
    def build_contest_output(self) -> list[Array]:
        return [self.passed_counts[:, np.newaxis]]

    @override
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        answers = (
            {
                "member": chair + 1,
                "name": self.matrix.get_row_name(chair),
                "approved": self.passed_counts.item(chair),
                "deputy": self.best_deputies.item(chair) + 1,
            }
            for chair in range(self.answer_count)
        )
        return {"votes_needed": self.required_votes, "answers": answers}

    @override
    def describe_subject(self, answer_index: int) -> str:
        return f"chair {answer_index + 1}"

    @override
    def describe_settings(self) -> str:
        blanks_sentence = self.matrix.describe_blanks()
        if blanks_sentence and self.required_votes is None:
            blanks_sentence = " Those who were absent or abstained count on neither side."
        subject = capitalize_first(self.matrix.get_noun(COLUMNS).with_indefinite_article)
        requirement = self.vote_counts.rule.description
        return f"{subject} needs {requirement} to pass. The chair and the deputy do not vote.{blanks_sentence}"
