"""The text of a ranking: the headline, the description of the weights, the warnings and the score breakdown."""

from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.domain.result import solve_table
from engine.export.report import ParagraphStyle, ReportParagraph, build_report
from engine.importing import ImportOptions, Source, import_table
from engine.problems.weights import RANKING_QUESTION
from engine.table.cells import BlankReason
from tests.helpers.tables import WEIGHTS, grid_strategy, make_contest_text, make_result

NAMES = ["Ana", "Bo", "Cy", "Di"]


def make_ranking(rows, **settings):
    names = NAMES[: len(rows)], ["Quiz", "Essay", "Exam", "Bonus"][: len(rows[0])]
    return make_result(WEIGHTS, rows, *names, question=RANKING_QUESTION, **settings)


@given(grid_strategy(st.integers(0, 9)), st.integers(1, 5))
def test_the_leader_margin_and_ranges_do_not_depend_on_the_top_count(rows, top_count):
    explainer = make_result(WEIGHTS, rows, question=RANKING_QUESTION, top=str(top_count)).explainer
    top_one_output = engine.solve("ranking", make_contest_text(rows), top=1)
    assert [list(map(str, bounds)) for bounds in explainer.leader_weight_ranges] == top_one_output["ranges"]
    assert (explainer.leader_margin and str(explainer.leader_margin.weight_shift)) == (
        top_one_output["margin"] and top_one_output["margin"]["shift"]
    )


def test_the_subheadline_mentions_the_top_ranks_only_if_a_student_is_outside():
    rows = [[9, 1], [1, 7], [4, 3], [0, 5]]
    assert make_ranking(rows).explainer.subheadline.startswith(
        "Nobody else reaches the top 3 unless 16.6% of the weight moves"
    )
    assert "top" not in make_ranking(rows[:3]).explainer.subheadline


def test_weights_are_reported_as_typed():
    description = make_ranking([[9, 1, 3], [1, 7, 3]], weights=("6", "33.34", "60.67")).solution.describe_settings()
    assert description.startswith("Ranked with the weights Quiz 6, Essay 33.34 and Exam 60.67, which add up to 100.01.")


def test_mismatched_scales_cause_a_warning_only_if_they_change_a_rank():
    result = make_ranking([[2, 90], [9, 80]], out_of=("10", "100"), scale="raw")
    warning = (
        "Raw points let Essay (up to 90) outweigh Quiz (up to 9). With Scale set to percentages, Bo would be first."
    )
    assert result.explainer.warnings == [warning]
    assert ReportParagraph(ParagraphStyle.WARNING, warning) in build_report(result).body
    assert make_ranking([[9, 99], [2, 90], [8, 80]]).explainer.warnings[0].endswith("Bo would go from place 2 to 3.")
    assert not make_ranking([[9, 90], [2, 80]]).explainer.warnings
    assert not make_ranking([[2, 90], [9, 80]], weights=("0", "1")).explainer.warnings


def test_imputed_scores_cause_a_warning_only_if_a_rank_depends_on_them():
    small_lead_rows = [[9, None], [8, 8], [1, 1]]
    large_lead_rows = [[20, None], [8, 8], [1, 1]]
    assert make_ranking(small_lead_rows, missing_scores="own").explainer.warnings == [
        "The place of Ana rests on 1 missing score, and could be from 1 to 2, with no new best score."
    ]
    assert make_ranking(small_lead_rows, missing_scores="zero").explainer.warnings == [
        "Missing scores count as 0. With each student's own average instead, Ana would be first."
    ]
    assert [make_ranking(large_lead_rows, missing_scores=mode).explainer.warnings for mode in ("own", "zero")] == [
        [],
        [],
    ]


def test_sentences_about_a_student_with_an_uncounted_category_say_that_it_is_held():
    rows = [[9, 9, BlankReason("EX")], [7, 7, 10], [1, 1, 1]]
    explainer = make_ranking(rows, categories=("Work", "Work", "Final")).explainer
    clause = ", with the uncounted scores of Ana held at their present total."
    assert all(text.endswith(clause) for text in (explainer.headline, *map(explainer.get_reason, (0, 2))))
    assert "held" not in explainer.get_reason(1)
    assert all(
        "held at each present total" in text
        for text in (explainer.subheadline, explainer.describe_subject(0), *explainer.get_background_paragraphs())
    )
    assert explainer.explain_answer(0).score_breakdown[1] == (
        "Final: 9 × 50% = 4.5",
        "Nothing counted, so it is held at the weighted average of the other categories. Uncounted: Exam.",
    )


def test_the_score_breakdown_lists_counted_and_dropped_scores():
    settings = {"categories": ("Work",) * 4, "out_of": ("10", "20", "20", "0"), "drop_lowest": ("1",) * 4}
    assert make_ranking([[8, 5, 14, 2]], **settings).explainer.explain_answer(0).score_breakdown[0] == (
        "Work: 80 × 100% = 80",
        "Counted: 8 + 14 + 2 = 24 of 30. Extra credit: Bonus (2). Dropped: Essay (5 of 20).",
    )


def test_every_sentence_uses_the_custom_nouns():
    rows = [[90, 1, None], [10, 7, 2], [40, 3, 1], [0, 1, 0]]
    result = make_ranking(
        rows, rows_are="bid", columns_are="criterion/criteria", missing_scores="own", pinned=("1", "2", "3")
    )
    explainer = result.explainer
    columns = result.solution.build_view_columns()
    texts = [
        *explainer.get_summary_lines(),
        *explainer.get_background_paragraphs(),
        *map(explainer.get_reason, range(4)),
        *map(explainer.describe_subject, range(3)),
    ]
    combined_text = " ".join(
        [*texts, result.solution.describe_settings(), *(column.header + column.description for column in columns)]
    ).lower()
    assert [word in combined_text for word in ("student", "subject", "bid", "criterion")] == [False, False, True, True]


def test_blanks_imported_as_zero_cause_a_warning():
    text = b"Name,Quiz,Essay\nAna,9,\nBo,8,8\nCy,1,0\n"
    table = import_table(WEIGHTS, Source(text), ImportOptions(missing="zero")).require_table()
    assert solve_table(WEIGHTS, table, RANKING_QUESTION).explainer.warnings[0].endswith("instead, Ana would be first.")
