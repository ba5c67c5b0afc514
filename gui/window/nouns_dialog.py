"""The dialog for editing the row and column nouns and the report title."""

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from engine.domain.settings import NOUN_SETTINGS, TITLE_SETTING
from engine.importing.schema import PLURAL_SEPARATOR, get_custom_noun
from engine.table.data import COLUMNS, ROWS, normalize_name
from engine.table.edits import SettingsEdit
from engine.utils.text import Noun
from gui.common.widgets import create_button, create_hbox, create_label, create_vbox, set_properties
from gui.document.document import Document

NOUNS_DIALOG_TITLE = "Nouns and title"
NOUNS_DESCRIPTION = "Call rows and columns what they are, such as bids and criteria. Every sentence and report follows."
MAX_NOUN_LENGTH = 40  # characters
MAX_TITLE_LENGTH = 200  # characters


class NounFields:
    """The inputs for a noun's singular and plural. An empty input shows its default as a placeholder."""

    def __init__(self, axis_name: str, default_noun: str, custom_noun: Noun | None) -> None:
        self._default_noun = default_noun
        self.singular_edit = set_properties(
            QLineEdit(custom_noun or ""), placeholderText=default_noun, accessibleName=f"One {axis_name}"
        )
        self.plural_edit = set_properties(QLineEdit(), accessibleName=f"Several {axis_name}s")
        if custom_noun and custom_noun.plural != Noun(custom_noun).plural:
            self.plural_edit.setText(custom_noun.plural)
        pattern = QRegularExpression(f"[^{PLURAL_SEPARATOR}]{{0,{MAX_NOUN_LENGTH}}}")
        for field in (self.singular_edit, self.plural_edit):
            field.setValidator(QRegularExpressionValidator(pattern, field))
        self.singular_edit.textChanged.connect(self._update_plural_placeholder)
        self._update_plural_placeholder()

    def _get_singular(self) -> str:
        return normalize_name(self.singular_edit.text()) or self._default_noun

    def _update_plural_placeholder(self) -> None:
        self.plural_edit.setPlaceholderText(Noun(self._get_singular()).plural)

    def get_setting_text(self) -> str:
        """Return the noun in its stored form, which is empty for the default noun."""
        singular = self._get_singular()
        plural = normalize_name(self.plural_edit.text())
        if plural:
            return singular + PLURAL_SEPARATOR + plural
        return "" if singular == self._default_noun else singular


class NounsDialog(QDialog):
    """Edits the nouns and the title of a document as one undo step."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle(NOUNS_DIALOG_TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document = document
        self._noun_fields = list[NounFields]()
        form = QFormLayout()
        for axis, axis_name in ((ROWS, "row"), (COLUMNS, "column")):
            fields = NounFields(axis_name, document.problem.schema.nouns[axis], get_custom_noun(document.table, axis))
            form.addRow(
                f"One {axis_name}", create_hbox(fields.singular_edit, create_label("several"), fields.plural_edit)
            )
            self._noun_fields.append(fields)
        self._title_edit = QLineEdit(TITLE_SETTING.get_value(document.table), maxLength=MAX_TITLE_LENGTH)
        form.addRow("Report's title", set_properties(self._title_edit, accessibleName="Report's title"))
        apply_button = create_button("Use these", self._apply_settings, variant="primary")
        apply_button.setDefault(True)
        self.setLayout(
            create_vbox(
                create_label(NOUNS_DESCRIPTION, wrap=True),
                form,
                create_hbox(None, create_button("Cancel", self.reject), apply_button),
                margin=12,
            )
        )
        self._noun_fields[ROWS].singular_edit.setFocus()

    def _apply_settings(self) -> None:
        texts = {
            setting.key: fields.get_setting_text()
            for setting, fields in zip(NOUN_SETTINGS, self._noun_fields, strict=True)
        }
        texts[TITLE_SETTING.key] = normalize_name(self._title_edit.text())
        table = self._document.table
        if table.with_settings(texts).settings != table.settings:
            self._document.apply_edit(NOUNS_DIALOG_TITLE, SettingsEdit(texts))
        self.accept()
