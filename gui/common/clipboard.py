"""Reading from and writing to the system clipboard."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from engine.domain.problem import Problem
from engine.domain.solution import ResultColumn, ResultValue
from engine.export.clipboard import ClipboardContent, serialize_answers, serialize_block, serialize_values
from engine.table.cells import Array
from engine.table.data import ROWS, TableData
from engine.utils.progress import ProgressCallback
from gui.common.jobs import JobQueue
from gui.common.system_locale import get_decimal_mark

NAMES_MIME_TYPE = "application/x-gridproof-names"  # two digits, 0 or 1: has row names, has column names
METADATA_MIME_TYPE = "application/x-gridproof-carried"  # the header of each metadata column, one per line
CANONICAL_TEXT_FORMAT = "application/x-gridproof-text"  # the text with decimal points, since 9,625 is ambiguous
_SPREADSHEET_MIME_MARKERS = ("openoffice", "libreoffice", "Biff", "XML Spreadsheet", "com.microsoft.Excel")
MAX_SYNC_COPY_CELLS = 5000
ESTIMATED_CELLS_PER_ANSWER = 4  # converts an answer count for the comparison with MAX_SYNC_COPY_CELLS


class ClipboardInput(NamedTuple):
    """The content of the clipboard or of a drop."""

    text: str
    file_paths: list[str]
    has_names: tuple[bool, bool] | None  # (row names, column names); None unless copied from Gridproof
    is_from_spreadsheet: bool
    metadata_headers: Sequence[str] = ()


def parse_mime_data(mime_data: QMimeData | None) -> ClipboardInput:
    """Extract the local file paths from `mime_data`, or else its text, along with Gridproof's own formats."""
    if mime_data is None:
        return ClipboardInput("", [], None, False)
    urls = mime_data.urls() if mime_data.hasUrls() else []
    file_paths = [os.path.normpath(url.toLocalFile()) for url in urls if url.isLocalFile()]
    name_flags = _read_format(mime_data, NAMES_MIME_TYPE) if mime_data.hasFormat(NAMES_MIME_TYPE) else b""
    has_names = (name_flags[:1] == b"1", name_flags[1:2] == b"1") if name_flags else None
    has_spreadsheet_format = any(
        marker in mime_type for mime_type in mime_data.formats() for marker in _SPREADSHEET_MIME_MARKERS
    )
    metadata_headers = []
    if has_names:
        metadata_headers = _read_format(mime_data, METADATA_MIME_TYPE).decode(errors="replace").splitlines()
    text = _read_format(mime_data, CANONICAL_TEXT_FORMAT).decode(errors="replace") or mime_data.text()
    is_from_spreadsheet = has_spreadsheet_format or has_names is not None
    return ClipboardInput("" if file_paths else text, file_paths, has_names, is_from_spreadsheet, metadata_headers)


def _read_format(mime_data: QMimeData, mime_type: str) -> bytes:
    return bytes(mime_data.data(mime_type).data())


def read_content() -> ClipboardInput:
    """Return the parsed content of the system clipboard."""
    return parse_mime_data(QGuiApplication.clipboard().mimeData())


def write_text(text: str) -> None:
    """Replace the content of the clipboard with the plain `text`."""
    QGuiApplication.clipboard().setText(text)


def write_values(rows: Sequence[Sequence[ResultValue]]) -> None:
    """Copy a small block of values synchronously, formatted so that a spreadsheet parses numbers as numbers."""
    _write_content(serialize_values(rows, get_decimal_mark()))


def _write_content(
    content: ClipboardContent, has_names: tuple[bool, bool] | None = None, metadata_headers: Sequence[str] = ()
) -> None:
    mime_data = QMimeData()
    mime_data.setText(content.text)
    if content.html:
        mime_data.setHtml(content.html)
    if content.canonical_text:
        mime_data.setData(CANONICAL_TEXT_FORMAT, content.canonical_text.encode())
    if has_names is not None:
        mime_data.setData(NAMES_MIME_TYPE, b"%d%d" % has_names)
        mime_data.setData(METADATA_MIME_TYPE, "".join(f"{header}\n" for header in metadata_headers).encode())
    QGuiApplication.clipboard().setMimeData(mime_data)


def start_copy(
    queue: JobQueue,
    cell_count: int,
    generate_chunks: Callable[[ProgressCallback], Iterable[bytes]],
    on_copied: Callable[[], None],
) -> None:
    """Copy the locale-independent UTF-8 text that `generate_chunks` yields, then call `on_copied`.

    `cell_count` decides whether the copy runs synchronously or in `queue`.
    """
    _run_copy(queue, cell_count, lambda progress: b"".join(generate_chunks(progress)).decode(), write_text, on_copied)


def copy_answers(
    queue: JobQueue,
    columns: list[ResultColumn],
    answers: Array,
    header_index: int | None,
    on_copied: Callable[[], None],
) -> None:
    """Copy one line of `columns` for each answer index in `answers`, then call `on_copied`.

    `answers[header_index]` is only a placeholder: that line gets the column headers instead. It need not be the first
    line, because lines that are pasted beside the source table must match its header row. With None, no headers are
    copied.
    """
    serialize = partial(serialize_answers, columns, answers, header_index, get_decimal_mark())
    _run_copy(queue, ESTIMATED_CELLS_PER_ANSWER * len(answers), serialize, _write_content, on_copied)


def copy_block(
    queue: JobQueue,
    problem: Problem,
    table: TableData,
    rows: Array | range,
    columns: Array | range,
    has_names: tuple[bool, bool],
    on_copied: Callable[[], None],
) -> None:
    """Copy `rows` and `columns` of `table`. `has_names` selects whether to include (row names, column names)."""
    serialize = partial(serialize_block, problem, table, rows, columns, has_names, get_decimal_mark())
    metadata_headers = [column.header for column in table.metadata_columns if has_names[ROWS]]
    _run_copy(
        queue,
        len(rows) * len(columns),
        serialize,
        partial(_write_content, has_names=has_names, metadata_headers=metadata_headers),
        on_copied,
    )


def _run_copy[Content](
    queue: JobQueue,
    cell_count: int,
    serialize: Callable[[ProgressCallback], Content],
    publish: Callable[[Content], None],
    on_copied: Callable[[], None],
) -> None:
    """Run `serialize`, pass its result to `publish`, then call `on_copied`.

    A small copy runs synchronously, so that an immediately following paste gets its content.
    """

    def finish(content: Content) -> None:
        publish(content)
        on_copied()

    if cell_count <= MAX_SYNC_COPY_CELLS:
        queue.run_synchronously(serialize, finish)
    else:
        queue.cancel_and_enqueue("Copying", serialize, finish)
