"""Autosave and restoration of tables between runs."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from engine.export.autosave_format import AUTOSAVE_FORMAT_VERSION
from gui.window.main_window import MainWindow
from tests.helpers.tables import get_cell_texts, make_table

UNSAVED_TABLE_SCRIPT = """
import sys
from pathlib import Path
from gui.app import create_application
from gui.window.main_window import MainWindow
from tests.helpers.tables import make_table

application = create_application()
window = MainWindow(Path(sys.argv[1]))
window.pages.switch_to_page("weights").document.load_table("", make_table([[1, "8O"], [None, 4]], ["Ana", "Bo"]))
application.exec()
"""


def test_tables_and_current_page_are_restored_after_normal_exit(start):
    first = start()
    first.paste_text("2 1\n1\n0\n")
    first.paste_text("1 2\n5 6\n", 3)
    first.type_text("7x")
    first.window.close()
    second = start()
    assert (second.page.problem.key, second.cell_texts) == ("trees", [["7x", "6"]])
    second.press_keys("Ctrl+1")
    assert second.copy_answer() == "0\n0\n"


def test_table_with_invalid_cells_is_restored_after_kill(start, qtbot, tmp_path):
    with subprocess.Popen([sys.executable, "-c", UNSAVED_TABLE_SCRIPT, tmp_path / "data"]) as process:
        try:
            qtbot.waitUntil(lambda: any(tmp_path.glob("data/tables/*/weights.zip")), timeout=60_000)
        finally:
            process.kill()
    user = start()
    user.press_keys("Ctrl+2")
    table = user.page.document.table
    assert (get_cell_texts(table), table.row_names) == ([["1", "8O"], ["", "4"]], ("Ana", "Bo"))


def make_future_version_record():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("table.json", json.dumps({"format": AUTOSAVE_FORMAT_VERSION + 1}))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [(b"PK junk", "damaged"), (make_future_version_record(), "newer")],
    ids=["damaged", "newer"],
)
def test_unreadable_record_is_renamed_and_reported(start, tmp_path, content, expected_message):
    session_directory = tmp_path / "data" / "tables" / "1"
    session_directory.mkdir(parents=True)
    (session_directory / "council.zip").write_bytes(content)
    user = start()
    assert expected_message in user.notification_text
    user.paste_text("2 1\n1\n0\n")
    user.window.close()
    assert [path.read_bytes() for path in session_directory.glob("*set-aside*")] == [content]


def test_concurrent_windows_use_separate_session_directories(start):
    first = start()
    first.paste_text("2 1\n1\n1\n")
    second = start()
    second.paste_text("2 1\n0\n0\n")
    first.window.close()
    second.window.close()
    restarted = start()
    restarted.click_button("Open them")
    additional_window = MainWindow._additional_windows.pop()
    restarted.qtbot.waitUntil(lambda: not additional_window.get_current_page().document.table.is_empty)
    additional_window.close()
    assert sorted([restarted.cell_texts, get_cell_texts(additional_window.get_current_page().document.table)]) == [
        [["0"], ["0"]],
        [["1"], ["1"]],
    ]


def test_clearing_stored_data_deletes_all_records(user, monkeypatch, tmp_path, qtbot):
    user.paste_text("2 1\n1\n0\n")
    qtbot.waitUntil(lambda: any(tmp_path.glob("data/**/*.zip")))
    monkeypatch.setattr("gui.common.dialogs.ask_confirmation", lambda *_: True)
    user.trigger_action("Clear kept data…")
    user.press_keys("Ctrl+Z")
    user.window.close()
    assert (user.cell_texts, list(tmp_path.glob("data/**/*.zip"))) == ([], [])


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_saved_table_reopens_with_same_cells_and_names(user, save_as, name):
    user.press_keys("Ctrl+2")
    user.page.document.load_table("", make_table([[1, 2]], ["=1+2"], ["Total", "2024"]))
    before = user.page.document.table
    path = save_as("Ctrl+S", name)
    user.trigger_action("Empty the table")
    user.window.pages.open_with_detection(str(path))
    user.wait_for_jobs()
    after = user.page.document.table
    assert (user.cell_texts, after.row_names, after.column_names) == (
        get_cell_texts(before),
        ("=1+2",),
        ("Total", "2024"),
    )


def test_lossy_save_asks_first_and_failed_save_is_reported(user, save_as, monkeypatch):
    questions = []
    monkeypatch.setattr("gui.common.dialogs.ask_confirmation", lambda _, question, __: questions.append(question))
    user.trigger_action("Load the example")
    assert not save_as("Ctrl+S", "table.txt").exists()
    assert "cannot hold the names" in questions[0]
    save_as("Ctrl+S", "gone/table.csv")
    assert "the folder does not exist" in user.notification_text
