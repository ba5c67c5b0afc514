"""Parsing of puzzles that are not written as a table.

The notations are a game ID of Towers from Simon Tatham's Portable Puzzle Collection (alone or in a URL), a text drawing
with or without a frame (where a cell's offset in its line determines its column), and lists of clues.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from urllib.parse import unquote

from engine.domain.problem import MatchLevel
from engine.importing.sheet import Sheet, SheetKind
from engine.problems.skyscrapers.clue_grid import VALID_GRID_LENGTHS, build_puzzle_table
from engine.problems.skyscrapers.clue_lists import (
    CLOCKWISE_ORDER,
    DEFAULT_ORDER,
    NO_CLUE,
    SIDE_NAMES,
    ClueLists,
    Solvability,
    build_clue_count_error,
    build_order_diagnostic,
    build_order_suggestion,
    build_puzzle_in_order,
    classify_solvability,
    describe_side_order,
    has_consistent_clues,
    parse_clue_lists,
    rank_side_orders,
)
from engine.problems.skyscrapers.grid_import import BLANK_MARKERS, has_clue_grid
from engine.problems.skyscrapers.puzzle import MAX_SIZE, MIN_SIZE, VALID_SIZES, CellPosition, Puzzle
from engine.table.data import Diagnostic, TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, format_list, quote_text

# The size and perhaps a difficulty, then clues with slashes between them. Four slashes are more than any date has.
_GAME_ID_PATTERN = re.compile(r"(?<![\w:/])([0-9]{1,2})(?:d[a-z])?:((?:[0-9]?/){4,}[0-9]?)(?![\w/])(?:,(\w*))?")
_RANDOM_SEED_PATTERN = re.compile(r"(?:\A\s*|towers\.html#)[0-9](?:d[a-z])?#\w+\s*\Z")

_VERTICAL_BAR_PATTERN = re.compile("[│┃║┆┇┊┋╎╏¦]")
_HORIZONTAL_RULE_PATTERN = re.compile(r"[-=_+|:*#.'`~\s\u2500-\u257f]*")
_STROKE_PATTERN = re.compile(r"--|==|__|\+|[\u2500-\u257f]")  # absent from a row of blank cells
_FRAME_CORNER_PATTERN = re.compile(r"\+-|[\u2500-\u257f]")
_CAPTION_PATTERN = re.compile(r"[^\W\d_]{2}|```|^#|^\s*[nN] ?=|^\s*[0-9] ?[x×] ?[0-9]\s*$")
_FRAME_CHARACTERS = "+#@%=~:"
_CELL_PATTERN = re.compile(r"[^\s|]+")
_PUNCTUATION_TO_WHITESPACE = str.maketrans(dict.fromkeys("<>^v←→↑↓[]", " ") | dict.fromkeys(",;", "\t"))
# The distance between columns, in characters. Without a frame, a wide stride would fit a few sparse clues by chance.
_COLUMN_STRIDES = range(2, 5)
_FRAMED_COLUMN_STRIDES = range(2, 9)
_MAX_INDENT = 100
# The penalty for each assumption in a parse: a blank line that may be a row or a gap, a north or south side that is
# missing from the text, and columns that have clues on one side only.
_BLANK_EDGE_PENALTY = 1
_ADDED_SIDE_PENALTY = 2
_ONE_EDGE_PENALTY = 3

type DrawingRows = list[list[str]]  # the cells of a clue grid; a blank cell is an empty string

# A clue grid trimmed to its north side starts with its blank corner. Any other single line lists all the clues.
_SINGLE_LIST_PATTERN = re.compile(r"\n* *[^\s,;].*\s*")
_DIGIT_LINE_PATTERN = re.compile(r" *[0-9](?:(?:, *| +)[0-9])+,? *")  # a line with no blank


def has_game_id(text: str) -> bool:
    """Return whether `text` has a game ID, or a random seed, which users copy by mistake for one."""
    return bool(_GAME_ID_PATTERN.search(unquote(text)) or _RANDOM_SEED_PATTERN.search(unquote(text)))


def parse_game_id(text: str) -> ClueLists:
    """Parse the game ID in `text`. Raise InputError for a random seed, several IDs or an invalid ID."""
    game_ids = list(dict.fromkeys(_GAME_ID_PATTERN.findall(unquote(text))))
    if not game_ids:
        raise InputError(
            "This is a random seed of Towers. It holds no clues, and only Towers can make the puzzle from it. "
            "Copy the game ID instead: choose Specific in the Game menu, or the link “by game ID” on the web page.",
            code="towers-seed",
        )
    if len(game_ids) > 1:
        raise InputError(
            f"The text has {len(game_ids)} game IDs. Bring one puzzle at a time.",
            code="several-game-ids",
            fields={"count": len(game_ids)},
        )
    size = int(game_ids[0][0])
    clues = game_ids[0][1].split("/")
    encoded_heights = game_ids[0][2]
    if size not in VALID_SIZES:
        raise InputError(
            f"The game ID is for {size} × {size}, but a grid has {MIN_SIZE} to {MAX_SIZE} rows.",
            code="invalid-game-id-size",
            fields={"size": size},
        )
    if len(clues) != 4 * size:
        raise build_clue_count_error(len(clues), size)
    return ClueLists(
        [int(clue or NO_CLUE) for clue in clues], _decode_given_heights(encoded_heights, size), side_order="nswe"
    )


def _decode_given_heights(encoded_heights: str, size: int) -> list[int]:
    """Decode a game ID's heights: a digit is a height, a to z are 1 to 26 blank cells, and `_` is a separator."""
    heights: list[int] = []
    for character in encoded_heights.replace("_", ""):
        if "0" <= character <= "9":
            heights.append(int(character))
        elif "a" <= character <= "z":
            heights += [NO_CLUE] * (ord(character) - ord("a") + 1)
        else:
            raise InputError(
                f"The game ID has {quote_text(character)} after its comma, where digits and a to z belong.",
                code="invalid-game-id-character",
                fields={"character": character},
            )
    if encoded_heights and len(heights) != size * size:
        prefix = f"The game ID has {format_count(len(heights), 'lot')} after its comma"
        raise InputError(
            f"{prefix}, but a {size} × {size} puzzle has {size * size}.",
            code="wrong-game-id-cell-count",
            fields={"count": len(heights), "size": size},
        )
    return heights


