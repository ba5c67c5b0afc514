"""The explanation view: its text, table highlights, stale overlay and charts."""

import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QLabel

from engine.domain.explanation import CellHighlight
from engine.problems.council.voting_rule import VOTES_NEEDED_SETTING, VotingRuleKind
from gui.common.theme import THEME
from gui.problems.weights.weights_panel import MinWeightsChart
from gui.results.explanation_view import _StaleOverlay
from tests.helpers.tables import make_contest_text


def load_example(user, page):
    """Load the example on page number `page`, and return the explanation view."""
    user.press_keys(f"Ctrl+{page}")
    user.trigger_action("Load the example")
    return user.page.results.explanation_view


def test_selecting_an_answer_explains_it_and_highlights_its_cells(user):
    view = load_example(user, 2)
    user.click_cell(0, 0, user.page.results.card.answers_view)
    assert "Maths needs a weight of 66.67% (2/3, rounded up)" in view.panel.explanation_label.text()
    lower, _, rival = user.page.document.current_result.solution.get_witness(0)
    assert user.page.table_view.explanation.get_highlight(lower, rival) == CellHighlight.DECISIVE
    assert "the order is wrong" in view.panel.crossover_chart.get_tooltip(10, 0)


@pytest.fixture
def explanation_gate(user, monkeypatch):
    """Load the council example, then block further explanations until the yielded event is set."""
    explainer_class = type(load_example(user, 1).result.explainer)
    unblock_event = threading.Event()
    explain_answer = explainer_class.explain_answer
    monkeypatch.setattr(
        explainer_class, "explain_answer", lambda *arguments: unblock_event.wait(20) and explain_answer(*arguments)
    )
    yield unblock_event
    unblock_event.set()


def load_sample_without_waiting(user):
    """Load the sample, and return the explanation view and its stale overlay once the result has arrived."""
    view = user.page.results.explanation_view
    previous_result = user.page.document.current_result
    user.page.load_sample()
    user.qtbot.waitUntil(lambda: view.result is not previous_result)
    return view, view.findChild(_StaleOverlay)


def test_stale_overlay_stays_until_the_new_explanation_is_shown(user, explanation_gate):
    view, stale_overlay = load_sample_without_waiting(user)
    user.qtbot.waitUntil(stale_overlay.isVisible)
    view.panel.deputy_combo.setFocus()
    user.press_keys("End", "Esc", wait=False)
    explanation_gate.set()
    user.wait_for_jobs()
    assert view.panel.explanation_label.text() == user.page.document.current_result.explainer.explain_answer(0).text
    assert not stale_overlay.isVisible()


def test_explanation_of_a_stale_result_is_discarded(user, explanation_gate):
    view, stale_overlay = load_sample_without_waiting(user)
    user.page.commands.insert_along_axis(0, after=True)
    user.page.document.cancel_solve()
    explanation_gate.set()
    user.wait_for_jobs()
    assert stale_overlay.isVisible()
    assert user.page.table_view.explanation is None
    assert view.explanation is None


def test_changing_the_deputy_or_the_threshold_updates_the_texts(user):
    view = load_example(user, 1)
    view.panel.deputy_combo.setFocus()
    user.press_keys("End")
    assert "fewer than with" in view.panel.explanation_label.text()
    user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING].select_rule(VotingRuleKind.FIXED_COUNT)
    user.press_keys("Ctrl+A")
    user.type_text("1")
    user.press_keys("Return")
    assert "whoever is deputy" in user.page.results.card.headline_label.text()


def test_clicking_a_count_at_the_grids_edge_selects_its_line(user, qtbot):
    view = load_example(user, 3)
    height_map = view.panel.height_map
    qtbot.waitUntil(height_map.canvas.isVisible)
    height_map.canvas.grab()  # the plot fits its range when it is painted
    click_position = height_map.canvas.mapFromScene(height_map.plot.vb.mapViewToScene(QPointF(7.2, 2.5)))
    qtbot.mouseClick(height_map.canvas.viewport(), Qt.MouseButton.LeftButton, pos=click_position)
    user.wait_for_jobs()
    assert view.panel.explanation_label.text().startswith("2 trees are visible in row “Old oaks” from the east")
    assert "height 22 at Old oaks, E hides it" in view.panel.profile_chart.get_tooltip(3, 0)


@pytest.mark.parametrize("page", [1, 2, 3])
def test_charts_can_be_copied_saved_and_included_in_reports(user, save_as, tmp_path, page):
    panel = load_example(user, page).panel
    for chart in panel.charts:
        panel.chart_actions.copy_chart(chart)
        image = QApplication.clipboard().image()
        assert len({image.pixel(x, y) for x in range(0, image.width(), 9) for y in range(0, image.height(), 9)}) > 9
        for name in ("picture.png", "picture.svg"):
            panel.chart_actions.save_chart(chart, str(tmp_path / name))
        user.wait_for_jobs()
        assert QImage(tmp_path / "picture.png").size() == image.size()
        assert len(ElementTree.parse(tmp_path / "picture.svg").findall(".//{*}text")) > 5
    user.activate_window()
    assert save_as("Ctrl+E", "report.html").read_text("utf-8").count("data:image/png") == len(panel.charts)
    assert save_as("Ctrl+E", "report.pdf").read_bytes().count(b"/Subtype /Image") >= len(panel.charts)


@pytest.mark.parametrize("page", [1, 2, 3])
@pytest.mark.parametrize("shape", [(2, 1), (2, 700), (700, 2), (90, 90)])
def test_every_table_shape_renders_in_both_color_schemes(user, page, shape):
    user.paste_text(
        make_contest_text(np.random.default_rng(0).integers(0, 2 if page == 1 else 10**8, shape).tolist()), page
    )
    lightness_values = []
    for scheme in ("dark", "light"):
        THEME.set_scheme(scheme)
        lightness_values.append(user.window.grab().toImage().pixelColor(1270, 50).lightness())
    assert lightness_values[0] < 100 < lightness_values[1]
    assert user.page.results.explanation_view.explanation


def test_markup_in_names_is_escaped_in_labels_and_tooltips(user):
    user.paste_text("Name,<i>A,B\n<b>Ana,1,2\nBo,2,1\n", 2)
    labels_with_markup = [label for label in user.page.findChildren(QLabel) if "<b>Ana" in label.text()]
    assert {label.textFormat() for label in labels_with_markup} == {Qt.TextFormat.PlainText}
    assert "&lt;b&gt;Ana" in user.page.table_view.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


@pytest.mark.parametrize("name", ["English Exam", "Mathematics"])
def test_min_weights_chart_axis_fits_long_names(user, name):
    user.paste_text("Name" + f"\t{name}" * 4 + "\nAna\t1\t5\t2\t9\nBo\t4\t3\t8\t1\n", 2)
    [chart] = user.page.results.explanation_view.findChildren(MinWeightsChart)
    axis = chart.plot.getAxis("bottom")
    user.qtbot.waitUntil(lambda: axis.height() >= 2 * chart.fontMetrics().height())
    user.qtbot.waitUntil(lambda: axis.mapRectToScene(axis.rect()).bottom() <= chart.canvas.height() + 1)
