"""The ranking, its margin, its ranges and its possible winners, against their definitions."""

import random
from fractions import Fraction
from itertools import product
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.problems.weights import RANKING_QUESTION
from engine.problems.weights.ranking import winners
from engine.problems.weights.ranking.settings import apply_weight_input, compute_worst_case_weights, rebalance_weights
from tests.helpers.naive import compute_dot_product, find_least_shift, find_range
from tests.helpers.tables import SCORES_STRATEGY, WEIGHTS, grid_strategy, make_contest_text, make_result, make_solution

GRADEBOOK = "Name,Maths,Art,Run\nAna,90,40,12\nBo,50,80,15\nCy,60,55,11\nDi,40,30,16\n"


def solve_rows(rows, **options):
    return engine.solve("ranking", make_contest_text(rows), **options)


def assert_valid_certificates(rows, answer):
    """Assert that each student has winning weights or a dominating mixture of rivals.

    No student can have both, so this proves the list of winners.
    """
    winning_weights = {winner["student"] - 1: list(map(Fraction, winner["weights"])) for winner in answer["winners"]}
    for index, (row, student) in enumerate(zip(rows, answer["students"], strict=True)):
        if weights := winning_weights.get(index):
            assert sum(weights) == 1
            assert min(weights) >= 0
            total = compute_dot_product(weights, row)
            assert all(compute_dot_product(weights, other_row) < total for other_row in rows if other_row != row)
        else:
            mixture = [Fraction(rival["share"]) for rival in student["blocked_by"]]
            rival_rows = [rows[rival["student"] - 1] for rival in student["blocked_by"]]
            assert sum(mixture) == 1
            assert min(mixture) > 0
            assert row not in rival_rows
            for score, *rival_scores in zip(row, *rival_rows, strict=True):
                assert compute_dot_product(mixture, rival_scores) >= score


@given(SCORES_STRATEGY, st.data())
def test_ranks_margin_ranges_and_winners_match_their_definitions(rows, data):
    weight_strategy = st.sampled_from([0, 1, 1, 2, 7, 10**9, 2**62 - 1])
    integer_weights = data.draw(st.lists(weight_strategy, min_size=len(rows[0]), max_size=len(rows[0])).filter(any))
    top_count = data.draw(st.integers(1, 4))
    weights = [Fraction(weight, sum(integer_weights)) for weight in integer_weights]
    answer = solve_rows(rows, weights=integer_weights, top=top_count)
    totals = [compute_dot_product(weights, row) for row in rows]
    ranks = [1 + sum(other > total for other in totals) for total in totals]
    assert [Fraction(student["total"]) for student in answer["students"]] == totals
    assert [student["rank"] for student in answer["students"]] == ranks
    pairs = [(a, b) for a, b in product(range(len(rows)), repeat=2) if ranks[a] <= top_count < ranks[b]]
    leads = {(a, b): [x - y for x, y in zip(rows[a], rows[b], strict=True)] for a, b in pairs}
    shift = min(filter(None, (find_least_shift(weights, pair_leads) for pair_leads in leads.values())), default=None)
    assert (answer["margin"] and Fraction(answer["margin"]["shift"])) == shift
    if margin := answer["margin"]:
        tying_weights = list(map(Fraction, margin["weights"]))
        assert compute_dot_product(tying_weights, leads[margin["ahead"] - 1, margin["behind"] - 1]) == 0
        assert sum(tying_weights) == 1
        assert min(tying_weights) >= 0
        assert sum(abs(new - old) for new, old in zip(tying_weights, weights, strict=True)) == 2 * shift
    assert answer["ranges"] == [find_range(weights, subject, leads.values()) for subject in range(len(weights))]
    assert_valid_certificates(rows, answer)


@pytest.mark.parametrize(
    ("student_count", "subject_count", "max_score"), [(120, 3, 1000), (80, 6, 4), (60, 12, 100), (50, 4, 10**25)]
)
def test_certificates_are_valid_when_few_students_are_dominated(student_count, subject_count, max_score):
    rng = random.Random(student_count)
    rows = [[rng.randint(0, max_score) for _ in range(subject_count - 1)] for _ in range(student_count)]
    # All rows are close to one hyperplane.
    rows = [[*row, max_score * subject_count - sum(row) + rng.randint(0, 1)] for row in rows]
    assert_valid_certificates(rows, solve_rows(rows))


