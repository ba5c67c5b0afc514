"""The clipboard's HTML table, whose attributes give each cell's type and value to a spreadsheet in any locale.

| Spreadsheet | Number | Text |
| LibreOffice | `sdval`, in the locale that `sdnum` names (1033 is en-US) | the format `@` in `sdnum` |
| Excel | `x:num` | the format `@` in `mso-number-format` |
| Google Sheets | `data-sheets-value` of type 3 | `data-sheets-value` of type 2 |
"""

import json
import re
from collections.abc import Iterable, Sequence
from html import escape

from engine.domain.solution import ResultValue, format_fixed_point
from engine.export.csv import escape_cell

_NON_FORMULA_PATTERN = re.compile(r"\d|\+[\d ]+$|[-+]$")  # the second alternative is a telephone number
_TEXT_FORMAT_ATTRIBUTES = """style='mso-number-format:"\\@"' sdnum="1033;0;@\""""
_PROLOGUE = (
    '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head><meta charset="utf-8"></head>'
    '<body><google-sheets-html-origin><table data-sheets-root="1">'
)
_EPILOGUE = "</table></google-sheets-html-origin></body></html>"


def format_html_table(rows: Iterable[Sequence[ResultValue]], decimal_mark: str) -> str:
    """Return `rows` as ASCII HTML. `decimal_mark` applies to the visible text, for programs that ignore attributes."""
    lines = (f"<tr>{''.join(_format_cell(value, decimal_mark) for value in row)}</tr>" for row in rows)
    return f"{_PROLOGUE}{''.join(lines)}{_EPILOGUE}".encode("ascii", "xmlcharrefreplace").decode()


def _format_cell(value: ResultValue, decimal_mark: str) -> str:
    if isinstance(value, str):
        return _format_text_cell(value) if value else "<td></td>"
    number = format_fixed_point(value)
    if "." not in number:  # every locale parses an integer in the same way
        return f"<td>{number}</td>"
    attributes = f"""sdval="{number}" sdnum="1033;" x:num="{number}" data-sheets-value='{{"1":3,"3":{number}}}'"""
    return f"<td {attributes}>{number.replace('.', decimal_mark)}</td>"


def _format_text_cell(value: str) -> str:
    """Return a text cell. `007` needs no escaping, but a formula is escaped in case the text format is ignored."""
    text = value if _NON_FORMULA_PATTERN.match(value) else escape_cell(value)
    sheets_value = escape(json.dumps({"1": 2, "2": text}, separators=(",", ":")))
    return f'<td {_TEXT_FORMAT_ATTRIBUTES} data-sheets-value="{sheets_value}">{escape(text)}</td>'
