"""Background file writes, with a confirmation before an overwrite that would lose data."""

import os
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from engine.utils.files import write_atomically
from engine.utils.progress import ProgressCallback
from engine.utils.text import quote_text
from gui.common import dialogs
from gui.common.jobs import JobQueue
from gui.document.document import BackingFile, Document
from gui.document.file_state import (
    FileUsage,
    canonicalize_path,
    find_known_file,
    is_same_file,
    record_file_usage,
)
from gui.document.fingerprint import FileFingerprint
from gui.document.messages import ERROR_KEY, PageMessages

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
REPLACE_LABEL = "Replace it"
SAVE_AS_LABEL = "Save under another name…"

# Each warning is appended to the file's name.
CHANGED_FILE_WARNING = "has changed since it was opened or saved here. Replacing it loses those changes."
FOREIGN_FILE_WARNING = (
    "was last saved by another program. Replacing it loses all that it holds, such as other sheets and formulas."
)
SOURCE_FILE_WARNING = (
    "is a file that you opened a table from. Replacing it loses all that it holds, such as other columns."
)
SAVED_WORK_WARNING = "holds work that you saved under {page}. Replacing it loses that work."


class FileWriter:
    """Writes a page's files atomically on its save queue, and records how each file was used."""

    def __init__(
        self, widget: QWidget, document: Document, preferences: QSettings, save_queue: JobQueue, messages: PageMessages
    ) -> None:
        self._widget = widget
        self._document = document
        self._preferences = preferences
        self._save_queue = save_queue
        self._messages = messages
        self._pending_writes: list[tuple[str, BackingFile | None]] = []  # (path, backing file) of each queued write
        save_queue.busy_changed.connect(self._clear_finished_writes)
        document.replaced.connect(self._record_opened_file)

    def write_file(
        self,
        path: str,
        generate_chunks: Callable[[ProgressCallback], Iterable[bytes]],
        on_saved: Callable[[str], None] | None = None,
        *,
        description: str = "",
        backing_file: BackingFile | None = None,
        on_save_as: Callable[[], None] | None = None,
    ) -> None:
        """Enqueue a write of `generate_chunks` to `path`, unless the user declines to overwrite the file.

        `on_saved` is called with the path on success. `description` names the content in the status message.
        `backing_file` is passed when the content is the table itself, not an export. For `on_save_as`, see
        `confirm_overwrite`.
        """
        if not self.confirm_overwrite(path, backing_file, on_save_as):
            return

        def iter_chunks(progress: ProgressCallback) -> Iterator[bytes]:
            yield from generate_chunks(progress)
            progress(1)  # A cancellation during the last chunk still preserves the existing file.

        def on_written(_: None) -> None:
            record_file_usage(
                self._preferences,
                path,
                FileUsage.WORK if backing_file else FileUsage.OUTPUT,
                self._document.problem.title,
            )
            self._messages.dismiss_notification(ERROR_KEY)
            self._messages.show_status(f"Saved {description} in {path}" if description else f"Saved {path}")
            if on_saved:
                on_saved(path)

        self._pending_writes.append((path, backing_file))
        self._save_queue.enqueue("Saving", lambda progress: write_atomically(path, iter_chunks(progress)), on_written)

    def get_save_path(self, file: BackingFile) -> str:
        """Return the path of the latest queued workbook save of `file`, or else `file.path`."""
        paths = [
            path
            for path, backing_file in self._pending_writes
            if backing_file is file and path.lower().endswith(".xlsx")
        ]
        return paths[-1] if paths else file.path

    def confirm_overwrite(
        self, path: str, backing_file: BackingFile | None = None, on_save_as: Callable[[], None] | None = None
    ) -> bool:
        """Return whether `path` may be written. Ask the user if that loses data that a file dialog cannot know of.

        If `on_save_as` is passed, the dialog also offers to save under another name, and that choice calls it.
        """
        if not (warning := self._get_overwrite_warning(path, backing_file)):
            return True
        choices = [SAVE_AS_LABEL, REPLACE_LABEL] if on_save_as else [REPLACE_LABEL]
        choice_index = dialogs.ask_choice(self._widget, f"{quote_text(os.path.basename(path))} {warning}", choices)
        if on_save_as and choice_index == choices.index(SAVE_AS_LABEL):
            on_save_as()
        return choice_index == choices.index(REPLACE_LABEL)

    def _get_overwrite_warning(self, path: str, backing_file: BackingFile | None) -> str:
        """Return the warning about what overwriting `path` would lose, or "" if no confirmation is needed."""
        page_title = self._document.problem.title
        pending_files = [
            pending_file
            for pending_path, pending_file in self._pending_writes
            if canonicalize_path(pending_path) == canonicalize_path(path)
        ]
        if pending_files:  # A confirmed write is about to replace the file on disk.
            return "" if pending_files[-1] is backing_file else CHANGED_FILE_WARNING
        if not os.path.isfile(path) or not os.path.getsize(path):
            return ""
        if path.lower().endswith(WORKBOOK_EXTENSIONS):
            fingerprint = FileFingerprint.from_document(path)
            if (
                backing_file
                and is_same_file(path, backing_file.path)
                and (fingerprint.is_document or backing_file.fingerprint.is_document)
            ):
                return "" if fingerprint == backing_file.fingerprint else CHANGED_FILE_WARNING
            if not fingerprint.is_document:
                return FOREIGN_FILE_WARNING
        known_file = find_known_file(self._preferences, path)
        if known_file is None:
            return ""
        if known_file.usage is FileUsage.SOURCE:
            return SOURCE_FILE_WARNING
        if not known_file.fingerprint.matches_file(path):
            return CHANGED_FILE_WARNING
        # The file dialog has already confirmed overwriting the same page's earlier work.
        if known_file.usage is FileUsage.WORK and not (backing_file and known_file.page_title == page_title):
            return SAVED_WORK_WARNING.format(page=known_file.page_title)
        return ""

    def _clear_finished_writes(self) -> None:
        if not self._save_queue.is_busy:
            self._pending_writes.clear()

    def _record_opened_file(self) -> None:
        """Record the usage of a newly opened file, unless it is already recorded as unmodified saved work."""
        file = self._document.file
        if not file.path:
            return
        known_file = find_known_file(self._preferences, file.path)
        if not (known_file and known_file.usage is FileUsage.WORK and known_file.fingerprint.matches_file(file.path)):
            usage = FileUsage.WORK if file.fingerprint.is_document else FileUsage.SOURCE
            record_file_usage(self._preferences, file.path, usage, self._document.problem.title)
