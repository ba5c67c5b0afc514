"""Default voting rules, required votes, check marks, unknown no values and independents."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.domain.result import solve_table
from engine.export import export_table
from engine.importing import ImportOptions, Source, import_table
from engine.problems.council import CHAIR_QUESTION, ORDINANCE_QUESTION
from tests.helpers.roll_calls import ROLL_CALL_STRATEGY, RULE_PREDICATES, parametrize_rules
from tests.helpers.tables import COUNCIL, grid_strategy, make_table


def solve_ordinances(votes, rule):
    return solve_table(COUNCIL, make_table(votes).with_settings({"votes_needed": rule}), ORDINANCE_QUESTION)


def make_roll_call(*columns):
    """Build a CSV from columns of votes that are separated by spaces, with `_` for a blank."""
    header = ",".join(["Member", *(f"Motion {index + 1}" for index in range(len(columns)))])
    names = ["Ana", "Bo", "Cy", "Di", "Ed"]
    rows = zip(names, *(column.split() for column in columns), strict=True)
    return "\n".join([header, *(",".join(row).replace("_", "") for row in rows)])


def get_field(result, key):
    return [answer[key] for answer in result["answers"]]


@parametrize_rules
@given(ROLL_CALL_STRATEGY)
def test_required_votes_and_switch_counts_match_naive_counts(rule, votes):
    result = solve_ordinances(votes, rule)
    passes = RULE_PREDICATES[rule]
    seat_count = len(votes)
    for index, answer in enumerate(result.solution.build_json_fields()["answers"]):
        column = [row[index] for row in votes]
        yes = column.count(1)
        no = column.count(0)
        expected = next(count for count in range(seat_count + 2) if passes(count, max(0, yes + no - count), seat_count))
        assert answer["required"] == expected
        assert answer["passed"] == passes(yes, no, seat_count)
        reason = result.explainer.get_reason(index)
        assert f"It required {expected} yes" in reason
        if not answer["passed"]:
            switch_counts = [count for count in range(no + 1) if passes(yes + count, no - count, seat_count)]
            assert list(map(int, re.findall(r"(\d+) members? who voted no would", reason))) == switch_counts[:1]
        elif result.solution.required_votes is None:
            switch_count = next(count for count in range(yes + 1) if not passes(yes - count, no + count, seat_count))
            assert f"fails if {switch_count} supporter" in reason


@given(grid_strategy(st.integers(0, 1), rows=(2, 7)))
def test_each_question_has_its_own_default_rule(votes):
    table = make_table(votes)
    passed = solve_table(COUNCIL, table, ORDINANCE_QUESTION).solution.vote_surplus >= 0
    assert passed.tolist() == [column.count(1) > column.count(0) for column in zip(*votes, strict=True)]
    assert solve_table(COUNCIL, table, CHAIR_QUESTION).solution.required_votes == len(votes) // 2


def test_reason_for_55_to_43_under_two_thirds_of_those_voting():
    reason = solve_ordinances([[1]] * 55 + [[0]] * 43 + [[None]] * 2, "2/3 voting").explainer.get_reason(0)
    assert "11 votes short" in reason
    assert "It required 66 yes votes of the 98 cast. At least 11 members who voted no" in reason


def test_view_has_required_column_and_export_also_has_needed():
    tally = solve_ordinances([[1]] * 96, "2/3 voting").solution
    displayed = {column.header: column.get_value(0) for column in tally.build_columns()}
    exported = {column.header: column.get_value(0) for column in tally.build_sheet_columns()}
    assert displayed["Required"] == exported["Required"] == 64
    assert "Needed" not in displayed
    assert exported["Needed"] == 1


@pytest.mark.parametrize("check_mark", ["✓", "✔️", "☑", "✅", "√"])
@pytest.mark.parametrize("cross", ["X", "x", "✖", "☒"])
def test_cross_means_no_if_the_table_has_check_marks(check_mark, cross):
    text = make_roll_call("0 0 0 0 0", "1 1 0 _ 1", "1 1 1 1 0", "0 0 0 0 0")
    header, rows = text.split("\n", 1)
    result = engine.solve("ordinances", f"{header}\n{rows.replace('1', check_mark).replace('0', cross)}")
    assert get_field(result, "yes") == [0, 3, 4, 0]
    assert get_field(result, "no") == [5, 1, 1, 5]


def test_cross_can_mean_yes_if_the_table_has_no_check_marks():
    result = engine.solve("ordinances", make_roll_call("X X X _ _", "X _ X X X"), yes="X")
    assert get_field(result, "yes") == [3, 4]


@pytest.mark.parametrize(
    ("yes", "no", "options"), [("Yes", "Veto", {}), ("Yes", "Veto", {"yes": "Yes"}), ("1", "2", {"yes": "1"})]
)
def test_a_rule_of_those_voting_asks_which_unknown_value_means_no(yes, no, options):
    text = make_roll_call(f"{yes} {yes} {no} {no} {no}", f"{yes} {yes} {yes} {yes} {no}")
    for rule in ("", "majority", "2/3 voting"):
        with pytest.raises(engine.InputError, match=f"Which vote means no.*{no}"):
            engine.solve("ordinances", text, votes_needed=rule, **options)
    assert get_field(engine.solve("ordinances", text, no=no, **options), "passed") == [False, True]
    assert get_field(engine.solve("ordinances", text, no="none", **options), "no") == [0, 0]
    assert get_field(engine.solve("ordinances", text, votes_needed="absolute", **options), "passed") == [False, True]
    assert engine.solve("council", text, **options)["votes_needed"] == 2
    table = import_table(COUNCIL, Source(text), ImportOptions(**options)).require_table()
    saved_text = b"".join(export_table(COUNCIL, table, "csv"))
    with pytest.raises(engine.InputError, match="Which vote means no"):
        engine.solve("ordinances", saved_text)


def test_the_default_rule_asks_about_blanks_only_if_they_decide_a_verdict():
    text = make_roll_call("Yes Yes _ _ _", "Yes Yes Yes Yes _")
    with pytest.raises(engine.InputError, match=r"Does a blank mean no.*1 of the 2 verdicts"):
        engine.solve("ordinances", text)
    assert get_field(engine.solve("ordinances", text, votes_needed="absolute"), "passed") == [False, True]
    assert get_field(engine.solve("ordinances", text, votes_needed="majority"), "passed") == [True, True]
    unanimous = make_roll_call("Yes Yes Absent Absent Absent", "Yes Yes Yes Yes _")
    assert get_field(engine.solve("ordinances", unanimous), "passed") == [True, True]


@pytest.mark.parametrize(
    ("header", "group", "expected"),
    [
        *(
            ("Party", name, [])
            for name in ("Ind.", "I", "INDEPENDENT", "unaffiliated", "Non-inscrit", "parteilos", "無所属")
        ),
        ("Party", "Independence Party", [3]),
        ("Bloc", "Independent", []),
        ("Ward", "I", [3]),
    ],
)
def test_independents_are_never_dissenters(header, group, expected):
    text = f"Member,{header},Parks,Roads\nAna,{group},Yes,No\nBo,{group},Yes,No\nCy,{group},No,No\nDi,Green,No,Yes"
    assert engine.solve("ordinances", text, group=header)["answers"][0]["against_group"] == expected


@pytest.mark.parametrize(("stored_rule", "expected"), [("", "contest"), ("2/3", "2/3")])
def test_migration_sets_the_contest_rule_only_if_none_is_stored(stored_rule, expected):
    table = replace(make_table([[1], [0]]), settings={"votes_needed": stored_rule})
    assert COUNCIL.migrate_table(table, "ordinances").settings["votes_needed"] == expected


def test_entering_one_no_does_not_resolve_other_unknown_votes():
    table = import_table(
        COUNCIL, Source(make_roll_call("Yes Yes Yes Zip Zip")), ImportOptions(columns="2")
    ).require_table()
    saved_text = b"".join(export_table(COUNCIL, table, "csv")).replace(b"Zip", b"0", 1)
    with pytest.raises(engine.InputError, match=r"Which vote means no.*Zip"):
        engine.solve("ordinances", saved_text)
