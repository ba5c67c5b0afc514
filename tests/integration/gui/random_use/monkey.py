"""A monkey tester that sends random input to the visible menus, controls and dialogs."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QKeySequence
from PySide6.QtPrintSupport import QPrintPreviewDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QFileDialog,
    QMainWindow,
    QMenu,
    QTabBar,
    QWidget,
)

from tests.integration.gui.random_use.fake_desktop import SAMPLE_TEXTS

KEY_SEQUENCES = [
    *("Tab", "Shift+Tab", "Return", "Return", "Esc", "Space", "Up", "Down", "Left", "Right", "Home", "End", "PgUp"),
    *("PgDown", "Del", "Backspace", "F2", "Shift+Down", "Shift+Right", "Ctrl+Down", "Ctrl+Space", "Ctrl+Z", "Ctrl+Z"),
]
TYPED_TEXTS = "0", "1", "1", "2", "3", "12", "2.5", "-4", "40%", "1e30", "7,5", "a", "no", "<b>&", "=x"
LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier
CLICK_MODIFIERS = (
    NO_MODIFIER,
    NO_MODIFIER,
    NO_MODIFIER,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
)


def iter_enabled_actions(menu):
    for action in menu.actions():
        if isinstance(submenu := action.menu(), QMenu):
            submenu.aboutToShow.emit()  # some menus are populated lazily
            yield from iter_enabled_actions(submenu)
        elif action.isEnabled() and not action.isSeparator():
            yield action


class MonkeyTester:
    def __init__(self, rng):
        self.rng = rng
        self.log = []
        self.attempt_counts = {}

    def perform_random_action(self, window):
        """Perform one random action in the active popup or dialog, or else in `window`."""
        popup = QApplication.activePopupWidget()
        if popup:
            return self._use_popup(popup)
        dialogs = [candidate for candidate in window.findChildren(QDialog) if candidate.isVisible()]
        active_window = QApplication.activeModalWidget() or (dialogs[-1] if dialogs else window)
        assert not isinstance(active_window, QFileDialog), f"Unpatched file dialog: {active_window.windowTitle()!r}"
        # A print preview is always closed, because it could start a print job.
        if active_window is not window and (self.rng.random() < 0.1 or isinstance(active_window, QPrintPreviewDialog)):
            self.log.append(f"close {active_window.windowTitle()}")
            return active_window.close()
        if not active_window.isActiveWindow():
            active_window.activateWindow()
            QApplication.processEvents()
        action_weights = {
            self._press_random_key: 5,
            self._type_random_text: 3,
            self._click_random_point: 6,
            self._click_random_button: 4,
            self._drag_mouse: 1,
            self._scroll_wheel: 1,
        }
        if isinstance(active_window, QMainWindow):
            action_weights |= {
                self._trigger_menu_action: 6,
                self._paste_or_load_example: 2,
                self._open_context_menu: 0.5,
                self._resize_window: 0.2,
            }
        (perform_action,) = self.rng.choices(list(action_weights), list(action_weights.values()))
        return perform_action(active_window)

    def _choose_rarely_tried(self, candidates, get_name):
        """Choose one of `candidates`, favoring those tried least often, so that a short run covers most of them."""
        weights = [1 / (1 + self.attempt_counts.get(get_name(candidate), 0)) ** 2 for candidate in candidates]
        (choice,) = self.rng.choices(candidates, weights)
        name = get_name(choice)
        self.attempt_counts[name] = self.attempt_counts.get(name, 0) + 1
        self.log.append(f"choose {name}")
        return choice

    def _press_keys(self, widget, key_sequence):
        self.log.append(f"{key_sequence} in {type(widget).__name__}")
        keys = QKeySequence(key_sequence)[0]
        QTest.keyClick(widget, keys.key(), keys.keyboardModifiers())

    def _use_popup(self, popup):
        if isinstance(popup, QMenu) and (actions := list(iter_enabled_actions(popup))):
            popup.close()
            self._choose_rarely_tried(actions, QAction.text).trigger()
        else:
            self._press_keys(popup.focusWidget() or popup, self.rng.choice(["Down", "Up", "Return", "Return", "Esc"]))

    def _press_random_key(self, active_window):
        self._press_keys(active_window.focusWidget() or active_window, self.rng.choice(KEY_SEQUENCES))

    def _type_random_text(self, active_window):
        text = self.rng.choice(TYPED_TEXTS)
        self.log.append(f"type {text} in {type(active_window.focusWidget()).__name__}")
        for character in text:
            QTest.keyClick(active_window.focusWidget() or active_window, character)

    def _trigger_menu_action(self, active_window):
        action = self._choose_rarely_tried(
            list(iter_enabled_actions(active_window.menuBar())), lambda candidate: candidate.text().partition(":")[0]
        )
        if action.shortcuts() and self.rng.random() < 0.5:
            self._press_keys(active_window.focusWidget() or active_window, action.shortcut().toString())
        else:
            action.trigger()

    def _paste_or_load_example(self, active_window):
        if self.rng.random() < 0.5:
            self._press_keys(
                active_window.focusWidget() or active_window, f"Ctrl+{self.rng.randint(1, active_window.pages.count())}"
            )
            active_window.get_current_page().load_example()
        else:
            text = self.rng.choice(SAMPLE_TEXTS)
            QApplication.clipboard().setText(text)
            self.log.append(f"copy {text!r}")
            self._press_keys(active_window.focusWidget() or active_window, self.rng.choice(["Ctrl+V", "Ctrl+Shift+V"]))

    def _find_visible_widgets(self, active_window, widget_class=QWidget):
        descendants = (
            candidate
            for candidate in active_window.findChildren(widget_class)
            if active_window.isAncestorOf(candidate) and candidate.isVisible()
        )
        return [
            candidate for candidate in descendants if candidate.isEnabled() and not candidate.visibleRegion().isEmpty()
        ]

    def _choose_point(self, active_window):
        widgets = self._find_visible_widgets(
            active_window, self.rng.choice([QWidget, QWidget, QAbstractItemView, QTabBar])
        ) or [active_window]
        widget = self._choose_rarely_tried(
            widgets, lambda candidate: f"{type(candidate).__name__} {candidate.accessibleName()[:20]}"
        )
        rect = widget.visibleRegion().boundingRect()
        x, y = (round(size * self.rng.random() ** 1.5) for size in (rect.width() - 1, rect.height() - 1))
        return widget.mapTo(active_window, rect.topLeft() + QPoint(x, y))

    def _click_random_point(self, active_window):
        click = self.rng.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
        click(
            active_window.windowHandle(),
            LEFT_BUTTON,
            self.rng.choice(CLICK_MODIFIERS),
            self._choose_point(active_window),
        )

    def _click_random_button(self, active_window):
        if buttons := self._find_visible_widgets(active_window, QAbstractButton):
            button = self._choose_rarely_tried(buttons, lambda candidate: candidate.text()[:20])
            point = button.mapTo(active_window, QPoint(8, button.height() // 2))
            QTest.mouseClick(active_window.windowHandle(), LEFT_BUTTON, NO_MODIFIER, point)

    def _drag_mouse(self, active_window):
        start = self._choose_point(active_window)
        end = start + QPoint(self.rng.randint(-150, 150), self.rng.randint(-80, 80))
        handle = active_window.windowHandle()
        end = QPoint(min(max(1, end.x()), active_window.width() - 1), min(max(1, end.y()), active_window.height() - 1))
        QTest.mousePress(handle, LEFT_BUTTON, NO_MODIFIER, start)
        QTest.mouseMove(handle, (start + end) / 2)
        QTest.mouseMove(handle, end)
        QTest.mouseRelease(handle, LEFT_BUTTON, NO_MODIFIER, end)

    def _scroll_wheel(self, active_window):
        QTest.wheelEvent(
            active_window.windowHandle(),
            QPointF(self._choose_point(active_window)),
            QPoint(0, self.rng.choice([-360, 120])),
        )

    def _open_context_menu(self, active_window):
        point = self._choose_point(active_window)
        if widget := active_window.childAt(point):
            event = QContextMenuEvent(
                QContextMenuEvent.Reason.Mouse, widget.mapFrom(active_window, point), active_window.mapToGlobal(point)
            )
            QApplication.sendEvent(widget, event)

    def _resize_window(self, active_window):
        active_window.resize(self.rng.randint(680, 1400), self.rng.randint(500, 900))
