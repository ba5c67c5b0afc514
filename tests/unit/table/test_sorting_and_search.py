"""Sorting rows, and finding and replacing in cells and names."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from engine.problems import PROBLEMS
from engine.table import sorting
from engine.table.cells import Cells, format_decimal
from engine.table.data import TableData
from engine.table.search import SearchQuery, find_matches, replace_matches

DIGITS = st.integers(-20, 20) | st.integers(10**18 - 3, 10**18 + 3) | st.sampled_from([10, 100, 1000])
NUMBERS = st.tuples(DIGITS, st.sampled_from([0, 0, 1, 2, 19]))
ITEMS = st.lists(NUMBERS | st.none() | st.just("x"), min_size=1, max_size=12)
parse_typed_cell = PROBLEMS["weights"].schema.cell_parser.parse_typed_cell


def to_fraction(item):
    return Fraction(item[0], 10 ** item[1]) if isinstance(item, tuple) else None


@given(ITEMS, st.booleans())
def test_values_are_sorted_exactly_and_stably(items, descending):
    number_indices = [index for index, item in enumerate(items) if to_fraction(item) is not None]
    expected = sorted(number_indices, key=lambda index: to_fraction(items[index]), reverse=descending)
    expected += [index for index in range(len(items)) if index not in number_indices]
    assert sorting.argsort_values(Cells.from_items(items), descending).tolist() == expected


def test_sorted_batches_are_merged_stably(monkeypatch):
    monkeypatch.setattr(sorting, "SORT_BATCH_SIZE", 2)
    assert sorting.argsort_names(("b10", "", "Émile", "B9", "b9", "f", "a")).tolist() == [6, 3, 4, 0, 2, 5, 1]


@given(ITEMS, NUMBERS)
def test_number_query_replaces_every_cell_of_equal_value(items, target):
    items = [*items, target]
    table = TableData(Cells.from_items(items).reshape(-1, 1))
    query = SearchQuery(format_decimal(*target))
    edited, undo = replace_matches(table, query, find_matches(table, query), "555", parse_typed_cell).apply(table)
    texts = zip(items, table.cells.to_texts(), strict=True)
    assert edited.cells.to_texts() == [
        "555" if to_fraction(item) == to_fraction(target) else text for item, text in texts
    ]
    assert undo.apply(edited)[0].cells.to_texts() == table.cells.to_texts()


def test_text_query_replaces_substrings_and_empty_query_fills_blanks():
    table = TableData(Cells.from_items(["7 OE", None, "8oe"]).reshape(3, 1), ("Zoë Roe", "Straße", "Zoe\u0308l"))

    def replace_all(text, replacement):
        query = SearchQuery(text)
        edited, _ = replace_matches(table, query, find_matches(table, query), replacement, parse_typed_cell).apply(
            table
        )
        return edited

    assert replace_all("oe", "").row_names == ("Z R", "Straße", "Zl")
    assert replace_all("oe", "").cells.decimal_places.ravel().tolist() == [0, -1, 0]
    assert replace_all("SS", "s").row_names[1] == "Strase"
    assert replace_all("", "0").cells.to_texts() == ["7 OE", "0", "8oe"]
