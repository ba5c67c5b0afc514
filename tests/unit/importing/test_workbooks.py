"""Importing workbooks: displayed values, sheet selection, size limits and corrupt files."""

import io
import struct
import zipfile
from unittest import mock

import pytest

from engine.importing import ImportOptions, Source, import_table
from tests.helpers.tables import DATA_DIRECTORY, WEIGHTS, get_cell_texts
from tests.helpers.workbooks import build_xlsx


def build_xlsx_source(fill_sheet):
    return Source(build_xlsx(fill_sheet))


def test_numbers_are_read_as_displayed():
    def fill_sheet(workbook, sheet):
        sheet.write_row(0, 0, ["A", "B", "C", "D"])
        sheet.write(1, 0, 0.1 + 0.2)
        for column, code in enumerate(["0.0%", '0.0"%"', 9], 1):
            sheet.write(1, column, 0.915, workbook.add_format({"num_format": code}))

    assert get_cell_texts(import_table(WEIGHTS, build_xlsx_source(fill_sheet)).require_table()) == [
        ["0.3", "91.5", "0.915", "91.5"]
    ]


@pytest.mark.parametrize("extension", ["ods", "xls"])
def test_percentages_are_read_as_displayed(extension):
    import_result = import_table(WEIGHTS, Source.from_file(DATA_DIRECTORY / "workbooks" / f"percent.{extension}"))
    assert get_cell_texts(import_result.require_table())[0] == ["91.5", "70"]
    assert not import_result.needs_confirmation


def test_first_sheet_with_table_is_read_and_others_are_listed():
    def fill_sheet(workbook, sheet):
        sheet.write(0, 0, "Read me")
        workbook.add_worksheet("Autumn").write_row(3, 2, [1, 2, 7])
        workbook.add_worksheet("Spring").write_row(0, 0, [3, "x4", 5])

    assert (
        "Read the sheet “Autumn”. The workbook also has “First” and “Spring”"
        in import_table(WEIGHTS, build_xlsx_source(fill_sheet)).diagnostics[1].text
    )
    assert get_cell_texts(
        import_table(WEIGHTS, build_xlsx_source(fill_sheet), ImportOptions(rows="4", columns="4-5")).require_table()
    ) == [["2", "7"]]
    assert "no sheet “Winter”" in str(
        import_table(WEIGHTS, build_xlsx_source(fill_sheet), ImportOptions(sheet="Winter")).error
    )


def test_cells_at_opposite_corners_are_rejected_before_allocation():
    def fill_sheet(workbook, sheet):
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)

    assert "1,048,576 × 16,384 cells, which is past the limit" in str(
        import_table(WEIGHTS, build_xlsx_source(fill_sheet)).error
    )


def test_ods_with_huge_repeat_count_is_rejected():
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(DATA_DIRECTORY / "workbooks" / "percent.ods") as source_archive,
        zipfile.ZipFile(buffer, "w") as target_archive,
    ):
        for name in source_archive.namelist():
            data = source_archive.read(name).replace(
                b"<table:table-row ", b'<table:table-row table:number-rows-repeated="99999999" ', 1
            )
            target_archive.writestr(name, data)
    assert "past the limit" in str(import_table(WEIGHTS, Source(buffer.getvalue())).error)


@pytest.mark.parametrize(("record_header", "offset"), [(b"\x00\x02\x0e\x00", 8), (b"\xfd\x00\x0a\x00", 4)])
def test_xls_with_invalid_size_is_rejected(record_header, offset):
    data = bytearray((DATA_DIRECTORY / "workbooks" / "percent.xls").read_bytes())
    struct.pack_into("<I", data, data.rindex(record_header) + offset, 0xFFFFFFF0)
    assert import_table(WEIGHTS, Source(bytes(data))).error


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_FILE_BYTES"])
def test_file_size_limits_are_enforced(limit, monkeypatch):
    monkeypatch.setattr(f"engine.utils.limits.{limit}", 2000)
    with pytest.raises(Exception, match="past the limit of 2,000"):
        import_table(WEIGHTS, Source.from_file(DATA_DIRECTORY / "typed" / "scores-workbook.xlsx")).require_table()


def test_uncalculated_formulas_need_confirmation():
    import_result = import_table(
        WEIGHTS, build_xlsx_source(lambda workbook, sheet: sheet.write_row(0, 0, [5, 7, "=A1+1"]))
    )
    assert import_result.needs_confirmation
    assert "never have been calculated" in import_result.diagnostics[1].text


@pytest.mark.parametrize("error_type", [KeyError, ValueError, OSError])
@pytest.mark.parametrize(
    ("patch_target", "relative_path"),
    [
        ("reader._split_decimals", "typed/scores-workbook.xlsx"),
        ("reader._split_decimals", "workbooks/percent.xls"),
        ("xlsx._parse_cell_reference", "typed/scores-workbook.xlsx"),
        ("scan.SheetScan.extend_to_cell", "typed/scores-workbook.xlsx"),
        ("scan.SheetScan.extend_to_cell", "workbooks/percent.ods"),
        ("xls.XlsScanner._scan_cells", "workbooks/percent.xls"),
    ],
)
def test_internal_error_is_not_reported_as_corruption(patch_target, relative_path, error_type):
    with (
        mock.patch(f"engine.importing.formats.spreadsheet.{patch_target}", side_effect=error_type("internal error")),
        pytest.raises(error_type, match="internal error"),
    ):
        import_table(WEIGHTS, Source.from_file(DATA_DIRECTORY / relative_path))


@pytest.mark.parametrize(
    ("relative_path", "original", "replacement"),
    [
        ("typed/scores-workbook.xlsx", b" Target=", b" Aim="),
        ("typed/scores-workbook.xlsx", b'<c r="', b'<c r="A" was="'),
        ("typed/scores-workbook.xlsx", b'<row r="', b'<!-- parsed in full --><row r="x'),
        ("typed/scores-workbook.xlsx", b"</sheetData>", b""),
        ("typed/scores-workbook.xlsx", b"<worksheet", b'<?xml version="1.0" encoding="UTF-9"?><!----><worksheet'),
        ("workbooks/percent.ods", b"table:table-row", b"table:table-line"),
    ],
)
def test_malformed_part_is_reported_as_corruption(relative_path, original, replacement):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(DATA_DIRECTORY / relative_path) as source_archive,
        zipfile.ZipFile(buffer, "w") as target_archive,
    ):
        for name in source_archive.namelist():
            target_archive.writestr(name, source_archive.read(name).replace(original, replacement))
    assert "is damaged" in str(import_table(WEIGHTS, Source(buffer.getvalue())).error)
