"""Tokenizing, parsing and exporting contest text."""

import re
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.export import export_table
from engine.importing import ImportOptions, Source, import_table
from engine.importing.formats import tokenizer
from engine.importing.formats.tokenizer import tokenize_text
from tests.helpers.tables import (
    COUNCIL,
    SCORES_STRATEGY,
    TREES,
    WEIGHTS,
    decimal_strategy,
    get_cell_texts,
    grid_strategy,
    make_contest_text,
    make_table,
)

CELL_STRATEGY = st.text("0123456789", max_size=21) | st.text("0129.-a,é", max_size=6) | st.sampled_from("01")


@given(
    st.lists(st.lists(CELL_STRATEGY, min_size=1, max_size=5), min_size=1, max_size=8),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from("; "),
)
@pytest.mark.parametrize("chunk_bytes", [8, 1000])
def test_tokenizer_preserves_cell_text(chunk_bytes, rows, line_ending, delimiter):
    with (
        mock.patch.object(tokenizer, "CHUNK_BYTES", chunk_bytes),
        mock.patch("engine.utils.parallel.MIN_PARALLEL_STEPS", 0),
    ):
        lines = tokenize_text("".join(delimiter.join(row) + line_ending for row in rows).encode(), delimiter)
    rows = [[cell for cell in row if cell or delimiter != " "] for row in rows]
    assert lines.widths.tolist() == list(map(len, rows))
    assert lines.cells.to_texts() == [cell for row in rows for cell in row]


@given(st.lists(st.lists(st.sampled_from(["", "a", "1", "12345678", "é" * 4, "x" * 23]), max_size=4), min_size=1))
def test_similar_long_cells_stay_distinct(fragment_lists):
    cells = ["".join(fragments) for fragments in fragment_lists] * 3
    lines = tokenize_text([cells])
    parsed_cells = lines.cells
    assert parsed_cells.to_texts() == cells
    assert len(set(parsed_cells.strings)) == len(parsed_cells.strings)


def test_cells_with_hash_collisions_stay_distinct():
    numbers = np.random.default_rng(0).integers(0, 40_000, 80_000).tolist()
    cells = [f"{number // 100}{'.,x'[number % 3]}{number % 100}" for number in numbers]
    lines = tokenize_text(";".join(cells).encode(), ";")
    parsed_cells = lines.cells
    assert parsed_cells.to_texts() == cells
    assert (parsed_cells.decimal_places > 0).tolist() == ["." in cell for cell in cells]


@given(st.lists(st.from_regex(r"-?[0-9]{0,12}[./:é]?[0-9]{0,12}", fullmatch=True), min_size=1))
def test_only_numeric_literals_are_parsed_as_numbers(cells):
    def is_numeric_literal(cell):
        literal_match = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", cell)
        return bool(literal_match) and not re.fullmatch(r"-[0.]*", cell) and sum(map(str.isdigit, cell)) <= 18

    lines = tokenize_text([cells])
    parsed_cells = lines.cells
    assert parsed_cells.to_texts() == cells
    assert (parsed_cells.decimal_places >= 0).tolist() == list(map(is_numeric_literal, cells))


@pytest.mark.parametrize("delimiter", "; ")
def test_chunk_may_end_after_lone_carriage_return(delimiter, monkeypatch):
    monkeypatch.setattr(tokenizer, "CHUNK_BYTES", 8)
    lines = tokenize_text(f"{delimiter}5\r".encode() * 20, delimiter)
    assert lines.widths.tolist() == [1 if delimiter == " " else 2] * 20


@given(
    grid_strategy(
        st.integers(0, 10).flatmap(lambda digits: st.integers(0, 10**digits)) | st.sampled_from(["00", "07"])
    ),
    st.sampled_from([" ", "  ", ","]),
)
def test_integers_of_every_length_are_tokenized(rows, separator):
    lines = tokenize_text("".join(separator.join(map(str, row)) + "\n" for row in rows).encode(), separator[0])
    assert lines.to_padded_cells().to_texts() == [str(cell) for row in rows for cell in row]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", " \n", " \r\n"])
@pytest.mark.parametrize("replacement", ["1", "12", "x", ":", "/"])
def test_single_digit_template_detects_one_different_cell(line_ending, replacement, monkeypatch):
    monkeypatch.setattr(tokenizer, "CHUNK_BYTES", 600)
    rows = np.random.default_rng(0).integers(0, 10, (500, 5)).astype(str).tolist()
    rows[333][2] = replacement
    text = "500 5\n" + "".join(" ".join(row) + line_ending for row in rows)
    assert get_cell_texts(import_table(WEIGHTS, Source(text)).table) == rows


