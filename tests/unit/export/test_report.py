"""The content of reports, and their rendering as HTML."""

from dataclasses import replace
from datetime import date

import pytest

from engine.domain.result import solve_table
from engine.export.html import render_report_html
from engine.export.report import (
    BarCell,
    BarLegend,
    DefinitionList,
    FigureRow,
    ParagraphStyle,
    Report,
    ReportFigure,
    ReportParagraph,
    ReportTable,
    build_report,
)
from engine.problems import PROBLEMS
from tests.helpers.tables import make_table

LONG_NAME = "Replace the footbridge over the mill stream, and repaint the railings by the lock"


def solve_question(key, table, question=0):
    return solve_table(PROBLEMS[key], table, PROBLEMS[key].questions[question])


def render_page(result):
    return b"".join(render_report_html(build_report(result))).decode()


def get_table_rows(blocks):
    return [
        [block.get_row(index) for index in range(block.row_count)] for block in blocks if isinstance(block, ReportTable)
    ]


def test_the_answers_come_before_notes_and_input():
    table = make_table([[1, 5], [4, 3]], ["Ana", "Bo"], ["Art", "Law"]).with_settings({"weights": ("2", "")})
    report = build_report(
        solve_question("weights", replace(table, source_name="9b.csv"), 1), [ReportFigure("A picture", b"", 10)]
    )
    _, title, details, headline, _subheadline, figures, answers, *_ = report.body
    assert (title.style, headline.style, type(figures), answers.text) == (
        ParagraphStyle.TITLE,
        ParagraphStyle.HEADLINE,
        FigureRow,
        "Answers",
    )
    details = dict(details.entries)
    assert details["Source"] == "9b.csv (2 students and 2 subjects)"
    assert f"{date.today():%B %Y}" in details["Date"]
    assert details["Settings"].startswith("Ranked with all the weight on Art")
    texts = [block.text for block in report.appendix if isinstance(block, ReportParagraph)]
    assert texts == ["Notes", "No weight is given for Law, so it does not count.", "The table"]
    assert get_table_rows(report.appendix) == [[["Weights", "2", ""], ["Ana", "1", "5"], ["Bo", "4", "3"]]]


def test_equal_reasons_share_one_footnote():
    result = solve_question("council", make_table([[1, 1]] * 13 + [[0, 1]] * 13))
    body = build_report(result).body
    assert [row[-1] for row in get_table_rows(body)[0]] == ["see A"] * 13 + ["see B"] * 13
    reasons = dict([block for block in body if isinstance(block, DefinitionList)][-1].entries)
    assert reasons["A"] == "The same ordinances pass whoever is deputy."
    assert reasons["B"].endswith("must not have voted for it, and this deputy did not.")
    assert render_page(result).count("The same ordinances pass") == 1


def test_reason_shared_by_all_answers_replaces_the_reason_column():
    page = render_page(solve_question("council", make_table([[1]] * 40)))
    assert "For all 40 answers: The same ordinances pass" in page
    assert "Why" not in page


@pytest.mark.parametrize(
    ("key", "question"), [("council", 0), ("council", 1), ("weights", 0), ("weights", 1), ("trees", 0)]
)
def test_long_names_are_truncated_in_explanations_but_not_in_reports(key, question):
    rows, columns = ([f"{LONG_NAME} {letter}" for letter in letters] for letters in ("ABCD", "XY"))
    result = solve_question(key, make_table([[1, 0], [1, 1], [0, 1], [0, 0]], rows, columns), question)
    page = render_page(result)
    assert "…" not in page
    assert all(name in page for name in (*rows, *columns))
    assert "…" in result.explainer.explain_answer(0).text


def test_only_a_table_without_names_gets_the_modular_value():
    scores = [[1, 2], [2, 1]]
    assert "499122177" in render_page(solve_question("weights", make_table(scores)))
    named_page = render_page(solve_question("weights", make_table(scores, ["Ana", "Bo"], ["Art", "Law"])))
    assert "1/2" in named_page
    assert not any(text in named_page for text in ("499122177", "998244353"))


@pytest.mark.parametrize("shape", [(3, 4), (30, 17)])
def test_trees_are_listed_by_line_with_both_counts(shape):
    row_count, column_count = shape
    result = solve_question(
        "trees", make_table([[row + column for column in range(column_count)] for row in range(row_count)])
    )
    column_entries, row_entries = get_table_rows(build_report(result).body)
    if row_count == 3:
        assert (column_entries[1], row_entries[2]) == (
            ["2", "3", "1, 2, 3", "1", "3"],
            ["3", "4", "2, 3, 4, 5", "1", "5"],
        )
    else:
        assert column_entries == [[str(index + 1), "30", "1"] for index in range(column_count)]
        assert row_entries == [[str(index + 1), "17", "1"] for index in range(row_count)]


def test_ranking_report_has_bars_and_win_status():
    body = build_report(
        solve_question("weights", make_table([[8, 4], [1, 7], [2, 2]], ["Ana", "Bo", "Cy"], ["Art", "Law"]), 1)
    ).body
    assert BarLegend(["Art", "Law"]) in body
    [rows] = get_table_rows(body)
    assert rows[0][3].fractions[:2] == pytest.approx([2 / 3, 1 / 3])
    assert [row[-1].split()[0] for row in rows] == ["is", "with", "no:"]
    assert rows[2][-1] == "no: Ana"


@pytest.mark.parametrize("length", [0, 1, 13, 100, 2001])
def test_html_contains_every_row_and_escapes_markup(length):
    report_table = ReportTable(
        ["<u>", "<u>"], [False, False], length, lambda index: [f"[{index}]", BarCell([0.5], '"><u>')]
    )
    blocks = [
        ReportParagraph(ParagraphStyle.TITLE, "<u>"),
        DefinitionList([("<u>", "<u>")]),
        BarLegend(["<u>"]),
        FigureRow([ReportFigure("<u>", b"", 1)]),
    ]
    page = b"".join(render_report_html(Report("<u>", blocks, [report_table]))).decode()
    assert "<u>" not in page
    assert [part.split("]")[0] for part in page.split("[")[1:]] == [str(index) for index in range(length)]
