"""Benchmark the ranking in-process: the first solve, which finds the possible winners, and a weight change."""

import time
from fractions import Fraction

import numpy as np

from engine.domain.result import solve_table
from engine.problems.weights import RANKING_QUESTION, WEIGHTS
from engine.problems.weights.ranking.settings import WEIGHTS_SETTING, rebalance_weights
from engine.table.cells import ANNOTATED_BLANK, Cells
from engine.table.data import TableData
from tests.benchmarks.reporting import print_header, print_row


def generate_scores(student_count, subject_count, is_correlated):
    """Return seeded scores from 0 to 100: each student's mean plus noise if `is_correlated`, otherwise uniform."""
    rng = np.random.default_rng(1)
    if is_correlated:
        return (
            rng.normal(rng.normal(60, 12, (student_count, 1)), 10, (student_count, subject_count))
            .clip(0, 100)
            .astype(np.int8)
        )
    return rng.integers(0, 101, (student_count, subject_count), np.int8)


def time_ranking(table):
    """Return the seconds needed to rank `table` and explain its first answer."""
    start_time = time.perf_counter()
    solve_table(WEIGHTS, table, RANKING_QUESTION).explainer.explain_answer(0)
    return time.perf_counter() - start_time


def generate_categorized_table(student_count=1000, subject_count=40, category_count=5):
    """Return a gradebook whose unequal maxima, excused scores and two drops give many distinct possible totals."""
    rng = np.random.default_rng(1)
    maxima = rng.integers(10, 101, subject_count)
    points = generate_scores(student_count, subject_count, is_correlated=True).astype(int) * maxima // 100
    excused_mask = rng.random(points.shape) < 0.03
    cells = Cells(points * ~excused_mask, (excused_mask * ANNOTATED_BLANK).astype(np.int8), ["EX"])
    category_names = tuple(f"Part {index % category_count}" for index in range(subject_count))
    table_settings = {
        "categories": category_names,
        "out_of": tuple(map(str, maxima)),
        "drop_lowest": ("2",) * subject_count,
    }
    return TableData(cells, settings=table_settings)


def print_ranking_times(title, tables, weight_count):
    """Print the best time of a first solve among `tables`, and the median time after a slider moves on the last."""
    first_solve_seconds = min(map(time_ranking, tables))
    table = tables[-1]
    slider_seconds = []
    for percent in range(0, 100, 9):
        moved_weights = rebalance_weights([Fraction(1, weight_count)] * weight_count, 0, percent)
        encoded_weights = WEIGHTS_SETTING.encode_weights(table, moved_weights)
        slider_seconds.append(time_ranking(table.with_settings({"weights": encoded_weights})))
    print_row(title, f"{first_solve_seconds:.2f} s", f"{1000 * np.median(slider_seconds):.0f} ms")


def measure_ranking(_directory):
    """Print the ranking's times for several sizes and score distributions."""
    print_header("Marks", "With possible winners", "A moved slider")
    time_ranking(TableData(Cells(generate_scores(5, 2, is_correlated=True))))  # loads HiGHS
    for student_count, subject_count in ((1000, 10), (10_000, 20)):
        for is_correlated in (True, False):
            run_count = 3 if student_count < 5000 else 1
            tables = [
                TableData(Cells(generate_scores(student_count, subject_count, is_correlated))) for _ in range(run_count)
            ]
            kind = "correlated" if is_correlated else "independent"
            print_ranking_times(f"{student_count:,} × {subject_count}, {kind}", tables, subject_count)
    print_ranking_times(
        "1,000 × 40 in 5 categories, 2 dropped in each", [generate_categorized_table() for _ in range(3)], 5
    )
