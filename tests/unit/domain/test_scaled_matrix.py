"""Range validation in `ScaledMatrix`."""

from decimal import Decimal

import pytest

from engine.domain.solution import ScaledMatrix
from tests.helpers.tables import TREES, make_table


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (["0", "100"], None),
        (["1.0", "100.00"], None),
        (["1.0", "101"], "Row 1, Column 2 is 101"),
        (["-1", "2.5"], "Row 1, Column 1 is -1"),
        (["1", "2.5"], "Row 1, Column 2 is 2.5"),
        (["0", "1e-30"], f"Row 1, Column 2 is 0.{1:030}"),
    ],
)
def test_first_out_of_range_cell_is_described_at_any_scale(row, expected):
    matrix = ScaledMatrix(TREES.schema, make_table([list(map(Decimal, row))]))
    assert matrix.describe_first_out_of_range(0, 100) == expected
