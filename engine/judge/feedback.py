"""Build and save an HTML feedback page for each graded submission, revealing nothing about the other submissions."""

import itertools
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, override

from engine.domain.contest import UNOFFICIAL_SUBTASK_PREFIX, create_table_from_array
from engine.domain.result import solve_table
from engine.export.html import render_html_page, render_page_head
from engine.export.report import (
    DefinitionList,
    HtmlBlock,
    ParagraphStyle,
    PreformattedRow,
    PreformattedText,
    ReportParagraph,
    ReportTable,
)
from engine.judge.checker import normalize_encoding
from engine.judge.grading import GradingResult, Submission, SubmissionResult, TestFailure, shrink_failed_test
from engine.judge.process import STDERR_TAIL_BYTES
from engine.judge.runner import RunResult, describe_cases, format_failure_kind
from engine.judge.scoreboard import describe_limits, round_points
from engine.judge.suite import JudgeTest
from engine.judge.verdicts import FailureKind, NonFailureKind
from engine.utils.errors import InputError
from engine.utils.files import write_atomically
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import (
    capitalize_first,
    escape_surrogates,
    fold_case_and_accents,
    format_count,
    quote_text,
    sanitize_lines,
)

REDACTED_MESSAGE = "(Not shown, because it names files beside your own. Run your program to see it.)"
MAX_INPUT_BYTES = 1 << 16  # an input is shown in full, so that it can be copied, or not at all
MAX_EXCERPT_LINES = 200  # of an output or an error message
MAX_EXCERPT_CHARACTERS = 4000
MAX_SHORT_EXCERPT_LINES = 8  # of an output whose input is too large to show
MAX_STEM_LENGTH = 50  # a character takes up to four bytes, and file systems limit a name to 255 bytes

# Shown when no specific cause was diagnosed.
_DEFAULT_CAUSES = {
    FailureKind.WRONG_ANSWER: (
        "The output does not show it. Follow your program by hand, and compare with the reason above."
    ),
    FailureKind.TIME_LIMIT: "A loop that never ends, a wait for more input, or a method that takes too many steps.",
    FailureKind.MEMORY_LIMIT: "An array that is too large, or a recursion or a list that grows without end.",
    FailureKind.CRASH: (
        "Go by the error or the line, if this page shows one. Otherwise look for an index out of range, "
        "a division by zero or too deep a recursion."
    ),
    FailureKind.OUTPUT_LIMIT: "A loop that prints without end, or debug text.",
}
_LARGE_INPUT_CAUSES = {
    FailureKind.WRONG_ANSWER: (
        "Look for what only a large input shows: an overflow, a short array, or choices left untried."
    ),
    FailureKind.TIME_LIMIT: "The method takes too many steps at this size, or reading and printing are slow.",
}


class Redactor:
    """Removes the paths and code of other submissions from the text shown to the author of `submission`."""

    def __init__(self, submission: Submission, all_submissions: Sequence[Submission]) -> None:
        self._path = submission.path.absolute()
        other_submissions = [other for other in all_submissions if other.path.absolute() != self._path]
        self._other_paths = [other.path.absolute() for other in other_submissions]
        self.display_name = self._build_display_name(submission, other_submissions)

    def redact_text(self, text: str) -> str:
        """Shorten the submission's own paths in `text`, or return REDACTED_MESSAGE if `text` may refer to another.

        A program can include or import another submission, and an error message then quotes that submission's code.
        """
        path = self._path
        text = text.replace(quote_text(str(path)), quote_text(path.name)).replace(str(path), path.name)
        if not self._is_shared_directory(path.parent):
            text = re.sub(rf"{re.escape(f'{path.parent}{os.sep}')}(?!\.\.)", "", text)
        private_directories = {submission_path.parent for submission_path in (path, *self._other_paths)}
        shared_ancestors = [parent for parent in path.parents if parent.name and self._is_shared_directory(parent)]
        private_directories.update(shared_ancestors[:1])
        private_names = {other.name for other in self._other_paths if other.suffix} - {path.name}
        if any(str(directory) in text for directory in private_directories):
            return REDACTED_MESSAGE
        if any(_has_file_name(text, name) for name in private_names):
            return REDACTED_MESSAGE
        return text

    def redact_tail(self, stderr_tail: str) -> str:
        """Redact error output whose beginning may have been truncated.

        Truncated output may start inside a path, or inside code whose file it no longer names. Its first line is
        therefore dropped, as are any further lines before the first mention of the submission's own file.
        """
        # The threshold is below the limit, because surrounding whitespace was stripped after truncation.
        if len(stderr_tail.encode(errors="replace")) > STDERR_TAIL_BYTES * 0.9:
            lines = stderr_tail.splitlines()[1:]
            start_index = next((index for index, line in enumerate(lines) if self._path.name in line), 0)
            stderr_tail = "\n".join(["…", *lines[start_index:]])
        return self.redact_text(stderr_tail)

    def _is_shared_directory(self, directory: Path) -> bool:
        """Return whether `directory` contains another submission, at any depth."""
        return any(directory in path.parents for path in self._other_paths)

    def _build_display_name(self, submission: Submission, other_submissions: Sequence[Submission]) -> str:
        """Return the submission's name without leading shared directories, except those that keep it unique."""
        parts = Path(submission.name).parts
        while len(parts) > 1 and self._is_shared_directory(self._path.parents[len(parts) - 2]):
            shorter_parts = parts[1:]
            if any(Path(other.name).parts[-len(shorter_parts) :] == shorter_parts for other in other_submissions):
                break
            parts = shorter_parts
        return Path(*parts).as_posix()


