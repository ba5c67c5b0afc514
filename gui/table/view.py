"""The editable table view, with spreadsheet-style keyboard and mouse handling."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget

from engine.domain.explanation import HighlightProvider
from engine.domain.settings import PerColumnSetting
from engine.table import edits
from engine.table.data import COLUMNS, ROWS
from gui.common.grid_view import ALIGN_LEFT, DISPLAY_ROLE, ORIENTATIONS, GridView, SelectionRange
from gui.common.theme import THEME
from gui.document.document import Document
from gui.table.delegate import CellDelegate, draw_placeholder_grid
from gui.table.editor import (
    ARROW_KEY_OFFSETS,
    ENTER_KEYS,
    HEADER_INDEX,
    TAB_KEYS,
    CellEditController,
    GrowableEditController,
    QtKey,
    QtModifier,
)
from gui.table.metadata_cells import paint_metadata_cell
from gui.table.model import TableDataModel

HANDLE_HALF_WIDTH = 3  # pixels on either side of the edge
MIN_HEADER_WIDTH = 24
MIN_VIEWPORT_WIDTH = 80
DEFAULT_COLUMN_WIDTH = 64  # pixels; used as long as all columns fit in the view
RESERVED_HEADER_WIDTH = 120
MAX_COLUMN_WIDTH = 190
MAX_AUTO_WIDENED_COLUMNS = 40  # per edit


class RowHeaderResizeHandle(QWidget):
    """An invisible handle on the right edge of the row header, which the user drags to resize it."""

    def __init__(self, view: GridView) -> None:
        super().__init__(view)
        self._view = view
        self._row_header = view.headers[ROWS]
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setToolTip("Drag to widen the names, or double-click to fit them")
        self._row_header.geometriesChanged.connect(self.update_position)
        self.hide()

    def update_position(self) -> None:
        """Move the handle onto the edge of the row header."""
        self.setGeometry(
            self._view.viewport().x() - HANDLE_HALF_WIDTH,
            0,
            2 * HANDLE_HALF_WIDTH,
            self._view.viewport().geometry().bottom(),
        )
        self.raise_()

    def _set_header_width(self, width: int) -> None:
        self._row_header.user_width = max(MIN_HEADER_WIDTH, min(width, self._view.width() - MIN_VIEWPORT_WIDTH))
        self._view.updateGeometries()

    def fit_to_names(self) -> None:
        """Fit the width of the row header to the visible row names."""
        model = self._view.model()
        names = [
            model.headerData(row, ORIENTATIONS[ROWS], DISPLAY_ROLE)
            for row, _, _ in self._row_header.get_visible_sections()
        ]
        self._set_header_width(self._view.measure_width(names, self._view.width()))

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_header_width(self.mapToParent(event.position().toPoint()).x())

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit_to_names()


class EditableTableView(GridView):
    """The view of a document's table.

    Methods take and return table positions unless they say otherwise; TableDataModel defines both kinds of position.
    """

    min_visible_rows = 6
    typed_in_empty_table = Signal()  # only if the table has no placeholder cell to type in
    reveal_requested = Signal()  # asks the container to show this view, which another widget may be covering

    def __init__(self, document: Document, delegate_class: type[CellDelegate], *, can_grow: bool) -> None:
        super().__init__(f"Table of {document.problem.schema.value_noun}s")
        self.document = document
        self.explanation: HighlightProvider | None = None
        self._delegate_class = delegate_class
        self._delegate = delegate_class(document.problem, document.table)
        self.is_growable = can_grow
        self._saved_cursor = (0, 0)
        self._saved_vertical_scroll = 0
        self._saved_horizontal_scroll = 0
        self._fitted_key: object = None
        self._was_shown = False
        self._clicked_header: tuple[int, int] | None = None  # receives typed text until the selection changes
        self.table_model = TableDataModel(document, can_grow=can_grow)
        self.table_model.about_to_reshape.connect(self._save_view_state)
        self.setModel(self.table_model)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        controller_class = GrowableEditController if can_grow else CellEditController
        self.edit_controller = controller_class(self, self.table_model, self._set_cursor_position)
        for axis, header in enumerate(self.headers):
            header.sectionClicked.connect(partial(self._on_header_clicked, axis))
            header.sectionDoubleClicked.connect(partial(self._edit_header, axis))
        for scroll_bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            scroll_bar.valueChanged.connect(self.edit_controller.editor.update_position)
        self.selectionModel().selectionChanged.connect(self._clear_clicked_header)
        self.resize_handle = RowHeaderResizeHandle(self)
        document.changed.connect(self._on_table_changed)
        document.replaced.connect(self._on_table_replaced)
        self._on_table_changed()

    @override
    def get_alignment(self, column: int) -> int:
        return ALIGN_LEFT if column < self.table_model.metadata_cells.shape[COLUMNS] else self._delegate.alignment

    @override
    def create_cell_painter(self, painter: QPainter) -> Callable[[QRect, int, int], None]:
        if self._delegate.colors is not THEME.colors:
            self._delegate.apply_theme()
        return partial(self._paint_cell, painter)

    def _paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        table_position = self.table_model.to_table_position(row, column)
        if min(table_position) < 0:
            paint_metadata_cell(
                painter, self.table_model.metadata_cells, self._delegate.alignment, rect, *table_position
            )
        else:
            self._delegate.paint_cell(painter, self.explanation, rect, *table_position)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_growable:
            draw_placeholder_grid(self)
        super().paintEvent(event)

    def set_highlight(self, explanation: HighlightProvider | None) -> None:
        """Highlight the cells that `explanation` refers to. None removes the highlight."""
        self.explanation = explanation
        self.update_viewports()

    def _save_view_state(self) -> None:
        """Save the cursor and scroll positions, which a model reset discards."""
        self._saved_cursor = self.table_model.to_table_position(*self.get_cursor_position())
        self._saved_vertical_scroll = self.verticalScrollBar().value()
        self._saved_horizontal_scroll = self.horizontalScrollBar().value()

    def _on_table_changed(self) -> None:
        table = self.document.table
        self.resize_handle.setVisible(not table.is_empty)
        self._delegate = self._delegate_class(self.document.problem, table)
        if not self.document.current_result:
            self.explanation = None
        self._update_layout()

    def _update_layout(self) -> None:
        """Refit the columns if the shape or the names changed, and restore the view state after a model reset."""
        table = self.document.table
        fit_key = table.shape, self.table_model.metadata_cells.shape, id(table.row_names), id(table.column_names)
        if fit_key != self._fitted_key:
            self._fit_to_content()
        self._fitted_key = fit_key
        if not self.currentIndex().isValid():
            self.verticalScrollBar().setValue(self._saved_vertical_scroll)
            self.horizontalScrollBar().setValue(self._saved_horizontal_scroll)
            self.go_to_cell(*self._saved_cursor)
        else:
            # The values that were just entered must not be elided.
            for rows, columns in self.get_selected_ranges()[:1]:
                self._widen_columns(rows.start, range(columns.start, columns.start + MAX_AUTO_WIDENED_COLUMNS))
        self.update_viewports()

    def _widen_columns(self, row: int, columns: range) -> None:
        """Widen each of the model `columns` that is too narrow for its text in the model `row`."""
        for column in columns[: self.table_model.columnCount() - columns.start]:
            required_width = self.measure_width([self.table_model.index(row, column).data()], MAX_COLUMN_WIDTH)
            if required_width > self.columnWidth(column):
                self.setColumnWidth(column, required_width)

    def _fit_to_content(self) -> None:
        model = self.model()
        available_width = min(
            DEFAULT_COLUMN_WIDTH, (self.width() - RESERVED_HEADER_WIDTH) // max(1, model.columnCount())
        )
        min_width = max(available_width, self._delegate.min_column_width)
        self.fit_columns(
            (model.rowCount(), model.columnCount()), lambda row, column: model.index(row, column).data(), min_width
        )

    def _on_table_replaced(self) -> None:
        self.headers[ROWS].user_width = 0
        self._fit_to_content()
        self.go_to_cell(0, 0)

    def get_cursor_position(self) -> tuple[int, int]:
        """Return the model position of the cursor, which may be a metadata or placeholder cell."""
        return max(0, self.currentIndex().row()), max(0, self.currentIndex().column())

    def get_cursor_cell(self) -> tuple[int, int]:
        """Return the table position of the data cell that is nearest to the cursor."""
        return self._clamp_to_table(*self.table_model.to_table_position(*self.get_cursor_position()))

    def _clamp_to_table(self, row: int, column: int) -> tuple[int, int]:
        rows, columns = self.document.table.shape
        return max(0, min(row, rows - 1)), max(0, min(column, columns - 1))

    def go_to_cell(self, row: int, column: int) -> None:
        """Move the cursor to (`row`, `column`), select that cell and scroll to it."""
        row_offset, column_offset = self.table_model.metadata_cells.shape
        self._set_cursor_position(row_offset + row, column_offset + column)

    def _set_cursor_position(self, row: int, column: int) -> None:
        """Move the cursor to the model position (`row`, `column`), clamped to the model."""
        model = self.model()
        index = model.index(max(0, min(row, model.rowCount() - 1)), max(0, min(column, model.columnCount() - 1)))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(index)

    def select_range(self, rows: range, columns: range) -> None:
        """Select the block of `rows` and `columns` without moving the cursor."""
        corners = (
            self.table_model.to_model_index(rows[0], columns[0]),
            self.table_model.to_model_index(rows[-1], columns[-1]),
        )
        self.selectionModel().select(QItemSelection(*corners), QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _get_selected_table_ranges(self) -> list[SelectionRange]:
        """Return the selection, or else the cursor cell, including metadata and placeholder cells."""
        row, column = self.get_cursor_position()
        row_offset, column_offset = self.table_model.metadata_cells.shape
        ranges = self.get_selected_ranges() or [(range(row, row + 1), range(column, column + 1))]
        return [(_shift_range(rows, row_offset), _shift_range(columns, column_offset)) for rows, columns in ranges]

    def get_selected_data_ranges(self) -> list[SelectionRange]:
        """Return the selected ranges, clipped to the data cells."""
        height, width = self.document.table.shape
        clamped_ranges = [
            (_clamp_range(rows, height), _clamp_range(columns, width))
            for rows, columns in self._get_selected_table_ranges()
        ]
        return [(rows, columns) for rows, columns in clamped_ranges if rows and columns]

    def get_selected_metadata_ranges(self) -> list[SelectionRange]:
        """Return the selected ranges if they contain only metadata cells, otherwise []."""
        ranges = self._get_selected_table_ranges()
        return ranges if all(rows.stop <= 0 or columns.stop <= 0 for rows, columns in ranges) else []

    def get_paste_origin(self) -> tuple[int, int]:
        """Return the top left position of the selection, where a pasted block starts."""
        return min((max(0, rows.start), max(0, columns.start)) for rows, columns in self._get_selected_table_ranges())

    def get_selected_spans(self, axis: int) -> list[range]:
        """Return the selected data rows or columns as ascending, merged ranges."""
        merged: list[range] = []
        for span in sorted(
            (selected_range[axis] for selected_range in self.get_selected_data_ranges()), key=lambda span: span.start
        ):
            if merged and span.start <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
            else:
                merged.append(span)
        return merged

    def is_all_selected(self) -> bool:
        """Return whether the table has no rows or one selected range covers all its data."""
        rows, columns = self.document.table.shape
        return not rows or (range(rows), range(columns)) in self.get_selected_data_ranges()

    def finish_editing(self) -> None:
        """Commit the cell editor, if it is open."""
        self.edit_controller.editor.commit_edit()

    def focus_cell(self, row: int, column: int) -> None:
        """Reveal and focus the view, with the cursor at (`row`, `column`)."""
        self.reveal_requested.emit()
        self.go_to_cell(row, column)
        self.setFocus()

    def focus_setting(self, setting: PerColumnSetting) -> None:
        """Show the row of `setting` and focus its first empty or invalid cell, or else its first cell."""
        self.table_model.show_setting_rows([*self.table_model.metadata_cells.settings, setting])
        self._update_layout()
        metadata_cells = self.table_model.metadata_cells
        if setting in metadata_cells.settings:
            row = metadata_cells.settings.index(setting) - len(metadata_cells.settings)
            columns = range(metadata_cells.table.shape[COLUMNS])
            incomplete_columns = (
                column
                for column in columns
                if not metadata_cells.get_text(row, column) or metadata_cells.get_error_message(row, column)
            )
            self.focus_cell(row, next(incomplete_columns, 0))

    def rename_at_cursor(self, axis: int) -> None:
        """Open the editor on the header of the cursor's row or column."""
        self.reveal_requested.emit()
        self._edit_header(axis, self.get_cursor_position()[axis])

    def _edit_header(self, axis: int, section: int) -> None:
        if self.table_model.rowCount():
            self.edit_controller.open_editor(*_get_header_position(axis, section))

    def _on_header_clicked(self, axis: int, section: int) -> None:
        """Edit the header of a placeholder section at once. For another editable header, wait for typing."""
        if self.is_growable and section == self.headers[axis].count() - 1:
            self._edit_header(axis, section)
        elif self.is_growable and (axis == COLUMNS or section >= self.table_model.metadata_cells.shape[ROWS]):
            self._clicked_header = _get_header_position(axis, section)

    def _clear_clicked_header(self) -> None:
        self._clicked_header = None

    def clear_cells(self) -> None:
        """Blank the selected data cells, or else the selected metadata cells."""
        if ranges := self.get_selected_data_ranges():
            self.edit_controller.clear_cells(ranges)
        else:
            self.edit_controller.metadata_controller.fill_cells("Clear cells", self.get_selected_metadata_ranges(), "")

    def toggle_selected_cells(self) -> None:
        """Invert the selected cells of a binary table."""
        if ranges := self.get_selected_data_ranges():
            undo_text = f"Flip {self.document.problem.schema.value_noun}"
            self.document.apply_edit(undo_text, edits.build_toggle_edit(self.document.table, ranges))

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._was_shown:  # an autosaved table may be restored before the view has its final width
            self._was_shown = True
            self._fit_to_content()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.edit_controller.tab_start_column = None
        point = event.position().toPoint()
        if self.indexAt(point).isValid():
            super().mousePressEvent(event)
        else:
            self._set_cursor_position(*self._get_nearest_position(point))

    def _get_nearest_position(self, point: QPoint) -> tuple[int, int]:
        """Return the model position nearest to `point`.

        A click beyond the table maps to its edge, so that typing there creates no empty rows or columns.
        """
        row = self.rowAt(point.y())
        column = self.columnAt(point.x())
        if row < 0:
            return self.table_model.rowCount() - 1, max(column, self.table_model.metadata_cells.shape[COLUMNS])
        return row, self.table_model.columnCount() - 1 if column < 0 else column

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.currentIndex().isValid():
            return
        self._set_cursor_position(*self._get_nearest_position(event.position().toPoint()))
        if self.document.problem.schema.cell_parser.is_binary and self.get_selected_data_ranges():
            self.toggle_selected_cells()
        elif not self.edit_controller.metadata_controller.toggle_cell(
            *self.table_model.to_table_position(*self.get_cursor_position())
        ):
            self.edit_controller.open_editor(*self.get_cursor_position(), append=True)

    @override
    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if self.currentIndex().isValid() and (event.commitString() or event.preeditString()):
            self._start_typing(event)

    def _start_typing(self, event: QKeyEvent | QInputMethodEvent) -> None:
        """Open the editor on the clicked header or the cursor cell, and forward `event` to it."""
        self.edit_controller.open_editor(*(self._clicked_header or self.get_cursor_position()))
        QApplication.sendEvent(self.edit_controller.editor, event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        row, column = self.get_cursor_position()
        is_shift_pressed, is_control_pressed = (
            bool(event.modifiers() & modifier) for modifier in (QtModifier.ShiftModifier, QtModifier.ControlModifier)
        )
        if not self.currentIndex().isValid() and _is_text_input(event):
            self.typed_in_empty_table.emit()
        elif self.edit_controller.editor.position or not self.currentIndex().isValid():
            event.ignore()
        elif key in ARROW_KEY_OFFSETS and is_control_pressed:
            self._jump_to_edge(*ARROW_KEY_OFFSETS[key], extend=is_shift_pressed)
        elif (key in (*TAB_KEYS, *ENTER_KEYS) and not is_control_pressed) or (
            key in ARROW_KEY_OFFSETS and not is_shift_pressed
        ):
            self.edit_controller.move_cursor(event, row, range(column, column + 1))
        elif key in (QtKey.Key_Delete, QtKey.Key_Backspace):
            self.clear_cells()
        elif key == QtKey.Key_Space:
            self._handle_space_key(event.modifiers())
        elif key == QtKey.Key_F2:
            self.edit_controller.open_editor(*(self._clicked_header or (row, column)), append=True)
        elif _is_text_input(event):
            self._start_typing(event)
        else:
            super().keyPressEvent(event)

    def _jump_to_edge(self, row_direction: int, column_direction: int, *, extend: bool) -> None:
        """Move the cursor, or `extend` the selection, to the edge of the data. Each direction is -1, 0 or 1."""
        row, column = self.get_cursor_cell()
        rows, columns = self.document.table.shape
        target_row, target_column = self._clamp_to_table(
            row + row_direction * rows, column + column_direction * columns
        )
        if extend:
            self.select_range(_create_inclusive_range(row, target_row), _create_inclusive_range(column, target_column))
            self.scrollTo(self.table_model.to_model_index(target_row, target_column))
        else:
            self.go_to_cell(target_row, target_column)

    def _handle_space_key(self, modifiers: Qt.KeyboardModifier) -> None:
        """Select whole rows (Shift) or whole columns (Control), or else toggle the selected cells.

        On macOS, Qt reports the Control key as Meta.
        """
        selects_rows = modifiers & QtModifier.ShiftModifier
        selects_columns = modifiers & (QtModifier.ControlModifier | QtModifier.MetaModifier)
        if (selects_rows or selects_columns) and (ranges := self.get_selected_data_ranges()):
            rows, columns = ranges[0]
            height, width = self.document.table.shape
            self.select_range(range(height) if selects_columns else rows, range(width) if selects_rows else columns)
        elif self.document.problem.schema.cell_parser.is_binary:
            self.toggle_selected_cells()
        else:
            self.edit_controller.metadata_controller.toggle_cell(
                *self.table_model.to_table_position(*self.get_cursor_position())
            )


def _is_text_input(event: QKeyEvent) -> bool:
    """Return whether `event` types a visible character. Windows reports AltGr as Control plus Alt."""
    is_control_pressed, is_alt_pressed = (
        bool(event.modifiers() & modifier) for modifier in (QtModifier.ControlModifier, QtModifier.AltModifier)
    )
    return bool(event.text().strip()) and event.text().isprintable() and (is_alt_pressed or not is_control_pressed)


def _get_header_position(axis: int, index: int) -> tuple[int, int]:
    return (HEADER_INDEX, index) if axis == COLUMNS else (index, HEADER_INDEX)


def _shift_range(span: range, offset: int) -> range:
    return range(span.start - offset, span.stop - offset)


def _clamp_range(span: range, length: int) -> range:
    return range(max(0, span.start), min(span.stop, length))


def _create_inclusive_range(first: int, second: int) -> range:
    return range(min(first, second), max(first, second) + 1)
