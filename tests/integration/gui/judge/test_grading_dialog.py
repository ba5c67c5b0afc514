"""The grading dialog, and the export of a problem package."""

import json
import zipfile

import pytest

from tests.helpers import programs


@pytest.fixture
def dialog(user, tmp_path):
    """The open grading dialog, with two tests and three programs: correct, not compilable, and partly correct."""
    programs_directory = tmp_path / "my class"
    programs_directory.mkdir()
    (programs_directory / "a right.py").write_text(programs.COUNCIL_SOURCE)
    (programs_directory / "b broken.py").write_text("print(")
    (programs_directory / "c wrong.py").write_text("print(3, 3, 2)")
    tests_directory = tmp_path / "tests"
    tests_directory.mkdir()
    (tests_directory / "1.in").write_text("3 3\n1 0 0\n1 1 0\n1 1 1\n")
    (tests_directory / "2.in").write_text("5 2\n1 0\n1 1\n1 1\n0 1\n0 0\n")
    user.press_keys("Ctrl+J")
    dialog = user.page.practice.program_dialogs.grading_dialog
    dialog.programs_edit.setText(str(programs_directory))
    dialog.tests_edit.setText(str(tests_directory))
    return dialog


def get_scoreboard_rows(dialog):
    model = dialog.scoreboard_view.scores_model
    return [[model.get_text(row, column) for column in range(5)] for row in range(model.rowCount())]


def test_scores_are_sortable_and_selecting_a_row_shows_its_details(user, dialog):
    user.click_button("Judge", dialog)
    user.click_header(dialog.scoreboard_view.headers[1], 1)
    assert get_scoreboard_rows(dialog) == [
        ["b broken.py", "0", "compile error", "CE", "CE"],
        ["c wrong.py", "50", "wrong answer", "AC", "WA"],
        ["a right.py", "100", "accepted", "AC", "AC"],
    ]
    user.click_cell(0, 0, dialog.scoreboard_view)
    assert "SyntaxError" in dialog.report_view.toPlainText()
    assert not dialog.load_failure_button.isEnabled()


def test_name_column_fits_the_widest_name_rather_than_the_longest(user, dialog, tmp_path):
    for name in ("WWWWWWWWWWWW", "iiiiiiiiiiiii1", "iiiiiiiiiiiii2", "iiiiiiiiiiiii3"):
        (tmp_path / "my class" / f"{name}.py").write_text("print(")
    user.click_button("Judge", dialog)
    assert dialog.scoreboard_view.columnWidth(0) > dialog.scoreboard_view.fontMetrics().horizontalAdvance(
        "WWWWWWWWWWWW.py"
    )


def test_a_failure_is_shrunk_and_loaded_and_f5_runs_that_program(user, dialog):
    user.click_button("Judge", dialog)
    user.click_cell(2, 4, dialog.scoreboard_view, double=True)
    user.activate_window()
    assert "c wrong.py: Wrong answer on a table of 3 × 1." in user.notification_text
    assert len(user.cell_texts) == 3
    user.press_keys("F5")
    assert user.notification_text.startswith("Wrong answer on a table of 3 × 1.")


def test_cancel_keeps_partial_results_and_marks_them_incomplete(user, dialog, tmp_path, qtbot, monkeypatch):
    (tmp_path / "my class" / "b endless.py").write_text("while True: pass")
    dialog.config_form.time_limit_spin.setValue(600)
    dialog.run_button.click()
    qtbot.waitUntil(lambda: len(get_scoreboard_rows(dialog)) == 2, timeout=30_000)
    user.click_button("Cancel", dialog)
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: str(tmp_path / "scores.json"))
    user.click_button("Save the scores", dialog)
    saved_scores = json.loads((tmp_path / "scores.json").read_bytes())
    assert [program["score"] for program in saved_scores["programs"]] == [100, 0]
    assert "Judging stopped after 2 of 4 programs." in saved_scores["notes"]


def test_closing_a_busy_dialog_cancels_the_job_and_closes_it(dialog, tmp_path):
    dialog.run_button.click()
    assert dialog.close()
    assert not dialog.queue.is_busy


def test_error_message_names_a_missing_directory(user, dialog):
    dialog.programs_edit.setText("nowhere")
    user.click_button("Judge", dialog)
    assert dialog.report_view.toPlainText() == "There is no file or folder “nowhere”."


def test_problem_package_is_saved_as_a_zip_file(user, tmp_path, monkeypatch):
    user.press_keys("Ctrl+3")
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: str(tmp_path / "trees.zip"))
    user.trigger_action("Save a test package…")
    with zipfile.ZipFile(tmp_path / "trees.zip") as package:
        assert "problem.yaml" in package.namelist()


def test_feedback_is_saved_for_each_program(user, dialog, tmp_path, monkeypatch):
    assert not dialog.feedback_button.isEnabled()
    user.click_button("Judge", dialog)
    monkeypatch.setattr("gui.common.dialogs.ask_directory", lambda *_: str(tmp_path))
    user.click_button("Save feedback", dialog)
    assert dialog.report_view.toPlainText().startswith("Saved 3 pages of feedback")
    assert "50 of 100 points" in (tmp_path / "c-wrong-py-feedback.html").read_text("utf-8")
