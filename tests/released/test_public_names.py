"""Pin the public names. They are written out here, so that renaming a field or an enum member cannot change them."""

import re
import sys

import pytest

import engine
from engine.__main__ import main

IMPORT_KEYWORDS = [
    "carry",
    "columns",
    "decimal",
    "delimiter",
    "encoding",
    "grades",
    "header",
    "labels",
    "long",
    "maxima",
    "missing",
    "no",
    "points",
    "rows",
    "sheet",
    "sides",
    "transpose",
    "yes",
]
SETTING_KEYWORDS = [
    "categories",
    "drop_lowest",
    "group",
    "heights",
    "lower_is_better",
    "order",
    "out_of",
    "pinned",
    "scale",
    "top",
    "votes_needed",
    "weights",
]
RUNG_CHOICES = ["question", "observation", "method", "cpp", "python"]
TREES_TABLE = "2 1\n3\n4\n"


def test_engine_exports_the_released_names():
    assert engine.__all__ == ["InputError", "__version__", "solve"]
    assert [name for name in engine.__all__ if not hasattr(engine, name)] == []


@pytest.mark.parametrize("keyword", [*IMPORT_KEYWORDS, *SETTING_KEYWORDS])
def test_solve_accepts_each_released_keyword(keyword):
    """None selects the default, so every keyword can be passed with any problem."""
    assert engine.solve(problem="trees", table=TREES_TABLE, **{keyword: None})["north"] == [2]


def test_solve_rejects_an_unknown_keyword_even_if_its_value_is_none():
    with pytest.raises(TypeError, match="metadata_columns"):
        engine.solve("trees", TREES_TABLE, metadata_columns=None)


def test_rung_has_exactly_the_released_choices(monkeypatch, capfd):
    monkeypatch.setattr(sys, "argv", ["gridproof", "hints", "--help"])
    monkeypatch.setenv("PYTHON_COLORS", "0")
    with pytest.raises(SystemExit):
        main()
    assert re.search(r"--rung \{(.*?)\}", capfd.readouterr().out)[1].split(",") == RUNG_CHOICES


@pytest.mark.parametrize("choice", RUNG_CHOICES)
def test_each_rung_choice_prints_a_hint(gridproof, choice):
    status, output = gridproof("hints trees --subtask 1 --rung", choice)
    assert status == 0
    assert output.strip()
