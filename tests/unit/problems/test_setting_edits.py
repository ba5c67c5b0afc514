"""An edit of a gradebook keeps its scale, and each category's drop count and weight."""

import pytest

from engine.api import apply_settings
from engine.domain.metadata_cells import describe_conflict
from engine.domain.settings_transfer import transfer_settings
from engine.importing.schema import SavedColumnSettings, SavedDocument, SavedSettings
from engine.problems.weights import RANKING_QUESTION
from engine.problems.weights.categories import CATEGORIES_SETTING, DROP_LOWEST_SETTING
from engine.problems.weights.migration import migrate_document
from engine.problems.weights.ranking.settings import WEIGHTS_SETTING, merge_active_weights
from engine.problems.weights.scaling import OUT_OF_SETTING, SCALE_SETTING
from engine.table.data import COLUMNS
from engine.table.edits import build_delete_edit
from engine.utils.errors import InputError
from tests.helpers.setting_edits import append_subject, enter_setting, reopen_document, solve_ranking
from tests.helpers.tables import WEIGHTS, make_table

NAMES = ["Ana", "Bo"], ["Q1", "Q2", "Midterm", "Final"]
ROWS = [[9, 8, 48, 40], [5, 8, 40, 85]]
MAXIMA = ("10", "10", "50", "100")


def build_categorized_table():
    options = {"categories": "Quiz,Quiz,Quiz,Exam", "drop_lowest": "Quiz=1", "weights": "40,60"}
    return apply_settings(WEIGHTS, RANKING_QUESTION, make_table(ROWS, *NAMES, out_of=MAXIMA), options)


@pytest.mark.parametrize("categories", [(), ("Quiz", "Quiz", "Exam", "Exam")])
@pytest.mark.parametrize("reopen", [lambda table: table, reopen_document])
def test_a_new_subject_keeps_the_scale_and_needs_its_maximum(categories, reopen):
    table = reopen(
        append_subject(make_table(ROWS, *NAMES, out_of=MAXIMA, categories=categories, default_weights="points"))
    )
    with pytest.raises(InputError, match="“Out of” for “Q3” is missing"):
        solve_ranking(table)
    solution = solve_ranking(enter_setting(table, OUT_OF_SETTING, 4, "5"))
    assert (solution.scale, solution.get_total(0)) == ("percent", pytest.approx(100 * 108 / 175))


def test_a_new_subject_without_a_weight_needs_no_maximum():
    table = build_categorized_table()
    assert solve_ranking(append_subject(table)).get_total(0) == solve_ranking(table).get_total(0)


def test_a_newer_export_keeps_the_scale():
    complete_table = make_table(ROWS, *NAMES, out_of=MAXIMA)
    partial_table = append_subject(complete_table).with_settings({"scale": "pending"})
    assert (
        SCALE_SETTING.get_value(transfer_settings(WEIGHTS, complete_table, partial_table).table, RANKING_QUESTION.key)
        == "percent"
    )
    transferred = transfer_settings(WEIGHTS, make_table(ROWS, *NAMES, top="2"), complete_table).table
    assert SCALE_SETTING.get_value(transferred, RANKING_QUESTION.key) == "raw"


def test_typed_maxima_select_percent_once_they_are_complete():
    table = make_table(ROWS, *NAMES)
    scales = []
    for column, text in enumerate(MAXIMA):
        table = reopen_document(enter_setting(table, OUT_OF_SETTING, column, text))
        scales.append(solve_ranking(table).scale)
    assert scales == ["raw", "raw", "raw", "percent"]


def test_a_typed_maximum_keeps_a_chosen_scale():
    table = append_subject(make_table(ROWS, *NAMES, out_of=MAXIMA, scale="raw"))
    assert solve_ranking(enter_setting(table, OUT_OF_SETTING, 4, "5")).scale == "raw"


@pytest.mark.parametrize(
    ("edits", "drop_counts", "weights"),
    [
        ({2: "Exam"}, [1, 0], ("40", "60")),
        ({3: "Quiz"}, [1], ("40",)),
        ({0: "Exam"}, [0, 1], ("60", "40")),
        ({2: "Other"}, [1, 0, 0], ("40", "", "60")),
        ({2: ""}, [1, 0, 0], ("40", "", "60")),
        ({0: "Work", 1: "Work", 2: "Work"}, [1, 0], ("40", "60")),
        ({0: "Exam", 1: "Exam", 2: "Exam"}, [0], ("60",)),
    ],
)
def test_drop_counts_and_weights_stay_with_their_categories(edits, drop_counts, weights):
    edited_table = build_categorized_table()
    for column, name in edits.items():
        edited_table = enter_setting(edited_table, CATEGORIES_SETTING, column, name)
    option_table = apply_settings(
        WEIGHTS,
        RANKING_QUESTION,
        reopen_document(build_categorized_table()),
        {"categories": CATEGORIES_SETTING.get_values(edited_table)},
    )
    for table in edited_table, option_table, reopen_document(edited_table):
        assert solve_ranking(table).score_matrix.drop_counts == drop_counts
        assert WEIGHTS_SETTING.get_weight_texts(table) == weights


def test_a_category_keeps_its_values_when_all_its_first_subjects_are_deleted():
    table = enter_setting(append_subject(build_categorized_table()), CATEGORIES_SETTING, 4, "Quiz")
    table = enter_setting(table, OUT_OF_SETTING, 4, "5")
    table = build_delete_edit(table, COLUMNS, [range(3)]).apply(table)[0]
    assert solve_ranking(table).score_matrix.drop_counts == [0, 1]
    assert WEIGHTS_SETTING.get_weight_texts(table) == ("60", "40")


def test_a_drop_count_typed_under_one_subject_is_that_of_its_category():
    table = enter_setting(build_categorized_table(), DROP_LOWEST_SETTING, 1, "2")
    assert DROP_LOWEST_SETTING.get_displayed_texts(table) == ("2", "2", "2", "")
    recategorized = enter_setting(table, CATEGORIES_SETTING, 2, "Exam")
    assert DROP_LOWEST_SETTING.get_displayed_texts(recategorized) == ("2", "2", "", "")
    assert DROP_LOWEST_SETTING.key not in enter_setting(table, DROP_LOWEST_SETTING, 0, "").settings


def test_an_earlier_document_keeps_the_drop_count_of_a_subject_moved_in_a_spreadsheet():
    texts = [("Quiz", "1", "Quiz=40"), ("Exam", "1", "Quiz=40"), ("Exam", "", "Exam=60")]
    columns = [
        SavedColumnSettings("", dict(zip(("categories", "drop_lowest", "weights"), values, strict=True)))
        for values in texts
    ]
    document = SavedDocument._make([None] * len(SavedDocument._fields))
    saved = migrate_document(
        document._replace(settings=SavedSettings("weights", "ranking", {}, columns, [], needs_migration=True))
    ).settings
    assert [column.values_by_key["drop_lowest"] for column in saved.columns] == ["Quiz=1", "Quiz=1", ""]


def test_only_a_score_above_a_positive_maximum_conflicts():
    table = make_table([[350, 50, 3, 7, None]], out_of=("50", "50", "0", "", "5"))
    conflicts = [describe_conflict(WEIGHTS, table, 0, column) for column in range(5)]
    assert conflicts == ["350 is above the maximum of 50.", "", "", "", ""]


def test_an_ungraded_subject_keeps_its_relative_weight():
    assert merge_active_weights(("10", "30", "60"), [True, True, False], ("50", "50")) == ("50", "50", "150")
