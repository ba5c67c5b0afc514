"""Editing setting rows and metadata columns in the table view."""

from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication

from engine.problems.weights.ranking.settings import WEIGHTS_SETTING
from engine.problems.weights.scaling import LOWER_IS_BETTER_SETTING, OUT_OF_SETTING, SCALE_SETTING
from engine.table.data import MetadataColumn
from engine.table.edits import SettingsEdit

GRADEBOOK_TEXT = "Name\tQuiz\tExam\nAna\t8\t70\nBo\t6\t90\nDai\t9\t65\n"
PERCENTAGE_ANSWER = "499122177 665496236\n"


@pytest.fixture
def gradebook_user(user):
    user.paste_text(GRADEBOOK_TEXT, 2)
    return user


@pytest.fixture
def user_with_ids(gradebook_user):
    document = gradebook_user.page.document
    document.load_table("", replace(document.table, metadata_columns=(MetadataColumn("ID", ("007", "012", "003")),)))
    gradebook_user.wait_for_jobs()
    return gradebook_user


def get_settings(user):
    return user.page.document.table.settings


def get_ids(user):
    return user.page.document.table.metadata_columns[0].texts


def focus_setting_row(user, setting):
    user.page.table_view.focus_setting(setting)


def test_setting_rows_are_hidden_until_requested(gradebook_user, qtmodeltester):
    model = gradebook_user.page.table_view.table_model
    assert model.metadata_cells.shape == (0, 0)
    gradebook_user.click_button("Out of", gradebook_user.page.toolbar)
    assert OUT_OF_SETTING in model.metadata_cells.settings
    qtmodeltester.check(model)
    gradebook_user.paste_text("2 2\n1 2\n2 1\n")
    gradebook_user.press_keys("Ctrl+Shift+V")
    assert model.metadata_cells.shape == (0, 0)


@pytest.mark.parametrize("keys", ["10\t100\n", "10 100\n"])
def test_typed_maxima_switch_to_percentages_until_they_are_cleared(gradebook_user, keys):
    focus_setting_row(gradebook_user, OUT_OF_SETTING)
    gradebook_user.enter_cells(keys)
    assert (gradebook_user.copy_answer(), get_settings(gradebook_user)["out_of"]) == (PERCENTAGE_ANSWER, ("10", "100"))
    focus_setting_row(gradebook_user, OUT_OF_SETTING)
    gradebook_user.press_keys("Shift+Right", "Del")
    assert (get_settings(gradebook_user), gradebook_user.cell_texts[0]) == ({}, ["8", "70"])


@pytest.mark.parametrize("text", ["10\t100\n", "Out of\t10\t100", "10\r\n100\r\n\r\n", "10 100"])
def test_maxima_are_pasted_like_cells(gradebook_user, text):
    focus_setting_row(gradebook_user, OUT_OF_SETTING)
    gradebook_user.paste_text(text)
    assert gradebook_user.copy_answer() == PERCENTAGE_ANSWER


def test_oversized_paste_and_invalid_flag_are_rejected(gradebook_user):
    focus_setting_row(gradebook_user, OUT_OF_SETTING)
    gradebook_user.paste_text("10\t100\t50")
    assert "no room here for 1 row of 3 cells" in gradebook_user.notification_text
    focus_setting_row(gradebook_user, LOWER_IS_BETTER_SETTING)
    gradebook_user.enter_cells("maybe\n")
    assert ("takes yes or no" in gradebook_user.notification_text, get_settings(gradebook_user)) == (True, {})


def test_space_toggles_lower_is_better(gradebook_user):
    focus_setting_row(gradebook_user, LOWER_IS_BETTER_SETTING)
    gradebook_user.press_keys("Right", "Space")
    assert get_settings(gradebook_user) == {"lower_is_better": ("", "yes")}


def test_invalid_weight_is_corrected_in_its_setting_row(gradebook_user):
    gradebook_user.page.results.question_tabs.setCurrentIndex(1)
    gradebook_user.page.document.apply_edit("", SettingsEdit({WEIGHTS_SETTING.key: ("2", "lots")}))
    gradebook_user.wait_for_jobs()
    gradebook_user.click_button("Weights…", gradebook_user.page.results)
    gradebook_user.enter_cells("3\n")
    assert gradebook_user.page.document.current_result.table.settings[WEIGHTS_SETTING.key] == ("2", "3")


def test_metadata_cells_do_not_shift_data_positions(user_with_ids):
    user = user_with_ids
    focus_setting_row(user, OUT_OF_SETTING)
    user.page.table_view.go_to_cell(1, 1)
    user.enter_cells("91\n")
    user.press_keys("Ctrl+C")
    assert (user.cell_texts[1], user.clipboard_text) == (["6", "91"], "65")
    user.page.table_view.go_to_cell(0, 0)
    user.paste_text("1\t2\n3\t4\n")
    assert (user.cell_texts, get_ids(user)) == ([["1", "2"], ["3", "4"], ["9", "65"]], ("007", "012", "003"))


def test_metadata_column_is_edited_sorted_copied_and_deleted(user_with_ids):
    user = user_with_ids
    user.click_header(user.page.table_view.headers[0], 3)
    user.enter_cells("Eve\t001\t5\t50\n")
    user.press_keys("Esc")
    assert (get_ids(user), user.cell_texts[3]) == (("007", "012", "003", "001"), ["5", "50"])
    user.page.table_view.go_to_cell(0, -1)
    user.trigger_action("Sort by this column, lowest first")
    assert (get_ids(user), user.page.document.table.row_names) == (
        ("001", "003", "007", "012"),
        ("Eve", "Dai", "Ana", "Bo"),
    )
    user.press_keys("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "'001"
    user.trigger_action("Delete columns")
    assert (user.page.document.table.metadata_columns, len(user.cell_texts[0])) == ((), 2)


def test_added_metadata_column_does_not_change_answer(gradebook_user):
    answer = gradebook_user.copy_answer()
    gradebook_user.trigger_action("Insert a column that is not counted")
    gradebook_user.paste_text("07\n08\n09\n")
    assert (get_ids(gradebook_user), gradebook_user.copy_answer()) == (("07", "08", "09"), answer)


def test_categories_default_scale_to_percentages_and_raw_stays_selectable(gradebook_user):
    gradebook_user.page.document.apply_edit(
        "", SettingsEdit({"categories": ("Work", "Exams"), "out_of": ("10", "100")})
    )
    combo_box = gradebook_user.page.toolbar.setting_editors[SCALE_SETTING].combo_box
    assert (combo_box.currentText(), gradebook_user.copy_answer()) == ("percentages", PERCENTAGE_ANSWER)
    combo_box.setCurrentIndex(0)
    combo_box.activated.emit(0)
    assert get_settings(gradebook_user)["scale"] == "raw"
