"""Parsers for contest text: a size line followed by its rows, or a case count followed by the cases.

The line parser requires one row per line. The `scanf` parser ignores line breaks: the sizes determine where rows end,
and the correct output may follow the table.

Text that parses as plain data without an error stays data, since a height map such as `1 3 5 2 7` can start with its
own size by coincidence. The `scanf` interpretation is then only suggested.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.importing.hooks import ImportTarget
from engine.importing.options import DELIMITER_SCANF, OPTION_NONE
from engine.importing.schema import TableSchema
from engine.importing.sheet import WHITESPACE_DELIMITER, RaggedRows, Sheet, SheetCollection, SheetKind
from engine.table.cells import BLANK_CODE, Array, Cells
from engine.table.data import ROWS, Diagnostic
from engine.utils import limits
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, quote_text

NO_SIZE_LINE_ACTION = SuggestedAction("There is no size line", {"header": OPTION_NONE})
READ_AS_SCANF_ACTION = SuggestedAction("Read it as contest text, ignoring line breaks", {"delimiter": DELIMITER_SCANF})
MAX_SHORT_ROW_VALUES = 6  # a line with more values is unlikely to start with its own size by coincidence
_MIN_POINT_COUNT = 12  # fewer lines of three values below their count are more likely a square with a wrong size
_MAX_COINCIDENTAL_VALUES = 4  # up to this many values can start with their own size by coincidence
_MAX_SIZE_DIGITS = 100
_MAX_QUOTED_VALUES = 30  # per line, in an error message
_MAX_SAMPLED_LINES = 200


class _SizeMismatch(NamedTuple):
    """A difference between a size line and the lines after it."""

    line_index: int  # the line to report
    code: str
    description: str  # completes the sentence "Line N promises ..."


class _TableSpan(NamedTuple):
    """The position and shape of a table in the flat sequence of the text's values."""

    size_index: int  # of the first size value
    start_index: int  # of the first cell
    row_count: int
    column_count: int

    @property
    def end_index(self) -> int:
        return self.start_index + self.row_count * self.column_count


class _ScanfMatch(NamedTuple):
    """A successful `scanf` parse."""

    collection: SheetCollection
    is_certain: bool  # the line breaks are consistent with it, so it needs no confirmation


