"""Export in the contest's exact text format: single spaces, a line feed after each line, and no byte order mark."""

from collections.abc import Iterator

import numpy as np

from engine.domain.problem import Problem
from engine.domain.solution import Solution
from engine.table.cells import BLANK_CODE, LONG_NUMBER_CODE, Array, Cells, compute_max_abs, select_integer_dtype
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices

CELLS_PER_CHUNK = 1 << 15


def format_number_rows(
    cells: Cells, separator: str, progress: ProgressCallback = ignore_progress, decimal_mark: str = "."
) -> Iterator[bytes]:
    """Yield `cells` as delimited lines, each ending in a line feed. A blank is empty, and text is not escaped."""
    row_count, column_count = cells.shape
    for row_slice in iter_slices(row_count, CELLS_PER_CHUNK // column_count, progress):
        for column_slice in iter_slices(column_count, CELLS_PER_CHUNK):
            block = cells[row_slice, column_slice]
            terminator = "\n" if column_slice.stop == column_count else separator
            if block.decimal_places.min() < BLANK_CODE:  # some cells are stored as strings
                lines = (_format_cells(block[row], decimal_mark) for row in range(block.shape[0]))
                yield "".join(separator.join(texts) + terminator for texts in lines).encode()
            else:
                yield _encode_numbers(
                    block.digits, block.decimal_places, ord(separator), ord(terminator), ord(decimal_mark)
                )


def _format_cells(row: Cells, decimal_mark: str) -> list[str]:
    texts = row.to_texts()
    if decimal_mark != ".":
        for index in np.flatnonzero((row.decimal_places > 0) | (row.decimal_places == LONG_NUMBER_CODE)).tolist():
            texts[index] = texts[index].replace(".", decimal_mark)
    return texts


def _encode_numbers(digits: Array, decimal_places: Array, separator: int, terminator: int, decimal_mark: int) -> bytes:
    """Encode a block of numbers and blanks without a Python loop over cells. The last three arguments are bytes.

    Every cell gets the same number of bytes, filled from right to left. Unused bytes are NUL, and are then deleted.
    """
    max_abs = compute_max_abs(digits)
    max_decimals = max(0, int(decimal_places.max()))
    has_negative = bool(digits.min() < 0)
    # The dtype holds both signs of `max_abs`, and the loop only makes the values smaller.
    remaining = digits.astype(select_integer_dtype(max_abs))
    if has_negative:
        remaining = np.abs(remaining)
    byte_planes = [np.full(digits.shape, separator, np.uint8)]
    byte_planes[0][:, -1] = terminator
    for power in range(max(len(str(max_abs)), max_decimals + 1)):
        if 0 < power <= max_decimals:
            byte_planes.append((decimal_places == power) * np.uint8(decimal_mark))
        quotient = remaining // 10
        has_digit = (remaining != 0) | (decimal_places >= power)
        byte_planes.append(((remaining - quotient * 10).astype(np.uint8) + ord("0")) * has_digit)
        remaining = quotient
    if has_negative:
        byte_planes.append((digits < 0) * np.uint8(ord("-")))
    return np.stack(byte_planes[::-1], axis=-1).tobytes().translate(None, b"\0")


def export_results_contest(solution: Solution, progress: ProgressCallback = ignore_progress) -> Iterator[bytes]:
    """Yield the output that the contest expects for `solution`."""
    for lines in solution.build_contest_output():
        yield from format_number_rows(Cells(lines), " ", progress)


def export_case_contest(solution: Solution) -> Iterator[bytes]:
    """Yield the output for one case of the judge's multi-case format, with one value per line."""
    for lines in solution.build_contest_output():
        yield from format_number_rows(Cells(lines.reshape(-1, 1)), " ")


def export_table_contest(
    problem: Problem, table: TableData, progress: ProgressCallback = ignore_progress
) -> Iterator[bytes]:
    """Yield `table` as contest input.

    Raises:
        InputError: `table` has an invalid cell, or a blank cell that the format cannot represent.
    """
    schema = problem.schema
    cells = table.cells.strip_blank_reasons()
    if invalid_cell := schema.find_next_invalid_cell(table):
        row, column = invalid_cell
        description = schema.describe_invalid_cell(table, row, column)
        raise InputError(
            f"Contest text holds only numbers. {description} Fix that cell first.",
            code="contest-export-invalid-cell",
            fields={"row": row, "column": column},
        )
    blank_mask = cells.is_blank
    if blank_text := schema.contest_format.blank_text:
        cells = cells.with_block(blank_mask, Cells.from_items([blank_text]))
    elif blank_mask.any():
        if not schema.cell_parser.blank_is_zero:
            row, column = cells.find_first_blank()
            description = schema.describe_cell(table, row, column)
            raise InputError(
                f"Contest text cannot hold a blank cell ({description}). Fill it in first.",
                code="contest-export-blank-cell",
                fields={"row": row, "column": column},
            )
        cells = Cells(cells.digits, np.zeros_like(cells.decimal_places))
    if size_line := schema.contest_format.format_size_line(*table.shape):
        yield f"{size_line}\n".encode()
    yield from format_number_rows(cells, " ", progress)


def export_editable_text(
    problem: Problem, table: TableData, progress: ProgressCallback = ignore_progress
) -> Iterator[bytes]:
    """Yield `table` as contest input if possible, and otherwise with its invalid cells and `?` for each blank."""
    try:
        yield from export_table_contest(problem, table, progress)
    except InputError:
        yield f"{problem.schema.contest_format.format_size_line(*table.shape)}\n".encode()
        cells = table.cells.with_block(table.cells.is_blank, Cells.from_items(["?"]))
        yield from format_number_rows(cells, " ", progress)
