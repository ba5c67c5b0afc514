"""A page's messages to the user: notifications below its table, and status bar text."""

import logging
from collections.abc import Sequence
from enum import Enum

from PySide6.QtCore import Signal

from engine.utils.errors import InputError
from engine.utils.text import truncate_text
from gui.common.notifications import (
    MAX_NOTIFICATION_LENGTH,
    NotificationAction,
    NotificationArea,
    NotificationKey,
    Severity,
)

ERROR_KEY = NotificationKey("error of the latest action")
MAX_REASON_CHARACTERS = MAX_NOTIFICATION_LENGTH - 70  # leaves room for the rest of a template


class InputAction(Enum):
    """An action that imports a table. The value is the template of its error message."""

    PASTE = "Paste failed: {reason} Nothing was pasted, and the table is unchanged."
    OPEN = "Open failed: {reason} The table is unchanged."


class PageMessages(NotificationArea):
    """A notification area that also reports errors and forwards status text."""

    status_changed = Signal(str)  # for the status bar
    input_refused = Signal()  # a paste or file was rejected, so earlier success messages are obsolete

    def show_status(self, text: str) -> None:
        """Request that the status bar show `text`."""
        self.status_changed.emit(text)

    def show_error(self, error: BaseException, actions: Sequence[NotificationAction] = ()) -> None:
        """Show `error` with a button for each of `actions`. An unexpected exception is also logged."""
        if isinstance(error, InputError):
            text = error.message
        elif isinstance(error, MemoryError):
            text = "This computer has too little memory for that. Your table is unchanged."
        else:
            logging.getLogger("gridproof").error("Unexpected error", exc_info=error)
            text = (
                f"Something went wrong in Gridproof itself ({type(error).__name__}: {error}). Your table is safe. "
                "The details are in the log: see Help, Where your data is kept."
            )
        self.show_notification(ERROR_KEY, Severity.ERROR, text, actions)

    def report_refusal(
        self, action: InputAction, error: BaseException, actions: Sequence[NotificationAction] = ()
    ) -> None:
        """Report that `action` changed nothing, in place of all success messages."""
        self.clear_successes()
        if isinstance(error, InputError):
            reason = truncate_text(error.message, MAX_REASON_CHARACTERS)
            error = InputError(action.value.format(reason=reason), code=error.code, fields=error.fields)
        self.show_error(error, actions)

    def clear_successes(self) -> None:
        """Dismiss the messages about earlier actions, which would appear to describe the rejected input."""
        dismiss_by_severity(self, Severity.NOTE, Severity.PASSED)
        self.show_status("")
        self.input_refused.emit()


def dismiss_by_severity(area: NotificationArea, *severities: Severity) -> None:
    """Dismiss the non-persistent notifications in `area` that have one of `severities`."""
    severity_names = {severity.name for severity in severities}
    keys = [
        key
        for key, notification in area.active_notifications.items()
        if notification.property("severity") in severity_names and not key.is_persistent
    ]
    area.dismiss_notification(*keys)
