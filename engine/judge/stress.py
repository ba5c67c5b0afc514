"""Stress-test a program: run it on generated inputs, from tiny ones up to the contest's limits, until it fails.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice, product
from typing import NamedTuple

import numpy as np

from engine.domain.contest import GeneratorKind, InputGenerators, ResourceLimits, SeededRandom, TableSize
from engine.domain.problem import Problem
from engine.judge.compiler import prepare_program
from engine.judge.hints import HintRecommendation, get_subtask_hints, select_hint_after_grading
from engine.judge.runner import CaseRunner, RunResult, describe_cases, format_failure_kind, validate_judge_form
from engine.judge.shrinking import InputCases
from engine.judge.verdicts import FailureKind
from engine.table.cells import Array
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import format_count

MAX_TINY_CELLS = 9
MAX_SMALL_SIDE = 8
# The input with the maximum case count repeats this many tables. Generating every case would only cost time.
BATCH_DISTINCT_CASE_COUNT = 100


class StressConfig(NamedTuple):
    """The options of a stress test."""

    case_count: int = 200  # the number of generated inputs
    seed: int = 1
    time_limit: float = 3.0  # CPU seconds for each run
    is_judge_form: bool = False  # each input starts with a case count
    memory_limit: int | None = None  # megabytes; None selects the contest's limit
    compiler_flags: Sequence[str] = ()


class StressResult(NamedTuple):
    """The outcome of a stress test: statistics of the runs that passed, and the shrunk failure if there was one."""

    passed_count: int
    slowest_run: tuple[float, str]  # CPU seconds, and a description of the input
    peak_megabytes: float
    failure: RunResult | None
    hint: HintRecommendation | None = None

    def format_report(self) -> str:
        """Return the report of the failure, or a summary of the resource usage if every run passed."""
        passed_cases = format_count(self.passed_count, "case")
        if self.failure:
            if self.passed_count:
                summary = f"The program passed {passed_cases} before it failed."
            else:
                summary = "The program failed the very first case."
            return f"{self.failure.format_report()}\n\n{summary}"
        cpu_seconds, input_description = self.slowest_run
        return (
            f"Passed {passed_cases}. The slowest took {cpu_seconds:.2f} s of CPU time, on {input_description}. "
            f"The program used at most {self.peak_megabytes:,.0f} MB of memory."
        )


def run_stress_test(
    problem: Problem,
    command: Sequence[str],
    config: StressConfig,
    progress: ProgressCallback = ignore_progress,
) -> StressResult:
    """Run `command` on generated inputs, and stop at the first failure to shrink it."""
    validate_judge_form(problem, config.is_judge_form)
    if config.case_count < 1:
        raise InputError(
            "The number of cases must be 1 or more.",
            code="stress-case-count-too-small",
            fields={"case_count": config.case_count},
        )
    memory_limit = problem.judging.limits.memory_megabytes if config.memory_limit is None else config.memory_limit
    limits = ResourceLimits(config.time_limit, memory_limit)
    fraction_done = 0.0
    slowest_run = (0.0, "")
    peak_megabytes = 0.0
    progress(fraction_done, "Preparing the program")
    with prepare_program(command, limits, lambda: progress(fraction_done), config.compiler_flags) as program:
        runner = CaseRunner(problem, program, config.is_judge_form)
        inputs = iter_stress_inputs(problem.generators, config.case_count, config.seed, config.is_judge_form)
        for index, cases in enumerate(inputs):
            fraction_done = index / config.case_count
            description = describe_cases(cases)
            progress(fraction_done, f"Case {index + 1:,} of {config.case_count:,}: {description}")
            run = runner.run_cases(cases)
            if run.failure_kind:
                progress(
                    fraction_done,
                    f"{format_failure_kind(run.failure_kind)} on {description}. Looking for a smaller input",
                )
                failure = runner.shrink_failure(run)
                hint = _select_hint(runner, failure, scale_progress(progress, fraction_done, fraction_done))
                return StressResult(index, slowest_run, peak_megabytes, failure, hint)
            slowest_run = max(slowest_run, (run.process_result.cpu_seconds, description))
            peak_megabytes = max(peak_megabytes, run.process_result.peak_megabytes)
    return StressResult(config.case_count, slowest_run, peak_megabytes, None)


def _select_hint(runner: CaseRunner, failure: RunResult, progress: ProgressCallback) -> HintRecommendation | None:
    """Return the hint for `failure`.

    A timeout on one large table does not show which subtasks the program can pass, so a slow program is also run on
    the largest test of each subtask.
    """
    problem = runner.problem
    if failure.failure_kind is not FailureKind.TIME_LIMIT or failure.has_io_mismatch:
        return failure.recommend_hint(problem)
    progress(0, "Finding the first subtask that is too much for the program")
    failure_kinds: dict[int, FailureKind | None] = {}  # by subtask number
    for hints, subtask in zip(get_subtask_hints(problem), problem.judging.subtasks, strict=True):
        if any(failure_kinds[number] for number in hints.prerequisites):
            failure_kinds[hints.number] = FailureKind.TIME_LIMIT
            continue
        specs = [
            spec for spec in problem.judging.test_specs if spec.case_count == 1 and subtask.accepts_size(*spec.size)
        ]
        largest_spec = max(specs, key=lambda spec: math.prod(spec.size))
        failure_kinds[hints.number] = runner.run_cases(largest_spec.generate_cases(problem.generators)).failure_kind
    return select_hint_after_grading(problem, list(failure_kinds.values())) or failure.recommend_hint(problem)


def iter_stress_inputs(
    generators: InputGenerators, input_count: int, seed: int, is_judge_form: bool
) -> Iterator[InputCases]:
    """Yield `input_count` inputs, in the order that finds bugs soonest.

    Most inputs are small, since those find most bugs. In judge form, one input with the maximum case count follows.
    Then come inputs of growing size, and finally each generator kind at its maximum size.
    """
    rng = SeededRandom(seed)
    kinds = [kind for kind in generators.kinds.values() if kind.is_used_in_stress]
    max_size_count = min(len(kinds), input_count // 2)
    growing_count = (input_count - max_size_count) // 5
    has_batch_input = bool(is_judge_form and generators.max_case_count and growing_count)
    small_count = input_count - max_size_count - growing_count - has_batch_input
    tiny_sizes = _list_tiny_sizes(generators)

    def generate_case(kind: GeneratorKind, size: TableSize) -> Array:
        return kind.generate_values(rng, *generators.repair_size(size)).astype(np.int64)

    def generate_tiny_case() -> Array:
        kind = kinds[rng.draw_integer(0, len(kinds) - 1)]
        size = tiny_sizes[rng.draw_integer(0, len(tiny_sizes) - 1)]
        return generate_case(kind, size)

    def generate_input(kind: GeneratorKind, size: TableSize) -> InputCases:
        cases = [generate_case(kind, size)]
        if is_judge_form and math.prod(size) + 2 * MAX_TINY_CELLS <= math.prod(kind.max_size):
            # Adjacent cases of different sizes expose state that a program fails to reset between cases.
            for _ in range(rng.draw_integer(1, 2)):
                cases.insert(rng.draw_integer(0, len(cases)), generate_tiny_case())
        return cases

    for kind, size in islice(_iter_small_specs(generators, rng), small_count):
        yield generate_input(kind, size)
    if has_batch_input:
        case_pool = [generate_tiny_case() for _ in range(BATCH_DISTINCT_CASE_COUNT)]
        yield [case_pool[index] for index in rng.draw_integers(BATCH_DISTINCT_CASE_COUNT, generators.max_case_count)]
    for index, kind in zip(range(growing_count), cycle(kinds)):
        yield generate_input(kind, _interpolate_size(kind, (index + 1) / (growing_count + 1), rng))
    for kind in kinds[:max_size_count]:
        yield [generate_case(kind, kind.max_size)]


def _list_tiny_sizes(generators: InputGenerators) -> list[TableSize]:
    """Return every valid size of at most MAX_TINY_CELLS cells, smallest first."""
    min_rows, min_columns = generators.min_size
    sizes = product(range(min_rows, MAX_TINY_CELLS + 1), range(min_columns, MAX_TINY_CELLS + 1))
    valid_sizes = (size for size in sizes if math.prod(size) <= MAX_TINY_CELLS and generators.repair_size(size) == size)
    return sorted(valid_sizes, key=math.prod)


def _iter_small_specs(generators: InputGenerators, rng: SeededRandom) -> Iterator[tuple[GeneratorKind, TableSize]]:
    """Yield (kind, size) pairs endlessly, in rounds of one tiny size, two random small sizes and one boundary size."""
    # Kinds that differ only in their maximum size count once.
    kinds = list({kind.generate_values: kind for kind in generators.kinds.values() if kind.is_used_in_stress}.values())
    tiny_sizes = _list_tiny_sizes(generators)
    tiny_specs = _cycle_kind_size_pairs(kinds, tiny_sizes)
    boundary_specs = _cycle_kind_size_pairs(kinds, generators.boundary_sizes or tiny_sizes)
    min_rows, min_columns = generators.min_size
    for tiny_spec, boundary_spec in zip(tiny_specs, boundary_specs, strict=True):
        yield tiny_spec
        for _ in range(2):
            row_count = rng.draw_integer(max(2, min_rows), MAX_SMALL_SIDE)
            column_count = rng.draw_integer(max(2, min_columns), MAX_SMALL_SIDE)
            yield kinds[rng.draw_integer(0, len(kinds) - 1)], (row_count, column_count)
        yield boundary_spec


def _cycle_kind_size_pairs(
    kinds: Sequence[GeneratorKind], sizes: Sequence[TableSize]
) -> Iterator[tuple[GeneratorKind, TableSize]]:
    """Yield (kind, size) pairs endlessly, advancing both at each step.

    The kinds shift by one after each full period, so that every kind is eventually paired with every size.
    """
    for index in count():
        shift = index // math.lcm(len(kinds), len(sizes))
        yield kinds[(index + shift) % len(kinds)], sizes[index % len(sizes)]


def _interpolate_size(kind: GeneratorKind, fraction: float, rng: SeededRandom) -> TableSize:
    """Interpolate geometrically from 4 × 4 (`fraction` 0) to `kind.max_size` (1), with jitter to vary the parity."""
    row_count, column_count = (
        min(max_length, round(4 * (max_length / 4) ** fraction) + rng.draw_integer(0, 2))
        for max_length in kind.max_size
    )
    return row_count, column_count
