"""Declares the Visible Trees problem, whose table is a grid of heights."""

from engine.domain.problem import Contest, Detector, MatchLevel, Problem, Question, has_only_binary_values
from engine.importing import ImportResult
from engine.importing.result import SAMPLE_SIZE
from engine.importing.schema import ContestTextFormat, TableSchema
from engine.importing.sheet import Sheet, SheetKind
from engine.importing.values.numbers import NUMBER_PARSER
from engine.problems.layout_options import MAXIMA_OPTION, POINTS_OPTION
from engine.problems.trees.contest import (
    CONTEST_ATTRIBUTION,
    GENERATORS,
    INPUT_CONSTRAINTS,
    JUDGING_CONFIG,
    find_constraint_violation,
)
from engine.problems.trees.explanation import TreesExplainer
from engine.problems.trees.import_hooks import HeightGridImportHooks
from engine.problems.trees.import_rules import IMPORT_RULES
from engine.problems.trees.solution import TreesSolution
from engine.problems.trees.walkthrough import build_walkthrough
from engine.table.cells import is_numeric_text


def is_height_map(sheet: Sheet) -> bool:
    """Return whether `sheet` is a raster or square contest text, with values other than 0 and 1."""
    return sheet.kind in (SheetKind.RASTER, SheetKind.SQUARE_CONTEST_TEXT) and not has_only_binary_values(sheet.cells)


def compute_match_level(import_result: ImportResult) -> MatchLevel:
    """Rate how much an imported table looks like a height map, whose names are coordinates or absent."""
    table = import_result.table
    if table is None or has_only_binary_values(import_result.get_sample_cells()):
        return MatchLevel.NONE
    names = [*table.row_names[:SAMPLE_SIZE], *table.column_names[:SAMPLE_SIZE]]
    return MatchLevel.POSSIBLE if all(map(is_numeric_text, filter(None, names))) else MatchLevel.READABLE


def format_size_line(row_count: int, column_count: int) -> str:
    """Return the first line of the contest input, which is one number for a square."""
    return str(row_count) if row_count == column_count else f"{row_count} {column_count}"


VISIBLE_TREES_QUESTION = Question(
    key="trees",
    title="Visible trees",
    prompt="How many trees are visible along each column from the north, and each row from the west?",
    solve=TreesSolution,
    create_explainer=TreesExplainer,
    build_walkthrough=build_walkthrough,
    has_contest_output=True,
)
TREES = Problem(
    key="trees",
    title="Visible trees",
    schema=TableSchema(
        nouns=("row", "column"),
        value_noun="height",
        cell_parser=NUMBER_PARSER,
        blank_meaning="no tree",
        contest_format=ContestTextFormat(format_size_line),
        rules=IMPORT_RULES,
        import_options=(POINTS_OPTION,),
        maxima_option_key=MAXIMA_OPTION.key,
        points_option_key=POINTS_OPTION.key,
    ),
    import_hooks=HeightGridImportHooks(),
    detector=Detector(claims_sheet=is_height_map, match_import=compute_match_level),
    questions=(VISIBLE_TREES_QUESTION,),
    contest=Contest(find_constraint_violation, GENERATORS, JUDGING_CONFIG, CONTEST_ATTRIBUTION, INPUT_CONSTRAINTS),
)
