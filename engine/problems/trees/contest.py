"""The input constraints, input generators and subtasks of the Visible Trees contest problem.

The limits are the contest's. The subtasks and the tests are Gridproof's own. Every generated grid of R rows and
C columns contains each height from 1 to R·C exactly once.
"""

import numpy as np

from engine.domain.contest import (
    UNOFFICIAL_SUBTASK_PREFIX,
    GeneratorKind,
    InputGenerators,
    JudgingConfig,
    ResourceLimits,
    SeededRandom,
    Subtask,
    SuiteTestSpec,
)
from engine.domain.solution import ScaledMatrix
from engine.table.cells import Array

MAX_SIDE_LENGTH = 10
CONTEST_ATTRIBUTION = "INC 2020, Visible Trees"
# The input validator of the exported problem package reads these keys.
INPUT_CONSTRAINTS = {
    "least_rows": 1,
    "most_rows": MAX_SIDE_LENGTH,
    "most_columns": MAX_SIDE_LENGTH,
    "most_cells": MAX_SIDE_LENGTH**2,
    "square_of_different_values": True,
}

_MAX_SIZE = (MAX_SIDE_LENGTH, MAX_SIDE_LENGTH)


def find_constraint_violation(matrix: ScaledMatrix) -> str | None:
    """Describe the first contest constraint that `matrix` violates, or return None if it is a valid input."""
    if matrix.row_count != matrix.column_count or matrix.row_count > MAX_SIDE_LENGTH:
        return (
            f"the grid is a square of side 1 to {MAX_SIDE_LENGTH}, "
            f"and this one is {matrix.row_count:,} × {matrix.column_count:,}"
        )
    if out_of_range := matrix.describe_first_out_of_range(1, matrix.values.size):
        return f"every height is a whole number from 1 to {matrix.values.size}, and {out_of_range}"
    most_frequent_height = int(np.bincount(matrix.values.ravel().astype(int)).argmax())
    positions = np.argwhere(matrix.values == most_frequent_height).tolist()
    if len(positions) == 1:
        return None
    first_cell, second_cell = (matrix.schema.describe_cell(matrix.table, *position) for position in positions[:2])
    return f"all heights differ, and {most_frequent_height} stands at {first_cell} and at {second_cell}"


def generate_random(rng: SeededRandom, row_count: int, column_count: int) -> Array:
    """Return a grid with the heights in uniformly random order."""
    return 1 + rng.draw_permutation(row_count * column_count).reshape(row_count, column_count)


def generate_rising(rng: SeededRandom, row_count: int, column_count: int) -> Array:
    """Return a random grid whose heights increase along every row and every column."""
    # Sorting the columns leaves the rows sorted.
    return np.sort(np.sort(generate_random(rng, row_count, column_count), axis=1), axis=0)


def generate_falling(rng: SeededRandom, row_count: int, column_count: int) -> Array:
    """Return a random grid whose heights decrease along every row and every column."""
    return generate_rising(rng, row_count, column_count)[::-1, ::-1]


def convert_to_ranks(heights: Array) -> Array:
    """Replace each height by its 1-based rank, breaking ties in row-major order, so that all heights differ."""
    return 1 + heights.argsort(axis=None, kind="stable").argsort().reshape(heights.shape)


GENERATORS = InputGenerators(
    kinds={
        "random": GeneratorKind("heights in any order", generate_random, _MAX_SIZE),
        "rising": GeneratorKind("every tree is visible from the north and the west", generate_rising, _MAX_SIZE),
        "falling": GeneratorKind("only the first tree is visible from there", generate_falling, _MAX_SIZE),
    },
    min_size=(1, 1),
    boundary_sizes=(_MAX_SIZE,),
    repair_size=lambda size: (size[0], size[0]),
    repair_values=convert_to_ranks,
)

JUDGING_CONFIG = JudgingConfig(
    ResourceLimits(1, 512),
    (
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "N ≤ 3", 30, lambda side_length, _: side_length <= 3),
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "any", 70, lambda *_: True),
    ),
    (
        SuiteTestSpec("random", (1, 1)),
        *(SuiteTestSpec(kind, (length, length)) for length in (2, 3, 10) for kind in GENERATORS.kinds),
        *(SuiteTestSpec("random", (length, length), seed) for length in (3, 4, 7, 10) for seed in (2, 3, 4)),
    ),
    "The subtasks and the tests are Gridproof's own, not the contest's.",
)
