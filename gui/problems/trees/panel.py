"""The explanation panel of the Visible trees problem, and its profile chart of the selected line."""

from functools import partial
from itertools import pairwise
from typing import override

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QComboBox

from engine.problems.trees.explanation import LineExplanation, TreesExplainer
from engine.problems.trees.solution import SIDES
from gui.charts.chart import Chart
from gui.charts.items import LegendItem, LegendSymbol
from gui.common.theme import blend_colors
from gui.common.widgets import (
    FlowLayout,
    create_button,
    create_frame,
    create_hbox,
    create_labeled_row,
    create_vbox,
    set_stretch,
)
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.trees.height_map import HeightMapChart, TreesChartData
from gui.results.chart_actions import ChartActions
from gui.results.chart_panel import ChartPanel

MAX_LABELED_BARS = 12
MAX_WIDE_BARS = 40  # With more bars than this, they have no gaps and no outlines.


class LineProfileChart(Chart[TreesChartData]):
    """A bar chart of the heights in the selected row or column, with the lines of sight."""

    title = "The line from the side"
    has_category_axis = True

    @override
    def draw_plot(self, data: TreesChartData) -> list[LegendItem]:
        colors = self.colors
        line = data.explanation
        indices = np.arange(len(line.heights))
        heights = line.heights
        has_tree = ~np.isnan(line.heights)
        self.set_axis_title("bottom", f"Looking from the {SIDES[line.side]} →")
        self.set_axis_title("left", "Height")
        self.set_bar_labels(line.names)
        if not has_tree.any():
            self.plot.setYRange(0, 1)
            self.add_text("No trees", indices.mean(), 0.5, color=colors.muted)
            return []
        min_height = heights[has_tree].min()
        max_height = heights[has_tree].max()
        height_span = (max_height - min_height) or abs(max_height) or 1
        baseline = 0 if 0 < min_height <= max_height / 2 else min_height - height_span / 4
        has_wide_bars = len(indices) <= MAX_WIDE_BARS
        for index in indices[has_tree].tolist():
            if line.is_visible[index]:
                fill: QColor | str = colors.orange
            else:
                fill = blend_colors(colors.card, colors.gray, 0.25 if has_wide_bars else 0.7)
            outline = colors.gray if has_wide_bars and not line.is_visible[index] else ""
            self.shapes.add_bar(index, baseline, heights[index], 0.6 if has_wide_bars else 1, fill, outline)
        # A line of sight runs from the top of each visible tree to the next visible tree.
        for start, end in pairwise([*indices[line.is_visible].tolist(), len(indices) - 0.5]):
            self.shapes.add_line((start, heights[int(start)], end, heights[int(start)]), colors.text, 1.2, dashed=True)
        if len(indices) <= MAX_LABELED_BARS:
            for index in indices[has_tree].tolist():
                anchor = 0.5, 1 if line.is_visible[index] else 0
                text_color = colors.text if line.is_visible[index] else colors.muted
                self.add_text(line.height_labels[index], index, heights[index], anchor, text_color)
        self.plot.setYRange(baseline, max_height + (max_height - baseline) * 0.16, padding=0)
        return [
            LegendItem(LegendSymbol.BOX, "visible", colors.orange),
            LegendItem(LegendSymbol.HOLLOW, "hidden", colors.gray),
            LegendItem(LegendSymbol.DASHED, "line of sight", colors.text),
            LegendItem(LegendSymbol.TEXT_ONLY, line.aggregation_note),
        ]

    @override
    def get_caption(self) -> str:
        return self.data.explanation.text if self.data else ""

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        if self.data is None or not 0 <= round(x) < len(self.data.explanation.tree_indices):
            return ""
        explainer, line, _ = self.data
        tree_index = int(line.tree_indices[round(x)])
        row, column = explainer.solution.get_cell_position(line.side, line.line_index, tree_index)
        return explainer.describe_tree(line.side, row, column)


class TreesPanel(ChartPanel):
    """The height map and the profile chart, with controls for the side, the zoom and hidden trees."""

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        self.height_map = HeightMapChart()
        self.profile_chart = LineProfileChart()
        super().__init__(document, jobs, chart_actions, [self.height_map, self.profile_chart])
        self.explainer: TreesExplainer | None = None
        self.side_combo = QComboBox()
        self.side_combo.addItems(SIDES)
        self.side_combo.activated.connect(self._select_side)
        self.hidden_checkbox = QCheckBox("Hidden from every side")
        self.hidden_checkbox.toggled.connect(self._set_marking_hidden)
        zoom_buttons = [
            create_button(text, action, variant="link", tooltip=tooltip)
            for text, action, tooltip in (
                ("+", partial(self.height_map.zoom_by, 2), "Zoom in, or use the mouse wheel"),
                ("−", partial(self.height_map.zoom_by, 0.5), "Zoom out"),
                ("Fit", self.height_map.zoom_to_fit, "Show the whole grid"),
            )
        ]
        for button in zoom_buttons:
            button.setAccessibleName(button.toolTip())
        controls = FlowLayout(
            create_frame(create_labeled_row("Seen from", self.side_combo)),
            create_frame(create_hbox(*zoom_buttons, spacing=2)),
            self.hidden_checkbox,
        )
        charts_layout = create_hbox(self.height_map, self.profile_chart, spacing=12)
        charts_layout.setStretch(0, 3)
        charts_layout.setStretch(1, 2)
        toolbar_layout = set_stretch(create_hbox(create_frame(controls), self.link_bar), 0)
        self.setLayout(set_stretch(create_vbox(self.explanation_label, toolbar_layout, charts_layout, spacing=3), 2))

    @override
    def set_explainer(self, explainer: TreesExplainer) -> None:
        self.explainer = explainer

    @override
    def show_explanation(self, explanation: LineExplanation) -> None:
        if self.explainer:
            self.side_combo.setCurrentIndex(explanation.side)
            for chart in (self.height_map, self.profile_chart):
                chart.set_data(TreesChartData(self.explainer, explanation, self.hidden_checkbox.isChecked()))

    def _set_marking_hidden(self, is_marking_hidden: bool) -> None:
        if self.height_map.data:
            self.height_map.set_data(self.height_map.data._replace(is_marking_hidden=is_marking_hidden))

    def _select_side(self, side: int) -> None:
        """Select the answer for the same line index from `side`, clamped to that side's line count."""
        if self.explainer and self.height_map.data:
            line_count = len(self.explainer.solution.visible_counts[side])
            line_index = min(self.height_map.data.explanation.line_index, line_count - 1)
            self.answer_selected.emit(self.explainer.solution.get_answer_index(side, line_index))
