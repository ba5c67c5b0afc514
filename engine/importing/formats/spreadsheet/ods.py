"""Scanner for OpenDocument spreadsheets (ods)."""

import re

from engine.importing.formats.spreadsheet.archive import TEXT_EVENT, WorkbookArchive, XmlAttributes, iter_xml_events
from engine.importing.formats.spreadsheet.scan import (
    PERCENT_FORMAT,
    UNKNOWN_ERROR_TEXT,
    CorruptWorkbookError,
    EncryptedWorkbookError,
    SheetScan,
    get_required,
    parse_positive_int,
)
from engine.utils.limits import MemoryBudget
from engine.utils.progress import ProgressCallback

MANIFEST_PATH = "META-INF/manifest.xml"
_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")
_STRING_ATTRIBUTES = ("table:formula", "office:date-value", "office:time-value", "office:string-value")
_MAX_ERROR_LENGTH = 100  # in characters
_ERROR_PATTERN = re.compile(r"#(N/A|[A-Z/0]+[!?])|Err:\d+")
_LOCALIZED_NA_CODES = ("#NV", "#N/D", "#N/B", "#Н/Д")  # an ods stores #N/A in its author's language


class OdsScanner:
    """Scans all sheets on construction, since calamine loads every sheet of an ods when it opens the file."""

    def __init__(self, archive: WorkbookArchive, memory_budget: MemoryBudget, progress: ProgressCallback) -> None:
        if MANIFEST_PATH in archive and any(
            tag == "encryption-data" for tag, _ in archive.iter_elements(MANIFEST_PATH)
        ):
            raise EncryptedWorkbookError("ods workbook")
        self.data = archive.data
        self._memory_budget = memory_budget
        self._scans = [SheetScan("", memory_budget)]
        # The indices that the current row and cell elements cover, since an element can be repeated.
        self._rows = range(0)
        self._columns = range(0)
        self._cell: XmlAttributes | None = None  # the open cell, unless it is empty
        self._paragraph_prefix = ""  # of the open cell's last paragraph
        self._cell_size = 0  # the bytes of the open cell's text, plus 1 for its value
        for tag, attributes in iter_xml_events(archive.iter_chunks("content.xml", progress)):
            if tag == TEXT_EVENT:
                self._add_text(attributes[TEXT_EVENT])
            elif tag == "text:p":
                self._paragraph_prefix = ""
                self._cell_size += 1
            elif tag == "text:s" and self._cell is not None:  # a run of spaces
                count_text = attributes.get("text:c", "1")
                space_count = parse_positive_int(count_text, "text:c") if count_text != "0" else 0
                self._scans[-1].reserve_text_copies(space_count, self._count_cell_repeats())
            elif tag.startswith("table:"):
                self._close_cell()
                self._start_table_element(tag, attributes)
        self._close_cell()

    def scan_sheet(self, index: int, name: str, progress: ProgressCallback) -> SheetScan:
        """Return the stored scan of the sheet `name`."""
        return get_required({scan.name: scan for scan in self._scans}, name)

    def _start_table_element(self, tag: str, attributes: XmlAttributes) -> None:
        """Advance to the sheet, row, column or cell that `tag` starts, and record whether it is hidden."""
        scan = self._scans[-1]
        if tag in _CELL_TAGS or tag == "table:table-column":
            repeat_count = parse_positive_int(attributes.get("table:number-columns-repeated", "1"), "column repeat")
            self._columns = range(self._columns.stop, self._columns.stop + repeat_count)
            if attributes.get("table:visibility", "visible") != "visible":
                scan.hidden_columns.append(self._columns[0])
            if tag in _CELL_TAGS and any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self._open_cell(scan, attributes)
        elif tag == "table:table-row":
            repeat_count = parse_positive_int(attributes.get("table:number-rows-repeated", "1"), "row repeat")
            self._rows = range(self._rows.stop, self._rows.stop + repeat_count)
            self._columns = range(0)
            if attributes.get("table:visibility", "visible") != "visible":
                scan.hidden_rows.append(self._rows[0])
        elif tag == "table:table":
            self._scans.append(SheetScan(attributes.get("table:name", ""), self._memory_budget))
            self._rows = range(0)
            self._columns = range(0)

    def _open_cell(self, scan: SheetScan, attributes: XmlAttributes) -> None:
        if not self._rows:
            raise CorruptWorkbookError("table-cell outside a table-row")
        scan.extend_to_cell(self._rows[-1], self._columns[-1])
        self._cell = attributes
        self._paragraph_prefix = attributes.get("office:string-value", "")[:_MAX_ERROR_LENGTH]
        self._cell_size = 1 + sum(len(attributes[name].encode()) for name in _STRING_ATTRIBUTES if name in attributes)

    def _add_text(self, text: str) -> None:
        if self._cell is not None:
            self._paragraph_prefix = (self._paragraph_prefix + text)[:_MAX_ERROR_LENGTH]
            self._cell_size += len(text.encode())

    def _count_cell_repeats(self) -> int:
        return len(self._rows) * len(self._columns)

    def _close_cell(self) -> None:
        """Reserve memory for the open cell's copies, and record whether it is an error or a percentage."""
        cell = self._cell
        if cell is None:
            return
        self._cell = None
        scan = self._scans[-1]
        text = self._paragraph_prefix.strip()
        value_type = cell.get("office:value-type")
        scan.reserve_text_copies(self._cell_size, self._count_cell_repeats() - 1)
        has_error_type = "error" in (value_type, cell.get("calcext:value-type"))
        # OpenOffice stores a failed formula as the number 0, so only its text identifies the error.
        if has_error_type or ("table:formula" in cell and _ERROR_PATTERN.fullmatch(text)):
            error_text = "#N/A" if text in _LOCALIZED_NA_CODES else text or UNKNOWN_ERROR_TEXT
            scan.errors.add_range(error_text, self._rows, self._columns)
        elif value_type == "percentage":
            scan.display_formats.add_range(PERCENT_FORMAT, self._rows, self._columns)