@given(SCORES_STRATEGY | grid_strategy(decimal_strategy() | decimal_strategy(10**22, 25)))
def test_exported_contest_text_round_trips_exactly(rows):
    table = make_table(rows)
    text = b"".join(export_table(WEIGHTS, table, "contest"))
    assert text.decode() == make_contest_text(get_cell_texts(table))
    assert get_cell_texts(import_table(WEIGHTS, Source(text)).require_table()) == get_cell_texts(table)


@pytest.mark.parametrize(
    ("problem", "text", "expected_message"),
    [
        (COUNCIL, "3 3\n1 0 1\n0 7 1\n1 1 0\n", "Line 3, column 2: “7” is not a vote"),
        (COUNCIL, "2 2\n\n1 0\n0 maybe\n", "Line 4, column 2: “maybe” is not a vote"),
        (COUNCIL, "2 2\n1 0\n0 -1\n", "“-1” is not a vote"),
        (COUNCIL, "5 3\n1 0 1\n0 1 1\n", "promises 5 rows of 3 values, but the text ends after 2 rows"),
        (COUNCIL, "2000000000 2000000000\n1 0 1\n", "past the limit"),
        (COUNCIL, "9" * 40 + " 2\n1 0\n", "past the limit"),
        (COUNCIL, "0 0\n", "empty table"),
        (WEIGHTS, "2 2\n1 2\n3 4\n5 6\n", "the first extra one is line 4 (“5 6”)"),
        (WEIGHTS, "2 2\n1 2\n3 four\n", "Line 3, column 2: “four” is not a number"),
        (WEIGHTS, "2 2\n1 2\n3 1e999999999\n", "past the limit of 50 digits"),
        (WEIGHTS, "2 1 2 2 1", "without its line ends"),
        (WEIGHTS, "3\n1 2\n1 2\n", "promises 3 cases, but the text has 1"),
        (WEIGHTS, "2\n1 3\n1 2 3\n2 3\n1 2 3\n", "Case 2: Line 4"),
        (TREES, "3\n6 1 8\n7 5\n2 9 4\n", "line 3 (“7 5”) has 2"),
        (TREES, "3\n", "ends after 0 rows"),
        (TREES, " \n\n", "empty"),
    ],
)
def test_invalid_input_error_names_cause_and_position(problem, text, expected_message):
    assert expected_message in str(import_table(problem, Source(text)).error)


@pytest.mark.parametrize(
    ("problem", "text", "line"),
    [
        (COUNCIL, "\n5 3\n1 0 1\n0 1 1\n", 2),
        (COUNCIL, "0 0\n", 1),
        (COUNCIL, "2 2\r\n\r\n1 0\r\n0 maybe\r\n", 4),
        (COUNCIL, "3 3\n1 0 1\n0 7 1\n1 1 0\n", 3),
        (COUNCIL, "2 3\n101\n011\n", 2),
        (WEIGHTS, "2 2\n1 2\n3 4\n5 6\n", 4),
        (WEIGHTS, "2 2\n1 2\n3 ?\n", 3),
        (WEIGHTS, "2\n1 3\n1 2 3\n2 3\n1 2 3\n4 5 6 7\n", 6),
        (TREES, "3\n6 1 8\n7 5\n2 9 4\n", 3),
        (TREES, "Input\n3\n6 1 8\n7 5\n2 9 4\n", 4),
        (TREES, "Input\n3\n6 1 8\n7 5 3\n2 x 4\n", 5),
    ],
)
def test_error_has_line_number(problem, text, line):
    assert import_table(problem, Source(text)).error.line_number == line


def test_header_none_reads_a_size_line_as_data():
    assert get_cell_texts(
        import_table(WEIGHTS, Source("1 2\n3 4\n"), ImportOptions(header="none")).require_table()
    ) == [["1", "2"], ["3", "4"]]


def test_bom_crlf_and_no_break_spaces_are_accepted():
    text = "\ufeff\r\n2\u00a0 2 \r\n1\u00a00\r\n\r\n0\t1".encode()
    assert get_cell_texts(import_table(COUNCIL, Source(text)).require_table()) == [["1", "0"], ["0", "1"]]
