"""Background jobs and their queues. This is the only GUI module that uses threads."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThreadPool, QTimer, Signal, Slot

from engine.utils.allocator import raise_mmap_threshold
from engine.utils.progress import OperationCancelledError, ProgressCallback, ignore_progress

type ErrorCallback = Callable[[BaseException], None]
MAX_THREAD_COUNT = 16  # above the core count, so that a short job never waits for a long one in another queue


def configure_interpreter(parent: QObject) -> None:
    """Tune the interpreter for a GUI thread with workers. `parent` owns the garbage collection timer."""
    # By default, a worker that holds the GIL delays each of the GUI thread's calls into Python by 5 ms.
    sys.setswitchinterval(0.0002)
    raise_mmap_threshold()
    # Collecting garbage in a worker would destroy widgets there, so a timer does it in the GUI thread.
    gc.disable()
    gc.freeze()
    timer = QTimer(parent, interval=1000)
    timer.timeout.connect(_collect_garbage)
    timer.start()


def _collect_garbage() -> None:
    """Collect the oldest generation that is due, if enough objects have been allocated."""
    young_count, middle_count, old_count = gc.get_count()
    if young_count <= 2000:
        return
    if old_count > 10:
        gc.collect(2)
    elif middle_count > 10:
        gc.collect(1)
    else:
        gc.collect(0)


class Job:
    """A task with its callbacks, its progress and its result or error."""

    def __init__(
        self,
        label: str,
        task: Callable[[ProgressCallback], Any],
        on_success: Callable[[Any], None],
        on_error: ErrorCallback,
    ) -> None:
        self.label = label
        self.run_task = task
        self.on_success = on_success
        self.on_error = on_error
        self.is_started = self.is_cancelled = False
        self.finished_event = threading.Event()
        self.progress_fraction = 0.0
        self.status_text = label
        self.result: Any = None
        self.error: BaseException | None = None

    def report_progress(self, fraction: float, status: str = "") -> None:
        """Record `fraction` and any new `status`. Raise OperationCancelledError if the job has been cancelled."""
        self.status_text = status or self.status_text
        self.progress_fraction = fraction
        if self.is_cancelled:
            raise OperationCancelledError

    def run(self) -> None:
        """Run the task in the calling thread, and store its result or exception."""
        try:
            self.report_progress(0)
            self.result = self.run_task(self.report_progress)
        except BaseException as error:
            self.error = error


class JobRunner(QObject):
    """The thread pool of one window.

    Emitting `job_requested` starts a job in a worker thread. `job_finished` is emitted when it ends.
    """

    job_requested = Signal(object)
    job_finished = Signal(object)

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        # OpenBLAS needs more stack than the 512 KB that macOS gives.
        self.pool = QThreadPool(self, maxThreadCount=MAX_THREAD_COUNT, stackSize=16 << 20)
        self.job_requested.connect(self._start_job)

    @Slot(object)
    def _start_job(self, job: Job) -> None:
        def run() -> None:
            job.run()
            self.job_finished.emit(job)
            job.finished_event.set()

        job.is_started = True
        self.pool.start(run)


class JobQueue(QObject):
    """A serial queue of background jobs.

    A task may use only its arguments, and only the Qt classes that its module imports: PySide builds a class on first
    use, which is not thread-safe. The `on_success` and `on_error` callbacks run in the GUI thread.
    """

    busy_changed = Signal()

    def __init__(self, runner: JobRunner, on_error: ErrorCallback) -> None:
        super().__init__(runner)
        self._runner = runner
        self._default_on_error = on_error
        self._jobs: list[Job] = []
        self._is_shut_down = False
        runner.job_finished.connect(self._on_job_finished)

    @property
    def current_job(self) -> Job | None:
        return next((job for job in self._jobs if not job.is_cancelled), None)

    @property
    def is_busy(self) -> bool:
        return self.current_job is not None

    def cancel_and_enqueue[Result](
        self,
        label: str,
        task: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], None],
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Cancel all jobs, whose results are then never delivered, and enqueue `task`."""
        self._mark_all_cancelled()
        self.enqueue(label, task, on_success, on_error)

    def enqueue[Result](
        self,
        label: str,
        task: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], None],
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Run `task` after the queued jobs and pass its result to `on_success`. Do nothing after `shut_down`.

        `label` describes the job to the user. `on_error` defaults to the error callback of the queue.
        """
        if not self._is_shut_down:
            self._jobs.append(Job(label, task, on_success, on_error or self._default_on_error))
            self._start_next_job()
            self.busy_changed.emit()

    def run_synchronously[Result](
        self, task: Callable[[ProgressCallback], Result], on_success: Callable[[Result], None]
    ) -> None:
        """Cancel all jobs and run `task` in this thread. Use it if a worker's overhead would exceed the task."""
        self.cancel_jobs()
        try:
            result = task(ignore_progress)
        except Exception as error:
            self._default_on_error(error)
        else:
            on_success(result)

    def cancel_jobs(self) -> None:
        """Cancel all jobs without waiting. A running task stops at its next progress report."""
        if self.is_busy:
            self._mark_all_cancelled()
            self.busy_changed.emit()

    def shut_down(self) -> None:
        """Cancel all jobs, wait for them to end, and ignore any further jobs."""
        self.cancel_jobs()
        self._is_shut_down = True
        self.wait_for_jobs()

    def wait_for_jobs(self) -> BaseException | None:
        """Block until the queue is empty, deliver the results and return the first error, if any."""
        errors = []
        while self._jobs:
            job = self._jobs[0]
            job.finished_event.wait()
            if job.error and not job.is_cancelled:
                errors.append(job.error)
            self._on_job_finished(job)
        return next(iter(errors), None)

    def _mark_all_cancelled(self) -> None:
        """Flag every job as cancelled, and remove those that have not started."""
        for job in self._jobs:
            job.is_cancelled = True
        self._jobs = [job for job in self._jobs if job.is_started]

    def _start_next_job(self) -> None:
        if self._jobs and not self._jobs[0].is_started:
            self._runner.job_requested.emit(self._jobs[0])

    @Slot(object)
    def _on_job_finished(self, job: Job) -> None:
        """Start the next job and deliver the outcome of `job`. Ignore a job that is not in this queue."""
        if job not in self._jobs:
            return
        self._jobs.remove(job)
        self._start_next_job()
        if not job.is_cancelled:
            try:
                if job.error:
                    job.on_error(job.error)
                else:
                    job.on_success(job.result)
            finally:
                self.busy_changed.emit()
