"""Layout of the window when it is narrow, zoomed or showing a maximized chart, and of the help dialogs."""

from random import Random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QTextBrowser

from gui.common.theme import THEME


def load_example(user, page, question=0):
    user.press_keys(f"Ctrl+{page}")
    user.trigger_action("Load the example")
    user.page.results.question_tabs.setCurrentIndex(question)
    user.wait_for_jobs()
    user.qtbot.wait(20)
    return user.page


@pytest.mark.parametrize(("page", "question"), [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (4, 0)])
def test_no_control_is_clipped_at_680_pixels(user, page, question):
    user.window.resize(680, 720)
    problem_page = load_example(user, page, question)
    assert user.window.width() == 680
    for control_type in (QAbstractButton, QComboBox, QLineEdit):
        for control in filter(control_type.isVisible, problem_page.findChildren(control_type)):
            assert control.mapTo(user.window, QPoint(control.width(), 0)).x() <= 680
            assert control.width() >= min(control.minimumSizeHint().width(), control.maximumWidth())


@pytest.mark.parametrize(("width", "zoom"), [(680, 1), (1280, 1.5)])
@pytest.mark.parametrize(("page", "question"), [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0)])
def test_small_page_scrolls_and_clips_no_text(user, request, page, question, width, zoom):
    request.addfinalizer(lambda: THEME.set_zoom(1))
    THEME.set_zoom(zoom)
    user.window.resize(width, 560)
    problem_page = load_example(user, page, question)

    def get_clipped_texts():
        labels = [label for label in problem_page.findChildren(QLabel) if label.isVisible() and label.wordWrap()]
        return [label.text() for label in labels if label.height() < label.heightForWidth(label.width())]

    user.qtbot.waitUntil(lambda: problem_page.page_splitter.verticalScrollBar().maximum() > 0)
    user.qtbot.waitUntil(lambda: get_clipped_texts() == [])
    grids = problem_page.table_view, problem_page.results.card.answers_view
    user.qtbot.waitUntil(lambda: all(grid.viewport().height() >= 3 * grid.rowHeight(0) for grid in grids))


@pytest.mark.parametrize(("page", "question"), [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0)])
def test_twelve_answers_are_visible_on_small_screen(user, page, question):
    user.window.resize(1366, 690)  # what 768 pixels leave beside a title bar and a task bar
    random = Random(page)
    rows = [[random.randint(0, 1 if page == 1 else 100) for _ in range(16)] for _ in range(30)]
    user.paste_text("30 16\n" + "\n".join(" ".join(map(str, row)) for row in rows), page)
    user.page.results.question_tabs.setCurrentIndex(question)
    user.wait_for_jobs()
    answers = user.page.results.card.answers_view
    user.qtbot.waitUntil(
        lambda: answers.viewport().visibleRegion().boundingRect().height() >= 12 * answers.rowHeight(0)
    )


def test_notification_is_one_line_until_expanded(user):
    user.paste_text(
        "Name\t" + "\t".join(f"Subject {number}" for number in "ABCDEF") + "\nAna" + "\t5" * 6 + "\nBo" + "\t7" * 6, 2
    )
    (notification,) = user.page.messages.active_notifications.values()
    user.qtbot.waitUntil(notification.isVisible)
    collapsed_height = notification.height()
    assert collapsed_height < 2.5 * notification.fontMetrics().height()
    user.click_button("More", notification)
    user.qtbot.waitUntil(lambda: notification.height() > collapsed_height)


def test_small_table_leaves_most_width_to_results(user):
    user.window.resize(1280, 720)
    user.paste_text("A\tB\n1\t2\n4\t3\n", 2)
    user.qtbot.waitUntil(lambda: user.page.results.width() > 2 * user.page.table_view.width())


def test_maximized_chart_fills_page_until_table_changes(user):
    page = load_example(user, 3)
    chart = page.results.explanation_view.panel.height_map
    user.click_button("⤢", chart)
    user.qtbot.waitUntil(lambda: chart.width() > 0.9 * page.width())
    user.press_keys("Ctrl+Z")
    assert page.results.explanation_view.isAncestorOf(chart)


def test_zoom_scales_text_and_rows_and_persists(start):
    user = start()
    view = load_example(user, 2).table_view
    before = view.fontMetrics().height(), view.rowHeight(0)
    user.press_keys("Ctrl++", "Ctrl++")
    assert user.page.results.card.details_label.font().pointSizeF() == pytest.approx(view.font().pointSizeF())
    assert (view.fontMetrics().height() > before[0], view.rowHeight(0) > before[1]) == (True, True)
    user.window.close()
    THEME.set_zoom(1)
    user = start()
    assert THEME.zoom == 1.3
    user.press_keys("Ctrl+0")
    assert user.page.table_view.fontMetrics().height() == before[0]


@pytest.mark.parametrize("topic", ["Guide", "Algorithms"])
def test_help_opens_the_manual(user, topic):
    user.trigger_action(topic)
    assert any(len(page.toPlainText()) > 3000 for page in user.window.findChildren(QTextBrowser) if page.isVisible())


def test_guide_images_fit_dialog_width(user):
    user.trigger_action("Guide")
    (page,) = (
        browser
        for browser in user.window.findChildren(QTextBrowser)
        if browser.isVisible() and browser.source().isValid()
    )
    assert "<img" in page.toHtml()
    assert page.document().size().width() <= page.viewport().width()
