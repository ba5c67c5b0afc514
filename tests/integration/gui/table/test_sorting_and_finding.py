"""Sorting, Find and Replace, row header resizing and cell highlighting in the table view."""

import pytest
from PySide6.QtCore import QPoint, Qt

from engine.table.cells import Cells
from engine.table.data import ROWS, TableData

GRADEBOOK_TEXT = "Name,Test 1,Art\nZoë,7,80\nAna,77,1\nBo 10,7.0,60\nBo 9,50,70"


@pytest.fixture
def page(user):
    user.paste_text(GRADEBOOK_TEXT, page_number=2)
    return user.page


def test_sort_reorders_row_names_and_can_be_undone(user, page):
    before = user.cell_texts
    user.click_cell(0, 1)
    user.trigger_action("Sort by this column, highest first")
    assert page.document.table.row_names == ("Zoë", "Bo 9", "Bo 10", "Ana")
    assert [row[1] for row in user.cell_texts] == ["80", "70", "60", "1"]
    user.click_button("Undo")
    assert user.cell_texts == before
    user.trigger_action("Sort by name")
    assert page.document.table.row_names == ("Ana", "Bo 9", "Bo 10", "Zoë")


def test_sort_is_disabled_for_height_map(user):
    user.paste_text("2 2\n3 1\n2 4", page_number=3)
    assert not user.window.menus.actions["Sort by this column, lowest first"].isEnabled()


def test_edit_cancels_running_sort(user, page):
    page.document.load_table(
        "Large", TableData(Cells.from_items([(-index, 0) for index in range(6000)]).reshape(6000, 1))
    )
    page.commands.sort_by_column(descending=False)
    page.table_view.clear_cells()
    user.wait_for_jobs()
    assert user.cell_texts[:2] == [[""], ["-1"]]
    user.trigger_action("Sort by this column, lowest first")
    assert (user.cell_texts[0], user.cell_texts[-1], page.document.table.row_names[0]) == (
        ["-5999"],
        [""],
        "Student 6000",
    )


def test_finding_steps_through_cells_and_names(user, page):
    user.press_keys("Ctrl+F")
    user.type_text("bo")
    assert (page.table_view.get_cursor_cell()[ROWS], page.find_bar.status_label.text()) == (2, "1 of 2, in a name")
    user.press_keys("Return")
    assert page.table_view.get_cursor_cell()[ROWS] == 3
    user.type_text("x")
    assert page.find_bar.status_label.text() == "No cell or name matches “box”."
    user.press_keys("Esc")
    assert page.table_view.hasFocus()


def test_replacing_a_number_leaves_names_and_longer_numbers(user, page):
    before = user.cell_texts
    user.press_keys("Ctrl+H")
    user.type_text("7\t8")
    user.click_button("Replace all")
    assert [row[0] for row in user.cell_texts] == ["8", "77", "8", "50"]
    assert "Replaced in 2 cells." in user.notification_text
    user.press_keys("Ctrl+Z")
    assert user.cell_texts == before
    user.press_keys("Ctrl+H")
    user.type_text("1\t2")
    user.press_keys("Return")
    assert (user.cell_texts[1][1], page.document.table.column_names) == ("2", ("Test 1", "Art"))


def test_answers_view_reports_no_matches(user, page):
    user.press_keys("F6", "Ctrl+F")
    user.type_text("qq")
    user.wait_for_jobs()
    assert page.results.card.answers_view.accessibleDescription() == "No name matches “qq”."


def test_dragged_row_header_width_survives_edit(user, page):
    handle = page.table_view.resize_handle
    row_header = page.table_view.headers[ROWS]
    before = row_header.width()
    assert handle.geometry().contains(QPoint(before, 40))
    user.qtbot.mousePress(handle, Qt.MouseButton.LeftButton, pos=QPoint(3, 40))
    user.qtbot.mouseMove(handle, QPoint(103, 40))
    user.qtbot.mouseRelease(handle, Qt.MouseButton.LeftButton)
    user.trigger_action("Insert row below")
    assert row_header.width() == before + 100
    assert handle.geometry().contains(QPoint(before + 100, 40))


def test_highlighted_vote_keeps_its_background(user):
    user.paste_text("3 3\n1 0 0\n1 1 0\n1 0 1", page_number=1)
    view = user.page.table_view

    def sample_pixels(inset):
        image = view.viewport().grab().toImage()
        rects = (view.visualRect(view.model().index(*divmod(index, 3))) for index in range(9))
        return [image.pixel(rect.topLeft() + QPoint(inset, inset)) for rect in rects]

    background_pixels = sample_pixels(4)
    border_pixels = sample_pixels(0)
    view.set_highlight(None)
    assert sample_pixels(4) == background_pixels
    assert sample_pixels(0) != border_pixels


def test_double_click_past_last_row_header_opens_no_editor(user, page):
    row_header = page.table_view.headers[ROWS]
    user.qtbot.mouseDClick(row_header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(9, row_header.length() + 30))
    assert page.table_view.hasFocus()
