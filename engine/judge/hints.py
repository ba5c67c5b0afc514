"""Load the hints for a problem's subtasks, and select the subtask to recommend after a failure.

For subtask N, `resources/contests/PROBLEM/hints/` holds `subtaskN.md`, with a section for each prose hint level, and
the solutions `subtaskN.cpp` and `subtaskN.py`. A line of the Markdown file lists the prerequisite subtasks, and a
comment in each solution lists the subtasks that it passes.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import resources
from engine.domain.contest import UNOFFICIAL_SUBTASK_PREFIX, TableSize
from engine.domain.problem import Problem
from engine.judge.verdicts import FailureKind
from engine.utils.text import format_list

_PREREQUISITES_PATTERN = re.compile(r"^Builds on subtasks? (.+)", re.MULTILINE)
_CLAIMED_SCORE_PATTERN = re.compile(r"Scores (\d+) points: subtasks? ([^.]+)\.")
_FAILURE_PHRASES = {
    FailureKind.TIME_LIMIT: "is too slow for",
    FailureKind.MEMORY_LIMIT: "needs too much memory for",
    FailureKind.CRASH: "crashes in",
    FailureKind.OUTPUT_LIMIT: "prints too much in",
    FailureKind.WRONG_ANSWER: "gives a wrong answer in",
}


class HintLevel(StrEnum):
    """The kinds of hint, from least to most revealing."""

    QUESTION = "Question"
    OBSERVATION = "Observation"
    METHOD = "Method"
    CPP = "Solution in C++"
    PYTHON = "Solution in Python"


SOLUTION_SUFFIXES = {HintLevel.CPP: ".cpp", HintLevel.PYTHON: ".py"}


class ClaimedScore(NamedTuple):
    """The points and the numbers of the passed subtasks, as declared in a solution's comment."""

    points: int
    subtasks: tuple[int, ...]


class SubtaskHints(NamedTuple):
    """The hints for one subtask, which are read from `directory` on demand."""

    number: int  # 1-based
    constraints: str
    points: int
    directory: Path

    @property
    def prerequisites(self) -> tuple[int, ...]:
        """The numbers of the subtasks whose hints should be read first."""
        match = _PREREQUISITES_PATTERN.search(self._get_path(".md").read_text("utf-8"))
        return _extract_integers(match[1]) if match else ()

    @property
    def title(self) -> str:
        return f"Subtask {self.number}: {self.constraints}"

    @property
    def prerequisites_note(self) -> str:
        """A sentence that lists the prerequisites, or "" if there are none."""
        names = [f"subtask {number}" for number in self.prerequisites]
        return f"Its hints build on those of {format_list(names)}." if names else ""

    def get_source_path(self, level: HintLevel) -> Path:
        """Return the path of the solution for `level`, which must be a key of SOLUTION_SUFFIXES."""
        return self._get_path(SOLUTION_SUFFIXES[level])

    def read_hint(self, level: HintLevel) -> str:
        """Return the hint for `level`: source code for a solution, and Markdown otherwise.

        The question is a single paragraph without markup, so it can also be shown as plain text.
        """
        if level in SOLUTION_SUFFIXES:
            return self.get_source_path(level).read_text("utf-8")
        _, _, text_after_title = self._get_path(".md").read_text("utf-8").partition(f"## {level}\n")
        section = text_after_title.partition("\n## ")[0].strip()
        return " ".join(section.split()) if level is HintLevel.QUESTION else section

    def read_claimed_score(self, level: HintLevel) -> ClaimedScore:
        """Return the score that the solution for `level` declares that it gets under the contest's limits."""
        ((points, subtasks),) = _CLAIMED_SCORE_PATTERN.findall(self.read_hint(level))
        return ClaimedScore(int(points), _extract_integers(subtasks))

    def _get_path(self, suffix: str) -> Path:
        return self.directory / f"subtask{self.number}{suffix}"


class HintRecommendation(NamedTuple):
    """The subtask whose hints to read next, with a message that says why."""

    subtask: SubtaskHints
    message: str

    @property
    def question(self) -> str:
        """The subtask's least revealing hint, which is the only one that a recommendation shows."""
        return self.subtask.read_hint(HintLevel.QUESTION)


def get_subtask_hints(problem: Problem) -> list[SubtaskHints]:
    """Return the hints for each subtask of `problem`, in subtask order."""
    directory = resources.CONTESTS_DIRECTORY / problem.key / "hints"
    return [
        SubtaskHints(number, subtask.constraints.removeprefix(UNOFFICIAL_SUBTASK_PREFIX), subtask.points, directory)
        for number, subtask in enumerate(problem.judging.subtasks, 1)
    ]


def select_hint_after_grading(
    problem: Problem, failure_kinds: Sequence[FailureKind | None]
) -> HintRecommendation | None:
    """Recommend a failed subtask whose prerequisites passed. Return None if none failed or the program never ran.

    `failure_kinds` has one entry for each subtask, None where it passed, and is empty if the program never ran.
    For custom tests, which are not subtasks, use `GradingResult.recommend_hint`.
    """
    if not any(failure_kinds) or FailureKind.COMPILE_ERROR in failure_kinds:
        return None
    passed_numbers = {number for number, kind in enumerate(failure_kinds, 1) if not kind}
    candidates = [
        (subtask, kind)
        for subtask, kind in zip(get_subtask_hints(problem), failure_kinds, strict=True)
        if kind and passed_numbers.issuperset(subtask.prerequisites)
    ]
    # Correctness takes priority over speed. Next, prefer the subtasks after the last one that passed.
    wrong_answers = [(subtask, kind) for subtask, kind in candidates if kind is FailureKind.WRONG_ANSWER]
    last_passed_number = max(passed_numbers, default=0)
    later_subtasks = [(subtask, kind) for subtask, kind in candidates if subtask.number > last_passed_number]
    return _build_recommendation(*(wrong_answers or later_subtasks or candidates)[0])


def select_hint_after_run(
    problem: Problem, failure_kind: FailureKind | None, size: TableSize
) -> HintRecommendation | None:
    """Recommend the first subtask that allows a table of `size`. Return None if the run passed or did not compile."""
    if failure_kind is None or failure_kind is FailureKind.COMPILE_ERROR:
        return None
    matching_hints = (
        hints
        for hints, subtask in zip(get_subtask_hints(problem), problem.judging.subtasks, strict=True)
        if subtask.accepts_size(*size)
    )
    return _build_recommendation(next(matching_hints), failure_kind)


def _build_recommendation(subtask: SubtaskHints, failure_kind: FailureKind) -> HintRecommendation:
    message = (
        f"The program {_FAILURE_PHRASES[failure_kind]} subtask {subtask.number} ({subtask.constraints}), "
        "so start with that subtask's hints."
    )
    return HintRecommendation(subtask, message)


def _extract_integers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)))
