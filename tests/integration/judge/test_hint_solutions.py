"""The hints' solutions are correct on the subtasks that they claim. The benchmark checks their running time."""

import shutil

import pytest

from engine.judge.compiler import prepare_program
from engine.judge.hints import SOLUTION_SUFFIXES, HintLevel, get_subtask_hints
from engine.judge.suite import build_default_suite
from engine.problems import get_contest_problems
from engine.utils.progress import ignore_progress

TIME_LIMIT_SECONDS = 120
# A solution runs on every test within these bounds, and on the largest test of each subtask.
# The benchmark runs all tests.
MAX_CELLS_AND_COLUMNS = {HintLevel.CPP: (60_000, 1000), HintLevel.PYTHON: (10_000, 14)}


@pytest.fixture(scope="module", params=get_contest_problems())
def problem_and_suite(request, tmp_path_factory):
    problem = get_contest_problems()[request.param]
    return problem, build_default_suite(problem, tmp_path_factory.mktemp("suite"), False, ignore_progress)


def select_claimed_tests(suite, claim, level):
    max_cells, max_columns = MAX_CELLS_AND_COLUMNS[level]
    sizes = [test.size for test in suite.tests]
    small_indices = {
        index for index, (rows, columns) in enumerate(sizes) if rows * columns <= max_cells and columns <= max_columns
    }
    groups = [suite.groups[number - 1].test_indices for number in claim.subtasks]
    return [
        suite.tests[index]
        for index in sorted({index for group in groups for index in (*group & small_indices, max(group))})
    ]


@pytest.mark.parametrize("level", SOLUTION_SUFFIXES, ids=SOLUTION_SUFFIXES.values())
def test_each_solution_passes_its_claimed_subtasks(problem_and_suite, level):
    if level is HintLevel.CPP and not shutil.which("g++"):
        pytest.skip("needs a C++ compiler")
    problem, suite = problem_and_suite
    limits = problem.judging.limits._replace(cpu_seconds=TIME_LIMIT_SECONDS)
    for hints in get_subtask_hints(problem):
        with prepare_program([str(hints.get_source_path(level))], limits, lambda: None) as program:
            for test in select_claimed_tests(suite, hints.read_claimed_score(level), level):
                run = program.run_with_input(test.input_path)
                is_correct = run.stdout.split() == test.expected_output.split()
                assert (run.failure_kind, is_correct) == (None, True), (
                    f"{hints.get_source_path(level).name} on {test.name}"
                )
