"""Detection of HTML pages, which many programs also export with the extension .xls."""

import re

from engine.importing.formats.base import FormatInput
from engine.importing.sheet import SheetCollection
from engine.utils.progress import ProgressCallback

_EMBEDDED_TABLE_SEARCH_BYTES = 1 << 17
_EMBEDDED_TABLE_PATTERN = re.compile(rb"(?m)^ *(?:<div[^<>\n]*> *)?<table[\s>]")


def is_html_page(format_input: FormatInput) -> bool:
    """Return whether the input is an HTML document, a markup fragment with a table cell, or prose around a table."""
    text = format_input.utf8_content
    if re.match(rb"(?i)\s*<(!doctype\s+html|html)\b", text):
        return True
    prefix = text[:_EMBEDDED_TABLE_SEARCH_BYTES]
    if b"<table" in prefix and (table := _EMBEDDED_TABLE_PATTERN.search(prefix)):
        is_in_quoted_cell = prefix.count(b'"', 0, table.start()) % 2 == 1
        if not is_in_quoted_cell and b"<td" in prefix and not re.search(rb"(?m)^ *\|? *:?-+:? *\|", prefix):
            return True  # a Markdown page without tables in its own syntax
    return bool(re.match(rb"\s*<", text) and re.search(rb"(?i)<table[\s>]", text) and re.search(rb"(?i)<td[\s>]", text))


def read_html_page(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Return one sheet for each non-empty table in the page."""
    from engine.importing.formats.html_parser import parse_html_tables  # deferred: imports html.parser

    return parse_html_tables(format_input.utf8_content, progress)
