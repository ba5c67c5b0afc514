"""Compare the JSON and CSV of each question and of the judge with a release, except for note wording and timings."""

import csv
import io
import json

import pytest

from tests.helpers.tables import DATA_DIRECTORY
from tests.released.additions import remove_new_columns, remove_new_keys

RESULTS = json.loads((DATA_DIRECTORY / "released" / "results.json").read_bytes())
parametrize_commands = pytest.mark.parametrize("released", RESULTS, ids=[case["command"] for case in RESULTS])


def build_command(released):
    """Append the option that CHANGELOG.md gives as the upgrade step, if the command has one."""
    return f"{released['command']} {released.get('upgrade', '')}".strip()


@parametrize_commands
def test_json_has_the_released_keys_and_values(gridproof, released):
    status, output = gridproof(build_command(released), "--format", "json")
    actual = json.loads(output)
    assert (status, remove_new_keys(actual, released["json"])) == (0, released["json"])
    assert all(isinstance(text, str) for text in actual["notes"])
    assert all(program["seconds"] >= 0 and program["megabytes"] >= 0 for program in actual.get("programs", []))


@parametrize_commands
def test_csv_has_the_released_columns_and_the_same_first_column(gridproof, released):
    status, output = gridproof(build_command(released), "--format", "csv")
    actual = list(csv.reader(io.StringIO(output.decode("utf-8-sig"))))
    assert (status, remove_new_columns(actual, released["csv"])) == (0, released["csv"])
    assert actual[0][0] == released["csv"][0][0]
    if released["command"].startswith("judge"):
        assert {"Seconds", "MB"} <= set(actual[0])
