"""Compute which trees are visible from each side of the grid, with a running maximum in each direction: O(R·C).

A `side` is an index into SIDES. A line is a row or a column, viewed from one side. A `tree_index` counts the cells of
a line from the viewer.
"""

from collections.abc import Iterator
from typing import override

import numpy as np

from engine.domain.solution import ResultColumn, ScaledMatrix, Solution, compute_name_ranks
from engine.table.cells import Array, compute_max_abs, select_integer_dtype
from engine.table.data import COLUMNS, ROWS
from engine.utils.parallel import run_in_parallel
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices, scale_progress
from engine.utils.text import truncate_name

# The contest asks only for the first two. The opposite of side s is side (s + 2) % 4.
SIDES = ("north", "west", "south", "east")
NORTH = SIDES.index("north")
WEST = SIDES.index("west")


def get_line_axis(side: int) -> int:
    """Return COLUMNS for north and south, whose lines are columns, and ROWS for west and east."""
    return COLUMNS if side % 2 == 0 else ROWS


def get_sight_lines(side: int, grid: Array) -> Array:
    """Return a view of `grid` in which each row is one line as seen from `side`, nearest tree first."""
    lines = grid.T if side % 2 == 0 else grid
    return lines[:, ::-1] if side >= 2 else lines


def compute_visibility(
    heights: Array, blank_mask: Array | None, progress: ProgressCallback = ignore_progress
) -> tuple[Array, list[Array]]:
    """Return a grid of bit masks, and for each side the number of visible trees in each line.

    Bit s of a mask is set if the tree is visible from side s. Cells in `blank_mask` have no tree.
    """
    ground_height = int(heights.min()) - 1
    # Heights are only compared, so the dtype need only hold them and `ground_height`.
    heights = heights.astype(select_integer_dtype(compute_max_abs(heights) + 1), copy=blank_mask is not None)
    if blank_mask is not None:
        heights[blank_mask] = ground_height
    visibility_masks = np.zeros(heights.shape, np.uint8)
    visible_counts = []
    for side in range(len(SIDES)):
        # Flip instead of transposing, so that rows stay contiguous in memory for every side.
        scan_axis = side % 2
        flip = (slice(None),) * scan_axis + (slice(None, None, -1 if side >= 2 else 1),)
        scan_lines = _scan_rows if scan_axis else _scan_columns
        side_progress = scale_progress(progress, side / 4, (side + 1) / 4)
        is_visible = scan_lines(heights[flip], ground_height, side_progress)[flip]
        visible_counts.append(is_visible.sum(axis=scan_axis, dtype=np.int32))  # bounded by the table's cell limit
        visibility_masks |= is_visible.view(np.uint8) * np.uint8(1 << side)
    return visibility_masks, visible_counts


