"""The Skyscrapers board: its painter, a read-only chart, and an interactive chart with a cell cursor."""

import math
from typing import NamedTuple, override

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPen, QPolygonF, QTransform

from engine.problems.skyscrapers.explanation import SkyscrapersExplainer
from engine.problems.skyscrapers.game import GameState
from engine.problems.skyscrapers.puzzle import EMPTY_HEIGHT, CellPosition
from engine.problems.skyscrapers.solution import ResultBoard, SkyscrapersSolution
from gui.charts.chart import Chart
from gui.charts.items import LegendItem, LegendSymbol, PixelSpaceItem
from gui.common.theme import ThemeColors, blend_colors

INWARD_DIRECTIONS = {"north": QPointF(0, 1), "south": QPointF(0, -1), "west": QPointF(1, 0), "east": QPointF(-1, 0)}
PENCIL_MARKS_PER_ROW = 3  # within one cell
BOARD_GAP = 0.4  # between two boards, in cells
TITLE_HEIGHT = 0.5  # in cells
ROW_LABEL_WIDTH = 0.8  # in cells, to the left of a single board
COLUMN_LABEL_HEIGHT = 0.3  # in cells, above a single board
ARROW_KEY_OFFSETS: dict[int, CellPosition] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}
CLEAR_KEYS = Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_Space
COMMAND_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class PlayState(NamedTuple):
    """The player's entries, and the cells to highlight on the board."""

    game_state: GameState
    violation_cells: frozenset[CellPosition] = frozenset()  # cells that violate a rule
    wrong_cells: frozenset[CellPosition] = frozenset()  # entries that Check found to be wrong
    hint_cells: frozenset[CellPosition] = frozenset()  # the line or cell that a hint refers to


