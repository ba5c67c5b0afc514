"""Suggests other import options after an error or a warning. Each suggestion is tried before it is offered."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.importing.hooks import ImportTarget
from engine.importing.inference.thresholds import MAX_UNNAMED_LIST_LENGTH
from engine.importing.options import ImportOptions, ProblemOption
from engine.importing.reader import import_table
from engine.importing.result import ImportResult
from engine.importing.schema import TableSchema
from engine.importing.source import Source
from engine.utils.errors import SuggestedAction
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress

MAX_SUGGESTIONS = 6
MAX_CHAINED_ACTIONS = 3  # imports for one suggestion, where an action only leads to the next error
_RESHAPING_OPTIONS = frozenset({"transpose", "long"})


class _RankedSuggestion(NamedTuple):
    penalty: int  # how much the action leaves unresolved; lower is better
    action: SuggestedAction


def import_with_suggestions(
    target: ImportTarget,
    source: Source,
    options: ImportOptions | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ImportResult:
    """Import `source` as `import_table` does, and add the suggested actions that lead to a table, best first."""
    import_result = import_table(target, source, options, scale_progress(progress, 0.0, 0.8))
    actions_by_options = {str(action.options): action for action in _iter_candidate_actions(import_result)}
    actions = list(actions_by_options.values())[:MAX_SUGGESTIONS]
    ranked_suggestions = []
    for index, action in enumerate(actions):
        start = 0.8 + 0.2 * index / len(actions)
        stop = 0.8 + 0.2 * (index + 1) / len(actions)
        ranked_suggestions += _evaluate_action(import_result, action, scale_progress(progress, start, stop))
    suggestions: list[SuggestedAction] = []
    for _, action in sorted(ranked_suggestions, key=lambda ranked: ranked.penalty):
        if all(action.options != earlier.options for earlier in suggestions):
            suggestions.append(action)
    return replace(import_result, suggestions=tuple(suggestions[:MAX_SUGGESTIONS]))


def _iter_candidate_actions(import_result: ImportResult) -> Iterator[SuggestedAction]:
    """Yield the untried actions of the error and of the diagnostics, most promising first."""
    warning_actions = [action for diagnostic in import_result.diagnostics for action in diagnostic.suggested_actions]
    error_actions = import_result.error.suggested_actions if import_result.error else ()
    # The orientation comes first, since every other answer depends on it.
    yield from (action for action in warning_actions if "transpose" in action.options)
    warning_actions = [action for action in warning_actions if "transpose" not in action.options]
    # Missing and invalid values are often in the very rows or columns that a warning is about.
    leading_count = int(import_result.table is not None)
    yield from (*warning_actions[:leading_count], *error_actions, *warning_actions[leading_count:])


def _evaluate_action(
    import_result: ImportResult, initial_action: SuggestedAction, progress: ProgressCallback
) -> list[_RankedSuggestion]:
    """Import with `initial_action`, chaining the first action of each further error. Return [] if no table results.

    The chain stops at an option that only the user may set. An option whose value is a guess is tried, but neither it
    nor the actions after it become part of the suggestion. A reshaping action is offered both with and without the
    guess, since the values are wrong in any other shape.
    """
    schema = import_result.schema
    action = initial_action
    action_before_guess = None
    guessed_summary = ""
    for _ in range(MAX_CHAINED_ACTIONS):
        options = import_result.options.with_changes(action.options)
        trial = import_table(import_result.target, import_result.source, options, progress)
        next_action = next(iter(trial.error.suggested_actions), None) if trial.error else None
        next_options = _get_problem_options(schema, next_action) if next_action else []
        unanswered_summary = next(filter(None, (option.unanswered_summary for option in next_options)), "")
        if next_action is None or unanswered_summary:
            break
        if not guessed_summary:
            action_before_guess = action
            guessed_summary = next(filter(None, (option.guessed_summary for option in next_options)), "")
        label = f"{action.label}; {next_action.label[0].lower()}{next_action.label[1:]}"
        action = SuggestedAction(label, {**action.options, **next_action.options})
    else:
        return []
    is_user_decision = any(option.unanswered_summary for option in _get_problem_options(schema, initial_action))
    if trial.table is None or not (_is_plausible_table(trial) or is_user_decision):
        return []
    solved_table = schema.select_solved_rows(trial.table)
    if solved_table.is_empty:
        return []
    has_invalid_cells = trial.error is not None and not unanswered_summary
    summary_parts = [
        schema.describe_size(solved_table),
        "with cells to fix" if has_invalid_cells else unanswered_summary,
    ]
    summary = ", ".join(filter(None, summary_parts))
    suggestions = [action._replace(result_summary=summary)]
    is_reshaping_guess = bool(guessed_summary) and not _RESHAPING_OPTIONS.isdisjoint(initial_action.options)
    if guessed_summary and action_before_guess:
        without_guess = action_before_guess._replace(result_summary=f"{summary}, {guessed_summary}")
        suggestions = [*suggestions, without_guess] if is_reshaping_guess else [without_guess]
    needs_further_action = bool(unanswered_summary) or (action is not initial_action and not is_reshaping_guess)
    leaves_error_unresolved = needs_further_action and not _is_response_to_error(import_result, initial_action)
    return [
        _RankedSuggestion(2 * has_invalid_cells + leaves_error_unresolved, suggestion) for suggestion in suggestions
    ]


def _get_problem_options(schema: TableSchema, action: SuggestedAction) -> list[ProblemOption]:
    """Return the declarations of the problem options that `action` sets."""
    return [option for option in schema.import_options if option.key in action.options]


def _is_plausible_table(import_result: ImportResult) -> bool:
    """Return whether the table is neither mostly invalid cells nor a single field of a list of records.

    Such a field is one long row or column that was cut from a wider sheet and has few distinct names.
    """
    table = import_result.table
    layout = import_result.layout
    if table is None or layout is None:
        return False
    length = max(table.shape)
    name_count = len(set(table.get_names(table.shape.index(length))))
    is_single_slice = min(table.shape) == 1 and min(layout.sheet.cells.shape) > 2
    if is_single_slice and 2 * name_count < length and (name_count > 1 or length > MAX_UNNAMED_LIST_LENGTH):
        return False
    return 2 * int(np.count_nonzero(table.cells.is_text)) <= table.cells.size


def _is_response_to_error(import_result: ImportResult, action: SuggestedAction) -> bool:
    """Return whether the import's error suggested `action`, or there is no error."""
    return import_result.error is None or action in import_result.error.suggested_actions
