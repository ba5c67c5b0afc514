"""Collect submissions and grade them on a test suite, with a verdict for each subtask.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import math
import os
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from engine.domain.contest import ResourceLimits
from engine.domain.problem import Problem
from engine.judge.checker import normalize_encoding
from engine.judge.compiler import CompileError, is_source_file, prepare_program, validate_limits
from engine.judge.hints import HintRecommendation, select_hint_after_grading, select_hint_after_run
from engine.judge.runner import CaseRunner, RunResult
from engine.judge.suite import JudgeSuite, JudgeTest, build_default_suite, load_custom_suite
from engine.judge.verdicts import FailureKind, NonFailureKind, VerdictCode
from engine.utils.errors import InputError
from engine.utils.files import create_temp_directory
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import quote_text

SUITE_PROGRESS_FRACTION = 0.1  # the part of the progress range that building the suite takes
# Submissions that the judge cannot build. They still get a row, so that no student is silently omitted.
_UNSUPPORTED_SUFFIXES = (
    *(".pas", ".rs", ".go", ".kt", ".cs", ".js", ".rb", ".hs", ".swift", ".ipynb"),
    *(".jar", ".zip", ".rar", ".7z"),
)
# The errors whose message has the submitted file's name as its grammatical subject.
_FILE_SUBJECT_CODES = ("compilation-failed", "java-main-class-not-found", "unsupported-submission-type")


class GradingConfig(NamedTuple):
    """The options that apply to every submission of a grading run."""

    limits: ResourceLimits
    compiler_flags: Sequence[str] = ()
    is_judge_form: bool = False  # each generated input starts with a case count
    tests_directory: Path | None = None  # custom tests that replace the default suite


class Submission(NamedTuple):
    """A source file or an executable to grade, with its name on the scoreboard."""

    name: str
    path: Path
    is_runnable: bool = True  # false for an archive or an unsupported language


class TestFailure(NamedTuple):
    """A test that a submission failed, and how it failed."""

    failure_kind: FailureKind
    test: JudgeTest


class SubmissionResult(NamedTuple):
    """The grading result of one submission.

    If the program could not be run, `failures` is empty and `error_message` gives the reason. Otherwise
    `error_message` is set only if the program failed because it uses files or expects the other input form.
    """

    submission: Submission
    verdict: VerdictCode
    score: Fraction = Fraction(0)
    failures: Sequence[TestFailure | None] = ()  # the first failure in each subtask group, or None if it passed
    max_cpu_seconds: float = 0
    peak_megabytes: float = 0
    error_message: str = ""
    compiler_output: str = ""  # of a failed compilation
    error_code: str = ""

    @property
    def labeled_error_message(self) -> str:
        """`error_message` prefixed with the submission's name, which replaces a leading file name."""
        name = self.submission.name
        if self.error_code in _FILE_SUBJECT_CODES:
            return name + self.error_message.removeprefix(self.submission.path.name)
        return f"{name}: {self.error_message}"

    @property
    def likely_cause(self) -> str:
        """`error_message` if the program ran, or else ""."""
        return self.error_message if self.failures else ""

    def get_first_failure(self, suite: JudgeSuite) -> TestFailure | None:
        """Return the failure on the earliest (smallest) test of `suite`, or None if there is no failure."""
        return min(filter(None, self.failures), key=lambda failure: suite.tests.index(failure.test), default=None)

    def get_group_verdict(self, group_index: int) -> VerdictCode:
        """Return the verdict for one subtask group, which is the overall verdict if the program never ran."""
        if not self.failures:
            return self.verdict
        failure = self.failures[group_index]
        return failure.failure_kind if failure else NonFailureKind.ACCEPTED