class BoardPainter:
    """Paints one board, including its clues, into the pixel rectangle `board_rect`."""

    def __init__(
        self, painter: QPainter, board_rect: QRectF, colors: ThemeColors, solution: SkyscrapersSolution
    ) -> None:
        self.painter = painter
        self.board_rect = board_rect
        self.colors = colors
        self.puzzle = solution.puzzle
        self.cell_size = board_rect.width() / solution.matrix.row_count
        self._is_solvable = bool(solution.grids)

    @staticmethod
    def draw_centered_text(painter: QPainter, rect: QRectF, text: str) -> None:
        """Draw `text` centered in `rect`, without clipping."""
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    def paint_board(self, board: ResultBoard, play_state: PlayState | None = None) -> None:
        """Paint the cells, clues and highlights of `board`, and the annotations of `play_state` if given."""
        colors = self.colors
        givens = self.puzzle.givens
        highlight_color = colors.orange if self._is_solvable and not play_state else colors.red
        hint_cells = play_state.hint_cells if play_state else frozenset()
        for cell in self.puzzle.list_cells():
            # A cell with a given height is filled; other cells are only outlined.
            background = blend_colors(colors.card, colors.gray, 0.3 if cell in givens else 0)
            if cell in board.highlighted_cells:
                background = blend_colors(background.name(), highlight_color, 0.16)
            elif cell in hint_cells:
                background = blend_colors(background.name(), colors.orange, 0.14)
            self._draw_cell_frame(
                cell, background, "" if cell in givens else blend_colors(colors.card, colors.gray, 0.7).name(), width=1
            )
            if cell in board.values:
                self._draw_building(cell, board.values[cell])
            elif cell in givens:  # a given height that is not part of the conflict
                self._draw_text(self._get_cell_rect(cell), str(givens[cell]), colors.gray)
        for clue in self.puzzle.get_sight_lines():
            if clue not in givens:
                continue
            if clue in board.highlighted_cells:
                self._draw_clue(clue, colors.red)
            else:
                self._draw_clue(clue, colors.text if clue in board.values else colors.gray)
        for position in board.highlighted_cells:
            self._draw_cell_frame(position, outline=highlight_color)
        if play_state:
            self._draw_play_state(play_state)

    def paint_cursor(self, cell: CellPosition, has_focus: bool) -> None:
        """Paint the cursor inside the outline of `cell`, so that it covers no highlight."""
        color = self.colors.blue if has_focus else blend_colors(self.colors.card, self.colors.blue, 0.45).name()
        self._draw_outline(self._get_cell_rect(cell).adjusted(2, 2, -2, -2), QPen(QColor(color), 3 if has_focus else 2))

    def _draw_play_state(self, play_state: PlayState) -> None:
        """Draw the pencil marks, rule violations, wrong entries and hint outline."""
        colors = self.colors
        for cell, pencil_marks in play_state.game_state.pencil_marks.items():
            self._draw_pencil_marks(cell, pencil_marks)
        for position in play_state.violation_cells:
            rect = self._get_cell_rect(position)
            marker_size = rect.width() * 0.3
            marker_rect = QRectF(rect.left() + rect.width() * 0.7, rect.top(), marker_size, marker_size)
            self._draw_text(marker_rect, "!", colors.red, 0.24)
        self.painter.setPen(QPen(QColor(colors.red), 2))
        for cell in play_state.wrong_cells:
            rect = self._get_cell_rect(cell).adjusted(4, 4, -4, -4)
            self.painter.drawLine(rect.bottomLeft(), rect.topRight())
        if play_state.hint_cells:
            hint_rect = self._get_cell_rect(min(play_state.hint_cells)).united(
                self._get_cell_rect(max(play_state.hint_cells))
            )
            self._draw_outline(hint_rect.adjusted(-1, -1, 1, 1), QPen(QColor(colors.orange), 2, Qt.PenStyle.DashLine))

    def _draw_pencil_marks(self, cell: CellPosition, pencil_marks: frozenset[int]) -> None:
        """Draw each height in `pencil_marks` at a fixed position in `cell`, in telephone keypad order."""
        rect = self._get_cell_rect(cell).adjusted(3, 3, -3, -3)
        mark_size = rect.width() / PENCIL_MARKS_PER_ROW
        for height in pencil_marks:
            row, column = divmod(self.puzzle.get_allowed_heights().index(height), PENCIL_MARKS_PER_ROW)
            mark_rect = QRectF(rect.left() + column * mark_size, rect.top() + row * mark_size, mark_size, mark_size)
            self._draw_text(mark_rect, str(height), self.colors.muted, 0.22)

    def _draw_outline(self, rect: QRectF, pen: QPen) -> None:
        self.painter.setPen(pen)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(rect, self.cell_size * 0.08, self.cell_size * 0.08)

    def _get_cell_rect(self, position: CellPosition) -> QRectF:
        """Return the pixel rectangle of `position`, inset to leave a gap between cells."""
        top_left = self.board_rect.topLeft() + QPointF(position[1], position[0]) * self.cell_size
        inset = max(1, self.cell_size * 0.035)
        return QRectF(top_left.x(), top_left.y(), self.cell_size, self.cell_size).adjusted(inset, inset, -inset, -inset)

    def _draw_cell_frame(
        self, position: CellPosition, fill: QColor | None = None, outline: str = "", width: int = 2
    ) -> None:
        self.painter.setPen(QPen(QColor(outline), width) if outline else QPen(Qt.PenStyle.NoPen))
        self.painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
        self.painter.drawRoundedRect(self._get_cell_rect(position), self.cell_size * 0.08, self.cell_size * 0.08)

    def _draw_text(self, rect: QRectF, text: str, color: str, size_fraction: float = 0.38, bold: bool = False) -> None:
        """Draw centered `text` with a font size of `size_fraction` times the cell size."""
        font = self.painter.font()
        font.setPixelSize(max(9, round(self.cell_size * size_fraction)))
        font.setBold(bold)
        self.painter.setFont(font)
        self.painter.setPen(color)
        self.draw_centered_text(self.painter, rect, text)

    def _draw_polygon(self, points: list[QPointF], fill: QColor) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(fill)
        self.painter.drawPolygon(QPolygonF(points))

    def _draw_clue(self, position: CellPosition, color: str) -> None:
        """Draw the clue at `position`, with an arrow that points into the grid."""
        rect = self._get_cell_rect(position)
        inward = INWARD_DIRECTIONS[self.puzzle.get_side(position)] * self.cell_size
        self._draw_text(rect.translated(inward * -0.05), str(self.puzzle.givens[position]), color, bold=True)
        arrow_base = rect.center() + inward * 0.27
        half_base = inward.transposed() * 0.09
        self._draw_polygon(
            [arrow_base + half_base, arrow_base - half_base, arrow_base + inward * 0.11],
            blend_colors(self.colors.card, color, 0.5),
        )

    def _draw_building(self, cell: CellPosition, height: int) -> None:
        """Draw a building with `height` floors in `cell`, and the height as a number beside it."""
        colors = self.colors
        rect = self._get_cell_rect(cell)
        is_given = cell in self.puzzle.givens
        if height == EMPTY_HEIGHT:
            self._draw_text(rect, "0", colors.text if is_given else colors.blue, bold=is_given)
            return
        cell_width = rect.width()
        hue = colors.gray if is_given else colors.blue
        floor_height = cell_width * 0.7 / self.puzzle.max_height
        depth = QPointF(cell_width * 0.1, -cell_width * 0.08)
        base_y = rect.bottom() - cell_width * 0.1
        front = QRectF(
            rect.left() + cell_width * 0.1, base_y - floor_height * height, cell_width * 0.3, floor_height * height
        )
        top_left = front.topLeft()
        top_right = front.topRight()
        bottom_right = front.bottomRight()
        self._draw_polygon([top_left, top_right, bottom_right, front.bottomLeft()], QColor(hue))
        self._draw_polygon(
            [top_left, top_left + depth, top_right + depth, top_right], blend_colors(hue, "#ffffff", 0.5)
        )
        self._draw_polygon(
            [top_right, top_right + depth, bottom_right + depth, bottom_right], blend_colors(hue, "#000000", 0.3)
        )
        for floor_index in range(height if floor_height >= 4 else 0):
            for x_fraction in (0.2, 0.57):
                corner = top_left + QPointF(front.width() * x_fraction, floor_height * (floor_index + 0.3))
                window_rect = QRectF(
                    corner.x(), corner.y(), front.width() * 0.23, min(floor_height * 0.4, cell_width * 0.08)
                )
                self.painter.fillRect(window_rect, blend_colors(hue, colors.card, 0.8))
        self._draw_text(
            rect.adjusted(cell_width * 0.5, 0, 0, 0),
            str(height),
            colors.text if is_given else colors.blue,
            bold=is_given,
        )


