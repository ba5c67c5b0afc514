"""Delimiter detection, unquoting and splitting of delimited text."""

import csv
import io
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.importing import ImportOptions, Source, import_table
from engine.importing.formats import quoting
from engine.importing.formats.delimited import detect_delimiter, split_delimited_text
from engine.importing.formats.tokenizer import parse_chunk
from engine.utils.progress import ignore_progress
from tests.helpers.tables import COUNCIL, TREES, WEIGHTS, get_cell_texts


def split_rows(text, delimiter, chunk_bytes=1000):
    with mock.patch.object(quoting, "UNQUOTE_CHUNK_BYTES", chunk_bytes):
        cells = split_delimited_text(text.encode(), delimiter, ignore_progress).to_padded_cells()
    return [[" ".join(text.split()) for text in cells[row].to_texts()] for row in range(cells.shape[0])]


@given(st.lists(st.text("0019.-/: aé", max_size=10) | st.from_regex(r"[0-9]{1,6}\.[0-9]{1,5}", fullmatch=True)))
def test_fast_and_general_number_parsers_agree(texts):
    def parse_with_filler(filler):
        chunk = parse_chunk(",".join([*[filler] * 600, *texts, "1\n"]).encode(), ",")
        order = slice(None) if chunk.inverse_indices is None else chunk.inverse_indices
        return chunk.cells.digits[order][600:].tolist(), chunk.cells.decimal_places[order][600:].tolist()

    assert parse_with_filler("1.5") == parse_with_filler("word")
    assert split_rows(",".join([*["1.5"] * 600, *texts, "1"]), ",")[0][600:-1] == [
        " ".join(text.split()) for text in texts
    ]


def table_strategy(cells):
    return st.integers(2, 4).flatmap(
        lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1)
    )


def add_header(rows):
    return [["Heading"] * len(rows[0]), *rows]


@given(
    table_strategy(st.just("") | st.from_regex(r'[aé1"][aé1 ,;"\n]{0,6}', fullmatch=True)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([1, 20, 1000]),
)
def test_csv_module_output_round_trips(rows, delimiter, quoting_style, line_ending, chunk_bytes):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting_style, lineterminator=line_ending).writerows(add_header(rows))
    expected = [[" ".join(cell.split()) for cell in row] for row in add_header(rows)]
    assert split_rows(text.getvalue(), delimiter, chunk_bytes) == expected


@given(st.data(), st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.sampled_from([1, 1000]))
def test_literal_quotes_stay_in_their_cells(data, delimiter, line_ending, chunk_bytes):
    cells = ['"', '5" disk', '5"', '"Bo" Renn', "Ann", "7", "", *['"Bo'] * (delimiter == "\t")]
    rows = add_header(data.draw(table_strategy(st.sampled_from(cells))))
    assert split_rows("".join(delimiter.join(row) + line_ending for row in rows), delimiter, chunk_bytes) == rows


@pytest.mark.parametrize(
    ("text", "delimiter", "rows"),
    [
        ('a\n"\n"\nb', "\t", [["a"], ['"'], ['"'], ["b"]]),
        ('a\n"two\nlines"\nb', "\t", [["a"], ["two lines"], ["b"]]),
        ('a\tb\tc\nx\t"\t1\ny\t"', "\t", [["a", "b", "c"], ["x", '"', "1"], ["y", '"', ""]]),
        ('a\tb\n"\nlate\n"\t1\n"x\ty"\t2', "\t", [["a", "b"], ["late", "1"], ["x y", "2"]]),
        (
            'a,b,c\n",",", Ada",1\n"\nlate", "x, y" ,2',
            ",",
            [["a", "b", "c"], [",", ", Ada", "1"], ["late", "x, y", "2"]],
        ),
        ('a,b\n" ,1\n" ,2', ",", [["a", "b"], ['"', "1"], ['"', "2"]]),
        ('a,b\n"Quill, Ada" Jr,1', ",", [["a", "b"], ['"Quill, Ada" Jr', "1"]]),
    ],
)
def test_quoted_cells_are_distinguished_from_ditto_marks(text, delimiter, rows):
    assert split_rows(text, delimiter) == rows


def test_rows_between_ditto_marks_are_preserved():
    text = 'Name\tTeacher\tMaths\tArt\nAnn\tMs Lee\t80\t60\nBob\t"\t70\t90\nCy\t"\t95\t65\nDi\t"\t50\t40\n'
    assert get_cell_texts(import_table(WEIGHTS, Source(text)).require_table()) == [
        ["80", "60"],
        ["70", "90"],
        ["95", "65"],
        ["50", "40"],
    ]


def test_ditto_mark_does_not_affect_delimiter_detection():
    assert detect_delimiter(b'Ann;"; 1,5;2,5\n' + b'Bo;";3,5;4,5\n' * 2) == ";"


@pytest.mark.parametrize("size_line", ["", "3 4\n"])
def test_delimiter_none_reads_each_character_as_vote(size_line):
    table = import_table(
        COUNCIL, Source(size_line + "0110\r\n0001 \r\n1000\r\n"), ImportOptions(delimiter="none")
    ).require_table()
    assert get_cell_texts(table) == [list("0110"), list("0001"), list("1000")]


@pytest.mark.parametrize("size_line", ["", "3\n"])
def test_delimiter_none_reads_each_digit_as_height(size_line):
    table = import_table(TREES, Source(size_line + "041\n270\n833"), ImportOptions(delimiter="none")).require_table()
    assert get_cell_texts(table) == [list("041"), list("270"), list("833")]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("line_count", [3, 100])
@pytest.mark.parametrize(
    ("delimiter", "embedded_delimiter"), [(",", ";"), (";", ","), ("\t", ";"), (",", "|"), (",", "\t")]
)
def test_delimiter_detection_uses_records_instead_of_lines(delimiter, embedded_delimiter, line_count, line_ending):
    header = '"' + line_ending.join([f"a{embedded_delimiter} b"] * line_count) + '"'
    rows = [["Name", *[header] * 20], *([name, *map(str, range(20))] for name in ("Ann", "Bo"))]
    assert detect_delimiter(line_ending.join(map(delimiter.join, rows)).encode()) == delimiter
