"""The "By ordinance" question: counts, statuses, explanations, exports and the threshold setting."""

import csv
import io
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.domain.explanation import CellHighlight
from engine.domain.result import solve_table
from engine.export import RESULT_FORMATS, export_results
from engine.importing import Source, import_table
from engine.problems.council import ORDINANCE_QUESTION
from tests.helpers.roll_calls import ROLL_CALL
from tests.helpers.tables import (
    COUNCIL,
    close_votes_strategy,
    detect_certain_problem,
    grid_strategy,
    make_contest_text,
    make_result,
)

VOTES_STRATEGY = close_votes_strategy() | grid_strategy(st.sampled_from([0, 1, None]), rows=(1, 7))


def solve_ordinances(votes, *names, **settings):
    return make_result(COUNCIL, votes, *names, question=ORDINANCE_QUESTION, **settings)


def find_critical_sets_naively(column, required_votes):
    """Return every smallest set of at most two members without whom a passing ordinance fails."""
    for size in (0, 1, 2):
        sets = [
            set(absent)
            for absent in combinations(range(len(column)), size)
            if sum(vote == 1 for member, vote in enumerate(column) if member not in absent) < required_votes
        ]
        if sets:
            return sets if size else []
    return []


@given(VOTES_STRATEGY, st.data())
def test_counts_status_and_witness_match_the_definition(votes, data):
    required_votes = data.draw(st.just(len(votes) // 2) | st.integers(0, len(votes)))
    result = solve_ordinances(votes, votes_needed=str(required_votes))
    answers = result.solution.build_json_fields()["answers"]
    for index, (column, answer) in enumerate(zip(zip(*votes, strict=True), answers, strict=True)):
        yes = column.count(1)
        critical_sets = find_critical_sets_naively(column, required_votes)
        assert [answer[key] for key in ("yes", "no", "other")] == [yes, column.count(0), column.count(None)]
        assert answer["spare"] == yes - required_votes
        status_if_passed = "close" if yes <= required_votes + 1 else "safe"
        assert answer["status"] == ("lost" if yes < required_votes else status_if_passed)
        assert answer["sunk_by"] == (sorted(member + 1 for member in critical_sets[0]) if critical_sets else None)
        get_highlight = result.explainer.explain_answer(index).get_highlight
        assert {row for row in range(len(votes)) if get_highlight(row, index) == CellHighlight.DECISIVE} == set().union(
            *critical_sets
        )


def test_textual_no_is_not_counted_as_absent():
    answers = engine.solve("ordinances", ROLL_CALL)["answers"]
    assert [(answer["name"], answer["yes"], answer["no"], answer["other"], answer["status"]) for answer in answers] == [
        ("20", 3, 1, 1, "close"),
        ("39", 2, 2, 1, "lost"),
        ("Pool", 5, 0, 0, "safe"),
        ("Trams", 1, 2, 2, "lost"),
    ]


NUMERIC_CODES_CSV = "Member,Parks,Buses\nAna,1,6\nBo,6,6\nCy,9,1\nDai,0,1\n"


@pytest.mark.parametrize(
    ("options", "counts", "expected_note"),
    [
        ({"yes": 1}, [(1, 1, 2), (2, 0, 2)], "nor no: “6” (3) and “9” (1). Counted as no: “0” (1)."),
        ({"yes": 1, "no": 6}, [(1, 1, 2), (2, 2, 0)], "nor no: “0” (1) and “9” (1). Counted as no: “6” (3)."),
        ({"yes": [0, 1]}, [(2, 0, 2), (2, 0, 2)], "Counted as no: none."),
    ],
)
def test_note_lists_the_codes_counted_as_no_and_as_other(options, counts, expected_note):
    output = engine.solve("ordinances", NUMERIC_CODES_CSV, votes_needed="contest", **options)
    assert [(answer["yes"], answer["no"], answer["other"]) for answer in output["answers"]] == counts
    assert expected_note in " ".join(output["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"no": 6}, "count as yes, too"),
        ({"yes": 1, "no": 1}, "both"),
        ({"yes": 1, "no": 7}, "No vote is “7”"),
    ],
)
def test_invalid_no_codes_are_rejected(options, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.solve("ordinances", NUMERIC_CODES_CSV, **options)


def test_votes_with_a_rare_third_code_are_detected():
    rows = "".join(
        f"Seat {chr(65 + index)},{index % 2},{index // 6},{0.5 if index == 3 else 1}\n" for index in range(12)
    )
    assert detect_certain_problem(Source(f"name,Parks,Buses,Pool\n{rows}")) is COUNCIL


def test_sentences_quote_ordinances_and_name_supporters():
    votes = [[1, 1, 0], [1, 0, None], [1, None, 0], [0, 1, 1], [None, 0, None]]
    explainer = solve_ordinances(
        votes, ["Quill, Ana", "Bo", "Cy", "Dai", "Eli"], ["20", "39", "Trams"], votes_needed="contest"
    ).explainer
    assert explainer.headline == (
        "2 of the 3 ordinances passed. “20” and “39” are close: one or two absences could make them fail."
    )
    assert explainer.get_reason(0) == (
        "“20” passed, with 1 vote more than required: 3 yes, 1 no and 1 other. It required 2 yes votes. "
        "It fails if it loses any two of its 3 supporters: “Quill, Ana”, Bo and Cy."
    )
    assert explainer.get_reason(2).endswith(
        "It would also have enough with 1 of the 2 members who voted neither yes nor no."
    )


def test_reason_for_lost_ordinance_counts_the_no_votes_to_change():
    explainer = solve_ordinances([[1], [None], [0], [0], [0]], votes_needed="4").explainer
    assert (
        explainer.headline == "Ordinance 1 was lost, 3 votes short: 1 yes, 3 no and 1 other. It required 4 yes votes."
    )
    assert explainer.get_reason(0).endswith("At least 3 members who voted no would have to vote yes.")


def test_supporters_beyond_the_first_block_are_found():
    solution = solve_ordinances([[0]] * 4095 + [[1]] + [[0]] * 5000 + [[1]] * 3, votes_needed="3").solution
    assert solution.format_critical_supporters(0, 2) == "any two of Member 4096, Member 9097 and 2 more"


@pytest.mark.parametrize("ordinance", [0, 23, 24, 59])
def test_chart_page_includes_the_selected_ordinance(ordinance):
    explanation = solve_ordinances([[1] * 60, [0] * 60]).explainer.explain_answer(ordinance)
    assert ordinance in [bar.ordinance for bar in explanation.bars]
    assert explanation.range_note.endswith("of 60.")


def test_every_format_except_contest_contains_the_answers():
    names = [f"Seat {seat}" for seat in range(10)]
    result = solve_ordinances([[1]] * 5 + [[0]] * 5, names, ["Parks"], votes_needed="contest")
    files = {
        output_format: b"".join(export_results(result, output_format))
        for output_format in RESULT_FORMATS
        if output_format != "contest"
    }
    assert all(b"close" in files[output_format] for output_format in ("text", "json", "html"))
    assert list(csv.reader(io.StringIO(files["csv"].decode("utf-8-sig"))))[1] == [
        *("Parks", "5", "5", "0", "0", "close"),
        "any one of Seat 0, Seat 1, Seat 2, Seat 3 and Seat 4",
        *("passed", "5", "5"),
    ]
    assert engine.solve("ordinances", files["xlsx"])["answers"][0]["sunk_by"] == [1]
    with pytest.raises(engine.InputError, match="no contest output"):
        list(export_results(result, "contest"))


@pytest.mark.parametrize("question", ["council", "ordinances"])
@pytest.mark.parametrize(
    ("threshold", "member_count", "expected"),
    [
        ("2/3", 100, 67),
        ("2/3", 9, 6),
        (" 2 / 3 ", 10, 7),
        (Fraction(3, 5), 10, 6),
        ("60%", 26, 16),
        ("7%", 100, 7),  # 0.07 * 100 is above 7 in floating point
        ("66,7 %", 9, 7),
        ("100%", 9, 9),
        ("0%", 9, 0),
        ("1", 9, 1),
        (9, 9, 9),
    ],
)
def test_threshold_is_a_count_or_a_fraction_rounded_up(question, threshold, member_count, expected):
    assert (
        engine.solve(question, make_contest_text([[1]] * member_count), votes_needed=threshold)["votes_needed"]
        == expected
    )


@pytest.mark.parametrize(
    ("threshold", "cause"),
    [
        ("3/2", "more than the whole council"),
        ("100.5%", "more than the whole council"),
        ("-1", "negative"),
        ("-1/2", "negative"),
        ("-5%", "negative"),
        ("1/0", "divide by 0"),
        ("0.6", "must be whole"),
        ("4", "only 3 members"),
        ("most", "must be a number, or a share"),
        ("1/2/3", "must be a number, or a share"),
        ("50%/3", "must be a number, or a share"),
    ],
)
def test_invalid_threshold_is_rejected_with_its_cause(threshold, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.solve("ordinances", make_contest_text([[1]] * 3), votes_needed=threshold)


@given(close_votes_strategy(), st.data())
def test_chairs_are_grouped_and_tied_deputies_are_counted(votes, data):
    explainer = make_result(COUNCIL, votes).explainer
    passed_counts = explainer.solution.passed_counts.tolist()
    assert [(passed, chairs.tolist()) for passed, chairs in explainer.chair_groups] == [
        (passed, [chair for chair, count in enumerate(passed_counts) if count == passed])
        for passed in sorted(set(passed_counts), reverse=True)
    ]
    explanation = explainer.explain_answer(data.draw(st.integers(0, len(votes) - 1)))
    tied_count = explanation.passed_by_deputy.tolist().count(passed_counts[explanation.answer_index])
    assert (f"{tied_count} deputies tie for best" in explanation.text) == (1 < tied_count < len(votes) - 1)
    assert ("No other deputy does as well" in explanation.text) == (1 == tied_count < len(votes) - 1)


def test_vote_number_column_is_not_imported_as_an_ordinance():
    rows = "".join(
        f"{name},1,{index % 2},{index // 2 % 2}\n"
        for index, name in enumerate(["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"])
    )
    answers = engine.solve("ordinances", f"Name,Abstimmnr,Park,Bad\n{rows}")["answers"]
    assert [answer["name"] for answer in answers] == ["Park", "Bad"]


@pytest.mark.parametrize(("required_votes", "absences"), [("2", "one absence"), ("1", "two absences")])
def test_headline_states_the_absence_count(required_votes, absences):
    assert solve_ordinances([[1, 0], [1, 0], [0, 0]], votes_needed=required_votes).explainer.headline.endswith(
        f": {absences} could make it fail."
    )


@pytest.mark.parametrize(
    ("third_vote", "expected_suffix"), [("absent", "Needed"), ("abstain", "Needed,Abstained,Absent")]
)
def test_csv_has_abstained_and_absent_columns_only_if_both_occur(third_vote, expected_suffix):
    table = import_table(COUNCIL, Source(f"Name,A,B\nAda,yes,no\nBo,no,absent\nCy,{third_vote},yes\n")).require_table()
    result = solve_table(COUNCIL, table, ORDINANCE_QUESTION)
    assert b"".join(export_results(result, "csv")).decode().splitlines()[0].endswith(f"{expected_suffix},Required")
