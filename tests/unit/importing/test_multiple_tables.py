"""Import of sheets with several tables, and classification of their edge rows."""

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from engine.table.data import ROWS
from tests.helpers.tables import COUNCIL, WEIGHTS, get_cell_texts

FIRST_TABLE = ["Name,A,B,C", "Ana,41,37,22", "Bo,28,45,19", "Cy,35,30,27", "Di,47,26,16", "Ed,33,42,24"]
SCORES = [line.split(",")[1:] for line in FIRST_TABLE[1:]]


def make_source(*lines):
    return Source("".join(f"{line}\n" for line in lines))


def append_table_to_right(*lines):
    left = [*FIRST_TABLE, *[",,,"] * len(lines)]
    return [
        f"{left[index]},,{lines[index] if index < len(lines) else ','}"
        for index in range(max(len(FIRST_TABLE), len(lines)))
    ]


def format_markdown(*lines):
    first, *rows = (f"| {line.replace(',', ' | ')} |" for line in lines)
    return ["", first, "|---" * (lines[0].count(",") + 1) + "|", *rows, ""]


@pytest.mark.parametrize(
    ("lines", "other_table"),
    [
        ([*FIRST_TABLE, "", "Resits", "Name,P,Q", "Flo,1,7", "Gus,4,2"], [["1", "7"], ["4", "2"]]),
        ([*FIRST_TABLE, "Step 2", FIRST_TABLE[0], "Ana,4,3,2", "Bo,2,4,1"], [["4", "3", "2"], ["2", "4", "1"]]),
        (append_table_to_right("Band,From", "Gold,85", "Silver,70"), [["85"], ["70"]]),
        (
            append_table_to_right("P,Q", *(f"{90 - 9 * index},{index + 1}" for index in range(6))),
            [[f"{90 - 9 * index}", f"{index + 1}"] for index in range(6)],
        ),
        (
            ["# Marks", *format_markdown(*FIRST_TABLE), "More, later.", *format_markdown("Name,P,Q", "Flo,1,7")],
            [["1", "7"]],
        ),
    ],
)
def test_first_table_is_imported_and_second_is_suggested(lines, other_table):
    source = make_source(*lines)
    import_result = import_with_suggestions(WEIGHTS, source)
    assert get_cell_texts(import_result.require_table()) == SCORES
    assert (
        get_cell_texts(
            import_table(WEIGHTS, source, ImportOptions(**import_result.suggestions[0].options)).require_table()
        )
        == other_table
    )


@pytest.mark.parametrize(
    ("lines", "shape"),
    [
        ([*FIRST_TABLE[:3], "", *FIRST_TABLE[3:]], (5, 3)),
        ([*FIRST_TABLE[:3], "", "Class B", FIRST_TABLE[0], *FIRST_TABLE[3:]], (5, 3)),
        (append_table_to_right("P,Q", "3,9", "8,2", "4,4", "9,6", "1,7"), (5, 5)),
        (["Course,Maths", "Year,2024", "", *FIRST_TABLE], (5, 3)),
        (["We meet each week, and all are welcome."] * 200 + format_markdown(*FIRST_TABLE) + ["## Licence"], (5, 3)),
        (
            [
                *format_markdown(*FIRST_TABLE),
                *format_markdown("Code,Meaning", "A,Reading"),
                *format_markdown("Name,P,Q", "Flo,1,7"),
            ],
            (5, 3),
        ),
        ([*format_markdown(*FIRST_TABLE), *format_markdown("Code,Meaning", "A,Reading", "B,Sums")], (5, 3)),
    ],
)
def test_groups_metadata_and_prose_do_not_split_table(lines, shape):
    assert import_table(WEIGHTS, make_source(*lines)).require_table().shape == shape


def test_layout_of_later_table_uses_sheet_indices():
    layout = import_table(WEIGHTS, make_source("Name,P,Q", "Flo,1,7", "", *FIRST_TABLE, "Total,184,180,108")).layout
    assert (layout.sheet.cells.shape, layout.header_row, layout.rows.tolist()) == ((10, 4), 3, [4, 5, 6, 7, 8])
    assert [exclusion.indices for exclusion in layout.exclusions if exclusion.axis == ROWS] == [[9]]


def test_selected_rows_may_span_tables():
    source = make_source(*FIRST_TABLE, "", "Name,P,Q,R", "Flo,1,7,3")
    assert import_table(WEIGHTS, source, ImportOptions(rows="2-6,9")).require_table().shape == (6, 3)


def test_votes_are_found_below_legend_that_repeats_their_headers():
    legend = format_markdown("Code,Question", "Q1,Buy clocks", "Q2,Move to Friday", "Q3,Raise dues")
    votes = format_markdown("Player,Q1,Q2,Q3", "Ana,up,down,up", "Bo,down,down,up", "Cy,up,up,down")
    table = import_table(COUNCIL, make_source(*legend, *votes), ImportOptions(yes="up", no="down")).require_table()
    assert get_cell_texts(table) == [list("101"), list("001"), list("110")]


@pytest.mark.parametrize("last", [["Tally,36,39,21"], ["Flo,0,0,10", "Gus,0,0,0", "Hal,0,0,0"]])
def test_trailing_student_rows_are_retained(last):
    import_result = import_table(WEIGHTS, make_source(*FIRST_TABLE, *last))
    assert (import_result.require_table().shape, import_result.needs_confirmation) == ((5 + len(last), 3), False)


def test_platform_test_student_is_excluded():
    assert (
        get_cell_texts(import_table(WEIGHTS, make_source(*FIRST_TABLE, '"Student, Test",18,9,46')).require_table())
        == SCORES
    )


def test_maxima_below_blank_row_get_exclusion_suggestion_with_unknown_caption():
    assert import_with_suggestions(WEIGHTS, make_source(*FIRST_TABLE, "", "Zork,48,48,48")).suggestions[0].options == {
        "rows": "2-6"
    }


@pytest.mark.parametrize("caption", ["Type", "Zork", ""])
def test_direction_row_sets_lower_is_better(caption):
    table = import_table(
        WEIGHTS, make_source(FIRST_TABLE[0], f"{caption},min,max,Cost", *FIRST_TABLE[1:])
    ).require_table()
    assert (get_cell_texts(table), table.settings["lower_is_better"]) == (SCORES, ("yes", "", "yes"))


@pytest.mark.filterwarnings("error")
def test_a_subject_that_only_the_last_row_has_raises_no_numpy_warning():
    source = make_source("Name,A,B", "Ana,,", "Bo,,", "Cy,,", "Di,,", "Ed,,", "Zork,0.5,0.5")
    assert import_table(WEIGHTS, source, ImportOptions(rows="2-7")).layout.cell_count == 12
