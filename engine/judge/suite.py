"""Build the test suite for grading: a problem's default tests, or custom tests from a directory.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.domain.contest import SuiteTestSpec, TableSize
from engine.domain.problem import Problem
from engine.domain.result import solve_table
from engine.importing import Source, import_table
from engine.importing.reader import iter_cases
from engine.judge.checker import build_expected_outputs, normalize_encoding
from engine.judge.runner import build_input_and_solutions, validate_judge_form
from engine.judge.shrinking import InputCases
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, scale_progress
from engine.utils.text import quote_text

_ANSWER_DIRECTORY_NAMES = ("out", "output", "ans", "answers")
_ANSWER_FILE_PATTERN = re.compile(r"\.(ans|out|a|ok|sol)$|(^|[-_.])(out|output|ans|answer)(?=[-_.\d])", re.IGNORECASE)
_INPUT_FILE_PATTERN = re.compile(r"\.(in|txt|dat)$|\.in\.\d\w*$|^[^.]+$", re.IGNORECASE)
# The parts of a path that mark it as an input or an answer.
_FILE_ROLE_PATTERN = re.compile(
    r"\.(in|txt|dat|ans|out|a|ok|sol)$|(?<![a-z])(in|input|out|output|ans|answer)(?![a-z])", re.IGNORECASE
)


class JudgeTest(NamedTuple):
    """One input file with its expected output."""

    name: str
    size: TableSize  # of its first case
    input_path: Path
    expected_output: bytes
    load_cases: Callable[[], InputCases]  # regenerates or rereads the tables, for shrinking a failure
    is_judge_form: bool  # the input starts with a case count
    spec: SuiteTestSpec | None = None  # None for a custom test


class SubtaskGroup(NamedTuple):
    """The tests that a program must all pass to earn a subtask's points."""

    constraints: str
    points: Fraction
    test_indices: frozenset[int]  # into `JudgeSuite.tests`


class JudgeSuite(NamedTuple):
    """Tests, their grouping into subtasks, and remarks about them for the scoreboard."""

    tests: Sequence[JudgeTest]  # smallest first; custom tests are in natural order of their paths
    groups: Sequence[SubtaskGroup]
    notes: Sequence[str]


def build_default_suite(
    problem: Problem, temp_directory: Path, is_judge_form: bool, progress: ProgressCallback
) -> JudgeSuite:
    """Generate and solve the tests that `problem` specifies, writing their input files to `temp_directory`."""
    validate_judge_form(problem, is_judge_form)
    judging = problem.judging
    specs = [spec for spec in judging.test_specs if is_judge_form or spec.case_count == 1]
    specs.sort(key=lambda spec: math.prod(spec.size) * spec.case_count)
    tests = []
    for index, spec in enumerate(specs):
        load_cases = partial(spec.generate_cases, problem.generators)
        check_cancelled = partial(progress, index / len(specs))
        input_bytes, solutions = build_input_and_solutions(problem, load_cases(), is_judge_form, check_cancelled)
        name = f"{index + 1:03}-{spec.kind}-{spec.size[0]}x{spec.size[1]}"
        if spec.case_count > 1:
            name += f"-{spec.case_count}-cases"
        input_path = temp_directory / f"{name}.in"
        input_path.write_bytes(input_bytes)
        expected_output = b"".join(build_expected_outputs(solutions, is_judge_form))
        tests.append(JudgeTest(name, spec.size, input_path, expected_output, load_cases, is_judge_form, spec))
    groups = []
    for subtask in judging.subtasks:
        test_indices = frozenset(index for index, spec in enumerate(specs) if subtask.accepts_size(*spec.size))
        groups.append(SubtaskGroup(subtask.constraints, Fraction(subtask.points), test_indices))
    return JudgeSuite(tests, groups, [judging.attribution])


