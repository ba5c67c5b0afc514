"""Parsing text that is pasted into an existing table, including ambiguous text."""

import pytest

from engine import InputError
from engine.importing import ImportOptions, Source, import_table
from engine.importing.paste import parse_pasted_block
from tests.helpers.tables import COUNCIL, WEIGHTS, get_cell_texts

TABLE = import_table(WEIGHTS, Source("Name,Maths,Art,Music\nAna,1,2,7\nBo,5,4,1\nCy,3,9,4\n")).require_table()


def parse_block(text, origin=(0, 1), problem=WEIGHTS, **options):
    table, _ = parse_pasted_block(problem, text, ImportOptions(**options), None, TABLE, origin)
    return get_cell_texts(table), table.row_names + table.column_names


@pytest.mark.parametrize(
    ("problem", "text", "cells", "names"),
    [
        (WEIGHTS, "7,5\r\n8\r\n6,25\r\n", [["7.5"], ["8"], ["6.25"]], ()),
        (WEIGHTS, "Art\n7,5\n8,5\n", [["7.5"], ["8.5"]], ("Art",)),
        (WEIGHTS, "Fine art\n7\n8\n9\n", [["7"], ["8"], ["9"]], ("Fine art",)),
        (WEIGHTS, "7\noff sick\n9\n", [["7"], ["off sick"], ["9"]], ()),
        (WEIGHTS, "1,2,3\n4,5,6\n", [["1", "2", "3"], ["4", "5", "6"]], ()),
        (WEIGHTS, "1.5 2\n4 5\n", [["1.5", "2"], ["4", "5"]], ()),
        (COUNCIL, "In favour\nAgainst\nIn favour\n", [["1"], ["0"], ["1"]], ()),
        (COUNCIL, "Not Content\nContent\nNot Content\n", [["0"], ["1"], ["0"]], ()),
        (COUNCIL, "1,0\n0,1\n", [["1", "0"], ["0", "1"]], ()),
        (COUNCIL, "yes no\nno no\n", [["1", "0"], ["0", "0"]], ()),
    ],
)
def test_block_is_split_only_at_real_delimiters(problem, text, cells, names):
    assert parse_block(text, problem=problem) == (cells, names)


@pytest.mark.parametrize(
    ("text", "origin", "expected_results"),
    [
        ("7,5\n8,25\n", (0, 1), [([["7.5"], ["8.25"]], ()), ([["7", "5"], ["8", "25"]], ())]),
        ("sick\n7\n8\n", (0, 1), [([["7"], ["8"]], ("sick",)), ([["sick"], ["7"], ["8"]], ())]),
        ("sick\t7\t8\n", (1, 0), [([["7", "8"]], ("sick",)), ([["sick", "7", "8"]], ())]),
    ],
)
def test_ambiguous_block_raises_error_with_suggestions(text, origin, expected_results):
    with pytest.raises(InputError) as error_info:
        parse_block(text, origin)
    assert [
        parse_block(text, origin, **suggestion.options) for suggestion in error_info.value.suggested_actions
    ] == expected_results
