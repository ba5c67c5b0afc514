"""The state of a game in progress, and the checks on the player's entries.

The entries are stored in a setting, so that they never mix with the puzzle's given heights.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.domain.settings import TextSetting
from engine.problems.skyscrapers.puzzle import (
    CellPosition,
    HeightGrid,
    Puzzle,
    find_duplicate_heights,
    find_violated_clues,
    get_heights_by_position,
)
from engine.problems.skyscrapers.solver import PuzzleSolver, get_line_permutations
from engine.table.data import TableData
from engine.utils.progress import ProgressCallback, ignore_progress
from engine.utils.text import capitalize_first, format_count, format_list

ENTRIES_SETTING = TextSetting(
    key="entries",
    label="Entries on the board",
    description=(
        "What you have played, with / between rows: a height, a dot for an open lot, or pencil marks in brackets."
    ),
    get_default=lambda _: "",
    has_cli_option=False,
    is_in_toolbar=lambda _: False,
    preserves_result=True,
    is_per_cell=True,
)
_ENTRY_PATTERN = r"[0-9.]|\([0-9]+\)"


class GameState(NamedTuple):
    """A puzzle with the player's entries."""

    puzzle: Puzzle
    entered_heights: dict[CellPosition, int]
    pencil_marks: dict[CellPosition, frozenset[int]]  # only for cells without a height

    @property
    def board(self) -> Puzzle:
        """The puzzle with the entered heights added to its givens."""
        return self.puzzle._replace(givens={**self.puzzle.givens, **self.entered_heights})

    @property
    def unfilled_cells(self) -> list[CellPosition]:
        """The cells with neither a given nor an entered height."""
        givens = self.board.givens
        return [cell for cell in self.puzzle.list_cells() if cell not in givens]

    def with_cell_cleared(self, cell: CellPosition) -> GameState:
        """Return a copy without the entered height or pencil marks of `cell`."""
        entered_heights = {position: height for position, height in self.entered_heights.items() if position != cell}
        pencil_marks = {position: heights for position, heights in self.pencil_marks.items() if position != cell}
        return GameState(self.puzzle, entered_heights, pencil_marks)

    def with_height(self, cell: CellPosition, height: int) -> GameState:
        """Return a copy in which `height` replaces any entry in `cell`."""
        cleared = self.with_cell_cleared(cell)
        return cleared._replace(entered_heights={**cleared.entered_heights, cell: height})

    def with_mark_toggled(self, cell: CellPosition, height: int) -> GameState:
        """Return a copy with the pencil mark `height` toggled in `cell`, and no entered height there."""
        cleared = self.with_cell_cleared(cell)
        heights = self.pencil_marks.get(cell, frozenset()) ^ {height}
        return cleared._replace(pencil_marks={**cleared.pencil_marks, cell: heights}) if heights else cleared

    def to_text(self) -> str:
        """Serialize the entries as a value of ENTRIES_SETTING, such as "3.. / .1. / 2.(13)", or "" if none exist."""
        if not (self.entered_heights or self.pencil_marks):
            return ""
        indices = range(1, self.puzzle.size + 1)
        return " / ".join("".join(self._format_entry((row, column)) for column in indices) for row in indices)

    def _format_entry(self, cell: CellPosition) -> str:
        if cell in self.pencil_marks:
            return f"({''.join(map(str, sorted(self.pencil_marks[cell])))})"
        return str(self.entered_heights.get(cell, "."))


def parse_game_state(table: TableData, puzzle: Puzzle) -> GameState | None:
    """Parse ENTRIES_SETTING of `table`. Return None if it is malformed or is for a grid of another size.

    The puzzle may have been edited since, so entries in given cells and heights that are not allowed are dropped.
    """
    state = GameState(puzzle, {}, {})
    rows = ENTRIES_SETTING.get_value(table).replace(" ", "").split("/")
    if rows == [""]:
        return state
    row_pattern = f"({_ENTRY_PATTERN}){{{puzzle.size}}}"
    if len(rows) != puzzle.size or not all(re.fullmatch(row_pattern, row) for row in rows):
        return None
    for cell, entry in zip(puzzle.list_cells(), re.findall(_ENTRY_PATTERN, "".join(rows)), strict=True):
        heights = [height for height in puzzle.get_allowed_heights() if str(height) in entry]
        if cell in puzzle.givens or not heights:
            continue
        if entry.isdigit():
            state.entered_heights[cell] = heights[0]
        else:
            state.pencil_marks[cell] = frozenset(heights)
    return state


class RuleViolation(NamedTuple):
    """A duplicate height or an unsatisfiable clue in one line."""

    positions: list[CellPosition]  # the clues and filled cells involved
    message: str