def find_custom_test_files(tests_directory: Path) -> dict[Path, Path | None]:
    """Map each input file under `tests_directory` to its answer file, or to None. All paths are relative to it."""
    if not tests_directory.is_dir():
        raise InputError(
            f"There is no folder {quote_text(str(tests_directory))}.",
            code="tests-directory-not-found",
            fields={"path": str(tests_directory)},
        )
    all_paths = [path.relative_to(tests_directory) for path in tests_directory.rglob("*") if path.is_file()]
    paths = [path for path in all_paths if not any(name.startswith(".") for name in path.parts)]
    paths.sort(key=_get_natural_sort_key)
    answer_paths = {_get_pairing_key(path): path for path in paths if _is_answer_file(path)}
    input_paths = [
        path
        for path in paths
        if not _is_answer_file(path) and _INPUT_FILE_PATTERN.search(path.name) and "readme" not in path.name.lower()
    ]
    if not input_paths:
        raise InputError(
            f"{quote_text(tests_directory.name)} holds no input files, such as 01.in or 01.txt.",
            code="no-test-inputs",
            fields={"path": str(tests_directory)},
        )
    return {path: answer_paths.get(_get_pairing_key(path)) for path in input_paths}


def load_custom_suite(
    problem: Problem, tests_directory: Path, temp_directory: Path, progress: ProgressCallback
) -> JudgeSuite:
    """Load each input under `tests_directory` as a subtask of equal weight.

    An input without an answer file is judged against Gridproof's own answer. Programs receive a copy of each input,
    written to `temp_directory` as UTF-8 without a byte order mark.
    """
    test_files = find_custom_test_files(tests_directory)
    tests = []
    notes = [f"The tests are those in {quote_text(tests_directory.name)}, each worth the same."]
    for index, (input_path, answer_path) in enumerate(test_files.items()):
        test_progress = scale_progress(progress, index / len(test_files), (index + 1) / len(test_files))
        try:
            test = _load_custom_test(problem, tests_directory, input_path, test_progress)
        except InputError as error:
            raise InputError(
                f"{input_path}: {error.message}", code=error.code, fields={**error.fields, "test": str(input_path)}
            ) from error
        input_copy = temp_directory / f"{index + 1:03}.in"
        input_copy.write_bytes(normalize_encoding(test.input_path.read_bytes()))
        test = test._replace(input_path=input_copy)
        if answer_path:
            custom_answer = normalize_encoding((tests_directory / answer_path).read_bytes())
            if custom_answer.split() != test.expected_output.split():
                notes.append(f"{answer_path} is not the right answer for {input_path}, but programs were judged by it.")
            test = test._replace(expected_output=custom_answer)
        tests.append(test)
    points = Fraction(100, len(tests))
    groups = [SubtaskGroup(test.name, points, frozenset([index])) for index, test in enumerate(tests)]
    return JudgeSuite(tests, groups, notes)


def _get_natural_sort_key(path: Path) -> list[str]:
    """Return a key that sorts `2.in` before `10.in`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path).casefold())]


def _is_answer_file(path: Path) -> bool:
    return bool(_ANSWER_FILE_PATTERN.search(path.name)) or path.parent.name.lower() in _ANSWER_DIRECTORY_NAMES


def _get_pairing_key(path: Path) -> str:
    """Return the key that an input shares with its answer: `in/01.txt` with `out/01.txt`, `01.in` with `01.ans`."""
    return _FILE_ROLE_PATTERN.sub("", path.as_posix().replace("answers/", "/"))


def _load_custom_test(
    problem: Problem, tests_directory: Path, relative_path: Path, progress: ProgressCallback
) -> JudgeTest:
    """Import and solve one input file. The test's expected output is Gridproof's own answer."""
    input_path = tests_directory / relative_path

    def load_cases() -> InputCases:
        cases = iter_cases(import_table(problem, Source.from_file(str(input_path))))
        return [case.require_table().cells.digits.astype(np.int64) for case in cases]

    import_result = import_table(problem, Source.from_file(str(input_path)), progress=progress)
    tables = [case.require_table() for case in iter_cases(import_result)]
    is_data_only = import_result.layout and import_result.layout.sheet.is_data_only
    if not is_data_only or any(table.cells.decimal_places.any() for table in tables):
        raise InputError(
            "It is not contest text: a size line, and then rows of whole numbers.", code="test-input-not-contest-text"
        )
    solutions = [solve_table(problem, table, progress=progress).solution for table in tables]
    is_judge_form = bool(import_result.case_count)
    expected_output = b"".join(build_expected_outputs(solutions, is_judge_form))
    return JudgeTest(relative_path.as_posix(), tables[0].shape, input_path, expected_output, load_cases, is_judge_form)
