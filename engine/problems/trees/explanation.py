"""Explain the visible-tree counts in text, and prepare the data for the bar chart and the zoomable height map."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, override

import numpy as np

from engine.domain.explanation import VISIBLE_ROW_COUNT, CellHighlight, Explainer, Explanation, ReportAnswers
from engine.domain.solution import ResultColumn
from engine.problems.trees.solution import NORTH, SIDES, WEST, TreesSolution, get_line_axis, get_sight_lines
from engine.table.cells import Array, select_integer_dtype
from engine.utils.text import format_count, format_count_of_total, format_list

MAX_BARS = 200
MAX_HEADLINE_COUNTS = 10  # for each side; this covers every line of a contest input
MAX_SENTENCE_HEIGHTS = 7
MAX_DETAILED_REPORT_LINES = 12  # a report lists the visible heights only up to this many rows and columns
MAX_COARSEST_MIPMAP_SIDE = 32
SHADE_COUNT = 100  # the height map uses shades 1 to SHADE_COUNT; shade 0 means no tree


class MipmapLevel(NamedTuple):
    """The height map at a resolution of `block_size` × `block_size` trees for each pixel."""

    block_size: int
    shades: Array  # of the tallest tree in each block
    visibility_masks: Array  # the bitwise OR of the masks in each block


@dataclass(frozen=True, eq=False)
class LineExplanation(Explanation):
    """The bar chart of one line, nearest tree first. The lists and arrays have one entry for each bar."""

    side: int
    line_index: int
    trees_per_bar: int  # above 1 in a long line, where each bar is the tallest of that many adjacent trees
    tree_indices: Array
    names: list[str]
    height_labels: list[str]  # the cells' text
    heights: Array  # NaN where there is no tree
    is_visible: Array
    aggregation_note: str


class TreesExplainer(Explainer):
    """Explains a `TreesSolution`. `prepare_chart_data` fills in `height_range` and `mipmap_levels`."""

    def __init__(self, solution: TreesSolution) -> None:
        self.solution = solution
        self.matrix = solution.matrix
        self.headline = self._format_headline()
        self.initial_answer_index = int(solution.visible_counts[NORTH][: VISIBLE_ROW_COUNT // 2].argmax())
        self.height_range = (0.0, 0.0)
        self.mipmap_levels: list[MipmapLevel] = []  # full resolution first, then halved at each level

    def _format_headline(self) -> str:
        matrix = self.matrix
        north_counts = _format_counts(self.solution.visible_counts[NORTH], "column")
        west_counts = _format_counts(self.solution.visible_counts[WEST], "row")
        text = f"Trees visible from the north: {north_counts}. From the west: {west_counts}."
        blank_count = 0 if matrix.blank_mask is None else int(np.count_nonzero(matrix.blank_mask))
        tree_count = matrix.values.size - blank_count
        if hidden_count := tree_count - self.solution.count_visible_from_any_side():
            text += f" Hidden from every side: {format_count_of_total(hidden_count, tree_count, 'tree')}."
        return text

    def _get_line_visibility(self, side: int, line_index: int) -> Array:
        """Return whether each tree of a line is visible from `side`, nearest tree first."""
        return np.asarray(get_sight_lines(side, self.solution.visibility_masks)[line_index] >> side & 1, bool)

    def _get_height_text(self, side: int, line_index: int, tree_index: int) -> str:
        return self.matrix.get_text(*self.solution.get_cell_position(side, line_index, tree_index))

    @override
    def get_reason(self, answer_index: int) -> str:
        """Describe the trees that are visible in one row or column from one side, which is one answer."""
        side, line_index = self.solution.get_side_and_line(answer_index)
        visible_indices = np.flatnonzero(self._get_line_visibility(side, line_index))
        visible_count = len(visible_indices)
        line_name = self.solution.describe_line(answer_index)
        if not visible_count:
            return f"There are no trees in {line_name}."

        get_height = partial(self._get_height_text, side, line_index)
        predicate = f"visible in {line_name} from the {SIDES[side]}"
        if visible_count == 1:
            text = f"One tree is {predicate}: the first, of height {get_height(visible_indices.item(0))}."
        elif visible_count <= MAX_SENTENCE_HEIGHTS:
            heights = format_list(list(map(get_height, visible_indices.tolist())), max_items=MAX_SENTENCE_HEIGHTS)
            text = f"{visible_count} trees are {predicate}, with heights {heights}."
        else:
            min_height = get_height(visible_indices.item(0))
            max_height = get_height(visible_indices.item(-1))
            text = f"{visible_count:,} trees are {predicate}, with heights from {min_height} up to {max_height}."
        tree_count = len(get_sight_lines(side, self.matrix.values)[line_index])
        if self.matrix.blank_mask is not None:
            tree_count -= int(get_sight_lines(side, self.matrix.blank_mask)[line_index].sum())
        if hidden_count := tree_count - visible_count:
            subject = "tree is" if hidden_count == 1 else f"{hidden_count:,} trees are"
            text += f" The other {subject} hidden behind one that is at least as tall."
        return text

    @override
    def explain_answer(self, answer_index: int) -> LineExplanation:
        """Explain one row or column as seen from one side. Its visible trees are DECISIVE, the rest INVOLVED."""
        matrix = self.matrix
        side, line_index = self.solution.get_side_and_line(answer_index)
        line_axis = get_line_axis(side)
        cross_axis = 1 - line_axis
        is_visible = self._get_line_visibility(side, line_index)
        heights = (get_sight_lines(side, matrix.values)[line_index] / 10**matrix.scale).astype(float)
        if matrix.blank_mask is not None:
            heights[get_sight_lines(side, matrix.blank_mask)[line_index]] = np.nan
        tree_indices = np.arange(len(heights))
        last_visible_indices = np.maximum.accumulate(tree_indices * is_visible)  # at or before each tree
        trees_per_bar = -(-len(heights) // MAX_BARS)
        aggregation_note = ""
        if trees_per_bar > 1:
            tree_indices = _select_bar_trees(heights, is_visible, last_visible_indices, trees_per_bar)
            aggregation_note = f"Each bar is the tallest of {trees_per_bar:,} neighbouring trees."

        def get_highlight(row_index: int, column_index: int) -> CellHighlight:
            if (row_index, column_index)[line_axis] != line_index:
                return CellHighlight.UNINVOLVED
            if self.solution.visibility_masks[row_index, column_index] >> side & 1:
                return CellHighlight.DECISIVE
            return CellHighlight.INVOLVED

        get_position = partial(self.solution.get_cell_position, side, line_index)
        positions = list(map(get_position, tree_indices.tolist()))
        cross_indices = [position[cross_axis] for position in positions]
        return LineExplanation(
            answer_index=answer_index,
            text=self.get_reason(answer_index),
            get_highlight=get_highlight,
            linked_cells=[
                ("the first tree", *get_position(int(is_visible.argmax()))),
                ("the tallest", *get_position(int(last_visible_indices[-1]))),
            ],
            side=side,
            line_index=line_index,
            trees_per_bar=trees_per_bar,
            tree_indices=tree_indices,
            names=[matrix.table.get_explicit_name(cross_axis, index) or str(index + 1) for index in cross_indices],
            height_labels=[matrix.get_text(*position) for position in positions],
            heights=heights[tree_indices],
            is_visible=is_visible[tree_indices],
            aggregation_note=aggregation_note,
        )

    @override
    def build_report_answers(self) -> list[ReportAnswers]:
        return [self._build_report_table(side) for side in (NORTH, WEST)]

    def _build_report_table(self, near_side: int) -> ReportAnswers:
        """Return a table with one row for each line, and its counts from `near_side` and from the opposite side."""
        schema = self.matrix.schema
        table = self.matrix.table
        axis = get_line_axis(near_side)
        line_count = table.shape[axis]
        get_sort_keys = partial(np.arange, line_count)
        get_line_label = partial(schema.get_header_label, table, axis)
        columns = [ResultColumn(schema.nouns[axis].capitalize(), get_line_label, get_sort_keys, is_numeric=False)]
        for side in (near_side, near_side + 2):
            get_count = self.solution.visible_counts[side].item
            columns.append(ResultColumn(f"From the {SIDES[side]}", get_count, get_sort_keys))
            if max(table.shape) <= MAX_DETAILED_REPORT_LINES:
                format_heights = partial(self._format_visible_heights, side)
                columns.append(ResultColumn("Their heights", format_heights, get_sort_keys, is_numeric=False))
        return ReportAnswers(columns, line_count)

    def _format_visible_heights(self, side: int, line_index: int) -> str:
        visible_indices = np.flatnonzero(self._get_line_visibility(side, line_index)).tolist()
        return ", ".join(self._get_height_text(side, line_index, tree_index) for tree_index in visible_indices)

    @override
    def get_background_paragraphs(self) -> list[str]:
        return ["Each count is the number of trees that are visible from that side. North is the top of the table."]

    def describe_tree(self, side: int, row_index: int, column_index: int) -> str:
        """Describe a tree's height, the sides from which it is visible, and the tree that hides it from `side`."""
        matrix = self.matrix
        position = (row_index, column_index)
        cell_name = matrix.schema.describe_cell(matrix.table, *position)
        height = matrix.get_text(*position)
        if not height:
            return f"{cell_name}: no tree."
        mask = self.solution.visibility_masks[position]
        visible_sides = [name for index, name in enumerate(SIDES) if mask >> index & 1]
        sides_text = f"the {format_list(visible_sides)}" if visible_sides else "no side"
        text = f"{cell_name}: height {height}, visible from {sides_text}."
        if SIDES[side] in visible_sides:
            return text
        line_axis = get_line_axis(side)
        cross_axis = 1 - line_axis
        line_index = position[line_axis]
        # The mapping from a tree index to a grid index is its own inverse.
        tree_index = self.solution.get_cell_position(side, line_index, position[cross_axis])[cross_axis]
        blocker_index = int(np.flatnonzero(self._get_line_visibility(side, line_index)[:tree_index])[-1])
        blocker_position = self.solution.get_cell_position(side, line_index, blocker_index)
        blocker_name = matrix.schema.describe_cell(matrix.table, *blocker_position)
        blocker_height = matrix.get_text(*blocker_position)
        return f"{text} From the {SIDES[side]}, the tree of height {blocker_height} at {blocker_name} hides it."

    @override
    def prepare_chart_data(self) -> None:
        matrix = self.matrix
        if matrix.blank_mask is None or matrix.blank_mask.all():
            heights = matrix.values
        else:
            heights = matrix.values[~matrix.blank_mask]
        min_height = int(heights.min())
        max_height = int(heights.max())
        self.height_range = (min_height / 10**matrix.scale, max_height / 10**matrix.scale)
        levels = [MipmapLevel(1, self._compute_shades(min_height, max_height), self.solution.visibility_masks)]
        while max(levels[-1].shades.shape) > MAX_COARSEST_MIPMAP_SIDE:
            previous = levels[-1]
            shades = _downsample_grid(previous.shades, np.maximum)
            visibility_masks = _downsample_grid(previous.visibility_masks, np.bitwise_or)
            levels.append(MipmapLevel(2 * previous.block_size, shades, visibility_masks))
        self.mipmap_levels = levels

    def _compute_shades(self, min_height: int, max_height: int) -> Array:
        """Map the scaled heights from `min_height` to `max_height` linearly onto the shades 1 to SHADE_COUNT."""
        matrix = self.matrix
        height_span = max_height - min_height
        shades_per_unit = (SHADE_COUNT - 1) / max(1, height_span)
        shades = np.empty(matrix.values.shape, np.uint8)
        rows_per_block = max(1, (1 << 18) // matrix.column_count)
        for start in range(0, matrix.row_count, rows_per_block):
            rows = slice(start, start + rows_per_block)
            block = matrix.values[rows]
            # Subtract as integers, in a dtype that holds the span: floats would merge 10^17 + 1 and 10^17 + 4.
            dtype = np.result_type(block, select_integer_dtype(height_span))
            relative_heights = (block.astype(dtype) - min_height).astype(float)
            shades[rows] = 1 + (relative_heights * shades_per_unit).clip(0, SHADE_COUNT - 1)
        if matrix.blank_mask is not None:
            shades[matrix.blank_mask] = 0
        return shades


def _select_bar_trees(heights: Array, is_visible: Array, last_visible_indices: Array, trees_per_bar: int) -> Array:
    """Return the index of the tallest tree in each group of `trees_per_bar` consecutive trees.

    That is the group's last visible tree, or its tallest hidden tree if none is visible.
    """
    bar_count = -(-len(heights) // trees_per_bar)
    padded_heights = np.full(bar_count * trees_per_bar, -np.inf)
    padded_heights[: len(heights)] = np.nan_to_num(heights, nan=-np.inf)
    starts = np.arange(0, len(heights), trees_per_bar)
    last_visible = last_visible_indices[np.minimum(starts + trees_per_bar, len(heights)) - 1]
    tallest = starts + padded_heights.reshape(-1, trees_per_bar).argmax(axis=1)
    return np.where(is_visible[last_visible] & (last_visible >= starts), last_visible, tallest)


def _format_counts(counts: Array, line_noun: str) -> str:
    """Join the first MAX_HEADLINE_COUNTS counts, and append the number of lines if there are more."""
    text = " ".join(map(str, counts[:MAX_HEADLINE_COUNTS].tolist()))
    return text if len(counts) <= MAX_HEADLINE_COUNTS else f"{text} … ({format_count(len(counts), line_noun)})"


def _downsample_grid(grid: Array, merge: np.ufunc) -> Array:
    """Reduce each 2 × 2 block of `grid` to one cell with `merge`. An odd dimension is padded with zeros."""
    padded = np.pad(grid, [(0, length % 2) for length in grid.shape])
    merged_rows = merge(padded[::2], padded[1::2])
    downsampled: Array = merge(merged_rows[:, ::2], merged_rows[:, 1::2])
    return downsampled
