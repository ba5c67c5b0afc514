"""Parsing of clues written as lists, in plain lines or in any programming language, and inference of their order.

No language grammar is parsed: the text is split into runs of numbers, each with the words that precede it. If the lists
do not name their sides, each common order is tried, since published puzzles have a solution.
"""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import chain
from statistics import median_high
from typing import NamedTuple

from engine.importing.options import ProblemOption
from engine.problems.skyscrapers.grid_import import BLANK_MARKERS, MAX_BRANCHES_PER_ORDER
from engine.problems.skyscrapers.puzzle import MAX_SIZE, MIN_SIZE, VALID_SIZES, CellPosition, Puzzle
from engine.problems.skyscrapers.solver import BranchLimitError, PuzzleSolver
from engine.table.data import Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, format_list, quote_text

SIDES_OPTION = ProblemOption(
    key="sides", metavar="nswe|clockwise", cli_help="lists of clues: the order in which they give the four sides"
)
SIDE_NAMES = {"n": "north", "s": "south", "w": "west", "e": "east"}
NO_CLUE = 0  # also an inner cell without a given height

_SIDE_WORDS = {
    "n": ("n", "north", "t", "top", "u", "up", "upper", "above", "colup"),
    "s": ("s", "south", "b", "bottom", "bot", "d", "down", "lower", "below", "coldown"),
    "w": ("w", "west", "l", "left", "rowleft"),
    "e": ("e", "east", "r", "right", "rowright"),
}
_SIDE_BY_WORD = {word: side for side, words in _SIDE_WORDS.items() for word in words}
_ANSWER_WORDS = frozenset({"solution", "answer", "expected", "result", "output"})
_BLANK_MARKER_PATTERN = f"[{re.escape(''.join(sorted(BLANK_MARKERS)))}]"

_COMMENT_PREFIX_PATTERN = r"(?:%|#|(?<!/)//(?!/))"
_COMMENT_PATTERN = re.compile(rf"(?m)^(.*?){_COMMENT_PREFIX_PATTERN}(.*)$")
_IGNORED_TEXT_PATTERN = re.compile(
    r"""(?mx) \b[0-9]\ ?[x×]\ ?[0-9]\b   # a size
    | (?<=\w)\[\d*\]                     # the length in a declaration
    | (?<!\S)\./\S+                      # a program's name
    | ^\ *[-*]\ (?=\**[A-Za-z]{2})       # a bullet
    | ->                                 # an arrow
    | (?<=[])])\.                        # the end of a clause
    | ```\w* | \*\*(?=[A-Za-z]) | (?<=[A-Za-z:])\*\*   # Markdown"""
)
_MARKDOWN_RULE_PATTERN = re.compile(r"(?m)^(?=.*\|)(?=.*--)[-|:+ ]*$")
_SEMICOLON_LIST_PATTERN = re.compile(r"(?m)^[^\W\d]+[: ]*(?:; *[0-9.-]? *){2,}$")  # a label, then one clue per field
_INDEX_RANGE_PATTERN = re.compile(r"\b\w+\.\.\w+ *,?")  # as MiniZinc declares an array
_NULL_VALUE_PATTERN = re.compile(r"""(?<![\w-])-1\b|\b(?:None|null|nil|[xX](?! *[=:]))\b|(?<![\w"'])(?:" ?"|' ?')|<>""")
_EMPTY_FIELD_PATTERN = re.compile(r"(?m)(?:(?<=[,\[])|^)(?= *,)")
_TOKEN_PATTERN = re.compile(rf"(?P<word>[^\W\d_][\w.]*)|(?P<cells>(?:[0-9]|{_BLANK_MARKER_PATTERN})+)|[][(){{}};|/\n]")
SIDE_COUNT = len(SIDE_NAMES)
_MAX_DIGITS = 9  # parsed per number; a longer number is not a valid clue either way
_MAX_SIZE_FIELDS = 3  # the rows, the columns and the tallest building

