"""Live validation messages: invalid cells, and rows or columns that may not be data."""

from functools import partial

import numpy as np

from engine.table import cell_input
from engine.table.cells import BLANK_CODE
from engine.table.data import COLUMNS, ROWS
from engine.utils.text import capitalize_first, format_count
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.document.messages import PageMessages
from gui.table.commands import TableCommands

INVALID_CELLS_KEY = NotificationKey("the next cell to fix", is_persistent=True)
SUSPECTED_NON_DATA_KEY = NotificationKey("a row or column that may not be meant as data")


class ValidationNotifier:
    """Updates the validation notifications whenever the table changes, is solved or the cursor moves."""

    def __init__(self, commands: TableCommands, messages: PageMessages) -> None:
        self._commands = commands
        self._document = commands.document
        self._messages = messages
        self._document.changed.connect(self._on_table_changed)
        self._document.solve_finished.connect(self._update_invalid_cell_notification)
        commands.view.selectionModel().currentChanged.connect(lambda: self._update_invalid_cell_notification())

    def _on_table_changed(self) -> None:
        self._messages.dismiss_notification(SUSPECTED_NON_DATA_KEY)
        table = self._document.table
        if self._commands.view.is_growable and not (self._document.suspend_reason or cell_input.has_only_names(table)):
            self._warn_about_size_line()
            self._warn_about_empty_rows_and_columns()
        self._update_invalid_cell_notification()

    def _update_invalid_cell_notification(self) -> None:
        """Describe the first invalid cell from the cursor on, unless another message takes precedence."""
        schema = self._document.problem.schema
        table = self._document.table
        invalid_count = self._document.invalid_cell_count
        row, column = self._commands.view.get_cursor_cell()
        has_other_message = (
            SUSPECTED_NON_DATA_KEY in self._messages.active_notifications or self._document.suspend_reason
        )
        position = None
        if invalid_count and not has_other_message:
            position = schema.find_next_invalid_cell(table, (row, column - 1))
        if not position:
            self._messages.dismiss_notification(INVALID_CELLS_KEY)
        elif self._commands.view.is_growable and cell_input.has_only_names(table):
            text = f"Words above or left of the first {schema.value_noun} become headings and names."
            self._messages.show_notification(INVALID_CELLS_KEY, Severity.NOTE, text)
        else:
            text = schema.describe_invalid_cell(table, *position)
            if invalid_count > 1:
                text += f" {format_count(invalid_count, 'cell')} to fix in all."
            label = "Next" if position == (row, column) and invalid_count > 1 else "Go to cell"
            severity = Severity.ERROR if table.cells.get_text(*position) else Severity.WARNING
            action = NotificationAction(label, self._commands.go_to_next_invalid_cell)
            self._messages.show_notification(INVALID_CELLS_KEY, severity, text, [action])

    def _warn_about_size_line(self) -> None:
        if cell_input.has_size_line_row(
            self._document.table, self._document.problem.schema.contest_format.format_size_line
        ):
            text = "The first row looks like the table's size, which is not needed here."
            self._offer_removal(text, ROWS, 0)

    def _warn_about_empty_rows_and_columns(self) -> None:
        problem = self._document.problem
        table = self._document.table
        if problem.schema.blank_meaning is None or table.cells.decimal_places.min() > BLANK_CODE:
            return
        for axis in (COLUMNS, ROWS):
            if len(empty_indices := np.flatnonzero(cell_input.get_unused_mask(table, axis))):
                name = capitalize_first(problem.schema.get_display_name(table, axis, int(empty_indices[0])))
                self._offer_removal(f"{name} is empty but still counts.", axis, int(empty_indices[0]))

    def _offer_removal(self, text: str, axis: int, index: int) -> None:
        """Show the warning `text` with a button that deletes the row or column at `index`."""
        remove = partial(self._commands.delete_along_axis, axis, [range(index, index + 1)])
        self._messages.show_notification(
            SUSPECTED_NON_DATA_KEY, Severity.WARNING, text, [NotificationAction("Remove it", remove)]
        )
