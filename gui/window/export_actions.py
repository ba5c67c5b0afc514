"""The commands that export a page's results."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QWidget

from engine.domain.result import SolveResult
from engine.export import (
    describe_export_losses,
    export_results,
    export_table,
    infer_results_format,
)
from engine.export.report import build_report
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_list
from gui.common import clipboard, dialogs
from gui.common.jobs import JobQueue
from gui.common.system_locale import get_decimal_mark
from gui.document.document import Document
from gui.document.file_state import is_same_file
from gui.document.file_writer import FileWriter
from gui.document.job_queues import ResultWaiter
from gui.document.messages import PageMessages
from gui.printing.canvas import render_pdf
from gui.printing.controller import REPORT_LABEL, PrintoutFactory, suggest_results_file_name
from gui.printing.report_layout import MAX_PRINTED_ANSWERS, paginate_report
from gui.results.output_view import ContestOutputFactory
from gui.results.pane import ResultPane

RESULT_FILE_FORMATS = {
    "csv": "Results as CSV",
    "xlsx": "Results as a workbook",
    "txt": "Results as contest output",
    "html": "Report as a web page",
    "pdf": "Report as PDF",
    "json": "Results as JSON",
}


class ExportActions(QObject):
    """The commands that export a page's results to a file, or copy its table or answer to the clipboard."""

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        copy_queue: JobQueue,
        messages: PageMessages,
        preferences: QSettings,
        file_writer: FileWriter,
        result_waiter: ResultWaiter,
        results: ResultPane,
        create_output_writer: ContestOutputFactory,
        printouts: PrintoutFactory | None,
        overwrite_document: Callable[[str], None],
    ) -> None:
        super().__init__(page_widget)
        self._page_widget = page_widget
        self._document = document
        self._copy_queue = copy_queue
        self._messages = messages
        self._preferences = preferences
        self._file_writer = file_writer
        self._result_waiter = result_waiter
        self.results = results
        self._create_output_writer = create_output_writer
        self._printouts = printouts
        self._overwrite_document = overwrite_document

    def save_results(self, default_extension: str = "") -> None:
        """Ask for a path and export the results. Without `default_extension`, the last used format is preselected."""

        def ask_and_save(result: SolveResult) -> None:
            name = suggest_results_file_name(result)
            filters = (
                RESULT_FILE_FORMATS
                if result.question.has_contest_output
                else RESULT_FILE_FORMATS | {"txt": "Results as plain text"}
            )
            if self._printouts:
                filters = filters | {"pdf": "Pages to print as PDF"}
            if path := dialogs.ask_save_path(
                self._page_widget, self._preferences, "Save results", name, filters, default_extension
            ):
                self.save_results_as(result, path)

        self._result_waiter.run_when_charts_ready(ask_and_save)

    def save_results_as(self, result: SolveResult, path: str) -> None:
        """Export `result` to `path`. For a PDF of a problem with printouts, ask which content to write."""
        document = self._document
        is_workbook = path.lower().endswith(".xlsx")
        if is_workbook and result is document.current_result and is_same_file(path, document.file.path):
            self._overwrite_document(path)  # A results workbook is also a complete document.
            return
        if self._printouts and path.lower().endswith(".pdf"):
            printouts = self._printouts(result)
            choice_index = dialogs.ask_choice(
                self._page_widget, "What should the PDF show?", [*printouts, REPORT_LABEL]
            )
            if choice_index is None:
                return
            if choice_index < len(printouts):
                render_printout = partial(
                    render_pdf, list(printouts.values())[choice_index], suggest_results_file_name(result)
                )
                self._file_writer.write_file(path, lambda progress: [render_printout(progress)], description="the PDF")
                return
        self.write_results(result, path)

    def write_results(self, result: SolveResult, path: str) -> None:
        """Export `result` in the format of the extension of `path`. A PDF contains the report."""
        is_workbook = path.lower().endswith(".xlsx")
        figure_renderers = (
            self.results.explanation_view.render_figures(result)
            if path.lower().endswith((".html", ".htm", ".pdf"))
            else []
        )
        losses = describe_export_losses(result.problem, result.table, "xlsx") if is_workbook else []
        if losses and not dialogs.ask_confirmation(
            self._page_widget, f"A workbook cannot hold {format_list(losses)}.", "Save anyway"
        ):
            return

        contest_output = self._create_output_writer(result)
        exported_result = self.results.card.prepare_export(result)
        decimal_mark = get_decimal_mark()

        def generate_chunks(progress: ProgressCallback) -> Iterable[bytes]:
            file_format = infer_results_format(result.question, path)
            rendered_figures = [render_figure() for render_figure in figure_renderers]
            if file_format == "pdf":
                report = build_report(exported_result, rendered_figures, MAX_PRINTED_ANSWERS)
                return [render_pdf(partial(paginate_report, report), report.title, progress)]
            if file_format == "contest":
                return contest_output(progress)
            return export_results(exported_result, file_format, progress, rendered_figures, decimal_mark)

        self._file_writer.write_file(path, generate_chunks, description="the results")

    def copy_table(self) -> None:
        """Copy the table to the clipboard as contest text."""
        problem = self._document.problem
        table = self._document.table
        clipboard.start_copy(
            self._copy_queue,
            table.cells.size,
            lambda progress: export_table(problem, table, "contest", progress),
            lambda: self._messages.show_status("Copied the table as contest text"),
        )

    def copy_answer(self) -> None:
        """Copy the answer to the clipboard once it is solved, as contest output if the question has that format."""

        def copy_result(result: SolveResult) -> None:
            file_format = infer_results_format(result.question)
            is_contest_output = file_format == "contest"
            exported_result = self.results.card.prepare_export(result)
            clipboard.start_copy(
                self._copy_queue,
                result.solution.answer_count,
                self._create_output_writer(result)
                if is_contest_output
                else partial(export_results, exported_result, file_format),
                lambda: self._messages.show_status(
                    "Copied the contest output" if is_contest_output else "Copied the answer as text"
                ),
            )

        self._result_waiter.run_when_solved(copy_result)