class BoardViewData(NamedTuple):
    """The solution to display, and the game in progress, if any."""

    explainer: SkyscrapersExplainer
    play_state: PlayState | None = None  # None displays the solution

    def get_boards(self) -> list[ResultBoard]:
        """Return the player's board during a game, and the solution's boards otherwise."""
        if self.play_state:
            return [ResultBoard("", self.play_state.game_state.board.givens, self.play_state.violation_cells)]
        return self.explainer.solution.boards


class BoardView(Chart[BoardViewData]):
    """A read-only chart of one or two boards, in which a cell is one data unit wide."""

    title = "The grid"
    export_size = 760, 520

    def __init__(self, colors: ThemeColors | None = None) -> None:
        super().__init__(colors)
        self.plot.hideAxis("left")
        self.plot.hideAxis("bottom")
        self.plot.invertY()
        self.plot.setAspectLocked()

    @override
    def draw_plot(self, data: BoardViewData) -> list[LegendItem]:
        colors = self.colors
        solution = data.explainer.solution
        board_size = solution.matrix.row_count
        board_count = len(data.get_boards())
        self.plot.addItem(_BoardsItem(self, data), ignoreBounds=True)
        left = 0 if board_count > 1 else ROW_LABEL_WIDTH
        top = TITLE_HEIGHT if board_count > 1 else COLUMN_LABEL_HEIGHT
        self.plot.setRange(
            xRange=(-left, board_count * (board_size + BOARD_GAP) - BOARD_GAP), yRange=(-top, board_size), padding=0.01
        )
        given_item = LegendItem(LegendSymbol.BOX, "given", blend_colors(colors.card, colors.gray, 0.8).name())
        if data.play_state:  # The legend is constant during a game, because an extra line would shift the board.
            return [
                given_item,
                LegendItem(LegendSymbol.HOLLOW, "yours", colors.blue),
                LegendItem(LegendSymbol.HOLLOW, "! breaks a rule", colors.red),
            ]
        cells = [
            cell for cell in solution.puzzle.list_cells() if any(cell in board.values for board in data.get_boards())
        ]
        candidates = (
            (given_item, set(cells) & set(solution.puzzle.givens)),
            (LegendItem(LegendSymbol.HOLLOW, "found", colors.blue), set(cells) - set(solution.puzzle.givens)),
            (LegendItem(LegendSymbol.HOLLOW, "the two grids differ", colors.orange), solution.differing_cells),
            (
                LegendItem(
                    LegendSymbol.HOLLOW, "breaks a rule" if solution.violation_messages else "in conflict", colors.red
                ),
                solution.conflict,
            ),
        )
        return [item for item, item_cells in candidates if item_cells]

    @override
    def get_caption(self) -> str:
        return self.data.explainer.headline if self.data else ""

    def _get_cell_at(self, data: BoardViewData, x: float, y: float) -> tuple[ResultBoard, CellPosition]:
        """Return the board nearest to the data coordinates (x, y), and the cell position on that board."""
        boards = data.get_boards()
        board_stride = data.explainer.solution.matrix.row_count + BOARD_GAP
        board_index = max(0, min(len(boards) - 1, math.floor(x / board_stride)))
        return boards[board_index], (math.floor(y), math.floor(x - board_index * board_stride))

    @override
    def get_tooltip(self, x: float, y: float) -> str:
        if self.data is None:
            return ""
        board, position = self._get_cell_at(self.data, x, y)
        return self.data.explainer.describe_cell(board.values, position)

    def paint_overlay(self, painter: BoardPainter) -> None:
        """Paint screen-only decorations over a board. The default paints nothing."""


