"""Contest text whose lines are not its rows, or that is directly followed by its output."""

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from engine.importing.paste import is_contest_text
from engine.importing.reader import iter_cases
from tests.helpers.tables import COUNCIL, TREES, WEIGHTS, get_cell_texts

SAMPLES = [
    (COUNCIL, "3 3\n1 0 1\n0 1 1\n1 1 0\n", "2\n2\n2\n"),
    (COUNCIL, "3 1\n1\n0\n1\n", "1\n1\n1\n"),
    (WEIGHTS, "3 2\n1 2\n2 1\n1 1\n", "499122177 499122177\n"),
    (WEIGHTS, "3 2\n1 1\n2 2\n3 3\n", "0 0\n"),
    (TREES, "3\n6 1 8\n7 5 3\n2 9 4\n", "2 3 1\n2\n1\n2\n"),
    (TREES, "2\n1 4\n3 2\n", "2 1\n2\n1\n"),
    (TREES, "2 3\n1 5 3\n4 2 6\n", "2 1 2\n2\n2\n"),
]
SCANF_OPTIONS = {"delimiter": "scanf"}


def parse_rows(text):
    return [line.split() for line in text.splitlines()[1:]]


def get_suggested_options(import_result):
    return [suggestion.options for suggestion in import_result.suggestions]


@pytest.mark.parametrize(("problem", "sample", "output"), SAMPLES)
@pytest.mark.parametrize("suffix", ["", "That is why.\n", "\nNote\n4 9 2\n3 5 7\n"])
@pytest.mark.parametrize("line_ending", ["\n", " \r\n"])
def test_only_correct_output_may_follow_rows(problem, sample, output, suffix, line_ending):
    import_result = import_table(problem, Source((sample + output + suffix).replace("\n", line_ending)))
    assert (get_cell_texts(import_result.require_table()), import_result.layout.sheet.sample_output) == (
        parse_rows(sample),
        output,
    )
    for wrong_output in (output[:-1] + "7\n", output + "1\n", output[:-2] + "\n5 5\n"):
        error = import_table(problem, Source((sample + wrong_output + suffix).replace("\n", line_ending))).error
        assert error.message.startswith("Line 1 (")
        assert error.line_number == sample.count("\n") + 1


@pytest.mark.parametrize(("problem", "sample", "output"), SAMPLES)
def test_values_may_be_on_one_line_or_one_per_line(problem, sample, output):
    size, *rows = sample.splitlines()
    values = " ".join(rows).split()
    texts = [" ".join([size, *values]), f"{size}\n{' '.join(values)}"]
    texts += ["\n".join([size, *values])] if " " in size else []
    for text in texts:
        for input_text in (text, f"Sample Input\n{text}\nSample Output\n{output}"):
            assert get_cell_texts(import_table(problem, Source(input_text)).require_table()) == parse_rows(sample)
        assert get_cell_texts(
            import_table(problem, Source(f"{text}\n{output}"), ImportOptions(**SCANF_OPTIONS)).require_table()
        ) == parse_rows(sample)


@pytest.mark.parametrize(
    "text", ["2\n2 2\n1\n2\n2\n1\n1 3\n4\n5\n6\n", "2\n2 2\n1 2\n2 1\n1 3\n4 5 6\n499122177\n499122177\n0\n0\n0\n"]
)
def test_multi_case_input_keeps_its_cases(text):
    cases = [get_cell_texts(case.require_table()) for case in iter_cases(import_table(WEIGHTS, Source(text)))]
    assert cases == [[["1", "2"], ["2", "1"]], [["4", "5", "6"]]]


@pytest.mark.parametrize(
    ("problem", "text", "shape", "scanf_shape"),
    [
        (TREES, "1 3 5 2 7", (1, 5), (1, 3)),
        (TREES, "2\n4\n1\n3\n2\n", (5, 1), (2, 2)),
        (TREES, "Input\n3 1 3 3 1\n", (1, 5), (3, 1)),
        (WEIGHTS, "2 2 2 1 2 2 1 1 3 4 5 6", (1, 12), (2, 2)),
    ],
)
def test_valid_data_stays_data_and_scanf_is_suggested(problem, text, shape, scanf_shape):
    import_result = import_with_suggestions(problem, Source(text))
    assert import_result.require_table().shape == shape
    assert SCANF_OPTIONS in get_suggested_options(import_result)
    assert import_table(problem, Source(text), ImportOptions(**SCANF_OPTIONS)).require_table().shape == scanf_shape


def test_line_that_is_invalid_as_data_is_read_as_contest_text():
    assert get_cell_texts(import_table(COUNCIL, Source("3 1 0 0 1\n1\n1\n0\n")).require_table()) == [
        ["0"],
        ["0"],
        ["1"],
    ]


@pytest.mark.parametrize("text", ["3\n6 1 8\n7 5\n3 2 9 4\n", "2 3\n1 2\n3 4\n5 6\n", "2 1\n3 4\n", "1 5\n"])
def test_inconsistent_line_breaks_are_rejected_with_scanf_suggestion(text):
    import_result = import_with_suggestions(TREES, Source(text))
    assert import_result.error
    assert SCANF_OPTIONS in get_suggested_options(import_result)


@pytest.mark.parametrize(("problem", "text"), [(TREES, "2 2\n1 2\n3\n"), (WEIGHTS, "3 3 1 2 3 4 5 6 7 8")])
def test_table_with_missing_value_is_not_read_as_square(problem, text):
    assert import_table(problem, Source(text)).error
    assert import_table(problem, Source(text), ImportOptions(**SCANF_OPTIONS)).error


def test_header_none_is_suggested_only_for_short_line():
    assert get_suggested_options(import_with_suggestions(TREES, Source("2 2 3 4 1"))) == [{"header": "none"}]
    assert get_suggested_options(import_with_suggestions(COUNCIL, Source("3 3 1 0 1 0 1 1 1 1 0"))) == []


def test_invalid_value_error_has_its_line_number():
    error = import_table(COUNCIL, Source("2 2\n1\n0\n\n7\n1\n")).error
    assert error.message.startswith("Row 2, column 1 (line 5): “7” is not a vote")
    assert error.line_number == 5


def test_pasted_line_is_contest_text_unless_short():
    assert is_contest_text("3 3 1 0 1 0 1 1 1 1 0\n")
    assert not is_contest_text("2 2 5 6 7 8\n")
    assert not is_contest_text("3\t3\t1\t0\t1\t0\t1\t1\t1\t1\t0\n")
