"""The ranking panel: editing weights, the score breakdown and the rank chart."""

import pytest

from engine.domain.explanation import CellHighlight
from engine.problems.weights.scaling import LOWER_IS_BETTER_SETTING
from engine.table.edits import SettingsEdit
from gui.charts.export import render_image
from gui.common.theme import LIGHT_COLORS, get_series_color
from gui.problems.weights.ranking_panel import assign_label_positions

GRADEBOOK = "Name\tMaths\tArt\tRun\nAna\t90\t40\t12\nBo\t50\t80\t15\nCy\t60\t55\t11\nDi\t40\t30\t16\n"


@pytest.fixture
def panel(user):
    user.paste_text(GRADEBOOK, 2)
    user.page.results.question_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    return user.page.results.explanation_view.panel


def get_answer_column(user, column=1):
    model = user.page.results.card.answers_view.answers_model
    return [model.get_text(row, column) for row in range(model.rowCount())]


def get_weight_texts(panel):
    return [row.line_edit.text() for row in panel.sliders.rows[:3]]


def test_weights_are_typed_in_tab_order_and_undone(user, panel):
    assert (get_answer_column(user), get_weight_texts(panel)) == (["Bo", "Ana", "Cy", "Di"], ["1"] * 3)
    panel.sliders.rows[0].line_edit.setFocus()
    user.press_keys("Ctrl+A")
    for text in ("6", "1/4"):
        user.type_text(text)
        user.press_keys("Tab")
    assert (get_answer_column(user), get_weight_texts(panel)) == (["Ana", "Cy", "Bo", "Di"], ["6", "1/4", "1"])
    assert panel.sliders.total_label.text() == "Weights add up to 7.25"
    user.page.table_view.setFocus()
    user.press_keys("Ctrl+Z")
    assert get_weight_texts(panel) == ["6", "1", "1"]


def test_invalid_weight_is_reported_and_not_applied(user, panel):
    panel.sliders.rows[0].line_edit.setFocus()
    user.press_keys("Ctrl+A")
    user.type_text("-5")
    user.press_keys("Return")
    assert "“-5” is negative" in user.notification_text
    assert get_weight_texts(panel) == ["1"] * 3


def test_slider_drag_is_one_undo_step(user, panel):
    slider = panel.sliders.rows[1].slider
    undo_count = user.page.document.history.count()
    slider.setSliderDown(True)
    for percent in (50, 100, 80):
        slider.setValue(percent)
        user.wait_for_jobs()
    slider.setSliderDown(False)
    assert (get_weight_texts(panel), user.page.document.history.count()) == (["10", "80", "10"], undo_count + 1)


def test_winning_weights_rank_a_student_first_and_pinned_weights_show_the_change(user, panel):
    user.click_button("Compare weights")
    user.click_cell(3, 1, user.page.results.card.answers_view)
    assert "Di would come first with all the weight on Run" in panel.explanation_label.text()
    user.click_button("Use those weights")
    assert list(zip(get_answer_column(user), get_answer_column(user, 4), strict=True))[:2] == [
        ("Di", "▲ 3"),
        ("Bo", "▼ 1"),
    ]
    user.page.results.card.filter_edit.setText("an")
    user.wait_for_jobs()
    assert get_answer_column(user) == ["Ana"]


def test_lower_is_better_setting_changes_the_ranking(user, panel):
    user.page.toolbar.setting_editors[LOWER_IS_BETTER_SETTING].focus_editor()
    user.enter_cells("yes\tx\t1\n")
    assert get_answer_column(user) == ["Di", "Cy", "Ana", "Bo"]


def test_student_lines_do_not_use_subject_colors(panel):
    image = render_image(panel.chart, (400, 200))
    pixel_colors = {image.pixel(x, y) for x in range(0, image.width(), 3) for y in range(image.height())}
    assert not pixel_colors & {get_series_color(index, LIGHT_COLORS).rgb() for index in range(4)}
    assert panel.chart.legend.items[0].text == "Bo"


@pytest.mark.parametrize(
    ("ranks", "max_rank", "expected_positions"),
    [([2, 1, 4], 7, [2, 1, 4]), ([1, 30, 9, 2], 7, [1, 7, 6, 2]), ([1, 1, 1], 1, [1, 2, 3])],
)
def test_line_labels_get_distinct_positions(ranks, max_rank, expected_positions):
    assert assign_label_positions(ranks, max_rank) == expected_positions


def test_minimum_weight_links_to_its_ranking(user):
    user.paste_text("Name\tMaths\tArt\nAna\t9\t1\nBo\t8\t4\n", 2)
    user.click_button("Just below")
    assert user.page.document.table.settings["weights"] == ("74.99%", "25.01%")
    assert get_answer_column(user) == ["Bo", "Ana"]


def test_warning_is_hidden_when_it_no_longer_applies(user, panel):
    warnings = user.page.results.card.warnings_label
    assert (warnings.isVisible(), "Raw points let Maths" in warnings.text()) == (True, True)
    user.page.document.apply_edit("Scale", SettingsEdit({"scale": "range"}))
    user.wait_for_jobs()
    assert not warnings.isVisible()


@pytest.fixture
def categorized_panel(user, panel):
    settings = {"categories": ("Work", "Work", ""), "out_of": ("100", "100", "20"), "scale": "percent"}
    user.page.document.apply_edit("Category", SettingsEdit(settings))
    user.wait_for_jobs()
    return panel


def test_a_category_has_a_slider_that_drops_its_lowest_score(user, categorized_panel):
    work_row, run_row, unused_row = categorized_panel.sliders.rows[:3]
    assert (
        work_row.drop_count_spin.isVisible(),
        run_row.drop_count_spin.isVisible(),
        unused_row.slider.isVisible(),
    ) == (
        True,
        False,
        False,
    )
    work_row.drop_count_spin.setValue(1)
    user.wait_for_jobs()
    assert get_answer_column(user) == ["Bo", "Ana", "Di", "Cy"]
    assert "Counted: 80 of 100. Dropped: Maths (50 of 100)." in categorized_panel.breakdown_view.toPlainText()
    assert [categorized_panel.explanation.get_highlight(1, index) for index in range(3)] == [
        CellHighlight.EXCLUDED,
        CellHighlight.DECISIVE,
        CellHighlight.DECISIVE,
    ]
    user.click_button("Show chart")
    assert (categorized_panel.chart.isVisible(), categorized_panel.breakdown_view.isVisible()) == (True, False)


def test_category_minimum_weight_links_to_its_ranking(user, categorized_panel):
    user.page.results.question_tabs.setCurrentIndex(0)
    user.wait_for_jobs()
    min_weight = user.page.document.current_result.solution.get_min_weight(
        user.page.results.card.answers_view.answer_index
    )
    user.click_button("Rank at this weight")
    assert sorted(user.page.document.current_result.solution.normalized_weights) == sorted([min_weight, 1 - min_weight])
