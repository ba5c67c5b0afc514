"""The contest text editor and the contest output view."""

import pytest

import engine
from engine.problems.council.voting_rule import VOTES_NEEDED_SETTING, VotingRuleKind
from gui.autosave.storage import RecoveryStore
from gui.common.text_view import MAX_EDITABLE_LINES

COUNCIL_TEXT = "3 3\n1 0 1\n0 1 1\n1 1 0\n"


def show_text_editor(user):
    user.page.table_card.view_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    return user.page.table_card.text_editor


def show_and_read_output(user):
    card = user.page.results.card
    card.view_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    return card.output_view.text_view.large_viewer.lines.text.decode()


def test_typed_text_updates_answer(user):
    editor = show_text_editor(user)
    user.enter_cells("3 3\n1 0 1\n0 1 1\n")
    assert (user.page.document.current_result, user.cell_texts) == (None, [["1", "0", "1"], ["0", "1", "1"]])
    assert "3 rows" in editor.notifications.get_text()
    user.enter_cells("1 1 0")
    assert (show_and_read_output(user), user.page.results.card.output_view.text_view.text_edit.toPlainText()) == (
        "2\n2\n2\n",
        "2\n2\n2",
    )
    assert (editor.notifications.get_text(), user.notification_text) == ("", "")


@pytest.mark.parametrize("typed_text", [" 1", "7"])
def test_parse_error_marks_line_and_suspends_solving(user, typed_text):
    user.paste_text(COUNCIL_TEXT)
    editor = show_text_editor(user)
    user.press_keys("Down", "Down", "End")
    user.enter_cells(typed_text)
    assert (editor.text_edit.error_line, user.page.document.current_result) == (3, None)
    assert user.notification_text == "Fix line 3 of the text to see the answer."
    user.press_keys(*["Backspace"] * len(typed_text))
    assert (editor.text_edit.error_line, user.copy_answer()) == (None, "2\n2\n2\n")


def test_extra_row_suggests_new_size_line(user):
    user.paste_text(COUNCIL_TEXT)
    editor = show_text_editor(user)
    user.press_keys("Ctrl+End")
    user.enter_cells("\n1 1 1")
    user.click_button("Change the size")
    assert (editor.text_edit.toPlainText()[:4], user.page.document.current_result.table.shape) == ("4 3\n", (4, 3))


def test_incomplete_text_is_restored_after_restart(start):
    first_session = start()
    show_text_editor(first_session)
    first_session.enter_cells("5 2\n1 0\n1")
    first_session.window.close()
    assert start().cell_texts == [["1", "0"], ["1", ""]]


def test_text_edit_keeps_settings_and_undo_updates_text(user):
    user.paste_text(COUNCIL_TEXT)
    user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING].select_rule(VotingRuleKind.FIXED_COUNT)
    user.enter_cells("2\n")
    editor = show_text_editor(user)
    user.press_keys("Down", "Del")
    user.enter_cells("0")
    assert (user.cell_texts[0], user.page.document.table.settings) == (["0", "0", "1"], {"votes_needed": "2"})
    user.page.document.history.undo()
    user.wait_for_jobs()
    assert editor.text_edit.toPlainText() == COUNCIL_TEXT.strip()


def test_discarding_names_requires_confirmation(user):
    user.paste_text("Name\tA\tB\nAna\t1\t2\nBo\t3\t4\n", 2)
    editor = show_text_editor(user)
    user.press_keys("Ctrl+End", "Backspace")
    user.enter_cells("Dan Wu 5\n")
    assert (user.cell_texts[1], "the names" in editor.notifications.get_text()) == (["3", "4"], True)
    user.click_button("Drop it and edit")
    user.press_keys("Ctrl+End")
    user.enter_cells("5")
    assert (user.cell_texts[1], user.page.document.table.row_names) == (["3", "45"], ())
    user.page.document.history.undo()
    assert user.page.document.table.row_names == ("Ana", "Bo")


def test_long_text_and_output_use_large_viewer_without_truncation(user):
    member_count = 2 * MAX_EDITABLE_LINES
    contest_text = f"{member_count} 2\n" + "1 0\n0 1\n" * MAX_EDITABLE_LINES
    editor = show_text_editor(user)
    user.paste_text(contest_text)
    assert (editor.text_view.currentWidget(), editor.text_view.large_viewer.lines.text.decode()) == (
        editor.text_view.large_viewer,
        contest_text,
    )
    expected = "".join(f"{answer['approved']}\n" for answer in engine.solve("council", contest_text)["answers"])
    assert (show_and_read_output(user), user.page.results.card.output_view.text_view.text_edit.toPlainText()) == (
        expected,
        "",
    )


def test_output_covers_every_case_of_multi_case_input(user):
    user.paste_text("2\n3 2\n1 2\n2 1\n1 1\n1 1\n5\n", 2)
    assert show_and_read_output(user) == user.copy_answer() == "499122177\n499122177\n0\n"


@pytest.mark.parametrize(
    ("use_text_editor", "pasted_text"), [(1, "2 2\n1 1\n0 0\n"), (0, "0\t0\t1\n0\t0\t1\n1\t1\t1\n")]
)
def test_fully_overwritten_table_is_recoverable(user, tmp_path, use_text_editor, pasted_text):
    user.paste_text(COUNCIL_TEXT)
    if use_text_editor:
        show_text_editor(user)
        user.press_keys("Ctrl+A")
    user.paste_text(pasted_text)
    user.window.close()
    (entry,) = RecoveryStore(tmp_path / "data" / "unsaved").list_entries()
    assert entry.load_state(user.page.problem).table.cells.to_texts() == COUNCIL_TEXT.split()[2:]


def test_paste_into_empty_editor_detects_problem(user):
    show_text_editor(user)
    user.paste_text("2\n1 2\n4 3\n")
    assert user.page.problem.key == "trees"


def test_undo_in_text_editor_undoes_table_edit(user):
    user.paste_text(COUNCIL_TEXT)
    show_text_editor(user)
    user.press_keys("Ctrl+Z")
    assert user.cell_texts == []


def test_incomplete_text_shows_warning_in_table_view_and_stays_editable(user):
    user.press_keys("Ctrl+2")
    editor = show_text_editor(user)
    user.enter_cells("2 2\n1 2\n2")
    user.page.table_card.show_table_view()
    assert "The text is not finished" in user.notification_text
    user.enter_cells("3\n")
    show_text_editor(user)
    assert (editor.text_edit.toPlainText(), editor.text_edit.isReadOnly()) == ("2 2\n3 2\n2 ?", False)
