"""Benchmark solving a workbook, against a process that only loads it with python-calamine."""

import datetime
import sys

import numpy as np
import xlsxwriter

from tests.benchmarks.csv_files import generate_names
from tests.benchmarks.reporting import format_milliseconds, format_ratio, print_header, print_row
from tests.benchmarks.timing import compute_column_minima, time_process

STUDENT_COUNT = 30_000
SUBJECT_COUNT = 20
RUN_COUNT = 11
MAX_RATIO = 2.5
CALAMINE_SCRIPT = (
    "import sys, python_calamine; "
    "python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0, load_merged_cells=False).to_python()"
)
VARIANTS = {
    "scores": {},
    "scores, names stored inline": {"has_inline_strings": True},
    "scores below a date": {"has_date": True},
}


def write_workbook(path, has_inline_strings=False, has_date=False):
    """Write a seeded gradebook as xlsx. With `has_date`, a date precedes the header row."""
    scores = np.random.default_rng(1).integers(0, 1001, (STUDENT_COUNT, SUBJECT_COUNT)) / 10
    with xlsxwriter.Workbook(
        path, {"constant_memory": has_inline_strings, "default_date_format": "yyyy-mm-dd"}
    ) as workbook:
        sheet = workbook.add_worksheet()
        if has_date:
            sheet.write(0, 0, datetime.date(2020, 6, 1))
        sheet.write_row(int(has_date), 0, ["Name", *(f"Subject {index + 1}" for index in range(SUBJECT_COUNT))])
        students = zip(generate_names()[:STUDENT_COUNT], scores.tolist(), strict=True)
        for row_index, (name, values) in enumerate(students, 1 + has_date):
            sheet.write_row(row_index, 0, [name, *values])


def compare_with_calamine(directory):
    """Print the best times of Gridproof and python-calamine for each workbook variant."""
    path = directory / "scores.xlsx"
    engine_command = [sys.executable, "-m", "engine", "solve", "weights", path, "-o", directory / "answers.txt"]
    print_header(
        f"{STUDENT_COUNT:,} × {SUBJECT_COUNT} with names, xlsx, best of {RUN_COUNT}",
        "Gridproof",
        "python-calamine",
        "Ratio",
    )
    for title, options in VARIANTS.items():
        write_workbook(path, **options)
        runs = [
            (time_process(engine_command), time_process([sys.executable, "-c", CALAMINE_SCRIPT, path]))
            for _ in range(RUN_COUNT)
        ]
        engine_seconds, calamine_seconds = compute_column_minima(runs)
        print_row(
            title,
            format_milliseconds(engine_seconds),
            format_milliseconds(calamine_seconds),
            format_ratio(engine_seconds / calamine_seconds, MAX_RATIO),
        )
