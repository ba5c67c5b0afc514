"""Extraction of the tables in an HTML page, with each cell in the position where a browser displays it."""

import re
from collections import Counter
from html.parser import HTMLParser
from typing import override

from engine.importing.formats.tokenizer import tokenize_text
from engine.importing.sheet import Sheet, SheetCollection
from engine.importing.values.base import is_value_text
from engine.table.data import Diagnostic
from engine.utils.errors import InputError
from engine.utils.limits import MemoryBudget
from engine.utils.progress import ProgressCallback, iter_slices, scale_progress
from engine.utils.text import truncate_text

MAX_HTML_TABLES = 5_000
_MAX_ROWSPAN = 65_534  # as in the HTML standard
_MAX_COLSPAN = 1000  # as in the HTML standard
_CHUNK_CHARACTERS = 1 << 18
_MERGED_CELLS_MESSAGE = "The page has too many merged cells, or too long a text in them"
_UNCLOSED_TABLE_DIAGNOSTIC = Diagnostic(
    "The page ends inside this table: it may be cut short.", needs_confirmation=True, code="unclosed-html-table"
)
_LINE_BREAK_TAGS = {"br", "p", "div", "li", "hr", "table"}
_VOID_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_ROW_GROUP_TAGS = {"thead", "tbody", "tfoot"}
_TABLE_TAGS = {"table", "caption", "tr", "td", "th", *_ROW_GROUP_TAGS}


def parse_html_tables(data: bytes, progress: ProgressCallback) -> SheetCollection:
    """Return one sheet for each non-empty table in the UTF-8 page `data`, named after its caption."""
    text = data.decode()
    parser = _HtmlTableParser(MemoryBudget(len(data)))
    try:
        for chunk in iter_slices(len(text), _CHUNK_CHARACTERS, scale_progress(progress, 0.0, 0.9)):
            parser.feed(text[chunk])
        parser.close()  # parses what `feed` has buffered
    except ValueError:  # a numeric character reference with too many digits for int()
        line_number = parser.getpos()[0]
        raise InputError(
            f"The page's HTML is broken at or after line {line_number:,}.",
            code="malformed-html",
            fields={"line_number": line_number},
        ) from None
    for table in parser.open_tables:
        table.end_row()
    sheets = []
    names = []
    name_counts = Counter[str]()
    for table in parser.tables:
        if any(map(any, table.rows)):
            rows = tokenize_text(table.rows)
            diagnostics = (_UNCLOSED_TABLE_DIAGNOSTIC,) if table in parser.open_tables else ()
            sheets.append(Sheet(rows.to_padded_cells(), "\t", rows.widths, diagnostics=diagnostics))
            name = truncate_text(" ".join("".join(table.caption_parts).split())) or f"Table {len(sheets)}"
            name_counts[name] += 1
            names.append(name if name_counts[name] == 1 else f"{name} ({name_counts[name]})")
    if not sheets:
        raise InputError(
            "This is a web page with no table in it. Copy the table from a browser, and paste it.", code="no-html-table"
        )
    return SheetCollection(sheets, names, sheet_noun="table")


class _HtmlTableBuilder:
    """Collects the rows of one table. End tags are optional, so starting a row or cell also ends the previous one."""

    def __init__(self, memory_budget: MemoryBudget) -> None:
        self._memory_budget = memory_budget
        self.rows: list[list[str]] = []
        self.caption_parts: list[str] = []
        self.text_buffer: list[str] | None = None  # receives the text of the open cell or caption
        self._open_row: list[str] | None = None
        self._open_cell: tuple[int, int, bool] | None = None  # rowspan, colspan, and whether it is a header
        self._rowspans: dict[int, tuple[int, str]] = {}  # column index: (index of the last spanned row, text)

    def start_row(self) -> None:
        """End the open row, and open a new one."""
        self.end_row()
        self._open_row = []

    def start_cell(self, rowspan: int, colspan: int, is_header: bool) -> None:
        """End the open cell, and open a new one. Every cell of the first row is a header."""
        self.end_cell()
        self._open_row = self._open_row or []
        self._open_cell = (rowspan, colspan, is_header or not self.rows)
        self.text_buffer = []

    def end_cell(self) -> None:
        """Append the open cell to the open row, and record the cells that it spans in later rows."""
        if self._open_cell and self._open_row is not None:
            rowspan, colspan, is_header = self._open_cell
            row = self._open_row
            text = " ".join("".join(self.text_buffer or ()).split())
            while len(row) in self._rowspans:
                self._append_spanned_cell(row)
            # A value fills every spanned cell, and a name every spanned row. A header appears once, as in a workbook.
            fill_text = text if colspan > 1 and not is_header and is_value_text(text) else ""
            texts = [text] + [fill_text] * (colspan - 1)
            if rowspan > 1:
                last_row_index = len(self.rows) + rowspan - 1
                for column_index, spanned_text in enumerate(texts, len(row)):
                    self._rowspans[column_index] = (last_row_index, "" if is_header else spanned_text)
            row += texts
            if colspan > 1:
                self._memory_budget.reserve_copies(colspan - 1, len(fill_text.encode()), _MERGED_CELLS_MESSAGE)
        self._open_cell = None
        self.text_buffer = None

    def end_row(self) -> None:
        """Complete the open row with the cells that span into it from above, and append it to `rows`."""
        self.end_cell()
        if self._open_row is not None:
            for _ in range(len(self._open_row), max(self._rowspans, default=-1) + 1):
                self._append_spanned_cell(self._open_row)
            self._rowspans = {column: span for column, span in self._rowspans.items() if span[0] > len(self.rows)}
            self.rows.append(self._open_row)
        self._open_row = None

    def end_row_group(self) -> None:
        """End the open row and all rowspans, which cannot leave their thead, tbody or tfoot."""
        self.end_row()
        self._rowspans = {}

    def _append_spanned_cell(self, row: list[str]) -> None:
        """Append the text that spans into the next column of `row` from above, or an empty cell if there is none."""
        _, text = self._rowspans.get(len(row), (0, ""))
        row.append(text)
        self._memory_budget.reserve_copies(1, len(text.encode()), _MERGED_CELLS_MESSAGE)


