"""Compiling a program and running it under resource limits."""

import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from engine import InputError
from engine.domain.contest import ResourceLimits
from engine.judge import process, stress
from engine.judge.compiler import prepare_program, split_command
from engine.utils.progress import OperationCancelledError
from tests.helpers.grading import write_files
from tests.helpers.programs import build_python_command
from tests.helpers.tables import TREES

requires_cpp_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")


def run_source(tmp_path, name, source, limits=None, flags=()):
    """Save `source` as `name`, build it, and return the result of running it on empty input."""
    source_path = write_files(tmp_path, {name: source}) / name
    with prepare_program([str(source_path)], limits or ResourceLimits(), lambda: None, flags) as program:
        return program.run_with_input(b"")


@pytest.mark.parametrize(
    ("source", "limits", "expected_failure_kind"),
    [
        ("import time; time.sleep(1.2)", ResourceLimits(0.9), None),
        ("import time; time.sleep(60)", ResourceLimits(0.9), "time limit"),
        ("while True: pass", ResourceLimits(0.3), "time limit"),
        ("import time; held = b'x' * (300 << 20); time.sleep(0.5)", ResourceLimits(20, 200), "memory limit"),
        (
            "import os; assert os.environ['ONLINE_JUDGE']; assert not os.listdir(); open('out', 'w')",
            ResourceLimits(),
            None,
        ),
    ],
)
def test_limits_apply_to_the_programs_own_resource_usage(tmp_path, source, limits, expected_failure_kind):
    assert run_source(tmp_path, "a.py", source, limits).failure_kind == expected_failure_kind


@requires_cpp_compiler
def test_cpp_gets_a_large_stack_the_online_judge_macro_and_user_flags(tmp_path):
    source = """#include <cstdio>
    int recurse(int n) { volatile char buffer[1000]; buffer[0] = 1; return n ? recurse(n - 1) + buffer[0] : 0; }
    int main() { std::printf("%d", recurse(DEPTH) * ONLINE_JUDGE); }"""
    assert run_source(tmp_path, "a.cpp", source, flags=["-DDEPTH=50000"]).stdout == b"50000"


@requires_cpp_compiler
@pytest.mark.skipif(sys.platform != "linux", reason="needs the sanitizers")
def test_crash_report_names_the_source_line(tmp_path):
    source = '#include <cstdio>\nint main() {\n  int n; std::scanf("%d", &n);\n  std::printf("%d", 7 % (n - 1));\n}\n'
    source_path = write_files(tmp_path, {"a.cpp": source}) / "a.cpp"
    failure = stress.run_stress_test(TREES, [str(source_path)], stress.StressConfig()).failure
    assert "line 4 of a.cpp (division by zero)" in failure.format_report()


@pytest.mark.skipif(not shutil.which("javac"), reason="needs Java")
def test_java_compiles_under_any_file_name(tmp_path):
    source = """package school; // class Wrong
    class Helper { static class Inner {} }
    public final class Main { static class Io {} public static void main(String[] a) { System.out.print("{"); } }"""
    assert run_source(tmp_path, "ana-2.java", source, ResourceLimits(10)).stdout == b"{"


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a Java compiler")
@pytest.mark.parametrize("flags", [["-O0", "-std=c++17"], ["-DLOCAL"], ["-Wall"], ["-Xlint:all", "-g"]])
def test_java_ignores_gcc_flags(tmp_path, flags):
    source = "class Main { public static void main(String[] a) { System.out.print(1); } }"
    assert run_source(tmp_path, "a.java", source, ResourceLimits(10), flags).stdout == b"1"


@requires_cpp_compiler
@pytest.mark.parametrize(("name", "macro", "year"), [("a.c", "__STDC_VERSION__", 1999), ("a.cpp", "__cplusplus", 2017)])
def test_each_language_uses_its_own_std_flag(tmp_path, name, macro, year):
    source = f'#include <stdio.h>\nint main() {{ printf("%ld", {macro} / 100); }}'
    assert int(run_source(tmp_path, name, source, flags=["-std=c++17", "-std=c99"]).stdout) == year


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a Java compiler")
def test_java_compile_error_names_the_original_file(tmp_path):
    with pytest.raises(InputError, match=r"ana-2\.java:2: error"):
        run_source(tmp_path, "ana-2.java", "public class Main {\nint a = b; }", ResourceLimits(10))


def test_multiple_source_files_are_rejected(tmp_path):
    write_files(tmp_path, {"a.cpp": "", "b.cpp": ""})
    with pytest.raises(InputError, match="several programs"):
        stress.run_stress_test(TREES, [str(tmp_path / "a.cpp"), str(tmp_path / "b.cpp")], stress.StressConfig())


@pytest.mark.skipif(os.name == "nt", reason="needs SIGHUP")
def test_sighup_terminates_the_running_program(tmp_path):
    pid_path = tmp_path / "pid"
    write_files(
        tmp_path, {"a.py": f"import os\nopen({str(pid_path)!r}, 'w').write(str(os.getpid()))\nwhile True: pass"}
    )
    command = [sys.executable, "-m", "engine", "stress", "trees", "--time-limit", "60", "--", str(tmp_path / "a.py")]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as gridproof:
        while gridproof.poll() is None and not (pid_path.exists() and pid_path.read_text()):
            time.sleep(0.05)
        gridproof.send_signal(signal.SIGHUP)
    assert not psutil.pid_exists(int(pid_path.read_text()))


@pytest.mark.skipif(os.name == "nt", reason="the stub here is a shell script")
def test_microsoft_store_python_stub_is_skipped(tmp_path, monkeypatch):
    write_files(tmp_path, {"WindowsApps/python3": "#!/bin/sh\nexit 49"})
    (tmp_path / "WindowsApps" / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "WindowsApps"))
    assert run_source(tmp_path, "a.py", "print(7)").stdout == b"7\n"


@requires_cpp_compiler
def test_compile_error_and_missing_compiler_are_reported(tmp_path, monkeypatch):
    (tmp_path / "my solution.cpp").write_text("int main() { return undeclared; }")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"(?s)does not compile.*undeclared"):
        prepare_program(split_command("my solution.cpp"), ResourceLimits(), lambda: None).__enter__()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="No C\\+\\+ compiler is installed"):
        prepare_program(["my solution.cpp"], ResourceLimits(), lambda: None).__enter__()


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_unbounded_output_exceeds_the_output_limit(stream):
    source = f"import sys\nwhile True: sys.{stream}.write('x' * 99999)"
    result = process.run_process(build_python_command(source), b"0 " * 10**6, ResourceLimits(60), lambda: None)
    assert result.failure_kind == "output limit"


@pytest.mark.parametrize("last_statement", ["pass", "time.sleep(600)"])
def test_descendants_outside_the_process_group_are_killed(tmp_path, last_statement):
    pid_path = tmp_path / "pid"
    source = (
        "import subprocess, sys, time, pathlib\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'], start_new_session=True)\n"
        f"pathlib.Path({str(pid_path)!r}).write_text(str(child.pid))\n{last_statement}"
    )

    def cancel_once_started():
        if last_statement != "pass" and pid_path.exists() and pid_path.read_text():
            raise OperationCancelledError

    try:
        process.run_process(build_python_command(source), b"", ResourceLimits(60), cancel_once_started)
    except OperationCancelledError:
        assert last_statement != "pass"
    pid = int(pid_path.read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
