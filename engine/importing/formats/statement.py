"""Reader for text copied from a problem statement: finds each sample input, and the output that follows it.

Samples are detected by their shape, so their titles may be in any language. If the line above a candidate could be a
header row, the candidate also needs a code fence, a colon, an output or a keyword for "input". A worked example that
has its own size line can be mistaken for a sample.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from engine.importing.formats.base import FormatInput
from engine.importing.formats.contest import (
    NO_SIZE_LINE_ACTION,
    READ_AS_SCANF_ACTION,
    NonEmptyLines,
    has_matching_size_prefix,
    is_expected_output,
    parse_as_scanf,
    parse_contest_or_scanf,
)
from engine.importing.formats.tokenizer import tokenize_text
from engine.importing.hooks import ImportTarget
from engine.importing.sheet import Sheet, SheetCollection
from engine.importing.values.base import is_value_text
from engine.table.data import Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import format_count, quote_text

SAMPLE_SEARCH_LENGTH = 1 << 16  # a sample must start within this many characters
_MAX_STATEMENT_BYTES = 1 << 25
_MAX_SAMPLES = 1000
_MAX_NARROW_SAMPLE_LINE = 100  # after this line of a long text, a sample of one or two columns is a coincidence
_MAX_COMPARED_LINES = 50
_MAX_EXTRA_DIGITS = 2  # a row's numbers may be this much longer than the numbers above it
_LINE_SUFFIX_LENGTH = 200  # enough characters to contain the last two cells of a line

_NUMBER_PATTERN = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)?")
_DIGITS_LINE_PATTERN = re.compile(r"[0-9\s]+")
_SIZE_LINE_PATTERN = re.compile(r"([0-9]{1,9})(?:\s+([0-9]{1,9}))?")
_LABEL_PATTERN = re.compile(r"[^:：]{1,40}[:：]\s*(?=[0-9][0-9\s]*$)")  # as in `Input: 3 2`
_MARKDOWN_PREFIXES = ("```", "~~~", "##")
# Used only where the shape is ambiguous, for example when two words are above two columns.
_INPUT_KEYWORD_PATTERN = re.compile(
    r"input|eingabe|entrada|entrée|masukan|ingresso|invoer|wejści|ввод|входн|вхідн|入力|输入|輸入|입력", re.IGNORECASE
)


class SampleShape(Enum):
    """How the lines of a sample match its size line."""

    ROW_PER_LINE = auto()
    REFLOWED = auto()  # the expected number of values, all on one line or one per line
    EXTRA_LINES = auto()  # the rows and more lines, which are an error unless they are the correct output
    MISMATCHED = auto()  # only the first row matches


class StatementSample(NamedTuple):
    """A sample's position in the statement, as the indices of its non-empty lines."""

    input_lines: list[int]
    output_lines: list[int]
    title_line: int | None  # the nearest line of text above, or the size line itself if it has a label
    shape: SampleShape

    @property
    def is_complete(self) -> bool:
        """Whether the input has exactly the values that its size line states."""
        return self.shape in (SampleShape.ROW_PER_LINE, SampleShape.REFLOWED)

    @property
    def is_nontrivial(self) -> bool:
        """Whether the input is too large to match by coincidence, as `1` above `1` does."""
        return len(self.input_lines) > 2 or self.shape is SampleShape.REFLOWED

    @property
    def is_missing_output(self) -> bool:
        """Whether no lines that could be its output have been found yet."""
        return not self.output_lines and self.shape is not SampleShape.EXTRA_LINES


class _NumberBlock(NamedTuple):
    """A group of numeric lines that may be one input or one output."""

    line_indices: list[int]
    title_line: int | None
    is_separated: bool  # a blank line or a title precedes it


def may_be_statement(format_input: FormatInput) -> bool:
    """Return whether the options allow a problem statement, and the input may contain a sample."""
    if not format_input.may_have_size_line or format_input.options.delimiter:
        return False
    return may_contain_sample(format_input.utf8_content)


