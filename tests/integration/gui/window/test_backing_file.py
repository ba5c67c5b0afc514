"""The backing file: its name in the window title, and what Save may overwrite."""

import sys
import threading

import pytest
from PySide6.QtWidgets import QProgressBar

from engine.detection import DetectionResult
from engine.export import export_document
from tests.helpers.documents import CLASS_TABLE, RANKING, edit_document, save_document
from tests.helpers.tables import WEIGHTS, make_table
from tests.helpers.window_files import (
    get_window_title,
    read_top_setting,
    set_top,
    simulate_full_disk,
    write_and_open_file,
)


def test_document_opens_with_its_page_and_question_and_saves_without_prompt(user, tmp_path, dialog_questions):
    path = write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    assert (get_window_title(user), user.page.document.current_result.question) == ("7a.xlsx - Gridproof", RANKING)
    user.type_text("8")
    user.press_keys("Return")
    assert get_window_title(user) == "7a.xlsx* - Gridproof"
    user.press_keys("Ctrl+Z")
    assert get_window_title(user) == "7a.xlsx - Gridproof"
    for top in ("1", "3"):
        set_top(user, top)
        user.press_keys("Ctrl+S", wait=False)
    user.wait_for_jobs()
    assert (get_window_title(user), read_top_setting(path), dialog_questions) == ("7a.xlsx - Gridproof", 3, [])
    assert "Results" in read_sheet_names(path)


def read_sheet_names(path):
    names = []
    edit_document(names.extend, path.read_bytes())
    return names


def test_undoing_replacement_restores_backing_file(user, tmp_path):
    first = write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    set_top(user, "1")
    second = write_and_open_file(
        user, tmp_path / "7b.xlsx", export_document(WEIGHTS, WEIGHTS.questions[0], CLASS_TABLE, None)
    )
    user.press_keys("Ctrl+N")
    assert (get_window_title(user), user.cell_texts) == ("Gridproof", [])
    user.press_keys("Ctrl+Z", "Ctrl+Z")
    assert (get_window_title(user), user.page.document.question) == ("7a.xlsx* - Gridproof", RANKING)
    user.press_keys("Ctrl+S")
    assert (read_top_setting(first), read_top_setting(second)) == (1, 2)


def test_save_as_renames_the_page_and_keeps_the_answer(user, save_as):
    user.paste_text("2 2\n1 2\n2 1\n", 2)
    assert get_window_title(user) == "Untitled* - Gridproof"
    result = user.page.document.current_result
    save_as("Ctrl+S", "7c.xlsx")
    assert (get_window_title(user), user.page.document.current_result, result.table.source_name) == (
        "7c.xlsx - Gridproof",
        result,
        "7c.xlsx",
    )


def test_lossy_copy_leaves_document_unsaved(user, tmp_path, save_as, dialog_questions):
    write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    set_top(user, "1")
    dialog_questions.answers = ["Save anyway"]
    assert save_as("Ctrl+Shift+S", "7a.csv").exists()
    assert ("“Out of”" in dialog_questions[0], get_window_title(user)) == (True, "7a.xlsx* - Gridproof")


@pytest.mark.parametrize("when", ["before opening", "after opening"])
def test_externally_saved_file_is_overwritten_only_after_confirmation(user, tmp_path, dialog_questions, save_as, when):
    external_content = edit_document(lambda sheets: sheets.update(Plans=[["a"]]))
    path = write_and_open_file(
        user, tmp_path / "7a.xlsx", external_content if when == "before opening" else save_document()
    )
    path.write_bytes(external_content)
    set_top(user, "1")
    user.press_keys("Ctrl+S")
    save_as("Ctrl+Shift+S", "7a.xlsx")
    assert (len(dialog_questions), path.read_bytes()) == (2, external_content)
    dialog_questions.answers = ["Replace it"]
    user.press_keys("Ctrl+S", "Ctrl+S")
    assert (len(dialog_questions), read_top_setting(path)) == (3, 1)


