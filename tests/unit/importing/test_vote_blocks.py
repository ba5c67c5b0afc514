"""Import of roll calls by their values: the block, its orientation, its codes, and lists of records."""

import random

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from tests.helpers.sample_sheets import format_csv
from tests.helpers.tables import COUNCIL

SURNAMES = ["Ashby", "Brandt", "Cordero", "Dunlop", "Eze", "Farrow"]
FULL_NAMES = [f"{given_name} {surname}" for given_name, surname in zip(["Ida", "Olu"] * 3, SURNAMES, strict=True)]
MOTIONS = [f"V{number}" for number in range(1, 9)]
DATES = [f"2026-03-{day:02}" for day in range(1, 9)]


def generate_votes(words, row_count, column_count):
    generator = random.Random(1)
    return [generator.choices(words, k=column_count) for _ in range(row_count)]


def format_roll_call(votes, names=FULL_NAMES):
    return format_csv(["Name", *MOTIONS], *([name, *row] for name, row in zip(names, votes, strict=True)))


def import_votes(content, **options):
    return import_with_suggestions(COUNCIL, Source(content), ImportOptions(**options))


def apply_first_suggestion(content):
    options = import_votes(content).suggestions[0].options
    return import_table(COUNCIL, Source(content), ImportOptions(**options)).require_table()


def count_values(table, value):
    return table.cells.strip_blank_reasons().to_texts().count(value)


def test_columns_of_mostly_unknown_word_are_votes():
    rows = ["Ada,Yes,Dissent,Dissent", "Bo,Yes,Dissent,Dissent", "Cy,Dissent,Yes,Dissent", "Di,Yes,Dissent,Dissent"]
    content = "\n".join(["Member,M1,M2,M3", *rows])
    result = import_votes(content)
    assert result.require_table().shape == (4, 3)
    assert result.suggestions[0].options == {"yes": "Yes", "no": "Dissent"}


@pytest.mark.parametrize(
    "members",
    [SURNAMES, ["4101", "4107", "518", "77", "4130", "902"], ["林安", "陳平", "黃文", "張明", "李華", "王光"]],
)
def test_members_as_columns_are_suggested_first(members):
    votes = generate_votes(["Yea", "Nay"], 8, 6)
    rows = ([date, 300 + index, *votes[index], 40 + index] for index, date in enumerate(DATES))
    table = apply_first_suggestion(format_csv(["when", "ref", *members, "turnout"], *rows))
    assert (list(table.row_names), table.shape) == (members, (6, 8))


def test_transposition_is_suggested_with_vote_codes():
    rows = ([date, *row] for date, row in zip(DATES, generate_votes([1, 2, 5], 8, 6), strict=True))
    suggestions = import_votes(format_csv(["when", *SURNAMES], *rows)).suggestions
    assert suggestions[0].options == {"transpose": True, "yes": "1", "no": "2"}
    assert suggestions[1].options == {"transpose": True}


@pytest.mark.parametrize("corner", ["", "Name", "Zork"])
@pytest.mark.parametrize("names", [SURNAMES, FULL_NAMES])
def test_ordinary_roll_call_needs_no_confirmation(corner, names):
    rows = ([name, *row] for name, row in zip(names, generate_votes(["Yea", "Nay"], 6, 5), strict=True))
    assert not import_votes(
        format_csv([corner, "Budget", "Parks", "Roads", "Zoning", "Library"], *rows)
    ).needs_confirmation


def test_detached_columns_with_another_vocabulary_are_excluded():
    votes = generate_votes(["Yea", "Nay"], 6, 8)
    rows = ([name, *row, date, "true"] for name, row, date in zip(FULL_NAMES, votes, DATES, strict=False))
    assert import_votes(format_csv(["Name", *MOTIONS, "Seen", "Active"], *rows)).require_table().shape == (6, 8)


@pytest.mark.parametrize(
    ("words", "yes", "no"),
    [
        ([1, 2, 3, 4, 4, 4, 5, 5, 5], "1", "2"),
        ([1, 6, 9, 9, 9, 9], "1", "6"),
        ([1, 1, -1, 0, 0, 0], "1", "-1"),
        (["SI +++", "NO ---", "AUS", "AUS", "AUS"], "SI +++", "NO ---"),
        (["Guilty", "Not Guilty", "Not Guilty"], "Guilty", "Not Guilty"),
    ],
)
def test_conventional_codes_are_suggested_first(words, yes, no):
    assert import_votes(format_roll_call(generate_votes(words, 6, 8))).suggestions[0].options == {"yes": yes, "no": no}


def test_column_in_two_other_words_gets_suggestion():
    votes = [
        [*row, verdict]
        for row, verdict in zip(generate_votes(["Yea", "Nay"], 6, 7), ["Guilty", "Not Guilty"] * 3, strict=True)
    ]
    table = apply_first_suggestion(format_roll_call(votes))
    assert table.cells[:, 7].to_texts() == ["1", "0"] * 3


def test_zero_beside_yes_and_no_words_is_no_vote():
    votes = generate_votes(["Y", "N", "0"], 6, 8)
    result = import_votes(format_roll_call(votes))
    assert result.suggestions[0].options == {"no": "N,0"}
    assert count_values(result.require_table(), "0") == sum(row.count("N") for row in votes)


def test_member_with_initial_n_is_counted():
    names = [*FULL_NAMES[:3], "DORAN Hugh N.", *FULL_NAMES[4:]]
    votes = generate_votes([1, 2], 6, 8)
    votes[3][2] = 3
    assert list(import_votes(format_roll_call(votes, names), yes="1", no="2").require_table().row_names) == names


def test_tallies_are_rejected():
    rows = ([f"Bill {index}", index % 2, 40 + index, index % 3, index % 2] for index in range(8))
    result = import_votes(format_csv(["Title", "Urgent", "Ayes", "Noes", "Abstentions"], *rows))
    assert (result.error.code, result.suggestions) == ("tallies-only", ())


def test_item_key_of_two_fields_is_pivoted():
    records = [
        [meeting, motion, name, "yes" if (index + motion) % 3 else "no"]
        for meeting in (701, 702, 703)
        for motion in (1, 2, 3)
        for index, name in enumerate(SURNAMES)
        if index != motion
    ]
    table = apply_first_suggestion(format_csv(["meeting", "seq", "member", "vote"], *records))
    assert (table.shape, count_values(table, "0")) == ((6, 9), sum(record[3] == "no" for record in records))


def test_records_with_numeric_fields_are_pivoted():
    records = (
        [item, f"C{item}-F", 25_761 + 7 * seat, name, seat + 1, 1960 + seat, "Ja" if (seat + item) % 4 else "Nej"]
        for item in (3, 5)
        for seat, name in enumerate(FULL_NAMES)
    )
    table = apply_first_suggestion(format_csv(["punkt", "ref", "nyckel", "namn", "plats", "fodd", "rost"], *records))
    assert table.shape == (6, 2)
