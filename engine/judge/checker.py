"""Compare a program's output with the expected output, and infer the likely cause of a mismatch from the output.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import contextlib
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.domain.result import SolveResult, solve_table
from engine.domain.solution import ResultColumn, Solution
from engine.export.contest import export_case_contest, export_results_contest
from engine.importing import ImportResult
from engine.importing.formats.encoding import convert_to_utf8
from engine.importing.reader import iter_cases
from engine.table.cells import Array
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import capitalize_first, format_count, format_count_of_total, quote_text, truncate_text

MAX_SEARCHED_BYTES = 1 << 22  # searching more of an output for debug text would slow every step of shrinking
NO_OUTPUT_CAUSE = "the program uses files in place of standard input and output, or never flushes its output."
EXIT_STATUS_CAUSE = "the output is right, but any exit status other than 0 counts as a crash. Return 0 from main."

_INTEGER_PATTERN = re.compile(rb"-?\d{1,100}")
_NON_NUMERIC_PATTERN = re.compile(rb"[^\s\d.+-]")


class CaseComparison(NamedTuple):
    """The output tokens of one case, compared with the expected answers."""

    actual_tokens: list[bytes]
    is_wrong: Array  # one boolean for each answer of the solution
    expected_count: int  # the contest's output contains only this many of the solution's answers

    def build_column(self) -> ResultColumn:
        """Return a result column that shows each actual token with a check mark or a cross."""

        def format_cell(answer_index: int) -> str:
            if answer_index >= self.expected_count:
                return ""
            is_present = answer_index < len(self.actual_tokens)
            text = _format_token(self.actual_tokens[answer_index]) if is_present else "missing"
            return f"{text} {'✗' if self.is_wrong[answer_index] else '✓'}"

        return ResultColumn("Yours", format_cell, lambda: -self.is_wrong.astype(np.int8))


class Verdict(NamedTuple):
    """The result of checking one output, which may cover several cases."""

    is_passed: bool
    message: str
    expected_output: bytes
    case_comparisons: list[CaseComparison]
    likely_cause: str = ""
    mismatch_details: str = ""  # `message` without its opening "Wrong", for use after another lead-in

    @property
    def full_message(self) -> str:
        """The message, followed by the likely cause if one is known."""
        return self.message + self.cause_line

    @property
    def cause_line(self) -> str:
        """The likely cause as a line to append to a message, or "" if none is known."""
        return self.likely_cause and f"\nLikely cause: {self.likely_cause}"

    @property
    def first_wrong_case(self) -> int:
        """The index of the first case with a wrong or missing answer, or 0 if there is none."""
        return next((index for index, comparison in enumerate(self.case_comparisons) if comparison.is_wrong.any()), 0)

    def locate_first_mismatch(self) -> tuple[int, int]:
        """Return the (case index, answer index) of the first wrong or missing answer, or (0, 0) if there is none."""
        case_index = self.first_wrong_case
        return case_index, int(self.case_comparisons[case_index].is_wrong.argmax())


def build_expected_outputs(solutions: Sequence[Solution], is_judge_form: bool) -> list[bytes]:
    """Return the expected output of each case. `is_judge_form` selects the format for multi-case input."""
    return [
        b"".join(export_case_contest(solution) if is_judge_form else export_results_contest(solution))
        for solution in solutions
    ]


def normalize_encoding(content: bytes | str) -> bytes:
    """Return `content` as UTF-8 without a byte order mark. Binary data is returned unchanged."""
    with contextlib.suppress(InputError):  # binary output then simply fails the comparison
        content = convert_to_utf8(content)[0]
    return content.encode(errors="replace") if isinstance(content, str) else content


def check_output(
    solutions: Sequence[Solution], output: bytes | str, *, is_judge_form: bool = False, is_sample_output: bool = False
) -> Verdict:
    """Compare `output` token by token with the answers in `solutions`, which has one solution for each case.

    Args:
        is_judge_form: The input started with a case count.
        is_sample_output: `output` was copied from a problem statement. No program produced it, so no likely cause
            is inferred.
    """
    output = normalize_encoding(output)
    case_outputs = build_expected_outputs(solutions, is_judge_form)
    expected_output = b"".join(case_outputs)
    actual_tokens = output.split()
    comparisons: list[CaseComparison] = []
    expected_count = 0
    for solution, case_output in zip(solutions, case_outputs, strict=True):
        expected_tokens = case_output.split()
        case_tokens = actual_tokens[expected_count : expected_count + len(expected_tokens)]
        comparisons.append(_compare_case(solution, expected_tokens, case_tokens))
        expected_count += len(expected_tokens)
    wrong_count = sum(int(comparison.is_wrong.sum()) for comparison in comparisons)
    has_expected_count = len(actual_tokens) == expected_count
    if not wrong_count and has_expected_count:
        is_exact = output.replace(b"\r\n", b"\n") == expected_output
        message = "Right." if is_exact else "Right. Only the spaces or line breaks differ."
        return Verdict(True, message, expected_output, comparisons)

    verdict = Verdict(False, "", expected_output, comparisons)
    if not actual_tokens:
        details = "The output is empty."
        return verdict._replace(message=f"Wrong. {details}", mismatch_details=details)
    cause = ""
    if len(actual_tokens) > expected_count and not is_sample_output:
        cause = _diagnose_debug_output(output, expected_output.split())
    sentences = [_describe_first_mismatch(solutions, case_outputs, verdict)] if wrong_count else []
    sentences += _summarize_mismatches(actual_tokens, expected_count, wrong_count, is_extra_explained=bool(cause))
    if not cause and not is_sample_output:
        if has_expected_count:
            cause = _diagnose_first_wrong_value(solutions, verdict)
        elif not is_judge_form:
            cause = _diagnose_case_count_misread(solutions[0], output)
    details = " ".join(sentences)
    message = f"Wrong at {details}" if wrong_count else f"Wrong. {details}"
    return verdict._replace(message=message, likely_cause=cause, mismatch_details=details)


def check_table_output(
    result: SolveResult, import_result: ImportResult | None, output: bytes | str, progress: ProgressCallback
) -> tuple[Verdict, CaseComparison]:
    """Check `output` against the table of `result`, and return the verdict and that table's comparison.

    If the table is an unedited case of the multi-case file in `import_result`, `output` may cover either that case
    alone or all cases of the file.
    """
    is_unedited = import_result and import_result.table and import_result.table.cells is result.table.cells
    multi_case_import = import_result if is_unedited and import_result and import_result.case_count else None
    is_sample = bool(import_result and import_result.layout and output == import_result.layout.sheet.sample_output)
    verdict = check_output(
        [result.solution], output, is_judge_form=multi_case_import is not None, is_sample_output=is_sample
    )
    comparison = verdict.case_comparisons[0]
    if multi_case_import is None or len(normalize_encoding(output).split()) <= comparison.expected_count:
        return verdict, comparison
    solutions: list[Solution] = []
    for case in iter_cases(multi_case_import):
        progress(len(solutions) / multi_case_import.case_count)
        solutions.append(solve_table(result.problem, case.require_table()).solution)
    verdict = check_output(solutions, output, is_judge_form=True, is_sample_output=is_sample)
    return verdict, verdict.case_comparisons[multi_case_import.sheet_index]


def _compare_case(solution: Solution, expected_tokens: list[bytes], actual_tokens: list[bytes]) -> CaseComparison:
    is_wrong = np.zeros(solution.answer_count, bool)
    if actual_tokens != expected_tokens:
        is_wrong[: len(expected_tokens)] = [
            index >= len(actual_tokens) or actual_tokens[index] != token for index, token in enumerate(expected_tokens)
        ]
    return CaseComparison(actual_tokens, is_wrong, len(expected_tokens))


def _format_token(token: bytes) -> str:
    """Format an output token for a message: truncated, and quoted unless it is an integer."""
    if token.lstrip(b"-").isdigit():
        return truncate_text(token.decode())
    return quote_text(token[:200].decode(errors="replace"))


def _describe_first_mismatch(solutions: Sequence[Solution], case_outputs: list[bytes], verdict: Verdict) -> str:
    """Return text such as "chair 3: the output has 3, but the answer is 2."."""
    case_index, answer_index = verdict.locate_first_mismatch()
    actual_tokens = verdict.case_comparisons[case_index].actual_tokens
    actual = _format_token(actual_tokens[answer_index]) if answer_index < len(actual_tokens) else "nothing"
    expected = case_outputs[case_index].split()[answer_index].decode()
    case_prefix = f"case {case_index + 1}, " if len(case_outputs) > 1 else ""
    subject = solutions[case_index].describe_subject(answer_index)
    return f"{case_prefix}{subject}: the output has {actual}, but the answer is {expected}."


def _summarize_mismatches(
    actual_tokens: list[bytes], expected_count: int, wrong_count: int, *, is_extra_explained: bool
) -> list[str]:
    """Return sentences on how many tokens are wrong, missing or extra.

    The first extra token is quoted unless `is_extra_explained`, meaning that the likely cause already shows one.
    """
    actual_count = len(actual_tokens)
    sentences = []
    if actual_count != expected_count:
        sentences.append(f"The output has {format_count(actual_count, 'value')}, but should have {expected_count:,}.")
    if actual_count > expected_count and not is_extra_explained:
        sentences.append(f"The first extra value is {_format_token(actual_tokens[expected_count])}.")
    elif actual_count <= expected_count and wrong_count > 1:
        status = "wrong or missing" if actual_count < expected_count else "wrong"
        subject = capitalize_first(format_count_of_total(wrong_count, expected_count, "answer"))
        sentences.append(f"{subject} are {status}.")
    return sentences


def _diagnose_debug_output(output: bytes, expected_tokens: Sequence[bytes]) -> str:
    """Return a likely cause if debug text explains the extra tokens in `output`, or else ""."""
    lines = [tokens for line in output[:MAX_SEARCHED_BYTES].splitlines() if (tokens := line.split())]
    text_line = next((line for line in lines if any(map(_NON_NUMERIC_PATTERN.search, line))), None)
    extra_line = _find_first_extra_line(lines, expected_tokens) if len(output) <= MAX_SEARCHED_BYTES else None
    example_line = extra_line or text_line
    if not example_line:
        return ""
    example = quote_text(b" ".join(example_line[:40])[:200].decode(errors="replace"))
    is_rest_correct = (
        extra_line
        or [token for line in lines for token in line if _INTEGER_PATTERN.fullmatch(token)] == expected_tokens
    )
    return (
        f"debug text among the answers, such as {example}.{' The rest is right.' if is_rest_correct else ''} "
        "Print it to standard error instead."
    )


def _find_first_extra_line(lines: Sequence[list[bytes]], expected_tokens: Sequence[bytes]) -> list[bytes] | None:
    """Return the first line to remove, if removing whole lines leaves exactly `expected_tokens`, or else None."""
    matched_count = 0
    first_extra_line = None
    for line in lines:
        if line == expected_tokens[matched_count : matched_count + len(line)]:
            matched_count += len(line)
        else:
            first_extra_line = first_extra_line or line
    return first_extra_line if matched_count == len(expected_tokens) else None


def _diagnose_case_count_misread(solution: Solution, output: bytes) -> str:
    """Return a likely cause if the length of `output` shows that the row count was read as a case count, or else "".

    Such a program then reads the first cell as the column count, and prints that many answers for each case.
    """
    matrix = solution.matrix
    token_count = len(output.split())
    first_cell = int(matrix.values[0, 0])
    is_misread = (
        token_count in (first_cell, first_cell * matrix.row_count)
        or len(output.partition(b"\n")[0].split()) == first_cell
    )
    if not (matrix.schema.contest_format.has_case_count and first_cell > 1 and is_misread):
        return ""
    return f"the program expects a count of cases, and took the number of {matrix.schema.nouns[0]}s for it."


def _diagnose_first_wrong_value(solutions: Sequence[Solution], verdict: Verdict) -> str:
    """Return the problem's own diagnosis of the first wrong token, or "" if that token is not an integer."""
    case_index, answer_index = verdict.locate_first_mismatch()
    token = verdict.case_comparisons[case_index].actual_tokens[answer_index]
    if not _INTEGER_PATTERN.fullmatch(token):
        return ""
    return solutions[case_index].diagnose_wrong_answer(answer_index, int(token))
