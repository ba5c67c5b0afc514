"""Recovery of unsaved tables that were replaced, also after a restart."""

import subprocess
import sys

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from engine.table.cells import Cells
from engine.table.data import TableData
from engine.table.edits import FillEdit
from gui.autosave.storage import RecoveryStore
from gui.window.main_window import MAX_ENTRIES_PER_MENU, MainWindow
from tests.helpers.documents import RANKING, save_document
from tests.helpers.tables import make_table
from tests.helpers.window_files import (
    get_window_title,
    read_top_setting,
    set_top,
    simulate_full_disk,
    write_and_open_file,
)

ORIGINAL_TEXT = "2 2\n1 0\n1 1\n"
ORIGINAL_CELLS = [["1", "0"], ["1", "1"]]
REPLACEMENT_TEXT = "3 1\n0\n0\n1\n"
CRASH_SCRIPT = """
import os, sys
from pathlib import Path
from gui.app import create_application
from gui.window.main_window import MainWindow
from tests.helpers.tables import make_table

application = create_application()
window = MainWindow(Path(sys.argv[1]))
window.get_current_page().document.load_table("", make_table([[1, 0], [1, 1]]))
window.autosave.flush_changes()
window.autosave.session_directory.save_state = lambda *_: os._exit(9)
window.get_current_page().file_actions.create_empty_table()
application.exec()
"""


def get_recovery_actions(user):
    menu = user.window.recovery_menu
    menu.aboutToShow.emit()
    actions = [action for submenu in (menu, *menu.findChildren(QMenu)) for action in submenu.actions()]
    return [action for action in actions if " × " in action.text()]


def recover_only_entry(user):
    [action] = get_recovery_actions(user)
    action.trigger()
    user.wait_for_jobs()


def restart_window(user, start):
    assert user.window.close()
    return start()


def load_rows(user, rows):
    user.page.document.load_table("Paste", make_table([[int(cell) for cell in row] for row in rows]))
    user.wait_for_jobs()


def paste_as_new_table(user, _):
    QGuiApplication.clipboard().setText(REPLACEMENT_TEXT)
    user.press_keys("Ctrl+Shift+V")


REPLACEMENT_METHODS = {
    "new": lambda user, _: user.press_keys("Ctrl+N"),
    "open": lambda user, directory: write_and_open_file(user, directory / "other.txt", REPLACEMENT_TEXT.encode()),
    "paste": paste_as_new_table,
    "example": lambda user, _: user.trigger_action("Load the example"),
    "empty": lambda user, _: user.trigger_action("Empty the table"),
    "delete all rows": lambda user, _: (user.press_keys("Ctrl+A"), user.trigger_action("Delete rows")),
    "clear all cells": lambda user, _: user.press_keys("Ctrl+A", "Del"),
    "undo": lambda user, _: user.press_keys("Ctrl+Z"),
    "redo": lambda user, _: user.press_keys("Ctrl+N", "Ctrl+Z", "Ctrl+Y"),
}


@pytest.mark.parametrize("method", REPLACEMENT_METHODS)
def test_replaced_table_is_recoverable_after_restart(start, tmp_path, method):
    user = start()
    user.paste_text(ORIGINAL_TEXT)
    REPLACEMENT_METHODS[method](user, tmp_path)
    user.wait_for_jobs()
    assert user.cell_texts != ORIGINAL_CELLS
    assert "Recover unsaved work" in user.notification_text
    user = restart_window(user, start)
    user.press_keys("Ctrl+3")
    recover_only_entry(user)
    assert (user.page.problem.key, user.cell_texts, get_window_title(user)) == (
        "council",
        ORIGINAL_CELLS,
        "Untitled* - Gridproof",
    )
    assert len(get_recovery_actions(user)) == (
        method == "paste"
    )  # The second paste is unsaved too, so it is backed up.


@pytest.mark.parametrize("loaded_first", ["the autosaved table", "the argument"])
def test_unsaved_edits_are_recoverable_after_starting_with_their_document(
    start, tmp_path, dialog_questions, loaded_first
):
    user = start()
    path = write_and_open_file(user, tmp_path / "7a.xlsx", save_document())
    set_top(user, "1")
    user.press_keys("Ctrl+1")
    user.window.close()
    window = MainWindow(tmp_path / "data")
    page = window.pages.switch_to_page("weights")
    if loaded_first == "the argument":
        page.document.load_table("Open", user.window.pages.pages_by_key["weights"].importer.last_import.table)
        page.document.file.table = page.document.table
    else:
        window.pages.open_with_detection(str(path))
        user.qtbot.waitUntil(lambda: page.document.table.settings.get("top") == "2", timeout=60_000)
    window.close()
    window.deleteLater()
    user = start()
    assert get_recovery_actions(user)[0].text().startswith("Subject weights: 7a.xlsx (")
    recover_only_entry(user)
    assert (get_window_title(user), user.page.document.question) == ("7a.xlsx* - Gridproof", RANKING)
    user.press_keys("Ctrl+S")
    assert (read_top_setting(path), dialog_questions, get_recovery_actions(user)) == (1, [], [])


