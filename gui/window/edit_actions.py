"""Edit commands that act on the focused widget, and the priority of menu shortcuts over text inputs."""

from typing import override

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QLabel,
    QLineEdit,
    QMainWindow,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from gui.common import clipboard
from gui.window.problem_page import ProblemPage

StandardKey = QKeySequence.StandardKey


def _find_text_input(widget: QWidget | None) -> QLineEdit | QPlainTextEdit | None:
    """Return the editable text input that `widget` is or contains, or None."""
    if isinstance(widget, QAbstractSpinBox):
        return widget.findChild(QLineEdit)
    if isinstance(widget, QPlainTextEdit):
        return None if widget.isReadOnly() else widget
    return widget if isinstance(widget, QLineEdit) else None


def _can_undo_typing(text_input: QLineEdit | QPlainTextEdit) -> bool:
    if isinstance(text_input, QLineEdit):
        return text_input.isModified() and text_input.isUndoAvailable()
    return text_input.document().isUndoAvailable()


def _get_focus_widget(page: ProblemPage) -> QWidget:
    return page.window().focusWidget() or page.table_view


def _has_focus_in_results(page: ProblemPage) -> bool:
    return page.results.isAncestorOf(_get_focus_widget(page))


def copy_selection(page: ProblemPage) -> None:
    """Copy the selection of the focused widget: text, answer rows or table cells."""
    widget = _get_focus_widget(page)
    if text_input := _find_text_input(widget):
        text_input.copy()
    elif isinstance(widget, QTextEdit | QPlainTextEdit) and widget.textCursor().hasSelection():
        widget.copy()
    elif isinstance(widget, QLabel) and widget.hasSelectedText():
        clipboard.write_text(widget.selectedText())
    elif _has_focus_in_results(page):
        page.results.card.copy_selected_rows()
    elif page.table_card.text_editor.isVisible():
        page.export_actions.copy_table()
    else:
        page.commands.copy_selection()


def cut_selection(page: ProblemPage) -> None:
    """Cut the selection of the focused widget, or copy it if the widget is read-only."""
    if text_input := _find_text_input(_get_focus_widget(page)):
        text_input.cut()
    elif _get_focus_widget(page) is page.table_view:
        page.commands.cut_selection()
    else:
        copy_selection(page)


def paste_clipboard(page: ProblemPage) -> None:
    """Paste into the focused text input, at the table's cursor, or as a new table, depending on the focus."""
    if text_input := _find_text_input(_get_focus_widget(page)):
        text_input.paste()
    elif page.table_card.text_editor.isVisible():
        page.paste_as_new_table()
    elif page.spec.paste_replaces_table and _get_focus_widget(page) is not page.table_view:
        page.paste_as_new_table()  # Without the focus, the table's current cell is not the intended target.
    else:
        page.table_view.setFocus()  # makes the paste position visible
        page.paste_at_cursor()


def clear_selection(page: ProblemPage) -> None:
    """Delete the selected text or cells in the focused widget."""
    if isinstance(text_input := _find_text_input(_get_focus_widget(page)), QLineEdit):
        text_input.del_()
    elif _get_focus_widget(page) is page.table_view:
        page.table_view.clear_cells()
    else:
        page.messages.show_status("Select the cells in the table first")


def select_all(page: ProblemPage) -> None:
    """Select all text of the focused widget, or else all answers or all table cells."""
    widget = _get_focus_widget(page)
    if text_input := _find_text_input(widget):
        text_input.selectAll()
    elif isinstance(widget, QTextEdit | QPlainTextEdit):
        widget.selectAll()
    elif isinstance(widget, QLabel):
        widget.setSelection(0, len(widget.text().encode("utf-16-le")) // 2)
    else:
        view = page.results.card.answers_view if _has_focus_in_results(page) else page.table_view
        if view.isVisible():
            view.setFocus()
            view.selectAll()


def start_search(page: ProblemPage) -> None:
    """Focus the answer filter if the results have the focus; otherwise open the table's find bar."""
    if _has_focus_in_results(page) and page.document.current_result and page.spec.has_answer_list:
        page.results.card.focus_filter()
    else:
        page.find_bar.open_bar(show_replace=False)


class ShortcutPriorityFilter(QObject):
    """Gives menu shortcuts such as Ctrl+E, Ctrl+K and Ctrl+Z priority over a text input's own key bindings."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.focusChanged.connect(self._on_focus_changed)

    def _on_focus_changed(self, _: QWidget | None, widget: QWidget | None) -> None:
        if (
            widget
            and (_find_text_input(widget) or isinstance(widget, QPlainTextEdit))
            and widget.window() is self._window
        ):
            widget.installEventFilter(self)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        text_input = _find_text_input(watched) if isinstance(watched, QWidget) else None
        if text_input and _can_undo_typing(text_input) and event.matches(StandardKey.Undo):
            return False  # The text input undoes its own typing first.
        if any(map(event.matches, (StandardKey.Copy, StandardKey.Cut, StandardKey.Paste, StandardKey.SelectAll))):
            return False
        keys = QKeySequence(event.keyCombination())
        # A disabled action's key press reaches the input too, where Ctrl+K would delete the rest of the line.
        return any(keys in action.shortcuts() for action in self._window.findChildren(QAction))
