"""The New puzzle command: its buttons, its options dialog and the notification of a puzzle's origin."""

import random
from typing import NamedTuple

from PySide6.QtCore import QObject, QRegularExpression, QSettings, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QPushButton, QRadioButton, QWidget

from engine.problems.skyscrapers.generator import (
    DEFAULT_SIZE,
    DIFFICULTIES,
    EASY,
    HARD,
    MIN_HARD_SIZE,
    generate_clue_grid,
)
from engine.problems.skyscrapers.origin import add_origin_diagnostic, describe_origin
from engine.problems.skyscrapers.puzzle import VALID_SIZES
from engine.table.data import TableData
from engine.utils.progress import ProgressCallback
from gui.common.jobs import JobQueue
from gui.common.notifications import NotificationKey, Severity
from gui.common.widgets import create_button, create_hbox, create_label, create_vbox
from gui.document.document import BackingFile, Document
from gui.document.messages import PageMessages

RANDOM_SEED_RANGE = range(1, 1_000_000)  # at most six digits, so that a seed is easy to share
SIZE_KEY = "skyscrapers/new_size"
DIFFICULTY_KEY = "skyscrapers/new_kind"
ORIGIN_NOTIFICATION_KEY = NotificationKey("how to make this puzzle again")


class NewPuzzleOptions(NamedTuple):
    """The generator options that persist between sessions."""

    size: int
    difficulty: str


class NewPuzzleController(QObject):
    """Generates puzzles in a background job and loads them into the document. Implements `PuzzleSource`."""

    description_changed = Signal(str)  # the new label of the options button

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        import_queue: JobQueue,
        messages: PageMessages,
        preferences: QSettings,
    ) -> None:
        super().__init__(page_widget)
        self._page_widget = page_widget
        self._document = document
        self._import_queue = import_queue
        self._messages = messages
        self._preferences = preferences
        size, difficulty = (str(preferences.value(key)) for key in (SIZE_KEY, DIFFICULTY_KEY))
        self._options = NewPuzzleOptions(
            int(size) if size in map(str, VALID_SIZES) else DEFAULT_SIZE,
            difficulty if difficulty in DIFFICULTIES else EASY,
        )
        self._origin = ""
        document.replaced.connect(self._show_origin)
        document.changed.connect(self._on_document_changed)

    def create_buttons(self) -> list[QPushButton]:
        """Return a new button that generates a puzzle, and one that opens the options dialog."""
        generate_button = create_button(
            "New puzzle", self._generate_puzzle, variant="primary", tooltip="Make a puzzle with exactly one solution"
        )
        options_button = create_button(
            self._format_options(), self.show_dialog, tooltip="Choose the size, the difficulty or a seed (Ctrl+Shift+N)"
        )
        options_button.setAccessibleDescription("Choose the size, the difficulty or the seed of a new puzzle")
        self.description_changed.connect(options_button.setText)
        return [generate_button, options_button]

    def _format_options(self) -> str:
        size, difficulty = self._options
        return f"{size} × {size}, {difficulty}…"

    def show_dialog(self) -> None:
        """Open the options dialog, and generate a puzzle if it is accepted."""
        dialog = NewPuzzleDialog(self._page_widget, self._options)
        dialog.accepted.connect(lambda: self._apply_options(dialog.get_options(), dialog.get_seed()))
        dialog.open()

    def _apply_options(self, options: NewPuzzleOptions, seed: int | None) -> None:
        """Save `options` in the preferences and generate a puzzle with them."""
        self._options = options
        self._preferences.setValue(SIZE_KEY, options.size)
        self._preferences.setValue(DIFFICULTY_KEY, options.difficulty)
        self.description_changed.emit(self._format_options())
        self._generate_puzzle(seed)

    def _generate_puzzle(self, seed: int | None = None) -> None:
        """Start generating a puzzle from `seed`, or from a random seed if it is None."""
        size, difficulty = self._options
        effective_seed = random.choice(RANDOM_SEED_RANGE) if seed is None else seed

        def generate(progress: ProgressCallback) -> TableData:
            table = generate_clue_grid((size, size), difficulty, effective_seed, progress)
            return add_origin_diagnostic(table, size, difficulty, effective_seed)

        self._import_queue.cancel_and_enqueue("Making a puzzle", generate, self._load_puzzle)

    def _load_puzzle(self, table: TableData) -> None:
        # Like an example, a generated puzzle has no unsaved changes until it is edited.
        self._document.load_table("New puzzle", table, table.diagnostics, BackingFile(table=table))
        self._page_widget.setFocus()

    def _on_document_changed(self) -> None:
        # A move does not change the origin, so it does not reopen a dismissed notification.
        if describe_origin(self._document.table) != self._origin:
            self._show_origin()

    def _show_origin(self) -> None:
        self._origin = describe_origin(self._document.table)
        self._messages.dismiss_notification(ORIGIN_NOTIFICATION_KEY)
        if self._origin:
            self._messages.show_notification(ORIGIN_NOTIFICATION_KEY, Severity.NOTE, self._origin)


