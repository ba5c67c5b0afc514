"""The scale, the default weights and uncounted scores in the window."""

from fractions import Fraction

import pytest
from PySide6.QtGui import QColor

from engine.problems.weights.scaling import OUT_OF_SETTING, SCALE_SETTING
from engine.table.edits import SettingsEdit
from gui.common.grid_view import TOOLTIP_ROLE
from gui.common.theme import THEME
from gui.window.setting_editors import ChoiceSettingEditor

GRADEBOOK = "Name\tQuiz\tExam\tFinal\nOut of\t50\t100\t150\nAna\t50\t70\t\nBo\t20\t80\t\nCy\tEX\t65\t\n"


@pytest.fixture
def panel(user):
    user.paste_text(GRADEBOOK, 2)
    select_question(user, 1)
    return user.page.results.explanation_view.panel


def select_question(user, index):
    user.page.results.question_tabs.setCurrentIndex(index)
    user.wait_for_jobs()


def get_scale(user):
    return next(
        editor for editor in user.page.findChildren(ChoiceSettingEditor) if editor.setting is SCALE_SETTING
    ).combo_box.currentData()


def get_weights(panel):
    return [row.line_edit.text() for row in panel.sliders.rows[:3]]


def get_totals(user):
    solution = user.page.document.current_result.solution
    return list(map(solution.get_total, range(solution.answer_count)))


def test_the_controls_show_the_defaults_of_each_question(user, panel):
    assert (get_scale(user), get_weights(panel)) == ("percent", ["50", "100", "150"])
    assert [row.slider.value() for row in panel.sliders.rows[:3]] == [33, 67, 0]
    assert get_totals(user) == [80, Fraction(200, 3), 65]
    select_question(user, 0)
    assert get_scale(user) == "raw"


def test_equal_weights_replace_the_weights_by_points_and_back(user, panel):
    user.click_button("Equal weights")
    assert (get_weights(panel), get_totals(user)) == (["1"] * 3, [85, 60, 65])
    user.click_button("Weights by points")
    assert get_weights(panel) == ["50", "100", "150"]


def test_a_slider_keeps_the_relative_weight_of_an_ungraded_subject(user, panel):
    panel.sliders.rows[0].slider.setValue(40)
    user.wait_for_jobs()
    assert (get_weights(panel), get_totals(user)) == (["40", "60", "100"], [82, 64, 65])


def test_a_score_above_its_maximum_is_marked(user, panel):
    view = user.page.table_view
    metadata_row_count, metadata_column_count = view.table_model.metadata_cells.shape
    index = view.model().index(metadata_row_count + 1, metadata_column_count)

    def is_marked():
        corner = view.visualRect(index).topLeft()
        return view.viewport().grab().toImage().pixelColor(corner.x() + 3, corner.y() + 3) == QColor(THEME.colors.red)

    assert not is_marked()
    user.click_cell(index.row(), index.column())
    user.enter_cells("350\n")
    assert is_marked()
    assert "350 is above the maximum of 50" in view.model().data(index, TOOLTIP_ROLE)
    assert user.page.document.current_result.explainer.warnings[0] == "Bo, Quiz: 350 is above the maximum of 50."


def select_scale(user, choice):
    combo_box = user.page.toolbar.setting_editors[SCALE_SETTING].combo_box
    combo_box.setCurrentIndex(combo_box.findData(choice))
    combo_box.activated.emit(combo_box.currentIndex())
    user.wait_for_jobs()


def test_reselecting_percentages_keeps_the_weights_of_typed_maxima(user):
    user.paste_text("Name,Quiz,Exam\nAnn,10,60\nBob,5,80\n", 2)
    document = user.page.document
    document.apply_edit(
        OUT_OF_SETTING.label, SettingsEdit(OUT_OF_SETTING.get_edit_settings(document.table, {0: "10", 1: "100"}))
    )
    select_question(user, 1)
    select_scale(user, "range")
    select_scale(user, "percent")
    assert get_totals(user) == [80, 65]
    select_question(user, 0)
    assert get_scale(user) == "percent"


@pytest.mark.parametrize("choice", ["raw", "percent"])
def test_scale_selected_for_minimum_weights_applies_to_the_ranking_and_keeps_its_weights(user, panel, choice):
    select_question(user, 0)
    select_scale(user, choice)
    select_question(user, 1)
    assert (get_scale(user), user.page.document.current_result.solution.integer_weights) == (choice, (1, 2, 0))


def test_equal_weights_include_a_subject_of_a_newer_export(user, panel):
    user.click_button("Equal weights")
    user.paste_text("Name,Quiz,Exam,Final,Lab\nOut of,50,100,150,20\nAna,50,70,90,9\nBo,20,80,99,8\nCy,30,65,80,7\n")
    user.click_button("Keep the settings")
    assert user.page.document.current_result.solution.integer_weights == (1, 1, 1, 1)


def test_focusing_the_maxima_editor_changes_no_setting(user, panel):
    settings = user.page.document.table.settings
    user.page.toolbar.setting_editors[OUT_OF_SETTING].focus_editor()
    assert user.page.document.table.settings == settings
