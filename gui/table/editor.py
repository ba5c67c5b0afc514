"""In-place editing of cells and headers, with spreadsheet-style cursor movement."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QEvent, QObject, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from engine.domain.setting_scope import keep_table_settings
from engine.table import cell_input, edits
from engine.table.cells import Cells
from engine.table.data import COLUMNS, ROWS, normalize_name
from gui.common.grid_view import EDIT_ROLE, ORIENTATIONS, GridView, SelectionRange
from gui.table.metadata_cells import MetadataEditController
from gui.table.model import TableDataModel

QtKey = Qt.Key
QtModifier = Qt.KeyboardModifier
ARROW_KEY_OFFSETS: dict[int, tuple[int, int]] = {
    QtKey.Key_Up: (-1, 0),
    QtKey.Key_Down: (1, 0),
    QtKey.Key_Left: (0, -1),
    QtKey.Key_Right: (0, 1),
}
ENTER_KEYS = QtKey.Key_Return, QtKey.Key_Enter
TAB_KEYS = QtKey.Key_Tab, QtKey.Key_Backtab
HEADER_INDEX = -1  # as a row index, the column header; as a column index, the row header
MIN_NAME_EDITOR_CHARACTERS = 16
EDIT_UNDO_TEXT = "Edit cell"


class CellEditor(QLineEdit):
    """The line edit that overlays a cell or header section.

    Enter, Tab, Up and Down commit the text. Left and Right do too, unless it was opened with `append`.
    """

    committed = Signal(object, str, object)  # model position, text, and the committing QKeyEvent or None

    def __init__(self, view: GridView) -> None:
        super().__init__(view, frame=False)
        self._view = view
        self.position: tuple[int, int] | None = None  # model position; None while closed
        self._commits_on_horizontal_arrows = True
        self.textChanged.connect(self.update_position)
        self.hide()

    def begin_edit(self, row: int, column: int, *, append: bool = False, placeholder: str = "") -> None:
        """Open the editor at the model position (`row`, `column`), either of which may be HEADER_INDEX.

        The existing text is selected, so that typing replaces it. With `append`, the caret is put after it instead.
        """
        model = self._view.model()
        if HEADER_INDEX in (row, column):
            axis = COLUMNS if row == HEADER_INDEX else ROWS
            text = model.headerData((row, column)[axis], ORIENTATIONS[axis], EDIT_ROLE)
        else:
            text = model.index(row, column).data(EDIT_ROLE)
        self.position = row, column
        self._commits_on_horizontal_arrows = not append
        self.setAccessibleName("Name" if HEADER_INDEX in self.position else "Cell")
        self.setPlaceholderText(placeholder)
        self.setText(text)
        self.update_position()
        self.show()
        self.raise_()
        self.setFocus()
        if not append:
            self.selectAll()

    def update_position(self) -> None:
        """Move the editor over its cell, and widen it to the right to fit its text."""
        if self.position is None:
            return
        row, column = self.position
        row_header, column_header = self._view.headers
        viewport_rect = self._view.viewport().geometry()
        metrics = self.fontMetrics()
        rect = QRect(0, 0, viewport_rect.left(), viewport_rect.top())
        if column != HEADER_INDEX:
            rect.moveLeft(viewport_rect.left() + column_header.sectionViewportPosition(column))
            rect.setWidth(column_header.sectionSize(column))
        if row != HEADER_INDEX:
            rect.moveTop(viewport_rect.top() + row_header.sectionViewportPosition(row))
            rect.setHeight(row_header.sectionSize(row))
        min_width = MIN_NAME_EDITOR_CHARACTERS * metrics.averageCharWidth() if HEADER_INDEX in self.position else 0
        preferred_width = max(min_width, metrics.horizontalAdvance(self.text() + "MM"))
        rect.setWidth(max(rect.width(), min(preferred_width, self._view.width() - rect.left())))
        self.setGeometry(rect)

    @override
    def event(self, event: QEvent) -> bool:
        """Handle the commit and cancel keys here, because Tab and the Esc shortcut never reach `keyPressEvent`."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return super().event(event)
        key = event.key()
        is_commit_key = key in (*ENTER_KEYS, *TAB_KEYS, QtKey.Key_Up, QtKey.Key_Down) or (
            key in ARROW_KEY_OFFSETS and self._commits_on_horizontal_arrows
        )
        if not (is_commit_key or key == QtKey.Key_Escape) or event.modifiers() & QtModifier.ControlModifier:
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            if is_commit_key:
                self.commit_edit(event)
            else:
                self.cancel_edit()
        return True

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self.commit_edit()

    def commit_edit(self, key_event: QKeyEvent | None = None) -> None:
        """Close the editor and emit `committed`, if it is open."""
        if position := self.position:
            self.cancel_edit()
            self.committed.emit(position, self.text(), key_event)

    def cancel_edit(self) -> None:
        """Close the editor without emitting `committed`."""
        if self.position:
            self.position = None
            if self.window().focusWidget() is self:
                self._view.setFocus()
            self.hide()