class NewPuzzleDialog(QDialog):
    """A dialog for the size, difficulty and seed of a new puzzle."""

    def __init__(self, parent: QWidget, options: NewPuzzleOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle("New puzzle")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.size_combo = QComboBox()
        self.size_combo.addItems([f"{size} × {size}" for size in VALID_SIZES])
        self.size_combo.setCurrentIndex(VALID_SIZES.index(options.size))
        self.easy_radio = QRadioButton("&Easy: one row or column at a time is enough")
        self.hard_radio = QRadioButton()
        (self.hard_radio if options.difficulty == HARD else self.easy_radio).setChecked(True)
        self.seed_edit = QLineEdit(placeholderText="Leave blank for a fresh puzzle")
        self.seed_edit.setValidator(QRegularExpressionValidator(QRegularExpression(" *(-?[0-9]{1,20})? *"), self))
        form = QFormLayout()
        form.addRow("&Size", self.size_combo)
        form.addRow("Difficulty", create_vbox(self.easy_radio, self.hard_radio))
        form.addRow("See&d", self.seed_edit)
        seed_note = create_label(
            "The same size, difficulty and seed give the same puzzle on every computer.", muted=True
        )
        generate_button = create_button("Make the puzzle", self.accept, variant="primary")
        generate_button.setDefault(True)
        self.setLayout(
            create_vbox(
                form,
                seed_note,
                create_hbox(None, create_button("Cancel", self.reject), generate_button),
                margin=12,
                spacing=10,
            )
        )
        self.seed_edit.textChanged.connect(lambda: generate_button.setEnabled(self.seed_edit.hasAcceptableInput()))
        self.size_combo.currentIndexChanged.connect(self._update_hard_option)
        self._update_hard_option()

    def _update_hard_option(self) -> None:
        """Enable the Hard option only if the selected size is at least MIN_HARD_SIZE."""
        is_hard_available = self.get_options().size >= MIN_HARD_SIZE
        unavailable_text = f"needs at least {MIN_HARD_SIZE} × {MIN_HARD_SIZE}"
        self.hard_radio.setText(
            f"&Hard: {'you must think across several lines' if is_hard_available else unavailable_text}"
        )
        self.hard_radio.setEnabled(is_hard_available)
        if not is_hard_available:
            self.easy_radio.setChecked(True)

    def get_options(self) -> NewPuzzleOptions:
        """Return the selected size and difficulty."""
        return NewPuzzleOptions(
            VALID_SIZES[self.size_combo.currentIndex()], HARD if self.hard_radio.isChecked() else EASY
        )

    def get_seed(self) -> int | None:
        """Return the entered seed, or None if the field is blank."""
        return int(self.seed_edit.text()) if self.seed_edit.text().strip() else None
