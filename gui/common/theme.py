"""Colors, style sheet and zoom for the light and dark schemes.

The main hues are from Okabe and Ito's colorblind-safe palette.
"""

from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from engine.export.report import SERIES_COLORS
from gui.common.notifications import Severity
from gui.common.widgets import FONT_SCALE_PROPERTY, set_font_scale

# Most edits are solved again within this delay. Marking the result as stale sooner would cause flicker.
STALE_INDICATOR_DELAY_MS = 200
ZOOM_LEVELS = (0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)


class ThemeColors(NamedTuple):
    """The colors of one scheme, as "#rrggbb" strings."""

    window: str
    card: str
    header: str  # background of table headers
    border: str
    text: str
    muted: str
    blue: str
    on_blue: str
    orange: str
    gray: str
    red: str


LIGHT_COLORS = ThemeColors(
    window="#f1f3f6",
    card="#ffffff",
    header="#f5f7f9",
    border="#d5dbe2",
    text="#1c2430",
    muted="#566170",
    blue="#0b62a4",
    on_blue="#ffffff",
    orange="#d98a00",
    gray="#9aa4b1",
    red="#c03d10",
)
DARK_COLORS = ThemeColors(
    window="#1a1e24",
    card="#23282f",
    header="#2a3038",
    border="#3b434e",
    text="#e7ebf0",
    muted="#a4aebb",
    blue="#62b5ec",
    on_blue="#0d1720",
    orange="#f0ad3c",
    gray="#76808d",
    red="#ff9470",
)


def blend_colors(background: str, foreground: str, fraction: float) -> QColor:
    """Interpolate linearly from `background` (`fraction` 0) to `foreground` (`fraction` 1)."""
    start = QColor(background)
    end = QColor(foreground)
    channels = (start.red(), end.red()), (start.green(), end.green()), (start.blue(), end.blue())
    red, green, blue = (round(first + (last - first) * fraction) for first, last in channels)
    return QColor(red, green, blue)


def get_series_color(index: int, colors: ThemeColors | None = None) -> QColor:
    """Return the color of the data series `index`: the report palette, with the scheme's blue and orange."""
    colors = colors or THEME.colors
    return QColor((colors.blue, colors.orange, *SERIES_COLORS[2:])[index % len(SERIES_COLORS)])


class Theme(QObject):
    """The color scheme and zoom level of the application. THEME is the only instance."""

    changed = Signal()
    zoomed = Signal(float)  # new zoom divided by previous zoom
    colors = LIGHT_COLORS
    scheme = "system"
    zoom = 1.0

    def set_zoom(self, zoom: float) -> None:
        """Scale the application font to `zoom`, along with the widget fonts and fixed sizes derived from it."""
        factor = zoom / self.zoom
        application = QApplication.instance()
        if factor == 1 or not isinstance(application, QApplication):
            return
        self.zoom = zoom
        widgets = application.allWidgets()
        application.setFont(_scale_font(application.font(), factor))
        application.setStyleSheet(application.styleSheet())  # forces styled widgets to use the new font
        for widget in widgets:
            if font_scale := widget.property(FONT_SCALE_PROPERTY):
                set_font_scale(widget, font_scale)
            if widget.minimumWidth() == widget.maximumWidth():
                widget.setFixedWidth(round(widget.maximumWidth() * factor))
            if widget.minimumHeight() == widget.maximumHeight():
                widget.setFixedHeight(round(widget.maximumHeight() * factor))
        self.zoomed.emit(factor)
        self.changed.emit()

    def set_scheme(self, scheme: str) -> None:
        """Select and apply `scheme`: "system", "light" or "dark"."""
        self.scheme = scheme
        self.apply_scheme()

    def apply_scheme(self) -> None:
        """Apply the palette and style sheet of the selected scheme, unless they are already in effect."""
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colors = DARK_COLORS if self.scheme == "dark" or (self.scheme == "system" and system_is_dark) else LIGHT_COLORS
        application = QApplication.instance()
        if isinstance(application, QApplication) and (colors != self.colors or not application.styleSheet()):
            self.colors = colors
            application.setPalette(_build_palette(colors))
            application.setStyleSheet(_build_style_sheet(colors))
            self.changed.emit()


THEME = Theme()


def _scale_font(font: QFont, factor: float) -> QFont:
    font.setPointSizeF(font.pointSizeF() * factor)
    return font


