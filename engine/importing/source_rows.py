"""Converts a table's `SourceRowMap` to and from text, such as `4-9 new 11 of 14, header 1, names 0f3a9c21`.

A document's settings sheet stores that text. Rows are numbered from 1. The CRC-32 of the row names shows whether a
spreadsheet has since moved, added or removed rows.
"""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from engine.importing.schema import TableSchema
from engine.table.data import NO_SOURCE_ROW, ROWS, SourceRowMap, TableData

INSERTED_ROW_TOKEN = "new"
NO_HEADER_TOKEN = "none"
_NUMBER_PATTERN = "[1-9][0-9]{0,7}"
_SOURCE_ROWS_PATTERN = re.compile(
    rf"(?P<spans>(?:(?:{INSERTED_ROW_TOKEN}|{_NUMBER_PATTERN}(?:-{_NUMBER_PATTERN})?) )+)"
    rf"of (?P<row_count>{_NUMBER_PATTERN}), "
    rf"header (?P<header>{NO_HEADER_TOKEN}|{_NUMBER_PATTERN}), names (?P<checksum>\w+)"
)


def format_source_rows(schema: TableSchema, table: TableData) -> list[str]:
    """Return the space-separated tokens of the text, or none if `table` has no source rows."""
    source_rows = table.source_rows
    if source_rows is None:
        return []
    indices = source_rows.indices
    run_ends = np.flatnonzero((np.diff(indices) != 1) | (indices[:-1] == NO_SOURCE_ROW))
    firsts = indices[np.append(0, run_ends + 1)].tolist()
    lasts = indices[np.append(run_ends, -1)].tolist()
    header = NO_HEADER_TOKEN if source_rows.header_index is None else source_rows.header_index + 1
    suffix = f"of {source_rows.row_count}, header {header}, names {_compute_checksum(schema, table)}"
    return [*map(_format_span, firsts, lasts, strict=True), *suffix.split()]


def parse_source_rows(tokens: Sequence[str], schema: TableSchema, table: TableData) -> SourceRowMap | None:
    """Parse `tokens`. Return None if they are malformed, or describe other rows than those of `table`."""
    match = _SOURCE_ROWS_PATTERN.fullmatch(" ".join(tokens))
    if not match or match["checksum"] != _compute_checksum(schema, table):
        return None
    spans = list(map(_parse_span, match["spans"].split()))
    if sum(map(len, spans)) != table.shape[ROWS]:
        return None
    indices = np.array([index for span in spans for index in span])
    header_index = None if match["header"] == NO_HEADER_TOKEN else int(match["header"]) - 1
    source_rows = SourceRowMap(indices, int(match["row_count"]), header_index)
    return source_rows if source_rows.is_valid(table.shape[ROWS]) else None


def _format_span(first: int, last: int) -> str:
    if first == NO_SOURCE_ROW:
        return INSERTED_ROW_TOKEN
    return str(first + 1) if first == last else f"{first + 1}-{last + 1}"


def _parse_span(text: str) -> range:
    if text == INSERTED_ROW_TOKEN:
        return range(NO_SOURCE_ROW, NO_SOURCE_ROW + 1)
    first, _, last = text.partition("-")
    return range(int(first) - 1, int(last or first))


def _compute_checksum(schema: TableSchema, table: TableData) -> str:
    names = "\n".join(schema.get_export_name(table, ROWS, row) for row in range(table.shape[ROWS]))
    return f"{zlib.crc32(names.encode(errors='replace')):08x}"
