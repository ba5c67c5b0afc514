"""Behavior that differs between Windows, macOS and Linux."""

import os
import sys

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QFileOpenEvent

from gui.app import FileOpenEventFilter
from gui.common.dialogs import ensure_extension
from gui.window import help


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [
        ("r.pdf.csv", "r.pdf"),
        ("r.pdf", "r.pdf"),
        ("r.CSV", "r.CSV"),
        ("12.10", "12.10.csv"),
        ("12.10.csv", "12.10.csv"),
    ],
)
def test_typed_extension_overrides_filter_extension(file_name, expected):
    assert ensure_extension(file_name, "csv") == expected


def test_file_open_event_opens_file(user, qapp, tmp_path):
    (tmp_path / "class.csv").write_text("Name,Maths,Art\nAna,7,3\nBo,5,9\n")
    FileOpenEventFilter(qapp, user.window)
    qapp.sendEvent(qapp, QFileOpenEvent(str(tmp_path / "class.csv")))
    user.wait_for_jobs()
    assert user.cell_texts == [["7", "3"], ["5", "9"]]


def test_external_program_does_not_inherit_bundle_library_path(monkeypatch):
    library_paths = []
    monkeypatch.setattr(sys, "_MEIPASS", os.getcwd(), raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", os.getcwd())
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: library_paths.append(os.environ.get("LD_LIBRARY_PATH")))
    help.open_external_url(QUrl.fromLocalFile("."))
    assert (library_paths, os.environ["LD_LIBRARY_PATH"]) == ([None], os.getcwd())
