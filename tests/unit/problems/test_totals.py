"""Totals with uncounted scores, the default scale and weights, and rounding, against the naive solver and examples."""

import random
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import product

import pytest

import engine
from engine.api import apply_settings
from engine.domain.result import solve_table
from engine.export import export_results
from engine.problems.weights import MIN_WEIGHTS_QUESTION, RANKING_QUESTION
from engine.problems.weights.formatting import format_number, format_percent
from engine.problems.weights.migration import migrate_table
from engine.problems.weights.score_matrix import ScoreStatus
from engine.table.cells import BlankReason, Cells
from engine.utils.errors import InputError
from tests.helpers import naive
from tests.helpers.tables import WEIGHTS, make_result, make_solution, make_table

EXCUSED = BlankReason("EX")
SEEDS = range(250)


def generate_case(rng):
    """Return the arguments of `naive.compute_category_scores`. The first student has a score that counts."""
    subject_count = rng.randint(1, 6)
    scale = rng.choice(["percent", "percent", "raw", "range"])
    categories = ["A", *rng.choices(["A", "A", "B", ""], k=subject_count - 1)]
    categories = categories if rng.random() < 0.5 else [""] * subject_count
    magnitude = rng.choice([1, 1, Fraction(1, 4), 10**8, 10**17])
    maxima = [rng.choice([1, 2, 5, 7, 20, 100]) * magnitude for _ in categories]
    for column, name in enumerate(categories):
        if scale == "percent" and name and name in categories[:column] and rng.random() < 0.25:
            maxima[column] = 0
    lower_is_better = [bool(maximum) and rng.random() < 0.25 for maximum in maxima]
    blank_rates = [0, *rng.choices([0, 0.2, 0.5, 1], [3, 3, 3, 1], k=rng.randint(0, 6))]
    rows = [
        [rng.choice(["EX", None]) if rng.random() < rate else rng.randint(-1, 20) * magnitude for _ in categories]
        for rate in blank_rates
    ]
    for column in range(1, subject_count):
        if rng.random() < 0.15:
            for row in rows:
                row[column] = rng.choice(["EX", None, None])
    drop_counts = {name: rng.randint(0, 3) for name in dict.fromkeys(filter(None, categories))}
    return rows, categories, drop_counts, scale, maxima, lower_is_better, rng.choice(["own", "zero", "drop"])


def format_cell(cell):
    if cell is None:
        return ""
    return str(float(cell)) if isinstance(cell, Fraction) else str(cell)


def build_table(case, **options):
    """Return the table of a result of `generate_case`, with the additional settings in `options`."""
    rows, categories, drop_counts, scale, maxima, lower_is_better, missing = case
    cells = Cells.from_items([WEIGHTS.schema.cell_parser.parse_item(format_cell(cell)) for row in rows for cell in row])
    table = replace(make_table([[0]]), cells=cells.reshape(len(rows), -1))
    options |= {"categories": categories, "drop_lowest": drop_counts, "scale": scale, "missing_scores": missing}
    options |= {
        "out_of": list(map(format_cell, maxima)),
        "lower_is_better": [column + 1 for column, is_marked in enumerate(lower_is_better) if is_marked],
    }
    return apply_settings(WEIGHTS, RANKING_QUESTION, table, options)


