"""Reporting of failures that occur before the window opens."""

import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QStandardPaths

from gui import start
from gui.common import startup_error


@pytest.fixture
def dialog_messages(monkeypatch, tmp_path):
    """Make startup fail, and record the messages of the native error dialog."""
    messages = []
    monkeypatch.setattr(startup_error, "_show_native_dialog", messages.append)
    monkeypatch.setattr(startup_error, "get_data_directory", lambda: tmp_path / "data")
    monkeypatch.setitem(sys.modules, "gui.app", None)  # importing it fails, as without one of Qt's libraries
    return messages


def test_startup_failure_without_stderr_is_shown_in_dialog_and_logged(dialog_messages, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    log_path = tmp_path / "data" / "gridproof.log"
    assert start.main([]) == 2
    (message,) = dialog_messages
    assert message.startswith("Gridproof cannot start, because a library that it needs is missing")
    assert str(log_path) in message
    assert "Traceback" in log_path.read_text("utf-8")


def test_startup_failure_is_shown_if_log_is_not_writable(dialog_messages, tmp_path):
    (tmp_path / "data").touch()
    assert start.main([]) == 2
    assert "cannot start" in dialog_messages[0]
    assert "gridproof.log" not in dialog_messages[0]


def test_self_test_failure_opens_no_dialog(dialog_messages, tmp_path, capsys):
    assert start.main(["--self-test", str(tmp_path)]) == 2
    assert not dialog_messages
    assert "cannot start" in capsys.readouterr().err
    assert (tmp_path / "gridproof.log").exists()


def test_startup_log_directory_matches_qt_data_directory(qapp):
    qt_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    assert startup_error.get_data_directory() == Path(qt_directory).with_name("Gridproof")
