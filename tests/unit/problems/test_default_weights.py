"""The default weights are stored apart from the scale, and extra credit has one rule."""

from fractions import Fraction

import pytest

import engine
from engine.domain.settings_transfer import transfer_settings
from engine.importing import Source, import_table
from engine.problems.weights.scaling import OUT_OF_SETTING
from engine.table import edits
from engine.table.data import COLUMNS
from engine.utils.errors import InputError
from tests.helpers.setting_edits import append_subject, enter_setting, reopen_document, solve_ranking
from tests.helpers.tables import WEIGHTS, make_table

GRADEBOOK = "Name,Quiz,Exam\nOut of,10,100\nAnn,10,60\nBob,5,80\n"
PARTIAL_GRADEBOOK = GRADEBOOK.replace("10,100", "10,")
BONUS_GRADEBOOK = "Name,Exam,Bonus\nOut of,90,0\nAnn,60,12\nBob,63,\n"


def import_gradebook(text):
    return import_table(WEIGHTS, Source(text)).require_table()


def get_scale_and_weights(table):
    solution = solve_ranking(table)
    return solution.scale, solution.integer_weights


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, ["1/11", "10/11"]), ({"scale": "percent"}, ["1/2", "1/2"]), ({"out_of": "10,100"}, ["1/2", "1/2"])],
)
def test_the_scale_and_maxima_options_select_equal_weights(options, expected):
    assert engine.solve("ranking", GRADEBOOK, **options)["weights"] == expected


@pytest.mark.parametrize("old_text", [GRADEBOOK.replace("Out of,10,100\n", ""), PARTIAL_GRADEBOOK])
def test_a_transferred_raw_scale_survives_a_corrected_maximum(old_text):
    table = transfer_settings(WEIGHTS, import_gradebook(old_text), import_gradebook(GRADEBOOK)).table
    assert table.settings == {"out_of": ("10", "100"), "scale": "raw"}
    assert get_scale_and_weights(enter_setting(table, OUT_OF_SETTING, 1, "101")) == ("raw", (1, 1))


def test_a_corrected_maximum_does_not_resolve_a_pending_scale():
    table = import_gradebook(PARTIAL_GRADEBOOK)
    table = edits.build_delete_edit(table, COLUMNS, [range(1, 2)]).apply(table)[0]
    assert solve_ranking(enter_setting(table, OUT_OF_SETTING, 0, "11")).scale == "raw"


def test_completed_maxima_rank_as_a_complete_import():
    table = reopen_document(import_gradebook(PARTIAL_GRADEBOOK))
    assert get_scale_and_weights(table) == ("raw", (1, 1))
    assert get_scale_and_weights(table.with_settings({"scale": "range"})) == ("range", (1, 1))
    completed = enter_setting(table, OUT_OF_SETTING, 1, "100")
    assert (
        get_scale_and_weights(completed) == get_scale_and_weights(import_gradebook(GRADEBOOK)) == ("percent", (1, 10))
    )


def test_weights_by_points_need_the_maximum_of_a_new_subject_on_any_scale():
    with pytest.raises(InputError, match="“Out of” for “Q3” is missing"):
        solve_ranking(append_subject(import_gradebook(GRADEBOOK).with_settings({"scale": "range"})))


@pytest.mark.parametrize("settings", [{}, {"scale": "raw"}])
def test_a_document_distinguishes_a_chosen_raw_scale_from_the_default(settings):
    assert reopen_document(make_table([[1, 2], [3, 4]], **settings)).settings == settings


def test_the_settings_description_states_that_a_category_keeps_its_weight_with_excused_work():
    table = import_gradebook("Name,Q1,Q2,Exam\nOut of,10,10,100\nAnn,10,EX,60\nBob,5,5,80\n")
    solution = solve_ranking(table.with_settings({"categories": ("Quiz", "Quiz", "Exam")}))
    assert solution.get_total(0) == Fraction(20 * 100 + 100 * 60, 120)
    assert "each category's full points possible" in solution.describe_settings()
    assert "can differ from points earned / points possible" in solution.describe_settings()


def test_extra_credit_adds_to_the_points_earned():
    assert [student["total"] for student in engine.solve("ranking", BONUS_GRADEBOOK)["students"]] == ["80", "70"]
    assert len(engine.solve("weights", BONUS_GRADEBOOK)["answers"]) == 2


@pytest.mark.parametrize("options", [{"scale": "percent"}, {"out_of": "90,0"}])
def test_extra_credit_without_a_category_needs_weights_by_points(options):
    with pytest.raises(InputError, match="needs a category or weights by points"):
        engine.solve("ranking", BONUS_GRADEBOOK, **options)


def test_typed_extra_credit_adds_to_the_points_earned():
    table = enter_setting(make_table([[60, 12], [63, None]]), OUT_OF_SETTING, 0, "90")
    table = enter_setting(table, OUT_OF_SETTING, 1, "0")
    table = table.with_settings({"default_weights": "points"})
    assert list(map(solve_ranking(table).get_total, range(2))) == [80, 70]


def test_extra_credit_is_rejected_where_it_cannot_be_added():
    with pytest.raises(InputError, match="“Bonus” is extra credit"):
        engine.solve("ranking", BONUS_GRADEBOOK, scale="range")
    with pytest.raises(InputError, match="“Bonus” is extra credit"):
        solve_ranking(import_gradebook(BONUS_GRADEBOOK).with_settings({"scale": "raw"}))
    assert engine.solve("ranking", BONUS_GRADEBOOK, scale="raw")["students"][0]["total"] == "36"
