"""Each imported row's index in the source, and the removal of row names from exported diagnostics."""

import io

import pytest
from xlsxwriter import Workbook

from engine.importing import ImportOptions, Source, import_table
from tests.helpers.tables import COUNCIL, WEIGHTS

GRADEBOOK = (
    '\nTerm 1\nName,Quiz,Exam\nOut of,10,100\n"Ada\nQuill",7,60\n\nBo Renn,5,80\nCy Tolley,,\n'
    '"Student, Test",1,2\nDi Marsh,9,70\nTotal,21,210\n'
)


def get_source_rows(content):
    rows = import_table(WEIGHTS, Source(content)).require_table().source_rows
    return rows.indices.tolist(), rows.row_count, rows.header_index


def test_source_indices_count_title_blank_and_excluded_rows():
    assert get_source_rows(GRADEBOOK) == ([4, 6, 7, 9], 11, 2)


def test_workbook_rows_count_from_the_first_row_of_the_sheet():
    stream = io.BytesIO()
    with Workbook(stream) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([["Name", "Quiz", "Exam"], ["Ana", 7, 60], ["Bo", 5, 80]], 3):
            sheet.write_row(index, 1, row)
    assert get_source_rows(stream.getvalue()) == ([4, 5], 6, 3)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("2 2\n1 2\n3 4\n", ImportOptions()),
        ("Name,Ana,Bo\nQuiz,7,5\nExam,60,80\n", ImportOptions(transpose=True)),
        ("Name,Test,Score\nAna,A,7\nAna,B,6\nBo,A,5\nBo,B,8\n", ImportOptions(long="1,2,3")),
    ],
)
def test_contest_text_transposed_and_pivoted_tables_have_no_source_rows(text, options):
    assert import_table(WEIGHTS, Source(text), options).require_table().source_rows is None


@pytest.mark.parametrize(
    ("problem", "text", "name"),
    [
        (WEIGHTS, GRADEBOOK, "Student, Test"),
        (WEIGHTS, "Name,A,B\nAna,7,60\nBo,3,20\nTotal Wick,5,71\nCy,9,70\nDi,1,45\nEd,2,11\nFlo,8,32\n", "Wick"),
        (COUNCIL, "Name,A,B\nAna,yes,no\nWick,,\nBo,no,no\nCy,yes,yes\n", "Wick"),
        (COUNCIL, "Name,A,B\nAna,yes,no\nWick,no\nBo,no,no\nCy,yes,yes\n", "Wick"),
    ],
)
def test_exported_diagnostics_contain_no_row_name(problem, text, name):
    diagnostics = [
        diagnostic for diagnostic in import_table(problem, Source(text)).diagnostics if name in diagnostic.text
    ]
    assert diagnostics
    assert all(diagnostic.exported_text and name not in diagnostic.exported_text for diagnostic in diagnostics)
