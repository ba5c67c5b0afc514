"""The commands of the Practice menu for one page."""

from collections.abc import Callable
from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from engine.domain.result import SolveResult
from engine.judge.checker import CaseComparison, Verdict, check_table_output
from engine.judge.hints import HintRecommendation
from engine.utils.progress import ProgressCallback
from gui.common.notifications import Severity
from gui.document.document import Document
from gui.document.file_writer import FileWriter
from gui.document.job_queues import PageJobQueues, ResultWaiter
from gui.document.messages import PageMessages
from gui.importing.controller import ImportController
from gui.judge.hints_dialog import HintsDialog
from gui.judge.input_dialogs import CheckOutputDialog, GenerateInputDialog, OutputReader
from gui.results.pane import VERDICT_KEY, ResultPane

if TYPE_CHECKING:
    from gui.judge.dialog_manager import ProgramDialogManager


def _describe_sample_verdict(verdict: Verdict) -> str:
    if verdict.is_passed:
        return "The copied output agrees."
    return f"The copied output does not agree. {verdict.full_message}"


class PracticeController:
    """Opens the practice dialogs, and checks a program's output against the page's answers."""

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
        importer: ImportController,
    ) -> None:
        self._page_widget = page_widget
        self._document = document
        self._jobs = jobs
        self._messages = messages
        self._preferences = preferences
        self._file_writer = file_writer
        self._result_waiter = result_waiter
        self.results = results
        self.importer = importer
        self.check_queue = jobs.create_queue()
        self._generate_dialog: GenerateInputDialog | None = None  # reused, so that it retains the user's input
        document.changed.connect(self.check_queue.cancel_jobs)
        document.question_changed.connect(self.check_queue.cancel_jobs)
        importer.sample_output_found.connect(self._check_sample_output)
        results.card.output_view.hints_requested.connect(self.show_hints)

    @cached_property
    def hints_dialog(self) -> HintsDialog:
        """The hints dialog, created on first use."""
        return HintsDialog(self._page_widget, self._document.problem, self._preferences, self._file_writer)

    @cached_property
    def program_dialogs(self) -> ProgramDialogManager:
        """The dialogs that run programs, created on first use."""
        from gui.judge.dialog_manager import ProgramDialogManager  # deferred: imports psutil

        manager = ProgramDialogManager(
            self._page_widget,
            self._document,
            self._jobs,
            self._messages,
            self._preferences,
            self._file_writer,
            self._result_waiter,
            self.results,
        )
        manager.hint_requested.connect(self.show_hints)
        return manager

    def show_hints(self, hint: HintRecommendation | None = None) -> None:
        """Show the hints dialog, at the subtask of `hint` if there is one."""
        self.hints_dialog.show_subtask(hint.subtask if hint else None)

    def show_generate_dialog(self) -> None:
        """Open the dialog that replaces the table with a generated input."""
        if self._generate_dialog is None:
            self._generate_dialog = GenerateInputDialog(self._page_widget, self._document, self._jobs.import_queue)
        self._generate_dialog.open()

    def show_check_dialog(self) -> None:
        """Open the dialog that accepts a program's output for `check_output`."""
        CheckOutputDialog(self._page_widget, self._preferences, self.check_output).open()

    def check_output(self, read_output: OutputReader) -> None:
        """Switch to the contest question, and compare the text from `read_output` with its answers."""
        self._document.set_question(self._document.problem.questions[0])
        self._result_waiter.run_when_solved(partial(self._start_check_job, read_output))

    def _check_sample_output(self, output: str) -> None:
        """Check `output`, which was pasted with a sample input. It is valid only for that table's contest question."""
        document = self._document
        sample_table = document.table

        def check_if_table_unchanged(result: SolveResult) -> None:
            if result.table is sample_table:
                self._start_check_job(lambda: output, result, _describe_sample_verdict)

        if document.question is document.problem.questions[0]:
            self._result_waiter.run_when_solved(check_if_table_unchanged)

    def _start_check_job(
        self,
        read_output: OutputReader,
        result: SolveResult,
        describe_verdict: Callable[[Verdict], str] = attrgetter("full_message"),
    ) -> None:
        """Compare the output with `result` in a worker thread, then show the verdict and the wrong answers."""
        import_result = self.importer.last_import

        def compare_output(progress: ProgressCallback) -> tuple[Verdict, CaseComparison]:
            return check_table_output(result, import_result, read_output(), progress)

        def show_verdict(outcome: tuple[Verdict, CaseComparison]) -> None:
            verdict, comparison = outcome
            self.results.show_comparison(result, comparison)
            severity = Severity.PASSED if verdict.is_passed else Severity.ERROR
            self.results.notifications.show_notification(VERDICT_KEY, severity, describe_verdict(verdict))

        self.check_queue.cancel_and_enqueue("Checking", compare_output, show_verdict)
