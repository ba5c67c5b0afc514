"""Solving, importing and exporting Skyscrapers puzzles."""

import csv
import io
import itertools
import random

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import engine
import resources
from engine.domain.result import solve_table
from engine.export import export_results, export_table
from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from engine.problems.skyscrapers import SKYSCRAPERS, solver
from engine.problems.skyscrapers.puzzle import Puzzle, compute_clues, get_heights_by_position
from engine.utils.progress import OperationCancelledError
from tests.helpers import naive
from tests.helpers.puzzles import format_puzzle_text, generate_random_grid, generate_unique_puzzle
from tests.helpers.tables import detect_certain_problem

EXAMPLE = (resources.EXAMPLES_DIRECTORY / "skyscrapers.csv").read_text()
CLUE_GRID_TEXT = ". 3 2 1 .\n3 . . . 1\n2 . . . 2\n1 . . . 2\n. 1 2 2 .\n"
GRID = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]


def solve_puzzle(table, **options):
    return engine.solve("skyscrapers", table, **options)


def build_workbook(text, top=0, left=0):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        sheet = workbook.add_worksheet()
        for row, line in enumerate(text.splitlines(), top):
            sheet.write_row(row, left, [int(token) if token.isdigit() else None for token in line.split()])
    return buffer.getvalue()


def import_as_text(content, **options):
    """Import `content` and export the table as contest text."""
    table = import_table(SKYSCRAPERS, Source(content), ImportOptions(**options)).require_table()
    return b"".join(export_table(SKYSCRAPERS, table, "contest")).decode()


@st.composite
def puzzle_strategy(draw):
    """Draw a small puzzle with a random subset of a grid's givens, of which up to two are randomized."""
    rng = random.Random(draw(st.integers(0, 10**9)))
    size = draw(st.sampled_from([2, 3, 4, 4, 4]))
    heights = draw(st.sampled_from([size, size, size - 1, 1]))
    grid = generate_random_grid(rng, size, heights)
    givens = {}
    for correct_givens in (compute_clues(grid), get_heights_by_position(grid)):
        fraction = rng.choice([0, 0.2, 0.5, 1])
        givens |= {position: value for position, value in correct_givens.items() if rng.random() < fraction}
    for position in rng.sample(list(givens), min(len(givens), rng.choice([0, 0, 1, 2]))):
        givens[position] = rng.randint(1, heights)
    return Puzzle(size, heights, givens)


def get_position(given_json, size):
    """Convert a given from its JSON form to its position."""
    if "side" not in given_json:
        return given_json["row"], given_json["column"]
    line = given_json["line"]
    last_index = size + 1
    return {"north": (0, line), "south": (last_index, line), "west": (line, 0), "east": (line, last_index)}[
        given_json["side"]
    ]


@given(puzzle_strategy())
def test_outcome_and_witness_match_exhaustive_search(puzzle):
    answer = solve_puzzle(format_puzzle_text(puzzle), heights=puzzle.max_height)
    expected_grids = naive.solve_skyscrapers(*puzzle)
    assert len({str(grid) for grid in answer["grids"]}) == len(answer["grids"]) == min(2, len(expected_grids))
    assert all(grid in expected_grids for grid in answer["grids"])
    if not expected_grids:
        conflict = {get_position(given_json, puzzle.size) for given_json in answer["conflict"]}
        assert not naive.solve_skyscrapers(*puzzle.with_only_givens(conflict))
        assert all(naive.solve_skyscrapers(*puzzle.with_only_givens(conflict - {position})) for position in conflict)
    if all(cell in puzzle.givens for cell in puzzle.list_cells()):
        assert bool(answer.get("broken_clues") or answer.get("repeats")) == (not expected_grids)


def test_restarts_neither_lose_nor_duplicate_solutions(monkeypatch):
    monkeypatch.setattr(solver, "INITIAL_BRANCH_LIMIT", 1)
    grids = solver.PuzzleSolver(Puzzle(4, 4, {})).find_solutions(1000)
    assert len(set(grids)) == len(grids) == 576


