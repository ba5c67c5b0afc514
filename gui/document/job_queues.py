"""The job queues of one page, and actions that wait for their results."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from engine.domain.result import SolveResult
from gui.common.jobs import ErrorCallback, Job, JobQueue, JobRunner
from gui.document.document import Document
from gui.document.messages import PageMessages


class PageJobQueues(QObject):
    """The job queues of one page, with their combined busy state."""

    busy_changed = Signal()

    def __init__(self, runner: JobRunner, on_error: ErrorCallback) -> None:
        super().__init__(runner)
        self._runner = runner
        self._on_error = on_error
        self._queues: dict[JobQueue, bool] = {}  # whether the user can cancel each queue
        self.import_queue, self.solve_queue, self.save_queue, self.copy_queue = (self.create_queue() for _ in range(4))
        self.explanation_queue, self.chart_queue = (self.create_queue(cancellable=False) for _ in range(2))

    def create_queue(self, *, cancellable: bool = True) -> JobQueue:
        """Create and register a queue. `cancel_jobs` affects it only if it is `cancellable`."""
        queue = JobQueue(self._runner, self._on_error)
        queue.busy_changed.connect(self.busy_changed)
        self._queues[queue] = cancellable
        return queue

    def get_current_job(self) -> Job | None:
        """Return the job of the first busy queue, or None if all are idle."""
        return next((queue.current_job for queue in self._queues if queue.is_busy), None)

    def is_updating_charts(self) -> bool:
        """Return whether the explanation or the charts are still being computed."""
        return self.explanation_queue.is_busy or self.chart_queue.is_busy

    def get_cancellable_queues(self) -> list[JobQueue]:
        """Return the queues that are both busy and cancellable."""
        return [queue for queue, cancellable in self._queues.items() if cancellable and queue.is_busy]

    def cancel_jobs(self) -> None:
        """Cancel the jobs of all cancellable queues."""
        for queue in self.get_cancellable_queues():
            queue.cancel_jobs()

    def shut_down(self) -> None:
        """Shut down every queue, cancellable or not."""
        for queue in self._queues:
            queue.shut_down()


class ResultWaiter(QObject):
    """Defers one action until the document has a current result. A new action replaces the pending one."""

    def __init__(self, document: Document, jobs: PageJobQueues, messages: PageMessages) -> None:
        super().__init__(document)
        self._document = document
        self._jobs = jobs
        self._messages = messages
        self._pending_action: Callable[[SolveResult], None] | None = None
        self._needs_charts = False
        jobs.busy_changed.connect(self._run_pending_action)

    def run_when_solved(self, action: Callable[[SolveResult], None]) -> None:
        """Call `action` with the result, immediately or when the running import and solve have finished."""
        self._pending_action = action
        self._needs_charts = False
        self._run_pending_action()

    def run_when_charts_ready(self, action: Callable[[SolveResult], None]) -> None:
        """Call `action` with the result, once it is available and the charts show it."""
        self._pending_action = action
        self._needs_charts = True
        self._run_pending_action()

    def cancel_pending_action(self) -> None:
        """Discard the pending action without calling it."""
        self._pending_action = None

    def _run_pending_action(self) -> None:
        """Run the pending action if its jobs have finished. If there is no result, show the reason instead."""
        document = self._document
        action = self._pending_action
        show_status = self._messages.show_status
        if action is None or self._jobs.import_queue.is_busy or self._jobs.solve_queue.is_busy:
            return
        if self._needs_charts and self._jobs.is_updating_charts():
            return
        self._pending_action = None
        if document.current_result:
            action(document.current_result)
        elif document.blocking_message:
            show_status(document.blocking_message)
        elif document.solve_error:
            show_status(document.solve_error.message)
        elif document.table.is_empty:
            show_status("Paste or type a table to get an answer")
        else:
            show_status("Press Solve to see the answer")
