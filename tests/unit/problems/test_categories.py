"""Categories, excused work, extra credit and dropped scores."""

import random

import pytest

import engine
from engine.api import apply_settings, build_import_options
from engine.domain.explanation import CellHighlight
from engine.domain.result import solve_table
from engine.domain.settings import SettingError
from engine.domain.settings_transfer import transfer_settings
from engine.export import export_document, export_results
from engine.importing import ImportOptions, Source, import_table
from engine.problems.weights import RANKING_QUESTION
from engine.problems.weights.missing_scores import MISSING_SCORES_SETTING
from engine.problems.weights.ranking.settings import WEIGHTS_SETTING
from engine.utils.errors import InputError
from tests.helpers.tables import WEIGHTS, get_cell_texts, make_table

GRADEBOOK = "Name,H1,H2,H3,Bonus,Exam\nAna,8,EX,15,,70\nCy,EX,EX,EX,1,EX\nBo,5,19,20,2,excused\nDi,10,3,7,,90\n"
GRADEBOOK_TEMPLATE = "Name,H1,H2,Exam\nAna,8,15,70\nBo,{},95\nCy,9,10,65\n"
CATEGORY_OPTIONS = {"categories": "Work,Work,Work,Work,", "out_of": "10,20,20,0,100", "drop_lowest": "Work=1"}


def import_gradebook(text=GRADEBOOK, **options):
    """Import `text`, and apply `options`, which may be import options or settings."""
    import_options = build_import_options(WEIGHTS, options)
    table = import_table(WEIGHTS, Source(text), import_options).require_table()
    return apply_settings(WEIGHTS, RANKING_QUESTION, table, options)


def compute_totals(table):
    solution = solve_table(WEIGHTS, table, RANKING_QUESTION).solution
    return {
        solution.score_matrix.get_row_name(student): solution.get_total(student)
        for student in range(solution.answer_count)
    }


def test_json_output_has_category_scores_and_totals():
    output = engine.solve("ranking", GRADEBOOK, weights=[40, 60], **CATEGORY_OPTIONS)
    assert (output["categories"], output["weights"], output["scale"]) == (["Work", "Exam"], ["2/5", "3/5"], "percent")
    assert [(student["name"], student["scores"], student["total"]) for student in output["students"]] == [
        ("Ana", ["80", "70"], "74"),
        ("Bo", ["205/2", "205/2"], "205/2"),
        ("Di", ["170/3", "90"], "230/3"),
    ]
    assert "1 student is unranked, with no score that counts: “Cy”." in output["notes"]


def test_metadata_columns_stay_aligned_when_a_student_is_unranked():
    text = "Name,ID,A,B\nAna,s1,1,2\nCy,s2,EX,EX\nBo,s3,4,3\n"
    output = engine.solve("ranking", text, categories="X,Y", carry="ID")
    assert [(student["name"], student["carried"]["ID"]) for student in output["students"]] == [
        ("Ana", "s1"),
        ("Bo", "s3"),
    ]


@pytest.mark.parametrize(("order", "names"), [("rank", ["Bo", "Ana", "Di"]), ("table", ["Ana", "Cy", "Bo", "Di"])])
def test_the_order_setting_sorts_exported_rows(order, names):
    result = solve_table(WEIGHTS, import_gradebook(order=order, **CATEGORY_OPTIONS), RANKING_QUESTION)
    header, *lines = b"".join(export_results(result, "csv")).decode().splitlines()
    assert [line.split(",")[1] for line in lines] == names
    assert "Work score,Exam score" in header
    assert result.explainer.headline.startswith("Bo ")


@pytest.mark.parametrize(
    ("missing", "expected"),
    [("zero", {"Ana": 4, "Bo": 1, "Cy": 6}), ("drop", {"Ana": 4, "Cy": 6}), ("own", {"Ana": 4, "Bo": 2, "Cy": 6})],
)
def test_excused_work_is_uncounted_with_and_without_categories(missing, expected):
    original = import_gradebook("Name,Quiz,Test\nAna,4,EX\nBo,,2\nCy,5,7\n", missing=missing)
    reopened = import_table(WEIGHTS, Source(export_document(WEIGHTS, RANKING_QUESTION, original, None))).require_table()
    for table in original, reopened:
        assert get_cell_texts(table)[0] == ["4", "EX"]
        assert compute_totals(table) == expected
        assert compute_totals(table.with_settings({"categories": ("Work", "work")})) == expected


def test_excused_work_needs_no_choice_for_missing_scores():
    table = import_gradebook("Name,Quiz,Test\nAna,4,EX\nCy,5,7\n")
    assert compute_totals(table) == {"Ana": 4, "Cy": 6}
    assert not MISSING_SCORES_SETTING.is_in_toolbar(table)
    assert not MISSING_SCORES_SETTING.is_in_toolbar(make_table([[1, "8O"]]))
    assert MISSING_SCORES_SETTING.is_in_toolbar(make_table([[1, None], [2, 3]]))


