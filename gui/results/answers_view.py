"""The table of answers: a model and a view that can be sorted and filtered by name."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, override

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView

from engine.domain.result_columns import SortFilterState, sort_and_filter_answers
from engine.domain.solution import ResultColumn, Solution
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.text import quote_text
from gui.common.grid_view import (
    ALIGN_CENTER,
    ALIGN_LEFT,
    ALIGN_RIGHT,
    CELL_PADDING,
    DISPLAY_ROLE,
    INVALID_INDEX,
    ORIENTATIONS,
    TOOLTIP_ROLE,
    AnyModelIndex,
    GridView,
    draw_cell_text,
)
from gui.common.jobs import JobQueue
from gui.common.theme import THEME, blend_colors, get_series_color
from gui.common.widgets import format_tooltip

MIN_VISIBLE_ANSWERS = 12  # takes priority over the space for other widgets
ROW_PADDING = 5
MAX_PREFERRED_COLUMN_WIDTH = 260
MAX_LENGTH_WITHOUT_TOOLTIP = 16  # in characters; a longer text may not fit its cell


class AnswersModel(QAbstractTableModel):
    """A read-only model that shows result columns in a given row order."""

    def __init__(self, parent: GridView) -> None:
        super().__init__(parent)
        self.columns: list[ResultColumn] = []
        self.row_order: Array = np.arange(0)  # the answer index of each row
        self.sort_filter_state = SortFilterState()

    def set_contents(self, columns: list[ResultColumn], row_order: Array) -> None:
        """Reset the model to show `columns` for the answer indices in `row_order`."""
        self.beginResetModel()
        self.columns = columns
        self.row_order = row_order
        self.endResetModel()

    def get_text(self, row: int, column: int) -> str:
        """Return the display text of a cell. `row` is an index into `row_order`."""
        return str(self.columns[column].get_value(self.row_order.item(row)))

    @override
    def rowCount(self, parent: AnyModelIndex = INVALID_INDEX) -> int:
        return 0 if parent.isValid() else len(self.row_order)

    @override
    def columnCount(self, parent: AnyModelIndex = INVALID_INDEX) -> int:
        return 0 if parent.isValid() else len(self.columns)

    @override
    def data(self, index: AnyModelIndex, role: int = DISPLAY_ROLE) -> Any:
        if role not in (DISPLAY_ROLE, TOOLTIP_ROLE) or not index.isValid():
            return None
        text = self.get_text(index.row(), index.column())
        if role == DISPLAY_ROLE:
            return text
        has_tooltip = len(text) > MAX_LENGTH_WITHOUT_TOOLTIP or self.columns[index.column()].get_bar_fractions
        return format_tooltip(text if has_tooltip else "")

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE) -> Any:
        if role not in (DISPLAY_ROLE, TOOLTIP_ROLE):
            return None
        if orientation == ORIENTATIONS[ROWS] or not 0 <= section < len(self.columns):
            return ""
        column = self.columns[section]
        if role == TOOLTIP_ROLE:
            return f"{column.description} Click to sort.".strip()
        if section != self.sort_filter_state.sort_column:
            return column.header
        return column.header + (" ▼" if self.sort_filter_state.is_descending else " ▲")


class AnswersView(GridView):
    """Lists the answers of a solution, and tracks the one to explain. Sorting and filtering run on `queue`."""

    answer_selected = Signal(int)
    has_header_highlight = False

    def __init__(self, queue: JobQueue) -> None:
        super().__init__("Answers")
        self.queue = queue
        self.answers_model = AnswersModel(self)
        self.solution: Solution | None = None
        self.answer_index = 0  # the answer that is explained
        self.wrong_mask: Array | None = None  # for each answer, whether a checked output has it wrong
        self._columns: list[ResultColumn] = []
        self._is_updating = False  # while set, selection changes do not emit `answer_selected`
        self.setModel(self.answers_model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.headers[ROWS].hide()
        self.headers[ROWS].setDefaultSectionSize(self.fontMetrics().height() + ROW_PADDING)
        self.preferred_width = 0
        for signal in (self.headers[COLUMNS].sectionClicked, self.headers[COLUMNS].sectionDoubleClicked):
            signal.connect(self.sort_by_column)

    @property
    def no_match_message(self) -> str:
        """The placeholder text if the filter matches no row, otherwise an empty string."""
        query = self.answers_model.sort_filter_state.query
        return f"No name matches {quote_text(query)}." if query and not len(self.answers_model.row_order) else ""

    def show_solution(self, solution: Solution, answer_index: int, columns: list[ResultColumn]) -> None:
        """Show `columns` of `solution` with `answer_index` selected, and reapply the sort order and the filter."""
        self.solution = solution
        self.answer_index = answer_index
        self._columns = columns
        self.min_visible_rows = min(max(solution.listed_count, 2), MIN_VISIBLE_ANSWERS)
        self.updateGeometry()
        state = self.answers_model.sort_filter_state
        self._show_rows(np.arange(solution.listed_count))
        if state.sort_column is not None and state.sort_column >= len(self._columns):
            state = state._replace(sort_column=None)
        self.apply_sort_and_filter(state)

    def sort_by_column(self, column: int) -> None:
        """Cycle the sort order of `column`: ascending, descending, unsorted."""
        state = self.answers_model.sort_filter_state
        is_same_column = column == state.sort_column
        sort_column = None if is_same_column and state.is_descending else column
        is_descending = is_same_column and not state.is_descending
        self.apply_sort_and_filter(state._replace(sort_column=sort_column, is_descending=is_descending))

    def filter_by_name(self, query: str) -> None:
        """Show only the answers whose name matches `query`, or all if it is blank."""
        self.apply_sort_and_filter(self.answers_model.sort_filter_state._replace(query=query.strip()))

    def apply_sort_and_filter(self, state: SortFilterState) -> None:
        """Store `state`, and compute the new row order in a worker thread."""
        has_changed = state != self.answers_model.sort_filter_state
        self.answers_model.sort_filter_state = state
        self.queue.cancel_jobs()
        if self.solution and (has_changed or state != SortFilterState()):
            columns = self._columns
            row_count = self.solution.listed_count
            self.queue.cancel_and_enqueue(
                "Sorting",
                lambda progress: sort_and_filter_answers(columns, row_count, state, progress),
                self._on_rows_sorted,
            )

    def select_answer(self, answer_index: int) -> None:
        """Select the row of `answer_index`, unless the filter hides that row.

        Only the first `solution.listed_count` answers are *listed*, that is, have a row of their own. A chart can
        select the others, which reuse the rows in the same order, hence the modulo. In the trees problem, for example,
        the views from both ends of a line of trees share one row.
        """
        listed_count = self.solution.listed_count if self.solution else answer_index + 1
        matching_rows = np.flatnonzero(self.answers_model.row_order == answer_index % listed_count)
        was_updating = self._is_updating
        self._is_updating = True
        if len(matching_rows):
            flags = QItemSelectionModel.SelectionFlag
            index = self.answers_model.index(int(matching_rows[0]), 0)
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
            self.scrollTo(index)
        self._is_updating = was_updating
        if not was_updating and answer_index != self.answer_index:
            self.answer_index = answer_index
            self.answer_selected.emit(answer_index)

    def get_selected_answers(self) -> Array:
        """Return the answer indices of the selected rows, in display order."""
        selected_mask = np.zeros(len(self.answers_model.row_order), bool)
        for rows, _ in self.get_selected_ranges():
            selected_mask[rows.start : rows.stop] = True
        return self.answers_model.row_order[selected_mask]

    def _on_rows_sorted(self, row_order: Array) -> None:
        self._show_rows(row_order)
        self.scrollToTop()
        if len(row_order) and not self.currentIndex().isValid():
            self.selectRow(0)

    def _show_rows(self, row_order: Array) -> None:
        """Reset the model to `row_order`, preserving the scroll position and the selected answer."""
        scroll_position = self.verticalScrollBar().value()
        self._is_updating = True
        self.answers_model.set_contents(self._columns, row_order)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scroll_position)
        self._fit_columns()
        self.select_answer(self.answer_index)
        self.setAccessibleDescription(self.no_match_message)
        self._is_updating = False

    def _measure_column(self, column_index: int) -> int:
        """Return the preferred width of a column, from its header and a sample of at most 20 rows."""
        model = self.answers_model
        column = model.columns[column_index]
        if column.get_bar_fractions is not None:
            return MAX_PREFERRED_COLUMN_WIDTH
        header = column.header + (" ▲" if column_index == model.sort_filter_state.sort_column else "")
        sampled_rows = range(0, len(model.row_order), len(model.row_order) // 20 + 1)
        texts = [header, *(model.get_text(row, column_index) for row in sampled_rows)]
        return self.measure_width(texts, MAX_PREFERRED_COLUMN_WIDTH)

    def _fit_columns(self) -> None:
        """Resize the columns to fill the viewport, and update `preferred_width`."""
        preferred_widths = [self._measure_column(index) for index in range(len(self.answers_model.columns))]
        self.preferred_width = sum(preferred_widths) + self.verticalScrollBar().sizeHint().width()
        # The widest columns shrink first, so that long texts do not cause numbers to be truncated.
        available_width = self.viewport().width()
        max_width = bisect_left(
            range(max(preferred_widths, default=0)),
            available_width,
            key=lambda limit: sum(min(width, limit) for width in preferred_widths),
        )
        widths = [min(width, max(1, max_width)) for width in preferred_widths]
        for column_index, width in enumerate(widths):
            self.setColumnWidth(column_index, width * available_width // sum(widths))

    @override
    def currentChanged(self, current: AnyModelIndex, previous: AnyModelIndex) -> None:
        super().currentChanged(current, previous)
        if not current.isValid() or self._is_updating:
            return
        answer_index = self.answers_model.row_order.item(current.row())
        if answer_index != self.answer_index:
            self.answer_index = answer_index
            self.answer_selected.emit(answer_index)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        self.scrollTo(self.currentIndex())

    @override
    def get_alignment(self, column: int) -> int:
        return ALIGN_RIGHT if self.answers_model.columns[column].is_numeric else ALIGN_LEFT

    @override
    def paint_cursor(self, painter: QPainter) -> None:
        """Paint a marker at the left edge of the current row, and `no_match_message` if there is one."""
        draw_cell_text(painter, self.viewport().rect(), self.no_match_message, ALIGN_CENTER, THEME.colors.muted)
        if self.currentIndex().isValid():
            rect = self.visualRect(self.currentIndex())
            painter.fillRect(0, rect.top(), 4 if self.hasFocus() else 2, rect.height(), THEME.colors.blue)

    @override
    def create_cell_painter(self, painter: QPainter) -> Callable[[QRect, int, int], None]:
        colors = THEME.colors
        model = self.answers_model
        default_text_color = colors.text if self.isEnabled() else colors.gray
        wrong_background = blend_colors(colors.card, colors.red, 0.18)

        def paint_cell(rect: QRect, row: int, column: int) -> None:
            is_wrong = self.wrong_mask is not None and self.wrong_mask[model.row_order[row]]
            painter.fillRect(rect, wrong_background if is_wrong else colors.card)
            if get_bar_fractions := model.columns[column].get_bar_fractions:
                _paint_stacked_bar(painter, rect, get_bar_fractions(model.row_order.item(row)))
                return
            text_color = colors.red if is_wrong else default_text_color
            draw_cell_text(painter, rect, model.get_text(row, column), self.get_alignment(column), text_color)

        return paint_cell


def _paint_stacked_bar(painter: QPainter, cell_rect: QRect, fractions: list[float]) -> None:
    """Paint one segment for each of `fractions`, which are relative to the padded width of `cell_rect`."""
    bar_rect = QRectF(cell_rect.adjusted(CELL_PADDING, 4, -CELL_PADDING, -4))
    offset = 0.0
    for segment_index, fraction in enumerate(fractions):
        width = min(fraction * bar_rect.width(), bar_rect.width() - offset)
        gap = 1 if width > 3 else 0
        segment_rect = QRectF(bar_rect.left() + offset, bar_rect.top(), width - gap, bar_rect.height())
        painter.fillRect(segment_rect, get_series_color(segment_index))
        offset += width