def find_rule_violations(board: Puzzle) -> list[RuleViolation]:
    """Return the duplicate heights, and then the clues that no completion of their own line satisfies.

    This runs on every key press, so it does not search.
    """
    duplicates = find_duplicate_heights(board)
    violations = [RuleViolation(duplicate.positions, duplicate.message) for duplicate in duplicates]
    filled_line_messages = {clue.position: clue.message for clue in find_violated_clues(board)}
    for line in board.iter_lines():
        start, *cells, end = line
        if any(set(duplicate.positions) <= set(cells) for duplicate in duplicates):
            continue  # No permutation has a duplicate, so the clues would be reported as violated too.
        clues = [clue for clue in (start, end) if clue in board.givens]
        if not clues or _can_satisfy_clues(board, line, clues):
            continue
        filled_cells = [cell for cell in cells if cell in board.givens]
        unsatisfiable_clues = [clue for clue in clues if not _can_satisfy_clues(board, line, [clue])]
        for clue in unsatisfiable_clues:
            message = f"The clue {board.givens[clue]} {board.describe_position(clue)} can no longer be met."
            violations.append(RuleViolation([clue, *filled_cells], filled_line_messages.get(clue, message)))
        if not unsatisfiable_clues:
            message = f"The two clues of {board.format_line_name(start)} can no longer both be met."
            violations.append(RuleViolation([*clues, *filled_cells], message))
    return violations


def _can_satisfy_clues(board: Puzzle, line: list[CellPosition], clues: list[CellPosition]) -> bool:
    """Return whether a permutation of `line` matches both its filled cells and the clues at the positions `clues`."""
    first_clue, last_clue = (board.givens[end] if end in clues else None for end in (line[0], line[-1]))
    permutations = get_line_permutations(board.size, board.max_height, first_clue, last_clue)
    permutation_mask = permutations.full_mask
    for cell, masks_by_height in zip(line[1:-1], permutations.cell_height_masks, strict=True):
        if cell in board.givens:
            permutation_mask &= masks_by_height[board.givens[cell]]
    return bool(permutation_mask)


class EntryCheckResult(NamedTuple):
    """The result of `check_entries`."""

    message: str
    wrong_cells: list[CellPosition]
    completion: dict[CellPosition, int] | None = None  # a solution that contains every entry


def check_entries(
    state: GameState, grids: Sequence[HeightGrid], progress: ProgressCallback = ignore_progress
) -> EntryCheckResult:
    """Find the entered heights that cannot be part of a solution. The message does not reveal the correct heights.

    Args:
        grids: The puzzle's solutions: none, the only one, or two of several.
    """
    if not grids:
        return EntryCheckResult("The puzzle itself has no solution, whatever you enter.", [])
    entries = state.entered_heights
    known_solutions = list(map(get_heights_by_position, grids))
    is_ambiguous = len(grids) > 1

    def find_solution_with(cells: Iterable[CellPosition]) -> dict[CellPosition, int] | None:
        """Return a solution that contains the entries in `cells`, or None."""
        heights = {cell: entries[cell] for cell in cells}
        match = next((solution for solution in known_solutions if heights.items() <= solution.items()), None)
        if match or not is_ambiguous:
            return match
        puzzle = state.puzzle._replace(givens={**state.puzzle.givens, **heights})
        if not (new_grids := PuzzleSolver(puzzle, progress).find_solutions(1)):
            return None
        known_solutions.append(get_heights_by_position(new_grids[0]))
        return known_solutions[-1]

    if completion := find_solution_with(entries):
        message = "Your entries all fit one of the solutions." if is_ambiguous else "Every entry is right so far."
        return EntryCheckResult(message if entries else "You have entered no height yet.", [], completion)
    if wrong_cells := [cell for cell in sorted(entries) if not find_solution_with([cell])]:
        subject = format_count(len(wrong_cells), "entry", "entries")
        target = "any solution" if is_ambiguous else "the solution"
        message = f"{subject} cannot be part of {target}: {_format_entries(state, wrong_cells)}."
        return EntryCheckResult(message, wrong_cells)
    # Each entry is in some solution, so report a minimal set of entries that no solution contains.
    conflict = sorted(entries)
    for cell in sorted(entries):
        remaining = [other for other in conflict if other != cell]
        if not find_solution_with(remaining):
            conflict = remaining
    message = f"{_format_entries(state, conflict)} each fit a solution, but no solution has them together."
    return EntryCheckResult(capitalize_first(message), conflict)


def _format_entries(state: GameState, cells: list[CellPosition]) -> str:
    return format_list([f"the {state.entered_heights[cell]} {state.puzzle.describe_position(cell)}" for cell in cells])
