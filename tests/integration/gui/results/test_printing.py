"""Pagination of reports, their figures, and the print preview."""

import random
import re
from functools import partial
from itertools import combinations

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrintPreviewDialog, QPrintPreviewWidget

from engine.domain.result import solve_table
from engine.export.report import (
    SERIES_COLORS,
    DefinitionList,
    ParagraphStyle,
    Report,
    ReportFigure,
    ReportParagraph,
    ReportTable,
    build_report,
    get_segment_color,
)
from engine.problems import PROBLEMS
from engine.problems.weights.ranking.explanation import MAX_BAR_SEGMENTS
from gui.charts.export import encode_png
from gui.common.theme import LIGHT_COLORS, get_series_color
from gui.printing.canvas import render_pdf
from gui.printing.report_layout import paginate_report
from tests.helpers.pdf import A4, LETTER, count_pdf_pages, get_text_commands
from tests.helpers.tables import make_table

GRADEBOOK = "Name\tArt\tLaw\nAna\t9\t5\nBo\t4\t8\nCy\t3\t1\n"


def make_figure(width, height):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(0)
    return ReportFigure("A caption.", encode_png(image), width)


@pytest.mark.parametrize("page_size", [A4, LETTER])
@pytest.mark.parametrize("subject_count", [1, 3, 5, 8, 12, 20])
def test_a_ranking_of_thirty_fits_one_page(page_size, subject_count):
    rng = random.Random(subject_count)
    names = [f"Firstname Family{index}" for index in range(30)]
    scores = [[rng.randint(40, 99) for _ in range(subject_count)] for _ in names]
    table = make_table(scores, names, [f"Coursework {index}" for index in range(subject_count)])
    table = table.with_settings({"weights": ("3", *"2" * (subject_count - 1)), "pinned": ("1",) * subject_count})
    result = solve_table(PROBLEMS["weights"], table, PROBLEMS["weights"].questions[1])
    [page] = paginate_report(build_report(result, [make_figure(820, 176)])._replace(appendix=()), page_size)
    assert set(names) <= {command.text for command in get_text_commands(page)}


def test_a_large_grid_takes_two_pages():
    result = solve_table(
        PROBLEMS["trees"], make_table([[100 + row * column % 90 for column in range(61)] for row in range(87)])
    )
    assert (
        count_pdf_pages(render_pdf(partial(paginate_report, build_report(result, [make_figure(410, 384)] * 2)), ""))
        == 2
    )


@pytest.mark.parametrize("text", ["x" * 9000, "xxxx " * 3000, "x𝄞x " * 200, "xx"], ids=len)
@pytest.mark.parametrize("column_count", [1, 4])
def test_text_is_not_truncated_overlapped_or_outside_the_page(text, column_count):
    report_table = ReportTable(
        [text, *"b" * (column_count - 1)],
        [False] * column_count,
        14,
        lambda index: [text if index == 3 else "c"] * column_count,
    )
    blocks = [
        ReportParagraph(ParagraphStyle.HEADLINE, text),
        DefinitionList([("A", text)]),
        report_table._replace(headers=["b"] * column_count),
        report_table,
    ]
    pages = paginate_report(Report("R", blocks[:3]), A4)
    assert sum(command.text.count("x") for page in pages for command in get_text_commands(page)) == (
        2 + column_count
    ) * text.count("x")
    for page in pages + paginate_report(Report("R", blocks[3:]), A4):
        text_rects = [
            QRectF(
                command.x,
                command.y + 1,
                command.print_font.measure_width(command.text) - 1,
                command.print_font.line_height - 2,
            )
            for command in get_text_commands(page)
        ]
        assert all(map(QRectF(0, 0, A4.width() + 1, A4.height()).contains, text_rects))
        assert not any(first.intersects(second) for first, second in combinations(text_rects, 2))