class ParsedDrawing(NamedTuple):
    """The best parse of a drawing."""

    puzzle: Puzzle
    is_unambiguous: bool  # no other size or set of columns fits the text equally well


class ColumnAlignment(NamedTuple):
    """A candidate for the offsets of a drawing's inner columns."""

    cell_offsets: range  # the offset of each inner column in a line
    penalty: int  # 0 if the inner columns are centered between two sides or bars


def parse_drawing(text: str) -> ParsedDrawing | None:
    """Parse `text` as a drawing, or return None if it is not one. Raise InputError for a frame with no clue grid."""
    lines = _extract_drawing_lines(text)
    cells = [cell for line in lines for cell in _CELL_PATTERN.findall(line)]
    if not cells or not all(cell in BLANK_MARKERS or re.fullmatch("[0-9]", cell) for cell in cells):
        return None
    is_framed = any("|" in line for line in lines)
    shapes = {(len(line.split()), len(line) - len(line.lstrip())) for line in lines if line.strip()}
    if len(shapes) == 1 and not is_framed:  # a plain table
        return None
    # Offsets are significant only with a frame or an indented side, and not between commas or tabs.
    is_aligned = is_framed or (any(indent for _, indent in shapes) and not re.search(r"[,;]|\S *\t", text))
    can_split_by_count = not re.search(r"[,;\t]{2}", text)  # empty fields indicate a table
    parses = sorted(
        (penalty + line_penalty, rows)
        for grid_lines, line_penalty in _iter_candidate_lines(lines, is_framed)
        if is_aligned or (can_split_by_count and not line_penalty)
        for rows, penalty in _iter_candidate_parses(grid_lines, is_aligned)
        if _is_valid_clue_grid(rows)
    )
    if not parses:
        if is_framed and _FRAME_CORNER_PATTERN.search(text):
            counts = format_list(
                [str(len(_CELL_PATTERN.findall(line))) for line in lines if line.strip()],
                max_items=VALID_GRID_LENGTHS[-1],
            )
            raise InputError(
                f"The lines of this drawing have {counts} cells, which do not line up as a square grid with "
                "clues around it. Write . for each blank cell.",
                code="misaligned-drawing",
            )
        return None
    penalty, rows = parses[0]
    has_tie = any(other_rows != rows and other_penalty == penalty for other_penalty, other_rows in parses)
    # A frame shows where a side without clues is. Spaces alone do not.
    return ParsedDrawing(
        _build_puzzle_from_rows(rows),
        is_unambiguous=not has_tie and penalty <= (_ADDED_SIDE_PENALTY if is_framed else 0),
    )


