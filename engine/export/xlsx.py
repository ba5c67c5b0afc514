"""Export to XLSX through XlsxWriter: documents (table, results and settings), and workbooks of results alone.

The *corner header* is the top left cell of a saved table. It names both axes, and tells the importer that the layout is
known.
"""

import contextlib
import io
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from typing import Any

import xlsxwriter

from engine.domain.problem import Problem, Question
from engine.domain.result import SolveResult
from engine.domain.result_columns import build_export_columns
from engine.domain.settings import TITLE_SETTING
from engine.domain.solution import ResultColumn, format_fixed_point
from engine.importing.document_detection import add_fingerprint
from engine.importing.document_settings import SETTINGS_SHEET_NAME, TABLE_SHEET_NAME, iter_settings_rows
from engine.importing.schema import TableSchema
from engine.importing.sheet import ESCAPE_PREFIX, METADATA_PREFIX
from engine.table.cells import ANNOTATED_BLANK, BLANK_CODE, TEXT_CODE, Cells
from engine.table.data import COLUMNS, ROWS, TableData
from engine.utils.errors import InputError
from engine.utils.files import create_temp_directory
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress

MAX_XLSX_ROWS = 1_048_576
MAX_XLSX_COLUMNS = 16_384
MAX_EXCEL_DIGITS = 15  # the significant digits that Excel stores
COLUMNS_PER_PAGE = 14
WIDTH_SAMPLE_SIZE = 100  # the number of rows that determine a column's width
MAX_COLUMN_WIDTH = 100  # in characters
MAX_HEADER_WIDTH = 28  # in characters


def write_cell(sheet: Any, row: int, column: int, value: str | int | Decimal, cell_format: Any = None) -> None:
    """Write `value` as a number, or as a string if it is text or has more digits than Excel stores."""
    if isinstance(value, str):
        text = value
    else:
        text = format_fixed_point(value)
        if len(text.replace(".", "").strip("-0")) <= MAX_EXCEL_DIGITS:
            sheet.write_number(row, column, float(value), cell_format)
            return
    # XlsxWriter treats text between <r> and </r> as rich-text markup. A trailing space prevents that.
    sheet.write_string(row, column, f"{text} " if text.endswith("</r>") else text, cell_format)


