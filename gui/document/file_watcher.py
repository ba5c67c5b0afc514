"""Detection of external changes to the pages' backing files."""

from typing import override

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from engine.utils.progress import ProgressCallback
from gui.common.jobs import ErrorCallback, JobQueue, JobRunner
from gui.document.document import Document


class FileWatcher(QObject):
    """Checks the files when a table is replaced, when a save ends and when the window is activated."""

    def __init__(self, window: QWidget, runner: JobRunner, on_error: ErrorCallback) -> None:
        super().__init__(window)
        self._save_queues: dict[Document, JobQueue] = {}
        self.queue = JobQueue(runner, on_error)
        window.installEventFilter(self)

    def attach_page(self, document: Document, save_queue: JobQueue) -> None:
        """Start watching the backing file of `document`."""
        self._save_queues[document] = save_queue
        document.replaced.connect(self.check_files)
        save_queue.busy_changed.connect(self.check_files)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.check_files()
        return False

    def check_files(self) -> None:
        """Compare each backing file with its fingerprint in the background, and update its document."""
        # A page that is saving is about to change its file, and is checked after the save.
        idle_documents = [document for document, save_queue in self._save_queues.items() if not save_queue.is_busy]
        documents = [document for document in idle_documents if document.file.path]
        files = [(document.file.path, document.file.fingerprint) for document in documents]

        def match_fingerprints(progress: ProgressCallback) -> list[bool]:
            return [fingerprint.matches_file(path) for path, fingerprint in files]

        def update_documents(matches: list[bool]) -> None:
            for document, is_unchanged in zip(documents, matches, strict=True):
                document.set_file_unchanged(is_unchanged)

        if documents:
            self.queue.cancel_and_enqueue("", match_fingerprints, update_documents)
        else:
            self.queue.cancel_jobs()
