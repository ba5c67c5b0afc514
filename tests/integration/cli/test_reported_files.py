"""Test files of the kinds that were reported as misread, through the command line and its `try:` suggestions."""

import re
import shlex
import tomllib

import pytest

from tests.helpers.tables import DATA_DIRECTORY

CASES = tomllib.loads((DATA_DIRECTORY / "reported" / "outputs.toml").read_text("utf-8"))


def iter_outputs(gridproof, arguments, max_depth):
    """Yield the command's output (stderr if it fails), then the outputs of its suggestions down to `max_depth`."""
    status, stdout, stderr = gridproof(*arguments)
    yield stdout.decode() if status == 0 else stderr
    if max_depth == 0:
        return
    for suggestion in re.findall(r"^try: (.+)$", stderr, re.MULTILINE)[:3]:
        yield from iter_outputs(gridproof, [*arguments, *shlex.split(suggestion, comments=True)], max_depth - 1)


@pytest.mark.parametrize("name", CASES)
def test_output_is_correct_directly_or_after_suggestions(gridproof, name):
    case = CASES[name]
    arguments = ["solve", case["problem"], str(DATA_DIRECTORY / "reported" / name), *case.get("args", [])]
    assert case["output"] in iter_outputs(gridproof, arguments, max_depth=2 * case.get("ambiguous", 0))


def test_import_summary_is_printed_except_for_contest_text(gridproof):
    _, _, stderr = gridproof("solve", "weights", text="Name,Maths,Art\nAda Quill,1,5\nBo,2,2\n")
    assert stderr == "note: Read 2 students (Ada Quill, …) and 2 subjects: Maths, Art.\n"
    assert gridproof("solve", "weights", text="2 2\n1 5\n2 2\n")[2] == ""


def test_only_suggestions_that_succeed_are_printed(gridproof):
    status, _, stderr = gridproof("solve", "weights", text="Name,Maths,Art\nAna,,5\nBo,2,\n")
    assert status == 2
    assert re.findall(r"^try: (.+?) +#", stderr, re.MULTILINE) == ["--missing zero", "--missing own"]
