"""Builders for test workbooks in each format, and a reader for their first sheet."""

import io
import re
import struct
import zipfile

import xlsxwriter

from engine.importing.formats.spreadsheet.reader import LazyWorkbook
from engine.utils.progress import ignore_progress
from tests.helpers.tables import DATA_DIRECTORY

# The reference sheet has percentage formats in row 2, a hidden row 3, and formula errors in row 4.
REFERENCE_ROWS = [
    ["Name", "A", "B", "C"],
    ["Ann", "50", "25", "80"],
    ["Bo", "1", "2", "3"],
    ["Cy", "#DIV/0!", "#N/A", "#REF!"],
]
SHEET_PATH = "xl/worksheets/sheet1.xml"
_RELATIONSHIPS_PATH = "xl/_rels/workbook.xml.rels"
_RELATIONSHIP_TYPE_URI = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def build_xlsx(fill_sheet):
    """Return an xlsx whose content is written by `fill_sheet(workbook, sheet)`."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        fill_sheet(workbook, workbook.add_worksheet("First"))
    return buffer.getvalue()


def fill_reference_sheet(workbook, sheet):
    """Write REFERENCE_ROWS. `marked.xls` and `marked.ods` are this workbook, saved by LibreOffice."""
    sheet.write_row(0, 0, REFERENCE_ROWS[0])
    sheet.write_column(1, 0, ["Ann", "Bo", "Cy"])
    for column, (value, format_code) in enumerate([(0.5, "0%"), (0.25, "0.000%"), (80, "0;-0;0%")], 1):
        sheet.write(1, column, value, workbook.add_format({"num_format": format_code}))
        sheet.write(2, column, column)
        sheet.write_formula(3, column, f"={REFERENCE_ROWS[3][column]}", None, REFERENCE_ROWS[3][column])
    sheet.set_row(2, None, None, {"hidden": True})


def build_zip(parts):
    """Return a zip file of the (path, content) pairs `parts`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in parts:
            archive.writestr(path, content)
    return buffer.getvalue()


def rewrite_zip(data, edit_content=lambda path, content: content, rename=lambda path: path):
    """Return the zip file `data` with `edit_content` and `rename` applied to each part."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return build_zip((rename(path), edit_content(path, archive.read(path))) for path in archive.namelist())


def replace_in_part(data, part_path, pattern, replacement):
    """Return the zip file `data` with a regular expression replaced in one part."""
    return rewrite_zip(
        data, lambda path, content: re.sub(pattern, replacement, content) if path == part_path else content
    )


def pack_xlsb_record(record_type, struct_format="", *values, strings=()):
    """Return an xlsb record whose body is the packed `values`, followed by `strings`."""
    body = struct.pack(f"<{struct_format}", *values)
    body += b"".join(struct.pack("<I", len(text)) + text.encode("utf-16-le") for text in strings)
    type_bytes = [record_type] if record_type < 128 else [record_type & 127 | 128, record_type >> 7]
    return bytes([*type_bytes, len(body)]) + body


def build_xlsb(*extra_records):
    """Return the reference sheet as an xlsb, with `extra_records` after its last cell."""
    pack = pack_xlsb_record

    def format_relationships(kind, target):
        relationship = f'<Relationship Id="r" Type="{_RELATIONSHIP_TYPE_URI}/{kind}" Target="{target}"/>'
        return f"<Relationships>{relationship}</Relationships>"

    def start_row(row_index, flags=0):
        return pack(0x00, "I7xB5x", row_index, flags) + pack(0x06, "2I", 0, 0, strings=REFERENCE_ROWS[row_index][:1])

    style_records = [
        pack(0x267, "I", 2),
        pack(0x2C, "H", 164, strings=["0.000%"]),
        pack(0x2C, "H", 165, strings=["0;-0;0%"]),
        pack(0x269, "I", 4),
        *(pack(0x2F, "2H12x", 0, format_id) for format_id in (0, 9, 164, 165)),
        pack(0x26A),
    ]
    sheet_records = [
        pack(0x81),
        pack(0x94, "4I", 0, 3, 0, 3),
        pack(0x91),
        start_row(0),
        *(pack(0x06, "2I", column, 0, strings=[REFERENCE_ROWS[0][column]]) for column in (1, 2, 3)),
        start_row(1),
        *(pack(0x05, "2Id", column, column, value) for column, value in enumerate((0.5, 0.25, 80), 1)),
        start_row(2, 0x10),
        *(pack(0x02, "3I", column, 0, column << 2 | 2) for column in (1, 2, 3)),
        start_row(3),
        pack(0x03, "2IB", 1, 0, 7),
        pack(0x0B, "2IB10x", 2, 0, 42),
        pack(0x0B, "2IB10x", 3, 0, 23),
    ]
    parts = {
        "_rels/.rels": format_relationships("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": format_relationships("worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": pack(0x9C, "2I", 0, 1, strings=["r", "First"]) + pack(0x90) + pack(0x84),
        "xl/styles.bin": b"".join(style_records),
        "xl/worksheets/sheet1.bin": b"".join([*sheet_records, *extra_records, pack(0x92)]),
    }
    return build_zip(parts.items())


def read_first_sheet(data):
    """Return the first sheet's rows of cell texts, and its diagnostics joined into one string."""
    sheet = LazyWorkbook(data, ignore_progress)[0]
    rows = [sheet.cells[row_index].to_texts() for row_index in range(sheet.cells.shape[0])]
    return rows, " ".join(diagnostic.text for diagnostic in sheet.diagnostics)


