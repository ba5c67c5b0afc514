"""The explanation panel of the minimum-weights question, and its two charts.

The *rival* of a subject is the other subject that gets all the remaining weight in the worst case.
"""

from functools import partial
from typing import override

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from engine.problems.weights import RANKING_QUESTION
from engine.problems.weights.explanation import SubjectExplanation, WeightsChartData, WeightsExplainer
from engine.problems.weights.ranking.settings import WEIGHTS_SETTING, compute_worst_case_weights, format_weights_setting
from engine.problems.weights.scaling import SCALE_SETTING
from engine.table.data import COLUMNS
from engine.table.edits import SettingsEdit
from engine.utils.text import capitalize_first, truncate_text
from gui.charts.chart import Chart
from gui.charts.items import LegendItem, LegendSymbol
from gui.common.theme import blend_colors
from gui.common.widgets import create_button, create_hbox, create_vbox, set_stretch
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.results.chart_actions import ChartActions
from gui.results.chart_panel import ChartPanel

PERCENT_TICKS = [[(percent, f"{percent}%") for percent in range(0, 101, 25)]]

MAX_SIDE_BY_SIDE_ASPECT = 0.85  # maximum ratio of panel height to width for side-by-side charts


class MinWeightsChart(Chart[tuple[WeightsChartData, int]]):
    """A bar chart of each subject's minimum weight, or a histogram if there are many subjects.

    Its data is the chart data and the index of the selected subject.
    """

    title = "Least weights"
    has_category_axis = True
    plural_noun = "subjects"  # the user's term for the table's columns

    @override
    def draw_plot(self, data: tuple[WeightsChartData, int]) -> list[LegendItem]:
        overview, subject_index = data
        colors = self.colors
        selected_bar_index = int(overview.subject_bar_indices[subject_index])
        for bar_index, height in enumerate(overview.heights.tolist()):
            self.shapes.add_bar(
                bar_index, 0, height, 0.66, colors.orange if bar_index == selected_bar_index else colors.blue
            )
        self.add_text("▼", selected_bar_index, overview.heights[selected_bar_index])
        self.set_axis_title("left", capitalize_first(self.plural_noun) if overview.aggregation_note else "")
        self.set_bar_labels(overview.names)
        self.plot.setYRange(0, 1.14 * (overview.heights.max() if overview.aggregation_note else 100), padding=0)
        self.plot.getAxis("left").setTicks(None if overview.aggregation_note else PERCENT_TICKS)
        bar_label = self.plural_noun if overview.aggregation_note else "least weight"
        return [
            LegendItem(LegendSymbol.BOX, bar_label, colors.blue),
            LegendItem(LegendSymbol.BOX, "▼ selected", colors.orange),
            LegendItem(LegendSymbol.TEXT_ONLY, overview.aggregation_note),
        ]

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        descriptions = self.data[0].descriptions if self.data else []
        return descriptions[round(x)] if 0 <= round(x) < len(descriptions) else ""

    @override
    def on_clicked(self, x: float, y: float) -> None:
        if self.data and (subject_mask := self.data[0].subject_bar_indices == round(x)).any():
            self.answer_selected.emit(int(subject_mask.argmax()))


