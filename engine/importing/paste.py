"""Parses clipboard text that is pasted inside a table. Unlike an import, it excludes no row or column."""

import re
from collections.abc import Sequence

import numpy as np

from engine.importing.formats.base import DETECTION_PREFIX_BYTES, has_contest_text_prefix
from engine.importing.formats.contest import MAX_SHORT_ROW_VALUES, has_matching_size_prefix
from engine.importing.formats.statement import SAMPLE_SEARCH_LENGTH, is_statement
from engine.importing.formats.tokenizer import tokenize_text
from engine.importing.hooks import ImportTarget
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.schema import TableSchema
from engine.importing.sheet import ESCAPE_PREFIX, METADATA_PREFIX, Sheet
from engine.importing.source import Source
from engine.importing.values.base import KIND_EMPTY, KIND_TEXT, KIND_TYPO, KIND_VALUE, is_value_text
from engine.table.cells import BLANK_CODE, Array, is_numeric_text
from engine.table.data import COLUMNS, ROWS, Diagnostic, MetadataColumn, TableData, normalize_name
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import quote_text

MAX_SINGLE_VALUE_LENGTH = 1000
SAMPLE_TEXT_LENGTH = 20_000  # characters that are examined to recognize a single column
SAMPLE_LINE_COUNT = 200
SAMPLE_EDGE_LENGTH = 50  # rows and columns that are examined to recognize names


def is_single_value(text: str) -> bool:
    """Return whether `text` is the content of one cell: a single line that is not a list of numbers."""
    if len(text) > MAX_SINGLE_VALUE_LENGTH:  # tested first, since the GUI thread must not copy megabytes
        return False
    text = text.removesuffix("\n").removesuffix("\r")
    if any(separator in text for separator in "\t\r\n"):
        return False
    tokens = text.replace(",", " ").replace(";", " ").split()
    return is_numeric_text(text.strip()) or sum(map(is_numeric_text, tokens)) < 2


def is_contest_text(text: str) -> bool:
    """Return whether pasted `text` is meant as contest text, and so as a whole table. It may still be truncated."""
    lines = text[:DETECTION_PREFIX_BYTES].replace("\u00a0", " ").lstrip("\ufeff").strip().splitlines()
    if len(lines) > 1 and has_contest_text_prefix("\n".join([*lines, ""]).encode(errors="replace")):
        return True
    is_from_spreadsheet = bool(lines) and "\t" in lines[0] and not any(map(str.isalpha, lines[0]))
    return not is_from_spreadsheet and (_is_contest_line(text) or is_statement(text))


def is_different_table(block: TableData, table: TableData) -> bool:
    """Return whether pasting `block` at the top left of `table` would leave old values under new names."""
    if not (block.row_names and block.column_names):
        return False
    return any(
        block.shape[1 - axis] < table.shape[1 - axis]
        and any(old and old != new for old, new in zip(table.get_names(axis), block.get_names(axis), strict=False))
        for axis in (ROWS, COLUMNS)
    )


