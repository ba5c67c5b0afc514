"""Test that the import scoreboard classifies outcomes and detects regressions."""

import random

import pytest

from tests.benchmarks.scoreboard import gradebooks, report
from tests.benchmarks.scoreboard.clean import generate_gradebook
from tests.benchmarks.scoreboard.kinds import CASE_KINDS, iter_cases
from tests.benchmarks.scoreboard.outcomes import (
    CORRECT,
    CORRECT_AFTER_SUGGESTIONS,
    REJECTED,
    WRONG_WITH_WARNING,
    WRONG_WITHOUT_WARNING,
    CaseResult,
    evaluate_case,
)


def make_transformed_table(*transforms):
    table = generate_gradebook(
        random.Random(1), "known", class_sizes=(25,), scales=((0, (100,), 1),), noise_levels=(0.2,)
    )
    for transform in transforms:
        transform(table)
    return table


def change_score(table):
    table.sheet[3][2] += 1


def change_name(table):
    table.sheet[3][0] = "Zed Young"


def insert_no_data_code(table):
    table.values[2][1] = table.sheet[3][2] = -9999


def corrupt_score(table):
    table.sheet[3][2] = "4x7"


@pytest.mark.parametrize(
    ("transforms", "outcome"),
    [
        ([], CORRECT),
        ([gradebooks.add_total_column], CORRECT),
        ([gradebooks.convert_to_long_format], CORRECT_AFTER_SUGGESTIONS),
        ([corrupt_score], REJECTED),
        ([insert_no_data_code, change_name], WRONG_WITH_WARNING),
        ([change_score], WRONG_WITHOUT_WARNING),
        ([change_name], WRONG_WITHOUT_WARNING),
    ],
)
def test_each_outcome_is_classified(transforms, outcome):
    assert evaluate_case(make_transformed_table(*transforms), is_clean=False)[:2] == (outcome, False)


def test_only_a_warning_on_a_clean_table_is_a_false_alarm():
    assert evaluate_case(make_transformed_table(insert_no_data_code), is_clean=True)[:2] == (CORRECT, True)
    assert evaluate_case(make_transformed_table(insert_no_data_code), is_clean=False)[:2] == (CORRECT, False)
    assert evaluate_case(make_transformed_table(), is_clean=True)[:2] == (CORRECT, False)


def test_a_case_does_not_depend_on_the_other_kinds():
    all_cases = {case: table.to_text() for case, table in iter_cases(CASE_KINDS, range(1))}
    single_kind_cases = {case: table.to_text() for case, table in iter_cases(["scores-total"], range(1))}
    assert single_kind_cases
    assert single_kind_cases.items() < all_cases.items()


def test_comparison_with_saved_results_lists_regressions(tmp_path):
    correct = CaseResult(CORRECT, False, "")
    suggested = CaseResult(CORRECT_AFTER_SUGGESTIONS, False, "")
    false_alarm = CaseResult(CORRECT, True, "")
    report.save_results(
        {"same": correct, "regressed": correct, "warned": correct, "fixed": suggested}, tmp_path / "before.json"
    )
    after = {"same": correct, "regressed": suggested, "warned": false_alarm, "fixed": correct, "new": suggested}
    assert report.report_regressions(report.load_results(tmp_path / "before.json"), after) == ["regressed", "warned"]