class NonEmptyLines:
    """Tokenized text without its empty lines.

    In the methods, `line_index` counts non-empty lines from 0, `cell_offset` is the number of cells before that line,
    and `size` is (row count, column count). `line_numbers` has each line's 1-based number in the original text.
    """

    def __init__(self, lines: RaggedRows) -> None:
        self.cells = lines.cells
        self.widths = lines.widths
        self.line_numbers = np.arange(1, len(lines.widths) + 1)
        if not self.widths.all():
            is_non_empty = self.widths > 0
            self.widths = self.widths[is_non_empty]
            self.line_numbers = self.line_numbers[is_non_empty]

    def parse_size_line(self, line_index: int, cell_offset: int) -> tuple[int, int] | None:
        """Return the size on a line of one integer (a square) or two, or None for any other line."""
        if line_index >= len(self.widths) or self.widths[line_index] > 2:
            return None
        texts = self.cells[cell_offset : cell_offset + int(self.widths[line_index])].to_texts()
        if not all(text.isascii() and text.isdigit() and len(text) < _MAX_SIZE_DIGITS for text in texts):
            return None
        return int(texts[0]), int(texts[-1])

    def describe_line(self, line_index: int) -> str:
        """Format a line's number and text for a message, as in '4 (“5 6”)'."""
        cell_offset = int(self.widths[:line_index].sum())
        quoted_count = min(int(self.widths[line_index]), _MAX_QUOTED_VALUES)
        texts = self.cells[cell_offset : cell_offset + quoted_count].to_texts()
        return f"{self.line_numbers[line_index]} ({quote_text(' '.join(texts))})"

    def create_error(
        self, line_index: int, message: str, *, code: str, cli_hint: str = "", actions: Sequence[SuggestedAction] = ()
    ) -> InputError:
        """Create an InputError that refers to the line's number in the original text."""
        line_number = int(self.line_numbers[line_index])
        return InputError(
            message,
            code=code,
            fields={"line_number": line_number},
            cli_hint=cli_hint,
            suggested_actions=actions,
            line_number=line_number,
        )

    def find_size_mismatch(self, line_index: int, size: tuple[int, int], is_last_case: bool) -> _SizeMismatch | None:
        """Compare `size` with the lines after the size line. Extra lines are a mismatch only if `is_last_case`."""
        row_count, column_count = size
        if not row_count or not column_count:
            return _SizeMismatch(line_index, "zero-size", "an empty table.")
        if row_count * column_count > limits.MAX_CELLS:
            description = f"{row_count:,} × {column_count:,} cells, which is past the limit of {limits.MAX_CELLS:,}."
            return _SizeMismatch(line_index, "too-many-cells", description)
        shape = f"{format_count(row_count, 'row')} of {format_count(column_count, 'value')}"
        has_wrong_width = self.widths[line_index + 1 : line_index + 1 + row_count] != column_count
        if has_wrong_width.any():
            wrong_index = line_index + 1 + int(has_wrong_width.argmax())
            actual_values = format_count(int(self.widths[wrong_index]), "value")
            description = f"{shape}, but line {self.describe_line(wrong_index)} has {actual_values}."
            return _SizeMismatch(wrong_index, "row-width-mismatch", description)
        remaining_count = len(self.widths) - line_index - 1
        if remaining_count < row_count:
            actual_rows = format_count(remaining_count, "row")
            description = f"{shape}, but the text ends after {actual_rows}. It may be cut short."
            return _SizeMismatch(line_index, "missing-rows", description)
        if is_last_case and remaining_count > row_count:
            extra_index = line_index + 1 + row_count
            extra_line = self.describe_line(extra_index)
            description = f"{shape}, but {remaining_count:,} lines follow; the first extra one is line {extra_line}."
            return _SizeMismatch(extra_index, "extra-lines", description)
        return None

    def extract_sheet(self, line_index: int, cell_offset: int, size: tuple[int, int]) -> Sheet:
        """Return the rows after the size line at `line_index` as a sheet."""
        row_count, column_count = size
        start = cell_offset + int(self.widths[line_index])
        cells = self.cells[start : start + row_count * column_count].reshape(row_count, column_count)
        line_numbers = self.line_numbers[line_index + 1 : line_index + 1 + row_count]
        kind = SheetKind.SQUARE_CONTEST_TEXT if self.widths[line_index] == 1 else SheetKind.CONTEST_TEXT
        return Sheet(cells, WHITESPACE_DELIMITER, source_numbers=(line_numbers, None), kind=kind)


def parse_single_table(lines: NonEmptyLines) -> SheetCollection | None:
    """Return the table below a size line that matches it exactly, or None. Every problem reads such a text alike."""
    size = lines.parse_size_line(0, 0)
    if size is None or lines.find_size_mismatch(0, size, is_last_case=True):
        return None
    return SheetCollection([lines.extract_sheet(0, 0, size)])


def may_be_contest_text(lines: NonEmptyLines) -> bool:
    """Return whether `lines` start with a size line, or are a single line or column that `scanf` could read."""
    return lines.parse_size_line(0, 0) is not None or _is_single_line_or_column(lines)


def _is_single_line_or_column(lines: NonEmptyLines) -> bool:
    return bool(np.count_nonzero(lines.widths > 1) <= 2)  # the output may add a second line with several values


def parse_contest_or_scanf(
    target: ImportTarget, lines: NonEmptyLines, progress: ProgressCallback
) -> SheetCollection | None:
    """Parse `lines` with one row per line, and fall back to `scanf` parsing. Return None if there is no size line.

    An uncertain `scanf` match is not returned, but is added to the error's suggested actions.
    """
    try:
        return parse_contest_lines(target.schema, lines)
    except InputError as error:
        match = _find_scanf_match(target, lines, progress)
        if match and match.is_certain:
            return match.collection
        if match:
            error.suggested_actions += (READ_AS_SCANF_ACTION,)
        raise