def _replace_default_paths(text):
    for default_path, custom_path in (
        ("xl/", "book/"),
        ("workbook.xml", "main.xml"),
        ("styles.xml", "formats.xml"),
        ("sharedStrings.xml", "strings.xml"),
    ):
        text = text.replace(default_path, custom_path)
    return text


def _add_namespace_prefixes(data):
    data = replace_in_part(data, SHEET_PATH, rb"<(/?)(?=\w)", rb"<\1x:")
    return replace_in_part(data, SHEET_PATH, b"xmlns=", b"xmlns:x=")


# Each function converts the reference xlsx to an equivalent workbook.
WORKBOOK_VARIANTS = {
    "xlsx": lambda data: data,
    "xlsb": lambda data: build_xlsb(),
    "xls": lambda data: (DATA_DIRECTORY / "workbooks" / "marked.xls").read_bytes(),
    "ods": lambda data: (DATA_DIRECTORY / "workbooks" / "marked.ods").read_bytes(),
    "upper case": lambda data: rewrite_zip(data, rename=str.upper),
    "xlsb in upper case": lambda data: rewrite_zip(build_xlsb(), rename=str.upper),
    "backslashes": lambda data: rewrite_zip(data, rename=lambda path: path.replace("/", "\\")),
    "backslashes in targets": lambda data: replace_in_part(data, _RELATIONSHIPS_PATH, b"worksheets/", rb"worksheets\\"),
    "dot segments": lambda data: replace_in_part(data, _RELATIONSHIPS_PATH, b'Target="', b'Target="../xl/'),
    "moved parts": lambda data: rewrite_zip(
        data, lambda path, content: _replace_default_paths(content.decode()), _replace_default_paths
    ),
    "prefixes": _add_namespace_prefixes,
    "no references": lambda data: replace_in_part(data, SHEET_PATH, rb' r="\w+"', b""),
    "single quotes": lambda data: replace_in_part(data, SHEET_PATH, b'"', b"'"),
    "type first": lambda data: replace_in_part(data, SHEET_PATH, b' t="e"', b' t="e" s="0"'),
    "indented": lambda data: replace_in_part(data, SHEET_PATH, b"><", b">\n  <"),
    "a comment": lambda data: replace_in_part(
        data, SHEET_PATH, b"<sheetData>", b'<sheetData><!-- <c r="XFD99999"><v>1</v></c> -->'
    ),
}
