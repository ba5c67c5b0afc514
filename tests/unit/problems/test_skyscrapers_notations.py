"""Tests for importing Skyscrapers puzzles from game IDs, drawings and lists of clues."""

import json
import random

import pytest

import engine
from engine.detection import detect_bordered_problem, detect_problem
from engine.importing import ImportOptions, Source, import_table, import_with_suggestions, overrides
from engine.importing.typed_text import parse_typed_text
from engine.problems.skyscrapers import SKYSCRAPERS
from engine.problems.skyscrapers.clue_grid import build_puzzle_table
from engine.problems.skyscrapers.puzzle import Puzzle, compute_clues, get_heights_by_position
from tests.helpers.puzzles import generate_random_grid
from tests.helpers.tables import detect_certain_problem

SINGLE_LINE_CLUES = "2 1 3 2 2 3 1 2 2 1 3 2 2 3 1 2"


def generate_puzzle(seed, clue_fraction=1.0, given_count=0):
    rng = random.Random(seed)
    size = rng.randint(3, 6)
    grid = generate_random_grid(rng, size, size)
    clues = {position: clue for position, clue in compute_clues(grid).items() if rng.random() < clue_fraction}
    return Puzzle(size, size, clues | dict(rng.sample(sorted(get_heights_by_position(grid).items()), given_count)))


def split_puzzle(puzzle, blank):
    """Return the north, south, west and east clues, and the rows of inner cells."""
    indexes = range(puzzle.size + 2)
    rows = [[str(puzzle.givens.get((row, column), blank)) for column in indexes] for row in indexes]
    inner_rows = rows[1:-1]
    west, east = ([row[index] for row in inner_rows] for index in (0, -1))
    return rows[0][1:-1], rows[-1][1:-1], west, east, [row[1:-1] for row in inner_rows]


def format_framed(puzzle, blank=".", bar="|", dash="-", corner="+"):
    north, south, west, east, _ = split_puzzle(puzzle, " ")
    rule = f"  {corner}{dash * (2 * puzzle.size + 1)}{corner}"
    rows = zip(west, split_puzzle(puzzle, blank)[4], east, strict=True)
    inner_rows = [f"{left} {bar} {' '.join(inner_cells)} {bar} {right}" for left, inner_cells, right in rows]
    return "\n".join(["    " + " ".join(north), rule, *inner_rows, rule, "    " + " ".join(south)])


def format_ruled(puzzle):
    north, south, west, east, inner_cells = split_puzzle(puzzle, " ")
    rule = "  ├" + "┼".join(["───"] * puzzle.size) + "┤"
    inner_rows = [
        f"{left} │ {' │ '.join(row)} │ {right}\n{rule}"
        for left, row, right in zip(west, inner_cells, east, strict=True)
    ]
    return "\n".join(["    " + "   ".join(north), rule, *inner_rows, "    " + "   ".join(south)])


def format_boxed(puzzle, rule="+---"):
    north, south, west, east, inner_cells = split_puzzle(puzzle, " ")
    inner_rows = [[left, *row, right] for left, row, right in zip(west, inner_cells, east, strict=True)]
    lines = [f"| {' | '.join(row)} |" for row in [[" ", *north, " "], *inner_rows, [" ", *south, " "]]]
    return f"\n{rule * (puzzle.size + 2)}+\n".join(["", *lines, ""])


def format_unframed(puzzle, separator=" ", side_gap=""):
    north, south, west, east, inner_cells = split_puzzle(puzzle, " ")
    inner_rows = [
        separator.join([left, " ".join(row), right]) for left, row, right in zip(west, inner_cells, east, strict=True)
    ]
    return (
        f" {separator}{' '.join(north)}\n{side_gap}"
        + "\n".join(inner_rows)
        + f"\n{side_gap} {separator}{' '.join(south)}\n"
    )


def format_towers_text(puzzle):
    return format_unframed(puzzle, "  ", "\n")


