"""Generate the manual's screenshots in `docs/pictures/`. The judge's screenshot needs a C++ compiler."""

import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.25"}

from PySide6.QtWidgets import QApplication, QWidget

import resources
from engine.problems import get_questions
from gui.app import create_application
from gui.common.jobs import JobQueue
from gui.problems.skyscrapers.panel import SkyscrapersPanel
from gui.results.explanation_view import WALKTHROUGH_TAB_INDEX
from gui.window.main_window import MainWindow
from gui.window.problem_page import ProblemPage

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "docs" / "pictures"
WINDOW_SIZE = (1280, 640)
GRADING_DIALOG_SIZE = (940, 500)
PAINT_COUNT = 3  # The layout of the axes converges over repeated paints.
WALKTHROUGH_STEP_COUNT = 4
HINT_CLICKS_PER_CELL = 3
FILLED_CELL_COUNT = 6
SUBMISSION_SOURCES = {"all-pairs.cpp": "subtask2.cpp", "subsets.py": "subtask5.py", "two-passes.cpp": "subtask7.cpp"}


def wait_for_jobs(window: QWidget) -> None:
    """Process events until every job queue of `window` is idle."""
    QApplication.processEvents()
    while any(queue.is_busy for queue in window.findChildren(JobQueue)):
        QApplication.processEvents()


def save_screenshot(name: str, window: QWidget) -> None:
    """Save an image of `window` as `name`.png in OUTPUT_DIRECTORY."""
    for _ in range(PAINT_COUNT):
        wait_for_jobs(window)
        pixmap = window.grab()
    pixmap.save(str(OUTPUT_DIRECTORY / f"{name}.png"))


def load_example(window: MainWindow, question_key: str) -> ProblemPage:
    """Load the example of the problem that has `question_key`, select that question, and return the page."""
    problem, question = get_questions()[question_key]
    page = window.pages.switch_to_page(problem.key)
    page.load_example()
    wait_for_jobs(window)
    page.document.set_question(question)
    wait_for_jobs(window)
    return page


def save_walkthrough_screenshot(window: MainWindow) -> None:
    """Capture the Council walkthrough at the step that shows the bit masks."""
    explanation_view = load_example(window, "council").results.explanation_view
    explanation_view.view_tabs.setCurrentIndex(WALKTHROUGH_TAB_INDEX)
    wait_for_jobs(window)
    for _ in range(WALKTHROUGH_STEP_COUNT):
        explanation_view.walkthrough_view.next_button.click()
    save_screenshot("steps", window)


def save_puzzle_screenshot(window: MainWindow) -> None:
    """Capture a puzzle with FILLED_CELL_COUNT cells filled and the next hint at its explanation stage."""
    panel = load_example(window, "skyscrapers").results.explanation_view.panel
    assert isinstance(panel, SkyscrapersPanel)
    for _ in range(HINT_CLICKS_PER_CELL * (FILLED_CELL_COUNT + 1) - 1):
        panel.hint_button.click()
        wait_for_jobs(window)
    save_screenshot("puzzle", window)


def save_grading_screenshot(window: MainWindow) -> None:
    """Capture the grading dialog after it has graded SUBMISSION_SOURCES."""
    submissions_directory = Path("submissions")
    submissions_directory.mkdir()
    for name, source_name in SUBMISSION_SOURCES.items():
        shutil.copy(resources.CONTESTS_DIRECTORY / "council" / "hints" / source_name, submissions_directory / name)
    dialog = load_example(window, "council").practice.program_dialogs.grading_dialog
    dialog.resize(*GRADING_DIALOG_SIZE)
    dialog.show()
    dialog.programs_edit.setText(str(submissions_directory))
    dialog.start_run()
    wait_for_jobs(window)
    save_screenshot("judge", dialog)


def main() -> None:
    """Generate all screenshots, with a temporary data directory."""
    create_application()
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        window = MainWindow(Path(directory) / "data")
        window.resize(*WINDOW_SIZE)
        window.show()
        for name, question_key in (("gradebook", "ranking"), ("roll-call", "ordinances"), ("answer", "trees")):
            load_example(window, question_key)
            save_screenshot(name, window)
        save_walkthrough_screenshot(window)
        save_puzzle_screenshot(window)
        save_grading_screenshot(window)
        window.close()


if __name__ == "__main__":
    main()
