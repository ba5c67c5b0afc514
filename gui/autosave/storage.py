"""On-disk storage of autosaved tables in the user's data directory.

Each open window locks one numbered session directory, so two windows never write the same file. Unsaved tables that
were replaced go to the recovery store, which all windows share and which never evicts an entry.
"""

import contextlib
import hashlib
import io
import itertools
import json
import shutil
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLockFile

from engine.domain.problem import Problem
from engine.export.autosave_format import AutosaveRecord, UnreadableAutosaveError, deserialize_record, serialize_record
from engine.table.cells import TEXT_CODE
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.files import write_atomically
from engine.utils.text import format_list, truncate_text
from gui.common.startup_error import LOG_FILE_NAME
from gui.document.document import BackingFile, DocumentState
from gui.document.fingerprint import FileFingerprint

SETTINGS_FILE_NAME = "settings.ini"
RECOVERY_DIRECTORY_NAME = "unsaved"
# A lock file that is empty or names another host has no process ID to check, so only its age can make it stale. Age
# never frees a running window's lock: QLockFile removes a stale file only if no process holds the operating system's
# lock on it. The delay covers the time between creating the file and taking that lock.
STALE_LOCK_MS = 1000
MAX_LABEL_ROW_NAMES = 2  # row names in the label of a table that has no file


def _serialize_state(state: DocumentState, *, is_unsaved: bool) -> Iterator[bytes]:
    question_key = state.question.key if state.question else ""
    record = AutosaveRecord(state.table, question_key, state.file.path, state.file.fingerprint.text, is_unsaved)
    return serialize_record(record)


def _deserialize_state(data: bytes, problem: Problem) -> DocumentState:
    record = deserialize_record(data, problem)
    question = problem.find_question(record.question_key) or problem.questions[0]
    fingerprint = FileFingerprint.parse(record.fingerprint)
    saved_table = None if record.is_unsaved else record.table
    file = BackingFile(record.path, fingerprint, saved_table, question if fingerprint.is_document else None)
    return DocumentState(record.table, file, question)


def is_stored_identically(first: DocumentState, second: DocumentState) -> bool:
    """Return whether both states serialize to the same record."""
    return (
        first.table is second.table
        and first.question is second.question
        and first.file.path == second.file.path
        and first.file.fingerprint.text == second.file.fingerprint.text
        and first.has_unsaved_changes == second.has_unsaved_changes
    )