def _scan_rows(heights: Array, ground_height: int, progress: ProgressCallback) -> Array:
    """Return a boolean mask of the trees that are visible from the left."""
    is_visible = np.empty(heights.shape, bool)

    def scan_block(rows: slice) -> None:
        running_max = np.maximum.accumulate(heights[rows], axis=1)
        is_visible[rows, 0] = running_max[:, 0] > ground_height
        np.greater(running_max[:, 1:], running_max[:, :-1], out=is_visible[rows, 1:])

    blocks = list(iter_slices(len(heights), (1 << 17) // heights.shape[1]))
    run_in_parallel(blocks, scan_block, 5 * heights.size, progress)
    return is_visible


def _scan_columns(heights: Array, ground_height: int, progress: ProgressCallback) -> Array:
    """Return a boolean mask of the trees that are visible from the top."""
    row_count, column_count = heights.shape
    if column_count < 128:
        return _scan_rows(heights.T, ground_height, progress).T
    is_visible = np.empty(heights.shape, bool)
    running_max = np.full(column_count, ground_height, heights.dtype)
    for row_index in range(row_count):
        progress(row_index / row_count)
        np.greater(heights[row_index], running_max, out=is_visible[row_index])
        np.maximum(heights[row_index], running_max, out=running_max)
    return is_visible


class TreesSolution(Solution):
    """The number of visible trees for each side and line.

    Answers are ordered by side and then by line, so those that the contest asks for come first.
    """

    def __init__(self, matrix: ScaledMatrix, progress: ProgressCallback) -> None:
        super().__init__(matrix, 2 * (matrix.row_count + matrix.column_count))
        self.listed_count = matrix.row_count + matrix.column_count
        self.visibility_masks, self.visible_counts = compute_visibility(matrix.values, matrix.blank_mask, progress)
        self._all_counts = np.concatenate(self.visible_counts)

    def get_side_and_line(self, answer_index: int) -> tuple[int, int]:
        """Return the (side, line index) of an answer."""
        side = 0
        line_index = answer_index
        while line_index >= len(self.visible_counts[side]):
            line_index -= len(self.visible_counts[side])
            side += 1
        return side, line_index

    def get_answer_index(self, side: int, line_index: int) -> int:
        """Return the index of the answer for a line. This is the inverse of `get_side_and_line`."""
        return sum(map(len, self.visible_counts[:side])) + line_index

    def get_cell_position(self, side: int, line_index: int, tree_index: int) -> tuple[int, int]:
        """Return the (row, column) of the cell of a line that is `tree_index` steps from the viewer."""
        is_column = get_line_axis(side) == COLUMNS
        offset = tree_index
        if side >= 2:
            line_length = self.matrix.row_count if is_column else self.matrix.column_count
            offset = line_length - 1 - tree_index
        return (offset, line_index) if is_column else (line_index, offset)

    def count_visible_from_any_side(self) -> int:
        """Return the number of trees that are visible from at least one side."""
        return int(np.count_nonzero(self.visibility_masks))

    def get_line_name(self, answer_index: int) -> str:
        """Return the name of an answer's row or column, as it appears in exports."""
        side, line_index = self.get_side_and_line(answer_index)
        return self.matrix.schema.get_export_name(self.matrix.table, get_line_axis(side), line_index)

    def describe_line(self, answer_index: int) -> str:
        """Return the name of an answer's line for use in a sentence. An explicit name is quoted after its noun."""
        side, line_index = self.get_side_and_line(answer_index)
        axis = get_line_axis(side)
        name = truncate_name(self.get_line_name(answer_index))
        if self.matrix.table.get_explicit_name(axis, line_index):
            return f"{self.matrix.schema.nouns[axis]} “{name}”"
        return name

    @override
    def build_columns(self) -> list[ResultColumn]:
        def compute_line_sort_keys() -> Array:
            column_ranks = compute_name_ranks(self.matrix.table, COLUMNS)
            row_ranks = compute_name_ranks(self.matrix.table, ROWS) + self.matrix.column_count
            return np.concatenate([column_ranks, row_ranks] * 2)

        def get_side_name(answer_index: int) -> str:
            return SIDES[self.get_side_and_line(answer_index)[0]]

        def compute_side_sort_keys() -> Array:
            alphabetical_ranks = np.argsort(np.argsort(SIDES))
            return np.repeat(alphabetical_ranks, list(map(len, self.visible_counts)))

        return [
            ResultColumn("Line", self.get_line_name, compute_line_sort_keys, is_numeric=False),
            ResultColumn("Seen from", get_side_name, compute_side_sort_keys, is_numeric=False),
            ResultColumn("Visible trees", self._all_counts.item, lambda: self._all_counts),
        ]

    @override
    def build_view_columns(self) -> list[ResultColumn]:
        """Add the count from the opposite side, so that the view needs only one row for each line."""
        opposite_counts = np.roll(self._all_counts, self.listed_count)
        description = "The trees visible from the south of a column, or from the east of a row."
        return [
            *self.build_columns(),
            ResultColumn("From far end", opposite_counts.item, lambda: opposite_counts, description=description),
        ]

    @override
    def build_contest_output(self) -> list[Array]:
        return [self.visible_counts[NORTH][np.newaxis, :], self.visible_counts[WEST][:, np.newaxis]]

    @override
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        fields: dict[str, object] = {
            side_name: map(int, counts) for side_name, counts in zip(SIDES, self.visible_counts, strict=True)
        }
        fields["visible_from_any_side"] = self.count_visible_from_any_side()
        fields["row_names"] = map(self.matrix.get_row_name, range(self.matrix.row_count))
        fields["column_names"] = map(self.matrix.get_column_name, range(self.matrix.column_count))
        return fields

    @override
    def describe_subject(self, answer_index: int) -> str:
        side, line_index = self.get_side_and_line(answer_index)
        return f"{self.matrix.schema.nouns[get_line_axis(side)]} {line_index + 1} from the {SIDES[side]}"

    @override
    def describe_settings(self) -> str:
        return "A tree is visible if it is taller than every tree in front of it." + self.matrix.describe_blanks()