def _has_file_name(text: str, file_name: str) -> bool:
    """Return whether `text` contains `file_name` as a whole name: `ana.py` does not match `a.py`."""
    # The substring test comes first for speed, since `text` may be a huge output.
    return file_name in text and bool(re.search(rf"(?<![\w.-]){re.escape(file_name)}(?!\w)", text))


def iter_feedback_blocks(
    grading: GradingResult, result: SubmissionResult, redactor: Redactor, progress: ProgressCallback
) -> Iterator[HtmlBlock]:
    """Yield the content of the feedback page for `result`. This reruns the program to shrink its first failure."""
    yield ReportParagraph(ParagraphStyle.TOPIC, grading.problem.title)
    yield ReportParagraph(ParagraphStyle.TITLE, escape_surrogates(f"Feedback on {redactor.display_name}"))
    yield ReportParagraph(ParagraphStyle.HEADLINE, _format_headline(result))
    if not result.failures:
        yield from _iter_not_run_blocks(result, redactor)
        return
    yield DefinitionList([("Limits", describe_limits(grading.config.limits))])
    yield _build_subtask_table(grading, result)
    failure = result.get_first_failure(grading.suite)
    if not failure:
        yield _build_paragraph(
            f"On any one test it took at most {result.max_cpu_seconds:.2f} s of CPU time "
            f"and {result.peak_megabytes:,.0f} MB."
        )
        return
    yield ReportParagraph(ParagraphStyle.HEADING, "The smallest failing input")
    yield from _iter_failure_blocks(grading, result, failure, redactor, progress)
    # A program that never receives its input may be otherwise correct, so its hint comes with a caveat.
    if hint := grading.recommend_hint(result._replace(error_message="")):
        caveat = "Fix the likely cause first. If the program still fails, think about this."
        yield ReportParagraph(ParagraphStyle.HEADING, "The next hint")
        yield _build_paragraph(caveat if result.likely_cause else hint.message)
        yield ReportParagraph(ParagraphStyle.HEADLINE, hint.question)
        yield ReportParagraph(
            ParagraphStyle.MUTED, f"Gridproof's Practice menu has further hints for subtask {hint.subtask.number}."
        )


def _build_paragraph(text: str) -> ReportParagraph:
    return ReportParagraph(ParagraphStyle.BODY, text)


def _build_excerpt_block(caption: str, text: str) -> PreformattedRow:
    return PreformattedRow([PreformattedText(caption, _format_excerpt(text))])


def _format_excerpt(text: str, max_lines: int = MAX_EXCERPT_LINES) -> str:
    """Return the beginning of `text` without control characters, followed by its length if it was truncated."""
    lines = text[:MAX_EXCERPT_CHARACTERS].splitlines()
    excerpt = sanitize_lines(lines[:max_lines])
    is_truncated = len(text) > MAX_EXCERPT_CHARACTERS or len(lines) > max_lines
    return f"{excerpt}\n… ({len(text):,} characters in all)" if is_truncated else excerpt


def _format_headline(result: SubmissionResult) -> str:
    if result.verdict is NonFailureKind.NOT_RUN:
        return "The program could not be run, so it has no score yet."
    if result.verdict is FailureKind.COMPILE_ERROR:
        return "0 of 100 points. The program does not compile."
    if any(result.failures):
        passed_subtasks = f"{result.failures.count(None)} of {len(result.failures)} subtasks"
    else:
        passed_subtasks = "every subtask"
    return f"{round_points(result.score)} of 100 points. The program passes {passed_subtasks}."


