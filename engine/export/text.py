"""Plain text output for a terminal: results and walkthrough steps, with aligned tables."""

import textwrap
import unicodedata
from collections.abc import Iterator

import numpy as np

from engine.domain.explanation import MAX_STEP_ROWS, StepTable, WalkthroughStep
from engine.domain.result import SolveResult
from engine.domain.result_columns import build_export_columns
from engine.domain.solution import ResultColumn, ScaledMatrix
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices
from engine.utils.text import format_count

WRAP_WIDTH = 100
INDENT = "    "
HIGHLIGHT_MARKER = "→"


def export_results_text(result: SolveResult, progress: ProgressCallback = ignore_progress) -> Iterator[bytes]:
    """Yield the summary lines, then the solution's custom text or an aligned table of its answers."""
    solution = result.solution
    lines = [*result.explainer.get_summary_lines(), solution.describe_settings()]
    if suggestion := result.explainer.suggestion:
        options = (f"--{key.replace('_', '-')} {text}" for key, text in suggestion.settings.items())
        lines.append(f"{suggestion.reason} To switch, add {' '.join(options)}.")
    yield "\n".join([*lines, "\n"]).encode()
    if custom_text := solution.render_text():
        yield custom_text.encode()
    else:
        columns, row_count = build_export_columns(
            solution, result.table, solution.build_columns(), metadata_at_end=False
        )
        yield from format_aligned_table(columns, row_count, progress)


def format_aligned_table(
    columns: list[ResultColumn], row_count: int, progress: ProgressCallback = ignore_progress
) -> Iterator[bytes]:
    """Yield a header line and `row_count` lines, with numeric columns right-aligned and the others left-aligned."""
    rows = [[column.header for column in columns]]
    for batch in iter_slices(row_count, 1000, progress):
        rows += [[str(column.get_value(index)) for column in columns] for index in range(batch.start, batch.stop)]
    widths = [max(map(_get_display_width, texts)) for texts in zip(*rows, strict=True)]
    for row in rows:
        paddings = (" " * (width - _get_display_width(text)) for text, width in zip(row, widths, strict=True))
        cells = (
            padding + text if column.is_numeric else text + padding
            for text, padding, column in zip(row, paddings, columns, strict=True)
        )
        yield f"{'  '.join(cells).rstrip()}\n".encode()


def _get_display_width(text: str) -> int:
    """Return the width in terminal columns: 0 for a combining character, 2 for a wide one, and otherwise 1."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if not unicodedata.combining(character)
    )


def format_input_table(matrix: ScaledMatrix) -> Iterator[bytes]:
    """Yield the input table of a walkthrough, or nothing if either dimension exceeds MAX_STEP_ROWS."""
    if max(matrix.row_count, matrix.column_count) <= MAX_STEP_ROWS:
        columns = range(matrix.column_count)
        rows = [
            [matrix.get_row_name(row), *(matrix.get_text(row, column) for column in columns)]
            for row in range(matrix.row_count)
        ]
        yield from _format_indented_table(StepTable(["", *map(matrix.get_column_name, columns)], rows))


def format_walkthrough_steps(steps: list[WalkthroughStep]) -> Iterator[bytes]:
    """Yield each step's numbered title, wrapped text and table."""
    for number, step in enumerate(steps, 1):
        text = textwrap.fill(step.text, WRAP_WIDTH, break_on_hyphens=False, break_long_words=False)
        yield f"Step {number}. {step.title}\n{text}\n\n".encode()
        if step.step_table:
            yield from _format_indented_table(step.step_table)


def _format_indented_table(step_table: StepTable) -> Iterator[bytes]:
    yield from (INDENT.encode() + line for line in _format_step_table(step_table))
    yield b"\n"


def _format_step_table(step_table: StepTable) -> Iterator[bytes]:
    rows = [
        [HIGHLIGHT_MARKER * (index in step_table.highlighted_indices), *row]
        for index, row in enumerate(step_table.rows)
    ]
    columns = [
        ResultColumn(header, texts.__getitem__, lambda: np.arange(len(rows)), is_numeric=False)
        for header, texts in zip(["", *step_table.headers], zip(*rows, strict=True), strict=True)
    ]
    yield from format_aligned_table(columns, len(rows))
    if step_table.omitted_count:
        yield f"and {format_count(step_table.omitted_count, 'more line')}\n".encode()
