"""Smoke-test a bundle as on a user's computer: from another directory, and with no Python on the PATH."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import resources
from engine.problems import get_questions

TIMEOUT_SECONDS = 180
OFFSCREEN_WARNING = "This plugin does not support propagateSizeHints()\n"  # it has no window manager


def check_bundle(executable_directory: Path) -> None:
    """Run the GUI self-test and the main commands from `executable_directory`. Exit on the first failure."""
    suffix = ".exe" if os.name == "nt" else ""
    with tempfile.TemporaryDirectory(prefix="grid proof ") as working_directory:
        inherited_variables = ("SYSTEMROOT", "WINDIR", "TEMP", "TMP", "TMPDIR")
        environment = {name: value for name, value in os.environ.items() if name in inherited_variables}
        environment |= {"PATH": working_directory, "HOME": working_directory, "LANG": "C.UTF-8"}
        if Path("/etc/os-release").exists():  # other platforms always have a display
            environment["QT_QPA_PLATFORM"] = "offscreen"

        def run_program(
            program: str, *arguments: str | Path, expected_status: int = 0, expected_stderr: str = ""
        ) -> str:
            """Return the program's stdout. Its stderr must contain `expected_stderr`, or be empty if that is empty."""
            command = [executable_directory / f"{program}{suffix}", *arguments]
            process = subprocess.run(
                command, cwd=working_directory, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS
            )
            stderr = process.stderr.decode(errors="replace").replace(OFFSCREEN_WARNING, "")
            is_stderr_expected = expected_stderr in stderr if expected_stderr else not stderr
            if process.returncode != expected_status or not is_stderr_expected:
                report = "".join(path.read_text("utf-8") for path in Path(working_directory).glob("self-test.txt"))
                raise SystemExit(
                    f"{program} {arguments} exited with status {process.returncode} "
                    f"(expected_status={expected_status}, expected_stderr={expected_stderr!r}).\n{stderr}\n{report}"
                )
            return process.stdout.decode()

        def assert_equal(actual: object, expected: object) -> None:
            if actual != expected:
                raise SystemExit(f"Smoke test failed: expected {expected!r}, got {actual!r}.")

        assert_equal(run_program("gridproof-gui", "--self-test", working_directory), "")
        assert_equal(Path(working_directory, "self-test.txt").read_text("utf-8"), "passed")
        assert_equal(list(Path(working_directory).glob("*.log")), [])
        if sys.platform == "linux":  # without it, Print would find no printer
            assert_equal(
                [path.name for path in executable_directory.rglob("printsupport/*")], ["libcupsprintersupport.so"]
            )
        assert_equal(
            run_program("gridproof", "solve", "trees", resources.EXAMPLES_DIRECTORY / "trees-sample.txt"),
            "2 3 1\n2\n1\n2\n",
        )
        assert_equal(
            run_program("gridproof", "solve", "weights", "weights.xlsx", expected_stderr="Settings"),
            Path(working_directory, "weights.txt").read_text(),
        )
        for question_key in get_questions():
            gui_result = json.loads(Path(working_directory, f"{question_key}.json").read_bytes())
            cli_output = run_program(
                "gridproof",
                "solve",
                question_key,
                f"{question_key}-document.xlsx",
                "--format=json",
                expected_stderr="Settings",
            )
            assert_equal(json.loads(cli_output), gui_result)

        # These runs load the libraries that only some files and commands need.
        Path(working_directory, "cyrillic.csv").write_bytes(
            "Имя,Физика\nИванова Анна,1\nПетров Борис,2\n".encode("cp1251")
        )
        assert_equal(run_program("gridproof", "solve", "weights", "cyrillic.csv", expected_stderr="1251"), "0\n")
        xls_path = Path(__file__).parent.parent / "tests/data/workbooks/percent.xls"
        run_program("gridproof", "solve", "weights", xls_path, expected_stderr="91.5% is 91.5")
        incorrect_program = shutil.which("whoami") or "whoami"
        verdict = run_program(
            "gridproof",
            "stress",
            "trees",
            "--",
            incorrect_program,
            expected_status=1,
            expected_stderr="hints trees --subtask 1",
        )
        assert_equal(verdict[:12], "Wrong answer")
        solution = (resources.CONTESTS_DIRECTORY / "trees" / "hints" / "subtask1.py").read_text("utf-8")
        assert_equal(run_program("gridproof", "hints", "trees", "--subtask=1", "--rung=python"), solution)

        # No compiler or Python is on the PATH, so the correct submission is a script that calls the bundle.
        correct_program = _write_solver_script(executable_directory / f"gridproof{suffix}", Path(working_directory))
        Path(working_directory, "tests").mkdir()
        shutil.copy(resources.EXAMPLES_DIRECTORY / "trees-sample.txt", Path(working_directory, "tests", "1.in"))
        judge_options = "--tests=tests", "--time-limit=60", "--memory-limit=4096", "--format=json"
        scores = json.loads(
            run_program("gridproof", "judge", "trees", correct_program, incorrect_program, *judge_options)
        )
        assert_equal([program["score"] for program in scores["programs"]], [100, 0])
        run_program("gridproof", "package", "weights", "-o", "package.zip")
        assert_equal(zipfile.is_zipfile(Path(working_directory, "package.zip")), True)
    print("The bundle passed its checks.")


def _write_solver_script(executable: Path, output_directory: Path) -> Path:
    """Write a script that solves the trees problem from stdin with `executable`, and return its path."""
    if os.name == "nt":
        script = output_directory / "right.cmd"
        text = f'@"{executable}" solve trees -\n'
    else:
        script = output_directory / "right"
        text = f"#!/bin/sh\nexec {shlex.quote(str(executable))} solve trees -\n"
    script.write_text(text, "oem" if os.name == "nt" else "utf-8")
    script.chmod(0o755)
    return script