def test_blank_extra_credit_excludes_no_student():
    assert list(compute_totals(import_gradebook(missing="drop", **CATEGORY_OPTIONS))) == ["Ana", "Bo", "Di"]
    with pytest.raises(InputError, match=r"Di.*H1.*: the score is missing"):
        compute_totals(import_gradebook(GRADEBOOK.replace("Di,10", "Di,"), **CATEGORY_OPTIONS))


@pytest.mark.parametrize("scale", ["", "raw", "percent"])
def test_a_document_keeps_the_scale_that_was_chosen(scale):
    table = make_table([[1, 2], [3, 1]], categories=("A", "A"), out_of=("5", "10"), scale=scale)
    document = export_document(WEIGHTS, RANKING_QUESTION, table, None)
    assert import_table(WEIGHTS, Source(document)).table.settings == table.settings


@pytest.mark.parametrize(
    ("stored_weights", "categories", "expected"),
    [
        (("10", "12.5", "70"), ("A", "A", ""), ("22.5", "70")),
        (("10%", "1/5", "70%"), ("A", "A", "B"), ("30%", "70%")),
        (("A=30", "A=30", "B=70"), ("B", "A", "B"), ("70", "30")),
        (("A=30", "A=30", "B=70"), ("Work", "Work", "B"), ("30", "70")),
        (("A=30", "A=30", "B=70"), ("C", "A", "B"), ("", "30", "70")),
        (("", "A=30", "70"), ("A", "A", ""), ("30", "70")),
        (("A=30", "A=30", "B=70"), ("", "", ""), ("", "", "")),
    ],
)
def test_weights_keep_their_meaning_when_categories_change(stored_weights, categories, expected):
    table = make_table([[1, 2, 3]], weights=stored_weights, categories=categories)
    assert WEIGHTS_SETTING.get_weight_texts(table) == expected


@pytest.mark.parametrize(
    ("options", "message_pattern"),
    [
        ({"categories": "Work,Exam"}, "“Category” has 2 values, but the table has 5 subjects"),
        ({"weights": "1,1,1,1,1"}, "“Weights” has 5 values, but the table has 2 categories"),
        ({"drop_lowest": "Quiz=1"}, "“Drop lowest” names “Quiz”, which is no category"),
        ({"drop_lowest": "Work=-1"}, "“Drop lowest” for “Work” is “-1”"),
        ({"drop_lowest": "1"}, "such as Work=1"),
        ({"drop_lowest": "Work=1,work=2"}, "twice"),
        ({"categories": ""}, "“Drop lowest” needs categories"),
        ({"categories": "Work,Work,Work,More,"}, "“Bonus” is extra credit.*not extra credit"),
        ({"scale": "range"}, "“Bonus” is extra credit.*“Scale”"),
        ({"lower_is_better": "Bonus"}, "“Bonus” is extra credit.*“Lower is better”"),
        ({"order": "name"}, "“Order” is “name”"),
    ],
)
def test_errors_name_the_invalid_setting(options, message_pattern):
    with pytest.raises(SettingError, match=message_pattern):
        engine.solve("ranking", GRADEBOOK, missing="zero", **CATEGORY_OPTIONS | options)


def test_a_common_denominator_over_the_limit_is_rejected():
    rng = random.Random(1)
    maxima = tuple(str(rng.randrange(10**12)) for _ in range(20))
    rows = [[rng.choice([None, 1]) for _ in maxima] + [1] for _ in range(500)]
    table = make_table(rows, categories=("A",) * 21, out_of=(*maxima, "1"), missing_scores="own")
    with pytest.raises(InputError, match=r"limit of 10\^3000"):
        compute_totals(table)


def test_an_explanation_highlights_source_cells_and_uses_custom_nouns():
    table = import_gradebook("Name,A,B,C,D\nCy,EX,EX,EX,EX\nAna,9,1,9,5\nBo,1,9,1,5\n", categories="X,Y,X,Z")
    explainer = solve_table(WEIGHTS, table.with_settings({"rows_are": "bid"})).explainer
    get_highlight = explainer.explain_answer(0).get_highlight
    decisive = [
        (row, column) for row in range(3) for column in range(4) if get_highlight(row, column) is CellHighlight.DECISIVE
    ]
    assert decisive == [(row, column) for row in (1, 2) for column in (0, 1, 2)]
    assert explainer.get_reason(2).endswith("behind another bid in it is ahead in another category.")


def test_maxima_beside_the_scores_prefill_out_of():
    text = "Name,SID,Quiz,Quiz - Max Points,Exam,Exam - Max Points\nAna,s1,4,5.0,61,80\nBo,s2,3,5.0,77,80\n"
    assert import_gradebook(text).settings == {"out_of": ("5", "80"), "default_weights": "points"}


