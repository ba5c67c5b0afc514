"""Keyboard focus, and the commands that depend on it."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QAbstractSpinBox, QApplication, QComboBox

GRADEBOOK = "Name,Maths,Art,Music\nAna,70,80,50\nBo,90,60,55\nCy,40,45,95"


@pytest.fixture
def sliders(user):
    user.paste_text(GRADEBOOK, page_number=2)
    user.page.results.question_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    return user.page.results.explanation_view.panel.sliders


def test_wheel_and_navigation_keys_on_controls_do_not_edit_table(user, sliders):
    table = user.page.document.table
    control_types = QAbstractSpinBox, QComboBox, QAbstractSlider
    controls = [
        widget
        for control_type in control_types
        for widget in user.page.findChildren(control_type)
        if widget.isVisible()
    ]
    assert len(controls) >= 4
    for control in controls:
        control.setFocus()
        position = QPointF(5, 5)
        buttons = Qt.MouseButton.NoButton
        modifiers = Qt.KeyboardModifier.NoModifier
        wheel_event = QWheelEvent(
            position, position, QPoint(), QPoint(0, -120), buttons, modifiers, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(control, wheel_event)
        user.press_keys("End", "PgDown", "R")
    assert user.page.document.table is table


def test_deleting_rows_reports_removed_rows(user, sliders):
    before = user.cell_texts
    user.page.table_view.select_range(range(1, 3), range(1))
    user.trigger_action("Delete rows")
    assert "2 students (Bo and Cy) with 6 scores" in user.notification_text
    assert user.cell_texts == before[:1]
    user.press_keys("Ctrl+Z")
    assert user.cell_texts == before
    assert "Removed" not in user.notification_text


def test_cut_outside_table_clears_no_cell(user, sliders):
    before = user.cell_texts
    for widget in (user.page.results.card.answers_view, sliders.rows[0].slider, user.page.results.question_tabs):
        widget.setFocus()
        if widget is user.page.results.card.answers_view:
            user.press_keys("Ctrl+A")
        user.press_keys("Ctrl+X")
        assert user.cell_texts == before
    line_edit = sliders.rows[0].line_edit
    line_edit.setFocus()
    text = line_edit.text()
    user.trigger_action("Select all")
    user.trigger_action("Cut")
    assert (user.clipboard_text, line_edit.text(), user.cell_texts) == (text, "", before)


def test_tab_and_shortcuts_work_in_weight_input(user, sliders, save_as):
    sliders.rows[0].line_edit.setFocus(Qt.FocusReason.TabFocusReason)
    user.press_keys("5", "0", "Tab", "3", "0", "Tab")
    assert [row.line_edit.text() for row in sliders.rows[:3]] == ["50", "30", "1"]
    assert sliders.rows[2].line_edit.hasFocus()
    user.press_keys("9", "Ctrl+Z")
    assert [row.line_edit.text() for row in sliders.rows[:3]] == ["50", "30", "1"]
    user.press_keys("Ctrl+Z")
    assert [row.line_edit.text() for row in sliders.rows[:3]] == ["50", "1", "1"]
    assert save_as("Ctrl+E", "ranking.csv").exists()


def test_focus_is_preserved_when_auto_solve_is_off(user, sliders):
    sliders.rows[0].line_edit.setFocus(Qt.FocusReason.TabFocusReason)
    user.page.document._auto_solve = False
    user.press_keys("5", "0", "Tab")
    assert sliders.rows[1].line_edit.hasFocus()


def test_quit_closes_every_window(user, start):
    second_user = start()
    user.trigger_action("Quit")
    assert not user.window.isVisible()
    assert not second_user.window.isVisible()