def _normalize_frame(text: str) -> str:
    """Redraw with `-` and `|` a frame whose top, bottom and sides all consist of one other character."""
    for character in _FRAME_CHARACTERS:
        border_pattern = re.compile(rf"(?m)^ *(?:{re.escape(character)} ?){{4,}} *$")
        if len(border_pattern.findall(text)) > 1:
            return "\n".join(
                "+--+" if border_pattern.match(line) else line.replace(character, "|") for line in text.splitlines()
            )
    return text


def _extract_drawing_lines(text: str) -> list[str]:
    """Return the lines of `text` without horizontal rules, surrounding captions and a size line."""
    lines = (
        _VERTICAL_BAR_PATTERN.sub("|", _normalize_frame(text))
        .translate(_PUNCTUATION_TO_WHITESPACE)
        .expandtabs()
        .splitlines()
    )
    lines = [line for line in lines if not (_HORIZONTAL_RULE_PATTERN.fullmatch(line) and _STROKE_PATTERN.search(line))]
    for end in (0, -1):
        while lines and (not lines[end] or _CAPTION_PATTERN.search(lines[end])):
            lines.pop(end)
    remaining_line_count = sum(bool(line.strip()) for line in lines) - 1
    if (
        remaining_line_count > 0
        and lines[0][0].isdigit()
        and set(lines[0].split()) in ({str(remaining_line_count)}, {str(remaining_line_count - 2)})
    ):
        lines = lines[1:] if len(lines[0].split()) <= 2 < remaining_line_count - 1 else lines
    # Inside a plain frame, the cells may have no spaces between them.
    if {line.count("|") for line in lines} - {0} == {2} and any(re.search(r"\|[^\s|]{2}", line) for line in lines):
        return [" ".join(line) for line in lines]
    return lines


def _iter_candidate_lines(lines: list[str], is_framed: bool) -> Iterator[tuple[list[str], int]]:
    """Iterate over the selections of `lines` that may be the rows of the clue grid, each with its penalty."""
    filled_indexes = [index for index, line in enumerate(lines) if line.strip()]
    trimmed_lines = lines[filled_indexes[0] : filled_indexes[-1] + 1]
    # A row without clues may have kept its spaces, which distinguishes it from a gap.
    candidates = [([line for line in lines if line], 0)] if any(map(str.isspace, lines)) else []
    if not _CELL_PATTERN.search(trimmed_lines[0]):  # Markdown requires a header row, even a blank one
        candidates.append(([lines[index] for index in filled_indexes[1:]], _BLANK_EDGE_PENALTY))
    for is_north_missing, is_south_missing in product((False, True), repeat=2):
        north, *inner_lines, south = (
            [""] * is_north_missing + trimmed_lines + [""] * (is_south_missing or len(trimmed_lines) == 1)
        )
        for rows in _iter_inner_lines(inner_lines, is_framed, edge_gaps=(not is_north_missing, not is_south_missing)):
            if is_north_missing or is_south_missing:
                penalty = _ADDED_SIDE_PENALTY
            elif "" in rows[:1] + rows[-1:]:
                penalty = _BLANK_EDGE_PENALTY
            else:
                penalty = 0
            candidates.append(([north, *rows, south], penalty))
    return ((grid_lines, line_penalty) for grid_lines, line_penalty in candidates if len(grid_lines) - 2 in VALID_SIZES)


