"""Headers and extents that come from the format: Markdown, consecutive sheets, preambles and number formats."""

import io

import pytest
import xlsxwriter

from engine.importing import ImportOptions, Source, import_table
from engine.problems import PROBLEMS

NUMBERED_TABLE = """| Learner | 01 | 02 | 03 |
|-|-|-|-|
| [Ada Quill](https://example.org/ada) | 5 | 0 | 4 |
| [Bo Renn][2] | 4 | 1 | 3 |
| Cy Marsh | 2 | 5 | 1 |
"""
GRID_LINES = ["3,1,4,1", "5,9,2,6", "5,3,5,8", "9,7,9,3"]
FIRST_PAGE = [["Member", "Budget"], ["Ada Quill", "yes"], ["Bo Renn", "no"], ["Cy Marsh", "yes"]]
NEXT_RECORDS = [["Di Holt", "no"], ["Ed Vane", "yes"]]


def import_content(problem_key, content, **options):
    return import_table(PROBLEMS[problem_key], Source(content), ImportOptions(**options))


def get_diagnostics(result):
    return {diagnostic.code: diagnostic for diagnostic in result.diagnostics}


def build_workbook(*sheets):
    """Return an xlsx file. A cell is a value, or a (value, number format) tuple."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for row_index, row in enumerate(rows):
                for column_index, cell in enumerate(row):
                    value, format_code = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(row_index, column_index, value, workbook.add_format({"num_format": format_code}))
    return buffer.getvalue()


@pytest.mark.parametrize("prefix", ["", "# Marks\n\nSome prose.\n\n"])
def test_markdown_rule_marks_numeric_header(prefix):
    table = import_content("weights", prefix + NUMBERED_TABLE).require_table()
    assert list(table.column_names) == ["01", "02", "03"]
    assert list(table.row_names) == ["Ada Quill", "Bo Renn", "Cy Marsh"]


def test_each_markdown_table_is_a_region():
    text = f"{NUMBERED_TABLE}\n## Evening\n\n{NUMBERED_TABLE.replace('Cy Marsh', 'Di Holt')}"
    result = import_content("weights", text)
    assert result.require_table().row_names[-1] == "Cy Marsh"
    (action,) = get_diagnostics(result)["several-tables"].suggested_actions
    assert import_content("weights", text, **action.options).require_table().row_names[-1] == "Di Holt"


def test_html_table_in_prose_is_read():
    rows = "".join(f"<tr><td>{name}</td><td>{vote}</td></tr>\n" for name, vote in FIRST_PAGE)
    table = import_content("council", f"# Minutes\n\nProse.\n\n<table>\n{rows}</table>\n").require_table()
    assert table.shape == (3, 1)


@pytest.mark.parametrize("footer", [[], [["Second motion", ""], ["Ada Quill", "no"]]])
def test_list_continued_on_next_sheet_is_suggested(footer):
    content = build_workbook(FIRST_PAGE, NEXT_RECORDS + footer)
    (action,) = get_diagnostics(import_content("council", content))["continued-list"].suggested_actions
    table = import_content("council", content, **action.options).require_table()
    assert list(table.row_names) == [name for name, _ in FIRST_PAGE[1:] + NEXT_RECORDS]


@pytest.mark.parametrize("next_page", [FIRST_PAGE[:1] + NEXT_RECORDS, FIRST_PAGE[1:], [["Note"], ["Draft"]]])
def test_other_sheet_is_not_a_continuation(next_page):
    assert "continued-list" not in get_diagnostics(import_content("council", build_workbook(FIRST_PAGE, next_page)))


def test_sheet_range_drops_repeated_header():
    content = build_workbook(FIRST_PAGE, FIRST_PAGE[:1] + NEXT_RECORDS)
    assert import_content("council", content, sheet="1-2").require_table().shape == (5, 1)
    assert import_content("council", content, sheet="1-3").error


@pytest.mark.parametrize("preamble", [["x0,x1,y0,y1,step,count", "0,30,0,30,10,4"], ["Probe run", "spacing,10"]])
def test_settings_above_grid_are_excluded(preamble):
    table = import_content("trees", "\n".join(preamble + GRID_LINES).replace(",", ",   ")).require_table()
    assert table.cells.to_texts() == ",".join(GRID_LINES).split(",")


def test_short_first_row_below_header_is_not_a_preamble():
    result = import_content("trees", "\n".join(["a,b,c,d", "1,2,3,", *GRID_LINES]))
    assert result.require_table().shape == (5, 4)


def test_fraction_without_percentage_format_is_scaled_with_warning():
    rows = [["Name", "Lab"], ["Ada", (0.9, "0%")], ["Bo", 0.77], ["Cy", (0.4, "0%")], ["Di", (0.55, "0%")], ["Ed", 60]]
    result = import_content("weights", build_workbook(rows))
    assert result.require_table().cells.to_texts() == ["90", "77", "40", "55", "60"]
    assert get_diagnostics(result)["unformatted-percentages"].needs_confirmation


def test_zero_padded_format_is_kept_in_ids_but_not_in_values():
    rows = [["ID", "Lab", "Exam"], [(7, "000"), (5, "00"), 8], [(42, "000"), (12, "00"), 3], [(310, "000"), 9, 6]]
    table = import_content("weights", build_workbook(rows), labels="1").require_table()
    assert list(table.row_names) == ["007", "042", "310"]
    assert table.cells.to_floats().tolist() == [[5, 8], [12, 3], [9, 6]]


def test_consistent_delimiter_wins_over_spaces_in_long_prose():
    prose = "Item 1 of 1 0 " * 50
    lines = [f'{name},"{prose}",{vote}' for name, vote in FIRST_PAGE[1:]]
    assert import_content("council", "\n".join(["Member,Remark,Budget", *lines])).require_table().shape == (3, 1)
