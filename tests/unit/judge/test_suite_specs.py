"""The default suites cover each subtask's bounds, and defeat solutions that try only likely candidates."""

import numpy as np
import pytest

from engine.domain.contest import create_table_from_array
from engine.domain.result import solve_table
from engine.problems import get_contest_problems
from tests.helpers.tables import COUNCIL, WEIGHTS

for_each_problem = pytest.mark.parametrize("problem", get_contest_problems().values(), ids=list(get_contest_problems()))


def generate_suite_case(problem, kind, size):
    [spec] = [spec for spec in problem.judging.test_specs if (spec.kind, spec.size) == (kind, size)]
    return spec.generate_cases(problem.generators)[0]


def find_unique_best_deputies(votes, chairs):
    """Return the members who are the unique best deputy of at least one of `chairs`."""
    bits = 1 << np.arange(votes.shape[1])
    records = votes @ bits
    vote_surplus = votes.sum(axis=0) - len(votes) // 2
    deputies = set()
    for chair in chairs:
        lost = np.bitwise_count(records & (vote_surplus == votes[chair]) @ bits)
        lost[chair] = len(bits) + 1
        if len(best := np.flatnonzero(lost == lost.min())) == 1:
            deputies.add(best.item())
    return sorted(deputies)


@pytest.mark.parametrize("size", [(300, 20), (3000, 20), (254, 10), (3434, 14)])
def test_every_opposite_is_the_unique_best_deputy_of_some_chair(size):
    votes = generate_suite_case(COUNCIL, "opposites", size)
    assert find_unique_best_deputies(votes, range(size[0])) == np.flatnonzero(~votes.all(axis=1)).tolist()


@pytest.mark.parametrize(
    ("member_count", "ordinance_count", "deputies", "decoy_count"),
    [(300_000, 10, 7, 450), (300_000, 14, 10, 10_000), (100_000, 17, 13, 35_000)],
)
def test_hidden_deputies_come_late_in_every_natural_order(member_count, ordinance_count, deputies, decoy_count):
    votes = generate_suite_case(COUNCIL, "hidden-deputies", (member_count, ordinance_count))
    between_blocs = range(member_count // 2 - deputies - 1, member_count // 2 + deputies + 1)
    hidden = find_unique_best_deputies(votes, between_blocs)
    records = votes @ (1 << np.arange(ordinance_count))
    assert len(hidden) >= deputies
    likelier_records = records[np.bitwise_count(records) < np.bitwise_count(records[hidden]).max()]
    for earlier_records in likelier_records, records[: hidden[0]], records[hidden[-1] :]:
        assert len(np.unique(earlier_records)) > decoy_count


def is_mid_ranked(value, population):
    """Return whether `value` is between the 30th and 70th percentiles of `population`."""
    return 0.3 < (population < value).mean() < 0.7


def test_hidden_pair_is_extreme_only_in_its_ratio():
    scores = generate_suite_case(WEIGHTS, "hidden-pair", (100_000, 2))
    order = scores[:, 0].argsort()
    gaps = np.diff(scores[order, 0])
    leads = -np.diff(scores[order, 1])
    [step] = np.flatnonzero(2 * leads >= gaps)
    assert is_mid_ranked(gaps[step], gaps)
    assert is_mid_ranked(leads[step], leads)
    assert abs(order[step] - order[step + 1]) > 10_000
    for ranking in np.arange(len(scores)), *scores.T, scores.sum(axis=1):
        assert all(is_mid_ranked(ranking[student], ranking) for student in order[step : step + 2])


def test_one_mid_ranked_student_of_each_tie_determines_the_answer():
    scores = generate_suite_case(WEIGHTS, "hidden-in-ties", (66_666, 3))
    lower = scores[scores[:, 0] == 0]
    higher = scores[scores[:, 0] == 1]
    leads = lower.max(axis=0) - higher.min(axis=0)
    assert leads[1] > leads[2]
    for tie, extreme in (lower, np.max), (higher, np.min):
        [student] = np.flatnonzero(tie[:, 1] == extreme(tie[:, 1]))
        assert is_mid_ranked(student, np.arange(len(tie)))
        assert is_mid_ranked(tie[student].sum(), tie.sum(axis=1))


def test_only_rival_subject_of_a_wide_table_is_mid_ranked():
    rises = np.diff(generate_suite_case(WEIGHTS, "agreeing", (2, 100_000)), axis=0)[0]
    [rival] = np.flatnonzero(rises < 0)
    assert is_mid_ranked(rival, np.arange(len(rises)))
    assert is_mid_ranked(-rises[rival], rises)


@for_each_problem
def test_subtask_points_sum_to_100_and_small_tests_satisfy_the_constraints(problem):
    assert sum(subtask.points for subtask in problem.judging.subtasks) == 100
    for spec in problem.judging.test_specs:
        if spec.size[0] <= 5000:
            for values in spec._replace(case_count=min(spec.case_count, 50)).generate_cases(problem.generators):
                solve_table(problem, create_table_from_array(values), strict=True)


@pytest.mark.parametrize(
    ("key", "bounds"),
    [
        ("council", [(300, 20), (3000, 20), *((300_000, ordinance_count) for ordinance_count in (2, 10, 14, 17, 20))]),
        ("weights", [(10, 10), (100, 100), (20_000, 10), (10, 20_000), (447, 447)]),
        ("trees", [(3, 3), (10, 10)]),
    ],
)
def test_each_subtask_has_a_test_at_its_maximum_size(key, bounds):
    judging = get_contest_problems()[key].judging
    for subtask, size in zip(judging.subtasks, bounds, strict=True):
        assert size in [spec.size for spec in judging.test_specs if subtask.accepts_size(*spec.size)]
        assert subtask.constraints.startswith("our group") == (key != "council")
