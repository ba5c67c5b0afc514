"""The exit status descriptions and the environment of a subprocess."""

import os
import sys
from pathlib import Path

import pytest

from engine.judge.process import describe_exit_status
from engine.utils.runtime import get_user_environment


@pytest.mark.parametrize("status", [0xC00000FD, 0xC00000FD - 2**32])
def test_windows_exception_codes_are_described(status):
    assert describe_exit_status(status) == "was ended by a stack overflow (0xC00000FD)"


def test_user_environment_excludes_the_bundles_variables(monkeypatch):
    bundle = str(Path("/opt/bundle"))
    monkeypatch.setattr(sys, "_MEIPASS", bundle, raising=False)
    for name, value in {
        "LD_LIBRARY_PATH": f"{bundle}{os.pathsep}mine",
        "QT_PLUGIN_PATH": bundle,
        "_PYI_X": "1",
    }.items():
        monkeypatch.setenv(name, value)
    environment = get_user_environment()
    assert environment["LD_LIBRARY_PATH"] == "mine"
    assert not {"QT_PLUGIN_PATH", "_PYI_X"} & set(environment)
