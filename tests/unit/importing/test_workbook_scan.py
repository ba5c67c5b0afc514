"""The information and size checks that the scanners add to calamine's values, in each workbook variant."""

import random
from decimal import Decimal

import pytest

from engine.importing import ImportOptions, Source, import_table
from engine.importing.formats.spreadsheet.reader import LazyWorkbook
from engine.utils.errors import InputError
from engine.utils.progress import ignore_progress
from tests.helpers.tables import DATA_DIRECTORY, WEIGHTS
from tests.helpers.workbooks import (
    REFERENCE_ROWS,
    SHEET_PATH,
    WORKBOOK_VARIANTS,
    build_xlsb,
    build_xlsx,
    build_zip,
    fill_reference_sheet,
    pack_xlsb_record,
    read_first_sheet,
    replace_in_part,
)


@pytest.mark.parametrize("variant", WORKBOOK_VARIANTS)
def test_percentages_errors_and_hidden_rows_are_found(variant):
    rows, diagnostics = read_first_sheet(WORKBOOK_VARIANTS[variant](build_xlsx(fill_reference_sheet)))
    assert rows == REFERENCE_ROWS
    assert "hidden rows" in diagnostics
    assert "percentages" in diagnostics


@pytest.mark.parametrize("code", ["#SPILL!", "#CALC!", "#ERROR!"])
def test_newer_error_codes_are_preserved(code):
    assert (
        read_first_sheet(
            replace_in_part(build_xlsx(fill_reference_sheet), SHEET_PATH, b"<v>#REF!", b"<v>" + code.encode())
        )[0][3][3]
        == code
    )


@pytest.mark.parametrize("variant", ["xlsx", "prefixes"])
def test_sparkline_formula_and_hidden_unused_columns_are_ignored(variant):
    def fill_sheet(workbook, sheet):
        sheet.write_row(0, 0, [1, 2, 3])
        sheet.add_sparkline("D1", {"range": "A1:C1"})
        sheet.set_column("H:Z", None, None, {"hidden": True})

    data = (
        build_xlsx(fill_sheet) if variant == "xlsx" else replace_in_part(build_xlsx(fill_sheet), SHEET_PATH, b'"', b"'")
    )
    assert read_first_sheet(data) == ([["1", "2", "3"]], "")


@pytest.mark.parametrize(
    ("code", "expected_texts"),
    [
        ("0%;-0", ["-0.5", "50", "200"]),
        ("0;[Red]-0%", ["-50", "0.5", "2"]),
        ("0;-0;0%", ["-0.5", "0.5", "2"]),
        ("[<=1]0%;0", ["-50", "50", "2"]),
        ("[>1]0;[<0]0;0%", ["-0.5", "50", "2"]),
        ('0";"%', ["-50", "50", "200"]),
        ("0%;@", ["-50", "50", "200"]),
        ("0\\%;0_%", ["-0.5", "0.5", "2"]),
    ],
)
def test_percentage_depends_on_matching_format_section(code, expected_texts):
    data = build_xlsx(
        lambda workbook, sheet: sheet.write_row(0, 0, [-0.5, 0.5, 2], workbook.add_format({"num_format": code}))
    )
    assert read_first_sheet(data)[0] == [expected_texts]