def test_conflict_that_requires_branching_is_minimal():
    puzzle = generate_unique_puzzle(3, 6, 100)
    heights = get_heights_by_position(solver.PuzzleSolver(puzzle).find_solutions(1)[0])
    corrupted_puzzles = (
        puzzle._replace(givens={**puzzle.givens, cell: heights[cell] % 6 + 1})
        for cell in heights
        if cell not in puzzle.givens
    )
    puzzle = next(filter(requires_branching, corrupted_puzzles))
    conflict = {get_position(given_json, 6) for given_json in solve_puzzle(format_puzzle_text(puzzle))["conflict"]}
    assert not solver.PuzzleSolver(puzzle.with_only_givens(conflict)).find_solutions(1)
    assert all(
        solver.PuzzleSolver(puzzle.with_only_givens(conflict - {position})).find_solutions(1) for position in conflict
    )


def requires_branching(puzzle):
    try:
        solver.PuzzleSolver(puzzle).find_solutions(1, 0)
    except solver.BranchLimitError:
        return True
    return False


def test_search_can_be_cancelled():
    calls = itertools.count()

    def cancel_during_search(_):
        if next(calls) == 25:  # the 18 lines are set up by then
            raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        solver.PuzzleSolver(Puzzle(9, 9, {}), cancel_during_search).find_solutions(2)


def test_filled_grid_reports_every_violation():
    answer = solve_puzzle(". 3 2 1 .\n3 1 2 3 1\n2 2 3 1 2\n1 3 2 2 2\n. 1 3 2 .\n")
    assert answer["broken_clues"] == [{"side": "south", "line": 2, "clue": 3, "seen": 2}]
    assert [[(cell["row"], cell["column"]) for cell in duplicate["lots"]] for duplicate in answer["repeats"]] == [
        [(3, 2), (3, 3)],
        [(1, 2), (3, 2)],
    ]


@pytest.mark.parametrize(
    "content",
    [
        *(CLUE_GRID_TEXT.replace(".", character) for character in ".-_0"),
        *(CLUE_GRID_TEXT.replace(" ", character).replace(".", "") for character in ",;\t"),
        "".join(line.rstrip("\t") + "\r\n" for line in CLUE_GRID_TEXT.replace(" ", "\t").replace(".", "").splitlines()),
        "  3 2 1\n3 . . . 1\n2 . . . 2\n1 . . . 2\n  1 2 2\n",
        "3\n" + CLUE_GRID_TEXT,
        "5 5\n" + CLUE_GRID_TEXT,
        f"Puzzle of the day\n\n{CLUE_GRID_TEXT}\n",
        build_workbook(CLUE_GRID_TEXT),
        build_workbook(CLUE_GRID_TEXT, 3, 2),
    ],
    ids=lambda content: repr(content[:24]),
)
def test_every_text_format_imports_the_same_clue_grid(content):
    assert import_as_text(content) == CLUE_GRID_TEXT
    assert solve_puzzle(content)["grids"] == [GRID]


@pytest.mark.parametrize("blank", ["n", "s", "w", "e", "se", "nw", "ne", "sw"])
@pytest.mark.parametrize("givens", [{}, {(2, 3): 1}])
def test_blank_side_survives_whitespace_trimming(blank, givens):
    puzzle = Puzzle(4, 4, compute_clues(generate_random_grid(random.Random(1), 4, 4)) | givens)
    puzzle = puzzle.with_only_givens(
        position for position in puzzle.givens if position in givens or puzzle.get_side(position)[0] not in blank
    )
    trimmed = "\n".join(line.rstrip("\t") for line in format_puzzle_text(puzzle, "", "\t").splitlines()).rstrip()
    for content in (
        format_puzzle_text(puzzle, "", ","),
        trimmed,
        build_workbook(format_puzzle_text(puzzle)),
        build_workbook(format_puzzle_text(puzzle), 4, 4),
    ):
        assert import_as_text(content) == format_puzzle_text(puzzle)


def test_extra_blank_border_needs_confirmation_and_has_a_suggestion():
    content = ",,,,,\n" + "".join(
        f",{line}\n" for line in CLUE_GRID_TEXT.replace(" ", ",").replace(".", "").splitlines()
    )
    import_result = import_with_suggestions(SKYSCRAPERS, Source(content))
    assert import_result.needs_confirmation
    assert import_as_text(content, **import_result.suggestions[0].options) == CLUE_GRID_TEXT