class _BoardsItem(PixelSpaceItem):
    """The plot item that paints the boards, with their titles or their row and column labels."""

    def __init__(self, board_view: BoardView, view_data: BoardViewData) -> None:
        super().__init__()
        self._paint_overlay = board_view.paint_overlay
        self._view_data = view_data
        self._colors = board_view.colors
        self._font = board_view.font()

    @override
    def paint_in_pixels(self, painter: QPainter, to_pixels: QTransform) -> None:
        solution = self._view_data.explainer.solution
        boards = self._view_data.get_boards()
        board_size = solution.matrix.row_count
        for board_index, board in enumerate(boards):
            painter.setFont(self._font)
            left = board_index * (board_size + BOARD_GAP)
            painter.setPen(self._colors.muted)
            if len(boards) > 1:
                BoardPainter.draw_centered_text(
                    painter, to_pixels.mapRect(QRectF(left, -TITLE_HEIGHT, board_size, TITLE_HEIGHT)), board.title
                )
            else:
                _draw_axis_labels(painter, to_pixels, solution.puzzle.size)
            board_rect = to_pixels.mapRect(QRectF(left, 0, board_size, board_size))
            board_painter = BoardPainter(painter, board_rect, self._colors, solution)
            board_painter.paint_board(board, self._view_data.play_state)
            self._paint_overlay(board_painter)


