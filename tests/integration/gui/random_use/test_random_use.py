"""Monkey test of the whole application. GRIDPROOF_STEPS and GRIDPROOF_SEEDS (such as 1,2,3) lengthen the run."""

import logging
import os
import time
from random import Random

import pytest
from PySide6.QtCore import QEventLoop, QThread, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from engine.domain.result import solve_table
from gui.common.jobs import JobQueue
from gui.common.theme import THEME
from gui.window.main_window import MainWindow
from tests.integration.gui.random_use.fake_desktop import FakeDesktop
from tests.integration.gui.random_use.monkey import MonkeyTester

STEP_COUNT = int(os.environ.get("GRIDPROOF_STEPS", "300"))
SEEDS = [int(seed) for seed in os.environ.get("GRIDPROOF_SEEDS", "1").split(",")]
IDLE_TIMEOUT_SECONDS = 2  # after this, the next step runs even if jobs are still busy


def is_busy(window):
    return any(queue.is_busy for queue in window.runner.findChildren(JobQueue))


class MonkeySession:
    """Runs the steps from a timer, so that they continue inside the nested event loop of a dialog."""

    def __init__(self, data_directory, rng, get_errors):
        self.data_directory = data_directory
        self.rng = rng
        self.get_errors = get_errors
        self.monkey = MonkeyTester(rng)
        self.loop = QEventLoop()
        self.windows = []
        self.verified_results = []
        self.error = None
        self.step_count = self.idle_deadline = 0
        self.active_loop_levels = []  # nesting levels of the event loops in which a step is running
        self._preexisting_widgets = set(QApplication.topLevelWidgets())

    def _get_open_windows(self):
        visible_windows = [
            widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow) and widget.isVisible()
        ]
        self.windows += [
            widget
            for widget in visible_windows
            if widget not in self.windows and widget not in self._preexisting_widgets
        ]
        return [widget for widget in self.windows if widget.isVisible()]

    def run_next_step(self):
        if self.error or self.step_count >= STEP_COUNT:
            self._close_dialogs_and_quit()
            return
        QTimer.singleShot(2, self.run_next_step)
        level = QThread.currentThread().loopLevel()
        if level in self.active_loop_levels:
            return  # the previous step is still processing events at this level
        self.active_loop_levels.append(level)
        try:
            self._perform_step()
        except Exception as error:
            self.error = error
        self.active_loop_levels.pop()

    def _perform_step(self):
        assert not self.get_errors()
        windows = self._get_open_windows()
        if not windows:  # after Quit, restart from the autosaved state
            self.windows.append(MainWindow(self.data_directory))
            self.windows[-1].show()
            return
        if any(map(is_busy, windows)) and time.monotonic() < self.idle_deadline:
            return
        for window in windows:
            for page in window.pages.pages_by_key.values():
                self._assert_result_is_current(page, is_idle=not is_busy(window))
        self.step_count += 1
        self.idle_deadline = time.monotonic() + IDLE_TIMEOUT_SECONDS * (self.rng.random() < 0.8)
        if len(windows) > 1 and len(self.active_loop_levels) == 1 and self.rng.random() < 0.05:
            windows[0].close()
        else:
            self.monkey.perform_random_action(windows[-1])

    def _assert_result_is_current(self, page, is_idle):
        """Assert that `page` shows no stale result. While jobs are running, the previous result may stay visible."""
        document = page.document
        card = page.results.card
        explanation_view = page.results.explanation_view
        result = document.current_result
        assert result or page.table_view.explanation is None
        if not is_idle:
            return
        if result is None:
            assert not (card.isVisibleTo(page) and card.isEnabled())
            assert not (explanation_view.isVisibleTo(page) and explanation_view.isEnabled())
            assert document.table.is_empty or page.results.notifications.get_text()
            return
        assert (result.question, card.answers_view.solution, explanation_view.result) == (
            document.question,
            result.solution,
            result,
        )
        assert explanation_view.explanation  # a new result resets it, so it must have been rebuilt
        if (
            result not in self.verified_results[-8:]
            and document.table.cells.size < 500
            and document.solve_seconds < 0.1
        ):
            self.verified_results.append(result)
            assert (
                card.headline_label.text()
                == solve_table(page.problem, document.table, document.question).explainer.headline
            )

    def _close_dialogs_and_quit(self):
        if active_widget := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            QTimer.singleShot(2, self.run_next_step)
            if isinstance(active_widget, QDialog):
                active_widget.reject()
            else:
                active_widget.close()
        else:
            self.loop.quit()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_raises_nothing_and_shows_no_stale_result(seed, qtbot, tmp_path, monkeypatch, caplog):
    def get_errors():
        return [*exceptions, *(record for record in caplog.records if record.levelno >= logging.ERROR)]

    rng = Random(seed)
    desktop = FakeDesktop(tmp_path / "files", rng, monkeypatch)
    session = MonkeySession(tmp_path / "data", rng, get_errors)
    with qtbot.captureExceptions() as exceptions:
        QTimer.singleShot(0, session.run_next_step)
        session.loop.exec()
        monkeypatch.setattr("gui.common.dialogs.ask_choice", lambda *_: 0)
        QApplication.clipboard().clear()
        for window in session.windows:
            window.close()
            window.deleteLater()
    desktop.remove_url_handlers()
    THEME.set_scheme("system")
    THEME.set_zoom(1.0)
    print(f"Step {session.step_count}, after:", *session.monkey.log[-25:], sep="\n")
    if exceptions:
        raise exceptions[0][1]
    if session.error:
        raise session.error
    assert not get_errors()
    assert session.verified_results
