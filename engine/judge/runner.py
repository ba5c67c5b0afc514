"""Run a program on given tables, check its output, and shrink and diagnose a failure.

An input in "judge form" starts with a case count and may hold several tables. Any other input holds exactly one.
"""

import contextlib
import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from engine.domain.contest import ResourceLimits, create_table_from_array
from engine.domain.problem import Problem
from engine.domain.result import SolveResult, solve_table
from engine.domain.solution import Solution
from engine.export.contest import export_table_contest
from engine.judge.checker import EXIT_STATUS_CAUSE, NO_OUTPUT_CAUSE, Verdict, build_expected_outputs, check_output
from engine.judge.compiler import Program, is_source_file, prepare_program
from engine.judge.failure_analysis import diagnose_file_io, locate_crash
from engine.judge.hints import HintRecommendation, select_hint_after_run
from engine.judge.process import MAX_OUTPUT_BYTES, ProcessResult, describe_exit_status
from engine.judge.shrinking import InputCases, shrink_input
from engine.judge.verdicts import FailureKind
from engine.utils.errors import InputError
from engine.utils.text import capitalize_first

SHRINK_TIMEOUT_SECONDS = 15.0
PROBE_SIZE = (6, 6)

_MAX_DESCRIBED_CASES = 4
_MAX_EXCERPT_BYTES = 4000
_MAX_EXCERPT_LINES = 30
_MAX_FAILED_RUN_OUTPUT_BYTES = 1 << 16  # how much output is checked if the run crashed or exceeded a limit


class RunResult(NamedTuple):
    """One run of a program on one input, with the verdict on its output."""

    failure_kind: FailureKind | None
    cases: InputCases
    input_bytes: bytes
    process_result: ProcessResult
    verdict: Verdict
    limits: ResourceLimits
    crash_location: str = ""
    has_io_mismatch: bool = False  # it uses files or expects the other input form, so its algorithm was not tested

    def format_message(self) -> str:
        """Return the outcome, the size of the input and the details of a failure."""
        if self.failure_kind is None:
            return f"Right on {describe_cases(self.cases)}."
        if self.failure_kind is FailureKind.WRONG_ANSWER:
            details = self.verdict.mismatch_details
        else:
            details = describe_run_failure(self.failure_kind, self.process_result, self.limits)
        return f"{format_failure_kind(self.failure_kind)} on {describe_cases(self.cases)}. {capitalize_first(details)}"

    def format_summary(self) -> str:
        """Return the message, followed by the likely cause if one is known."""
        return self.format_message() + self.verdict.cause_line

    def format_report(self) -> str:
        """Return the summary, followed by excerpts of the input, both outputs and the error output."""
        sections = [
            self.format_summary(),
            self.crash_location,
            f"Input:\n{_format_excerpt(self.input_bytes)}",
            f"Your output:\n{_format_excerpt(self.process_result.stdout)}",
            f"Correct output:\n{_format_excerpt(self.verdict.expected_output)}",
        ]
        if self.process_result.stderr_tail:
            sections.append(f"The end of its error output:\n{self.process_result.stderr_tail}")
        return "\n\n".join(filter(None, sections))

    def recommend_hint(self, problem: Problem) -> HintRecommendation | None:
        """Return the hint for the size of the largest case, or None if the run passed or had an I/O mismatch."""
        if self.has_io_mismatch:
            return None
        largest_size = max((values.shape for values in self.cases), key=math.prod)
        return select_hint_after_run(problem, self.failure_kind, largest_size)


def format_failure_kind(failure_kind: FailureKind) -> str:
    """Return a capitalized label such as "Wrong answer" or "Time limit exceeded"."""
    is_limit = failure_kind in (FailureKind.TIME_LIMIT, FailureKind.MEMORY_LIMIT, FailureKind.OUTPUT_LIMIT)
    return capitalize_first(f"{failure_kind} exceeded" if is_limit else failure_kind)


def describe_run_failure(failure_kind: FailureKind, result: ProcessResult, limits: ResourceLimits) -> str:
    """Return an uncapitalized sentence about a crash or an exceeded limit."""
    match failure_kind:
        case FailureKind.CRASH:
            return f"the program {describe_exit_status(result.exit_status)}."
        case FailureKind.TIME_LIMIT if result.cpu_seconds <= limits.cpu_seconds:
            return "the program used hardly any CPU time, so it may be waiting for more input."
        case FailureKind.TIME_LIMIT:
            return f"the program was still running after {limits.cpu_seconds:g} s of CPU time."
        case FailureKind.MEMORY_LIMIT:
            return f"the program used more than {limits.memory_megabytes:,} MB of memory."
        case FailureKind.OUTPUT_LIMIT:
            return f"the program printed more than {MAX_OUTPUT_BYTES >> 20} MB."
    raise ValueError(f"failure_kind must be a crash or an exceeded limit, got {failure_kind!r}")


