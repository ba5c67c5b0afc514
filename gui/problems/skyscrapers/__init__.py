"""The page specification and cell delegate of the Skyscrapers problem."""

from typing import override

from PySide6.QtGui import QColor

import resources
from engine.domain.problem import Problem
from engine.problems.skyscrapers import HEIGHTS_QUESTION
from engine.problems.skyscrapers.clue_grid import build_clue_grid, parse_latin_square
from engine.problems.skyscrapers.puzzle import VALID_SIZES
from engine.table.data import TableData
from gui.common.grid_view import ALIGN_CENTER
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.page_spec import PageSpec, TableConversion
from gui.problems.skyscrapers.new_puzzle import NewPuzzleController
from gui.problems.skyscrapers.printing import create_printouts
from gui.results.chart_actions import ChartActions
from gui.results.panel import ExplanationPanel
from gui.table.delegate import TINT_COUNT, CellDelegate


class ClueGridDelegate(CellDelegate):
    """Paints a grid with its border of clues."""

    alignment = ALIGN_CENTER
    blank_text = ""
    can_have_only_names = False

    @override
    def get_background(self, row: int, column: int, text: str) -> QColor:
        """Return gray for a corner, a tint for a clue, and the untinted background for an inner cell."""
        row_count, column_count = self.table.shape
        is_clue_row = row in (0, row_count - 1)
        is_clue_column = column in (0, column_count - 1)
        if is_clue_row and is_clue_column:
            return QColor(self.colors.border)
        return self.tints[TINT_COUNT // 2 if is_clue_row or is_clue_column else 0]


def _create_board_panel(document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> ExplanationPanel:
    from gui.problems.skyscrapers.panel import SkyscrapersPanel

    return SkyscrapersPanel(document, jobs, chart_actions)


def _suggest_trees_conversion(problem: Problem, table: TableData) -> TableConversion | None:
    """Suggest puzzles made from a Visible trees `table` if it is a Latin square, or return None."""
    grid = parse_latin_square(table.cells) if problem.key == "trees" else None
    if grid is None:
        return None
    return TableConversion(
        "Each row and column holds every height once, so its counts are the clues of a Skyscrapers puzzle.",
        {
            "Send the counts to Skyscrapers": build_clue_grid(grid, include_heights=False),
            "Send them with the heights": build_clue_grid(grid, include_heights=True),
        },
    )


PAGE_SPEC = PageSpec(
    description=(
        "The logic puzzle, with clues around a grid. Bring one or make a new one, then play it, "
        "print it or see its solution."
    ),
    shape_description="A ring of clues around a grid, with four blank corners",
    about_path=resources.ABOUT_DIRECTORY / "skyscrapers.md",
    example_path=resources.EXAMPLES_DIRECTORY / "skyscrapers.csv",
    delegate_class=ClueGridDelegate,
    panel_factories={HEIGHTS_QUESTION: _create_board_panel},
    blank_shapes={f"{size} × {size}": (size + 2, size + 2) for size in VALID_SIZES},
    can_grow=False,  # Growing would leave the clues inside the table.
    paste_replaces_table=True,
    has_answer_list=False,
    create_puzzle_source=NewPuzzleController,
    create_printouts=create_printouts,
    suggest_conversion=_suggest_trees_conversion,
)