def test_crash_during_replacement_loses_no_table(start, tmp_path):
    assert subprocess.run([sys.executable, "-c", CRASH_SCRIPT, tmp_path / "data"], timeout=120).returncode == 9
    user = start()
    assert (user.cell_texts, len(get_recovery_actions(user))) == (ORIGINAL_CELLS, 1)


def test_only_unsaved_tables_are_backed_up(user, tmp_path, save_as):
    user.trigger_action("Load the example")
    write_and_open_file(user, tmp_path / "other.txt", REPLACEMENT_TEXT.encode())
    user.page.document.load_table("Blank", TableData(Cells.create_blank(3, 3)))
    load_rows(user, ORIGINAL_CELLS)
    save_as("Ctrl+S", "mine.xlsx")
    user.press_keys("Ctrl+N")
    assert (get_recovery_actions(user), user.notification_text.count("Recover")) == ([], 0)


def test_entry_is_deduplicated_and_removed_on_undo(user):
    for rows in (ORIGINAL_CELLS, [[0], [1]], ORIGINAL_CELLS, ORIGINAL_CELLS, [[0], [1]]):
        load_rows(user, rows)
    assert [action.text().split("), ")[0] for action in get_recovery_actions(user)] == ["Council: Untitled (2 × 2"]
    user.press_keys("Ctrl+Z")
    assert [action.text().split("), ")[0] for action in get_recovery_actions(user)] == ["Council: Untitled (2 × 1"]


def test_entry_is_removed_when_its_save_finishes(user, tmp_path):
    user.paste_text(ORIGINAL_TEXT)
    user.page.file_actions.save_to_path(str(tmp_path / "mine.xlsx"))
    user.page.file_actions.create_empty_table()
    user.wait_for_jobs()
    assert (get_recovery_actions(user), user.notification_text.count("Recover")) == ([], 0)


@pytest.mark.parametrize("name", ["mine.xlsx", "mine.csv"])
def test_table_is_backed_up_if_its_file_was_deleted(user, save_as, name):
    user.paste_text(ORIGINAL_TEXT)
    save_as("Ctrl+S", name).unlink()
    user.press_keys("Ctrl+N")
    recover_only_entry(user)
    assert (user.cell_texts, get_window_title(user)) == (ORIGINAL_CELLS, f"{name}* - Gridproof")


def test_entries_are_retained_until_user_deletes_them(user, dialog_questions):
    for row_count in range(1, MAX_ENTRIES_PER_MENU + 4):
        user.page.document.load_table("", make_table([[1]] * row_count))
    user.wait_for_jobs()
    assert len(get_recovery_actions(user)) == MAX_ENTRIES_PER_MENU + 2
    dialog_questions.answers = ["Delete"]
    user.window.recovery_menu.actions()[-1].trigger()
    user.wait_for_jobs()
    assert (user.window.autosave.recovery_store.list_entries(), len(user.cell_texts)) == ([], MAX_ENTRIES_PER_MENU + 3)


def test_clearing_stored_data_empties_recovery_store(user, tmp_path, dialog_questions):
    load_rows(user, ORIGINAL_CELLS)
    load_rows(user, [[0], [1]])
    assert user.window.autosave.has_tables()
    dialog_questions.answers = ["Clear"]
    user.trigger_action("Clear kept data…")
    assert not user.window.autosave.has_tables()
    assert user.window.close()
    assert not list(tmp_path.glob("data/**/*.zip"))


def test_quitting_asks_for_confirmation_if_backup_fails(start, monkeypatch, dialog_questions):
    user = start()
    load_rows(user, ORIGINAL_CELLS)
    with monkeypatch.context() as patch:
        simulate_full_disk(patch)
        user.press_keys("Ctrl+N")
        assert not user.window.close()
        assert "that you replaced" in dialog_questions[0]
        dialog_questions.answers = ["Quit anyway"]
        assert user.window.close()
    assert start().cell_texts == ORIGINAL_CELLS


def test_recovery_path_depends_only_on_table_content(tmp_path):
    store = RecoveryStore(tmp_path)
    table = make_table([["x", "y"], [1, 2]])
    changed, inverse_edit = FillEdit(0, 0, make_table([[10**12]]).cells).apply(table)
    swapped = make_table([["y", "x"], [1, 2]])
    named = make_table([["x", "y"], [1, 2]], ["Ana", "Bo"])
    assert store.get_path("trees", inverse_edit.apply(changed)[0]) == store.get_path("trees", table)
    distinct_tables = (table, changed, swapped, named, table.with_settings({"top": "1"}))
    assert len({store.get_path("trees", variant) for variant in distinct_tables}) == len(distinct_tables)