def _iter_not_run_blocks(result: SubmissionResult, redactor: Redactor) -> Iterator[HtmlBlock]:
    """Yield the compiler's output, or else the error that prevented the program from running."""
    if not result.compiler_output:
        yield _build_paragraph(_format_excerpt(redactor.redact_text(result.error_message)))
        return
    yield _build_excerpt_block("The compiler's message", redactor.redact_tail(result.compiler_output))
    yield _build_paragraph("Fix the first error and hand the program in again. No test has been run yet.")


def _build_subtask_table(grading: GradingResult, result: SubmissionResult) -> ReportTable:
    def format_row(group_index: int) -> list[str]:
        group = grading.suite.groups[group_index]
        failure = result.failures[group_index]
        constraints = escape_surrogates(group.constraints.removeprefix(UNOFFICIAL_SUBTASK_PREFIX))
        points = f"{0 if failure else round_points(group.points)} of {round_points(group.points)}"
        verdict = f"✗ {format_failure_kind(failure.failure_kind)}" if failure else "✓ Accepted"
        return [str(group_index + 1), constraints, points, verdict]

    headers = ["Subtask", "Tests", "Points", "Verdict"]
    is_numeric = [True, False, True, False]
    return ReportTable(headers, is_numeric, len(result.failures), format_row)


def _iter_failure_blocks(
    grading: GradingResult,
    result: SubmissionResult,
    failure: TestFailure,
    redactor: Redactor,
    progress: ProgressCallback,
) -> Iterator[HtmlBlock]:
    """Shrink `failure`, and yield its input, both outputs, an explanation of the answer and the likely cause."""
    try:
        run = shrink_failed_test(grading, result, failure, progress, MAX_INPUT_BYTES)
    except InputError:
        run = None
    if not (run and run.failure_kind):
        yield _build_paragraph(
            f"{format_failure_kind(failure.failure_kind)} on test {escape_surrogates(failure.test.name)}, "
            "but a second try did not show it. The program may be close to a limit or vary from run to run, "
            "or its file or the test's may be at fault."
        )
        return
    output = normalize_encoding(run.process_result.stdout).decode(errors="replace")
    redacted_output = redactor.redact_text(output)
    # The verdict's message and cause quote fragments of the output, in which a path could not be recognized.
    # They are therefore shown only if the whole output needed no redaction.
    can_quote_output = redacted_output == output
    if can_quote_output:
        yield _build_paragraph(run.format_message())
    else:
        yield _build_paragraph(f"{format_failure_kind(run.failure_kind)} on {describe_cases(run.cases)}.")

    is_input_shown = len(run.input_bytes) <= MAX_INPUT_BYTES
    max_lines = MAX_EXCERPT_LINES if is_input_shown else MAX_SHORT_EXCERPT_LINES
    expected_excerpt = _format_excerpt(run.verdict.expected_output.decode(), max_lines)
    actual_excerpt = _format_excerpt(redacted_output, max_lines) if redacted_output.strip() else "(nothing)"
    outputs = [PreformattedText("Expected", expected_excerpt), PreformattedText("Your program printed", actual_excerpt)]
    if is_input_shown:
        yield PreformattedRow([PreformattedText("Input", run.input_bytes.decode()), *outputs])
    else:
        yield from _iter_reproduction_blocks(grading, failure.test, run)
        yield PreformattedRow(outputs)
    if stderr_tail := run.process_result.stderr_tail:
        yield _build_excerpt_block("The end of its error output", redactor.redact_tail(stderr_tail))

    yield ReportParagraph(ParagraphStyle.HEADING, "Why the expected answer holds")
    yield _build_paragraph(_explain_expected_answer(grading, run, progress))
    yield ReportParagraph(ParagraphStyle.HEADING, "The likely cause")
    default_causes = _DEFAULT_CAUSES if is_input_shown else _DEFAULT_CAUSES | _LARGE_INPUT_CAUSES
    run_cause = run.verdict.likely_cause if can_quote_output else ""
    yield _build_paragraph(capitalize_first(result.likely_cause or run_cause or default_causes[run.failure_kind]))
    if run.crash_location:
        yield _build_excerpt_block("Where it crashes", redactor.redact_text(run.crash_location))


