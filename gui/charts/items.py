"""Chart components: shapes, a category axis and a legend."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, override

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QLinearGradient, QPainter, QPaintEvent, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

ColorLike = QColor | str
AXIS_PADDING = 0.6  # plot units from the center of the first or last bar to the edge of the plot
WIDE_BAR_PIXELS = 64  # from this bar width on, an elided label is still informative


def draw_hatching(painter: QPainter, rect: QRectF, spacing: int = 6) -> None:
    """Fill `rect` with diagonal lines, `spacing` pixels apart, using the current pen."""
    for offset in range(spacing, int(rect.width() + rect.height()), spacing):
        start = QPointF(max(0.0, offset - rect.height()), min(offset, rect.height()))
        end = QPointF(min(offset, rect.width()), max(0.0, offset - rect.width()))
        painter.drawLine(rect.topLeft() + start, rect.topLeft() + end)


class PixelSpaceItem(pg.GraphicsObject):  # type: ignore[misc]
    """A plot item that is positioned in plot units but painted in pixels.

    pyqtgraph's own items scale the painter instead, which distorts their outlines and hatching in SVG output.
    """

    def boundingRect(self) -> QRectF:
        """Return the whole visible area of the plot."""
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        """Invalidate the bounding rectangle, which depends on the view range."""
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *args: object) -> None:
        """Switch `painter` to pixel coordinates and call `paint_in_pixels`."""
        plot_to_pixels: QTransform = self.getViewBox().childTransform()
        painter.setTransform(plot_to_pixels.inverted()[0], True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_in_pixels(painter, plot_to_pixels)

    def paint_in_pixels(self, painter: QPainter, plot_to_pixels: QTransform) -> None:
        """Paint the item. `plot_to_pixels` maps plot coordinates to those of `painter`."""
        raise NotImplementedError


class ShapesItem(PixelSpaceItem):
    """Bars, lines and dots, painted in the order in which they were added."""

    def __init__(self) -> None:
        super().__init__()
        self._draw_commands: list[Callable[[QPainter, QTransform], None]] = []

    @override
    def paint_in_pixels(self, painter: QPainter, plot_to_pixels: QTransform) -> None:
        for draw in self._draw_commands:
            draw(painter, plot_to_pixels)

    def add_bar(
        self,
        x: Any,
        bottom: Any,
        top: Any,
        width: float,
        fill: ColorLike = "",
        outline: ColorLike = "",
        hatched: bool = False,
    ) -> None:
        """Add a bar centered on `x`, in plot units. An empty `fill` or `outline` is not painted."""

        def draw(painter: QPainter, plot_to_pixels: QTransform) -> None:
            rect = plot_to_pixels.mapRect(QRectF(x - width / 2, bottom, width, top - bottom))
            painter.setPen(QPen(QColor(outline), 1) if outline else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QBrush(QColor(fill)) if fill else QBrush())
            # Adjacent bars overlap slightly, so that antialiasing leaves no gap between them.
            painter.drawRect(rect.adjusted(-0.4, 0, 0.4, 0) if width == 1 else rect)
            if hatched:
                draw_hatching(painter, rect)

        self._draw_commands.append(draw)

    def add_line(
        self, endpoints: tuple[Any, Any, Any, Any], color: ColorLike, width: float = 1, dashed: bool = False
    ) -> None:
        """Add a line of `width` pixels. `endpoints` is (x1, y1, x2, y2) in plot units."""

        def draw(painter: QPainter, plot_to_pixels: QTransform) -> None:
            painter.setPen(QPen(QColor(color), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
            painter.drawLine(plot_to_pixels.map(QLineF(*map(float, endpoints))))

        self._draw_commands.append(draw)

    def add_dot(self, x: float, y: float, color: ColorLike) -> None:
        """Add a filled circle at the plot coordinates (`x`, `y`)."""

        def draw(painter: QPainter, plot_to_pixels: QTransform) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(color))
            painter.drawEllipse(plot_to_pixels.map(QPointF(x, y)), 4, 4)

        self._draw_commands.append(draw)


class CategoryAxis(pg.AxisItem):  # type: ignore[misc]
    """An axis with a label under each bar.

    Long labels are wrapped, or rotated if the bars are narrow. If they still overlap, only every nth is drawn.
    """

    names: Sequence[str] = ()

    def tickValues(self, min_value: float, max_value: float, size: float) -> list[Any]:
        """Return no ticks, because `paint` draws the labels."""
        return []

    def _get_bar_width(self) -> float:
        """Return the width in pixels that is available to one bar."""
        return float(self.width() / (max(0, len(self.names) - 1) + 2 * AXIS_PADDING))

    def _get_max_line_count(self) -> int:
        view = self.getViewWidget()
        return 4 if view.height() > 14 * view.fontMetrics().height() else 2

    def _wrap_labels(self, bar_width: float) -> list[list[str]]:
        """Return the lines of each label, or [] if no label needs wrapping or narrow bars would elide one."""
        metrics = self.getViewWidget().fontMetrics()
        max_line_count = self._get_max_line_count()
        max_width = int(bar_width - 4)
        wrapped_labels = []
        for name in self.names:
            lines = [""]
            for word in name.split():
                extended_line = f"{lines[-1]} {word}".lstrip()
                if lines[-1] and len(lines) < max_line_count and metrics.horizontalAdvance(extended_line) > max_width:
                    lines.append(word)
                else:
                    lines[-1] = extended_line
            elided_lines = [metrics.elidedText(line, Qt.TextElideMode.ElideRight, max_width) for line in lines]
            if bar_width < WIDE_BAR_PIXELS and elided_lines != lines:
                return []
            wrapped_labels.append(elided_lines)
        return wrapped_labels if any(len(lines) > 1 for lines in wrapped_labels) else []

    def _needs_rotation(self, bar_width: float) -> bool:
        """Return whether rotating the labels shows more of their text."""
        metrics = self.getViewWidget().fontMetrics()
        return (
            bar_width < 1.25 * WIDE_BAR_PIXELS  # under wider bars, a horizontal label has more space
            and any(metrics.horizontalAdvance(name) > bar_width - 4 for name in self.names)
            and max(map(len, self.names)) > 7
        )

    def update_height(self) -> None:
        """Fit the height of the axis to its wrapped or rotated labels and its title."""
        bar_width = self._get_bar_width()
        line_height = self.getViewWidget().fontMetrics().height()
        line_count = max(map(len, self._wrap_labels(bar_width)), default=1)
        if line_count == 1 and self._needs_rotation(bar_width):
            height = (self._get_max_line_count() + 1) * line_height
        else:
            height = line_count * line_height + 4
        if self.labelText:
            height += line_height
        if height != self.fixedHeight:
            self.setHeight(height)

    def resizeEvent(self, event: object = None) -> None:
        """Recompute the height, which depends on the width of the bars."""
        super().resizeEvent(event)
        if self.names and self.getViewWidget():
            self.update_height()

    def paint(self, painter: QPainter, *args: object) -> None:
        """Paint the axis and its labels."""
        super().paint(painter, *args)
        bar_width = self._get_bar_width()
        painter.setFont(self.getViewWidget().font())
        painter.setPen(self.textPen())
        if wrapped_labels := self._wrap_labels(bar_width):
            line_height = self.getViewWidget().fontMetrics().height()
            for index, lines in enumerate(wrapped_labels):
                rect = QRectF((index + AXIS_PADDING - 0.5) * bar_width, 3, bar_width, len(lines) * line_height)
                painter.drawText(rect, Qt.AlignmentFlag.AlignHCenter, "\n".join(lines))
        else:
            self._paint_single_line_labels(painter, bar_width)

    def _paint_single_line_labels(self, painter: QPainter, bar_width: float) -> None:
        """Paint the labels elided to one line, horizontal or rotated, skipping those that would overlap."""
        metrics = self.getViewWidget().fontMetrics()
        line_height = metrics.height()
        is_rotated = self._needs_rotation(bar_width)
        if is_rotated:
            min_spacing = 1.3 * line_height
        else:
            min_spacing = min(64, max(map(metrics.horizontalAdvance, self.names), default=0) + 8)
        stride = int(min_spacing // bar_width) + 1
        max_rotated_width = 1.5 * (self.height() - line_height * bool(self.labelText)) - 0.6 * line_height
        for index in range(0, len(self.names), stride):
            x = (index + AXIS_PADDING) * bar_width
            width = min(max_rotated_width, 1.25 * (x + min(36, self.x()))) if is_rotated else bar_width * stride - 3
            text = metrics.elidedText(self.names[index], Qt.TextElideMode.ElideRight, int(width))
            if not is_rotated and x + metrics.horizontalAdvance(text) / 2 > self.width() + 2:
                break
            painter.save()
            painter.translate(x, 3)
            if is_rotated:
                painter.rotate(-40)
                painter.drawText(QPointF(-metrics.horizontalAdvance(text), metrics.ascent() * 0.7), text)
            else:
                painter.drawText(QRectF(-width / 2, 0, width, line_height), Qt.AlignmentFlag.AlignCenter, text)
            painter.restore()

    def boundingRect(self) -> QRectF:
        """Return the area of the axis, extended for labels that overhang its ends."""
        return QRectF(-40, -2, self.width() + 60, self.height() + 4)


class LegendSymbol(Enum):
    """The shape that is drawn before the text of a legend item."""

    BOX = auto()
    HOLLOW = auto()
    HATCHED = auto()
    LINE = auto()
    DASHED = auto()
    DISC = auto()
    RING = auto()
    GRADIENT = auto()
    TEXT_ONLY = auto()


class LegendItem(NamedTuple):
    """One symbol of a legend, with its text."""

    symbol: LegendSymbol
    text: str
    color: str = ""
    end_color: str = ""  # only for GRADIENT


class ChartLegend(QWidget):
    """A legend whose items wrap onto as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.items: list[LegendItem] = []
        self.text_color = "#000000"
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_items(self, items: list[LegendItem], text_color: str) -> None:
        """Replace the items of the legend, omitting those without text."""
        self.items = [item for item in items if item.text]
        self.text_color = text_color
        self.setAccessibleName("Legend: " + ", ".join(item.text for item in self.items))
        self.updateGeometry()
        self.update()

    def _lay_out_items(self, width: int) -> list[tuple[LegendItem, int, int]]:
        """Return (item, x, y) for each item, wrapped to `width` pixels. A text-only item is split into words."""
        metrics = self.fontMetrics()
        positioned_items = []
        x = y = 0
        for item in self.items:
            if item.symbol == LegendSymbol.TEXT_ONLY:
                segments = [item._replace(text=word) for word in item.text.split()]
                spacing = metrics.horizontalAdvance(" ")
            else:
                segments = [item]
                spacing = 12
            for segment in segments:
                segment_width = _get_symbol_width(segment) + metrics.horizontalAdvance(segment.text)
                if x and x + segment_width > width:
                    x = 0
                    y += metrics.height() + 1
                positioned_items.append((segment, x, y))
                x += segment_width + spacing
        return positioned_items

    @override
    def heightForWidth(self, width: int) -> int:
        return max((y for _, _, y in self._lay_out_items(width)), default=0) + self.fontMetrics().height() + 2

    @override
    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for item, x, y in self._lay_out_items(self.width()):
                symbol_width = _get_symbol_width(item)
                _paint_symbol(painter, item, QRectF(x + 1, y + metrics.height() / 2 - 5, symbol_width - 6, 10))
                painter.setPen(self.text_color)
                painter.drawText(QPointF(x + symbol_width, y + metrics.ascent()), item.text)