class CellEditController(QObject):
    """Applies typed text to a table of fixed shape, and moves the cursor.

    Positions are model positions, which include the metadata cells, unless a method says otherwise.
    """

    min_cursor_index = 0  # on both axes
    input_rejected = Signal(object)  # an InputError
    input_adjusted = Signal(str)  # a message about text that was not stored in the edited cell

    def __init__(self, view: GridView, model: TableDataModel, set_cursor: Callable[[int, int], None]) -> None:
        super().__init__(view)
        self.document = model.document
        self._view = view
        self._model = model
        self._set_cursor = set_cursor
        self.metadata_controller = MetadataEditController(self.document, model, self.input_rejected.emit)
        self.editor = CellEditor(view)
        self.editor.committed.connect(self._on_committed)
        self.tab_start_column: int | None = None  # the column to which Enter returns
        self.document.changed.connect(self.editor.cancel_edit)

    def _apply_edit(self, undo_text: str, edit: edits.TableEdit) -> None:
        """Apply `edit`, keeping the table settings even if it removes the last cell or creates the first."""
        self.document.apply_edit(undo_text, keep_table_settings(self.document.problem, self.document.table, edit))

    def open_editor(self, row: int, column: int, *, append: bool = False) -> None:
        """Commit any open edit, move the cursor to (`row`, `column`) and open the editor there."""
        self.editor.commit_edit()
        current_index = self._view.currentIndex()
        table_row, _ = self._model.to_table_position(row, column)
        if column == HEADER_INDEX and table_row < 0:  # A setting row cannot be renamed.
            self._set_cursor(row, self._model.metadata_cells.shape[COLUMNS])
            return
        cursor_row = current_index.row() if row == HEADER_INDEX else row
        cursor_column = current_index.column() if column == HEADER_INDEX else column
        self._set_cursor(cursor_row, cursor_column)
        axis = COLUMNS if row == HEADER_INDEX else ROWS
        placeholder = ""
        if HEADER_INDEX in (row, column):
            placeholder = self._model.headerData((row, column)[axis], ORIENTATIONS[axis])
        if placeholder.startswith("+"):  # the label of the placeholder row or column
            placeholder = self.document.problem.schema.get_noun(self.document.table, axis).capitalize()
        self.editor.begin_edit(row, column, append=append, placeholder=placeholder)

    def _on_committed(self, position: tuple[int, int], text: str, key_event: QKeyEvent | None) -> None:
        """Store `text` as a name or as values, then move the cursor according to `key_event`."""
        row, column = position
        columns = range(column, column + 1)
        table_position = self._model.to_table_position(row, column)
        parse_cell = self.document.problem.schema.cell_parser.parse_typed_cell
        is_new_row = column == HEADER_INDEX and table_position[ROWS] == self.document.table.shape[ROWS]
        if is_new_row and cell_input.parse_typed_row(text, parse_cell).size > 1:
            # The text is a row name followed by its values.
            row, columns = self.enter_text(row, self._model.metadata_cells.shape[COLUMNS], text)
        elif HEADER_INDEX in position:
            axis = COLUMNS if row == HEADER_INDEX else ROWS
            self._set_name(axis, table_position[axis], normalize_name(text))
        else:
            row, columns = self.enter_text(row, column, text)
        if key_event:
            self.move_cursor(key_event, row, columns)

    def _set_name(self, axis: int, index: int, name: str) -> None:
        """Rename the row or column at the table `index`. A negative `index` is a metadata column."""
        table = self.document.table
        if index < 0:
            self.metadata_controller.rename_column(index, name)
        elif name != (table.get_explicit_name(axis, index) if index < table.shape[axis] else ""):
            self._apply_edit("Rename", cell_input.build_rename_edit(table, axis, index, name))

    def enter_text(self, row: int, column: int, text: str) -> tuple[int, range]:
        """Enter `text` at (`row`, `column`), and return the row and the columns that received it."""
        table_row, table_column = self._model.to_table_position(row, column)
        stripped_text = text.strip()
        if table_row == self.document.table.shape[ROWS] and table_column < 0 and stripped_text:
            self.document.apply_edit("Add row", edits.build_insert_edit(self.document.table, ROWS, table_row, 1))
        if table_row < 0 or table_column < 0:
            cell_count = self.metadata_controller.enter_text(table_row, table_column, stripped_text)
            return row, range(column, column + cell_count)
        if stripped_text == self._model.index(row, column).data():
            return row, range(column, column + 1)
        if not stripped_text:
            self.clear_cells([(range(table_row, table_row + 1), range(table_column, table_column + 1))])
            return row, range(column, column + 1)
        table_row, table_columns = self._write_cells(table_row, table_column, text)
        row_offset, column_offset = self._model.metadata_cells.shape
        first_column, last_column = (
            HEADER_INDEX if index < 0 else column_offset + index for index in (table_columns[0], table_columns[-1])
        )
        return row_offset + table_row, range(first_column, last_column + 1)

    def _write_cells(self, row: int, column: int, text: str) -> tuple[int, range]:
        """Write the values in `text` from (`row`, `column`) on, and return the row and columns written.

        The arguments and the result are table positions.
        """
        typed_cells = cell_input.parse_typed_row(text, self.document.problem.schema.cell_parser.parse_typed_cell)
        if column + typed_cells.size > self.document.table.shape[COLUMNS]:
            # The values do not fit, so the whole text becomes one invalid cell.
            typed_cells = Cells.from_items([text]).reshape(1, 1)
        self.document.apply_edit(EDIT_UNDO_TEXT, edits.FillEdit(row, column, typed_cells))
        return row, range(column, column + typed_cells.size)

    def clear_cells(self, ranges: list[SelectionRange], undo_text: str = "Clear cells") -> None:
        """Blank the cells in `ranges`, which are table positions."""
        self.document.apply_edit(undo_text, edits.build_fill_edit(ranges, Cells.create_blank(1, 1)))

    def move_cursor(self, event: QKeyEvent, row: int, columns: range) -> None:
        """Move the cursor out of `columns` of `row`, according to the Tab, Enter or arrow key of `event`."""
        key = event.key()
        is_backward = bool(event.modifiers() & QtModifier.ShiftModifier)
        tab_start_column = self.tab_start_column
        self.tab_start_column = None
        if key in TAB_KEYS:
            self._move_by_tab(row, columns, is_backward or key == QtKey.Key_Backtab, tab_start_column)
        elif key in ENTER_KEYS:
            target_row = row - 1 if is_backward else row + 1
            self._move_to(target_row, columns.start if tab_start_column is None else tab_start_column)
        else:
            row_offset, column_offset = ARROW_KEY_OFFSETS[key]
            self._move_to(row + row_offset, (columns[-1] if column_offset > 0 else columns.start) + column_offset)

    def _move_by_tab(self, row: int, columns: range, is_backward: bool, tab_start_column: int | None) -> None:
        """Move to the previous or next column. After the last column, wrap to the start of the next row."""
        start = columns.start if tab_start_column is None else tab_start_column
        if is_backward:
            self._move_to(row, columns.start - 1)
        elif self.document.table.is_empty and row != HEADER_INDEX and columns.start != HEADER_INDEX:
            self._move_to(HEADER_INDEX, 0)  # as in a spreadsheet, Tab in the empty corner leads to the headers
            self.tab_start_column = HEADER_INDEX
        elif columns.stop < self._view.model().columnCount():
            self._move_to(row, columns.stop)
            self.tab_start_column = start
        else:
            self._move_to(row + 1, min(0, start))

    def _move_to(self, row: int, column: int) -> None:
        """Move the cursor to (`row`, `column`), clamped to the model. In a header, open the editor."""
        model = self._view.model()
        row = min(max(self.min_cursor_index, row), model.rowCount() - 1)
        column = min(max(self.min_cursor_index, column), model.columnCount() - 1)
        if row == column == HEADER_INDEX:
            self._set_cursor(0, 0)
        elif HEADER_INDEX in (row, column):
            self.open_editor(row, column)
        else:
            self._set_cursor(row, column)


