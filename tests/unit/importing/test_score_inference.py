"""Score tables are inferred from their values: keywords need confirmation, and ordinary tables raise no warning."""

import pytest

from engine.importing import Source, import_with_suggestions
from engine.importing.options import ImportOptions
from tests.helpers.tables import WEIGHTS

NAMES = ("Orla Finch", "Piet Maas", "Suvi Aalto", "Tam Reed", "Una Boyd", "Vik Sand", "Wren Hale", "Yara Quill")
ESSAY = (68, 63, 72, 70, 90, 97, 50, 91)
ORAL = (72, 58, 38, 53, 52, 89, 79, 93)
EXAM = (53, 62, 36, 92, 64, 75, 51, 60)
TOTAL = tuple(map(sum, zip(ESSAY, ORAL, EXAM, strict=True)))
SCORES = {"Name": NAMES, "Essay": ESSAY, "Oral": ORAL, "Exam": EXAM}


def format_rows(*columns):
    return "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def format_csv(columns):
    return ",".join(columns) + "\n" + format_rows(*columns.values())


def import_text(text, **options):
    return import_with_suggestions(WEIGHTS, Source(text), ImportOptions(**options))


def get_warnings(result):
    return [diagnostic.text for diagnostic in result.diagnostics if diagnostic.needs_confirmation]


def get_subjects(result):
    return list(result.require_table().get_names(1))


def apply_first_suggestion(text):
    return import_text(text, **import_text(text).suggestions[0].options)


@pytest.mark.parametrize(
    "columns",
    [
        {**SCORES, "Final Project": (60,) * 8},
        {"Name": NAMES, "Essay (Real)": ESSAY, "Oral": ORAL, "Exam (Real)": EXAM},
        {"Name": NAMES, "Price": (1249, 1873, 2415, 3127, 1566, 2981, 1732, 2204), "Oral": ORAL, "Exam": EXAM},
        {"Name": NAMES, "Xyz": (1200, 1899, 2450, 3100, 1560, 2999, 1750, 2200), "Oral": ORAL, "Exam": EXAM},
        {**SCORES, "Interview score": (9, 4, 7, 5, 8, 3, 6, 10), "References": (5, 3, 4, 3, 5, 3, 4, 5)},
        {"Name": NAMES, "Exam": EXAM, "Quiz": (7.5, 8, 6, 9.5, 4, 7, 8.5, 5), "Lab": (9, 6.5, 7, 5, 8, 9.5, 4, 6)},
    ],
    ids=["weak-keyword", "platform-suffix", "price-header", "rounded-prices", "ordered-ratings", "larger-scale"],
)
def test_ordinary_table_is_read_without_warnings(columns):
    result = import_text(format_csv(columns))
    assert get_subjects(result) == list(columns)[1:]
    assert get_warnings(result) == []


def test_keyword_shared_by_all_headers_excludes_no_column():
    copy = tuple(score / 2 for score in ORAL)
    columns = {"Name": NAMES, "Essay score": ESSAY, "Oral score": ORAL, "Exam score": copy}
    assert get_subjects(import_text(format_csv(columns))) == list(columns)[1:]


def test_recurring_keyword_does_not_mark_a_header_row():
    result = import_text(format_csv({"Name": NAMES, "Role": ("Student",) * 8, **SCORES}))
    assert get_subjects(result) == ["Essay", "Oral", "Exam"]


def test_constant_columns_do_not_confirm_a_row_keyword():
    text = "Name,Essay,Essay max,Exam,Exam max\nGood Student,50,55,92,100\nAverage Student,37,55,53,100\n"
    assert import_text(text + "Poor Student,12,55,31,100\n").require_table().shape[0] == 3


def test_total_may_include_attendance_points():
    columns = {"Name": NAMES, "Essay": ESSAY, "Oral": ORAL, "Attendance": EXAM, "Total": TOTAL}
    assert get_subjects(import_text(format_csv(columns))) == ["Essay", "Oral", "Attendance"]


