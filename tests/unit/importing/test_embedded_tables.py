"""Tables embedded in an HTML page, a single column or nested lists."""

import io

import pytest
import xlsxwriter

from engine.importing import ImportOptions, Source, import_table
from engine.importing.formats.base import FormatInput
from engine.importing.formats.delimited import split_single_column
from engine.importing.formats.html import is_html_page
from engine.importing.formats.html_parser import parse_html_tables
from engine.utils.progress import ignore_progress
from tests.helpers.tables import WEIGHTS, get_cell_texts


def parse_html_rows(html):
    cells = parse_html_tables(html.encode(), ignore_progress).sheets[0].cells
    return [cells[row].to_texts() for row in range(cells.shape[0])]


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        ("<TABLE><TR><TD>A&amp;B<TD>&nbsp;7 <TR><TD>Zo&euml;<br>Renn<TD><b>1</b>2", [["A&B", "7"], ["Zoë Renn", "12"]]),
        (
            "<table><tr><th rowspan=2>Name<th colspan=2>Maths<tr><th>I<th>II<tr><td>Ana<td colspan='2'>5</table>",
            [["Name", "Maths", ""], ["", "I", "II"], ["Ana", "5", "5"]],
        ),
        (
            "<table><tr><td>a<td>b<td>c<tr><td rowspan=2>Ana<td>1<td rowspan=0>9<tr><td>2<tr><td>Bo<td>3</table>",
            [["a", "b", "c"], ["Ana", "1", "9"], ["Ana", "2", "9"], ["Bo", "3", "9"]],
        ),
        (
            "<table><tr><td>7<sup>1</sup><td><span style='display: none'>0<span>0</span>1</span>8<script>9</script>",
            [["7^1", "8"]],
        ),
        ("<table><tr><td><table><tr><td>1<td>2</table></table>", [["1", "2"]]),
    ],
)
def test_html_cells_have_browser_positions(html, rows):
    assert parse_html_rows(html) == rows


def test_html_tables_become_sheets():
    table = "<table>{}<tr><th>Name<th>Maths<th>Art<tr><td>Ana<td>{}<td>4<tr><td>Bo<td>2<td>9</table>"
    menu = "<!DOCTYPE html><table><tr><td>Home<td>Help</table>"
    source = Source(menu + table.format("", "7,5") + table.format("<caption>Class B</caption>", "8"))
    assert get_cell_texts(import_table(WEIGHTS, source).require_table())[0] == ["7.5", "4"]
    assert get_cell_texts(import_table(WEIGHTS, source, ImportOptions(sheet="Class B")).require_table())[0] == [
        "8",
        "4",
    ]


def test_truncated_page_needs_confirmation():
    assert import_table(WEIGHTS, Source("<table><tr><td>Ana<td>7<td>4<tr><td>Bo<td>2<td>9")).needs_confirmation


@pytest.mark.parametrize(
    ("html", "expected_message"),
    [
        ("<html><p>7 4</p></html>", "no table in it"),
        ("<table><tr>" + "<td colspan=1000 rowspan=0>1" * 100 + "<tr>" * 100, "too many merged cells"),
        ("<table><tr><th>A<tr><td rowspan=0>" + "note " * 20_000 + "<tr><td>1" * 5000, "too long a text"),
        ("<table><tr><td>&#" + "1" * 5000 + ";</td>", "HTML is broken"),
    ],
    ids=["no table", "spans", "spanned text", "markup"],
)
def test_invalid_page_is_rejected_with_cause(html, expected_message):
    assert expected_message in str(import_table(WEIGHTS, Source(html)).error)


def test_xml_spreadsheet_is_not_detected_as_html():
    text = '<?xml version="1.0"?><Workbook><Table><Row><Cell><Data>1</Data></Cell></Row></Table>'
    assert not is_html_page(FormatInput(text, WEIGHTS, ImportOptions()))


def build_quoted_text(lines):
    return "".join('"' + line.replace('"', '""') + '"\n' for line in lines)


def build_workbook(lines):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        workbook.add_worksheet().write_column(2, 1, lines)
    return buffer.getvalue()


@pytest.mark.parametrize("build_content", [build_quoted_text, build_workbook])
@pytest.mark.parametrize(
    "lines",
    [
        ["Name,Maths,Art", '"Quill, Ada",7.5,4', "Bo Renn,2,9"],
        ["Name;Maths;Art", "Quill, Ada;7,5;4", "Bo Renn;2;9"],
        ["Maths,Art", "7.5,4", "2,9"],
        ["Ada,7.5,4", "Bo,2,9"],
    ],
)
def test_lines_in_one_column_are_split(build_content, lines):
    table = import_table(WEIGHTS, Source(build_content(lines))).require_table()
    assert get_cell_texts(table) == [["7.5", "4"], ["2", "9"]]
    assert any("each cell held a whole row" in diagnostic.text for diagnostic in table.diagnostics)


@pytest.mark.parametrize(
    "lines",
    [
        ["Maths", "7,5", "8,25", "6,5"],
        ["Maths, final", "7,5", "8,25", "absent"],
        ["1,250,000", "2,500,000"],
        ["Surname, Name", "Quill, Ada", "Renn, Bo", "Tran, Da"],
        ["Ada 7,5", "Bo 8,25"],
    ],
)
def test_commas_in_names_and_numbers_are_not_split(lines):
    sheet = Source(build_workbook(lines)).load_sheets(WEIGHTS, ImportOptions(), ignore_progress).sheets[0]
    assert split_single_column(sheet, ignore_progress) is sheet


@pytest.mark.parametrize(
    "text", ["_[[7,2],[3,4]]", "[_[7,2],[3,4]]", "[[7,_2],[3,4]]", "[[7,2],_[3,4]]", "[[7,2],[3,4]_]"]
)
def test_nested_list_may_contain_long_run_of_spaces(text):
    table = import_table(WEIGHTS, Source(text.replace("_", " " * 100_000))).require_table()
    assert table.cells.digits.tolist() == [[7, 2], [3, 4]]
