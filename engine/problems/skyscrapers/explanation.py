"""Explanations of a Skyscrapers result."""

from typing import override

from engine.domain.explanation import CellHighlight, Explainer, Explanation, ReportAnswers
from engine.problems.skyscrapers.puzzle import EMPTY_HEIGHT, CellPosition, Givens, find_visible_heights
from engine.problems.skyscrapers.solution import SkyscrapersSolution
from engine.table.data import COLUMNS
from engine.utils.text import capitalize_first, format_count, format_count_of_total, format_list

MAX_LISTED_VIOLATIONS = 4  # in the explanation's text; the board highlights all of them


class SkyscrapersExplainer(Explainer):
    """Explains a `SkyscrapersSolution`. Neither the headline nor the explanation reveals a height of the solution."""

    def __init__(self, solution: SkyscrapersSolution) -> None:
        self.solution = solution
        self.puzzle = solution.puzzle
        self._sight_lines = self.puzzle.get_sight_lines()
        self.headline, self._details = self._describe_outcome()

    def _describe_outcome(self) -> tuple[str, str]:
        """Return the headline and the text of the explanation."""
        solution = self.solution
        if solution.violation_messages:
            return self._describe_violations()
        if solution.conflict:
            return self._describe_conflict()
        if solution.differing_cells:
            differing_cells = format_count(len(solution.differing_cells), "cell")
            details = (
                f"Both of these grids fit every clue, and they differ in {differing_cells}. "
                "Give a height for one of those cells in the table to rule out at least one grid."
            )
            return "There is more than one solution.", details
        if solution.is_filled:
            return "The grid is right.", "It fits every clue, and no row or column repeats a height."
        blank_count = sum(cell not in self.puzzle.givens for cell in self.puzzle.list_cells())
        if len(solution.deduced_cells) == blank_count:
            details = "You can find every height without guessing, by looking at one row or column at a time."
        else:
            deduced_cells = format_count_of_total(len(solution.deduced_cells), blank_count, "blank cell")
            details = (
                f"Looking at one row or column at a time settles {deduced_cells}. "
                "The rest take trial and error: every other choice breaks a rule."
            )
        return "There is exactly one solution.", details

    def _describe_violations(self) -> tuple[str, str]:
        solution = self.solution
        summary = _format_nonzero_counts(
            {"broken clue": len(solution.violated_clues), "repeated height": len(solution.duplicate_heights)}
        )
        details = " ".join(solution.violation_messages[:MAX_LISTED_VIOLATIONS])
        omitted_count = len(solution.violation_messages) - MAX_LISTED_VIOLATIONS
        if omitted_count > 0:
            details += f" The picture marks {format_count(omitted_count, 'more mistake')}."
        verdict = "The grid is wrong" if solution.is_filled else "There is no solution"
        return f"{verdict}: {summary}.", details

    def _describe_conflict(self) -> tuple[str, str]:
        conflict = self.solution.conflict
        clue_count = sum(bool(self.puzzle.get_side(position)) for position in conflict)
        summary = _format_nonzero_counts({"clue": clue_count, "given height": len(conflict) - clue_count})
        givens = format_list([self.describe_given(position) for position in conflict], max_items=8)
        details = f"No grid can have {givens} together. Remove any one of these, and the rest of them fit."
        return f"There is no solution: {summary} conflict.", details

    def describe_given(self, position: CellPosition) -> str:
        """Return a phrase for the given at `position`, such as "the clue 3 west of row 2"."""
        value = self.puzzle.givens[position]
        location = self.puzzle.describe_position(position)
        if self.puzzle.get_side(position):
            return f"the clue {value} {location}"
        return f"an empty lot {location}" if value == EMPTY_HEIGHT else f"the height {value} {location}"

    def describe_cell(self, values: Givens, position: CellPosition) -> str:
        """Return a sentence about the clue or cell at `position` on a board with `values`, or "" if it is blank."""
        cells = self._sight_lines.get(position, [])
        if cells and all(cell in values for cell in cells):
            heights = find_visible_heights([values[cell] for cell in cells])
            buildings = format_count(len(heights), "building")
            if heights:
                buildings += f" ({format_list(list(map(str, heights)), max_items=9)})"
            line_name = self.puzzle.format_line_name(position)
            return f"From the {self.puzzle.get_side(position)}, {line_name} shows {buildings}."
        if position in self.puzzle.givens:
            return f"{capitalize_first(self.describe_given(position))}."
        if position in values:
            predicate = f"has height {values[position]}" if values[position] else "is empty"
            return f"The cell {self.puzzle.describe_position(position)} {predicate}."
        return ""

    @override
    def get_reason(self, answer_index: int) -> str:
        """Describe one row of one result board, which is what an answer is in this problem.

        On a board that shows a conflict, list the row's conflicting givens. Otherwise describe each clue position in
        the row, with the buildings visible from it if its line is filled.
        """
        board, row = self.solution.get_board_and_row(answer_index)
        positions = [position for position in sorted(board.values) if position[0] == row]
        if self.solution.conflict and not self.solution.violation_messages:
            if not positions:
                return ""
            return capitalize_first(format_list(list(map(self.describe_given, positions)), max_items=11) + ".")
        clues = [position for position in positions if position in self._sight_lines]
        return " ".join(self.describe_cell(board.values, clue) for clue in clues)

    @override
    def build_report_answers(self) -> list[ReportAnswers]:
        """Build the report's table with short headers on the grid's columns, to leave width for the reasons."""
        matrix = self.solution.matrix
        name_column, *other_columns = self.solution.build_columns()
        grid_columns = [
            column._replace(header=matrix.schema.get_header_label(matrix.table, COLUMNS, index))
            for index, column in enumerate(other_columns[: matrix.column_count])
        ]
        columns = [name_column._replace(header=""), *grid_columns, *other_columns[matrix.column_count :]]
        return [ReportAnswers(columns, self.solution.answer_count, self.get_reason)]

    @override
    def get_background_paragraphs(self) -> list[str]:
        return [self._details, *self.solution.violation_messages[MAX_LISTED_VIOLATIONS:]]

    @override
    def explain_answer(self, answer_index: int) -> Explanation:
        """Return the explanation of the whole puzzle, which is the same for every answer (a row of a board).

        Without a solution, the highlighted cells are the violations or the conflict, which cause that outcome and so
        are DECISIVE. With two solutions, they are the cells that differ, which break no rule and so are only INVOLVED.
        A unique solution has no highlighted cells.
        """
        highlighted_cells = self.solution.boards[0].highlighted_cells
        highlight = CellHighlight.INVOLVED if self.solution.grids else CellHighlight.DECISIVE

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            return highlight if (row_index, column_index) in highlighted_cells else CellHighlight.UNINVOLVED

        return Explanation(answer_index, self._details, get_highlight, [])


def _format_nonzero_counts(counts_by_noun: dict[str, int]) -> str:
    """Join the nonzero counts into a phrase such as "2 clues and 1 given height"."""
    return format_list([format_count(count, noun) for noun, count in counts_by_noun.items() if count])
