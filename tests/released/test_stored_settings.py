"""Load documents of format 1 and autosave records of format 2, for each question and with every setting."""

import json

import pytest

from engine.domain.result import solve_table
from engine.export import export_results
from engine.export.autosave_format import deserialize_record
from engine.importing import Source, import_table
from engine.problems import get_question
from tests.helpers.tables import DATA_DIRECTORY, get_cell_texts
from tests.released.additions import remove_new_keys

STORED_DIRECTORY = DATA_DIRECTORY / "released" / "stored"
CONTENTS = json.loads((STORED_DIRECTORY / "contents.json").read_bytes())
# A documented correction: this student has a blank under `own`, so the other, unequal weights grow in proportion.
next(case for case in CONTENTS if case["question"] == "ranking")["json"]["students"][5]["total"] = "7934/153"
parametrize_questions = pytest.mark.parametrize("released", CONTENTS, ids=[case["question"] for case in CONTENTS])


def assert_matches_released(table, released):
    assert get_cell_texts(table) == released["cells"]
    assert [list(table.row_names), list(table.column_names)] == [released["row_names"], released["column_names"]]
    settings = {key: text if isinstance(text, str) else list(text) for key, text in table.settings.items()}
    assert settings == released["settings"]
    assert all(any(text in diagnostic.text for diagnostic in table.diagnostics) for text in released["notes"])


@parametrize_questions
def test_document_imports_losslessly(released):
    problem, _ = get_question(released["question"])
    source = Source((STORED_DIRECTORY / f"{released['question']}.xlsx").read_bytes())
    assert_matches_released(import_table(problem, source).require_table(), released)


@parametrize_questions
def test_document_selects_its_question_and_gives_the_released_result(gridproof, released):
    status, output = gridproof("solve", STORED_DIRECTORY / f"{released['question']}.xlsx", "--format", "json")
    assert (status, remove_new_keys(json.loads(output), released["json"])) == (0, released["json"])


@parametrize_questions
def test_autosave_record_loads_losslessly_and_gives_the_released_result(released):
    key = released["question"]
    problem, question = get_question(key)
    record = deserialize_record((STORED_DIRECTORY / f"{key}.zip").read_bytes(), problem)
    assert_matches_released(record.table, released)
    assert (record.question_key, record.table.source_name) == (key, released["source"])
    assert (record.path, record.fingerprint, record.is_unsaved) == (f"saved/{key}.xlsx", "0123abcd", False)
    actual = json.loads(b"".join(export_results(solve_table(problem, record.table, question), "json")))
    assert remove_new_keys(actual, released["json"]) == released["json"]
