"""Scanner for Office Open XML workbooks (xlsx)."""

import re
from collections.abc import Collection, Iterator
from copy import copy

from engine.importing.formats.spreadsheet.archive import (
    TEXT_EVENT,
    OpcPackage,
    XmlAttributes,
    iter_xml_events,
    strip_namespace,
)
from engine.importing.formats.spreadsheet.scan import (
    MAX_COUNT_DIGITS,
    MAX_SHORT_STRING_BYTES,
    UNKNOWN_ERROR_TEXT,
    CorruptWorkbookError,
    SheetScan,
    find_display_styles,
    find_long_strings,
    format_column_letters,
    get_required,
    parse_positive_int,
)
from engine.utils.limits import MemoryBudget
from engine.utils.progress import ProgressCallback

_XML_TRUE_VALUES = ("1", "true")
_MAX_ALTERNATIVES = 100  # in one regular expression
_MAX_SAFE_STRING_COUNT = 10_000_000  # calamine can always preallocate this many shared strings
_SHORT_STRING_PATTERN = re.compile(rb"<si><t>[^<]{0,%d}+</t></si>" % MAX_SHORT_STRING_BYTES)
_CELL_REFERENCE_PATTERN = re.compile(r"([A-Za-z]{1,12})([0-9]*)")


class XlsxScanner:
    """Reads the styles and shared strings on construction, and scans each sheet on request."""

    def __init__(self, package: OpcPackage, memory_budget: MemoryBudget) -> None:
        self._package = package
        self._archive = package.archive
        self._memory_budget = memory_budget
        elements = list(self._archive.iter_elements(package.workbook_path))
        root_tag = elements[0][0] if elements else None
        if root_tag != "workbook":
            raise CorruptWorkbookError(f"unexpected root element {root_tag!r}")
        self._relationship_ids = [get_required(attributes, "id") for tag, attributes in elements if tag == "sheet"]
        self._recalculates_on_load = any(
            tag == "calcPr" and attributes.get("fullCalcOnLoad") in _XML_TRUE_VALUES for tag, attributes in elements
        )
        styles_path = package.find_shared_part("styles")
        self._display_styles = self._read_display_styles(styles_path) if styles_path else {}
        strings_path = package.find_shared_part("sharedStrings")
        self._long_string_sizes = self._read_long_string_sizes(strings_path) if strings_path else {}
        # Excel stores a legacy macro module as a hidden sheet with an empty ID, which calamine cannot resolve.
        self.data = package.normalize_part_names(has_empty_id="" in self._relationship_ids)

    def scan_sheet(self, index: int, name: str, progress: ProgressCallback) -> SheetScan:
        """Scan the XML of the sheet at `index`."""
        scan = SheetScan(name, copy(self._memory_budget))
        path = get_required(self._package.relationships, self._relationship_ids[index]).path
        chunks = self._skip_simple_rows(self._archive.iter_chunks(path, progress), scan)
        row_index = -1
        column_index = -1
        for tag, attributes in _iter_sheet_elements(chunks):
            if tag == "c":
                if attributes.get("r"):
                    row_index, column_index = _parse_cell_reference(attributes["r"])
                else:
                    column_index += 1
                self._scan_cell(scan, row_index, column_index, attributes)
            elif tag == "row":
                row_index = (
                    parse_positive_int(attributes["r"], "row number") - 1 if "r" in attributes else row_index + 1
                )
                column_index = -1
                if attributes.get("hidden") in _XML_TRUE_VALUES:
                    scan.hidden_rows.append(row_index)
            elif attributes.get("hidden") in _XML_TRUE_VALUES:
                scan.hidden_columns.append(_parse_index(attributes.get("min", "1")) - 1)
        scan.has_uncalculated_formulas &= self._recalculates_on_load
        self._memory_budget = scan.memory_budget  # only on success, so that a rejected sheet consumes no budget
        return scan

    def _read_long_string_sizes(self, path: str) -> dict[int, int]:
        """Return the size of each long shared string, by index."""
        # Most workbooks have none, which a first pass detects faster by removing the short strings before parsing.
        filtered_chunks = (_SHORT_STRING_PATTERN.sub(b"", chunk) for chunk in self._archive.iter_chunks(path))
        if not find_long_strings(self._measure_strings(path, filtered_chunks)):
            return {}
        return find_long_strings(self._measure_strings(path, self._archive.iter_chunks(path)))

    def _measure_strings(self, path: str, chunks: Iterator[bytes]) -> list[int]:
        """Return the size in bytes of each shared string. Validate `uniqueCount`, which calamine preallocates."""
        sizes: list[int] = []
        max_count = max(self._archive.get_part_size(path), _MAX_SAFE_STRING_COUNT)
        for tag, attributes in iter_xml_events(chunks):
            if tag == TEXT_EVENT and sizes:
                sizes[-1] += len(attributes[TEXT_EVENT].encode())
            elif strip_namespace(tag) == "si":
                sizes.append(0)
            elif (unique_count := attributes.get("uniqueCount", "")).isdecimal() and float(unique_count) > max_count:
                raise CorruptWorkbookError(f"invalid uniqueCount {unique_count}")
        return sizes

    def _read_display_styles(self, path: str) -> dict[int, str]:
        """Return the format code of each cell style with a percentage or leading zeros, by style index."""
        format_codes = {}
        format_ids = []
        section = ""
        for tag, attributes in self._archive.iter_elements(path):
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = tag
            elif tag == "numFmt" and section == "numFmts":
                format_code = get_required(attributes, "formatCode")
                format_codes[_parse_index(get_required(attributes, "numFmtId"))] = format_code
            elif tag == "xf" and section == "cellXfs":
                format_ids.append(_parse_index(attributes.get("numFmtId", "0")))
        return find_display_styles(format_ids, format_codes)

    def _scan_cell(self, scan: SheetScan, row_index: int, column_index: int, cell: XmlAttributes) -> None:
        """Add a cell from `_iter_sheet_elements` to `scan`, unless it has no value, inline string or formula."""
        if not ("<v" in cell or "<is" in cell or "<f" in cell):
            return
        if row_index < 0:
            raise CorruptWorkbookError("cell element outside a row element")
        scan.extend_to_cell(row_index, column_index)
        scan.has_uncalculated_formulas |= "<f" in cell
        if cell.get("t") == "e" and cell.get("<v"):
            scan.errors.add_cell(cell["<v"].strip() or UNKNOWN_ERROR_TEXT, row_index, column_index)
        elif cell.get("t") == "s":
            scan.reserve_text_copies(self._long_string_sizes.get(_parse_index(cell.get("<v", "").strip()), 0))
        elif self._display_styles and (format_code := self._display_styles.get(_parse_index(cell.get("s", "0")))):
            scan.display_formats.add_cell(format_code, row_index, column_index)

    def _skip_simple_rows(self, chunks: Iterator[bytes], scan: SheetScan) -> Iterator[bytes]:
        """Yield `chunks` without the rows that affect only the row count, and add those rows to the extent of `scan`.

        Most rows are simple, and parsing their XML here would take longer than loading them with calamine.
        """
        for chunk in chunks:
            segments = self._compile_simple_row_pattern(scan).split(chunk) if scan.column_count else [chunk]
            if row_numbers := segments[1::2]:
                scan.extend_to_cell(max(map(int, row_numbers)) - 1, 0)
            yield b"".join(segments[::2])

    def _compile_simple_row_pattern(self, scan: SheetScan) -> re.Pattern[bytes]:
        """Return a pattern for a visible row that is followed by a numbered row. Group 1 is its row number.

        No cell may be a percentage, an error, a long string, the first formula, or outside the columns of `scan`.
        """
        style = rf'(?: s="(?!{_build_number_pattern(self._display_styles)}")\d++")'
        if 0 not in self._display_styles:  # a cell without the attribute has style 0
            style += "?+"
        formula = r"(?:<f[^<>]*+(?<=/)>|<f[^<>]*+>[^<]*+</f>)?+" if scan.has_uncalculated_formulas else ""
        value = rf'(?: t="(?:n|b|str)")?+>{formula}<v>[^<]*+</v>'
        shared_string = rf' t="s"><v>(?!{_build_number_pattern(self._long_string_sizes)}<)\d++</v>'
        inline_string = r' t="inlineStr"><is><t>[^<]*+</t></is>'
        column = _build_column_pattern(format_column_letters(scan.column_count))
        cell = rf'<c r="(?:{column})\1"{style}(?:{value}|{shared_string}|{inline_string})</c>'
        row_start = r'<row r="([1-9]\d{0,8})"(?: (?!hidden="[1t])[\w:]++="[^"<]*+")*+>'
        blank_cell = r'<c r="\w++" s="\d++"/>'
        return re.compile(rf'{row_start}{cell}(?:{cell}|{blank_cell})*+</row>(?=<row r=")'.encode())


