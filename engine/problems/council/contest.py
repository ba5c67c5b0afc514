"""The Council contest: JOI's constraints and subtasks, and Gridproof's input generators and test suite.

Each generator returns a matrix of votes with a row for each member and a column for each ordinance. Most target a class
of incorrect programs. Uniformly random votes seldom expose one, because almost no ordinance is then close.
A *record* is one member's row of votes. A deputy *saves* an ordinance at stake by not voting for it.
"""

from itertools import combinations, islice
from math import comb

import numpy as np

from engine.domain.contest import (
    GeneratorKind,
    InputGenerators,
    JudgingConfig,
    ResourceLimits,
    SeededRandom,
    Subtask,
    SuiteTestSpec,
)
from engine.domain.solution import ScaledMatrix
from engine.table.cells import Array

MIN_MEMBERS = 3
MAX_MEMBERS = 300_000
MAX_ORDINANCES = 20
_MAX_SIZE = MAX_MEMBERS, MAX_ORDINANCES
CONTEST_ATTRIBUTION = "JOI 2022/2023 Spring Training, Council"
INPUT_CONSTRAINTS = {
    "least_rows": MIN_MEMBERS,
    "most_rows": MAX_MEMBERS,
    "most_columns": MAX_ORDINANCES,
    "most_cells": MAX_MEMBERS * MAX_ORDINANCES,
    "top_value": 1,
}


def find_constraint_violation(matrix: ScaledMatrix) -> str | None:
    """Describe the first contest constraint that `matrix` violates, or return None."""
    if not MIN_MEMBERS <= matrix.row_count <= MAX_MEMBERS:
        return f"it has {MIN_MEMBERS} to {MAX_MEMBERS:,} members, and this table has {matrix.row_count:,}"
    if matrix.column_count > MAX_ORDINANCES:
        return f"it has at most {MAX_ORDINANCES} ordinances, and this table has {matrix.column_count:,}"
    range_violation = matrix.describe_first_out_of_range(0, 1)
    return range_violation and f"every vote is 0 or 1, and {range_violation}"


def _generate_with_totals(rng: SeededRandom, member_count: int, yes_counts: Array) -> Array:
    """Generate random votes in which ordinance j has exactly `yes_counts[j]` yes votes."""
    if member_count < len(yes_counts):
        sort_keys = rng.draw_integers(1 << 62, member_count, len(yes_counts))
        return sort_keys.argsort(axis=0, kind="stable") < yes_counts
    return np.column_stack([rng.draw_permutation(member_count) < yes_count for yes_count in yes_counts.tolist()])