def describe_cases(cases: InputCases) -> str:
    """Return a phrase such as "a table of 3 × 4" or "2 cases in one run (1 × 1, 3 × 4)"."""
    shapes = [values.shape for values in cases[:_MAX_DESCRIBED_CASES]]
    sizes = ", ".join(f"{row_count:,} × {column_count:,}" for row_count, column_count in shapes)
    if len(cases) == 1:
        return f"a table of {sizes}"
    ellipsis = ", …" if len(cases) > _MAX_DESCRIBED_CASES else ""
    return f"{len(cases):,} cases in one run ({sizes}{ellipsis})"


def _format_excerpt(content: bytes) -> str:
    """Return the beginning of `content` as printable text, followed by its size if it was truncated."""
    lines = content[:_MAX_EXCERPT_BYTES].decode(errors="replace").splitlines()
    excerpt = "\n".join(
        "".join(character if character.isprintable() else " " for character in line)
        for line in lines[:_MAX_EXCERPT_LINES]
    )
    if len(content) > _MAX_EXCERPT_BYTES or len(lines) > _MAX_EXCERPT_LINES:
        return f"{excerpt}\n… ({len(content):,} bytes in all)"
    return excerpt or "(nothing)"


def validate_judge_form(problem: Problem, is_judge_form: bool) -> None:
    """Raise `InputError` if `is_judge_form` is set but the input format of `problem` has no case count."""
    if is_judge_form and not problem.schema.contest_format.has_case_count:
        raise InputError(
            f"{problem.title} has no judge's form: its judge gives a program one case at a time.",
            code="judge-form-not-supported",
            fields={"problem": problem.key},
        )


def build_input_and_solutions(
    problem: Problem, cases: InputCases, is_judge_form: bool, check_cancelled: Callable[[], None]
) -> tuple[bytes, list[Solution]]:
    """Return `cases` serialized as contest input, and the solution of each case."""
    tables = [create_table_from_array(values) for values in cases]
    case_count_line = b"%d\n" % len(cases) if is_judge_form else b""
    body = b"".join(chunk for table in tables for chunk in export_table_contest(problem, table))
    solutions = [solve_table(problem, table, progress=lambda *_: check_cancelled()).solution for table in tables]
    return case_count_line + body, solutions


class CaseRunner(NamedTuple):
    """Runs one program on inputs for one problem, in one input form."""

    problem: Problem
    program: Program
    is_judge_form: bool = False

    def run_cases(self, cases: InputCases, time_limit_factor: float = 1) -> RunResult:
        """Serialize and solve `cases`, run the program on them, and check its output."""
        input_bytes, solutions = build_input_and_solutions(
            self.problem, cases, self.is_judge_form, self.program.check_cancelled
        )
        return self.run_and_check(cases, input_bytes, solutions, time_limit_factor)

    def run_and_check(
        self, cases: InputCases, input_bytes: bytes, solutions: list[Solution], time_limit_factor: float = 1
    ) -> RunResult:
        """Run the program on `input_bytes`, which serializes `cases`, and check its output against `solutions`."""
        result = self.program.run_with_input(input_bytes, time_limit_factor)
        output = result.stdout[:_MAX_FAILED_RUN_OUTPUT_BYTES] if result.failure_kind else result.stdout
        verdict = check_output(solutions, output, is_judge_form=self.is_judge_form)
        failure_kind = result.failure_kind or (None if verdict.is_passed else FailureKind.WRONG_ANSWER)
        if result.failure_kind:  # the output may be incomplete, so a cause inferred from it is unreliable
            is_only_exit_status_wrong = (
                result.failure_kind is FailureKind.CRASH
                and 0 < result.exit_status < 256
                and verdict.is_passed
                and not result.stderr_tail
            )
            verdict = verdict._replace(likely_cause=EXIT_STATUS_CAUSE if is_only_exit_status_wrong else "")
        return RunResult(failure_kind, cases, input_bytes, result, verdict, self.program.limits)

    def shrink_failure(self, failed_run: RunResult) -> RunResult:
        """Return the diagnosed run on the smallest input found that fails in the same way as `failed_run`."""
        deadline = time.monotonic() + SHRINK_TIMEOUT_SECONDS
        # Allow extra time: an input that barely exceeds the limit might pass when the user reruns it.
        time_limit_factor = 1.5 if failed_run.failure_kind is FailureKind.TIME_LIMIT else 1
        smallest_run = failed_run

        def try_candidate(cases: InputCases) -> bool:
            """Return whether `cases` reproduces the failure, and record the run if so."""
            nonlocal smallest_run
            run = self.run_cases(cases, time_limit_factor)
            if run.failure_kind is not failed_run.failure_kind:
                return False
            if (
                run.failure_kind is FailureKind.CRASH
                and run.process_result.exit_status != failed_run.process_result.exit_status
            ):
                return False
            smallest_run = run
            return True

        shrink_input(failed_run.cases, self.problem.generators, try_candidate, lambda: time.monotonic() < deadline)
        return self.diagnose_failure(smallest_run)

    def diagnose_failure(self, run: RunResult) -> RunResult:
        """Return `run` with what additional runs reveal: an I/O mismatch, missing output or the crash location."""
        if run.failure_kind is None:
            return run
        probe = self.run_probe()
        if cause := self.detect_file_io(probe) or self.detect_wrong_input_form(probe):
            return run._replace(verdict=run.verdict._replace(likely_cause=cause), has_io_mismatch=True)
        if _has_exited_without_output(run) and _has_exited_without_output(probe):
            return run._replace(verdict=run.verdict._replace(likely_cause=NO_OUTPUT_CAUSE))
        is_crash = run.failure_kind is FailureKind.CRASH
        return run._replace(crash_location=locate_crash(self.program, run.input_bytes) if is_crash else "")

    def run_probe(self) -> RunResult:
        """Run the program on a fixed table of PROBE_SIZE.

        A program that misreads its input often passes a shrunk table by chance, but does not pass this one.
        """
        return self.run_cases([self.problem.generators.generate_table(PROBE_SIZE).cells.digits])

    def detect_file_io(self, probe: RunResult) -> str:
        """Return a likely cause if the program failed `probe` and uses a file for input or output, or else ""."""
        if not probe.failure_kind:
            return ""
        return diagnose_file_io(
            self.program,
            self.problem.key,
            probe.input_bytes,
            probe.verdict.expected_output,
            probe.process_result.stderr_tail,
        )

    def detect_wrong_input_form(self, probe: RunResult) -> str:
        """Return a likely cause if the program failed `probe` but passes it in the other input form, or else ""."""
        if not probe.failure_kind or self._replace(is_judge_form=not self.is_judge_form).run_probe().failure_kind:
            return ""
        if self.is_judge_form:
            return "the program expects no count of cases, which the judge's form starts with."
        if self.problem.schema.contest_format.has_case_count:
            suggestion = "Tick “The judge's form”, or add --judge-form."
        else:
            suggestion = "This contest's input has none."
        return f"the program expects a count of cases before the table. {suggestion}"


