"""The explanation panel of the ranking question, and its chart of ranks against one subject's weight."""

from collections.abc import Sequence
from fractions import Fraction
from html import escape
from itertools import compress, pairwise
from typing import Any, override

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTextBrowser

from engine.problems.weights.categories import DROP_LOWEST_SETTING, get_categories
from engine.problems.weights.formatting import format_percent_prose
from engine.problems.weights.ranking.explanation import (
    WEIGHT_STEP_COUNT,
    RankChartData,
    RankingExplainer,
    StudentExplanation,
)
from engine.problems.weights.ranking.settings import (
    PINNED_WEIGHTS_SETTING,
    WEIGHTS_SETTING,
    format_weights_setting,
    merge_active_weights,
    normalize_weights,
)
from engine.problems.weights.scaling import DEFAULT_WEIGHTS, OUT_OF_SETTING, has_complete_maxima, uses_course_points
from engine.table.edits import SettingsEdit
from engine.utils.text import truncate_text
from gui.charts.chart import Chart
from gui.charts.items import LegendItem, LegendSymbol
from gui.common.theme import blend_colors
from gui.common.widgets import create_button, create_hbox, create_vbox, set_properties, set_stretch
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.weights.sliders import WeightSliders
from gui.results.chart_actions import ChartActions
from gui.results.chart_panel import ChartPanel

MAX_DISPLAYED_RANKS = 7
TRANSITION_STEP_COUNT = 4  # weight steps over which a change of rank is drawn
X_PADDING_PERCENT = 8  # on each side of the x axis
PERCENT_TICKS = [[(percent, f"{percent}%") for percent in range(0, 101, 50)]]
MAX_LIVE_UPDATE_SECONDS = 0.1  # A table that solves more slowly is ranked only when the slider is released.


def assign_label_positions(ranks: list[int], max_rank: int) -> list[int]:
    """Return a distinct position for each label, in the order of `ranks` and as close to its rank as possible.

    Positions start at 1, and exceed `max_rank` only if there are more labels than that.
    """
    label_positions = [0] * len(ranks)
    label_position = 0
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    for assigned_count, index in enumerate(order):
        max_position = max_rank - (len(ranks) - 1 - assigned_count)
        label_position = max(label_position + 1, min(ranks[index], max_position))
        label_positions[index] = label_position
    return label_positions


