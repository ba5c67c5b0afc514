"""Small widgets and factory functions that keep the GUI consistent and keep user text from being parsed as markup."""

from collections.abc import Callable
from html import escape
from typing import override

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLayoutItem,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QTabBar,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

FLOW_HORIZONTAL_SPACING = 8
FLOW_VERTICAL_SPACING = 5
FONT_SCALE_PROPERTY = "textSize"

type LayoutElement = QWidget | QLayout | int | None  # an int is a fixed spacing in pixels, and None is a stretch


class NoWheelSpinBox(QSpinBox):
    """A spin box that ignores the mouse wheel, so that scrolling the page cannot change its value."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setKeyboardTracking(False)
        self.editingFinished.connect(self._on_editing_finished)

    def _on_editing_finished(self) -> None:
        self.lineEdit().setModified(False)  # so that Undo applies to the table, not to this text

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NoWheelComboBox(QComboBox):
    """A combo box that ignores the mouse wheel. Keys change its value only while the popup list is visible."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_F4):
            self.showPopup()
        else:
            event.ignore()


class FlowLayout(QLayout):
    """A layout that arranges widgets from left to right and wraps them onto further rows."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    @override
    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    @override
    def count(self) -> int:
        return len(self._items)

    @override
    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    @override
    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    @override
    def hasHeightForWidth(self) -> bool:
        return True

    @override
    def heightForWidth(self, width: int) -> int:
        return max((rect.bottom() + 1 for _, rect in self._compute_geometries(width)), default=0)

    @override
    def minimumSize(self) -> QSize:
        return QSize(
            max((rect.width() for _, rect in self._compute_geometries(0)), default=0), self.heightForWidth(1 << 20)
        )

    @override
    def sizeHint(self) -> QSize:
        return self.minimumSize()

    @override
    def setGeometry(self, layout_rect: QRect) -> None:
        super().setGeometry(layout_rect)
        for item, rect in self._compute_geometries(layout_rect.width()):
            item.setGeometry(rect.translated(layout_rect.topLeft()))

    def _compute_geometries(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        """Return each visible item with its rectangle, for a layout that is `width` pixels wide."""
        items = [item for item in self._items if not item.isEmpty()]
        height = max((item.sizeHint().height() for item in items), default=0)
        top_left = QPoint()
        geometries = []
        for item in items:
            if top_left.x() and top_left.x() + item.sizeHint().width() > width:
                top_left = QPoint(0, top_left.y() + height + FLOW_VERTICAL_SPACING)
            geometries.append((item, QRect(top_left, QSize(item.sizeHint().width(), height))))
            top_left = QPoint(top_left.x() + item.sizeHint().width() + FLOW_HORIZONTAL_SPACING, top_left.y())
        return geometries


def set_font_scale(widget: QWidget, font_scale: float) -> None:
    """Set the font size of `widget` to `font_scale` times the application's, and record it for later zooming."""
    font = widget.font()
    font.setPointSizeF(QApplication.font().pointSizeF() * font_scale)
    widget.setFont(font)
    widget.setProperty(FONT_SCALE_PROPERTY, font_scale)


def create_label(
    text: str = "", *, wrap: bool = False, muted: bool = False, font_scale: float = 1, bold: bool = False
) -> QLabel:
    """Create a plain text label. A wrapped label is also selectable."""
    return _style_label(QLabel(wordWrap=wrap), text, muted, font_scale, bold)


class WrappedLabel(QLabel):
    """A word-wrapped label that is never clipped.

    It reports its wrapped height as its minimum size, because QSplitter does not use `heightForWidth`.
    """

    min_line_count = 1

    def __init__(self, *, muted: bool = False, font_scale: float = 1, bold: bool = False) -> None:
        super().__init__(wordWrap=True)
        _style_label(self, "", muted, font_scale, bold)

    @override
    def heightForWidth(self, width: int) -> int:
        return max(super().heightForWidth(width), self.min_line_count * self.fontMetrics().lineSpacing())

    @override
    def minimumSizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), self.heightForWidth(self.width()))

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()


class ExpandableLabel(QWidget):
    """A label that is elided to one line until the user expands it."""

    toggled = Signal(bool)

    def __init__(self, text: str = "", *, muted: bool = False, always_expandable: bool = False) -> None:
        """Create a collapsed label. With `always_expandable`, it has a toggle button even if `text` fits."""
        super().__init__()
        self._text = text
        self._always_expandable = always_expandable
        self.is_expanded = False
        self._collapsed_label = create_label(muted=muted)
        self._expanded_label = WrappedLabel(muted=muted)
        self._collapsed_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.toggle_button = create_button("", self.toggle_expanded, variant="link")
        self.setLayout(
            set_stretch(create_hbox(self._collapsed_label, self._expanded_label, self.toggle_button, spacing=0), 0, 1)
        )
        self._update_labels()

    def text(self) -> str:
        """Return the full text, as `QLabel.text` does."""
        return self._text

    def setText(self, text: str) -> None:
        """Replace the text, keeping the expanded state."""
        self._text = text
        self._update_labels()

    def toggle_expanded(self) -> None:
        """Switch between the elided and the full text, and emit `toggled`."""
        self.is_expanded = not self.is_expanded
        self._update_labels()
        self.toggled.emit(self.is_expanded)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_labels()

    def _update_labels(self) -> None:
        metrics = self.fontMetrics()
        line = " ".join(self._text.split())
        is_expandable = self._always_expandable or metrics.horizontalAdvance(line) > self.width()
        self.toggle_button.setText("Less" if self.is_expanded else "More")
        self.toggle_button.setHidden(not (is_expandable or self.is_expanded))
        available_width = self.width() - is_expandable * self.toggle_button.sizeHint().width()
        self._collapsed_label.setText(metrics.elidedText(line, Qt.TextElideMode.ElideRight, available_width))
        self._collapsed_label.setHidden(self.is_expanded)
        self._expanded_label.setText(self._text if self.is_expanded else "")
        self._expanded_label.setHidden(not self.is_expanded)
        self.setAccessibleName(self._text)


