"""The Skyscrapers page: playing, pasting and converting puzzles."""

import pytest
from PySide6.QtGui import QGuiApplication

from engine.domain.explanation import CellHighlight
from engine.problems.skyscrapers import SKYSCRAPERS
from gui.common.widgets import WrappedLabel
from gui.importing.controller import IMPORT_INFO_KEY
from gui.problems.skyscrapers.board_view import BoardPainter

CLUE_GRID = ". 3 2 1 .\n3 . . . 1\n2 . . . 2\n1 . . . 2\n. 1 2 2 .\n"
# It has no solution, and its minimal conflict takes long to find.
SLOW_CLUE_GRID = """
. 4 4 3 3 4 3 4 3 . .
. . . . . . . . . . 2
4 . . . . . . . . . 5
4 . . . . . . . . . 4
4 . . . . . . . . . 3
4 . . . . . . . . . 2
. . . . . . . . . . 3
4 . . . . . . . . . 3
. . . . . . . . . . 4
5 . . . . . . . . . 4
. 3 . 4 4 . . . 5 4 .
"""


def get_headline(user):
    return user.page.results.card.headline_label.text()


def get_panel(user):
    return user.page.results.explanation_view.panel


def get_status_text(user):
    return f"{get_panel(user).title_label.text()}: {get_panel(user).explanation_label.text()}"


def get_displayed_heights(user):
    """Return the heights displayed in the inner cells of a 3 × 3 board, by position."""
    return {
        position: value
        for position, value in get_panel(user).board_view.data.get_boards()[0].values.items()
        if {*position} <= {1, 2, 3}
    }


def test_a_pasted_puzzle_is_played_by_keyboard_without_solving_again(user):
    user.paste_text(CLUE_GRID, 4)
    assert (get_headline(user), get_displayed_heights(user)) == ("There is exactly one solution.", {})
    original_texts = user.cell_texts
    result = user.page.document.current_result
    for key in ["1", "Right", "2", "Right", "3", "Right", "Down", "1", "Left", "3", "Left", "2", "Down", "3", "Right"]:
        user.press_keys(key, wait=False)
        assert user.page.document.current_result is result
    assert (
        get_panel(user).board_view.accessibleDescription()
        == "Row 3, column 2: open. Clues: west 1, east 2, north 2, south 2."
    )
    user.press_keys("1", "Right", "1")
    assert "Row 3 has the height 1 twice." in get_status_text(user)
    user.press_keys("Backspace", "7")
    assert get_status_text(user) == "1 lot to fill: The heights of this puzzle go up to 3."
    user.press_keys("2")
    assert ("Solved" in get_status_text(user), user.cell_texts) == (True, original_texts)
    user.click_button("Start again")
    assert get_displayed_heights(user) == {}
    user.press_keys("Ctrl+Z")
    assert (len(get_displayed_heights(user)), user.page.document.current_result) == (9, result)


def test_check_and_hint_identify_a_wrong_entry_and_only_the_third_hint_stage_edits(user):
    user.paste_text(CLUE_GRID, 4)
    get_panel(user).board_view.on_clicked(2.5, 2.5)
    user.press_keys("1", "C")
    assert get_status_text(user) == "Check: 1 entry cannot be part of the solution: the 1 in row 2, column 2."
    for before, after in [({(2, 2): 1}, {}), ({}, {(1, 1): 1})]:
        user.press_keys("H", "H")
        assert get_displayed_heights(user) == before
        user.press_keys("H")
        assert get_displayed_heights(user) == after


def test_the_solution_shows_on_request_and_never_for_the_next_puzzle(user):
    user.paste_text(CLUE_GRID, 4)
    user.press_keys("1")
    user.click_button("Show the solution")
    user.press_keys("2")
    assert len(get_displayed_heights(user)) == 9
    user.click_button("Back to the board")
    assert get_displayed_heights(user) == {(1, 1): 1}
    user.click_button("Show the solution")
    user.paste_text(CLUE_GRID.replace("3 2 1", "3 . 1"))
    assert get_displayed_heights(user) == {}


