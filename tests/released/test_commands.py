"""Test the behavior that scripts may rely on. A released version wrote `data/released`, which must never change."""

import hashlib
import json

import pytest

import engine
from tests.helpers import programs
from tests.helpers.tables import DATA_DIRECTORY
from tests.released.additions import remove_new_keys

COMMANDS = json.loads((DATA_DIRECTORY / "released" / "commands.json").read_bytes())
GENERATED_DIGESTS = json.loads((DATA_DIRECTORY / "released" / "generated.json").read_bytes())


@pytest.mark.parametrize("released", COMMANDS, ids=[case["command"] for case in COMMANDS])
def test_command_prints_the_released_output(gridproof, released):
    status, output = gridproof(released["command"])
    assert status == released["status"]
    if "json" in released:
        actual = json.loads(output)
        assert remove_new_keys(actual, released["json"]) == released["json"]
        assert all(isinstance(text, str) for text in actual["notes"])
    else:
        assert output.decode() == released["output"]


@pytest.mark.parametrize("arguments", ["scores-course-export.csv --header 1", "scores-report.csv --labels none"])
def test_one_import_option_leaves_the_rest_of_the_layout_to_inference(gridproof, arguments):
    assert gridproof(f"solve weights typed/{arguments}") == (0, b"606775980 103266658 234881025\n")


@pytest.mark.parametrize("command", GENERATED_DIGESTS)
def test_seed_generates_the_released_table(gridproof, command):
    assert hashlib.sha256(gridproof(command)[1]).hexdigest()[:16] == GENERATED_DIGESTS[command]


@pytest.mark.parametrize(
    ("name", "expected_prefix"), [("r.xlsx", b"PK"), ("r.html", b"<!DOCTYPE"), ("r.out", b"2\n2\n2\n")]
)
def test_output_extension_selects_the_format(gridproof, tmp_path, name, expected_prefix):
    assert gridproof("solve council samples/council-sample.txt -o", tmp_path / name) == (0, b"")
    assert (tmp_path / name).read_bytes().startswith(expected_prefix)


@pytest.mark.parametrize(("output", "status"), [("2 2 2", 0), ("2 2 1", 1)])
def test_check_exit_status_reports_the_verdict(gridproof, tmp_path, output, status):
    (tmp_path / "out").write_text(output)
    assert gridproof("check council samples/council-sample.txt", tmp_path / "out")[0] == status


def test_stress_reports_the_verdict_and_saves_the_failing_input(gridproof, tmp_path):
    options = "--cases 1 --seed 2 --time-limit 60"
    assert gridproof(f"stress trees {options} --", *programs.build_python_command(programs.TREES_SOURCE))[0] == 0
    failing_input = tmp_path / "failing"
    empty_program = programs.build_python_command("")
    assert gridproof(f"stress weights {options} --judge-form -o", failing_input, "--", *empty_program)[0] == 1
    assert gridproof("solve weights", failing_input)[0] == 0


def test_python_api_accepts_the_released_calls():
    assert {"InputError", "__version__", "solve"} <= set(engine.__all__)
    assert engine.solve(problem="trees", table="2 1\n3\n4\n", votes_needed=None, out_of=())["north"] == [2]
    assert engine.solve("council", b"3 1\n1\n1\n1\n", votes_needed=0)["votes_needed"] == 0
    assert engine.solve("weights", "3 2\n8 70\n6 90\n9 65\n", out_of=[10, "100"])["answers"][1]["fraction"] == "2/3"
    for problem, settings in (("towers", {}), ("trees", {"votes_needed": 1}), ("trees", {"out_of": [1]})):
        with pytest.raises(engine.InputError):
            engine.solve(problem, "1\n1\n", **settings)
