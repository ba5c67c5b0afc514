"""The top view of a grid of trees, with the visible counts in the margin around it.

Trees are drawn individually when the cells are large enough, and as a shaded image otherwise.
"""

import math
from typing import NamedTuple, Protocol, override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QImage, QPainter, QPen, QTransform

from engine.problems.trees.explanation import SHADE_COUNT, LineExplanation, MipmapLevel, TreesExplainer
from engine.problems.trees.solution import SIDES
from gui.charts.chart import Chart
from gui.charts.items import LegendItem, LegendSymbol, PixelSpaceItem
from gui.common.theme import ThemeColors, blend_colors

COUNT_MARGIN_PIXELS = 24  # width of the margin that holds the counts
_ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
MIN_TREE_CELL_PIXELS = 15  # minimum cell size for drawing individual trees


class MapViewport(Protocol):
    """The part of `HeightMapChart` that `HeightMapItem` needs for painting."""

    @property
    def colors(self) -> ThemeColors:
        """Return the theme colors."""

    def font(self) -> QFont:
        """Return the font for heights and counts."""

    def get_visible_region(self) -> tuple[QRectF, range, range]:
        """Return the visible part of the grid as a pixel rectangle, a row range and a column range."""

    def is_showing_trees(self) -> bool:
        """Return whether trees are drawn individually."""

    def get_detail_level(self) -> MipmapLevel:
        """Return the mipmap level for the current zoom."""


def get_height_gradient(colors: ThemeColors) -> tuple[str, str]:
    """Return the colors of the lowest and the highest unmarked tree."""
    return blend_colors(colors.card, colors.blue, 0.08).name(), blend_colors(colors.card, colors.blue, 0.95).name()


def get_highlight_gradient(colors: ThemeColors, is_marking_hidden: bool) -> tuple[str, str]:
    """Return the colors of the lowest and the highest marked tree.

    Marked trees differ in hue but keep their shading, so that their heights remain readable.
    """
    hue = colors.red if is_marking_hidden else colors.orange
    return blend_colors(colors.card, hue, 0.3).name(), blend_colors(hue, colors.text, 0.3).name()


