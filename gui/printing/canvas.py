"""Pages as lists of draw commands, so that a worker thread can lay them out and any paint device can render them.

Lengths are in tenths of a point. Qt's rich text is not used, because it lays out a whole document in one call, which
would block the GUI thread.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPaintEngine,
    QPainter,
    QPdfWriter,
    QTextLayout,
    QTextOption,
)

from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress

UNITS_PER_INCH = 720
SCREEN_DPI = 96
PAGE_MARGINS_MM = QMarginsF(16, 14, 16, 10)


class PrintFont:
    """A font with a color and device-independent metrics."""

    def __init__(self, size: float, color: str, bold: bool = False) -> None:
        self.color = color
        self.font = QFont()
        self.font.setPixelSize(round(size))
        self.font.setBold(bold)
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the same widths on every device
        self._metrics = QFontMetricsF(self.font)
        self.line_height = 1.25 * size
        self.baseline = (self.line_height + self._metrics.capHeight()) / 2

    def measure_width(self, text: str) -> float:
        """Return the width of `text` on a single line."""
        return self._metrics.horizontalAdvance(text)

    def wrap_text(self, text: str, width: float) -> list[str]:
        """Split `text` into lines of at most `width`. A longer word is broken, never truncated."""
        if self.measure_width(text) <= width:
            return [text]
        text_option = QTextOption()
        text_option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout = QTextLayout(text, self.font)
        layout.setTextOption(text_option)
        utf16_bytes = text.encode("utf-16-le")  # Qt's offsets count UTF-16 code units
        lines = []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            stop = start + 2 * line.textLength()
            lines.append(utf16_bytes[start:stop].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines


class DrawTextCommand(NamedTuple):
    """Draws one line of text whose top left corner is at (`x`, `y`)."""

    x: float
    y: float
    text: str
    print_font: PrintFont


class FillRectCommand(NamedTuple):
    """Fills a rectangle with a color or a scaled image."""

    rect: QRectF
    fill: str | QImage


type DrawCommand = DrawTextCommand | FillRectCommand
type Printout = Callable[[QSizeF, ProgressCallback], list[list[DrawCommand]]]  # lays out pages for a printable size


class PagedCanvas:
    """Records draw commands on pages of one size. `y` is the top of the free space on the last page."""

    def __init__(self, size: QSizeF) -> None:
        self.width = size.width()
        self.height = size.height()
        self.pages: list[list[DrawCommand]] = [[]]
        self.y = 0.0

    def ensure_space(self, height: float) -> None:
        """Start a new page if less than `height` is left, unless `y` is already at the top of a page."""
        if self.y > 0 and self.y + height > self.height:
            self.pages.append([])
            self.y = 0

    def draw_text(self, x: float, y: float, text: str, font: PrintFont) -> None:
        """Add a line of text to the last page, with its top left corner at (`x`, `y`)."""
        if text:
            self.pages[-1].append(DrawTextCommand(x, y, text, font))

    def fill_rect(self, x: float, y: float, width: float, height: float, fill: str | QImage) -> None:
        """Add a rectangle to the last page. `fill` is a color name or an image."""
        self.pages[-1].append(FillRectCommand(QRectF(x, y, width, height), fill))


def get_printable_size(device: QPagedPaintDevice) -> QSizeF:
    """Return the size of a page of `device` inside its margins, in tenths of a point."""
    return QSizeF(device.width(), device.height()) * (UNITS_PER_INCH / device.logicalDpiX())


def paint_pages(
    pages: Sequence[Sequence[DrawCommand]], device: QPagedPaintDevice, progress: ProgressCallback = ignore_progress
) -> bool:
    """Paint `pages` on `device`. Return False if the device cannot be opened."""
    painter = QPainter()
    scale = device.logicalDpiX() / UNITS_PER_INCH
    if not painter.begin(device):
        return False
    with painter:
        painter.setRenderHints(QPainter.RenderHint.LosslessImageRendering | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)  # otherwise a small preview drops thin lines
        painter.scale(scale, scale)
        for page_index, page in enumerate(pages):
            if page_index > 0:
                device.newPage()
            for command in page:
                progress(page_index / len(pages))
                _paint_command(painter, command)
    return True


def _paint_command(painter: QPainter, command: DrawCommand) -> None:
    if isinstance(command, DrawTextCommand):
        painter.setFont(command.print_font.font)
        painter.setPen(QColor(command.print_font.color))
        painter.drawText(QPointF(command.x, command.y + command.print_font.baseline), command.text)
    elif isinstance(command.fill, str):
        painter.fillRect(command.rect, QColor(command.fill))
    elif painter.paintEngine().type() == QPaintEngine.Type.Picture:
        # A preview downscales by skipping pixels, which makes text in an image illegible. Smooth the image first.
        pixel_width = round(command.rect.width() * SCREEN_DPI / UNITS_PER_INCH)
        scaled_image = command.fill.scaledToWidth(pixel_width, Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(command.rect, scaled_image)
    else:
        painter.drawImage(command.rect, command.fill)


def render_pdf(printout: Printout, title: str, progress: ProgressCallback = ignore_progress) -> bytes:
    """Lay out `printout` on A4 pages and return the PDF. Qt allows this outside the GUI thread."""
    content = QByteArray()
    buffer = QBuffer(content)
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("Gridproof")
    writer.setResolution(UNITS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(PAGE_MARGINS_MM, QPageLayout.Unit.Millimeter)
    pages = printout(get_printable_size(writer), scale_progress(progress, 0, 0.5))
    paint_pages(pages, writer, scale_progress(progress, 0.5, 1))
    return bytes(content.data())