DEFAULT_ORDER = "nswe"
CLOCKWISE_ORDER = "clockwise"
# For each circular order: its sides, and those that run from right to left or from bottom to top.
_CIRCULAR_ORDERS = {CLOCKWISE_ORDER: ("nesw", "sw"), "anticlockwise": ("wsen", "en")}
_CANDIDATE_ORDERS = (DEFAULT_ORDER, CLOCKWISE_ORDER, "wens", "nesw", "nwse", "nwes", "nsew", "wnes")  # likeliest first
_MAX_SUGGESTIONS = 3


class ClueLists(NamedTuple):
    """The clues of the four sides, and any given heights, before the order of the sides is applied."""

    clues: Sequence[int]  # of all four sides, in source order
    cell_heights: Sequence[int] = ()  # in row-major order
    side_order: str = ""  # the keys of SIDE_NAMES in source order, if the text names the sides
    ignored_count: int = 0  # the count of other numbers in the text
    is_table_like: bool = False  # whether the text could also be a small table of other data

    @property
    def size(self) -> int:
        return len(self.clues) // len(SIDE_NAMES)

    def to_puzzle(self, sides: str, reversed_sides: str = "") -> Puzzle:
        """Build the puzzle, assigning the lists to `side_order` or, if that is empty, to `sides`.

        Each side runs from left to right or from top to bottom, unless it is in `reversed_sides`.
        """
        size = self.size
        givens = dict[CellPosition, int]()
        for index, side in enumerate(self.side_order or sides):
            clues = self.clues[index * size : (index + 1) * size]
            edge = 0 if side in "nw" else size + 1
            for line, clue in enumerate(reversed(clues) if side in reversed_sides else clues, 1):
                givens[(edge, line) if side in "ns" else (line, edge)] = clue
        for index, height in enumerate(self.cell_heights):
            givens[index // size + 1, index % size + 1] = height
        return Puzzle(size, size, {position: value for position, value in givens.items() if value != NO_CLUE})


def build_clue_count_error(clue_count: int, size: int | None = None) -> InputError:
    """Return the error for an invalid `clue_count`. Pass `size` only if the text states it."""
    prefix = f"The text has {format_count(clue_count, 'clue')}"
    if size:
        return InputError(
            f"{prefix}, but a {size} × {size} puzzle has {4 * size}, counting the missing ones.",
            code="wrong-clue-count",
            fields={"count": clue_count, "size": size},
        )
    nearest_sizes = sorted(sorted(VALID_SIZES, key=lambda valid_size: abs(4 * valid_size - clue_count))[:2])
    size_hints = format_list(
        [f"{4 * valid_size} would fit {valid_size} × {valid_size}" for valid_size in nearest_sizes]
    )
    return InputError(
        f"{prefix}, but a puzzle has four for each row: {size_hints}. Write 0 or . for a missing clue.",
        code="wrong-clue-count",
        fields={"count": clue_count},
    )


def build_uneven_sides_error(counts: Mapping[str, int]) -> InputError:
    """Return the error for lists of unequal length. `counts` maps each list's name to its length."""
    count_summary = format_list([f"{count} {name}" for name, count in counts.items()])
    size = min(max(median_high(counts.values()), MIN_SIZE), MAX_SIZE)
    return InputError(
        f"The text has {format_count(sum(counts.values()), 'clue')}: {count_summary}. "
        f"Every side needs the same number, such as {size} each, "
        f"or {4 * size} in all, for {size} × {size}. Write 0 or . for a missing clue.",
        code="uneven-sides",
        fields={"counts": list(counts.values())},
    )


class NumberRun(NamedTuple):
    """A sequence of consecutive number or blank tokens, with the words that precede it."""

    preceding_words: list[str]  # since the previous run
    tokens: list[str]

    def parse_values(self) -> list[int]:
        """Return the run's numbers, with NO_CLUE for a blank.

        Clues have one digit, so a single token, or one token for each side or row, is split into characters.
        """
        cells = self.tokens
        has_equal_lengths = len({len(cell) for cell in cells}) == 1
        has_token_per_line = has_equal_lengths and len(cells) in (SIDE_COUNT, len(cells[0]))
        if len(cells) == 1 or has_token_per_line:
            cells = list("".join(cells))
        return [int(cell[:_MAX_DIGITS]) if cell.isdecimal() else NO_CLUE for cell in cells]

    @property
    def side(self) -> str:
        """The side that `preceding_words` name, or an empty string.

        The first side word takes precedence, since `top (left to right)` has three. Single letters are tried last.
        """
        words = sorted(self.preceding_words, key=lambda word: len(word) == 1)
        return next((_SIDE_BY_WORD[word] for word in words if word in _SIDE_BY_WORD), "")


def parse_clue_lists(text: str) -> ClueLists | None:
    """Parse `text` as lists of clues, or return None if it has none. Raise InputError for an invalid count."""
    text = _join_clue_paragraphs(text)
    runs = _extract_number_runs(text)
    if re.match(r"[,;\t].*\n[0-9,;\t]", text) and not _is_source_code(text):  # a clue grid's blank corner
        return None
    if not runs or any(
        len(cell) > 1 and len(run.parse_values()) == len(run.tokens) for run in runs for cell in run.tokens
    ):
        return None
    number_count = sum(len(run.parse_values()) for run in runs)
    runs = _remove_solution_runs(runs)
    if not runs:
        raise InputError("The text holds a solution, but no clues.", code="solution-without-clues")
    labeled_runs = [run for run in runs if run.side and len(run.parse_values()) >= MIN_SIZE]
    lists = (
        _parse_labeled_lists(labeled_runs, runs, text)
        if len({run.side for run in labeled_runs}) > 1 and not _has_unknown_side_labels(runs)
        else _parse_unlabeled_lists(runs, text)
    )
    if lists is None or not (lists.side_order or any(lists.clues)):
        return None
    size_field_count = sum(
        value == lists.size for run in runs if len(run.parse_values()) < lists.size for value in run.parse_values()
    )
    return lists._replace(ignored_count=number_count - size_field_count - len(lists.clues) - len(lists.cell_heights))


def _join_clue_paragraphs(text: str) -> str:
    """Rewrite four paragraphs of one clue per line as one line each, with a label above or below moved to the front."""
    paragraphs = [paragraph.strip().splitlines() for paragraph in re.split(r"\n\s*\n", text.strip())]
    if len(paragraphs) != SIDE_COUNT:
        return text
    joined_lines = []
    for lines in paragraphs:
        clues = [line.strip() for line in lines if line.strip().isdecimal()]
        labels = [line.strip() for line in lines if not line.strip().isdecimal()]
        if len(clues) < MIN_SIZE or len(labels) > 1 or any(len(clue) > 1 for clue in clues):
            return text
        joined_lines.append(" ".join(labels + clues))
    return "\n".join(joined_lines)


def _has_unknown_side_labels(runs: list[NumberRun]) -> bool:
    """Return whether four equally long lists have distinct labels that are not the four sides in English.

    The labels are then in another language, in which a letter such as `D` may denote any side.
    """
    lists = [run for run in runs if run.preceding_words and len(run.parse_values()) >= MIN_SIZE]
    if len(lists) != SIDE_COUNT or len({len(run.parse_values()) for run in lists}) > 1:
        return False
    labels = {" ".join(run.preceding_words) for run in lists}
    has_english_words = any(len(label) > 1 and label in _SIDE_BY_WORD and label != "west" for label in labels)
    return len(labels) == SIDE_COUNT and not has_english_words and {run.side for run in lists} != set(SIDE_NAMES)


def _extract_number_runs(text: str) -> list[NumberRun]:
    """Split `text` into runs. A run ends at a word, a bracket, a row separator, or a newline outside brackets."""
    runs = [NumberRun([], [])]
    depth = 0
    line_has_words = False
    for token in _TOKEN_PATTERN.finditer(_normalize_list_text(text)):
        if token["cells"]:
            runs[-1].tokens.append(token[0])
            continue
        depth += (token[0] in "[({") - (token[0] in "])}")
        if runs[-1].tokens and not (token[0] == "\n" and depth > 0):
            runs.append(NumberRun([], []))
        if token["word"]:
            if not line_has_words:  # words on earlier lines were a title
                runs[-1].preceding_words.clear()
            runs[-1].preceding_words.extend(_split_identifier(token[0]))
        line_has_words = token[0] != "\n" and (line_has_words or bool(token["word"]))
    return [run for run in runs if run.tokens]


def _normalize_list_text(text: str) -> str:
    """Return `text` with a dot for every blank, and without the digits and punctuation that are not clues."""
    if all(re.match(rf"\s*{_COMMENT_PREFIX_PATTERN}", line) for line in text.splitlines() if line.strip()):
        text = re.sub(rf"(?m)^\s*{_COMMENT_PREFIX_PATTERN}+", "", text)  # it was copied from a comment
    text = _IGNORED_TEXT_PATTERN.sub(" ", _COMMENT_PATTERN.sub(_convert_comment_to_label, text))
    if "array" in text:
        text = _INDEX_RANGE_PATTERN.sub("", text)
    if not _is_source_code(text):
        text = _MARKDOWN_RULE_PATTERN.sub("", text)
        text = _SEMICOLON_LIST_PATTERN.sub(lambda line: line[0].replace(";", ","), text)
        text = re.sub(r"(?m)^\t+|^ *\||\| *$", "", text).replace("|", ",").replace("\t", ",")
        if not all(line.endswith(",") for line in text.splitlines()[:-1]):  # a spreadsheet's last cell is blank
            text = re.sub(r"(?m)(?<=,) *$", ".", text)
    # Dashes are separators, not blanks, if all are between two clues, or all are between a label and its list.
    dash_count = len(re.findall("[-–—]", text))
    for separator_pattern in (r"(?<=[0-9])-(?=[0-9])", r"(?<=[A-Za-z]) [-–—] "):
        if len(re.findall(separator_pattern, text)) == dash_count >= SIDE_COUNT and not re.search("[0-9]{2}", text):
            text = re.sub(separator_pattern, " ", text)
    return _EMPTY_FIELD_PATTERN.sub(".", _NULL_VALUE_PATTERN.sub(" . ", text))


def _split_identifier(name: str) -> list[str]:
    """Split `name`, such as `topClues` or `side_t`, into lowercase words.

    The `2d` of `array2d` is removed, since `d` would mean "down".
    """
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.replace("2d", ""))] or [name]


