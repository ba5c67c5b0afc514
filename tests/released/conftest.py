import shlex
import sys

import pytest

from engine.__main__ import main
from tests.helpers.tables import DATA_DIRECTORY


@pytest.fixture
def gridproof(monkeypatch, capfdbinary):
    """Return a function that runs a command line in DATA_DIRECTORY and returns (exit status, stdout)."""

    def run_command(command, *extra_arguments):
        monkeypatch.setattr(sys, "argv", ["gridproof", *shlex.split(command), *map(str, extra_arguments)])
        return main(), capfdbinary.readouterr().out

    monkeypatch.chdir(DATA_DIRECTORY)
    return run_command
