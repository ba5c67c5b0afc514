"""Display of a program's verdict on the page, which is valid only until the table or the program changes."""

import os
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.domain.contest import create_table_from_array
from engine.domain.result import SolveResult
from engine.judge.hints import HintRecommendation
from engine.judge.runner import RunResult
from engine.utils.text import quote_text
from gui.common.notifications import Notification, NotificationAction, Severity
from gui.document.document import Document
from gui.document.job_queues import ResultWaiter
from gui.results.pane import VERDICT_KEY, ResultPane


class VerdictPresenter(QObject):
    """Shows the verdict of the latest run, and invalidates it when the program's files change."""

    invalidated = Signal(str)  # the reason that earlier reports no longer apply to the program
    rerun_requested = Signal()
    hint_requested = Signal(object)  # a HintRecommendation

    def __init__(
        self, page_widget: QWidget, document: Document, result_waiter: ResultWaiter, results: ResultPane
    ) -> None:
        super().__init__(page_widget)
        self._document = document
        self._result_waiter = result_waiter
        self._results = results
        self._file_watcher = QFileSystemWatcher(self)
        self._file_watcher.fileChanged.connect(self._on_program_file_changed)
        self._command: Sequence[str] = ()
        self.stale_reason = ""  # set if the program has changed since its run began
        self._notification: Notification | None = None
        self.rerun_action = NotificationAction("Run on this table (F5)", self.rerun_requested.emit)

    def begin_run(self, command: Sequence[str]) -> None:
        """Clear the previous verdict, and start to watch the files named in `command`."""
        self._clear_verdict()
        is_different_command = command != self._command
        self._command = command
        self.stale_reason = ""
        if is_different_command:
            self.invalidated.emit("Another program has been run since.")
        if watched_paths := self._file_watcher.files():
            self._file_watcher.removePaths(watched_paths)
        if file_paths := [argument for argument in command if os.path.isfile(argument)]:
            self._file_watcher.addPaths(file_paths)

    def show_notification(self, severity: Severity, text: str, actions: Sequence[NotificationAction]) -> None:
        """Show `text` as the verdict, or `stale_reason` instead if the program has changed."""
        if self.stale_reason:
            self._show_stale_notification()
        else:
            self._results.notifications.show_notification(VERDICT_KEY, severity, text, actions)
            self._notification = self._results.notifications.active_notifications[VERDICT_KEY]

    def show_verdict(
        self, run_result: RunResult, text: str, actions: Sequence[NotificationAction], hint: HintRecommendation | None
    ) -> None:
        """Show `text` as the verdict of a run on the current table, and mark the program's wrong answers."""
        if hint:
            request_hint = partial(self.hint_requested.emit, hint)
            actions = [*actions, NotificationAction(f"Hint for subtask {hint.subtask.number}…", request_hint)]
        process_result = run_result.process_result
        if run_result.crash_location:
            text += f"\n{run_result.crash_location}"
        elif process_result.failure_kind and process_result.stderr_tail:
            text += f"\n{process_result.stderr_tail.splitlines()[-1]}"
        self.show_notification(Severity.ERROR if run_result.failure_kind else Severity.PASSED, text, actions)
        table = self._document.table

        def show_comparison(result: SolveResult) -> None:
            if result.table is table and not self.stale_reason:
                verdict = run_result.verdict
                self._results.show_comparison(result, verdict.case_comparisons[verdict.first_wrong_case])

        self._result_waiter.run_when_solved(show_comparison)

    def load_failing_input(
        self,
        failed_run: RunResult,
        actions: Sequence[NotificationAction],
        hint: HintRecommendation | None,
        program_name: str = "",
    ) -> None:
        """Replace the table with the first failing case of `failed_run`, and show the verdict."""
        case_index = failed_run.verdict.first_wrong_case
        self._document.set_question(self._document.problem.questions[0])
        self._document.load_table("Load failing input", create_table_from_array(failed_run.cases[case_index]))
        text = failed_run.format_summary()
        if program_name:
            text = f"{program_name}: {text}"
        if len(failed_run.cases) > 1:
            text += f"\nThe table shows case {case_index + 1} only. The program may be right on that case by itself."
        self.show_verdict(failed_run, text, [self.rerun_action, *actions], hint)

    def _clear_verdict(self) -> None:
        """Dismiss the notification, and remove the program's answers from the list of answers."""
        self._results.notifications.dismiss_notification(VERDICT_KEY)
        card = self._results.card
        result = self._document.current_result
        if result and card.answers_view.wrong_mask is not None:
            card.show_result(result)

    def _on_program_file_changed(self, path: str) -> None:
        self.stale_reason = f"{quote_text(os.path.basename(path))} has changed since it was run."
        self.invalidated.emit(self.stale_reason)
        active_notification = self._results.notifications.active_notifications.get(VERDICT_KEY)
        if self._notification and active_notification is self._notification:
            self._show_stale_notification()

    def _show_stale_notification(self) -> None:
        self._clear_verdict()
        self._results.notifications.show_notification(
            VERDICT_KEY, Severity.NOTE, self.stale_reason, [self.rerun_action]
        )
