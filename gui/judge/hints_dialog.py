"""The dialog that shows the hints for each subtask, and reveals each hint level only on request."""

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QListWidget, QPlainTextEdit, QStackedWidget, QWidget

from engine.domain.problem import Problem
from engine.judge.hints import SOLUTION_SUFFIXES, HintLevel, SubtaskHints, get_subtask_hints
from gui.common import clipboard, dialogs
from gui.common.theme import THEME
from gui.common.widgets import (
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_markdown_view,
    create_tab_bar,
    create_vbox,
    set_font_scale,
    set_properties,
    set_stretch,
)
from gui.document.file_writer import FileWriter

HINT_LEVELS = list(HintLevel)
# Keyed by the highest revealed level. The two solution levels are revealed together.
REVEAL_BUTTON_LABELS = {
    HintLevel.QUESTION: "Show the observation",
    HintLevel.OBSERVATION: "Show the method",
    HintLevel.METHOD: "Show the solutions",
}
HINT_USAGE_MESSAGE = "Think first, and open the next rung only when you are stuck."


class HintsDialog(QDialog):
    """A non-modal dialog, so that the table remains usable. Levels stay revealed until the application exits."""

    def __init__(self, page_widget: QWidget, problem: Problem, preferences: QSettings, file_writer: FileWriter) -> None:
        super().__init__(page_widget)
        self._problem = problem
        self._preferences = preferences
        self._file_writer = file_writer
        self.setWindowTitle(f"Hints for {problem.title}")
        self._subtask_hints = get_subtask_hints(problem)
        self._max_revealed_levels = dict.fromkeys(self._subtask_hints, HintLevel.QUESTION)

        self.subtask_list = set_properties(QListWidget(), accessibleName="Subtasks")
        self.subtask_list.setStyleSheet("QListWidget::item { padding: 6px 10px; }")
        self.subtask_list.addItems([f"{hints.title}\n{hints.points} points" for hints in self._subtask_hints])
        self.subtask_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.subtask_list.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        self.title_label = create_label(font_scale=1.25, bold=True)
        self.prerequisites_label = create_label(muted=True, wrap=True)
        self.level_tabs = create_tab_bar("Rungs", *HINT_LEVELS)
        self.hint_view = set_properties(create_markdown_view(""), accessibleName="Hint")
        set_font_scale(self.hint_view, 1.15)
        self.code_view = set_properties(
            QPlainTextEdit(), readOnly=True, tabChangesFocus=True, accessibleName="Solution"
        )
        self.code_view.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.code_view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code_view.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.code_view.document().setDocumentMargin(14)
        self._view_stack = QStackedWidget()
        self._view_stack.addWidget(self.hint_view)
        self._view_stack.addWidget(self.code_view)
        self.status_label = create_label(muted=True, wrap=True)
        self.copy_button = create_button("Copy", self._copy_solution)
        self.save_button = create_button("Save…", self._save_solution)
        self.reveal_button = create_button("", self._reveal_next_level, variant="primary")

        hint_card = create_frame(create_vbox(self.level_tabs, self._view_stack, spacing=0), is_card=True)
        hint_column = set_stretch(create_vbox(self.title_label, self.prerequisites_label, hint_card), 2)
        content_row = set_stretch(create_hbox(self.subtask_list, hint_column, spacing=12), 1)
        close_button = create_button("Close", self.reject)
        button_row = set_stretch(
            create_hbox(self.status_label, self.copy_button, self.save_button, close_button, self.reveal_button), 0
        )
        self.setLayout(set_stretch(create_vbox(content_row, button_row, margin=12, spacing=10), 0))
        self.resize(QSize(1060, 620).boundedTo(self.screen().availableSize()))

        self.subtask_list.currentRowChanged.connect(self._on_subtask_changed)
        self.level_tabs.currentChanged.connect(self._show_current_hint)
        THEME.zoomed.connect(self._show_current_hint)
        self.subtask_list.setCurrentRow(0)

    @property
    def current_hints(self) -> SubtaskHints:
        """The hints of the selected subtask."""
        return self._subtask_hints[self.subtask_list.currentRow()]

    @property
    def current_level(self) -> HintLevel:
        """The hint level of the selected tab."""
        return HINT_LEVELS[self.level_tabs.currentIndex()]

    def show_subtask(self, hints: SubtaskHints | None = None) -> None:
        """Show the dialog at the first level of `hints`, or with its selection unchanged if `hints` is None."""
        if hints:
            self.subtask_list.setCurrentRow(self._subtask_hints.index(hints))
            self.level_tabs.setCurrentIndex(0)
        self.show()
        self.raise_()
        self.activateWindow()
        self.subtask_list.setFocus()

    def _on_subtask_changed(self) -> None:
        self.title_label.setText(self.current_hints.title)
        self.prerequisites_label.setText(self.current_hints.prerequisites_note or "Its hints need no earlier ones.")
        self.level_tabs.setCurrentIndex(0)
        self._update_level_controls()
        self._show_current_hint()

    def _update_level_controls(self) -> None:
        """Show the tabs of the revealed levels, and the button that reveals the next level."""
        max_level = self._max_revealed_levels[self.current_hints]
        are_solutions_revealed = max_level in SOLUTION_SUFFIXES
        for tab_index in range(len(HINT_LEVELS)):
            is_revealed = tab_index <= HINT_LEVELS.index(max_level) or are_solutions_revealed
            self.level_tabs.setTabVisible(tab_index, is_revealed)
        self.reveal_button.setText(REVEAL_BUTTON_LABELS.get(max_level, ""))
        self.reveal_button.setVisible(max_level in REVEAL_BUTTON_LABELS)

    def _reveal_next_level(self) -> None:
        level_index = HINT_LEVELS.index(self._max_revealed_levels[self.current_hints]) + 1
        self._max_revealed_levels[self.current_hints] = HINT_LEVELS[level_index]
        self._update_level_controls()
        self.level_tabs.setCurrentIndex(level_index)
        # Focus the hint, so that the keyboard scrolls it and key auto-repeat cannot reveal further levels.
        view = self.code_view if self.current_level in SOLUTION_SUFFIXES else self.hint_view
        view.setFocus()

    def _show_current_hint(self) -> None:
        text = self.current_hints.read_hint(self.current_level)
        is_code = self.current_level in SOLUTION_SUFFIXES
        if is_code:
            font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
            font.setPointSizeF(self.font().pointSizeF())
            self.code_view.setFont(font)
            self.code_view.setPlainText(text)
        else:
            self.hint_view.setMarkdown(text)
        self._view_stack.setCurrentWidget(self.code_view if is_code else self.hint_view)
        self.status_label.setText(self._describe_solution_score() if is_code else HINT_USAGE_MESSAGE)
        self.copy_button.setVisible(is_code)
        self.save_button.setVisible(is_code)

    def _describe_solution_score(self) -> str:
        score = self.current_hints.read_claimed_score(self.current_level)
        warning = "" if self.current_hints.number in score.subtasks else " It is too slow for this subtask."
        return f"This solution scores {score.points} points.{warning}"

    def _copy_solution(self) -> None:
        clipboard.write_text(self.current_hints.read_hint(self.current_level))
        self.status_label.setText("Copied the solution.")

    def _save_solution(self) -> None:
        source_bytes = self.current_hints.read_hint(self.current_level).encode()
        default_name = f"{self._problem.key}-subtask{self.current_hints.number}"
        extension = SOLUTION_SUFFIXES[self.current_level].removeprefix(".")
        formats: dict[str, str] = {extension: self.current_level}
        if path := dialogs.ask_save_path(self, self._preferences, "Save the solution", default_name, formats):
            self._file_writer.write_file(
                path, lambda _: [source_bytes], lambda _: self.status_label.setText(f"Saved {path}")
            )