def _style_label(label: QLabel, text: str, muted: bool, font_scale: float, bold: bool) -> QLabel:
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setObjectName("quiet" if muted else "")
    font = label.font()
    font.setBold(bold)
    label.setFont(font)
    set_font_scale(label, font_scale)
    if label.wordWrap():
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        label.setMinimumWidth(80)
    return label


def create_button(
    text: str, on_click: Callable[[], object] | None = None, *, variant: str = "", tooltip: str = ""
) -> QPushButton:
    """Create a push button. `variant` selects its style: "primary", "link" or "" for the default."""
    button = QPushButton(escape_mnemonics(text), autoDefault=False)
    button.setObjectName(variant)
    button.setToolTip(tooltip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keyboard focus in the table
    if on_click:
        button.clicked.connect(lambda: on_click())
    return button


def set_properties[Widget: QWidget](widget: Widget, **properties: object) -> Widget:
    """Set Qt `properties` on `widget` and return it.

    Qt constructors accept inherited properties too, but PySide's type stubs do not declare them.
    """
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def create_spin_box(minimum: int, maximum: int, value: int = 0) -> QSpinBox:
    """Create a NoWheelSpinBox that is wide enough for seven digits."""
    spin_box = set_properties(NoWheelSpinBox(), minimum=minimum, maximum=maximum, value=value)
    spin_box.setFixedWidth(spin_box.fontMetrics().horizontalAdvance("3000000") + 34)
    return spin_box


def escape_mnemonics(text: str) -> str:
    """Escape each "&" in `text`, which buttons and menus would treat as a mnemonic prefix."""
    return text.replace("&", "&&")


def format_tooltip(text: str) -> str:
    """Convert the plain `text` to escaped rich text for a tooltip. Empty text stays empty."""
    return f"<qt>{escape(text)}</qt>".replace("\n", "<br>") if text else ""


def create_hbox(*elements: LayoutElement, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Create a horizontal layout of `elements`; see LayoutElement."""
    return _populate_layout(QHBoxLayout(), elements, margin, spacing)


def create_vbox(*elements: LayoutElement, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Create a vertical layout of `elements`; see LayoutElement."""
    return _populate_layout(QVBoxLayout(), elements, margin, spacing)


def _populate_layout(layout: QBoxLayout, elements: tuple[LayoutElement, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for element in elements:
        if element is None:
            layout.addStretch(1)
        elif isinstance(element, int):
            layout.addSpacing(element)
        elif isinstance(element, QLayout):
            layout.addLayout(element)
        else:
            layout.addWidget(element)
    return layout


def set_stretch(layout: QBoxLayout, *indices: int) -> QBoxLayout:
    """Give the items of `layout` at `indices` a stretch factor of 1, and return `layout`."""
    for index in indices:
        layout.setStretch(index, 1)
    return layout


def create_frame(layout: QLayout, *, is_card: bool = False) -> QFrame:
    """Wrap `layout` in a frame, which has a background and a border if `is_card`."""
    frame = QFrame()
    frame.setObjectName("card" if is_card else "")
    frame.setLayout(layout)
    return frame


def create_labeled_row(text: str, control: QWidget) -> QLayout:
    """Create a row with a label and `control`. `text` also becomes the accessible name of `control`."""
    caption = create_label(text, muted=True)
    caption.setBuddy(control)
    control.setAccessibleName(text)
    return create_hbox(caption, control)


def create_tab_bar(accessible_name: str, *titles: str) -> QTabBar:
    """Create a compact tab bar with a tab for each of `titles`."""
    tab_bar = set_properties(
        QTabBar(), accessibleName=accessible_name, drawBase=False, expanding=False, usesScrollButtons=False
    )
    for title in titles:
        tab_bar.addTab(escape_mnemonics(title))
    return tab_bar


def create_markdown_view(markdown: str) -> QTextBrowser:
    """Create a read-only, frameless view of `markdown`."""
    browser = set_properties(QTextBrowser(), accessibleName="Explanation")
    browser.setFrameShape(QFrame.Shape.NoFrame)
    browser.document().setDocumentMargin(18)
    browser.setMarkdown(markdown)
    return browser
