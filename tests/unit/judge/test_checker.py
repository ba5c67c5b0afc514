"""Comparing an output with the expected output, and diagnosing a mismatch."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from engine.domain.result import solve_table
from engine.importing import Source, import_table
from engine.judge.checker import check_output, check_table_output
from engine.problems import PROBLEMS
from engine.problems.weights.modular import MODULUS, find_pair_by_residue
from tests.helpers.tables import COUNCIL, WEIGHTS, make_solution

VOTES = [[1, 0, 0], [1, 1, 0], [1, 1, 1]]  # the expected output is 3 3 2
SCORES = [[5, 9], [6, 2], [9, 0]]


def divide_modulo(numerator, denominator):
    return numerator * pow(denominator, -1, MODULUS) % MODULUS


def test_crlf_line_endings_are_an_exact_match():
    assert check_output([make_solution(COUNCIL, VOTES)], b"3\r\n3\r\n2\r\n").full_message == "Right."


def test_empty_output_is_reported_as_empty():
    verdict = check_output([make_solution(COUNCIL, VOTES)], b" \n")
    assert verdict.full_message == "Wrong. The output is empty."
    assert verdict.case_comparisons[0].is_wrong.all()


@pytest.mark.parametrize(
    ("output", "example", "is_rest_correct"),
    [
        ("n = 3\n3\n3\n2\n", "n = 3", True),
        ("3\n7 7\n3\n2\n", "7 7", True),
        ("answer: 3\nanswer: 3\nanswer: 2\n", "answer: 3", True),
        ("here\n3\n3\n1\n", "here", False),
    ],
)
def test_debug_text_is_diagnosed_with_an_example(output, example, is_rest_correct):
    text = check_output([make_solution(COUNCIL, VOTES)], output).full_message
    assert f"\nLikely cause: debug text among the answers, such as “{example}”." in text
    assert "first extra" not in text
    assert ("The rest is right." in text) is is_rest_correct


@pytest.mark.parametrize("output", ["3 3 3", "1 1 1 1", "3", "", "3.0 3.0 2.0"])
def test_no_cause_is_reported_without_evidence(output):
    assert check_output([make_solution(COUNCIL, VOTES)], output).likely_cause == ""


def test_row_count_misread_as_case_count_is_diagnosed():
    output = "0 0 0 0 0\n" * 3
    assert "expects a count of cases" in check_output([make_solution(WEIGHTS, SCORES)], output).likely_cause
    assert check_output([make_solution(WEIGHTS, SCORES)], output, is_judge_form=True).likely_cause == ""


@pytest.mark.parametrize(
    ("actual", "cause"),
    [
        (
            divide_modulo(2, 5),
            "the wrong pair of students. The output stands for 2/5, from Student 2 and Student 3 with",
        ),
        (divide_modulo(1, 8), "a wrong fraction. The output stands for 1/8, but the answer is 7/8, from Student 1 and"),
        (divide_modulo(7, 8) - MODULUS, "the value is right modulo"),
    ],
)
def test_wrong_modular_value_is_explained_as_a_fraction(actual, cause):
    solution = make_solution(WEIGHTS, SCORES)
    assert check_output([solution], f"{actual} {solution.modular_values[1]}").likely_cause.startswith(cause)


def test_residue_search_finds_adjacent_students_in_a_large_table():
    scores = np.random.default_rng(1).permutation(10**6)[:20_000].reshape(-1, 2).astype(np.int32)
    order = scores[:, 0].argsort()
    lower, higher = next((a, b) for a, b in pairwise(order) if scores[a, 1] > scores[b, 1])
    gap = int(scores[higher, 0] - scores[lower, 0])
    lead = int(scores[lower, 1] - scores[higher, 1])
    assert find_pair_by_residue(scores, 0, divide_modulo(lead, lead + gap)) == (
        lower,
        higher,
        1,
        Fraction(lead, lead + gap),
    )
    assert find_pair_by_residue(scores, 0, 123_456_789) is None


@pytest.mark.parametrize(
    ("output", "expected_message", "wrong_indices"),
    [
        ("3\n3\n2\n", "Right.", []),
        ("3 3\r\n2".encode("utf-16"), "Right. Only the spaces or line breaks differ.", []),
        ("3 3 3", "Wrong at chair 3: the output has 3, but the answer is 2.", [2]),
        (
            "3.0 2 2",
            "Wrong at chair 1: the output has “3.0”, but the answer is 3. 2 of the 3 answers are wrong.",
            [0, 1],
        ),
        (
            "3 3",
            "Wrong at chair 3: the output has nothing, but the answer is 2. "
            "The output has 2 values, but should have 3.",
            [2],
        ),
        ("3 3 2 0", "Wrong. The output has 4 values, but should have 3. The first extra value is 0.", []),
    ],
)
def test_verdict_has_the_expected_message_and_wrong_indices(output, expected_message, wrong_indices):
    verdict = check_output([make_solution(COUNCIL, [[1, 0, 0], [1, 1, 0], [1, 1, 1]])], output)
    assert (verdict.full_message, verdict.is_passed) == (expected_message, expected_message.startswith("Right"))
    assert verdict.case_comparisons[0].is_wrong.nonzero()[0].tolist() == wrong_indices


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_output_may_cover_only_the_selected_case(encoding):
    import_result = import_table(PROBLEMS["weights"], Source("2\n2 2\n1 2\n2 1\n2 1\n5\n6\n"))
    output = "499122177\r\n499122177\r\n".encode(encoding)
    result = solve_table(WEIGHTS, import_result.require_table())
    verdict, _ = check_table_output(result, import_result, output, lambda _: None)
    assert verdict.is_passed
