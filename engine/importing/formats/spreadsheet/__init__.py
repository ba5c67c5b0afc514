"""Detection and reading of workbooks: xlsx, xlsb, xls and ods.

calamine loads the cell values. Each sheet is scanned first, for information that calamine does not provide and for
sizes that would crash it.
"""

import re

from engine.importing.formats.base import DETECTION_PREFIX_BYTES, FormatInput
from engine.importing.sheet import SheetCollection
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_XML_ROOT_PATTERN = re.compile(rb"[\x80-\xff\s]*(?:<\?[^>]*>\s*|<!--[^>]*>\s*)*<(?:\w+:)?(\w+)\s([^>]*)")


def has_workbook_signature(content: bytes | str) -> bool:
    """Return whether `content` starts like a zip archive or an OLE compound file."""
    return isinstance(content, bytes) and content.startswith((ZIP_SIGNATURE, OLE_SIGNATURE))


def is_workbook_input(format_input: FormatInput) -> bool:
    """Return whether the input's content has a workbook signature."""
    return has_workbook_signature(format_input.content)


def read_workbook(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Return the workbook's visible worksheets, which are loaded on first access."""
    from engine.importing.formats.spreadsheet.reader import LazyWorkbook  # deferred: imports calamine

    content = format_input.content
    assert isinstance(content, bytes), f"content must be bytes, got {type(content).__name__}"
    workbook = LazyWorkbook(content, progress)
    return SheetCollection(workbook, workbook.names, is_workbook=True, hidden_names=workbook.hidden_names)


def is_xml_spreadsheet(format_input: FormatInput) -> bool:
    """Return whether the input is an XML Spreadsheet 2003 file, which would otherwise be read as text."""
    if not isinstance(format_input.content, bytes):
        return False
    prefix = format_input.content[:DETECTION_PREFIX_BYTES].replace(b"\0", b"")  # so that UTF-16 also matches
    root = _XML_ROOT_PATTERN.match(prefix)
    return bool(root and root[1] == b"Workbook" and b"urn:schemas-microsoft-com:office:spreadsheet" in root[2])


def reject_xml_spreadsheet(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Raise an InputError that explains how to convert an XML Spreadsheet 2003 file."""
    raise InputError(
        "This is an XML Spreadsheet 2003 file, which Gridproof does not read. "
        "Open it in a spreadsheet, and save it as xlsx or CSV.",
        code="unsupported-xml-spreadsheet",
    )
