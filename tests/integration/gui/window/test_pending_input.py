"""Commands commit pending input before they run."""

import pytest

from engine.problems.council.voting_rule import VOTES_NEEDED_SETTING, VotingRuleKind

VOTES = "3 3\n1 0 0\n1 1 0\n1 1 1\n"


def replace_text(user, control, text):
    control.setFocus()
    user.press_keys("Ctrl+A")
    user.type_text(text)


@pytest.mark.parametrize("command", ["Ctrl+Return", "Ctrl+Shift+C", "Ctrl+E", "Save results…"])
def test_command_commits_pending_setting(user, monkeypatch, command):
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: "")
    user.paste_text(VOTES, 1)
    assert user.copy_answer() == "3\n3\n2\n"
    user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING].select_rule(VotingRuleKind.FIXED_COUNT)
    replace_text(user, user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING], "2")
    if command.startswith("Ctrl"):
        user.press_keys(command)
    else:
        user.click_button(command)
    assert user.page.document.current_result.table.settings == {"votes_needed": "2"}
    assert user.copy_answer() == "0\n0\n0\n"


def test_save_commits_pending_cell(user, monkeypatch):
    user.paste_text("Name,Art,Music\nAda,1,2\nBen,4,3\nCal,5,9\n", 2)
    user.click_cell(0, 0)
    user.type_text("7")
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: "")
    user.click_button("Save", user.page.toolbar)
    assert user.cell_texts[0] == ["7", "2"]
