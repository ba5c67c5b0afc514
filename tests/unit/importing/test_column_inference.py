"""Import of gradebook columns that are computed from others or contain one kind of value."""

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from tests.helpers.tables import TREES, WEIGHTS, get_cell_texts

NAMES = ["Abel", "Bree", "Cato", "Dara", "Emil", "Faye", "Gus", "Hana"]
SCORES = [[9, 17, 88], [7, 20, 71], [10, 12, 95], [6, 15, 43], [8, 18, 64], [5, 14, 79], [3, 11, 52], [4, 19, 37]]


def make_source_with_columns(headers, compute_cells):
    rows = [[name, *scores, *compute_cells(*scores)] for name, scores in zip(NAMES, SCORES, strict=True)]
    return Source("\n".join([f"Name,Knots,Aid,Maps,{headers}", *(",".join(map(str, row)) for row in rows)]))


def import_with_first_suggestion(source):
    return import_table(
        WEIGHTS, source, ImportOptions(**import_with_suggestions(WEIGHTS, source).suggestions[0].options)
    ).require_table()


@pytest.mark.parametrize(
    ("headers", "compute_cells"),
    [
        ("Knots,Aid", lambda a, b, c: [f"{10 * a}%", f"{5 * b}%"]),
        ("Xy", lambda a, b, c: [round(1 + 0.06 * c, 2)]),
        ("Xy", lambda a, b, c: [min(c, 75)]),
        ("Xy", lambda a, b, c: [f"{b - c:+}"]),
    ],
)
def test_first_suggestion_excludes_later_of_two_dependent_columns(headers, compute_cells):
    assert get_cell_texts(import_with_first_suggestion(make_source_with_columns(headers, compute_cells))) == [
        list(map(str, row)) for row in SCORES
    ]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["2:11.4", "2:06.0", "58.3"], ["131.4", "126", "58.3"]),
        (["1:02:03", "59:10", "0:45:00"], ["3723", "3550", "2700"]),
        (["$250", "-$4.50", "$1,310"], ["250", "-4.5", "1310"]),
        (["2,5 €", "4 €", "3,75 €"], ["2.5", "4", "3.75"]),
        (["16 pts", "64 pts", "8 pts"], ["16", "64", "8"]),
    ],
)
def test_durations_and_values_with_common_unit_parse_as_numbers(cells, numbers):
    lines = [f"{name}\t{scores[0]}\t{cell}" for name, scores, cell in zip(NAMES, SCORES, cells, strict=False)]
    import_result = import_table(WEIGHTS, Source("\n".join(["Name\tJump\t800 m", *lines])))
    assert ([row[1] for row in get_cell_texts(import_result.require_table())], import_result.needs_confirmation) == (
        numbers,
        False,
    )
    assert import_result.table.column_names == ("Jump", "800 m")


def test_cell_with_different_unit_is_invalid():
    assert "“1 TB”" in str(import_table(WEIGHTS, Source("Name,A,B\nAna,7,16 GB\nBo,9,64 GB\nCy,4,1 TB\n")).error)


def test_heights_may_share_one_unit():
    assert get_cell_texts(import_table(TREES, Source("12 m,13 m\n9 m,7.5 m\n")).require_table()) == [
        ["12", "13"],
        ["9", "7.5"],
    ]


def test_times_of_day_are_excluded_with_suggestion_to_include_them():
    source = make_source_with_columns("Xy", lambda a, b, c: [f"{b}:{10 + a}"])
    assert import_table(WEIGHTS, source).require_table().shape == (8, 3)
    assert import_with_first_suggestion(source).shape == (8, 4)


def test_column_of_repeated_names_is_name_column():
    lines = [f"{NAMES[index % 3]},{a},{b},{c}" for index, (a, b, c) in enumerate(SCORES)]
    assert import_table(WEIGHTS, Source("\n".join(["Xy,A,B,C", *lines]))).require_table().row_names[:4] == (
        *NAMES[:3],
        "Abel",
    )


def test_suggestion_retains_ids_as_row_names():
    lines = [f"{40213377 + 37 * c},{a},{b},{c},{a + b + c}" for a, b, c in SCORES]
    table = import_with_first_suggestion(Source("\n".join(["Student ID,A,B,C,Xy", *lines])))
    assert (table.shape, table.row_names[0]) == ((8, 3), "40216633")


@pytest.mark.parametrize(("best", "worst"), [("Excellent", "Poor"), ("отлично", "удовл.")])
def test_text_grades_get_suggested_values(best, worst):
    source = Source(f"Name,Maths,Art\nAna,{best},{worst}\nBo,{worst},{best}\nCy,{best},{best}\n")
    first, second = get_cell_texts(import_with_first_suggestion(source))[0]
    assert float(first) > float(second)


def test_unknown_grades_all_get_suggested_value_zero():
    error = import_table(WEIGHTS, Source("Name,Maths,Art\nAna,zork,blip\nBo,blip,zork\nCy,zork,zork\n")).error
    assert error.suggested_actions[0].options == {"grades": "blip=0,zork=0"}


def test_localized_moodle_total_is_excluded_and_manual_item_is_retained():
    text = "Nombre,Tarea:Uno (Real),Tarea:Dos (Real),Oral (Real),Total del curso (Real)\nAna,5,17,8,3\nBo,6,9,2,70\n"
    assert get_cell_texts(import_table(WEIGHTS, Source(text)).require_table()) == [["5", "17", "8"], ["6", "9", "2"]]
