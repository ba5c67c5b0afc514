"""A driver that operates the main window with real key and mouse events."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QApplication, QPushButton

from gui.common.jobs import JobQueue
from gui.common.notifications import Notification
from gui.common.widgets import ExpandableLabel
from gui.window.main_window import MainWindow
from tests.helpers.tables import get_cell_texts


def get_button_text(button):
    """Return the label of `button` with its whitespace collapsed."""
    return " ".join(button.text().split())


class WindowDriver:
    """Opens and operates a main window. With `skip_start_screen`, it leaves the start screen for the first page."""

    def __init__(self, qtbot, data_directory, skip_start_screen):
        self.qtbot = qtbot
        self.window = MainWindow(data_directory)
        self.window.resize(1280, 720)
        self.window.show()
        self.activate_window()
        self.wait_for_jobs()
        if skip_start_screen and self.window.pages.is_on_start_screen:
            self.press_keys("Ctrl+1")

    def activate_window(self):
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()

    @property
    def page(self):
        return self.window.get_current_page()

    @property
    def cell_texts(self):
        return get_cell_texts(self.page.document.table)

    @property
    def notification_text(self):
        return f"{self.page.messages.get_text()}\n{self.page.results.notifications.get_text()}".strip()

    @property
    def clipboard_text(self):
        return QGuiApplication.clipboard().text()

    def wait_for_jobs(self):
        """Process events until every job queue of the window is idle."""
        self.qtbot.waitUntil(
            lambda: not any(queue.is_busy for queue in self.window.findChildren(JobQueue)), timeout=60_000
        )

    def press_keys(self, *shortcuts, wait=True):
        """Send each shortcut to the focused widget. With `wait`, wait for the jobs after each one."""
        for shortcut in shortcuts:
            combination = QKeySequence(shortcut)[0]
            self.qtbot.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())
            if wait:
                self.wait_for_jobs()

    def type_text(self, text):
        for character in text:
            self.qtbot.keyClick(QApplication.focusWidget(), character)

    def enter_cells(self, text):
        """Type `text`, pressing Tab for each tab character and Return for each newline."""
        for character in text:
            if key := {"\t": "Tab", "\n": "Return"}.get(character):
                self.press_keys(key)
            else:
                self.type_text(character)
        self.wait_for_jobs()

    def paste_text(self, text, page_number=None):
        """Put `text` on the clipboard and press Ctrl+V, on the page `page_number` (from 1) if it is passed."""
        if page_number:
            self.press_keys(f"Ctrl+{page_number}")
        QGuiApplication.clipboard().setText(text)
        self.press_keys("Ctrl+V")

    def click_button(self, text, within=None):
        """Click the first visible button in `within` whose label contains `text`, expanding collapsed notifications."""
        within = within or self.window.pages.currentWidget()

        def find_buttons():
            for notification in filter(Notification.isVisible, within.findChildren(Notification)):
                if any(
                    text in get_button_text(button) and not button.isVisibleTo(notification)
                    for button in notification.buttons
                ):
                    notification.findChild(ExpandableLabel).toggle_button.click()
            return [
                button
                for button in within.findChildren(QPushButton)
                if text in get_button_text(button) and button.isVisible()
            ]

        self.qtbot.waitUntil(lambda: bool(find_buttons()))  # A new widget is shown in the next event loop iteration.
        self.qtbot.mouseClick(find_buttons()[0], Qt.MouseButton.LeftButton)
        self.wait_for_jobs()

    def click_cell(self, row, column, view=None, double=False):
        view = view or self.page.table_view
        position = view.visualRect(view.model().index(row, column)).center()
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=position)
        if double:
            self.qtbot.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=position)
        self.wait_for_jobs()

    def click_header(self, header, index, double=False):
        position = header.rect().center()
        set_coordinate = position.setX if header.axis else position.setY
        set_coordinate(header.sectionViewportPosition(index) + header.sectionSize(index) // 2)
        click = self.qtbot.mouseDClick if double else self.qtbot.mouseClick
        click(header.viewport(), Qt.MouseButton.LeftButton, pos=position)
        self.wait_for_jobs()

    def trigger_action(self, label):
        """Trigger the menu action labeled `label`, and wait for the jobs."""
        self.window.menus.actions[label].trigger()
        self.wait_for_jobs()

    def copy_answer(self):
        """Copy the answer with its shortcut, and return the clipboard's text."""
        QGuiApplication.clipboard().clear()
        self.press_keys("Ctrl+Shift+C")
        return self.clipboard_text
