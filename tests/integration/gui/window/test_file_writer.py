"""Queued saves, overwrite confirmations, and the modification marker in the window title."""

import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.helpers.documents import edit_document, save_document
from tests.helpers.tables import make_table
from tests.helpers.window_files import get_window_title, read_top_setting, set_top, write_and_open_file

GRADEBOOK = b"Name,Maths,Art\nAna,9,1\nBo,8,4\n"
VOTES = "2 2\n1 0\n1 1\n"


@pytest.fixture
def block_saves(user):
    """Return a function that blocks the page's save queue and returns the function that unblocks it."""
    unblocked = threading.Event()

    def block_queue():
        user.page.jobs.save_queue.enqueue("Saving", lambda _: unblocked.wait(60), lambda _: None)
        return unblocked.set

    yield block_queue
    unblocked.set()


def reactivate_window(user):
    QApplication.sendEvent(user.window, QEvent(QEvent.Type.WindowActivate))
    user.wait_for_jobs()


@pytest.mark.parametrize("next_action", ["new", "edit", "quit"])
def test_queued_save_writes_table_as_of_request(user, tmp_path, dialog_questions, block_saves, next_action):
    path = write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    release = block_saves()
    for top in ("1", "3"):
        set_top(user, top)
        user.press_keys("Ctrl+S", wait=False)
    if next_action == "edit":
        set_top(user, "1")
    else:
        user.press_keys("Ctrl+N", wait=False)
    release()
    if next_action == "quit":
        assert user.window.close()
    user.wait_for_jobs()
    assert (read_top_setting(path), dialog_questions, user.page.document.has_unsaved_changes) == (
        3,
        [],
        next_action == "edit",
    )


def test_save_uses_path_of_pending_save_as(user, tmp_path, dialog_questions, block_saves):
    first = write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    release = block_saves()
    user.page.file_actions.save_to_path(str(tmp_path / "7b.xlsx"))
    set_top(user, "3")
    user.press_keys("Ctrl+S", wait=False)
    release()
    user.wait_for_jobs()
    assert (
        read_top_setting(first),
        read_top_setting(tmp_path / "7b.xlsx"),
        get_window_title(user),
        dialog_questions,
    ) == (2, 3, "7b.xlsx - Gridproof", [])


def test_queued_export_writes_result_as_of_request(user, tmp_path, block_saves, monkeypatch):
    user.paste_text(VOTES)
    answer = user.copy_answer()
    release = block_saves()
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: str(tmp_path / "out.txt"))
    user.press_keys("Ctrl+E", "Ctrl+N", wait=False)
    release()
    assert user.window.close()
    assert (tmp_path / "out.txt").read_text() == answer


@pytest.mark.parametrize("name", ["class.xlsx", "class.csv"])
@pytest.mark.parametrize("method", ["results", "save as and back", "another page", "any other write"])
def test_source_file_is_overwritten_only_after_confirmation(user, tmp_path, save_as, dialog_questions, name, method):
    content = GRADEBOOK if name.endswith("csv") else edit_document(lambda sheets: sheets.update(Plans=[["a"]]))
    user.press_keys("Ctrl+2")
    path = write_and_open_file(user, tmp_path / name, content)
    if method == "save as and back":
        save_as("Ctrl+Shift+S", "other.xlsx")
    if method == "another page":
        user.paste_text(VOTES, 1)

    def write_file():
        if method == "any other write":
            user.page.file_writer.write_file(str(path), lambda _: [save_document()])
            user.wait_for_jobs()
        else:
            save_as("Ctrl+E" if method == "results" else "Ctrl+Shift+S", name)

    write_file()
    assert (len(dialog_questions), path.read_bytes()) == (1, content)
    assert "loses all that it holds" in dialog_questions[0]
    dialog_questions.answers = ["Replace it"]
    write_file()
    write_file()
    assert (len(dialog_questions), path.read_bytes() == content) == (2, False)


