"""A page's toolbar, with its setting editors and suggested settings."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.table.edits import SettingsEdit
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.common.widgets import FlowLayout
from gui.document.document import Document
from gui.document.messages import PageMessages
from gui.problems import PAGE_SPECS
from gui.table.view import EditableTableView
from gui.window.setting_editors import create_setting_editor

SETTING_SUGGESTION_KEY = NotificationKey("a setting that this table may need")
RESULT_SUGGESTION_KEY = NotificationKey("other settings that would change this answer", is_pinned_to_top=True)


class PageToolbar(QWidget):
    """Shows `leading_widgets` and an editor for each setting, and notifies the user of suggested settings."""

    def __init__(
        self, document: Document, messages: PageMessages, view: EditableTableView, leading_widgets: list[QWidget]
    ) -> None:
        super().__init__()
        self._messages = messages
        self.document = document
        settings = document.problem.get_settings(*document.problem.questions)
        custom_editors = PAGE_SPECS[document.problem].setting_editors
        self.setting_editors = {
            setting: custom_editors[setting](self.document)
            if setting in custom_editors
            else create_setting_editor(self.document, setting, view)
            for setting in settings
        }
        self.setLayout(FlowLayout(*leading_widgets, *self.setting_editors.values()))
        self.document.changed.connect(self._update_editors)
        self.document.replaced.connect(self._update_setting_suggestion)
        self.document.question_changed.connect(self._update_editors)
        self._was_suggestion_shown = False
        self.document.replaced.connect(self._reset_result_suggestion)
        self.document.changed.connect(self._update_result_suggestion)
        self.document.solve_finished.connect(self._update_result_suggestion)
        self._update_editors()

    def finish_editing(self) -> None:
        """Commit pending input in every setting editor."""
        for editor in self.setting_editors.values():
            editor.finish_editing()

    def _update_editors(self) -> None:
        """Refresh the editors from the table, and show only those that apply to the current question."""
        table = self.document.table
        active_settings = self.document.problem.get_settings(self.document.question)
        for setting, editor in self.setting_editors.items():
            editor.update_from_table()
            editor.setVisible(not table.is_empty and setting in active_settings and setting.is_in_toolbar(table))
        if SETTING_SUGGESTION_KEY in self._messages.active_notifications:
            self._update_setting_suggestion()

    def _update_setting_suggestion(self) -> None:
        """Show a notification for the first setting that has a suggestion for the table."""
        table = self.document.table
        messages = self._messages
        messages.dismiss_notification(SETTING_SUGGESTION_KEY)
        for setting, editor in self.setting_editors.items():
            if not table.is_empty and (reason := setting.get_suggestion(table)):
                messages.show_notification(
                    SETTING_SUGGESTION_KEY,
                    Severity.NOTE,
                    reason,
                    [NotificationAction(f"{setting.label}…", editor.focus_editor)],
                )
                return

    def _update_result_suggestion(self) -> None:
        """Show the settings that the result suggests. Once dismissed, they stay hidden until the table is replaced."""
        result = self.document.current_result
        messages = self._messages
        if self._was_suggestion_shown and RESULT_SUGGESTION_KEY not in messages.active_notifications:
            return
        if not result and self.document.solve_queue.is_busy:
            return  # Hiding and reshowing the notification would shift the table at every edit.
        self._reset_result_suggestion()
        if result and (suggestion := result.explainer.suggestion):
            apply_suggestion = partial(self.document.apply_edit, "Switch settings", SettingsEdit(suggestion.settings))
            messages.show_notification(
                RESULT_SUGGESTION_KEY,
                Severity.WARNING,
                suggestion.reason,
                [NotificationAction(suggestion.button_label, apply_suggestion)],
            )
            self._was_suggestion_shown = True

    def _reset_result_suggestion(self) -> None:
        self._was_suggestion_shown = False
        self._messages.dismiss_notification(RESULT_SUGGESTION_KEY)
