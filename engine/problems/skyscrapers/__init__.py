"""Declares the Skyscrapers problem, whose table is a grid with a border of clues."""

from engine.domain.problem import Detector, Problem, Question
from engine.importing.schema import ContestTextFormat
from engine.problems.layout_options import MAXIMA_OPTION, POINTS_OPTION
from engine.problems.skyscrapers.clue_grid import HEIGHTS_SETTING
from engine.problems.skyscrapers.clue_lists import SIDES_OPTION
from engine.problems.skyscrapers.explanation import SkyscrapersExplainer
from engine.problems.skyscrapers.game import ENTRIES_SETTING
from engine.problems.skyscrapers.generator import PUZZLE_GENERATOR
from engine.problems.skyscrapers.grid_import import ClueCellParser, has_clue_grid
from engine.problems.skyscrapers.import_hooks import ClueGridImportHooks, ClueGridSchema
from engine.problems.skyscrapers.notation import compute_text_match_level
from engine.problems.skyscrapers.origin import migrate_table
from engine.problems.skyscrapers.solution import SkyscrapersSolution

HEIGHTS_QUESTION = Question(
    key="skyscrapers",
    title="Skyscrapers",
    prompt="Which heights fit these clues?",
    solve=SkyscrapersSolution,
    create_explainer=SkyscrapersExplainer,
)
SKYSCRAPERS = Problem(
    key="skyscrapers",
    title="Skyscrapers",
    schema=ClueGridSchema(
        nouns=("row", "column"),
        value_noun="clue",
        cell_parser=ClueCellParser(),
        blank_meaning="not given",
        contest_format=ContestTextFormat(format_size_line=lambda *_: "", blank_text="."),
        reports_blanks=False,
        import_options=(SIDES_OPTION,),
        maxima_option_key=MAXIMA_OPTION.key,
        points_option_key=POINTS_OPTION.key,
        allows_headers=False,
    ),
    import_hooks=ClueGridImportHooks(),
    detector=Detector(claims_sheet=has_clue_grid, match_text=compute_text_match_level, has_distinctive_shape=True),
    questions=(HEIGHTS_QUESTION,),
    puzzle_generator=PUZZLE_GENERATOR,
    settings=(HEIGHTS_SETTING, ENTRIES_SETTING),
    migrate_table=migrate_table,
)
