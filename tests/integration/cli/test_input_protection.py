"""Test that no command overwrites any of its inputs."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM_TEMPLATE = "open({marker_path!r}, 'w'); print(1, 1)"
TABLE = "1\n5\n"


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Change to a directory of tables, tests and programs. Each program creates the file `ran` when it runs."""
    program = PROGRAM_TEMPLATE.format(marker_path=str(tmp_path / "ran"))
    files = dict.fromkeys(["mine.py", "helper.py", "tool", "subs/ana/a.py", "subs/ana/a.h", "subs/bo.zip"], program)
    files |= dict.fromkeys(["map.txt", "my data.txt", "t/1.in", "t/in/2.txt", "t/c.in.3"], TABLE)
    files |= dict.fromkeys(["t/1.ans", "t/out/2.txt", "t/c.out.3"], "1\n1\n")
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("path_kind", ["its name", "a hard link", "a symbolic link"])
@pytest.mark.parametrize(
    ("command", "input_path"),
    [
        ("solve trees map.txt", "map.txt"),
        ("stress trees -- mine.py", "mine.py"),
        ("stress trees -- python mine.py", "mine.py"),
        ("stress trees -- mine.py map.txt", "map.txt"),
        ("stress trees -- mine.py '--data=my data.txt'", "my data.txt"),
        ("stress trees -- sh -c './tool<map.txt'", "tool"),
        ("""stress trees -- sh -c 'cat "my data.txt" | ./tool'""", "my data.txt"),
        ("stress trees --flags=@map.txt -- mine.py", "map.txt"),
        ("judge trees mine.py", "mine.py"),
        ("judge trees mine.py '--flags=-include map.txt'", "map.txt"),
        ("judge trees subs", "subs/ana/a.py"),
        ("judge trees subs", "subs/bo.zip"),
        *(
            ("judge trees mine.py --tests t", f"t/{test}")
            for test in ("1.in", "1.ans", "in/2.txt", "out/2.txt", "c.in.3", "c.out.3")
        ),
    ],
)
def test_output_that_is_an_input_is_rejected_before_anything_runs(
    gridproof, working_directory, command, input_path, path_kind
):
    output = input_path if path_kind == "its name" else "link"
    if path_kind == "a hard link":
        os.link(input_path, output)
    elif path_kind == "a symbolic link":
        if os.name == "nt":
            pytest.skip("a symbolic link needs special privileges")
        os.symlink(input_path, output)
    before = read_all_files(working_directory)
    name, *arguments = shlex.split(command)
    status, stdout, stderr = gridproof(name, "-o", output, *arguments)
    assert (status, stdout, read_all_files(working_directory)) == (2, b"", before)
    assert "would replace" in stderr
    assert Path(input_path).name in stderr


@pytest.mark.parametrize(
    "command",
    [
        "stress trees -o helper.py -- mine.py",
        "stress trees -o mine.py -- python -m mine",
        "judge trees subs -o subs/ana/a.h",
        "solve trees map.txt -o absent/../map.txt",
    ],
)
def test_output_that_is_an_indirect_input_is_rejected(gridproof, working_directory, command):
    before = read_all_files(working_directory)
    assert "would replace" in gridproof(*command.split())[2]
    assert read_all_files(working_directory) == before


@pytest.mark.skipif(os.name == "nt", reason="an executable needs an extension")
def test_output_that_is_a_program_on_the_path_is_rejected(gridproof, working_directory, monkeypatch):
    (working_directory / "tool").rename(working_directory / "subs" / "tool").chmod(0o755)
    monkeypatch.setenv("PATH", str(working_directory / "subs"))
    assert "would replace the program" in gridproof("stress", "trees", "-o", "subs/tool", "--", "tool")[2]


@pytest.mark.parametrize(
    ("table", "status", "expected_content"), [([], 2, TABLE), (["-"], 2, TABLE), (["t/1.in"], 0, "1\n1\n")]
)
def test_redirected_stdin_is_protected_only_if_it_is_read(working_directory, table, status, expected_content):
    command = [sys.executable, "-m", "engine", "solve", "trees", *table, "-o", "map.txt"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    with open("map.txt") as stream:
        if os.name == "nt" and status == 0:
            pytest.skip("an open file cannot be replaced")
        process = subprocess.run(command, stdin=stream, env=environment, capture_output=True)
    assert (process.returncode, (working_directory / "map.txt").read_text()) == (status, expected_content)


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("judge trees subs --tests t", "subs/scores.csv", 0),
        ("judge trees subs --tests t", "subs/scores.txt", 0),
        ("judge trees subs --tests t", "t/scores.csv", 0),
        ("judge trees subs --tests t", "t/scores.log", 0),
        ("stress trees -- mine.py .", "failing.txt", 1),
    ],
)
def test_previous_output_in_an_input_directory_is_overwritten(gridproof, working_directory, command, output, status):
    name, *arguments = command.split()
    (working_directory / output).write_text("earlier")
    assert gridproof(name, "-o", output, *arguments)[0] == status
    assert (working_directory / output).read_bytes() != b"earlier"