def parse_contest_lines(schema: TableSchema, lines: NonEmptyLines) -> SheetCollection | None:
    """Parse `lines` as contest text with one row per line. Return None if there is no size line."""
    size = lines.parse_size_line(0, 0)
    if size is None:
        if len(lines.widths) == 1 and has_matching_size_prefix(lines.cells):
            message = f"Line {lines.describe_line(0)} looks like contest text without its line ends."
            raise _create_size_line_error(lines, 0, message, code="missing-line-breaks")
        return None
    mismatch = lines.find_size_mismatch(0, size, is_last_case=True)
    if mismatch is None:
        return SheetCollection([lines.extract_sheet(0, 0, size)])
    if len(lines.widths) > 2 and lines.widths.max() == 1:
        return None  # a single column, copied from a spreadsheet
    if _is_point_list(lines, size[0]):
        sheet = lines.extract_sheet(0, 0, (size[0], 3))._replace(kind=SheetKind.GENERIC)
        line_number = int(lines.line_numbers[0])
        message = f"Line {line_number} was read as the count of the lines below it."
        diagnostic = Diagnostic(message, code="point-count-line", fields={"line_number": line_number})
        return SheetCollection([sheet.with_diagnostics(diagnostic)])
    if schema.contest_format.has_case_count and len(lines.widths) > 2 and lines.widths[:2].tolist() == [1, 2]:
        return create_case_collection(_parse_cases(lines, size[0]))
    message = f"Line {lines.describe_line(0)} promises {mismatch.description}"
    if _is_digits_without_spaces(lines, size):
        raise lines.create_error(
            mismatch.line_index,
            f"{message} Each digit could be one value.",
            code="undelimited-digits",
            cli_hint="If so, use --delimiter none.",
            actions=[SuggestedAction("Each digit is one value", {"delimiter": OPTION_NONE})],
        )
    raise _create_size_line_error(lines, mismatch.line_index, message, code=mismatch.code)


def create_case_collection(sheets: list[Sheet]) -> SheetCollection:
    """Return `sheets` as test cases, named "Case 1", "Case 2" and so on."""
    return SheetCollection(sheets, [f"Case {number}" for number in range(1, len(sheets) + 1)], has_cases=True)


def has_matching_size_prefix(cells: Cells) -> bool:
    """Return whether the first one or two values are the size of the remaining values.

    A single row, or very few values, can match by coincidence and is rejected.
    """
    if cells.size <= _MAX_COINCIDENTAL_VALUES or cells.decimal_places[:2].any():
        return False
    row_count, column_count = cells.digits[:2].tolist()
    return row_count > 1 and cells.size in (2 + row_count * column_count, 1 + row_count * row_count)


def _is_point_list(lines: NonEmptyLines, point_count: int) -> bool:
    """Return whether the text is a count followed by `point_count` lines of x, y and z."""
    has_count_line = lines.widths[0] == 1 and len(lines.widths) == point_count + 1
    return bool(has_count_line and point_count >= _MIN_POINT_COUNT and (lines.widths[1:] == 3).all())


def _is_digits_without_spaces(lines: NonEmptyLines, size: tuple[int, int]) -> bool:
    """Return whether the rows match `size` when each digit is one value."""
    row_count, column_count = size
    if lines.widths[0] != 2 or len(lines.widths) != row_count + 1 or (lines.widths[1:] != 1).any():
        return False
    return all(len(row) == column_count and row.isdecimal() for row in lines.cells[2:][:_MAX_SAMPLED_LINES].to_texts())


def _create_size_line_error(lines: NonEmptyLines, line_index: int, message: str, *, code: str) -> InputError:
    """Create an error that, if all lines have the same width, suggests reading the first line as data."""
    if (lines.widths != lines.widths[0]).any():
        return lines.create_error(line_index, message, code=code)
    cli_hint = "If there is no size line, and every value is data, use --header none."
    return lines.create_error(line_index, message, code=code, cli_hint=cli_hint, actions=[NO_SIZE_LINE_ACTION])


