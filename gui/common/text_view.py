"""Plain text views with line numbers: an editor for short text, and a viewer that paints only the visible lines."""

from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import QMimeData, QRect, Qt, Signal
from PySide6.QtGui import QFontDatabase, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QPlainTextEdit, QStackedWidget, QTextEdit, QWidget

from engine.table.cells import Array
from gui.common.grid_view import ALIGN_RIGHT, CELL_PADDING
from gui.common.theme import THEME, blend_colors
from gui.common.widgets import set_font_scale, set_properties

# QPlainTextEdit lays out its whole text at once, which blocks the GUI thread above these limits.
MAX_EDITABLE_CHARACTERS = 100_000
MAX_EDITABLE_LINES = 3000


class IndexedText(NamedTuple):
    """UTF-8 text with the byte offset of each line. Every line ends in a line feed."""

    text: bytes
    line_offsets: Array  # the start of each line, followed by the end of the text
    max_line_length: int

    @staticmethod
    def from_bytes(text: bytes) -> IndexedText:
        """Index the lines of `text`."""
        line_offsets = np.concatenate([[0], np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1])
        return IndexedText(text, line_offsets, int(np.diff(line_offsets).max(initial=0)))

    @property
    def line_count(self) -> int:
        return len(self.line_offsets) - 1

    @property
    def is_short(self) -> bool:
        return len(self.text) <= MAX_EDITABLE_CHARACTERS and self.line_count <= MAX_EDITABLE_LINES

    def get_line_slice(self, line_index: int, start: int, length: int) -> str:
        """Decode at most `length` bytes of the line at `line_index`, from its byte `start`."""
        start_offset = self.line_offsets.item(line_index) + start
        line_end = self.line_offsets.item(line_index + 1) - 1
        return self.text[start_offset : min(start_offset + length, line_end)].decode(errors="replace")


def _apply_monospace_style(widget: QFrame, accessible_name: str) -> None:
    widget.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    set_font_scale(widget, 1.05)
    widget.setAccessibleName(accessible_name)
    widget.setFrameShape(QFrame.Shape.NoFrame)


def _get_gutter_width(widget: QWidget, line_count: int) -> int:
    return widget.fontMetrics().horizontalAdvance(f"{max(line_count, 10)}") + 2 * CELL_PADDING


def _paint_line_number(painter: QPainter, rect: QRect, number: int, is_error: bool = False) -> None:
    painter.setPen(THEME.colors.red if is_error else THEME.colors.gray)
    painter.drawText(rect.adjusted(0, 0, -CELL_PADDING, 0), ALIGN_RIGHT, "!" if is_error else str(number))


class NumberedTextEdit(QPlainTextEdit):
    """A plain text editor with a line number gutter, which can mark one line as an error."""

    # Emitted instead of pasting if the pasted text is too long, or is multi-line and would replace the whole text.
    replacement_requested = Signal()

    def __init__(self, accessible_name: str) -> None:
        super().__init__(tabChangesFocus=True)
        _apply_monospace_style(self, accessible_name)
        self.error_line: int | None = None  # 1-based
        self._gutter = _LineNumberGutter(self)
        self.updateRequest.connect(self._update_gutter)

    def _update_gutter(self) -> None:
        width = _get_gutter_width(self, self.blockCount())
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())
        self._gutter.update()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_gutter()

    def set_error_line(self, line_number: int | None) -> None:
        """Highlight the 1-based `line_number` as an error. None removes the highlight."""
        self.error_line = line_number
        highlights = []
        if line_number and (block := self.document().findBlockByNumber(line_number - 1)).isValid():
            highlight = QTextEdit.ExtraSelection()
            highlight.cursor = QTextCursor(block)
            highlight.format.setBackground(blend_colors(THEME.colors.card, THEME.colors.red, 0.18))
            highlight.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            highlights.append(highlight)
        self.setExtraSelections(highlights)
        self._update_gutter()

    def go_to_error_line(self) -> None:
        """Focus the editor, with the cursor on the error line if there is one."""
        if highlights := self.extraSelections():
            self.setTextCursor(highlights[0].cursor)
        self.setFocus()

    @override
    def insertFromMimeData(self, source: QMimeData) -> None:
        text = source.text()
        cursor = self.textCursor()
        replaces_all = cursor.selectedText().split() == self.toPlainText().split() and "\n" in text.strip()
        if replaces_all or len(text) > MAX_EDITABLE_CHARACTERS or text.count("\n") > MAX_EDITABLE_LINES:
            self.replacement_requested.emit()
        else:
            super().insertFromMimeData(source)