def add_sheet(workbook: Any, name: str, column_count: int) -> Any:
    """Add and return a landscape worksheet that prints at most COLUMNS_PER_PAGE columns per page width."""
    sheet = workbook.add_worksheet(name)
    sheet.set_landscape()
    sheet.fit_to_pages(-(-column_count // COLUMNS_PER_PAGE), 0)
    return sheet


def compute_column_width(values: Iterable[object]) -> float:
    """Return a column width that fits `values` on one line, up to MAX_COLUMN_WIDTH.

    Wrapping is no alternative, since LibreOffice does not always increase the row height for wrapped text.
    """
    return min(MAX_COLUMN_WIDTH, 3 + 1.1 * max(len(str(value)) for value in values))


def _get_escaped_name(schema: TableSchema, table: TableData, axis: int, index: int) -> str:
    text = schema.get_export_name(table, axis, index)
    return ESCAPE_PREFIX * text.startswith((ESCAPE_PREFIX, METADATA_PREFIX)) + text


def add_table_sheet(workbook: Any, schema: TableSchema, table: TableData, progress: ProgressCallback) -> None:
    """Add a sheet with a header row, the row names, the metadata columns and the cells of `table`."""
    row_count, column_count = table.shape
    first_value_column = 1 + len(table.metadata_columns)
    sheet = add_sheet(workbook, TABLE_SHEET_NAME, first_value_column + column_count)
    bold_format = workbook.add_format({"bold": True})
    header_format = workbook.add_format({"bold": True, "align": "right"})
    get_name = partial(_get_escaped_name, schema, table)
    sheet.freeze_panes(1, 1)
    sheet.set_column(0, 0, compute_column_width([schema.corner_header, *table.row_names[:WIDTH_SAMPLE_SIZE]]))
    write_cell(sheet, 0, 0, schema.corner_header, bold_format)
    text_format = workbook.add_format({"num_format": "@"})  # so that an ID typed later keeps its leading zeros too
    for sheet_column, (name, texts) in enumerate(table.metadata_columns, 1):
        header = f"{METADATA_PREFIX} {name}"
        width = compute_column_width([header, *texts[:WIDTH_SAMPLE_SIZE]])
        sheet.set_column(sheet_column, sheet_column, width, text_format)
        write_cell(sheet, 0, sheet_column, header, bold_format)
    for sheet_column, column in enumerate(range(column_count), first_value_column):
        header = get_name(COLUMNS, column)
        width = compute_column_width([header])
        sheet.set_column(sheet_column, sheet_column, min(max(13, width), MAX_HEADER_WIDTH))
        write_cell(sheet, 0, sheet_column, header, header_format if width <= MAX_HEADER_WIDTH else bold_format)
    for row in range(row_count):
        progress(row / row_count)
        write_cell(sheet, row + 1, 0, get_name(ROWS, row), bold_format)
        for sheet_column, (_, texts) in enumerate(table.metadata_columns, 1):
            if text := texts[row]:
                escaped_text = ESCAPE_PREFIX + text if text.startswith(ESCAPE_PREFIX) else text
                write_cell(sheet, row + 1, sheet_column, escaped_text, text_format)
        _write_value_row(sheet, row + 1, first_value_column, table.cells[row])


def _write_value_row(sheet: Any, sheet_row: int, first_column: int, cells: Cells) -> None:
    """Write one row of `cells`. Invalid text is escaped, so that it is still invalid when the file is reopened."""
    for index, (digits, code) in enumerate(zip(cells.digits.tolist(), cells.decimal_places.tolist(), strict=True)):
        sheet_column = first_column + index
        if code >= 0 and abs(digits) < 10**MAX_EXCEL_DIGITS:
            sheet.write_number(sheet_row, sheet_column, digits / 10**code if code else digits)
        elif code == ANNOTATED_BLANK:
            write_cell(sheet, sheet_row, sheet_column, cells.get_text(index))
        elif code != BLANK_CODE:
            text = cells.get_text(index)
            write_cell(sheet, sheet_row, sheet_column, ESCAPE_PREFIX + text if code == TEXT_CODE else Decimal(text))


def add_settings_sheet(workbook: Any, problem: Problem, question_key: str, table: TableData) -> None:
    """Add the sheet that stores the problem, the selected question and the settings of `table`."""
    sheet = add_sheet(workbook, SETTINGS_SHEET_NAME, 1)
    # Formatted as text, so that a spreadsheet does not convert a typed 1/3 to a date.
    text_format = workbook.add_format({"num_format": "@", "bold": False})
    header_format = workbook.add_format({"num_format": "@", "bold": True})
    document_spec = problem.get_document_spec()
    sheet.set_column(0, 0, 30, text_format)
    sheet.set_column(1, 1 + len(document_spec.settings), 16, text_format)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    headers = [_get_escaped_name(problem.schema, table, COLUMNS, column) for column in range(table.shape[COLUMNS])]
    settings_rows = iter_settings_rows(problem.schema, document_spec, question_key, table, headers)
    for row, (texts, is_header) in enumerate(settings_rows):
        for column, text in enumerate(texts):
            if text:
                write_cell(sheet, row, column, text, header_format if is_header else text_format)


def build_document_xlsx(
    problem: Problem,
    question: Question,
    table: TableData,
    result: SolveResult | None,
    progress: ProgressCallback = ignore_progress,
) -> bytes:
    """Build a fingerprinted workbook with the table, the settings and, if it fits on a sheet, `result`."""
    check_xlsx_limits(table.shape[ROWS], table.shape[COLUMNS] + len(table.metadata_columns))

    def add_sheets(workbook: Any) -> None:
        # Programs rely on the order of the first three sheets.
        add_table_sheet(workbook, problem.schema, table, scale_progress(progress, 0.0, 0.8))
        if result and result.solution.answer_count < MAX_XLSX_ROWS:
            _add_result_sheets(workbook, result, scale_progress(progress, 0.8, 1.0))
        add_settings_sheet(workbook, problem, question.key, table)

    return add_fingerprint(_build_workbook(add_sheets))


def build_results_xlsx(result: SolveResult, progress: ProgressCallback = ignore_progress) -> bytes:
    """Build a document that includes the results. Raise InputError if they do not fit on a sheet."""
    check_xlsx_limits(result.solution.answer_count, 0)
    return build_document_xlsx(result.problem, result.question, result.table, result, progress)


def build_columns_xlsx(columns: list[ResultColumn], row_count: int, notes: list[str]) -> bytes:
    """Build a workbook with only Results and Notes sheets, for results that have no input table."""
    check_xlsx_limits(row_count, len(columns))
    return _build_workbook(lambda workbook: _add_column_sheets(workbook, columns, row_count, notes, ignore_progress))


def check_xlsx_limits(row_count: int, column_count: int) -> None:
    """Raise InputError if a table of this shape, plus a header row and a name column, exceeds Excel's limits."""
    for count, limit, noun in ((row_count, MAX_XLSX_ROWS, "rows"), (column_count, MAX_XLSX_COLUMNS, "columns")):
        if count + 1 > limit:
            raise InputError(
                f"With its headings this needs {count + 1:,} {noun}, and Excel has {limit:,}. Save as CSV.",
                code="xlsx-size-limit",
                fields={"axis": noun, "count": count + 1, "limit": limit},
            )


def _build_workbook(add_sheets: Callable[[Any], None]) -> bytes:
    """Create a workbook, populate it with `add_sheets`, and return the bytes of the file."""
    buffer = io.BytesIO()
    with create_temp_directory() as temp_directory:
        workbook = xlsxwriter.Workbook(buffer, {"constant_memory": True, "tmpdir": temp_directory, "use_zip64": True})
        try:
            add_sheets(workbook)
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in workbook.worksheets():
                with contextlib.suppress(OSError):
                    sheet.row_data_fh.close()  # XlsxWriter leaves it open after a cancellation
    return buffer.getvalue()


def _add_result_sheets(workbook: Any, result: SolveResult, progress: ProgressCallback) -> None:
    solution = result.solution
    title = filter(None, [TITLE_SETTING.get_value(result.table)])
    notes = [*title, result.prompt, *result.explainer.get_summary_lines(), solution.describe_settings(), *result.notes]
    columns, row_count = build_export_columns(
        solution, result.table, solution.build_sheet_columns(), metadata_at_end=True
    )
    _add_column_sheets(workbook, columns, row_count, notes, progress)


def _add_column_sheets(
    workbook: Any, columns: list[ResultColumn], row_count: int, notes: list[str], progress: ProgressCallback
) -> None:
    """Add the Results sheet with `row_count` rows of `columns`, and the Notes sheet with `notes`."""
    sheet = add_sheet(workbook, "Results", len(columns))
    sheet.activate()
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(columns):
        alignment = {"align": "right"} if column.is_numeric else {"align": "left", "indent": 1}
        sample = map(column.get_value, range(min(WIDTH_SAMPLE_SIZE, row_count)))
        sheet.set_column(index, index, compute_column_width([column.header, *sample]), workbook.add_format(alignment))
        write_cell(sheet, 0, index, column.header, workbook.add_format({"bold": True, **alignment}))
    for answer_index in range(row_count):
        progress(answer_index / row_count)
        for index, column in enumerate(columns):
            write_cell(sheet, answer_index + 1, index, column.get_value(answer_index))
    sheet = add_sheet(workbook, "Notes", 1)
    sheet.set_column(0, 0, 140)
    for index, text in enumerate(notes):
        write_cell(sheet, index, 0, text)
