"""The sortable table of grading results, with one row for each submission."""

from collections.abc import Callable
from typing import override

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView

from engine.domain.result_columns import SortFilterState, sort_and_filter_answers
from engine.judge.grading import GradingResult, SubmissionResult, TestFailure
from engine.judge.scoreboard import FIRST_SUBTASK_COLUMN, build_score_columns
from engine.judge.verdicts import NonFailureKind
from engine.table.data import COLUMNS, ROWS
from gui.common.grid_view import ALIGN_LEFT, ALIGN_RIGHT, AnyModelIndex, GridView, draw_cell_text
from gui.common.theme import THEME, blend_colors
from gui.results.answers_view import AnswersModel

MAX_COLUMN_WIDTH = 320


class ScoreboardView(GridView):
    """Shows each submission's score and subtask verdicts, with failed subtasks in red."""

    current_cell_changed = Signal()
    cell_activated = Signal()  # by Return or a double click
    has_header_highlight = False

    def __init__(self) -> None:
        super().__init__("Scores")
        self.scores_model = AnswersModel(self)
        self.grading: GradingResult | None = None
        self.setModel(self.scores_model)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.headers[ROWS].hide()
        for signal in (self.headers[COLUMNS].sectionClicked, self.headers[COLUMNS].sectionDoubleClicked):
            signal.connect(self.sort_by_column)
        self.doubleClicked.connect(lambda: self.cell_activated.emit())

    def show_scores(self, grading: GradingResult | None) -> None:
        """Show `grading`, preserving the selected submission and the scroll position. None clears the table."""
        model = self.scores_model
        current_index = self.currentIndex()
        scroll_position = self.verticalScrollBar().value()
        selected_submission_index = model.row_order[current_index.row()] if current_index.isValid() else -1
        self.grading = grading
        columns = build_score_columns(grading, abbreviate=True) if grading else []
        row_count = len(grading.submission_results) if grading else 0
        if not grading:
            model.sort_filter_state = SortFilterState()
        row_order = sort_and_filter_answers(columns, row_count, model.sort_filter_state)
        model.set_contents(columns, row_order)
        for column_index, column in enumerate(columns):
            texts = {f"{column.header} ▲", *(str(column.get_value(index)) for index in row_order)}
            self.setColumnWidth(column_index, self.measure_width(list(texts), MAX_COLUMN_WIDTH))
        for row in np.flatnonzero(row_order == selected_submission_index):
            self.setCurrentIndex(model.index(int(row), current_index.column()))
        self.updateGeometries()
        self.verticalScrollBar().setValue(scroll_position)

    def sort_by_column(self, column: int) -> None:
        """Sort by `column` in ascending order, or reverse the order if the table is sorted by it already."""
        state = self.scores_model.sort_filter_state
        is_descending = column == state.sort_column and not state.is_descending
        self.scores_model.sort_filter_state = SortFilterState(column, is_descending)
        self.show_scores(self.grading)

    def get_selected_result(self) -> SubmissionResult | None:
        """Return the result of the submission in the current row, if any."""
        current_index = self.currentIndex()
        if not (self.grading and current_index.isValid()):
            return None
        submission_index: int = self.scores_model.row_order.item(current_index.row())
        return self.grading.submission_results[submission_index]

    def get_selected_failure(self) -> TestFailure | None:
        """Return the failure in the current cell's subtask, or else the selected submission's first failure."""
        result = self.get_selected_result()
        if not (self.grading and result and result.failures):
            return None
        first_failure = result.get_first_failure(self.grading.suite)
        group_index = self._get_group_index(self.currentIndex().column())
        return first_failure if group_index is None else result.failures[group_index] or first_failure

    def _get_group_index(self, column: int) -> int | None:
        """Return the index of the subtask group that `column` shows, or None if it is not a subtask column."""
        group_index = column - FIRST_SUBTASK_COLUMN
        return group_index if self.grading and 0 <= group_index < len(self.grading.suite.groups) else None

    @override
    def currentChanged(self, current: AnyModelIndex, previous: AnyModelIndex) -> None:
        super().currentChanged(current, previous)
        self.current_cell_changed.emit()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.cell_activated.emit()
        elif event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.sort_by_column(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    @override
    def get_alignment(self, column: int) -> int:
        return ALIGN_RIGHT if self.scores_model.columns[column].is_numeric else ALIGN_LEFT

    @override
    def create_cell_painter(self, painter: QPainter) -> Callable[[QRect, int, int], None]:
        colors = THEME.colors
        model = self.scores_model
        results = self.grading.submission_results if self.grading else []
        failure_background = blend_colors(colors.card, colors.red, 0.18)

        def paint_cell(rect: QRect, row: int, column: int) -> None:
            group_index = self._get_group_index(column)
            has_failed = (
                group_index is not None
                and results[model.row_order.item(row)].get_group_verdict(group_index) is not NonFailureKind.ACCEPTED
            )
            painter.fillRect(rect, failure_background if has_failed else colors.card)
            text_color = colors.red if has_failed else colors.text
            draw_cell_text(painter, rect, model.get_text(row, column), self.get_alignment(column), text_color)

        return paint_cell
