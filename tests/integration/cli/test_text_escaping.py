"""Test that names and headers are exported as inert text in every format, whatever they contain."""

import csv
import io
import os
import sys
import zipfile
from dataclasses import replace

import pytest

from engine.export import RESULT_FORMATS
from engine.export.autosave_format import AutosaveRecord, deserialize_record, serialize_record
from engine.judge.scoreboard import SCORE_EXPORTERS
from tests.helpers.tables import WEIGHTS, make_table

TABLES = {
    "council": "Name,=1+1,@A1\n=2+2,1,0\n+Bo,0,1\n-Cy,1,1\n",
    "weights": "Name,=1+1,@A1\n=2+2,1,5\n+Bo,2,2\n",
    "trees": "Name,=1+1,@A1\n=2+2,1,5\n+Bo,2,3\n",
}
TABLES |= {"ordinances": TABLES["council"], "ranking": TABLES["weights"]}
NOT_UTF8 = b"caf\xe9".decode(errors="surrogateescape")
requires_arbitrary_file_names = pytest.mark.skipif(
    sys.platform != "linux", reason="other systems restrict the names of files"
)


def parse_csv_cells(content):
    return [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")) for cell in row]


def find_formulas(content, output_format):
    if output_format == "csv":
        return [cell for cell in parse_csv_cells(content) if cell.startswith(("=", "+", "@", "-C"))]
    archive = zipfile.ZipFile(io.BytesIO(content))
    return [name for name in archive.namelist() if b"<f>" in archive.read(name)]


def extract_text(content, output_format):
    if output_format != "xlsx":
        return content.decode()
    archive = zipfile.ZipFile(io.BytesIO(content))
    return "".join(archive.read(name).decode() for name in archive.namelist())


def run_judge(gridproof, directory, program_name, test_name, output_format):
    """Judge one program on one test, with the given file names, and return the scores in `output_format`."""
    for path, text in (
        (directory / "subs" / program_name, "print(1 1"),
        (directory / "t" / f"{test_name}.in", "1\n5\n"),
    ):
        path.parent.mkdir()
        path.write_text(text)
    (directory / "t" / f"{test_name}.ans").write_text("7")  # so that a note names it
    status, stdout, _ = gridproof(
        "judge", "trees", directory / "subs", "--tests", directory / "t", "--format", output_format
    )
    assert status == 0
    return stdout


@pytest.mark.parametrize("output_format", ["csv", "xlsx"])
@pytest.mark.parametrize("question", TABLES)
def test_results_contain_no_formula(gridproof, question, output_format):
    status, stdout, _ = gridproof("solve", question, "--format", output_format, text=TABLES[question])
    assert (status, find_formulas(stdout, output_format)) == (0, [])
    assert "=1+1" in extract_text(stdout, output_format) or "=2+2" in extract_text(stdout, output_format)


def test_header_that_looks_like_a_formula_is_escaped(gridproof):
    assert "'=1+1 × 50%" in parse_csv_cells(gridproof("solve", "ranking", "--format", "csv", text=TABLES["ranking"])[1])


@pytest.mark.parametrize("output_format", ["csv", "xlsx"])
@pytest.mark.parametrize("program_name", ["=1+1.py", pytest.param("a\r=1+1.py", marks=requires_arbitrary_file_names)])
def test_judge_scores_contain_no_formula(gridproof, tmp_path, program_name, output_format):
    stdout = run_judge(gridproof, tmp_path, program_name, "=2+2", output_format)
    assert find_formulas(stdout, output_format) == []
    assert "=1+1.py" in extract_text(stdout, output_format)


@requires_arbitrary_file_names
@pytest.mark.parametrize("output_format", RESULT_FORMATS)
def test_non_utf8_input_name_is_percent_encoded(gridproof, tmp_path, output_format):
    table = tmp_path / f"{NOT_UTF8}.txt"
    output = tmp_path / f"{NOT_UTF8}.out"
    table.write_text("1\n5\n")
    assert gridproof("solve", "trees", table, "--format", output_format, "-o", output) == (0, b"", "")
    assert ("caf%E9.txt" in extract_text(output.read_bytes(), output_format)) == (output_format == "html")


@requires_arbitrary_file_names
@pytest.mark.parametrize("output_format", SCORE_EXPORTERS)
def test_non_utf8_program_and_test_names_are_percent_encoded(gridproof, tmp_path, output_format):
    text = extract_text(run_judge(gridproof, tmp_path, f"{NOT_UTF8}.py", NOT_UTF8, output_format), output_format)
    assert "caf%E9.py" in text
    assert "caf%E9.in" in text


@requires_arbitrary_file_names
def test_error_message_percent_encodes_a_non_utf8_name(gridproof, tmp_path):
    assert f"{os.sep}caf%E9”" in gridproof("solve", "trees", tmp_path / NOT_UTF8)[2]


def test_autosave_encodes_a_non_utf8_name_and_preserves_the_path():
    table = replace(make_table([[1]]), source_name=NOT_UTF8)
    content = b"".join(serialize_record(AutosaveRecord(table, path=NOT_UTF8)))
    record = deserialize_record(content, WEIGHTS)
    assert (record.table.source_name, record.path) == ("caf%E9", NOT_UTF8)
