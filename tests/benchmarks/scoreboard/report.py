"""Evaluate many cases, and print, save and compare the results."""

import json
from collections import Counter, defaultdict

from . import gradebooks, height_grids, roll_calls  # noqa: F401  (importing them fills CASE_KINDS)
from .kinds import CASE_KINDS, iter_cases
from .outcomes import CORRECT, OUTCOMES, CaseResult, evaluate_case

DEFAULT_SEED_COUNT = 1


def get_kind_name(case_name):
    """Return the first part of a case name, which has the form KIND.VOCABULARY.NUMBER."""
    return case_name.split(".")[0]


def is_failure(result):
    """Return whether `result` is a false alarm, or is not correct even after suggestions."""
    return result.outcome not in OUTCOMES[:2] or result.is_false_alarm


def evaluate_cases(kinds, seeds, failure_directory=None):
    """Return each CaseResult by case name. Write the inputs that fail to `failure_directory`, if it is given."""
    results = {}
    for case_name, table in iter_cases(kinds, seeds):
        results[case_name] = evaluate_case(table, CASE_KINDS[get_kind_name(case_name)].is_clean)
        if failure_directory and is_failure(results[case_name]):
            failure_directory.mkdir(parents=True, exist_ok=True)
            (failure_directory / f"{case_name}.txt").write_text(table.to_text(), "utf-8")
    return results


def print_scoreboard(results):
    """Print a Markdown table of outcome counts for each kind, followed by totals."""
    kinds = defaultdict(list)
    totals = defaultdict(list)
    for case_name, result in results.items():
        kind, vocabulary, _ = case_name.split(".")
        kinds[kind].append(result)
        totals["All clean" if kind.startswith("clean") else f"All dressed, {vocabulary} words"].append(result)
    print(f"| Kind | Cases | {' | '.join(map(str.capitalize, OUTCOMES))} | False alarms |")
    print("|---" * (len(OUTCOMES) + 3) + "|")
    for title, group in [*sorted(kinds.items()), *sorted(totals.items()), ("All", list(results.values()))]:
        counts = Counter(result.outcome for result in group)
        cells = [len(group), *(counts[outcome] for outcome in OUTCOMES), sum(result.is_false_alarm for result in group)]
        print(f"| {title} | {' | '.join(map(str, cells))} |")


def format_outcome(result):
    """Return the outcome of `result`, with a remark if it is a false alarm."""
    return f"{result.outcome}, false alarm" if result.is_false_alarm else result.outcome


def save_results(results, path):
    """Write `results` to `path` as JSON."""
    path.write_text(json.dumps(results, indent=0, ensure_ascii=False), "utf-8")


def load_results(path):
    """Read the results that `save_results` wrote to `path`."""
    return {case_name: CaseResult(*result) for case_name, result in json.loads(path.read_text("utf-8")).items()}


def report_regressions(before, after):
    """Print the cases that are worse in `after` than in `before`, and return their names."""
    common_cases = [case_name for case_name in after if case_name in before]
    regressions = [case_name for case_name in common_cases if after[case_name].is_worse_than(before[case_name])]
    for case_name in regressions:
        transition = f"{format_outcome(before[case_name])} → {format_outcome(after[case_name])}"
        print(f"{case_name}: {transition}: {after[case_name].detail}")
    no_longer_correct_count = sum(
        before[case_name].outcome == CORRECT != after[case_name].outcome for case_name in regressions
    )
    improved_count = sum(before[case_name].is_worse_than(after[case_name]) for case_name in common_cases)
    print(
        f"Of {len(common_cases)} cases in both, {improved_count} got better and {len(regressions)} worse; "
        f"{no_longer_correct_count} are no longer right."
    )
    return regressions


def print_default_scoreboard(_directory):
    """Evaluate every kind with the default seeds, and print the scoreboard."""
    print_scoreboard(evaluate_cases(CASE_KINDS, range(DEFAULT_SEED_COUNT)))
