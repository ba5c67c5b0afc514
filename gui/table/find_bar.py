"""The Find and Replace bar above the table."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.table.edits import TableEdit
from engine.table.search import NAME_INDEX, MatchPosition, SearchMatches, SearchQuery, find_matches, replace_matches
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, format_list, quote_text
from gui.common.jobs import JobQueue
from gui.common.widgets import (
    NoWheelComboBox,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
    set_properties,
    set_stretch,
)
from gui.table.commands import TableCommands
from gui.table.editor import ENTER_KEYS

# Label: (search the cells, search the names)
SEARCH_SCOPES = {"Everywhere": (True, True), "Cells": (True, False), "Names": (False, True)}


class FindBar(QWidget):
    """Searches the cells and names of the table in a background job, and replaces matches."""

    def __init__(self, commands: TableCommands, queue: JobQueue) -> None:
        super().__init__()
        self._commands = commands
        self._document = commands.document
        self._view = commands.view
        self._queue = queue
        self._current_match: MatchPosition | None = None  # unlike the cursor, it can be in a header
        self.query_edit = set_properties(QLineEdit(), placeholderText="Find", accessibleName="Find")
        self.query_edit.setToolTip("A number finds that value, and text finds part of a name. Empty finds blank cells.")
        self.replacement_edit = set_properties(
            QLineEdit(), placeholderText="Replace with", accessibleName="Replace with"
        )
        self.scope_combo = set_properties(NoWheelComboBox(), accessibleName="Where to look")
        self.scope_combo.addItems(list(SEARCH_SCOPES))
        self.status_label = create_label(wrap=True)
        previous_button, next_button, close_button = (
            set_properties(
                create_button(symbol, action, variant="link", tooltip=f"{name} ({key})"), accessibleName=name
            )
            for symbol, action, name, key in (
                ("‹", partial(self.go_to_match, -1), "Previous match", "Shift+F3"),
                ("›", partial(self.go_to_match, 1), "Next match", "F3"),
                ("×", self.close_bar, "Close the search", "Esc"),
            )
        )
        replace_button = create_button("Replace", self.replace_current)
        replace_all_button = create_button("Replace all", self.replace_all)
        self._replace_frame = create_frame(
            create_hbox(self.replacement_edit, replace_button, replace_all_button, spacing=4)
        )
        self._show_replace_button = create_button("Replace…", partial(self.open_bar, show_replace=True), variant="link")
        search_row = create_hbox(
            self.query_edit, self.scope_combo, previous_button, next_button, close_button, spacing=2
        )
        status_row = set_stretch(create_hbox(self.status_label, self._show_replace_button), 0)
        self.setLayout(create_vbox(search_row, self._replace_frame, status_row, margin=5, spacing=3))
        self.setTabOrder(self.query_edit, self.replacement_edit)
        self.setTabOrder(self.replacement_edit, replace_button)
        self.setTabOrder(replace_button, replace_all_button)
        self.query_edit.textEdited.connect(self._on_query_changed)
        self.scope_combo.activated.connect(self._on_query_changed)
        self._document.changed.connect(self._on_table_changed)
        self._view.selectionModel().currentChanged.connect(self._clear_current_match)
        self.hide()

    def open_bar(self, *, show_replace: bool) -> None:
        """Show the bar and focus the query. `show_replace` also shows the replacement controls."""
        self._view.reveal_requested.emit()
        self.show()
        self.query_edit.setFocus()
        self.query_edit.selectAll()
        self._replace_frame.setVisible(show_replace)
        self._show_replace_button.setVisible(not show_replace)

    def close_bar(self) -> None:
        """Cancel any search, hide the bar and return the focus to the table."""
        self._queue.cancel_jobs()
        self._view.setFocus()
        self.hide()

    def _clear_current_match(self) -> None:
        self._current_match = None

    def _on_table_changed(self) -> None:
        self._queue.cancel_jobs()
        self._current_match = None
        self.status_label.clear()
        if self._document.table.is_empty and self.isVisible():
            self.close_bar()

    @property
    def _query(self) -> SearchQuery:
        return SearchQuery(self.query_edit.text().strip(), *SEARCH_SCOPES[self.scope_combo.currentText()])

    def _run_search(self, on_matches: Callable[[SearchMatches], None]) -> None:
        """Find all matches of the current query and pass them to `on_matches`."""
        self._view.finish_editing()
        self._commands.run_job(
            self._queue, "Searching", partial(find_matches, self._document.table, self._query), on_matches
        )

    def _on_query_changed(self) -> None:
        self._queue.cancel_jobs()
        self.status_label.clear()
        if self._query.text:
            self.go_to_match(0)

    def go_to_match(self, direction: int) -> None:
        """Select the next (`direction` 1) or previous (-1) match, or the first from the cursor on (0)."""
        if self.isHidden():
            self.open_bar(show_replace=False)
        self._run_search(partial(self._select_match, direction))

    def _select_match(self, direction: int, matches: SearchMatches) -> None:
        if not matches.total_count:
            self._show_no_matches()
            return
        row, column = self._view.get_cursor_cell()
        if self._current_match:
            start = self._current_match
        elif direction:
            start = row, column
        else:
            # A new search starts at the name of the current row, or at the column names if that is the first row.
            start = row or NAME_INDEX, NAME_INDEX
        (row, column), match_number = matches.find_next(start, direction)
        row_count, column_count = self._document.table.shape
        self._view.go_to_cell(row, column)
        self._view.select_range(
            range(row_count) if row == NAME_INDEX else range(row, row + 1),
            range(column_count) if column == NAME_INDEX else range(column, column + 1),
        )
        self._current_match = row, column
        if NAME_INDEX in self._current_match:
            suffix = ", in a name"
        elif self._query.text:
            suffix = ""
        else:
            suffix = " blank cells"
        self.status_label.setText(f"{match_number:,} of {matches.total_count:,}{suffix}")

    def _show_no_matches(self) -> None:
        text, in_cells, in_names = self._query
        scope_phrase = format_list(["cell"] * in_cells + ["name"] * in_names, conjunction="or")
        empty_query_message = "No cell is blank." if in_cells else "Type a name to find."
        self.status_label.setText(f"No {scope_phrase} matches {quote_text(text)}." if text else empty_query_message)

    def replace_current(self) -> None:
        """Replace the current match and select the next. If there is no current match, only select one."""

        def replace_or_select(matches: SearchMatches) -> None:
            position = self._current_match
            if position and matches.has_match_at(position):
                self._replace_matches(matches.restrict_to(position), partial(self._go_to_match_after, position))
            else:
                self._select_match(0, matches)

        self._run_search(replace_or_select)

    def _go_to_match_after(self, position: MatchPosition) -> None:
        self._current_match = position
        self.go_to_match(1)

    def replace_all(self) -> None:
        """Replace every match in one undo step."""
        self._run_search(
            lambda matches: self._replace_matches(matches) if matches.total_count else self._show_no_matches()
        )

    def _replace_matches(self, matches: SearchMatches, on_replaced: Callable[[], None] = lambda: None) -> None:
        table = self._document.table
        parse_cell = self._document.problem.schema.cell_parser.parse_typed_cell
        query = self._query
        replacement = self.replacement_edit.text()
        counts = (matches.cell_count, "cell"), (matches.total_count - matches.cell_count, "name")

        def task(progress: ProgressCallback) -> TableEdit:
            return replace_matches(table, query, matches, replacement, parse_cell, progress)

        def on_success(edit: TableEdit) -> None:
            self._document.apply_edit("Replace", edit)
            self._commands.show_undo_notification(
                f"Replaced in {format_list([format_count(*count) for count in counts if count[0]])}."
            )
            for line_edit in (self.query_edit, self.replacement_edit):
                line_edit.setModified(False)  # so that Ctrl+Z undoes the replacement, not the typing
            on_replaced()

        self._commands.run_job(self._queue, "Replacing", task, on_success)

    @override
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Escape:
                self.close_bar()
                return True
            if event.key() in ENTER_KEYS:
                if self.replacement_edit.hasFocus():
                    self.replace_current()
                else:
                    self.go_to_match(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
                return True
        return super().event(event)
