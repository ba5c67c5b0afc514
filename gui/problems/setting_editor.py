"""The base class of the toolbar widgets that edit a setting."""

from PySide6.QtWidgets import QWidget

from engine.domain.settings import Setting
from engine.table.edits import SettingsEdit
from gui.common.widgets import format_tooltip
from gui.document.document import Document


class SettingEditor(QWidget):
    """A widget that displays one setting of the document's table and applies changes as undoable edits."""

    def __init__(self, document: Document, setting: Setting) -> None:
        super().__init__()
        self.document = document
        self.key = setting.key
        self.label = setting.label
        self._description = setting.description
        document.changed.connect(self._update_tooltip)
        self._update_tooltip()

    def _update_tooltip(self) -> None:
        self.setToolTip(format_tooltip(self.document.problem.substitute_nouns(self._description, self.document.table)))

    def update_from_table(self) -> None:
        """Display the setting's value in the current table."""

    def finish_editing(self) -> None:
        """Commit any text that is still being typed."""

    def focus_editor(self) -> None:
        """Move the keyboard focus to the control that edits the setting."""
        self.setFocus()

    def _apply_value(self, text: str) -> None:
        """Store `text` as the setting's value if it differs, and refresh the display."""
        if text != self.document.table.settings.get(self.key, ""):
            self.document.apply_edit(self.label, SettingsEdit({self.key: text}))
        self.update_from_table()
