"""The colors of the height map on the Visible trees page."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.helpers.tables import make_contest_text


def get_cell_color(height_map, row, column):
    image = height_map.canvas.grab().toImage()  # the plot fits its range when it is painted
    scene_position = height_map.plot.vb.mapViewToScene(QPointF(column + 0.5, row + 0.5))
    return image.pixelColor(height_map.canvas.mapFromScene(scene_position))


def is_highlight_color(color):
    return color.red() > color.blue()


@pytest.fixture
def trees_panel(user):
    """Return the panel for a grid that rises to the south and contains a depression with two depths."""
    heights = np.add.outer(np.arange(50, 90), np.zeros(40, int))
    heights[15:20, 15:25] = 1
    heights[20:25, 15:25] = 45
    user.paste_text(make_contest_text(heights.tolist()), 3)
    panel = user.page.results.explanation_view.panel
    user.qtbot.waitUntil(panel.height_map.canvas.isVisible)
    return panel


def test_highlighted_visible_trees_keep_their_height_shading(trees_panel):
    low, high, depression = (get_cell_color(trees_panel.height_map, row, 20) for row in (3, 36, 17))
    assert [is_highlight_color(color) for color in (low, high, depression)] == [True, True, False]
    assert abs(low.lightness() - high.lightness()) > 20


def test_the_map_marks_the_trees_hidden_from_every_side(trees_panel):
    trees_panel.hidden_checkbox.click()
    slope, deep, shallow = (get_cell_color(trees_panel.height_map, row, 20) for row in (3, 17, 22))
    assert [is_highlight_color(color) for color in (slope, deep, shallow)] == [False, True, True]
    assert abs(deep.lightness() - shallow.lightness()) > 20
    assert "hidden from every side" in trees_panel.height_map.legend.accessibleName()
