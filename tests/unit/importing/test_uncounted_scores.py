"""Importing blank, excused and unassigned scores: no cell is rewritten and no row is removed."""

from fractions import Fraction

import pytest

import engine
from engine.api import iter_contest_output
from engine.domain.result import solve_table
from engine.domain.settings_transfer import transfer_settings
from engine.export.csv import export_table_csv
from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from engine.table.cells import ANNOTATED_BLANK, BLANK_CODE
from tests.helpers.documents import import_document, save_document
from tests.helpers.tables import WEIGHTS, get_cell_texts

WITH_BLANK = "Name,Quiz,Exam\nAna,7,60\nBo,,80\nCy,9,70\n"
CANVAS = """Student,ID,SIS User ID,Section,HW 1 (101),HW 2 (102),Exam (301),Current Score,Final Score
    Points Possible,,,,10.00,30.00,100.00,(read only),(read only)
"Quill, Ada",5100,4210,BIO,6.00,24.00,,75.00,21.43
"Renn, Bo",5107,4223,BIO,9.00,N/A,,90.00,8.18
"Marsh, Di",5114,4236,BIO,,,,,0.00
"Voss, Ed",5121,4249,BIO,EX,15.00,,50.00,11.54
"""


def read_table(text, **options):
    return import_table(WEIGHTS, Source(text), ImportOptions(**options)).require_table()


@pytest.mark.parametrize("mode", ["zero", "drop", "own"])
def test_missing_option_only_sets_the_setting(mode):
    table = read_table(WITH_BLANK, missing=mode)
    assert get_cell_texts(table) == [["7", "60"], ["", "80"], ["9", "70"]]
    assert table.settings == {"missing_scores": mode}


def test_missing_option_applies_to_every_case_of_contest_text():
    def solve_cases(text):
        import_result = import_table(WEIGHTS, Source(text), ImportOptions(missing="zero"))
        return b"".join(
            iter_contest_output(solve_table(WEIGHTS, import_result.require_table()), import_result, lambda _: None)
        )

    text = "2\n3 2\n1 5\n? 7\n4 2\n2 2\n3 ?\n2 6\n"
    assert solve_cases(text) == solve_cases(text.replace("?", "0"))
    assert solve_cases(text).count(b"\n") == 4


def test_dropping_is_not_suggested_if_nobody_would_remain():
    import_result = import_with_suggestions(WEIGHTS, Source("Name,Quiz,Exam\nAna,7,\nBo,,80\n"))
    assert [suggestion.options for suggestion in import_result.suggestions] == [{"missing": "zero"}, {"missing": "own"}]


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize("cells", [",,", ",-,-", ",EX,EX"])
def test_student_without_scores_stays_in_the_table(index, cells):
    lines = ["Ada Quill,7,60", "Bo Renn,5,80", "Cy Tolley,9,70"]
    lines.insert(index, "Ward Wick" + cells)
    import_result = import_table(WEIGHTS, Source("\n".join(["Name,Quiz,Exam", *lines])))
    assert import_result.require_table().row_names == tuple(line.partition(",")[0] for line in lines)
    assert not import_result.needs_confirmation


@pytest.mark.parametrize(
    ("text", "options", "column_count"),
    [
        ("Name,A,B,C\nAna,7,60,\nBo,5,80,\n", {}, 2),
        ("Name,A,B,C\nAna,7,60,\nBo,5,80,\n", {"weights": "1,2"}, 2),
        ("Name,A,B,C\nAna,7,60,\nBo,5,80,\n", {"weights": "1,2,3"}, 3),
        ("Name,A,B,C\nAna,7,60,\nBo,5,80,\n", {"out_of": "10,100,50"}, 3),
        ("Name,A,B,C\nOut of,10,100,50\nAna,7,60,\nBo,5,80,\n", {}, 3),
        ("Name,A,B,Total\nOut of,10,100,\nAna,7,60,\nBo,5,80,\n", {"weights": "1,2,3"}, 2),
        ("Name,A [Total Pts: 20 Score] |1,B [Total Pts: 10 Score] |2\nAna,17,\nBo,9,\n", {}, 2),
        ("Name,A [Total Pts: 20 Score] |1,Total [Total Pts: up to 20 Score] |2\nAna,17,\nBo,9,\n", {}, 1),
        ("Name,SID,A,A - Max Points,B,B - Max Points\nAna,4410,7,10,,50\nBo,4507,5,10,,50\n", {}, 2),
    ],
)
def test_blank_column_is_a_subject_only_with_a_setting(text, options, column_count):
    assert read_table(text, **options).shape == (2, column_count)


def test_canvas_totals_equal_the_current_score():
    totals = {student["name"]: Fraction(student["total"]) for student in engine.solve("ranking", CANVAS)["students"]}
    assert totals == {"Quill, Ada": 75, "Renn, Bo": 90, "Voss, Ed": 50}


def test_unassigned_cell_stays_uncounted_after_saving():
    table = read_table(CANVAS)
    assert table.cells.decimal_places[:, 1].tolist() == [0, ANNOTATED_BLANK, BLANK_CODE, 0]
    for reopened in (
        import_document(save_document(table)).require_table(),
        read_table(b"".join(export_table_csv(WEIGHTS, table))),
    ):
        assert reopened.cells.decimal_places.tolist() == table.cells.decimal_places.tolist()


def test_newer_export_keeps_an_excuse_but_not_an_unassigned_cell():
    newer_table = read_table(CANVAS.replace("N/A", "").replace("EX", ""), missing="own")
    cells = transfer_settings(WEIGHTS, read_table(CANVAS), newer_table).table.cells
    assert (cells.get_text(1, 1), cells.get_text(3, 0)) == ("", "EX")


def test_not_available_outside_canvas_is_a_missing_score():
    import_result = import_table(WEIGHTS, Source(WITH_BLANK.replace("Bo,,", "Bo,N/A,")))
    assert "the score is missing" in str(import_result.error)
