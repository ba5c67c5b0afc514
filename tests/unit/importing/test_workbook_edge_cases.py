"""Valid workbooks with unusual structure, and small workbooks that expand to gigabytes."""

import io
import random
import struct
import zipfile
from unittest import mock

import pytest

from engine.importing.formats.spreadsheet.reader import LazyWorkbook
from engine.importing.formats.spreadsheet.xlsx import XlsxScanner
from engine.utils.errors import InputError
from engine.utils.progress import ignore_progress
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

END_OF_CHAIN = -2
FREE_SECTOR = -1


def pack_biff_record(type_code, struct_format="", *values, suffix=b""):
    body = struct.pack(f"<{struct_format}", *values) + suffix
    return struct.pack("<2H", type_code, len(body)) + body


def pack_substream(type_code, *records):
    return pack_biff_record(0x809, "2H12x", 0x600, type_code) + b"".join(records) + pack_biff_record(0x0A)


def build_xls(cells, shared_strings=b""):
    """Return a one-sheet xls. Its sectors are the allocation table (FAT), the directory and the workbook stream."""

    def pack_globals(start):
        return pack_substream(
            0x05,
            pack_biff_record(0xE0, "20x"),
            pack_biff_record(0x85, "IH2B", start, 0, 1, 0, suffix=b"S"),
            shared_strings,
        )

    def pack_directory_entry(name, type_code, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sH2B3i36xiQ", name, len(name), type_code, 1, FREE_SECTOR, FREE_SECTOR, child, start, size
        )

    stream = pack_globals(len(pack_globals(0))) + pack_substream(0x10, *cells)
    stream = stream.ljust(max(4096, -(-len(stream) // 512) * 512), b"\0")
    fat_sector_count = len(stream) // (512 * 120) + 1
    chain = [-3] * fat_sector_count + [
        END_OF_CHAIN,
        *range(fat_sector_count + 2, fat_sector_count + 1 + len(stream) // 512),
        END_OF_CHAIN,
    ]
    header = struct.pack("<8s16x5H10x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<8i", fat_sector_count, fat_sector_count, 0, 4096, END_OF_CHAIN, 0, END_OF_CHAIN, 0)
    header += struct.pack(f"<{fat_sector_count}i", *range(fat_sector_count))
    directory = pack_directory_entry("Root Entry", 5, 1, END_OF_CHAIN, 0) + pack_directory_entry(
        "Workbook", 2, FREE_SECTOR, fat_sector_count + 1, len(stream)
    )
    fat = struct.pack(f"<{len(chain)}i", *chain).ljust(512 * fat_sector_count, b"\xff")
    return header.ljust(512, b"\xff") + fat + directory.ljust(512, b"\0") + stream


def pack_number_cell(row, column, value):
    return pack_biff_record(0x203, "3Hd", row, column, 0, value)


def pack_na_cell(row, column):
    return pack_biff_record(0x205, "3H2B", row, column, 0, 42, 1)


def test_embedded_chart_records_are_ignored():
    chart = pack_substream(0x20, pack_na_cell(0, 0), pack_number_cell(0, 1, 99), pack_number_cell(5, 5, 99))
    cells = [
        pack_number_cell(0, 0, 1),
        pack_number_cell(0, 1, 2),
        chart,
        chart,
        pack_number_cell(1, 0, 3),
        pack_na_cell(1, 1),
    ]
    assert read_first_sheet(build_xls(cells))[0] == [["1", "2"], ["3", "#N/A"]]


@pytest.mark.parametrize("variant", ["xlsx", "xlsb", "ods"])
@pytest.mark.parametrize("field_offset", [4, 10, 12], ids=["version", "time", "date"])
def test_local_header_may_differ_from_central_directory(variant, field_offset):
    valid_data = WORKBOOK_VARIANTS[variant](build_xlsx(fill_reference_sheet))
    for entry in zipfile.ZipFile(io.BytesIO(valid_data)).infolist():
        data = bytearray(valid_data)
        data[entry.header_offset + field_offset] ^= 1
        assert read_first_sheet(bytes(data))[0] == REFERENCE_ROWS


@pytest.mark.parametrize("state", [b"hidden", b"veryHidden"])
@pytest.mark.parametrize("position_pattern", [b"(?<=<sheets>)", b"(?=</sheets>)"])
def test_hidden_sheet_may_have_empty_relationship_id(state, position_pattern):
    module = b'<sheet name="Module1" sheetId="7" state="%s" r:id=""/>' % state
    assert (
        read_first_sheet(
            replace_in_part(build_xlsx(fill_reference_sheet), "xl/workbook.xml", position_pattern, module)
        )[0]
        == REFERENCE_ROWS
    )


def build_xlsx_with_repeated_string(copy_count):
    return build_xlsx(lambda workbook, sheet: sheet.write_column(0, 0, ["x" * 32_000] * copy_count))


def build_xlsb_with_repeated_string(copy_count):
    text = struct.pack("<BI", 0, 32_000) + "x".encode("utf-16-le") * 32_000
    length = bytes([len(text) & 127 | 128, len(text) >> 7 & 127 | 128, len(text) >> 14])
    with zipfile.ZipFile(
        io.BytesIO(build_xlsb(*(pack_xlsb_record(0x07, "3I", 4 + index, 0, 0) for index in range(copy_count))))
    ) as archive:
        parts = [(name, archive.read(name)) for name in archive.namelist()]
    return build_zip([*parts, ("xl/sharedStrings.bin", pack_xlsb_record(0x9F, "2I", 1, 1) + b"\x13" + length + text)])


def build_xls_with_repeated_string(copy_count):
    """Return an xls with a short rich-text string, then a long string whose character width varies between records."""
    shared_strings = pack_biff_record(0xFC, "2IHBH2s4xHB", 2, 2, 2, 8, 1, b"Bo", 28_000, 0, suffix=b"x" * 8000)
    shared_strings += pack_biff_record(0x3C, "B", 1, suffix=b"x\0" * 4000) + 2 * pack_biff_record(
        0x3C, "B", 0, suffix=b"x" * 8000
    )
    return build_xls([pack_biff_record(0xFD, "3HI", row, 0, 0, 1) for row in range(copy_count)], shared_strings)


@pytest.mark.parametrize(
    "build_workbook", [build_xlsx_with_repeated_string, build_xlsb_with_repeated_string, build_xls_with_repeated_string]
)
def test_long_shared_string_is_rejected_only_when_repeated_too_often(build_workbook):
    assert read_first_sheet(build_workbook(3))[0][-1][-1].startswith("x" * 28_000)
    with pytest.raises(InputError, match="repeats a value in very many cells"):
        read_first_sheet(build_workbook(6000))


def test_rejected_sheet_consumes_no_memory_budget():
    def fill_sheet(workbook, sheet):
        sheet.write_column(0, 0, ["x" * 32_000] * 6000)
        workbook.add_worksheet().write(5000, 0, 1)

    workbook = LazyWorkbook(build_xlsx(fill_sheet), ignore_progress)
    with pytest.raises(InputError):
        workbook[0]
    assert workbook[1].cells.to_texts() == ["1"]


@pytest.mark.parametrize("first_style", [b"0", b"9"], ids=["general", "percent"])
@pytest.mark.parametrize("seed", range(4))
def test_skipping_simple_rows_does_not_change_result(seed, first_style):
    rng = random.Random(seed)

    def fill_sheet(workbook, sheet):
        percent_format = workbook.add_format({"num_format": 9})
        bold_format = workbook.add_format({"bold": True})
        for row in range(400):
            sheet.write_row(row, 0, [f"P{row}", row / 8, True, "=1", None], bold_format if row % 2 else None)
        sheet.write(rng.randrange(50, 400), 1, 0.5, percent_format)
        sheet.write_formula(rng.randrange(50, 400), 2, "=1/0", None, "#DIV/0!")
        sheet.write(rng.randrange(50, 400), rng.randrange(5, 60), 7)
        sheet.set_row(rng.randrange(50, 400), None, None, {"hidden": True})

    data = replace_in_part(
        build_xlsx(fill_sheet), "xl/styles.xml", rb'(<cellXfs count="\d+"><xf numFmtId=")0', rb"\g<1>" + first_style
    )
    with mock.patch("engine.importing.formats.spreadsheet.archive._CHUNK_BYTES", 2000):
        actual = read_first_sheet(data)
        with mock.patch.object(XlsxScanner, "_skip_simple_rows", lambda self, chunks, scan: chunks):
            assert read_first_sheet(data) == actual


@pytest.mark.parametrize(
    ("original_reference", "distant_reference"), [(b'"A8000"', b'"XFD8000"'), (b'8000"', b'800000"')]
)
def test_distant_cell_among_simple_rows_is_detected(original_reference, distant_reference):
    def fill_sheet(workbook, sheet):
        sheet.write(0, 699, 1)
        sheet.write_column(1, 0, [1] * 9000)

    with pytest.raises(InputError, match="past the limit"):
        read_first_sheet(replace_in_part(build_xlsx(fill_sheet), SHEET_PATH, original_reference, distant_reference))
