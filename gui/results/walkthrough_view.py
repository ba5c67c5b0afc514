"""The view that shows, one step at a time, how the selected answer is computed."""

from functools import cached_property, partial
from html import escape
from typing import TYPE_CHECKING, override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextTable
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser, QWidget

from engine.domain.explanation import StepTable, Walkthrough, WalkthroughStep
from engine.domain.result import SolveResult
from engine.utils.text import format_count
from gui.common.theme import THEME, blend_colors
from gui.common.widgets import (
    NoWheelComboBox,
    WrappedLabel,
    create_button,
    create_hbox,
    create_vbox,
    set_properties,
    set_stretch,
)
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues

if TYPE_CHECKING:
    from gui.charts.chart import StepChartView

MIN_STEP_TABLE_LINES = 5  # lines of text
HIGHLIGHT_TINT = 0.25  # the fraction of orange in the background of a highlighted row
ARROW_KEY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class WalkthroughView(QWidget):
    """Shows one step of a walkthrough as text with a table or a chart, and has controls to change the step."""

    step_changed = Signal(object, bool)  # the WalkthroughStep, and whether the user navigated to it
    example_requested = Signal()

    def __init__(self, document: Document, jobs: PageJobQueues) -> None:
        super().__init__()
        self._document = document
        self._queue = jobs.create_queue(cancellable=False)
        self.steps: list[WalkthroughStep] = []
        self._steps_cache_key: tuple[SolveResult, int] | None = None  # the result and answer index of `steps`
        self._is_chart_created = False
        self.back_button = create_button("◀ Back", partial(self._move_step, -1), tooltip="The step before (←)")
        self.next_button = create_button("Next ▶", partial(self._move_step, 1), tooltip="The next step (→)")
        self.step_combo = set_properties(NoWheelComboBox(), accessibleName="Step", maxVisibleItems=30)
        self.step_combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.step_combo.activated.connect(partial(self._show_step, is_user_action=True))
        self.step_label = set_properties(WrappedLabel(), accessibleName="This step")
        self.step_table_view = set_properties(QTextBrowser(), accessibleName="The step's figures", openLinks=False)
        self.step_table_view.setFrameShape(QFrame.Shape.NoFrame)
        self.step_table_view.document().setDefaultStyleSheet("th, td { padding: 3px 12px 3px 4px }")
        self.step_table_view.setMinimumHeight(MIN_STEP_TABLE_LINES * self.fontMetrics().height())
        self.example_button = create_button(
            "See every step at work on a small table",
            self.example_requested.emit,
            variant="link",
            tooltip="Opens an example on which every step has something to show. Undo brings your table back.",
        )
        navigation_row = set_stretch(create_hbox(self.back_button, self.step_combo, self.next_button), 1)
        example_row = create_hbox(self.example_button, None)
        self._layout = set_stretch(create_vbox(navigation_row, self.step_label, self.step_table_view, example_row), 2)
        self.setLayout(self._layout)
        self.setFocusProxy(self.step_combo)
        THEME.changed.connect(self._render_step_table)

    @cached_property
    def chart(self) -> StepChartView:
        """The chart of the current step, created and added to the layout on first use."""
        from gui.charts.chart import StepChartView  # deferred: imports pyqtgraph

        chart = StepChartView()
        self._layout.insertWidget(self._layout.indexOf(self.step_table_view), chart, 1)
        self._is_chart_created = True
        return chart

    def show_walkthrough(self, result: SolveResult, answer_index: int) -> None:
        """Show the steps for one answer of `result`. They are built in a worker thread unless they are cached."""
        if self._steps_cache_key == (result, answer_index):
            self._queue.cancel_jobs()
            self._show_step(self.step_combo.currentIndex(), is_user_action=False)
        else:
            self._queue.cancel_and_enqueue(
                "Working out the steps",
                partial(result.build_walkthrough, answer_index),
                partial(self._on_walkthrough_built, result, answer_index),
            )

    def _on_walkthrough_built(self, result: SolveResult, answer_index: int, walkthrough: Walkthrough) -> None:
        """Replace the steps, and select the one with the same title as the previously selected step, if any."""
        if result is not self._document.current_result:
            return
        previous_title = self.steps[self.step_combo.currentIndex()].title if self.steps else ""
        self.steps = walkthrough.build_all_steps()
        self._steps_cache_key = (result, answer_index)
        titles = [step.title for step in self.steps]
        self.step_combo.clear()
        self.step_combo.addItems([f"Step {number} of {len(titles)}: {title}" for number, title in enumerate(titles, 1)])
        self.example_button.setVisible(walkthrough.is_abridged)
        self._show_step(titles.index(previous_title) if previous_title in titles else 0, is_user_action=False)

    def _move_step(self, offset: int) -> None:
        """Show the step `offset` positions after the current one, if it exists."""
        if not self.isAncestorOf(self.window().focusWidget() or self.window()):
            self.setFocus()  # so that the arrow keys work after a click on a button
        step_index = self.step_combo.currentIndex() + offset
        if 0 <= step_index < len(self.steps):
            self._show_step(step_index, is_user_action=True)

    def _show_step(self, step_index: int, is_user_action: bool) -> None:
        step = self.steps[step_index]
        self.step_combo.setCurrentIndex(step_index)
        has_previous = step_index > 0
        has_next = step_index + 1 < len(self.steps)
        for button, is_enabled in ((self.back_button, has_previous), (self.next_button, has_next)):
            if button.hasFocus() and not is_enabled:
                self.step_combo.setFocus()
            button.setEnabled(is_enabled)
        self.step_label.setText(step.text)
        if step.chart:
            self.chart.set_data(step.chart)
        if self._is_chart_created:
            self.chart.setVisible(bool(step.chart))
        self.step_table_view.setVisible(not step.chart)
        self._render_step_table()
        self.step_changed.emit(step, is_user_action)

    def _render_step_table(self) -> None:
        """Render the current step's table in the theme's colors, and scroll to its first highlighted row."""
        step_table = self.steps[self.step_combo.currentIndex()].step_table if self.steps else None
        self.step_table_view.setHtml(_format_step_table_html(step_table) if step_table else "")
        for frame in self.step_table_view.document().rootFrame().childFrames():
            if step_table and step_table.highlighted_indices and isinstance(frame, QTextTable):
                # The cursor is invisible, but the view scrolls to it. Row 0 is the header row.
                highlighted_cell = frame.cellAt(step_table.highlighted_indices[0] + 1, 0)
                self.step_table_view.setTextCursor(highlighted_cell.firstCursorPosition())

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if offset := ARROW_KEY_STEPS.get(Qt.Key(event.key())):
            self._move_step(offset)
        else:
            super().keyPressEvent(event)


def _format_step_table_html(step_table: StepTable) -> str:
    colors = THEME.colors
    highlight_color = blend_colors(colors.card, colors.orange, HIGHLIGHT_TINT).name()
    header_cells = "".join(f'<th align="left">{escape(header)}</th>' for header in step_table.headers)
    html_rows = [f'<tr style="color: {colors.muted}; background: {colors.header}">{header_cells}</tr>']
    for row_index, row in enumerate(step_table.rows):
        is_highlighted = row_index in step_table.highlighted_indices
        style = f"font-weight: bold; background: {highlight_color}" if is_highlighted else ""
        cells = "".join(f"<td>{escape(text)}</td>" for text in row)
        html_rows.append(f'<tr style="{style}">{cells}</tr>')
    omitted_text = f"and {format_count(step_table.omitted_count, 'more line')}" if step_table.omitted_count else ""
    table_html = f'<table cellspacing="0">{"".join(html_rows)}</table>'
    return f'{table_html}<p style="color: {colors.muted}">{omitted_text}</p>'