def format_game_id(puzzle):
    *sides, inner_cells = split_puzzle(puzzle, "")
    code = "".join(f"{cell}_" if cell else "a" for row in inner_cells for cell in row).replace("aaa", "c")
    return f"{puzzle.size}dh:{'/'.join(clue for side in sides for clue in side)},{code}"


def format_minizinc(puzzle):
    north, south, west, east, inner_cells = (
        ", ".join(part if isinstance(part[0], str) else map(", ".join, part)) for part in split_puzzle(puzzle, "0")
    )
    return (
        f"% Puzzle 12\nn = {puzzle.size};\nleft = [{west}];\nright = [{east}];\ntop = [{north}];\n"
        f"array[1..n] of int: bottom = [{south}];\ngiven = array2d(1..n, 1..n, [{inner_cells}]);"
    )


def format_json(puzzle):
    north, south, west, east, inner_cells = split_puzzle(puzzle, "null")
    data = {
        "size": puzzle.size,
        "grid": inner_cells,
        "clues": {"eastClues": east, "N": north, "west": west, "down": south},
    }
    return json.dumps(data, indent=1).replace('"null"', "null")


def format_labeled_lines(puzzle):
    *sides, inner_cells = split_puzzle(puzzle, ".")
    labeled_lines = [f"{name}: {''.join(side)}" for name, side in zip("NSWE", sides, strict=True)]
    return "\n".join([*labeled_lines, *map(" ".join, inner_cells)])


def is_imported_as(text, puzzle, **options):
    table = import_table(SKYSCRAPERS, Source(text), ImportOptions(**options)).require_table()
    return table.cells.to_texts() == build_puzzle_table(puzzle).cells.to_texts()


UNAMBIGUOUS_FORMATTERS = [
    format_framed,
    lambda puzzle: format_framed(puzzle, " ", "║", "═", "╬"),
    format_ruled,
    format_boxed,
    format_game_id,
    lambda puzzle: "https://example.org/towers.html#" + format_game_id(puzzle).replace(":", "%3A").replace(",", "%2C"),
    format_minizinc,
    format_json,
    format_labeled_lines,
]


@pytest.mark.parametrize("format_text", UNAMBIGUOUS_FORMATTERS)
def test_unambiguous_notation_is_imported_with_missing_clues(format_text):
    for seed in range(30):
        puzzle = generate_puzzle(seed, (1, 0.7, 0.4)[seed % 3], seed % 4)
        assert is_imported_as(format_text(puzzle), puzzle), format_text(puzzle)


@pytest.mark.parametrize("format_text", [format_unframed, format_towers_text])
@pytest.mark.parametrize("is_trimmed", [False, True])
def test_unframed_drawing_is_imported_correctly_or_needs_confirmation(format_text, is_trimmed):
    for seed in range(90):
        puzzle = generate_puzzle(seed, (1, 0.7, 0.4)[seed % 3], seed % 4)
        text = "\n".join(map(str.rstrip, format_text(puzzle).splitlines())) if is_trimmed else format_text(puzzle)
        has_every_side = len(set(map(puzzle.get_side, puzzle.givens)) - {""}) == 4
        if has_every_side or not import_table(SKYSCRAPERS, Source(text)).needs_confirmation:
            assert is_imported_as(text, puzzle), text


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_drawing_with_only_side_clues_needs_no_alignment(separator):
    puzzle = generate_puzzle(5)
    north, south, west, east, _ = split_puzzle(puzzle, ".")
    assert is_imported_as("\n".join(map(separator.join, [north, *zip(west, east, strict=True), south])), puzzle)


@pytest.mark.parametrize("format_text", [*UNAMBIGUOUS_FORMATTERS, format_unframed, format_towers_text])
def test_notation_is_detected_and_accepted_as_typed_text(format_text):
    text = format_text(generate_puzzle(5))
    assert detect_certain_problem(Source(text)) is detect_bordered_problem(text) is SKYSCRAPERS
    assert parse_typed_text(SKYSCRAPERS, text).error is None


