"""The declaration of a problem, and of its questions, contest and detector.

A problem is a kind of table, with one page in the window. A question is asked about that table.

The *corner header* is the top left cell of a saved table. It names both axes, and tells the importer that the layout is
known.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from engine.domain.contest import InputGenerators, JudgingConfig, PuzzleGenerator
from engine.domain.explanation import Explainer, Walkthrough
from engine.domain.settings import Setting, replace_default_nouns
from engine.domain.solution import ScaledMatrix, Solution
from engine.importing import ImportOptions, ImportResult
from engine.importing.document_settings import DocumentSpec
from engine.importing.hooks import ImportHooks
from engine.importing.result import SAMPLE_SIZE
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet
from engine.table.cells import Array, Cells
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback

MIN_TRAILING_RESULT_COLUMNS = 2  # votes may be followed by their sum, but rarely by a second number


class MatchLevel(IntEnum):
    """How well a table matches a problem."""

    NONE = 0
    READABLE = 1  # it can be imported, as any numbers could, which is no evidence
    POSSIBLE = 2
    CERTAIN = 3


def has_only_binary_values(cells: Cells) -> bool:
    """Return whether there are at least four `cells`, and a sample of them holds only 0 and 1."""
    return cells.size >= 4 and bool(np.isin(cells[:SAMPLE_SIZE, :SAMPLE_SIZE].to_floats(), (0, 1)).all())


def has_trailing_result_columns(import_result: ImportResult) -> bool:
    """Return whether the data is numeric and further numeric columns follow it, as a sum and a grade follow tasks."""
    layout = import_result.layout
    if layout is None:
        return False
    sample = layout.sheet.cells[layout.rows[:SAMPLE_SIZE]]
    is_numeric = np.asarray(sample.is_number.any(axis=0))
    trailing_count = is_numeric[layout.columns[-1] + 1 :].sum()
    return bool(is_numeric[layout.columns].all() and trailing_count >= MIN_TRAILING_RESULT_COLUMNS)


@dataclass(frozen=True, kw_only=True)
class Detector:
    """Decides whether another program's file belongs to a problem. Files that Gridproof saved name their problem.

    Attributes:
        claims_sheet: Whether a sheet has a format or a shape that no other problem has.
        match_text: Rates a short text as a whole table in the problem's own notation.
        match_import: Rates an import that produced a table.
        has_distinctive_shape: Whether its tables are recognized by their shape alone. Any grid could be an incomplete
            one, so the problem is then no candidate unless the import succeeds, and a failed import does not speak
            against it.
    """

    claims_sheet: Callable[[Sheet], bool] = lambda _: False
    match_text: Callable[[str], MatchLevel] = lambda _: MatchLevel.NONE
    match_import: Callable[[ImportResult], MatchLevel] = lambda _: MatchLevel.POSSIBLE
    has_distinctive_shape: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """A question about a problem's table, with its solver and its explainer."""

    key: str
    title: str
    prompt: str
    solve: Callable[[ScaledMatrix, ProgressCallback], Solution]
    create_explainer: Callable[[Any], Explainer]  # takes what `solve` returned
    settings: tuple[Setting, ...] = ()
    has_contest_output: bool = False
    # Builds the steps of “How it is found” and `explain` with a naive algorithm, which `test_walkthroughs.py` compares
    # with the solver. It takes the solution, the index of the answer to follow, and whether the table is small enough
    # to be processed in full.
    build_walkthrough: Callable[[Any, int, bool, ProgressCallback], Walkthrough] | None = None


class Contest(NamedTuple):
    """The programming contest that asks a problem's first question."""

    find_violation: Callable[[ScaledMatrix], str | None]  # describes a constraint that the matrix violates
    generators: InputGenerators
    judging: JudgingConfig
    attribution: str
    input_rules: Mapping[str, int]  # for `resources/contests/validator.py`


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """The declaration from which importing, saving, autosaving and the commands for a kind of table all follow.

    A field with a default is optional. The schema's corner header, which follows from its nouns, and the keys of the
    questions, settings and import options must differ from those of other problems; `test_registry.py` checks that.
    """

    key: str
    title: str
    schema: TableSchema
    import_hooks: ImportHooks = field(default_factory=ImportHooks)
    detector: Detector = field(default_factory=Detector)
    questions: tuple[Question, ...]  # the first is the default
    settings: tuple[Setting, ...] = ()  # that apply to all its questions
    # A contest enables `generate`, `check`, `stress`, `judge`, `package` and `hints`. Their files are in
    # `resources/contests/`.
    contest: Contest | None = None
    puzzle_generator: PuzzleGenerator | None = None  # enables `generate` without a contest
    # Takes a table that was stored in an earlier format, and the key of its question (empty for the first). Returns
    # the table with the default settings that it relied on written out, its stored diagnostics converted, and a
    # diagnostic appended if an answer changes.
    migrate_table: Callable[[TableData, str], TableData] = lambda table, _: table

    @property
    def generators(self) -> InputGenerators:
        """The contest's input generators."""
        return self.required_contest.generators

    @property
    def judging(self) -> JudgingConfig:
        """The contest's limits and subtasks."""
        return self.required_contest.judging

    @property
    def required_contest(self) -> Contest:
        """The contest. Raises InputError if the problem has none."""
        if self.contest is None:
            raise InputError(
                f"{self.title} is no contest problem, so it has nothing to practise on.",
                code="no-contest",
                fields={"problem": self.key},
            )
        return self.contest

    def get_document_spec(self) -> DocumentSpec:
        """Return the questions and settings that a saved document may state."""
        prompts = {question.key: question.prompt for question in self.questions}
        return DocumentSpec(self.key, self.title, prompts, self.get_settings(*self.questions), self.migrate_table)

    def compute_expected_output(self, sheets: Sequence[Sheet], progress: ProgressCallback) -> Array | None:
        """Return the contest's output values for the cases in `sheets`, or None if they have no answer."""
        outputs: list[Array] = []
        try:
            for sheet in sheets:
                cells = self.schema.cell_parser.parse_cells(sheet.cells, sheet, ImportOptions(), [], progress)
                solution = self.questions[0].solve(ScaledMatrix(self.schema, TableData(cells), progress), progress)
                outputs += [block.ravel() for block in solution.build_contest_output()]
        except InputError:
            return None
        return np.concatenate(outputs)

    def substitute_nouns(self, text: str, table: TableData) -> str:
        """Return a fixed `text`, such as a prompt, with the schema's nouns replaced by those that `table` sets."""
        return replace_default_nouns(text, self.schema.nouns, table)

    def find_question(self, key: str) -> Question | None:
        """Return the question with `key`, or None."""
        return next((question for question in self.questions if question.key == key), None)

    def get_settings(self, *questions: Question) -> list[Setting]:
        """Return the problem's settings, followed by those of `questions` without duplicates."""
        return [*self.settings, *dict.fromkeys(setting for question in questions for setting in question.settings)]