class GradingResult(NamedTuple):
    """The results of all submissions graded so far, with the suite and the options that were used."""

    problem: Problem
    config: GradingConfig
    suite: JudgeSuite
    submission_results: Sequence[SubmissionResult]

    def recommend_hint(self, result: SubmissionResult) -> HintRecommendation | None:
        """Return the hint for `result`, or None if it passed or failed for a reason other than its algorithm."""
        if result.error_message:
            return None
        if not self.config.tests_directory:
            failure_kinds = [failure.failure_kind if failure else None for failure in result.failures]
            return select_hint_after_grading(self.problem, failure_kinds)
        # Custom tests do not correspond to the problem's subtasks, so each is mapped to one by its size.
        hints = (
            select_hint_after_run(self.problem, failure.failure_kind, failure.test.size)
            for failure in result.failures
            if failure
        )
        return min(filter(None, hints), key=lambda hint: hint.subtask.number, default=None)


def collect_submissions(paths: Sequence[str]) -> list[Submission]:
    """Return a submission for each file in `paths`, and for each program found under a directory in `paths`."""
    submissions = []
    for path in map(Path, paths):
        if path.is_file():
            is_name_ambiguous = sum(Path(other).name == path.name for other in paths) > 1
            submissions.append(Submission(str(path) if is_name_ambiguous else path.name, path))
            continue
        if not path.is_dir():
            raise InputError(
                f"There is no file or folder {quote_text(str(path))}.",
                code="submission-path-not-found",
                fields={"path": str(path)},
            )
        program_paths = _find_programs(path)
        if not program_paths:
            raise InputError(
                f"{quote_text(str(path))} holds no source file in C, C++, Java or Python, and no executable.",
                code="no-submissions-in-directory",
                fields={"path": str(path)},
            )
        base_directory = path.absolute().parent if len(paths) > 1 else path.absolute()
        for program_path in program_paths:
            name = program_path.absolute().relative_to(base_directory).as_posix()
            is_runnable = program_path.suffix.lower() not in _UNSUPPORTED_SUFFIXES
            submissions.append(Submission(name, program_path, is_runnable))
    return submissions


def _find_programs(directory: Path) -> list[Path]:
    """Return the source files, executables and unsupported submissions under `directory`, sorted by path."""

    def is_hidden(path: Path) -> bool:
        return any(name.startswith((".", "__")) for name in path.relative_to(directory).parts)

    files = [path for path in directory.rglob("*") if path.is_file() and not is_hidden(path)]
    files.sort(key=lambda path: str(path).casefold())
    # An executable next to its source file is the same submission.
    source_stems = {path.with_suffix("") for path in files if is_source_file(path.name)}
    executable_suffix = ".exe" if os.name == "nt" else ""

    def is_standalone_executable(path: Path) -> bool:
        return (
            path.suffix.lower() == executable_suffix
            and os.access(path, os.X_OK)
            and path.with_suffix("") not in source_stems
        )

    return [
        path
        for path in files
        if is_source_file(path.name) or path.suffix.lower() in _UNSUPPORTED_SUFFIXES or is_standalone_executable(path)
    ]


def grade_submissions(
    problem: Problem,
    submissions: Sequence[Submission],
    config: GradingConfig,
    progress: ProgressCallback = ignore_progress,
    report_partial_result: Callable[[GradingResult], None] = lambda _: None,
) -> GradingResult:
    """Build the test suite and grade each of `submissions` on it.

    Args:
        report_partial_result: Receives the accumulated results after each submission.
    """
    validate_limits(config.limits)
    with create_temp_directory() as temp_directory:
        progress(0, "Making the tests")
        suite_progress = scale_progress(progress, 0, SUITE_PROGRESS_FRACTION)
        if config.tests_directory:
            suite = load_custom_suite(problem, config.tests_directory, Path(temp_directory), suite_progress)
        else:
            suite = build_default_suite(problem, Path(temp_directory), config.is_judge_form, suite_progress)
        grading = GradingResult(problem, config, suite, [])
        grading_progress = scale_progress(progress, SUITE_PROGRESS_FRACTION, 1)
        total_count = len(submissions)
        for index, submission in enumerate(submissions):
            grading_progress(index / total_count, f"Program {index + 1:,} of {total_count:,}: {submission.name}")
            submission_progress = scale_progress(grading_progress, index / total_count, (index + 1) / total_count)
            try:
                result = _grade_submission(submission, grading, submission_progress)
            except CompileError as error:
                result = SubmissionResult(
                    submission,
                    FailureKind.COMPILE_ERROR,
                    error_message=error.message,
                    error_code=error.code,
                    compiler_output=error.compiler_output,
                )
            except InputError as error:
                result = SubmissionResult(
                    submission, NonFailureKind.NOT_RUN, error_message=error.message, error_code=error.code
                )
            grading = grading._replace(submission_results=[*grading.submission_results, result])
            report_partial_result(grading)
    return grading


