"""The result of solving a puzzle (no solution, one or several), with the boards that prove it, and its exports."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, override

import numpy as np

from engine.domain.solution import ResultColumn, ResultValue, ScaledMatrix, Solution
from engine.problems.skyscrapers.clue_grid import parse_puzzle
from engine.problems.skyscrapers.puzzle import (
    CellPosition,
    Givens,
    Puzzle,
    find_duplicate_heights,
    find_violated_clues,
    get_heights_by_position,
)
from engine.problems.skyscrapers.solver import PuzzleSolver, find_minimal_conflict
from engine.table.data import COLUMNS, ROWS
from engine.utils.progress import ProgressCallback


class ResultBoard(NamedTuple):
    """A clue grid to display: a solution, the minimal conflict, or the input with its violations."""

    title: str
    values: Givens
    highlighted_cells: frozenset[CellPosition] = frozenset()


class SkyscrapersSolution(Solution):
    """Up to two solved grids, or else a minimal conflict.

    There is one answer for each row of each board, so that a spreadsheet shows the boards as grids.
    """

    def __init__(self, matrix: ScaledMatrix, progress: ProgressCallback) -> None:
        puzzle, notes = parse_puzzle(matrix)
        self.puzzle = puzzle
        solver = PuzzleSolver(puzzle, progress)
        self.grids = solver.find_solutions(2)
        self.deduced_cells = solver.get_deduced_cells()
        self.violated_clues = find_violated_clues(puzzle)
        self.duplicate_heights = find_duplicate_heights(puzzle)
        self.conflict = [] if self.grids else find_minimal_conflict(self._select_unsolvable_subset(), progress)
        self.is_filled = all(cell in puzzle.givens for cell in puzzle.list_cells())
        solutions = list(map(get_heights_by_position, self.grids))
        self.differing_cells = [
            cell for cell in puzzle.list_cells() if len({heights[cell] for heights in solutions}) > 1
        ]
        self.violation_messages = [
            *(clue.message for clue in self.violated_clues),
            *(duplicate.message for duplicate in self.duplicate_heights),
        ]
        self.boards = self._build_boards(solutions)
        super().__init__(matrix, len(self.boards) * matrix.row_count)
        self.notes += notes

    def _select_unsolvable_subset(self) -> Puzzle:
        """Return the puzzle reduced to its first duplicate height or violated clue, if it has either."""
        if self.duplicate_heights:
            return self.puzzle.with_only_givens(self.duplicate_heights[0].positions)
        if self.violated_clues:
            clue = self.violated_clues[0].position
            return self.puzzle.with_only_givens([clue, *self.puzzle.get_sight_lines()[clue]])
        return self.puzzle

    def _build_boards(self, solutions: list[dict[CellPosition, int]]) -> list[ResultBoard]:
        """Build a board for each of `solutions`, or else one that shows the violations or the conflict."""
        givens = self.puzzle.givens
        if solutions:
            titles = ["Solution"] if len(solutions) == 1 else ["One solution", "Another"]
            return [
                ResultBoard(title, {**givens, **heights}, frozenset(self.differing_cells))
                for title, heights in zip(titles, solutions, strict=True)
            ]
        violation_positions = [
            *(clue.position for clue in self.violated_clues),
            *(cell for duplicate in self.duplicate_heights for cell in duplicate.positions),
        ]
        if violation_positions:
            return [ResultBoard("Checked", givens, frozenset(violation_positions))]
        return [ResultBoard("Conflict", self.puzzle.with_only_givens(self.conflict).givens, frozenset(self.conflict))]

    def get_board_and_row(self, answer_index: int) -> tuple[ResultBoard, int]:
        """Return the board that `answer_index` belongs to, and the row index in that board."""
        board_index, row_index = divmod(answer_index, self.matrix.row_count)
        return self.boards[board_index], row_index

    @override
    def build_columns(self) -> list[ResultColumn]:
        matrix = self.matrix
        is_unique = len(self.grids) == 1
        column_indices = range(matrix.column_count)

        def get_name(answer_index: int) -> str:
            board, row = self.get_board_and_row(answer_index)
            return matrix.get_row_name(row) if is_unique else f"{board.title}: {matrix.get_row_name(row)}"

        def get_value(column: int, answer_index: int) -> ResultValue:
            board, row = self.get_board_and_row(answer_index)
            return board.values.get((row, column), "")

        def format_highlighted_columns(answer_index: int) -> str:
            board, row = self.get_board_and_row(answer_index)
            return ", ".join(
                matrix.get_column_name(column) for column in column_indices if (row, column) in board.highlighted_cells
            )

        get_sort_keys = partial(np.arange, self.answer_count)  # Sorting must not shuffle the rows of a grid.
        name_header = matrix.schema.corner_header if is_unique else "Row"
        columns = [ResultColumn(name_header, get_name, get_sort_keys, is_numeric=False)]
        columns += [
            ResultColumn(matrix.get_column_name(column), partial(get_value, column), get_sort_keys)
            for column in column_indices
        ]
        if self.differing_cells or self.violation_messages:
            header = "Differs in" if self.differing_cells else "Marked"
            columns.append(ResultColumn(header, format_highlighted_columns, get_sort_keys, is_numeric=False))
        return columns

    @override
    def render_text(self) -> str:
        paragraphs = [self._render_board(board) for board in self.boards]
        if self.violation_messages:
            paragraphs.append("\n".join(self.violation_messages))
        return "\n\n".join(paragraphs) + "\n"

    def _render_board(self, board: ResultBoard) -> str:
        """Render `board` as text, with an asterisk after each highlighted value unless all are highlighted."""
        starred = board.highlighted_cells if board.highlighted_cells != set(board.values) else frozenset()

        def format_cell(position: CellPosition) -> str:
            return f"{board.values.get(position, '.')}{'*' if position in starred else ' '}"

        indices = range(self.matrix.row_count)
        lines = [" ".join(format_cell((row, column)) for column in indices).rstrip() for row in indices]
        return "\n".join(lines if len(self.grids) == 1 else [f"{board.title}:", *lines])

    def _convert_given_to_json(self, position: CellPosition) -> dict[str, object]:
        value = self.puzzle.givens[position]
        if side := self.puzzle.get_side(position):
            return {"side": side, "line": position[COLUMNS if side in ("north", "south") else ROWS], "clue": value}
        return {**_convert_position_to_json(position), "height": value}

    @override
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        fields: dict[str, object] = {
            "size": self.puzzle.size,
            "heights": self.puzzle.max_height,
            "outcome": ("none", "one", "several")[len(self.grids)],
            "grids": self.grids,
        }
        if self.differing_cells:
            fields["differences"] = map(_convert_position_to_json, self.differing_cells)
        if not self.grids:
            fields["conflict"] = map(self._convert_given_to_json, self.conflict)
            fields["broken_clues"] = [
                {**self._convert_given_to_json(clue.position), "seen": clue.visible_count}
                for clue in self.violated_clues
            ]
            fields["repeats"] = [
                {"height": duplicate.height, "lots": list(map(_convert_position_to_json, duplicate.positions))}
                for duplicate in self.duplicate_heights
            ]
        return fields

    @override
    def describe_settings(self) -> str:
        max_height = self.puzzle.max_height
        contents = f"each height from 1 to {max_height} once" if max_height > 1 else "one building"
        empty_cells_clause = "; its other lots are empty (0)" if max_height < self.puzzle.size else ""
        return f"Every row and column holds {contents}{empty_cells_clause}."


def _convert_position_to_json(position: CellPosition) -> dict[str, object]:
    return {"row": position[ROWS], "column": position[COLUMNS]}
