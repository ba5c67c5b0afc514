"""Generate input files for the benchmarks."""

import numpy as np

from engine.domain.contest import SeededRandom, create_table_from_array
from engine.export import export_table
from engine.problems import PROBLEMS

WEIGHTS_SIZES = [(447, 447), (20_000, 10), (10, 20_000), (1414, 1414), (200_000, 10), (10, 200_000)]
# Maps a label to a generator kind. The last three defeat the tall algorithm's pruning, since all their score
# differences are about equally large.
WEIGHTS_KINDS = {"distinct": "random", "0..100": "marks", "small ties": "small-ties", "near-equal": "near-equal"}


def ensure_contest_file(directory, problem_key, size, kind):
    """Return the path of a contest input of the given `size` and generator `kind`, writing it if it does not exist."""
    path = directory / f"{problem_key}-{size[0]}x{size[1]}-{kind}.txt"
    problem = PROBLEMS[problem_key]
    if not path.exists():
        if kind == "small-ties":
            values = SeededRandom(1).draw_integers(size[0] // 2, *size) * np.int64(10**8 // size[0])
            table = create_table_from_array(values)
        else:
            table = problem.generators.generate_table(size, kind)
        path.write_bytes(b"".join(export_table(problem, table, "contest")))
    return path


def ensure_largest_council_file(directory):
    """Return the path of a council input at the contest's maximum size, in which every vote is close."""
    return ensure_contest_file(directory, "council", (300_000, 20), "close")


def write_roll_call(directory, member_count, ordinance_count):
    """Write a roll call as CSV and return its path.

    A fifth of the members are absent, and the rest are split so evenly that the chair and deputy decide every
    ordinance.
    """
    rng = np.random.default_rng(1)
    side_size = 2 * member_count // 5
    path = directory / "roll-call.csv"
    seat_orders = np.array([rng.permutation(member_count) for _ in range(ordinance_count)]).T
    is_yes = seat_orders < side_size + np.arange(ordinance_count) % 3
    votes = np.select([is_yes, seat_orders < member_count - side_size], ["Yes", "Absent"], "No")
    lines = [["Member \\ Ordinance", *(f"Vote {index + 1}" for index in range(ordinance_count))]]
    lines += [[f"Seat {index + 1}", *row] for index, row in enumerate(votes.tolist())]
    path.write_text("\n".join(map(",".join, lines)))
    return path
