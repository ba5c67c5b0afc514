"""The scope of edits: which cells, settings and backing file each one preserves."""

import pytest
from PySide6.QtGui import QGuiApplication

from engine.problems.weights.scaling import SCALE_SETTING
from engine.table.edits import SettingsEdit
from gui.common.clipboard import ClipboardInput
from gui.importing.preview_dialog import ImportPreviewDialog
from gui.window.settings_transfer import TRANSFER_LABEL
from tests.helpers.window_files import get_window_title

WEEK_1 = "Name,ID,Quiz,Lab\nAda,501,8,15\nBen,502,6,19\nBen,503,9,12\nCy,504,7,11\n"
WEEK_2 = "Name,ID,Lab,Quiz\nAbe,505,10,5\nBen,503,12,9\nBen,502,19,6\nAda,501,15,8\nCy,504,11,7\n"
VOTES = "Name,Park,Road\nAda,yes,no\nBen,yes,yes\nCy,no,yes\n"


def apply_settings(user, **settings):
    user.page.document.apply_edit("Settings", SettingsEdit(settings))
    user.wait_for_jobs()


def save_with_annotated_blank(user, save_as):
    user.paste_text(WEEK_1, page_number=2)
    user.page.table_view.focus_cell(1, 0)
    user.enter_cells("EX\n")
    return save_as("Ctrl+S", "class.xlsx")


@pytest.mark.parametrize("method", ["paste", "open", "delete rows and paste", "background job"])
def test_transfer_preserves_annotated_blank_and_backing_file(user, save_as, tmp_path, monkeypatch, method):
    path = save_with_annotated_blank(user, save_as)
    export = WEEK_2.replace("502,19,6", "502,19,")
    if method == "background job":
        monkeypatch.setattr("gui.window.settings_transfer.MAX_SYNC_JOB_CELLS", 0)
    if method == "delete rows and paste":
        user.page.commands.delete_along_axis(0, [range(4)])
    (tmp_path / "week 2.csv").write_text(export)
    if method == "open":
        user.page.importer.open_file(str(tmp_path / "week 2.csv"))
    else:
        user.paste_text(export)
    user.wait_for_jobs()
    if dialog := user.window.findChild(ImportPreviewDialog):
        dialog.accept()
        user.activate_window()
    title_before = get_window_title(user)
    user.click_button(TRANSFER_LABEL)
    expected = ([["10", "5"], ["12", "9"], ["19", "EX"], ["15", "8"], ["11", "7"]], "class.xlsx* - Gridproof")
    assert (user.cell_texts, get_window_title(user)) == expected
    user.press_keys("Ctrl+Z")
    assert (user.cell_texts[2], get_window_title(user), "Keep the settings of" in user.notification_text) == (
        ["19", ""],
        title_before,
        True,
    )
    user.page.document.history.redo()
    assert (user.cell_texts, get_window_title(user), "Keep the settings of" in user.notification_text) == (
        *expected,
        False,
    )
    user.press_keys("Ctrl+S")
    assert get_window_title(user) == "class.xlsx - Gridproof"
    user.press_keys("Ctrl+N")
    user.page.importer.open_file(str(path))
    user.wait_for_jobs()
    assert user.cell_texts == expected[0]


def test_transfer_preserves_backing_file_when_score_replaces_only_annotated_blank(user, save_as):
    save_with_annotated_blank(user, save_as)
    user.paste_text(WEEK_2)
    user.click_button(TRANSFER_LABEL)
    assert (user.cell_texts[2], get_window_title(user)) == (["19", "6"], "class.xlsx* - Gridproof")
    user.press_keys("Ctrl+Z", "Ctrl+Z")
    assert (user.cell_texts[1], get_window_title(user)) == (["EX", "19"], "class.xlsx - Gridproof")


@pytest.mark.parametrize(("keys", "text"), [("Ctrl+N", WEEK_2), ("Ctrl+A", "Name,Quiz,Lab\nEve,1,2\nFay,4,3\n")])
def test_transfer_to_new_table_or_different_rows_omits_backing_file(user, save_as, keys, text):
    save_with_annotated_blank(user, save_as)
    apply_settings(user, title="Biology")
    user.press_keys(keys)
    user.paste_text(text)
    user.click_button(TRANSFER_LABEL)
    assert (user.page.document.table.settings["title"], get_window_title(user)) == ("Biology", "Untitled* - Gridproof")


def test_transposing_keeps_the_voting_rule_without_asking(user):
    user.paste_text(VOTES, page_number=1)
    apply_settings(user, votes_needed="2/3", title="May")
    user.trigger_action("Transpose")
    table = user.page.document.table
    assert (table.row_names, table.settings) == (("Park", "Road"), {"votes_needed": "2/3", "title": "May"})