def _iter_inner_lines(lines: list[str], is_framed: bool, edge_gaps: tuple[bool, bool]) -> Iterator[list[str]]:
    """Yield the selections of `lines` that may be the inner rows.

    A blank line is either a row without clues or a gap: Towers prints one after the north side and one before the south
    side. `edge_gaps` states whether each of these two gaps is possible.
    """
    filled_lines = [line for line in lines if line.strip()]
    if is_framed:
        yield filled_lines
        return
    without_gaps = lines[edge_gaps[0] : len(lines) - edge_gaps[1]]
    double_spaced = lines[1::2]
    for rows in (lines, without_gaps, double_spaced):
        if [line for line in rows if line.strip()] == filled_lines:
            yield rows


def _iter_candidate_parses(grid_lines: list[str], is_aligned: bool) -> Iterator[tuple[DrawingRows, int]]:
    """Yield each way to split `grid_lines` into cells, with its penalty.

    Pasting may lose spaces, so a line is split by offsets only if its cell count does not determine the split.
    """
    size = len(grid_lines) - 2
    counted_rows = [
        _split_by_cell_count(line, size, is_side=index in (0, size + 1)) for index, line in enumerate(grid_lines)
    ]
    if _has_only_side_clues(grid_lines):
        counted_rows[1:-1] = [[west, *[""] * size, east] for west, east in map(_CELL_PATTERN.findall, grid_lines[1:-1])]
    if all(counted_rows):
        yield counted_rows, 0
    if all(counted_rows) or not is_aligned:
        return
    # A first line often loses its indent, so a full north side is no evidence of the column offsets.
    has_lost_indent = bool(counted_rows[0]) and not grid_lines[0].startswith(" ")
    for cell_offsets, penalty in _iter_column_alignments(["" if has_lost_indent else grid_lines[0], *grid_lines[1:]]):
        rows = [
            row or _split_by_offsets(line, cell_offsets) for row, line in zip(counted_rows, grid_lines, strict=True)
        ]
        if all(rows):
            yield rows, penalty


def _split_by_cell_count(line: str, size: int, is_side: bool) -> list[str]:
    """Return the cells of `line` if all are written or separated by bars, and otherwise an empty list."""
    cells = _CELL_PATTERN.findall(line)
    if len(cells) == size + 2:
        return cells
    if is_side and len(cells) in (0, size):
        return ["", *(cells or [""] * size), ""]
    parts = [part.strip() for part in re.split(r"\|+", line)]
    if len(parts) == size + 4 and not parts[0] and not parts[-1]:
        parts = parts[1:-1]
    elif len(parts) == 3 and len(parts[1].split()) == size:
        parts = [parts[0], *parts[1].split(), parts[2]]
    return parts if len(parts) == size + 2 and not any(" " in part for part in parts) else []


def _has_only_side_clues(grid_lines: list[str]) -> bool:
    """Return whether every inner line has only a west and an east clue, at the same two offsets."""
    offsets = {tuple(cell.start() for cell in _CELL_PATTERN.finditer(line)) for line in grid_lines[1:-1]}
    return len(offsets) == 1 and len(offsets.pop()) == 2 and not any("|" in line for line in grid_lines)


