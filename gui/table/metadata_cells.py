"""Painting and editing of metadata cells: the setting rows above the data and the metadata columns to its left."""

import csv
import io
import re
from collections.abc import Callable
from decimal import Decimal

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from engine.domain.metadata_cells import MetadataCells, MetadataPosition
from engine.domain.settings import SELECTED_TEXT, ColumnSetSetting
from engine.domain.solution import ResultValue
from engine.importing.sheet import ESCAPE_PREFIX
from engine.table.cells import is_numeric_text
from engine.table.data import COLUMNS, ROWS, MetadataColumn
from engine.table.edits import MetadataColumnsEdit, TableEdit
from engine.utils.errors import InputError
from gui.common import clipboard
from gui.common.grid_view import ALIGN_LEFT, SelectionRange, draw_cell_text
from gui.common.theme import THEME
from gui.document.document import Document
from gui.table.delegate import draw_error_marker
from gui.table.model import TableDataModel


def paint_metadata_cell(
    painter: QPainter, metadata_cells: MetadataCells, alignment: int, rect: QRect, row: int, column: int
) -> None:
    """Paint the metadata cell at the table position (`row`, `column`), in gray italics since it is not data."""
    colors = THEME.colors
    error_message = metadata_cells.get_error_message(row, column)
    original_font = painter.font()
    italic_font = painter.font()
    italic_font.setItalic(True)
    painter.fillRect(rect, colors.window if metadata_cells.has_cell(row, column) else colors.header)
    painter.setFont(italic_font)
    text_color = colors.red if error_message else colors.muted
    draw_cell_text(
        painter, rect, metadata_cells.get_text(row, column), alignment if row < 0 else ALIGN_LEFT, text_color
    )
    painter.setFont(original_font)
    if error_message:
        draw_error_marker(painter, rect, colors.red)


class MetadataEditController:
    """Edits metadata cells. Positions are table positions: setting rows and metadata columns are negative."""

    def __init__(self, document: Document, model: TableDataModel, on_error: Callable[[InputError], None]) -> None:
        self._document = document
        self._model = model
        self._on_error = on_error

    def _apply_edit(self, undo_text: str, build_edit: Callable[[MetadataCells], TableEdit]) -> None:
        """Apply the edit that `build_edit` returns, or pass its InputError to the error callback."""
        try:
            self._document.apply_edit(undo_text, build_edit(self._model.metadata_cells))
        except InputError as error:
            self._on_error(error)

    def enter_text(self, row: int, column: int, text: str) -> int:
        """Enter `text` and return the number of cells that it spans. In a setting row, each number gets a cell."""
        metadata_cells = self._model.metadata_cells
        tokens = text.split()
        texts = tokens if row < 0 and tokens and all(map(is_numeric_text, tokens)) else [text]
        if metadata_cells.has_cell(row, column) and text != metadata_cells.get_text(row, column):
            self._apply_edit(
                metadata_cells.get_header(ROWS, row) if row < 0 else "Edit cell",
                lambda current_cells: current_cells.build_paste_edit(row, column, [texts]),
            )
        return len(texts)

    def paste_text(self, ranges: list[SelectionRange], text: str) -> None:
        """Paste tab-separated `text`. A single value fills `ranges`; a block starts at their top left cell."""
        reader = csv.reader(io.StringIO(text.rstrip("\r\n"), newline=None), delimiter="\t")
        rows = [row or [""] for row in reader] or [[""]]
        block = [[cell.removeprefix(ESCAPE_PREFIX) for cell in row] for row in rows]
        origin = min((row_span.start, column_span.start) for row_span, column_span in ranges)
        is_single_value = len(block) == len(block[0]) == 1
        if not is_single_value:
            self._apply_edit("Paste", lambda metadata_cells: metadata_cells.build_paste_edit(*origin, block))
        elif len(self._get_positions(ranges)) > 1:
            self.fill_cells("Paste", ranges, block[0][0])
        else:
            self.enter_text(*origin, block[0][0])

    def _get_positions(self, ranges: list[SelectionRange]) -> list[MetadataPosition]:
        """Return the positions in `ranges` that are metadata cells."""
        positions = ((row, column) for rows, columns in ranges for row in rows for column in columns)
        return [position for position in positions if self._model.metadata_cells.has_cell(*position)]

    def fill_cells(self, undo_text: str, ranges: list[SelectionRange], text: str) -> None:
        """Set every metadata cell in `ranges` to `text`."""
        if positions := self._get_positions(ranges):
            self._apply_edit(
                undo_text, lambda metadata_cells: metadata_cells.build_fill_edit(dict.fromkeys(positions, text))
            )

    def copy_cells(self, ranges: list[SelectionRange]) -> None:
        """Copy the first of `ranges` to the clipboard. Numbers in setting rows are copied as numbers."""

        def get_value(row: int, column: int) -> ResultValue:
            text = self._model.metadata_cells.get_text(row, column)
            return Decimal(text) if row < 0 and re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text) else text

        rows, columns = ranges[0]
        clipboard.write_values([[get_value(row, column) for column in columns] for row in rows])

    def toggle_cell(self, row: int, column: int) -> bool:
        """Toggle the cell if it belongs to a yes/no setting row, and return whether it does."""
        metadata_cells = self._model.metadata_cells
        is_toggleable = (
            row < 0
            and metadata_cells.has_cell(row, column)
            and isinstance(metadata_cells.settings[row], ColumnSetSetting)
        )
        if is_toggleable:
            self.enter_text(row, column, "" if metadata_cells.get_text(row, column) else SELECTED_TEXT)
        return is_toggleable

    def rename_column(self, column: int, header: str) -> None:
        """Set the header of the metadata column at the negative index `column`, unless `header` is empty."""
        if header and header != self._model.metadata_cells.get_header(COLUMNS, column):
            self._apply_edit("Rename", lambda metadata_cells: metadata_cells.build_rename_edit(column, header))

    def add_column(self) -> None:
        """Append an empty metadata column named "ID"."""
        table = self._document.table
        self._document.apply_edit(
            "Insert column",
            MetadataColumnsEdit((*table.metadata_columns, MetadataColumn("ID", ("",) * table.shape[ROWS]))),
        )

    def delete_columns(self, columns: range) -> None:
        """Delete the metadata columns at the negative indices `columns`."""
        metadata_columns = self._document.table.metadata_columns
        remaining_columns = tuple(
            column for index, column in enumerate(metadata_columns, -len(metadata_columns)) if index not in columns
        )
        self._document.apply_edit("Delete column", MetadataColumnsEdit(remaining_columns))
