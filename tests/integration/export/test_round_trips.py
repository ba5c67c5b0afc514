"""Exported tables reopen unchanged, and exported results contain no formulas or markup from user input."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from engine import InputError
from engine.export import describe_export_losses, export_results, export_table
from engine.export.autosave_format import AutosaveRecord, UnreadableAutosaveError, deserialize_record, serialize_record
from engine.importing import Source, import_table
from engine.table.data import normalize_name
from tests.helpers.tables import (
    COUNCIL,
    DATA_DIRECTORY,
    TREES,
    WEIGHTS,
    decimal_strategy,
    get_cell_texts,
    grid_strategy,
    make_result,
    make_table,
)

SPECIAL_NAMES = [
    "Total",
    "2024",
    "=1+2",
    "'quoted",
    "007",
    "1/2",
    "a,b;c",
    '"',
    "<r>x</r>",
    "---",
    "ID",
    "_x000D_",
    "-5",
    "",
]
NAMES = st.sampled_from(SPECIAL_NAMES) | st.text(max_size=6).map(normalize_name)
INVALID_TEXTS = st.sampled_from(["8O", "=A1", "1,250", "7 7", "'x"])


@st.composite
def table_strategy(draw):
    problem = draw(st.sampled_from([COUNCIL, WEIGHTS, TREES]))
    values = st.integers(0, 1) if problem is COUNCIL else decimal_strategy() | decimal_strategy(10**22, 24)
    rows = draw(grid_strategy(values | st.none() | INVALID_TEXTS, rows=(1, 4), columns=(1, 4)))
    names_by_axis = (draw(st.lists(NAMES, min_size=count, max_size=count)) for count in (len(rows), len(rows[0])))
    return problem, make_table(rows, *(axis_names if any(axis_names) else () for axis_names in names_by_axis))


def get_contents(table):
    return get_cell_texts(table), (table.cells.decimal_places == -2).tolist(), table.row_names, table.column_names


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
@given(table_strategy())
def test_exported_table_round_trips(file_format, example):
    problem, table = example
    content = b"".join(export_table(problem, table, file_format))
    assert get_contents(import_table(problem, Source(content)).table) == get_contents(table)


@given(table_strategy())
def test_autosaved_table_round_trips(example):
    problem, table = example
    restored = deserialize_record(b"".join(serialize_record(AutosaveRecord(table))), problem).table
    assert get_contents(restored) == get_contents(table)


def test_autosave_format_1_loads():
    table = deserialize_record((DATA_DIRECTORY / "released" / "kept-format-1.zip").read_bytes(), WEIGHTS).table
    assert get_cell_texts(table) == [["91.5", "8O"], ["", "0.1234567890123456789012"]]
    assert (table.row_names, table.column_names) == (("Bjørn", ""), ("=1+2", "Total"))
    assert table.settings == {"out_of": ("100", "12.5"), "scale": "percent", "votes_needed": "1"}
    assert [diagnostic.text for diagnostic in table.diagnostics] == ["Left out column 1."]


@given(st.data())
def test_corrupt_autosave_is_rejected_or_loads_unchanged(data):
    content = (DATA_DIRECTORY / "released" / "kept-format-1.zip").read_bytes()
    offset = data.draw(st.integers(0, len(content) - 1))
    try:
        table = deserialize_record(
            content[:offset] + data.draw(st.binary(min_size=1, max_size=1)) + content[offset + 1 :], WEIGHTS
        ).table
    except UnreadableAutosaveError:
        return
    assert get_contents(table) == get_contents(deserialize_record(content, WEIGHTS).table)


def make_result_with_unsafe_names():
    return make_result(WEIGHTS, [[1, 2], [2, 1]], ["<img src=x>", "@Bo"], ["=1+2", "<b>Art</b>"])


def test_csv_escapes_formulas_and_contains_no_date():
    assert b"".join(export_results(make_result_with_unsafe_names(), "csv")).decode().splitlines()[:2] == [
        "\ufeffSubject,Least weight (%),Numerator,Denominator,mod 998244353,Scale",
        "'=1+2,50.00,1,2,499122177,raw points",
    ]


def test_xlsx_has_numeric_cells_frozen_headers_and_no_formula():
    content = b"".join(export_results(make_result_with_unsafe_names(), "xlsx"))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert workbook.get_sheet_by_name("Results", load_merged_cells=False).to_python()[1] == [
        "=1+2",
        50,
        1,
        2,
        499122177,
        "raw points",
    ]
    assert workbook.get_sheet_by_name("Input", load_merged_cells=False).to_python()[2] == ["@Bo", 2, 1]
    for sheet in (1, 2):
        xml = zipfile.ZipFile(io.BytesIO(content)).read(f"xl/worksheets/sheet{sheet}.xml")
        assert b"<f>" not in xml
        assert b'state="frozen"' in xml


def test_xlsx_export_rejects_too_many_columns():
    with pytest.raises(InputError, match="16,385 columns"):
        list(export_table(TREES, make_table([[1] * 16_384]), "xlsx"))


def test_html_includes_explanations_and_escapes_names():
    result = make_result_with_unsafe_names()
    page = b"".join(export_results(result, "html")).decode()
    assert "<img" not in page
    assert "<b>Art" not in page
    assert "@Bo is 1 point ahead of &lt;img src=x&gt; in =1+2" in page
    assert result.explainer.headline in page


def test_export_losses_are_described_before_saving():
    table = make_table([[1, None], [0, 1]], ["Ana", "Bo"], votes_needed="2")
    assert describe_export_losses(COUNCIL, table, "contest") == [
        "the names",
        "1 blank vote (written as 0)",
        "your “Votes needed”",
    ]
    assert describe_export_losses(TREES, make_table([[1]], ["Top"]), "csv") == []
    with pytest.raises(InputError, match="cannot hold a blank"):
        list(export_table(TREES, table, "contest"))
