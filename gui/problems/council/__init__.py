"""The page specification and cell delegate of the Council problem."""

from typing import override

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter

import resources
from engine.domain.explanation import CellHighlight
from engine.problems.council import CHAIR_QUESTION, ORDINANCE_QUESTION
from engine.problems.council.tally import GROUP_SETTING
from engine.problems.council.voting_rule import VOTES_NEEDED_SETTING
from gui.common.grid_view import ALIGN_CENTER
from gui.common.theme import blend_colors
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.council.editors import GroupColumnEditor, VotesNeededEditor
from gui.problems.page_spec import PageSpec
from gui.results.chart_actions import ChartActions
from gui.results.panel import ExplanationPanel
from gui.table.delegate import CellDelegate


class VoteCellDelegate(CellDelegate):
    """Paints votes in narrow cells, shaded from no (0) to yes (1)."""

    alignment = ALIGN_CENTER
    min_column_width = 28

    @override
    def compute_value_range(self) -> tuple[float, float]:
        return 0, 1

    @override
    def paint_highlight(self, painter: QPainter, rect: QRect, background: QColor, highlight: CellHighlight) -> None:
        """Paint the highlight as a border, because the cell's background shows the vote."""
        painter.fillRect(rect, blend_colors(self.colors.card, self.colors.orange, 0.45))
        painter.fillRect(rect.adjusted(2, 2, -2, -2), background)


def _create_chairs_panel(document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> ExplanationPanel:
    from gui.problems.council.panels import ChairsPanel

    return ChairsPanel(document, jobs, chart_actions)


def _create_ordinances_panel(document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> ExplanationPanel:
    from gui.problems.council.panels import OrdinancesPanel

    return OrdinancesPanel(document, jobs, chart_actions)


PAGE_SPEC = PageSpec(
    description=(
        "Yes and no votes, such as a roll call. See which ordinances pass, which are close, and how many each"
        " chair can pass with the best deputy."
    ),
    shape_description="One row for each member, one column for each ordinance",
    about_path=resources.ABOUT_DIRECTORY / "council.md",
    example_path=resources.EXAMPLES_DIRECTORY / "council.csv",
    walkthrough_example_path=resources.EXAMPLES_DIRECTORY / "council-steps.txt",
    contest_sample_path=resources.EXAMPLES_DIRECTORY / "council-sample.txt",
    can_sort_rows=True,
    delegate_class=VoteCellDelegate,
    setting_editors={VOTES_NEEDED_SETTING: VotesNeededEditor, GROUP_SETTING: GroupColumnEditor},
    panel_factories={CHAIR_QUESTION: _create_chairs_panel, ORDINANCE_QUESTION: _create_ordinances_panel},
)
