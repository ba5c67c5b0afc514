"""The base class of explanation panels that contain charts."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu

from engine.export.report import PAGE_WIDTH_PIXELS, ReportFigure
from gui.charts import export
from gui.charts.chart import Chart
from gui.common.widgets import (
    create_button,
    create_frame,
    create_hbox,
    set_properties,
)
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.results.chart_actions import ChartActions, EnlargedChartOverlay
from gui.results.panel import ExplanationPanel


class ChartPanel(ExplanationPanel):
    """An explanation panel whose charts can be enlarged, copied, saved and included in a report."""

    def __init__(
        self, document: Document, jobs: PageJobQueues, chart_actions: ChartActions, charts: list[Chart[Any]]
    ) -> None:
        super().__init__(document, jobs, chart_actions)
        self.charts = charts
        menu_button = create_button("Picture ▾", variant="link")
        self.chart_menu = QMenu(menu_button)
        menu_button.setMenu(self.chart_menu)
        self.link_bar = create_frame(create_hbox(self.show_in_table_button, menu_button, spacing=0))
        for chart in charts:
            enlarge_label = f"Enlarge “{chart.title}”"
            self.chart_menu.addSeparator()
            self.chart_menu.addAction(enlarge_label, partial(self.toggle_enlarged, chart))
            enlarge_button = create_button(
                "⤢", partial(self.toggle_enlarged, chart), variant="link", tooltip="Fill the window, or go back"
            )
            chart.add_corner_widget(set_properties(enlarge_button, accessibleName=enlarge_label))
            self.chart_menu.addAction(f"Copy “{chart.title}”", partial(self.chart_actions.copy_chart, chart))
            self.chart_menu.addAction(f"Save “{chart.title}”…", partial(self.chart_actions.prompt_save_chart, chart))
            chart.answer_selected.connect(self.answer_selected)

    def toggle_enlarged(self, chart: Chart[Any]) -> None:
        """Enlarge `chart` to cover the page if it has data, or restore it if it is already enlarged."""
        parent = chart.parentWidget()
        if isinstance(parent, EnlargedChartOverlay):
            parent.restore_chart()
        elif parent and chart.data is not None and (home_layout := parent.layout()):
            self.chart_actions.enlarge_chart(chart, chart.title, home_layout)

    @override
    def render_figures(self) -> list[Callable[[], ReportFigure]]:
        """Render the charts to fit side by side on a page, at 4/5 of their height to leave space for the answers."""
        charts = [chart for chart in self.charts if chart.data is not None]
        if not charts:
            return []
        width = PAGE_WIDTH_PIXELS // len(charts)
        height = max(chart.export_size[1] for chart in charts) * 4 // 5
        return [
            partial(_encode_figure, chart.get_caption(), export.render_image(chart, (width, height)), width)
            for chart in charts
        ]


def _encode_figure(caption: str, image: QImage, width: int) -> ReportFigure:
    return ReportFigure(caption, export.encode_png(image), width)