def install_theme(application: QApplication) -> None:
    """Style `application`, and follow changes of the system color scheme."""
    application.setStyle("Fusion")
    application.styleHints().colorSchemeChanged.connect(THEME.apply_scheme)
    THEME.apply_scheme()


def _build_palette(colors: ThemeColors) -> QPalette:
    palette = QPalette(QColor(colors.card), QColor(colors.window))
    for color, roles in (
        (colors.card, (QPalette.ColorRole.Base, QPalette.ColorRole.Button, QPalette.ColorRole.ToolTipBase)),
        (colors.header, (QPalette.ColorRole.AlternateBase,)),
        (
            colors.text,
            (
                QPalette.ColorRole.Text,
                QPalette.ColorRole.WindowText,
                QPalette.ColorRole.ButtonText,
                QPalette.ColorRole.ToolTipText,
            ),
        ),
        (colors.muted, (QPalette.ColorRole.PlaceholderText,)),
        (colors.blue, (QPalette.ColorRole.Highlight, QPalette.ColorRole.Link, QPalette.ColorRole.Accent)),
        (colors.on_blue, (QPalette.ColorRole.HighlightedText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(color))
    for role in (QPalette.ColorRole.Text, QPalette.ColorRole.WindowText, QPalette.ColorRole.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colors.gray))
    return palette


def _build_style_sheet(colors: ThemeColors) -> str:
    hover_color = blend_colors(colors.card, colors.blue, 0.12).name()
    notification_rules = "".join(
        f'Notification[severity="{severity.name}"] {{ background: {blend_colors(colors.card, color, 0.11).name()};'
        f" border-left: 3px solid {color}; }}"
        for severity, color in {
            Severity.ERROR: colors.red,
            Severity.WARNING: colors.orange,
            Severity.NOTE: colors.blue,
            Severity.PASSED: colors.blue,
        }.items()
    )
    return f"""
        QFrame#card {{ background: {colors.card}; border: 1px solid {colors.border}; }}
        QLabel#quiet {{ color: {colors.muted}; }}
        QLabel#warning {{ background: {blend_colors(colors.card, colors.orange, 0.14).name()}; }}
        QPushButton {{
            background: {colors.card}; border: 1px solid {colors.border}; border-radius: 5px; padding: 4px 12px;
        }}
        QPushButton:hover {{ background: {hover_color}; }}
        QPushButton:focus {{ border-color: {colors.blue}; outline: none; }}
        QPushButton::menu-indicator {{ width: 0; }}
        QPushButton#primary {{ background: {colors.blue}; color: {colors.on_blue}; border-color: {colors.blue}; }}
        QPushButton#primary:focus {{ border-color: {colors.text}; }}
        QPushButton:disabled, QPushButton#primary:disabled {{
            background: {colors.window}; color: {colors.gray}; border-color: {colors.border};
        }}
        QPushButton#link {{
            background: none; border: 1px solid transparent;
            color: {colors.blue}; padding: 1px 5px;
        }}
        QPushButton#link:hover, QPushButton#link:focus {{ border-color: {colors.blue}; }}
        QPushButton#link:disabled {{ color: {colors.gray}; }}
        QTabWidget::pane {{ border: 0; }}
        QTabBar::tab {{ color: {colors.muted}; padding: 5px 14px; border: 0; border-bottom: 2px solid transparent; }}
        QTabBar::tab:selected {{ color: {colors.text}; border-bottom-color: {colors.blue}; }}
        QTabBar::tab:hover {{ color: {colors.text}; }}
        QCheckBox::indicator:unchecked {{ background: {colors.card}; border: 1px solid {colors.gray}; }}
        QLineEdit[frame="true"] {{ border: 1px solid {colors.gray}; border-radius: 3px; padding: 2px; }}
        QLineEdit[frame="true"]:focus {{ border-color: {colors.blue}; }}
        QTableCornerButton::section {{ background: {colors.header}; border: 0; }}
        QSplitter::handle {{ background: none; }}
        QSplitter#ruled::handle {{ background: {colors.border}; }}
        QToolTip {{ background: {colors.card}; color: {colors.text}; border: 1px solid {colors.border}; padding: 4px; }}
        QStatusBar::item {{ border: 0; }}
        {notification_rules}
    """