def _iter_column_alignments(grid_lines: list[str]) -> Iterator[ColumnAlignment]:
    """Yield the evenly spaced offsets that cover every cell, except for one column of clues on either side."""
    size = len(grid_lines) - 2
    inner_lines = grid_lines[1:-1]
    offsets = {cell.start() for line in grid_lines for cell in _CELL_PATTERN.finditer(line)}
    bars = sorted({bar.start() for line in inner_lines for bar in re.finditer(r"\|", line)})
    if len(bars) == 4 and size != 3:  # a second frame surrounds the clues
        bars = bars[1:-1]
    for stride, first_offset in product(_FRAMED_COLUMN_STRIDES if bars else _COLUMN_STRIDES, range(1, _MAX_INDENT)):
        cell_offsets = range(first_offset, first_offset + stride * size, stride)
        outer_offsets = offsets.difference(cell_offsets)
        west = [offset for offset in outer_offsets if offset < first_offset - 1]
        east = [offset for offset in outer_offsets if offset > cell_offsets[-1] + 1]
        if len(west) > 1 or len(east) > 1 or len(outer_offsets) > len(west + east):
            continue
        edges = [bars[0], bars[-1]] if bars else west + east
        if len(edges) == 2 and edges[0] < first_offset and cell_offsets[-1] < edges[1]:
            margins = first_offset - edges[0], edges[1] - cell_offsets[-1]
            if abs(margins[0] - margins[1]) <= 1 and min(margins) <= stride + 1:
                yield ColumnAlignment(cell_offsets, 0)
        elif len(edges) == 1 and not bars and first_offset - min(west, default=0) in (stride, stride + 1):
            yield ColumnAlignment(cell_offsets, _ONE_EDGE_PENALTY)


def _split_by_offsets(line: str, cell_offsets: range) -> list[str]:
    """Split `line` into the west clue, the inner cells at `cell_offsets`, and the east clue."""
    row = [""] * (len(cell_offsets) + 2)
    for cell in _CELL_PATTERN.finditer(line):
        offset = cell.start()
        if offset in cell_offsets:
            row[cell_offsets.index(offset) + 1] = cell[0]
        elif offset < cell_offsets[0]:
            row[0] = cell[0]
        else:
            row[-1] = cell[0]
    return row


def _is_valid_clue_grid(rows: DrawingRows) -> bool:
    """Return whether the corners of `rows` are blank and no cell was omitted by mistake.

    A drawing that marks one blank inner cell writes all of them, and one that also writes its corners writes every
    cell. A short line is then an error.
    """
    corners = [row[index] for row in (rows[0], rows[-1]) for index in (0, -1)]
    inner_cells = [cell for row in rows[1:-1] for cell in row[1:-1]]
    has_missing_cell = not BLANK_MARKERS.isdisjoint(inner_cells) and not all(inner_cells)
    if any(corners) and any(inner_cells):
        has_missing_cell = not all(map(all, rows))
    return not has_missing_cell and all(corner in ("", "0", *BLANK_MARKERS) for corner in corners)


def _build_puzzle_from_rows(rows: DrawingRows) -> Puzzle:
    """Build the puzzle. A 0 is kept only in an inner cell, which it may mark as empty, unless the corner is 0."""
    puzzle = Puzzle(len(rows) - 2, len(rows) - 2, {})
    givens: dict[CellPosition, int] = {}
    for row, column in product(range(len(rows)), repeat=2):
        cell = rows[row][column]
        if cell.isdecimal() and (cell != "0" or not (puzzle.get_side((row, column)) or rows[0][0] == "0")):
            givens[row, column] = int(cell)
    return puzzle._replace(givens=givens)


def _join_wrapped_lines(text: str) -> str:
    """Join two or three lines of digits into one list, unless they are equally long or include a size or a grid."""
    lines = text.strip("\r\n").splitlines()
    if not (1 < len(lines) < len(SIDE_NAMES) and all(map(_DIGIT_LINE_PATTERN.fullmatch, lines))):
        return text
    first_length, *other_lengths = (sum(map(str.isdigit, line)) for line in lines)
    has_size_or_grid = first_length < other_lengths[0] or sum(other_lengths) == (first_length / len(SIDE_NAMES)) ** 2
    return text if has_size_or_grid or set(other_lengths) == {first_length} else " ".join(re.findall("[0-9]", text))