class GrowableEditController(CellEditController):
    """The controller for a table that grows as the user types, and whose headers the cursor can enter."""

    min_cursor_index = HEADER_INDEX

    @override
    def _write_cells(self, row: int, column: int, text: str) -> tuple[int, range]:
        table = self.document.table
        expected_value_count = table.shape[COLUMNS] if column == 0 and table.row_names else 0
        parse_cell = self.document.problem.schema.cell_parser.parse_typed_cell
        typed_cells = cell_input.parse_typed_row(text, parse_cell, expected_value_count)
        entry_result = cell_input.enter_cells(table, row, column, typed_cells)
        self._apply_edit(EDIT_UNDO_TEXT, entry_result.edit)
        if entry_result.message:
            self.input_adjusted.emit(entry_result.message)
        if self.tab_start_column is not None:  # The first column may have become the row names.
            self.tab_start_column += entry_result.columns.start - column
        if not self._has_redundant_size_line():
            return entry_result.row, entry_result.columns
        self.document.apply_edit("Remove the size line", edits.build_delete_edit(self.document.table, ROWS, [range(1)]))
        self.input_adjusted.emit("The size line is not needed here.")
        return entry_result.row - 1, entry_result.columns

    def _has_redundant_size_line(self) -> bool:
        """Return whether the first row is a size line that cannot be data, and the last row is complete."""
        table = self.document.table
        if not cell_input.has_size_line_row(table, self.document.problem.schema.contest_format.format_size_line):
            return False
        return bool(table.cells.decimal_places[0].min() < 0 <= table.cells.decimal_places[-1].min())

    @override
    def clear_cells(self, ranges: list[SelectionRange], undo_text: str = "Clear cells") -> None:
        self._apply_edit(undo_text, cell_input.build_clear_edit(self.document.table, ranges))
