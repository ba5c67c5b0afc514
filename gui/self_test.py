"""The smoke test of a bundled app: for each question, paste, solve, export every format and reopen a document."""

import json
import sys
import traceback
from pathlib import Path

from PySide6.QtCore import QEventLoop, QThread
from PySide6.QtWidgets import QApplication

import engine
import resources
from engine.domain.problem import Question
from engine.domain.result import SolveResult
from engine.problems import get_questions
from gui.document.messages import ERROR_KEY
from gui.results.chart_panel import ChartPanel
from gui.window.export_actions import RESULT_FILE_FORMATS
from gui.window.main_window import MainWindow
from gui.window.problem_page import ProblemPage

RESULT_FILE_NAME = "self-test.txt"  # a windowed program may have no standard streams


def run_self_test(window: MainWindow, output_directory: Path) -> int:
    """Run all checks and return the exit status. Write "passed" or a traceback to RESULT_FILE_NAME."""
    try:
        for problem, question in get_questions().values():
            _check_question(window.pages.switch_to_page(problem.key), question, output_directory)
        _check_resources(window)
        result = "passed"
    except Exception:
        result = traceback.format_exc()
    window.close()
    (output_directory / RESULT_FILE_NAME).write_text(result, "utf-8")
    return int(result != "passed")


def _check_condition(condition: object, expectation: str) -> None:
    """Raise RuntimeError if `condition` is falsy. Unlike `assert`, this also runs in an optimized build."""
    if not condition:
        raise RuntimeError(f"Expected {expectation}")


def _wait_for_jobs(page: ProblemPage) -> None:
    """Process events until `page` has no job, then check that it shows no error."""
    QApplication.processEvents()
    while page.jobs.get_current_job():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
        QThread.msleep(2)
    _check_condition(ERROR_KEY not in page.messages.active_notifications, f"no error, but: {page.messages.get_text()}")


def _check_question(page: ProblemPage, question: Question, output_directory: Path) -> None:
    """Solve the example for `question`, export the results and charts, and verify the written files."""
    text = page.spec.example_path.read_text("utf-8")
    page.file_actions.create_empty_table()
    page.document.set_question(question)
    QApplication.clipboard().setText(text)
    page.paste_as_new_table()
    _wait_for_jobs(page)
    result = page.document.current_result
    panel = page.results.explanation_view.panel
    if result is None or not isinstance(panel, ChartPanel):
        raise RuntimeError(f"Expected an answer for {question.key}")
    key = question.key
    for extension in RESULT_FILE_FORMATS:
        page.export_actions.write_results(result, str(output_directory / f"{key}.{extension}"))
    for chart_index, chart in enumerate(panel.charts):
        for extension in ("png", "svg"):
            panel.chart_actions.save_chart(chart, str(output_directory / f"{key}-{chart_index}.{extension}"))
    _wait_for_jobs(page)
    saved_result = json.loads((output_directory / f"{key}.json").read_bytes())
    expected_result = engine.solve(key, text)
    _check_condition(saved_result == expected_result, f"the window and the engine to agree on {key}")
    for suffix, signature in ((".pdf", b"/Image"), (".html", b"image/png"), ("-0.svg", b"<text"), ("-0.png", b"IDAT")):
        _check_condition(
            signature in (output_directory / f"{key}{suffix}").read_bytes(), f"{signature!r} in {key}{suffix}"
        )
    _check_document_round_trip(page, result, output_directory / f"{key}-document.xlsx")


def _check_document_round_trip(page: ProblemPage, result: SolveResult, path: Path) -> None:
    """Save the document to `path`, reopen it, and compare its question and cells with those of `result`."""
    page.file_actions.save_to_path(str(path))
    _wait_for_jobs(page)
    page.file_actions.create_empty_table()
    page.document.set_question(page.problem.questions[0])
    page.importer.open_file(str(path))
    _wait_for_jobs(page)
    document = page.document
    _check_condition(
        document.file.fingerprint.text and document.question is result.question,
        f"{path.name} to open with its question",
    )
    _check_condition(document.table.cells.to_texts() == result.table.cells.to_texts(), f"{path.name} to give the table")


def _check_resources(window: MainWindow) -> None:
    """Check that the icon, the manual and the license texts are bundled."""
    _check_condition(not window.windowIcon().pixmap(32).isNull(), "an icon")
    _check_condition((resources.get_manual_directory() / "guide.md").is_file(), "the manual")
    _check_condition(
        "GNU LESSER GENERAL" in resources.read_licenses() or not getattr(sys, "frozen", False), "the licences"
    )
