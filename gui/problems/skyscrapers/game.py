"""The controller of a Skyscrapers game in progress."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.problems.skyscrapers.game import (
    ENTRIES_SETTING,
    EntryCheckResult,
    GameState,
    RuleViolation,
    check_entries,
    find_rule_violations,
    parse_game_state,
)
from engine.problems.skyscrapers.hints import CellHint, HintStage, find_hint
from engine.problems.skyscrapers.puzzle import EMPTY_HEIGHT, CellPosition
from engine.problems.skyscrapers.solution import SkyscrapersSolution
from engine.table.edits import SettingsEdit
from engine.utils.text import format_count
from gui.common.jobs import JobQueue
from gui.document.document import Document
from gui.problems.skyscrapers.board_view import PlayState

MAX_LISTED_VIOLATIONS = 4  # in the status text; the board highlights all of them


class GameController(QObject):
    """Applies the player's moves, and runs checks and hints in background jobs.

    The entries are stored in the document. A hint or a check result is discarded when they change.
    """

    changed = Signal()
    hint_cell_selected = Signal(object)  # the CellPosition that a hint refers to

    def __init__(self, parent: QWidget, document: Document, queue: JobQueue) -> None:
        super().__init__(parent)
        self._document = document
        self._queue = queue
        self._solution: SkyscrapersSolution | None = None
        self.game_state: GameState | None = None  # None if the puzzle is not playable
        self._violations: list[RuleViolation] = []
        self._check_result: EntryCheckResult | None = None
        self._hint: CellHint | None = None  # holds only the current and remaining stages
        self._message = ""
        self._document.changed.connect(self._load_game_state)

    def start_game(self, solution: SkyscrapersSolution) -> None:
        """Start or resume the game for the puzzle of `solution`."""
        self._solution = solution
        self._load_game_state()

    def _get_current_solution(self) -> SkyscrapersSolution | None:
        """Return the solution, or None if the puzzle has been edited since it was solved."""
        result = self._document.current_result
        return self._solution if result and result.solution is self._solution else None

    def _load_game_state(self) -> None:
        """Parse the entries from the document, and discard the hint, the check result and the message."""
        self._queue.cancel_jobs()
        if not (solution := self._get_current_solution()):
            return
        self._check_result = None
        self._hint = None
        self._message = ""
        self.game_state = None
        if solution.grids and not solution.is_filled:
            self.game_state = parse_game_state(self._document.table, solution.puzzle)
            if self.game_state is None:
                self.game_state = GameState(solution.puzzle, {}, {})
                self._message = "Your earlier entries do not fit a grid of this size, so the board starts empty."
            self._violations = find_rule_violations(self.game_state.board)
        self.changed.emit()

    @property
    def has_entries(self) -> bool:
        """Return whether the document stores any heights or pencil marks from the player."""
        return bool(ENTRIES_SETTING.get_value(self._document.table))

    @property
    def is_solved(self) -> bool:
        """Return whether every cell is filled and no rule is violated."""
        return bool(self.game_state and not self.game_state.unfilled_cells and not self._violations)

    @property
    def hint_stage(self) -> HintStage | None:
        """Return the displayed stage of the current hint, if any."""
        return self._hint.stages[0] if self._hint else None

    def get_play_state(self) -> PlayState | None:
        """Return the state for the board to paint, or None if the puzzle is not playable."""
        if self.game_state is None:
            return None
        return PlayState(
            self.game_state,
            frozenset(position for violation in self._violations for position in violation.positions),
            frozenset(self._check_result.wrong_cells if self._check_result else ()),
            self.hint_stage.positions if self.hint_stage else frozenset(),
        )

    def get_status_text(self) -> tuple[str, str]:
        """Return the status title and message. The message is empty if there is nothing to report."""
        if self.is_solved:
            return "✓ Solved", "Every clue is met, and no row or column repeats a height."
        unfilled_count = len(self.game_state.unfilled_cells) if self.game_state else 0
        remaining_text = f"{format_count(unfilled_count, 'lot')} to fill"
        if self._message:
            return remaining_text, self._message
        if self.hint_stage:
            return "Hint", self.hint_stage.text
        if self._check_result:
            return "Check", self._check_result.message
        if not self._violations:
            return remaining_text, ""
        messages = [violation.message for violation in self._violations[:MAX_LISTED_VIOLATIONS]]
        if omitted_count := len(self._violations[MAX_LISTED_VIOLATIONS:]):
            messages.append(f"The board marks {omitted_count} more.")
        return format_count(len(self._violations), "broken rule"), "\n\n".join(messages)

    def enter_height(self, cell: CellPosition, height: int, is_pencil_mark: bool) -> None:
        """Enter `height` in `cell`, or toggle it as a pencil mark.

        EMPTY_HEIGHT clears the cell unless it is allowed.
        """
        if not (game_state := self._get_state_for_edit(cell)):
            return
        allowed_heights = game_state.puzzle.get_allowed_heights()
        if height in allowed_heights and is_pencil_mark:
            self._store_game_state("Pencil mark", game_state.with_mark_toggled(cell, height))
        elif height in allowed_heights:
            self._store_game_state("Enter a height", game_state.with_height(cell, height))
        elif height == EMPTY_HEIGHT:
            self.clear_cell(cell)
        else:
            self._show_message(f"The heights of this puzzle go up to {allowed_heights[-1]}.")

    def clear_cell(self, cell: CellPosition) -> None:
        """Remove the player's entry from `cell`."""
        if game_state := self._get_state_for_edit(cell):
            self._store_game_state("Clear a lot", game_state.with_cell_cleared(cell))

    def restart_game(self) -> None:
        """Remove all the player's entries in one undoable edit."""
        if self.game_state:
            self._store_game_state("Start again", GameState(self.game_state.puzzle, {}, {}))

    def _get_state_for_edit(self, cell: CellPosition) -> GameState | None:
        """Return the game state if `cell` is editable. For a given height, show a message and return None."""
        if self.game_state and cell in self.game_state.puzzle.givens:
            self._show_message("That height is given. To change the puzzle itself, edit the table.")
            return None
        return self.game_state

    def _store_game_state(self, edit_label: str, game_state: GameState) -> None:
        if self._get_current_solution() and game_state.to_text() != ENTRIES_SETTING.get_value(self._document.table):
            self._document.apply_edit(edit_label, SettingsEdit({ENTRIES_SETTING.key: game_state.to_text()}))

    def _show_message(self, message: str) -> None:
        self._message = message
        self._hint = None
        self.changed.emit()

    def check_entries(self) -> None:
        """Start a job that finds the entries that cannot be part of a solution."""
        if (solution := self._get_current_solution()) and (game_state := self.game_state):
            self._queue.cancel_and_enqueue(
                "Checking",
                lambda progress: check_entries(game_state, solution.grids, progress),
                self._on_check_finished,
            )

    def _on_check_finished(self, check_result: EntryCheckResult) -> None:
        self._check_result = check_result
        self._show_message("")

    def advance_hint(self) -> None:
        """Find a hint, show its next stage, or apply it after its last stage."""
        solution = self._get_current_solution()
        game_state = self.game_state
        hint = self._hint
        if not (solution and game_state):
            return
        if hint is None:
            self._queue.cancel_and_enqueue(
                "Finding a hint", lambda progress: find_hint(game_state, solution.grids, progress), self._show_hint
            )
            return
        self.hint_cell_selected.emit(hint.cell)
        if hint.stages[1:]:
            self._show_hint(hint._replace(stages=hint.stages[1:]))
        else:
            self._store_game_state("Follow the hint", hint.apply_to_state(game_state))

    def _show_hint(self, hint: CellHint | None) -> None:
        self._hint = hint
        self._message = ""
        self.changed.emit()
