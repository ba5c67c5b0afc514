"""Test `gridproof solve` and `engine.solve`."""

import csv
import json
import os
import subprocess
import sys

import pytest

import engine
from tests.helpers.tables import DATA_DIRECTORY


@pytest.mark.parametrize(
    ("problem", "sample", "expected_output"),
    [
        ("council", "council-sample.txt", b"2\n2\n2\n"),
        ("weights", "weights-sample.txt", b"499122177 499122177\n"),
        ("trees", "trees-sample-1.txt", b"2 3 1\n2\n1\n2\n"),
        ("trees", "trees-sample-2.txt", b"1 4 3 4 2\n1\n2\n3\n4\n2\n"),
    ],
)
def test_contest_samples_give_the_expected_output(gridproof, problem, sample, expected_output):
    assert gridproof("solve", problem, "--strict", DATA_DIRECTORY / "samples" / sample) == (0, expected_output, "")


def test_output_never_overwrites_the_input(gridproof, tmp_path):
    status, _, stderr = gridproof("solve", "trees", "-o", tmp_path / "in.txt", text="1\n5\n")
    assert (status, (tmp_path / "in.txt").read_text()) == (2, "1\n5\n")
    assert "replace the table" in stderr


def test_solve_reads_stdin_and_does_not_import_qt():
    code = "import sys, engine.cli.main; engine.cli.main.main(['solve', 'trees']); assert 'PySide6' not in sys.modules"
    process = subprocess.run([sys.executable, "-c", code], input=b"1\n5\n", capture_output=True, check=True)
    assert process.stdout == b"1\n1\n"


def test_json_output_has_answers_and_witnesses(gridproof):
    _, stdout, _ = gridproof("solve", "weights", "--format", "json", text="Name,Quiz,Exam\nAna,1,5\nBo,2,2\n")
    assert json.loads(stdout) == {
        "format": 1,
        "problem": "weights",
        "notes": [],
        "scale": "raw points",
        "answers": [
            {
                "subject": 1,
                "name": "Quiz",
                "fraction": "3/4",
                "modular": 249561089,
                "witness": {"lower": 1, "higher": 2, "rival": 2},
            },
            {
                "subject": 2,
                "name": "Exam",
                "fraction": "1/4",
                "modular": 748683265,
                "witness": {"lower": 2, "higher": 1, "rival": 1},
            },
        ],
    }


def test_output_extension_selects_the_format(gridproof, tmp_path):
    assert gridproof("solve", "council", "-o", tmp_path / "out.csv", text="2 1\n1\n0\n")[:2] == (0, b"")
    expected = "\ufeffChair,Ordinances passed,Best deputy\nMember 1,0,Member 2\nMember 2,0,Member 1\n"
    assert (tmp_path / "out.csv").read_bytes() == expected.encode()


def test_multi_case_input_is_solved_entirely_or_by_case(gridproof):
    path = DATA_DIRECTORY / "typed" / "scores-several-cases.txt"
    assert gridproof("solve", "weights", path)[1] == b"499122177\n499122177\n181498974\n816745380\n554580197\n"
    assert gridproof("solve", "weights", path, "--sheet", 1)[1] == b"499122177 499122177\n"
    assert "--sheet" in gridproof("solve", "weights", path, "--format", "json")[2]


@pytest.mark.parametrize(
    ("arguments", "text", "expected_message"),
    [
        (["council", "--strict"], "2 1\n1\n0\n", "3 to 300,000 members"),
        (["weights", "--strict"], "1 2\n1 2.5\n", "Student 1, Subject 2 is 2.5"),
        (["weights", "--strict"], "1 2\n-1 2\n", "is -1"),
        (["trees", "--strict"], "2\n1 2\n2 4\n", "2 stands at Row 1, Column 2 and at Row 2, Column 1"),
        (["trees", "--strict"], "1 2\n1 2\n", "square"),
        (["trees", "--votes-needed", "1"], "1\n1\n", "does not apply"),
        (["council", "--votes-needed", "-1"], "2 1\n1\n0\n", "cannot be negative"),
        (["weights", "--out-of", "10"], "1 2\n1 2\n", "1 value, but the table has 2"),
        (["weights", "--out-of", "10,0"], "1 2\n1 2\n", "above 0"),
        (["trees", "-o", "no/such/folder/out.txt"], "1\n1\n", "folder does not exist"),
        (["trees", "no-such-file"], None, "Cannot open"),
    ],
)
def test_bad_input_exits_with_2(gridproof, arguments, text, expected_message):
    status, stdout, stderr = gridproof("solve", *arguments, text=text)
    assert (status, stdout) == (2, b"")
    assert expected_message in stderr


def test_python_api_solves_tables_and_raises_input_error():
    assert engine.__all__ == ["InputError", "__version__", "solve"]
    assert engine.solve("trees", "2 1\n3\n4\n")["north"] == [2]
    assert engine.solve("council", b"3 1\n1\n1\n1\n", votes_needed=2)["answers"][0]["approved"] == 0
    assert engine.solve("weights", "3 2\n8 70\n6 90\n9 65\n", out_of=[10, 100])["answers"][1]["fraction"] == "2/3"
    with pytest.raises(engine.InputError):
        engine.solve("towers", "1\n1\n")


def test_redirected_stderr_preserves_non_ascii_text():
    command = [sys.executable, "-m", "engine", "solve", "weights"]
    table = "Name,A,B\n李明,1,\nBo,2,3\n".encode()
    process = subprocess.run(
        command, input=table, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert "李明" in process.stderr.decode()


def test_directory_as_input_or_output_is_reported(gridproof, tmp_path):
    assert "is a folder" in gridproof("solve", "trees", tmp_path)[2]
    assert "is a folder" in gridproof("solve", "trees", "-o", tmp_path, text="1\n1\n")[2]


def test_table_order_includes_a_row_for_a_student_without_a_total(tmp_path):
    (tmp_path / "marks.csv").write_text("Name,Quiz,Exam\nAna,1,2\nBo,EX,EX\nCy,5,6\n")
    options = ["--categories", "Work,Exams", "--order", "table", "-o", tmp_path / "out.csv"]
    subprocess.run([sys.executable, "-m", "engine", "solve", "ranking", tmp_path / "marks.csv", *options], check=True)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["Student"], row["Rank"]) for row in rows] == [("Ana", "2"), ("Bo", ""), ("Cy", "1")]
