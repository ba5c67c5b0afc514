"""Hints for the player, in three stages: where to look, the reasoning, and the entry itself.

The text for users calls a cell a "lot", and a permutation an "order".
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine.problems.skyscrapers.deduction import (
    Deducer,
    DeductionStep,
    DeductionTechnique,
    HeightCandidate,
    PuzzleLine,
    compute_max_height,
)
from engine.problems.skyscrapers.game import GameState, check_entries, find_rule_violations
from engine.problems.skyscrapers.puzzle import EMPTY_HEIGHT, MAX_SIZE, CellPosition, HeightGrid, Puzzle
from engine.table.data import COLUMNS, ROWS
from engine.utils.progress import ProgressCallback, ignore_progress
from engine.utils.text import capitalize_first, format_list

ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"


class HintStage(NamedTuple):
    """One message of a hint."""

    text: str
    positions: frozenset[CellPosition]  # to highlight
    action_label: str  # of the button that advances the hint


class CellHint(NamedTuple):
    """The messages of a hint, and the change to one cell that follows the last of them."""

    stages: list[HintStage]
    cell: CellPosition
    height: int | None  # None clears a wrong entry

    def apply_to_state(self, state: GameState) -> GameState:
        """Return a copy of `state` with the hint's cell filled or cleared."""
        if self.height is None:
            return state.with_cell_cleared(self.cell)
        return state.with_height(self.cell, self.height)


def find_hint(
    state: GameState, grids: Sequence[HeightGrid], progress: ProgressCallback = ignore_progress
) -> CellHint | None:
    """Return a hint that clears a wrong entry or else fills a cell, or None if the board is full or unsolvable.

    Args:
        grids: The puzzle's solutions: none, the only one, or two of several.
    """
    check_result = check_entries(state, grids, progress)
    board = state.board
    if check_result.wrong_cells:
        return _build_wrong_entry_hint(state, check_result.wrong_cells, check_result.message if len(grids) > 1 else "")
    if not (check_result.completion and state.unfilled_cells):
        return None
    deducer = Deducer(board, progress)
    if chain := deducer.find_simplest_chain():
        return _build_deduction_hint(board, chain)
    cell = min(state.unfilled_cells, key=lambda cell: len(deducer.get_remaining_heights(cell)))
    if len(grids) == 1:
        advice = "Try a height, and see whether it leads to a broken rule."
    else:
        advice = "The puzzle has several solutions, so you may have to choose."
    text = (
        f"No single row or column decides a lot now. {advice} The lot {board.describe_position(cell)} is a good place, "
        f"with {len(deducer.get_remaining_heights(cell))} heights left."
    )
    return CellHint([HintStage(text, frozenset([cell]), "Reveal it")], cell, check_result.completion[cell])


def _build_deduction_hint(board: Puzzle, chain: list[DeductionStep]) -> CellHint:
    """Build a hint that names the lines of `chain`, explains its steps, and applies its assignment."""
    final_step = chain[-1]
    assert final_step.assignment, f"chain must end with an assignment, got {final_step}"
    cell, height = final_step.assignment
    if final_step.line:
        target = board.format_line_name(final_step.line[0])
    else:
        target = f"the lot {board.describe_position(cell)}"
    line_names = dict.fromkeys(board.format_line_name(step.line[0]) for step in chain if step.line)
    if other_names := [name for name in line_names if name != target]:
        location_text = f"Look at {target}, with the help of {format_list(other_names)}."
    else:
        location_text = f"Look at {target}."
    reasons = [explain_step(step, board) for step in chain]
    if len(reasons) > 1:
        reasons = [f"{number}. {reason}" for number, reason in enumerate(reasons, 1)]
    positions = frozenset(final_step.line or [cell])
    stages = [HintStage(location_text, positions, "Why?"), HintStage("\n\n".join(reasons), positions, "Fill it in")]
    return CellHint(stages, cell, height)


def _build_wrong_entry_hint(state: GameState, wrong_cells: list[CellPosition], check_message: str) -> CellHint:
    """Build a hint that clears one of `wrong_cells`, preferring a rule violation because its reason is evident.

    Args:
        check_message: The reason to show, or "" to state that the entry is not part of the only solution.
    """
    violation_messages = {
        position: violation.message
        for violation in find_rule_violations(state.board)
        for position in violation.positions
    }
    cell = next((cell for cell in wrong_cells if cell in violation_messages), wrong_cells[0])
    location = state.puzzle.describe_position(cell)
    reason = check_message or f"The {state.entered_heights[cell]} {location} cannot be part of the solution."
    stages = [
        HintStage(f"First look again at your entry {location}.", frozenset([cell]), "Why?"),
        HintStage(f"{violation_messages.get(cell, '')} {reason}".strip(), frozenset([cell]), "Clear it"),
    ]
    return CellHint(stages, cell, None)


def explain_step(step: DeductionStep, board: Puzzle) -> str:
    """Return the sentences that justify `step` to the player."""
    if step.technique is DeductionTechnique.PERMUTATIONS:
        return _explain_permutations(step, board)
    if step.assignment is None:
        return _explain_height_bound(step, board)
    cell, height = step.assignment
    match step.technique:
        case DeductionTechnique.ONLY_HEIGHT:
            return _explain_only_height(step, board, cell, height)
        case DeductionTechnique.ONE_VISIBLE:
            conclusion = f"so its first lot hides all the others: it is the tallest, {height}"
            return f"{_describe_clue(step.line, board)}, {conclusion}."
        case DeductionTechnique.ALL_VISIBLE:
            conclusion = f"so the heights rise one by one, and its {_format_ordinal(cell, step.line)} lot is {height}"
            return f"{_describe_clue(step.line, board)}. That is all of them, {conclusion}."
        case _:
            return _explain_only_cell(step, board, cell, height)