def _convert_comment_to_label(line_match: re.Match[str]) -> str:
    """Return the matched line without its comment, prefixed with the side if a short comment names one."""
    words = _split_identifier(line_match[2])
    is_label = len(words) <= 2 and words[0] in _SIDE_BY_WORD
    return f"{words[0]} {line_match[1]}" if is_label else line_match[1]


def _remove_solution_runs(runs: list[NumberRun]) -> list[NumberRun]:
    """Remove the runs labeled as a solution, which would be parsed as given heights and reveal the answer."""
    retained_runs = []
    is_answer = False
    for run in runs:
        if run.preceding_words:
            is_answer = not _ANSWER_WORDS.isdisjoint(run.preceding_words) and not run.side
        if not is_answer:
            retained_runs.append(run)
    return retained_runs


def _parse_labeled_lists(labeled_runs: list[NumberRun], runs: list[NumberRun], text: str) -> ClueLists:
    """Build the lists from `labeled_runs`, which must name each side once. The other `runs` may hold heights."""
    sides = "".join(run.side for run in labeled_runs)
    if duplicate_sides := [name for side, name in SIDE_NAMES.items() if sides.count(side) > 1]:
        raise InputError(
            f"The text has more than one list for the {duplicate_sides[0]} side. Bring one puzzle at a time.",
            code="duplicate-side",
            fields={"side": duplicate_sides[0]},
        )
    if missing_sides := [name for side, name in SIDE_NAMES.items() if side not in sides]:
        raise InputError(
            f"The text has no list for the {format_list(missing_sides, conjunction='or')} side. "
            "Write 0 or . for each missing clue.",
            code="missing-side-lists",
            fields={"sides": missing_sides},
        )
    counts = {SIDE_NAMES[run.side]: len(run.parse_values()) for run in labeled_runs}
    size = max(counts.values())
    if min(counts.values()) != size or size not in VALID_SIZES:
        raise build_uneven_sides_error(counts)
    rows = [run.parse_values() for run in runs if run not in labeled_runs and len(run.parse_values()) >= size]
    clues = [clue for run in labeled_runs for clue in run.parse_values()]
    # A table of regions or people has a header for each column, or other names before the side words.
    first_line = text.strip().partition("\n")[0]
    has_headers = not _extract_number_runs(first_line) and len(re.findall(r"\w+", first_line)) in (size, size + 1)
    has_names = any(run.preceding_words[0] not in _SIDE_BY_WORD for run in labeled_runs)
    return ClueLists(
        clues,
        _flatten_height_rows(rows, size),
        sides,
        is_table_like=(has_headers or has_names) and not _is_source_code(text),
    )