class HeightMapItem(PixelSpaceItem):
    """Paints the visible part of the grid. Cell (row, column) is the unit square at x = column, y = row."""

    def __init__(
        self, chart: MapViewport, explainer: TreesExplainer, explanation: LineExplanation, is_marking_hidden: bool
    ) -> None:
        super().__init__()
        self.chart = chart
        self.explainer = explainer
        self.explanation = explanation
        self.is_marking_hidden = is_marking_hidden

    def _compute_marked_mask(self, visibility_masks: np.ndarray) -> np.ndarray:
        """Return which trees to mark, given the bit masks of the sides from which each is visible.

        A mipmap block counts as hidden only if all its trees are hidden.
        """
        marked: np.ndarray = (
            visibility_masks == 0 if self.is_marking_hidden else visibility_masks >> self.explanation.side & 1 == 1
        )
        return marked

    @override
    def paint_in_pixels(self, painter: QPainter, to_pixels: QTransform) -> None:
        painter.setFont(self.chart.font())
        grid_rect, rows, columns = self.chart.get_visible_region()
        if not (rows and columns):
            return
        cell_rect = to_pixels.mapRect(QRectF(0, 0, 1, 1))

        def map_cells(row: float, column: float, height: float = 1, width: float = 1) -> QRectF:
            return to_pixels.mapRect(QRectF(column, row, width, height))

        painter.save()
        painter.setClipRect(grid_rect.adjusted(-1, -1, 1, 1), Qt.ClipOperation.IntersectClip)
        if self.chart.is_showing_trees():
            for row in rows:
                for column in columns:
                    self._paint_tree(painter, map_cells(row, column), row, column, grid_rect)
        else:
            level = self.chart.get_detail_level()
            block_size = level.block_size
            top = rows.start // block_size
            left = columns.start // block_size
            bottom = -(-rows.stop // block_size)  # ceiling division
            right = -(-columns.stop // block_size)
            region = np.s_[top:bottom, left:right]
            image = self._render_image(level.shades[region], level.visibility_masks[region])
            target_rect = map_cells(
                top * block_size, left * block_size, image.height() * block_size, image.width() * block_size
            )
            painter.drawImage(target_rect, image)
        matrix = self.explainer.matrix
        line_index = self.explanation.line_index
        painter.setPen(QPen(QColor(self.chart.colors.text), 1.5))
        painter.setBrush(QBrush())
        if self.explanation.side % 2 == 0:  # Even sides (north, south) look along a column.
            painter.drawRect(map_cells(0, line_index, matrix.row_count, 1))
        else:
            painter.drawRect(map_cells(line_index, 0, 1, matrix.column_count))
        painter.restore()
        for side in range(len(SIDES)):
            self._paint_counts(painter, side, columns if side % 2 == 0 else rows, grid_rect, cell_rect)

    def _render_image(self, shades: np.ndarray, visibility_masks: np.ndarray) -> QImage:
        """Return an image with one pixel for each element of `shades`. Shade 0 is a cell without a tree."""
        colors = self.chart.colors
        palettes = [
            [
                QColor(colors.card).rgb(),
                *(blend_colors(low_color, high_color, shade / (SHADE_COUNT - 1)).rgb() for shade in range(SHADE_COUNT)),
            ]
            for low_color, high_color in (
                get_height_gradient(colors),
                get_highlight_gradient(colors, self.is_marking_hidden),
            )
        ]
        pixels = np.array(palettes, np.uint32)[self._compute_marked_mask(visibility_masks).view(np.uint8), shades]
        return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32).copy()

    def _paint_tree(self, painter: QPainter, rect: QRectF, row: int, column: int, grid_rect: QRectF) -> None:
        """Paint one cell's border and tree, and the tree's height if the text fits."""
        colors = self.chart.colors
        level = self.explainer.mipmap_levels[0]
        painter.setPen(QPen(blend_colors(colors.card, colors.border, 0.7), 1))
        painter.setBrush(QBrush())
        painter.drawRect(rect)
        if shade := int(level.shades[row, column]):
            is_marked = self._compute_marked_mask(level.visibility_masks[row, column])
            text = self.explainer.matrix.get_text(row, column)
            fill, text_color = (colors.red, colors.card) if self.is_marking_hidden else (colors.orange, "#1c2430")
            radius = min(rect.width(), rect.height()) * (0.36 + 0.1 * shade / SHADE_COUNT)
            painter.setPen(QPen(QColor(fill if is_marked else colors.gray), 1.2))
            painter.setBrush(QColor(fill) if is_marked else QBrush())
            painter.drawEllipse(rect.center(), radius, radius)
            font = self.chart.font()
            metrics = painter.fontMetrics()
            text_size = max(1, metrics.horizontalAdvance(text), metrics.height())
            font_scale = min(1, 1.7 * radius / text_size)
            if font_scale > 0.6 and grid_rect.adjusted(-3, -3, 3, 3).contains(rect):
                font.setPointSizeF(font.pointSizeF() * font_scale)
                painter.setFont(font)
                painter.setPen(text_color if is_marked else colors.muted)
                painter.drawText(rect, _ALIGN_CENTER, text)
                painter.setFont(self.chart.font())

    def _paint_counts(
        self, painter: QPainter, side: int, line_indices: range, grid_rect: QRectF, cell_rect: QRectF
    ) -> None:
        """Paint the visible counts in the margin on `side`, skipping lines where the labels would overlap."""
        colors = self.chart.colors
        counts = self.explainer.solution.visible_counts[side]
        is_horizontal = side % 2 == 0
        metrics = painter.fontMetrics()
        cell_size = cell_rect.width() if is_horizontal else cell_rect.height()
        if is_horizontal:
            label_size = metrics.horizontalAdvance(str(counts[line_indices.start : line_indices.stop].max())) + 5
        else:
            label_size = metrics.height() - 2
        step = (
            max(1, math.ceil(label_size / cell_size))
            if label_size <= cell_size
            else math.ceil(1.6 * label_size / cell_size)
        )
        # Align the step so that the selected line is always labeled.
        anchor_index = self.explanation.line_index if side == self.explanation.side else line_indices.start
        for line_index in line_indices[(anchor_index - line_indices.start) % step :: step]:
            line_center = (cell_rect.left() if is_horizontal else cell_rect.top()) + (line_index + 0.5) * cell_size
            margin_center = (
                grid_rect.top() - COUNT_MARGIN_PIXELS / 2,
                grid_rect.left() - COUNT_MARGIN_PIXELS / 2,
                grid_rect.bottom() + COUNT_MARGIN_PIXELS / 2,
                grid_rect.right() + COUNT_MARGIN_PIXELS / 2,
            )[side]
            center = QPointF(line_center, margin_center) if is_horizontal else QPointF(margin_center, line_center)
            if not (
                grid_rect.left() <= line_center <= grid_rect.right()
                if is_horizontal
                else grid_rect.top() <= line_center <= grid_rect.bottom()
            ):
                continue
            label_width = max(COUNT_MARGIN_PIXELS - 5, metrics.horizontalAdvance(str(counts[line_index])) + 4)
            rect = QRectF(0, 0, label_width, metrics.height() + 2)
            rect.moveCenter(center)
            is_selected = (side, line_index) == (self.explanation.side, self.explanation.line_index)
            if is_selected:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colors.blue))
                painter.drawRoundedRect(rect, 4, 4)
            font = self.chart.font()
            font.setBold(side == self.explanation.side)
            painter.setFont(font)
            if is_selected:
                painter.setPen(colors.on_blue)
            else:
                painter.setPen(colors.text if side == self.explanation.side else colors.muted)
            painter.drawText(rect.adjusted(-6, 0, 6, 0), _ALIGN_CENTER, str(counts[line_index]))


