"""Test `gridproof solve` on workbooks that Gridproof saved."""

import json

from tests.helpers.documents import edit_document, make_setting_edit

SCORES_CSV = "Name,Quiz,Exam\nAna,9,40\nBo,5,60\n"


def test_results_workbook_supplies_its_options_and_question(gridproof, tmp_path):
    options = ("--out-of", "10,100", "--weights", "2,1")
    path = tmp_path / "7a.xlsx"
    gridproof("solve", "ranking", *options, "-o", path, text=SCORES_CSV)
    expected = json.loads(gridproof("solve", "ranking", *options, "--format", "json", text=SCORES_CSV)[1])["students"]
    for question in (["ranking"], []):
        assert json.loads(gridproof("solve", *question, path, "--format", "json")[1])["students"] == expected
    assert json.loads(gridproof("solve", path, "--scale", "raw", "--format", "json")[1])["students"] != expected


def test_question_is_required_unless_the_input_is_a_valid_document(gridproof, tmp_path):
    assert "name the question" in gridproof("solve", text=SCORES_CSV)[2]
    for change, expected_message in (
        (make_setting_edit("Gridproof document format", 1, 4), "newer"),
        (make_setting_edit("Scale", 1, "x"), "“Scale” is “x”"),
    ):
        (tmp_path / "7a.xlsx").write_bytes(edit_document(change))
        status, _, stderr = gridproof("solve", tmp_path / "7a.xlsx")
        assert (status, expected_message in stderr) == (2, True)
