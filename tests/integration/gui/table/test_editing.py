"""Pasting, copying and structural edits in the table view."""

import pytest

NAMED_TABLE_TEXT = "Name\tA\tB\nAna\t1\t2\nBo\t3\t4\n"


def test_double_click_and_space_toggle_votes(user):
    user.paste_text("2 2\n1 0\n0 0\n")
    user.click_cell(1, 1, double=True)
    user.press_keys("Up", "Shift+Left", "Space")
    assert user.cell_texts == [["0", "1"], ["0", "1"]]


@pytest.mark.parametrize(
    ("keys", "text", "expected_cells"),
    [
        (["Down", "Right"], "7\t8\n9\t10\n", [["1", "2", ""], ["3", "7", "8"], ["", "9", "10"]]),
        (["Right"], "1\t2\n5\t6\n", [["1", "1", "2"], ["3", "5", "6"]]),
        (["Right"], "1 1\n5\n", [["5"]]),
        (["Ctrl+A"], "7\t8\t9\n", [["7", "8", "9"]]),
        (["Ctrl+A"], "7.5\n", [["7.5", "7.5"], ["7.5", "7.5"]]),
        (["Down"], "ill\till\n5\t6\n", [["1", "2"], ["ill", "ill"], ["5", "6"]]),
        (["Shift+Down"], "x", [["x", "2"], ["x", "4"]]),
        ([], "7\n8\n9\n", [["7", "2"], ["8", "4"], ["9", ""]]),
    ],
)
def test_each_kind_of_paste_is_one_undo_step(user, keys, text, expected_cells):
    user.paste_text(NAMED_TABLE_TEXT, 2)
    user.press_keys(*keys)
    user.paste_text(text)
    assert user.cell_texts == expected_cells
    user.press_keys("Ctrl+Z")
    assert (user.cell_texts, user.page.document.table.row_names) == ([["1", "2"], ["3", "4"]], ("Ana", "Bo"))
    user.press_keys("Ctrl+Shift+Z")
    assert user.cell_texts == expected_cells


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [
        (["Right"], "2"),
        (["Down", "Shift+Space"], "Bo\t3\t4\n"),
        (["Ctrl+Space"], "A\n1\n3\n"),
        (["Ctrl+A"], "Student \\ Subject\tA\tB\nAna\t1\t2\nBo\t3\t4\n"),
    ],
)
def test_cut_and_paste_round_trip(user, keys, expected_text):
    user.paste_text(NAMED_TABLE_TEXT, 2)
    user.press_keys(*keys, "Ctrl+X")
    assert user.clipboard_text == expected_text
    assert sum(row.count("") for row in user.cell_texts) == sum(map(str.isdigit, expected_text))
    user.press_keys("Ctrl+V")
    assert (user.cell_texts, user.page.document.table.column_names) == ([["1", "2"], ["3", "4"]], ("A", "B"))


@pytest.mark.parametrize(
    ("button_text", "expected_cells"), [("Replace the table", [["7"], ["9"]]), ("Paste over", [["7", "2"], ["9", "4"]])]
)
def test_pasting_another_table_requires_a_choice(user, button_text, expected_cells):
    user.paste_text(NAMED_TABLE_TEXT, 2)
    user.paste_text("Name\tArt\nCy\t7\nDai\t9\n")
    assert user.cell_texts == [["1", "2"], ["3", "4"]]
    user.click_button(button_text)
    assert (user.cell_texts, user.page.document.table.row_names) == (expected_cells, ("Cy", "Dai"))


def test_paste_ambiguities_are_resolved_in_sequence(user):
    user.paste_text(NAMED_TABLE_TEXT, 2)
    user.paste_text("1,250\n2,100\n")
    user.click_button("It is one score")
    user.click_button("It means 1250")
    assert user.cell_texts == [["1250", "2"], ["2100", "4"]]


def test_rename_insert_delete_and_transpose(user):
    user.paste_text(NAMED_TABLE_TEXT, 2)
    user.click_header(user.page.table_view.headers[1], 1, double=True)
    user.type_text("<b>Art")
    user.press_keys("Return")
    user.click_cell(0, 0)
    for action in ("Insert row below", "Delete columns", "Transpose"):
        user.trigger_action(action)
    table = user.page.document.table
    assert (user.cell_texts, table.row_names, table.column_names) == ([["2", "", "4"]], ("<b>Art",), ("Ana", "", "Bo"))


def test_answers_view_sorts_filters_and_copies_with_headers(user, qtmodeltester):
    user.trigger_action("Load the example")
    answers = user.page.results.card.answers_view
    qtmodeltester.check(answers.model())
    user.click_header(answers.headers[1], 1)
    assert answers.model().index(0, 0).data() == "Amara"
    user.press_keys("Ctrl+F")
    user.type_text("dag")
    user.wait_for_jobs()
    user.click_cell(0, 0, answers)
    user.press_keys("Ctrl+C")
    assert user.clipboard_text.startswith("Chair\tOrdinances passed\tBest deputy\nDagny\t6\t")
    assert answers.model().rowCount() == 1