SCORE_TRANSFORMS = {
    "one very low student": lambda student, subject, score: score if student else -(10**15),
    "scattered low outliers": lambda student, subject, score: score if score > 1 else -(10**40),
    "one high outlier": lambda student, subject, score: score if student or subject else 10**15,
    "one very large subject": lambda student, subject, score: score if subject else score * 10**15,
}


@pytest.mark.parametrize("extreme", SCORE_TRANSFORMS)
def test_extreme_scales_rarely_need_the_exact_game_solver(extreme):
    rng = random.Random(1)
    rows = [
        [SCORE_TRANSFORMS[extreme](student, subject, rng.randint(0, 100)) for subject in range(10)]
        for student in range(60)
    ]
    with mock.patch.object(winners, "solve_game_exactly", wraps=winners.solve_game_exactly) as exact_solver:
        assert_valid_certificates(rows, solve_rows(rows))
    assert exact_solver.call_count <= len(rows) // 4


@given(
    grid_strategy(st.none() | st.integers(-9, 30) | st.just(10**17)),
    st.sampled_from(["raw", "percent", "range"]),
    st.data(),
)
def test_scaled_scores_match_their_definitions(rows, scale, data):
    rows = [[row[0] or 0, *row[1:]] for row in rows]
    subjects = range(len(rows[0]))
    lower_is_better = data.draw(st.sets(st.sampled_from(subjects)))
    out_of = [7 + 3 * subject for subject in subjects]

    def scale_score(score, subject):
        column = [row[subject] for row in rows if row[subject] is not None]
        if scale == "raw":
            return -score if subject in lower_is_better else score
        offset = 0 if scale == "percent" else min(column)
        span = out_of[subject] if scale == "percent" else max(column) - min(column)
        percent = Fraction(100 * (score - offset), span) if span else 0
        return 100 - percent if subject in lower_is_better else percent

    settings = {
        "lower_is_better": tuple("yes" * (subject in lower_is_better) for subject in subjects),
        "out_of": tuple(map(str, out_of)),
    }
    solution = make_solution(WEIGHTS, rows, question=RANKING_QUESTION, scale=scale, missing_scores="own", **settings)
    for student, row in enumerate(rows):
        scaled_scores = {subject: scale_score(score, subject) for subject, score in enumerate(row) if score is not None}
        mean = Fraction(sum(scaled_scores.values()), len(scaled_scores))
        expected = [
            scaled_scores.get(subject, mean if any(other[subject] is not None for other in rows) else 0)
            for subject in subjects
        ]
        assert [int(score) * solution.unit for score in solution.scores[student]] == expected


@given(grid_strategy(st.integers(0, 5)))
def test_inverted_pair_counts_match_their_definition(rows):
    solution = make_solution(WEIGHTS, rows, question=RANKING_QUESTION)
    for subject, count in enumerate(solution.inverted_pairs[0]):
        assert count == sum(sum(a) > sum(b) and a[subject] < b[subject] for a, b in product(rows, rows))


@given(grid_strategy(st.integers(0, 30), columns=(2, 4)))
def test_pairs_are_inverted_only_below_the_minimum_weight(rows):
    solution = make_solution(WEIGHTS, rows)
    for just_below in (False, True):
        weights = tuple(map(str, compute_worst_case_weights(solution, 0, below_minimum=just_below)))
        inverted_count = make_solution(WEIGHTS, rows, question=RANKING_QUESTION, weights=weights).inverted_pairs[0][0]
        assert bool(inverted_count) == (just_below and solution.get_min_weight(0) > 0)


def test_options_select_subjects_by_name_and_impute_missing_scores():
    answer = engine.solve(
        "ranking", GRADEBOOK + "Ed,70,,\nFay,,,\n", scale="range", lower_is_better="Run", missing="own"
    )
    assert [student["total"] for student in answer["students"]] == ["200/3", "140/3", "190/3", "0", "60"]