class SessionDirectory:
    """A lockable directory with one autosave record for each page of a window."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path / "in-use.lock"))
        self._lock.setStaleLockTime(STALE_LOCK_MS)
        self._protected_keys: set[str] = set()  # problem keys whose unreadable record could not be renamed
        self.lock_error: OSError | None = None  # why locking failed; the directory is then read-only
        self._known_write_time = self.get_last_write_time()

    def try_acquire_lock(self) -> bool:
        """Lock the directory and delete its incomplete writes. Return False if another window holds the lock.

        Raises OSError if the directory cannot be written to.
        """
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._lock.tryLock(0):
            for partial_file in self.path.glob(".gridproof-*.part"):
                partial_file.unlink(missing_ok=True)
            return True
        if self._lock.error() != QLockFile.LockError.LockFailedError:
            raise OSError(f"The disk is full, or {self.path} cannot be written to.")
        return False

    def _retry_lock(self) -> None:
        """Retry a failed lock, as disk space may be free again. Raise OSError if another window used the directory."""
        if not self.try_acquire_lock() or self.get_last_write_time() != self._known_write_time:
            self.release_lock()
            raise OSError(f"Another window has taken over {self.path}.")
        self.lock_error = None

    def release_lock(self) -> None:
        """Unlock the directory, if this object holds its lock."""
        self._lock.unlock()

    def get_last_write_time(self) -> float:
        """Return the modification time of the newest record, or 0 if there is none."""
        try:
            return max((path.stat().st_mtime for path in self.path.glob("*.zip")), default=0)
        except OSError:
            return 0

    def load_state(self, problem: Problem) -> DocumentState | str | None:
        """Return the stored state of `problem`, None if there is none, or a message for the user if it is unreadable.

        An unreadable record is renamed, so that it is never overwritten.
        """
        problem_key = problem.key
        path = self.path / f"{problem_key}.zip"
        try:
            return _deserialize_state(path.read_bytes(), problem)
        except FileNotFoundError, NotADirectoryError:
            return None
        except (UnreadableAutosaveError, OSError, MemoryError) as error:
            reason = str(error) if isinstance(error, UnreadableAutosaveError) else "could not be read"
        names = (f"{problem_key}.zip.set-aside-{time.strftime('%Y-%m-%d')}-{number}" for number in itertools.count(1))
        renamed_path = next(self.path / name for name in names if not (self.path / name).exists())
        try:
            path.rename(renamed_path)
        except OSError:
            self._protected_keys.add(problem_key)
            return (
                f"Your table from last time {reason}. It stays in {path}, so save any new work on this page yourself."
            )
        return f"Your table from last time {reason}. Its file is now {renamed_path}."

    def save_state(self, problem_key: str, state: DocumentState) -> None:
        """Write the record of `problem_key` atomically, or delete it if the table of `state` is empty."""
        path = self.path / f"{problem_key}.zip"
        if problem_key in self._protected_keys:
            raise OSError(f"{path} must not be overwritten.")
        if self.lock_error:
            self._retry_lock()
        if state.table.is_empty:
            path.unlink(missing_ok=True)
        else:
            write_atomically(str(path), _serialize_state(state, is_unsaved=state.has_unsaved_changes))

    def delete_records(self) -> None:
        """Delete all records, including renamed unreadable ones."""
        for path in self.path.glob("*.zip*"):
            path.unlink()
        self._known_write_time = 0


def _list_session_directories(data_directory: Path) -> list[SessionDirectory]:
    """Return the existing session directories, most recently written first."""
    return sorted(
        (SessionDirectory(path) for path in data_directory.glob("tables/*") if path.is_dir()),
        key=SessionDirectory.get_last_write_time,
        reverse=True,
    )


def acquire_session_directory(data_directory: Path) -> SessionDirectory:
    """Lock and return the most recently written session directory that is free, or else a new one."""
    new_sessions = (SessionDirectory(data_directory / "tables" / str(number)) for number in itertools.count(1))
    candidates = itertools.chain(_list_session_directories(data_directory), new_sessions)
    return next(filter(_try_acquire_or_mark_read_only, candidates))


def _try_acquire_or_mark_read_only(session: SessionDirectory) -> bool:
    """Return False only if another window holds the lock. Store any other failure in `session.lock_error`."""
    try:
        return session.try_acquire_lock()
    except OSError as error:
        session.lock_error = error
        return True


def has_orphaned_tables(data_directory: Path) -> bool:
    """Return whether a closed window left tables in an unlocked session directory."""
    for session in _list_session_directories(data_directory):
        with contextlib.suppress(OSError):
            if session.get_last_write_time() and session.try_acquire_lock():
                session.release_lock()
                return True
    return False


def clear_session_data(data_directory: Path, current_session: SessionDirectory) -> None:
    """Delete the records of all session directories except those of other open windows, and truncate the log."""
    current_session.delete_records()
    for session in _list_session_directories(data_directory):
        if session.try_acquire_lock():
            session.delete_records()
            session.release_lock()
            shutil.rmtree(session.path, ignore_errors=True)
    if (log_path := data_directory / LOG_FILE_NAME).exists():
        log_path.write_bytes(b"")  # Truncate instead of deleting, since the file may be open.


class RecoveryEntry(NamedTuple):
    """The metadata of one table in the recovery store."""

    path: Path
    problem_key: str
    name: str
    shape: tuple[int, int]
    modified_time: float
    nbytes: int

    def load_state(self, problem: Problem) -> DocumentState:
        """Read the entry's state. Raise InputError if its file is missing or unreadable."""
        try:
            state = _deserialize_state(self.path.read_bytes(), problem)
        except FileNotFoundError:
            raise InputError(
                "That table has already been brought back.",
                code="recovery-entry-missing",
                fields={"path": str(self.path)},
            ) from None
        except (UnreadableAutosaveError, OSError) as error:
            reason = str(error) if isinstance(error, UnreadableAutosaveError) else "could not be read"
            raise InputError(
                f"That table {reason}. It stays in {self.path}.",
                code="recovery-entry-unreadable",
                fields={"path": str(self.path)},
            ) from None
        # A migration changes the digest by which `RecoveryStore.remove_table` finds the file.
        with contextlib.suppress(OSError):
            self.path.replace(RecoveryStore(self.path.parent).get_path(problem.key, state.table))
        return state