def parse_pasted_block(
    target: ImportTarget,
    text: str,
    options: ImportOptions,
    has_names: tuple[bool, bool] | None,
    table: TableData,
    position: tuple[int, int],
    progress: ProgressCallback = ignore_progress,
    metadata_headers: Sequence[str] = (),
) -> tuple[TableData, list[Diagnostic]]:
    """Parse `text` as a block to paste into `table`, and return the block and its diagnostics.

    Args:
        has_names: For text that Gridproof copied, whether it has row names and column names. Otherwise None.
        position: The row and column of `table` at which the block will start.
        metadata_headers: For text that Gridproof copied, the headers of the metadata columns after the names.

    Raises:
        InputError: `text` is invalid, or ambiguous; then the suggested actions give the `options` that resolve it.
    """
    schema = target.schema
    if not options.delimiter and _is_single_column(schema, text):
        options = options._replace(delimiter="tab")
    headerless_options = options._replace(header=OPTION_NONE)
    sheet = Source(text).load_sheets(target, headerless_options, scale_progress(progress, 0.0, 0.6)).sheets[0]
    row_count, column_count = sheet.cells.shape
    is_native = has_names is not None or sheet.cells.get_text(0, 0) == schema.corner_header  # written by Gridproof
    if has_names is None:
        has_names = (
            (True, True) if is_native else _resolve_name_edges(schema, sheet, options, table, position, progress)
        )
    first_row = int(has_names[COLUMNS])
    first_column = int(has_names[ROWS])
    if row_count == first_row or column_count == first_column:  # no value would remain
        first_row = first_column = 0

    headers_by_column = dict(enumerate(metadata_headers, 1))
    if not headers_by_column and first_row and first_column:
        headers_by_column = _find_metadata_headers(sheet, table)
    escape_prefix = ESCAPE_PREFIX if is_native else ""
    metadata_columns = []
    for column, header in headers_by_column.items():
        texts = map(normalize_name, sheet.cells[first_row:, column].to_texts())
        metadata_columns.append(MetadataColumn(header, tuple(item.removeprefix(escape_prefix) for item in texts)))

    data_columns: slice | Array = slice(first_column, None)
    if headers_by_column:
        data_columns = np.delete(np.arange(column_count), [0, *headers_by_column])
    diagnostics: list[Diagnostic] = []
    cells = schema.cell_parser.parse_cells(
        sheet.cells[first_row:, data_columns],
        sheet._replace(has_known_headers=is_native, is_partial=True),
        options,
        diagnostics,
        scale_progress(progress, 0.6, 1.0),
    )

    row_names: tuple[str, ...] = ()
    if first_column:
        row_names = _parse_pasted_names(schema.nouns[ROWS], sheet.cells[first_row:, 0].to_texts(), is_native)
    column_names: tuple[str, ...] = ()
    if first_row:
        column_names = _parse_pasted_names(schema.nouns[COLUMNS], sheet.cells[0, data_columns].to_texts(), is_native)
    return TableData(cells, row_names, column_names, metadata_columns=tuple(metadata_columns)), diagnostics


def _is_contest_line(text: str) -> bool:
    """Return whether `text` is contest text on one line. A short line is more likely meant as a row of the table."""
    first_line, _, output = text[:SAMPLE_SEARCH_LENGTH].strip().partition("\n")
    tokens = first_line.split()
    if len(tokens) <= max(MAX_SHORT_ROW_VALUES, len(output.split())):
        return False
    return has_matching_size_prefix(tokenize_text(" ".join(tokens).encode(errors="replace")).cells)


def _is_single_column(schema: TableSchema, text: str) -> bool:
    """Return whether `text` is one column of a spreadsheet: it has no tab, and commas and spaces are part of its cells.

    Raises:
        InputError: Each line could be one number or several, as `1,5` could.
    """
    lines = [line.strip() for line in text[:SAMPLE_TEXT_LENGTH].splitlines()[:SAMPLE_LINE_COUNT] if line.strip()]
    if any("\t" in line for line in lines):
        return False
    if 2 * sum(_has_several_values(schema, line) for line in lines) >= len(lines):
        return False
    example = next(filter(is_numeric_text, lines), None)
    delimiter = next((candidate for candidate in (",", " ") if all(candidate in line for line in lines)), None)
    if example and delimiter:
        raise InputError(
            f"{quote_text(example)} could be one {schema.value_noun} or several. Nothing was pasted yet.",
            code="ambiguous-pasted-delimiter",
            fields={"text": example, "delimiter": delimiter},
            suggested_actions=[
                SuggestedAction(f"It is one {schema.value_noun}", {"delimiter": "tab"}),
                SuggestedAction(f"It is several {schema.value_noun}s", {"delimiter": delimiter}),
            ],
        )
    return True


def _has_several_values(schema: TableSchema, line: str) -> bool:
    if schema.cell_parser.is_single_value(line):
        return False
    tokens = re.split(r'[ ,;|"\[\]]+', line)
    return len(tokens) > 1 and any(map(is_value_text, tokens))


def _find_metadata_headers(sheet: Sheet, table: TableData) -> dict[int, str]:
    """Return the headers, by column, that have METADATA_PREFIX or that equal that of a metadata column of `table`."""
    known_headers = {header for header, _ in table.metadata_columns} - {*table.column_names}
    metadata_headers = {
        column: header.removeprefix(METADATA_PREFIX).lstrip()
        for column, header in enumerate(map(normalize_name, sheet.cells[0, 1:].to_texts()), 1)
        if header in known_headers or header.startswith(METADATA_PREFIX)
    }
    has_data_column = len(metadata_headers) + 1 < sheet.cells.shape[COLUMNS]
    return metadata_headers if has_data_column else {}


