"""The default editor for each kind of setting."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

from PySide6.QtWidgets import QLineEdit

from engine.domain.metadata_cells import get_inline_settings
from engine.domain.settings import ChoiceSetting, PerColumnSetting, Setting, TextSetting
from gui.common.widgets import NoWheelComboBox, create_button, create_hbox, create_labeled_row
from gui.document.document import Document
from gui.problems.setting_editor import SettingEditor
from gui.table.view import EditableTableView

MAX_LISTED_SETTINGS = 2  # per-column settings named on the button that reveals their rows


class TextSettingEditor(SettingEditor):
    """A labeled line edit for a TextSetting."""

    def __init__(self, document: Document, setting: TextSetting) -> None:
        super().__init__(document, setting)
        self.setting = setting
        self.line_edit = QLineEdit(maxLength=40)
        self.line_edit.setFixedWidth(self.fontMetrics().horizontalAdvance("3000000") + 12)
        self.line_edit.editingFinished.connect(self.finish_editing)
        self.setLayout(create_labeled_row(setting.label, self.line_edit))
        self.setFocusProxy(self.line_edit)

    @override
    def update_from_table(self) -> None:
        self.line_edit.setText("" if self.document.table.is_empty else self.setting.get_value(self.document.table))

    @override
    def finish_editing(self) -> None:
        if self.line_edit.isModified():
            text = self.line_edit.text().strip()
            self._apply_value("" if text == self.setting.get_default(self.document.table) else text)


class ChoiceSettingEditor(SettingEditor):
    """A labeled combo box for a ChoiceSetting."""

    def __init__(self, document: Document, setting: ChoiceSetting) -> None:
        super().__init__(document, setting)
        self.setting = setting
        self.combo_box = NoWheelComboBox()
        for choice, label in setting.choices.items():
            self.combo_box.addItem(label, choice)
        self.combo_box.activated.connect(self._on_choice_activated)
        self.setLayout(create_labeled_row(setting.label, self.combo_box))
        self.setFocusProxy(self.combo_box)

    @override
    def update_from_table(self) -> None:
        self.combo_box.setCurrentIndex(max(0, self.combo_box.findData(self._get_choice())))

    def _get_choice(self) -> str:
        return self.setting.get_choice(self.document.table, self.document.question.key)

    def _on_choice_activated(self) -> None:
        self._apply_value(self.setting.get_stored_text(self.combo_box.currentData()))


class PerColumnSettingEditor(SettingEditor):
    """A button that reveals the table row of a PerColumnSetting. Only the first such setting shows its button."""

    def __init__(self, document: Document, setting: PerColumnSetting, view: EditableTableView) -> None:
        super().__init__(document, setting)
        self.setting = setting
        self._view = view
        inline_settings = get_inline_settings(document.problem)
        names = ", ".join(inline_setting.label for inline_setting in inline_settings[:MAX_LISTED_SETTINGS])
        self._reveal_button = create_button(f"{names}…", partial(view.focus_setting, setting))
        self._is_first = setting in inline_settings[:1]
        self.setLayout(create_hbox(self._reveal_button))
        view.table_model.modelReset.connect(self.update_from_table)

    @override
    def update_from_table(self) -> None:
        self._reveal_button.setVisible(
            self._is_first and self.setting not in self._view.table_model.metadata_cells.settings
        )

    @override
    def focus_editor(self) -> None:
        self._view.focus_setting(self.setting)


EDITORS_BY_SETTING_TYPE: dict[type[Setting], Callable[[Document, Any], SettingEditor]] = {
    TextSetting: TextSettingEditor,
    ChoiceSetting: ChoiceSettingEditor,
}


def create_setting_editor(document: Document, setting: Setting, view: EditableTableView) -> SettingEditor:
    """Create the default editor for the type of `setting`."""
    if isinstance(setting, PerColumnSetting):
        return PerColumnSettingEditor(document, setting, view)
    create_editor = next(
        factory for setting_type, factory in EDITORS_BY_SETTING_TYPE.items() if isinstance(setting, setting_type)
    )
    return create_editor(document, setting)