def find_active_columns(scores):
    return [column for column in range(len(scores[0])) if any(row[column] is not None for row in scores.values())]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_ranking_matches_the_naive_solver(seed):
    rng = random.Random(seed)
    case = generate_case(rng)
    scores = naive.compute_category_scores(*case)
    columns = range(len(scores[0]))
    active_columns = find_active_columns(scores)
    integer_weights = [rng.choice([1, 3] if column == 0 else [0, 0, 1, 2, 7, 10**12 + 1]) for column in columns]
    top_count = rng.randint(1, 3)
    result = solve_table(
        WEIGHTS,
        build_table(
            case, weights=integer_weights, top=top_count, pinned=integer_weights[::-1] if integer_weights[-1] else ()
        ),
        RANKING_QUESTION,
    )
    solution = result.solution

    weights = [
        Fraction(integer_weights[column], sum(integer_weights[other] for other in active_columns))
        for column in active_columns
    ]
    totals = {row: naive.compute_total(row_scores, integer_weights) for row, row_scores in scores.items()}
    totals = {row: total for row, total in totals.items() if total is not None}
    ranks = [1 + sum(other > total for other in totals.values()) for total in totals.values()]
    assert solution.score_matrix.source_rows.tolist() == list(totals)
    assert [entry["row"] - 1 for entry in solution.build_json_fields()["unranked"]] == [
        row for row in range(len(case[0])) if row not in totals
    ]
    assert list(map(solution.get_total, range(solution.answer_count))) == list(totals.values())
    assert solution.ranks.tolist() == ranks
    assert solution.normalized_weights == [
        weights[active_columns.index(column)] if column in active_columns else 0 for column in columns
    ]

    filled_rows = [
        naive.fill_uncounted([scores[row][column] for column in active_columns], total) for row, total in totals.items()
    ]
    pairs = [(a, b) for a, b in product(range(len(filled_rows)), repeat=2) if ranks[a] <= top_count < ranks[b]]
    leads = [[x - y for x, y in zip(filled_rows[a], filled_rows[b], strict=True)] for a, b in pairs]
    shift = min(filter(None, (naive.find_least_shift(weights, pair_leads) for pair_leads in leads)), default=None)
    assert (solution.margin and solution.margin.weight_shift) == shift
    assert [list(map(str, bounds)) for bounds in solution.weight_ranges] == [
        naive.find_range(weights, active_columns.index(column), leads) if column in active_columns else ["0", "1"]
        for column in columns
    ]
    for filled_row, certificate in zip(filled_rows, solution.win_certificates, strict=True):
        if certificate.winning_weights:
            winning_weights = [certificate.winning_weights[column] for column in active_columns]
            assert sum(winning_weights) == sum(certificate.winning_weights)
            assert all(
                naive.compute_dot_product(winning_weights, other)
                < naive.compute_dot_product(winning_weights, filled_row)
                for other in filled_rows
                if other != filled_row
            )
        else:
            rivals = [filled_rows[rival] for rival in certificate.rivals]
            assert filled_row not in rivals
            for score, *rival_scores in zip(filled_row, *rivals, strict=True):
                assert naive.compute_dot_product(certificate.rival_mixture, rival_scores) >= score * sum(
                    certificate.rival_mixture
                )
    if seed % 5 == 0:
        assert all(b"".join(export_results(result, output_format)) for output_format in ("csv", "json", "text", "html"))
        assert all(result.explainer.explain_answer(answer).text for answer in range(solution.answer_count))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_minimum_weights_match_the_naive_solver(seed):
    case = generate_case(random.Random(seed))
    scores = naive.compute_category_scores(*case)
    columns = range(len(scores[0]))
    active_columns = find_active_columns(scores)
    solution = solve_table(WEIGHTS, build_table(case)).solution

    means = {row: naive.compute_total(row_scores, [1] * len(row_scores)) for row, row_scores in scores.items()}
    expected = naive.solve_weights(
        [naive.fill_uncounted([scores[row][column] for column in active_columns], means[row]) for row in scores]
    )
    assert list(map(solution.get_min_weight, columns)) == [
        expected[active_columns.index(column)] if column in active_columns else 0 for column in columns
    ]
    score_matrix = solution.score_matrix
    factor = 100 if score_matrix.has_categories and score_matrix.scale == "percent" else 1
    for student, row in enumerate(scores.values()):
        for column, score in enumerate(row):
            terms = [
                term
                for term in score_matrix.get_terms(student, column)
                if term.status in (ScoreStatus.COUNTED, ScoreStatus.EXTRA_CREDIT)
            ]
            possible = sum(term.possible for term in terms)
            assert (factor * sum(term.earned for term in terms) / possible if possible else None) == score


def compute_totals(rows, **settings):
    solution = make_solution(WEIGHTS, rows, question=RANKING_QUESTION, **settings)
    return list(map(solution.get_total, range(solution.answer_count)))


def test_stated_maxima_give_points_earned_over_points_possible():
    rows = [[8, 15, 70, None], [EXCUSED, 20, 40, None]]
    maxima = ("10", "20", "100", "50")
    assert compute_totals(rows, out_of=maxima, missing_scores="zero", default_weights="points") == [
        Fraction(9300, 130),
        Fraction(6000, 120),
    ]
    assert make_solution(WEIGHTS, rows, out_of=maxima, missing_scores="zero").scale == "raw"


def test_the_minimum_weights_explainer_suggests_percentages_unless_a_scale_is_chosen():
    rows = [[8, 70], [4, 90]]
    maxima = ("10", "100")
    suggestion = make_result(WEIGHTS, rows, out_of=maxima).explainer.suggestion
    assert suggestion.settings == {"scale": "percent"}
    assert make_result(WEIGHTS, rows, out_of=maxima, scale="raw").explainer.suggestion is None


def test_a_chosen_scale_keeps_equal_weights():
    assert compute_totals([[8, 70]], out_of=("10", "100"), scale="percent") == [75]


def test_default_weights_of_categories_are_their_graded_points():
    settings = {"out_of": ("10", "20", "30", "100"), "categories": ("Work", "Work", "Work", "Exam")}
    assert compute_totals([[8, 15, EXCUSED, 70]], default_weights="points", **settings) == [Fraction(9300, 130)]
    assert make_solution(WEIGHTS, [[8, 15, 3, 70]], question=MIN_WEIGHTS_QUESTION, **settings).scale == "percent"


def test_a_stated_maximum_of_zero_adds_to_the_points_earned():
    rows = [[8, 2, 70], [EXCUSED, 3, 40], [5, None, 50]]
    assert compute_totals(rows, out_of=("10", "0", "100"), default_weights="points") == [Fraction(8000, 110), 43, 50]
    with pytest.raises(InputError, match="not a number above 0"):
        compute_totals([[8, 2]], out_of=("0", "0"), scale="percent")


