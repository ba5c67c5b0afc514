"""Measure how reliably `stress` and `judge` detect the incorrect programs in `tests/data/programs`."""

import time
from contextlib import ExitStack
from itertools import groupby
from statistics import median

from engine.judge.compiler import prepare_program
from engine.judge.runner import CaseRunner
from engine.judge.stress import iter_stress_inputs
from tests.benchmarks.reporting import print_header, print_row
from tests.helpers.submissions import (
    CORRECT_PROGRAMS,
    INCORRECT_PROGRAMS,
    SHORTLIST_SOURCES,
    build_test_program,
    create_stress_config,
    get_program_problem,
    grade_programs,
    is_multi_case,
)

SEEDS = range(1, 6)


def find_first_failures(names, seed, build_directory):
    """Map each program that fails to the 1-based number of the case at which `stress` would stop.

    All programs in `names` run on the same inputs.
    """
    problem = get_program_problem(names[0])
    config = create_stress_config(names[0], seed)
    limits = problem.judging.limits._replace(cpu_seconds=config.time_limit)
    first_failures = {}
    with ExitStack() as stack:
        runners = {}
        for name in names:
            command = [str(build_test_program(name, build_directory))]
            program = stack.enter_context(prepare_program(command, limits, lambda: None))
            runners[name] = CaseRunner(problem, program, config.is_judge_form)
        inputs = iter_stress_inputs(problem.generators, config.case_count, seed, config.is_judge_form)
        for case_number, cases in enumerate(inputs, 1):
            for name, runner in runners.items():
                if name not in first_failures and runner.run_cases(cases).failure_kind:
                    first_failures[name] = case_number
    return first_failures


def _group_programs(names):
    """Return (title, program names) for each combination of problem and input form, sorted by title."""

    def get_group_title(name):
        key = get_program_problem(name).key
        return f"{key}, the judge's form" if is_multi_case(name) else key

    return [(title, list(group)) for title, group in groupby(sorted(names, key=get_group_title), get_group_title)]


def _iter_program_groups():
    """Yield (title, incorrect program names, correct program name) for each problem and input form."""
    groups = zip(_group_programs(INCORRECT_PROGRAMS), _group_programs(CORRECT_PROGRAMS), strict=True)
    for (title, incorrect_names), (_, [correct_name]) in groups:
        yield title, incorrect_names, correct_name


def measure_stress_detection(directory):
    """Print how often, and after how many cases, `stress` detects the incorrect programs under each of SEEDS."""
    print_header("Programs", "Wrong ones", "Runs that caught them", "Median case", "Runs that the right one passed")
    undetected = []
    for title, incorrect_names, correct_name in _iter_program_groups():
        case_numbers = []
        pass_count = 0
        for seed in SEEDS:
            failures = find_first_failures([*incorrect_names, correct_name], seed, directory)
            undetected += [(name, seed) for name in incorrect_names if name not in failures]
            case_numbers += [failures[name] for name in incorrect_names if name in failures]
            pass_count += correct_name not in failures
        print_row(
            title,
            len(incorrect_names),
            f"{len(case_numbers)} of {len(incorrect_names) * len(SEEDS)}",
            f"{median(case_numbers):.0f}",
            f"{pass_count} of {len(SEEDS)}",
        )
    for name, seed in undetected:
        print(f"Missed {name} with seed {seed}.")


def measure_judge_detection(directory):
    """Print how many incorrect programs score below 100, and each correct program's score and grading time."""
    print_header("Programs", "Wrong ones below 100", "The right one's score", "Making the suite and judging it")
    for title, incorrect_names, correct_name in _iter_program_groups():
        detected_count = sum(result.score < 100 for result in grade_programs(incorrect_names, directory).values())
        start_time = time.perf_counter()
        score = grade_programs([correct_name], directory)[correct_name].score
        seconds = time.perf_counter() - start_time
        print_row(title, f"{detected_count} of {len(incorrect_names)}", score, f"{seconds:.1f} s")


def grade_shortlist_programs(directory):
    """Print the score of each heuristic program that tries only some of the candidates."""
    print_header("Program", "Score")
    for _, names in _group_programs(SHORTLIST_SOURCES):
        for name, result in grade_programs(names, directory).items():
            print_row(name, result.score)
