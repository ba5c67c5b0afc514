"""Declares the Council problem, whose table holds the votes of members on ordinances."""

from engine.domain.problem import Contest, Detector, MatchLevel, Problem, Question, has_trailing_result_columns
from engine.domain.settings import NOUN_SETTINGS, TITLE_SETTING
from engine.importing import ImportResult
from engine.importing.result import SAMPLE_SIZE
from engine.importing.schema import TableSchema
from engine.importing.values.base import load_cell_vocabulary, normalize_cell_text
from engine.problems.council.contest import (
    CONTEST_ATTRIBUTION,
    GENERATORS,
    INPUT_CONSTRAINTS,
    JUDGING_CONFIG,
    find_constraint_violation,
)
from engine.problems.council.explanation import CouncilExplainer
from engine.problems.council.import_rules import IMPORT_RULES
from engine.problems.council.migration import migrate_table
from engine.problems.council.solution import CouncilSolution
from engine.problems.council.tally import GROUP_SETTING, TallySolution
from engine.problems.council.tally_explanation import TallyExplainer
from engine.problems.council.vote_parser import NO_OPTION, VOTE_PARSER, YES_OPTION
from engine.problems.council.voting_rule import VOTES_NEEDED_SETTING
from engine.problems.council.walkthrough import build_walkthrough
from engine.problems.layout_options import MAXIMA_OPTION, POINTS_OPTION

MAX_DISTINCT_VOTE_CODES = 4
MAX_TYPO_FRACTION = 0.2  # of the cells of contest text
MAX_ABSENT_FRACTION = 0.05  # of the cells, for a third code beside 1 and 0 to certainly mean an absence
MIN_DATA_COLUMN_FRACTION = 0.4  # of the sheet's columns must be votes for a certain match


def compute_match_level(import_result: ImportResult) -> MatchLevel:
    """Rate how much an imported table looks like votes."""
    has_enough_columns = import_result.data_column_fraction >= MIN_DATA_COLUMN_FRACTION
    if import_result.error is None and has_enough_columns:
        return MatchLevel.POSSIBLE if has_trailing_result_columns(import_result) else MatchLevel.CERTAIN
    # A table with a stray 7 or a few codes is still votes. Scores are mostly other numbers, with many distinct values.
    cells = import_result.get_sample_cells().strip_blank_reasons()
    non_votes = cells[cells.decimal_places < 0]
    has_one_rare_code = len(set(non_votes.to_texts())) == 1 and non_votes.size <= MAX_ABSENT_FRACTION * cells.size
    if has_one_rare_code and has_enough_columns:
        return MatchLevel.CERTAIN
    is_data_only = import_result.layout and import_result.layout.sheet.is_data_only
    if is_data_only and non_votes.size > max(1, MAX_TYPO_FRACTION * cells.size):
        return MatchLevel.NONE  # contest text has no codes
    is_mostly_non_votes = 2 * non_votes.size > cells.size
    has_many_values = len(set(cells.to_texts())) >= min(cells.size, MAX_DISTINCT_VOTE_CODES + 1)
    if is_mostly_non_votes and has_many_values and not _has_long_format_votes(import_result):
        return MatchLevel.NONE
    return MatchLevel.POSSIBLE


def _has_long_format_votes(import_result: ImportResult) -> bool:
    """Return whether there is no name column and some column is mostly vote words, as in a list of vote records."""
    if import_result.layout is None or import_result.layout.name_columns:
        return False
    cells = import_result.layout.sheet.cells[:SAMPLE_SIZE, :SAMPLE_SIZE]
    column_texts = (cells[:, column].to_texts() for column in range(cells.shape[1]))
    return any(
        2 * sum(normalize_cell_text(text) in load_cell_vocabulary().known for text in texts) > len(texts)
        for texts in column_texts
    )


CHAIR_QUESTION = Question(
    key="council",
    title="By chair",
    prompt="Which deputy lets each chair pass the most ordinances?",
    solve=CouncilSolution,
    create_explainer=CouncilExplainer,
    build_walkthrough=build_walkthrough,
    has_contest_output=True,
)
ORDINANCE_QUESTION = Question(
    key="ordinances",
    title="By ordinance",
    prompt="Which ordinances have enough votes, and whose absence would make them fail?",
    solve=TallySolution,
    create_explainer=TallyExplainer,
    settings=(GROUP_SETTING,),
)
COUNCIL = Problem(
    key="council",
    title="Council",
    schema=TableSchema(
        nouns=("member", "ordinance"),
        value_noun="vote",
        cell_parser=VOTE_PARSER,
        blank_meaning="not yes",
        reports_blanks=False,  # parsing the votes gives a fuller diagnostic
        rules=IMPORT_RULES,
        import_options=(YES_OPTION, NO_OPTION),
        maxima_option_key=MAXIMA_OPTION.key,
        points_option_key=POINTS_OPTION.key,
    ),
    detector=Detector(match_import=compute_match_level),
    questions=(CHAIR_QUESTION, ORDINANCE_QUESTION),
    settings=(VOTES_NEEDED_SETTING, *NOUN_SETTINGS, TITLE_SETTING),
    contest=Contest(find_constraint_violation, GENERATORS, JUDGING_CONFIG, CONTEST_ATTRIBUTION, INPUT_CONSTRAINTS),
    migrate_table=migrate_table,
)
