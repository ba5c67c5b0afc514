"""A duplicate key would let one problem hide another's question, option or saved files."""

from collections import Counter

import pytest

from engine.importing.options import SHARED_OPTION_FIELDS
from engine.problems import PROBLEMS, get_problem_options

SETTINGS = {setting for problem in PROBLEMS.values() for setting in problem.get_settings(*problem.questions)}
PROBLEM_OPTIONS = {option for problem in PROBLEMS.values() for option in problem.schema.import_options}
KEYS_BY_KIND = {
    "corner headers": [problem.schema.corner_header for problem in PROBLEMS.values()],
    "questions": [question.key for problem in PROBLEMS.values() for question in problem.questions],
    "options": [
        *(setting.key for setting in SETTINGS),
        *SHARED_OPTION_FIELDS,
        *(option.key for option in PROBLEM_OPTIONS if not option.is_setting),
    ],
}


@pytest.mark.parametrize("kind", KEYS_BY_KIND)
def test_keys_are_unique(kind):
    assert [key for key, count in Counter(KEYS_BY_KIND[kind]).items() if count > 1] == []


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_option_keys_refer_to_declarations(problem):
    schema = problem.schema
    setting_keys = {setting.key for setting in problem.get_settings(*problem.questions)}
    assert {option.key for option in schema.import_options if option.is_setting} <= setting_keys
    assert {schema.maxima_option_key, schema.points_option_key} <= {"", *get_problem_options()}
