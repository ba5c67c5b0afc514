"""Present grading results as a table, and export it as text, CSV, JSON, XLSX or HTML."""

import codecs
import datetime
import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from engine.domain.contest import ResourceLimits
from engine.domain.solution import ResultColumn, ResultValue
from engine.export.csv import export_answers_delimited
from engine.export.html import render_report_html
from engine.export.json import JSON_FORMAT_VERSION
from engine.export.report import DefinitionList, ParagraphStyle, Report, ReportParagraph, ReportTable
from engine.export.text import format_aligned_table
from engine.judge.grading import GradingResult, SubmissionResult
from engine.judge.verdicts import FailureKind, NonFailureKind, VerdictCode
from engine.table.sorting import argsort_names
from engine.utils.errors import InputError
from engine.utils.text import escape_surrogates, format_count, format_list

VERDICT_ABBREVIATIONS: dict[VerdictCode, str] = {
    NonFailureKind.ACCEPTED: "AC",
    FailureKind.WRONG_ANSWER: "WA",
    FailureKind.TIME_LIMIT: "TLE",
    FailureKind.MEMORY_LIMIT: "MLE",
    FailureKind.CRASH: "RE",
    FailureKind.OUTPUT_LIMIT: "OLE",
    FailureKind.COMPILE_ERROR: "CE",
    NonFailureKind.NOT_RUN: "–",
}
FIRST_SUBTASK_COLUMN = 3  # an index into the result of `build_score_columns`


def round_points(points: Fraction) -> int | Decimal:
    """Return `points` as an integer if it is one, or else rounded to two decimal places."""
    return int(points) if points.denominator == 1 else Decimal(f"{float(points):.2f}")


def build_score_columns(grading: GradingResult, *, abbreviate: bool = False) -> list[ResultColumn]:
    """Return the columns of the scoreboard, which has one row for each submission.

    With `abbreviate`, a subtask's header is only its number, its verdicts are abbreviated, and the "Likely cause"
    column is omitted.
    """
    results = grading.submission_results

    def build_column(
        header: str,
        get_value: Callable[[SubmissionResult], ResultValue],
        *,
        is_numeric: bool = False,
        description: str = "",
    ) -> ResultColumn:
        def compute_sort_keys() -> Any:
            values = list(map(get_value, results))
            if is_numeric:
                return np.unique(list(map(float, values)), return_inverse=True)[1]
            unique_texts, text_indices = np.unique(list(map(str, values)), return_inverse=True)
            return argsort_names(tuple(unique_texts.tolist())).argsort()[text_indices]

        return ResultColumn(header, lambda index: get_value(results[index]), compute_sort_keys, is_numeric, description)

    def build_subtask_column(group_index: int) -> ResultColumn:
        group = grading.suite.groups[group_index]
        title = f"{group_index + 1}: {escape_surrogates(group.constraints)} ({round_points(group.points)})"
        if abbreviate:
            return build_column(
                str(group_index + 1),
                lambda result: VERDICT_ABBREVIATIONS[result.get_group_verdict(group_index)],
                description=title,
            )
        return build_column(title, lambda result: str(result.get_group_verdict(group_index)))

    columns = [
        build_column("Program", lambda result: escape_surrogates(result.submission.name)),
        build_column("Score", lambda result: round_points(result.score), is_numeric=True),
        build_column("Verdict", lambda result: str(result.verdict)),
        *map(build_subtask_column, range(len(grading.suite.groups))),
        build_column(
            "Seconds",
            lambda result: Decimal(f"{result.max_cpu_seconds:.2f}"),
            is_numeric=True,
            description="The most CPU time on any test.",
        ),
        build_column(
            "MB",
            lambda result: round(result.peak_megabytes),
            is_numeric=True,
            description="The most memory on any test.",
        ),
    ]
    if list_likely_causes(grading) and not abbreviate:
        columns.append(build_column("Likely cause", lambda result: escape_surrogates(result.likely_cause)))
    return columns


def list_likely_causes(grading: GradingResult) -> list[str]:
    """Return a labeled message for each submission with an I/O mismatch, whose verdict alone would mislead."""
    return [
        escape_surrogates(result.labeled_error_message) for result in grading.submission_results if result.likely_cause
    ]


def format_score_summary(grading: GradingResult) -> str:
    """Return a sentence such as "1 of 3 programs passed all 22 tests."."""
    accepted_count = sum(result.verdict is NonFailureKind.ACCEPTED for result in grading.submission_results)
    programs = format_count(len(grading.submission_results), "program")
    tests = format_count(len(grading.suite.tests), "test")
    return f"{accepted_count:,} of {programs} passed all {tests}."


def describe_limits(limits: ResourceLimits) -> str:
    """Return a phrase such as "1 s of CPU time and 512 MB for each test"."""
    return f"{limits.cpu_seconds:g} s of CPU time and {limits.memory_megabytes:,} MB for each test"


def export_scores(grading: GradingResult, format_name: str) -> Iterator[bytes]:
    """Return the scoreboard as chunks of a file. Raise `InputError` unless `format_name` is in SCORE_EXPORTERS."""
    if format_name not in SCORE_EXPORTERS:
        supported_formats = format_list([name.upper() for name in SCORE_EXPORTERS], conjunction="or")
        raise InputError(
            f"Scores are saved as {supported_formats}.", code="unsupported-score-format", fields={"format": format_name}
        )
    return SCORE_EXPORTERS[format_name](grading)


