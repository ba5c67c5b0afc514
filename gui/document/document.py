"""The state of one page: its table, backing file, undo history, selected question and latest result."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.domain.problem import Problem, Question
from engine.domain.result import SolveResult, solve_table
from engine.table.cells import TEXT_CODE, Cells
from engine.table.data import Diagnostic, TableData
from engine.table.edits import ReplaceTableEdit, SettingsEdit, TableEdit
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import escape_surrogates, format_count
from gui.common.jobs import ErrorCallback, JobQueue
from gui.document.fingerprint import FileFingerprint
from gui.document.undo import UndoHistory

MAX_AUTO_SOLVE_SECONDS = 2  # After a slower solve, edits no longer start a solve automatically.


@dataclass(eq=False)
class BackingFile:
    """The file that a table was read from or saved to.

    Each table that a page has held has its own instance, so undoing a replacement also restores the previous file.
    """

    path: str = ""
    fingerprint: FileFingerprint = field(default_factory=FileFingerprint)  # a document digest or a checksum
    table: TableData | None = None  # the file's content, if known
    question: Question | None = None  # stored only in a Gridproof document
    is_unchanged: bool = True  # whether the file matched `fingerprint` at the last check

    @property
    def is_document(self) -> bool:
        return self.question is not None

    def has_same_content(self, table: TableData, question: Question | None) -> bool:
        """Return whether the file is known to hold `table` and, if it stores a question, `question`."""
        saved_table = self.table
        return (
            saved_table is not None
            and self.is_unchanged
            and self.question in (None, question)
            and (saved_table.row_names, saved_table.column_names, saved_table.metadata_columns)
            == (table.row_names, table.column_names, table.metadata_columns)
            and saved_table.settings == table.settings
            and _are_cells_equal(saved_table.cells, table.cells)
        )


def count_filled_cells(table: TableData) -> int:
    """Return the number of cells of `table` that are not blank."""
    return int(np.count_nonzero(table.cells.is_filled))


def _are_cells_equal(first: Cells, second: Cells) -> bool:
    """Compare by value: undo yields equal cells in a new object, possibly with different string indices."""
    if first is second:
        return True
    if not np.array_equal(first.decimal_places, second.decimal_places):
        return False
    if not first.strings:
        return np.array_equal(first.digits, second.digits)
    is_text = first.decimal_places <= TEXT_CODE
    are_numbers_equal = bool(((first.digits == second.digits) | is_text).all())
    return are_numbers_equal and first[is_text].to_texts() == second[is_text].to_texts()


@dataclass(frozen=True, eq=False)
class DocumentState:
    """A table with its file and optionally its question. As an edit, it replaces the document's state."""

    table: TableData
    file: BackingFile = field(default_factory=BackingFile)
    question: Question | None = None

    @property
    def has_unsaved_changes(self) -> bool:
        return not (self.table.is_empty or self.file.has_same_content(self.table, self.question))

    @property
    def has_content(self) -> bool:
        return bool(self.table.row_names or self.table.column_names or count_filled_cells(self.table))

    @property
    def nbytes(self) -> int:
        saved_table = self.file.table
        return self.table.nbytes + (
            saved_table.nbytes if saved_table and saved_table.cells is not self.table.cells else 0
        )

    def take_snapshot(self) -> DocumentState:
        """Return a copy that later changes to `file` do not affect."""
        return replace(self, file=replace(self.file))

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        """Return this state's table, and the edit that restores `table`."""
        return self.table, ReplaceTableEdit(table)


@dataclass(frozen=True, eq=False)
class SetFile:
    """An edit that applies `change` and makes `file` the backing file, in one undo step."""

    file: BackingFile
    change: TableEdit

    @property
    def nbytes(self) -> int:
        return self.change.nbytes

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        """Return the edited table and the inverse of `change`. `Document` switches the file."""
        return self.change.apply(table)