@pytest.mark.parametrize(
    "text",
    [
        "2 1 3 2\n2 3 1 2\n2 1 3 2\n2 3 1 2\n",
        SINGLE_LINE_CLUES,
        "2,1,3,2,2",
        "2\t1\t3\t2\t2\n",
        "Region,Q1,Q2,Q3,Q4\nNorth,12,14,9,8\nSouth,7,7,9,11\nWest,3,5,8,2\nEast,4,4,6,1\n",
        "Region,A,B,C,D\nNorth,2,1,3,2\nSouth,2,3,1,2\nWest,2,1,3,2\nEast,2,3,1,2\n",
        "North,1,0,1\nSouth,0,1,0\nWest,0,0,1\nEast,1,1,0\n",
        "Ana B 2 1 3 2\nBo T 2 3 1 2\nCy L 2 1 3 2\nDi R 2 3 1 2\n",
        "+---+---+---+---+\n" + "| 1 | 2 | 3 | 2 |\n" * 4 + "+---+---+---+---+\n",
    ],
)
def test_other_tables_are_not_detected_as_skyscrapers(text):
    assert detect_bordered_problem(text) is None
    detection = detect_problem(Source(text))
    assert not (detection.is_certain and detection.problems == [SKYSCRAPERS])


@pytest.mark.parametrize("order", ["nswe", "clockwise", "nwse", "wens"])
@pytest.mark.parametrize(
    "format_text",
    [
        lambda sides: " ".join(map(" ".join, sides)),
        lambda sides: "".join(map("".join, sides)),
        lambda sides: f"{len(sides[0])}\n" + "\n".join(map(" ".join, sides)),
        lambda sides: "\n".join(map("".join, sides)),
        lambda sides: "clues = (" + ",\n".join(map(", ".join, sides)) + ")",
        lambda sides: json.dumps([list(map(int, side)) for side in sides]),
    ],
)
def test_correct_side_order_is_inferred_or_suggested(order, format_text):
    for seed in range(8):
        puzzle = generate_puzzle(seed)
        side = dict(zip("nswe", split_puzzle(puzzle, "0"), strict=False))
        clockwise = [side["n"], side["e"], side["s"][::-1], side["w"][::-1]]
        text = format_text(clockwise if order == "clockwise" else [side[letter] for letter in order])
        import_result = import_with_suggestions(SKYSCRAPERS, Source(text))
        assert any(diagnostic.code == "inferred-side-order" for diagnostic in import_result.diagnostics)
        assert any(
            is_imported_as(text, puzzle, **options)
            for options in [{}, *(suggestion.options for suggestion in import_result.suggestions)]
        ), text
        assert is_imported_as(text, puzzle, sides=order)


@pytest.mark.parametrize(
    "text",
    [
        "Top - 3 2 1\nBottom - 1 2 2\nLeft - 3 2 1\nRight - 1 2 2",
        "| side | a | b | c |\n|--|--|--|--|\n| up | 3 | 2 | 1 |\n|down|1|2|2|\n|left|3|2|1|\n|right|1|2|2|",
        "[3,2,1], % top\n[3,2,1], % left\n[1,2,2], % bottom\n[1,2,2]. % right",
        "% solve(3, _, counts([3,2,1], [1,2,2],\n%   [3,2,1], [1,2,2])).",
        "3-2-1-1-2-2-3-2-1-1-2-2",
        "3;2;1;1;2;2;3;2;1;1;2;2",
        "\n".join("321122321122"),
        "   3 2 1\n3 |_|_|_| 1\n2 |_|_|_| 2\n1 |_|_|_| 2\n   1 2 2",
        "  321\n +---+\n3|...|1\n2|...|2\n1|...|2\n +---+\n  122",
        "Monday\n3\n3 2 1\n3 . . . 1\n2 . . . 2\n1 . . . 2\n1 2 2\n",
        ",3,2,1\n3,1\n2,2\n1,2\n,1,2,2",
    ],
)
def test_punctuation_is_not_parsed_as_clues(text):
    assert is_imported_as(text, Puzzle(3, 3, compute_clues(((1, 2, 3), (2, 3, 1), (3, 1, 2)))))


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
@pytest.mark.parametrize("first_clue", ["0", "2"])
def test_single_line_is_parsed_as_complete_clue_list(separator, first_clue):
    for count in (2, 3, 4, 5, 7, 9, 10, 11, 13):
        with pytest.raises(engine.InputError, match=f"has {count} clues.* would fit"):
            engine.solve("skyscrapers", separator.join([first_clue, *SINGLE_LINE_CLUES.split()[1:count]]) + "\n")
    assert import_table(SKYSCRAPERS, Source(separator.join(first_clue + "1122112"))).require_table().shape == (4, 4)


