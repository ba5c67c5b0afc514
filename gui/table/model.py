"""The Qt item model of a document's table."""

from collections.abc import Sequence
from typing import Any, override

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal

from engine.domain.metadata_cells import MetadataCells, describe_conflict
from engine.domain.settings import PerColumnSetting
from engine.table.data import COLUMNS, ROWS
from gui.common.grid_view import DISPLAY_ROLE, EDIT_ROLE, INVALID_INDEX, ORIENTATIONS, TOOLTIP_ROLE, AnyModelIndex
from gui.common.widgets import format_tooltip
from gui.document.document import Document

_EDITABLE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class TableDataModel(QAbstractTableModel):
    """Exposes the metadata cells, then the data, then (if `can_grow`) one placeholder row and column for typing.

    A *model position* counts from the first metadata cell. A *table position* counts from the first data cell, so it is
    negative for metadata cells.
    """

    about_to_reshape = Signal()  # emitted before the model reset clears the selection

    def __init__(self, document: Document, *, can_grow: bool) -> None:
        super().__init__(document)
        self.document = document
        self.placeholder_count = 1 if can_grow else 0
        self.metadata_cells = MetadataCells.from_table(document.problem, document.table)
        # An emptied setting row stays visible until the table is replaced.
        document.changed.connect(lambda: self.show_setting_rows(self.metadata_cells.settings))
        document.replaced.connect(lambda: self.show_setting_rows(()))

    def show_setting_rows(self, requested_settings: Sequence[PerColumnSetting]) -> None:
        """Refresh the model from the document, showing the rows of `requested_settings` even if they are empty."""
        old_cells = self.metadata_cells
        new_cells = MetadataCells.from_table(self.document.problem, self.document.table, requested_settings)
        if (old_cells.shape, old_cells.table.shape) != (new_cells.shape, new_cells.table.shape):
            self.about_to_reshape.emit()
            self.beginResetModel()
            self.metadata_cells = new_cells
            self.endResetModel()
        else:
            self.metadata_cells = new_cells
            if self.rowCount():
                self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def to_table_position(self, row: int, column: int) -> tuple[int, int]:
        """Convert the model position (`row`, `column`) to a table position."""
        return row - self.metadata_cells.shape[ROWS], column - self.metadata_cells.shape[COLUMNS]

    def to_model_index(self, row: int, column: int) -> QModelIndex:
        """Convert the table position (`row`, `column`) to a model index."""
        return self.index(row + self.metadata_cells.shape[ROWS], column + self.metadata_cells.shape[COLUMNS])

    def _get_section_count(self, axis: int) -> int:
        return self.metadata_cells.shape[axis] + self.metadata_cells.table.shape[axis] + self.placeholder_count

    @override
    def rowCount(self, parent: AnyModelIndex = INVALID_INDEX) -> int:
        return 0 if parent.isValid() else self._get_section_count(ROWS)

    @override
    def columnCount(self, parent: AnyModelIndex = INVALID_INDEX) -> int:
        return 0 if parent.isValid() else self._get_section_count(COLUMNS)

    @override
    def flags(self, index: AnyModelIndex) -> Qt.ItemFlag:
        return _EDITABLE_FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    @override
    def data(self, index: AnyModelIndex, role: int = DISPLAY_ROLE) -> Any:
        if role not in (DISPLAY_ROLE, EDIT_ROLE, TOOLTIP_ROLE) or not index.isValid():
            return None
        problem, table, _ = self.metadata_cells
        row, column = self.to_table_position(index.row(), index.column())
        if row < 0 or column < 0:
            text = self.metadata_cells.get_text(row, column)
            if role != TOOLTIP_ROLE:
                return text
            return format_tooltip(self.metadata_cells.get_error_message(row, column) or text)
        if not table.has_cell(row, column):
            return ""
        text = table.cells.get_text(row, column)
        if role != TOOLTIP_ROLE:
            return text
        schema = problem.schema
        if table.cells.decimal_places[row, column] < 0 and schema.find_invalid_cells(table)[row, column]:
            return format_tooltip(schema.describe_invalid_cell(table, row, column))
        detail = describe_conflict(problem, table, row, column) or text or schema.get_blank_meaning(table)
        return format_tooltip(f"{schema.describe_cell(table, row, column)}: {detail}")

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE) -> Any:
        axis = ORIENTATIONS.index(orientation)
        if role not in (DISPLAY_ROLE, EDIT_ROLE, TOOLTIP_ROLE) or not 0 <= section < self._get_section_count(axis):
            return None
        display_text, edit_text, tooltip = self._get_header_texts(axis, section - self.metadata_cells.shape[axis])
        if role == TOOLTIP_ROLE:
            return format_tooltip(tooltip)
        return display_text if role == DISPLAY_ROLE else edit_text

    def _get_header_texts(self, axis: int, index: int) -> tuple[str, str, str]:
        """Return (display text, edit text, tooltip) for the header at the table `index` along `axis`."""
        problem, table, _ = self.metadata_cells
        if index < 0:
            header = self.metadata_cells.get_header(axis, index)
            return header, header, self.metadata_cells.get_description(axis, index)
        if index == table.shape[axis]:
            noun = problem.schema.get_noun(table, axis)
            return f"+ {noun.capitalize()}" if table.is_empty else "+", "", f"Click to name a new {noun}"
        tooltip = f"{problem.schema.get_display_name(table, axis, index)}\nClick and type to rename"
        return problem.schema.get_header_label(table, axis, index), table.get_explicit_name(axis, index), tooltip