def _draw_axis_labels(painter: QPainter, to_pixels: QTransform, size: int) -> None:
    """Draw the row and column numbers that hints and messages refer to.

    Each number has a prefix, because a bare number would look like a clue.
    """
    has_space = painter.fontMetrics().horizontalAdvance(f"row {size}") <= to_pixels.m11() * ROW_LABEL_WIDTH
    row_prefix, column_prefix = ("row ", "col ") if has_space else ("r", "c")
    for number in range(1, size + 1):
        row_label_rect = QRectF(-ROW_LABEL_WIDTH, number, ROW_LABEL_WIDTH, 1)
        column_label_rect = QRectF(number, -COLUMN_LABEL_HEIGHT, 1, COLUMN_LABEL_HEIGHT)
        BoardPainter.draw_centered_text(painter, to_pixels.mapRect(row_label_rect), f"{row_prefix}{number}")
        BoardPainter.draw_centered_text(painter, to_pixels.mapRect(column_label_rect), f"{column_prefix}{number}")


class InteractiveBoardView(BoardView):
    """A board with a cell cursor, which translates key presses into signals."""

    key_pressed = Signal()
    height_typed = Signal(int)
    clear_requested = Signal()
    letter_typed = Signal(str)  # in lower case

    def __init__(self, colors: ThemeColors | None = None) -> None:
        super().__init__(colors)
        self.cursor_cell: CellPosition = 1, 1
        self._is_on_screen = colors is None  # Only an export copy has fixed colors.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def play_state(self) -> PlayState | None:
        """Return the displayed game state, or None if the solution is displayed."""
        return self.data.play_state if self.data else None

    def move_cursor(self, cell: CellPosition) -> None:
        """Move the cursor to `cell`, clamped to the inner grid."""
        if self.play_state:
            row, column = (max(1, min(self.play_state.game_state.puzzle.size, coordinate)) for coordinate in cell)
            self.cursor_cell = row, column
            self.setAccessibleDescription(self._describe_cursor_cell(self.play_state))
            self.canvas.viewport().update()

    @override
    def redraw_plot(self) -> None:
        super().redraw_plot()
        self.move_cursor(self.cursor_cell)

    def _describe_cursor_cell(self, play_state: PlayState) -> str:
        """Return the accessible description of the cell under the cursor."""
        game_state = play_state.game_state
        cell = self.cursor_cell
        puzzle = game_state.puzzle
        content = "open"
        if cell in puzzle.givens:
            content = f"given {puzzle.givens[cell]}"
        elif cell in game_state.entered_heights:
            content = f"your {game_state.entered_heights[cell]}"
        elif cell in game_state.pencil_marks:
            content = f"pencil marks {' '.join(map(str, sorted(game_state.pencil_marks[cell])))}"
        if cell in play_state.violation_cells:
            content += ", breaks a rule"
        if cell in play_state.wrong_cells:
            content += ", found wrong by Check"
        clues = [clue for clue, cells in puzzle.get_sight_lines().items() if cell in cells and clue in puzzle.givens]
        clue_text = ", ".join(f"{puzzle.get_side(clue)} {puzzle.givens[clue]}" for clue in clues) or "none"
        return f"Row {cell[0]}, column {cell[1]}: {content}. Clues: {clue_text}."

    @override
    def paint_overlay(self, painter: BoardPainter) -> None:
        if self.play_state and self._is_on_screen:
            painter.paint_cursor(self.cursor_cell, self.hasFocus())

    @override
    def on_clicked(self, x: float, y: float) -> None:
        self.setFocus()
        position = math.floor(y), math.floor(x)
        if self.play_state and position in self.play_state.game_state.puzzle.list_cells():
            self.move_cursor(position)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        text = event.text()
        if not self.play_state or event.modifiers() & COMMAND_MODIFIERS:
            event.ignore()
            return
        self.key_pressed.emit()
        if key in ARROW_KEY_OFFSETS:
            row_offset, column_offset = ARROW_KEY_OFFSETS[key]
            self.move_cursor((self.cursor_cell[0] + row_offset, self.cursor_cell[1] + column_offset))
        elif key in CLEAR_KEYS:
            self.clear_requested.emit()
        elif text.isdecimal():
            self.height_typed.emit(int(text))
        elif text.isalpha():
            self.letter_typed.emit(text.lower())
        else:
            event.ignore()

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        self.canvas.viewport().update()

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.canvas.viewport().update()
