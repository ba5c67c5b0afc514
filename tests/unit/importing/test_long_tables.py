"""Summary rows in the middle of a table that is too long to examine row by row."""

import numpy as np
import pytest

from engine.importing import Source, import_table
from engine.importing.inference.caption_search import CaptionSearch
from engine.importing.vocabulary import get_spellings
from tests.helpers.tables import WEIGHTS

ROW_COUNT = 12_000
SCORES = np.random.default_rng(1).integers(30, 100, (ROW_COUNT, 3))


def import_with_inserted_rows(inserted):
    """Import `SCORES` with a (caption, values) row inserted before each index in `inserted`."""
    rows = [(f"Student {index}", values) for index, values in enumerate(SCORES)]
    for index in sorted(inserted, reverse=True):
        rows.insert(index, inserted[index])
    lines = (",".join([name, *map(str, values)]) for name, values in rows)
    return import_table(WEIGHTS, Source("\n".join(["Name,Quiz,Essay,Exam", *lines])))


@pytest.mark.parametrize(
    ("caption", "values"),
    [
        ("Total", SCORES[:6000].sum(axis=0)),
        ("GrandTotal", SCORES.sum(axis=0)),
        ("Klassendurchschnitt", SCORES.mean(axis=0).round(2)),
        ("合计", SCORES.sum(axis=0)),
        ("Test Student", [1, 2, 3]),
    ],
)
def test_captioned_row_in_the_middle_is_omitted(caption, values):
    table = import_with_inserted_rows({6000: (caption, values)}).require_table()
    assert table.shape == (ROW_COUNT, 3)
    assert any(diagnostic.text.startswith(f"Left out row 6002 (“{caption}”)") for diagnostic in table.diagnostics)


def test_every_subtotal_is_omitted():
    subtotals = {stop: ("Subtotal", SCORES[stop - 50 : stop].sum(axis=0)) for stop in range(50, ROW_COUNT + 1, 50)}
    assert import_with_inserted_rows(subtotals).require_table().shape == (ROW_COUNT, 3)


@pytest.mark.parametrize("caption", ["", "Everyone"])
@pytest.mark.parametrize("stop", [6000, ROW_COUNT])
def test_sum_without_known_caption_blocks_import(caption, stop):
    import_result = import_with_inserted_rows({6000: (caption, SCORES[:stop].sum(axis=0))})
    assert "looks like the sum of the other rows" in str(import_result.error)


@pytest.mark.parametrize("key", ["total", "summary", "maxima", "threshold"])
def test_caption_search_finds_every_phrase_of_its_key(key):
    captions = [phrase.replace("*", "") for phrase in sorted(get_spellings(key))]
    assert CaptionSearch([key]).find_candidates(["Ada Quill", *captions]) == list(range(1, len(captions) + 1))