def _parse_cases(lines: NonEmptyLines, case_count: int) -> list[Sheet]:
    """Parse the `case_count` tables after the first line, each of which has its own size line."""
    sheets: list[Sheet] = []
    line_index = 1
    cell_offset = 1
    while len(sheets) < case_count or line_index < len(lines.widths):
        if line_index == len(lines.widths) or not case_count:
            expected_cases = format_count(case_count, "case")
            message = f"Line {lines.line_numbers[0]} promises {expected_cases}, but the text has {len(sheets):,}."
            raise lines.create_error(0, message, code="case-count-mismatch")
        case_number = len(sheets) + 1
        size = lines.parse_size_line(line_index, cell_offset)
        if size is None or lines.widths[line_index] != 2:
            message = f"Case {case_number} needs a size line, but line {lines.describe_line(line_index)} is not one."
            raise lines.create_error(line_index, message, code="missing-case-size-line")
        if mismatch := lines.find_size_mismatch(line_index, size, is_last_case=case_number == case_count):
            message = f"Case {case_number}: Line {lines.describe_line(line_index)} promises {mismatch.description}"
            raise lines.create_error(mismatch.line_index, message, code=mismatch.code)
        sheets.append(lines.extract_sheet(line_index, cell_offset, size))
        row_count, column_count = size
        line_index += 1 + row_count
        cell_offset += 2 + row_count * column_count
    return sheets


def strip_size_line(sheet: Sheet) -> Sheet:
    """Remove the first row if it is exactly the size of the rest, as in contest text saved from a spreadsheet."""
    cells = sheet.cells
    if len(cells.digits) < 2 or cells.decimal_places[0, 0] != 0 or _has_content(cells[0, 2:]):
        return sheet
    size_cells = cells[0][cells.decimal_places[0] != BLANK_CODE]
    row_count = size_cells.digits.item(0)
    column_count = size_cells.digits.item(-1)
    fits_sheet = 0 < row_count < len(cells.digits) and 0 < column_count <= cells.shape[1]
    if size_cells.decimal_places.any() or not fits_sheet:
        return sheet
    block = cells[1 : row_count + 1, :column_count]
    has_cells_outside = _has_content(cells[row_count + 1 :]) or _has_content(cells[1:, column_count:])
    if has_cells_outside or block.is_blank.any():
        return sheet
    row_number = sheet.get_source_number(ROWS, 0)
    size_text = " ".join(size_cells.to_texts())
    diagnostic = Diagnostic(
        f"Row {row_number} ({quote_text(size_text)}) was read as a size line, since it matches the rest. "
        "If it is data, say that there are no headings.",
        needs_confirmation=cells.shape[1] == size_cells.size,
        code="row-read-as-size-line",
        fields={"row_number": row_number, "text": size_text},
    )
    source_numbers = sheet.get_source_numbers(ROWS)[1 : row_count + 1], sheet.source_numbers[1]
    sheet = sheet._replace(cells=block, row_widths=None, source_numbers=source_numbers, kind=SheetKind.CONTEST_TEXT)
    return sheet.with_diagnostics(diagnostic)


def _has_content(cells: Cells) -> bool:
    return bool(cells.is_filled.any())


def parse_as_scanf(target: ImportTarget, lines: NonEmptyLines, progress: ProgressCallback) -> SheetCollection:
    """Parse `lines` as contest text, ignoring line breaks. Raise InputError if no size matches the values."""
    if match := _find_scanf_match(target, lines, progress):
        return match.collection
    raise InputError(
        f"The text has {format_count(lines.cells.size, 'value')}, and does not start with a size that matches them.",
        code="no-matching-size",
        fields={"value_count": lines.cells.size},
    )