class CrossoverChart(Chart[SubjectExplanation]):
    """A line chart of the two students whose totals cross at the selected subject's minimum weight."""

    title = "The deciding pair"

    @override
    def draw_plot(self, data: SubjectExplanation) -> list[LegendItem]:
        colors = self.colors
        weight_percent = 100 * float(data.weight)
        self.plot.setXRange(0, 100, padding=0.07)
        self.plot.getAxis("bottom").setTicks(PERCENT_TICKS)
        self.plot.showAxis("left", data.lines is not None)
        if data.lines is None:
            self.set_axis_title("bottom", f"Weight of {truncate_text(data.subject_name, 24)}")
            self.plot.setYRange(0, 1)
            self.add_text("The order holds\nwhatever the weight.", 50, 0.5, (0.5, 0.5), colors.muted)
            return []
        self.set_axis_title(
            "bottom", f"Weight of {truncate_text(data.subject_name, 16)} (rest: {truncate_text(data.rival_name, 16)})"
        )
        self.set_axis_title("left", "Weighted average")
        totals = [float(total) for line in data.lines for total in line[1:]]
        min_total = min(totals)
        max_total = max(totals)
        margin = max((max_total - min_total) * 0.12, abs(max_total) * 1e-12)
        wrong_order_color = blend_colors(colors.card, colors.red, 0.1)
        self.shapes.add_bar(
            weight_percent / 2, min_total - margin, max_total + margin, weight_percent, wrong_order_color
        )
        self.shapes.add_line((weight_percent, min_total - margin, weight_percent, max_total + margin), colors.muted)
        for line, color, is_dashed in zip(data.lines, (colors.orange, colors.blue), (True, False), strict=True):
            self.shapes.add_line((0, line.start_total, 100, line.end_total), color, 2.2, is_dashed)
        tied_total = float(data.lines[0].compute_total(data.weight))
        self.shapes.add_dot(weight_percent, tied_total, colors.text)
        is_near_top = tied_total > (min_total + max_total) / 2
        anchor = 1.05 if weight_percent > 50 else -0.05, 1.1 if is_near_top else -0.1
        self.add_text(
            f"{data.percent_text}%", weight_percent, min_total - margin if is_near_top else max_total + margin, anchor
        )
        self.plot.setYRange(min_total - margin, max_total + margin, padding=0)
        lower_name, higher_name = (truncate_text(line.student_name, 18) for line in data.lines)
        return [
            LegendItem(LegendSymbol.DASHED, lower_name, colors.orange),
            LegendItem(LegendSymbol.LINE, higher_name, colors.blue),
            LegendItem(LegendSymbol.DISC, "tied", colors.text),
            LegendItem(LegendSymbol.BOX, "wrong order", blend_colors(colors.card, colors.red, 0.25).name()),
        ]

    @override
    def get_caption(self) -> str:
        return self.data.text if self.data else ""

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        return self.data.describe_totals(round(x)) if self.data and 0 <= round(x) <= 100 else ""


class WeightsPanel(ChartPanel):
    """The overview and crossover charts, with links to the ranking at the selected minimum weight."""

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        self.overview_chart = MinWeightsChart()
        self.crossover_chart = CrossoverChart()
        super().__init__(document, jobs, chart_actions, [self.overview_chart, self.crossover_chart])
        self.explainer: WeightsExplainer | None = None
        self.subject_index = 0
        tooltip = "See the ranking with this weight, and all the rest on the other one in the picture"
        at_minimum_button = create_button(
            "Rank at this weight", partial(self._show_ranking, False), variant="link", tooltip=tooltip
        )
        tooltip = "See the ranking with a little less weight, where the two in the picture swap places"
        below_minimum_button = create_button(
            "Just below", partial(self._show_ranking, True), variant="link", tooltip=tooltip
        )
        self._charts_layout = create_hbox(self.overview_chart, self.crossover_chart, spacing=12)
        self._charts_layout.setStretch(0, 5)
        self._charts_layout.setStretch(1, 6)
        toolbar_layout = create_hbox(at_minimum_button, below_minimum_button, None, self.link_bar, spacing=0)
        self.setLayout(
            set_stretch(create_vbox(self.explanation_label, toolbar_layout, self._charts_layout, spacing=3), 2)
        )

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        """Stack the charts vertically when the panel is tall and narrow, as it is beside the answer list."""
        is_narrow = self.height() > MAX_SIDE_BY_SIDE_ASPECT * self.width()
        self._charts_layout.setDirection(
            QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight
        )

    def _show_ranking(self, below_minimum: bool) -> None:
        """Switch to the ranking with the worst-case weights at, or just below, the selected subject's minimum."""
        if self.explainer and self.explainer.solution.matrix.table is self.document.table:
            weights = compute_worst_case_weights(
                self.explainer.solution, self.subject_index, below_minimum=below_minimum
            )
            texts = WEIGHTS_SETTING.encode_weights(self.document.table, format_weights_setting(weights))
            # The minimum weight is valid only on its own scale, and the two questions may have different defaults.
            scale = self.explainer.solution.scale
            ranking_scale = SCALE_SETTING.get_choice(self.document.table, RANKING_QUESTION.key)
            settings = {} if scale == ranking_scale else {SCALE_SETTING.key: scale}
            self.document.set_question(RANKING_QUESTION)
            self.document.apply_edit(WEIGHTS_SETTING.label, SettingsEdit({WEIGHTS_SETTING.key: texts, **settings}))

    @override
    def set_explainer(self, explainer: WeightsExplainer) -> None:
        self.explainer = explainer
        self.overview_chart.plural_noun = explainer.solution.score_matrix.get_noun(COLUMNS).plural

    @override
    def show_explanation(self, explanation: SubjectExplanation) -> None:
        if self.explainer:
            self.overview_chart.set_data((self.explainer.chart_data, explanation.answer_index))
            self.crossover_chart.set_data(explanation)
            self.subject_index = explanation.answer_index
