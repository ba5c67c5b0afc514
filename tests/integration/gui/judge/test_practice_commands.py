"""The Practice commands that generate an input, check an output and stress-test a program."""

import sys

from PySide6.QtWidgets import QApplication

from gui.judge.input_dialogs import CheckOutputDialog, GenerateInputDialog
from gui.judge.run_dialogs import StressTestDialog
from tests.helpers import programs
from tests.helpers.tables import COUNCIL, DATA_DIRECTORY, get_cell_texts


def check_output(user, output):
    """Submit `output` in the check dialog, and return the texts of the comparison column."""
    user.press_keys("Ctrl+K")
    dialog = user.window.findChildren(CheckOutputDialog)[-1]
    QApplication.clipboard().setText(output)
    dialog.text_edit.paste()
    user.click_button("Check", dialog)
    user.activate_window()
    model = user.page.results.card.answers_view.model()
    return [model.index(row, model.columnCount() - 1).data() for row in range(model.rowCount())]


def open_stress_dialog(user, tmp_path, source):
    (tmp_path / "my program.py").write_text(source)
    user.press_keys("Ctrl+R")
    dialog = user.window.findChild(StressTestDialog)
    dialog.config_form.command_edit.setText(f'"{sys.executable}" "{tmp_path / "my program.py"}"')
    return dialog


def test_generate_loads_the_default_table(user):
    user.press_keys("Ctrl+G")
    user.click_button("Generate", user.window.findChild(GenerateInputDialog))
    assert user.cell_texts == get_cell_texts(COUNCIL.generators.generate_table((6, 6)))


def test_every_wrong_answer_is_marked(user):
    user.paste_text("3 3\n1 0 0\n1 1 0\n1 1 1\n")
    assert check_output(user, "3\n1\n") == ["3 ✓", "1 ✗", "missing ✗"]
    assert "chair 2: the output has 1, but the answer is 3" in user.notification_text
    assert user.page.results.explanation_view.explanation.answer_index == 1


def test_output_for_a_multi_case_input_is_checked_against_every_case(user):
    user.paste_text((DATA_DIRECTORY / "typed" / "scores-several-cases.txt").read_text(), 2)
    check_output(user, "499122177\n499122177\n181498974\n0\n554580197\n")
    assert "case 2, subject 2: the output has 0" in user.notification_text


def test_a_failing_input_is_loaded_as_an_undoable_step(user, tmp_path):
    user.paste_text("2 1\n1\n0\n")
    user.click_button("Run", open_stress_dialog(user, tmp_path, programs.get_mutated_source("chair as own deputy")))
    user.activate_window()
    assert "Wrong answer on a table of 3 × " in user.notification_text
    assert user.page.results.card.answers_view.wrong_mask[user.page.results.explanation_view.explanation.answer_index]
    user.press_keys("Ctrl+Z")
    assert user.cell_texts == [["1"], ["0"]]


def test_stress_test_can_be_cancelled(user, tmp_path, qtbot):
    dialog = open_stress_dialog(user, tmp_path, "while True: pass")
    dialog.config_form.time_limit_spin.setValue(600)
    dialog.run_button.click()
    qtbot.waitUntil(lambda: "Case 1 of 200" in dialog.status_label.text(), timeout=30_000)
    user.click_button("Cancel", dialog)
    assert (dialog.report_view.toPlainText(), user.cell_texts) == ("Cancelled.", [])
