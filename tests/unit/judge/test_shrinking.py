"""Shrinking a failing input."""

import numpy as np
import pytest

from engine.judge.shrinking import shrink_input
from tests.helpers.tables import WEIGHTS


@pytest.mark.parametrize("failing_indices", [{0}, {12_345}, {700, 19_999}])
def test_thousands_of_cases_shrink_in_few_runs(failing_indices):
    cases = [np.array([[int(index in failing_indices)]]) for index in range(20_000)]
    run_sizes = []

    def is_failing(cases):
        run_sizes.append(len(cases))
        return sum(values.item() for values in cases) == len(failing_indices)

    assert len(shrink_input(cases, WEIGHTS.generators, is_failing, lambda: True)) == len(failing_indices)
    assert len(run_sizes) < 150
    assert sum(run_sizes) < 10 * len(cases)
