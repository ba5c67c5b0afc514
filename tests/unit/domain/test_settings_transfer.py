"""Settings and annotated blanks are transferred to the matching rows and columns of a newer export."""

import pytest

from engine.domain.settings_transfer import is_newer_export, transfer_settings
from engine.importing.row_matching import match_rows
from engine.problems import PROBLEMS
from engine.table.cells import BlankReason, Cells
from engine.table.data import MetadataColumn, TableData
from tests.helpers.tables import get_cell_texts

WEIGHTS = PROBLEMS["weights"]
EX = BlankReason("EX")


def make_roster(names, **columns):
    row_names = tuple(names.split(","))
    metadata_columns = tuple(MetadataColumn(header, tuple(texts.split(","))) for header, texts in columns.items())
    return TableData(Cells.create_blank(len(row_names), 1), row_names, metadata_columns=metadata_columns)


def make_table(headers, **rows):
    items = [(item, 0) if isinstance(item, int) else item for row in rows.values() for item in row]
    return TableData(Cells.from_items(items).reshape(len(rows), -1), tuple(rows), tuple(headers.split(",")))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param(make_roster("Ana,Bo"), make_roster("Cy,bo,Ána"), {0: 2, 1: 1}, id="reordered and added"),
        pytest.param(make_roster("Ana,Ana,Bo"), make_roster("Ana,Ana,Bo"), {2: 2}, id="duplicate names"),
        pytest.param(make_roster("Ana,Bo"), make_roster("Ana,Ana,Bo"), {1: 2}, id="added duplicate name"),
        pytest.param(make_roster("Ana,Ana", ID="7,8"), make_roster("Ana,Ana", ID="8,7"), {0: 1, 1: 0}, id="by ID"),
        pytest.param(make_roster("Ana,Bo", ID="7,8"), make_roster("Bo,Anna", ID="8,7"), {0: 1, 1: 0}, id="renamed"),
        pytest.param(make_roster("Ana,Bo", ID="7,8"), make_roster("Ana,Bo", ID="9,8"), {1: 1}, id="another ID"),
        pytest.param(make_roster("Ana,Bo", ID=",8"), make_roster("Bo,Ana", ID="8,7"), {0: 1, 1: 0}, id="missing ID"),
        pytest.param(
            make_roster("Ana,Cy", No="1,2"), make_roster("Ana,Bo,Cy", No="1,2,3"), {0: 0, 1: 2}, id="serial numbers"
        ),
        pytest.param(
            make_roster("Ana,Ana", Section="A,B"), make_roster("Ana,Ana", Section="B,A"), {0: 1, 1: 0}, id="by section"
        ),
        pytest.param(make_roster("Ana", Section="A"), make_roster("Bo", Section="A"), {}, id="a section is no ID"),
        pytest.param(
            make_roster("Ana", Email="a@example.org"), make_roster("Anna", Email="a@example.org"), {0: 0}, id="e-mail"
        ),
    ],
)
def test_rows_match_by_id_or_else_by_unique_name(old, new, expected):
    assert match_rows(old, new) == expected


def test_an_annotation_fills_only_a_blank_cell_of_the_same_row_and_column():
    old = make_table("Quiz,Lab", Ana=[EX, 1], Bo=[2, EX], Cy=[EX, 3])
    new = make_table("Lab,Essay,Quiz", Bo=[0, None, 2], Di=[None, 4, None], Ana=[1, None, None])
    transfer = transfer_settings(WEIGHTS, old, new)
    assert get_cell_texts(transfer.table) == [["0", "", "2"], ["", "4", ""], ["1", "", "EX"]]
    assert transfer.change_summary == (
        "1 subject is new: “Essay”. Taken over from the earlier table: “EX” for Ana, Quiz. "
        "Replaced by a new score: “EX” for Bo, Lab. Not taken over, as no single student matches: “EX” for Cy, Quiz."
    )


@pytest.mark.parametrize(
    ("text", "at_first_cell", "expected"),
    [
        ("Name\tQuiz\tLab\nAna\t1\t2\n", True, True),
        ("Name\tQuiz\tLab\nAna\t1\t2\n", False, False),
        ("Name\tQuiz\tLab\nAna\t1\t2\nBo\t1\t2\n", False, True),
        ("Name\tQuiz\nAna\t1\nBo\t1\n", True, False),
        ("Quiz\tLab\n1\t2\n3\t4\n", True, False),
    ],
)
def test_a_newer_export_has_the_headers_and_names_of_the_table(text, at_first_cell, expected):
    table = make_table("Quiz,Lab", Ana=[1, 2], Bo=[1, 2], Cy=[1, 2], Di=[1, 2], La=[1, 2])
    assert is_newer_export(text, table, at_first_cell=at_first_cell) is expected


def test_summary_reports_a_transferred_setting_that_overrides_the_import():
    table = make_table("Quiz,Exam", Ana=[8, None], Bo=[6, 70])
    old = table.with_settings({"missing_scores": "own"})
    transfer = transfer_settings(WEIGHTS, old, table.with_settings({"missing_scores": "zero"}))
    assert transfer.table.settings["missing_scores"] == "own"
    assert "“Missing scores” is “own average”" in transfer.change_summary
