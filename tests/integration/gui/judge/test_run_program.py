"""Running a program on the table, and invalidation of its verdict after the table or the source file changes."""

import pytest

from tests.helpers import programs

VOTES = "3 3\n1 0 0\n1 1 0\n1 1 1\n"


@pytest.fixture
def source_path(tmp_path):
    return tmp_path / "my program.py"


def configure_and_run(user, source_path, code):
    """Write `code` to `source_path`, select that file in the run dialog, and run it."""
    source_path.write_text(code)
    user.press_keys("F5")
    dialog = user.page.practice.program_dialogs.run_dialog
    dialog.config_form.command_edit.setText(str(source_path))
    user.click_button("Run", dialog)
    user.activate_window()


def has_wrong_answers(user):
    wrong_mask = user.page.results.card.answers_view.wrong_mask
    return wrong_mask is not None and wrong_mask.any()


def test_editing_the_source_invalidates_the_verdict(user, source_path, qtbot):
    user.paste_text(VOTES)
    configure_and_run(user, source_path, programs.COUNCIL_SOURCE)
    source_path.write_text("print(3, 3, 3)")
    qtbot.waitUntil(lambda: "has changed" in user.notification_text)
    user.press_keys("F5")
    assert "Chair 3: the output has 3, but the answer is 2" in user.notification_text
    assert has_wrong_answers(user)
    source_path.with_suffix(".new").write_text(programs.COUNCIL_SOURCE)
    source_path.with_suffix(".new").replace(source_path)  # an atomic save, as in many editors
    qtbot.waitUntil(lambda: "has changed" in user.notification_text)
    assert (
        "Wrong" not in user.notification_text + user.page.practice.program_dialogs.run_dialog.report_view.toPlainText()
    )
    assert not has_wrong_answers(user)
    user.press_keys("F5")
    assert "Right on a table of 3 × 3." in user.notification_text


def test_editing_the_table_invalidates_the_verdict(user, source_path):
    user.paste_text(VOTES)
    configure_and_run(user, source_path, "print(3, 3, 2)")
    assert "Right on" in user.notification_text
    user.click_cell(2, 2, double=True)
    assert "Right" not in user.notification_text
    user.press_keys("F5")
    assert "Wrong answer" in user.notification_text


def test_fixing_the_program_clears_the_failure_in_the_stress_dialog(user, source_path, qtbot):
    source_path.write_text(programs.get_mutated_source("chair as own deputy"))
    user.press_keys("Ctrl+R")
    dialog = user.page.practice.program_dialogs.stress_dialog
    dialog.config_form.command_edit.setText(str(source_path))
    dialog.case_count_spin.setValue(20)
    user.click_button("Run", dialog)
    user.activate_window()
    assert "Wrong answer" in dialog.report_view.toPlainText()
    source_path.write_text(programs.COUNCIL_SOURCE)
    qtbot.waitUntil(lambda: "has changed" in dialog.report_view.toPlainText())
    user.click_button("Run on this table")
    assert "Right on" in user.notification_text
    assert dialog.save_button.isHidden()


def test_diagnosis_uses_the_row_and_column_names(user, source_path):
    user.paste_text("Name\tMaths\tArt\nAda\t5\t9\nBo\t6\t2\nCy\t9\t0\n", 2)
    configure_and_run(user, source_path, "print(2 * pow(5, -1, 998244353) % 998244353, 0)")
    assert "stands for 2/5, from Bo and Cy with the lead in Art" in user.notification_text


def test_failed_compilation_notification_includes_the_cause(user, source_path):
    user.paste_text(VOTES)
    configure_and_run(user, source_path, "print(")
    assert "my program.py does not compile.\nSyntaxError" in user.notification_text


def test_long_verdict_notification_is_not_clipped(user, source_path, qtbot):
    user.paste_text(VOTES)
    configure_and_run(user, source_path, "print('some debug text', 3, 3, 1)")
    notifications = user.page.results.notifications
    qtbot.waitUntil(lambda: 0 < notifications.sizeHint().height() <= notifications.height())
