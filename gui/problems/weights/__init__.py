"""The page specification and cell delegate of the Subject weights problem."""

from typing import override

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter

import resources
from engine.domain.explanation import CellHighlight
from engine.problems.weights import MIN_WEIGHTS_QUESTION, RANKING_QUESTION
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.page_spec import PageSpec
from gui.results.chart_actions import ChartActions
from gui.results.panel import ExplanationPanel
from gui.table.delegate import CellDelegate


class ScoreCellDelegate(CellDelegate):
    """Paints the scores of a gradebook."""

    @override
    def paint_highlight(self, painter: QPainter, rect: QRect, background: QColor, highlight: CellHighlight) -> None:
        """Cross out a dropped or excused score, and paint other highlights as the base class does."""
        if highlight is not CellHighlight.EXCLUDED:
            super().paint_highlight(painter, rect, background, highlight)
            return
        painter.fillRect(rect, self.colors.border)
        painter.setPen(self.colors.muted)
        painter.drawLine(rect.bottomLeft(), rect.topRight())


def _create_weights_panel(document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> ExplanationPanel:
    from gui.problems.weights.weights_panel import WeightsPanel

    return WeightsPanel(document, jobs, chart_actions)


def _create_ranking_panel(document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> ExplanationPanel:
    from gui.problems.weights.ranking_panel import RankingPanel

    return RankingPanel(document, jobs, chart_actions)


PAGE_SPEC = PageSpec(
    description=(
        "Students' scores, such as a gradebook. See who ranks first and how safely, and how much a subject "
        "must count to keep its own order."
    ),
    shape_description="One row for each student, one column for each subject",
    about_path=resources.ABOUT_DIRECTORY / "weights.md",
    example_path=resources.EXAMPLES_DIRECTORY / "weights.csv",
    walkthrough_example_path=resources.EXAMPLES_DIRECTORY / "weights-steps.txt",
    contest_sample_path=resources.EXAMPLES_DIRECTORY / "weights-sample.txt",
    panel_factories={MIN_WEIGHTS_QUESTION: _create_weights_panel, RANKING_QUESTION: _create_ranking_panel},
    can_sort_rows=True,
    delegate_class=ScoreCellDelegate,
)
