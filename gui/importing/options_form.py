"""Editors for the import options that cannot be set by selecting cells in the preview."""

from PySide6.QtCore import QRegularExpression, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QGridLayout, QLineEdit, QWidget

from engine.importing import ImportOptions, ImportResult
from engine.importing.options import ProblemOption, join_option_list, split_option_list
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet
from engine.table.data import COLUMNS
from gui.common.widgets import create_button, create_frame, create_hbox, create_label, create_labeled_row, create_vbox

AUTOMATIC_LABEL = "automatic"
GRADE_FIELDS_PER_ROW = 8
MAX_LISTED_SHEETS = 2000
MAX_LISTED_COLUMNS = 200
SAMPLE_CELL_COUNT = 3
MAX_SAMPLE_LENGTH = 24  # characters of each sample cell
DELIMITER_PRESETS = ["comma", "semicolon", "tab", "space", "pipe", "none", "scanf"]
ENCODING_PRESETS = ["utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "gb18030", "shift_jis"]


class ImportOptionsForm(QWidget):
    """A form with a control for each import option. `controls` maps option keys to them."""

    edited = Signal(dict)  # {option key: new value}

    def __init__(self, schema: TableSchema) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._is_updating = False  # suppresses `edited` during programmatic changes
        self.controls: dict[str, QComboBox | QLineEdit] = {}
        # The dialog lays this out outside the form, so that it stays visible while the form is hidden.
        self.sheet_combo = QComboBox(minimumContentsLength=16)
        self._register_control("sheet", "Sheet or case", self.sheet_combo)

        row_noun, column_noun = schema.nouns
        value_noun = schema.value_noun
        long_format_field = QLineEdit(placeholderText=f"{row_noun},{column_noun},{value_noun}")
        self._add_row("long", f"One {value_noun} a row", long_format_field)
        long_format_field.setToolTip(
            f"The three columns that give the {row_noun}, the {column_noun} and the {value_noun}"
        )
        for option in schema.import_options:
            if not option.form_label or option.is_number_map:
                continue
            if option.choices:
                values_by_label = {label: value for value, label in option.choices.items()}
                self._add_combo(option.key, option.form_label, values_by_label)
            else:
                self._add_row(option.key, option.form_label, QLineEdit(placeholderText=option.placeholder))
        if "decimal" in schema.cell_parser.option_names:
            self._add_combo("decimal", "Decimal mark", {AUTOMATIC_LABEL: "", "point (91.5)": ".", "comma (91,5)": ","})
        self._add_editable_combo("delimiter", "Separator", DELIMITER_PRESETS)
        self._add_editable_combo("encoding", "Encoding", ENCODING_PRESETS)

    def set_options(self, options: ImportOptions) -> None:
        """Show `options` in the controls, without emitting `edited`."""
        self._is_updating = True
        for key, control in self.controls.items():
            value = options.get_value(key)
            if isinstance(control, QLineEdit):
                control.setText(value)
            elif control.isEditable():
                control.setCurrentText(value or AUTOMATIC_LABEL)
            elif value or key != "sheet":
                control.setCurrentIndex(max(0, control.findData(value)))
        self._is_updating = False

    def update_sheet_list(self, import_result: ImportResult) -> None:
        """List the sheets of `import_result` in `sheet_combo`, which is hidden unless there are several."""
        combo = self.sheet_combo
        sheet_names = list(import_result.sheet_names[:MAX_LISTED_SHEETS])
        self._is_updating = True
        if sheet_names != [combo.itemData(index) for index in range(combo.count())]:
            combo.clear()
            for name in sheet_names:
                combo.addItem(name, name)
        combo.setCurrentIndex(import_result.sheet_index)
        self._is_updating = False
        combo.setVisible(len(sheet_names) > 1)

    def _add_combo(self, key: str, label: str, values_by_label: dict[str, str]) -> None:
        combo = QComboBox()
        for item_label, value in values_by_label.items():
            combo.addItem(item_label, value)
        self._add_row(key, label, combo)

    def _add_editable_combo(self, key: str, label: str, presets: list[str]) -> None:
        combo = QComboBox(editable=True)
        combo.addItems([AUTOMATIC_LABEL, *presets])
        self._add_row(key, label, combo)

    def _add_row(self, key: str, label: str, control: QComboBox | QLineEdit) -> None:
        self._form.addRow(label, control)
        self._register_control(key, label, control)

    def _register_control(self, key: str, label: str, control: QComboBox | QLineEdit) -> None:
        """Make `control` the editor of the option `key`, and connect its change signal."""
        self.controls[key] = control
        control.setAccessibleName(label)
        if isinstance(control, QComboBox):
            control.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            control.currentTextChanged.connect(lambda: self._on_control_changed(key))
        else:
            control.setMaxLength(1 << 24)
            control.textChanged.connect(lambda: self._on_control_changed(key))

    def _on_control_changed(self, key: str) -> None:
        control = self.controls[key]
        if isinstance(control, QLineEdit):
            value = control.text().strip()
        elif control.isEditable():
            value = control.currentText().replace(AUTOMATIC_LABEL, "")
        else:
            value = control.currentData() or ""
        if not self._is_updating:
            self.edited.emit({key: value})


class GradeScaleEditor(QWidget):
    """A numeric field for each item of the schema's NAME=NUMBER option. Hidden while the option has no items."""

    edited = Signal(dict)  # {option key: new text}

    def __init__(self, schema: TableSchema) -> None:
        super().__init__()
        number_map_options = (option for option in schema.import_options if option.is_number_map)
        self._option = next(number_map_options, ProblemOption(key=""))  # the placeholder never has items
        self.fields: dict[str, QLineEdit] = {}
        self._field_container: QWidget = QWidget()
        self._layout = create_vbox(create_label(self._option.form_label, muted=True), self._field_container, spacing=2)
        self.setLayout(self._layout)

    def set_options(self, options: ImportOptions) -> None:
        """Show the grade scale of `options`, without emitting `edited`."""
        values_by_grade = {}
        for item in split_option_list(options.get_value(self._option.key)):
            grade, _, value = item.rpartition("=")
            values_by_grade[grade.strip()] = value.strip()
        if list(values_by_grade) != list(self.fields):
            self._rebuild_fields(list(values_by_grade))
        for grade, value in values_by_grade.items():
            self.fields[grade].setText(value)
        self.setVisible(bool(values_by_grade))

    def _rebuild_fields(self, grades: list[str]) -> None:
        self.fields = {}
        layout = QGridLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(16)
        layout.setColumnStretch(GRADE_FIELDS_PER_ROW, 1)
        for index, grade in enumerate(grades):
            field = QLineEdit()
            field.setFixedWidth(field.fontMetrics().horizontalAdvance("100.00") + 20)
            field.setValidator(QRegularExpressionValidator(QRegularExpression(r"-?[0-9]*[.,]?[0-9]*"), field))
            field.textEdited.connect(self._on_field_edited)
            self.fields[grade] = field
            layout.addLayout(create_labeled_row(grade, field), *divmod(index, GRADE_FIELDS_PER_ROW))
        self._field_container.hide()
        self._field_container.deleteLater()
        self._field_container = create_frame(layout)
        self._layout.addWidget(self._field_container)

    def _on_field_edited(self) -> None:
        items = (f"{grade}={field.text().replace(',', '.')}" for grade, field in self.fields.items())
        self.edited.emit({self._option.key: join_option_list(items)})


class LongFormatDialog(QDialog):
    """Asks which columns of a long-format sheet (one record per value) hold the row name, column name and value."""

    def __init__(self, parent: QWidget, schema: TableSchema, sheet: Sheet) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"One {schema.value_noun} a row")
        self.column_combos = [QComboBox() for _ in range(3)]
        form = QFormLayout(self)
        nouns = (*schema.nouns, schema.value_noun)
        for index, (noun, combo) in enumerate(zip(nouns, self.column_combos, strict=True)):
            for column in range(min(sheet.cells.shape[COLUMNS], MAX_LISTED_COLUMNS)):
                sample_texts = sheet.cells[:SAMPLE_CELL_COUNT, column].to_texts()
                sample = ", ".join(text[:MAX_SAMPLE_LENGTH] for text in sample_texts)
                column_number = sheet.get_source_number(COLUMNS, column)
                combo.addItem(f"Column {column_number}: {sample}", str(column_number))
            combo.setCurrentIndex(index)
            form.addRow(f"The {noun} is in", combo)
        accept_button = create_button("Use these columns", self.accept, variant="primary")
        accept_button.setDefault(True)
        form.addRow(create_hbox(None, create_button("Cancel", self.reject), accept_button))
        self.finished.connect(self.deleteLater)

    def get_selected_columns(self) -> str:
        """Return the three column numbers as a value of the `long` option, such as "2,1,3"."""
        return ",".join(combo.currentData() for combo in self.column_combos)