def read_statement(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection | None:
    """Return the statement's samples as sheets, or None if the input is more likely a table."""
    collection, diagnostics = parse_statement(format_input.target, format_input.utf8_content, progress)
    format_input.diagnostics += diagnostics
    return collection


def is_statement(text: str) -> bool:
    """Return whether `text` contains a sample. Only a prefix is searched, which is fast enough for the GUI thread."""
    prefix = text[:SAMPLE_SEARCH_LENGTH]
    if not may_contain_sample(prefix.encode(errors="replace")):
        return False
    parser = StatementParser(prefix, has_case_count=True)
    samples = parser.find_samples()
    return bool(samples) and not parser.may_be_table_with_header(samples[0])


def may_contain_sample(data: bytes) -> bool:
    """Return whether `data` has a size line above a line of that width, or is short and has an input keyword.

    This fast check avoids the full search for nearly every table.
    """
    prefix = data[:SAMPLE_SEARCH_LENGTH].decode(errors="ignore")
    is_short = len(data) < SAMPLE_SEARCH_LENGTH
    rows = [_strip_label(line.strip()).split() for line in prefix.split("\n") if line.strip()]
    for row_index, (row, next_row) in enumerate(pairwise(rows)):
        is_size_line = _SIZE_LINE_PATTERN.fullmatch(" ".join(row)) and int(row[-1]) == len(next_row)
        if is_size_line and (len(next_row) > 2 or row_index < _MAX_NARROW_SAMPLE_LINE or is_short):
            return True
    return is_short and bool(_INPUT_KEYWORD_PATTERN.search(prefix))


def parse_statement(
    target: ImportTarget, data: bytes, progress: ProgressCallback, *, as_scanf: bool = False
) -> tuple[SheetCollection | None, list[Diagnostic]]:
    """Return one sheet per sample in `data`, or None with any warnings if `data` should be read as a table.

    Args:
        as_scanf: Accept a sample whose rows are not lines, even if no output follows it.
    """
    if len(data) > _MAX_STATEMENT_BYTES or not may_contain_sample(data):
        return None, []
    has_case_count = target.schema.contest_format.has_case_count
    parser = StatementParser(data.decode(), has_case_count, scale_progress(progress, 0.0, 0.5))
    samples = parser.find_samples()
    if not samples or parser.is_entire_text(samples[0]):
        return None, []
    first_sample = samples[0]
    line_number = first_sample.input_lines[0] + 1
    if parser.may_be_table_with_header(first_sample):
        if not (first_sample.is_complete and first_sample.is_nontrivial):
            return None, []
        size_line = parser.lines[line_number - 1]
        warning = Diagnostic(
            f"Line {line_number} ({quote_text(size_line)}) was read as data. If it is a size line, leave it out.",
            needs_confirmation=True,
            code="possible-size-line",
            fields={"line_number": line_number, "text": size_line},
        )
        return None, [warning]
    if first_sample.shape is SampleShape.REFLOWED and not (first_sample.output_lines or as_scanf):
        warning = Diagnostic(
            f"Contest text may start in line {line_number}.",
            needs_confirmation=True,
            suggested_actions=(READ_AS_SCANF_ACTION,),
            code="possible-contest-text",
            fields={"line_number": line_number},
        )
        return None, [warning]
    if len(samples) > _MAX_SAMPLES:
        raise InputError(
            f"The text holds {len(samples):,} samples, which is past the limit of {_MAX_SAMPLES:,}.",
            code="too-many-samples",
            fields={"sample_count": len(samples), "limit": _MAX_SAMPLES},
        )
    try:
        collections = [_parse_sample(target, parser, sample, scale_progress(progress, 0.5, 1.0)) for sample in samples]
    except InputError:
        if first_sample.title_line is None and first_sample.shape is SampleShape.EXTRA_LINES:
            return None, []  # there is no evidence of a statement, so the text is read as a table
        raise
    if not collections[0].sheets:
        return None, []
    return _merge_samples(collections), []


class StatementParser:
    """Finds the samples in a problem statement. Lines are identified by their index in `lines`.

    Args:
        has_case_count: Whether a sample may start with a count of test cases.
    """

    def __init__(self, text: str, has_case_count: bool, progress: ProgressCallback = ignore_progress) -> None:
        self._original_lines = [line.strip() for line in text.split("\n")]
        self.lines = list(map(_strip_label, self._original_lines))
        self._labeled_lines = {index for index, line in enumerate(self._original_lines) if line != self.lines[index]}
        self._has_case_count = has_case_count
        self._widths: list[int] = []  # the number of values in each numeric line; 0 for other lines
        self._width_change_counts: list[int] = []  # cumulative for each line, ignoring blank lines
        width = 0
        last_non_blank_width = 0
        change_count = 0
        for line_index, line in enumerate(self.lines):
            progress(line_index / len(self.lines))
            width = _count_numbers(line, previous_width=width)
            self._widths.append(width)
            if line and width != last_non_blank_width:
                last_non_blank_width = width
                change_count += 1
            self._width_change_counts.append(change_count)

    def find_samples(self) -> list[StatementSample]:
        """Return the samples in order, or an empty list if the text is more likely a table."""
        candidates, has_unmatched_numbers = self._find_candidates()
        if not candidates:
            return []
        samples = [sample for sample in candidates if sample.is_nontrivial] or candidates
        named_row_count = sum(
            _is_named_row(line) for line, width in zip(self.lines, self._widths, strict=True) if not width
        )
        min_table_rows = len(samples[0].input_lines) if samples[0].is_complete else 2
        resembles_table = has_unmatched_numbers or named_row_count >= min_table_rows
        if not any(map(self._is_certain, samples)):
            return [] if resembles_table else samples
        # If one sample is certain, other numbers are the statement's worked examples, limits and explanations.
        explicit_samples = [
            sample
            for sample in candidates
            if self._has_input_keyword(sample.title_line) or (sample is samples[0] and sample.title_line is None)
        ]
        if resembles_table and explicit_samples:
            return explicit_samples
        return [
            sample
            for sample in samples
            if sample.shape is not SampleShape.MISMATCHED or sample.output_lines or sample in explicit_samples
        ]

    def is_entire_text(self, sample: StatementSample) -> bool:
        """Return whether the text contains nothing but the input of `sample`."""
        return sample.title_line is None and len(sample.input_lines) == sum(map(bool, self.lines))

    def may_be_table_with_header(self, sample: StatementSample) -> bool:
        """Return whether the title of `sample` may be a header row, and its size line the first data row."""
        if sample.title_line is None or sample.title_line in self._labeled_lines:
            return False
        title = self.lines[sample.title_line]
        size_width = self._widths[sample.input_lines[0]]
        column_count = self._widths[sample.input_lines[-1]]
        if title.startswith(_MARKDOWN_PREFIXES) or title.endswith((":", "：")) or _INPUT_KEYWORD_PATTERN.search(title):
            return False
        has_cases = sample.is_complete and size_width == column_count == 1 and self._widths[sample.input_lines[1]] == 2
        if has_cases or sample.shape is SampleShape.REFLOWED:
            return False
        if len(re.split(r"\s{2,}|\t", title)) == column_count and (size_width == column_count or column_count > 1):
            return True
        title_words = title.split()
        if len(title_words) != column_count or _NUMBER_PATTERN.fullmatch(title_words[-1].lstrip("#")):
            return False
        if not sample.is_complete:
            return True
        return size_width == column_count and not self._has_unambiguous_output(sample, len(title_words))

    def _find_candidates(self) -> tuple[list[StatementSample], bool]:
        """Return the candidate samples, and whether some numbers are neither an input nor an output."""
        samples: list[StatementSample] = []
        has_unmatched_numbers = False
        for block in self._iter_blocks():
            pending = samples[-1] if samples and samples[-1].is_missing_output else None
            output_lines = self._find_output_lines(block.line_indices, pending.input_lines if pending else [])
            shape = self._classify_block(block, is_output_expected=pending is not None)
            if pending and self._may_continue_input(pending, block, shape):
                input_lines = pending.input_lines + (output_lines or block.line_indices)
                samples[-1] = pending._replace(input_lines=input_lines, shape=SampleShape.EXTRA_LINES)
            elif pending and output_lines and shape is not SampleShape.ROW_PER_LINE:
                samples[-1] = pending._replace(output_lines=output_lines)
            elif shape:
                samples.append(StatementSample(block.line_indices, [], block.title_line, shape))
            elif samples and block.title_line is None and len(block.line_indices) > 1:
                return [], True
            elif pending or not samples:
                has_unmatched_numbers |= not self._has_output_shape(block.line_indices)
        return samples, has_unmatched_numbers

    def _iter_blocks(self) -> Iterator[_NumberBlock]:
        """Yield the runs of numeric lines between lines of text, split after each complete input."""
        title_line = None
        run: list[int] = []
        for line_index, line in enumerate(self.lines):
            if self._widths[line_index] and line_index not in self._labeled_lines:
                run.append(line_index)
            elif line:
                yield from self._split_run(run, title_line)
                title_line = line_index
                run = [line_index] if line_index in self._labeled_lines else []
        yield from self._split_run(run, title_line)

    def _split_run(self, run: list[int], title_line: int | None) -> Iterator[_NumberBlock]:
        """Split the line indices `run` into complete inputs and the blocks between them."""
        start = 0
        while start < len(run):
            end = start + self._count_input_lines(run, start)
            if end - start <= 2 or (start and self._widths[run[end - 1]] == 1):
                # This block is not an input, so it extends to the next input that follows a blank line.
                after_blank = (index for index in range(start + 1, len(run)) if run[index] - run[index - 1] > 1)
                end = next((index for index in after_blank if self._count_input_lines(run, index) > 2), len(run))
            yield _NumberBlock(run[start:end], title_line, is_separated=not start or run[start] - run[start - 1] > 1)
            start = end

    def _has_input_keyword(self, title_line: int | None) -> bool:
        """Return whether the title or the line above it has a word for "input".

        The line above counts because the title may be a button's text or a code fence.
        """
        if title_line is None:
            return False
        lines = [line for line in self._original_lines[max(0, title_line - 2) : title_line + 1] if line][-2:]
        return any(map(_INPUT_KEYWORD_PATTERN.search, lines))

    def _is_certain(self, sample: StatementSample) -> bool:
        """Return whether an output or a keyword, in addition to its shape, identifies `sample` as a sample."""
        if sample.shape is SampleShape.MISMATCHED or not sample.is_nontrivial:
            return False
        if sample.title_line is None:  # with tabs, it may be the first rows of a spreadsheet
            return not sample.is_missing_output and "\t" not in self.lines[sample.input_lines[0]]
        return bool(sample.output_lines) or self._has_input_keyword(sample.title_line)

    def _classify_block(self, block: _NumberBlock, is_output_expected: bool) -> SampleShape | None:
        """Return the shape of `block` as an input, or None if it is not an input."""
        indices = block.line_indices
        # A single column of output can match its own first line, as `2 1`, `1`, `2` does.
        if self._count_input_lines(indices) == len(indices) and (
            self._widths[indices[-1]] > 1 or not is_output_expected
        ):
            return SampleShape.ROW_PER_LINE
        if self._has_input_keyword(block.title_line) and (len(indices) <= 2 or self._has_output_shape(indices)):
            values = " ".join(token for index in indices for token in self.lines[index].split())
            if has_matching_size_prefix(tokenize_text(values.encode()).cells):
                return SampleShape.REFLOWED
        size = self._parse_size(indices[0])
        if size and len(indices) > 1 and self._widths[indices[0]] != size[1] == self._widths[indices[1]]:
            return SampleShape.MISMATCHED
        return None

    def _may_continue_input(self, sample: StatementSample, block: _NumberBlock, shape: SampleShape | None) -> bool:
        """Return whether `block`, which has the shape `shape`, may be extra rows of `sample`."""
        if block.title_line != sample.title_line:
            return False
        if block.title_line is None and not block.is_separated and shape is not SampleShape.ROW_PER_LINE:
            return True
        # Below a title, a single line after a blank line is an output even if it resembles a row.
        distance = block.line_indices[0] - sample.input_lines[-1]
        is_separate_output = (
            block.title_line is not None
            and len(block.line_indices) == 1
            and distance > _compute_line_spacing(sample.input_lines[-2:])
        )
        return not is_separate_output and self._resembles_rows(block.line_indices, sample.input_lines)

    def _find_output_lines(self, line_indices: list[int], input_lines: list[int]) -> list[int]:
        """Return the prefix of `line_indices` before any prose or wider spacing, if it has the shape of an output."""
        output_lines = line_indices[:1]
        spacing = _compute_line_spacing(input_lines[-2:] if len(input_lines) > 1 else line_indices)
        for previous_index, index in pairwise(line_indices):
            if index - previous_index > spacing or not _DIGITS_LINE_PATTERN.fullmatch(self.lines[index]):
                break
            output_lines.append(index)
        return output_lines if self._has_output_shape(output_lines) else []

    def _has_unambiguous_output(self, sample: StatementSample, title_word_count: int) -> bool:
        """Return whether the output cannot be a row of totals: it is unlike the rows, or is titled like the input."""
        if not sample.output_lines or not _DIGITS_LINE_PATTERN.fullmatch(self.lines[sample.output_lines[0]]):
            return False
        lines_between = self.lines[sample.input_lines[-1] + 1 : sample.output_lines[0]]
        if title_word_count > 1 and any(len(line.split()) == title_word_count for line in lines_between):
            return True
        return not self._resembles_rows(sample.output_lines, sample.input_lines)

    def _parse_size(self, line_index: int) -> tuple[int, int] | None:
        """Return the row count and column count of a size line, or None for any other line."""
        match = _SIZE_LINE_PATTERN.fullmatch(self.lines[line_index])
        return (int(match[1]), int(match[2] or match[1])) if match else None

    def _count_input_lines(self, run: list[int], start: int = 0) -> int:
        """Count the lines of the contest input (one table, or several cases) at `run[start]`; 0 if there is none."""
        size = self._parse_size(run[start])
        if size and self._has_case_count and self._widths[run[start]] == 1:
            case_count = size[0]
            end = start + 1
            for _ in range(case_count):
                if end == len(run) or self._widths[run[end]] != 2:
                    break
                case_line_count = self._count_table_lines(run, end)
                if not case_line_count:
                    break
                end += case_line_count
            else:
                return end - start if case_count else 0
        return self._count_table_lines(run, start)

    def _count_table_lines(self, run: list[int], start: int) -> int:
        """Count the size line at `run[start]` and its rows. Return 0 if the rows do not match the size."""
        row_count, column_count = self._parse_size(run[start]) or (0, 0)
        if not 0 < row_count < len(run) - start:
            return 0
        first_row = run[start + 1]
        last_row = run[start + row_count]
        has_constant_width = self._width_change_counts[first_row] == self._width_change_counts[last_row]
        return row_count + 1 if self._widths[first_row] == column_count and has_constant_width else 0

    def _has_output_shape(self, line_indices: list[int]) -> bool:
        """Return whether every line after the first has exactly one value."""
        return all(self._widths[index] == 1 for index in line_indices[1:])

    def _resembles_rows(self, line_indices: list[int], input_lines: list[int]) -> bool:
        """Return whether the lines are as wide as the last of `input_lines`, with numbers of a similar length."""
        if any(self._widths[index] != self._widths[input_lines[-1]] for index in line_indices):
            return False
        return self._get_max_token_length(line_indices) <= self._get_max_token_length(input_lines) + _MAX_EXTRA_DIGITS

    def _get_max_token_length(self, line_indices: list[int]) -> int:
        return max(len(token) for index in line_indices[-_MAX_COMPARED_LINES:] for token in self.lines[index].split())


def _compute_line_spacing(line_indices: list[int]) -> int:
    """Return the minimum step between `line_indices`. It exceeds 1 if copying added blank lines after every line."""
    return min((index - previous_index for previous_index, index in pairwise(line_indices)), default=1)


def _strip_label(line: str) -> str:
    """Remove a prefix such as `Input: ` from a line of integers."""
    label = _LABEL_PATTERN.match(line)
    return line[label.end() :] if label else line


def _count_numbers(line: str, previous_width: int) -> int:
    """Return the number of tokens in a numeric line, or 0 for any other line.

    A row with a typo is numeric if it starts with a number, and is mostly numbers or has `previous_width` tokens.
    """
    tokens = line.split()
    if _DIGITS_LINE_PATTERN.fullmatch(line):
        return len(tokens)
    if not tokens or not _NUMBER_PATTERN.fullmatch(tokens[0]):
        return 0
    number_count = sum(bool(_NUMBER_PATTERN.fullmatch(token)) for token in tokens)
    return len(tokens) if 2 * number_count > len(tokens) or len(tokens) == previous_width else 0


def _is_named_row(line: str) -> bool:
    """Return whether `line` has at least three cells and ends with two values."""
    cells = re.split(r"[\s,;|]+", line[-_LINE_SUFFIX_LENGTH:])
    return len(cells) > 2 and is_value_text(cells[-1]) and is_value_text(cells[-2])


def _merge_samples(collections: list[SheetCollection]) -> SheetCollection:
    """Combine the samples' sheets into one collection. If the first sample has test cases, omit the other samples."""
    if len(collections) == 1:
        return collections[0]
    if collections[0].has_cases:
        omitted_count = len(collections) - 1
        message = f"Left out {format_count(omitted_count, 'later sample')}."
        diagnostic = Diagnostic(message, code="omitted-samples", fields={"sample_count": omitted_count})
        return collections[0].with_diagnostics(diagnostic)
    sheets_by_name: dict[str, Sheet] = {}
    for sample_number, collection in enumerate(collections, 1):
        for case_number, sheet in enumerate(collection.sheets, 1):
            if collection.has_cases:  # the sample's output covers all of its cases, so it does not apply to one
                sheets_by_name[f"Sample {sample_number}, case {case_number}"] = sheet._replace(sample_output="")
            else:
                sheets_by_name[f"Sample {sample_number}"] = sheet
    return SheetCollection(list(sheets_by_name.values()), list(sheets_by_name), sheet_noun="sample")


def _parse_sample(
    target: ImportTarget, parser: StatementParser, sample: StatementSample, progress: ProgressCallback
) -> SheetCollection:
    """Parse the input of `sample` as contest text and attach its output. The result is empty if it has no size line."""
    first_index = sample.input_lines[0]
    last_index = sample.input_lines[-1]
    # Blank lines replace the preceding text, so that messages have the statement's line numbers.
    text = "\n" * first_index + "\n".join(" ".join(line.split()) for line in parser.lines[first_index : last_index + 1])
    lines = NonEmptyLines(tokenize_text(text.encode(), progress=progress))
    parse_lines = parse_as_scanf if sample.shape is SampleShape.REFLOWED else parse_contest_or_scanf
    try:
        collection = parse_lines(target, lines, progress)
    except InputError as error:
        if sample.title_line is None or sample.title_line == first_index:
            raise
        header_row = str(sample.title_line + 1)
        raise InputError(
            error.message,
            code=error.code,
            fields=error.fields,
            cli_hint=f"If there is no size line, and line {header_row} holds headings, use --header {header_row}.",
            suggested_actions=[SuggestedAction(NO_SIZE_LINE_ACTION.label, {"header": header_row})],
            line_number=error.line_number,
        ) from None
    if collection is None:
        return SheetCollection([])
    first_number = first_index + 1
    last_number = last_index + 1
    location = f"lines {first_number} to {last_number}" if first_number < last_number else f"line {first_number}"
    diagnostic = Diagnostic(
        f"Read the contest text in {location}, and left out the rest.",
        code="statement-sample",
        fields={"first_line_number": first_number, "last_line_number": last_number},
    )
    collection = collection.with_diagnostics(diagnostic)
    if not sample.output_lines:
        return collection
    output = "".join(parser.lines[index] + "\n" for index in sample.output_lines)
    output_number = sample.output_lines[0] + 1
    fields = {"line_number": output_number}
    diagnostic = Diagnostic(f"Its output starts in line {output_number}.", code="sample-output", fields=fields)
    if output_number == last_number + 1:
        output_cells = tokenize_text(output.encode(), progress=progress).cells
        if not is_expected_output(target, collection.sheets, output_cells, progress):
            message = f"The numbers from line {output_number} on are neither rows nor the correct output."
            diagnostic = Diagnostic(message, needs_confirmation=True, code="unexpected-trailing-numbers", fields=fields)
    sheets = [sheet.with_diagnostics(diagnostic)._replace(sample_output=output) for sheet in collection.sheets]
    return collection._replace(sheets=sheets)
