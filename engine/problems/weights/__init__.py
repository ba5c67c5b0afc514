"""Declares the Subject Weights problem, whose table holds the scores of students in subjects."""

from typing import Any

from engine.domain.explanation import Explainer
from engine.domain.problem import (
    Contest,
    Detector,
    MatchLevel,
    Problem,
    Question,
    has_only_binary_values,
    has_trailing_result_columns,
)
from engine.domain.settings import NOUN_SETTINGS, TITLE_SETTING
from engine.domain.solution import ScaledMatrix, Solution
from engine.importing import ImportResult
from engine.importing.schema import ContestTextFormat
from engine.problems.layout_options import MAXIMA_OPTION, POINTS_OPTION
from engine.problems.weights.categories import CATEGORIES_SETTING, DROP_LOWEST_SETTING
from engine.problems.weights.contest import (
    CONTEST_ATTRIBUTION,
    GENERATORS,
    INPUT_CONSTRAINTS,
    JUDGING_CONFIG,
    find_constraint_violation,
)
from engine.problems.weights.explanation import WeightsExplainer
from engine.problems.weights.gradebook import MISSING_OPTION, SETTING_OPTIONS, GradebookImportHooks, GradebookSchema
from engine.problems.weights.import_rules import IMPORT_RULES
from engine.problems.weights.migration import migrate_table
from engine.problems.weights.missing_scores import MISSING_SCORES_SETTING
from engine.problems.weights.ranking import settings
from engine.problems.weights.scaling import (
    DEFAULT_WEIGHTS,
    LEAST_WEIGHTS_KEY,
    LOWER_IS_BETTER_SETTING,
    OUT_OF_SETTING,
    RANKING_KEY,
    SCALE_SETTING,
)
from engine.problems.weights.score_parser import GRADES_OPTION, SCORE_PARSER
from engine.problems.weights.solution import WeightsSolution
from engine.problems.weights.walkthrough import build_walkthrough
from engine.utils.progress import ProgressCallback

VOTE_CODES = ("1", "0", "-1")
MAX_VOTE_CODE_FRACTION = 0.9  # of the numbers, for a table to certainly be scores


def compute_match_level(import_result: ImportResult) -> MatchLevel:
    """Rate how closely an imported table resembles a table of scores.

    Named rows and columns of mostly numbers are certainly scores, unless nearly all the numbers are in `VOTE_CODES`.
    Those also encode yes, abstain and no, so such a table may belong to the council problem.
    """
    cells = import_result.get_sample_cells()
    if has_only_binary_values(cells):
        return MatchLevel.POSSIBLE if has_trailing_result_columns(import_result) else MatchLevel.NONE
    table = import_result.table
    has_names = table is not None and table.row_names and table.column_names and not table.row_names[0].isdigit()
    numbers = cells[cells.is_number]
    vote_code_count = sum(text in VOTE_CODES for text in numbers.to_texts())
    is_mostly_scores = 2 * numbers.size > cells.size and vote_code_count < MAX_VOTE_CODE_FRACTION * numbers.size
    return MatchLevel.CERTAIN if (has_names and is_mostly_scores) or import_result.case_count else MatchLevel.POSSIBLE


def _solve_ranking(matrix: ScaledMatrix, progress: ProgressCallback) -> Solution:
    from engine.problems.weights.ranking.solution import RankingSolution  # deferred: imports HiGHS

    return RankingSolution(matrix, progress)


def _create_ranking_explainer(solution: Any) -> Explainer:
    from engine.problems.weights.ranking.explanation import RankingExplainer  # deferred: imports HiGHS

    return RankingExplainer(solution)


MIN_WEIGHTS_QUESTION = Question(
    key=LEAST_WEIGHTS_KEY,
    title="Least weights",
    prompt="How much weight does each subject need to keep its order?",
    solve=WeightsSolution,
    create_explainer=WeightsExplainer,
    build_walkthrough=build_walkthrough,
    has_contest_output=True,
)
RANKING_QUESTION = Question(
    key=RANKING_KEY,
    title="Ranking",
    prompt="Who comes first with these weights, and how safe is the lead?",
    solve=_solve_ranking,
    create_explainer=_create_ranking_explainer,
    settings=(
        settings.WEIGHTS_SETTING,
        settings.TOP_COUNT_SETTING,
        settings.PINNED_WEIGHTS_SETTING,
        settings.ORDER_SETTING,
        DEFAULT_WEIGHTS,
    ),
)
WEIGHTS = Problem(
    key="weights",
    title="Subject weights",
    schema=GradebookSchema(
        nouns=("student", "subject"),
        value_noun="score",
        cell_parser=SCORE_PARSER,
        blank_meaning=None,
        contest_format=ContestTextFormat(has_case_count=True),
        rules=IMPORT_RULES,
        import_options=(MAXIMA_OPTION, GRADES_OPTION, MISSING_OPTION, *SETTING_OPTIONS),
        maxima_option_key=MAXIMA_OPTION.key,
        points_option_key=POINTS_OPTION.key,
    ),
    import_hooks=GradebookImportHooks(),
    detector=Detector(match_import=compute_match_level),
    questions=(MIN_WEIGHTS_QUESTION, RANKING_QUESTION),
    settings=(
        SCALE_SETTING,
        CATEGORIES_SETTING,
        OUT_OF_SETTING,
        LOWER_IS_BETTER_SETTING,
        DROP_LOWEST_SETTING,
        MISSING_SCORES_SETTING,
        *NOUN_SETTINGS,
        TITLE_SETTING,
    ),
    contest=Contest(find_constraint_violation, GENERATORS, JUDGING_CONFIG, CONTEST_ATTRIBUTION, INPUT_CONSTRAINTS),
    migrate_table=migrate_table,
)
