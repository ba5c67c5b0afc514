"""The print preview, which prints the report or a problem-specific printout, and the default name of the output."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, QSizeF, Qt
from PySide6.QtGui import QPageLayout, QPageRanges
from PySide6.QtPrintSupport import QPrinter, QPrintPreviewDialog, QPrintPreviewWidget
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QToolButton, QWidget

from engine.domain.result import SolveResult
from engine.domain.settings import TITLE_SETTING
from engine.export.report import ReportFigure, build_report
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress
from gui.common.widgets import create_frame, create_hbox, escape_mnemonics
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues, ResultWaiter
from gui.document.messages import PageMessages
from gui.printing.canvas import PAGE_MARGINS_MM, DrawCommand, Printout, get_printable_size, paint_pages
from gui.printing.report_layout import MAX_PRINTED_ANSWERS, paginate_report

MAX_FILE_TITLE_LENGTH = 60  # characters; keeps a file name within the file system's byte limit in any script
REPORT_LABEL = "Report with the answer"

type FigureProvider = Callable[[SolveResult], Sequence[Callable[[], ReportFigure]]]
type PrintoutFactory = Callable[[SolveResult], Mapping[str, Printout]]  # keyed by the label in the preview
type _PreparedPrintouts = tuple[list[Printout], list[list[DrawCommand]]]  # all printouts, and the first one's pages


def suggest_results_file_name(result: SolveResult) -> str:
    """Return a file name, without an extension, for the exported `result`.

    It includes the table's title or source file name, so that the results of different tables do not collide.
    """
    title = re.sub(r'[<>:"/\\|?*]', " ", TITLE_SETTING.get_value(result.table))
    title = " ".join(title.split())[:MAX_FILE_TITLE_LENGTH].strip(" .")
    table_name = title or os.path.splitext(result.table.source_name)[0]
    question_key = result.question.key
    return f"{question_key}-results" if table_name in ("", question_key) else f"{table_name}-{question_key}"


class PrintController(QObject):
    """Lays out the current result in a worker thread, and opens it in a print preview."""

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        result_waiter: ResultWaiter,
        render_figures: FigureProvider,
        create_problem_printouts: PrintoutFactory | None,
        prepare_export: Callable[[SolveResult], SolveResult],
    ) -> None:
        super().__init__(page_widget)
        self._page_widget = page_widget
        self._document = document
        self._messages = messages
        self._result_waiter = result_waiter
        self._render_figures = render_figures
        self._create_problem_printouts = create_problem_printouts
        self._prepare_export = prepare_export
        self._queue = jobs.create_queue()
        self._printer: QPrinter | None = None  # created lazily, because printer discovery is slow
        self._printouts: list[Printout] = []
        self._printout_index = 0
        self._pages: list[list[DrawCommand]] = []
        self._page_size = QSizeF()  # the printable size for which `_pages` was laid out

    def show_preview(self) -> None:
        """Open the print preview once the result and its charts are ready."""
        self._result_waiter.run_when_charts_ready(self._start_layout)

    def _start_layout(self, result: SolveResult) -> None:
        """Lay out the first printout of `result` in a worker thread, then open the preview."""
        if self._printer is None:
            self._printer = QPrinter(QPrinter.PrinterMode.HighResolution)
            self._printer.setPageMargins(PAGE_MARGINS_MM, QPageLayout.Unit.Millimeter)
        printer = self._printer
        figure_encoders = self._render_figures(result)
        page_size = get_printable_size(printer)
        problem_printouts = self._create_problem_printouts(result) if self._create_problem_printouts else {}
        exported_result = self._prepare_export(result)

        def prepare_printouts(progress: ProgressCallback) -> _PreparedPrintouts:
            figures = [encode_figure() for encode_figure in figure_encoders]
            report = build_report(exported_result, figures, MAX_PRINTED_ANSWERS)
            printouts: list[Printout] = [*problem_printouts.values(), partial(paginate_report, report)]
            return printouts, printouts[0](page_size, progress)

        def on_prepared(prepared: _PreparedPrintouts) -> None:
            if result is not self._document.current_result:  # the table was edited during the layout
                self.show_preview()
                return
            self._printouts, self._pages = prepared
            self._page_size = page_size
            self._printout_index = 0  # never remembered, so that the answer is not printed by accident
            printer.setDocName(suggest_results_file_name(result))  # also the default name when printing to a file
            self._open_dialog(printer, list(problem_printouts))

        self._queue.cancel_and_enqueue("Laying out the pages", prepare_printouts, on_prepared)

    def _open_dialog(self, printer: QPrinter, problem_printout_labels: list[str]) -> None:
        window = self._page_widget.window()
        _select_all_pages(printer)
        dialog = QPrintPreviewDialog(printer, window)
        dialog.setWindowTitle("Print" if problem_printout_labels else "Print the report")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.paintRequested.connect(self._paint_selected_pages)
        for button in dialog.findChildren(QToolButton):  # by default none accepts keyboard focus, not even Print
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if problem_printout_labels and (layout := dialog.layout()):
            layout.setMenuBar(self._create_printout_selector(dialog, [*problem_printout_labels, REPORT_LABEL]))
        dialog.resize(min(900, window.width()), window.height())
        dialog.open()

    def _create_printout_selector(self, dialog: QPrintPreviewDialog, labels: list[str]) -> QWidget:
        """Create a row of radio buttons that select the printout shown in `dialog`."""

        def select_printout(index: int) -> None:
            self._printout_index = index
            self._page_size = QSizeF()  # invalidates `_pages`
            _select_all_pages(dialog.printer())
            for preview in dialog.findChildren(QPrintPreviewWidget):
                preview.updatePreview()

        button_group = QButtonGroup(dialog)
        buttons = [QRadioButton(escape_mnemonics(label)) for label in labels]
        for index, button in enumerate(buttons):
            button_group.addButton(button, index)
        buttons[0].setChecked(True)
        button_group.idClicked.connect(select_printout)
        return create_frame(create_hbox(*buttons, None, margin=8, spacing=16))

    def _paint_selected_pages(self, printer: QPrinter) -> None:
        page_size = get_printable_size(printer)
        if page_size != self._page_size:  # the paper size or the printout has changed
            self._pages = self._printouts[self._printout_index](page_size, ignore_progress)
            self._page_size = page_size
        # Qt leaves it to the application to apply the page ranges.
        page_ranges = printer.pageRanges()
        pages = [
            page for number, page in enumerate(self._pages, 1) if page_ranges.isEmpty() or page_ranges.contains(number)
        ]
        if printer.pageOrder() == QPrinter.PageOrder.LastPageFirst:
            pages.reverse()
        if not pages:
            error = InputError(
                "Nothing was printed: the report has none of the chosen pages.",
                code="page-range-out-of-bounds",
                fields={"page_ranges": page_ranges.toString(), "page_count": len(self._pages)},
            )
            self._messages.show_error(error)
        elif not paint_pages(pages, printer):
            destination = printer.outputFileName() or printer.printerName()
            error = InputError(
                f"Nothing was printed: “{destination}” did not take the pages.",
                code="cannot-open-printer",
                fields={"destination": destination},
            )
            self._messages.show_error(error)


def _select_all_pages(printer: QPrinter) -> None:
    """Clear the page ranges of `printer`, which referred to the previous printout."""
    printer.setPageRanges(QPageRanges())
    printer.setPrintRange(QPrinter.PrintRange.AllPages)
