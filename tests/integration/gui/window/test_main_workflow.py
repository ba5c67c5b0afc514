"""The main workflow: paste or open a table, solve it and export the answer."""

import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

import engine
from engine.domain.result import solve_table
from gui.window.start_screen import load_recent_files
from tests.helpers.tables import DATA_DIRECTORY, make_contest_text

COUNCIL = "3 3\n1 0 0\n1 1 0\n1 1 1\n"


@pytest.fixture
def solver_release(monkeypatch):
    """Block the solver, which keeps reporting progress, until the returned event is set."""
    release = threading.Event()

    def solve_when_released(problem, table, question, progress):
        while not release.wait(0.002):
            progress(0.5)
        return solve_table(problem, table)

    monkeypatch.setattr("gui.document.document.solve_table", solve_when_released)
    return release


def paste_without_waiting(user, text):
    QApplication.clipboard().setText(text)
    user.press_keys("Ctrl+V", wait=False)
    user.qtbot.waitUntil(lambda: user.page.document.solve_queue.is_busy)


@pytest.mark.parametrize(
    ("page", "text", "output", "first_row"),
    [
        (1, COUNCIL, "3\n3\n2\n", ["Member 1", "3", "Member 2"]),
        (2, "3 2\n1 2\n2 1\n1 1\n", "499122177 499122177\n", ["Subject 1", "50.00%", "1/2", "499122177"]),
        (3, "6\t1\t8\n7\t5\t3\n2\t9\t4\n", "2 3 1\n2\n1\n2\n", ["Column 1", "north", "2", "2"]),
    ],
)
def test_paste_solve_save(user, save_as, page, text, output, first_row):
    user.paste_text(text, page)
    user.press_keys("Ctrl+Return")
    answers = user.page.results.card.answers_view.model()
    assert [answers.index(0, column_index).data() for column_index in range(answers.columnCount())] == first_row
    assert user.copy_answer() == output
    assert save_as("Ctrl+E", "out.txt").read_bytes() == output.encode()
    assert json.loads(save_as("Ctrl+E", "out.json").read_bytes()) == engine.solve(user.page.problem.key, text)


@pytest.mark.parametrize("page", [1, 2, 3])
def test_empty_page_has_focus_and_loads_example(user, page):
    user.press_keys(f"Ctrl+{page}")
    assert user.page.table_view.hasFocus()
    user.trigger_action("Load the example")
    assert len({user.page.results.card.answers_view.model().index(row, 1 + (page == 3)).data() for row in range(4)}) > 1
    assert user.page.document.table.row_names


def test_open_through_the_real_file_chooser(user):
    def fill_file_dialog():
        user.type_text(str(DATA_DIRECTORY / "samples" / "council-sample.txt"))
        user.press_keys("Return", wait=False)

    QTimer.singleShot(200, fill_file_dialog)
    user.press_keys("Ctrl+O")
    user.activate_window()
    assert user.copy_answer() == "2\n2\n2\n"
    assert load_recent_files(user.window.preferences)[0][1].endswith("council-sample.txt")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("2 2\n1 0\n0 7\n", "Line 3, column 2: “7”"), ("5 3\n1 0 1\n", "5 rows"), ("", "no text on the clipboard")],
)
def test_bad_input_is_shown_inline_and_the_table_stays(user, text, expected_message):
    user.paste_text(COUNCIL)
    user.paste_text(text)
    assert expected_message in user.notification_text
    assert user.copy_answer() == "3\n3\n2\n"


def test_largest_contest_input_is_copied_and_solved(user):
    rng = np.random.default_rng(0)
    text = make_contest_text(
        np.column_stack([rng.permutation(300_000) < 150_000 + j % 2 for j in range(20)]).astype(int).tolist()
    )
    user.paste_text(text)
    user.press_keys("Ctrl+End", "Ctrl+A", "Ctrl+C")
    assert user.clipboard_text == text.partition("\n")[2].replace(" ", "\t")
    assert user.copy_answer().split() == [
        str(answer["approved"]) for answer in engine.solve("council", text)["answers"]
    ]


def test_progress_shows_and_escape_cancels(user, solver_release, qtbot):
    paste_without_waiting(user, COUNCIL)
    qtbot.waitUntil(
        lambda: user.window.status_bar.progress_bar.isVisible() and user.window.status_bar.progress_bar.value() == 500
    )
    user.press_keys("Esc")
    assert (user.page.document.current_result, user.window.status_bar.progress_bar.isVisible()) == (None, False)
    solver_release.set()
    user.press_keys("Ctrl+Return")
    assert user.copy_answer() == "3\n3\n2\n"


def test_result_of_outdated_table_is_discarded(user, monkeypatch):
    started = threading.Event()
    release = threading.Event()

    def solve_ignoring_cancellation(problem, table, question, progress):
        started.set()
        release.wait(60)
        return solve_table(problem, table)

    monkeypatch.setattr("gui.document.document.solve_table", solve_ignoring_cancellation)
    paste_without_waiting(user, COUNCIL)
    user.qtbot.waitUntil(started.is_set)
    user.type_text("x1")
    user.press_keys("Return", wait=False)
    release.set()
    user.qtbot.waitUntil(lambda: not user.window.runner.pool.activeThreadCount())
    QApplication.processEvents()
    assert user.page.document.last_result is None


def test_stale_result_cannot_be_copied_or_exported(user, save_as):
    user.paste_text("2 2\n1 2\n2 1\n", 2)
    user.press_keys("Del")
    assert "Fix 1 cell to see the answer" in user.notification_text
    assert user.copy_answer() == ""
    assert not save_as("Ctrl+E", "out.csv").exists()


def test_closing_during_solve_stops_worker_threads(user, solver_release):
    paste_without_waiting(user, COUNCIL)
    assert user.window.close()
    assert user.window.runner.pool.activeThreadCount() == 0


def test_an_unexpected_exception_is_shown_and_logged(user, monkeypatch, caplog):
    monkeypatch.setattr("gui.document.document.solve_table", lambda *_: 1 / 0)
    user.paste_text(COUNCIL)
    assert "ZeroDivisionError" in user.notification_text
    assert "ZeroDivisionError" in caplog.text
    assert len(user.cell_texts) == 3
    caplog.clear()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_missing_display_is_reported_on_stderr(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")} | {
        "QT_QPA_PLATFORM": "xcb",
        "XDG_DATA_HOME": str(tmp_path),
    }
    process = subprocess.run([sys.executable, "-m", "gui"], env=environment, capture_output=True, text=True, timeout=60)
    assert (process.returncode, process.stderr.splitlines()[0]) == (
        2,
        "Gridproof cannot open its window, because it found no display.",
    )


def test_a_fresh_process_passes_the_self_test(tmp_path):
    subprocess.run([sys.executable, "-m", "gui", "--self-test", tmp_path], timeout=120)
    assert (tmp_path / "self-test.txt").read_text("utf-8") == "passed"


@pytest.mark.parametrize(
    ("typed_name", "expected_name"),
    [("Results 12.10.2026", "Results 12.10.2026.csv"), ("plain", "plain.csv"), ("a.out", "a.out")],
)
def test_file_name_without_known_extension_gets_selected_extension(
    user, tmp_path, monkeypatch, typed_name, expected_name
):
    def select_file(dialog):
        dialog.selectFile(str(tmp_path / typed_name))
        return True

    monkeypatch.setattr(QFileDialog, "exec", select_file)
    user.trigger_action("Load the example")
    user.press_keys("Ctrl+E")
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == [expected_name]