def _grade_submission(submission: Submission, grading: GradingResult, progress: ProgressCallback) -> SubmissionResult:
    """Run `submission` on each test at most once, skipping tests whose subtask groups have all failed already."""
    if not submission.is_runnable:
        raise InputError(
            f"{submission.path.name} is not C, C++, Java or Python. Unpack it, or build an executable of it.",
            code="unsupported-submission-type",
            fields={"file_name": submission.path.name},
        )
    problem, config, suite, _ = grading
    failures: list[TestFailure | None] = [None] * len(suite.groups)
    first_failure_kind: FailureKind | None = None
    fraction_done = 0.0
    max_cpu_seconds = 0.0
    peak_megabytes = 0.0
    likely_cause = ""
    command = [str(submission.path.absolute())]
    with prepare_program(command, config.limits, lambda: progress(fraction_done), config.compiler_flags) as program:
        for test_index, test in enumerate(suite.tests):
            fraction_done = test_index / len(suite.tests)
            progress(fraction_done)
            pending_group_indices = [
                group_index
                for group_index, group in enumerate(suite.groups)
                if test_index in group.test_indices and not failures[group_index]
            ]
            if not pending_group_indices:
                continue
            run = program.run_with_input(test.input_path)
            max_cpu_seconds = max(max_cpu_seconds, run.cpu_seconds)
            peak_megabytes = max(peak_megabytes, run.peak_megabytes)
            is_correct = (
                run.stdout == test.expected_output
                or normalize_encoding(run.stdout).split() == test.expected_output.split()
            )
            failure_kind = run.failure_kind or (None if is_correct else FailureKind.WRONG_ANSWER)
            if failure_kind:
                first_failure_kind = first_failure_kind or failure_kind
                for group_index in pending_group_indices:
                    failures[group_index] = TestFailure(failure_kind, test)
        if any(failures):
            runner = CaseRunner(problem, program, suite.tests[0].is_judge_form)
            probe = runner.run_probe()
            likely_cause = runner.detect_file_io(probe)
            if not likely_cause and all(failures) and problem.schema.contest_format.has_case_count:
                likely_cause = runner.detect_wrong_input_form(probe)
    earned_points = (group.points for group, failure in zip(suite.groups, failures, strict=True) if not failure)
    score = sum(earned_points, Fraction(0))
    verdict = first_failure_kind or NonFailureKind.ACCEPTED
    return SubmissionResult(submission, verdict, score, failures, max_cpu_seconds, peak_megabytes, likely_cause)


def shrink_failed_test(
    grading: GradingResult,
    result: SubmissionResult,
    failure: TestFailure,
    progress: ProgressCallback = ignore_progress,
    max_input_bytes: float = math.inf,
) -> RunResult:
    """Rerun the test of `failure`, and return the run on the smallest failing input that shrinking finds.

    The program is rebuilt, so the returned run may pass if the source was fixed in the meantime. If the shrunk input
    still exceeds `max_input_bytes`, the run on the original test is returned, since that input can be regenerated.
    """
    config = grading.config
    command = [str(result.submission.path.absolute())]
    with prepare_program(command, config.limits, lambda: progress(0.5), config.compiler_flags) as program:
        runner = CaseRunner(grading.problem, program, failure.test.is_judge_form)
        original_run = runner.run_cases(failure.test.load_cases())
        if not original_run.failure_kind:
            return original_run
        shrunk_run = runner.shrink_failure(original_run)
        if len(shrunk_run.input_bytes) <= max_input_bytes:
            return shrunk_run
        return original_run._replace(crash_location=shrunk_run.crash_location)