class _LineNumberGutter(QWidget):
    def __init__(self, editor: NumberedTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        editor = self._editor
        block = self._editor.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(editor.font())
            painter.fillRect(self.rect(), THEME.colors.header)
            while block.isValid() and (top := editor.cursorRect(QTextCursor(block)).top()) < self.height():
                number = block.blockNumber() + 1
                _paint_line_number(
                    painter,
                    QRect(0, top, self.width(), editor.fontMetrics().height()),
                    number,
                    number == editor.error_line,
                )
                block = block.next()


class LargeTextViewer(QAbstractScrollArea):
    """A read-only view that paints only the visible text. It scrolls by lines and by characters."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        _apply_monospace_style(self, accessible_name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lines = IndexedText.from_bytes(b"")

    def set_lines(self, lines: IndexedText) -> None:
        """Show `lines`, keeping the scroll position where possible."""
        self.lines = lines
        self._update_scroll_ranges()
        self.viewport().update()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_ranges()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        scroll_bar = self.verticalScrollBar()
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            scroll_bar.setValue(0 if event.key() == Qt.Key.Key_Home else scroll_bar.maximum())
        else:
            super().keyPressEvent(event)

    def _get_visible_size(self) -> tuple[int, int]:
        """Return how many (lines, characters per line) fit in the viewport."""
        metrics = self.fontMetrics()
        viewport_size = self.viewport().size()
        width = viewport_size.width() - _get_gutter_width(self, self.lines.line_count) - CELL_PADDING
        return viewport_size.height() // metrics.height(), max(1, width // metrics.horizontalAdvance("0"))

    def _update_scroll_ranges(self) -> None:
        scroll_bars = self.verticalScrollBar(), self.horizontalScrollBar()
        total_sizes = self.lines.line_count, self.lines.max_line_length
        for scroll_bar, total_size, visible_size in zip(
            scroll_bars, total_sizes, self._get_visible_size(), strict=True
        ):
            scroll_bar.setRange(0, max(0, total_size - visible_size))
            scroll_bar.setPageStep(visible_size)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        visible_line_count, character_count = self._get_visible_size()
        height = self.fontMetrics().height()
        first_line_index = self.verticalScrollBar().value()
        gutter_width = _get_gutter_width(self, self.lines.line_count)
        with QPainter(self.viewport()) as painter:
            painter.setFont(self.font())
            painter.fillRect(0, 0, gutter_width, self.height(), THEME.colors.header)
            for line_index in range(
                first_line_index, min(first_line_index + visible_line_count + 1, self.lines.line_count)
            ):
                top = (line_index - first_line_index) * height
                _paint_line_number(painter, QRect(0, top, gutter_width, height), line_index + 1)
                painter.setPen(THEME.colors.text)
                text = self.lines.get_line_slice(line_index, self.horizontalScrollBar().value(), 2 * character_count)
                painter.drawText(gutter_width + CELL_PADDING, top + self.fontMetrics().ascent(), text)


class PlainTextView(QStackedWidget):
    """Shows short text in `text_edit` and long text in `large_viewer`."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.text_edit = set_properties(NumberedTextEdit(accessible_name), readOnly=True)
        self.large_viewer = LargeTextViewer(accessible_name)
        self.addWidget(self.text_edit)
        self.addWidget(self.large_viewer)
        self.setFocusProxy(self.text_edit)

    def set_lines(self, lines: IndexedText) -> None:
        """Show `lines` in the widget that suits their size, keeping the scroll position and the focus."""
        scroll_position = self.text_edit.verticalScrollBar().value()
        active_widget = self.text_edit if lines.is_short else self.large_viewer
        had_focus = self.hasFocus()
        self.text_edit.setPlainText(lines.text.decode().removesuffix("\n") if lines.is_short else "")
        self.text_edit.verticalScrollBar().setValue(scroll_position)
        self.large_viewer.set_lines(lines)
        self.setCurrentWidget(active_widget)
        self.setFocusProxy(active_widget)
        if had_focus:
            self.setFocus()
