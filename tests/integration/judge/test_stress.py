"""Stress tests find failures and shrink them."""

import shutil
from pathlib import Path

import pytest

from engine.cli.main import main
from engine.domain.contest import create_table_from_array
from engine.domain.result import solve_table
from engine.judge import stress
from engine.judge.hints import HintLevel, get_subtask_hints
from engine.judge.stress import StressConfig
from engine.problems import PROBLEMS
from tests.helpers import programs
from tests.helpers.programs import build_python_command
from tests.helpers.tables import COUNCIL, TREES, WEIGHTS

requires_cpp_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="no C++ compiler")


@pytest.mark.parametrize("mutation", programs.MUTATIONS)
def test_typical_bug_is_detected_and_shrunk(mutation):
    problem = PROBLEMS[programs.MUTATIONS[mutation][0]]
    failure = stress.run_stress_test(
        problem, build_python_command(programs.get_mutated_source(mutation)), StressConfig()
    ).failure
    assert failure.failure_kind == "wrong answer"
    assert (
        solve_table(problem, create_table_from_array(failure.cases[0]), strict=True).solution.matrix.values.size <= 12
    )


def test_large_failure_shrinks_to_the_minimum_failing_size():
    failure = stress.run_stress_test(
        TREES, build_python_command(programs.TREES_SOURCE + "assert n < 5"), StressConfig(case_count=2)
    ).failure
    assert (failure.failure_kind, failure.cases[0].shape) == ("crash", (5, 5))
    assert "AssertionError" in failure.format_report()


def test_judge_form_detects_state_leaked_between_cases():
    source = programs.WEIGHTS_SOURCE.replace("    best = [Fraction(0)] * m\n", "")
    source = source.replace("\nsolve()", "\nbest = [Fraction(0)] * 99\nfor _ in range(int(input())): solve()")
    failure = stress.run_stress_test(WEIGHTS, build_python_command(source), StressConfig(is_judge_form=True)).failure
    assert (len(failure.cases), failure.verdict.first_wrong_case, failure.input_bytes[:2]) == (2, 1, b"2\n")


def test_naive_council_program_exceeds_the_time_limit(monkeypatch):
    monkeypatch.setattr("engine.judge.runner.SHRINK_TIMEOUT_SECONDS", 0)
    failure = stress.run_stress_test(
        COUNCIL, build_python_command(programs.COUNCIL_SOURCE), StressConfig(case_count=2, time_limit=2)
    ).failure
    assert (failure.failure_kind, failure.cases[0].shape) == ("time limit", (300_000, 20))


@requires_cpp_compiler
@pytest.mark.parametrize("problem", [COUNCIL, WEIGHTS], ids=["council", "weights"])
def test_final_hint_solution_passes_at_the_contest_limits(problem):
    stress_result = stress.run_stress_test(
        problem,
        [str(get_subtask_hints(problem)[-1].get_source_path(HintLevel.CPP))],
        StressConfig(case_count=30, time_limit=60),
    )
    assert stress_result.format_report().startswith("Passed 30 cases. The slowest took")


def test_generate_stress_and_check_commands_work_together(tmp_path, capfd):
    input_path = str(tmp_path / "in.txt")
    output = tmp_path / "out.txt"
    assert main(["generate", "trees", "--size", "3x3", "--seed", "5"]) == 0
    assert capfd.readouterr().out == "3\n4 5 3\n6 1 9\n8 2 7\n"
    command = build_python_command(programs.get_mutated_source("from the east"))
    assert main(["stress", "trees", "-o", input_path, "--", *command]) == 1
    assert Path(input_path).read_text() in capfd.readouterr().out
    assert (
        main(["solve", "trees", input_path, "-o", str(output)])
        == main(["check", "trees", input_path, str(output)])
        == 0
    )
    output.write_text("9")
    assert main(["check", "trees", input_path, str(output)]) == 1
    assert "column 1 from the north: the output has 9" in capfd.readouterr().out
    assert main(["stress", "trees", "--", "no-such-program"]) == 2