def suggest_scanf_parsing(target: ImportTarget, lines: NonEmptyLines, progress: ProgressCallback) -> list[Diagnostic]:
    """Return a diagnostic that suggests `scanf` parsing, if a single line or column of data is valid contest text."""
    if not _is_single_line_or_column(lines):
        return []
    match = _find_scanf_match(target, lines, progress)
    if match is None or not match.is_certain:
        return []
    row_count, column_count = match.collection.sheets[0].cells.shape
    diagnostic = Diagnostic(
        "Every number was read as data, though the first could give the size of the rest, as in contest text.",
        needs_confirmation=row_count > 1 and column_count > 1,
        suggested_actions=(READ_AS_SCANF_ACTION,),
        code="possible-size-prefix",
    )
    return [diagnostic]


def is_expected_output(
    target: ImportTarget, sheets: Sequence[Sheet], output: Cells, progress: ProgressCallback
) -> bool:
    """Return whether `output` is the correct contest output for `sheets`."""
    # No contest has more answers than rows plus columns, so most wrong candidates are rejected without the solver.
    if output.decimal_places.any() or output.size > sum(sum(sheet.cells.shape) for sheet in sheets):
        return False
    expected = target.compute_expected_output(sheets, progress)
    return expected is not None and np.array_equal(expected, output.digits)


def _find_scanf_match(target: ImportTarget, lines: NonEmptyLines, progress: ProgressCallback) -> _ScanfMatch | None:
    """Return the first interpretation of the sizes that consumes all values, or leaves exactly the correct output."""
    line_ends = np.cumsum(lines.widths)  # for each line, the number of values up to its end
    for spans in _iter_span_candidates(target.schema, lines):
        end = spans[-1].end_index
        sheets = [_build_span_sheet(lines, line_ends, span) for span in spans]
        output = lines.cells[end:]
        if output.size and not is_expected_output(target, sheets, output, progress):
            continue
        diagnostics = []
        if any(sheet.cell_line_numbers is not None for sheet in sheets):
            diagnostics.append(_create_line_break_diagnostic(lines))
        if output.size:
            line_number = int(lines.line_numbers[line_ends.searchsorted(end, "right")])
            message = f"The numbers after the table, from line {line_number} on, are its correct output."
            diagnostics.append(Diagnostic(message, code="trailing-output", fields={"line_number": line_number}))
        output_text = _format_values(output, _find_line_breaks(line_ends, end, lines.cells.size))
        sheets = [sheet.with_diagnostics(*diagnostics)._replace(sample_output=output_text) for sheet in sheets]
        collection = create_case_collection(sheets) if spans[0].size_index else SheetCollection(sheets)
        # A single value, or a plain table of two columns, can match by coincidence.
        may_be_coincidence = not output.size and (end - spans[0].start_index == 1 or (lines.widths == 2).all())
        is_certain = not may_be_coincidence and all(_has_consistent_line_breaks(line_ends, span) for span in spans)
        return _ScanfMatch(collection, is_certain)
    return None


def _iter_span_candidates(schema: TableSchema, lines: NonEmptyLines) -> Iterator[list[_TableSpan]]:
    """Yield the tables for each meaning of the first values: rows and columns, a case count, or a square's side."""
    cells = lines.cells
    if rectangle := _parse_span(cells, 0, 2):
        yield [rectangle]
    if len(lines.widths) > 1 and lines.widths[0] == 2:
        return  # both values of a size line are sizes
    if schema.contest_format.has_case_count and (cases := _find_case_spans(cells)):
        yield cases
    if schema.contest_format.has_single_size and (square := _parse_span(cells, 0, 1)):
        yield [square]


def _find_case_spans(cells: Cells) -> list[_TableSpan]:
    """Return a span for each case if the first value is a case count, or an empty list if a case is incomplete."""
    case_count = cells.digits.item(0) if cells.size and cells.decimal_places[0] == 0 else 0
    spans: list[_TableSpan] = []
    for _ in range(case_count):
        span = _parse_span(cells, spans[-1].end_index if spans else 1, 2)
        if span is None:
            return []
        spans.append(span)
    return spans


