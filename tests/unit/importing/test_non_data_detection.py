"""Detection of non-data rows and columns without known keywords, and of data that resembles them."""

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from tests.helpers.sample_sheets import NAMES, SCORES, VOTES, format_csv, format_named_csv
from tests.helpers.tables import COUNCIL, TREES, WEIGHTS, get_cell_texts

HEIGHTS = [[3, 1, 4, 1], [5, 9, 2, 6], [2, 3, 5, 8], [9, 7, 1, 3]]


@pytest.mark.parametrize("size", [3, 4, 9])
def test_latin_square_with_sorted_first_row_needs_no_confirmation(size):
    import_result = import_table(
        TREES,
        Source(
            format_csv(
                *([(row_index + column_index) % size + 1 for column_index in range(size)] for row_index in range(size))
            )
        ),
    )
    assert import_result.table.shape == (size, size)
    assert not any(diagnostic.needs_confirmation for diagnostic in import_result.diagnostics)


def encode_one_hot(choice):
    return [int(choice % 3 == index) for index in range(3)]


@pytest.mark.parametrize(
    ("problem", "text", "shape"),
    [
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork", 48, 48, 48]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork", 93, 94, 90], ["Blip", 60, 60, 60]), (6, 3)),
        (WEIGHTS, format_named_csv("ABCD", [[*row, sum(row)] for row in SCORES], ["Zork", 41, 47, 33, ""]), (6, 3)),
        (WEIGHTS, format_named_csv("ABCD", [[*row, row[2] / 4] for row in SCORES]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", [[9, 4, 2], [3, 5, 4], [8, 8, 1], [6, 7, 2], [2, 4, 5], [7, 3, 3]]), (6, 2)),
        (
            WEIGHTS,
            format_csv(
                "PQR",
                *(
                    [101 + index, 11 + item_index, SCORES[index][item_index]]
                    for index in range(6)
                    for item_index in range(3)
                ),
            ),
            (6, 3),
        ),
        (WEIGHTS, format_named_csv("PQ", [["AB", "B"], ["S", "BC"], ["A", "C"]] * 2), (6, 2)),
        (
            WEIGHTS,
            format_named_csv(
                "ABCD", [[*row, SCORES[index - 2][0]] for index, row in enumerate(SCORES)], ["Zork Blip", *[100] * 4]
            ),
            (6, 4),
        ),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork blip", 96, 108, 112]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork", 2, 1, 3]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork", 100, 100, 100], ["Blip", 47, 52, 61]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork", 93, 94, 90], ["Blip", 51, 42, 47]), (6, 3)),
        (WEIGHTS, format_named_csv("ABCD", [[9, *row] for row in SCORES]), (6, 3)),
        (WEIGHTS, "Q,A,B,C,D\nAna,62,3,64,2\nBo,87,1,69,1\nCy,56,4,59,4\nDi,64,2,61,3\n", (4, 2)),
        (
            WEIGHTS,
            format_named_csv("ABC", SCORES, ["Gus Hale", 60, 61, 77]).replace("Di", "Zork,74.7,65.3,70\nDi")
            + "Blip,70.8,66.8,71.5",
            (7, 3),
        ),
        (COUNCIL, format_csv("ABC", *map(encode_one_hot, range(5))), (5, 1)),
        (
            WEIGHTS,
            format_csv(
                "PQRST", *([*row, round(0.2 * row[0] + 0.3 * row[1] + 0.5 * row[2], 1), ""] for row in SCORES[:4])
            ),
            (4, 3),
        ),
        (
            WEIGHTS,
            format_csv("PQRS", *([*row, round((row[0] + 2 * row[1] + 4 * row[2]) / 7, 1)] for row in SCORES[:4])),
            (4, 3),
        ),
        (WEIGHTS, format_csv("PQRS", *([*row, round(100 * sum(row) / 285, 1)] for row in SCORES[:4])), (4, 3)),
        (
            WEIGHTS,
            format_named_csv(["A", "B", "C", "Total", "D"], [[*row, sum(row), 1 + sum(row) // 210] for row in SCORES]),
            (6, 3),
        ),
        (WEIGHTS, format_named_csv("PQ", [["a", "b"], ["c", "U"], ["FX", "a"]] * 2), (6, 2)),
        (
            WEIGHTS,
            format_csv(
                ["", *NAMES], *([word, *row] for word, *row in zip(["Zork", "Blip", "Quux"], *SCORES, strict=True))
            ),
            (6, 3),
        ),
        (COUNCIL, format_csv(["", *"PQRS"], *([f"{index}/2024", *VOTES[index]] for index in range(6))), (4, 6)),
        (TREES, "4\n3141\n5926\n2358\n9713\n", (4, 4)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Zork", 57, 60, 54]), (6, 3)),
        (COUNCIL, format_named_csv("ABCD", VOTES, ["Zork", 4, 3, 5, 2], ["Blip", 1, 1, 0, 2]), (6, 4)),
        (COUNCIL, "3 4\n1011\n0110\n1110\n", (3, 4)),
        (TREES, "3 4\n3141\n5926\n2358\n", (3, 4)),
        (COUNCIL, format_named_csv("ABCDE", [[*row, sum(row)] for row in VOTES]), (6, 4)),
        (COUNCIL, format_named_csv("ABCDE", [[*row, sum(row) / 4] for row in VOTES]), (6, 4)),
        (COUNCIL, format_named_csv("ABCD", VOTES, ["Zork", 4, 3, 4, 3]), (6, 4)),
        (COUNCIL, format_named_csv("ABCD", VOTES, ["Zork", *["Blip"] * 4]), (6, 4)),
        (
            COUNCIL,
            format_csv("ABCDEF", *(encode_one_hot(index) + encode_one_hot(index // 2) for index in range(9))),
            (9, 2),
        ),
        (
            COUNCIL,
            format_csv(
                ["", "Quill", "Renn", "Voss", "Wick"], *([f"Vote {index}", *VOTES[index]] for index in range(6))
            ),
            (4, 6),
        ),
        (TREES, format_csv(["Zork", 1, 2, 3, 4], *([index + 1, *row] for index, row in enumerate(HEIGHTS))), (4, 4)),
        (TREES, "3141\n5926\n2358\n", (3, 4)),
        (TREES, format_csv("ZABCD", *([100 + 20 * index, *row] for index, row in enumerate(HEIGHTS))), (4, 4)),
        (
            TREES,
            format_csv(
                ["Row \\ Column", *"1234", "Zork"], *([index, *row, sum(row)] for index, row in enumerate(HEIGHTS))
            ),
            (4, 4),
        ),
    ],
)
def test_first_suggestion_imports_expected_shape(problem, text, shape):
    suggestion = import_with_suggestions(problem, Source(text)).suggestions[0]
    assert import_table(problem, Source(text), ImportOptions(**suggestion.options)).require_table().shape == shape


@pytest.mark.parametrize(
    ("problem", "text", "shape"),
    [
        (COUNCIL, "Yes,No,Yes\nNo,No,Yes\nNo,Yes,No\n", (3, 3)),
        (COUNCIL, "Ada Quill,No,Yes\nBo Renn,No,No\nCy Tolley,Yes,No\n", (3, 2)),
        (COUNCIL, "Motion 1,Motion 2\nYes,No\nYes,No\nNo,No\n", (3, 2)),
        (WEIGHTS, format_named_csv("ABC", [[5, 5, 5], [4, 5, 3], [3, 3, 4], [3, 2, 4], [2, 4, 2], [1, 3, 2]]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", [[100, 100, 100], *SCORES[1:]]), (6, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Tally Brown", 61, 77, 58]), (7, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Max Power", 75, 65, 58]), (7, 3)),
        (WEIGHTS, format_named_csv("ABC", SCORES, ["Pass mark", 48, 48, 48]), (6, 3)),
        (WEIGHTS, format_csv("PQABC", *([index + 1, NAMES[index], *SCORES[index]] for index in range(6))), (6, 3)),
        (WEIGHTS, 'Q;A;B\n"Ana;7,5;8"\nBo;6;9\n"Cy;4;5,5"\nDi;8;3\n', (4, 2)),
        (WEIGHTS, "Q,A,A [P],A [F],B,B [P],B [F]\nAna,41,2 / 3,,7,1 / 2,\nBo,14,0 / 3,,9,2 / 2,\n", (2, 2)),
        (WEIGHTS, "Q,Z [P: bis 30 N] |1,A [P: 10 N] |2,B [P: 20 N] |3\nAna,4,5,9\nBo,7,8,13\n", (2, 2)),
        (COUNCIL, format_named_csv("ABCD", VOTES, ["Ivo Peso", 1, 0, 0, 1]), (7, 4)),
        (WEIGHTS, "Name,A,B\nAda Q.,2,4\nBo R.,4,1\nMia N.,3,3\nDi M.,1,5\nEd V.,5,2\n", (5, 2)),
        (COUNCIL, "Member,Motion 1,Motion 2,Motion 3\nWick,1,1,0\nWick,0,0,1\nOake,0,1,0\nOake,1,0,1\n", (4, 3)),
        (WEIGHTS, 'Name,"Zork/10,00","F 1 /5,00","F 2 /3,00"\nAna,7.5,4,2\nBo,5,1,3\n', (2, 2)),
        (TREES, "[[1,2],[3,4]]", (2, 2)),
        (TREES, "[[1 2]\n [3 4]]", (2, 2)),
        (
            WEIGHTS,
            format_named_csv(
                ["A", "B", "C", "Total", "Total capped"], [[*row, sum(row), min(215, sum(row))] for row in SCORES]
            ),
            (6, 3),
        ),
        (
            WEIGHTS,
            format_named_csv(
                [f"Test: {index} ({unit})" for index in "AB" for unit in ("Punkte", "Prozent")],
                [[a, a / 2, b, b / 2] for a, b, _ in SCORES],
            ),
            (6, 2),
        ),
    ],
)
def test_unambiguous_input_needs_no_confirmation(problem, text, shape):
    import_result = import_table(problem, Source(text))
    assert (import_result.require_table().shape, import_result.needs_confirmation) == (shape, False)


def test_suggestion_restores_surname_that_matches_weight_keyword():
    source = Source(format_named_csv("ABCD", VOTES, ["Peso", 1, 0, 0, 1]))
    assert import_table(
        COUNCIL, source, ImportOptions(**import_with_suggestions(COUNCIL, source).suggestions[0].options)
    ).require_table().shape == (
        7,
        4,
    )


def test_numbered_points_pivot_to_grid_with_north_first():
    points = [[x, 3 - y, height] for y, row in enumerate(HEIGHTS) for x, height in enumerate(row)][::-1]
    source = Source(format_csv("PQRS", *([index + 1, *point] for index, point in enumerate(points))))
    options = ImportOptions(**import_with_suggestions(TREES, source).suggestions[0].options)
    assert get_cell_texts(import_table(TREES, source, options).require_table()) == [
        list(map(str, row)) for row in HEIGHTS
    ]


@pytest.mark.parametrize("footer", [[4, 3, 5, 2], [4, 3, 4, 3]])
def test_suggestion_to_exclude_footer_does_not_set_yes_value(footer):
    source = Source(
        format_named_csv("ABCD", [[("bik", "kuz")[vote] for vote in row] for row in VOTES], ["Zork", *footer])
    )
    assert import_with_suggestions(COUNCIL, source).suggestions[0].options == {"rows": "2-7"}
    assert get_cell_texts(
        import_table(COUNCIL, source, ImportOptions(rows="2-7", yes="kuz", no="bik")).require_table()
    )[0] == list("1011")


def test_long_format_with_unknown_words_imports_after_two_suggestions():
    records = (
        [f"Gip {item_index}", NAMES[index], ("bik", "kuz")[VOTES[index][item_index]]]
        for item_index in range(4)
        for index in range(6)
    )
    source = Source(format_csv("PQR", *records))
    with_codes, without_codes, *_ = import_with_suggestions(COUNCIL, source).suggestions
    options = ImportOptions(**without_codes.options)
    options = options.with_changes(import_with_suggestions(COUNCIL, source, options).suggestions[0].options)
    assert options.to_dict() == with_codes.options
    assert [
        [int(text == "1") for text in row]
        for row in get_cell_texts(import_table(COUNCIL, source, options).require_table())
    ] == VOTES


@pytest.mark.parametrize("code", ["#¡DIV/0!", "#¿NOMBRE?", "#ДЕЛ/0!"])
def test_localized_spreadsheet_error_code_is_invalid(code):
    assert code in str(
        import_table(COUNCIL, Source(format_named_csv("ABCD", VOTES, ["Gus Hale", 1, code, 0, 1]))).error
    )


@pytest.mark.parametrize(("mark", "yes"), [("1", ""), ("x", "x")])
def test_vote_words_are_headers_with_unknown_corner_header(mark, yes):
    rows = ([name, *(mark * marked for marked in encode_one_hot(index))] for index, name in enumerate(NAMES))
    table = import_table(
        COUNCIL, Source(format_csv(["Zork", "Yes", "No", "Abstain"], *rows)), ImportOptions(yes=yes)
    ).require_table()
    assert [row == ["1"] for row in get_cell_texts(table)] == [True, False, False] * 2
