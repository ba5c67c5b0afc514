"""The council solver's algorithms, compared with the naive solver and with each other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.problems.council import solver
from engine.utils.progress import OperationCancelledError
from tests.helpers import naive
from tests.helpers.tables import COUNCIL, close_votes_strategy, grid_strategy, make_solution

ALGORITHMS = [solver.solve_by_bitmasks, solver.solve_by_records]


def find_answers(votes, required_votes, algorithm, **options):
    """Return the passed count and best deputy for each chair."""
    votes = np.array(votes, np.int8)
    passed_counts, deputies = solver.find_best_deputies(
        votes, solver.count_yes_votes(votes), required_votes, algorithm=algorithm, **options
    )
    return list(zip(passed_counts.tolist(), deputies.tolist(), strict=True))


def generate_close_votes(member_count, ordinance_count):
    rng = np.random.default_rng(member_count)
    return np.column_stack(
        [
            rng.permutation(member_count) < member_count // 2 + column_index % 2
            for column_index in range(ordinance_count)
        ]
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(close_votes_strategy())
def test_algorithm_matches_naive_counts_and_deputies(algorithm, votes):
    assert find_answers(votes, len(votes) // 2, algorithm) == naive.solve_council(votes)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(grid_strategy(st.integers(0, 1), rows=(2, 8)), st.data())
def test_algorithm_matches_naive_solver_for_any_threshold(algorithm, votes, data):
    required_votes = data.draw(st.integers(0, len(votes)))
    assert find_answers(votes, required_votes, algorithm) == naive.solve_council(votes, required_votes)


@pytest.mark.parametrize(("member_count", "ordinance_count"), [(5001, 13), (1500, 18), (4100, 3)])
def test_algorithms_agree_on_inputs_larger_than_one_block(member_count, ordinance_count):
    votes = generate_close_votes(member_count, ordinance_count)
    assert find_answers(votes, member_count // 2, ALGORITHMS[0]) == find_answers(
        votes, member_count // 2, ALGORITHMS[1]
    )


def test_default_algorithm_handles_more_close_ordinances_than_mask_bits():
    votes = generate_close_votes(12, 90).astype(int).tolist()
    assert find_answers(votes, 6, None) == naive.solve_council(votes)


@given(grid_strategy(st.sampled_from([0, 1, None]), rows=(2, 6)))
def test_blank_does_not_count_as_yes(votes):
    assert make_solution(COUNCIL, votes).passed_counts.tolist() == [count for count, _ in naive.solve_council(votes)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_progress_is_monotonic_and_can_cancel(algorithm):
    fractions = []

    def record_and_cancel(fraction):
        fractions.append(fraction)
        if fraction > 0.1:
            raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        find_answers(generate_close_votes(3000, 14), 1500, algorithm, progress=record_and_cancel)
    assert fractions == sorted(fractions)


def test_single_member_is_rejected():
    with pytest.raises(InputError, match="deputy"):
        make_solution(COUNCIL, [[1, 0]])


def test_exceeding_the_step_limit_raises_input_error(monkeypatch):
    monkeypatch.setattr("engine.utils.limits.MAX_SOLVER_STEPS", 1000)
    with pytest.raises(InputError, match="past the limit"):
        find_answers(generate_close_votes(100, 40), 50, None)
