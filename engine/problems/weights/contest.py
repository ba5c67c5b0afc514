"""The contest's input constraints, and the input generators, subtasks and tests that the judge uses.

The resource limits, subtasks and tests are Gridproof's own, since the contest's are not published. Each generator
returns a students × subjects score array and targets one kind of incorrect program.

A subject's *critical pair* is the two students whose order determines its minimum weight. The *rival subject* is the
one in which the pair's lower student leads the higher by the most.
"""

import numpy as np

from engine.domain.contest import (
    UNOFFICIAL_SUBTASK_PREFIX,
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

MAX_SCORE_COUNT = 200_000
MAX_SCORE = 10**8
_MAX_SQUARE_SIZE = 447, 447
CONTEST_ATTRIBUTION = "Luogu P10888"
INPUT_CONSTRAINTS = {
    "least_rows": 1,
    "most_rows": MAX_SCORE_COUNT,
    "most_columns": MAX_SCORE_COUNT,
    "most_cells": MAX_SCORE_COUNT,
    "top_value": MAX_SCORE,
}


def find_constraint_violation(matrix: ScaledMatrix) -> str | None:
    """Return a clause that describes the first contest constraint that `matrix` violates, or None."""
    if matrix.values.size > MAX_SCORE_COUNT:
        return f"it has at most {MAX_SCORE_COUNT:,} scores, and this table has {matrix.values.size:,}"
    out_of_range = matrix.describe_first_out_of_range(0, MAX_SCORE)
    return out_of_range and f"every score is a whole number from 0 to {MAX_SCORE:,}, and {out_of_range}"


def generate_random(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate uniformly distributed scores from 0 to MAX_SCORE."""
    return rng.draw_integers(MAX_SCORE + 1, student_count, subject_count)


def generate_ties(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate scores from a range of only 2 to 5 values."""
    return rng.draw_integers(rng.draw_integer(2, 5), student_count, subject_count)


def generate_percent_scores(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate uniformly distributed scores from 0 to 100."""
    return rng.draw_integers(101, student_count, subject_count)


def _generate_opposing_trends(rng: SeededRandom, student_count: int, subject_count: int, steps: Array) -> Array:
    """Generate scores that rise by `steps` in the even subjects and fall in the odd ones, and shuffle the students.

    Each student gains on the previous one in some subjects and loses in the others, so every adjacent pair matters.
    """
    rising = np.vstack([np.zeros((1, subject_count), np.int64), steps.cumsum(axis=0)]).clip(0, MAX_SCORE)
    scores = np.where(np.arange(subject_count) % 2, rising[-1] - rising, rising)
    return scores[rng.draw_permutation(student_count)]


def generate_near_equal(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate lead / gap ratios such as (s + 1) / s and (s + 2) / (s + 1), which differ by about 1 / s²."""
    base_step = max(1, MAX_SCORE // max(1, student_count - 1) - 8)
    steps = base_step + rng.draw_integers(4, student_count - 1, 1) + np.arange(subject_count) % 2
    return _generate_opposing_trends(rng, student_count, subject_count, steps)


def generate_extreme(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate scores from the two smallest and the two largest valid values."""
    return np.array([0, 1, MAX_SCORE - 1, MAX_SCORE])[rng.draw_integers(4, student_count, subject_count)]


def _generate_balanced_indices(rng: SeededRandom, value_count: int, length: int) -> Array:
    """Generate `length` indices below `value_count` in random order, each about equally often."""
    return rng.draw_permutation(length) % value_count


def generate_adjacent_fractions(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate three distinct rows, whose two steps in one subject have lead / gap = (2g + 1) / g for consecutive g.

    No fractions within the constraints are much closer, and g is chosen so that they are equal as doubles.
    The effect requires at least 3 students and 3 subjects.
    """
    candidate_gaps = MAX_SCORE // 2 - 2 - rng.draw_integers(100_000, 1000, 1) + rng.draw_permutation(2)
    candidate_leads = 2 * candidate_gaps + 1
    ratios = candidate_leads / candidate_gaps
    weights = candidate_leads / (candidate_leads + candidate_gaps)
    index = ((ratios[:, 0] == ratios[:, 1]) & (weights[:, 0] == weights[:, 1])).argmax()
    gaps = candidate_gaps[index]
    leads = candidate_leads[index]
    pattern = np.array([[0, leads[0], leads[1]], [gaps[0], 0, leads[1]], [gaps.sum(), 0, 0]])
    row_indices = _generate_balanced_indices(rng, 3, student_count)
    column_indices = _generate_balanced_indices(rng, 3, subject_count)
    scores: Array = pattern[np.ix_(row_indices, column_indices)]
    return scores


def generate_nearly_sorted(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate scores that ascend in every subject, except for one swapped pair of adjacent students.

    This detects programs that miss that pair, or that are slow on sorted input.
    """
    scores = np.sort(generate_random(rng, student_count, subject_count), axis=0)
    student = rng.draw_integer(0, max(0, student_count - 2))
    subject = rng.draw_integer(0, subject_count - 1)
    scores[student : student + 2, subject] = scores[student : student + 2, subject][::-1].copy()
    return scores


def generate_zero_weight_scores(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate columns that are all MAX_SCORE, all 0, or copies of one random column. Every answer is 0."""
    columns = np.column_stack(
        [np.full(student_count, MAX_SCORE), generate_random(rng, student_count, 1), np.zeros(student_count, np.int64)]
    )
    return columns[:, _generate_balanced_indices(rng, 3, subject_count)]


def _shuffle_around_pair(rng: SeededRandom, scores: Array, pair: list[int]) -> Array:
    """Shuffle the rows of `scores`, with the two rows in `pair` far from both ends and from each other."""
    other_rows = np.delete(scores, pair, axis=0)
    insert_indices = [2 * len(other_rows) // 5, 3 * len(other_rows) // 5]
    return np.insert(other_rows[rng.draw_permutation(len(other_rows))], insert_indices, scores[pair], axis=0)


def generate_hidden_pair(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate scores that increase from student to student in even subjects, and decrease in odd ones.

    Only the middle pair of adjacent students is critical for the even subjects. Its lead is half of its gap, and that
    ratio is smaller for every other pair. Yet about half of the others have a smaller gap, and half a larger lead, and
    its two students have average scores and totals.

    This detects programs that try only the pairs with an extreme gap, lead, score or total.
    """
    if student_count < 2:
        return generate_random(rng, student_count, subject_count)
    unit = max(1, min(10, MAX_SCORE // (100 * student_count)))
    gaps = unit * (10 + rng.draw_integers(90, student_count - 1))
    leads = gaps // 2 - 1 - rng.draw_integers(unit, student_count - 1)
    middle = (student_count - 1) // 2
    gaps[middle] = 50 * unit
    leads[middle] = 25 * unit
    cumulative_gaps = np.append(0, gaps.cumsum()).clip(0, MAX_SCORE)[:, None]
    cumulative_leads = np.append(0, leads.cumsum()).clip(0, MAX_SCORE)[:, None]
    scores = np.where(np.arange(subject_count) % 2, cumulative_leads[-1] - cumulative_leads, cumulative_gaps)
    return _shuffle_around_pair(rng, scores, [middle, middle + 1])


def generate_hidden_in_ties(rng: SeededRandom, student_count: int, subject_count: int) -> Array:
    """Generate a first subject with two large tie groups, where one student of each forms the critical pair.

    The pair's lead is in the second subject. The third subject offsets it, so their totals do not identify them.

    This detects programs that try only some students of a tie group.
    """
    if student_count < 2:
        return generate_random(rng, student_count, subject_count)
    max_score = 1000
    scores = 1 + rng.draw_integers(max_score - 1, student_count, subject_count)
    scores[:, 0] = _generate_balanced_indices(rng, 2, student_count)
    scores[:2, :3] = np.array([[0, max_score, 0], [1, 0, max_score]])[:, :subject_count]
    return _shuffle_around_pair(rng, scores, [0, 1])


GENERATORS = InputGenerators(
    kinds={
        "random": GeneratorKind("any scores up to 10⁸", generate_random, _MAX_SQUARE_SIZE),
        "ties": GeneratorKind("many ties", generate_ties, _MAX_SQUARE_SIZE),
        "marks": GeneratorKind("scores from 0 to 100", generate_percent_scores, (20_000, 10)),
        "tall": GeneratorKind("many students, for programs that try every pair", generate_random, (100_000, 2)),
        "wide": GeneratorKind("many subjects, for programs that try every two", generate_random, (2, 100_000)),
        "near-equal": GeneratorKind("nearly equal fractions, which floats confuse", generate_near_equal, (20_000, 10)),
        "extreme": GeneratorKind("scores at both ends of the range, which overflow", generate_extreme, (10, 20_000)),
        "neighbours": GeneratorKind(
            "neighbouring fractions near 10⁸, which doubles confuse", generate_adjacent_fractions, (66_666, 3)
        ),
        "agreeing": GeneratorKind("sorted students, with one pair out of order", generate_nearly_sorted, (50_000, 4)),
        "level": GeneratorKind(
            "subjects in which everybody has the same score", generate_zero_weight_scores, (2000, 100)
        ),
        "one-student": GeneratorKind("the most subjects that there can be", generate_random, (1, MAX_SCORE_COUNT)),
        "one-subject": GeneratorKind("the most students that there can be", generate_random, (MAX_SCORE_COUNT, 1)),
        "hidden-pair": GeneratorKind(
            "one pair decides, and stands out in nothing", generate_hidden_pair, (100_000, 2), is_used_in_stress=False
        ),
        "hidden-in-ties": GeneratorKind(
            "one student of each large tie decides", generate_hidden_in_ties, (66_666, 3), is_used_in_stress=False
        ),
    },
    min_size=(1, 1),
    boundary_sizes=((3, 3), (40, 3), (3, 40), (1, 30), (30, 1)),
    max_case_count=20_000,
)


_ANY_SHAPE_KINDS = ("random", "ties", "marks", "near-equal", "extreme", "neighbours", "agreeing", "level")
_TEST_SPECS = (
    *(SuiteTestSpec("random", size) for size in ((1, 1), (1, 10), (10, 1))),
    # Programs use one algorithm for tall tables and another for wide ones.
    *(SuiteTestSpec(kind, size) for size in ((10, 3), (10, 10)) for kind in _ANY_SHAPE_KINDS),
    # These are small, since with many students another pair compensates for a tied pair that a program misses.
    *(SuiteTestSpec("ties", size, seed) for size in ((3, 2), (6, 3), (4, 5)) for seed in (4, 5, 6)),
    *(SuiteTestSpec("neighbours", (3, 3), seed) for seed in (1, 2, 3, 4)),  # with the larger fraction first, and last
    *(SuiteTestSpec(kind, (100, 100)) for kind in ("random", "ties", "near-equal")),
    *(SuiteTestSpec(kind, (100, 30)) for kind in ("marks", "extreme", "agreeing")),
    SuiteTestSpec("one-subject", (200_000, 1)),
    SuiteTestSpec("tall", (100_000, 2)),
    SuiteTestSpec("ties", (100_000, 2)),
    SuiteTestSpec("agreeing", (50_000, 4)),
    SuiteTestSpec("near-equal", (20_000, 10)),
    SuiteTestSpec("marks", (20_000, 10)),
    SuiteTestSpec("one-student", (1, 200_000)),
    SuiteTestSpec("wide", (2, 100_000)),
    SuiteTestSpec("extreme", (10, 20_000)),
    SuiteTestSpec("marks", (10, 20_000)),
    *(SuiteTestSpec(kind, (447, 447)) for kind in ("random", "ties")),
    SuiteTestSpec("near-equal", (1000, 200)),
    SuiteTestSpec("marks", (200, 1000)),
    # These fail programs that try only a subset of the students, of the pairs or of the rival subjects.
    *(SuiteTestSpec(kind, (100, 3)) for kind in ("hidden-pair", "hidden-in-ties")),
    SuiteTestSpec("hidden-pair", (100_000, 2)),
    SuiteTestSpec("hidden-in-ties", (66_666, 3)),
    # With this seed, the only rival subject is near the middle column, and its two scores are close.
    SuiteTestSpec("agreeing", (2, 100_000), seed=44),
    SuiteTestSpec("marks", (10, 10), case_count=50),
    SuiteTestSpec("random", (100, 100), case_count=20),
    SuiteTestSpec("ties", (3, 3), case_count=GENERATORS.max_case_count),
)
JUDGING_CONFIG = JudgingConfig(
    ResourceLimits(3, 512),
    (
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "n, m ≤ 10", 15, lambda *shape: max(shape) <= 10),
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "n, m ≤ 100", 15, lambda *shape: max(shape) <= 100),
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "m ≤ 10", 20, lambda _, subject_count: subject_count <= 10),
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "n ≤ 10", 20, lambda student_count, _: student_count <= 10),
        Subtask(UNOFFICIAL_SUBTASK_PREFIX + "any", 30, lambda *_: True),
    ),
    _TEST_SPECS,
    "The subtasks, the limits and the tests are Gridproof's own, not the contest's.",
)
