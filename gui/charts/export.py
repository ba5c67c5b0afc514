"""Chart export to PNG and SVG."""

import re
from html import escape
from typing import Any

from PySide6.QtCore import QBuffer, QByteArray, QCoreApplication, QEvent, QIODevice, QPoint, QRect, QSize
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from gui.charts.chart import Chart
from gui.common.theme import LIGHT_COLORS

EXPORT_PIXEL_RATIO = 2


def _render_chart(chart: Chart[Any], device: QPaintDevice, size: tuple[int, int]) -> None:
    """Paint `chart` on `device` at `size`, always in the light colors, because exports are meant for documents."""
    export_copy = chart.create_export_copy(LIGHT_COLORS)
    export_copy.resize(*size)
    for _ in range(2):  # an axis computes its width while painting, and then requests a new layout
        export_copy.grab()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    with QPainter(device) as painter:
        export_copy.render(painter, QPoint())
    export_copy.deleteLater()


def render_image(chart: Chart[Any], size: tuple[int, int] | None = None) -> QImage:
    """Render `chart` at `size` logical pixels (default: its `export_size`), scaled by EXPORT_PIXEL_RATIO."""
    width, height = size or chart.export_size
    image = QImage(width * EXPORT_PIXEL_RATIO, height * EXPORT_PIXEL_RATIO, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(EXPORT_PIXEL_RATIO)
    _render_chart(chart, image, (width, height))
    return image


def encode_png(image: QImage) -> bytes:
    """Return `image` as the bytes of a PNG file."""
    content = QByteArray()
    buffer = QBuffer(content)
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(content.data())


def render_svg(chart: Chart[Any]) -> bytes:
    """Return `chart` as the bytes of an SVG file."""
    # pyqtgraph's SVG exporter fails with this Qt version.
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(chart.logicalDpiX())
    generator.setSize(QSize(*chart.export_size))
    generator.setViewBox(QRect(0, 0, *chart.export_size))
    generator.setTitle(chart.title)
    _render_chart(chart, generator, chart.export_size)
    # Qt writes an internal font alias, which other programs cannot resolve.
    font_attribute = f'font-family="{escape(chart.fontInfo().family())}, sans-serif"'.encode()
    return re.sub(rb'font-family="[^"]*"', lambda _: font_attribute, bytes(buffer.data().data()))