class TreesChartData(NamedTuple):
    """The data of both charts on the Visible trees panel."""

    explainer: TreesExplainer
    explanation: LineExplanation
    is_marking_hidden: bool  # Mark the trees hidden from every side, not those visible from the selected side.


class HeightMapChart(Chart[TreesChartData]):
    """A zoomable top view of the grid, in which a click selects a row or column."""

    title = "The grid"
    export_size = 560, 480

    def __init__(self, colors: ThemeColors | None = None) -> None:
        super().__init__(colors)
        self._grid_shape = 0, 0
        self._is_zoomed = False
        for side in ("left", "bottom"):
            self.plot.hideAxis(side)
        self.plot.invertY()
        self.plot.setMouseEnabled(True, True)
        self.plot.vb.sigResized.connect(self._on_resized)
        self.plot.vb.sigRangeChangedManually.connect(self._on_range_changed)

    @override
    def draw_plot(self, data: TreesChartData) -> list[LegendItem]:
        self.plot.addItem(HeightMapItem(self, *data), ignoreBounds=True)
        if data.explainer.matrix.values.shape != self._grid_shape:
            self._grid_shape = data.explainer.matrix.table.shape
            self.zoom_to_fit()
        return self._build_legend_items(data)

    def _build_legend_items(self, data: TreesChartData) -> list[LegendItem]:
        colors = self.colors
        marked_label = self._describe_marked_trees(data)
        if self.is_showing_trees():
            fill, unmarked_label = (colors.red, "visible") if data.is_marking_hidden else (colors.orange, "hidden")
            return [
                LegendItem(LegendSymbol.DISC, marked_label, fill),
                LegendItem(LegendSymbol.RING, unmarked_label, colors.gray),
            ]
        min_height, max_height = data.explainer.height_range
        block_size = self.get_detail_level().block_size
        rule = "all are hidden" if data.is_marking_hidden else "any is visible"
        aggregation_note = (
            f"A dot stands for up to {block_size} × {block_size} trees, and is marked if {rule}."
            if block_size > 1
            else ""
        )
        return [
            LegendItem(LegendSymbol.GRADIENT, marked_label, *get_highlight_gradient(colors, data.is_marking_hidden)),
            LegendItem(
                LegendSymbol.GRADIENT, f"heights {min_height:,.6g} to {max_height:,.6g}", *get_height_gradient(colors)
            ),
            LegendItem(LegendSymbol.TEXT_ONLY, aggregation_note),
        ]

    def _describe_marked_trees(self, data: TreesChartData) -> str:
        return (
            "hidden from every side" if data.is_marking_hidden else f"visible from the {SIDES[data.explanation.side]}"
        )

    def _update_legend(self) -> None:
        """Rebuild the legend if the zoom level has changed its items."""
        if self.data and (legend_items := self._build_legend_items(self.data)) != self.legend.items:
            self.legend.set_items(legend_items, self.colors.muted)

    def zoom_to_fit(self) -> None:
        """Show the whole grid, with square cells unless that would make it too narrow to see."""
        view_box = self.plot.vb
        row_count, column_count = self._grid_shape
        if row_count and view_box.width() > 3 * COUNT_MARGIN_PIXELS and view_box.height() > 3 * COUNT_MARGIN_PIXELS:
            max_cell_width = (view_box.width() - 2 * COUNT_MARGIN_PIXELS - 4) / column_count
            max_cell_height = (view_box.height() - 2 * COUNT_MARGIN_PIXELS - 4) / row_count
            square_size = min(max_cell_width, max_cell_height)
            # A cell is at most 56 pixels long. It is stretched if the grid would be under 60 pixels across.
            cell_width = min(56, max_cell_width, max(square_size, 60 / column_count))
            cell_height = min(56, max_cell_height, max(square_size, 60 / row_count))
            half_width = view_box.width() / cell_width / 2
            half_height = view_box.height() / cell_height / 2
            view_box.setLimits(
                xMin=column_count / 2 - half_width,
                xMax=column_count / 2 + half_width,
                yMin=row_count / 2 - half_height,
                yMax=row_count / 2 + half_height,
                minXRange=view_box.width() / 60,
                minYRange=view_box.height() / 60,
            )
            view_box.setRange(
                xRange=(column_count / 2 - half_width, column_count / 2 + half_width),
                yRange=(row_count / 2 - half_height, row_count / 2 + half_height),
                padding=0,
            )
        self._is_zoomed = False
        self._update_legend()

    def zoom_by(self, factor: float) -> None:
        """Magnify the view by `factor` around its center."""
        self.plot.vb.scaleBy((1 / factor, 1 / factor))
        self._on_range_changed()

    def _on_range_changed(self) -> None:
        self._is_zoomed = True
        self._update_legend()

    def _on_resized(self) -> None:
        if not self._is_zoomed:
            self.zoom_to_fit()

    @override
    def create_export_copy(self, colors: ThemeColors) -> Chart[TreesChartData]:
        """Return an off-screen copy that keeps the center and scale of a zoomed view."""
        export_copy = super().create_export_copy(colors)
        if self._is_zoomed and isinstance(export_copy, HeightMapChart):
            (left, right), (top, bottom) = self.plot.vb.viewRange()
            half_width = (right - left) / self.plot.vb.width() * export_copy.plot.vb.width() / 2
            half_height = (bottom - top) / self.plot.vb.height() * export_copy.plot.vb.height() / 2
            center_x = (left + right) / 2
            center_y = (top + bottom) / 2
            export_copy.plot.vb.setRange(
                xRange=(center_x - half_width, center_x + half_width),
                yRange=(center_y - half_height, center_y + half_height),
                padding=0,
            )
            export_copy._on_range_changed()
        return export_copy

    def _get_cell_pixel_size(self) -> tuple[float, float]:
        """Return the width and height of a cell in pixels."""
        (left, right), (top, bottom) = self.plot.vb.viewRange()
        return self.plot.vb.width() / (right - left), self.plot.vb.height() / (bottom - top)

    def is_showing_trees(self) -> bool:
        """Return whether the cells are large enough to draw individual trees."""
        return min(self._get_cell_pixel_size()) >= MIN_TREE_CELL_PIXELS

    def get_detail_level(self) -> MipmapLevel:
        """Return the finest mipmap level whose blocks are at least one pixel wide."""
        levels = self.data.explainer.mipmap_levels if self.data else []
        return next((level for level in levels if level.block_size * min(self._get_cell_pixel_size()) >= 1), levels[-1])

    def get_visible_region(self) -> tuple[QRectF, range, range]:
        """Return the visible part of the grid inside the margin, as a pixel rectangle and row and column ranges."""
        view_box = self.plot.vb
        row_count, column_count = self._grid_shape
        to_pixels = view_box.childTransform()
        grid_rect = to_pixels.mapRect(QRectF(0, 0, column_count, row_count)).intersected(
            view_box.rect().adjusted(
                COUNT_MARGIN_PIXELS, COUNT_MARGIN_PIXELS, -COUNT_MARGIN_PIXELS, -COUNT_MARGIN_PIXELS
            )
        )
        data_rect = to_pixels.inverted()[0].mapRect(grid_rect)
        return (
            grid_rect,
            range(max(0, int(data_rect.top() + 1e-6)), min(row_count, math.ceil(data_rect.bottom() - 1e-6))),
            range(max(0, int(data_rect.left() + 1e-6)), min(column_count, math.ceil(data_rect.right() - 1e-6))),
        )

    def _hit_test(self, x: float, y: float) -> tuple[int | None, int, int] | None:
        """Return (side, nearest row, nearest column) for a point in data coordinates.

        `side` is the margin that contains the point, or None inside the grid. The result is None for a point in a
        corner or outside the margin.
        """
        grid_rect, rows, columns = self.get_visible_region()
        point = self.plot.vb.childTransform().map(QPointF(x, y))
        is_outside = (
            point.y() < grid_rect.top(),
            point.x() < grid_rect.left(),
            point.y() > grid_rect.bottom(),
            point.x() > grid_rect.right(),
        )
        margin = COUNT_MARGIN_PIXELS
        outer_rect = grid_rect.adjusted(-margin, -margin, margin, margin)
        if sum(is_outside) > 1 or not (rows and columns and outer_rect.contains(point)):
            return None
        row = min(max(math.floor(y), rows[0]), rows[-1])
        column = min(max(math.floor(x), columns[0]), columns[-1])
        side = is_outside.index(True) if any(is_outside) else None
        return side, row, column

    def _get_answer_index(self, data: TreesChartData, side: int | None, row: int, column: int) -> int:
        """Return the index of the answer for the line through a cell, from `side` or else the selected side."""
        side = data.explanation.side if side is None else side
        return data.explainer.solution.get_answer_index(side, column if side % 2 == 0 else row)

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        if self.data is None or (hit := self._hit_test(x, y)) is None:
            return ""
        explainer = self.data.explainer
        side, row, column = hit
        if side is None:
            return explainer.describe_tree(self.data.explanation.side, row, column)
        return explainer.get_reason(self._get_answer_index(self.data, side, row, column))

    @override
    def on_clicked(self, x: float, y: float) -> None:
        if self.data and (hit := self._hit_test(x, y)):
            self.answer_selected.emit(self._get_answer_index(self.data, *hit))

    @override
    def get_caption(self) -> str:
        marked_note = f" The marked trees are {self._describe_marked_trees(self.data)}." if self.data else ""
        return (
            "The grid from above, north at the top, "
            f"with the number of visible trees at both ends of each line.{marked_note}"
        )
