"""Detects which problems a table could belong to."""

from collections import defaultdict
from typing import NamedTuple

from engine.domain.problem import MatchLevel, Problem, Question
from engine.importing import ImportOptions, ImportResult, Source, import_table
from engine.importing.formats.spreadsheet import has_workbook_signature
from engine.importing.paste import is_single_value
from engine.importing.reader import import_tabular_source
from engine.importing.sampling import SampledSource
from engine.importing.stored_diagnostics import serialize_fields
from engine.problems import PROBLEMS
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import quote_text

_MAX_INLINE_CHARACTERS = 2000  # few enough to parse in the GUI thread


class DetectionResult(NamedTuple):
    """The problems that a table could belong to, likeliest first."""

    problems: list[Problem]
    is_certain: bool = False  # it certainly belongs to the single problem in `problems`
    error: InputError | None = None  # why `problems` is empty


class _CandidateRank(NamedTuple):
    """The sort key of a candidate problem; greater is likelier."""

    is_long_format: bool
    match_level: MatchLevel
    has_table: bool


def detect_problem(source: Source, progress: ProgressCallback = ignore_progress) -> DetectionResult:
    """Return the problems that `source` may belong to, judged by a sample. `source` caches the tokenized cells."""
    sample = SampledSource(source)
    detection = _run_trial_imports(sample, progress)
    if sample.is_truncated and not detection.problems:  # the table may start below the sample
        return _run_trial_imports(source, scale_progress(progress, 1.0, 1.0))
    return detection


def _run_trial_imports(source: Source, progress: ProgressCallback) -> DetectionResult:
    """Import `source` for each problem, and return the candidates. There is only one if some evidence favors it."""
    ranks: dict[Problem, _CandidateRank] = {}
    errors = []
    for index, problem in enumerate(PROBLEMS.values()):
        if problem.detector.has_distinctive_shape and isinstance(source, SampledSource) and source.is_truncated:
            continue  # a truncated sheet has lost its shape
        problem_progress = scale_progress(progress, index / len(PROBLEMS), (index + 1) / len(PROBLEMS))
        import_result = import_table(problem, source, ImportOptions(), problem_progress)
        if claiming_problem := _find_claiming_problem(import_result):
            return DetectionResult([claiming_problem], is_certain=True)
        match_level = _compute_match_level(problem, import_result, problem_progress)
        if match_level is MatchLevel.CERTAIN:
            return DetectionResult([problem], is_certain=True)
        if match_level and (import_result.error is None or not problem.detector.has_distinctive_shape):
            ranks[problem] = _CandidateRank(
                _is_long_format(import_result), match_level, import_result.table is not None
            )
        errors.append(import_result.error)
    if not ranks:
        return DetectionResult([], error=_find_common_error(errors))
    problems = sorted(ranks, key=ranks.__getitem__, reverse=True)
    if all(rank.match_level is MatchLevel.READABLE for rank in ranks.values()):
        problems += [
            other for other in PROBLEMS.values() if other not in ranks and not other.detector.has_distinctive_shape
        ]
    return DetectionResult(problems)


def read_saved_question(source: Source) -> tuple[Problem, Question]:
    """Return the problem and the question that the document `source` states, or raise InputError if it is none."""
    import_result = import_table(next(iter(PROBLEMS.values())), source)
    if import_result.document and (problem := PROBLEMS.get(import_result.document.settings.problem_key)):
        import_result = import_table(problem, source)
        if import_result.document:
            return problem, problem.find_question(import_result.document.settings.question_key) or problem.questions[0]
    if (
        import_result.error
        and not import_result.sheet_names
        and isinstance(source.content, bytes)
        and has_workbook_signature(source.content)
    ):
        raise import_result.error
    raise InputError(
        f"{quote_text(source.name)} is no Gridproof document, so name the question before the file.",
        code="not-a-document",
        fields={"name": source.name},
    )


