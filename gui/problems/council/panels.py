"""The explanation panels of the two Council questions, and their bar charts."""

from functools import partial
from typing import NamedTuple, override

from PySide6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QTransform
from PySide6.QtWidgets import QComboBox, QTabWidget, QTreeWidget, QTreeWidgetItem

from engine.problems.council.explanation import (
    ALWAYS_FAILS,
    ALWAYS_PASSES,
    DEPENDS_ON_DEPUTY,
    MAX_LISTED_DEPUTIES,
    ChairExplanation,
    CouncilExplainer,
)
from engine.problems.council.formatting import format_member_name, format_member_names, format_signed_count
from engine.problems.council.tally_explanation import OrdinanceExplanation, TallyBar
from engine.problems.council.vote_status import CLOSE, LOST, SAFE
from engine.table.data import ROWS
from engine.utils.text import format_count
from gui.charts.chart import Chart
from gui.charts.items import LegendItem, LegendSymbol, PixelSpaceItem
from gui.common.theme import ThemeColors, blend_colors
from gui.common.widgets import (
    NoWheelSpinBox,
    create_frame,
    create_hbox,
    create_label,
    create_labeled_row,
    create_vbox,
    set_properties,
    set_stretch,
)
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.results.chart_actions import ChartActions
from gui.results.chart_panel import ChartPanel

BAR_WIDTH = 0.62  # in data coordinates, where adjacent bars are 1 apart
_CHAIR_INDEX_ROLE = Qt.ItemDataRole.UserRole
STATUS_LABELS = {SAFE: "passed", CLOSE: "passed, close", LOST: "lost"}


class BarLabel(NamedTuple):
    """The text above one bar."""

    bar_index: int
    text: str
    short_text: str  # replaces `text` when the bars are narrow
    color: str


class BarAnnotationsItem(PixelSpaceItem):
    """Paints the labels above bars, and the break markers on bars that the axis truncates."""

    def __init__(self, colors: ThemeColors, font: QFont) -> None:
        super().__init__()
        self._background_color = colors.card
        self._font = font
        self.labels: list[BarLabel] = []
        self.breaks: list[tuple[int, float]] = []  # (bar index, height)

    def add_label(self, bar_index: int, text: str, short_text: str, color: str) -> None:
        """Add `text` above a bar. All labels use their `short_text` if any label is wider than the bar spacing."""
        self.labels.append(BarLabel(bar_index, text, short_text, color))

    def add_break(self, bar_index: int, height: float) -> None:
        """Add a break marker across a bar at `height`, in data coordinates."""
        self.breaks.append((bar_index, height))

    @override
    def paint_in_pixels(self, painter: QPainter, to_pixels: QTransform) -> None:
        bar_spacing = to_pixels.m11()
        half_break = QPointF(bar_spacing * BAR_WIDTH / 2 + 1, -2)
        painter.setPen(QPen(QColor(self._background_color), 3))
        for bar_index, height in self.breaks:
            center = to_pixels.map(QPointF(bar_index, height))
            painter.drawLine(QLineF(center - half_break, center + half_break))
        painter.setFont(self._font)
        metrics = painter.fontMetrics()
        use_short_text = any(metrics.horizontalAdvance(label.text) >= bar_spacing for label in self.labels)
        for bar_index, full_text, short_text, color in self.labels:
            text = short_text if use_short_text else full_text
            width = metrics.horizontalAdvance(text)
            height = metrics.height()
            painter.save()
            painter.translate(to_pixels.map(QPointF(bar_index, 0)).x(), 1)
            rect = QRectF(-width / 2, 0, width, height)
            if width >= bar_spacing:
                painter.rotate(-90)
                rect = QRectF(-width, -height / 2, width, height)
                painter.fillRect(rect, self._background_color)
            painter.setPen(color)
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
            painter.restore()


