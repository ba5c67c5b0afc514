"""Benchmark the command line's time and memory, with each run in a new process."""

import subprocess
import sys
from pathlib import Path

from tests.benchmarks.inputs import (
    WEIGHTS_KINDS,
    WEIGHTS_SIZES,
    ensure_contest_file,
    ensure_largest_council_file,
    write_roll_call,
)
from tests.benchmarks.reporting import format_milliseconds, format_ratio, print_header, print_row
from tests.benchmarks.timing import CliMeasurement, compute_column_minima, measure_cli, time_process

BASELINES_DIRECTORY = Path(__file__).with_name("baselines")
RUN_COUNT = 7
BASELINE_BUDGET_SECONDS = 3  # a case is not repeated once the C++ baseline has used this much time on it
EMPTY_CPP_SOURCE = "#include <string>\nint main(int n, char** a) { return std::string(a[0]).empty(); }"


def _compile_baselines(directory):
    """Compile the executables `council`, `weights` and `empty` into `directory`."""
    empty_source = directory / "empty.cpp"
    empty_source.write_text(EMPTY_CPP_SOURCE)
    for source in (BASELINES_DIRECTORY / "council.cpp", BASELINES_DIRECTORY / "weights.cpp", empty_source):
        subprocess.run(["g++", "-O2", "-std=c++17", "-o", directory / source.stem, source], check=True)


def _time_solvers(directory, problem_key, input_path):
    """Return the best times of (Gridproof without start-up, the C++ process, the Gridproof process).

    Exit if the two programs' outputs differ.
    """
    engine_output = directory / "engine-output"
    baseline_output = directory / "baseline-output"
    command = [sys.executable, "-m", "engine", "solve", problem_key, input_path]
    runs = []
    baseline_total_seconds = 0
    while len(runs) < RUN_COUNT and baseline_total_seconds < BASELINE_BUDGET_SECONDS:
        solve_seconds = measure_cli("solve", problem_key, input_path, output_path=engine_output).seconds
        baseline_seconds = time_process([directory / problem_key], input_path, baseline_output)
        process_seconds = time_process(command, output_path=engine_output)
        runs.append((solve_seconds, baseline_seconds, process_seconds))
        baseline_total_seconds += baseline_seconds
    if engine_output.read_bytes() != baseline_output.read_bytes():
        sys.exit(f"The outputs of Gridproof and the C++ baseline differ on {input_path.name}.")
    return compute_column_minima(runs)


def compare_with_baselines(directory):
    """Print the council and weights solvers' times next to those of the C++ baselines."""
    _compile_baselines(directory)
    cpp_startup_seconds = min(time_process([directory / "empty"]) for _ in range(21))
    cases = [("council", (300_000, 20), "all close", "close")]
    cases += [("weights", size, label, kind) for size in WEIGHTS_SIZES for label, kind in WEIGHTS_KINDS.items()]
    print_header("Read + solve + write", "Gridproof", "C++", "Ratio", "With start-up", "Ratio")
    for problem_key, size, label, kind in cases:
        input_path = ensure_contest_file(directory, problem_key, size, kind)
        solve_seconds, baseline_seconds, process_seconds = _time_solvers(directory, problem_key, input_path)
        baseline_solve_seconds = baseline_seconds - cpp_startup_seconds
        print_row(
            f"{problem_key} {size[0]:,} × {size[1]:,}, {label}",
            format_milliseconds(solve_seconds),
            format_milliseconds(baseline_solve_seconds),
            format_ratio(solve_seconds / baseline_solve_seconds, 1),
            format_milliseconds(process_seconds),
            format_ratio(process_seconds / baseline_seconds, 1),
        )
    cpp_startup = format_milliseconds(cpp_startup_seconds)
    print(f"\nAll answers agree. The start of a C++ program, {cpp_startup}, is taken off for the first ratio.")


def measure_scaling(directory):
    """Print how time and memory grow when a table has ten times as many cells."""
    print_header("Ten times the cells", "Time", "Ratio", "Memory above the imports'", "Ratio")
    for problem_key, kind, small_size, large_size in (
        ("council", "close", (300_000, 20), (3_000_000, 20)),
        ("trees", "random", (1012, 1012), (3200, 3200)),
    ):
        paths = [ensure_contest_file(directory, problem_key, size, kind) for size in (small_size, large_size)]
        runs = [[measure_cli("solve", problem_key, path) for path in paths] for _ in range(RUN_COUNT)]
        small_runs, large_runs = zip(*runs, strict=True)
        small = CliMeasurement(*compute_column_minima(small_runs))
        large = CliMeasurement(*compute_column_minima(large_runs))
        print_row(
            f"{problem_key}, to {large_size[0]:,} × {large_size[1]:,}",
            f"{format_milliseconds(small.seconds)} → {format_milliseconds(large.seconds)}",
            f"{large.seconds / small.seconds:.1f}",
            f"{small.added_megabytes:.0f} MB → {large.added_megabytes:.0f} MB",
            f"{large.added_megabytes / small.added_megabytes:.1f}",
        )


def measure_startup_and_memory(directory):
    """Print the start-up time, the peak memory on the largest council, and the times for two wide councils."""
    tiny_path = ensure_contest_file(directory, "trees", (3, 3), "random")
    solve_command = [sys.executable, "-m", "engine", "solve", "trees", tiny_path]
    numpy_command = [sys.executable, "-c", "import numpy"]
    runs = [(time_process(solve_command), time_process(numpy_command)) for _ in range(31)]
    startup_seconds, numpy_seconds = compute_column_minima(runs)
    print_header("Command line", "Measured")
    print_row(
        "Start-up, solving a 3 × 3 grid",
        f"{format_milliseconds(startup_seconds)}, {startup_seconds / numpy_seconds:.2f} × `import numpy`",
    )

    peak_megabytes = measure_cli("solve", "council", ensure_largest_council_file(directory)).peak_megabytes
    print_row("Peak memory, council 300,000 × 20", f"{peak_megabytes:.0f} MB")

    wide_path = ensure_contest_file(directory, "council", (435, 1500), "close")
    seconds = min(measure_cli("solve", "council", wide_path).seconds for _ in range(RUN_COUNT))
    print_row("council 435 × 1,500, all close", format_milliseconds(seconds))

    arguments = "solve", "council", write_roll_call(directory, 750, 3000), "--votes-needed", "majority"
    seconds = min(measure_cli(*arguments).seconds for _ in range(RUN_COUNT))
    remark = ", over 2 s" if seconds > 2 else ""
    print_row("council 750 × 3,000 with absences, all close, by `majority`", format_milliseconds(seconds) + remark)
