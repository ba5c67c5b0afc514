"""Scanner for Excel binary workbooks (xlsb), as specified in [MS-XLSB]."""

from collections.abc import Iterator
from copy import copy
from enum import IntEnum

from engine.importing.formats.spreadsheet.archive import OpcPackage
from engine.importing.formats.spreadsheet.scan import (
    PROGRESS_INTERVAL_BYTES,
    CorruptWorkbookError,
    SheetScan,
    find_display_styles,
    find_long_strings,
    get_error_text,
    get_required,
    unpack_fields,
)
from engine.utils.errors import InputError
from engine.utils.limits import MemoryBudget
from engine.utils.progress import ProgressCallback, ignore_progress

_CELL_RECORD_TYPES = range(0x02, 0x0C)
_SHORT_CELL_RECORD_TYPES = range(0x0D, 0x13)  # these have no column index
_CONTINUATION_BIT = 0x80  # set in every byte of a varint except the last
_NULL_STRING_LENGTH = 0xFFFFFFFF
_STYLE_MASK = 0xFFFFFF
_HIDDEN_ROW_FLAG = 0x10


class XlsbRecordType(IntEnum):
    """The record types that the scanner reads."""

    ROW = 0x00
    ERROR = 0x03
    SHARED_STRING_CELL = 0x07
    FORMULA_ERROR = 0x0B
    SHARED_STRING = 0x13
    FORMAT = 0x2C
    STYLE = 0x2F
    COLUMNS = 0x3C
    END_OF_CELLS = 0x92
    SHEET = 0x9C
    CELL_STYLES = 0x269
    END_OF_CELL_STYLES = 0x26A


class XlsbScanner:
    """Reads the styles and shared strings on construction, and scans each sheet on request."""

    def __init__(self, package: OpcPackage, memory_budget: MemoryBudget) -> None:
        self._archive = package.archive
        self._memory_budget = memory_budget
        workbook_records = self._iter_records(package.workbook_path)
        sheet_records = [record for record_type, record in workbook_records if record_type == XlsbRecordType.SHEET]
        relationship_ids = (_read_string(record, 8) for record in sheet_records)
        self._sheet_paths = [get_required(package.relationships, key).path for key in relationship_ids if key]
        styles_path = package.find_shared_part("styles")
        self._display_styles = self._read_display_styles(styles_path) if styles_path else {}
        strings_path = package.find_shared_part("sharedStrings")
        string_records = self._iter_records(strings_path) if strings_path else ()
        self._long_string_sizes = find_long_strings(
            len(record) for record_type, record in string_records if record_type == XlsbRecordType.SHARED_STRING
        )
        self.data = package.normalize_part_names()

    def scan_sheet(self, index: int, name: str, progress: ProgressCallback) -> SheetScan:
        """Scan the records of the sheet at `index`."""
        scan = SheetScan(name, copy(self._memory_budget))
        row_index = 0
        for record_type, record in self._iter_records(self._sheet_paths[index], progress):
            if record_type in _CELL_RECORD_TYPES:
                column_index, style = unpack_fields("<2I", record)
                scan.extend_to_cell(row_index, column_index)
                if record_type in (XlsbRecordType.ERROR, XlsbRecordType.FORMULA_ERROR):
                    scan.errors.add_cell(get_error_text(*unpack_fields("B", record, 8)), row_index, column_index)
                elif record_type == XlsbRecordType.SHARED_STRING_CELL:
                    scan.reserve_text_copies(self._long_string_sizes.get(unpack_fields("<I", record, 8)[0], 0))
                elif format_code := self._display_styles.get(style & _STYLE_MASK):
                    scan.display_formats.add_cell(format_code, row_index, column_index)
            elif record_type == XlsbRecordType.ROW:
                row_index, flags = unpack_fields("<I7xB", record)
                if flags & _HIDDEN_ROW_FLAG:
                    scan.hidden_rows.append(row_index)
            elif record_type == XlsbRecordType.COLUMNS and unpack_fields("B", record, 16)[0] & 1:
                scan.hidden_columns += unpack_fields("<I", record)
            elif record_type in _SHORT_CELL_RECORD_TYPES:  # calamine would silently skip these cells
                raise InputError(
                    "This xlsb stores its cells in a short form that Gridproof does not read. Save it as xlsx.",
                    code="unsupported-xlsb-record",
                    fields={"record_type": record_type},
                )
            elif record_type == XlsbRecordType.END_OF_CELLS:
                break
        self._memory_budget = scan.memory_budget  # only on success, so that a rejected sheet consumes no budget
        return scan

    def _read_display_styles(self, path: str) -> dict[int, str]:
        """Return the format code of each cell style that may display a percentage, by style index."""
        format_codes = {}
        format_ids = []
        in_cell_styles = False
        for record_type, record in self._iter_records(path):
            if record_type == XlsbRecordType.FORMAT:
                format_codes[unpack_fields("<H", record)[0]] = _read_string(record, 2)
            elif record_type in (XlsbRecordType.CELL_STYLES, XlsbRecordType.END_OF_CELL_STYLES):
                in_cell_styles = record_type == XlsbRecordType.CELL_STYLES
            elif record_type == XlsbRecordType.STYLE and in_cell_styles:
                format_ids.append(unpack_fields("<H", record, 2)[0])
        return find_display_styles(format_ids, format_codes)

    def _iter_records(self, path: str, progress: ProgressCallback = ignore_progress) -> Iterator[tuple[int, bytes]]:
        """Yield the type and body of each record in the part at `path`."""
        data = b"".join(self._archive.iter_chunks(path))
        offset = 0
        reported_offset = 0
        while offset < len(data):
            record_type, offset = _read_varint(data, offset)
            length, offset = _read_varint(data, offset)
            if offset + length > len(data):
                raise CorruptWorkbookError(f"truncated record at offset {offset}")
            yield record_type, data[offset : offset + length]
            offset += length
            if offset > reported_offset + PROGRESS_INTERVAL_BYTES:
                reported_offset = offset
                progress(offset / len(data))


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Read a little-endian integer with seven bits per byte, and return it with its end offset."""
    value = 0
    shift = 0
    for byte in data[offset : offset + 4]:
        value |= (byte & ~_CONTINUATION_BIT) << shift
        shift += 7
        offset += 1
        if byte < _CONTINUATION_BIT:
            return value, offset
    raise CorruptWorkbookError(f"truncated record at offset {offset}")


def _read_string(record: bytes, offset: int) -> str:
    """Read a length-prefixed UTF-16 string. A null string is returned as empty."""
    (length,) = unpack_fields("<I", record, offset)
    if length == _NULL_STRING_LENGTH:
        return ""
    return record[offset + 4 : offset + 4 + 2 * length].decode("utf-16-le", "replace")