class ChairOutcomeTree(QTreeWidget):
    """A tree of the chairs, grouped by the number of ordinances that they can pass."""

    chair_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        set_properties(self, uniformRowHeights=True, headerHidden=True, accessibleName="Chairs by outcome")
        self.explainer: CouncilExplainer | None = None
        self.itemExpanded.connect(self._populate_group)
        self.currentItemChanged.connect(self._on_current_item_changed)

    def set_explainer(self, explainer: CouncilExplainer) -> None:
        """Replace the items with one collapsed group for each outcome in `explainer`."""
        self.explainer = explainer
        with QSignalBlocker(self):
            self.clear()
        for outcome in explainer.chair_groups:
            group = QTreeWidgetItem(
                self,
                [
                    outcome.format_summary(explainer.ordinance_noun),
                    format_member_names(explainer.matrix, outcome.chairs, 5),
                ],
            )
            group.setData(0, _CHAIR_INDEX_ROLE, outcome.chairs.item(0))
            group.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self.resizeColumnToContents(0)
        self.setColumnWidth(0, self.columnWidth(0) + 40)

    def _populate_group(self, group: QTreeWidgetItem) -> None:
        """Create the children of `group` when it is first expanded."""
        if self.explainer is None or group.childCount():
            return
        matrix = self.explainer.matrix
        chairs = self.explainer.chair_groups[self.indexOfTopLevelItem(group)].chairs
        for chair in chairs[:MAX_LISTED_DEPUTIES].tolist():
            deputy = format_member_name(matrix, self.explainer.solution.best_deputies.item(chair))
            item = QTreeWidgetItem(group, [format_member_name(matrix, chair), f"with {deputy} as deputy"])
            item.setData(0, _CHAIR_INDEX_ROLE, chair)
        if len(chairs) > MAX_LISTED_DEPUTIES:
            QTreeWidgetItem(
                group, [f"{len(chairs) - MAX_LISTED_DEPUTIES:,} more chairs", "Sort the answers to see them all."]
            )

    def _on_current_item_changed(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and (chair := item.data(0, _CHAIR_INDEX_ROLE)) is not None:
            self.chair_selected.emit(chair)


class ChairVotesChart(Chart[ChairExplanation]):
    """A bar chart of each ordinance's yes votes against the threshold, for one chair and deputy."""

    title = "Yes votes"
    has_category_axis = True

    @override
    def draw_plot(self, data: ChairExplanation) -> list[LegendItem]:
        colors = self.colors
        bars = data.chart_data.bars
        axis_min, axis_max = data.chart_data.axis_range
        status_colors = {ALWAYS_PASSES: colors.blue, DEPENDS_ON_DEPUTY: colors.orange, ALWAYS_FAILS: colors.gray}
        annotations = BarAnnotationsItem(colors, self.font())
        shows_surplus = data.chart_data.required_votes is None
        threshold = data.chart_data.required_votes or 0
        self.plot.addItem(annotations, ignoreBounds=True)
        # If the axis range omits vote counts, the bars overshoot its ends and get a break marker there.
        overshoot = (axis_max - axis_min) * 0.16
        bar_bottom = axis_min - overshoot * (axis_min != 0)
        max_bar_top = axis_max + overshoot * any(bar.height > axis_max for bar in bars)
        for bar_index, bar in enumerate(bars):
            if bar.height >= axis_min:
                bar_top = max_bar_top if bar.height > axis_max else bar.height
                self.shapes.add_bar(bar_index, bar_bottom, bar_top, BAR_WIDTH, status_colors[bar.pass_status])
                if axis_min != 0:
                    annotations.add_break(bar_index, axis_min - overshoot / 2)
                if bar.height > axis_max:
                    annotations.add_break(bar_index, axis_max + overshoot / 2)
            else:
                self.add_text("↓", bar_index, bar_bottom, color=colors.muted)
            for bottom, yes_count, is_hatched in (
                (bar.height, bar.deputy_yes_count, True),
                (bar.height + bar.deputy_yes_count, bar.chair_yes_count, False),
            ):
                if yes_count and axis_min <= bottom < axis_max:
                    self.shapes.add_bar(
                        bar_index, bottom, bottom + 1, BAR_WIDTH, outline=colors.text, hatched=is_hatched
                    )
            symbol = "✓" if bar.is_passed else "✗"
            # A count outside the axis range cannot be read from the axis, so even the short label includes it.
            short_text = symbol if axis_min <= bar.height <= axis_max else symbol + bar.height_label
            annotations.add_label(
                bar_index, symbol + bar.height_label, short_text, colors.text if bar.is_passed else colors.muted
            )
        self.shapes.add_line((-0.6, threshold, len(bars), threshold), colors.text, 1.5, dashed=True)
        self.set_bar_labels([bar.name for bar in bars])
        self.plot.setYRange(bar_bottom, max_bar_top + (max_bar_top - bar_bottom) * 0.18, padding=0)
        tick_step = max(1, (axis_max - axis_min + 3) // 4)
        ticks = range(threshold - (threshold - axis_min) // tick_step * tick_step, axis_max + 1, tick_step)
        self.plot.getAxis("left").setTicks(
            [[(votes, format_signed_count(votes) if shows_surplus else f"{votes:,}") for votes in ticks]]
        )
        self.set_axis_title("left", "To spare" if shows_surplus else "Yes votes")
        truncation_note = "Broken bars are cut short. " if bar_bottom < axis_min or max_bar_top > axis_max else ""
        return [
            *(LegendItem(LegendSymbol.BOX, pass_status, color) for pass_status, color in status_colors.items()),
            LegendItem(LegendSymbol.HOLLOW, "chair's yes", colors.text),
            LegendItem(LegendSymbol.HATCHED, "deputy's yes", colors.text),
            LegendItem(
                LegendSymbol.DASHED,
                "just enough" if shows_surplus else f"{format_count(threshold, 'vote')} required",
                colors.text,
            ),
            LegendItem(
                LegendSymbol.TEXT_ONLY,
                f"✓ passes, ✗ fails, without their votes. {truncation_note}{data.chart_data.aggregation_note}",
            ),
        ]

    @override
    def get_caption(self) -> str:
        return self.data.text if self.data else ""

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        bars = self.data.chart_data.bars if self.data else []
        return bars[round(x)].description if 0 <= round(x) < len(bars) else ""


class ChairsPanel(ChartPanel):
    """The panel for the chair question: the vote chart, a deputy selector and the chairs by outcome."""

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        self.chart = ChairVotesChart()
        super().__init__(document, jobs, chart_actions, [self.chart])
        self.explainer: CouncilExplainer | None = None
        self.deputy_combo = QComboBox(maxVisibleItems=16)
        self.deputy_combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.deputy_combo.setMinimumContentsLength(24)
        self.deputy_combo.setStyleSheet("combobox-popup: 0")  # a scrolling popup does not measure every item
        self.deputy_combo.activated.connect(lambda index: self._explain_with_deputy(self.deputy_combo.itemData(index)))
        self.deputy_spin = set_properties(NoWheelSpinBox(), minimum=1, accessibleName="Deputy's number")
        self.deputy_spin.valueChanged.connect(lambda number: self._explain_with_deputy(number - 1))
        self._deputy_spin_label = create_label("", muted=True)
        self.outcome_tree = ChairOutcomeTree()
        self.outcome_tree.chair_selected.connect(self.answer_selected)
        controls = create_hbox(
            create_labeled_row("Try another deputy", self.deputy_combo), self._deputy_spin_label, self.deputy_spin, None
        )
        self.tabs = set_properties(QTabWidget(), accessibleName="Views")
        self.tabs.addTab(create_frame(set_stretch(create_vbox(2, controls, self.chart, spacing=2), 2)), "Votes")
        self.tabs.addTab(self.outcome_tree, "Chairs by outcome")
        self.tabs.setCornerWidget(self.link_bar)
        self.setLayout(set_stretch(create_vbox(self.explanation_label, self.tabs, spacing=2), 1))

    @override
    def set_explainer(self, explainer: CouncilExplainer) -> None:
        self.explainer = explainer
        self.outcome_tree.set_explainer(explainer)
        self._deputy_spin_label.setText(f"or {explainer.matrix.get_noun(ROWS)} number")
        with QSignalBlocker(self.deputy_spin):
            self.deputy_spin.setMaximum(explainer.solution.answer_count)
        for control in (self._deputy_spin_label, self.deputy_spin):
            control.setVisible(explainer.solution.answer_count > MAX_LISTED_DEPUTIES)

    @override
    def show_explanation(self, explanation: ChairExplanation) -> None:
        self.chart.set_data(explanation)
        self.deputy_combo.clear()
        for member, text in explanation.deputy_choices:
            self.deputy_combo.addItem(text, member)
        self.deputy_combo.setCurrentIndex(self.deputy_combo.findData(explanation.deputy))
        with QSignalBlocker(self.deputy_spin):
            self.deputy_spin.setValue(explanation.deputy + 1)

    def _explain_with_deputy(self, deputy: int) -> None:
        """Request the explanation of the current chair with the member at index `deputy` as deputy."""
        if self.explainer and self.chart.data:
            self.alternative_requested.emit(
                partial(self.explainer.explain_answer, self.chart.data.answer_index, deputy)
            )


class TallyChart(Chart[OrdinanceExplanation]):
    """A stacked bar chart of each ordinance's yes, abstained, other and no votes against the threshold."""

    title = "The votes"
    has_category_axis = True

    @override
    def draw_plot(self, data: OrdinanceExplanation) -> list[LegendItem]:
        colors = self.colors
        member_count = data.member_count
        status_colors = {SAFE: colors.blue, CLOSE: colors.orange, LOST: colors.gray}
        abstained_color = blend_colors(colors.card, colors.blue, 0.3).name()
        annotations = BarAnnotationsItem(colors, self.font())
        axis_max = member_count * 1.18
        self.plot.addItem(annotations, ignoreBounds=True)
        for bar_index, bar in enumerate(data.bars):
            if bar.ordinance == data.answer_index:
                self.shapes.add_bar(
                    bar_index, 0, axis_max, 0.96, blend_colors(colors.card, colors.blue, 0.14), colors.blue
                )
            self.shapes.add_bar(bar_index, 0, member_count, BAR_WIDTH, colors.card, colors.gray)
            self.shapes.add_bar(bar_index, 0, bar.yes_count, BAR_WIDTH, status_colors[bar.status])
            abstained_top = bar.yes_count + bar.abstained_count
            if bar.abstained_count:
                self.shapes.add_bar(bar_index, bar.yes_count, abstained_top, BAR_WIDTH, abstained_color)
            if bar.other_count:
                self.shapes.add_bar(
                    bar_index,
                    abstained_top,
                    abstained_top + bar.other_count,
                    BAR_WIDTH,
                    outline=colors.muted,
                    hatched=True,
                )
            if data.required_votes is None:
                self.shapes.add_line(
                    (bar_index - 0.45, bar.required, bar_index + 0.45, bar.required), colors.text, 1.5, dashed=True
                )
            surplus_text = format_signed_count(bar.yes_count - bar.required)
            short_text = surplus_text if bar.status == CLOSE or bar.ordinance == data.answer_index else ""
            annotations.add_label(
                bar_index, surplus_text, short_text, colors.muted if bar.status == LOST else colors.text
            )
        ticks = [0, member_count]
        if data.required_votes is not None:
            self.shapes.add_line(
                (-0.6, data.required_votes, len(data.bars), data.required_votes), colors.text, 1.5, dashed=True
            )
            ticks = [
                data.required_votes,
                *(votes for votes in ticks if abs(votes - data.required_votes) > member_count / 8),
            ]
        self.set_bar_labels([bar.name for bar in data.bars])
        self.plot.setYRange(0, axis_max, padding=0)
        self.plot.getAxis("left").setTicks([[(votes, f"{votes:,}") for votes in ticks]])
        self.set_axis_title("left", data.members_label)
        required_text = "votes" if data.required_votes is None else format_count(data.required_votes, "vote")
        legend_items = [
            LegendItem(LegendSymbol.BOX, f"yes: {STATUS_LABELS[status]}", color)
            for status, color in status_colors.items()
        ]
        if any(bar.abstained_count for bar in data.bars):
            legend_items.append(LegendItem(LegendSymbol.BOX, "abstained", abstained_color))
        if any(bar.other_count for bar in data.bars):
            legend_items.append(LegendItem(LegendSymbol.HATCHED, data.other_votes_label, colors.muted))
        return [
            *legend_items,
            LegendItem(LegendSymbol.HOLLOW, "no", colors.gray),
            LegendItem(LegendSymbol.DASHED, f"{required_text} required", colors.text),
            LegendItem(
                LegendSymbol.TEXT_ONLY, f"Above each bar: its yes votes minus those required. {data.range_note}"
            ),
        ]

    @override
    def get_caption(self) -> str:
        return self.data.text if self.data else ""

    def _get_bar_at(self, x: float) -> TallyBar | None:
        return self.data.bars[round(x)] if self.data and 0 <= round(x) < len(self.data.bars) else None

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        return bar.description if (bar := self._get_bar_at(x)) else ""

    @override
    def on_clicked(self, x: float, y: float) -> None:
        if bar := self._get_bar_at(x):
            self.answer_selected.emit(bar.ordinance)


class OrdinancesPanel(ChartPanel):
    """The panel for the ordinance question: the explanation above the tally chart."""

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        self.chart = TallyChart()
        super().__init__(document, jobs, chart_actions, [self.chart])
        self.setLayout(
            set_stretch(create_vbox(self.explanation_label, create_hbox(None, self.link_bar), self.chart, spacing=2), 2)
        )

    @override
    def show_explanation(self, explanation: OrdinanceExplanation) -> None:
        self.chart.set_data(explanation)
