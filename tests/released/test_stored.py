"""Load files that a released version saved or autosaved."""

import io

import pytest
from python_calamine import CalamineWorkbook

from engine.domain.result import solve_table
from engine.export import export_results, export_table
from engine.export.autosave_format import deserialize_record
from engine.importing import Source, import_table
from engine.problems import PROBLEMS
from tests.helpers.tables import COUNCIL, DATA_DIRECTORY, WEIGHTS, detect_certain_problem, get_cell_texts

RELEASED_DIRECTORY = DATA_DIRECTORY / "released"
EXPECTED_TABLES = {
    "council": (
        [["1", "0", ""], ["0", "1", "1"], ["1", "yse", "0"]],
        ("Total", "=1+2", ""),
        ("2024", "", "Parks, north"),
    ),
    "weights": (
        [["91.5", "78", "169.5"], ["8O", "", "3"], ["0.1234567890123456789012", "-4", "7"]],
        ("Bjørn", "007", "Average"),
        ("ID", "'quoted", "Total"),
    ),
    "trees": ([["1", "2", "3"], ["", "-2.5", "9"]], (), ()),
}


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
@pytest.mark.parametrize("key", EXPECTED_TABLES)
def test_saved_table_is_detected_and_imported_losslessly(key, extension):
    source = Source((RELEASED_DIRECTORY / f"{key}.{extension}").read_bytes())
    assert detect_certain_problem(source) is PROBLEMS[key]
    table = import_table(PROBLEMS[key], source).table
    assert (get_cell_texts(table), table.row_names, table.column_names) == EXPECTED_TABLES[key]


@pytest.mark.parametrize("key", EXPECTED_TABLES)
def test_saved_csv_round_trips_byte_for_byte(key):
    saved = (RELEASED_DIRECTORY / f"{key}.csv").read_bytes()
    assert b"".join(export_table(PROBLEMS[key], import_table(PROBLEMS[key], Source(saved)).table, "csv")) == saved


@pytest.mark.parametrize(
    ("problem", "output"), [(COUNCIL, b"1\n1\n1\n1\n1\n"), (WEIGHTS, b"499122177 665496236\n")], ids=["votes", "scores"]
)
def test_autosaved_table_is_solved_with_its_settings(problem, output):
    table = deserialize_record((RELEASED_DIRECTORY / f"kept-{problem.key}.zip").read_bytes(), problem).table
    assert b"".join(export_results(solve_table(problem, table), "contest")) == output


def read_sheets(content):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [
        (name, workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()) for name in workbook.sheet_names
    ]


def test_results_workbook_imports_and_starts_with_the_released_sheets():
    released = (RELEASED_DIRECTORY / "results.xlsx").read_bytes()
    result = solve_table(WEIGHTS, import_table(WEIGHTS, Source(released)).require_table())
    table, results, (name, notes), *_ = read_sheets(b"".join(export_results(result, "xlsx")))
    assert [table, results] == read_sheets(released)[:2]
    # The question, the headline and the settings stay in the same rows, though they may be reworded.
    assert name == "Notes"
    assert notes[:3] == [[result.question.prompt], [result.explainer.headline], [result.solution.describe_settings()]]


def test_autosave_format_1_loads_as_unsaved_with_no_path():
    record = deserialize_record((RELEASED_DIRECTORY / "kept-weights.zip").read_bytes(), WEIGHTS)
    assert (record.table.source_name, record.path, record.is_unsaved) == ("", "", True)