def find_better_problems(
    problem: Problem, import_result: ImportResult, progress: ProgressCallback = ignore_progress
) -> list[Problem]:
    """Return the problems that an imported table could belong to, if it clearly does not belong to `problem`."""
    if claiming_problem := _find_claiming_problem(import_result):
        return [] if claiming_problem is problem else [claiming_problem]
    if problem.detector.has_distinctive_shape and import_result.error:
        # Any grid could be an incomplete table of this problem, so another problem must be certain.
        detection = detect_problem(import_result.source, progress)
        return detection.problems if detection.is_certain and problem not in detection.problems else []
    if _compute_match_level(problem, import_result, scale_progress(progress, 0.0, 0.0)) is not MatchLevel.NONE:
        return []
    candidates = detect_problem(import_result.source, progress).problems
    return [] if problem in candidates else candidates


def detect_bordered_problem(text: str) -> Problem | None:
    """Return the problem with a distinctive shape of which the short `text` is certainly a whole table, or None."""
    if len(text) >= _MAX_INLINE_CHARACTERS:
        return None
    for problem in PROBLEMS.values():
        if problem.detector.has_distinctive_shape:
            # Not `import_table`: parsing a custom notation may need a search, which must not block the GUI thread.
            import_result = import_tabular_source(problem, Source(text), ImportOptions(), ignore_progress)
            if _find_claiming_problem(import_result) is problem:
                return problem
    return None


def is_notation_text(text: str, problem: Problem) -> bool:
    """Return whether `text`, pasted on the page of `problem`, is a whole table even if it is a single token."""
    if len(text) >= _MAX_INLINE_CHARACTERS:
        return False
    if problem.detector.match_text(text):
        return True
    return is_single_value(text) and detect_bordered_problem(text) is not None


def _find_common_error(errors: list[InputError | None]) -> InputError | None:
    """Return the error to report, given that of each problem's import.

    An error that several problems share is about the input itself. Any other only says that it is not their table.
    """
    errors_by_identity = defaultdict[tuple[str, str], list[InputError]](list)
    for error in filter(None, errors):
        errors_by_identity[error.code, serialize_fields(error.fields)].append(error)
    common_errors = max(errors_by_identity.values(), key=len, default=[])
    if len(common_errors) > 1:
        cause = common_errors[0]
        return InputError(cause.message, code=cause.code, fields=cause.fields)  # without problem-specific suggestions
    if all(errors):
        return InputError(
            "Gridproof finds no table in this. Copy or choose one, and try again.", code="no-problem-matches"
        )
    return None


def _find_claiming_problem(import_result: ImportResult) -> Problem | None:
    """Return the problem that the source identifies, or None.

    The evidence is, in order: a document's problem key, a custom notation, the corner header of a saved table, and a
    format or shape that only one problem has.
    """
    if import_result.document and import_result.document.settings.problem_key in PROBLEMS:
        return PROBLEMS[import_result.document.settings.problem_key]
    text = import_result.source.get_short_text()
    for problem in PROBLEMS.values():
        if problem.detector.match_text(text) is MatchLevel.CERTAIN:
            return problem
    if import_result.layout is None:
        return None
    sheet = import_result.layout.sheet
    for problem in PROBLEMS.values():
        if problem.schema.corner_header == sheet.cells.get_text(0, 0):
            return problem
    return next((problem for problem in PROBLEMS.values() if problem.detector.claims_sheet(sheet)), None)


def _is_long_format(import_result: ImportResult) -> bool:
    """Return whether the first action that the import's error suggests is to pivot a list of records or points."""
    actions = import_result.error.suggested_actions if import_result.error else ()
    return bool(actions) and not {"long", import_result.schema.points_option_key}.isdisjoint(actions[0].options)


def _compute_match_level(problem: Problem, import_result: ImportResult, progress: ProgressCallback) -> MatchLevel:
    """Rate an import for `problem`. One that gave no table is rated by the table that its first suggestion gives."""
    if import_result.table is not None:
        return problem.detector.match_import(import_result)
    if not (import_result.error and import_result.error.suggested_actions):
        return MatchLevel.NONE
    options = import_result.options.with_changes(import_result.error.suggested_actions[0].options)
    trial = import_table(problem, import_result.source, options, scale_progress(progress, 1.0, 1.0))
    match_level = problem.detector.match_import(trial) if trial.table else MatchLevel.POSSIBLE
    return match_level if _is_long_format(import_result) else min(match_level, MatchLevel.POSSIBLE)
