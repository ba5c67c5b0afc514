"""Hints on the command line and after a stress test."""

import pytest

from engine.cli.main import main
from engine.judge import stress
from engine.judge.compiler import Program
from engine.judge.hints import HintLevel, get_subtask_hints
from engine.judge.verdicts import FailureKind
from engine.problems import PROBLEMS


def test_hints_command_prints_only_the_requested_level(capsys):
    hints = get_subtask_hints(PROBLEMS["council"])[3]
    assert main(["hints", "council", "--subtask", "4"]) == 0
    out, err = capsys.readouterr()
    title = "Question for subtask 4 (M ≤ 10). Its hints build on those of subtask 3."
    assert out == f"{title}\n\n{hints.read_hint(HintLevel.QUESTION)}\n"
    assert "gridproof hints council --subtask 4 --rung observation" in err
    assert main(["hints", "council", "--subtask", "4", "--rung", "python"]) == 0
    assert capsys.readouterr().out == hints.read_hint(HintLevel.PYTHON)
    assert main(["hints", "council", "--subtask", "0"]) == 2
    assert "subtasks 1 to 7" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["judge", "trees"], ["stress", "trees", "--cases", "5"]], ids=["judge", "stress"])
def test_failure_prints_the_hint_command_to_stderr(command, tmp_path, capsys):
    (program := tmp_path / "wrong.py").write_text("print(0)")
    main([*command, "--time-limit", "60", "--", str(program)])
    out, err = capsys.readouterr()
    assert err.endswith("Run: gridproof hints trees --subtask 1\n")
    assert "gridproof hints" not in out


def test_stress_test_recommends_the_next_subtask_for_a_slow_program(monkeypatch):
    council = PROBLEMS["council"]
    program = get_subtask_hints(council)[1].get_source_path(HintLevel.PYTHON)
    run_with_input = Program.run_with_input

    def simulate_timeout_after_subtask_two(self, stdin, time_limit_factor=1):
        if int(stdin.split(maxsplit=1)[0]) > 3000:
            return run_with_input(self, b"3 1\n0\n0\n0\n")._replace(failure_kind=FailureKind.TIME_LIMIT)
        return run_with_input(self, stdin, time_limit_factor)

    monkeypatch.setattr(Program, "run_with_input", simulate_timeout_after_subtask_two)
    monkeypatch.setattr("engine.judge.runner.SHRINK_TIMEOUT_SECONDS", 0)
    stress_result = stress.run_stress_test(council, [str(program)], stress.StressConfig(case_count=2, time_limit=60))
    assert stress_result.failure.recommend_hint(council).subtask.number == 7
    assert stress_result.hint.subtask.number == 3
