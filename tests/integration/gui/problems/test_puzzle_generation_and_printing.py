"""Generating and printing Skyscrapers puzzles."""

import re
import threading

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtPrintSupport import QPrintPreviewDialog, QPrintPreviewWidget
from PySide6.QtWidgets import QRadioButton

from engine.domain.result import solve_table
from engine.problems.skyscrapers import HEIGHTS_QUESTION, SKYSCRAPERS
from engine.problems.skyscrapers.game import ENTRIES_SETTING
from engine.problems.skyscrapers.generator import generate_clue_grid
from engine.utils.progress import ignore_progress
from gui.problems.skyscrapers.new_puzzle import NewPuzzleDialog
from gui.problems.skyscrapers.printing import create_printouts
from tests.helpers.pdf import A4, LETTER, count_pdf_pages, get_text_commands
from tests.helpers.tables import get_cell_texts

CLUE_GRID = ". 3 2 1 .\n3 . . . 1\n2 . . . 2\n1 . . . 2\n. 1 2 2 .\n"


def open_dialog(user):
    user.press_keys("Ctrl+Shift+N")
    [dialog] = [child for child in user.window.findChildren(NewPuzzleDialog) if child.isVisible()]
    with user.qtbot.waitActive(dialog):
        dialog.activateWindow()
    return dialog


def generate_hard_6x6_puzzle(user):
    open_dialog(user)
    user.press_keys("Down", "Tab", "Down", "Tab")
    user.type_text("3")
    user.press_keys("Return")
    user.activate_window()


def get_printed_numbers(page):
    return sorted(int(command.text) for command in get_text_commands(page) if command.text.isdigit())


def test_keyboard_generates_a_seeded_puzzle_from_any_page(user):
    generate_hard_6x6_puzzle(user)
    assert user.cell_texts == get_cell_texts(generate_clue_grid((6, 6), "hard", 3))
    assert "Made as 6 × 6, hard, with seed 3." in user.notification_text
    assert not user.page.document.has_unsaved_changes


def test_seed_is_shown_only_while_the_puzzle_is_unedited(user):
    generate_hard_6x6_puzzle(user)
    user.click_cell(0, 1)
    user.enter_cells("5\n" if user.cell_texts[0][1] == "6" else "6\n")
    assert "seed" not in user.notification_text
    user.press_keys("Ctrl+Z")
    assert "with seed 3." in user.notification_text


def test_tab_cycles_within_the_enlarged_board(user):
    generate_hard_6x6_puzzle(user)
    panel = user.page.results.explanation_view.panel
    user.click_button("⤢")
    focused_widgets = set()
    for _ in range(12):
        user.press_keys("Tab")
        focused_widgets.add(user.window.focusWidget())
    assert {panel.solution_button, panel.board_view} <= focused_widgets
    assert user.page.table_view not in focused_widgets


def test_button_generates_another_puzzle_and_undo_restores_the_previous(user):
    generate_hard_6x6_puzzle(user)
    first = user.cell_texts
    user.click_button("New puzzle")
    seed = int(re.search(r"with seed (\d+)", user.notification_text)[1])
    assert user.cell_texts == get_cell_texts(generate_clue_grid((6, 6), "hard", seed))
    user.press_keys("Ctrl+Z")
    assert (user.cell_texts, "with seed 3." in user.notification_text) == (first, True)
    user.press_keys("Ctrl+Z")
    assert "seed" not in user.notification_text


def test_options_and_seed_persist_after_restart(start):
    user = start()
    generate_hard_6x6_puzzle(user)
    user.window.close()
    user = start()
    assert open_dialog(user).get_options() == (6, "hard")
    assert "with seed 3." in user.notification_text


def test_hard_option_is_disabled_for_small_sizes(user):
    dialog = open_dialog(user)
    dialog.hard_radio.click()
    user.press_keys("Alt+S", "Up", "Up")
    assert (dialog.get_options(), dialog.hard_radio.isEnabled()) == ((3, "easy"), False)