class RecoveryStore:
    """A directory of unsaved tables that were replaced. File names derive from content, so there are no duplicates."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def get_path(self, problem_key: str, table: TableData) -> Path:
        """Return the path of the entry for `table`, whether or not it exists."""
        return self.directory / f"{_format_file_prefix(problem_key, table)}-{_compute_table_digest(table)}.zip"

    def add_state(self, problem_key: str, state: DocumentState) -> Path:
        """Write `state` as a recovery entry and return its path."""
        table = state.table
        path = self.get_path(problem_key, table)
        buffer = io.BytesIO(b"".join(_serialize_state(state, is_unsaved=True)))
        # The metadata goes in the zip comment, so that `list_entries` need not read any table.
        metadata = {"problem": problem_key, "name": _format_table_label(table), "shape": table.shape}
        with zipfile.ZipFile(buffer, "a") as archive:
            archive.comment = json.dumps(metadata).encode()
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(str(path), [buffer.getvalue()])
        return path

    def remove_table(self, problem_key: str, table: TableData) -> None:
        """Delete the entry for `table`, if there is one."""
        # Compute the digest only if an entry has the same problem and shape.
        if any(self.directory.glob(f"{_format_file_prefix(problem_key, table)}-*")):
            with contextlib.suppress(OSError):  # A redundant entry is harmless.
                self.get_path(problem_key, table).unlink()

    def list_entries(self) -> list[RecoveryEntry]:
        """Return the readable entries, newest first."""
        entries = filter(None, map(_read_recovery_entry, self.directory.glob("*.zip")))
        return sorted(entries, key=lambda entry: entry.modified_time, reverse=True)

    def delete_all_entries(self) -> None:
        """Delete every file in the store, including unreadable ones."""
        for path in self.directory.glob("*"):
            path.unlink(missing_ok=True)


def _read_recovery_entry(path: Path) -> RecoveryEntry | None:
    """Parse the zip comment of `path`. Return None if it is missing or invalid."""
    try:
        with zipfile.ZipFile(path) as archive:
            metadata = json.loads(archive.comment)
        (row_count, column_count) = map(int, metadata["shape"])
        status = path.stat()
        return RecoveryEntry(
            path,
            str(metadata["problem"]),
            str(metadata["name"]),
            (row_count, column_count),
            status.st_mtime,
            status.st_size,
        )
    except OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile:
        return None


def _format_table_label(table: TableData) -> str:
    """Return the table's source name, or else its first row names, or else "Untitled"."""
    names = [truncate_text(name, 20) for name in table.row_names[:MAX_LABEL_ROW_NAMES] if name]
    return table.source_name or (format_list(names, total_count=len(table.row_names)) if names else "Untitled")


def _format_file_prefix(problem_key: str, table: TableData) -> str:
    row_count, column_count = table.shape
    return f"{problem_key}-{row_count}x{column_count}"


def _compute_table_digest(table: TableData) -> str:
    """Hash the content of `table`, independently of its integer width and of the order of its string pool."""
    cells = table.cells.copy_compact()
    digits = cells.digits.astype(np.int64, order="C")
    is_text = cells.decimal_places <= TEXT_CODE
    sorted_strings = sorted(set(cells.strings))
    ranks = {string: rank for rank, string in enumerate(sorted_strings)}
    digits[is_text] = np.array([ranks[string] for string in cells.strings], np.int64)[digits[is_text]]
    texts = [
        sorted_strings,
        table.row_names,
        table.column_names,
        sorted(table.settings.items()),
        *table.metadata_columns,
    ]
    digest = hashlib.sha256(json.dumps(texts).encode())
    digest.update(digits.data)
    digest.update(cells.decimal_places.tobytes())
    return digest.hexdigest()[:32]
