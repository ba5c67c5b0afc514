"""Stored diagnostics have a code and fields, and what earlier releases stored as wording is migrated."""

import io
import json
import shutil
import zipfile
from dataclasses import replace

import pytest
from PySide6.QtCore import QSettings

from engine.export import export_document
from engine.export.autosave_format import AutosaveRecord, deserialize_record, serialize_record
from engine.importing import ImportOptions, Source, document_settings, import_table, profiles
from engine.problems.skyscrapers import SKYSCRAPERS
from engine.problems.skyscrapers.generator import generate_clue_grid
from engine.problems.skyscrapers.origin import ORIGIN_CODE, add_origin_diagnostic, describe_origin
from engine.problems.weights import WEIGHTS
from engine.table.data import Diagnostic
from gui.importing.profile_store import ImportProfileStore
from tests.helpers.tables import DATA_DIRECTORY

STORED_DIRECTORY = DATA_DIRECTORY / "released" / "stored-ea564af"
SEED = -12345678901234567890
ORIGIN_DESCRIPTION = f"Made as 4 × 4, easy, with seed {SEED}."
GRADEBOOK = "Name,Essay,Lab\nAnn,17,8\nBob,12,9\nCy,15,4\nZora total,44,21\n"


@pytest.fixture(scope="module")
def puzzle():
    return add_origin_diagnostic(generate_clue_grid((4, 4), "easy", SEED), 4, "easy", SEED)


@pytest.fixture
def preferences(tmp_path):
    return QSettings(shutil.copy(STORED_DIRECTORY / "settings.ini", tmp_path), QSettings.Format.IniFormat)


def save_document(problem, table):
    return export_document(problem, problem.questions[0], table, None)


def reopen_document(problem, table):
    return import_table(problem, Source(save_document(problem, table))).require_table()


def reopen_autosave(problem, table):
    return deserialize_record(b"".join(serialize_record(AutosaveRecord(table))), problem).table


def reopen_format_2_document(problem, table):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(document_settings, "DOCUMENT_FORMAT_VERSION", 2)
        patch.setattr(document_settings, "format_document_cells", lambda diagnostic: [diagnostic.text])
        content = save_document(problem, table)
    return import_table(problem, Source(content)).require_table()


def reopen_format_3_autosave(problem, table):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(b"".join(serialize_record(AutosaveRecord(table))))) as current,
        zipfile.ZipFile(buffer, "w") as legacy,
    ):
        metadata = json.loads(current.read("table.json")) | {"format": 3}
        for key in ("anonymous_notes", "note_codes", "note_fields", "source_rows"):
            del metadata[key]
        legacy.writestr("table.json", json.dumps(metadata))
        for name in ("digits.npy", "places.npy"):
            legacy.writestr(name, current.read(name))
    return deserialize_record(buffer.getvalue(), problem).table


def import_confirmed_warning_export(store):
    """Import the export whose warning the user accepted in release ea564af, and return the result and its profile."""
    cases = json.loads((STORED_DIRECTORY / "layouts.json").read_bytes())
    text = next(case["text"] for case in cases if case["name"] == "confirmed-warning")
    candidates = [profile for profile in store.load_profiles() if profile.problem == WEIGHTS.key]
    return profiles.import_with_profiles(WEIGHTS, Source(text), ImportOptions(), candidates)


@pytest.mark.parametrize("reopen", [reopen_document, reopen_autosave])
def test_origin_does_not_depend_on_wording(puzzle, reopen):
    reworded = replace(puzzle, diagnostics=(replace(puzzle.diagnostics[0], text="Reworded."),))
    assert describe_origin(reopen(SKYSCRAPERS, reopen(SKYSCRAPERS, reworded))) == ORIGIN_DESCRIPTION


@pytest.mark.parametrize("prefix", ["", "When first read: "])
@pytest.mark.parametrize("reopen", [reopen_format_2_document, reopen_format_3_autosave])
def test_legacy_origin_sentence_is_migrated(puzzle, reopen, prefix):
    sentence = f"Puzzle {puzzle.diagnostics[0].fields['checksum']} was made as 4 × 4, easy, with seed {SEED}."
    table = reopen(SKYSCRAPERS, replace(puzzle, diagnostics=(Diagnostic(prefix + sentence, code="legacy-note"),)))
    assert describe_origin(table) == ORIGIN_DESCRIPTION
    diagnostics = reopen_document(SKYSCRAPERS, table).diagnostics
    assert [diagnostic.text for diagnostic in diagnostics if diagnostic.code == ORIGIN_CODE] == [
        f"When first read: {sentence}"
    ]


def test_origin_does_not_apply_to_other_cells(puzzle):
    assert describe_origin(replace(puzzle, cells=puzzle.cells.transpose())) == ""


def test_document_stores_the_code_but_no_row_name():
    table = import_table(WEIGHTS, Source(GRADEBOOK)).require_table()
    (exclusion,) = [diagnostic for diagnostic in table.diagnostics if diagnostic.code == "excluded"]
    assert exclusion.fields["rows"] == ["Zora total"]
    assert exclusion in reopen_autosave(WEIGHTS, table).diagnostics
    with zipfile.ZipFile(io.BytesIO(save_document(WEIGHTS, table))) as archive:
        assert not any(b"Zora" in archive.read(name) for name in archive.namelist())
    assert "excluded" in [diagnostic.code for diagnostic in reopen_document(WEIGHTS, table).diagnostics]


def test_format_1_warning_is_migrated_and_then_survives_rewording(preferences, monkeypatch):
    store = ImportProfileStore(preferences)
    import_result, profile = import_confirmed_warning_export(store)
    assert not import_result.needs_confirmation
    assert (len(profile.warning_digests), profile.format_1_warning_digests) == (1, [])
    store.add_profile(profile)
    import_with_suggestions = profiles.import_with_suggestions

    def import_with_new_wording(*args):
        original = import_with_suggestions(*args)
        assert original.needs_confirmation
        return replace(
            original, diagnostics=[replace(diagnostic, text="Reworded.") for diagnostic in original.diagnostics]
        )

    monkeypatch.setattr(profiles, "import_with_suggestions", import_with_new_wording)
    assert not import_confirmed_warning_export(store)[0].needs_confirmation


def test_saving_format_2_keeps_all_profiles_and_leaves_format_1_unchanged(preferences):
    store = ImportProfileStore(preferences)
    format_1_json = preferences.value("layouts/version-1")
    expected = store.load_profiles()
    store.add_profile(expected[0])
    assert store.load_profiles() == expected
    assert preferences.value("layouts/version-1") == format_1_json
    assert json.loads(preferences.value("layouts/version-2"))[1]["options"] == {"grades": "A=5,B=3,C=2"}
    for profile in expected:
        store.remove_profile(profile)
    assert store.load_profiles() == []
