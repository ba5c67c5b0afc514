"""The sequence of inputs of a stress test."""

import hashlib
from itertools import islice

import pytest

from engine.judge.stress import iter_stress_inputs
from tests.helpers.tables import COUNCIL, WEIGHTS


@pytest.mark.parametrize(("problem", "digest"), [(COUNCIL, "9d2f2cb7d438392a"), (WEIGHTS, "d31d0f3c3b6dc32f")])
def test_seed_reproduces_the_released_stress_inputs(problem, digest):
    inputs = islice(iter_stress_inputs(problem.generators, 200, 1, False), 170)
    assert hashlib.sha256(b"".join(cases[0].tobytes() for cases in inputs)).hexdigest()[:16] == digest


def test_boundary_sizes_are_among_the_first_inputs():
    def get_early_shapes(problem):
        return {cases[0].shape for cases in islice(iter_stress_inputs(problem.generators, 200, 1, False), 20)}

    assert {(3, 1), (3, 20), (8, 20)} <= get_early_shapes(COUNCIL)
    assert {(1, 1), (1, 30), (30, 1)} <= get_early_shapes(WEIGHTS)


@pytest.mark.parametrize("input_count", [1, 2, 7, 200])
def test_judge_form_yields_the_requested_input_count_within_the_cell_limit(input_count):
    inputs = list(iter_stress_inputs(WEIGHTS.generators, input_count, 1, True))
    assert len(inputs) == input_count
    assert max(sum(values.size for values in cases) for cases in inputs) <= 200_000
    assert input_count < 200 or max(map(len, inputs)) == 20_000
