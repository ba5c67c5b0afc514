"""Measure import accuracy on seeded tables: `python -m tests.benchmarks.scoreboard`."""

import argparse
import sys
from pathlib import Path

from .report import (
    CASE_KINDS,
    DEFAULT_SEED_COUNT,
    evaluate_cases,
    format_outcome,
    is_failure,
    load_results,
    print_scoreboard,
    report_regressions,
    save_results,
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kinds", nargs="*", help="only the kinds whose names contain one of these")
parser.add_argument("--seeds", type=int, default=DEFAULT_SEED_COUNT, help="how many seeds")
parser.add_argument("--first-seed", type=int, default=0)
parser.add_argument("--list", action="store_true", help="list the cases that fail")
parser.add_argument("--write", type=Path, metavar="DIRECTORY", help="write the cases that fail")
parser.add_argument("--save", type=Path, metavar="FILE", help="save each case's outcome")
parser.add_argument("--against", type=Path, metavar="FILE", help="list the cases that are worse than in this file")
parser.add_argument("--load", type=Path, metavar="FILE", help="take the outcomes from a saved file, and read nothing")
args = parser.parse_args()

kinds = [name for name in CASE_KINDS if not args.kinds or any(substring in name for substring in args.kinds)]
if not kinds:
    parser.error(f"there is no such kind; there are {', '.join(CASE_KINDS)}")
seeds = range(args.first_seed, args.first_seed + args.seeds)
results = load_results(args.load) if args.load else evaluate_cases(kinds, seeds, args.write)
print_scoreboard(results)
if args.save:
    save_results(results, args.save)
if args.list:
    for case, result in results.items():
        if is_failure(result):
            print(f"{case}: {format_outcome(result)}: {result.detail}")
if args.against:
    baseline = load_results(args.against)
    if not baseline.keys() & results.keys():
        parser.error(f"{args.against} has none of these cases; it was saved with other seeds")
    sys.exit(bool(report_regressions(baseline, results)))
