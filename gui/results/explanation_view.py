"""The view that explains the selected answer with text, charts and highlights in the table, or with a walkthrough."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QMenu, QWidget

from engine.domain.explanation import Explanation, WalkthroughStep
from engine.domain.problem import Question
from engine.domain.result import SolveResult
from engine.export.report import ReportFigure
from engine.utils.text import truncate_text, use_full_names
from gui.common.theme import STALE_INDICATOR_DELAY_MS, THEME
from gui.common.widgets import create_tab_bar, create_vbox, escape_mnemonics
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.results.panel import ExplanationPanel
from gui.results.walkthrough_view import WalkthroughView
from gui.table.view import EditableTableView

WALKTHROUGH_TAB_INDEX = 1
CONTENT_MARGIN = 8


class _StaleOverlay(QWidget):
    """A translucent overlay that dims a stale explanation."""

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(0.6)
            painter.fillRect(self.rect(), THEME.colors.card)


class ExplanationView(QFrame):
    """Computes explanations in a worker thread, and shows either the question's panel or the walkthrough."""

    answer_selected = Signal(int)
    panel_changed = Signal()

    def __init__(
        self,
        document: Document,
        jobs: PageJobQueues,
        table_view: EditableTableView,
        create_panel: Callable[[Question], ExplanationPanel],
    ) -> None:
        super().__init__()
        self._document = document
        self._jobs = jobs
        self._create_panel = create_panel
        self.table_view = table_view
        self.queue = jobs.explanation_queue
        self.result: SolveResult | None = None
        self.explanation: Explanation | None = None
        self._build_explanation: Callable[[], Explanation] | None = None  # of the latest request
        self.panel: ExplanationPanel | None = None
        self._panels: dict[Question, ExplanationPanel] = {}
        self.view_tabs = create_tab_bar("Explanations", "Why it holds", "How it is found")
        self.view_tabs.currentChanged.connect(self._on_tab_changed)
        self.walkthrough_view = WalkthroughView(document, jobs)
        self.walkthrough_view.step_changed.connect(self._highlight_step)
        self.walkthrough_view.hide()
        self._layout = create_vbox(self.view_tabs, self.walkthrough_view)
        self._layout.setStretch(1, 1)
        self.setLayout(self._layout)
        self._stale_overlay = _StaleOverlay(self)
        self._stale_timer = QTimer(self, singleShot=True, interval=STALE_INDICATOR_DELAY_MS)
        self._stale_timer.timeout.connect(self._show_stale_overlay)

    @property
    def is_showing_walkthrough(self) -> bool:
        """Whether the walkthrough tab is selected and the question has a walkthrough."""
        return self.view_tabs.currentIndex() == WALKTHROUGH_TAB_INDEX and self._has_walkthrough

    @property
    def _has_walkthrough(self) -> bool:
        return bool(self.result and self.result.question.build_walkthrough)

    def show_result(self, result: SolveResult, answer_index: int) -> None:
        """Switch to `result` and explain one answer. The table does not scroll, since the user may be typing in it."""
        self.result = result
        self.explanation = None
        self._stale_timer.start()
        self._request_explanation(partial(result.explainer.explain_answer, answer_index), should_scroll=False)

    def explain_answer(self, answer_index: int) -> None:
        """Explain another answer of the same result, and scroll the table to its cells."""
        if self.result:
            self._request_explanation(partial(self.result.explainer.explain_answer, answer_index))

    def set_up_to_date(self, is_up_to_date: bool) -> None:
        """Enable the view if `is_up_to_date`, otherwise disable and dim it."""
        self.setEnabled(is_up_to_date)
        if not is_up_to_date:
            self._show_stale_overlay()
        elif self.explanation:
            self._stale_overlay.hide()

    def render_figures(self, result: SolveResult) -> list[Callable[[], ReportFigure]]:
        """Render the panel's charts for a report, and return a function for each that encodes it.

        The list is empty until the charts show `result`. `ResultWaiter.run_when_charts_ready` waits for that.
        """
        if result is not self.result or self._jobs.is_updating_charts():
            return []
        if not (self.panel and self.explanation and self._build_explanation):
            return []
        return [
            partial(_build_full_caption_figure, encode_figure, self.explanation.text, self._build_explanation)
            for encode_figure in self.panel.render_figures()
        ]

    def _on_alternative_requested(self, build_explanation: Callable[[], Explanation]) -> None:
        if self.explanation:  # otherwise the panel still shows the previous result
            self._request_explanation(build_explanation)

    def _request_explanation(self, build_explanation: Callable[[], Explanation], should_scroll: bool = True) -> None:
        """Run `build_explanation` in a worker thread, and show its result."""
        self._build_explanation = build_explanation
        self.queue.cancel_and_enqueue(
            "Explaining", lambda _: build_explanation(), partial(self._show_explanation, should_scroll=should_scroll)
        )

    def _get_or_create_panel(self, question: Question) -> ExplanationPanel:
        if question not in self._panels:
            panel = self._panels[question] = self._create_panel(question)
            panel.answer_selected.connect(self.answer_selected)
            panel.alternative_requested.connect(self._on_alternative_requested)
            menu = panel.show_in_table_button.menu()
            menu.aboutToShow.connect(partial(self._populate_linked_cells_menu, menu))
            self._layout.addWidget(panel, 1)
        return self._panels[question]

    def _show_explanation(self, explanation: Explanation, should_scroll: bool) -> None:
        if self.result is None or self.result is not self._document.current_result:
            return
        previous_panel = self.panel
        self.panel = self._get_or_create_panel(self.result.question)
        if self.panel is not previous_panel:
            self._update_visible_widgets()
        if self.explanation is None:  # the first explanation of this result
            self.panel.set_explainer(self.result.explainer)
        self.explanation = explanation
        self._stale_timer.stop()
        self._stale_overlay.hide()
        self.panel.explanation_label.setText(explanation.text)
        self.panel.show_explanation(explanation)
        self._update_table_highlight(should_scroll)

    def _on_tab_changed(self) -> None:
        self._update_visible_widgets()
        self._update_table_highlight(should_scroll=True)
        if self.is_showing_walkthrough and not self.view_tabs.hasFocus():
            self.walkthrough_view.setFocus()  # so that the arrow keys change the step after a click on the tab

    def _update_visible_widgets(self) -> None:
        """Show either the current panel or the walkthrough, and the tabs if the question has both."""
        self.view_tabs.setVisible(self._has_walkthrough)
        top_margin = 0 if self._has_walkthrough else CONTENT_MARGIN
        self._layout.setContentsMargins(CONTENT_MARGIN, top_margin, CONTENT_MARGIN, CONTENT_MARGIN)
        for panel in self._panels.values():
            panel.setVisible(panel is self.panel and not self.is_showing_walkthrough)
        self.walkthrough_view.setVisible(self.is_showing_walkthrough)
        self.setFocusProxy(self.walkthrough_view if self.is_showing_walkthrough else self.panel or self.view_tabs)
        self.panel_changed.emit()

    def _update_table_highlight(self, should_scroll: bool) -> None:
        """Highlight the cells of the explanation or of the current step. Steps are built only while visible."""
        if not (self.result and self.explanation and self.result is self._document.current_result):
            return
        if self.is_showing_walkthrough:
            self.walkthrough_view.show_walkthrough(self.result, self.explanation.answer_index)
        else:
            self.table_view.set_highlight(self.explanation)
            if should_scroll and self.explanation.linked_cells:
                _, row, column = self.explanation.linked_cells[0]
                self._scroll_to_cell(row, column)

    def _highlight_step(self, step: WalkthroughStep, should_scroll: bool) -> None:
        if self.is_showing_walkthrough:
            self.table_view.set_highlight(step)
            if should_scroll and step.focus_cell:
                self._scroll_to_cell(*step.focus_cell)

    def _scroll_to_cell(self, row: int, column: int) -> None:
        """Center the cell in the table, unless it is fully visible already."""
        index = self.table_view.table_model.to_model_index(row, column)
        if not self.table_view.viewport().rect().contains(self.table_view.visualRect(index)):
            self.table_view.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtCenter)

    def _populate_linked_cells_menu(self, menu: QMenu) -> None:
        menu.clear()
        if self.explanation:
            for label, row, column in self.explanation.linked_cells:
                menu.addAction(escape_mnemonics(truncate_text(label)), partial(self._scroll_to_cell, row, column))

    def _show_stale_overlay(self) -> None:
        self._stale_overlay.show()
        self._stale_overlay.raise_()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._stale_overlay.setGeometry(self.contentsRect())


def _build_full_caption_figure(
    encode_figure: Callable[[], ReportFigure], explanation_text: str, build_explanation: Callable[[], Explanation]
) -> ReportFigure:
    """Encode a figure. If its caption is `explanation_text`, rebuild the caption without truncating names."""
    figure = encode_figure()
    with use_full_names():
        return figure._replace(caption=build_explanation().text) if figure.caption == explanation_text else figure