class LeaderRanksChart(Chart[RankChartData]):
    """A line chart of the leaders' ranks as one subject's weight varies from 0 to 100%."""

    title = "The leaders' places"
    export_size = 760, 220

    @override
    def draw_plot(self, data: RankChartData) -> list[LegendItem]:
        """Draw the students' lines in gray with labels on the right, because hues identify subjects on this panel."""
        colors = self.colors
        min_stable_weight, max_stable_weight = data.stable_range
        weight_percent = 100 * float(data.weight)
        max_rank = min(MAX_DISPLAYED_RANKS, int(data.ranks_by_step.max()))  # larger ranks are clamped to this
        label_positions = assign_label_positions(data.ranks_by_step[:, -1].tolist(), max_rank)
        bottom = -max(max_rank, *label_positions) - 0.5
        self.shapes.add_bar(
            50 * float(min_stable_weight + max_stable_weight),
            bottom,
            -0.4,
            100 * float(max_stable_weight - min_stable_weight),
            blend_colors(colors.card, colors.gray, 0.2),
        )
        self.shapes.add_line((weight_percent, bottom, weight_percent, -0.4), colors.muted, dashed=True)
        # The selected student's line is drawn last, on top of the others.
        for index in sorted(range(len(data.student_names)), key=lambda index: index == data.selected_index):
            self._draw_student_line(data, index, max_rank, label_positions[index])
        is_truncated = data.ranks_by_step.max() > max_rank
        ticks = [
            (-rank, f"{rank}+" if is_truncated and rank == max_rank else str(rank)) for rank in range(1, max_rank + 1)
        ]
        self.plot.getAxis("left").setTicks([ticks])
        names = [
            self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, self.width() // 4)
            for name in data.student_names
        ]
        self.set_line_labels(
            [(-label_position, name) for label_position, name in zip(label_positions, names, strict=True)]
        )
        self.plot.getAxis("bottom").setTicks(PERCENT_TICKS)
        self.plot.getAxis("bottom").setStyle(hideOverlappingLabels=False)  # "100%" extends past the axis
        self.plot.setXRange(-X_PADDING_PERCENT, 100 + X_PADDING_PERCENT, padding=0)
        self.plot.setYRange(bottom, -0.4, padding=0)
        self.set_axis_title("bottom", f"Weight of {truncate_text(data.subject_name, 24)}")
        self.set_axis_title("left", "Place")
        return [
            LegendItem(LegendSymbol.LINE, names[data.selected_index], colors.text),
            LegendItem(LegendSymbol.BOX, "first place holds", blend_colors(colors.card, colors.gray, 0.4).name()),
        ]

    def _draw_student_line(self, data: RankChartData, student_index: int, max_rank: int, label_position: int) -> None:
        """Draw one student's ranks, with sloped transitions so that crossing lines are easy to follow."""
        colors = self.colors
        if student_index == data.selected_index:
            color = colors.text
            width = 2.6
        elif student_index % 2 == 0:
            color = colors.muted
            width = 1.1
        else:
            color = colors.gray
            width = 2.0
        y_offset = 0.05 * (student_index - len(data.student_names) / 2)
        y_values = y_offset - np.minimum(data.ranks_by_step[student_index], max_rank)
        transition_steps = TRANSITION_STEP_COUNT * np.flatnonzero(np.diff(y_values[::TRANSITION_STEP_COUNT]))
        vertex_steps = np.unique(
            [0, *transition_steps, *(transition_steps + TRANSITION_STEP_COUNT), WEIGHT_STEP_COUNT]
        ).tolist()
        for start, end in pairwise(vertex_steps):
            self.shapes.add_line(
                (100 * start / WEIGHT_STEP_COUNT, y_values[start], 100 * end / WEIGHT_STEP_COUNT, y_values[end]),
                color,
                width,
            )
        self.shapes.add_line((100, y_values[-1], 100 + X_PADDING_PERCENT, -label_position), colors.gray, 0.7)
        self.shapes.add_dot(
            100 * float(data.weight), y_offset - min(data.current_ranks[student_index], max_rank), color
        )

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw_plot()  # elides the names for the new width

    @override
    def get_caption(self) -> str:
        if self.data is None:
            return ""
        current_percent = format_percent_prose(self.data.weight)
        return (
            f"The leaders' places for every weight of {self.data.subject_name}. "
            f"The dashed line is its weight now, {current_percent}."
        )

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        if self.data is None or not 0 <= x <= 100:
            return ""
        ranks = self.data.ranks_by_step[:, round(x) * WEIGHT_STEP_COUNT // 100].tolist()
        ranked_names = sorted(zip(ranks, self.data.student_names, strict=True))
        return "\n".join([f"At a weight of {round(x)}%:", *(f"{rank}. {name}" for rank, name in ranked_names)])


class RankingPanel(ChartPanel):
    """The weight sliders, with the selected student's score breakdown or the chart of the leaders' ranks."""

    can_fit_beside_answers = False

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        self.chart = LeaderRanksChart()
        super().__init__(document, jobs, chart_actions, [self.chart])
        self.queue = jobs.chart_queue
        self.explainer: RankingExplainer | None = None
        self.explanation: StudentExplanation | None = None
        self._has_changed_weights = False
        self._prefers_chart = False  # over the score breakdown, which occupies the same area
        self.breakdown_view = set_properties(QTextBrowser(), accessibleName="The sum", frameShape=QFrame.Shape.NoFrame)
        self.breakdown_view.setMinimumHeight(1)
        self.breakdown_view.document().setDocumentMargin(0)
        self.sliders = WeightSliders()
        self.sliders.weights_changed.connect(self._apply_weight_texts)
        self.sliders.drop_count_changed.connect(self._apply_drop_count)
        self.sliders.input_rejected.connect(self.input_rejected)
        self.sliders.subject_selected.connect(self._request_chart_data)
        self.winning_weights_button = create_button("Use those weights", self._apply_winning_weights, variant="link")
        self.tie_weights_button = create_button("Try that move", self._apply_tying_weights, variant="link")
        tooltip = "Remember these weights. Then change them, and see who moves up or down"
        self.compare_button = create_button("", self._toggle_pinned_weights, variant="link", tooltip=tooltip)
        self.reset_button = create_button("Equal weights", self._reset_weights, variant="link")
        self._resets_to_points = False
        self.view_toggle_button = create_button("", self._toggle_view, variant="link")
        toolbar_layout = create_hbox(
            self.reset_button,
            self.compare_button,
            self.winning_weights_button,
            self.tie_weights_button,
            None,
            self.view_toggle_button,
            self.link_bar,
            spacing=0,
        )
        content_layout = create_hbox(self.sliders, self.chart, self.breakdown_view, spacing=10)
        for index, stretch in enumerate((3, 2, 2)):
            content_layout.setStretch(index, stretch)
        self.explanation_label.min_line_count = 2  # keeps the sliders from shifting during a drag
        self.setLayout(set_stretch(create_vbox(content_layout, self.explanation_label, toolbar_layout, spacing=3), 0))

    @override
    def set_explainer(self, explainer: RankingExplainer) -> None:
        self.explainer = explainer
        # The first solve also finds the possible winners, so only a later one measures the cost of a slider move.
        live_update = self.document.solve_seconds < MAX_LIVE_UPDATE_SECONDS or not self._has_changed_weights
        self.sliders.set_explainer(explainer, live_update=live_update)
        solution = explainer.solution
        table = solution.matrix.table
        is_by_points = uses_course_points(table) and not any(WEIGHTS_SETTING.get_weight_texts(table))
        has_maxima = has_complete_maxima(OUT_OF_SETTING.get_values(table), table.cells)
        self._resets_to_points = (
            has_maxima and not is_by_points and solution.has_equal_weights(solution.integer_weights)
        )
        self.reset_button.setText("Weights by points" if self._resets_to_points else "Equal weights")
        self.compare_button.setText("Stop comparing" if explainer.solution.pinned_weights else "Compare weights")

    @override
    def show_explanation(self, explanation: StudentExplanation) -> None:
        self.explanation = explanation
        explainer = self.explainer
        self.winning_weights_button.setVisible(bool(explanation.winning_weights))
        self.tie_weights_button.setVisible(
            bool(explainer and explainer.leader_margin and explainer.solution.ranks[explanation.student] == 1)
        )
        lines = (f"<b>{escape(title)}</b><br>{escape(detail)}" for title, detail in explanation.score_breakdown)
        self.breakdown_view.setHtml("<br>".join(lines))
        self._update_view_visibility()
        self._request_chart_data()

    def _toggle_view(self) -> None:
        self._prefers_chart = not self._prefers_chart
        self._update_view_visibility()

    def _update_view_visibility(self) -> None:
        """Show the score breakdown if there is one, unless the chart is available and preferred."""
        has_breakdown = bool(self.explanation and self.explanation.score_breakdown)
        has_chart = self.chart.data is not None
        shows_breakdown = has_breakdown and not (self._prefers_chart and has_chart)
        self.breakdown_view.setVisible(shows_breakdown)
        self.chart.setVisible(has_chart and not shows_breakdown)
        self.view_toggle_button.setVisible(has_breakdown and has_chart)
        self.view_toggle_button.setText("Show chart" if shows_breakdown else "Show sum")

    @override
    def toggle_enlarged(self, chart: Chart[Any]) -> None:
        self._prefers_chart = True
        self._update_view_visibility()
        super().toggle_enlarged(chart)

    @override
    def finish_editing(self) -> None:
        self.sliders.finish_editing()

    def _request_chart_data(self) -> None:
        """Compute the chart data for the selected subject and student in a background job."""
        explainer = self.explainer
        explanation = self.explanation
        subject_index = self.sliders.subject_index
        if explainer and explanation:
            self.queue.cancel_and_enqueue(
                "Drawing",
                lambda _: explainer.build_rank_chart_data(subject_index, explanation.student),
                self._on_chart_data_ready,
            )

    def _on_chart_data_ready(self, chart_data: RankChartData | None) -> None:
        self.chart.data = chart_data
        self._update_view_visibility()
        self.chart.redraw_plot()

    def _apply_winning_weights(self) -> None:
        if self.explanation and self.explanation.winning_weights:
            self._apply_weights(normalize_weights(self.explanation.winning_weights))

    def _apply_tying_weights(self) -> None:
        if self.explainer and self.explainer.leader_margin:
            self._apply_weights(self.explainer.leader_margin.tying_weights)

    def _apply_weights(self, weights: Sequence[Fraction]) -> None:
        """Apply `weights` to the active subjects, keeping the texts of the inactive ones."""
        is_active = self.sliders.is_active
        active_texts = format_weights_setting(list(compress(weights, is_active)))
        self._apply_weight_texts(merge_active_weights(self.sliders.weight_texts, is_active, active_texts))

    def _reset_weights(self) -> None:
        """Remove the stored weights, and select the default weights that the button names."""
        table = self.document.table
        settings = {WEIGHTS_SETTING.key: "", DEFAULT_WEIGHTS.key: "points" if self._resets_to_points else ""}
        if table.with_settings(settings).settings != table.settings:
            self.document.apply_edit(WEIGHTS_SETTING.label, SettingsEdit(settings))
            self._start_solve_if_idle()

    def _apply_weight_texts(self, texts: Sequence[str], merge_with_previous: bool = False) -> None:
        """Store `texts` as the weights. `merge_with_previous` makes a slider drag a single undo step."""
        self._has_changed_weights = True
        if self._sliders_match_table:
            encoded_texts = WEIGHTS_SETTING.encode_weights(self.document.table, texts)
            self._apply_setting(WEIGHTS_SETTING.label, WEIGHTS_SETTING.key, encoded_texts, merge_with_previous)

    def _apply_drop_count(self, category_index: int, count: int) -> None:
        """Store `count` as the number of lowest scores to drop in a category."""
        if self.explainer and self._sliders_match_table:
            texts = dict.fromkeys(self.explainer.score_matrix.get_source_columns(category_index), str(count))
            self.document.apply_edit(
                DROP_LOWEST_SETTING.label,
                SettingsEdit(DROP_LOWEST_SETTING.get_edit_settings(self.document.table, texts)),
            )
            self._start_solve_if_idle()

    def _toggle_pinned_weights(self) -> None:
        """Pin the current weights for comparison, or remove the pinned weights."""
        if self.explainer and self._sliders_match_table:
            texts: tuple[str, ...] = ()
            if not self.explainer.solution.pinned_weights:
                texts = PINNED_WEIGHTS_SETTING.encode_weights(self.document.table, self.sliders.weight_texts)
            self._apply_setting(self.compare_button.text(), PINNED_WEIGHTS_SETTING.key, texts)

    @property
    def _sliders_match_table(self) -> bool:
        """Return whether there is one slider per category, which an edit since the last solve may have changed."""
        return len(self.sliders.weight_texts) == len(get_categories(self.document.table))

    def _apply_setting(
        self, edit_label: str, key: str, texts: tuple[str, ...], merge_with_previous: bool = False
    ) -> None:
        """Store `texts` in the setting `key` and solve again, unless the value is unchanged."""
        if texts != self.document.table.settings.get(key, ()):
            self.document.apply_edit(edit_label, SettingsEdit({key: texts}), merge_with_previous=merge_with_previous)
            self._start_solve_if_idle()

    def _start_solve_if_idle(self) -> None:
        if not self.document.solve_queue.is_busy:
            self.document.start_solve()