def _iter_reproduction_blocks(grading: GradingResult, test: JudgeTest, run: RunResult) -> Iterator[HtmlBlock]:
    """Yield instructions for obtaining the input of `test`, which is too large to show."""
    introduction = f"No small input was found to fail. This one has {len(run.input_bytes):,} bytes, too many to show."
    if not test.spec:
        yield _build_paragraph(f"{introduction} Ask your coach for the test {escape_surrogates(test.name)}.")
        return
    kind, (row_count, column_count), seed, case_count = test.spec
    if case_count > 1:
        command = f"gridproof stress {grading.problem.key} --judge-form -- YOUR_PROGRAM"
        yield _build_paragraph(f"{introduction} This command tries inputs with many cases, as that one has.")
    else:
        options = f"--kind {kind} --size {row_count}x{column_count} --seed {seed}"
        command = f"gridproof generate {grading.problem.key} {options} -o big.in"
        case_count_step = " Then add a first line with the count of cases, 1." if test.is_judge_form else ""
        yield _build_paragraph(f"{introduction} This command makes it.{case_count_step}")
    yield PreformattedRow([PreformattedText("Command", command)])


def _explain_expected_answer(grading: GradingResult, run: RunResult, progress: ProgressCallback) -> str:
    """Return the explanation of the first answer that is wrong or missing in `run`."""
    case_index, answer_index = run.verdict.locate_first_mismatch()
    table = create_table_from_array(run.cases[case_index])
    reason = solve_table(grading.problem, table, progress=lambda *_: progress(1)).explainer.get_reason(answer_index)
    return f"Case {case_index + 1:,}: {reason}" if len(run.cases) > 1 else reason


class FeedbackSaveResult(NamedTuple):
    """A summary of the pages that `save_feedback` wrote. `str()` gives the message for the user."""

    output_directory: Path
    page_count: int
    replaced_count: int

    @override
    def __str__(self) -> str:
        message = f"Saved {format_count(self.page_count, 'page')} of feedback in “{self.output_directory}”."
        if self.replaced_count:
            message += f" That replaced {format_count(self.replaced_count, 'earlier page')}."
        return escape_surrogates(message)


def create_output_directory(output_directory: Path) -> None:
    """Create `output_directory` and its parents if they are missing. Raise `InputError` on failure."""
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = "that is a file" if output_directory.is_file() else error.strerror
        raise InputError(
            f"Cannot save feedback in “{output_directory}”: {reason}.",
            code="cannot-create-feedback-directory",
            fields={"path": str(output_directory)},
        ) from None


def save_feedback(
    grading: GradingResult,
    output_directory: Path,
    progress: ProgressCallback = ignore_progress,
) -> FeedbackSaveResult:
    """Write one page for each submission to `output_directory`, overwriting only that submission's earlier page.

    Each page is written as soon as it is built, so finished pages survive cancellation.
    """
    create_output_directory(output_directory)
    submissions = [result.submission for result in grading.submission_results]
    used_names: set[str] = set()
    replaced_count = 0
    for index, result in enumerate(grading.submission_results):
        progress(index / len(submissions), f"Feedback {index + 1:,} of {len(submissions):,}: {result.submission.name}")
        page_progress = scale_progress(progress, index / len(submissions), (index + 1) / len(submissions))
        redactor = Redactor(result.submission, submissions)
        title = escape_surrogates(f"{grading.problem.title}: feedback on {redactor.display_name}")
        blocks = list(iter_feedback_blocks(grading, result, redactor, page_progress))
        path = _find_available_path(output_directory, redactor.display_name, title, used_names)
        used_names.add(fold_case_and_accents(path.name))
        replaced_count += path.exists()
        write_atomically(str(path), render_html_page(title, blocks))
    return FeedbackSaveResult(output_directory, len(submissions), replaced_count)


def _find_available_path(directory: Path, display_name: str, title: str, used_names: set[str]) -> Path:
    """Return a path for a page that is not in `used_names` and overwrites no unrelated file.

    Names are compared without case and accents, which some file systems ignore.
    """
    normalized_name = unicodedata.normalize("NFC", escape_surrogates(display_name).lower())
    stem = re.sub(r"\W+", "-", normalized_name)[:MAX_STEM_LENGTH].strip("-") or "program"
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (directory / f"{stem}-feedback{suffix}.html" for suffix in suffixes)
    return next(
        path for path in paths if fold_case_and_accents(path.name) not in used_names and _can_write_page(path, title)
    )


def _can_write_page(path: Path, title: str) -> bool:
    """Return whether `path` is unused, or holds a page with this `title` (so for the same program and problem)."""
    if not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    expected_head = render_page_head(title).encode()
    with path.open("rb") as stream:
        return stream.read(len(expected_head)) == expected_head
