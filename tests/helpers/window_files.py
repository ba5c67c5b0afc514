"""Helpers for window tests that open, edit and save files."""

import errno

from PySide6.QtCore import QLockFile

import engine
from engine.table.edits import SettingsEdit


def get_window_title(user):
    """Return the window title as displayed, with "*" if the document is modified."""
    return user.window.windowTitle().replace("[*]", "*" * user.window.isWindowModified())


def write_and_open_file(user, path, content):
    """Write `content` to `path`, open it on the current page and return `path`."""
    path.write_bytes(content)
    user.page.importer.open_file(str(path))
    user.wait_for_jobs()
    return path


def set_top(user, text):
    """Set the "top" setting of the current document to `text`."""
    user.page.document.apply_edit("Top", SettingsEdit({"top": text}))


def read_top_setting(path):
    """Return the "top" setting stored in the document at `path`."""
    return engine.solve("ranking", path.read_bytes())["top"]


def simulate_full_disk(monkeypatch):
    """Make atomic writes and autosave locks fail as on a full disk. Return the fake lock class."""

    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "")

    class FailingLockFile(QLockFile):
        def tryLock(self, _):
            return False

        def error(self):
            return QLockFile.LockError.UnknownError

    monkeypatch.setattr("engine.utils.files._replace_file", raise_disk_full)
    monkeypatch.setattr("gui.autosave.storage.QLockFile", FailingLockFile)
    return FailingLockFile