def test_document_with_invalid_cells_reopens_without_preview(user, save_as):
    user.press_keys("Ctrl+2")
    user.page.document.load_table("", make_table([[1, "8O"], [None, 4]], top="1"))
    path = save_as("Ctrl+S", "half.xlsx")
    user.press_keys("Ctrl+N")
    write_and_open_file(user, path, path.read_bytes())
    assert (user.cell_texts, user.page.document.table.settings) == ([["1", "8O"], ["", "4"]], {"top": "1"})


@pytest.mark.parametrize(("keys", "modified_marker"), [((), "*"), (("Ctrl+S",), "")])
def test_backing_file_is_restored_after_restart(start, tmp_path, dialog_questions, keys, modified_marker):
    first = start()
    path = write_and_open_file(first, tmp_path / "7a.xlsx", save_document())
    set_top(first, "1")
    first.press_keys(*keys, wait=False)
    first.window.close()
    second = start()
    assert (get_window_title(second), second.page.document.question) == (
        f"7a.xlsx{modified_marker} - Gridproof",
        RANKING,
    )
    second.press_keys("Ctrl+S")
    assert (read_top_setting(path), dialog_questions) == (1, [])


def test_quitting_asks_for_confirmation_if_autosave_fails(user, monkeypatch, dialog_questions):
    simulate_full_disk(monkeypatch)
    user.paste_text("2 1\n1\n0\n")
    assert not user.window.close()
    assert "the disk is full" in dialog_questions[0]
    user.press_keys("Space")
    assert user.page.document.current_result
    dialog_questions.answers = ["Quit anyway"]
    assert user.window.close()


def test_autosave_loads_from_full_disk_and_resumes_when_space_is_free(start, monkeypatch):
    first = start()
    first.paste_text("2 1\n1\n0\n")
    first.window.close()
    with monkeypatch.context() as patch:
        lock_class = simulate_full_disk(patch)
        second = start()
    assert second.cell_texts == [["1"], ["0"]]
    assert "disk is full" in second.notification_text
    del lock_class.tryLock, lock_class.error
    second.press_keys("Space")
    second.window.close()
    assert start().cell_texts == [["0"], ["0"]]


def test_progress_bar_is_hidden_during_problem_selection_dialog(user, tmp_path, monkeypatch, qtbot):
    progress_bar = user.window.status_bar.findChild(QProgressBar)
    bar_shown = threading.Event()
    observed_states = []

    def ask_choice(*_):
        qtbot.waitUntil(progress_bar.parent().isHidden)
        observed_states.append("idle")

    monkeypatch.setattr("gui.window.page_tabs.detect_problem", lambda *_: bar_shown.wait(60) and DetectionResult([]))
    monkeypatch.setattr("gui.common.dialogs.ask_choice", ask_choice)
    (tmp_path / "t.txt").write_text("2 3\n4 5\n")
    user.window.pages.open_with_detection(str(tmp_path / "t.txt"))
    qtbot.waitUntil(progress_bar.isVisible)
    bar_shown.set()
    user.wait_for_jobs()
    assert observed_states == ["idle"]


def test_suggested_results_name_derives_from_backing_file(user, save_as, monkeypatch):
    user.paste_text("Name\tMaths\tArt\nAna\t9\t1\nBo\t8\t4\n", 2)
    save_as("Ctrl+S", "class 9b.xlsx")
    suggested_names = []
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *args: suggested_names.append(args[3]))
    user.press_keys("Ctrl+E")
    assert suggested_names == ["class 9b-weights"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_report_escapes_non_utf8_file_name(user, save_as, tmp_path):
    write_and_open_file(user, tmp_path / "caf\udce9.csv", b"Name,Parks,Pool\nAna,1,0\nBo,0,1\nCy,1,1\n")
    assert "caf%E9.csv" in save_as("Ctrl+E", "report.html").read_text("utf-8")
