"""Stress tests and default suites detect known bugs. The `stress` and `judge` benchmarks cover every test program."""

import shutil

import pytest

from engine.domain.contest import ResourceLimits
from engine.judge.stress import run_stress_test
from tests.helpers import submissions

requires_cpp_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="no C++ compiler")


@pytest.fixture(scope="module")
def build_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("build")


@requires_cpp_compiler
@pytest.mark.parametrize(
    ("name", "max_cells"),
    [
        ("council-best-two-may-be-one", 20),
        ("council-one-member-a-record", 4),
        ("council-runner-up-is-one-less", 20),
        ("weights-doubles", 9),
        ("weights-doubles-of-lead-over-gap", 9),
        ("weights-infinity-too-small", 6),
        ("weights-one-student-one-answer", 2),
        ("weights-one-subject-weighs-all", 1),
        ("weights-cases-leads-kept", 8),
        ("weights-cases-one-student-left-unread", 4),
        ("trees-one-tree-one-answer", 1),
        ("trees-longest-rising-subsequence", 9),
    ],
)
def test_stress_test_detects_and_shrinks_each_bug(name, max_cells, build_directory):
    command = [str(submissions.build_test_program(name, build_directory))]
    problem = submissions.get_program_problem(name)
    failure = run_stress_test(problem, command, submissions.create_stress_config(name)).failure
    assert sum(values.size for values in failure.cases) <= max_cells


@requires_cpp_compiler
@pytest.mark.parametrize(
    "scores",
    [
        {"council-right": 100, "council-nineteen-passes": 62, "council-quadratic": 16, "council-same-member-twice": 6},
        {"council-twin-not-passed-down": 0, "council-two-with-most-noes": 0, "council-likeliest-3000-records": 41},
        {"weights-last-of-a-tie-when-tall": 0},
        {"weights-right": 100, "weights-compares-doubles": 0, "weights-room-for-100000-subjects": 50},
        {"trees-right": 100, "trees-heights-as-text": 30},
    ],
    ids=["council", "council-runner-up", "weights-ties", "weights", "trees"],
)
def test_grading_awards_the_points_of_the_solved_subtasks(scores, build_directory):
    results = submissions.grade_programs(list(scores), build_directory, ResourceLimits(3, 1024))
    assert {name: result.score for name, result in results.items()} == scores
