"""Removal of e-mail addresses from metadata columns. Results include addresses only on request."""

import re
from dataclasses import replace

from engine.table.data import MetadataColumn, TableData

_ADDRESS_PATTERN = re.compile(r"[^\s@]@[^\s@]+\.\w")


def remove_addresses(table: TableData) -> TableData:
    """Clear each metadata cell that contains an address, and drop any column that this leaves empty.

    Return `table` itself if it has no address.
    """
    columns = []
    for column in table.metadata_columns:
        if not _ADDRESS_PATTERN.search(" ".join(column.texts)):
            columns.append(column)
            continue
        texts = tuple("" if _ADDRESS_PATTERN.search(text) else text for text in column.texts)
        if any(texts):
            columns.append(MetadataColumn(column.header, texts))
    return table if tuple(columns) == table.metadata_columns else replace(table, metadata_columns=tuple(columns))
