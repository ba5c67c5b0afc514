"""The dialogs that accept a program's output for checking, and that generate an input."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QMimeData, QSettings, Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QPlainTextEdit, QWidget

from engine.importing import Source
from engine.utils import limits
from gui.common import dialogs
from gui.common.jobs import JobQueue
from gui.common.widgets import create_button, create_hbox, create_label, create_spin_box, create_vbox
from gui.document.document import Document

MAX_DISPLAYED_LENGTH = 20_000  # characters; laying out more would block the GUI thread

type OutputReader = Callable[[], bytes | str]  # returns a program's output; called in a worker thread


class _OutputTextEdit(QPlainTextEdit):
    """A text editor that emits a paste longer than MAX_DISPLAYED_LENGTH instead of inserting it."""

    large_text_pasted = Signal(str)

    @override
    def insertFromMimeData(self, source: QMimeData) -> None:
        text = source.text()
        if len(text) > MAX_DISPLAYED_LENGTH:
            self.large_text_pasted.emit(text)
        else:
            self.insertPlainText(text)


class CheckOutputDialog(QDialog):
    """Accepts a program's output as text or as a file, and passes it to `check_output`."""

    def __init__(
        self, page_widget: QWidget, preferences: QSettings, check_output: Callable[[OutputReader], None]
    ) -> None:
        super().__init__(page_widget)
        self._preferences = preferences
        self._check_output = check_output
        self.setWindowTitle("Check an output")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text_edit = _OutputTextEdit()
        self.text_edit.setAccessibleName("Your program's output")
        self.text_edit.setTabChangesFocus(True)
        self.text_edit.large_text_pasted.connect(self._submit_text)
        check_button = create_button(
            "Check", lambda: self._submit_text(self.text_edit.toPlainText()), variant="primary", tooltip="Ctrl+Return"
        )
        check_button.setShortcut("Ctrl+Return")
        button_row = create_hbox(
            create_button("Open a file…", self._submit_file), None, create_button("Cancel", self.reject), check_button
        )
        prompt_label = create_label("Paste what your program prints for the table on this page.")
        self.setLayout(create_vbox(prompt_label, self.text_edit, button_row, margin=12))
        self.resize(480, 340)

    def _submit_text(self, text: str) -> None:
        self.accept()
        self._check_output(lambda: text)

    def _submit_file(self) -> None:
        if path := dialogs.ask_open_path(self, self._preferences, "Open a program's output", "All files (*)"):
            self.accept()
            self._check_output(lambda: Source.from_file(path).content)


class GenerateInputDialog(QDialog):
    """Asks for a generator, a size and a seed, and replaces the document's table with the generated one."""

    def __init__(self, page_widget: QWidget, document: Document, import_queue: JobQueue) -> None:
        super().__init__(page_widget)
        self._document = document
        self._import_queue = import_queue
        self.setWindowTitle("Generate an input")
        self.generators = document.problem.generators.kinds
        self.generator_combo = QComboBox()
        for name, generator in self.generators.items():
            self.generator_combo.addItem(f"{name}: {generator.targeted_mistakes}", name)
        self.size_spins = create_spin_box(1, limits.MAX_CELLS, 6), create_spin_box(1, limits.MAX_CELLS, 6)
        self.seed_spin = create_spin_box(0, 2**31 - 1, 1)
        form = QFormLayout()
        form.addRow("&Kind", self.generator_combo)
        for noun, spin_box in zip(document.problem.schema.nouns, self.size_spins, strict=True):
            form.addRow(f"{noun.capitalize()}s", spin_box)
        max_size_button = create_button("Use the contest's largest size", self._set_max_size, variant="link")
        form.addRow("", create_hbox(max_size_button, None))
        form.addRow("&Seed", self.seed_spin)
        generate_button = create_button("Generate", self._generate_table, variant="primary")
        generate_button.setDefault(True)
        help_label = create_label("The same kind, size and seed give the same table on every computer.", muted=True)
        button_row = create_hbox(None, create_button("Cancel", self.reject), generate_button)
        self.setLayout(create_vbox(form, help_label, button_row, margin=12, spacing=10))

    def _set_max_size(self) -> None:
        generator = self.generators[self.generator_combo.currentData()]
        for spin_box, length in zip(self.size_spins, generator.max_size, strict=True):
            spin_box.setValue(length)

    def _generate_table(self) -> None:
        for spin_box in (*self.size_spins, self.seed_spin):
            spin_box.interpretText()
        problem = self._document.problem
        generator_name = self.generator_combo.currentData()
        seed = self.seed_spin.value()
        size = self.size_spins[0].value(), self.size_spins[1].value()
        self._import_queue.cancel_and_enqueue(
            "Generating",
            lambda _: problem.generators.generate_table(size, generator_name, seed),
            lambda table: self._document.load_table("Generate", table),
        )
        self.accept()
