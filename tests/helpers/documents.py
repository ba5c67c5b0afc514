"""Helpers that save a document, edit it as a spreadsheet application would, and import it."""

import io

import xlsxwriter
from python_calamine import CalamineWorkbook

from engine.domain.settings import SELECTED_TEXT
from engine.export import export_document
from engine.importing import ImportOptions, Source, import_table
from engine.problems import PROBLEMS
from tests.helpers.tables import WEIGHTS, make_table

RANKING = WEIGHTS.find_question("ranking")
SKYSCRAPERS = PROBLEMS["skyscrapers"]


CLASS_TABLE = make_table(
    [[9, 40, 3], [5, 90, 2], [7, 60, 1]],
    ["Ana", "Bo", "Cy"],
    ["Quiz", "Exam", "Run"],
    scale="percent",
    out_of=("10", "100", "6"),
    weights=("3", "1/3", "1"),
    lower_is_better=("", "", SELECTED_TEXT),
    top="2",
)


def save_document(table=CLASS_TABLE, problem=WEIGHTS, question=RANKING):
    """Return `table` as the bytes of a saved .xlsx document."""
    return export_document(problem, question, table, None)


def edit_document(change, content=None, hidden=()):
    """Return the document `content` as a spreadsheet application would save it after an edit.

    Args:
        change: Mutates a dict that maps each sheet name to a list of rows.
        hidden: Names of the sheets to hide.
    """
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content or save_document()))
    sheets = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    }
    change(sheets)
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as output_workbook:
        percent_format = output_workbook.add_format({"num_format": "0%"})
        for name, rows in sheets.items():
            sheet = output_workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                for column, value in enumerate(row):
                    sheet.write(index, column, value, percent_format if value == 0.6 else None)
            if name in hidden:
                sheet.hide()
    return stream.getvalue()


def import_document(content, problem=WEIGHTS, **options):
    """Import the workbook `content` and return the ImportResult."""
    return import_table(problem, Source(content, "class.xlsx"), ImportOptions(**options))


def find_settings_row(sheets, label):
    return next(row for row in sheets["Settings"] if row[0] == label)


def make_setting_edit(label, index, value):
    """Return a `change` for `edited` that sets column `index` of the settings row `label` to `value`."""
    return lambda sheets: find_settings_row(sheets, label).__setitem__(index, value)