def test_escape_cancels_and_keeps_the_table(user, monkeypatch):
    user.paste_text(CLUE_GRID, 4)
    original_texts = user.cell_texts
    cancelled = threading.Event()

    def generate_after_cancel(*arguments):
        cancelled.wait(30)
        return generate_clue_grid(*arguments)

    monkeypatch.setattr("gui.problems.skyscrapers.new_puzzle.generate_clue_grid", generate_after_cancel)
    user.page.puzzle_source.create_buttons()[0].click()
    assert user.page.jobs.get_current_job().label == "Making a puzzle"
    user.press_keys("Esc")
    cancelled.set()
    user.page.jobs.import_queue.wait_for_jobs()
    assert user.cell_texts == original_texts


@pytest.mark.parametrize("page_size", [A4, LETTER, A4.transposed()])
@pytest.mark.parametrize("size", [2, 4, 9])
def test_solution_is_printed_on_a_separate_page(size, page_size):
    result = solve_table(SKYSCRAPERS, generate_clue_grid((size, size), "easy", 1), HEIGHTS_QUESTION, ignore_progress)
    puzzle = result.solution.puzzle
    [alone], [first, second] = (lay_out(page_size, ignore_progress) for lay_out in create_printouts(result).values())
    assert get_printed_numbers(alone) == get_printed_numbers(first) == sorted(puzzle.givens.values())
    clues = [value for position, value in puzzle.givens.items() if puzzle.get_side(position)]
    assert get_printed_numbers(second) == sorted([*clues, *size * [*range(1, size + 1)]])
    for command in get_text_commands(first + second):
        rect = QRectF(
            command.x, command.y, command.print_font.measure_width(command.text), command.print_font.line_height
        )
        assert QRectF(-1, -1, page_size.width() + 2, page_size.height() + 2).contains(rect)


@pytest.mark.parametrize(
    ("clue_grid", "page_counts"), [(". . . .\n" * 4, [1, 3]), (". 2 2 .\n" + ". . . .\n" * 3, [1])]
)
def test_only_solutions_that_exist_are_offered(user, clue_grid, page_counts):
    user.paste_text(clue_grid, 4)
    assert [
        len(lay_out(A4, ignore_progress)) for lay_out in create_printouts(user.page.document.current_result).values()
    ] == page_counts


def test_the_preview_starts_without_the_solution_every_time(user):
    user.paste_text(CLUE_GRID, 4)
    for _ in range(2):
        user.press_keys("Ctrl+P")
        [dialog] = [child for child in user.window.findChildren(QPrintPreviewDialog) if child.isVisible()]
        preview = dialog.findChild(QPrintPreviewWidget)
        (alone, solved, _) = dialog.findChildren(QRadioButton)
        assert (alone.isChecked(), preview.pageCount()) == (True, 1)
        solved.click()
        assert preview.pageCount() == 2
        dialog.close()
        user.activate_window()


def test_new_puzzle_is_immediately_playable_and_prints_without_entries(user):
    generate_hard_6x6_puzzle(user)
    user.enter_cells("5")
    result = user.page.document.current_result
    assert result.table.settings[ENTRIES_SETTING.key]
    assert user.cell_texts == get_cell_texts(generate_clue_grid((6, 6), "hard", 3))
    [page] = create_printouts(result)["Puzzle alone"](A4, ignore_progress)
    assert get_printed_numbers(page) == [1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4]
    assert any("with seed 3." in command.text for command in get_text_commands(page))


def test_pdf_contains_the_selected_printout(user, save_as, dialog_questions):
    user.paste_text(CLUE_GRID, 4)
    dialog_questions.answers = ["Puzzle alone", "Puzzle, then its solution", "Report with the answer"]
    alone, solved, report = (save_as("Ctrl+E", f"{name}.pdf").read_bytes() for name in "abc")
    assert (count_pdf_pages(alone), count_pdf_pages(solved)) == (1, 2)
    assert [b"/Subtype /Image" in pdf for pdf in (alone, report)] == [False, True]
    assert not save_as("Ctrl+E", "cancelled.pdf").exists()
