"""Results omit the names of excluded or deleted rows, and omit e-mail addresses unless they are requested."""

import io
import json
import zipfile
from dataclasses import replace

import pytest

import engine
from engine.cli.main import main
from engine.domain.addresses import remove_addresses
from engine.domain.result import solve_table
from engine.export import export_results, export_table
from engine.export.autosave_format import AutosaveRecord, deserialize_record, serialize_record
from engine.importing import ImportOptions, Source, document_settings, import_table
from engine.table import edits
from engine.table.data import ROWS, Diagnostic, MetadataColumn, TableData
from engine.table.legacy_diagnostics import remove_row_names
from tests.helpers.tables import COUNCIL, WEIGHTS

GRADEBOOK = "Name,ID,Email,Maths,Art\nAnn,007,ann@example.org,5,6\nBob,4711,bob@example.org,9,7\n"
STORED_DIAGNOSTIC = "Left out row 4 (“Zora Quill”): no scores."
parametrize_formats = pytest.mark.parametrize("file_format", ["text", "csv", "json", "html", "xlsx"])


def extract_text(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def export_text(table, file_format, problem=WEIGHTS, question="ranking"):
    return extract_text(
        b"".join(export_results(solve_table(problem, table, problem.find_question(question)), file_format))
    )


def import_with_diagnostics(problem, text, **options):
    import_result = import_table(problem, Source(text), ImportOptions(**options))
    return import_result.require_table(), " ".join(diagnostic.text for diagnostic in import_result.diagnostics)


@parametrize_formats
def test_excluded_row_is_named_in_diagnostics_but_not_in_results(file_format):
    table, diagnostic_text = import_with_diagnostics(
        WEIGHTS, "Name,Maths,Art\nAnn,5,6\nBob,9,7\nCy,1,2\nAverage Zora,5,5\n"
    )
    assert "Zora" in diagnostic_text
    assert table.row_names == ("Ann", "Bob", "Cy")
    autosaved = deserialize_record(b"".join(serialize_record(AutosaveRecord(table))), WEIGHTS).table
    assert any("Zora" in diagnostic.text for diagnostic in autosaved.diagnostics)
    for variant in (table, autosaved):
        assert "Zora" not in export_text(variant, file_format)


@parametrize_formats
def test_a_deleted_row_is_not_named(file_format):
    text = "Member,A,B\nAnn,yes,no\nZora,,\nBob,no,yes\nCy,yes,yes\n"
    table, diagnostic_text = import_with_diagnostics(COUNCIL, text)
    assert "Zora" in diagnostic_text
    table, _ = edits.build_delete_edit(table, ROWS, [range(1, 2)]).apply(table)
    assert "Zora" not in export_text(table, file_format, COUNCIL, "council")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (STORED_DIAGNOSTIC, "Left out row 4: no scores."),
        ("Left out rows 4 (“Ann (“A”)”) and 9 (“Bo”): no scores.", "Left out rows 4 and 9: no scores."),
        ("Left out column 3 (“Ann”): no votes.", "Left out column 3: no votes."),
        ("Row 3 (“Ann”) has no votes, but still counts.", "Row 3 has no votes, but still counts."),
        (
            "When first read: Left out 9 students with a missing score: “Ann”, “Bo” and 7 more.",
            "When first read: Left out 9 students with a missing score.",
        ),
        (
            "“Party” differs among the records of “Ann” and “Bo”: all are kept.",
            "“Party” differs among the records of some rows: all are kept.",
        ),
        ("Numbers such as “12,5” were read with a decimal comma.",) * 2,
    ],
)
def test_names_are_removed_from_a_stored_diagnostic(text, expected):
    assert remove_row_names(text) == expected


def open_document_of_format_2(table, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(document_settings, "DOCUMENT_FORMAT_VERSION", 2)
        content = b"".join(export_table(WEIGHTS, table, "xlsx"))
    return import_table(WEIGHTS, Source(content)).require_table()


def open_autosave_of_format_3(table, _):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(b"".join(serialize_record(AutosaveRecord(table))))) as current_archive,
        zipfile.ZipFile(buffer, "w") as legacy_archive,
    ):
        fields = json.loads(current_archive.read("table.json")) | {"format": 3}
        del fields["anonymous_notes"], fields["source_rows"]
        legacy_archive.writestr("table.json", json.dumps(fields))
        for name in ("digits.npy", "places.npy"):
            legacy_archive.writestr(name, current_archive.read(name))
    return deserialize_record(buffer.getvalue(), WEIGHTS).table


@parametrize_formats
@pytest.mark.parametrize("reopen", [open_document_of_format_2, open_autosave_of_format_3])
def test_legacy_diagnostic_loads_unchanged_but_is_exported_without_names(reopen, file_format, monkeypatch):
    table, _ = import_with_diagnostics(WEIGHTS, GRADEBOOK)
    table = reopen(
        replace(table, diagnostics=(Diagnostic(STORED_DIAGNOSTIC, code="legacy-note"),), source_rows=None), monkeypatch
    )
    assert any(STORED_DIAGNOSTIC in diagnostic.text for diagnostic in table.diagnostics)
    text = export_text(table, file_format)
    assert "Zora" not in text
    assert ("Left out row 4: no scores." in text) == (file_format in ("json", "html", "xlsx"))


@parametrize_formats
def test_the_command_line_exports_addresses_only_with_carry(file_format, tmp_path):
    table, _ = import_with_diagnostics(WEIGHTS, GRADEBOOK, carry="ID,Email")
    document = tmp_path / "class.xlsx"
    output = tmp_path / "results"
    document.write_bytes(b"".join(export_table(WEIGHTS, table, "xlsx")))
    arguments = ["solve", "ranking", str(document), "--format", file_format, "-o", str(output)]
    assert main(arguments) == 0
    assert "4711" in extract_text(output.read_bytes())
    assert "example.org" not in extract_text(output.read_bytes())
    assert main([*arguments, "--carry", "ID,Email"]) == 0
    assert "bob@example.org" in extract_text(output.read_bytes())


def test_the_python_interface_returns_addresses_only_with_carry():
    table, _ = import_with_diagnostics(WEIGHTS, GRADEBOOK, carry="ID,Email")
    document = b"".join(export_table(WEIGHTS, table, "xlsx"))
    assert engine.solve("ranking", document)["students"][0]["carried"] == {"ID": "007"}
    assert engine.solve("ranking", document, carry="Email")["students"][0]["carried"] == {"Email": "ann@example.org"}


def test_only_cells_with_an_address_are_removed():
    logins = MetadataColumn("Login", ("ann", "Bob <bob@example.org>"))
    handles = MetadataColumn("Handle", ("@ann", "seen @ 9.30"))
    table = TableData(metadata_columns=(logins, MetadataColumn("Contact", ("", "bob@example.org")), handles))
    assert remove_addresses(table).metadata_columns == (MetadataColumn("Login", ("ann", "")), handles)
