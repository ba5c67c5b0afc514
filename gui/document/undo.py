"""Undo and redo, capped by the memory that the steps hold."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.table.edits import TableEdit

MAX_HISTORY_BYTES = 256 << 20
COMMAND_OVERHEAD_BYTES = 1024  # so that tiny steps are capped too


class _ChangeCommand(QUndoCommand):
    """An undo step. It holds the edit that toggles the step: applying it yields the edit for the opposite direction."""

    def __init__(self, text: str, edit: TableEdit, apply_edit: Callable[[TableEdit], TableEdit]) -> None:
        super().__init__(text)
        self.edit = edit
        self._apply_edit = apply_edit
        self._is_pushed = False

    @override
    def undo(self) -> None:
        self.edit = self._apply_edit(self.edit)

    @override
    def redo(self) -> None:
        if self._is_pushed:
            self.edit = self._apply_edit(self.edit)
        self._is_pushed = True  # QUndoStack.push calls redo, but the edit is already applied by then.


class UndoHistory(QUndoStack):
    """An undo stack limited to MAX_HISTORY_BYTES. `apply_edit` applies an edit and returns its inverse."""

    def __init__(self, parent: QObject, apply_edit: Callable[[TableEdit], TableEdit]) -> None:
        super().__init__(parent)
        self._apply_edit = apply_edit
        self._steps: list[_ChangeCommand] = []

    @property
    def nbytes(self) -> int:
        return sum(step.edit.nbytes + COMMAND_OVERHEAD_BYTES for step in self._steps)

    def apply_change(self, text: str, edit: TableEdit, merge_with_previous: bool = False) -> None:
        """Apply `edit` and push an undo step named `text`.

        With `merge_with_previous`, no step is pushed if the latest one has the same `text`. The edit must then set the
        same values as that step, so that one inverse undoes both.
        """
        inverse_edit = self._apply_edit(edit)
        if merge_with_previous and self.index() == self.count() and self.undoText() == text:
            return
        del self._steps[self.index() :]
        self._push_step(text, inverse_edit)
        if self.nbytes > MAX_HISTORY_BYTES:
            self._evict_oldest_steps()

    def clear_history(self) -> None:
        """Remove all undo and redo steps."""
        self._steps.clear()
        self.clear()

    def _push_step(self, text: str, inverse_edit: TableEdit) -> None:
        self._steps.append(_ChangeCommand(text, inverse_edit, self._apply_edit))
        self.push(self._steps[-1])

    def _evict_oldest_steps(self) -> None:
        """Rebuild the stack from its newest steps, since a QUndoStack cannot drop its oldest ones."""
        retained_steps = list[tuple[str, TableEdit]]()
        total_bytes = 0
        for step in reversed(self._steps):
            total_bytes += step.edit.nbytes + COMMAND_OVERHEAD_BYTES
            if retained_steps and total_bytes > MAX_HISTORY_BYTES * 3 // 4:
                break
            retained_steps.append((step.text(), step.edit))
        self.clear_history()
        for text, inverse_edit in reversed(retained_steps):
            self._push_step(text, inverse_edit)
