"""Transfer of a page's settings, annotated blanks and backing document to a newer export that replaces its table."""

import os
from collections.abc import Callable

from engine.domain.settings_transfer import SettingsTransfer, has_transferable_state, transfer_settings
from engine.table.data import TableData
from engine.table.edits import BatchEdit, ReplaceTableEdit, TableEdit
from engine.utils.progress import ProgressCallback
from engine.utils.text import escape_surrogates, quote_text
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.document.document import BackingFile, Document, DocumentState, SetFile
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages
from gui.table.commands import MAX_SYNC_JOB_CELLS

TRANSFER_PROMPT_KEY = NotificationKey("prompt to transfer the previous settings", is_pinned_to_top=True)
TRANSFER_RESULT_KEY = NotificationKey("result of the settings transfer")
TRANSFER_LABEL = "Keep the settings"


class SettingsTransferController:
    """Prompts to copy the previous table's settings to an imported table, and applies them as one undo step."""

    def __init__(self, document: Document, jobs: PageJobQueues, messages: PageMessages) -> None:
        self._document = document
        self._messages = messages
        self._queue = jobs.create_queue(cancellable=False)
        self._previous_table = TableData()  # the latest table with transferable state, even if cleared since
        self._previous_file: BackingFile | None = None  # its file, unless the user has started a new table
        self._imported_file: BackingFile | None = None  # the file of the latest imported export
        self._table_before_transfer: TableData | None = None  # Undoing to this table shows the prompt again.
        self._document.state_displaced.connect(self._on_state_displaced)
        self._document.changed.connect(self._on_table_changed)
        self._messages.input_refused.connect(lambda: self._messages.dismiss_notification(TRANSFER_RESULT_KEY))

    def on_table_imported(self) -> None:
        """Prompt for a transfer to the imported table, unless it is a document, which has its own settings."""
        file = self._document.file
        self._imported_file = None if file.is_document else file
        self._table_before_transfer = None
        self._update_prompt()

    def _on_state_displaced(self, previous_state: DocumentState) -> None:
        """Record `previous_state` as the source of a transfer, and update the prompt.

        The update is needed at startup, when a double-clicked file may be imported before the autosaved table is
        restored.
        """
        if previous_state.file is self._document.file and not self._document.table.is_empty:
            return  # Only the cells were overwritten, and the settings are still there.
        # A table replaced while the prompt is open, as by a re-import, has only the settings of its file.
        if TRANSFER_PROMPT_KEY not in self._messages.active_notifications and not previous_state.table.is_empty:
            self._previous_file = previous_state.file
            if previous_state.file.is_document or has_transferable_state(previous_state.table):
                self._previous_table = previous_state.table
        if self._document.table.is_empty and previous_state.file is not self._document.file:
            self._previous_file = None
        self._update_prompt()

    def _on_table_changed(self) -> None:
        self._messages.dismiss_notification(TRANSFER_RESULT_KEY)
        is_pending = TRANSFER_PROMPT_KEY in self._messages.active_notifications or self._queue.is_busy
        self._queue.cancel_jobs()
        if self._document.file is self._imported_file and (
            is_pending or self._document.table is self._table_before_transfer
        ):
            self._update_prompt()
        elif self._document.file is self._previous_file:  # Redo repeated the transfer, or Undo restored the table.
            self._messages.dismiss_notification(TRANSFER_PROMPT_KEY)

    def _compute_transfer(self, callback: Callable[[SettingsTransfer | None], None]) -> None:
        """Pass the transfer to the current table to `callback`. Large tables are compared in a background job."""
        problem = self._document.problem
        old_table = self._previous_table
        new_table = self._document.table

        def compare_tables(progress: ProgressCallback) -> SettingsTransfer | None:
            return transfer_settings(problem, old_table, new_table)

        if self._document.file is not self._imported_file:
            self._queue.cancel_jobs()
            callback(None)
        elif max(old_table.cells.size, new_table.cells.size) <= MAX_SYNC_JOB_CELLS:
            self._queue.run_synchronously(compare_tables, callback)
        else:
            self._queue.cancel_and_enqueue("Comparing", compare_tables, callback)

    def _get_reusable_file(self, transfer: SettingsTransfer) -> BackingFile | None:
        """Return the previous document if the rows match, else None: Save must not overwrite another group's file."""
        file = self._previous_file
        is_reusable = file and file.is_document and transfer.has_same_rows and not self._document.file.is_document
        return file if is_reusable else None

    def _update_prompt(self) -> None:
        self._compute_transfer(self._show_prompt)

    def _show_prompt(self, transfer: SettingsTransfer | None) -> None:
        """Show the prompt for `transfer`, or dismiss it if the transfer would change nothing."""
        if not transfer or (transfer.table is self._document.table and not self._get_reusable_file(transfer)):
            self._messages.dismiss_notification(TRANSFER_PROMPT_KEY)
            return
        previous_name = (
            quote_text(self._previous_table.source_name) if self._previous_table.source_name else "the table before"
        )
        text = f"Keep the settings of {previous_name}, matched by heading? {transfer.change_summary}".strip()
        if (
            TRANSFER_PROMPT_KEY not in self._messages.active_notifications
            or self._messages.active_notifications[TRANSFER_PROMPT_KEY].text != text
        ):
            self._messages.show_notification(
                TRANSFER_PROMPT_KEY,
                Severity.WARNING,
                text,
                [NotificationAction(TRANSFER_LABEL, lambda: self._compute_transfer(self._apply_transfer))],
            )

    def _apply_transfer(self, transfer: SettingsTransfer | None) -> None:
        """Apply `transfer` as one undo step, and report what changed."""
        self._messages.dismiss_notification(TRANSFER_PROMPT_KEY)
        if not transfer:
            return
        original_table = self._document.table
        self._table_before_transfer = None
        edit: TableEdit = BatchEdit([ReplaceTableEdit(transfer.table)])  # A batch is not treated as a replacement.
        text = "Kept the settings."
        if file := self._get_reusable_file(transfer):
            edit = SetFile(file, edit)
            text += f" Save writes to {quote_text(escape_surrogates(os.path.basename(file.path)))}."
        self._document.apply_edit(TRANSFER_LABEL, edit)
        self._table_before_transfer = original_table
        self._messages.show_notification(
            TRANSFER_RESULT_KEY,
            Severity.WARNING if transfer.change_summary else Severity.PASSED,
            f"{text} {transfer.change_summary}".strip(),
        )
