"""The hints dialog, and the links to it from failed runs."""

from PySide6.QtWidgets import QApplication

from engine.judge.hints import HintLevel


def get_revealed_levels(hints_dialog):
    tabs = hints_dialog.level_tabs
    return [tabs.tabText(index) for index in range(tabs.count()) if tabs.isTabVisible(index)]


def test_hint_levels_are_revealed_one_at_a_time_for_each_subtask(user):
    user.press_keys("Ctrl+L")
    hints_dialog = user.page.practice.hints_dialog
    assert hints_dialog.isVisible()
    assert not hints_dialog.isModal()
    assert get_revealed_levels(hints_dialog) == ["Question"]
    assert hints_dialog.hint_view.toPlainText() == hints_dialog.current_hints.read_hint(HintLevel.QUESTION)
    user.click_button("Show the observation", hints_dialog)
    assert get_revealed_levels(hints_dialog) == ["Question", "Observation"]
    assert hints_dialog.hint_view.toPlainText().startswith("Count each ordinance's yes votes once")
    hints_dialog.subtask_list.setCurrentRow(1)
    assert get_revealed_levels(hints_dialog) == ["Question"]
    assert hints_dialog.hint_view.toPlainText() == hints_dialog.current_hints.read_hint(HintLevel.QUESTION)
    hints_dialog.subtask_list.setCurrentRow(0)
    assert get_revealed_levels(hints_dialog) == ["Question", "Observation"]


def test_solution_can_be_copied_and_saved_and_is_labeled_if_too_slow(user, tmp_path, monkeypatch):
    user.press_keys("Ctrl+L")
    hints_dialog = user.page.practice.hints_dialog
    hints_dialog.subtask_list.setCurrentRow(6)
    for level_name in ("observation", "method", "solutions"):
        assert not hints_dialog.copy_button.isVisible()
        user.click_button(f"Show the {level_name}", hints_dialog)
    user.click_button("Copy", hints_dialog)
    assert QApplication.clipboard().text() == hints_dialog.current_hints.read_hint(HintLevel.CPP)
    hints_dialog.level_tabs.setCurrentIndex(4)
    assert "too slow for this subtask" in hints_dialog.status_label.text()
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: str(tmp_path / "mine.py"))
    user.click_button("Save…", hints_dialog)
    assert (tmp_path / "mine.py").read_text() == hints_dialog.current_hints.read_hint(HintLevel.PYTHON)


def test_failed_run_links_to_the_hints_for_its_subtask(user, tmp_path):
    source_path = tmp_path / "wrong.py"
    source_path.write_text("print(0)")
    user.paste_text("301 1\n" + "1\n" * 301)
    user.press_keys("F5")
    dialog = user.page.practice.program_dialogs.run_dialog
    dialog.config_form.command_edit.setText(str(source_path))
    user.click_button("Run", dialog)
    user.activate_window()
    user.click_button("Hint for subtask 2…")
    hints_dialog = user.page.practice.hints_dialog
    assert (hints_dialog.isVisible(), hints_dialog.current_hints.number, get_revealed_levels(hints_dialog)) == (
        True,
        2,
        ["Question"],
    )


def test_grading_dialog_offers_a_hint_only_for_a_program_that_ran_and_failed(user, tmp_path):
    (tmp_path / "a broken.py").write_text("print(")
    (tmp_path / "b wrong.py").write_text("print(0)")
    user.press_keys("Ctrl+3")
    user.press_keys("Ctrl+J")
    dialog = user.page.practice.program_dialogs.grading_dialog
    dialog.programs_edit.setText(str(tmp_path))
    user.click_button("Judge", dialog)
    user.click_cell(0, 0, dialog.scoreboard_view)
    assert not dialog.hint_button.isVisible()
    user.click_cell(1, 0, dialog.scoreboard_view)
    user.click_button("Hint for subtask 1…", dialog)
    assert user.page.practice.hints_dialog.isVisible()
    assert not dialog.isVisible()
