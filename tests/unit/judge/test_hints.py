"""The hint resources, and the selection of a hint."""

import ast
import sys

import pytest

from engine.judge.hints import (
    SOLUTION_SUFFIXES,
    HintLevel,
    get_subtask_hints,
    select_hint_after_grading,
    select_hint_after_run,
)
from engine.judge.verdicts import FailureKind
from engine.problems import PROBLEMS, get_contest_problems

FAILURE_KIND_BY_LETTER = {
    ".": None,
    "T": FailureKind.TIME_LIMIT,
    "W": FailureKind.WRONG_ANSWER,
    "C": FailureKind.CRASH,
    "E": FailureKind.COMPILE_ERROR,
}


@pytest.mark.parametrize("key", get_contest_problems())
def test_every_subtask_has_every_hint_level_and_consistent_claimed_scores(key):
    subtasks = get_subtask_hints(PROBLEMS[key])
    for hints in subtasks:
        assert "?" in hints.read_hint(HintLevel.QUESTION)
        assert hints.read_hint(HintLevel.OBSERVATION)
        assert "**Cost:**" in hints.read_hint(HintLevel.METHOD)
        assert all(prerequisite < hints.number for prerequisite in hints.prerequisites)
        for claim in map(hints.read_claimed_score, SOLUTION_SUFFIXES):
            assert claim.points == sum(subtasks[number - 1].points for number in claim.subtasks)
        assert hints.number in hints.read_claimed_score(HintLevel.CPP).subtasks
        if hints.number not in hints.read_claimed_score(HintLevel.PYTHON).subtasks:
            assert "In plain Python" in " ".join(hints.read_hint(HintLevel.METHOD).split())
    assert subtasks[-1].read_claimed_score(HintLevel.CPP).points == 100


@pytest.mark.parametrize("key", get_contest_problems())
def test_python_solutions_import_only_the_standard_library(key):
    nodes = [
        node
        for hints in get_subtask_hints(PROBLEMS[key])
        for node in ast.walk(ast.parse(hints.read_hint(HintLevel.PYTHON)))
    ]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("key", "verdicts", "subtask"),
    [
        ("council", "TTTTTTT", 1),
        ("council", ".TTTTTT", 2),
        ("council", "..TTTTT", 3),
        ("council", "..CCCCC", 3),
        ("council", "TT..TTT", 5),
        ("council", "TT....T", 7),
        ("council", "WW.WWWW", 1),
        ("council", ".W..TTT", 2),
        ("council", "TT.....", 1),
        ("weights", "..T.T", 3),
        ("weights", "...TT", 4),
        ("weights", "....T", 5),
        ("trees", ".W", 2),
        ("council", ".......", None),
        ("council", "EEEEEEE", None),
        ("council", "", None),
    ],
)
def test_recommended_subtask_matches_the_verdicts(key, verdicts, subtask):
    hint = select_hint_after_grading(PROBLEMS[key], [FAILURE_KIND_BY_LETTER[letter] for letter in verdicts])
    assert (hint and hint.subtask.number) == subtask


def test_single_run_recommends_the_first_subtask_that_allows_its_size():
    council = PROBLEMS["council"]
    assert select_hint_after_run(council, FailureKind.WRONG_ANSWER, (3, 1)).subtask.number == 1
    assert (
        "too slow for subtask 4 (M ≤ 10)" in select_hint_after_run(council, FailureKind.TIME_LIMIT, (50_000, 9)).message
    )
    assert select_hint_after_run(council, None, (3, 1)) is None
