"""The commands that create and save a page's document."""

import io
import os
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from engine.domain.result import solve_table
from engine.export import (
    describe_export_losses,
    export_document,
    export_table,
    infer_file_format,
)
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, scale_progress
from engine.utils.text import format_list
from gui.common import dialogs
from gui.common.jobs import JobQueue
from gui.common.system_locale import get_decimal_mark
from gui.document.document import BackingFile, Document
from gui.document.file_writer import FileWriter
from gui.document.fingerprint import FileFingerprint
from gui.document.messages import PageMessages

TABLE_FILE_FORMATS = {
    "xlsx": "All my work, as a workbook",
    "csv": "Only the table, as CSV",
    "txt": "Only the numbers, as contest text",
}


class DocumentSerializer:
    """Serializes a document as it was when a save was requested. Later edits do not change what is written."""

    def __init__(self, document: Document) -> None:
        self.problem = document.problem
        self.state = document.state
        self._question = document.question
        self._result = document.current_result
        self._was_solving = document.solve_queue.is_busy
        self._fingerprint = FileFingerprint()
        self._decimal_mark = get_decimal_mark()

    def iter_chunks(self, file_format: str, progress: ProgressCallback) -> Iterator[bytes]:
        """Yield the file's content in `file_format`, and compute its fingerprint."""
        if file_format == "xlsx":
            workbook = self._export_workbook(progress)
            self._fingerprint = FileFingerprint.from_document(io.BytesIO(workbook))
            yield workbook
        else:
            chunks = list(export_table(self.problem, self.state.table, file_format, progress, self._decimal_mark))
            self._fingerprint = FileFingerprint.from_chunks(chunks)
            yield from chunks

    def _export_workbook(self, progress: ProgressCallback) -> bytes:
        """Return the document as a workbook. If a solve was running, solve first so that the result is included."""
        result = self._result
        if result is None and self._was_solving:  # Ctrl+S often commits an edit, which starts a solve.
            try:
                result = solve_table(self.problem, self.state.table, self._question, scale_progress(progress, 0.0, 0.3))
            except InputError:
                result = None
        return export_document(
            self.problem, self._question, self.state.table, result, scale_progress(progress, 0.3, 1.0)
        )

    def to_backing_file(self, path: str) -> BackingFile:
        """Return the BackingFile for the content that `iter_chunks` produced, as written to `path`."""
        question = self._question if self._fingerprint.is_document else None
        return BackingFile(path, self._fingerprint, self.state.table, question)


class FileActions(QObject):
    """The New, Save and Save As commands of a page."""

    file_saved = Signal(str)

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        import_queue: JobQueue,
        messages: PageMessages,
        preferences: QSettings,
        file_writer: FileWriter,
    ) -> None:
        super().__init__(page_widget)
        self._page_widget = page_widget
        self._import_queue = import_queue
        self._messages = messages
        self._preferences = preferences
        self._file_writer = file_writer
        self.document = document

    def create_empty_table(self) -> None:
        """Cancel any import, and replace the table with an empty one that has no file."""
        self._import_queue.cancel_jobs()
        if not self.document.table.is_empty or self.document.table.settings or self.document.file.path:
            self.document.load_table("New", TableData())

    def save_document(self) -> None:
        """Save to the document's workbook, or ask for a path if it has none."""
        path = self._file_writer.get_save_path(self.document.file)
        if self.document.table.is_empty or not path.lower().endswith(".xlsx"):
            self.save_document_as()
        else:
            serializer = DocumentSerializer(self.document)
            self._write_document(serializer, path, self.file_saved.emit, partial(self._ask_path_and_save, serializer))

    def save_document_as(self) -> None:
        """Ask for a path and save the document there, unless the table is empty."""
        if self.document.table.is_empty:
            self._messages.show_status("There is nothing to save yet")
        else:
            self._ask_path_and_save(DocumentSerializer(self.document))

    def save_to_path(self, path: str) -> None:
        """Save the document to `path` in the format of its extension."""
        self._write_document(DocumentSerializer(self.document), path, self.file_saved.emit)

    def overwrite_document(self, path: str) -> None:
        """Save the document to `path`, its own file, without emitting `file_saved`."""
        self._write_document(DocumentSerializer(self.document), path)

    def _ask_path_and_save(self, serializer: DocumentSerializer) -> None:
        if path := dialogs.ask_save_path(
            self._page_widget,
            self._preferences,
            "Save my work",
            _suggest_file_name(serializer),
            TABLE_FILE_FORMATS,
            "xlsx",
        ):
            self._write_document(serializer, path, self.file_saved.emit)

    def _write_document(
        self,
        serializer: DocumentSerializer,
        path: str,
        on_saved: Callable[[str], None] | None = None,
        on_save_as: Callable[[], None] | None = None,
    ) -> None:
        """Enqueue the write to `path`. Ask for confirmation first if its format cannot store everything."""
        try:
            file_format = infer_file_format(path)
        except InputError as error:
            self._messages.show_error(error)
            return
        losses = describe_export_losses(serializer.problem, serializer.state.table, file_format)
        if losses:
            question = f"This kind of file cannot hold {format_list(losses)}. The table in Gridproof stays as it is."
            if not dialogs.ask_confirmation(self._page_widget, question, "Save anyway"):
                return
        is_complete = file_format == "xlsx" or not losses  # A lossy file is only a copy; the document stays unsaved.

        def on_written(path: str) -> None:
            if is_complete:
                self.document.mark_saved(serializer.state.file, serializer.to_backing_file(path))
            if on_saved:
                on_saved(path)

        self._file_writer.write_file(
            os.path.abspath(path),
            partial(serializer.iter_chunks, file_format),
            on_written,
            description="your work" if is_complete else f"the table, without {format_list(losses)},",
            backing_file=serializer.state.file,
            on_save_as=on_save_as,
        )


def _suggest_file_name(serializer: DocumentSerializer) -> str:
    """Return a path without extension next to the backing file, avoiding a workbook that is not this document."""
    file = serializer.state.file
    name = os.path.splitext(file.path or serializer.state.table.source_name)[0] or f"{serializer.problem.key}-table"
    is_unmodified_document = file.fingerprint.is_document and file.fingerprint.matches_file(file.path)
    return (
        f"{name} (Gridproof)" if file.path and os.path.exists(f"{name}.xlsx") and not is_unmodified_document else name
    )
