"""Trace the naive algorithm for visible trees: a running maximum along one column and one row, then along all."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from engine.domain.explanation import (
    CellHighlight,
    StepChart,
    Walkthrough,
    WalkthroughStep,
    build_step_curve,
    build_step_table,
)
from engine.problems.trees.solution import NORTH, SIDES, WEST, TreesSolution, get_line_axis, get_sight_lines
from engine.utils.progress import ProgressCallback
from engine.utils.text import capitalize_first, format_count, format_list, truncate_name

MAX_TREE_STEPS = 10  # the number of trees in a line that get their own step; this covers a contest input


class LineScanState(NamedTuple):
    """The state of the scan after one cell of a line."""

    is_visible: bool
    tallest_index: int | None  # the index of the tallest tree so far, including this cell


def scan_line(heights: Sequence[int | None]) -> list[LineScanState]:
    """Run the naive algorithm on one line, and return its state after each cell. None is a cell without a tree."""
    states: list[LineScanState] = []
    tallest_index = None
    max_height = None
    for index, height in enumerate(heights):
        is_visible = height is not None and (max_height is None or height > max_height)
        if is_visible:
            tallest_index = index
            max_height = height
        states.append(LineScanState(is_visible, tallest_index))
    return states


def build_walkthrough(
    solution: TreesSolution, answer_index: int, is_complete: bool, progress: ProgressCallback
) -> Walkthrough:
    """Trace the line of `answer_index`, and then the first line perpendicular to it.

    If `is_complete`, also scan every column and row, and include the resulting contest output.
    """
    side, line_index = solution.get_side_and_line(answer_index)
    perpendicular_side = WEST if get_line_axis(side) == get_line_axis(NORTH) else NORTH
    steps = [
        *LineStepBuilder(solution, side, line_index).iter_steps(),
        *LineStepBuilder(solution, perpendicular_side, 0).iter_steps(),
    ]
    if not is_complete:
        return Walkthrough(steps, is_abridged=True)
    column_scans = _scan_side(solution, NORTH, progress)
    row_scans = _scan_side(solution, WEST, progress)
    steps.append(_build_all_lines_step(solution, NORTH, column_scans))
    steps.append(_build_all_lines_step(solution, WEST, row_scans))
    column_counts = [_count_visible(states) for states in column_scans]
    return Walkthrough(steps, [column_counts, *([_count_visible(states)] for states in row_scans)])


def _get_line_heights(
    solution: TreesSolution, side: int, line_index: int, max_count: int | None = None
) -> list[int | None]:
    """Return up to `max_count` scaled heights of a line, nearest first, with None for a blank cell."""
    matrix = solution.matrix
    heights: list[int | None] = get_sight_lines(side, matrix.values)[line_index, :max_count].tolist()
    if matrix.blank_mask is None:
        return heights
    blank_mask = get_sight_lines(side, matrix.blank_mask)[line_index, :max_count]
    return [None if is_blank else height for height, is_blank in zip(heights, blank_mask, strict=True)]


def _scan_side(solution: TreesSolution, side: int, progress: ProgressCallback) -> list[list[LineScanState]]:
    """Return the result of `scan_line` for every line of `side`."""
    progress(side / len(SIDES))
    line_count = len(solution.visible_counts[side])
    return [scan_line(_get_line_heights(solution, side, line_index)) for line_index in range(line_count)]


def _count_visible(states: list[LineScanState]) -> int:
    return sum(state.is_visible for state in states)


def _build_all_lines_step(solution: TreesSolution, side: int, scans: list[list[LineScanState]]) -> WalkthroughStep:
    """Return the step that tabulates `scans`, the scans of all lines of `side` (NORTH or WEST)."""
    noun = solution.matrix.get_noun(get_line_axis(side))
    output_format = (
        "The counts go on the first line of the output." if side == NORTH else "Each count gets a line of its own."
    )
    text = (
        f"Do the same for each {noun}, from the {SIDES[side]}, and start afresh in each. "
        f"Every tree is looked at once. {output_format}"
    )

    def get_highlight(row_index: int, column_index: int) -> CellHighlight:
        state = scans[column_index][row_index] if side == NORTH else scans[row_index][column_index]
        return CellHighlight.DECISIVE if state.is_visible else CellHighlight.UNINVOLVED

    def build_row(line_index: int) -> list[object]:
        heights = [
            solution.matrix.get_text(*solution.get_cell_position(side, line_index, tree_index))
            for tree_index, state in enumerate(scans[line_index])
            if state.is_visible
        ]
        line_name = truncate_name(solution.get_line_name(solution.get_answer_index(side, line_index)))
        return [line_name, format_list(heights, max_items=MAX_TREE_STEPS), len(heights)]

    step_table = build_step_table([capitalize_first(noun), "Visible heights", "Count"], range(len(scans)), build_row)
    return WalkthroughStep(f"Every {noun}", text, step_table, get_highlight=get_highlight)


class LineStepBuilder:
    """Builds one walkthrough step for each of the first MAX_TREE_STEPS cells of a line."""

    def __init__(self, solution: TreesSolution, side: int, line_index: int) -> None:
        self.solution = solution
        self.side = side
        self.line_index = line_index
        self.line_name = solution.describe_line(solution.get_answer_index(side, line_index))
        self.line_length = get_sight_lines(side, solution.matrix.values).shape[1]
        self.heights = _get_line_heights(solution, side, line_index, MAX_TREE_STEPS)
        self.scan_states = scan_line(self.heights)
        self.positions = [solution.get_cell_position(side, line_index, index) for index in range(len(self.heights))]
        self.height_texts = [solution.matrix.get_text(*position) for position in self.positions]

    def iter_steps(self) -> Iterator[WalkthroughStep]:
        """Yield the steps, nearest tree first. The first also introduces the line, and the last states its count."""
        for tree_index, position in enumerate(self.positions):
            title = f"{capitalize_first(self.line_name)}, tree {tree_index + 1}"
            text = self._describe_comparison(tree_index)
            if tree_index == 0:
                text = f"{self._format_introduction()} {text}"
            if tree_index == len(self.positions) - 1:
                text = f"{text} {self._format_conclusion()}"
            get_highlight = partial(self._get_highlight, tree_index)
            yield WalkthroughStep(title, text, None, self._build_chart(tree_index), get_highlight, position)

    def _format_introduction(self) -> str:
        return (
            f"Look along {self.line_name} from the {SIDES[self.side]}. "
            "A tree is visible if it is taller than all in front of it, so it is enough to remember the tallest so far."
        )

    def _describe_comparison(self, tree_index: int) -> str:
        """Say how the tree at `tree_index` compares with the tallest tree in front of it."""
        if self.heights[tree_index] is None:
            return "No tree stands here, so nothing changes."
        height = self.height_texts[tree_index]
        tallest_index = self.scan_states[tree_index - 1].tallest_index if tree_index else None
        if tallest_index is None:
            return f"Nothing stands in front of {height}, so it is visible, and is the tallest so far. That makes 1."
        max_height = self.height_texts[tallest_index]
        visible_count = _count_visible(self.scan_states[: tree_index + 1])
        if self.scan_states[tree_index].is_visible:
            return f"{height} is taller than {max_height}, so it is visible. The count rises to {visible_count}."
        return f"{height} is not taller than {max_height}, so it is hidden. The count stays at {visible_count}."

    def _format_conclusion(self) -> str:
        remaining_count = self.line_length - len(self.heights)
        if not remaining_count:
            visible_trees = format_count(_count_visible(self.scan_states), "tree")
            return f"So {self.line_name} shows {visible_trees} from the {SIDES[self.side]}."
        visible_count = int(self.solution.visible_counts[self.side][self.line_index])
        return f"The same test on the rest, {format_count(remaining_count, 'place')}, brings it to {visible_count:,}."

    def _get_highlight(self, tree_index: int, row_index: int, column_index: int) -> CellHighlight:
        """Return a cell's highlight in the step for `tree_index`. Cells that are not yet scanned are uninvolved."""
        position = (row_index, column_index)
        if position not in self.positions[: tree_index + 1]:
            return CellHighlight.UNINVOLVED
        state = self.scan_states[self.positions.index(position)]
        return CellHighlight.DECISIVE if state.is_visible else CellHighlight.INVOLVED

    def _build_chart(self, tree_index: int) -> StepChart:
        """Return the chart with bars up to `tree_index`. Later trees have labels but no bars yet."""
        heights = [float(text or 0) for text in self.height_texts]
        states = self.scan_states[: tree_index + 1]
        running_max = {
            index: heights[state.tallest_index] for index, state in enumerate(states) if state.tallest_index is not None
        }
        visible_indices = [index for index, state in enumerate(states) if state.is_visible]
        axis_title = f"Heights, from the {SIDES[self.side]}"
        labels = [text or "–" for text in self.height_texts]
        curves = [build_step_curve("tallest so far", running_max)]
        return StepChart(
            axis_title,
            labels,
            heights[: tree_index + 1],
            visible_indices,
            ("visible", "hidden"),
            curves,
            reserved_heights=heights,
        )