def _parse_span(cells: Cells, size_index: int, size_value_count: int) -> _TableSpan | None:
    """Return the span whose size is the `size_value_count` values at `size_index`, if `cells` contains all of it."""
    size = cells[size_index : size_index + size_value_count]
    if size.size < size_value_count or size.decimal_places.any() or size.digits.min() < 1:
        return None
    span = _TableSpan(size_index, size_index + size_value_count, size.digits.item(0), size.digits.item(-1))
    return span if span.end_index <= cells.size else None


def _find_line_breaks(line_ends: Array, start: int, end: int) -> Array:
    """Return the line ends strictly between the value indices `start` and `end`, relative to `start`."""
    return line_ends[line_ends.searchsorted(start, "right") : line_ends.searchsorted(end)] - start


def _has_one_row_per_line(line_ends: Array, span: _TableSpan) -> bool:
    line_breaks = _find_line_breaks(line_ends, span.start_index - 1, span.end_index + 1) - 1
    if len(line_breaks) != span.row_count + 1:
        return False
    return bool((line_breaks == np.arange(span.row_count + 1) * span.column_count).all())


def _has_consistent_line_breaks(line_ends: Array, span: _TableSpan) -> bool:
    """Return whether the table is on the line of its size, or below it as rows, as one line or one value per line."""
    if len(line_ends) == 1 or _has_one_row_per_line(line_ends, span):
        return True
    if not _is_at_line_end(line_ends, span.end_index):
        return False
    if not _is_at_line_end(line_ends, span.start_index):
        return not _find_line_breaks(line_ends, span.size_index, span.end_index).size
    break_count = _find_line_breaks(line_ends, span.start_index, span.end_index).size
    return break_count in (0, span.end_index - span.start_index - 1)


def _is_at_line_end(line_ends: Array, value_count: int) -> bool:
    """Return whether a line ends after exactly `value_count` values."""
    return bool(line_ends[line_ends.searchsorted(value_count)] == value_count)


def _build_span_sheet(lines: NonEmptyLines, line_ends: Array, span: _TableSpan) -> Sheet:
    """Return the cells of `span` as a sheet, with a line number per row or, if rows are not lines, per cell."""
    cells = lines.cells[span.start_index : span.end_index].reshape(span.row_count, span.column_count)
    kind = SheetKind.SQUARE_CONTEST_TEXT if span.start_index - span.size_index == 1 else SheetKind.CONTEST_TEXT
    first_line, last_line = line_ends.searchsorted([span.start_index, span.end_index - 1], "right")
    line_numbers = lines.line_numbers[first_line : last_line + 1]
    if _has_one_row_per_line(line_ends, span):
        return Sheet(cells, WHITESPACE_DELIMITER, source_numbers=(line_numbers, None), kind=kind)
    widths = np.diff(line_ends[first_line : last_line + 1].clip(max=span.end_index), prepend=span.start_index)
    cell_line_numbers = line_numbers.astype(np.int32).repeat(widths).reshape(cells.shape)
    return Sheet(cells, WHITESPACE_DELIMITER, kind=kind, cell_line_numbers=cell_line_numbers)


def _format_values(values: Cells, line_breaks: Array) -> str:
    """Join `values` with spaces, starting a new line at each index in `line_breaks`."""
    texts = values.to_texts()
    lines = (texts[start:end] for start, end in pairwise([0, *line_breaks.tolist(), len(texts)]))
    return "".join(" ".join(line) + "\n" for line in lines if line)


def _create_line_break_diagnostic(lines: NonEmptyLines) -> Diagnostic:
    may_be_data_row = len(lines.widths) == 1 and lines.cells.size <= MAX_SHORT_ROW_VALUES
    return Diagnostic(
        "Read as contest text, ignoring line breaks: the size at the start says where each row ends.",
        suggested_actions=(NO_SIZE_LINE_ACTION,) if may_be_data_row else (),
        code="ignored-line-breaks",
    )