def _has_exited_without_output(run: RunResult) -> bool:
    return run.failure_kind is FailureKind.WRONG_ANSWER and not run.process_result.stdout


class BuildCache:
    """Caches the most recently built program, so that an unchanged source file is not recompiled."""

    def __init__(self) -> None:
        self._exit_stack = contextlib.ExitStack()
        self._cache_key: object = None
        self._program: Program | None = None

    def get_program(
        self,
        command: Sequence[str],
        limits: ResourceLimits,
        check_cancelled: Callable[[], None],
        compiler_flags: Sequence[str],
    ) -> Program:
        """Return the program for `command`, reusing the last build if the arguments and the source are unchanged."""
        source = _read_standalone_source(command)
        cache_key = (tuple(command), limits, tuple(compiler_flags), source)
        if source is None or self._program is None or self._cache_key != cache_key:
            self.close()
            self._program = self._exit_stack.enter_context(
                prepare_program(command, limits, check_cancelled, compiler_flags)
            )
            self._cache_key = cache_key
        build_config = self._program.build_config
        return self._program._replace(
            check_cancelled=check_cancelled,
            build_config=build_config and build_config._replace(check_cancelled=check_cancelled),
        )

    def close(self) -> None:
        """Discard the cached program and delete its build directory. The cache remains usable."""
        self._program = None
        self._exit_stack.close()


def _read_standalone_source(command: Sequence[str]) -> bytes | None:
    """Return the content of `command[0]` if it is a source file that includes no local header, or else None."""
    with contextlib.suppress(OSError):
        if command and is_source_file(command[0]):
            source = Path(command[0]).read_bytes()
            return None if re.search(rb'#\s*include\s*"(?!bits/)', source) else source
    return None


def run_on_table(result: SolveResult, program: Program, is_judge_form: bool) -> RunResult:
    """Run `program` on the table of `result`, which must answer the contest's question, and diagnose a failure.

    The table is not shrunk, and messages use its row and column names.

    Raises:
        InputError: The table has settings that change the answers, and that the program cannot receive.
    """
    problem = result.problem
    table = result.table
    solution = result.solution

    def poll_cancellation(_fraction: float, _status: str = "") -> None:
        program.check_cancelled()

    validate_judge_form(problem, is_judge_form)
    case_count_line = b"1\n" if is_judge_form else b""
    input_bytes = case_count_line + b"".join(export_table_contest(problem, table, poll_cancellation))
    if table.settings:
        default_solution = solve_table(problem, replace(table, settings={}), progress=poll_cancellation).solution
        default_outputs = build_expected_outputs([default_solution], is_judge_form)
        if default_outputs != build_expected_outputs([solution], is_judge_form):
            raise InputError(
                "This page's settings change the answers, but a program sees only the table. "
                "Clear the settings to run it.",
                code="settings-change-expected-output",
                fields={"settings": list(table.settings)},
            )
    runner = CaseRunner(problem, program, is_judge_form)
    return runner.diagnose_failure(runner.run_and_check([solution.matrix.values], input_bytes, [solution]))
