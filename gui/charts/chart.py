"""The base class of all charts, and the chart of a walkthrough step."""

from collections.abc import Sequence
from itertools import pairwise
from typing import override

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from engine.domain.explanation import StepChart
from engine.utils.text import truncate_text
from gui.charts.items import AXIS_PADDING, CategoryAxis, ChartLegend, LegendItem, LegendSymbol, ShapesItem
from gui.common.theme import THEME, ThemeColors
from gui.common.widgets import create_hbox, create_vbox, format_tooltip, set_font_scale, set_stretch

MIN_PLOT_HEIGHT_LINES = 11  # minimum on-screen plot height, in lines of text

BAR_WIDTH = 0.66  # plot units
LINE_WIDTH = 2  # pixels
TOP_PADDING_FRACTION = 0.16  # of the y range; leaves space for the marker above a bar
MAX_LEGEND_TEXT_LENGTH = 40
HIGHLIGHT_MARKER = "▼"

pg.setConfigOptions(antialias=True, exitCleanup=False)


class Chart[Data](QWidget):
    """A pyqtgraph plot with a legend and tooltips. Subclasses implement `draw_plot` for their `Data` type."""

    answer_selected = Signal(int)
    title = ""
    has_category_axis = False
    export_size = 760, 330

    def __init__(self, colors: ThemeColors | None = None) -> None:
        """Create an empty chart with fixed `colors` (for export), or following the theme if `colors` is None."""
        super().__init__()
        self._colors = colors
        self.data: Data | None = None
        self.legend = ChartLegend()
        self.canvas = pg.PlotWidget(
            axisItems={"bottom": CategoryAxis("bottom")} if self.has_category_axis else None, enableMenu=False
        )
        self.plot = self.canvas.getPlotItem()
        self.plot.hideButtons()
        self.plot.disableAutoRange()
        self.plot.setMouseEnabled(False, False)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.viewport().installEventFilter(self)
        self._press_position = QPoint()
        set_font_scale(self, 0.92 / (THEME.zoom if colors else 1))
        self.setAccessibleName(self.title)
        self._header_layout = set_stretch(create_hbox(self.legend, spacing=0), 0)
        self.setLayout(set_stretch(create_vbox(self._header_layout, self.canvas, spacing=2), 1))
        THEME.changed.connect(self.redraw_plot)

    @property
    def colors(self) -> ThemeColors:
        return self._colors or THEME.colors

    def add_corner_widget(self, widget: QWidget) -> None:
        """Add `widget` to the right of the legend."""
        self._header_layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignTop)

    def draw_plot(self, data: Data) -> list[LegendItem]:
        """Draw `data` into the cleared plot and return the legend items."""
        raise NotImplementedError

    def get_caption(self) -> str:
        """Return the description of the chart, for reports and screen readers."""
        return self.title

    def get_tooltip(self, x: float, y: float) -> str:
        """Return the tooltip text for the plot coordinates (`x`, `y`), or "" for none."""
        return ""

    def on_clicked(self, x: float, y: float) -> None:
        """Handle a left click at the plot coordinates (`x`, `y`). The default does nothing."""

    def set_data(self, data: Data) -> None:
        """Store `data` and redraw the plot."""
        self.data = data
        self.redraw_plot()

    def redraw_plot(self) -> None:
        """Clear the plot, apply the current colors and font, and draw `self.data` if it is set."""
        self.canvas.setMinimumSize(120, 0 if self._colors else MIN_PLOT_HEIGHT_LINES * self.fontMetrics().height())
        self.canvas.setBackground(self.colors.card)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(self.colors.gray)
            axis.setTextPen(self.colors.muted)
            axis.setStyle(tickFont=self.font(), maxTickLevel=0, tickLength=3)
            axis.enableAutoSIPrefix(False)
        self.plot.clear()
        self.shapes = ShapesItem()
        self.plot.addItem(self.shapes, ignoreBounds=True)
        if self.data is not None:
            self.legend.set_items(self.draw_plot(self.data), self.colors.muted)
            self.setAccessibleDescription(self.get_caption())

    def set_axis_title(self, side: str, text: str) -> None:
        """Set the title of the axis at `side` to the plain `text`."""
        style = {"color": self.colors.muted, "font-size": f"{self.font().pointSizeF()}pt"}
        # pyqtgraph parses axis titles as HTML.
        html = format_tooltip(text).removeprefix("<qt>").removesuffix("</qt>")
        self.plot.getAxis(side).setLabel(html, **style)

    def set_bar_labels(self, labels: Sequence[str]) -> None:
        """Label the bars at x = 0, 1, 2, ... and fit the x range to them. Requires `has_category_axis`."""
        axis = self.plot.getAxis("bottom")
        axis.names = labels
        axis.update_height()
        axis.update()
        self.plot.setXRange(-AXIS_PADDING, len(labels) - 1 + AXIS_PADDING, padding=0)

    def set_line_labels(self, labels: Sequence[tuple[float, str]]) -> None:
        """Show `labels`, which are (y, text) pairs, on the right axis."""
        self.plot.showAxis("right")
        axis = self.plot.getAxis("right")
        axis.setPen(self.colors.card)
        axis.setTextPen(self.colors.text)
        axis.setStyle(tickFont=self.font(), tickLength=0)
        axis.setWidth(max(self.fontMetrics().horizontalAdvance(name) for _, name in labels) + 10)
        axis.setTicks([labels])

    def add_text(self, text: str, x: float, y: float, anchor: tuple[float, float] = (0.5, 1), color: str = "") -> None:
        """Draw `text` at the plot coordinates (`x`, `y`).

        `anchor` is the point of the text's bounding box to put there, as fractions of its width and height.
        """
        item = pg.TextItem(text, color=color or self.colors.text, anchor=anchor)
        item.textItem.document().setDocumentMargin(1)
        item.setFont(self.font())
        item.setPos(x, y)
        self.plot.addItem(item, ignoreBounds=True)

    def create_export_copy(self, colors: ThemeColors) -> Chart[Data]:
        """Return an off-screen copy of this chart in `colors`, laid out at `export_size`."""
        export_copy = type(self)(colors)
        export_copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        export_copy.setContentsMargins(8, 8, 8, 8)
        export_copy.resize(*self.export_size)
        export_copy.data = self.data
        export_copy.redraw_plot()
        export_copy.show()
        return export_copy

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.colors.card)

    def _map_to_plot(self, position: QPoint) -> tuple[float, float]:
        point = self.plot.vb.mapSceneToView(self.canvas.mapToScene(position))
        return point.x(), point.y()

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Show tooltips for the canvas, and pass left clicks that are not drags to `on_clicked`."""
        if isinstance(event, QHelpEvent) and self.data is not None:
            QToolTip.showText(
                event.globalPos(), format_tooltip(self.get_tooltip(*self._map_to_plot(event.pos()))), self
            )
            return True
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton and self.data is not None:
            position = event.position().toPoint()
            if event.type() == QEvent.Type.MouseButtonPress:
                self._press_position = position
            elif event.type() == QEvent.Type.MouseButtonRelease:
                drag_distance = (position - self._press_position).manhattanLength()
                if drag_distance < 4:
                    self.on_clicked(*self._map_to_plot(position))
        return False


class StepChartView(Chart[StepChart]):
    """The bars and curves of one walkthrough step."""

    title = "The step's picture"
    has_category_axis = True

    @override
    def draw_plot(self, data: StepChart) -> list[LegendItem]:
        legend_items = self._draw_bars(data) + self._draw_curves(data)
        self.set_axis_title("bottom", truncate_text(data.x_axis_title, 2 * MAX_LEGEND_TEXT_LENGTH))
        self.set_bar_labels(data.labels)
        y_values = [y for curve in data.curves for _, y in curve.points]
        if data.bar_heights:
            y_values += [0, *data.bar_heights, *data.reserved_heights]
        min_y = min(y_values)
        max_y = max(y_values)
        self.plot.setYRange(min_y, max_y + TOP_PADDING_FRACTION * (max_y - min_y or 1), padding=0.02)
        return legend_items

    def _draw_bars(self, data: StepChart) -> list[LegendItem]:
        """Draw the bars with their highlight markers, and return their legend items."""
        colors = self.colors
        for index, height in enumerate(data.bar_heights):
            color = colors.orange if index in data.highlighted_indices else colors.blue
            self.shapes.add_bar(index, 0, height, BAR_WIDTH, color)
        for index in data.highlighted_indices:
            self.add_text(HIGHLIGHT_MARKER, index, max(0, data.bar_heights[index]))
        highlight_label, default_label = (truncate_text(label, MAX_LEGEND_TEXT_LENGTH) for label in data.legend_labels)
        legend_items = []
        if highlight_label:
            legend_items.append(LegendItem(LegendSymbol.BOX, f"{HIGHLIGHT_MARKER} {highlight_label}", colors.orange))
        if default_label:
            legend_items.append(LegendItem(LegendSymbol.BOX, default_label, colors.blue))
        return legend_items

    def _draw_curves(self, data: StepChart) -> list[LegendItem]:
        """Draw the curves and their intersection, and return their legend items."""
        colors = self.colors
        styles = (LegendSymbol.DASHED, colors.text), (LegendSymbol.LINE, colors.blue)
        legend_items = []
        for curve, (symbol, color) in zip(data.curves, styles, strict=False):
            for start, end in pairwise(curve.points):
                self.shapes.add_line((*start, *end), color, LINE_WIDTH, dashed=symbol is LegendSymbol.DASHED)
            legend_items.append(LegendItem(symbol, truncate_text(curve.name, MAX_LEGEND_TEXT_LENGTH), color))
        if data.intersection:
            self.shapes.add_dot(*data.intersection, colors.orange)
            legend_items.append(LegendItem(LegendSymbol.DISC, "level", colors.orange))
        return legend_items
