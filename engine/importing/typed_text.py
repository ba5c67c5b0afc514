"""Parses contest text while it is being typed. Even if the text is invalid, the table holds every value so far."""

from dataclasses import replace
from typing import NamedTuple

from engine.importing.hooks import ImportTarget
from engine.importing.reader import import_table
from engine.importing.result import ImportResult
from engine.importing.schema import TableSchema
from engine.importing.source import Source
from engine.table.cells import Cells
from engine.table.data import TableData
from engine.utils.errors import InputError

MAX_PADDED_CELLS = 1_000_000  # after padding lines of different lengths; beyond it, each line becomes one cell


class TypedTextResult(NamedTuple):
    """The outcome of parsing typed text."""

    table: TableData
    error: InputError | None = None  # with an error, `table` only preserves the values
    corrected_size_line: str = ""  # the size line that fits the rows, if only the size line is wrong


def parse_typed_text(target: ImportTarget, text: str) -> TypedTextResult:
    """Parse `text` as one case of contest text. A warning or a second case counts as an error."""
    if not text.strip():
        return TypedTextResult(TableData())
    import_result = import_table(target, Source(text))
    if not import_result.needs_confirmation and import_result.case_count <= 1:
        diagnostics = tuple(diagnostic for diagnostic in import_result.diagnostics if diagnostic.is_persistent)
        return TypedTextResult(replace(import_result.require_table(), diagnostics=diagnostics))
    rows = [line.split() for line in text.splitlines() if line.strip()]
    has_size_line = len(rows[0]) <= 2 and all(map(str.isdecimal, rows[0]))
    size_line = " ".join(rows.pop(0)) if has_size_line else ""
    table = _build_unvalidated_table(target.schema, rows)
    expected_size_line = target.schema.contest_format.format_size_line(*table.shape)
    is_only_size_wrong = (
        size_line not in ("", expected_size_line) and not table.is_empty and table.cells.decimal_places.min() >= 0
    )
    return TypedTextResult(table, _get_error(import_result), expected_size_line if is_only_size_wrong else "")


def _get_error(import_result: ImportResult) -> InputError:
    """Return the import's error, or else its first warning as an error, or else the error for several cases."""
    if import_result.error:
        return import_result.error
    for diagnostic in import_result.diagnostics:
        if diagnostic.needs_confirmation:
            return InputError(diagnostic.text, code=diagnostic.code, fields=diagnostic.fields)
    return InputError(
        "The text can hold only one case here.", code="several-cases", fields={"case_count": import_result.case_count}
    )


def _build_unvalidated_table(schema: TableSchema, rows: list[list[str]]) -> TableData:
    """Return a table of the tokens in `rows`, with short rows padded with blanks."""
    width = max(map(len, rows), default=0)
    if len(rows) * width > MAX_PADDED_CELLS:
        rows = [[" ".join(row)] for row in rows]
        width = 1
    items_by_token = {token: schema.cell_parser.parse_item(token) for row in rows for token in row}
    items = [items_by_token[row[index]] if index < len(row) else None for row in rows for index in range(width)]
    return TableData(Cells.from_items(items).reshape(len(rows), width))
