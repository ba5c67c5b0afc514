"""Factories and Hypothesis strategies for tables, and shortcuts for solving them."""

from decimal import Decimal
from pathlib import Path

from hypothesis import strategies as st

from engine.detection import detect_problem
from engine.domain.result import solve_table
from engine.problems import PROBLEMS
from engine.table.cells import Cells, parse_decimal
from engine.table.data import TableData

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
COUNCIL = PROBLEMS["council"]
WEIGHTS = PROBLEMS["weights"]
TREES = PROBLEMS["trees"]


def detect_certain_problem(source):
    """Return the problem that `source` belongs to, or None if the detection is not certain."""
    detection = detect_problem(source)
    return detection.problems[0] if detection.is_certain else None


def make_table(rows, row_names=(), column_names=(), **settings):
    """Build a TableData from rows of numbers, strings (text cells) and None (blank cells)."""

    def to_cell_item(value):
        return value if value is None or isinstance(value, str) else parse_decimal(f"{Decimal(value):f}")

    cells = Cells.from_items([to_cell_item(value) for row in rows for value in row]).reshape(len(rows), len(rows[0]))
    return TableData(cells, tuple(row_names), tuple(column_names)).with_settings(settings)


def get_cell_texts(table):
    """Return the text of each cell of `table`, as a list of rows."""
    return [table.cells[row].to_texts() for row in range(table.shape[0])]


def make_result(problem, rows, *names, question=None, **settings):
    """Solve the table that `make_table` builds from `rows`, `names` and `settings`."""
    return solve_table(problem, make_table(rows, *names, **settings), question)


def make_solution(problem, rows, *names, **settings):
    """Return the solution of `make_result` for the same arguments."""
    return make_result(problem, rows, *names, **settings).solution


def make_explainer(problem, rows, *names, **settings):
    """Return the explainer of `make_result` for the same arguments."""
    return make_result(problem, rows, *names, **settings).explainer


def make_contest_text(rows):
    """Format `rows` as contest input: a line with the dimensions, then one line per row."""
    return f"{len(rows)} {len(rows[0])}\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


@st.composite
def grid_strategy(draw, values, rows=(1, 7), columns=(1, 6)):
    """Generate a list of rows drawn from `values`. `rows` and `columns` are inclusive (min, max) counts."""
    height = draw(st.integers(*rows))
    width = draw(st.integers(*columns))
    return draw(st.lists(st.lists(values, min_size=width, max_size=width), min_size=height, max_size=height))


def decimal_strategy(max_coefficient=10**4, max_decimal_places=3):
    """Generate Decimals that have no trailing zeros after the decimal point."""

    def build_decimal(coefficient, decimal_places):
        return Decimal(f"{coefficient}e-{decimal_places}") if coefficient % 10 else Decimal(coefficient)

    return st.builds(build_decimal, st.integers(-max_coefficient, max_coefficient), st.integers(0, max_decimal_places))


@st.composite
def close_votes_strategy(draw, members=(2, 9), ordinances=(1, 7)):
    """Generate 0/1 votes whose totals are near half. Totals are drawn first, because random votes are rarely close."""
    member_count = draw(st.integers(*members))
    columns = []
    for _ in range(draw(st.integers(*ordinances))):
        yes_count = min(member_count, max(0, member_count // 2 + draw(st.sampled_from([0, 0, 1, 1, -1, 2]))))
        columns.append(draw(st.permutations([1] * yes_count + [0] * (member_count - yes_count))))
    return [list(row) for row in zip(*columns, strict=True)]


# One range for each integer type that the solver may choose, and the boundaries between them.
SCORE_RANGES = [
    (0, 1),
    (0, 3),
    (0, 126),
    (-128, 127),
    (0, 32767),
    (0, 10**8),
    (-(2**31), 2**31),
    (-(10**18) + 1, 10**18 - 1),
    (-(10**30), 10**30),
]
SCORES_STRATEGY = st.sampled_from(SCORE_RANGES).flatmap(
    lambda bounds: grid_strategy(st.integers(*bounds) | st.sampled_from([bounds[0], bounds[1], bounds[1] - 1]))
)
