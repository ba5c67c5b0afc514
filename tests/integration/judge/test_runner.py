"""Diagnosing a failure by running the program again, and caching builds."""

import pytest

from engine.domain.contest import ResourceLimits
from engine.judge import checker
from engine.judge.compiler import prepare_program
from engine.judge.grading import GradingConfig, collect_submissions, grade_submissions
from engine.judge.runner import BuildCache, run_on_table
from engine.judge.stress import StressConfig, run_stress_test
from engine.utils.errors import InputError
from tests.helpers import programs
from tests.helpers.tables import COUNCIL, WEIGHTS, make_result

VOTES = [[1, 0, 0], [1, 1, 0], [1, 1, 1]]  # the expected output is 3 3 2


@pytest.mark.parametrize(
    ("problem", "source", "is_judge_form", "cause"),
    [
        (
            WEIGHTS,
            programs.WEIGHTS_SOURCE.replace("\nsolve()", "\nfor _ in range(int(input())): solve()"),
            False,
            "Tick",
        ),
        (WEIGHTS, programs.WEIGHTS_SOURCE, True, "expects no count of cases"),
        (COUNCIL, "int(input())" + programs.COUNCIL_SOURCE, False, "input has none"),
    ],
)
def test_stress_test_detects_the_input_form_that_a_program_expects(problem, source, is_judge_form, cause):
    command = programs.build_python_command(source)
    assert cause in run_stress_test(problem, command, StressConfig(is_judge_form=is_judge_form)).format_report()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import io, sys; sys.stdout = io.StringIO()" + programs.COUNCIL_SOURCE, checker.NO_OUTPUT_CAUSE),
        (programs.COUNCIL_SOURCE.replace("chair in range(n)", "chair in range(n * (n > 3))"), ""),
        (programs.COUNCIL_SOURCE + "raise SystemExit(2)", checker.EXIT_STATUS_CAUSE),
        (programs.COUNCIL_SOURCE + "1 / 0", ""),
        ("raise SystemExit(2)", ""),
    ],
    ids=["always silent", "silent on one table", "only the status", "an exception", "no answers"],
)
def test_missing_output_and_exit_status_are_diagnosed_only_as_the_sole_cause(source, cause):
    with prepare_program(programs.build_python_command(source), ResourceLimits(), lambda: None) as program:
        run = run_on_table(make_result(COUNCIL, VOTES), program, False)
    assert run.failure_kind
    assert run.verdict.likely_cause == cause


def test_grading_reports_a_zero_score_caused_by_the_wrong_input_form(tmp_path):
    (tmp_path / "counts.py").write_text("assert input() == '1'" + programs.WEIGHTS_SOURCE)
    (tmp_path / "wrong.py").write_text("print(7)")
    case_count_result, wrong_result = grade_submissions(
        WEIGHTS, collect_submissions([str(tmp_path)]), GradingConfig(ResourceLimits())
    ).submission_results
    assert case_count_result.score == wrong_result.score == 0
    assert case_count_result.labeled_error_message.startswith("counts.py: the program expects a count of cases")
    assert not wrong_result.error_message


def test_build_cache_rebuilds_only_after_source_or_flags_change(tmp_path):
    source = tmp_path / "a.py"
    cache = BuildCache()

    def get_build_directory(text, *flags):
        source.write_text(text)
        return cache.get_program([str(source)], ResourceLimits(), lambda: None, flags).build_config.build_directory

    build_directories = [
        get_build_directory("pass"),
        get_build_directory("pass"),
        get_build_directory("1"),
        get_build_directory("1", "-O0"),
    ]
    assert build_directories[0] == build_directories[1]
    assert len(set(build_directories)) == 3
    cache.close()
    assert not any(directory.exists() for directory in build_directories)


def test_run_on_table_rejects_settings_that_change_the_answers():
    command = programs.build_python_command(programs.COUNCIL_SOURCE)
    with prepare_program(command, ResourceLimits(), lambda: None) as program:
        assert run_on_table(make_result(COUNCIL, VOTES, votes_needed="1"), program, False).failure_kind is None
        with pytest.raises(InputError, match="settings change the answers"):
            run_on_table(make_result(COUNCIL, VOTES, votes_needed="0"), program, False)