class Document(QObject):
    """Applies undoable edits to a page's table, solves it in the background and signals every change."""

    about_to_reshape = Signal()  # emitted before the table's shape changes
    changed = Signal()
    replaced = Signal()  # emitted after `changed` if the whole table was replaced
    state_displaced = Signal(object)  # emitted last, with the DocumentState that was replaced or cleared
    question_changed = Signal()
    solve_finished = Signal()
    file_state_changed = Signal()  # the backing file was written, or was modified externally
    table_written = Signal(object)  # the TableData that was saved, which may no longer be the current one

    def __init__(self, parent: QObject, problem: Problem, solve_queue: JobQueue, on_error: ErrorCallback) -> None:
        super().__init__(parent)
        self.problem = problem
        self.solve_queue = solve_queue
        self._on_error = on_error
        self.question = problem.questions[0]
        self.table = TableData()
        self.file = BackingFile()
        self.invalid_cell_count = 0
        self.last_result: SolveResult | None = None
        self.solve_error: InputError | None = None  # the solver's rejection of the current table
        self.suspend_reason = ""  # why solving is suspended; empty if it is not
        self.solve_seconds = 0.0
        self.is_unedited = True  # The table has had no edit that could change an answer.
        self.history = UndoHistory(self, self._apply_and_notify)
        self._auto_solve = True

    @property
    def current_result(self) -> SolveResult | None:
        """The latest result, or None if the table has changed since or solving is suspended."""
        if self.last_result and self.last_result.table is self.table and not self.suspend_reason:
            return self.last_result
        return None

    @property
    def question_text(self) -> str:
        return self.problem.substitute_nouns(self.question.prompt, self.table)

    @property
    def blocking_message(self) -> str:
        """The message that says what the user must fix before solving; empty if nothing blocks it."""
        if self.suspend_reason:
            return self.suspend_reason
        if self.invalid_cell_count:
            return f"Fix {format_count(self.invalid_cell_count, 'cell')} to see the answer."
        return ""

    @property
    def state(self) -> DocumentState:
        return DocumentState(self.table, self.file, self.question)

    @property
    def has_unsaved_changes(self) -> bool:
        return self.state.has_unsaved_changes

    def apply_edit(self, undo_text: str, edit: TableEdit, *, merge_with_previous: bool = False) -> None:
        """Apply `edit` as an undo step named `undo_text`. See `UndoHistory.apply_change` for merging."""
        self.history.apply_change(undo_text, edit, merge_with_previous)

    def overwrite_cells(self, undo_text: str, edit: TableEdit) -> None:
        """Apply an `edit` that overwrites every cell, and emit `state_displaced` with the previous state."""
        previous_state = self.state
        self.apply_edit(undo_text, edit)
        self.state_displaced.emit(previous_state)

    def load_table(
        self, undo_text: str, table: TableData, diagnostics: Sequence[Diagnostic] = (), file: BackingFile | None = None
    ) -> None:
        """Replace the table and its backing file in one undo step, and attach `diagnostics` to the table."""
        file = file or BackingFile()
        self.apply_edit(undo_text, DocumentState(replace(table, diagnostics=tuple(diagnostics)), file, file.question))

    def mark_saved(self, file: BackingFile, saved_file: BackingFile) -> None:
        """Record a completed save by copying `saved_file` into `file`, the backing file when the save began."""
        file.path = saved_file.path
        file.fingerprint = saved_file.fingerprint
        file.table = saved_file.table
        file.question = saved_file.question
        file.is_unchanged = True
        if (renamed_table := self._with_source_name(self.table)) is not self.table:
            if result := self.current_result:  # The source name does not affect the result.
                result.table = renamed_table
            self.table = renamed_table
            if self.solve_queue.is_busy:
                self.start_solve()
        self.file_state_changed.emit()
        self.table_written.emit(saved_file.table)

    def set_file_unchanged(self, is_unchanged: bool) -> None:
        """Record whether the backing file still matches its fingerprint."""
        if is_unchanged != self.file.is_unchanged:
            self.file.is_unchanged = is_unchanged
            self.file_state_changed.emit()

    def _with_source_name(self, table: TableData) -> TableData:
        """Return `table` with the backing file's base name, if any, as its source name."""
        name = escape_surrogates(os.path.basename(self.file.path))
        return replace(table, source_name=name) if name not in ("", table.source_name) else table

    def set_question(self, question: Question) -> None:
        """Select `question`, discard the previous result and start solving."""
        if question is not self.question:
            self.solve_queue.cancel_jobs()
            self.question = question
            self.last_result = None
            self.solve_error = None
            self._auto_solve = True
            self.start_solve()
            self.question_changed.emit()

    def set_suspend_reason(self, reason: str) -> None:
        """Suspend solving while the table only approximates the text being typed. An empty `reason` resumes it."""
        if reason != self.suspend_reason:
            self.suspend_reason = reason
            self.solve_queue.cancel_jobs()
            if self._auto_solve and not self.current_result:
                self.start_solve()
            self.solve_finished.emit()

    def restore_state(self, state: DocumentState) -> None:
        """Restart the undo history from the autosaved `state`. A table loaded meanwhile becomes the first step."""
        newer_state = DocumentState(self.table, self.file, self.file.question)
        self.history.clear_history()
        self._apply_to_state(state)
        if not newer_state.table.is_empty:
            self.apply_edit("Replace table", newer_state)

    def reset_state(self) -> None:
        """Empty the document and clear its undo history."""
        self._apply_to_state(DocumentState(TableData()))
        self.history.clear_history()

    def _apply_and_notify(self, edit: TableEdit) -> TableEdit:
        """Apply `edit` and return its inverse. Every edit, undo and redo calls this, so no replacement is missed."""
        if isinstance(edit, ReplaceTableEdit):
            edit = DocumentState(edit.table)
        previous_state = self.state
        inverse_edit = self._apply_to_state(edit)
        if isinstance(edit, DocumentState) or _is_full_clear(previous_state.table, self.table):
            self.state_displaced.emit(previous_state)
        return inverse_edit

    def _apply_to_state(self, edit: TableEdit) -> TableEdit:
        """Update the table, file and question, restart solving and emit the change signals. Return the inverse edit."""
        table, inverse_edit = edit.apply(self.table)
        if (result := self.current_result) and not self.solve_queue.is_busy and self._preserves_result(edit):
            self.table = table
            result.table = table
            self.changed.emit()
            return inverse_edit
        question = None
        if isinstance(edit, DocumentState):
            inverse_edit = DocumentState(self.table, self.file, edit.question and self.question)
            self.file = edit.file
            question = edit.question
        elif isinstance(edit, SetFile):
            inverse_edit = SetFile(self.file, inverse_edit)
            self.file = edit.file
        table = self._with_source_name(table)
        self.solve_queue.cancel_jobs()
        if table.shape != self.table.shape:
            self.about_to_reshape.emit()
        self.table = table
        self.invalid_cell_count = self.problem.schema.count_invalid_cells(table)
        self.solve_error = None
        is_replacement = isinstance(edit, DocumentState)
        self.is_unedited = is_replacement
        if is_replacement:
            self.last_result = None
            self._auto_solve = True
        if self._auto_solve:
            self.start_solve()
        self.changed.emit()
        if is_replacement:
            self.replaced.emit()
        if question:
            self.set_question(question)
        return inverse_edit

    def _preserves_result(self, edit: TableEdit) -> bool:
        """Return whether `edit` changes only settings that do not affect the result."""
        preserving_keys = {
            setting.key for setting in self.problem.get_settings(self.question) if setting.preserves_result
        }
        return isinstance(edit, SettingsEdit) and bool(edit.settings) and preserving_keys.issuperset(edit.settings)

    def start_solve(self) -> None:
        """Solve the table in the background, unless it is empty, has invalid cells or solving is suspended."""
        problem = self.problem
        table = self.table
        question = self.question
        if table.is_empty or self.invalid_cell_count or self.suspend_reason:
            return

        def run_solver(progress: ProgressCallback) -> tuple[SolveResult, float]:
            start_time = time.perf_counter()
            result = solve_table(problem, table, question, progress)
            seconds = time.perf_counter() - start_time
            result.explainer.prepare_chart_data()
            return result, seconds

        self.solve_queue.cancel_and_enqueue("Solving", run_solver, self._on_solve_succeeded, self._on_solve_failed)

    def cancel_solve(self) -> None:
        """Cancel a running solve, and stop solving automatically after edits."""
        if self.solve_queue.is_busy:
            self._auto_solve = False
            self.solve_queue.cancel_jobs()
            self.solve_finished.emit()

    def _on_solve_succeeded(self, timed_result: tuple[SolveResult, float]) -> None:
        self.last_result, self.solve_seconds = timed_result
        self._auto_solve = self.solve_seconds < MAX_AUTO_SOLVE_SECONDS
        self.solve_finished.emit()

    def _on_solve_failed(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            self.solve_error = error
        else:
            self._on_error(error)
        self.solve_finished.emit()


def _is_full_clear(before: TableData, after: TableData) -> bool:
    """Return whether exactly one of `before` and `after` is blank, and the other has several filled cells."""
    min_count, max_count = sorted((count_filled_cells(before), count_filled_cells(after)))
    return min_count == 0 and max_count > 1
