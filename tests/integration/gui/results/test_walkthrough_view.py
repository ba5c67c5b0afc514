"""Navigation in the walkthrough view, and its updates after edits and selection changes."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.domain.explanation import MAX_WALKTHROUGH_CELLS, CellHighlight
from tests.helpers.tables import make_contest_text


def open_walkthrough(user):
    explanation_view = user.page.results.explanation_view
    explanation_view.view_tabs.setFocus()
    user.press_keys("Right")
    return explanation_view.walkthrough_view


@pytest.mark.parametrize("page", [1, 2, 3])
def test_next_reaches_the_contest_output_and_left_returns_to_the_first_step(user, page):
    user.press_keys(f"Ctrl+{page}")
    user.trigger_action("Load the example")
    walkthrough_view = open_walkthrough(user)
    first_step_text = walkthrough_view.step_label.text()
    assert not walkthrough_view.back_button.isEnabled()
    while walkthrough_view.next_button.isEnabled():
        user.click_button("Next", walkthrough_view)
        assert user.page.table_view.explanation.text == walkthrough_view.step_label.text()
    assert walkthrough_view.step_table_view.toPlainText().split()[1:] == user.copy_answer().split()
    walkthrough_view.setFocus()
    user.press_keys(*["Left"] * len(walkthrough_view.steps))
    assert walkthrough_view.step_label.text() == first_step_text


def test_arrow_keys_change_the_step_after_a_click_on_the_tab(user):
    user.trigger_action("Load the example")
    user.click_cell(0, 0)
    explanation_view = user.page.results.explanation_view
    QTest.mouseClick(
        explanation_view.view_tabs, Qt.MouseButton.LeftButton, pos=explanation_view.view_tabs.tabRect(1).center()
    )
    user.wait_for_jobs()
    user.press_keys("Right")
    assert explanation_view.walkthrough_view.step_combo.currentIndex() == 1


def test_steps_update_after_a_selection_change_or_an_edit(user):
    user.paste_text(make_contest_text([[0, 0], [1, 0], [0, 1], [1, 1]]), page_number=1)
    walkthrough_view = open_walkthrough(user)
    user.click_button("Next", walkthrough_view)
    user.click_button("Next", walkthrough_view)
    user.click_cell(2, 0, user.page.results.card.answers_view)
    assert walkthrough_view.step_label.text().startswith("Take Member 3 as chair")
    assert user.page.table_view.explanation.get_highlight(2, 0) is CellHighlight.DECISIVE
    user.click_cell(0, 0)
    user.enter_cells("1\n")
    assert user.page.table_view.explanation.get_highlight(2, 0) is CellHighlight.INVOLVED
    user.page.results.explanation_view.view_tabs.setCurrentIndex(0)
    assert user.page.table_view.explanation is user.page.results.explanation_view.explanation


def test_large_table_offers_a_small_example_and_undo_restores_the_table(user):
    user.paste_text(make_contest_text([[1, 0], [0, 1]] * MAX_WALKTHROUGH_CELLS), page_number=1)
    walkthrough_view = open_walkthrough(user)
    assert walkthrough_view.steps[-1].title == "The other answers"
    user.click_button("on a small table")
    assert walkthrough_view.steps[-1].title == "The contest output"
    assert not walkthrough_view.example_button.isVisible()
    user.press_keys("Ctrl+Z")
    assert user.page.document.table.shape == (2 * MAX_WALKTHROUGH_CELLS, 2)


def test_markup_in_names_is_escaped_in_step_tables(user):
    user.paste_text("Name\t<b>Art</b>\tLaw\n<i>Ana</i>\t1\t9\nBo\t3\t4\n", page_number=2)
    user.page.results.question_tabs.setCurrentIndex(0)
    user.wait_for_jobs()
    step_table_text = open_walkthrough(user).step_table_view.toPlainText()
    assert "<b>Art</b>" in step_table_text
    assert "<i>Ana</i>" in step_table_text


def test_question_without_a_walkthrough_hides_the_tabs(user):
    user.trigger_action("Load the example")
    walkthrough_view = open_walkthrough(user)
    explanation_view = user.page.results.explanation_view
    user.page.results.question_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    assert (
        explanation_view.view_tabs.isVisible(),
        walkthrough_view.isVisible(),
        explanation_view.panel.isVisible(),
    ) == (False, False, True)
