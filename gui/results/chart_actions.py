"""Enlarging, copying and saving the charts of a page."""

from typing import TYPE_CHECKING, Any, override

from PySide6.QtCore import QEvent, QObject, QSettings, Qt
from PySide6.QtGui import QGuiApplication, QImage, QKeyEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from gui.common import dialogs
from gui.common.widgets import (
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    set_stretch,
)
from gui.document.document import Document
from gui.document.file_writer import FileWriter
from gui.document.messages import PageMessages

if TYPE_CHECKING:
    from gui.charts.chart import Chart


def _is_tab_stop(widget: QWidget) -> bool:
    accepts_tab_focus = widget.focusPolicy() in (Qt.FocusPolicy.TabFocus, Qt.FocusPolicy.StrongFocus)
    return accepts_tab_focus and widget.isVisible() and widget.isEnabled() and widget.focusProxy() is None


class EnlargedChartOverlay(QFrame):
    """Covers the page with one chart, which it takes from `home_layout` until `restore_chart` is called."""

    def __init__(
        self, page_widget: QWidget, document: Document, chart: QWidget, title: str, home_layout: QLayout
    ) -> None:
        super().__init__(page_widget)
        self.setObjectName("card")
        self._document = document
        self._chart = chart
        self._home_layout = home_layout
        self._placeholder = QWidget()
        self._previous_focus_widget = page_widget.focusWidget()
        home_layout.replaceWidget(chart, self._placeholder)
        title_row = create_hbox(
            create_label(title, bold=True, font_scale=1.2),
            None,
            create_button("Back", self.restore_chart, tooltip="Esc"),
        )
        self.setLayout(set_stretch(create_vbox(title_row, chart, margin=12), 1))
        self.setGeometry(page_widget.rect())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        page_widget.installEventFilter(self)
        document.changed.connect(self._on_document_changed)
        document.question_changed.connect(self.restore_chart)
        self.show()
        self.setFocus()

    def restore_chart(self) -> None:
        """Move the chart back to its layout, restore the keyboard focus, and delete the overlay."""
        if self._chart.parent() is not self:
            return
        had_focus = self.isAncestorOf(self.window().focusWidget() or self)
        self._home_layout.replaceWidget(self._placeholder, self._chart)
        self._chart.show()
        self._placeholder.deleteLater()
        if self._previous_focus_widget and had_focus:
            self._previous_focus_widget.setFocus()
        self.hide()
        self.deleteLater()

    def _on_document_changed(self) -> None:
        """Close the overlay if the result is stale, because the overlay has no stale indicator."""
        if not self._document.current_result:
            self.restore_chart()

    @override
    def focusNextPrevChild(self, is_forward: bool) -> bool:
        """Cycle the focus within the overlay, because it covers the other widgets."""
        tab_stops = [self, *filter(_is_tab_stop, self.findChildren(QWidget))]
        current_index = next((index for index, widget in enumerate(tab_stops) if widget.hasFocus()), 0)
        step = 1 if is_forward else -1
        tab_stops[(current_index + step) % len(tab_stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.restore_chart()

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False


class ChartActions:
    """The actions that every chart of a page offers. `gui.charts` imports pyqtgraph, so its import is deferred."""

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        messages: PageMessages,
        preferences: QSettings,
        file_writer: FileWriter,
    ) -> None:
        self._document = document
        self._messages = messages
        self._preferences = preferences
        self._file_writer = file_writer
        self.page_widget = page_widget

    def enlarge_chart(self, chart: QWidget, title: str, home_layout: QLayout) -> None:
        """Move `chart` from `home_layout` to an overlay that covers the page."""
        EnlargedChartOverlay(self.page_widget, self._document, chart, title, home_layout)

    def copy_chart(self, chart: Chart[Any]) -> None:
        """Copy `chart` to the clipboard as an image."""
        from gui.charts import export

        QGuiApplication.clipboard().setImage(export.render_image(chart))
        self._messages.show_status("Copied the picture")

    def prompt_save_chart(self, chart: Chart[Any]) -> None:
        """Ask for a path, and save `chart` there."""
        name = chart.title.lower().replace(" ", "-")
        formats = {"png": "PNG image", "svg": "SVG drawing"}
        if path := dialogs.ask_save_path(self.page_widget, self._preferences, "Save picture", name, formats):
            self.save_chart(chart, path)

    def save_chart(self, chart: Chart[Any], path: str) -> None:
        """Write `chart` to `path`, as SVG if the extension is .svg and otherwise as PNG."""
        from gui.charts import export

        rendered = export.render_svg(chart) if path.lower().endswith(".svg") else export.render_image(chart)
        self._file_writer.write_file(
            path, lambda _: [export.encode_png(rendered) if isinstance(rendered, QImage) else rendered]
        )
