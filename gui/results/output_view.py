"""The view of the contest output, in the exact format that the judge expects."""

from collections.abc import Callable, Iterable
from typing import override

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.domain.result import SolveResult
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from gui.common.notifications import NotificationArea, NotificationKey, Severity
from gui.common.text_view import IndexedText, PlainTextView
from gui.common.widgets import create_button, create_hbox, create_vbox, set_stretch
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages

OUTPUT_ERROR_KEY = NotificationKey("why there is no contest output", is_persistent=True)

type ContestOutputFactory = Callable[[SolveResult], Callable[[ProgressCallback], Iterable[bytes]]]


class ContestOutputView(QWidget):
    """Shows the contest output, which it generates in a worker thread and only while it is visible."""

    hints_requested = Signal()

    def __init__(self, jobs: PageJobQueues, messages: PageMessages, output_factory: ContestOutputFactory) -> None:
        super().__init__()
        self._messages = messages
        self._output_factory = output_factory
        self._queue = jobs.create_queue(cancellable=False)
        self._pending_result: SolveResult | None = None
        self.text_view = PlainTextView("Contest output")
        self.notifications = NotificationArea()
        hints_button = create_button(
            "Hints for solving it yourself…", self.hints_requested.emit, variant="link", tooltip="Ctrl+L"
        )
        layout = create_vbox(self.notifications, self.text_view, create_hbox(None, hints_button, margin=2), spacing=0)
        self.setLayout(set_stretch(layout, 1))
        self.setFocusProxy(self.text_view)

    def show_result(self, result: SolveResult) -> None:
        """Generate the output of `result` now if the view is visible, otherwise when it is next shown."""
        self._queue.cancel_jobs()
        self._pending_result = result
        if self.isVisible():
            self._generate_pending_output()
        else:
            self._show_text(IndexedText.from_bytes(b""))

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._generate_pending_output()

    def _generate_pending_output(self) -> None:
        if not self._pending_result:
            return
        generate_chunks = self._output_factory(self._pending_result)
        self._pending_result = None
        self._queue.cancel_and_enqueue(
            "Writing",
            lambda progress: IndexedText.from_bytes(b"".join(generate_chunks(progress))),
            self._show_text,
            self._on_generation_failed,
        )

    def _show_text(self, text: IndexedText) -> None:
        self.notifications.dismiss_notification(OUTPUT_ERROR_KEY)
        self.text_view.set_lines(text)

    def _on_generation_failed(self, error: BaseException) -> None:
        self._show_text(IndexedText.from_bytes(b""))
        if isinstance(error, InputError):
            self.notifications.show_notification(OUTPUT_ERROR_KEY, Severity.WARNING, error.message)
        else:
            self._messages.show_error(error)