def _list_error_messages(grading: GradingResult) -> list[str]:
    return [
        escape_surrogates(result.labeled_error_message) for result in grading.submission_results if result.error_message
    ]


def _build_metadata_fields(grading: GradingResult, *, include_legend: bool = True) -> list[tuple[str, str]]:
    """Return (label, text) pairs that describe the grading run, and optionally the verdict abbreviations in use."""
    config = grading.config
    groups = grading.suite.groups
    fields = [("Limits", describe_limits(config.limits))]
    if config.compiler_flags:
        fields.append(("Flags", " ".join(config.compiler_flags)))
    subtasks = (
        f"{number}: {group.constraints} ({round_points(group.points)} points)" for number, group in enumerate(groups, 1)
    )
    fields.append(("Subtasks", "; ".join(subtasks)))
    fields.append(("Tests", " ".join(grading.suite.notes)))
    if include_legend:
        used_verdicts = {
            result.get_group_verdict(index) for result in grading.submission_results for index in range(len(groups))
        }
        legend = (
            f"{abbreviation} {verdict}"
            for verdict, abbreviation in VERDICT_ABBREVIATIONS.items()
            if verdict in used_verdicts
        )
        fields.append(("Verdicts", ", ".join(legend)))
    return [(label, escape_surrogates(text)) for label, text in fields]


def _export_text(grading: GradingResult) -> Iterator[bytes]:
    yield f"{format_score_summary(grading)}\n\n".encode()
    yield from format_aligned_table(build_score_columns(grading, abbreviate=True), len(grading.submission_results))
    fields = [("Likely cause", cause) for cause in list_likely_causes(grading)] + _build_metadata_fields(grading)
    yield "".join(["\n", *(f"{label}: {text}\n" for label, text in fields)]).encode()


def _export_csv(grading: GradingResult) -> Iterator[bytes]:
    yield codecs.BOM_UTF8
    yield from export_answers_delimited(build_score_columns(grading), range(len(grading.submission_results)), ",")


def _export_xlsx(grading: GradingResult) -> Iterator[bytes]:
    from engine.export.xlsx import build_columns_xlsx  # deferred, because it imports XlsxWriter

    notes = [
        format_score_summary(grading),
        *(f"{label}: {text}" for label, text in _build_metadata_fields(grading, include_legend=False)),
        *_list_error_messages(grading),
    ]
    yield build_columns_xlsx(build_score_columns(grading), len(grading.submission_results), notes)


def _export_html(grading: GradingResult) -> Iterator[bytes]:
    title = f"{grading.problem.title}: scores"
    columns = build_score_columns(grading, abbreviate=True)
    table = ReportTable(
        [column.header for column in columns],
        [column.is_numeric for column in columns],
        len(grading.submission_results),
        lambda row_index: [str(column.get_value(row_index)) for column in columns],
    )
    body = (
        ReportParagraph(ParagraphStyle.TITLE, title),
        DefinitionList([("Date", datetime.date.today().isoformat()), *_build_metadata_fields(grading)]),
        ReportParagraph(ParagraphStyle.HEADLINE, format_score_summary(grading)),
        table,
    )
    error_paragraphs = [ReportParagraph(ParagraphStyle.MUTED, message) for message in _list_error_messages(grading)]
    return render_report_html(Report(title, body, error_paragraphs))


def _export_json(grading: GradingResult) -> Iterator[bytes]:
    def convert_points(points: Fraction) -> float:
        return int(points) if points.denominator == 1 else round(float(points), 2)

    def iter_subtask_results(result: SubmissionResult) -> Iterator[object]:
        for index, group in enumerate(grading.suite.groups):
            verdict = result.get_group_verdict(index)
            failure = result.failures[index] if result.failures else None
            points = convert_points(group.points) if verdict is NonFailureKind.ACCEPTED else 0
            yield {"subtask": index + 1, "points": points, "verdict": verdict, "test": failure and failure.test.name}

    document = {
        "format": JSON_FORMAT_VERSION,
        "problem": grading.problem.key,
        "notes": [*grading.suite.notes, *_list_error_messages(grading)],
        "time_limit": grading.config.limits.cpu_seconds,
        "memory_limit": grading.config.limits.memory_megabytes,
        "subtasks": [
            {"subtask": number, "bounds": group.constraints, "points": convert_points(group.points)}
            for number, group in enumerate(grading.suite.groups, 1)
        ],
        "programs": [
            {
                "program": result.submission.name,
                "score": convert_points(result.score),
                "verdict": result.verdict,
                "seconds": round(result.max_cpu_seconds, 3),
                "megabytes": round(result.peak_megabytes, 1),
                "subtasks": list(iter_subtask_results(result)),
            }
            for result in grading.submission_results
        ],
    }
    yield f"{escape_surrogates(json.dumps(document, ensure_ascii=False, indent=2))}\n".encode()


SCORE_EXPORTERS = {
    "text": _export_text,
    "csv": _export_csv,
    "json": _export_json,
    "xlsx": _export_xlsx,
    "html": _export_html,
}
