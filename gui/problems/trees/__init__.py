"""The page specification of the Visible trees problem."""

import resources
from engine.problems.trees import VISIBLE_TREES_QUESTION
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.problems.page_spec import PageSpec
from gui.results.chart_actions import ChartActions
from gui.results.panel import ExplanationPanel


def _create_trees_panel(document: Document, jobs: PageJobQueues, chart_actions: ChartActions) -> ExplanationPanel:
    from gui.problems.trees.panel import TreesPanel

    return TreesPanel(document, jobs, chart_actions)


PAGE_SPEC = PageSpec(
    description=(
        "A grid of heights. See how many trees are visible along each row and column, and which ones they are."
    ),
    shape_description="A grid of heights",
    about_path=resources.ABOUT_DIRECTORY / "trees.md",
    example_path=resources.EXAMPLES_DIRECTORY / "trees.csv",
    walkthrough_example_path=resources.EXAMPLES_DIRECTORY / "trees-steps.txt",
    contest_sample_path=resources.EXAMPLES_DIRECTORY / "trees-sample.txt",
    panel_factories={VISIBLE_TREES_QUESTION: _create_trees_panel},
)
