"""Scanner for Excel 5 to 2003 workbooks (xls), as specified in [MS-XLS].

calamine trusts the sizes in the file, and aborts the process if it cannot allocate them, so they are validated here.
"""

import io
import struct
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate

import olefile

from engine.importing.formats.spreadsheet.scan import (
    PROGRESS_INTERVAL_BYTES,
    CorruptWorkbookError,
    EncryptedWorkbookError,
    SheetScan,
    find_display_styles,
    find_long_strings,
    get_error_text,
    translate_library_errors,
    unpack_fields,
)
from engine.utils.limits import MemoryBudget
from engine.utils.progress import ProgressCallback

# The format's limits.
MAX_XLS_ROWS = 65_536
MAX_XLS_COLUMNS = 256
_EXCEL_97_VERSION = 0x600
_SECTOR_BYTES = 512
_HIDDEN_ROW_FLAG = 0x20
_WIDE_DIMENSIONS_BYTES = 14  # the size of the DIMENSIONS record since Excel 97
# The flags of a string.
_WIDE_FLAG = 1
_PHONETIC_FLAG = 4
_RICH_TEXT_FLAG = 8
_ERROR_RESULT = (2, 0xFFFF)  # the first byte and the last two bytes of a formula result that is an error
# olefile raises OSError for the defects that it checks, and the other types for those that it does not.
_OLE_ERRORS = (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error)


class XlsRecordType(IntEnum):
    """The record types that the scanner reads."""

    FORMULA = 0x06
    END = 0x0A
    PASSWORD = 0x2F
    CONTINUE = 0x3C
    COLUMNS = 0x7D
    SHEET = 0x85
    NUMBERS = 0xBD
    RICH_TEXT = 0xD6
    STYLE = 0xE0
    SHARED_STRINGS = 0xFC
    SHARED_STRING_CELL = 0xFD
    DIMENSIONS = 0x200
    NUMBER = 0x203
    TEXT = 0x204
    BOOLEAN_OR_ERROR = 0x205
    ROW = 0x208
    SHORT_NUMBER = 0x27E
    FORMAT = 0x41E
    START = 0x809


# These records start with a row index, a column index and a style index.
_CELL_RECORD_TYPES = {
    XlsRecordType.FORMULA,
    XlsRecordType.NUMBERS,
    XlsRecordType.BOOLEAN_OR_ERROR,
    XlsRecordType.SHARED_STRING_CELL,
    XlsRecordType.RICH_TEXT,
    XlsRecordType.NUMBER,
    XlsRecordType.TEXT,
    XlsRecordType.SHORT_NUMBER,
}


class XlsScanner:
    """Scans all sheets on construction, since calamine loads every sheet of an xls when it opens the file."""

    def __init__(self, data: bytes, memory_budget: MemoryBudget, progress: ProgressCallback) -> None:
        self.data = data
        stream = _read_workbook_stream(data)
        sheets = self._read_globals(_iter_records(stream, 0, len(stream), progress))
        starts = sorted(start for start, _ in sheets)
        ends_by_start = dict(zip(starts, [*starts[1:], len(stream)], strict=False))
        if len(ends_by_start) < len(sheets):
            raise CorruptWorkbookError(f"{len(sheets)} sheets at {len(ends_by_start)} distinct offsets")
        self._scans = [SheetScan(name, memory_budget) for _, name in sheets]
        for scan, (start, _) in zip(self._scans, sheets, strict=True):
            for record_type, record in _iter_records(stream, start, ends_by_start[start], progress):
                self._scan_record(scan, record_type, record)

    def scan_sheet(self, index: int, name: str, progress: ProgressCallback) -> SheetScan:
        """Return the stored scan of the sheet at `index`."""
        return self._scans[index]

    def _read_globals(self, records: Iterator[tuple[int, bytes]]) -> list[tuple[int, str]]:
        """Store the percentage styles and long string sizes, and return each sheet's stream offset and name."""
        format_codes = {}
        format_ids = []
        sheets = []
        string_records = []
        is_unicode = True
        logical_type = 0  # the type of the current record, or of the record that it continues
        for record_type, record in records:
            if record_type != XlsRecordType.CONTINUE:
                logical_type = record_type
            if record_type == XlsRecordType.PASSWORD:
                raise EncryptedWorkbookError
            if record_type == XlsRecordType.SHARED_STRINGS:
                (string_count,) = unpack_fields("<I", record, 4)
                if string_count > len(self.data):
                    raise CorruptWorkbookError(f"invalid shared string count {string_count}")
            if logical_type == XlsRecordType.SHARED_STRINGS:
                string_records.append(record)
            elif record_type == XlsRecordType.START:
                is_unicode = unpack_fields("<H", record)[0] >= _EXCEL_97_VERSION
            elif record_type == XlsRecordType.FORMAT:
                format_code = _decode_string(record[3 + is_unicode :], is_unicode=is_unicode)
                format_codes[unpack_fields("<H", record)[0]] = format_code
            elif record_type == XlsRecordType.STYLE:
                format_ids.append(unpack_fields("<H", record, 2)[0])
            elif record_type == XlsRecordType.SHEET:
                sheets.append((unpack_fields("<I", record)[0], _decode_string(record[7:], is_unicode=is_unicode)))
        self._display_styles = find_display_styles(format_ids, format_codes)
        self._long_string_sizes = find_long_strings(_iter_string_sizes(string_records))
        return sheets

    def _scan_record(self, scan: SheetScan, record_type: int, record: bytes) -> None:
        """Add one record of a sheet to `scan`, and validate the sheet's declared dimensions."""
        if record_type in _CELL_RECORD_TYPES:
            self._scan_cells(scan, record_type, record)
        elif record_type == XlsRecordType.ROW and unpack_fields("B", record, 12)[0] & _HIDDEN_ROW_FLAG:
            scan.hidden_rows += unpack_fields("<H", record)
        elif record_type == XlsRecordType.COLUMNS and unpack_fields("B", record, 8)[0] & 1:
            scan.hidden_columns += unpack_fields("<H", record)
        elif record_type == XlsRecordType.DIMENSIONS:
            struct_format = "<2I2H" if len(record) >= _WIDE_DIMENSIONS_BYTES else "<4H"
            top, bottom, left, right = unpack_fields(struct_format, record)
            if not top <= bottom <= MAX_XLS_ROWS:
                raise CorruptWorkbookError(f"invalid row range {top}:{bottom}")
            if not left <= right <= MAX_XLS_COLUMNS + 1:
                raise CorruptWorkbookError(f"invalid column range {left}:{right}")

    def _scan_cells(self, scan: SheetScan, record_type: int, record: bytes) -> None:
        """Add a cell record to `scan`. A NUMBERS record contains several adjacent cells."""
        cell_count = max(1, len(record) // 6 - 1) if record_type == XlsRecordType.NUMBERS else 1
        row_index, first_column, *style_indices = unpack_fields("<3H" + "4xH" * (cell_count - 1), record)
        last_column = first_column + cell_count - 1
        if last_column >= MAX_XLS_COLUMNS:
            raise CorruptWorkbookError(f"invalid column index {last_column}")
        scan.extend_to_cell(row_index, last_column)
        if record_type == XlsRecordType.SHARED_STRING_CELL:
            scan.reserve_text_copies(self._long_string_sizes.get(unpack_fields("<I", record, 6)[0], 0))
        elif record_type == XlsRecordType.BOOLEAN_OR_ERROR and unpack_fields("B", record, 7)[0]:
            scan.errors.add_cell(get_error_text(record[6]), row_index, first_column)
        elif record_type == XlsRecordType.FORMULA and unpack_fields("<B5xH", record, 6) == _ERROR_RESULT:
            scan.errors.add_cell(get_error_text(record[8]), row_index, first_column)
        else:
            for column_index, style_index in enumerate(style_indices, first_column):
                if style_index in self._display_styles:
                    scan.display_formats.add_cell(self._display_styles[style_index], row_index, column_index)


def _read_workbook_stream(data: bytes) -> bytes:
    """Validate the sizes in the OLE compound file `data`, and return its workbook stream."""
    sector_count = max(unpack_fields("<2I16xI4xI", data, 40))
    if sector_count > len(data) // _SECTOR_BYTES:
        raise CorruptWorkbookError(f"invalid sector count {sector_count}")
    with translate_library_errors(*_OLE_ERRORS):
        container = olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT)
        stream_sizes = [container.root.size, *map(container.get_size, container.listdir())]
    if container.exists("EncryptedPackage"):
        raise EncryptedWorkbookError
    if max(stream_sizes) > len(data):
        raise CorruptWorkbookError(f"invalid stream size {max(stream_sizes)}")
    with translate_library_errors(*_OLE_ERRORS), container:
        return bytes(container.openstream("Workbook" if container.exists("Workbook") else "Book").read())


