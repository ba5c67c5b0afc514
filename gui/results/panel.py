"""The base class of the panels that explain an answer. Each question has its own panel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from engine.export.report import ReportFigure
from gui.common.widgets import WrappedLabel, create_button
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.results.chart_actions import ChartActions


class ExplanationPanel(QWidget):
    """Shows the text of an explanation. Subclasses lay it out, and add charts and controls."""

    answer_selected = Signal(int)  # the index of an answer that the user selected in a chart
    alternative_requested = Signal(object)  # a callable that returns an alternative Explanation
    input_rejected = Signal(object)  # the error that a control of the panel raised
    can_fit_beside_answers = True  # whether the panel works in a narrow, tall area beside the list of answers

    def __init__(self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> None:
        super().__init__()
        self.document = document
        self.jobs = jobs
        self.chart_actions = chart_actions
        self.explanation_label = WrappedLabel()
        self.explanation_label.setAccessibleName("Why")
        self.show_in_table_button = create_button("Show in table ▾", variant="link")
        self.show_in_table_button.setMenu(QMenu(self.show_in_table_button))

    def set_explainer(self, explainer: Any) -> None:
        """Prepare for a new result. Called once for each result, before its first `show_explanation`."""

    def show_explanation(self, explanation: Any) -> None:
        """Update the charts and controls for `explanation`. The caller has already set `explanation_label`."""

    def finish_editing(self) -> None:
        """Commit any edit that is in progress in the panel's controls."""

    def render_figures(self) -> list[Callable[[], ReportFigure]]:
        """Render the charts now, and return a function for each that encodes it and may run in a worker thread."""
        return []


type PanelFactory = Callable[[Document, PageJobQueues, ChartActions], ExplanationPanel]
