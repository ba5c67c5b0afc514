"""The preview grid, which shows the cells of a source styled by their roles and lets the user override the roles."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QMenu

from engine.importing import ImportOptions, ImportResult, overrides
from engine.importing.overrides import AxisRole
from engine.importing.sheet import Sheet
from engine.table.cells import Array, Cells
from engine.table.data import COLUMNS, ROWS
from gui.common.grid_view import (
    ALIGN_LEFT,
    DISPLAY_ROLE,
    INVALID_INDEX,
    ORIENTATIONS,
    TOOLTIP_ROLE,
    AnyModelIndex,
    GridView,
    draw_cell_text,
)
from gui.common.theme import THEME, blend_colors
from gui.common.widgets import format_tooltip
from gui.table.delegate import draw_error_marker

type OverrideFunction = Callable[[ImportResult], ImportOptions]

ROLE_LABELS = {
    AxisRole.EXCLUDED: "Left out",
    AxisRole.DATA: "Data",
    AxisRole.HEADERS: "Headings",
    AxisRole.NAMES: "Names",
    AxisRole.MAXIMA: "Out of",
    AxisRole.WEIGHTS: "Weights",
    AxisRole.METADATA: "Kept",
}
DATA_STYLE = "data"
HEADER_STYLE = "header"
NAME_STYLE = "name"
REFERENCE_STYLE = "reference"  # maximum scores or weights
EXCLUDED_STYLE = "excluded"
INVALID_STYLE = "invalid"
MAX_MEASURED_ROWS = 60
MAX_MEASURED_COLUMNS = 40


def _create_empty_masks(sheet: Sheet) -> list[Array]:
    return [np.zeros(length, bool) for length in sheet.cells.shape]


class PreviewModel(QAbstractTableModel):
    """The cells of the source in their original orientation, even if the import transposes them."""

    def __init__(self, parent: GridView) -> None:
        super().__init__(parent)
        self.sheet = Sheet(Cells.create_blank(0, 0))
        self.import_result: ImportResult | None = None
        self.roles = _create_empty_masks(self.sheet)  # `roles[axis][index]` is an AxisRole value

    def set_import_result(self, import_result: ImportResult) -> bool:
        """Show `import_result`, and return whether its cells differ from the previous ones, which resets the model."""
        layout = import_result.layout
        sheet = overrides.get_source_sheet(layout) if layout else Sheet(Cells.create_blank(0, 0))
        roles = overrides.get_axis_roles(layout) if layout else _create_empty_masks(sheet)
        old_cells = self.sheet.cells
        cells_changed = sheet.cells.shape != old_cells.shape or sheet.cells.strings is not old_cells.strings
        if cells_changed:
            self.beginResetModel()
        self.sheet = sheet
        self.import_result = import_result
        self.roles = roles
        if cells_changed:
            self.endResetModel()
        return cells_changed

    def get_cell_style(self, row: int, column: int) -> str:
        """Return the `*_STYLE` constant for a cell, from the roles of its row and column."""
        if self.import_result is None or (layout := self.import_result.layout) is None:
            return EXCLUDED_STYLE
        row_role = self.roles[ROWS][row]
        column_role = self.roles[COLUMNS][column]
        if layout.sheet.is_transposed:
            row, column = column, row
            row_role, column_role = column_role, row_role
        if row_role == AxisRole.HEADERS:
            labeled_column = column + layout.header_offset
            is_label_column = labeled_column in (*layout.name_columns, *layout.metadata_columns)
            return HEADER_STYLE if is_label_column or labeled_column in layout.columns else EXCLUDED_STYLE
        if AxisRole.EXCLUDED in (row_role, column_role):
            return EXCLUDED_STYLE
        if column_role == AxisRole.METADATA:
            return NAME_STYLE if row_role == AxisRole.DATA else EXCLUDED_STYLE
        if row_role != AxisRole.DATA:
            return REFERENCE_STYLE
        if column_role == AxisRole.NAMES:
            return NAME_STYLE
        return INVALID_STYLE if self.import_result.is_invalid_cell(row, column) else DATA_STYLE

    def describe_role(self, axis: int, index: int) -> str:
        """Return the position and role of a row or column, with the reason if the importer excluded it."""
        if self.import_result is None or self.import_result.layout is None:
            return ""
        reason = overrides.get_exclusion_reason(self.import_result.layout, axis, index)
        description = f"{self.format_position(axis, index)}: {self._get_role_label(axis, index).lower()}"
        return f"{description} ({reason})" if reason else description

    def format_position(self, axis: int, index: int) -> str:
        """Return a label such as "Row 3", numbered as in the source."""
        return f"{('Row', 'Column')[axis]} {self.sheet.get_source_number(axis, index)}"

    def _get_role_label(self, axis: int, index: int) -> str:
        return ROLE_LABELS[AxisRole(self.roles[axis][index])]

    @override
    def rowCount(self, parent: AnyModelIndex = INVALID_INDEX) -> int:
        return 0 if parent.isValid() else self.sheet.cells.shape[ROWS]

    @override
    def columnCount(self, parent: AnyModelIndex = INVALID_INDEX) -> int:
        return 0 if parent.isValid() else self.sheet.cells.shape[COLUMNS]

    @override
    def data(self, index: AnyModelIndex, role: int = DISPLAY_ROLE) -> Any:
        if role not in (DISPLAY_ROLE, TOOLTIP_ROLE, Qt.ItemDataRole.AccessibleDescriptionRole) or not index.isValid():
            return None
        text = self.sheet.cells.get_text(index.row(), index.column())
        if role == DISPLAY_ROLE:
            return text
        description = f"{self.describe_role(ROWS, index.row())}\n{self.describe_role(COLUMNS, index.column())}"
        return format_tooltip(f"{text[:300]}\n{description}".strip()) if role == TOOLTIP_ROLE else description

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE) -> Any:
        axis = ORIENTATIONS.index(orientation)
        if role not in (DISPLAY_ROLE, TOOLTIP_ROLE) or not 0 <= section < len(self.roles[axis]):
            return None
        if role == TOOLTIP_ROLE:
            return format_tooltip(f"{self.describe_role(axis, section)}\nClick to change that.")
        return f"{self.sheet.get_source_number(axis, section)}  {self._get_role_label(axis, section)} ▾"


class PreviewGridView(GridView):
    """Shows a `PreviewModel`, and turns selections and menu choices into `override_requested` signals."""

    override_requested = Signal(object)  # an OverrideFunction

    def __init__(self) -> None:
        super().__init__("The file's cells. Select the data and press Space. On one cell, Space opens a menu.")
        self.preview_model = PreviewModel(self)
        self.setModel(self.preview_model)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.menu = QMenu(self)
        for axis, header in enumerate(self.headers):
            header.sectionPressed.disconnect()  # a click opens the role menu instead of selecting the section
            header.sectionEntered.disconnect()
            header.sectionClicked.connect(partial(self._show_header_menu, axis))

    def show_import_result(self, import_result: ImportResult) -> None:
        """Display `import_result`, and fit the column widths to its cells and roles."""
        model = self.preview_model
        cells_changed = model.set_import_result(import_result)
        longest_label = ROLE_LABELS[AxisRole.HEADERS]
        min_width = self.measure_width([f"00  {longest_label} ▾"])
        if cells_changed:
            self.fit_columns((model.rowCount(), model.columnCount()), model.sheet.cells.get_text, min_width)
            self.headers[ROWS].fitted_width = self.measure_width([f"{model.rowCount()}0  {longest_label} ▾"])
            self.updateGeometries()
        is_too_wide = cells_changed and self.headers[COLUMNS].length() > 1000
        row_count = min(MAX_MEASURED_ROWS, model.rowCount())
        for column in range(min(MAX_MEASURED_COLUMNS, model.columnCount())):
            texts = model.sheet.cells[:row_count, column].to_texts()
            if is_too_wide:  # narrow the columns, so that more data columns are visible
                max_width = 170 if model.roles[COLUMNS][column] == AxisRole.DATA else 110
                self.setColumnWidth(column, max(min_width, self.measure_width(texts, max_width)))
            if names := [texts[row] for row in range(row_count) if model.get_cell_style(row, column) == NAME_STYLE]:
                self.setColumnWidth(column, max(self.columnWidth(column), self.measure_width(names, 300)))
        self.update_viewports()

    def _show_header_menu(self, axis: int, index: int) -> None:
        header = self.headers[axis]
        offset = header.sectionViewportPosition(index)
        position = QPoint(offset, header.height()) if axis == COLUMNS else QPoint(header.width(), offset)
        self.menu.clear()
        self._add_role_actions(self.menu, axis, index)
        self.menu.popup(header.mapToGlobal(position))

    def _show_cell_menu(self) -> None:
        cell = self.currentIndex()
        import_result = self.preview_model.import_result
        if not cell.isValid() or import_result is None:
            return
        self.menu.clear()
        for axis, index in enumerate((cell.row(), cell.column())):
            submenu = self.menu.addMenu(f"&{self.preview_model.format_position(axis, index)} holds")
            self._add_role_actions(submenu, axis, index)
        self.menu.addAction("The &selected cells are the data", self._use_selection_as_data)
        if AxisRole.NAMES in overrides.get_allowed_roles(import_result, ROWS):
            self.menu.addAction(
                "There are &no headings or names", lambda: self.override_requested.emit(overrides.clear_label_roles)
            )
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(cell).bottomLeft()))

    def _add_role_actions(self, menu: QMenu, axis: int, index: int) -> None:
        """Add an action to `menu` for each role that the row or column at `index` can have."""
        import_result = self.preview_model.import_result
        if not import_result:
            return
        schema = import_result.schema
        axis_roles = self.preview_model.roles[axis]
        current_role = axis_roles[index]
        labels = {
            AxisRole.DATA: "&Data",
            AxisRole.EXCLUDED: "No data: &leave it out",
            AxisRole.HEADERS: f"&Headings: one for each {schema.nouns[COLUMNS]}",
            AxisRole.NAMES: f"&Names: one for each {schema.nouns[ROWS]}",
            AxisRole.METADATA: "&Keep it beside the names, not counted: an ID, a class, a party",
            AxisRole.MAXIMA: f"&Out of: the highest possible {schema.value_noun}s",
        }
        for role in overrides.get_allowed_roles(import_result, axis):
            assign_role = partial(overrides.assign_role, axis=axis, index=index, role=role)
            action = menu.addAction(labels[role], partial(self.override_requested.emit, assign_role))
            action.setCheckable(True)
            action.setChecked(bool(role == current_role))
        if current_role != AxisRole.NAMES and (axis_roles == AxisRole.NAMES).any():
            add_names = partial(overrides.assign_role, axis=axis, index=index, role=AxisRole.NAMES, keep_existing=True)
            menu.addAction("&More of the names, such as surnames", partial(self.override_requested.emit, add_names))

    def _use_selection_as_data(self) -> None:
        for rows, columns in self.get_selected_ranges()[:1]:
            self.override_requested.emit(partial(overrides.select_data_range, rows=rows, columns=columns))
        self.clearSelection()

    def _has_multi_cell_selection(self) -> bool:
        return any(len(rows) * len(columns) > 1 for rows, columns in self.get_selected_ranges())

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self._has_multi_cell_selection():
            self._use_selection_as_data()

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._show_cell_menu()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._has_multi_cell_selection():
            self._use_selection_as_data()
        elif event.key() == Qt.Key.Key_Space:
            self._show_cell_menu()
        else:
            super().keyPressEvent(event)

    @override
    def get_alignment(self, column: int) -> int:
        return ALIGN_LEFT

    @override
    def paint_cursor(self, painter: QPainter) -> None:
        if self.hasFocus():
            super().paint_cursor(painter)

    @override
    def create_cell_painter(self, painter: QPainter) -> Callable[[QRect, int, int], None]:
        def paint_cell(rect: QRect, row: int, column: int) -> None:
            model = self.preview_model
            paint_preview_cell(
                painter, rect, model.sheet.cells.get_text(row, column), model.get_cell_style(row, column)
            )

        return paint_cell


def paint_preview_cell(painter: QPainter, rect: QRect, text: str, style: str) -> None:
    """Paint `text` in `rect` with the colors and font of `style`, which is a `*_STYLE` constant."""
    colors = THEME.colors
    background, foreground = {
        DATA_STYLE: (QColor(colors.card), colors.text),
        HEADER_STYLE: (blend_colors(colors.card, colors.blue, 0.3), colors.text),
        NAME_STYLE: (blend_colors(colors.card, colors.blue, 0.13), colors.text),
        REFERENCE_STYLE: (blend_colors(colors.card, colors.orange, 0.25), colors.text),
        EXCLUDED_STYLE: (QColor(colors.window), colors.muted),
        INVALID_STYLE: (blend_colors(colors.card, colors.red, 0.18), colors.red),
    }[style]
    font = painter.font()
    font.setItalic(style == NAME_STYLE)
    font.setBold(style == HEADER_STYLE)
    font.setStrikeOut(style == EXCLUDED_STYLE)
    painter.setFont(font)
    painter.fillRect(rect, background)
    draw_cell_text(painter, rect, text, ALIGN_LEFT, foreground)
    if style == INVALID_STYLE:
        draw_error_marker(painter, rect, colors.red)