def _is_source_code(text: str) -> bool:
    return bool(re.search(r"[][(){}=]", text))


def _flatten_height_rows(rows: list[list[int]], size: int) -> list[int]:
    """Concatenate `rows`. Raise InputError unless they are empty or fill a grid of `size` rows and columns."""
    heights = list(chain(*rows))
    if heights and (len(heights) != size * size or any(len(row) % size for row in rows)):
        raise InputError(
            f"Beside its {SIDE_COUNT * size} clues the text has {len(heights)} more numbers, "
            f"but the grid of a {size} × {size} puzzle has {size * size}, in rows of {size}.",
            code="wrong-height-count",
            fields={"count": len(heights), "size": size},
        )
    return heights


def _parse_unlabeled_lists(runs: list[NumberRun], text: str) -> ClueLists | None:
    """Parse one, two or four lists that do not name their sides, or return None.

    A size may precede them. A grid of heights may follow them, or precede their label.
    """
    # If every run is a single number, the row separators separate clues.
    if all(len(run.parse_values()) == 1 and not run.preceding_words for run in runs):
        runs = [NumberRun([], [run.tokens[0] for run in runs])]
    runs, stated_size = _remove_size_runs(runs)
    label_index = next((index for index, run in enumerate(runs) if index and run.preceding_words), 0)
    if (
        label_index
        and sum(len(run.parse_values()) for run in runs[:label_index]) == len(runs[-1].parse_values()) ** 2
        and len(runs[label_index:]) == SIDE_COUNT
    ):
        runs = runs[label_index:] + runs[:label_index]
    rows = [run.parse_values() for run in runs]
    lengths = [len(row) for row in rows]
    is_table_like = len(rows) > 1 and not _is_source_code(text) and len(text.strip().splitlines()) > 1
    if len(rows) == 1 or (lengths[0] > MAX_SIZE + 2 and sum(lengths[1:]) == (lengths[0] // SIDE_COUNT) ** 2):
        clues = rows[0]
        height_rows = rows[1:]
        starts_with_size = (
            clues[0] in VALID_SIZES and clues[0] == max(clues) and clues[0] * SIDE_COUNT + 1 == len(clues)
        )
        if starts_with_size:
            clues = clues[1:]
        if len(clues) < MIN_SIZE:
            return None
        if (
            len(clues) % SIDE_COUNT
            or len(clues) // SIDE_COUNT not in VALID_SIZES
            or stated_size not in (None, len(clues) // SIDE_COUNT)
        ):
            raise build_clue_count_error(len(clues), stated_size)
    elif len(rows) == 2 and lengths[0] == lengths[1] and lengths[0] / 2 in VALID_SIZES:
        clues = rows[0] + rows[1]
        height_rows = []
    elif len(set(lengths)) == 1 and lengths[0] in VALID_SIZES and len(rows) in (SIDE_COUNT, SIDE_COUNT + lengths[0]):
        clues = list(chain(*rows[:SIDE_COUNT]))
        height_rows = rows[SIDE_COUNT:]
    elif len(rows) == SIDE_COUNT and len(set(lengths)) > 1 and (not is_table_like or rows[0][0] != NO_CLUE):
        raise build_uneven_sides_error({f"in list {number}": length for number, length in enumerate(lengths, 1)})
    else:
        return None
    return ClueLists(clues, _flatten_height_rows(height_rows, len(clues) // SIDE_COUNT), is_table_like=is_table_like)


def _remove_size_runs(runs: list[NumberRun]) -> tuple[list[NumberRun], int | None]:
    """Remove the single numbers and a leading size such as `5 5` from `runs`.

    Return the remaining runs, and the size if the text starts with an unlabeled one.
    """
    lists = [run for run in runs if len(run.parse_values()) > 1] or runs[:1]
    if len(lists) > 1:
        first = lists[0].parse_values()
        length = len(lists[1].parse_values())
        is_size = len(first) <= _MAX_SIZE_FIELDS and length in (first[0], SIDE_COUNT * first[0])
        lists = lists[1:] if is_size and len(lists) - 1 in (1, SIDE_COUNT, SIDE_COUNT + first[0]) else lists
    size = runs[0].parse_values()[0]
    is_stated = runs[0] is not lists[0] and not runs[0].preceding_words and size in VALID_SIZES
    return lists, (size if is_stated else None)


class Solvability(IntEnum):
    """The result of solving in one side order. A lower value is stronger evidence that the order is correct."""

    UNIQUE = 0
    UNKNOWN = 1
    MULTIPLE = 2
    UNSOLVABLE = 3


class SideOrderCandidate(NamedTuple):
    """A side order, the puzzle that it produces, and that puzzle's solvability."""

    order: str
    puzzle: Puzzle
    solvability: Solvability


def build_puzzle_in_order(lists: ClueLists, order: str) -> Puzzle:
    """Build the puzzle for `order`: a circular order or a permutation of `nswe`. Raise InputError for any other."""
    if order not in _CIRCULAR_ORDERS and sorted(order) != sorted(SIDE_NAMES):
        raise InputError(
            f"The order of the sides is clockwise, anticlockwise or four letters such as nswe, "
            f"not {quote_text(order)}.",
            code="invalid-side-order",
            fields={"order": order},
        )
    return lists.to_puzzle(*_CIRCULAR_ORDERS.get(order, (order, "")))


def describe_side_order(order: str) -> str:
    """Return `order` as a phrase for messages, such as "north, south, west, east"."""
    return (
        f"{order} from the north-west corner"
        if order in _CIRCULAR_ORDERS
        else ", ".join(map(SIDE_NAMES.__getitem__, order))
    )


def build_order_suggestion(order: str, solvability: Solvability = Solvability.UNKNOWN) -> SuggestedAction:
    """Return the action that imports the lists in `order`."""
    suffix = {Solvability.MULTIPLE: " (several solutions)", Solvability.UNSOLVABLE: " (no solution)"}.get(
        solvability, ""
    )
    return SuggestedAction(f"Read them {describe_side_order(order)}{suffix}", {SIDES_OPTION.key: order})


def has_consistent_clues(puzzle: Puzzle) -> bool:
    """Check, without a search, that all givens are in range and that opposite clues are compatible.

    Only the tallest building is visible from both ends of a line, and it cannot be at both ends.
    """
    opposite_clues = [(puzzle.givens.get(line[0], 0), puzzle.givens.get(line[-1], 0)) for line in puzzle.iter_lines()]
    in_range = all(0 <= value <= puzzle.size for value in puzzle.givens.values())
    return in_range and all(sum(pair) <= puzzle.size + 1 and pair != (1, 1) for pair in opposite_clues)


def classify_solvability(puzzle: Puzzle, progress: ProgressCallback) -> Solvability:
    """Search for two solutions of `puzzle`. Return UNKNOWN if that exceeds MAX_BRANCHES_PER_ORDER."""
    if not has_consistent_clues(puzzle):
        return Solvability.UNSOLVABLE
    try:
        solutions = PuzzleSolver(puzzle, progress).find_solutions(2, MAX_BRANCHES_PER_ORDER)
    except BranchLimitError:
        return Solvability.UNKNOWN
    return (Solvability.UNSOLVABLE, Solvability.UNIQUE, Solvability.MULTIPLE)[len(solutions)]


def rank_side_orders(lists: ClueLists, progress: ProgressCallback) -> list[SideOrderCandidate]:
    """Return one candidate for each distinct puzzle that `lists` can represent, most likely first."""
    candidates: list[SideOrderCandidate] = []
    for order in _CANDIDATE_ORDERS:
        puzzle = build_puzzle_in_order(lists, order)
        if all(puzzle != other.puzzle for other in candidates):
            transposed = next((other for other in candidates if _is_transpose(puzzle, other.puzzle)), None)
            solvability = transposed.solvability if transposed else classify_solvability(puzzle, progress)
            candidates.append(SideOrderCandidate(order, puzzle, solvability))
    return sorted(candidates, key=lambda candidate: candidate.solvability)


def _is_transpose(puzzle: Puzzle, other: Puzzle) -> bool:
    """Return whether `puzzle` equals `other` with rows and columns swapped."""
    return puzzle.givens == {position[::-1]: value for position, value in other.givens.items()}


def build_order_diagnostic(best: SideOrderCandidate, others: list[SideOrderCandidate]) -> Diagnostic:
    """Return the diagnostic that names the order of `best`, and any of `others` that is also solvable."""
    prefix = "" if best.order in _CIRCULAR_ORDERS else "in the order "
    text = f"The clues were read {prefix}{describe_side_order(best.order)}."
    solvable = [candidate for candidate in others if candidate.solvability is not Solvability.UNSOLVABLE]
    alternatives = [candidate for candidate in solvable if not _is_transpose(candidate.puzzle, best.puzzle)]
    if best.solvability is Solvability.UNSOLVABLE:
        text += " They have no solution in that or any other usual order."
    elif alternatives:
        verb = "may also be solved" if alternatives[0].solvability is Solvability.UNKNOWN else "can also be solved"
        suffix = ", in more than one way" if alternatives[0].solvability is Solvability.MULTIPLE else ""
        text += f" Read {describe_side_order(alternatives[0].order)}, they are another puzzle that {verb}{suffix}."
    elif solvable:
        text += f" Read {describe_side_order(solvable[0].order)}, they are the same puzzle with rows for columns."
    is_ambiguous = bool(alternatives) and alternatives[0].solvability <= max(best.solvability, Solvability.UNKNOWN)
    actions = tuple(
        build_order_suggestion(candidate.order, candidate.solvability) for candidate in others[:_MAX_SUGGESTIONS]
    )
    return Diagnostic(
        text,
        needs_confirmation=is_ambiguous or best.solvability is Solvability.UNSOLVABLE,
        suggested_actions=actions,
        code="inferred-side-order",
        fields={"order": best.order},
    )
