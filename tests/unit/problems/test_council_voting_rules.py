"""Every voting rule and the split by party, compared with their definitions."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.domain.result import solve_table
from engine.export import export_results, export_table
from engine.importing import ImportOptions, Source, import_table
from engine.problems.council import CHAIR_QUESTION, ORDINANCE_QUESTION
from engine.problems.council.explanation import ALWAYS_FAILS, ALWAYS_PASSES
from engine.table.data import MetadataColumn
from tests.helpers.roll_calls import ROLL_CALL_STRATEGY, RULE_PREDICATES, parametrize_rules
from tests.helpers.tables import COUNCIL, get_cell_texts, make_contest_text, make_result, make_table


def is_passed(rule, column, absent_members=()):
    """Return whether the votes in `column` pass under `rule` without `absent_members`."""
    remaining_votes = [vote for member, vote in enumerate(column) if member not in absent_members]
    return RULE_PREDICATES[rule](remaining_votes.count(1), remaining_votes.count(0), len(column))


@parametrize_rules
@given(ROLL_CALL_STRATEGY)
def test_chair_answers_and_bars_match_the_definition(rule, votes):
    result = make_result(COUNCIL, votes, votes_needed=rule)
    columns = list(zip(*votes, strict=True))
    for chair in range(len(votes)):
        deputies = [member for member in range(len(votes)) if member != chair]
        outcomes = {deputy: [is_passed(rule, column, (chair, deputy)) for column in columns] for deputy in deputies}
        best = max(deputies, key=lambda deputy: sum(outcomes[deputy]))
        assert (result.solution.passed_counts[chair], result.solution.best_deputies[chair]) == (
            sum(outcomes[best]),
            best,
        )
        explanation = result.explainer.explain_answer(chair, deputies[-1])
        assert explanation.passed_by_deputy[deputies].tolist() == [sum(outcomes[deputy]) for deputy in deputies]
        assert [bar.is_passed for bar in explanation.chart_data.bars] == outcomes[deputies[-1]]
        for index, bar in enumerate(explanation.chart_data.bars):
            if bar.pass_status in (ALWAYS_PASSES, ALWAYS_FAILS):
                assert {outcomes[deputy][index] for deputy in deputies} == {bar.pass_status == ALWAYS_PASSES}


@parametrize_rules
@given(ROLL_CALL_STRATEGY)
def test_ordinance_answers_and_text_match_the_definition(rule, votes):
    result = make_result(COUNCIL, votes, question=ORDINANCE_QUESTION, votes_needed=rule)
    seat_count = len(votes)
    fields = result.solution.build_json_fields()
    assert (fields["votes_needed"] is None) == (rule == "majority" or "voting" in rule)
    for index, (column, answer) in enumerate(zip(zip(*votes, strict=True), fields["answers"], strict=True)):
        yes = column.count(1)
        no = column.count(0)
        required_votes = next((count for count in range(100) if RULE_PREDICATES[rule](count, no, seat_count)), None)
        assert (answer["passed"], answer["needed"]) == (is_passed(rule, column), required_votes)
        assert answer["spare"] == (None if required_votes is None else yes - required_votes)
        absences = [absent for size in (1, 2) for absent in combinations(range(seat_count), size)]
        critical_sets = [
            [member + 1 for member in absent] for absent in absences if not is_passed(rule, column, absent)
        ]
        status_if_passed = "close" if critical_sets else "safe"
        assert answer["status"] == (status_if_passed if answer["passed"] else "lost")
        assert answer["sunk_by"] == (critical_sets[0] if answer["status"] == "close" else None)
        if not answer["passed"]:
            text = result.explainer.explain_answer(index).text
            assert ("have enough with" in text) == RULE_PREDICATES[rule](seat_count - no, no, seat_count)
            switch_counts = [
                count for count in range(no + 1) if RULE_PREDICATES[rule](yes + count, no - count, seat_count)
            ]
            if switch_counts or "have enough with" not in text:
                assert f"At least {switch_counts[0] if switch_counts else required_votes - yes} member" in text


def test_removing_the_deputys_no_vote_can_pass_a_lost_ordinance():
    votes = [[None, 1], [0, None], [1, 1], [None, 0], [None, 1]]
    explainer = make_result(
        COUNCIL, votes, ["Ana", "Bo", "Cy", "Dai", "Eli"], ["Pool", "Tram"], votes_needed="majority"
    ).explainer
    assert explainer.get_reason(0) == (
        "With Ana as chair and Bo as deputy, 2 ordinances pass. "
        "“Tram” needs every remaining yes, so the deputy must not have voted for it, and Bo did not. "
        "“Pool” has one no too many, so the deputy must have voted against it, and Bo did."
    )


@given(ROLL_CALL_STRATEGY)
def test_the_suggestion_counts_the_verdicts_that_a_majority_would_change(votes):
    changed_count = sum(
        is_passed("contest", column) != is_passed("majority", column) for column in zip(*votes, strict=True)
    )
    suggestion = make_result(COUNCIL, votes).explainer.suggestion
    assert bool(suggestion) == bool(changed_count and any(None in row for row in votes))
    if suggestion and changed_count < len(votes[0]):
        assert f"would change {changed_count} of the" in suggestion.reason
    assert make_result(COUNCIL, votes, votes_needed="1").explainer.suggestion is None


@given(ROLL_CALL_STRATEGY, st.data())
def test_party_counts_and_dissenters_match_the_definition(votes, data):
    parties = [data.draw(st.sampled_from(["Red", "Blue", ""])) for _ in votes]
    table = replace(
        make_table(votes, group="bloc", votes_needed="majority"),
        metadata_columns=(MetadataColumn("Bloc", tuple(parties)),),
    )
    answers = solve_table(COUNCIL, table, ORDINANCE_QUESTION).solution.build_json_fields()["answers"]
    for column, answer in zip(zip(*votes, strict=True), answers, strict=True):
        votes_by_party = {
            name: [vote for vote, party in zip(column, parties, strict=True) if party == name] for name in parties
        }
        assert {group["name"]: [group["yes"], group["no"], group["other"]] for group in answer["groups"]} == {
            name: [party_votes.count(vote) for vote in (1, 0, None)] for name, party_votes in votes_by_party.items()
        }
        assert answer["against_group"] == [
            member + 1
            for member, (vote, name) in enumerate(zip(column, parties, strict=True))
            if name and vote is not None and votes_by_party[name].count(1 - vote) > votes_by_party[name].count(vote)
        ]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("3/2 voting", "more than all who vote"),
        ("2 voting", "written as 2/3"),
        ("-1/2 voting", "negative"),
        ("voting", "must be a number"),
        ("99.99999999999999999999% voting", "Write 100%"),
    ],
)
def test_invalid_rule_error_names_the_setting_and_the_cause(rule, cause):
    with pytest.raises(engine.InputError, match=f"“Votes needed” is “{rule}”, but .*{cause}"):
        engine.solve("council", make_contest_text([[1]] * 3), votes_needed=rule)


def test_rule_that_exceeds_the_step_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("engine.utils.limits.MAX_SOLVER_STEPS", 1000)
    rng = np.random.default_rng(1)
    votes = np.array([rng.permutation([0, 1, None] * 30) for _ in range(6)]).T.tolist()
    with pytest.raises(engine.InputError, match="past the limit of 1e"):
        make_result(COUNCIL, votes, votes_needed="majority")


@pytest.mark.parametrize("question", [CHAIR_QUESTION, ORDINANCE_QUESTION])
@pytest.mark.parametrize("rule", ["", "majority", "absolute", "2/3"])
def test_sentences_use_custom_nouns_and_csv_headers_do_not(question, rule):
    votes = [[1, 1, 0, 1], [1, 0, None, 1], [1, None, 0, 1], [0, 1, 1, 1], [None, 0, 0, 1]]
    result = make_result(COUNCIL, votes, question=question, votes_needed=rule, rows_are="peer", columns_are="motion")
    explainer = result.explainer
    solution = result.solution
    texts = [
        explainer.headline,
        solution.describe_settings(),
        *explainer.get_background_paragraphs(),
        *map(explainer.get_reason, range(solution.answer_count)),
    ]
    texts += [column.header + column.description for column in solution.build_view_columns()]
    assert not re.search("member|ordinance", " ".join(texts), re.IGNORECASE)
    assert b"Ordinance" in b"".join(export_results(result, "csv")).splitlines()[0]


ABSTENTIONS_CSV = "Name,Party,ID,Parks,Pool\nAna,Red,01,Yes,Abstain\nBo,Red,02,No,Not voting\nCy,Red,03,Yes,-\n"
ABSTENTIONS_CSV += "Dai,Blue,04,Absent,Yes\n"


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_abstained_and_absent_survive_export_and_import(file_format):
    content = b"".join(
        export_table(
            COUNCIL,
            import_table(COUNCIL, Source(ABSTENTIONS_CSV), ImportOptions(carry="Party")).require_table(),
            file_format,
        )
    )
    assert [row[1] for row in get_cell_texts(import_table(COUNCIL, Source(content)).require_table())] == [
        "abstained",
        "absent",
        "",
        "1",
    ]
    parks, pool = engine.solve("ordinances", content, group="Party")["answers"]
    assert parks["against_group"] == [2]
    assert [pool[key] for key in ("yes", "no", "other", "abstained", "absent")] == [1, 0, 3, 1, 1]


@pytest.mark.parametrize(
    "options", [{"group": "party"}, {"group": 2}, {"group": "Party", "carry": "ID,Party"}, {"group": 2, "carry": "ID"}]
)
def test_group_option_imports_its_column_as_metadata(options):
    assert engine.solve("ordinances", ABSTENTIONS_CSV, **options)["answers"][0]["groups"] == [
        {"name": "Red", "yes": 2, "no": 1, "other": 0},
        {"name": "Blue", "yes": 0, "no": 0, "other": 1},
    ]


@pytest.mark.parametrize("question", [CHAIR_QUESTION, ORDINANCE_QUESTION])
def test_table_without_no_votes_gets_a_warning_and_no_suggestion(question):
    def create_explainer(last_vote, rule):
        return make_result(
            COUNCIL, [[1, None], [None, 1], [None, None], [None, last_vote]], question=question, votes_needed=rule
        ).explainer

    assert create_explainer(None, "contest").suggestion is None
    assert create_explainer(None, "contest").warnings == create_explainer(0, "majority").warnings == []
    assert create_explainer(0, "contest").suggestion
    assert create_explainer(None, "majority").warnings[0].startswith("No vote was read as no")


def test_unknown_word_is_not_described_as_blank():
    table = import_table(COUNCIL, Source("Name,Parks,Pool\nAna,yes,no\nBo,nope,yes\nCy,yes,no\n")).require_table()
    assert (
        "1 cell with neither yes nor no" in solve_table(COUNCIL, table, ORDINANCE_QUESTION).solution.describe_settings()
    )