def test_save_asks_if_another_table_overwrote_source_file(user, tmp_path, save_as, dialog_questions):
    path = write_and_open_file(
        user, tmp_path / "class.xlsx", edit_document(lambda sheets: sheets.update(Plans=[["a"]]))
    )
    user.page.document.load_table("Paste", make_table([[1, 2], [2, 1]]))
    dialog_questions.answers = ["Replace it"]
    content = save_as("Ctrl+S", "class.xlsx").read_bytes()
    user.press_keys("Ctrl+Z", "Ctrl+S")
    assert ("has changed" in dialog_questions[1], path.read_bytes()) == (True, content)


def test_source_file_is_still_protected_after_restart(start, tmp_path, dialog_questions):
    user = start()
    user.press_keys("Ctrl+2")
    path = write_and_open_file(user, tmp_path / "class.csv", GRADEBOOK)
    user.trigger_action("Load the example")
    user.window.close()
    user = start()
    user.page.export_actions.save_results_as(user.page.document.current_result, str(path))
    user.wait_for_jobs()
    assert (len(dialog_questions), path.read_bytes()) == (1, GRADEBOOK)


@pytest.mark.parametrize("name", ["results.csv", "results.xlsx"])
def test_exported_file_is_overwritten_without_prompt_unless_modified(user, save_as, dialog_questions, name):
    user.paste_text(VOTES)
    save_as("Ctrl+E", name)
    user.trigger_action("Load the example")
    path = save_as("Ctrl+E", name)
    assert (dialog_questions, user.window.status_bar.message_label.text()) == ([], f"Saved the results in {path}")
    path.write_bytes(b"with my remarks")
    save_as("Ctrl+E", name)
    assert (len(dialog_questions), path.read_bytes()) == (1, b"with my remarks")


def test_exporting_onto_backing_file_saves_document(user, tmp_path, save_as, dialog_questions):
    path = write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    set_top(user, "1")
    save_as("Ctrl+E", "7a.xlsx")
    assert (read_top_setting(path), get_window_title(user), dialog_questions) == (1, "7a.xlsx - Gridproof", [])


@pytest.mark.parametrize("keys", ["Ctrl+S", "Ctrl+E"])
def test_overwriting_document_of_another_page_asks_and_marks_it_unsaved(
    user, tmp_path, save_as, dialog_questions, keys
):
    write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    user.paste_text(VOTES, 1)
    dialog_questions.answers = ["Replace it"]
    save_as(keys, "7a.xlsx")
    user.press_keys("Ctrl+2")
    assert (get_window_title(user), "saved under Subject weights" in dialog_questions[0]) == (
        "7a.xlsx* - Gridproof",
        True,
    )


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_undo_to_a_table_whose_file_was_overwritten_shows_it_unsaved(user, save_as, dialog_questions, name):
    user.paste_text(VOTES)
    save_as("Ctrl+S", name)
    user.page.document.load_table("Paste", make_table([[0], [1]]))
    save_as("Ctrl+S", name)
    assert get_window_title(user) == f"{name} - Gridproof"
    user.press_keys("Ctrl+Z")
    assert (get_window_title(user), dialog_questions) == (f"{name}* - Gridproof", [])


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_modified_marker_tracks_file_on_disk(start, tmp_path, name):
    user = start()
    path = tmp_path / name
    user.paste_text(VOTES)
    user.page.file_actions.save_to_path(str(path))
    user.wait_for_jobs()
    content = path.read_bytes()
    for new_content, modified_marker in ((content[::-1], "*"), (content, "")):
        path.write_bytes(new_content)
        reactivate_window(user)
        assert get_window_title(user) == f"{name}{modified_marker} - Gridproof"
    for modified_marker in ("", "*"):
        user.window.close()
        if modified_marker:
            path.unlink()
        user = start()
        assert get_window_title(user) == f"{name}{modified_marker} - Gridproof"


def test_export_while_suspended_shows_suspend_reason(user):
    user.paste_text(VOTES)
    user.page.document.set_suspend_reason("Fix line 2 to see the answer")
    user.press_keys("Ctrl+E")
    assert user.window.status_bar.message_label.text() == "Fix line 2 to see the answer"