def _explain_only_cell(step: DeductionStep, board: Puzzle, cell: CellPosition, height: int) -> str:
    line = step.line
    line_name = board.format_line_name(line[0])
    conclusion = f"the only lot left for the {height} in {line_name} is in {_format_crossing_lines([cell], line)}"
    # The unfilled cells whose crossing line already contains `height`.
    blocked_cells = [
        other for other in line[1:-1] if other not in (cell, *board.givens) and (other, height) not in step.premises
    ]
    if blocked_cells:
        crossing_lines = _format_crossing_lines(blocked_cells, line, "and")
        verb = "have their" if len(blocked_cells) > 1 else "has its"
        return capitalize_first(f"{crossing_lines} already {verb} {height}, so {conclusion}.")
    return f"So {conclusion}." if step.premises else capitalize_first(f"{conclusion}: the other lots are filled.")


def _explain_only_height(step: DeductionStep, board: Puzzle, cell: CellPosition, height: int) -> str:
    conclusion = f"the lot {board.describe_position(cell)} can only be {_format_height(height)}"
    if not step.premises:
        return capitalize_first(f"{conclusion}: every other height is already in its row or column.")
    eliminated = _format_number_list([other_height for _, other_height in step.premises], "and")
    if len(step.premises) + 1 == len(board.get_allowed_heights()):
        return f"With {eliminated} ruled out, {conclusion}."
    return f"With {eliminated} ruled out, {conclusion}: the other heights are already in its row or column."


def _explain_height_bound(step: DeductionStep, board: Puzzle) -> str:
    line = step.line
    bounds = []
    for cell in sorted({cell for cell, _ in step.eliminations}, key=line.index):
        max_height = compute_max_height(board, line[0], line.index(cell) - 1)
        bounds.append(f"its {_format_ordinal(cell, line)} lot cannot be higher than {max_height}")
    return f"{_describe_clue(line, board)}, so {format_list(bounds, max_items=MAX_SIZE)}."


def _explain_permutations(step: DeductionStep, board: Puzzle) -> str:
    line = step.line
    clues = [end for end in (line[0], line[-1]) if end in board.givens]
    constraints = [f"the clue {board.givens[clue]} in the {board.get_side(clue)}" for clue in clues]
    if any(cell in board.givens for cell in board.list_cells()):
        constraints.append("the heights on the board")
    if step.premises:
        constraints.append("what is ruled out above")
    text = f"With {format_list(constraints) or 'its heights'}, {board.format_line_name(line[0])}"
    if step.permutations:
        permutations = ["-".join(map(str, heights)) for heights in step.permutations]
        text += f" can only read {format_list(permutations, conjunction='or')}."
    else:
        text += f" has {step.permutation_count:,} possible orders."
    if step.assignment:
        cell, height = step.assignment
        connective = "So" if step.permutation_count == 1 else "In all of them,"
        return f"{text} {connective} its lot in {_format_crossing_lines([cell], line)} is {_format_height(height)}."
    return f"{text} None of them has {_format_candidates(step.eliminations, line)}."


def _describe_clue(line: PuzzleLine, board: Puzzle) -> str:
    """State the clue at the start of `line`, as in "From the west, 3 are seen in row 2"."""
    clue = line[0]
    count = board.givens[clue]
    verb = "is" if count == 1 else "are"
    return f"From the {board.get_side(clue)}, {count} {verb} seen in {board.format_line_name(clue)}"


def _format_candidates(candidates: tuple[HeightCandidate, ...], line: PuzzleLine) -> str:
    """Format `candidates` as in "1 or 2 in column 3, nor 4 in column 1", grouping cells with the same heights."""
    cells_by_heights = defaultdict[str, list[CellPosition]](list)
    for cell in dict.fromkeys(cell for cell, _ in candidates):
        heights = [height for position, height in candidates if position == cell]
        cells_by_heights[_format_number_list(heights, "or")].append(cell)
    return ", nor ".join(
        f"{heights_text} in {_format_crossing_lines(cells, line, 'or')}"
        for heights_text, cells in cells_by_heights.items()
    )


def _format_number_list(numbers: list[int], conjunction: str) -> str:
    return format_list(list(map(str, numbers)), max_items=MAX_SIZE, conjunction=conjunction)


def _format_height(height: int) -> str:
    return "empty (0)" if height == EMPTY_HEIGHT else str(height)


def _format_ordinal(cell: CellPosition, line: PuzzleLine) -> str:
    """Return "first", "second" and so on for the offset of `cell` in `line`."""
    return ORDINALS[line.index(cell) - 1]


def _format_crossing_lines(cells: list[CellPosition], line: PuzzleLine, conjunction: str = "and") -> str:
    """Name the lines that cross `line` at `cells`, as in "columns 2 and 5"."""
    is_row = line[0][ROWS] == line[-1][ROWS]
    noun, axis = ("column", COLUMNS) if is_row else ("row", ROWS)
    suffix = "s" if len(cells) > 1 and conjunction == "and" else ""
    return f"{noun}{suffix} {_format_number_list([cell[axis] for cell in cells], conjunction)}"
