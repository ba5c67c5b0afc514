"""Export of tables and results: format selection, and the data that each format loses.

An exporter yields its output as chunks of bytes.
"""

import os
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.domain.problem import Problem, Question
from engine.domain.result import SolveResult
from engine.export.contest import export_results_contest, export_table_contest
from engine.export.csv import export_results_csv, export_table_csv
from engine.export.html import render_report_html
from engine.export.json import export_results_json
from engine.export.report import ReportFigure, build_report
from engine.export.text import export_results_text
from engine.importing.sheet import ESCAPE_PREFIX
from engine.table.cells import get_blank_mask
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress
from engine.utils.text import format_count, quote_text

_FORMAT_EXTENSIONS = ("csv", "json", "xlsx", "html", "pdf")
_UNSUPPORTED_EXTENSIONS = ("xls", "ods", "docx", "doc")
_OTHER_KNOWN_EXTENSIONS = ("txt", "in", "out", "ans", "png", "svg")
MAX_XLSX_CELL_CHARACTERS = 32_767


def _export_results_xlsx(result: SolveResult, progress: ProgressCallback) -> Iterator[bytes]:
    from engine.export.xlsx import build_results_xlsx  # deferred, so that start-up does not import XlsxWriter

    yield build_results_xlsx(result, progress)


def export_document(
    problem: Problem,
    question: Question,
    table: TableData,
    result: SolveResult | None,
    progress: ProgressCallback = ignore_progress,
) -> bytes:
    """Return an XLSX document with the table, its settings and, if there is a `result`, the results."""
    from engine.export.xlsx import build_document_xlsx  # deferred, so that start-up does not import XlsxWriter

    return build_document_xlsx(problem, question, table, result, progress)


def _export_table_xlsx(problem: Problem, table: TableData, progress: ProgressCallback) -> Iterator[bytes]:
    yield export_document(problem, problem.questions[0], table, None, progress)


def _export_results_html(
    result: SolveResult, progress: ProgressCallback, figures: Sequence[ReportFigure] = ()
) -> Iterator[bytes]:
    return render_report_html(build_report(result, figures), progress)


RESULT_FORMATS: dict[str, Callable[[SolveResult, ProgressCallback], Iterator[bytes]]] = {
    "contest": lambda result, progress: export_results_contest(result.solution, progress),
    "text": export_results_text,
    "csv": export_results_csv,
    "json": export_results_json,
    "xlsx": _export_results_xlsx,
    "html": _export_results_html,
}
TABLE_FORMATS: dict[str, Callable[[Problem, TableData, ProgressCallback], Iterator[bytes]]] = {
    "contest": export_table_contest,
    "csv": export_table_csv,
    "xlsx": _export_table_xlsx,
}


def _get_extension(path: str) -> str:
    extension = os.path.splitext(path)[1].lower().lstrip(".")
    return "html" if extension == "htm" else extension


def has_known_extension(path: str) -> bool:
    """Return whether the extension of `path` denotes a file type that Gridproof recognizes, writable or not."""
    return _get_extension(path) in (*_FORMAT_EXTENSIONS, *_UNSUPPORTED_EXTENSIONS, *_OTHER_KNOWN_EXTENSIONS)


def infer_file_format(path: str, default: str = "contest") -> str:
    """Return the format that the extension of `path` denotes, or `default`. Raise InputError if it is unsupported."""
    extension = _get_extension(path)
    if extension in _UNSUPPORTED_EXTENSIONS:
        raise InputError(
            f"Gridproof does not write .{extension} files. Save as .xlsx or .csv instead.",
            code="unsupported-output-extension",
            fields={"extension": extension},
        )
    return extension if extension in _FORMAT_EXTENSIONS else default


def infer_results_format(question: Question, path: str = "") -> str:
    """Return the results format for `path`. The default is contest output if `question` has it, and otherwise text."""
    return infer_file_format(path, "contest" if question.has_contest_output else "text")


def export_results(
    result: SolveResult,
    file_format: str,
    progress: ProgressCallback = ignore_progress,
    figures: Sequence[ReportFigure] = (),
    decimal_mark: str = ".",
) -> Iterator[bytes]:
    """Return the results in `file_format`. `figures` applies only to HTML, and `decimal_mark` only to CSV."""
    if file_format not in RESULT_FORMATS:
        raise InputError(
            "Only the window saves a PDF.",
            code="unsupported-results-format",
            fields={"format": file_format},
            cli_hint="Use --format html, and print that page.",
        )
    if figures and file_format == "html":
        return _export_results_html(result, progress, figures)
    if file_format == "csv":
        return export_results_csv(result, progress, decimal_mark)
    return RESULT_FORMATS[file_format](result, progress)


def export_table(
    problem: Problem,
    table: TableData,
    file_format: str,
    progress: ProgressCallback = ignore_progress,
    decimal_mark: str = ".",
) -> Iterator[bytes]:
    """Return the table in `file_format`. `decimal_mark` applies only to CSV."""
    if file_format not in TABLE_FORMATS:
        raise InputError(
            f"A table cannot be saved as {file_format.upper()}: choose CSV, XLSX or contest text.",
            code="unsupported-table-format",
            fields={"format": file_format},
        )
    if file_format == "csv":
        return export_table_csv(problem, table, progress, decimal_mark)
    return TABLE_FORMATS[file_format](problem, table, progress)


def describe_export_losses(problem: Problem, table: TableData, file_format: str) -> list[str]:
    """Return a phrase for each part of `table` that `file_format` cannot store."""
    if file_format == "xlsx":
        return _describe_truncated_texts(table)
    losses = []
    if file_format == "contest":
        if table.row_names or table.column_names:
            losses.append("the names")
        losses += [f"the column {quote_text(column.header)}" for column in table.metadata_columns]
        if problem.schema.cell_parser.blank_is_zero:
            blank_count = int(np.count_nonzero(get_blank_mask(table.cells.decimal_places)))
            if blank_count:
                losses.append(f"{format_count(blank_count, f'blank {problem.schema.value_noun}')} (written as 0)")
    settings = problem.get_settings(*problem.questions)
    return [*losses, *(f"your “{setting.label}”" for setting in settings if setting.key in table.settings)]


def _describe_truncated_texts(table: TableData) -> list[str]:
    """Return a phrase on the texts that are too long for an XLSX cell, or [] if there are none.

    An invalid cell, and a name that starts with ESCAPE_PREFIX, need one more character for the prefix.
    """
    max_length = MAX_XLSX_CELL_CHARACTERS
    cells = table.cells
    names = [*table.row_names, *table.column_names]
    names += [text for column in table.metadata_columns for text in column.texts]
    long_names = [name for name in names if len(name) >= max_length]
    truncated = [name for name in long_names if len(name) + name.startswith(ESCAPE_PREFIX) > max_length]
    if any(len(text) >= max_length for text in cells.strings):
        truncated += [text for text in cells[cells.is_text].to_texts() if len(text) >= max_length]
    truncated += [text for texts in table.get_column_settings().values() for text in texts if len(text) > max_length]
    if not truncated:
        return []
    suffix = f", nor of {format_count(len(truncated) - 1, 'other text')}" if len(truncated) > 1 else ""
    return [f"more than the first {max_length:,} characters of {quote_text(truncated[0])}{suffix}"]