@pytest.mark.parametrize(
    ("scale", "expected"), [("raw", [-4, -9, -9]), ("range", [100, 0, 0]), ("percent", [68, 28, 0])]
)
def test_a_blank_counted_as_zero_is_the_worst_score_where_lower_is_better(scale, expected):
    settings = {
        "lower_is_better": ("yes", ""),
        "weights": ("1", "0"),
        "out_of": ("12.5", "5"),
        "missing_scores": "zero",
    }
    assert compute_totals([[4, 1], [9, 1], [None, 1]], scale=scale, **settings) == expected


def test_unranked_students_keep_a_row_in_table_order():
    rows = [[4, 1], [EXCUSED, EXCUSED], [EXCUSED, 2], [3, None], [1, 1]]
    settings = {"weights": ("1", "0"), "missing_scores": "drop", "order": "table"}
    result = make_result(WEIGHTS, rows, ["Ana", "Bo", "Cy", "Di", "Ed"], question=RANKING_QUESTION, **settings)
    lines = b"".join(export_results(result, "csv")).decode().splitlines()[1:]
    assert [line.split(",")[:3] for line in lines] == [
        ["1", "Ana", "4"],
        ["", "Bo", ""],
        ["", "Cy", ""],
        ["", "Di", ""],
        ["2", "Ed", "1"],
    ]
    assert result.solution.build_json_fields()["unranked"] == [
        {"row": 2, "name": "Bo", "reason": "no_score"},
        {"row": 3, "name": "Cy", "reason": "no_weight"},
        {"row": 4, "name": "Di", "reason": "missing_score"},
    ]


def test_totals_remain_exact_where_the_held_scores_exceed_the_limit(monkeypatch):
    monkeypatch.setattr("engine.problems.weights.ranking.solution.compute_max_denominator_bits", lambda _: 1)
    result = make_result(WEIGHTS, [[1, 2, EXCUSED], [2, 1, 2]], question=RANKING_QUESTION, weights=("3", "4", "5"))
    assert [result.solution.get_total(student) for student in (0, 1)] == [Fraction(11, 7), Fraction(5, 3)]
    assert (result.solution.ranks.tolist(), result.solution.margin) == ([2, 1], None)
    assert "Only ranks and totals are shown" in result.notes[-1]
    assert result.explainer.headline.startswith("Student 2 is first")


@pytest.mark.parametrize("scale", ["raw", "percent", "range"])
@pytest.mark.parametrize("question", [MIN_WEIGHTS_QUESTION, RANKING_QUESTION])
def test_a_score_above_its_maximum_is_reported_on_every_scale(question, scale):
    names = ["Ana", "Bo"], ["Quiz", "Exam"]
    result = make_result(WEIGHTS, [[50, 9], [350, 8]], *names, question=question, out_of=("50", "9"), scale=scale)
    assert result.explainer.warnings[0] == "Bo, Quiz: 350 is above the maximum of 50."
    assert result.notes[0].startswith("Some scores in Quiz are above the “Out of”")


def test_halves_are_rounded_away_from_zero():
    assert [format_number(Fraction(text), 2) for text in ("89.925", "-89.925")] == ["about 89.93", "about -89.93"]
    assert format_percent(Fraction("0.12345")) == "≈12.35%"
    result = make_result(WEIGHTS, [[Decimal("89.925")], [Decimal("-0.125")]], question=RANKING_QUESTION)
    assert [result.solution.format_total(student) for student in (0, 1)] == ["89.93", "-0.13"]


@pytest.mark.parametrize(
    ("rows", "settings", "is_corrected"),
    [
        ([[1, 2, None], [3, 4, 5]], {"missing_scores": "own"}, False),
        ([[1, 2, None], [3, 4, 5]], {"missing_scores": "own", "weights": ("1", "1", "5")}, False),
        ([[1, 2, None], [3, 4, 5]], {"missing_scores": "own", "weights": ("1", "2", "5")}, True),
        ([[1, EXCUSED], [3, 4]], {"missing_scores": "drop"}, True),
        ([[1, EXCUSED], [3, 4]], {"missing_scores": "zero", "categories": ("A", "A")}, False),
        ([[1, None], [3, None]], {"missing_scores": "zero"}, True),
        ([[1, None], [3, 4]], {"missing_scores": "zero"}, False),
        ([[1, None], [3, 4]], {"missing_scores": "zero", "lower_is_better": ("", "yes")}, True),
    ],
)
def test_migration_adds_a_diagnostic_only_for_corrected_totals(rows, settings, is_corrected):
    assert len(migrate_table(make_table(rows, **settings), "ranking").diagnostics) == is_corrected


@pytest.mark.parametrize(("maxima", "scale"), [("10,20,100", "percent"), ("10,,100", "raw")])
def test_only_a_file_with_every_maximum_defaults_to_percent(maxima, scale):
    text = f"Name,Quiz,Essay,Exam\nOut of,{maxima}\nAna,8,12,70\nBo,4,19,80\nCy,9,7,60\n"
    assert engine.solve("ranking", text)["scale"] == scale
