"""Run the benchmarks and print their results: `dev.py bench [SECTION...]`. Linux only."""

import argparse
import compileall
import platform
import tempfile
from pathlib import Path

from tests.benchmarks import (
    command_line,
    csv_files,
    hint_solutions,
    judge_detection,
    ranking,
    skyscrapers,
    window,
    workbooks,
)
from tests.benchmarks.scoreboard import report

# Each function takes an empty temporary directory, and prints Markdown tables.
SECTIONS = {
    "solvers": command_line.compare_with_baselines,
    "growth": command_line.measure_scaling,
    "start": command_line.measure_startup_and_memory,
    "csv": csv_files.compare_with_pandas,
    "workbooks": workbooks.compare_with_calamine,
    "scoreboard": report.print_default_scoreboard,
    "ranking": ranking.measure_ranking,
    "skyscrapers": skyscrapers.measure_puzzles,
    "stress": judge_detection.measure_stress_detection,
    "judge": judge_detection.measure_judge_detection,
    "hints": hint_solutions.compare_with_claimed_scores,
    "shortlists": judge_detection.grade_shortlist_programs,
    "stalls": window.measure_stalls,
    "bundle": window.measure_bundle_startup,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
requested_sections = parser.parse_args().sections
if unknown_sections := [name for name in requested_sections if name not in SECTIONS]:
    parser.error(f"there is no section {unknown_sections[0]!r}; there are {', '.join(SECTIONS)}")
for package in ("engine", "gui", "resources"):  # an installed copy also has compiled bytecode
    compileall.compile_dir(package, quiet=1)
print(f"Python {platform.python_version()} on {platform.platform()}.")
for name in requested_sections or SECTIONS:
    print()
    with tempfile.TemporaryDirectory() as directory:
        SECTIONS[name](Path(directory))