def test_random_numbers_are_rounded_to_15_digits():
    rng = random.Random(1)
    values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 15), rng.randint(0, 17)) for _ in range(20_000)]
    percent_flags = [rng.random() < 0.3 for _ in values]

    def fill_sheet(workbook, sheet):
        style = workbook.add_format({"num_format": 10})
        for index, value in enumerate(values):
            sheet.write(2 + index // 40, 1 + index % 40, value + 0.0, style if percent_flags[index] else None)

    data = build_xlsx(fill_sheet)
    rows, _ = read_first_sheet(data)
    expected = [
        Decimal(f"{float(f'{value:.16g}'):.15g}").scaleb(2 * is_percentage)
        for value, is_percentage in zip(values, percent_flags, strict=True)
    ]
    assert [Decimal(text) for row in rows for text in row] == expected
    assert read_first_sheet(replace_in_part(data, SHEET_PATH, b'"', b"'"))[0] == rows


def fill_distant_cells(workbook, sheet):
    sheet.write("A1", 1)
    sheet.write("XFD3000", 2)


def build_ods(extra_tables):
    return replace_in_part(
        (DATA_DIRECTORY / "workbooks" / "marked.ods").read_bytes(),
        "content.xml",
        b"</table:table>",
        b"</table:table>" + extra_tables,
    )


def build_distant_cell_table(name):
    return (
        b'<table:table table:name="%s"><table:table-row table:number-rows-repeated="4999"/><table:table-row>'
        b'<table:table-cell table:number-columns-repeated="999"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>' % name
    )


def build_repeated_cell_table(name, rows, cell=b'office:value-type="float" office:value="1"'):
    row = (
        b'<table:table-row table:number-rows-repeated="%d"><table:table-cell table:number-columns-repeated="1000" %s/>'
    )
    return b'<table:table table:name="%s">%s</table:table-row></table:table>' % (name, row % (rows, cell))


@pytest.mark.parametrize(
    ("build_workbook", "expected_message"),
    [
        (lambda: build_xlsx(fill_distant_cells), "row 3,000 and column XFD"),
        (lambda: replace_in_part(build_xlsx(fill_distant_cells), SHEET_PATH, b'"', b"'"), "row 3,000 and column XFD"),
        (
            lambda: build_xlsb(pack_xlsb_record(0x00, "I13x", 1199), pack_xlsb_record(0x05, "2Id", 16383, 0, 1)),
            "row 1,200 and column XFD",
        ),
        (lambda: build_xlsb(pack_xlsb_record(0x05, "2Id", 2**32 - 1, 0, 1)), "past the limit"),
        (lambda: build_xlsb(b"\x05\xff\xff\xff\x7f"), "truncated record"),
        (lambda: build_xlsb(pack_xlsb_record(0x10, "Id", 0, 1)), "short form"),
        (
            lambda: build_ods(build_distant_cell_table(b"a") + build_distant_cell_table(b"b")),
            "“b” reaches to row 5,000",
        ),
        (
            lambda: build_ods(build_repeated_cell_table(b"a", 900, b'office:string-value="%s"' % (b"x" * 999))),
            "repeats a value",
        ),
        (lambda: build_ods(build_repeated_cell_table(b"a", 3000)), "repeats a value"),
        (
            lambda: build_ods(build_repeated_cell_table(b"a", 1000, b'table:formula="%s"' % (b"x" * 999))),
            "repeats a value",
        ),
        (
            lambda: replace_in_part(build_ods(b""), "content.xml", b">Ann<", b'>A<text:s text:c="2000000000"/><'),
            "repeats a value",
        ),
        (
            lambda: replace_in_part(
                build_xlsx(fill_reference_sheet), "xl/sharedStrings.xml", b'uniqueCount="', b'uniqueCount="9999999999'
            ),
            "invalid uniqueCount",
        ),
        (lambda: build_zip([("META-INF/manifest.xml", "<m><m:encryption-data/></m>")]), "ods workbook is protected"),
    ],
)
def test_unloadable_workbook_is_rejected_with_cause(build_workbook, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_first_sheet(build_workbook())


def test_repeated_ods_cells_are_expanded():
    assert (
        LazyWorkbook(build_ods(build_repeated_cell_table(b"a", 3)), ignore_progress)[1].cells[2].to_texts()
        == ["1"] * 1000
    )


@pytest.mark.parametrize("variant", ["xlsx", "single quotes"])
def test_declared_dimensions_and_formatted_blanks_consume_no_budget(variant):
    def fill_sheet(workbook, sheet):
        fill_reference_sheet(workbook, sheet)
        sheet.write_blank("XFD1048576", None, workbook.add_format({"bold": True}))

    assert read_first_sheet(WORKBOOK_VARIANTS[variant](build_xlsx(fill_sheet)))[0] == REFERENCE_ROWS


@pytest.mark.parametrize("variant", ["xlsx", "xlsb", "xls", "ods"])
def test_na_is_missing_and_other_errors_are_invalid(variant):
    source = Source(WORKBOOK_VARIANTS[variant](build_xlsx(fill_reference_sheet)))
    assert "“#DIV/0!” is a formula error" in str(import_table(WEIGHTS, source, ImportOptions(columns="2-3")).error)
    assert "“#REF!” is a formula error" in str(import_table(WEIGHTS, source, ImportOptions(columns="3-4")).error)
    assert "" in import_table(WEIGHTS, source, ImportOptions(columns="3")).require_table().cells.to_texts()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_xml_spreadsheet_2003_is_rejected_by_name(encoding):
    text = '<?xml version="1.0"?>\n<?mso-application?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
    assert "XML Spreadsheet 2003" in str(import_table(WEIGHTS, Source(text.encode(encoding))).error)


@pytest.mark.parametrize("code", [14, 21, 46, "yyyy-mm-dd", "[h]", "[$-409]D MMM", '"at" hh:mm'])
def test_date_is_read_as_text(code):
    data = build_xlsx(
        lambda workbook, sheet: sheet.write_row(0, 0, [45000.5], workbook.add_format({"num_format": code}))
    )
    assert ":00" in read_first_sheet(data)[0][0][0]
