"""An editor for the table in the contest text format."""

from dataclasses import replace
from functools import partial
from typing import override

from PySide6.QtCore import QEvent, QObject, QRegularExpression, QSignalBlocker
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.domain.problem import Problem
from engine.domain.setting_scope import get_table_settings
from engine.export import describe_export_losses
from engine.export.contest import export_editable_text
from engine.importing.typed_text import TypedTextResult, parse_typed_text
from engine.table.data import SettingValues, TableData
from engine.table.edits import BatchEdit, ReplaceTableEdit
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_list
from gui.common.notifications import NotificationAction, NotificationArea, NotificationKey, Severity
from gui.common.text_view import IndexedText, PlainTextView
from gui.common.widgets import create_vbox, set_stretch
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages

TEXT_STATE_KEY = NotificationKey("why the text cannot be edited or used", is_persistent=True)
INCOMPLETE_TEXT_KEY = NotificationKey("the table was parsed from invalid text")
EDIT_UNDO_TEXT = "Edit text"


class ContestTextEditor(QWidget):
    """Keeps a text editor and the table of `document` in sync, formatting and parsing in background jobs."""

    def __init__(self, document: Document, jobs: PageJobQueues, messages: PageMessages) -> None:
        super().__init__()
        self._messages = messages
        self.document = document
        self.text_view = PlainTextView("Contest text")
        self.notifications = NotificationArea()
        self.text_edit = self.text_view.text_edit
        self.text_edit.setPlaceholderText("Type or paste contest text: the size on the first line, then the rows.")
        self._format_queue, self._parse_queue = (jobs.create_queue(cancellable=False) for _ in range(2))
        self._shown_table: TableData | None = None  # the table that the text represents
        self._parse_error: InputError | None = None
        self._pending_losses: list[str] = []  # what editing would discard; the text is read-only unless empty
        self._has_user_edits = self._discards_content = False
        self.setLayout(set_stretch(create_vbox(self.text_view, self.notifications, spacing=0), 0))
        self.setFocusProxy(self.text_view)
        self.text_edit.textChanged.connect(self._start_parse)
        self.text_edit.installEventFilter(self)
        self.document.changed.connect(self._on_table_changed)

    def finish_editing(self) -> None:
        """Block until the typed text has been parsed and applied to the document."""
        self._parse_queue.wait_for_jobs()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._messages.dismiss_notification(INCOMPLETE_TEXT_KEY)
        self._on_table_changed()
        self._update_suspend_reason()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        """Resume solving when the user switches to the Table tab, and warn if the text has a parse error."""
        if self.isHidden():
            self.finish_editing()
            self.document.set_suspend_reason("")
            if self._parse_error:
                self._messages.show_notification(
                    INCOMPLETE_TEXT_KEY, Severity.WARNING, f"The text is not finished. {self._parse_error.message}"
                )

    def _on_table_changed(self) -> None:
        """Regenerate the text if the change affects it. While the editor is hidden, only invalidate the text."""
        table = self.document.table
        if self._shown_table is not None and _has_same_text(self._shown_table, table):
            return
        self._parse_queue.cancel_jobs()
        self._shown_table = None
        self._parse_error = None
        self._messages.dismiss_notification(INCOMPLETE_TEXT_KEY)
        self._update_suspend_reason()
        if not self.isHidden():
            self.text_edit.setReadOnly(True)
            task = partial(_format_table_text, self.document.problem, table)
            self._format_queue.cancel_and_enqueue("Writing the text", task, partial(self._on_formatted, table))

    def _on_formatted(self, table: TableData, formatted: tuple[IndexedText, list[str]]) -> None:
        """Show the text of `table`, and unlock it unless it is too long or editing would discard content."""
        lines, self._pending_losses = formatted
        self._shown_table = table
        self._has_user_edits = False
        self._discards_content = False
        self._set_text(lines)
        if not lines.is_short:
            self.notifications.show_notification(
                TEXT_STATE_KEY, Severity.NOTE, "This text is too long to edit here. Edit its cells under Table."
            )
        elif self._pending_losses:
            text = f"Read only, since text cannot hold {format_list(self._pending_losses)}."
            self.notifications.show_notification(
                TEXT_STATE_KEY, Severity.NOTE, text, [NotificationAction("Edit anyway…", self._ask_to_unlock)]
            )
        else:
            self._unlock()

    def _set_text(self, lines: IndexedText) -> None:
        with QSignalBlocker(self.text_edit):
            self.text_view.set_lines(lines)
        self.text_edit.set_error_line(None)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Offer to unlock the text when the user types in it.

        The offer is a notification, because the next keystroke would answer a dialog.
        """
        is_typing = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.text().isalnum()
        if is_typing and self._pending_losses:
            self._ask_to_unlock()
        return False

    def _ask_to_unlock(self) -> None:
        question = (
            f"Text cannot hold {format_list(self._pending_losses)}. Edit it all the same, and drop that from the table?"
        )
        self.notifications.show_notification(
            TEXT_STATE_KEY,
            Severity.WARNING,
            question,
            [NotificationAction("Drop it and edit the text", self._accept_losses)],
        )

    def _accept_losses(self) -> None:
        """Unlock the text, allowing the first edit to discard what the format cannot represent."""
        self._unlock()
        self._discards_content = True
        self.text_edit.setFocus()

    def _unlock(self) -> None:
        self._pending_losses = []
        self.notifications.dismiss_notification(TEXT_STATE_KEY)
        self.text_edit.setReadOnly(False)

    def _start_parse(self) -> None:
        problem = self.document.problem
        text = self.text_edit.toPlainText()
        self._parse_queue.cancel_and_enqueue("Reading", lambda _: parse_typed_text(problem, text), self._on_parsed)

    def _on_parsed(self, parse_result: TypedTextResult) -> None:
        """Replace the table with the parsed one. Consecutive text edits merge into one undo step."""
        table = self.document.table
        settings = {**_get_retained_settings(self.document.problem, table), **parse_result.table.settings}
        self._shown_table = replace(parse_result.table, settings=settings, source_name=table.source_name)
        self._parse_error = parse_result.error
        if parse_result.error:
            self._update_suspend_reason()
        # Inside a BatchEdit, the replacement counts as an edit of the same table, which keeps its file.
        edit = BatchEdit([ReplaceTableEdit(self._shown_table)])
        if self._discards_content and not self._has_user_edits:
            self.document.overwrite_cells(EDIT_UNDO_TEXT, edit)
        else:
            self.document.apply_edit(EDIT_UNDO_TEXT, edit, merge_with_previous=self._has_user_edits)
        self._has_user_edits = True
        self._update_suspend_reason()
        self._show_parse_messages(parse_result)

    def _update_suspend_reason(self) -> None:
        """Suspend solving while the editor is shown and its text has a parse error; otherwise resume it."""
        error = None if self.isHidden() else self._parse_error
        location = f"line {error.line_number:,} of the text" if error and error.line_number else "the text"
        self.document.set_suspend_reason(f"Fix {location} to see the answer." if error else "")

    def _show_parse_messages(self, parse_result: TypedTextResult) -> None:
        """Show the parse error with its suggested actions, or else the diagnostics."""
        error = parse_result.error
        self.text_edit.set_error_line(error.line_number if error else None)
        self.notifications.dismiss_notification(TEXT_STATE_KEY)
        if error:
            actions = []
            if size_line := parse_result.corrected_size_line:
                replace_size_line = partial(self._replace_size_line, size_line)
                actions.append(NotificationAction(f"Change the size to “{size_line}”", replace_size_line))
            if error.line_number:
                actions.append(NotificationAction("Go to line", self.text_edit.go_to_error_line))
            self.notifications.show_notification(TEXT_STATE_KEY, Severity.WARNING, error.message, actions)
        elif diagnostics := parse_result.table.diagnostics:
            text = " ".join(diagnostic.text for diagnostic in diagnostics)
            self.notifications.show_notification(TEXT_STATE_KEY, Severity.NOTE, text)

    def _replace_size_line(self, size_line: str) -> None:
        """Replace the first non-blank line with `size_line`."""
        cursor = self.text_edit.document().find(QRegularExpression(r"\S.*"))
        cursor.insertText(size_line)


def _has_same_text(first: TableData, second: TableData) -> bool:
    """Return whether two tables are known to have the same text, comparing their cells and names by identity.

    Saving, or changing a table-wide setting, creates a new TableData but does not affect the text.
    """
    has_same_names = (
        first.row_names is second.row_names
        and first.column_names is second.column_names
        and first.metadata_columns is second.metadata_columns
    )
    return (
        first.cells is second.cells and has_same_names and first.get_column_settings() == second.get_column_settings()
    )


def _get_retained_settings(problem: Problem, table: TableData) -> SettingValues:
    """Return the settings that survive an edit of the text: all but those that refer to a column."""
    return (
        get_table_settings(problem, table) if table.get_column_settings() or table.metadata_columns else table.settings
    )


def _format_table_text(problem: Problem, table: TableData, progress: ProgressCallback) -> tuple[IndexedText, list[str]]:
    """Return the text of `table`, and a phrase for each item that editing the text would remove."""
    if table.is_empty:
        return IndexedText.from_bytes(b""), []
    table_without_retained_settings = table.with_settings(dict.fromkeys(_get_retained_settings(problem, table), ""))
    text = IndexedText.from_bytes(b"".join(export_editable_text(problem, table, progress)))
    return text, describe_export_losses(problem, table_without_retained_settings, "contest")
