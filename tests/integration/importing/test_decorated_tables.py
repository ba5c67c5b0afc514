"""Import seeded gradebooks that have random headers, with and without non-data rows and columns."""

import random

import pytest

from engine.importing import ImportOptions, Source, import_with_suggestions
from tests.helpers.tables import WEIGHTS, get_cell_texts

SEEDS = range(150)


def generate_word(rng):
    return "".join(rng.choice("bdgkpqvz") + rng.choice("aeiou") for _ in range(3)).capitalize()


def generate_scores(rng):
    student_count = rng.randint(8, 40)
    subject_count = rng.randint(3, 6)
    abilities = [rng.gauss(62, 10) for _ in range(student_count)]
    return [[min(100, max(5, round(rng.gauss(ability, 13)))) for _ in range(subject_count)] for ability in abilities]


def generate_extra_columns(rng, scores):
    """Return random subsets of leading columns (row number, ID, group) and trailing ones (totals, rank, timestamp)."""
    sums = [sum(row) for row in scores]
    student_count = len(scores)
    subject_count = len(scores[0])
    weights = [0.4, 0.35, 0.25]
    decimal_places = rng.choice([None, 1, 2])
    leading_columns = [
        list(range(1, student_count + 1)),
        rng.sample(range(2_000_000, 2_900_000), student_count),
        [1 + index % 3 for index in range(student_count)],
    ]
    trailing_columns = [
        sums,
        [round(total / subject_count, decimal_places) for total in sums],
        [round(sum(weight * score for weight, score in zip(weights, row, strict=False)), 1) for row in scores],
        [1 + sum(other > total for other in sums) for total in sums],
        [1_731_500_000] * student_count,
    ]
    return [column for column in leading_columns if rng.random() < 0.3], [
        column for column in trailing_columns if rng.random() < 0.35
    ]


def generate_summary_rows(rng, scores):
    columns = list(zip(*scores, strict=True))
    rows = [[round(sum(column) / len(column), 1) for column in columns], [*map(sum, columns)], [*map(max, columns)]]
    return rows[: rng.choice([0, 0, 1, 2, 3])]


def format_csv(rng, scores, leading_columns=(), trailing_columns=(), summary_rows=()):
    rows = [[generate_word(rng) for _ in range(1 + len(leading_columns) + len(scores[0]) + len(trailing_columns))]]
    for index, row in enumerate(scores):
        rows.append(
            [
                f"{generate_word(rng)} {generate_word(rng)}",
                *(column[index] for column in leading_columns),
                *row,
                *(column[index] for column in trailing_columns),
            ]
        )
    rows += [
        [generate_word(rng), *[""] * len(leading_columns), *row, *[""] * len(trailing_columns)] for row in summary_rows
    ]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def is_import_reachable(scores, source, options, max_depth):
    """Return whether the import gives `scores`, directly or after at most `max_depth` suggestions."""
    import_result = import_with_suggestions(WEIGHTS, source, options)
    if not import_result.error and get_cell_texts(import_result.table) == [list(map(str, row)) for row in scores]:
        return True
    return max_depth > 0 and any(
        is_import_reachable(scores, source, options.with_changes(suggestion.options), max_depth - 1)
        for suggestion in import_result.suggestions[:3]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_import_is_correct_directly_or_after_suggestions(seed):
    rng = random.Random(seed)
    scores = generate_scores(rng)
    text = format_csv(rng, scores, *generate_extra_columns(rng, scores), generate_summary_rows(rng, scores))
    assert is_import_reachable(scores, Source(text), ImportOptions(), max_depth=2), text


def test_clean_tables_never_fail_and_rarely_warn():
    import_results = [
        import_with_suggestions(WEIGHTS, Source(format_csv(rng, generate_scores(rng))))
        for rng in map(random.Random, SEEDS)
    ]
    assert [import_result.error for import_result in import_results if import_result.error] == []
    assert sum(import_result.needs_confirmation for import_result in import_results) <= len(SEEDS) // 50
