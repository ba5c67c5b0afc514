"""The Skyscrapers panel, which shows either a playable board or the solution."""

from collections.abc import Callable
from typing import Any, override

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QBoxLayout, QCheckBox, QFrame, QScrollArea

from engine.domain.explanation import Explanation
from engine.export.report import ReportFigure
from engine.problems.skyscrapers.explanation import SkyscrapersExplainer
from gui.charts.chart import Chart
from gui.common.widgets import (
    FlowLayout,
    WrappedLabel,
    create_button,
    create_frame,
    create_hbox,
    create_vbox,
    set_properties,
    set_stretch,
)
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.skyscrapers.board_view import BoardViewData, InteractiveBoardView
from gui.problems.skyscrapers.game import GameController
from gui.results.chart_actions import ChartActions, EnlargedChartOverlay
from gui.results.chart_panel import ChartPanel

# The size of the text area, in line heights. It is independent of the text, so that the board does not move.
MIN_TEXT_WIDTH_LINES = 15
MAX_TEXT_WIDTH_LINES = 28
TEXT_HEIGHT_LINES = 6
MIN_BOARD_HEIGHT_LINES = 22  # in line heights; a shorter window scrolls


class SkyscrapersPanel(ChartPanel):
    """The board, the game's buttons, and a text area for instructions, hints and explanations."""

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        self.board_view = InteractiveBoardView()
        super().__init__(document, jobs, chart_actions, [self.board_view])
        self.explainer: SkyscrapersExplainer | None = None
        self.game = GameController(chart_actions.page_widget, document, jobs.create_queue())
        self._explanation_text = ""
        self._shows_solution = False
        self._has_shown_puzzle = False  # reset when the table is replaced
        self.hint_button = create_button(
            "Hint", self.game.advance_hint, variant="primary", tooltip="Where to look, then why, then the height (H)"
        )
        self.check_button = create_button(
            "Check", self.game.check_entries, tooltip="Name the entries that cannot be right (C)"
        )
        self.pencil_checkbox = set_properties(QCheckBox("Pencil"), toolTip="Note the heights that a lot might have (P)")
        self.pencil_checkbox.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.restart_button = create_button(
            "Start again", self.game.restart_game, tooltip="Clear your entries. Undo brings them back."
        )
        self.solution_button = create_button("Show the solution", self._toggle_solution)
        self.title_label = WrappedLabel(bold=True, font_scale=1.1)
        # The width is fixed because the label changes with the hint stage.
        self.hint_button.setFixedWidth(self.fontMetrics().horizontalAdvance("Reveal it") * 3 // 2)
        for control in (
            self.hint_button,
            self.check_button,
            self.pencil_checkbox,
            self.restart_button,
            self.solution_button,
        ):
            control.clicked.connect(self._restore_board_focus)
        self.show_in_table_button.hide()  # The board already shows every cell.
        self._create_layout()

        self.board_view.height_typed.connect(
            lambda height: self.game.enter_height(self.board_view.cursor_cell, height, self.pencil_checkbox.isChecked())
        )
        self.board_view.clear_requested.connect(lambda: self.game.clear_cell(self.board_view.cursor_cell))
        self.board_view.letter_typed.connect(self._on_letter_typed)
        self.board_view.key_pressed.connect(self._scroll_into_view)
        self.game.changed.connect(self._update_view)
        self.game.hint_cell_selected.connect(self.board_view.move_cursor)
        document.replaced.connect(self._on_table_replaced)

    def _create_layout(self) -> None:
        self._text_area = QScrollArea(widgetResizable=True)
        self._text_area.setAccessibleName("About the board")
        self._text_area.setFrameShape(QFrame.Shape.NoFrame)
        self._text_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._text_area.setWidget(create_frame(create_vbox(self.title_label, self.explanation_label, None, spacing=3)))
        self._text_area.viewport().setAutoFillBackground(False)
        if content := self._text_area.widget():
            content.setAutoFillBackground(False)
        self._board_layout = set_stretch(create_hbox(self.board_view, self._text_area, spacing=10), 0, 1)
        game_buttons = create_frame(
            FlowLayout(self.hint_button, self.check_button, self.pencil_checkbox, self.restart_button)
        )
        toolbar_layout = set_stretch(create_hbox(game_buttons, self.solution_button, self.link_bar), 0)
        self._content_frame = create_frame(set_stretch(create_vbox(toolbar_layout, self._board_layout), 1))
        self._content_frame.installEventFilter(self)
        self._root_layout = create_vbox(self._content_frame)
        self.setLayout(self._root_layout)
        self.setFocusProxy(self.board_view)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._position_text_area()
        return False

    def _position_text_area(self) -> None:
        """Put the text area beside or below the boards, whichever leaves the boards larger."""
        line_height = self.fontMetrics().height()
        board_count = len(self.board_view.data.get_boards()) if self.board_view.data else 1
        self.board_view.setMinimumHeight(MIN_BOARD_HEIGHT_LINES * line_height)
        width = self._content_frame.width()
        height = self._content_frame.height()
        board_size_if_beside = (width - MIN_TEXT_WIDTH_LINES * line_height) / board_count
        board_size_if_below = height - TEXT_HEIGHT_LINES * line_height - 2 * self.hint_button.height()
        if board_size_if_beside > board_size_if_below:
            self._board_layout.setDirection(QBoxLayout.Direction.LeftToRight)
            max_text_width = max(
                MIN_TEXT_WIDTH_LINES * line_height,
                min(MAX_TEXT_WIDTH_LINES * line_height, width - board_count * height),
            )
            self._text_area.setMinimumSize(MIN_TEXT_WIDTH_LINES * line_height, 0)
            self._text_area.setMaximumSize(max_text_width, self.maximumHeight())
        else:
            self._board_layout.setDirection(QBoxLayout.Direction.TopToBottom)
            self._text_area.setMinimumSize(0, TEXT_HEIGHT_LINES * line_height)
            self._text_area.setMaximumSize(self.maximumWidth(), TEXT_HEIGHT_LINES * line_height)

    @override
    def toggle_enlarged(self, chart: Chart[Any]) -> None:
        """Enlarge or restore the board together with its buttons and text, so that the game can continue."""
        if isinstance(parent := self._content_frame.parentWidget(), EnlargedChartOverlay):
            parent.restore_chart()
            return
        self.board_view.setFocus()  # Closing the overlay restores the focus to this widget.
        self.chart_actions.enlarge_chart(self._content_frame, chart.title, self._root_layout)
        self.board_view.setFocus()

    def _on_table_replaced(self) -> None:
        self._shows_solution = self._has_shown_puzzle = False
        self.pencil_checkbox.setChecked(False)

    @override
    def set_explainer(self, explainer: SkyscrapersExplainer) -> None:
        self.explainer = explainer
        self.game.start_game(explainer.solution)

    @override
    def show_explanation(self, explanation: Explanation) -> None:
        self._explanation_text = explanation.text
        self._update_view()
        if self.document.is_unedited and not self._has_shown_puzzle:
            self._focus_first_unfilled_cell()
        self._has_shown_puzzle = True

    def _focus_first_unfilled_cell(self) -> None:
        """Move the cursor to the first unfilled cell of a newly loaded puzzle, and take the focus from the table.

        A blank grid leaves the focus in the table, where its clues are still to be typed.
        """
        game_state = self.game.game_state
        if game_state and game_state.puzzle.givens and game_state.unfilled_cells:
            self.board_view.move_cursor(game_state.unfilled_cells[0])
            if self.chart_actions.page_widget.isVisible() and isinstance(
                self.window().focusWidget(), QAbstractItemView
            ):
                self.board_view.setFocus()
                QTimer.singleShot(0, self, self._scroll_into_view)  # after the layout has sized the board

    def _scroll_into_view(self) -> None:
        """Scroll the page to the board, which is below the table in a small window."""
        for scroll_area in self.chart_actions.page_widget.findChildren(QScrollArea):
            if scroll_area.isAncestorOf(self._content_frame):
                center = self._content_frame.mapTo(
                    scroll_area.widget() or scroll_area, self._content_frame.rect().center()
                )
                scroll_area.ensureVisible(center.x(), center.y(), 0, self._content_frame.height() // 2)

    def _update_view(self) -> None:
        if self.explainer is None:
            return
        game = self.game
        play_state = None if self._shows_solution else game.get_play_state()
        for control in (
            self.hint_button,
            self.check_button,
            self.pencil_checkbox,
            self.restart_button,
            self.title_label,
        ):
            control.setVisible(play_state is not None)
        self.hint_button.setText(game.hint_stage.action_label if game.hint_stage else "Hint")
        self.hint_button.setEnabled(not game.is_solved)
        self.restart_button.setEnabled(game.has_entries)
        solution_label = "Show two solutions" if self.explainer.solution.differing_cells else "Show the solution"
        self.solution_button.setText(solution_label if play_state else "Back to the board")
        self.solution_button.setVisible(game.game_state is not None)
        title, status_message = game.get_status_text()
        self.title_label.setText(title)
        if play_state:
            self.explanation_label.setText(status_message or self._format_instructions(self.explainer))
        else:
            self.explanation_label.setText(self._explanation_text)
        self.board_view.setAccessibleName("The board" if play_state else self.board_view.title)
        self.board_view.set_data(BoardViewData(self.explainer, play_state))
        self._position_text_area()

    def _format_instructions(self, explainer: SkyscrapersExplainer) -> str:
        puzzle = explainer.puzzle
        empty_cell_note = ", or 0 for an empty lot" if puzzle.max_height < puzzle.size else ""
        instructions = (
            "Play on this board: click a lot or use the arrows, "
            f"and type a height up to {puzzle.max_height}{empty_cell_note}. "
            "Delete clears it. The table holds the puzzle itself: change its clues and given heights there."
        )
        return instructions if explainer.solution.differing_cells else f"{instructions}\n\n{self._explanation_text}"

    def _on_letter_typed(self, letter: str) -> None:
        """Run the game command whose shortcut is `letter`, if any."""
        match letter:
            case "h":
                self.game.advance_hint()
            case "c":
                self.game.check_entries()
            case "p":
                self.pencil_checkbox.toggle()

    def _restore_board_focus(self) -> None:
        """Focus the board after a button click if the focus is outside the panel, so that it gets the next digit."""
        if not self._content_frame.isAncestorOf(self.window().focusWidget() or self):
            self.board_view.setFocus()

    def _toggle_solution(self) -> None:
        self._shows_solution = not self._shows_solution
        self._update_view()

    @override
    def render_figures(self) -> list[Callable[[], ReportFigure]]:
        """Render the solution even during a game, because a report contains the full answer."""
        if self.explainer:
            self.board_view.set_data(BoardViewData(self.explainer))
        figures = super().render_figures()
        self._update_view()
        return figures
