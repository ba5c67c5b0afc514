"""File I/O is diagnosed for exactly those programs that use files instead of the standard streams."""

import shutil

import pytest

from engine.domain.contest import ResourceLimits
from engine.judge.compiler import prepare_program
from engine.judge.grading import GradingConfig, collect_submissions, grade_submissions
from engine.judge.runner import CaseRunner
from engine.judge.scoreboard import export_scores
from engine.judge.stress import StressConfig, run_stress_test
from tests.helpers import programs
from tests.helpers.tables import TREES

PYTHON_TEMPLATE = "import os, sys\n{}" + programs.TREES_SOURCE
WRONG_PYTHON_TEMPLATE = "import os, sys\n{}" + programs.get_mutated_source("from the east")
CPP_TEMPLATE = """#include <cstdio>
#include <string>
int n, a[9][9];
int main() {
PROLOGUE
  if (scanf("%d", &n) != 1) { ON_MISSING_INPUT; }
  for (int i = 0; i < n * n; i++) scanf("%d", &a[i / n][i % n]);
  for (int k = 0; k < 2 * n; k++) {
    int seen = INITIAL_COUNT, top = -1;
    for (int i = 0; i < n; i++) { int h = k < n ? a[i][k] : a[k - n][i]; if (h > top) top = h, seen++; }
    printf("%d\\n", seen);
  }
}"""
JAVA_SOURCE = """public class Main { public static void main(String[] a) {
  try { System.out.println(new java.util.Scanner(new java.io.File("trees.in")).nextInt()); }
  catch (Exception e) {} } }"""
FREOPEN = 'freopen("input.txt", "r", stdin);'


def make_cpp_program(prologue, on_missing_input='puts("")', is_wrong=False):
    return "a.cpp", CPP_TEMPLATE.replace("PROLOGUE", prologue).replace("ON_MISSING_INPUT", on_missing_input).replace(
        "INITIAL_COUNT", str(int(is_wrong))
    )


def diagnose_source(directory, name, source):
    if not name.endswith(".py") and not shutil.which("g++" if name.endswith(".cpp") else "javac"):
        pytest.skip("needs a compiler")
    (directory / name).write_text(source)
    with prepare_program([str(directory / name)], ResourceLimits(), lambda: None) as program:
        runner = CaseRunner(TREES, program)
        probe = runner.run_probe()
        assert probe.failure_kind
        return runner.detect_file_io(probe)


FILE_READING_PROGRAMS = {
    "prints a line end": (make_cpp_program(FREOPEN), "input.txt"),
    "hangs": (make_cpp_program(FREOPEN, "for (volatile int i = 0;;) i = 1"), "input.txt"),
    "crashes, and is wrong too": (make_cpp_program(FREOPEN, "__builtin_trap()", is_wrong=True), "input.txt"),
    "a name from a macro": (make_cpp_program('#define IO(x) freopen(#x ".in", "r", stdin)\nIO(grove);'), "grove.in"),
    "another computer's directory": (make_cpp_program('freopen("/no/such/in.txt", "r", stdin);'), "in.txt"),
    "python": (("a.py", PYTHON_TEMPLATE.format("task = 'grove'; sys.stdin = open(f'{task}.inp')")), "grove.inp"),
    "no extension": (("a.py", PYTHON_TEMPLATE.format("sys.stdin = open('my data')")), "my data"),
    "beside the script": (("a.py", PYTHON_TEMPLATE.format("sys.stdin = open(sys.path[0] + '/t.in')")), "t.in"),
    "java": (("a.java", JAVA_SOURCE), "trees.in"),
}
STDIN_READING_PROGRAMS = {
    "commented out": make_cpp_program(f"// {FREOPEN}", is_wrong=True),
    "not for a judge": make_cpp_program(
        f"#ifndef ONLINE_JUDGE\n{FREOPEN}\n#endif\n#ifdef LOCAL\n{FREOPEN}\n#endif", is_wrong=True
    ),
    "only if it is there": (
        "a.py",
        WRONG_PYTHON_TEMPLATE.format(
            "if os.path.exists('a.in'): sys.stdin, sys.stdout = open('a.in'), open('a.out', 'w')"
        ),
    ),
    "keeps a log": ("a.py", WRONG_PYTHON_TEMPLATE.format("print('started', file=open('log.txt', 'w'))")),
    "nondeterministic": ("a.py", "import os; print(os.urandom(9).hex())  # open('input.txt')"),
    "crashes before reading": (
        "a.py",
        PYTHON_TEMPLATE.format("import no_such_module\nif os.getenv('HERE'): open('/a/in.txt')"),
    ),
}


@pytest.mark.parametrize("case", FILE_READING_PROGRAMS)
def test_input_file_is_named(tmp_path, case):
    program, file_name = FILE_READING_PROGRAMS[case]
    assert diagnose_source(tmp_path, *program).startswith(
        f"the program reads the file “{file_name}” in place of standard input."
    )


@pytest.mark.parametrize("case", STDIN_READING_PROGRAMS)
def test_unrelated_failure_is_not_diagnosed_as_file_io(tmp_path, case):
    assert diagnose_source(tmp_path, *STDIN_READING_PROGRAMS[case]) == ""


def test_output_file_is_named(tmp_path):
    source = PYTHON_TEMPLATE.format("print('Working'); sys.stdout = open('output.txt', 'w')")
    assert diagnose_source(tmp_path, "a.py", source).startswith("the program writes the file “output.txt”")


def test_grading_and_stress_test_both_report_file_io(tmp_path):
    (tmp_path / "a.py").write_text(PYTHON_TEMPLATE.format("sys.stdin, sys.stdout = open('a.in'), open('a.out', 'w')"))
    (tests := tmp_path / "tests").mkdir()
    (tests / "1.in").write_text("2\n1 2\n3 4\n")
    cause = "reads the file “a.in” in place of standard input, and writes the file “a.out”"
    stress_result = run_stress_test(TREES, [str(tmp_path / "a.py")], StressConfig())
    assert cause in stress_result.format_report()
    assert stress_result.hint is None
    grading = grade_submissions(
        TREES, collect_submissions([str(tmp_path)]), GradingConfig(ResourceLimits(), tests_directory=tests)
    )
    for format_name in ("text", "csv", "json", "html"):
        assert cause in b"".join(export_scores(grading, format_name)).decode()


def test_problem_key_is_tried_as_an_input_file_name():
    command = programs.build_python_command(PYTHON_TEMPLATE.format("sys.stdin = open('ni.seert'[::-1])"))
    assert "reads the file “trees.in”" in run_stress_test(TREES, command, StressConfig()).format_report()
