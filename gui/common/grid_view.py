"""A table view that stays fast with millions of cells.

It paints its own cells and headers, and reads the selection only as ranges.
"""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QItemSelection, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from engine.table.data import COLUMNS, ROWS
from gui.common.theme import THEME, blend_colors

type AnyModelIndex = QModelIndex | QPersistentModelIndex
type SelectionRange = tuple[range, range]  # (rows, columns)
INVALID_INDEX = QModelIndex()
ORIENTATIONS = Qt.Orientation.Vertical, Qt.Orientation.Horizontal  # indexed by axis
DISPLAY_ROLE = Qt.ItemDataRole.DisplayRole
EDIT_ROLE = Qt.ItemDataRole.EditRole
TOOLTIP_ROLE = Qt.ItemDataRole.ToolTipRole
ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT = (
    int(side | Qt.AlignmentFlag.AlignVCenter)
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
)
CELL_PADDING = 7
MAX_FITTED_COLUMNS = 40  # a table with more columns gets one width for all of them
_ELIDE_MODE = Qt.TextElideMode.ElideRight


def draw_cell_text(painter: QPainter, rect: QRect, text: str, alignment: int, color: QColor | str) -> None:
    """Draw `text` inside the padding of the cell `rect`, elided to fit."""
    text_rect = (
        rect.adjusted(CELL_PADDING, 0, -CELL_PADDING, 0) if alignment != ALIGN_CENTER else rect.adjusted(2, 0, -2, 0)
    )
    painter.setPen(color)
    painter.drawText(text_rect, alignment, painter.fontMetrics().elidedText(text[:300], _ELIDE_MODE, text_rect.width()))


