"""Contest definitions: seeded input generators, resource limits, test suites and subtasks."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.table.cells import Array, Cells, downcast_integers
from engine.table.data import TableData
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_list, quote_text

type TableSize = tuple[int, int]  # (row count, column count)

UNOFFICIAL_SUBTASK_PREFIX = "our group: "  # precedes the constraints of a subtask that the contest did not have


class SeededRandom:
    """A SplitMix64 generator. Unlike NumPy's generators, it guarantees the same numbers on every platform.

    Its n-th number does not depend on the earlier ones, so it vectorizes. The uint64 arithmetic wraps around by
    design. Every bound must fit in int64.
    """

    def __init__(self, seed: int) -> None:
        self._state = seed % 2**64

    def _draw_uint64(self, count: int) -> Array:
        """Return the next `count` uint64 values."""
        increment = 0x9E3779B97F4A7C15
        numbers = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(increment) + np.uint64(self._state)
        self._state = (self._state + count * increment) % 2**64
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            numbers ^= numbers >> np.uint64(shift)
            numbers *= np.uint64(factor)
        numbers ^= numbers >> np.uint64(31)
        return numbers

    def draw_integers(self, bound: int, *shape: int) -> Array:
        """Return an int64 array of `shape`, with values from 0 to `bound` - 1."""
        numbers: Array = self._draw_uint64(math.prod(shape)) % np.uint64(bound)
        return numbers.view(np.int64).reshape(shape)

    def draw_integer(self, min_value: int, max_value: int) -> int:
        """Return an integer from `min_value` to `max_value`, inclusive."""
        return min_value + int(self.draw_integers(max_value - min_value + 1, 1)[0])

    def draw_permutation(self, count: int) -> Array:
        """Return a random permutation of 0 to `count` - 1.

        The index in the low bits makes the sort keys distinct, so every sorting algorithm gives the same order.
        """
        index_mask = np.uint64((1 << count.bit_length()) - 1)
        keys: Array = np.sort(self._draw_uint64(count) & ~index_mask | np.arange(count, dtype=np.uint64)) & index_mask
        return keys.view(np.int64)


class GeneratorKind(NamedTuple):
    """A family of generated inputs, designed to expose the mistakes that `targeted_mistakes` describes."""

    targeted_mistakes: str
    generate_values: Callable[[SeededRandom, int, int], Array]
    max_size: TableSize  # the worst-case size within the contest's limits
    is_used_in_stress: bool = True  # adding a kind that `stress` uses changes the inputs of every seed


class InputGenerators(NamedTuple):
    """A contest's input generators, and the sizes that they support."""

    kinds: dict[str, GeneratorKind]  # the first is the default
    min_size: TableSize
    boundary_sizes: tuple[TableSize, ...] = ()  # small sizes with one side at or near a limit
    max_case_count: int = 0  # the maximum number of small cases in one input of the judge's multi-case format
    # These return the nearest size, and the nearest values, that satisfy the contest's constraints.
    repair_size: Callable[[TableSize], TableSize] = lambda size: size
    repair_values: Callable[[Array], Array] = lambda values: values

    def generate_table(self, size: TableSize | None, kind: str = "", seed: int = 1) -> TableData:
        """Generate a table of `kind`. If `size` is None, use the kind's `max_size`."""
        kind = resolve_generator_kind(kind, list(self.kinds))
        row_count, column_count = size or self.kinds[kind].max_size
        if min(row_count, column_count) < 1:
            raise InputError(
                "A table needs at least one row and one column.",
                code="invalid-table-size",
                fields={"row_count": row_count, "column_count": column_count},
            )
        limits.check_cell_limit(row_count, column_count)
        values = self.kinds[kind].generate_values(SeededRandom(seed), row_count, column_count)
        return create_table_from_array(values)


class PuzzleGenerator(NamedTuple):
    """The table generator of a problem that has no contest."""

    kinds: tuple[str, ...]  # the first is the default
    generate_table: Callable[[TableSize | None, str, int, ProgressCallback], TableData]  # (size, kind, seed, progress)


def resolve_generator_kind(kind: str, kinds: Sequence[str]) -> str:
    """Return `kind`, or the first of `kinds` if it is empty. Raise InputError if it is unknown."""
    if kind and kind not in kinds:
        choices = format_list(kinds, max_items=len(kinds), conjunction="or")
        raise InputError(
            f"There is no kind {quote_text(kind)}. Choose {choices}.",
            code="unknown-generator-kind",
            fields={"kind": kind},
        )
    return kind or kinds[0]


def create_table_from_array(values: Array) -> TableData:
    """Return an unnamed table with a copy of the integer or boolean `values`."""
    integers = values.view("i1") if values.dtype == bool else values
    return TableData(Cells(downcast_integers(integers).copy(order="C")))


class ResourceLimits(NamedTuple):
    """The CPU time and memory that a submission may use on one test."""

    cpu_seconds: float = 3.0
    memory_megabytes: int = 1024


class SuiteTestSpec(NamedTuple):
    """The generator parameters of one test in the fixed suite."""

    kind: str
    size: TableSize
    seed: int = 1
    case_count: int = 1  # values above 1 apply only to the judge's multi-case format

    def generate_cases(self, generators: InputGenerators) -> list[Array]:
        """Generate the test's cases. The first has the full size, and the others have random sizes up to it.

        This exposes programs that do not reset their state between cases.
        """
        rng = SeededRandom(self.seed)
        generate_values = generators.kinds[self.kind].generate_values
        cases = [generate_values(rng, *self.size)]
        for _ in range(self.case_count - 1):
            row_count, column_count = map(rng.draw_integer, generators.min_size, self.size, strict=True)
            cases.append(generate_values(rng, row_count, column_count))
        return [values.astype(np.int64) for values in cases]


class Subtask(NamedTuple):
    """A scoring group. It contains every test whose cases all satisfy `accepts_size`."""

    constraints: str
    points: int
    accepts_size: Callable[[int, int], bool]  # (row count, column count)


class JudgingConfig(NamedTuple):
    """The limits, subtasks and tests with which a contest judges a submission."""

    limits: ResourceLimits
    subtasks: tuple[Subtask, ...]  # their points sum to 100
    test_specs: tuple[SuiteTestSpec, ...]
    attribution: str  # a sentence that credits the source of the subtasks