def test_long_table_keeps_its_row_order_and_repeats_its_header():
    pages = paginate_report(Report("R", [ReportTable(["Heading"], [True], 900, lambda index: [str(index)])]), A4)
    texts = [[command.text for command in get_text_commands(page)] for page in pages]
    assert [text for page in texts for text in page if text.isdigit()] == [str(index) for index in range(900)]
    assert [(page[0], page[-1]) for page in texts] == [("Heading", f"Page {index} of 3") for index in (1, 2, 3)]


def test_report_series_colors_match_the_light_theme():
    assert [get_series_color(index, LIGHT_COLORS).name() for index in range(len(SERIES_COLORS))] == list(SERIES_COLORS)


def test_legend_segment_colors_are_distinct():
    assert len({get_segment_color(index) for index in range(MAX_BAR_SEGMENTS)}) == MAX_BAR_SEGMENTS


def load_ranking(user):
    user.paste_text(GRADEBOOK, 2)
    user.page.document.set_question(user.page.problem.questions[1])
    user.wait_for_jobs()


@pytest.mark.parametrize("is_ranking", [False, True])
def test_report_saved_right_after_an_edit_has_updated_charts(user, tmp_path, monkeypatch, is_ranking):
    if is_ranking:
        load_ranking(user)
    else:
        user.paste_text(GRADEBOOK, 2)
    paths = [tmp_path / name for name in ("before.html", "immediate.html", "later.html")]
    save_paths = iter(paths)
    monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: str(next(save_paths)))
    user.press_keys("Ctrl+E")
    user.click_cell(2, 0)
    user.type_text("70")
    user.press_keys("Return", "Ctrl+E", wait=False)
    user.wait_for_jobs()
    user.press_keys("Ctrl+E")
    before, immediate, later = (re.findall(r"base64,([^\"]+)", path.read_text("utf-8")) for path in paths)
    assert immediate
    assert immediate == later != before


def test_captions_contain_untruncated_names(user, save_as):
    name = "Replace the footbridge over the mill stream by the lock"
    user.paste_text(f"Name\t{name}\tTax\nAna\tyes\tno\nBo\tyes\tyes\nCy\tyes\tyes\nDi\tno\tyes\n", 1)
    [caption] = re.findall("<figcaption>(.*)</figcaption>", save_as("Ctrl+E", "r.html").read_text("utf-8"))
    assert name in caption


@pytest.mark.qt_log_ignore("QPainter::begin", extend=True)  # logged for the missing directory
def test_print_shows_a_preview_and_prints_the_chosen_pages(user, tmp_path):
    load_ranking(user)
    user.page.document.load_table("Open", make_table([[index, index * 7 % 90] for index in range(150)]))
    user.press_keys("Ctrl+P")
    dialog = user.window.findChild(QPrintPreviewDialog)
    preview = dialog.findChild(QPrintPreviewWidget)
    printer = dialog.printer()
    assert dialog.isVisible()
    assert preview.pageCount() > 2

    printer.setOutputFileName(str(tmp_path / "all.pdf"))
    preview.print_()
    assert count_pdf_pages((tmp_path / "all.pdf").read_bytes()) == preview.pageCount()
    assert b"/Subtype /Image" in (tmp_path / "all.pdf").read_bytes()
    printer.setFromTo(2, 2)
    printer.setOutputFileName(str(tmp_path / "one.pdf"))
    preview.print_()
    assert count_pdf_pages((tmp_path / "one.pdf").read_bytes()) == 1
    printer.setOutputFileName(str(tmp_path / "missing directory" / "one.pdf"))
    preview.print_()
    assert "Nothing was printed" in user.notification_text
    page_count = count_pdf_pages((tmp_path / "all.pdf").read_bytes())
    dialog.close()
    user.activate_window()
    user.press_keys("Ctrl+P")
    [reopened_preview] = [widget for widget in user.window.findChildren(QPrintPreviewWidget) if widget.isVisible()]
    assert reopened_preview.pageCount() == page_count
    reopened_preview.window().close()
