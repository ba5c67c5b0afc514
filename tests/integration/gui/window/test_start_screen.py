"""The start screen, and routing of a table to its problem's page."""

import pytest

COUNCIL = "3 3\n1 0 1\n0 1 1\n1 1 0\n"
WEIGHTS = "3 2\n1 2\n2 1\n1 1\n"
TREES = "3\n6 1 8\n7 5 3\n2 9 4\n"
GRADEBOOK = "Name\tMaths\tArt\nAna\t9\t1\nBo\t8\t4\n"
CLUE_GRID = ". 2 1 .\n2 . . 1\n1 . . 2\n. 1 2 .\n"


@pytest.fixture
def new_user(start):
    return start(skip_start_screen=False)


@pytest.fixture
def choice_lists(monkeypatch):
    """Record the choices of each dialog, and select the first."""
    recorded_choices = []
    monkeypatch.setattr(
        "gui.common.dialogs.ask_choice", lambda _, question, answers: recorded_choices.append(answers) or 0
    )
    return recorded_choices


def test_start_screen_is_shown_only_without_autosaved_tables(start):
    first = start(skip_start_screen=False)
    assert first.window.pages.is_on_start_screen
    first.press_keys("Ctrl+3")
    first.window.close()
    second = start(skip_start_screen=False)
    assert second.window.pages.is_on_start_screen
    second.paste_text(TREES)
    second.window.close()
    third = start(skip_start_screen=False)
    assert (third.window.pages.is_on_start_screen, third.copy_answer()) == (False, "2 3 1\n2\n1\n2\n")


@pytest.mark.parametrize("page", [None, 1, 2, 3, 4])
@pytest.mark.parametrize(("text", "key"), [(COUNCIL, "council"), (TREES, "trees"), (CLUE_GRID, "skyscrapers")])
def test_paste_on_empty_page_is_routed_to_detected_page(new_user, choice_lists, page, text, key):
    new_user.press_keys(*([f"Ctrl+{page}"] if page else []))
    is_routed = page is None or new_user.page.problem.key != key
    new_user.paste_text(text)
    assert (new_user.page.problem.key, bool(new_user.page.document.current_result), choice_lists) == (key, True, [])
    assert (f"under {new_user.page.problem.title}" in new_user.notification_text) == is_routed


@pytest.mark.parametrize("page", [None, 1])
def test_matching_problems_are_listed_first(new_user, choice_lists, page):
    new_user.paste_text(WEIGHTS, page)
    assert choice_lists == [
        ["Scores: Subject weights", "Heights: Visible trees", "Votes: Council", "Clues: Skyscrapers"]
    ]
    assert new_user.copy_answer() == "499122177 499122177\n"


def test_routed_table_can_be_moved_to_another_page(new_user, choice_lists):
    new_user.paste_text(COUNCIL, 2)
    new_user.click_button("Move")
    assert (new_user.page.problem.key, len(new_user.cell_texts)) == ("weights", 3)
    new_user.press_keys("Ctrl+1")
    assert new_user.cell_texts == []


def test_non_empty_page_only_suggests_detected_page(user):
    user.paste_text(COUNCIL)
    user.paste_text(TREES)
    assert (user.page.problem.key, "These look like heights, not votes" in user.notification_text) == ("council", True)
    user.click_button("Open it under Visible trees")
    assert user.copy_answer() == "2 3 1\n2\n1\n2\n"


def test_file_and_example_open_on_their_pages(new_user, tmp_path, monkeypatch):
    (tmp_path / "7a.tsv").write_text(GRADEBOOK)
    monkeypatch.setattr("gui.common.dialogs.ask_open_path", lambda *_: str(tmp_path / "7a.tsv"))
    new_user.press_keys("Ctrl+O")
    assert (new_user.page.problem.key, new_user.page.document.table.source_name) == ("weights", "7a.tsv")
    new_user.window.pages.setCurrentIndex(0)
    new_user.click_button("See an example")
    assert (new_user.page.problem.key, bool(new_user.page.document.current_result)) == ("council", True)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("", "no text on the clipboard"), ("4 3\n1 0 1\n0 1 1\n", "4 rows"), ("Dear Ana, thank you.", "finds no table")],
)
def test_invalid_input_is_reported_on_start_screen(new_user, text, expected_message):
    new_user.paste_text(text)
    assert (
        new_user.window.pages.is_on_start_screen,
        expected_message in new_user.window.pages.start_screen.messages.get_text(),
    ) == (True, True)


def test_shortcuts_on_start_screen_do_not_edit_hidden_page(user):
    user.paste_text(COUNCIL)
    user.window.pages.setCurrentIndex(0)
    user.press_keys("Ctrl+N", "Ctrl+Z", "Ctrl+X", "Del")
    user.press_keys("Ctrl+1")
    assert user.copy_answer() == "2\n2\n2\n"