def test_entries_stay_separate_from_givens_after_save_and_autosave(start, user, save_as):
    user.paste_text(CLUE_GRID.replace("3 . . . 1", "3 1 . . 1"), 4)
    user.press_keys("2", "Left", "3", "Down", "P", "2", "3")
    game_state = get_panel(user).game.game_state
    assert (game_state.to_text(), game_state.puzzle.givens[1, 1]) == (".2. / (23).. / ...", 1)
    path = save_as("Ctrl+S", "played.xlsx")
    user.paste_text(CLUE_GRID)
    assert get_displayed_heights(user) == {}
    user.page.importer.open_file(str(path))
    user.wait_for_jobs()
    assert get_panel(user).game.game_state == game_state
    user.window.close()
    restarted_user = start()
    restarted_user.press_keys("Ctrl+4")
    assert get_panel(restarted_user).game.game_state == game_state


def test_editing_the_puzzle_preserves_entries_and_table_focus(user):
    user.paste_text(CLUE_GRID, 4)
    user.press_keys("1")
    user.click_cell(2, 2)
    user.enter_cells("3\n")
    assert (get_displayed_heights(user), user.page.table_view.hasFocus()) == ({(1, 1): 1, (2, 2): 3}, True)


def test_game_continues_while_the_board_is_enlarged(user):
    user.paste_text(CLUE_GRID, 4)
    user.click_button("⤢")
    user.press_keys("1", "Right", "2")
    assert (len(get_displayed_heights(user)), get_panel(user).isAncestorOf(get_panel(user).board_view)) == (2, False)
    user.press_keys("Esc")
    user.press_keys("Right", "3")
    assert (len(get_displayed_heights(user)), get_panel(user).isAncestorOf(get_panel(user).board_view)) == (3, True)


def test_typing_into_a_blank_grid_highlights_a_duplicate_height(user):
    user.press_keys("Ctrl+4")
    user.page.create_blank_table(user.page.spec.blank_shapes["2 × 2"])
    user.wait_for_jobs()
    assert get_headline(user) == "There is more than one solution."
    user.click_cell(1, 1)
    for text in "1121":  # the last two go into the south clue, which is the last row
        user.type_text(text)
        user.press_keys("Return")
    assert get_headline(user) == "There is no solution: 1 repeated height."
    assert [user.page.table_view.explanation.get_highlight(row, 1) for row in range(3)] == [
        CellHighlight.UNINVOLVED,
        *[CellHighlight.DECISIVE] * 2,
    ]


def test_pasted_grid_replaces_the_table_and_retains_an_invalid_clue(user):
    user.paste_text(". . . . . .\n" * 6, 4)
    user.click_cell(2, 2)
    user.paste_text(CLUE_GRID.replace("3 2 1", "3 2 4"))
    assert user.cell_texts[0] == ["", "3", "2", "4", ""]
    assert "The clue north of column 3 is “4”" in user.notification_text


@pytest.mark.parametrize("in_corner", [False, True])
@pytest.mark.parametrize("size", [2, 3])
def test_grid_with_one_clue_replaces_the_puzzle_and_its_entries(user, size, in_corner):
    user.paste_text(CLUE_GRID, 4)
    user.click_cell(1, 1)
    get_panel(user).board_view.on_clicked(1.5, 1.5)
    user.press_keys("1")
    if in_corner:
        user.click_cell(0, 0)
    user.paste_text(". 2" + " ." * size + ("\n." + " ." * (size + 1)) * (size + 1))
    assert (len(user.cell_texts), "".join(map("".join, user.cell_texts)), get_displayed_heights(user)) == (
        size + 2,
        "2",
        {},
    )


def test_block_is_pasted_at_the_selected_cell(user):
    user.paste_text(CLUE_GRID, 4)
    user.click_cell(1, 1)
    user.paste_text("1\t2\n2\t3")
    assert user.cell_texts[1:3] == [["3", "1", "2", "", "1"], ["2", "2", "3", "", "2"]]


def test_the_board_numbers_its_rows_and_columns(user, monkeypatch):
    drawn_texts = set()
    monkeypatch.setattr(
        BoardPainter, "draw_centered_text", staticmethod(lambda painter, rect, text: drawn_texts.add(text))
    )
    user.paste_text(CLUE_GRID, 4)
    get_panel(user).board_view.grab()
    assert {"row 1", "row 3", "col 1", "col 3"} <= drawn_texts


