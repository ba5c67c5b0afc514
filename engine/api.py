"""The steps from a source and option values to a result, which the command line and `engine.solve` share."""

import json
from collections.abc import Collection, Iterator, Mapping, Sized
from typing import Any

from engine.domain.problem import Problem, Question
from engine.domain.result import SolveResult, solve_table
from engine.domain.settings import MetadataColumnSetting, get_solver_settings, parse_list_option
from engine.export.contest import export_case_contest, export_results_contest
from engine.export.json import export_results_json
from engine.importing import ImportOptions, ImportResult, Source, import_table
from engine.importing.options import OPTION_NONE, SHARED_OPTION_FIELDS, join_option_list, split_option_list
from engine.importing.reader import iter_cases, require_single_case
from engine.problems import get_option_settings, get_problem_options, get_question
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback

type OptionValues = Mapping[str, object]  # settings and import options by key, from flags or from keywords


def solve_to_dict(question_key: str, content: str | bytes, option_values: OptionValues) -> dict[str, Any]:
    """Import `content`, answer the question `question_key`, and return the result as a JSON object.

    Raises:
        TypeError: `option_values` has a key that is neither a setting nor an import option.
        InputError: The question, the table or an option's value is invalid.
    """
    settings = get_option_settings()
    if unknown_keys := set(option_values) - {*settings, *_get_import_option_keys()}:
        raise TypeError(f"solve() got an unexpected keyword argument {min(unknown_keys)!r}")
    problem, question = get_question(question_key)
    for key, value in _drop_empty_options(option_values).items():
        if isinstance(value, Mapping) and not (key in settings and settings[key].accepts_dict):
            raise InputError(
                f"“{key}” takes no dict. Give a text or a list, as on the command line.",
                code="option-is-dict",
                fields={"option": key},
            )
    options = build_import_options(problem, option_values)
    import_result = require_single_case(import_table(problem, Source(content), options))
    table = import_result.require_table()
    table = apply_settings(problem, question, table, resolve_column_numbers(import_result, option_values))
    result = solve_table(problem, table, question)
    if not import_result.options.carry:
        result = result.omit_addresses()
    json_object: dict[str, Any] = json.loads(b"".join(export_results_json(result)))
    return json_object


def build_import_options(problem: Problem, option_values: OptionValues) -> ImportOptions:
    """Return the import options among `option_values`. A column that a setting names becomes a metadata column."""
    option_values = _drop_empty_options(option_values)
    settings = get_option_settings()
    import_keys = _get_import_option_keys()
    values = {key: _convert_option_value(key, value) for key, value in option_values.items() if key in import_keys}
    # Another problem's setting must not affect the import; `apply_settings` rejects it.
    foreign_keys = {key for key in settings if not problem.schema.has_import_option(key)}
    options = ImportOptions(**{key: value for key, value in values.items() if key not in foreign_keys})
    setting_columns = [
        str(value)
        for key, value in option_values.items()
        if isinstance(settings.get(key), MetadataColumnSetting) and str(value) != OPTION_NONE
    ]
    if setting_columns:
        metadata_columns = [] if options.carry == OPTION_NONE else split_option_list(options.carry)
        options = options._replace(carry=join_option_list(dict.fromkeys([*metadata_columns, *setting_columns])))
    return options


def resolve_column_numbers(import_result: ImportResult, option_values: OptionValues) -> OptionValues:
    """Replace each setting that gives a metadata column by its number with the header, which the table stores."""
    settings = get_option_settings()
    resolved_values = dict(option_values)
    for key, value in option_values.items():
        if isinstance(settings.get(key), MetadataColumnSetting) and str(value).strip().isdecimal():
            options = import_result.options._replace(carry=str(value))
            table = import_table(import_result.target, import_result.source, options).table
            if table and table.metadata_columns:
                resolved_values[key] = table.metadata_columns[0].header
    return resolved_values


def apply_settings(problem: Problem, question: Question, table: TableData, option_values: OptionValues) -> TableData:
    """Return `table` with the settings among `option_values`, which override its own.

    Raises:
        InputError: A setting does not apply to `question`, or its value is invalid.
    """
    question_settings = {setting.key: setting for setting in problem.get_settings(question)}
    all_settings = get_option_settings()
    option_values = _drop_empty_options(option_values)
    for key in option_values:
        if key in all_settings and key not in question_settings:
            raise InputError(
                f"“{all_settings[key].label}” does not apply to {question.key}.",
                code="setting-not-applicable",
                fields={"setting": key, "question": question.key},
            )
    # In declaration order, since a setting may depend on an earlier one, as weights do on categories.
    for key, setting in question_settings.items():
        if key in option_values:
            implied = {other: text for other, text in setting.implied_settings.items() if other not in option_values}
            value = setting.parse_option(option_values[key], problem.schema, table)
            table = table.with_settings({**implied, key: value})
    return table


def iter_contest_output(
    result: SolveResult, import_result: ImportResult | None, progress: ProgressCallback
) -> Iterator[bytes]:
    """Yield the output that the judge expects. For an unedited case of a judge's file, it covers all the cases."""
    imported_table = import_result.table if import_result else None
    is_unedited = (
        imported_table
        and imported_table.cells is result.table.cells
        and get_solver_settings(imported_table) == get_solver_settings(result.table)
    )
    if not (import_result and import_result.case_count and is_unedited):
        yield from export_results_contest(result.solution, progress)
        return
    for case_index, case in enumerate(iter_cases(import_result)):
        progress(case_index / import_result.case_count)
        case_result = result if case is import_result else solve_table(result.problem, case.require_table())
        yield from export_case_contest(case_result.solution)


def _get_import_option_keys() -> set[str]:
    return {*SHARED_OPTION_FIELDS, *get_problem_options()}


def _drop_empty_options(option_values: OptionValues) -> dict[str, Any]:
    """Return `option_values` without those that are None or have length 0. The values 0 and False are kept."""
    return {
        key: value
        for key, value in option_values.items()
        if (len(value) if isinstance(value, Sized) else value is not None)
    }


def _convert_option_value(key: str, value: object) -> Any:
    """Convert the keyword value `value` to what the command line would give for the import option `key`."""
    if isinstance(value, Collection) and not isinstance(value, str):
        return join_option_list(parse_list_option(value))
    if isinstance(value, bool) and key == "transpose":
        return value
    if value is True:
        raise InputError(
            f"“{key}” takes a text, a number or a list, not True.", code="option-is-true", fields={"option": key}
        )
    return "" if value is False else str(value)