def parse_notation(
    text: str, order: str, tabular_result: TableData | InputError, progress: ProgressCallback
) -> Sheet | None:
    """Parse `text` in any notation, or return None if `tabular_result`, its import as a table, should be used.

    `order` is the value of the option `sides`, and may be empty.
    """
    text = _join_wrapped_lines(text)
    if order or isinstance(tabular_result, InputError) or _SINGLE_LIST_PATTERN.fullmatch(text):
        return _parse_any_notation(text, order, tabular_result, progress)
    # Lists and drawings can parse as a clue grid with a margin or missing sides. The table then has a diagnostic.
    table_puzzle = _build_puzzle_from_table(tabular_result)
    is_table_suspect = (
        any(diagnostic.needs_confirmation for diagnostic in tabular_result.diagnostics)
        or max(table_puzzle.givens.values(), default=0) > table_puzzle.size
    )
    try:
        may_be_wrong = is_table_suspect or (
            any(diagnostic.is_persistent for diagnostic in tabular_result.diagnostics) and parse_drawing(text)
        )
        sheet = _parse_any_notation(text, order, tabular_result, progress) if may_be_wrong else None
    except InputError:
        return None
    if sheet is None:
        return None
    notation_puzzle = _build_puzzle_from_table(TableData(sheet.cells))
    if notation_puzzle.size == table_puzzle.size and notation_puzzle.givens.items() >= table_puzzle.givens.items():
        is_better = notation_puzzle != table_puzzle or is_table_suspect
    else:
        is_table_unsolvable = classify_solvability(table_puzzle, progress) is Solvability.UNSOLVABLE
        is_better = (
            is_table_unsolvable and classify_solvability(notation_puzzle, progress) is not Solvability.UNSOLVABLE
        )
    return sheet if is_better else None


def compute_text_match_level(text: str) -> MatchLevel:
    """Return how certainly `text` is a complete puzzle. Nothing is solved, since the GUI calls this during a paste."""
    if has_game_id(text):
        return MatchLevel.CERTAIN
    try:
        drawing = parse_drawing(text)
        lists = None if drawing else parse_clue_lists(text)
    except InputError:
        return MatchLevel.NONE
    if drawing and drawing.is_unambiguous and has_clue_grid(Sheet(build_puzzle_table(drawing.puzzle).cells)):
        return MatchLevel.CERTAIN
    if (
        lists
        and lists.side_order
        and any(has_consistent_clues(build_puzzle_in_order(lists, order)) for order in (DEFAULT_ORDER, CLOCKWISE_ORDER))
    ):
        may_be_votes = max(lists.clues) <= 1
        return MatchLevel.POSSIBLE if may_be_votes or lists.is_table_like else MatchLevel.CERTAIN
    is_complete = lists and (
        lists.side_order or (not lists.is_table_like and len(lists.clues) > VALID_GRID_LENGTHS[-1])
    )
    return MatchLevel.POSSIBLE if is_complete else MatchLevel.NONE


def _parse_any_notation(
    text: str, order: str, tabular_result: TableData | InputError, progress: ProgressCallback
) -> Sheet | None:
    """Parse `text` as a game ID, a drawing or lists of clues, in that order. Return None if it is none of them."""
    if has_game_id(text):
        return _build_sheet(
            build_puzzle_in_order(parse_game_id(text), DEFAULT_ORDER),
            Diagnostic("Read a game ID of Towers.", code="game-id"),
        )
    if not order and (drawing := parse_drawing(text)):
        warning = Diagnostic(
            "The spaces do not show for sure which column each clue is in. Check the ring.",
            needs_confirmation=True,
            code="ambiguous-drawing",
        )
        return _build_sheet(drawing.puzzle) if drawing.is_unambiguous else _build_sheet(drawing.puzzle, warning)
    lists = parse_clue_lists(text)
    if lists is None:
        if order:
            raise InputError(
                "An order of the sides was given, but the text holds no lists of clues.",
                code="side-order-without-lists",
                fields={"order": order},
            )
        return None
    if order:
        sheet = _apply_explicit_order(lists, order.strip().lower())
    elif lists.side_order:
        sheet = _apply_labeled_order(lists, progress)
    else:
        sheet = _infer_side_order(lists, tabular_result, progress)
    if lists.ignored_count:
        ignored_summary = format_count(lists.ignored_count, "other number")
        sheet = sheet.with_diagnostics(
            Diagnostic(
                f"Read {lists.size} clues for each side, and left out {ignored_summary}.",
                code="extra-numbers-ignored",
                fields={"size": lists.size},
            )
        )
    return sheet


