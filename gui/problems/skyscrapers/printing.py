"""Black-and-white page layouts of a puzzle and its solutions. Lengths are in tenths of a point."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSizeF

from engine.domain.result import SolveResult
from engine.problems.skyscrapers.origin import describe_origin
from engine.problems.skyscrapers.puzzle import CellPosition, Givens, Puzzle, get_heights_by_position
from engine.problems.skyscrapers.solution import SkyscrapersSolution
from engine.utils.progress import ProgressCallback
from gui.printing.canvas import DrawCommand, PagedCanvas, PrintFont, Printout

FOREGROUND_COLOR = "#000000"
GIVEN_CELL_COLOR = "#e8e8e8"
TITLE_FONT_SIZE = 260
RULES_FONT_SIZE = 115
ORIGIN_FONT_SIZE = 85
SECTION_GAP = 120  # between the sections of a page
MAX_CELL_SIZE = 900  # about 32 mm
FRAME_WIDTH = 22
GRID_LINE_WIDTH = 7
DIGIT_SIZE_FRACTION = 0.52  # of the cell size
CLUE_RULES = (
    "A number outside the grid says how many buildings you see from there.",
    "A taller building hides the shorter ones behind it.",
)


def create_printouts(result: SolveResult) -> dict[str, Printout]:
    """Return the printouts of `result` by label: the puzzle alone and, if it is solvable, with its solutions."""
    solution = result.solution
    assert isinstance(solution, SkyscrapersSolution)
    lay_out = partial(
        _lay_out_pages, solution.puzzle, [solution.describe_settings(), *CLUE_RULES], describe_origin(result.table)
    )
    printouts: dict[str, Printout] = {"Puzzle alone": partial(lay_out, [])}
    solutions = list(map(get_heights_by_position, solution.grids))
    if len(solutions) == 1:
        printouts["Puzzle, then its solution"] = partial(lay_out, [("Solution", solutions[0])])
    elif solutions:
        titles = "One solution", "Another solution"
        printouts["Puzzle, then two solutions"] = partial(lay_out, list(zip(titles, solutions, strict=True)))
    return printouts


def _lay_out_pages(
    puzzle: Puzzle,
    rules: Sequence[str],
    origin: str,
    solutions: Sequence[tuple[str, Givens]],
    page_size: QSizeF,
    progress: ProgressCallback,
) -> list[list[DrawCommand]]:
    """Return a page for the puzzle, followed by one for each (title, heights) pair in `solutions`."""
    pages = [_lay_out_page(page_size, "Skyscrapers", rules, origin, puzzle, {})]
    return pages + [_lay_out_page(page_size, title, [], origin, puzzle, heights) for title, heights in solutions]


def _lay_out_page(
    page_size: QSizeF, title: str, rules: Sequence[str], origin: str, puzzle: Puzzle, solution_heights: Givens
) -> list[DrawCommand]:
    """Return the draw commands of one page. `solution_heights` is empty for the unsolved puzzle."""
    canvas = PagedCanvas(page_size)
    _draw_centered_text(canvas, [title], PrintFont(TITLE_FONT_SIZE, FOREGROUND_COLOR, bold=True))
    _draw_centered_text(canvas, rules, PrintFont(RULES_FONT_SIZE, FOREGROUND_COLOR))
    footer_font = PrintFont(ORIGIN_FONT_SIZE, FOREGROUND_COLOR)
    footer_y = canvas.height - footer_font.line_height
    canvas.draw_text((canvas.width - footer_font.measure_width(origin)) / 2, footer_y, origin, footer_font)
    _draw_board(canvas, footer_y - SECTION_GAP - canvas.y, puzzle, solution_heights)
    return canvas.pages[0]


def _draw_centered_text(canvas: PagedCanvas, sentences: Sequence[str], font: PrintFont) -> None:
    """Draw `sentences` wrapped and centered, and advance `canvas.y` past them and a section gap."""
    for sentence in sentences:
        for line in font.wrap_text(sentence, canvas.width):
            canvas.draw_text((canvas.width - font.measure_width(line)) / 2, canvas.y, line, font)
            canvas.y += font.line_height
    canvas.y += SECTION_GAP


def _draw_board(canvas: PagedCanvas, available_height: float, puzzle: Puzzle, solution_heights: Givens) -> None:
    """Draw the grid and its clues below `canvas.y`, as large as `available_height` and MAX_CELL_SIZE allow."""
    cells_per_side = puzzle.size + 2
    cell_size = min(MAX_CELL_SIZE, canvas.width / cells_per_side, available_height / cells_per_side)
    left = (canvas.width - cells_per_side * cell_size) / 2
    top = canvas.y + (available_height - cells_per_side * cell_size) / 3

    def get_top_left(position: CellPosition) -> tuple[float, float]:
        return left + position[1] * cell_size, top + position[0] * cell_size

    given_font = PrintFont(DIGIT_SIZE_FRACTION * cell_size, FOREGROUND_COLOR, bold=True)
    solution_font = PrintFont(DIGIT_SIZE_FRACTION * cell_size, FOREGROUND_COLOR)
    for position, value in sorted({**solution_heights, **puzzle.givens}.items()):
        x, y = get_top_left(position)
        font = given_font if position in puzzle.givens else solution_font
        if solution_heights and position in puzzle.givens and not puzzle.get_side(position):
            canvas.fill_rect(x, y, cell_size, cell_size, GIVEN_CELL_COLOR)
        canvas.draw_text(
            x + (cell_size - font.measure_width(str(value))) / 2,
            y + (cell_size - font.line_height) / 2,
            str(value),
            font,
        )
    x, y = get_top_left((1, 1))
    for line_index in range(puzzle.size + 1):
        thickness = FRAME_WIDTH if line_index in (0, puzzle.size) else GRID_LINE_WIDTH
        offset = line_index * cell_size - thickness / 2
        length = puzzle.size * cell_size + FRAME_WIDTH
        canvas.fill_rect(x + offset, y - FRAME_WIDTH / 2, thickness, length, FOREGROUND_COLOR)
        canvas.fill_rect(x - FRAME_WIDTH / 2, y + offset, length, thickness, FOREGROUND_COLOR)