@pytest.mark.parametrize("separator", [",", ", ", " "])
def test_wrapped_clue_list_is_joined(separator):
    def wrap_clues(clues):
        return separator.join(clues[:9]) + separator + "\n" + separator.join(clues[9:]) + "\n"

    clues = SINGLE_LINE_CLUES.split()
    assert engine.solve("skyscrapers", wrap_clues(clues)) == engine.solve("skyscrapers", SINGLE_LINE_CLUES)
    with pytest.raises(engine.InputError, match=r"has 15 clues.* would fit"):
        engine.solve("skyscrapers", wrap_clues(clues[:-1]))


def test_single_line_with_blank_corners_is_north_side():
    assert is_imported_as(",2,1,3,\n", Puzzle(3, 3, {(0, 1): 2, (0, 2): 1, (0, 3): 3}))


def test_two_solvable_side_orders_need_confirmation():
    import_result = import_with_suggestions(SKYSCRAPERS, Source("2 0 0 0 0 3 0 0 0 0 0 2 0 0 0 0"))
    assert import_result.needs_confirmation
    assert "another puzzle that can also be solved" in import_result.diagnostics[0].text
    assert import_result.suggestions[0].options == {"sides": "clockwise"}


def test_transpose_override_applies_to_notation():
    puzzle = generate_puzzle(5)
    options = overrides.transpose_layout(import_table(SKYSCRAPERS, Source(format_game_id(puzzle))))
    transposed = puzzle._replace(givens={position[::-1]: value for position, value in puzzle.givens.items()})
    assert is_imported_as(format_game_id(puzzle), transposed, **options._asdict())


def test_solution_is_not_imported_as_given_heights():
    import_result = import_table(SKYSCRAPERS, Source("clues = [2, 1, 1, 2, 2, 1, 1, 2]\nexpected = [[1, 2], [2, 1]]"))
    assert import_result.require_table().cells[1:-1, 1:-1].to_texts() == [""] * 4
    assert "left out 4 other numbers" in import_result.diagnostics[-1].text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SINGLE_LINE_CLUES + " 1 2", {}, "18 clues.* 16 would fit 4 × 4 and 20 would fit 5 × 5"),
        ("top 1 2 3\nbottom 3 2 1\nleft 1 2\nright 2 2 1", {}, "11 clues: 3 north, 3 south, 2 west and 3 east.* 12 in"),
        ("top 1 2 3\nbottom 3 2 1\nleft 1 2 3", {}, "no list for the east side"),
        ("4:1/2/3////2", {}, "7 clues, but a 4 × 4 puzzle has 16"),
        ("2:1/2//////,a1", {}, "2 lots after its comma, but a 2 × 2 puzzle has 4"),
        ("  2 1\n +---+\n2| . . . . |1\n1| . |2\n +---+\n  1 2", {}, "have 2, 6, 3 and 2 cells"),
        ("expected = [[1, 2], [2, 1]]", {}, "a solution, but no clues"),
        ("5de#123", {}, "random seed"),
        ("https://example.org/towers.html#5de%23123", {}, "random seed"),
        (SINGLE_LINE_CLUES, {"sides": "nnwe"}, "four letters such as nswe, not “nnwe”"),
    ],
)
def test_invalid_notation_error_states_cause(text, options, message):
    with pytest.raises(engine.InputError, match=message):
        engine.solve("skyscrapers", text, **options)
