"""The specification that a problem provides to configure its page."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QPushButton, QWidget

from engine.domain.problem import Problem, Question
from engine.domain.settings import Setting
from engine.table.data import TableData
from gui.common.jobs import JobQueue
from gui.document.document import Document
from gui.document.messages import PageMessages
from gui.printing.controller import PrintoutFactory
from gui.problems.setting_editor import SettingEditor
from gui.results.panel import PanelFactory
from gui.table.delegate import CellDelegate


class TableConversion(NamedTuple):
    """A suggestion to convert another page's table into a table for this page."""

    reason: str
    tables: Mapping[str, TableData]  # keyed by button label


class PuzzleSource(Protocol):
    """A generator of tables for a page, with its controls."""

    def create_buttons(self) -> list[QPushButton]:
        """Return new buttons at each call, because both the toolbar and the empty page show a set."""

    def show_dialog(self) -> None:
        """Open the dialog with the generator's options."""


type PuzzleSourceFactory = Callable[[QWidget, Document, JobQueue, PageMessages, QSettings], PuzzleSource]


class PageSpec(NamedTuple):
    """The texts, examples, widgets and editing behavior of one problem's page.

    The page's shortcut is assigned automatically, but must be listed in `resources/about/keys.md`.
    """

    description: str  # shown on the start screen
    shape_description: str  # the table's shape, shown on an empty page
    about_path: Path  # the problem statement, in Markdown
    example_path: Path
    panel_factories: Mapping[Question, PanelFactory]  # each imports pyqtgraph only when called
    contest_sample_path: Path | None = None
    walkthrough_example_path: Path | None = None  # a small table for which no walkthrough step is empty
    # The shapes in the menu of blank tables, keyed by label, for a problem that allows only some shapes.
    blank_shapes: Mapping[str, tuple[int, int]] = {}
    delegate_class: type[CellDelegate] = CellDelegate  # aligns, tints and highlights the table's cells
    setting_editors: Mapping[Setting, Callable[[Document], SettingEditor]] = {}  # overrides of the default editors
    can_grow: bool = True  # Typing or pasting past the last row or column extends the table.
    can_sort_rows: bool = False  # The order of the rows has no meaning, so the sort actions are enabled.
    # A paste replaces the whole table if the cursor is in the first cell, or if the table does not have the focus.
    paste_replaces_table: bool = False
    has_answer_list: bool = True  # If False, only the panel shows the answers.
    create_puzzle_source: PuzzleSourceFactory | None = None  # also handles File → New puzzle
    # Creates the printouts offered besides the report, keyed by label. The first is the default.
    create_printouts: PrintoutFactory | None = None
    # Given another page's problem and table, suggests converting that table for this page. It runs in the GUI thread
    # after every edit on that page.
    suggest_conversion: Callable[[Problem, TableData], TableConversion | None] = lambda *_: None
