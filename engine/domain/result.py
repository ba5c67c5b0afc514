"""Solving a question for a table, and the result of doing so."""

from copy import copy
from functools import cached_property

from engine.domain.addresses import remove_addresses
from engine.domain.explanation import MAX_WALKTHROUGH_CELLS, Explainer, Walkthrough
from engine.domain.problem import Problem, Question
from engine.domain.result_columns import keep_distinguishing_column
from engine.domain.solution import ScaledMatrix, Solution
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress


class SolveResult:
    """A solution together with its problem, question, table and notes."""

    def __init__(self, problem: Problem, question: Question, solution: Solution) -> None:
        self.problem = problem
        self.question = question
        self.solution = solution
        self.table = solution.matrix.table
        import_notes = (diagnostic.exported_text for diagnostic in self.table.diagnostics if diagnostic.is_persistent)
        self.notes = [*filter(None, import_notes), *solution.notes]
        # These two are computed eagerly, because they are too slow for the GUI thread.
        self.compact_table = keep_distinguishing_column(self.table)
        self._table_without_addresses = remove_addresses(self.table)

    @property
    def has_addresses(self) -> bool:
        return self._table_without_addresses is not self.table

    def omit_addresses(self) -> SolveResult:
        """Return a copy whose `table` has no e-mail address in its metadata columns."""
        result = copy(self)
        result.table = self._table_without_addresses
        return result

    @property
    def prompt(self) -> str:
        return self.problem.substitute_nouns(self.question.prompt, self.table)

    @cached_property
    def explainer(self) -> Explainer:
        """The solution's explainer. It is created lazily, since contest output does not need it."""
        return self.question.create_explainer(self.solution)

    def build_walkthrough(self, answer_index: int, progress: ProgressCallback = ignore_progress) -> Walkthrough:
        """Trace the naive algorithm for one answer, and for the whole table if it is small enough."""
        if self.question.build_walkthrough is None:
            raise InputError(
                f"There are no steps for “{self.question.title}”.",
                code="no-walkthrough",
                fields={"question": self.question.key},
            )
        includes_whole_table = self.table.cells.size <= MAX_WALKTHROUGH_CELLS
        return self.question.build_walkthrough(self.solution, answer_index, includes_whole_table, progress)


def solve_table(
    problem: Problem,
    table: TableData,
    question: Question | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    strict: bool = False,
) -> SolveResult:
    """Validate `table` and solve `question`, which defaults to the problem's first.

    Args:
        strict: Raise InputError if the table violates the contest's constraints.
    """
    matrix = ScaledMatrix(problem.schema, table, scale_progress(progress, 0.0, 0.05))
    question = question or problem.questions[0]
    if strict and problem.contest and (violation := problem.contest.find_violation(matrix)):
        raise InputError(
            f"The table is outside the contest's rules: {violation}.",
            code="contest-constraint-violated",
            fields={"problem": problem.key},
            cli_hint="Without --strict it is solved.",
        )
    solution = question.solve(matrix, scale_progress(progress, 0.05, 1.0))
    return SolveResult(problem, question, solution)