def _apply_explicit_order(lists: ClueLists, order: str) -> Sheet:
    """Build the sheet for the `order` that the user specified. Side labels in the text take precedence."""
    puzzle = build_puzzle_in_order(lists, order)
    if lists.side_order and puzzle == build_puzzle_in_order(lists, DEFAULT_ORDER):
        return _build_sheet(
            puzzle, Diagnostic("The text names its sides, so they were read by their names.", code="labeled-sides")
        )
    actions = tuple(
        build_order_suggestion(other_order) for other_order in (DEFAULT_ORDER, CLOCKWISE_ORDER) if other_order != order
    )
    return _build_sheet(
        puzzle,
        Diagnostic(
            f"The clues were read {describe_side_order(order)}.",
            suggested_actions=actions,
            code="explicit-side-order",
            fields={"order": order},
        ),
    )


def _apply_labeled_order(lists: ClueLists, progress: ProgressCallback) -> Sheet:
    """Build the sheet for lists that name their sides, where only the direction of each side is unknown."""
    puzzle = build_puzzle_in_order(lists, DEFAULT_ORDER)
    clockwise = build_puzzle_in_order(lists, CLOCKWISE_ORDER)
    text = "Each side was read from left to right or from top to bottom."
    if (
        puzzle == clockwise
        or (clockwise_solvability := classify_solvability(clockwise, progress)) is Solvability.UNSOLVABLE
    ):
        return _build_sheet(puzzle, Diagnostic(text, code="labeled-sides"))
    needs_confirmation = clockwise_solvability < classify_solvability(puzzle, progress)
    verb = "may" if clockwise_solvability is Solvability.UNKNOWN else "can"
    text += f" Read clockwise, they are another puzzle that {verb} be solved."
    return _build_sheet(
        puzzle,
        Diagnostic(
            text,
            needs_confirmation,
            suggested_actions=(build_order_suggestion(CLOCKWISE_ORDER),),
            code="labeled-sides-ambiguous",
        ),
    )


def _infer_side_order(lists: ClueLists, tabular_result: TableData | InputError, progress: ProgressCallback) -> Sheet:
    """Build the sheet for the most likely order. Re-raise the table's error if table-like text has no solution."""
    best, *others = rank_side_orders(lists, progress)
    if best.solvability is Solvability.UNSOLVABLE and lists.is_table_like and isinstance(tabular_result, InputError):
        raise InputError(
            f"{tabular_result.message} As lists of clues, the lines have no solution in any usual order.",
            suggested_actions=[*tabular_result.suggested_actions, build_order_suggestion(DEFAULT_ORDER)],
            code=tabular_result.code,
            fields={**tabular_result.fields, "tried_as": "clue-lists"},
        )
    return _build_sheet(best.puzzle, build_order_diagnostic(best, others))


def _build_sheet(puzzle: Puzzle, *diagnostics: Diagnostic) -> Sheet:
    return Sheet(build_puzzle_table(puzzle).cells, diagnostics=diagnostics, kind=SheetKind.NOTATION)


def _build_puzzle_from_table(table: TableData) -> Puzzle:
    """Build a puzzle from the nonzero integers in `table`, without validation."""
    size = table.shape[0] - 2
    cells = table.cells
    rows = (cells.digits * (cells.decimal_places == 0)).tolist()
    givens = {(row, column): value for row, line in enumerate(rows) for column, value in enumerate(line) if value}
    return Puzzle(size, size, givens)