@pytest.mark.parametrize(("infers_metadata", "categories"), [(True, ("Work", "Work", "")), (False, None)])
def test_a_category_row_is_imported_only_with_metadata_inference(infers_metadata, categories):
    source = Source("Name,H1,H2,Exam\nCategory,Work,Work,\nOut of,10,20,100\nAna,8,9,70\nBo,5,19,42\nDi,10,3,90\n")
    source.infers_metadata = infers_metadata
    assert import_table(WEIGHTS, source).require_table().settings.get("categories") == categories


@pytest.mark.parametrize("infers_metadata", [False, True])
@pytest.mark.parametrize(
    ("missing", "scores"), [("drop", "10,,95"), ("own", "EX,EX,EX"), ("own", ",,"), ("drop", ",,")]
)
def test_an_unranked_student_keeps_a_row_in_table_order(missing, scores, infers_metadata):
    source = Source(f"Name,H1,H2,Exam\nAna,8,15,70\nBo,{scores}\nCy,9,10,65\n")
    source.infers_metadata = infers_metadata
    table = import_table(WEIGHTS, source, ImportOptions(missing=missing)).require_table()
    result = solve_table(WEIGHTS, table.with_settings({"order": "table"}), RANKING_QUESTION)
    lines = b"".join(export_results(result, "csv")).decode().splitlines()[1:]
    assert [line.split(",")[:2] for line in lines] == [["1", "Ana"], ["", "Bo"], ["2", "Cy"]]
    assert sum("“Bo”" in message for message in result.notes) == 1


@pytest.mark.parametrize(("scores", "expected"), [("EX,5", []), ("EX,", ["1 missing score counted as 0."])])
def test_the_note_counts_only_blanks_as_zero(scores, expected):
    assert engine.solve("ranking", GRADEBOOK_TEMPLATE.format(scores), missing="zero")["notes"] == expected


def test_the_missing_scores_setting_applies_to_the_remaining_blanks():
    options = {"categories": "Work,Work,", "out_of": "10,0,100"}
    saved = export_document(
        WEIGHTS, RANKING_QUESTION, import_gradebook(GRADEBOOK_TEMPLATE.format("5,"), **options), None
    )
    students = engine.solve("ranking", saved, missing="drop", out_of="10,20,100")["students"]
    assert [student["name"] for student in students] == ["Ana", "Cy"]
    assert (
        import_gradebook(GRADEBOOK_TEMPLATE.format("EX,"), missing="zero", **options).settings[
            MISSING_SCORES_SETTING.key
        ]
        == "zero"
    )


@pytest.mark.parametrize(
    ("stored_weights", "categories", "expected", "unused"),
    [
        (("W=6", "W=6", "E=4"), ("E", "E", "W"), ("4", "6"), None),
        (("W=6", "W=6", "E=4"), ("A", "A", "B"), ("6", "4"), None),
        (("W=6", "W=6", "E=4"), ("W", "W", "W"), ("6",), "“E=4”"),
        (("W=6", "W=6", "4"), ("W", "W", "W"), ("6",), "“4”"),
        (("W=6", "W=6", "E=4"), ("", "", ""), ("", "", ""), "“W=6” and “E=4”"),
    ],
)
def test_a_weight_follows_its_category_or_is_named_as_unused(stored_weights, categories, expected, unused):
    table = make_table([[1, 2, 3], [3, 2, 1]], weights=stored_weights, categories=categories)
    assert WEIGHTS_SETTING.get_weight_texts(table) == expected
    notes = [f"The categories have changed, so these weights go unused: {unused}."] if unused else []
    assert solve_table(WEIGHTS, table, RANKING_QUESTION).notes == notes


@pytest.mark.parametrize(
    "options", [{"categories": dict.fromkeys("abc", "A")}, {"weights": {1: 5, 2: 5, 3: 5}}, {"carry": True}]
)
def test_a_keyword_of_the_wrong_type_is_rejected(options):
    with pytest.raises(InputError, match=f"“{min(options)}” takes"):
        engine.solve("ranking", GRADEBOOK_TEMPLATE.format("1,2"), **options)


@pytest.mark.parametrize(("name", "names"), [("Work", ["Work", "Exam"]), ("exam", ["exam", "Exam (by itself)"])])
def test_a_subject_without_a_category_has_a_unique_name(name, names):
    assert (
        engine.solve("ranking", GRADEBOOK_TEMPLATE.format("1,2"), categories=[name, name, None])["categories"] == names
    )


def test_transfer_summary_omits_per_category_settings_for_a_new_column():
    old_table = import_gradebook(
        GRADEBOOK_TEMPLATE.format("1,2"), categories="Work,Work,Exam", weights="6,4", drop_lowest="Work=1"
    )
    new_table = import_gradebook("Name,H1,H2,H3,Exam\nAna,8,15,3,70\nBo,1,2,4,95\n")
    assert (
        transfer_settings(WEIGHTS, old_table, new_table).change_summary
        == "1 subject is new: “H3”, with no “Category” yet."
    )
