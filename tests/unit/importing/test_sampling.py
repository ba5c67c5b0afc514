"""Problem detection tokenizes a large input once, and imports only a sample of it."""

from unittest.mock import patch

import numpy as np
import pytest

from engine.detection import detect_problem
from engine.importing import Source, import_table, reader, source
from engine.importing.sampling import MAX_UNSAMPLED_CELLS
from engine.problems import PROBLEMS


def format_rows(upper_bound, separator):
    values = np.random.default_rng(1).integers(0, upper_bound, (3000, 20))
    return [separator.join(map(str, row)) for row in values.tolist()]


def build_named_scores():
    header = ",".join(["Name", *(f"Quiz {number}" for number in range(20))])
    return [header, *(f"Ada Quill{index},{row}" for index, row in enumerate(format_rows(100, ",")))]


@pytest.mark.parametrize(
    ("problem_key", "build_lines"),
    [
        ("trees", lambda: format_rows(1000, ",")),
        ("trees", lambda: format_rows(1000, " ")),
        ("council", lambda: ["3000 20", *format_rows(2, " ")]),
        ("weights", build_named_scores),
    ],
)
def test_detection_and_import_tokenize_once(problem_key, build_lines):
    large_source = Source("\n".join(build_lines()))
    with patch.object(source, "read_sheets", wraps=source.read_sheets) as read_sheets:
        with patch.object(reader, "apply_layout", wraps=reader.apply_layout) as apply_layout:
            assert PROBLEMS[problem_key] in detect_problem(large_source).problems
        assert import_table(PROBLEMS[problem_key], large_source).require_table().shape == (3000, 20)
    assert read_sheets.call_count == 1
    assert all(call.args[1].cell_count <= MAX_UNSAMPLED_CELLS for call in apply_layout.call_args_list)


def test_sheets_that_depend_on_the_problem_are_not_shared():
    cases_source = Source("2\n2 2\n1 2\n3 4\n2 2\n5 6\n7 8\n")
    assert import_table(PROBLEMS["weights"], cases_source).case_count == 2
    assert import_table(PROBLEMS["trees"], cases_source).error
