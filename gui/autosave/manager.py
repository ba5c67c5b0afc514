"""Autosave of each page's table, and its restoration at the next start.

Invariant: an unsaved table is in the window's session directory, in the recovery store, or in both.
"""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from engine.table.data import TableData
from engine.utils.progress import ProgressCallback
from gui.autosave import storage
from gui.autosave.storage import RecoveryStore, SessionDirectory
from gui.common.jobs import JobQueue, JobRunner
from gui.common.notifications import NotificationKey, Severity
from gui.document.document import Document, DocumentState
from gui.document.messages import PageMessages

RESTORE_FAILED_KEY = NotificationKey("autosave record could not be restored")
AUTOSAVE_FAILED_KEY = NotificationKey("autosave failed")
BACKUP_CREATED_KEY = NotificationKey("previous table was backed up")
AUTOSAVE_DELAY_MS = 1000


class PageAutosaver:
    """Writes one page's state to the session directory, and the states that it replaces to the recovery store."""

    def __init__(
        self,
        document: Document,
        messages: PageMessages,
        session_directory: SessionDirectory,
        recovery_store: RecoveryStore,
        queue: JobQueue,
    ) -> None:
        self.problem = document.problem
        self._document = document
        self.messages = messages
        self._problem_key = self.problem.key
        self._session_directory = session_directory
        self._recovery_store = recovery_store
        self._queue = queue
        self.last_error: BaseException | None = None  # the error of the latest write, if it failed
        self._stored_state = DocumentState(TableData())  # the state in the session directory
        self._pending_backups: list[DocumentState] = []  # replaced states not yet in the recovery store
        self._pending_removals: list[TableData] = []  # restored or saved tables, to remove from the recovery store
        self._notified_paths: set[Path] = set()  # recovery entries that the backup notification refers to
        self._is_busy = True  # Writes are serialized, and none starts before the stored state is loaded.
        self._is_save_requested = False
        if session_directory.lock_error:
            self._report_error(session_directory.lock_error)
        self._document.changed.connect(partial(messages.dismiss_notification, BACKUP_CREATED_KEY))
        self._document.state_displaced.connect(self._on_state_displaced)
        self._document.table_written.connect(self._on_table_written)
        queue.enqueue("", lambda _: session_directory.load_state(self.problem), self._on_state_loaded)

    @property
    def is_table_at_risk(self) -> bool:
        """Whether quitting now would lose the table on the page."""
        return (
            bool(self.last_error) and self._document.has_unsaved_changes and not self._is_stored(self._document.state)
        )

    @property
    def has_unsaved_backups(self) -> bool:
        """Whether quitting now would lose a table that exists only in the undo history."""
        return any(backup.has_unsaved_changes for backup in self._pending_backups)

    def reset_page(self) -> None:
        """Empty the page and discard its undo history and pending backups."""
        self._document.reset_state()
        self._stored_state = DocumentState(TableData())
        self._pending_backups = []
        self._pending_removals = []
        self.last_error = None

    def _on_state_loaded(self, load_result: DocumentState | str | None) -> None:
        """Restore the loaded state, or show `load_result` as a warning if it is an error message."""
        if isinstance(load_result, DocumentState):
            self._stored_state = load_result.take_snapshot()
            self._document.restore_state(load_result)
        elif load_result:
            self.messages.show_notification(RESTORE_FAILED_KEY, Severity.WARNING, load_result)
        self._is_busy = False
        self.save_changes()

    def _on_state_displaced(self, previous: DocumentState) -> None:
        """Queue `previous` for the recovery store, and queue removal of the current table from it."""
        current_table = self._document.table
        self._pending_backups = [backup for backup in self._pending_backups if backup.table is not current_table]
        if previous.has_content:
            self._pending_backups.append(previous)
        self._pending_removals = [] if current_table.is_empty else [current_table]
        self.save_changes()

    def _on_table_written(self, table: TableData) -> None:
        self._pending_removals.append(table)
        self.save_changes()

    def _is_stored(self, state: DocumentState) -> bool:
        """Return whether the session directory already holds `state`."""
        return storage.is_stored_identically(state, self._stored_state) or (
            state.table.is_empty and self._stored_state.table.is_empty
        )

    def save_changes(self) -> None:
        """Enqueue a job that writes all pending changes. If a write is running, save again after it succeeds."""
        self._is_save_requested = self._is_busy
        if self._is_busy:
            return
        state = self._document.state.take_snapshot()
        is_stored = self._is_stored(state)
        if is_stored and not self._pending_backups and not self._pending_removals:
            return
        problem_key = self._problem_key
        session_directory = self._session_directory
        recovery_store = self._recovery_store
        backups = list(self._pending_backups)
        removals = self._pending_removals
        notified_paths = self._notified_paths
        snapshots = [backup.take_snapshot() for backup in backups]

        def write_changes(progress: ProgressCallback) -> tuple[set[Path], bool]:
            """Add the backups, write the session directory, and only then remove obsolete recovery entries.

            In this order, a crash or a full disk at any point loses no table. Return the paths of the added entries,
            and whether any entry in `notified_paths` still exists.
            """
            added_paths = set()
            for snapshot in snapshots:
                if _needs_backup(snapshot):
                    added_paths.add(recovery_store.add_state(problem_key, snapshot))
            if not is_stored:
                session_directory.save_state(problem_key, state)
            for table in removals:
                recovery_store.remove_table(problem_key, table)
            return set(filter(Path.exists, added_paths)), any(map(Path.exists, notified_paths))

        self._is_busy = True
        self._pending_removals = []
        self._queue.enqueue("", write_changes, partial(self._on_write_finished, state, backups), self._on_write_failed)

    def _on_write_finished(
        self, state: DocumentState, backups: list[DocumentState], outcome: tuple[set[Path], bool]
    ) -> None:
        """Record that `state` and `backups` are on disk, and update the notifications."""
        messages = self.messages
        (added_paths, is_notification_valid) = outcome
        self._stored_state = state
        self._is_busy = False
        self.last_error = None
        self._pending_backups = [backup for backup in self._pending_backups if backup not in backups]
        messages.dismiss_notification(AUTOSAVE_FAILED_KEY)
        if added_paths:
            self._notified_paths = added_paths
            messages.show_notification(
                BACKUP_CREATED_KEY, Severity.NOTE, "File → Recover unsaved work has your old table."
            )
        elif not is_notification_valid:
            messages.dismiss_notification(BACKUP_CREATED_KEY)
        if self._is_save_requested:
            self.save_changes()

    def _on_write_failed(self, error: BaseException) -> None:
        self._is_busy = False
        self._report_error(error)

    def _report_error(self, error: BaseException) -> None:
        self.last_error = error
        text = f"Save your work yourself: Gridproof cannot keep it for next time. {error}"
        self.messages.show_notification(AUTOSAVE_FAILED_KEY, Severity.WARNING, text)


