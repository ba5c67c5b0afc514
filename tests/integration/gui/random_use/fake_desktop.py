"""Test doubles for everything outside the window: file dialogs, subprocesses and URL handlers."""

import shutil
import subprocess
import sys

from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from gui.problems import PAGE_SPECS

URL_SCHEMES = "file", "http", "https", "mailto"
FILE_EXTENSIONS = "csv", "xlsx", "txt", "html", "pdf", "json", "png", "svg", "zip", "odd"
SAMPLE_TEXTS = [
    "Name,Maths,Art,Music\nZoë,70,80,50\n<b>Bo,90,60,55\nCy & Di,40,45,95",
    "Name\tA\tB\tTotal\nAna\t1\t2\t3\nBo\t4\t\t4\nCy\t7,5\tB+\t9",
    "Member,One,Two\nAna,yes,no\nBo,absent,yes\nCy,yes,yes",
    "3 3\n1 0 0\n1 1 0\n1 1 1",
    "1\t2\n3\t4",
    "5\n6\n7",
    "1\t0\t1",
    "7",
    "nothing of use",
    "",
]


class FakeDesktop(QObject):
    """Fills `directory` with sample files, answers file dialogs at random and intercepts commands and URLs."""

    def __init__(self, directory, rng, monkeypatch):
        super().__init__()
        self.directory = directory
        self.rng = rng
        directory.mkdir()
        monkeypatch.chdir(directory)
        for page_spec in PAGE_SPECS.values():
            shutil.copy(page_spec.example_path, directory)
        for index, text in enumerate(SAMPLE_TEXTS):
            (directory / f"text-{index}.csv").write_text(text, "utf-8")
        (directory / "program.py").touch()
        monkeypatch.setattr(QFileDialog, "exec", lambda _: rng.random() < 0.9)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda dialog: [str(self._choose_path(dialog))])
        monkeypatch.setattr(subprocess, "Popen", _StubPopen)
        for scheme in URL_SCHEMES:
            QDesktopServices.setUrlHandler(scheme, self, "ignore_url")

    def _choose_path(self, dialog):
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            return self.directory
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
            return self.rng.choice(sorted(self.directory.iterdir()))
        extension = self.rng.choice([dialog.defaultSuffix(), self.rng.choice(FILE_EXTENSIONS)])
        return self.directory / self.rng.choice(["", "", "", "missing"]) / f"saved.{extension}"

    @Slot(QUrl)
    def ignore_url(self, url):
        pass

    def remove_url_handlers(self):
        for scheme in URL_SCHEMES:
            QDesktopServices.unsetUrlHandler(scheme)


class _StubPopen(subprocess.Popen):
    """Runs a trivial Python program instead of the requested command."""

    def __init__(self, command, **options):
        super().__init__([sys.executable, "-S", "-c", "print(1)"], **options)