def test_a_weight_row_applies_unless_the_option_overrides_it():
    text = GRADEBOOK.replace("Ana", "Weight,50%,30%,20%\nAna")
    assert engine.solve("ranking", text)["weights"] == ["1/2", "3/10", "1/5"]
    assert engine.solve("ranking", text, weights="50%,1/4,0.25")["weights"] == ["1/2", "1/4", "1/4"]
    assert engine.solve("ranking", text, weights="30,1/3,12.5")["weights"] == ["180/257", "2/257", "75/257"]


@pytest.mark.parametrize(
    ("options", "message_pattern"),
    [
        ({"weights": "1,-2,1"}, "“-2” for “Art” is negative"),
        ({"weights": "0,0,0"}, "All weights are 0"),
        ({"weights": "1,2"}, "has 2 values, but the table has 3 subjects"),
        ({"weights": "1,1/0,1"}, "neither a number nor a fraction"),
        ({"top": 0}, "must be a whole number, 1 or more"),
        ({"lower_is_better": "Swim"}, "no column “Swim”"),
    ],
)
def test_invalid_settings_report_their_cause(options, message_pattern):
    with pytest.raises(engine.InputError, match=message_pattern):
        engine.solve("ranking", GRADEBOOK, **options)


def test_only_ranks_are_computed_above_the_analysis_limit(monkeypatch):
    monkeypatch.setattr("engine.problems.weights.ranking.solution.MAX_ANALYSIS_CELLS", 5)
    answer = engine.solve("ranking", GRADEBOOK)
    assert [student["rank"] for student in answer["students"]] == [2, 1, 3, 4]
    assert (answer["margin"], answer["ranges"], answer["winners"]) == (None, None, None)
    assert "left out" in answer["notes"][-1]


def test_the_explainer_names_the_margin_pair_winning_weights_and_rivals():
    names = ["Ana", "Bo", "Cy", "Di"], ["Maths", "Art"]
    result = make_result(
        WEIGHTS, [[9, 1], [1, 7], [4, 3], [0, 1]], *names, question=RANKING_QUESTION, top="1", pinned=("0", "1")
    )
    assert result.explainer.headline == (
        "Ana is first with 5, ahead of Bo by 1. Ana stays first unless 7.1% of the weight moves from Maths to Art."
    )
    assert result.explainer.subheadline == "With other weights, 1 other student could win."
    assert [result.explainer.get_reason(answer).partition(". ")[2] for answer in range(4)] == [
        "Moving just over 7.1% of the weight from Maths to Art would tie Bo with Ana.",
        "Bo would come first with all the weight on Art.",
        "Cy cannot win with any weights: an average of 50% Ana and 50% Bo does at least as well in every subject.",
        "Di cannot win with any weights: Ana does at least as well in every subject.",
    ]
    assert [result.solution.build_columns()[3].get_value(answer) for answer in range(4)] == ["▲ 2", "▼ 1", "▼ 1", "▼ 1"]


def test_a_typed_weight_changes_no_other():
    assert apply_weight_input(("6", "1/3", "40%"), 1, " 150 ") == ("6", "150", "40%")
    with pytest.raises(engine.InputError, match="all the weights 0"):
        apply_weight_input(("6", "", "0"), 0, "")


@given(st.lists(st.integers(0, 50), min_size=2, max_size=70).filter(any), st.integers(0, 100))
def test_rebalancing_gives_rounded_proportional_weights(integer_weights, percent):
    weights = list(
        map(
            Fraction,
            rebalance_weights(
                [Fraction(old_weight, sum(integer_weights)) for old_weight in integer_weights], 0, percent
            ),
        )
    )
    decimal_places = (len(integer_weights) > 6) + (len(integer_weights) > 60)
    step = Fraction(1, 10**decimal_places)
    assert (weights[0], sum(weights), any(weight % step for weight in weights)) == (percent, 100, False)
    other_weights = integer_weights[1:] if any(integer_weights[1:]) else [1] * len(integer_weights[1:])
    for weight, old_weight in zip(weights[1:], other_weights, strict=True):
        assert abs(weight - Fraction((100 - percent) * old_weight, sum(other_weights))) < step