def _get_symbol_width(item: LegendItem) -> int:
    """Return the width in pixels of the symbol of `item`, including the gap before its text."""
    widths = {LegendSymbol.TEXT_ONLY: 0, LegendSymbol.LINE: 24, LegendSymbol.DASHED: 24, LegendSymbol.GRADIENT: 44}
    return widths.get(item.symbol, 16)


def _paint_symbol(painter: QPainter, item: LegendItem, rect: QRectF) -> None:
    if item.symbol == LegendSymbol.TEXT_ONLY:
        return
    color = QColor(item.color)
    painter.setPen(QPen(color, 1.3))
    painter.setBrush(QBrush(color) if item.symbol in (LegendSymbol.BOX, LegendSymbol.DISC) else QBrush())
    if item.symbol == LegendSymbol.HATCHED:
        draw_hatching(painter, rect, 5)
    if item.symbol in (LegendSymbol.LINE, LegendSymbol.DASHED):
        painter.setPen(
            QPen(color, 2, Qt.PenStyle.DashLine if item.symbol == LegendSymbol.DASHED else Qt.PenStyle.SolidLine)
        )
        painter.drawLine(QPointF(rect.left(), rect.center().y()), QPointF(rect.right(), rect.center().y()))
    elif item.symbol in (LegendSymbol.DISC, LegendSymbol.RING):
        painter.drawEllipse(rect)
    elif item.symbol == LegendSymbol.GRADIENT:
        gradient = QLinearGradient(rect.topLeft(), rect.topRight())
        gradient.setStops([(0, color), (1, QColor(item.end_color))])
        painter.fillRect(rect, gradient)
    else:
        painter.drawRect(rect)