def _iter_records(stream: bytes, offset: int, end: int, progress: ProgressCallback) -> Iterator[tuple[int, bytes]]:
    """Yield the type and body of each record in the substream (the globals, or a sheet) that starts at `offset`.

    The records of nested substreams, such as embedded charts, are skipped.
    """
    reported_offset = offset
    depth = 0
    while offset + 4 <= min(end, len(stream)):
        record_type, length = struct.unpack_from("<2H", stream, offset)
        depth += (record_type == XlsRecordType.START) - (record_type == XlsRecordType.END)
        if record_type == XlsRecordType.END and depth <= 0:
            return
        if depth <= 1:
            yield record_type, stream[offset + 4 : offset + 4 + length]
        offset += 4 + length
        if offset > reported_offset + PROGRESS_INTERVAL_BYTES:
            reported_offset = offset
            progress(min(1, offset / len(stream)))
    if end < len(stream):
        raise CorruptWorkbookError(f"no EOF record before offset {end}")


def _iter_string_sizes(records: list[bytes]) -> Iterator[int]:
    """Yield the size in bytes of each string in the shared string table's `records`.

    If a string continues in the next record, that record's first byte gives the width of the remaining characters.
    """
    data = b"".join(records)
    record_ends = list(accumulate(map(len, records)))
    offset = 8
    while offset + 3 < len(data):
        remaining_characters, flags = unpack_fields("<HB", data, offset)
        offset += 3
        trailer_size = 0
        if flags & _RICH_TEXT_FLAG:
            trailer_size += 4 * int.from_bytes(data[offset : offset + 2], "little")
            offset += 2
        if flags & _PHONETIC_FLAG:
            trailer_size += int.from_bytes(data[offset : offset + 4], "little")
            offset += 4
        start = offset
        while remaining_characters and offset < len(data):
            character_size = 2 if flags & _WIDE_FLAG else 1
            record_end = record_ends[bisect_left(record_ends, offset)]
            character_count = min(remaining_characters, (record_end - offset) // character_size)
            offset += character_count * character_size
            remaining_characters -= character_count
            if remaining_characters:
                flags = int.from_bytes(data[record_end : record_end + 1])
                offset = record_end + 1
        yield offset - start
        offset += trailer_size


def _decode_string(data: bytes, *, is_unicode: bool) -> str:
    """Decode a string. If `is_unicode` (since Excel 97), its first byte gives the width of the characters."""
    is_wide = is_unicode and unpack_fields("B", data)[0] & _WIDE_FLAG
    return data[is_unicode:].decode("utf-16-le" if is_wide else "latin-1", "replace")
