"""The owner of a page's dialogs that run programs."""

from functools import cached_property

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from engine.judge.kattis import export_package
from gui.common import dialogs
from gui.document.document import Document
from gui.document.file_writer import FileWriter
from gui.document.job_queues import PageJobQueues, ResultWaiter
from gui.document.messages import PageMessages
from gui.judge.grading_dialog import GradingDialog
from gui.judge.run_dialogs import RunProgramDialog, StressTestDialog
from gui.judge.verdict_presenter import VerdictPresenter
from gui.results.pane import ResultPane


class ProgramDialogManager:
    """Keeps the dialogs alive so that they retain the user's input, and connects them to one `VerdictPresenter`."""

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        preferences: QSettings,
        file_writer: FileWriter,
        result_waiter: ResultWaiter,
        results: ResultPane,
    ) -> None:
        self._page_widget = page_widget
        self._document = document
        self._jobs = jobs
        self._messages = messages
        self._preferences = preferences
        self._file_writer = file_writer
        presenter = self._verdict_presenter = VerdictPresenter(page_widget, document, result_waiter, results)
        self.run_dialog = RunProgramDialog(page_widget, document, jobs, messages, preferences, result_waiter, presenter)
        self.stress_dialog = StressTestDialog(
            page_widget, document.problem, jobs, messages, preferences, file_writer, presenter
        )
        self.hint_requested = presenter.hint_requested
        presenter.rerun_requested.connect(self.run_dialog.run_program)
        self.run_dialog.run_passed.connect(self.stress_dialog.on_run_passed)

    @cached_property
    def grading_dialog(self) -> GradingDialog:
        """The grading dialog, created on first use."""
        return GradingDialog(
            self._page_widget,
            self._document.problem,
            self._jobs,
            self._messages,
            self._preferences,
            self._file_writer,
            self._verdict_presenter,
        )

    def save_package(self) -> None:
        """Ask for a path, and export the problem there as a Kattis problem package."""
        problem = self._document.problem
        formats = {"zip": "Kattis problem package"}
        path = dialogs.ask_save_path(self._page_widget, self._preferences, "Save a test package", problem.key, formats)
        if path:
            self._file_writer.write_file(path, lambda progress: export_package(problem, progress))