class _HtmlTableParser(HTMLParser):
    """Passes table tags and visible text to the builder of the innermost open table."""

    def __init__(self, memory_budget: MemoryBudget) -> None:
        super().__init__()
        self.tables: list[_HtmlTableBuilder] = []
        self.open_tables: list[_HtmlTableBuilder] = []
        self._hidden_tags: list[str] = []  # the tag of the open hidden element, repeated for each nesting level
        self._memory_budget = memory_budget

    @override
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag in _TABLE_TAGS:
            self._hidden_tags.clear()
            self._handle_table_tag(tag, attributes)
        elif self._hidden_tags:
            if tag == self._hidden_tags[0]:
                self._hidden_tags.append(tag)
        elif tag not in _VOID_TAGS and (tag in ("script", "style") or _is_hidden(attributes)):
            self._hidden_tags.append(tag)
        elif tag in _LINE_BREAK_TAGS or tag == "sup":
            self.handle_data("^" if tag == "sup" else " ")  # separates a footnote number from the value

    @override
    def handle_endtag(self, tag: str) -> None:
        if tag in _TABLE_TAGS:
            self._hidden_tags.clear()
            self._handle_table_tag("/" + tag, {})
        elif self._hidden_tags[-1:] == [tag]:
            self._hidden_tags.pop()
        elif tag in _LINE_BREAK_TAGS:
            self.handle_data(" ")

    @override
    def handle_data(self, data: str) -> None:
        if self.open_tables and self.open_tables[-1].text_buffer is not None and not self._hidden_tags:
            self.open_tables[-1].text_buffer.append(data)

    def _handle_table_tag(self, tag: str, attributes: dict[str, str | None]) -> None:
        """Start or end a table, row group, row, cell or caption. An end tag has the prefix "/"."""
        if tag == "table":
            self.tables.append(_HtmlTableBuilder(self._memory_budget))
            self.open_tables.append(self.tables[-1])
            if len(self.tables) > MAX_HTML_TABLES:
                raise InputError(
                    f"The page is past the limit of {MAX_HTML_TABLES:,} tables.",
                    code="too-many-html-tables",
                    fields={"limit": MAX_HTML_TABLES},
                )
            return
        if not self.open_tables:
            return
        table = self.open_tables[-1]
        match tag:
            case "td" | "th":
                rowspan = _parse_span(attributes.get("rowspan")) or _MAX_ROWSPAN  # 0 spans the rest of the row group
                colspan = min(_parse_span(attributes.get("colspan")) or 1, _MAX_COLSPAN)
                table.start_cell(rowspan, colspan, is_header=tag == "th")
            case "/td" | "/th" | "/caption":
                table.end_cell()
            case "tr":
                table.start_row()
            case "/tr":
                table.end_row()
            case _:
                table.end_row_group()
                table.text_buffer = table.caption_parts if tag == "caption" else None
                if tag == "/table":
                    self.open_tables.pop()


def _parse_span(text: str | None) -> int:
    """Parse a rowspan or colspan attribute. Return 1 if it is missing or invalid."""
    match = re.match(r"\s*([0-9]{1,9})", text or "")
    return int(match[1]) if match else 1


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    return "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "").lower()