def _parse_pasted_names(noun: str, texts: list[str], is_native: bool) -> tuple[str, ...]:
    """Normalize `texts`. In text that Gridproof wrote (`is_native`), a default name such as "Student 3" becomes ""."""
    if not is_native:
        return tuple(map(normalize_name, texts))
    names = (normalize_name(text).removeprefix(ESCAPE_PREFIX) for text in texts)
    return tuple("" if re.fullmatch(rf"{re.escape(noun.capitalize())} \d+", name) else name for name in names)


def _resolve_name_edges(
    schema: TableSchema,
    sheet: Sheet,
    options: ImportOptions,
    table: TableData,
    position: tuple[int, int],
    progress: ProgressCallback,
) -> tuple[bool, bool]:
    """Return whether `sheet` has row names and column names.

    Text can be names only at the edges of `table`. Inside it, text is an invalid cell.
    """
    has_text_column, has_text_row = _detect_text_edges(schema, sheet, progress)
    has_row_names = has_text_column and position[COLUMNS] == 0
    has_column_names = has_text_row and position[ROWS] == 0
    if has_row_names != has_column_names:
        axis = ROWS if has_row_names else COLUMNS
        if not _has_names_on_edge(schema, sheet, options, table, position, axis):
            return False, False
    return has_row_names, has_column_names


def _has_names_on_edge(
    schema: TableSchema, sheet: Sheet, options: ImportOptions, table: TableData, position: tuple[int, int], axis: int
) -> bool:
    """Return whether the text on the only text edge of `sheet` is the names along `axis`.

    Raises:
        InputError: It is ambiguous. A value such as `sick`, if taken for a name, would shift every value after it.
    """
    if axis == COLUMNS:
        option_key = "header"
        edge_cells = sheet.cells[0, :SAMPLE_EDGE_LENGTH]
    else:
        option_key = "labels"
        edge_cells = sheet.cells[:SAMPLE_EDGE_LENGTH, 0]
    if option_value := options.get_value(option_key):
        return option_value != OPTION_NONE
    texts = tuple(map(normalize_name, edge_cells.to_texts()))
    existing_names = table.get_names(axis)[position[axis] : position[axis] + len(texts)]
    if texts == existing_names or sheet.cells.shape[1 - axis] > table.shape[1 - axis]:
        return True
    example = next(filter(None, texts))
    raise InputError(
        f"Is {quote_text(example)} the {schema.get_noun(table, axis)}'s name, or does it stand for a "
        f"{schema.value_noun}? Nothing was pasted yet.",
        code="ambiguous-pasted-name",
        fields={"text": example},
        suggested_actions=[
            SuggestedAction("It is the name", {option_key: "1"}),
            SuggestedAction(f"It stands for a {schema.value_noun}", {option_key: OPTION_NONE}),
        ],
    )


def _detect_text_edges(schema: TableSchema, sheet: Sheet, progress: ProgressCallback) -> tuple[bool, bool]:
    """Return whether the first column, and whether the first row, has only text while the other cells have values."""
    if not sheet.cells.strings and sheet.cells.decimal_places[0, 0] != BLANK_CODE:
        return False, False
    classifier = schema.cell_parser.create_classifier(sheet.cells, ImportOptions(), progress)
    kinds = classifier.classify_cells(np.s_[:SAMPLE_EDGE_LENGTH, :SAMPLE_EDGE_LENGTH])

    def is_text_edge(edge_kinds: Array, other_kinds: Array) -> bool:
        return bool(
            (edge_kinds == KIND_TEXT).any()
            and np.isin(edge_kinds, (KIND_TEXT, KIND_TYPO, KIND_EMPTY)).all()
            and (other_kinds == KIND_VALUE).any()
        )

    return is_text_edge(kinds[:, 0], kinds[:, 1:]), is_text_edge(kinds[0], kinds[1:])
