"""Load documents of format 2, autosave records of format 3 and import profiles of format 1, written by ea564af."""

import json
import shutil
from fractions import Fraction

import pytest
from PySide6.QtCore import QSettings

from engine.domain.result import solve_table
from engine.export import export_document, export_results
from engine.export.autosave_format import AutosaveRecord, deserialize_record, serialize_record
from engine.importing import ImportOptions, Source, import_table
from engine.importing.profiles import import_with_profiles
from engine.problems import PROBLEMS, get_question
from engine.problems.weights.categories import DROP_LOWEST_SETTING
from gui.importing.profile_store import ImportProfileStore
from tests.helpers.tables import DATA_DIRECTORY, get_cell_texts
from tests.released.additions import remove_new_keys

STORED_DIRECTORY = DATA_DIRECTORY / "released" / "stored-ea564af"
TABLES = {table["name"]: table for table in json.loads((STORED_DIRECTORY / "contents.json").read_bytes())}
PROFILES = {profile["name"]: profile for profile in json.loads((STORED_DIRECTORY / "layouts.json").read_bytes())}
CORRECTED_TABLE = "ranking-excused-as-zero"
parametrize_extensions = pytest.mark.parametrize("extension", ["xlsx", "zip"])


def load_table(problem, content, extension):
    if extension == "zip":
        return deserialize_record(content, problem).table
    return import_table(problem, Source(content)).require_table()


def solve_stored_table(name, extension):
    problem, question = get_question(TABLES[name]["question"])
    table = load_table(problem, (STORED_DIRECTORY / f"{name}.{extension}").read_bytes(), extension)
    return solve_table(problem, table, question)


def export_json(result):
    return json.loads(b"".join(export_results(result, "json")))


@parametrize_extensions
@pytest.mark.parametrize("name", TABLES)
def test_stored_table_preserves_cells_names_settings_and_diagnostics(name, extension):
    expected = TABLES[name]
    table = solve_stored_table(name, extension).table
    assert get_cell_texts(table) == expected["cells"]
    assert list(table.row_names) == expected["row_names"]
    assert list(table.column_names) == expected["column_names"]
    assert {column.header: list(column.texts) for column in table.metadata_columns} == expected["carried"]
    settings = {**table.settings, DROP_LOWEST_SETTING.key: DROP_LOWEST_SETTING.get_displayed_texts(table)}
    assert json.loads(json.dumps(settings)).items() >= expected["settings"].items()
    assert all(any(text in diagnostic.text for diagnostic in table.diagnostics) for text in expected["notes"])


@parametrize_extensions
@pytest.mark.parametrize("name", [name for name in TABLES if name != CORRECTED_TABLE])
def test_a_stored_table_gives_the_released_result(name, extension):
    expected = TABLES[name]["json"]
    assert remove_new_keys(export_json(solve_stored_table(name, extension)), expected) == expected


@parametrize_extensions
@pytest.mark.parametrize("name", TABLES)
def test_only_a_corrected_total_gets_a_diagnostic_and_only_once(name, extension):
    def count_corrections(table):
        return sum("corrected on reopening" in diagnostic.text for diagnostic in table.diagnostics)

    result = solve_stored_table(name, extension)
    assert count_corrections(result.table) == (name == CORRECTED_TABLE)
    saved = {
        "xlsx": export_document(result.problem, result.question, result.table, None),
        "zip": b"".join(serialize_record(AutosaveRecord(result.table, result.question.key))),
    }
    for saved_extension, content in saved.items():
        table = load_table(result.problem, content, saved_extension)
        assert count_corrections(table) == 0
        assert solve_table(result.problem, table, result.question).explainer.headline == result.explainer.headline


@parametrize_extensions
def test_an_excused_score_no_longer_counts_as_zero(extension):
    released = TABLES[CORRECTED_TABLE]
    students = export_json(solve_stored_table(CORRECTED_TABLE, extension))["students"]
    for student, released_student, cells in zip(students, released["json"]["students"], released["cells"], strict=True):
        assert Fraction(student["total"]) == Fraction(released_student["total"]) * len(cells) / (
            len(cells) - cells.count("EX")
        )


@pytest.mark.parametrize("name", PROFILES)
def test_stored_import_profile_applies_to_the_next_export(name, tmp_path):
    expected = PROFILES[name]
    settings_path = shutil.copy(STORED_DIRECTORY / "settings.ini", tmp_path)
    profiles = ImportProfileStore(QSettings(settings_path, QSettings.Format.IniFormat)).load_profiles()
    assert len(profiles) == len(PROFILES)
    problem_profiles = [profile for profile in profiles if profile.problem == expected["problem"]]
    import_result, _ = import_with_profiles(
        PROBLEMS[expected["problem"]], Source(expected["text"]), ImportOptions(), problem_profiles
    )
    table = import_result.require_table()
    assert get_cell_texts(table) == expected["cells"]
    assert list(table.row_names) == expected["row_names"]
    assert list(table.column_names) == expected["column_names"]
    assert import_result.needs_confirmation == expected["needs_confirmation"]
