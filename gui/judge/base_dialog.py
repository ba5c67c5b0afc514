"""The base class of the dialogs that run programs."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QCloseEvent, QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QProgressBar, QWidget

from engine.domain.problem import Problem
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from gui.common.widgets import (
    LayoutElement,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
    set_properties,
    set_stretch,
)
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages
from gui.judge.run_config import RunConfigForm

NO_SANDBOX_WARNING = "Run only programs that you trust: there is no sandbox, so they can do whatever you can."
PROGRESS_BAR_MAXIMUM = 1000


class ProgramDialog(QDialog):
    """A dialog with a run configuration, a report, a progress bar, and a Close button that cancels a running job.

    A subclass calls `build_layout` in its constructor and implements `start_run`.
    """

    def __init__(
        self,
        page_widget: QWidget,
        problem: Problem,
        jobs: PageJobQueues,
        messages: PageMessages,
        preferences: QSettings,
        title: str,
        run_button_text: str,
        *,
        has_program_field: bool = True,
    ) -> None:
        super().__init__(page_widget)
        self._messages = messages
        self.setWindowTitle(title)
        self.queue = jobs.create_queue()
        self.config_form = RunConfigForm(problem, preferences, has_program_field=has_program_field)
        self.report_view = set_properties(
            QPlainTextEdit(), readOnly=True, tabChangesFocus=True, accessibleName="Report"
        )
        self.report_view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.report_view.setPlaceholderText("The report appears here.")
        self.status_label = create_label(wrap=True, muted=True)
        self.progress_bar = set_properties(
            QProgressBar(), maximum=PROGRESS_BAR_MAXIMUM, textVisible=False, accessibleName="Progress", maximumHeight=10
        )
        self.run_button = create_button(run_button_text, self.start_run, variant="primary")
        self.close_button = create_button("Close", self.reject)
        self.run_button.setDefault(True)
        self._progress_timer = QTimer(self, interval=100)
        self._progress_timer.timeout.connect(self.update_progress)

    def build_layout(
        self,
        description: str,
        settings_rows: list[LayoutElement],
        central_widget: QWidget,
        extra_buttons: list[LayoutElement],
    ) -> None:
        """Lay out the arguments from top to bottom. `settings_rows` are disabled while a job runs."""
        self._settings_frame = create_frame(create_vbox(*settings_rows))
        layout = create_vbox(
            create_label(f"{description} {NO_SANDBOX_WARNING}", wrap=True),
            self._settings_frame,
            central_widget,
            self.status_label,
            self.progress_bar,
            create_hbox(*extra_buttons, None, self.close_button, self.run_button),
            margin=12,
            spacing=8,
        )
        self.setLayout(set_stretch(layout, 2))
        self.resize(720, 520)
        self.queue.busy_changed.connect(self.update_controls)
        self.update_controls()

    def start_run(self) -> None:
        """Handle a click on the run button."""
        raise NotImplementedError

    def start_job[T](self, name: str, task: Callable[[ProgressCallback], T], on_success: Callable[[T], None]) -> None:
        """Cancel the current job and run `task` in a worker thread. `name` is the initial status text."""
        self.queue.cancel_and_enqueue(name, task, on_success, self.on_job_failed)

    def on_job_failed(self, error: BaseException) -> None:
        """Show an `InputError` in the report. For any other `error`, close the dialog and show it on the page."""
        if isinstance(error, InputError):
            self.report_view.setPlainText(error.message)
        else:
            self.report_view.setPlainText("")
            self.accept()
            self._messages.show_error(error)

    def on_job_cancelled(self) -> None:
        """Update the report after the user has cancelled the job."""
        self.report_view.setPlainText("Cancelled.")

    def update_controls(self) -> None:
        """Show the progress and disable the settings while a job runs, and undo that when it ends."""
        is_busy = self.queue.is_busy
        if is_busy:
            self._progress_timer.start()
            self.update_progress()
        else:
            self._progress_timer.stop()
        self.close_button.setText("Cancel" if is_busy else "Close")
        self.status_label.setVisible(is_busy)
        self.progress_bar.setVisible(is_busy)
        self._settings_frame.setEnabled(not is_busy)
        self.run_button.setEnabled(not is_busy)

    def update_progress(self) -> None:
        """Show the running job's progress and status text. A timer calls this periodically."""
        job = self.queue.current_job
        self.progress_bar.setValue(int(PROGRESS_BAR_MAXIMUM * job.progress_fraction) if job else 0)
        self.status_label.setText(f"{job.status_text}…" if job else "")

    @override
    def open(self) -> None:
        """Reload the configuration, which another dialog may have changed, and open the dialog."""
        self.config_form.load_config()
        super().open()

    @override
    def reject(self) -> None:
        """Cancel the running job if there is one. Otherwise save the configuration and close."""
        if self.queue.is_busy:
            self.queue.cancel_jobs()
            self.on_job_cancelled()
        else:
            if self.isVisible():
                self.config_form.save_config()
            super().reject()

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        # QDialog calls `reject` once. If that only cancelled the job, the dialog would prevent the app from quitting.
        if self.queue.is_busy:
            self.reject()
        super().closeEvent(event)
