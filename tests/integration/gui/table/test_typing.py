"""Spreadsheet-style typing in the table view."""

import pytest
from PySide6.QtCore import QPoint, Qt

NAMED_TABLE_TEXT = "Name\tA\tB\nAna\t1\t2\nBo\t3\t4\n"


def get_names(user):
    table = user.page.document.table
    return table.row_names, table.column_names


@pytest.mark.parametrize(
    ("page_number", "keys", "expected_output"),
    [
        (1, "1 0 1\n0 1 1\n1 1 0\n", "2\n2\n2\n"),
        (1, "1\t0\t1\n0\t1\t1\n1\t1\t0\n\n\n", "2\n2\n2\n"),
        (1, "yes no yes\t\n0,1,1\n1 1\t0", "2\n2\n2\n"),
        (2, "1 2\n2 1\n1 1\n", "499122177 499122177\n"),
        (3, "6 1 8\n7 5 3\n2 9 4\n", "2 3 1\n2\n1\n2\n"),
    ],
)
def test_sample_typed_into_empty_page_is_solved(user, page_number, keys, expected_output):
    user.press_keys(f"Ctrl+{page_number}")
    user.enter_cells(keys)
    assert (user.copy_answer(), user.notification_text) == (expected_output, "")


def test_arrows_commit_escape_cancels_and_f2_appends(user):
    user.press_keys("Ctrl+2")
    user.enter_cells("1\t2,5\t3\n")
    for text, key in [("4", "Right"), ("5", "Down"), ("oops", "Esc"), ("6", "Up")]:
        user.type_text(text)
        user.press_keys(key)
    user.press_keys("F2")
    user.type_text("0")
    user.press_keys("Left")
    user.enter_cells(".\n")
    assert user.cell_texts == [["1", "2.5", "3"], ["4", "5", ""], ["", "6", ""]]
    assert "Fix 3 cells to see the answer" in user.notification_text


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("Name\tMaths\tArt\nAna\t1\t2\nBo\t3\t4\n", (("Ana", "Bo"), ("Maths", "Art"))),
        ("\tMaths\tArt\nAna\t1\t2\nBo\t3\t4\n", (("Ana", "Bo"), ("Maths", "Art"))),
        ("Maths\tArt\n1\t2\n3\t4\n", ((), ("Maths", "Art"))),
        ("Ana Ruiz 1 2\nBo 3 4\n", (("Ana Ruiz", "Bo"), ())),
        ("Ana\t1\t2\nBo\t3\t4\n", (("Ana", "Bo"), ())),
    ],
)
def test_text_before_first_value_becomes_row_and_column_names(user, keys, expected):
    user.press_keys("Ctrl+2")
    user.enter_cells(keys)
    assert (user.cell_texts, get_names(user)) == ([["1", "2"], ["3", "4"]], expected)


def test_tab_moves_along_column_header_and_enter_along_row_header(user):
    user.press_keys("Ctrl+2")
    user.click_header(user.page.table_view.headers[1], 0)
    user.enter_cells("Maths\tArt\t\n1\t2\n3\t4\n")
    user.click_header(user.page.table_view.headers[0], 0)
    user.enter_cells("Ana\nBo\n\n")
    user.press_keys("Esc")
    assert (user.cell_texts, get_names(user)) == ([["1", "2"], ["3", "4"]], (("Ana", "Bo"), ("Maths", "Art")))


def test_new_row_starts_in_row_header(user):
    user.paste_text(NAMED_TABLE_TEXT, 2)
    user.click_header(user.page.table_view.headers[0], 1, double=True)
    user.enter_cells("Eve\t7\t8\nFay\t9\t10\n")
    assert (user.cell_texts, get_names(user)[0]) == ([["1", "2"], ["7", "8"], ["9", "10"]], ("Ana", "Eve", "Fay"))


def test_extracted_row_name_is_reported_and_may_end_in_a_number(user):
    user.press_keys("Ctrl+2")
    user.enter_cells("Red 1 2\n")
    assert "with “Red”, is now the names" in user.notification_text
    user.enter_cells("Team 2 3 4\n")
    assert (user.cell_texts, get_names(user)[0]) == ([["1", "2"], ["3", "4"]], ("Red", "Team 2"))


def test_click_beyond_table_creates_no_empty_rows(user):
    user.enter_cells("1 0 1\n0 1 1\n")
    viewport = user.page.table_view.viewport()
    user.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=QPoint(5, viewport.height() - 5))
    user.enter_cells("1 1 0\n")
    assert user.copy_answer() == "2\n2\n2\n"


def test_clearing_cell_typed_beyond_edge_shrinks_table(user):
    user.paste_text("3 3\n1 0 1\n0 1 1\n1 1 0\n")
    user.click_cell(3, 3)
    user.enter_cells("1\n")
    user.press_keys("Up", "Del")
    assert user.copy_answer() == "2\n2\n2\n"
    user.press_keys("Ctrl+Z")
    assert user.page.document.table.shape == (4, 4)


def test_empty_inserted_row_shows_warning(user):
    user.paste_text("3 3\n1 0 1\n0 1 1\n1 1 0\n")
    user.trigger_action("Insert row below")
    assert "Member 2 is empty" in user.notification_text
    user.click_button("Remove it")
    assert (user.copy_answer(), "empty" in user.notification_text) == ("2\n2\n2\n", False)


@pytest.mark.parametrize(
    ("page_number", "keys", "expected_output"),
    [
        (1, "3 3\n1 0 1\n0 1 1\n1 1 0\n", "2\n2\n2\n"),
        (2, "3 2\n1 2\n2 1\n1 1\n", "499122177 499122177\n"),
        (3, "3\n6 1 8\n7 5 3\n2 9 4\n", "2 3 1\n2\n1\n2\n"),
    ],
)
def test_typed_size_line_is_removed_or_reported(user, page_number, keys, expected_output):
    user.press_keys(f"Ctrl+{page_number}")
    user.enter_cells(keys)
    if page_number == 2:  # Its size line could be a student's scores.
        assert "looks like the table's size" in user.notification_text
        user.click_button("Remove it")
    assert user.copy_answer() == expected_output


def test_clue_grid_does_not_grow(user):
    user.press_keys("Ctrl+4")
    user.page.create_blank_table((4, 4))
    user.enter_cells(". 1 2 .\n1 2 1 2 1\n\n\n\n")
    assert user.cell_texts[:2] == [["", "1", "2", ""], ["1 2 1 2 1", "", "", ""]]
    assert user.page.document.table.shape == (4, 4)
