"""`Cells` stores, formats and parses numbers exactly at the boundaries of each integer dtype."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.export.contest import format_number_rows
from engine.importing.formats.tokenizer import tokenize_text
from engine.table.cells import Cells, format_decimal, select_integer_dtype

BOUNDARIES = [2**bits for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64)]
BOUNDARIES += [10**exponent for exponent in (2, 4, 8, 16, 17, 18, 19)]
DIGITS = st.builds(
    lambda boundary, offset, sign: sign * (boundary + offset),
    st.sampled_from(BOUNDARIES),
    st.integers(-1, 1),
    st.sampled_from([1, -1]),
)
NUMBER_LISTS = st.lists(st.tuples(DIGITS, st.sampled_from([0, 0, 1, 8, 17, 18, 50])), min_size=1, max_size=5)


def format_items(items):
    return [format_decimal(*item) for item in items]


@pytest.mark.parametrize("max_abs", [boundary + offset for boundary in BOUNDARIES for offset in (-1, 0)])
def test_selected_dtype_holds_both_signs(max_abs):
    assert (-np.array([max_abs, -max_abs], select_integer_dtype(max_abs))).tolist() == [-max_abs, max_abs]


@given(NUMBER_LISTS, NUMBER_LISTS)
def test_concatenate_and_with_block_preserve_numbers_of_different_dtypes(first_items, second_items):
    first = Cells.from_items(first_items)
    second = Cells.from_items(second_items)
    assert Cells.concatenate([first, second], 0).to_texts() == format_items(first_items + second_items)
    assert first.with_block(slice(0, 1), second[:1]).copy_compact().to_texts() == format_items(
        second_items[:1] + first_items[1:]
    )


@pytest.mark.parametrize("count", [126, 127, 128, 32_767, 32_768])
def test_string_indices_widen_on_concatenation(count):
    strings = [f"word {index}" for index in range(count)]
    joined = Cells.concatenate([Cells.from_items(strings), Cells.from_items(["a", (5, 0), "b"])], 0)
    assert joined.to_texts() == [*strings, "a", "5", "b"]
    assert joined[-3:].copy_compact().to_texts() == ["a", "5", "b"]


@given(NUMBER_LISTS)
def test_boundary_numbers_are_formatted_exactly(items):
    assert (
        b"".join(format_number_rows(Cells.from_items(items).reshape(1, -1), " ")).decode()
        == " ".join(format_items(items)) + "\n"
    )


@given(NUMBER_LISTS | st.lists(st.tuples(DIGITS.map(abs), st.just(0)), min_size=1, max_size=5))
def test_boundary_numbers_are_parsed_exactly(items):
    lines = tokenize_text(",".join(format_items(items)).encode(), ",")
    assert lines.to_padded_cells().to_texts() == format_items(items)