def generate_close(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes in which every ordinance has a surplus of 0 or 1."""
    return _generate_with_totals(rng, member_count, member_count // 2 + rng.draw_integers(2, ordinance_count))


def generate_mixed(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes with surpluses from -1 to 2, so that ordinances are lost, close or safe."""
    return _generate_with_totals(rng, member_count, member_count // 2 - 1 + rng.draw_integers(4, ordinance_count))


def generate_identical(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate two blocs of about the same size, with complementary records."""
    is_in_first_bloc = rng.draw_permutation(member_count) < member_count // 2 + rng.draw_integer(0, 1)
    votes: Array = is_in_first_bloc[:, None] ^ (rng.draw_integers(2, ordinance_count) == 1)
    return votes


def generate_one_deputy(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate close votes in which one member always votes no, and so saves every ordinance for every other chair."""
    yes_counts = member_count // 2 + rng.draw_integers(2, ordinance_count)
    other_rows = _generate_with_totals(rng, member_count - 1, yes_counts)
    return np.insert(other_rows, rng.draw_integer(0, member_count - 1), False, axis=0)


def generate_random(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate independent, uniformly random votes."""
    return rng.draw_integers(2, member_count, ordinance_count)


def _generate_half_yes_rows(rng: SeededRandom, row_count: int, ordinance_count: int) -> Array:
    """Generate `row_count` records, each with a yes for a random half of the ordinances."""
    sort_keys = rng.draw_integers(1 << 62, row_count, ordinance_count)
    return sort_keys.argsort(axis=1, kind="stable") < ordinance_count // 2


def _generate_with_last_rows(rng: SeededRandom, member_count: int, last_rows: Array) -> Array:
    """Generate votes that end with `last_rows`.

    The preceding rows are pairs of complementary records and a few all-yes records, so that each ordinance just passes.
    """
    all_yes_count = len(last_rows) - member_count % 2
    ordinance_count = last_rows.shape[1]
    half_yes_rows = _generate_half_yes_rows(rng, max(0, member_count // 2 - all_yes_count), ordinance_count)
    other_rows = np.vstack([half_yes_rows, ~half_yes_rows, np.ones((all_yes_count, ordinance_count), bool)])
    return np.vstack([other_rows[rng.draw_permutation(len(other_rows))], last_rows])[-member_count:]


def generate_balanced(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes that prevent an early exit from the search for a deputy.

    No deputy is optimal for every chair, and many chairs have no deputy who saves every ordinance at stake.
    """
    return _generate_with_last_rows(rng, member_count, _generate_half_yes_rows(rng, 1, ordinance_count))


def generate_last_deputy(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate balanced votes whose last member always votes no, and so is the only best deputy of many chairs.

    This detects programs that sample the deputies, or drop the last members.
    """
    last_rows = np.vstack([_generate_half_yes_rows(rng, 1, ordinance_count), np.zeros(ordinance_count, bool)])
    return _generate_with_last_rows(rng, member_count, last_rows)


def generate_own_deputy(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes whose first or last member always votes no, and as chair has no deputy who is nearly as good.

    In a large council it is the last member, whose index overflows a bit field that is too narrow.
    This detects programs that allow a chair as their own deputy, or store one member twice among the best two.
    """
    votes = _generate_with_last_rows(rng, member_count, np.zeros((1, ordinance_count), bool))
    return votes[::-1] if rng.draw_integer(0, 1) and member_count <= 1000 else votes


def generate_twins(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes in which two members always vote no, so that each is the other's only best deputy.

    If there are several ordinances, one is lost. This detects programs that store only one member for each record.
    """
    twin_rows = np.zeros((2, max(1, ordinance_count - 1)), bool)
    votes = _generate_with_last_rows(rng, member_count, twin_rows)
    votes = votes[rng.draw_permutation(member_count)]
    if ordinance_count > 1:
        return np.insert(votes, rng.draw_integer(0, ordinance_count - 1), False, axis=1)
    return votes


def generate_lopsided(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate nearly unanimous votes: all ordinances pass, all are lost, or some of each.

    This detects programs that mishandle ordinances which are far from close.
    """
    lost_counts = [0, 1]
    safe_counts = [member_count - 1, member_count]
    count_choices = np.array([lost_counts, safe_counts, lost_counts + safe_counts][rng.draw_integer(0, 2)])
    yes_counts = count_choices[rng.draw_integers(len(count_choices), ordinance_count)]
    return _generate_with_totals(rng, member_count, yes_counts)


def _insert_between_blocs(rng: SeededRandom, member_count: int, bloc_rows: Array, chair_rows: Array) -> Array:
    """Stack `bloc_rows`; then `chair_rows` and their complements, shuffled; then the complements of `bloc_rows`.

    One or two all-yes rows give each ordinance a surplus of 1. The ordinances at stake are then exactly those that the
    chair votes for, and the member with the complementary record saves all of them.
    """
    all_yes_rows = np.ones((2 - member_count % 2, bloc_rows.shape[1]), bool)
    middle_rows = np.vstack([chair_rows, ~chair_rows, all_yes_rows])
    return np.vstack([bloc_rows, middle_rows[rng.draw_permutation(len(middle_rows))], ~bloc_rows])


def generate_opposites(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes in which each chair's only best deputy has the complementary record.

    No record's yes votes are a subset of another's, so a shortlist of deputies must contain every record. If there are
    more members than such records, the remaining rows repeat one record and its complement.
    """
    pair_count = (member_count - 1) // 2
    # Each record has a yes for the first ordinance and for half in total, so none is a subset of a complement either.
    yes_column_sets = list(
        islice(combinations(range(1, ordinance_count), max(0, ordinance_count // 2 - 1)), pair_count)
    )
    records = np.zeros((len(yes_column_sets), ordinance_count), bool)
    records[:, 0] = True
    for record, yes_columns in zip(records, yes_column_sets, strict=True):
        record[list(yes_columns)] = True
    records = records[:, rng.draw_permutation(ordinance_count)]
    return _insert_between_blocs(rng, member_count, records[:1].repeat(pair_count - len(records), axis=0), records)


def generate_hidden_deputies(rng: SeededRandom, member_count: int, ordinance_count: int) -> Array:
    """Generate votes in which heuristics rank the best deputies low.

    A few chairs vote for all the *key* ordinances and for one more each. Only their complements save all of those.
    Every other member is a *decoy*, with both a yes and a no among the key ordinances. Most decoys have fewer yes votes
    than the best deputies, and in a large council each decoy record occurs both before and after the best deputies.
    """
    pair_count = (member_count - 1) // 2
    # More key ordinances allow more decoy records, but reduce the yes votes that make the deputies rank low.
    key_count = min(ordinance_count, max(2, ordinance_count // 3), 4)
    chair_rows = np.eye(min(pair_count, max(1, ordinance_count - key_count)), ordinance_count, key_count, dtype=bool)
    chair_rows[:, :key_count] = True
    decoy_rows = rng.draw_integers(2, pair_count - len(chair_rows), ordinance_count) == 1
    uniform_indices = np.flatnonzero((decoy_rows[:, :key_count] == decoy_rows[:, :1]).all(axis=1))
    decoy_rows[uniform_indices, rng.draw_integers(key_count, len(uniform_indices))] ^= True
    decoy_rows = decoy_rows[np.lexsort(decoy_rows.T)]  # Adjacent equal records compress well.
    return _insert_between_blocs(rng, member_count, decoy_rows, chair_rows)[:, rng.draw_permutation(ordinance_count)]


GENERATORS = InputGenerators(
    kinds={
        "close": GeneratorKind("every ordinance is close", generate_close, _MAX_SIZE),
        "mixed": GeneratorKind("safe, close and lost ordinances", generate_mixed, _MAX_SIZE),
        "identical": GeneratorKind("blocs of identical members", generate_identical, _MAX_SIZE),
        "one-deputy": GeneratorKind("one member is everyone's best deputy", generate_one_deputy, _MAX_SIZE),
        "random": GeneratorKind("votes by the toss of a coin", generate_random, _MAX_SIZE),
        "balanced": GeneratorKind(
            "everyone votes for half, which defeats shortlists and early exits", generate_balanced, _MAX_SIZE
        ),
        "last-deputy": GeneratorKind("only the last member is the best deputy", generate_last_deputy, _MAX_SIZE),
        "own-deputy": GeneratorKind("one chair would be their own best deputy by far", generate_own_deputy, _MAX_SIZE),
        "lopsided": GeneratorKind("nearly unanimous votes", generate_lopsided, _MAX_SIZE),
        "twins": GeneratorKind("two members with the same votes need each other as deputy", generate_twins, _MAX_SIZE),
        "opposites": GeneratorKind(
            "each chair has a best deputy of their own", generate_opposites, _MAX_SIZE, is_used_in_stress=False
        ),
        "hidden-deputies": GeneratorKind(
            "the best deputies look the least likely", generate_hidden_deputies, _MAX_SIZE, is_used_in_stress=False
        ),
    },
    min_size=(MIN_MEMBERS, 1),
    boundary_sizes=((8, MAX_ORDINANCES), (5, 12), (101, 2), (30, 9), (MIN_MEMBERS, MAX_ORDINANCES), (6, 14), (300, 1)),
)


_TEST_SPECS = (
    *(SuiteTestSpec(kind, size) for size in ((3, 1), (4, 2), (9, 10)) for kind in GENERATORS.kinds),
    # Only small councils expose a program that drops the second-best deputy, or a duplicate of the chair's record.
    *(
        SuiteTestSpec(kind, size, seed)
        for kind in ("close", "mixed")
        for size in ((3, 2), (4, 2), (6, 5))
        for seed in (4, 5, 6)
    ),
    # The cheapest tests that show what 2^20 masks cost in time and memory.
    SuiteTestSpec("close", (3, 20)),
    SuiteTestSpec("own-deputy", (8, 20)),
    *(SuiteTestSpec(kind, (300, 20)) for kind in ("close", "mixed", "identical", "one-deputy", "lopsided")),
    SuiteTestSpec("balanced", (299, 20)),
    *(SuiteTestSpec(kind, (3000, 20)) for kind in ("close", "balanced", "last-deputy", "own-deputy")),
    *(
        SuiteTestSpec(kind, (member_count, ordinance_count), seed=ordinance_count)
        for ordinance_count in (10, 14, 17)
        for kind, member_count in (("mixed", 300), ("own-deputy", 301), ("last-deputy", 3001), ("balanced", 5000))
    ),
    # Maximum-size tests are few, because a package contains a copy of each for every subtask that includes it.
    SuiteTestSpec("balanced", (299_999, 2)),  # half of the chairs have no perfect deputy
    SuiteTestSpec("own-deputy", (300_000, 2)),
    SuiteTestSpec("last-deputy", (300_000, 2)),
    SuiteTestSpec("last-deputy", (300_000, 10)),
    SuiteTestSpec("close", (300_000, 14)),
    SuiteTestSpec("balanced", (300_000, 17)),
    SuiteTestSpec("close", (60_000, 17)),  # too many distinct records to compare every pair
    *(SuiteTestSpec(kind, (300_000, 20)) for kind in ("close", "balanced", "last-deputy")),
    # These defeat shortlists of deputies. The large ones are mostly repeated records, which compress well.
    *(SuiteTestSpec("opposites", size) for size in ((300, 20), (3000, 20), (300_000, 2))),
    *(
        SuiteTestSpec("opposites", (comb(ordinance_count, ordinance_count // 2) + 2, ordinance_count))
        for ordinance_count in (10, 14)
    ),
    *(SuiteTestSpec("hidden-deputies", (300_000, ordinance_count)) for ordinance_count in (2, 10, 14)),
    SuiteTestSpec("hidden-deputies", (100_000, 17)),  # With more records, correct Python programs would time out.
)
JUDGING_CONFIG = JudgingConfig(
    ResourceLimits(3, 1024),
    (
        Subtask("N ≤ 300", 8, lambda member_count, _: member_count <= 300),
        Subtask("N ≤ 3,000", 8, lambda member_count, _: member_count <= 3000),
        Subtask("M ≤ 2", 6, lambda _, ordinance_count: ordinance_count <= 2),
        Subtask("M ≤ 10", 19, lambda _, ordinance_count: ordinance_count <= 10),
        Subtask("M ≤ 14", 15, lambda _, ordinance_count: ordinance_count <= 14),
        Subtask("M ≤ 17", 22, lambda _, ordinance_count: ordinance_count <= 17),
        Subtask("any", 22, lambda *_: True),
    ),
    _TEST_SPECS,
    "The subtasks are JOI's; the tests are Gridproof's own.",
)