def test_transposing_asks_before_removing_column_settings(user, dialog_questions):
    user.paste_text(WEEK_1, page_number=2)
    apply_settings(user, categories=("Tests", "Work"), scale="range")
    before = user.page.document.table
    user.trigger_action("Transpose")
    assert dialog_questions == ["Transposing removes the setting “Category” and the column “ID”. Continue?"]
    assert user.page.document.table is before
    dialog_questions.answers = ["Transpose"]
    user.trigger_action("Transpose")
    assert (len(user.cell_texts), user.page.document.table.settings) == (2, {"scale": "range"})
    user.press_keys("Ctrl+Z")
    assert (user.page.document.table.settings, user.page.document.table.metadata_columns) == (
        before.settings,
        before.metadata_columns,
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name\tID\tQuiz\tLab\nAda\t501\t1\t2\nCy\t504\t3\t4\n", ("Ada", "Cy")),
        ("Name,Quiz,Lab\nEve,1,2\nFay,3,4\n", ("Eve", "Fay")),
        ("Name,Art,Music\nAda,1,2\nBen,3,4\n", ("Ada", "Ben")),
    ],
)
def test_a_shorter_table_with_headers_at_the_first_cell_replaces_the_table(user, text, expected):
    user.paste_text(WEEK_1, page_number=2)
    user.page.table_view.focus_cell(0, 0)
    user.paste_text(text)
    assert (user.page.document.table.row_names, user.cell_texts) == (expected, [["1", "2"], ["3", "4"]])


def test_a_block_of_values_at_the_first_cell_keeps_the_other_rows(user):
    user.paste_text(WEEK_1, page_number=2)
    user.page.table_view.focus_cell(0, 0)
    user.paste_text("1\t2\n3\t4\n")
    assert user.cell_texts == [["1", "2"], ["3", "4"], ["9", "12"], ["7", "11"]]


@pytest.mark.parametrize("method", ["paste", "drop", "text view", "open", "open a missing file"])
def test_rejected_input_replaces_success_messages_with_error(user, tmp_path, method):
    user.paste_text(VOTES, page_number=1)
    apply_settings(user, votes_needed="2/3")
    user.paste_text(VOTES)
    user.click_button(TRANSFER_LABEL)
    before = user.page.document.table
    assert (
        "Kept the settings" in user.notification_text,
        "Solved in" in user.window.status_bar.message_label.text(),
    ) == (True, True)
    truncated = "4 3\n1 0 1\n0 1 1\n1 1 0\n"
    if method == "open":
        (tmp_path / "votes.txt").write_text(truncated)
    if method == "paste":
        user.paste_text(truncated)
    elif method == "drop":
        user.window.pages.paste_as_new_table(ClipboardInput(truncated, [], None, False))
    elif method == "text view":
        QGuiApplication.clipboard().setText(truncated)
        user.page.table_card.text_editor.text_edit.replacement_requested.emit()
    else:
        user.page.importer.open_file(str(tmp_path / "votes.txt"))
    user.wait_for_jobs()
    (message,) = user.page.messages.get_text().splitlines()
    assert message.startswith("Open failed: " if method.startswith("open") else "Paste failed: ")
    assert message.endswith("table is unchanged.")
    assert (user.page.document.table, user.window.status_bar.message_label.text()) == (before, "")


@pytest.mark.parametrize("method", ["clear cells", "delete rows"])
def test_settings_and_file_persist_after_clearing_but_not_after_new(user, save_as, method):
    user.paste_text("2 2\n1 0\n1 1\n", page_number=1)
    apply_settings(user, votes_needed="2/3")
    save_as("Ctrl+S", "votes.xlsx")
    user.press_keys("Ctrl+A")
    if method == "clear cells":
        user.press_keys("Del")
    else:
        user.trigger_action("Delete rows")
    user.enter_cells("1\n")
    assert (user.cell_texts, user.page.document.table.settings) == ([["1"]], {"votes_needed": "2/3"})
    assert get_window_title(user) == "votes.xlsx* - Gridproof"
    user.press_keys("Ctrl+Z", "Ctrl+N")
    assert (user.page.document.file.path, user.page.document.table.settings) == ("", {})


def test_percent_scale_persists_when_new_column_has_no_maximum(user):
    user.paste_text("Name,Quiz,Exam\nOut of,10,100\nAda,9,60\nBen,4,70\n", page_number=2)
    user.page.results.question_tabs.setCurrentIndex(1)
    user.paste_text("Name,Quiz,Exam,Essay\nAda,9,60,5\nBen,4,70,6\n")
    user.click_button(TRANSFER_LABEL)
    assert (user.page.document.current_result, "“Essay”" in user.page.document.solve_error.message) == (None, True)
    apply_settings(user, out_of=("10", "100", "20"))
    assert SCALE_SETTING.get_value(user.page.document.current_result.table, "ranking") == "percent"


def test_transposing_a_puzzle_asks_before_removing_the_entries_on_its_board(user, dialog_questions):
    user.paste_text(". 2 1 .\n2 . . 1\n1 . . 2\n. 1 2 .\n", page_number=4)
    apply_settings(user, entries=".2 / ..")
    user.trigger_action("Transpose")
    assert dialog_questions == ["Transposing removes the setting “Entries on the board”. Continue?"]


@pytest.mark.parametrize(("settings", "headers"), [({"out_of": ("10", "20")}, "Art,Music"), ({}, "Quiz,Lab")])
def test_a_table_pasted_at_the_first_metadata_cell_replaces_the_table(user, settings, headers):
    user.paste_text(WEEK_1, page_number=2)
    apply_settings(user, **settings)
    user.press_keys("Ctrl+Home")
    user.paste_text(f"Name,{headers}\nEve,1,2\nFay,3,4\n")
    assert user.cell_texts == [["1", "2"], ["3", "4"]]


def test_rejected_paste_into_metadata_column_shows_error(user):
    user.paste_text(WEEK_1, page_number=2)
    user.page.table_view.focus_cell(3, -1)
    user.paste_text("601\n602\n603\n")
    assert user.page.messages.get_text().startswith("Paste failed: ")
