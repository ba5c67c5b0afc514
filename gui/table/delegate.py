"""Painting of data cells: a tint by value, and marks for invalid and highlighted cells."""

import numpy as np
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor, QPainter, QPen, QPolygon

from engine.domain.explanation import CellHighlight, HighlightProvider
from engine.domain.metadata_cells import describe_conflict
from engine.domain.problem import Problem
from engine.table.cell_input import has_only_names
from engine.table.cells import ANNOTATED_BLANK
from engine.table.data import TableData
from gui.common.grid_view import ALIGN_RIGHT, GridHeaderView, GridView, draw_cell_text
from gui.common.theme import THEME, blend_colors

TINT_COUNT = 16
MAX_TINT_FRACTION = 0.24  # fraction of blue in the strongest tint
HIGHLIGHT_TINTS = {CellHighlight.INVOLVED: 0.16, CellHighlight.DECISIVE: 0.36}  # fraction of orange
SAMPLES_PER_AXIS = 100  # for estimating the value range


class CellDelegate:
    """Paints the cells of one immutable table. A problem subclasses it to change their appearance."""

    alignment = ALIGN_RIGHT
    min_column_width = 40  # pixels
    blank_text = "–"  # displayed in blank cells
    can_have_only_names = True  # whether a table with names but no values is painted as not yet filled in

    def __init__(self, problem: Problem, table: TableData) -> None:
        self.table = table
        self._problem = problem
        has_only_numbers = table.cells.decimal_places.min(initial=0) >= 0
        self._invalid_mask = None if has_only_numbers else problem.schema.find_invalid_cells(table)
        self._has_only_names = self.can_have_only_names and has_only_names(table)
        self._value_range: tuple[float, float] = (0, 0) if table.is_empty else self.compute_value_range()
        self.apply_theme()

    def apply_theme(self) -> None:
        """Recompute the tints from the current theme colors."""
        colors = self.colors = THEME.colors
        self.tints = [
            blend_colors(colors.card, colors.blue, MAX_TINT_FRACTION * tint_index / TINT_COUNT)
            for tint_index in range(TINT_COUNT + 1)
        ]

    def compute_value_range(self) -> tuple[float, float]:
        """Return the (minimum, maximum) of an evenly spaced sample of the cells, ignoring non-numbers."""
        rows, columns = self.table.shape
        sample = self.table.cells[:: rows // SAMPLES_PER_AXIS + 1, :: columns // SAMPLES_PER_AXIS + 1].to_floats()
        return float(np.fmin.reduce(sample, None)), float(np.fmax.reduce(sample, None))

    def get_background(self, row: int, column: int, text: str) -> QColor:
        """Return the tint for the cell's value. `text` is a number, or "" for a blank cell."""
        min_value, max_value = self._value_range
        if not (text and max_value > min_value):
            return self.tints[0]
        tint_index = TINT_COUNT * (float(text) - min_value) / (max_value - min_value)
        return self.tints[max(0, min(TINT_COUNT, int(tint_index)))]

    def paint_highlight(self, painter: QPainter, rect: QRect, background: QColor, highlight: CellHighlight) -> None:
        """Fill a cell that the explanation highlights. `background` is its color without the highlight."""
        painter.fillRect(rect, blend_colors(self.colors.card, self.colors.orange, HIGHLIGHT_TINTS[highlight]))

    def paint_cell(
        self, painter: QPainter, explanation: HighlightProvider | None, rect: QRect, row: int, column: int
    ) -> None:
        """Paint the cell at the table position (`row`, `column`), with any highlight from `explanation`."""
        colors = self.colors
        cells = self.table.cells
        if not self.table.has_cell(row, column):
            painter.fillRect(rect, colors.card)
            return
        decimal_places = cells.decimal_places.item(row, column)
        text = cells.get_text(row, column)
        if self._has_only_names:
            painter.fillRect(rect, colors.card)
            draw_cell_text(painter, rect, text, self.alignment, colors.text)
        elif self._invalid_mask is not None and self._invalid_mask[row, column]:
            # The user may be about to fill a blank cell, so it gets the marker but no red background.
            painter.fillRect(rect, blend_colors(colors.card, colors.red, 0.18) if text else colors.card)
            draw_cell_text(painter, rect, text, self.alignment, colors.red)
            draw_error_marker(painter, rect, colors.red)
        else:
            highlight = explanation.get_highlight(row, column) if explanation else CellHighlight.UNINVOLVED
            background = self.get_background(row, column, "" if decimal_places == ANNOTATED_BLANK else text)
            self._paint_value(painter, rect, text, background, CellHighlight(highlight))
            if describe_conflict(self._problem, self.table, row, column):
                painter.setPen(QPen(QColor(colors.red), 2))
                painter.drawRect(rect.adjusted(1, 1, -1, -1))
                draw_error_marker(painter, rect, colors.red)

    def _paint_value(
        self, painter: QPainter, rect: QRect, text: str, background: QColor, highlight: CellHighlight
    ) -> None:
        if highlight is CellHighlight.UNINVOLVED:
            painter.fillRect(rect, background)
        else:
            self.paint_highlight(painter, rect, background, highlight)
        draw_cell_text(
            painter, rect, text or self.blank_text, self.alignment, self.colors.text if text else self.colors.gray
        )
        if highlight is CellHighlight.DECISIVE:
            painter.setPen(QPen(QColor(self.colors.orange), 2))
            painter.drawRect(rect.adjusted(1, 1, -1, -1))


def draw_placeholder_grid(view: GridView) -> None:
    """Draw faint grid lines beyond the edge of the table, to show that it can grow."""
    row_header, column_header = view.headers
    size = view.viewport().size()
    if not column_header.count():
        return
    with QPainter(view.viewport()) as painter:
        painter.setPen(blend_colors(THEME.colors.card, THEME.colors.border, 0.35))
        for y in _get_grid_line_offsets(row_header, size.height()):
            painter.drawLine(0, y, size.width(), y)
        for x in _get_grid_line_offsets(column_header, size.width()):
            painter.drawLine(x, 0, x, size.height())


def _get_grid_line_offsets(header: GridHeaderView, length: int) -> list[int]:
    """Return the end offset of each visible section, continued up to `length` at the size of the last section."""
    section_ends = [start + size - 1 for _, start, size in header.get_visible_sections()]
    last_size = header.sectionSize(header.count() - 1)
    return [*section_ends, *range(max(section_ends, default=length), length, last_size)]


def draw_error_marker(painter: QPainter, rect: QRect, color: str) -> None:
    """Draw a triangle in the top left corner of `rect`, so that errors are not indicated by color alone."""
    top_left = rect.topLeft()
    painter.setPen(color)
    painter.setBrush(QColor(color))
    painter.drawPolygon(QPolygon([top_left, top_left + QPoint(8, 0), top_left + QPoint(0, 8)]))
    painter.setBrush(QColor(0, 0, 0, 0))
