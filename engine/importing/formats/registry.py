"""The ordered list of input formats. The first format that recognizes an input reads it.

A reader raises `InputError` for an input that it recognizes but cannot read. Binary formats must precede HTML, which
is the first format to decode the input as text.
"""

from collections.abc import Callable
from typing import NamedTuple

from engine.importing.formats import delimited, html, raster, spreadsheet, statement, whitespace
from engine.importing.formats.base import FormatInput
from engine.importing.sheet import SheetCollection
from engine.utils.progress import ProgressCallback


class InputFormat(NamedTuple):
    """A format's detector and reader. A reader returns None to pass the input, possibly modified, to later formats."""

    can_read: Callable[[FormatInput], bool]
    read_sheets: Callable[[FormatInput, ProgressCallback], SheetCollection | None]


INPUT_FORMATS = (
    InputFormat(spreadsheet.is_xml_spreadsheet, spreadsheet.reject_xml_spreadsheet),
    InputFormat(spreadsheet.is_workbook_input, spreadsheet.read_workbook),
    InputFormat(html.is_html_page, html.read_html_page),
    InputFormat(whitespace.is_nested_list, whitespace.remove_brackets),
    InputFormat(whitespace.is_scanf_requested, whitespace.read_scanf_text),
    InputFormat(whitespace.is_contest_input, whitespace.read_contest_text),
    InputFormat(statement.may_be_statement, statement.read_statement),
    InputFormat(raster.is_ascii_grid, raster.read_ascii_grid),
    InputFormat(delimited.is_delimited_text, delimited.read_delimited_text),
)


def read_sheets(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Read the input with the first format that accepts it, or as whitespace-separated text if none does."""
    for input_format in INPUT_FORMATS:
        if input_format.can_read(format_input) and (collection := input_format.read_sheets(format_input, progress)):
            break
    else:
        collection = whitespace.read_whitespace_text(format_input, progress)
    if format_input.diagnostics:
        return collection.with_diagnostics(*format_input.diagnostics)
    return collection