def _needs_backup(state: DocumentState) -> bool:
    """Return whether `state` exists in no file. Its file is checked again, since it may just have been deleted."""
    return state.has_unsaved_changes or (
        bool(state.file.path) and not state.file.fingerprint.matches_file(state.file.path)
    )


class AutosaveManager(QObject):
    """Owns a window's session directory and schedules the autosave of all its pages."""

    def __init__(self, parent: QObject, data_directory: Path, runner: JobRunner) -> None:
        super().__init__(parent)
        self.data_directory = data_directory
        self.autosavers: list[PageAutosaver] = []
        self.queue = JobQueue(runner, lambda error: self.autosavers[0].messages.show_error(error))
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_DELAY_MS)
        self._timer.timeout.connect(self.save_changes)
        self.session_directory = storage.acquire_session_directory(data_directory)
        self.recovery_store = RecoveryStore(data_directory / storage.RECOVERY_DIRECTORY_NAME)

    def has_tables(self) -> bool:
        """Return whether this window's session directory holds a table for any page."""
        return bool(self.session_directory.get_last_write_time())

    def attach_page(self, document: Document, messages: PageMessages) -> None:
        """Restore the stored state of `document`, and autosave it after every change."""
        self.autosavers.append(
            PageAutosaver(document, messages, self.session_directory, self.recovery_store, self.queue)
        )
        for signal in (
            document.changed,
            document.question_changed,
            document.file_state_changed,
        ):
            signal.connect(self._schedule_save)

    def _schedule_save(self) -> None:
        if not self._timer.isActive():  # Restarting the timer would postpone the save during continuous typing.
            self._timer.start()

    def save_changes(self) -> None:
        """Enqueue a write for every page that has pending changes."""
        for autosaver in self.autosavers:
            autosaver.save_changes()

    def flush_changes(self) -> list[PageAutosaver]:
        """Write all pending changes and wait. Return the autosavers of pages that would lose work on quitting."""
        self.queue.wait_for_jobs()
        self.save_changes()
        self.queue.wait_for_jobs()
        return [
            autosaver for autosaver in self.autosavers if autosaver.is_table_at_risk or autosaver.has_unsaved_backups
        ]

    def clear_all_data(self) -> None:
        """Empty every page, and delete the stored tables, the recovery store and the log."""
        self.queue.wait_for_jobs()
        for autosaver in self.autosavers:
            autosaver.reset_page()
            autosaver.messages.dismiss_notification(AUTOSAVE_FAILED_KEY)
        self.queue.enqueue(
            "", lambda _: storage.clear_session_data(self.data_directory, self.session_directory), lambda _: None
        )
        self.clear_recovery_store()

    def clear_recovery_store(self) -> None:
        """Enqueue the deletion of all recovery entries."""
        self.queue.enqueue(
            "",
            lambda _: self.recovery_store.delete_all_entries(),
            partial(_dismiss_backup_notifications, self.autosavers),
        )

    def shut_down(self) -> None:
        """Stop autosaving and unlock the session directory."""
        self._timer.stop()
        self.queue.shut_down()
        self.session_directory.release_lock()


def _dismiss_backup_notifications(autosavers: list[PageAutosaver], _: None) -> None:
    for autosaver in autosavers:
        autosaver.messages.dismiss_notification(BACKUP_CREATED_KEY)