def test_incomplete_clue_list_is_rejected_with_its_clue_count(user):
    user.paste_text(CLUE_GRID, 4)
    before = user.cell_texts
    user.paste_text("2,1,3,2,2")
    assert (user.cell_texts, "has 5 clues" in user.notification_text) == (before, True)


def test_clue_order_and_alternatives_are_visible_without_a_click(user):
    user.paste_text("3 2 1 1 2 2 3 2 1 1 2 2", 4)
    notification = user.page.messages.active_notifications[IMPORT_INFO_KEY]
    assert any(
        label.isVisible() and "south, west, east." in label.text() for label in notification.findChildren(WrappedLabel)
    )
    suggestion_buttons = [button for button in notification.buttons if button.text().startswith("Read them")]
    assert {button.isVisible() for button in suggestion_buttons} == {True}


@pytest.mark.parametrize(
    "clue_grid", [CLUE_GRID, CLUE_GRID.replace(" ", "\t").replace(".", ""), CLUE_GRID.replace(".", "_")]
)
@pytest.mark.parametrize("has_table", [False, True])
def test_clue_grid_pasted_on_the_trees_page_opens_under_skyscrapers(user, clue_grid, has_table):
    user.press_keys("Ctrl+3")
    if has_table:
        user.trigger_action("Load the example")
    user.paste_text(clue_grid)
    if has_table:
        user.click_button("Open it under Skyscrapers")
    assert (user.page.problem, get_headline(user)) == (SKYSCRAPERS, "There is exactly one solution.")


@pytest.mark.parametrize(
    ("button_label", "first_row", "expected_headline"),
    [("Send the counts", "3,,,,1", "There is exactly one solution."), ("heights", "3,1,2,3,1", "The grid is right.")],
)
def test_latin_square_is_converted_with_its_counts_as_clues(user, button_label, first_row, expected_headline):
    user.paste_text("3\n1 2 3\n2 3 1\n3 1 1\n", 3)
    assert "Skyscrapers" not in user.notification_text
    user.paste_text("3\n1 2 3\n2 3 1\n3 1 2\n")
    user.click_button(button_label)
    assert (user.page.problem, ",".join(user.cell_texts[1]), get_headline(user)) == (
        SKYSCRAPERS,
        first_row,
        expected_headline,
    )


def test_escape_cancels_a_slow_solve(user, qtbot):
    user.press_keys("Ctrl+4")
    QGuiApplication.clipboard().setText(SLOW_CLUE_GRID)
    user.press_keys("Ctrl+V", wait=False)
    qtbot.waitUntil(lambda: user.page.document.solve_queue.is_busy)
    user.press_keys("Esc")
    assert user.window.runner.pool.waitForDone(10_000)
    assert "no answer yet" in user.notification_text


def test_exports_contain_the_solution_while_the_board_hides_it(user, save_as, dialog_questions):
    dialog_questions.answers = ["Report with the answer"]
    user.paste_text(CLUE_GRID, 4)
    assert "3  1  2  3  1" in user.copy_answer()
    assert b"/Image" in save_as("Ctrl+E", "grid.pdf").read_bytes()
    assert b"Row 1,3,1,2,3,1" in save_as("Ctrl+E", "grid.csv").read_bytes()
    assert get_displayed_heights(user) == {}


def test_pasted_cells_that_do_not_fit_leave_the_grid_unchanged(user):
    user.paste_text(CLUE_GRID, 4)
    before = user.cell_texts
    user.click_cell(0, 0)
    user.press_keys("Shift+Space", "Ctrl+C")
    user.click_cell(2, 2)
    user.press_keys("Ctrl+V")
    assert (user.cell_texts, "do not fit" in user.notification_text) == (before, True)


def test_invalid_clue_notification_links_to_its_cell(user):
    user.paste_text(CLUE_GRID.replace("3 2 1", "3 2 4"), 4)
    user.click_button("Go to cell")
    assert user.page.table_view.get_cursor_cell() == (0, 3)
