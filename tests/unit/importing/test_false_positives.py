"""Real data that resembles non-data must not be misclassified."""

import random

from engine.importing import Source, import_table, import_with_suggestions
from tests.helpers.tables import COUNCIL, WEIGHTS

NAMES = [
    f"{given_name} {family_name}"
    for given_name in ("Ann", "Bob", "Cy", "Di")
    for family_name in ("Ash", "Birch", "Cedar", "Dale")
]


def make_source(rows):
    return Source("".join(",".join(map(str, row)) + "\n" for row in rows))


def get_import_warnings(rows):
    return [
        diagnostic.text
        for diagnostic in import_table(WEIGHTS, make_source(rows)).diagnostics
        if diagnostic.needs_confirmation
    ]


def test_binary_score_columns_are_not_reported_as_derived():
    rng = random.Random(2)
    names = [f"{name}{suffix}" for name in NAMES for suffix in ("", "ley", "ton", "wood")]
    rows = [[name, rng.randrange(20, 99), index % 2, index // 2 % 2] for index, name in enumerate(names)]
    assert get_import_warnings([["Name", "Exam", "Essay", "Talk"], *rows]) == []


def test_constant_full_scores_are_not_reported_as_class_numbers():
    rows = zip(NAMES, [10] * 4, (18, 24, 21, 23), (25, 30, 28, 22), strict=False)
    assert get_import_warnings([["Name", "Pretest", "Essay", "Exam"], *rows]) == []


def test_transposition_is_detected_with_repeated_department_labels():
    rng = random.Random(1)
    members = ["Ann Ash", "Bob Birch", "Cy Cedar", "Di Dale", "Ed Elm", "Flo Fir"]
    rows = [[("Public Works", "City Attorney")[index % 2], *rng.choices(("YES", "NO"), k=6)] for index in range(12)]
    suggestions = import_with_suggestions(COUNCIL, make_source([["Body name", *members], *rows])).suggestions
    assert suggestions[0].result_summary == "6 members and 12 ordinances"


def test_column_metadata_row_does_not_determine_yes_value():
    rng = random.Random(1)
    rows = [[name, *rng.choices((1, 1, 0, -1), k=8)] for name in NAMES]
    import_result = import_table(COUNCIL, make_source([["Name", *"abcdefgh"], ["Our view", *"YNYNYNYN"], *rows]))
    assert import_result.error.suggested_actions[0].options["yes"] == "1"
