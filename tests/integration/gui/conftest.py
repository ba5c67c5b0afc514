"""Fixtures that start the main window and mock its dialogs."""

import logging

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from gui.app import configure_application
from tests.helpers.user import WindowDriver


@pytest.fixture(scope="session", autouse=True)
def application(qapp):
    configure_application(qapp)


@pytest.fixture
def start(qtbot, tmp_path, caplog, monkeypatch):
    """Return a function that opens a window on a shared data directory. Fail the test if an error is logged."""
    monkeypatch.setattr(QMessageBox, "exec", lambda box: pytest.fail(f"Unexpected message box: {box.text()}"))
    drivers = []

    def start_window(skip_start_screen=True):
        drivers.append(WindowDriver(qtbot, tmp_path / "data", skip_start_screen))
        return drivers[-1]

    yield start_window
    QGuiApplication.clipboard().clear()
    for user in drivers:
        user.window.close()
        user.window.deleteLater()
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
def user(start):
    """Return the driver of a window that shows the first problem's page."""
    return start()


@pytest.fixture
def save_as(user, tmp_path, monkeypatch):
    """Return a function that presses `shortcut`, answers the file dialog with `name` and returns the path."""

    def save_file(shortcut, name):
        monkeypatch.setattr("gui.common.dialogs.ask_save_path", lambda *_: str(tmp_path / name))
        user.press_keys(shortcut)
        return tmp_path / name

    return save_file


@pytest.fixture
def dialog_questions(monkeypatch):
    """Record the questions of choice dialogs. Answer each with the next label in `.answers`, or else cancel it."""

    class QuestionLog(list):
        answers = ()

    def ask_choice(_, question, choices, cancel_label=""):
        questions.append(question)
        answer, *questions.answers = questions.answers or [None]
        return answer and choices.index(answer)

    questions = QuestionLog()
    monkeypatch.setattr("gui.common.dialogs.ask_choice", ask_choice)
    return questions