def test_moodle_item_in_three_forms_counts_once():
    columns = {"Name": NAMES}
    for item, points in (("Quiz: One", ESSAY), ("Quiz: Two", ORAL)):
        columns[f"{item} (Real)"] = [score / 10 for score in points]
        columns[f"{item} (Percentage)"] = [f"{score} %" for score in points]
        columns[f"{item} (Letter)"] = "ABCDFABC"
    result = import_text(format_csv({**columns, "Xyz": (1790000000,) * 8}))
    assert get_subjects(result) == ["Quiz: One (Real)", "Quiz: Two (Real)"]
    assert get_warnings(result) == []


def test_single_letter_column_beside_scores_needs_no_grade_scale():
    columns = {"Name": NAMES, "Essay points": ESSAY, "Oral points": ORAL, "Letter": "ABCDFABC"}
    assert get_subjects(import_text(format_csv(columns))) == ["Essay points", "Oral points"]


@pytest.mark.parametrize(
    "values", [(17, 18, 17, 19, 17, 18, 21, 17), (440, 764, 506, 604, 984, 180, 256, 331)], ids=["ages", "codes"]
)
def test_attribute_column_with_unknown_header_is_suggested_for_exclusion(values):
    scores = {name: [score // 10 for score in SCORES[name]] for name in ("Essay", "Oral", "Exam")}
    text = format_csv({"Name": NAMES, "Xyz": values, **scores})
    assert get_subjects(apply_first_suggestion(text)) == list(scores)


def test_group_numbers_in_runs_are_suggested_for_exclusion():
    groups = [group for group in (3, 12, 7, 15) for _ in range(6)]
    scores = {"Essay": [score / 5 for score in ESSAY * 3], "Oral": [score / 5 for score in ORAL + EXAM + ORAL]}
    names = [name + suffix for suffix in ("", "ley", "ton") for name in NAMES]
    assert get_subjects(apply_first_suggestion(format_csv({"Name": names, "Xyz": groups, **scores}))) == list(scores)


def test_fraction_among_percentages_raises_a_warning():
    (warning,) = get_warnings(import_text(format_csv({**SCORES, "Exam": (0.77, *EXAM[1:])})))
    assert "If it means 77%" in warning


def test_rounded_copy_is_detected_without_headers():
    exact = (10.9375, 1.875, 5.625, 2.25, 0.625, 7.75, 6.875, 14.125)
    assert "a rounded copy" in get_warnings(import_text(format_rows(NAMES, ESSAY, exact, map(round, exact))))[0]


def test_column_selection_keeps_the_other_warnings():
    text = format_csv({**SCORES, "Xyz": TOTAL, "Abc": [score / 4 for score in ESSAY]})
    assert import_text(text).error.code == "probably-not-data"
    for selection in ("2-4,6", "2-6"):  # the question about column 5 is answered with "leave out" or "keep"
        (warning,) = get_warnings(import_text(text, columns=selection))
        assert warning.startswith("Column 6")


def test_selecting_the_default_columns_confirms_the_warnings():
    text = format_csv({**SCORES, "Abc": [score / 4 for score in ESSAY]})
    assert get_warnings(import_text(text))
    assert get_warnings(import_text(text, columns="2-5")) == []


def test_three_header_rows_are_merged():
    header = "Name,Bonus,Topics,,,,Total\n,,Sets,,Limits,,\n,,a,b,a,b,\n"
    parts = (3, 1, 0, 2, 5, 4, 1, 2), ESSAY, ORAL, EXAM, ESSAY[::-1]
    result = import_text(header + format_rows(NAMES, *parts, map(sum, zip(*parts, strict=True))))
    assert get_subjects(result) == ["Bonus", "Sets a", "Sets b", "Limits a", "Limits b"]


def test_weight_column_suggests_transposition_without_the_products():
    text = "Xyz,Abc,Tent,,Hut,\nWarmth,0.5,2,1,4,2\nSpace,0.3,3,0.9,5,1.5\nEffort,0.2,5,1,1,0.2\nSum,1,,2.9,,3.7\n"
    table = apply_first_suggestion(text).require_table()
    assert (list(table.get_names(0)), list(table.get_names(1))) == (["Tent", "Hut"], ["Warmth", "Space", "Effort"])
