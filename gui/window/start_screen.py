"""The start screen, and the list of recent files that it shows."""

import json
import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from engine.domain.problem import Problem
from gui.common.widgets import WrappedLabel, create_button, create_frame, create_hbox, create_label, create_vbox
from gui.document.messages import PageMessages
from gui.problems import PAGE_SPECS

MAX_RECENT_FILES = 10
CARDS_PER_ROW = 2
MAX_CONTENT_WIDTH_LINES = 58  # in line heights, so that the width scales with the zoom


def load_recent_files(settings: QSettings) -> list[tuple[str, str]]:
    """Return the (problem key, path) of each recent file, newest first."""
    try:
        return [(str(key), str(path)) for key, path in json.loads(str(settings.value("recent", "[]")))]
    except ValueError, TypeError:
        return []


def add_recent_file(settings: QSettings, key: str, path: str) -> None:
    """Move or add `path` to the front of the recent files."""
    path = os.path.abspath(path)
    other_entries = [entry for entry in load_recent_files(settings) if entry[1] != path]
    settings.setValue("recent", json.dumps([(key, path), *other_entries][:MAX_RECENT_FILES]))


class StartScreen(QScrollArea):
    """The first tab: Paste and Open buttons, and a card that describes each problem."""

    example_requested = Signal(object)  # the Problem
    page_requested = Signal(object)

    def __init__(self, on_paste: Callable[[], None], on_open: Callable[[], None]) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Start")
        self.messages = PageMessages()
        title = create_label(
            "Paste a table, get the exact answer, see why it holds", wrap=True, font_scale=1.7, bold=True
        )
        instructions = create_label(
            "Copy cells from a spreadsheet or a sample from a contest, and press Ctrl+V. You can also drop a file "
            "here. Gridproof finds the right page.",
            wrap=True,
            muted=True,
            font_scale=1.1,
        )
        for label in (title, instructions):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        input_buttons = create_hbox(
            None, create_button("Paste", on_paste, variant="primary"), create_button("Open a file…", on_open), None
        )
        cards = QGridLayout()
        cards.setSpacing(10)
        for index, problem in enumerate(PAGE_SPECS):
            cards.addWidget(self._create_card(problem), *divmod(index, CARDS_PER_ROW))
        content = create_frame(
            create_vbox(None, title, instructions, 4, input_buttons, self.messages, 8, cards, None, spacing=8)
        )
        content.setMaximumWidth(MAX_CONTENT_WIDTH_LINES * self.fontMetrics().height())
        self.setWidget(create_frame(create_hbox(content, margin=16)))

    def _create_card(self, problem: Problem) -> QWidget:
        description_label = WrappedLabel()
        description_label.setText(PAGE_SPECS[problem].description)
        links = {"See an example": self.example_requested, "Type a table": self.page_requested}
        buttons = [create_button(text, partial(signal.emit, problem), variant="link") for text, signal in links.items()]
        for button in buttons:
            button.setAccessibleName(f"{problem.title}: {button.text()}")
        title = create_label(problem.title, font_scale=1.2, bold=True)
        return create_frame(
            create_vbox(title, description_label, None, create_hbox(*buttons, None, spacing=10), margin=14),
            is_card=True,
        )
