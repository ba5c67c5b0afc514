"""Detection of the problem that a table belongs to."""

import random

import pytest

from engine.detection import detect_problem, find_better_problems
from engine.importing import ImportOptions, Source, import_table
from engine.importing.paste import parse_pasted_block
from engine.utils.errors import InputError
from tests.helpers.tables import COUNCIL, get_cell_texts, make_table

NAMES = ["Ann Ash", "Bob Birch", "Cy Cedar", "Di Dale", "Ed Elm", "Flo Fir", "Gus Gorse", "Hal Holly"]


def detect_problem_keys(lines):
    return [problem.key for problem in detect_problem(Source("\n".join(lines) + "\n")).problems]


def make_named_rows(headers, make_row):
    """Return CSV lines with a header and one row for each of NAMES, whose values `make_row(rng)` returns."""
    rng = random.Random(1)
    return [f"Name,{headers}", *(",".join(map(str, [name, *make_row(rng)])) for name in NAMES)]


def test_named_scores_and_votes_match_one_problem():
    assert detect_problem_keys(make_named_rows("Maths,Art", lambda rng: rng.sample(range(40, 99), 2))) == ["weights"]
    assert detect_problem_keys(make_named_rows("Park,Road,Pool", lambda rng: rng.choices((0, 1), k=3))) == ["council"]


def test_scores_with_a_missing_value_rank_weights_above_trees():
    assert detect_problem_keys(["Maths,Art,Music", "71,64,90", "55,,62", "83,77,58", "69,91,74"]) == [
        "weights",
        "trees",
    ]


def test_binary_values_followed_by_a_sum_and_a_grade_may_be_scores():
    def make_row(rng):
        task_flags = rng.choices((0, 1), k=8)
        return [*task_flags, sum(task_flags), sum(task_flags) * 1.25]

    assert {"council", "weights"} <= set(
        detect_problem_keys(make_named_rows("a,b,c,d,e,f,g,h,Total,Final grade", make_row))
    )


def test_votes_coded_with_minus_one_match_council():
    assert "council" in detect_problem_keys(
        make_named_rows("Park,Road,Pool,Bus", lambda rng: rng.choices((1, 0, -1), k=4))
    )


def test_point_list_ranks_trees_first():
    rng = random.Random(1)
    assert (
        detect_problem_keys([f"{x}.5\t{y}\t{rng.uniform(0, 900):.2f}" for y in range(30, 36) for x in range(160, 167)])[
            0
        ]
        == "trees"
    )


def test_long_format_votes_match_council():
    rng = random.Random(1)
    records = [
        f"{name};{item};{rng.choice(['Pro', 'Pro', 'Proti'])}" for item in ("Park", "Road", "Pool") for name in NAMES
    ]
    assert detect_problem_keys(["Member;Motion;Vote", *records]) == ["council"]
    assert find_better_problems(COUNCIL, import_table(COUNCIL, Source("\n".join(records)))) == []


@pytest.mark.parametrize("has_names", [None, (False, False)])
def test_pasted_unknown_vote_words_raise_an_error(has_names):
    def parse_block(text):
        return parse_pasted_block(COUNCIL, text, ImportOptions(), has_names, make_table([[0, 0], [0, 0]]), (0, 0))[0]

    with pytest.raises(InputError, match="Which vote means yes"):
        parse_block("Blip\tBlop\nBlip\tBlip\n")
    assert get_cell_texts(parse_block("Pro\tProti\nPro\tPro\n")) == [["1", "0"], ["1", "1"]]
