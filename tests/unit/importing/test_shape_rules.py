"""Import of transposed and long-format tables, and the suggestions that convert them."""

from pathlib import Path

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from engine.importing.sheet import Sheet
from engine.problems.council.vote_parser import VoteClassifier, VoteType
from engine.table.cells import Cells
from engine.utils.progress import ignore_progress
from tests.helpers.sample_sheets import NAMES, SCORES, VOTES, format_csv, format_named_csv
from tests.helpers.tables import COUNCIL, WEIGHTS, get_cell_texts

LAYOUTS_DIRECTORY = Path(__file__).parents[2] / "data" / "layouts"


def import_with_first_suggestion(problem, content):
    import_result = import_with_suggestions(problem, Source(content))
    return import_table(
        problem,
        Source(content),
        ImportOptions(**import_result.suggestions[0].options) if import_result.needs_confirmation else None,
    ).require_table()


@pytest.mark.parametrize(
    ("name", "shape", "first_member", "votes"),
    [
        ("absence-phrase", (7, 3), "Odile Marsh", "10-"),
        ("across-fact-rows", (7, 10), "Odile Marsh", "110-11-011"),
        ("coded-no", (7, 5), "Arland", "-0011"),
        ("long-repeated-key", (6, 5), "Odile Marsh", "01010"),
        ("members-across", (7, 12), "Odile Marsh", "1101----"),
    ],
)
def test_first_suggestion_imports_roll_call(name, shape, first_member, votes):
    table = import_with_first_suggestion(COUNCIL, (LAYOUTS_DIRECTORY / f"votes-{name}.csv").read_bytes())
    assert (table.shape, table.row_names[0]) == (shape, first_member)
    assert "".join(text or "-" for text in table.cells.strip_blank_reasons()[0].to_texts()).startswith(votes)


@pytest.mark.parametrize("headers", [["Student", "Subject", "Score"], ["Zork", "Blip", "Quux"]])
def test_duplicate_titles_are_distinguished_by_record_order(headers):
    titles = ["Quiz", "Essay", "Quiz"]
    records = ([name, *pair] for name, row in zip(NAMES, SCORES, strict=True) for pair in zip(titles, row, strict=True))
    table = import_with_first_suggestion(WEIGHTS, format_csv(headers, *records))
    assert (list(table.column_names), get_cell_texts(table)) == (titles, [list(map(str, row)) for row in SCORES])


def test_non_uniform_duplicate_keys_cause_warning_or_error():
    records = [[name, bill, "Yes"] for bill in ("Parks", "Roads", "Roads") for name in NAMES]
    result_with_missing_record = import_table(
        COUNCIL, Source(format_csv("PQR", *records[:-1])), ImportOptions(long="1,2,3")
    )
    assert (result_with_missing_record.table.shape, result_with_missing_record.needs_confirmation) == ((6, 3), True)
    result_with_duplicate_record = import_table(
        COUNCIL, Source(format_csv("PQR", *records[:13])), ImportOptions(long="1,2,3")
    )
    assert "has two votes for “Roads”: in row 8 and row 14" in str(result_with_duplicate_record.error)


def test_duplicate_names_in_two_name_columns_are_not_long_format():
    names = [(first, last) for first in ("Ana", "Bo", "Cy") for last in ("Quill", "Renn", "Voss", "Renn")]
    rows = ([*name, 40 + index * 17 % 53] for index, name in enumerate(names))
    assert import_table(
        WEIGHTS, Source(format_csv(["First name", "Last name", "Maths"], *rows))
    ).require_table().shape == (
        12,
        1,
    )


def test_long_format_suggestions_omit_single_column_result():
    records = ([name, f"Bill {bill}", ("Yes", "No")[bill % 2]] for bill in range(40) for name in NAMES)
    suggestions = import_with_suggestions(COUNCIL, Source(format_csv(["Member", "Bill", "Vote"], *records))).suggestions
    assert [suggestion.result_summary for suggestion in suggestions] == [
        "6 members and 40 ordinances",
        "40 members and 6 ordinances",
    ]


def test_unknown_phrase_with_vote_prefix_can_import_as_blank():
    rows = [[("No", "Aye")[vote] for vote in row] for row in VOTES]
    rows[0][1] = "No ballot returned"
    assert get_cell_texts(import_with_first_suggestion(COUNCIL, format_named_csv("ABCD", rows)))[:2] == [
        ["1", "", "1", "1"],
        list("0110"),
    ]


def test_vote_code_parses_identically_from_text_and_number():
    cells = Cells.from_items([(1, 0), "1", (9, 0), "9"]).reshape(1, 4)
    diagnostics = []
    assert COUNCIL.schema.cell_parser.parse_cells(
        cells, Sheet(cells), ImportOptions(yes="1"), diagnostics, ignore_progress
    ).to_texts() == [
        "1",
        "1",
        "code 9",
        "code 9",
    ]
    assert "“9” (2)" in diagnostics[0].text


def test_classifier_distinguishes_abstention_from_absence():
    vote_types = map(
        VoteClassifier(ImportOptions()).classify_vote,
        ["Abstain", "Enthaltung", "No vote cast", "Abwesend", "Recused", "yse"],
    )
    assert list(vote_types) == [*[VoteType.ABSTAINED] * 2, *[VoteType.ABSENT] * 2, VoteType.UNKNOWN, VoteType.INVALID]
