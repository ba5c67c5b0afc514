"""Inline notifications, with a severity symbol as well as a color, and buttons for suggested actions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from textwrap import fill
from typing import NamedTuple, override

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from engine.utils.text import truncate_text
from gui.common.widgets import (
    ExpandableLabel,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
    format_tooltip,
    set_stretch,
)

MAX_NOTIFICATION_LENGTH = 420
MAX_BUTTON_ROW_LENGTH = 48  # total label characters in one row of buttons
MAX_INLINE_BUTTON_LENGTH = 15  # label characters of a button that is placed beside the text
MAX_EXPANDED_NOTE_LENGTH = 1500  # characters


class NotificationAction(NamedTuple):
    """A suggested action, which a notification shows as a button."""

    label: str
    callback: Callable[[], object]


class Severity(Enum):
    """The severity of a notification. The value is its symbol."""

    ERROR = "!"
    WARNING = "?"
    NOTE = "i"  # collapsed to one line until the user expands it
    PASSED = "✓"


@dataclass(frozen=True, eq=False)
class NotificationKey:
    """The identity of a notification, declared by the module that shows it. Keys compare by identity."""

    description: str
    is_persistent: bool = False  # the user cannot dismiss it
    is_pinned_to_top: bool = False  # inserted first, so that it stays visible on a page that scrolls


def _wrap_buttons(buttons: list[QPushButton]) -> list[list[QPushButton]]:
    """Group `buttons` into rows of at most MAX_BUTTON_ROW_LENGTH characters, so that no label is clipped."""
    rows: list[list[QPushButton]] = []
    for button in buttons:
        if not rows or sum(len(other.text()) + 3 for other in (*rows[-1], button)) > MAX_BUTTON_ROW_LENGTH:
            rows.append([])
        rows[-1].append(button)
    return rows


class Notification(QFrame):
    """One message with its action buttons. The style sheet selects on this class name and the `severity` property."""

    def __init__(
        self,
        severity: Severity,
        text: str,
        actions: Sequence[NotificationAction],
        on_dismiss: Callable[[], None] | None,
    ) -> None:
        """Build the notification. It has a close button only if `on_dismiss` is given."""
        super().__init__()
        self.text = text
        self.setProperty("severity", severity.name)
        self.setAccessibleName(f"{severity.name.lower()}: {text}")
        symbol_label = create_label(severity.value, bold=True)
        symbol_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        symbol_label.setFixedWidth(12)

        is_note = severity is Severity.NOTE
        allows_inline_button = bool(actions) and (is_note or len(actions) == 1)
        inline_count = int(allows_inline_button and len(actions[0][0]) <= MAX_INLINE_BUTTON_LENGTH)
        variant = "link" if inline_count or severity in (Severity.NOTE, Severity.PASSED) else ""
        self.buttons = [
            create_button(fill(label, MAX_BUTTON_ROW_LENGTH), callback, variant=variant) for label, callback in actions
        ]
        for button in self.buttons:
            button.setStyleSheet("text-align: left")
        indent = 13 if variant else 18
        button_rows = [create_hbox(indent, *row, None, spacing=4) for row in _wrap_buttons(self.buttons[inline_count:])]
        button_frame = create_frame(create_vbox(*button_rows, spacing=3))

        text_label: QWidget
        if is_note:
            text_label = ExpandableLabel(
                truncate_text(text, MAX_EXPANDED_NOTE_LENGTH), always_expandable=bool(button_rows)
            )
            text_label.toggled.connect(lambda is_expanded: button_frame.setVisible(is_expanded and bool(button_rows)))
        else:
            text_label = create_label(truncate_text(text, MAX_NOTIFICATION_LENGTH), wrap=True)
            text_label.setToolTip(format_tooltip(text) if len(text) > MAX_NOTIFICATION_LENGTH else "")
        text_row = set_stretch(create_hbox(symbol_label, text_label, *self.buttons[:inline_count], spacing=4), 1)
        if on_dismiss:
            close_button = create_button("×", on_dismiss, variant="link", tooltip="Dismiss")
            close_button.setAccessibleName("Dismiss")
            text_row.addWidget(close_button)
        self.setLayout(create_vbox(text_row, button_frame, margin=4, spacing=3))
        button_frame.setHidden(is_note or not button_rows)

    def expand_text(self) -> None:
        """Show the full text of a collapsed note."""
        for label in self.findChildren(ExpandableLabel):
            if not label.is_expanded:
                label.toggle_expanded()


class NotificationArea(QWidget):
    """A vertical list of notifications, with at most one for each key."""

    def __init__(self) -> None:
        super().__init__()
        self._layout = create_vbox(spacing=1)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        self.active_notifications: dict[NotificationKey, Notification] = {}

    @override
    def sizeHint(self) -> QSize:
        """Use the height at the current width. Qt assumes a narrow width, and a splitter would reserve that height."""
        hint = super().sizeHint()
        return QSize(hint.width(), self.heightForWidth(self.width())) if self.hasHeightForWidth() else hint

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()

    def show_notification(
        self, key: NotificationKey, severity: Severity, text: str, actions: Sequence[NotificationAction] = ()
    ) -> None:
        """Show a notification, replacing any that has the same `key`. Errors and pinned keys go first."""
        self.dismiss_notification(key)
        on_dismiss = None if key.is_persistent else partial(self.dismiss_notification, key)
        notification = Notification(severity, text, actions, on_dismiss)
        self.active_notifications[key] = notification
        self._layout.insertWidget(0 if severity is Severity.ERROR or key.is_pinned_to_top else -1, notification)

    def dismiss_notification(self, *keys: NotificationKey) -> None:
        """Remove the notification of each of `keys`, if it is shown."""
        for key in keys:
            if notification := self.active_notifications.pop(key, None):
                notification.hide()
                notification.deleteLater()

    def get_text(self) -> str:
        """Return the texts of all active notifications, one per line."""
        return "\n".join(notification.text for notification in self.active_notifications.values())