class GridHeaderView(QHeaderView):
    """A header that paints itself, because QHeaderView queries the model for every selected cell."""

    def __init__(self, view: GridView, axis: int) -> None:
        super().__init__(ORIENTATIONS[axis], view)
        self.view = view
        self.axis = axis
        self.fitted_width = 60
        self.user_width = 0  # set by dragging; 0 means use `fitted_width`
        THEME.zoomed.connect(self.scale_sections)
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(16)
        if axis == ROWS:
            self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            self.setDefaultSectionSize(self.fontMetrics().height() + 9)

    def scale_sections(self, factor: float) -> None:
        """Multiply the section sizes and the header width by the zoom `factor`."""
        sizes = [
            self.sectionSize(index)
            for index in range(min(MAX_FITTED_COLUMNS, self.count()) if self.axis == COLUMNS else 0)
        ]
        self.fitted_width = round(self.fitted_width * factor)
        self.user_width = round(self.user_width * factor)
        self.setDefaultSectionSize(round(self.defaultSectionSize() * factor))
        for index, size in enumerate(sizes):
            self.resizeSection(index, round(size * factor))
        self.view.updateGeometries()

    @override
    def sizeHint(self) -> QSize:
        return QSize(self.user_width or self.fitted_width, self.fontMetrics().height() + 11)

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore a double click past the last section, which Qt would report as section -1."""
        if self.logicalIndexAt(event.position().toPoint()) >= 0:
            super().mouseDoubleClickEvent(event)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors = THEME.colors
        model = self.model()
        spans = (
            [selected_range[self.axis] for selected_range in self.view.get_selected_ranges()]
            if self.view.has_header_highlight
            else []
        )
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colors.card)
            for index, start, size in self.get_visible_sections():
                rect = (
                    QRect(start, 0, size, self.height())
                    if self.axis == COLUMNS
                    else QRect(0, start, self.width(), size)
                )
                is_selected = any(index in span for span in spans)
                painter.fillRect(rect, colors.border)
                painter.fillRect(
                    rect.adjusted(0, 0, -1, -1), blend_colors(colors.header, colors.blue, 0.2 * is_selected)
                )
                text = model.headerData(index, self.orientation(), DISPLAY_ROLE)
                alignment = self.view.get_alignment(index) if self.axis == COLUMNS else ALIGN_LEFT
                draw_cell_text(painter, rect, text, alignment, colors.text if is_selected else colors.muted)

    def get_visible_sections(self) -> list[tuple[int, int, int]]:
        """Return (index, pixel offset, pixel size) for each visible section."""
        length = self.viewport().width() if self.axis == COLUMNS else self.viewport().height()
        sections = []
        index = self.logicalIndexAt(0)
        while 0 <= index < self.count() and (start := self.sectionViewportPosition(index)) < length:
            sections.append((index, start, self.sectionSize(index)))
            index += 1
        return sections


class GridView(QTableView):
    """Base class of the table views. Subclasses implement `create_cell_painter`."""

    has_header_highlight = True
    min_visible_rows = 4

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.headers = GridHeaderView(self, ROWS), GridHeaderView(self, COLUMNS)
        self.setVerticalHeader(self.headers[ROWS])
        self.setHorizontalHeader(self.headers[COLUMNS])
        self.setAccessibleName(accessible_name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        THEME.changed.connect(self.update_viewports)

    @override
    def minimumSizeHint(self) -> QSize:
        """Reserve height for the header and `min_visible_rows` rows, regardless of neighboring widgets."""
        return QSize(super().minimumSizeHint().width(), self.get_height_for_rows(self.min_visible_rows))

    def get_height_for_rows(self, row_count: int) -> int:
        """Return the height in pixels of the column header plus `row_count` rows."""
        return self.headers[COLUMNS].sizeHint().height() + row_count * self.headers[ROWS].defaultSectionSize() + 2

    def get_alignment(self, column: int) -> int:
        """Return the Qt alignment flags for the text of `column`."""
        return ALIGN_RIGHT

    def create_cell_painter(self, painter: QPainter) -> Callable[[QRect, int, int], None]:
        """Return a function of (rect, row, column) that paints one cell with `painter`."""
        raise NotImplementedError

    def get_selected_ranges(self) -> list[SelectionRange]:
        """Return the selection as (rows, columns) ranges of model indices."""
        selection = self.selectionModel().selection()
        qt_ranges = (selection.at(index) for index in range(selection.count()))
        return [
            (range(qt_range.top(), qt_range.bottom() + 1), range(qt_range.left(), qt_range.right() + 1))
            for qt_range in qt_ranges
        ]

    def update_viewports(self) -> None:
        """Schedule a repaint of the cells and both headers."""
        for viewport in (self.viewport(), *(header.viewport() for header in self.headers)):
            viewport.update()

    @override
    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.update_viewports()  # QTableView would enumerate every selected cell for screen readers

    @override
    def currentChanged(self, current: AnyModelIndex, previous: AnyModelIndex) -> None:
        super().currentChanged(current, previous)
        self.update_viewports()

    @override
    def sizeHintForColumn(self, column: int) -> int:
        model = self.model()
        rows = [index for index, _, _ in self.headers[ROWS].get_visible_sections()]
        return self.measure_width([model.index(row, column).data(DISPLAY_ROLE) or "" for row in rows])

    def measure_width(self, texts: list[str], max_width: int = 420) -> int:
        """Return the column width in pixels that fits `texts`, limited to `max_width`."""
        longest = sorted(set(texts), key=len)[-8:]  # the longest text is not always the widest
        return min(max_width, max(map(self.fontMetrics().horizontalAdvance, longest), default=0) + 2 * CELL_PADDING + 3)

    def fit_columns(self, shape: tuple[int, int], get_text: Callable[[int, int], str], min_width: int) -> None:
        """Fit the row header and the columns to a sample of rows, because measuring every cell takes minutes.

        Args:
            shape: The row and column counts.
            get_text: Returns the text of the cell at (row, column).
            min_width: The minimum column width in pixels.
        """
        model = self.model()
        row_count, column_count = shape

        def measure_header(column: int) -> int:
            return self.measure_width([model.headerData(column, ORIENTATIONS[COLUMNS], DISPLAY_ROLE)], 130)

        first_rows = range(min(row_count, 30))
        spaced_rows = range(0, row_count, row_count // 10 + 1)
        last_rows = range(max(0, row_count - 1), row_count)
        sample_rows = sorted({*first_rows, *spaced_rows, *last_rows})
        row_labels = [model.headerData(row, ORIENTATIONS[ROWS], DISPLAY_ROLE) for row in sample_rows]
        self.headers[ROWS].fitted_width = self.measure_width(row_labels, 190)
        widths = []
        for column in range(min(column_count, MAX_FITTED_COLUMNS)):
            header_width = measure_header(column)
            cell_width = self.measure_width([get_text(row, column) for row in sample_rows], 190)
            widths.append(max(min_width, header_width, cell_width))
        if column_count > MAX_FITTED_COLUMNS:
            self.headers[COLUMNS].setDefaultSectionSize(max(measure_header(column_count - 1), *widths))
        else:
            self.headers[COLUMNS].setDefaultSectionSize(min_width)
            for column, width in enumerate(widths):
                self.setColumnWidth(column, width)
        self.updateGeometries()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors = THEME.colors
        ranges = self.get_selected_ranges()
        dirty_rect = event.rect()
        if len(ranges) == 1 and len(ranges[0][ROWS]) * len(ranges[0][COLUMNS]) == 1:
            ranges = []  # the cursor outline already marks a single selected cell
        columns = [
            (column, left, width)
            for column, left, width in self.headers[COLUMNS].get_visible_sections()
            if left + width >= dirty_rect.left()
        ]
        grid_color = blend_colors(colors.card, colors.border, 0.6)
        selection_color = QColor(colors.blue)
        selection_color.setAlpha(55)
        with QPainter(self.viewport()) as painter:
            paint_cell = self.create_cell_painter(painter)
            for row, top, height in self.headers[ROWS].get_visible_sections():
                if top > dirty_rect.bottom() or top + height < dirty_rect.top():
                    continue
                spans = [selected_range[COLUMNS] for selected_range in ranges if row in selected_range[ROWS]]
                for column, left, width in columns:
                    rect = QRect(left, top, width - 1, height - 1)
                    painter.fillRect(left, top, width, height, grid_color)
                    paint_cell(rect, row, column)
                    if any(column in span for span in spans):
                        painter.fillRect(rect, selection_color)
            self.paint_cursor(painter)

    def paint_cursor(self, painter: QPainter) -> None:
        """Outline the current cell: blue if the view has focus, otherwise gray."""
        if self.currentIndex().isValid():
            painter.setPen(QPen(QColor(THEME.colors.blue if self.hasFocus() else THEME.colors.gray), 2))
            painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1))