def _build_number_pattern(numbers: Collection[int]) -> str:
    """Return a pattern that matches `numbers`, or any number if that many alternatives would be slow."""
    if len(numbers) > _MAX_ALTERNATIVES:
        return r"\d+"
    return f"0*(?:{'|'.join(map(str, numbers))})" if numbers else "(?!)"


def _build_column_pattern(last_name: str) -> str:
    """Return a pattern that matches the column names from "A" to `last_name`."""
    shorter_names = [f"[A-Z]{{{length}}}" for length in range(1, len(last_name))]
    earlier_names = [
        f"{last_name[:index]}[A-{chr(ord(letter) - 1)}][A-Z]{{{len(last_name) - index - 1}}}"
        for index, letter in enumerate(last_name)
        if letter != "A"
    ]
    return "|".join([*shorter_names, *earlier_names, last_name])


def _iter_sheet_elements(chunks: Iterator[bytes]) -> Iterator[tuple[str, XmlAttributes]]:
    """Yield the `col`, `row` and `c` elements. A cell's attributes include its children, as "<v", "<is" and "<f"."""
    cell = None
    child_key = ""
    for name, attributes in iter_xml_events(chunks):
        if name == TEXT_EVENT:
            if cell is not None and child_key:
                cell[child_key] += attributes[TEXT_EVENT]
        elif (tag := strip_namespace(name)) in ("v", "is", "f") and cell is not None:
            child_key = "<" + tag
            cell[child_key] = ""
        else:  # any other start tag ends the cell, since sparklines and data bars also contain an <f>
            if cell is not None:
                yield "c", cell
            cell = attributes if tag == "c" else None
            child_key = ""
            if tag in ("row", "col"):
                yield tag, attributes
    if cell is not None:
        yield "c", cell


def _parse_index(text: str) -> int:
    """Parse a non-negative integer. Return 0 if `text` is invalid."""
    return int(text) if text.isdecimal() and len(text) <= MAX_COUNT_DIGITS else 0


def _parse_cell_reference(reference: str) -> tuple[int, int]:
    """Return the zero-based row and column indices of a reference such as "B7"."""
    match = _CELL_REFERENCE_PATTERN.fullmatch(reference)
    if not match:
        raise CorruptWorkbookError(f"invalid cell reference {reference!r}")
    column_number = 0
    for letter in match[1].upper():
        column_number = column_number * 26 + ord(letter) - ord("A") + 1
    return parse_positive_int(match[2], "row number") - 1, column_number - 1
