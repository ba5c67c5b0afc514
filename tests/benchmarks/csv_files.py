"""Benchmark solving CSV files that have row names, against a process that only loads them with pandas."""

import csv
import subprocess
import sys
import time

import numpy as np

from tests.benchmarks.reporting import format_milliseconds, format_ratio, print_header, print_row
from tests.benchmarks.timing import compute_column_minima

ROW_COUNT = 300_000
COLUMN_COUNT = 20
RUN_COUNT = 7
ASCII_CONSONANTS = "bdfgklmnprstvz"
ACCENTED_CONSONANTS = "bčdłgkñmnřsštž"
MAX_RATIOS = {"scores, accented names": 1.5, "votes, accented names": 1.2}
VOTE_FRACTIONS = {"Yes": 0.5, "No": 0.42, "Abstain": 0.04, "Not voting": 0.04}


def generate_names(template="{0} {1}", consonants=ASCII_CONSONANTS):
    """Return ROW_COUNT seeded names, nearly all distinct. `template` combines the given and family names."""
    syllables = [consonant + vowel for consonant in consonants for vowel in "aeiou"]
    picks = np.random.default_rng(1).choice(syllables, (ROW_COUNT, 6)).tolist()
    return [template.format("".join(pick[:3]).title(), "".join(pick[3:]).title()) for pick in picks]


def generate_scores(decimal_places=2):
    """Return rows of seeded scores from 0 to 100, as strings."""
    values = np.random.default_rng(2).uniform(0, 100, (ROW_COUNT, COLUMN_COUNT))
    return [[f"{value:.{decimal_places}f}" for value in row] for row in values.tolist()]


def generate_votes():
    """Return rows of votes in which every ordinance is close, which is the solver's worst case."""
    column = np.repeat(
        np.array(list(VOTE_FRACTIONS), object), [round(fraction * ROW_COUNT) for fraction in VOTE_FRACTIONS.values()]
    )
    return np.random.default_rng(3).permuted(np.tile(column[:, None], COLUMN_COUNT), axis=0).tolist()


def write_csv(path, row_names, rows, **dialect):
    """Write `rows` with a header row and a name column. `dialect` is passed to `csv.writer`."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, **{"lineterminator": "\n", **dialect})
        writer.writerow(["Name", *(f"Item {index + 1}" for index in range(COLUMN_COUNT))])
        writer.writerows([name, *row] for name, row in zip(row_names, rows, strict=True))


def iter_csv_variants(path):
    """Overwrite `path` with each variant in turn, and yield (title, question key, extra `read_csv` arguments)."""
    for title, question, rows in (("scores", "weights", generate_scores()), ("votes", "council", generate_votes())):
        write_csv(path, generate_names(), rows)
        yield title, question, ""
        write_csv(path, generate_names(), rows, lineterminator="\r\n")
        yield f"{title}, CRLF", question, ""
        write_csv(path, generate_names(consonants=ACCENTED_CONSONANTS), rows)
        yield f"{title}, accented names", question, ""
        write_csv(path, generate_names("{1}, {0}"), rows)
        yield f"{title}, quoted names", question, ""
    write_csv(
        path, generate_names(), ([text.replace(".", ",") for text in row] for row in generate_scores()), delimiter=";"
    )
    yield "scores, decimal commas", "weights", ", sep=';', decimal=','"
    write_csv(path, generate_names(), generate_scores(decimal_places=6))
    yield "scores, six places", "weights", ""


def time_captured_process(command):
    """Run `command` with its output captured, and return its wall-clock time in seconds."""
    start_time = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start_time


def compare_with_pandas(directory):
    """Print the best times of Gridproof and pandas for each CSV variant."""
    path = directory / "named.csv"
    print_header(f"300,000 × 20 with names, best of {RUN_COUNT}", "Gridproof", "`pandas.read_csv`", "Ratio")
    for title, question, pandas_arguments in iter_csv_variants(path):
        engine_command = [sys.executable, "-m", "engine", "solve", question, path, "-o", directory / "answers.txt"]
        pandas_command = [
            sys.executable,
            "-c",
            f"import pandas, sys; pandas.read_csv(sys.argv[1]{pandas_arguments})",
            path,
        ]
        runs = [
            (time_captured_process(engine_command), time_captured_process(pandas_command)) for _ in range(RUN_COUNT)
        ]
        engine_seconds, pandas_seconds = compute_column_minima(runs)
        print_row(
            title,
            format_milliseconds(engine_seconds),
            format_milliseconds(pandas_seconds),
            format_ratio(engine_seconds / pandas_seconds, MAX_RATIOS.get(title)),
        )