def test_zero_is_an_empty_cell_only_if_max_height_is_below_size():
    text = ". . . .\n. 0 . .\n. . . .\n. . . .\n"
    assert solve_puzzle(text, heights=1)["grids"] == [[[0, 1], [1, 0]]]
    assert "1 cell with 0 counted as blank" in solve_puzzle(text)["notes"][0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLUE_GRID_TEXT.replace("3 2 1", "3 7 1"), {}, "clue north of column 2 is “7”.* from 1 to 3"),
        (CLUE_GRID_TEXT.replace("2 . . . 2", "2 . 1.5 . 2"), {}, "height in row 2, column 2 is “1.5”"),
        (CLUE_GRID_TEXT.replace("2 . . . 2", "2 . . . -1"), {}, "clue east of row 2 is “-1”"),
        (CLUE_GRID_TEXT.replace("2 . . . 2", "2 . x . 2"), {}, "Line 3, column 3: “x”"),
        (CLUE_GRID_TEXT.replace("2 2 .", "2 2 1"), {}, r"south-east corner \(line 5, column 5\) holds “1”"),
        (CLUE_GRID_TEXT.replace("2 1 .", "2 1 1").replace(" ", ",").replace(".", ""), {}, "north-east corner"),
        (
            CLUE_GRID_TEXT.replace("2 . . . 2\n", "").replace(" ", ",").replace(".", ""),
            {},
            "4 rows and 5 columns, but .* square",
        ),
        (CLUE_GRID_TEXT.replace("2 . . . 2", "2 . . 2"), {}, "Line 3 has 4 cells"),
        ((". " * 12 + "\n") * 12, {}, "12 rows and 12 columns"),
        (CLUE_GRID_TEXT, {"heights": 2}, "clue north of column 1 is “3”, but a line has 2 buildings"),
        *(
            (CLUE_GRID_TEXT, {"heights": invalid_value}, "“Heights” is .* from 1 to 3")
            for invalid_value in (0, 4, "two", -1)
        ),
    ],
)
def test_invalid_input_error_names_its_cause_and_position(content, options, message):
    with pytest.raises(engine.InputError, match=message):
        solve_puzzle(content, **options)


@pytest.mark.parametrize("file_format", ["csv", "xlsx", "contest"])
@pytest.mark.parametrize("content", [EXAMPLE, ". . . .\n" * 4])
def test_exported_table_imports_unchanged(file_format, content):
    saved = b"".join(export_table(SKYSCRAPERS, import_table(SKYSCRAPERS, Source(content)).require_table(), file_format))
    assert import_as_text(saved) == import_as_text(content)
    assert not import_table(SKYSCRAPERS, Source(saved)).table.row_names
    assert file_format == "contest" or detect_certain_problem(Source(saved)) is SKYSCRAPERS


def test_exported_results_contain_the_grid():
    result = solve_table(SKYSCRAPERS, import_table(SKYSCRAPERS, Source(CLUE_GRID_TEXT)).require_table())
    text, sheet, page = (
        b"".join(export_results(result, file_format)).decode("utf-8-sig") for file_format in ("text", "csv", "html")
    )
    assert "3  1  2  3  1\n2  2  3  1  2\n" in text
    assert list(csv.reader(sheet.splitlines()))[2] == ["Row 1", "3", "1", "2", "3", "1"]
    assert "From the west, row 1 shows 3 buildings (1, 2 and 3)." in page
    assert solve_puzzle(sheet)["grids"] == [GRID]


@pytest.mark.parametrize(
    ("content", "is_clue_grid"),
    [
        (EXAMPLE, True),
        (CLUE_GRID_TEXT.replace(".", "0"), True),
        (",1,2,3\n1,1,2,3\n2,2,3,1\n3,3,1,2\n", False),
        ("0 1 1 0\n1 0 0 1\n1 0 0 1\n0 1 1 0\n", False),
        ("0 1 1 0\n1 2 2 1\n1 2 2 1\n0 1 1 0\n", False),
        (",7,9,\n5,12,14,8\n6,11,13,4\n,3,2,\n", False),
    ],
)
def test_only_an_unambiguous_clue_grid_is_detected(content, is_clue_grid):
    assert (detect_certain_problem(Source(content)) is SKYSCRAPERS) == is_clue_grid


def test_clue_grid_imports_from_markdown():
    markdown = "|   | 2 | 1 |   |\n|---|---|---|---|\n|   |   |   |   |\n| - | - | - | - |\n|   |   |   |   |\n"
    assert engine.solve("skyscrapers", markdown)["grids"] == [[[1, 2], [2, 1]]]
