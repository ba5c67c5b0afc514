"""Transfer of settings to a newer export that replaces the table."""

import pytest

from engine.table.edits import SettingsEdit
from gui.window.settings_transfer import TRANSFER_LABEL

OLD_EXPORT = "Name,Quiz,Lab,Run\nAda,8,15,61\nBen,6,19,55\nCy,9,12,70\n"
NEW_EXPORT = "Name,Essay,Run,Quiz\nAda,31,60,8\nBen,44,52,7\nCy,38,71,9\nDee,27,66,4\n"
TABLE_SETTINGS = {"top": "1", "rows_are": "bid", "columns_are": "criterion", "title": "Roof"}
SETTINGS = {"weights": ("50", "30", "20"), "lower_is_better": ("", "", "yes"), **TABLE_SETTINGS}
TRANSFERRED_SETTINGS = {"weights": ("", "20", "50"), "lower_is_better": ("", "yes", ""), **TABLE_SETTINGS}
PROMPT_TEXT = "matched by heading?"


def load_old_export(user, settings=SETTINGS):
    user.paste_text(OLD_EXPORT, page_number=2)
    user.page.results.question_tabs.setCurrentIndex(1)
    user.page.document.apply_edit("Settings", SettingsEdit(settings))
    user.wait_for_jobs()


@pytest.fixture
def export_path(tmp_path):
    (tmp_path / "week 2.csv").write_text(NEW_EXPORT)
    return str(tmp_path / "week 2.csv")


def accept_and_check_transfer(user):
    assert "1 criterion is new: “Essay”, with no “Weights” yet. 1 criterion is gone: “Lab”." in user.notification_text
    user.click_button(TRANSFER_LABEL)
    assert (user.page.document.table.settings, user.page.document.question.key) == (TRANSFERRED_SETTINGS, "ranking")


@pytest.mark.parametrize(("separator", "row"), [(",", -1), ("\t", 1)])
def test_paste_at_any_cell_prompts_and_transfer_is_one_undo_step(user, separator, row):
    load_old_export(user)
    user.page.table_view.focus_cell(row, 1)
    user.paste_text(NEW_EXPORT.replace(",", separator))
    accept_and_check_transfer(user)
    assert PROMPT_TEXT not in user.notification_text
    user.press_keys("Ctrl+Z")
    assert (user.page.document.table.settings, len(user.cell_texts), PROMPT_TEXT in user.notification_text) == (
        {},
        4,
        True,
    )
    user.press_keys("Ctrl+Z")
    assert (user.page.document.table.settings, PROMPT_TEXT in user.notification_text) == (SETTINGS, False)


def test_column_with_header_is_pasted_into_existing_table(user):
    load_old_export(user)
    user.page.table_view.focus_cell(0, 1)
    user.paste_text("Lab\n1\n2\n3\n")
    assert ([row[1] for row in user.cell_texts], user.page.document.table.settings) == (["1", "2", "3"], SETTINGS)


def test_prompt_appears_after_restart(start, export_path):
    first = start()
    load_old_export(first)
    first.window.close()
    user = start(skip_start_screen=False)
    user.window.pages.setCurrentIndex(0)
    user.window.pages.open_with_detection(export_path)
    user.wait_for_jobs()
    accept_and_check_transfer(user)


def test_prompt_appears_if_import_precedes_autosave_restore(user, export_path):
    load_old_export(user)
    autosaved_state = user.page.document.state
    user.page.document.reset_state()
    user.page.importer.open_file(export_path)
    user.wait_for_jobs()
    assert PROMPT_TEXT not in user.notification_text
    user.page.document.restore_state(autosaved_state)
    accept_and_check_transfer(user)


def test_document_is_transfer_source_but_never_target(user, save_as, export_path):
    load_old_export(user)
    document = str(save_as("Ctrl+S", "class.xlsx"))
    user.page.document.apply_edit("Settings", SettingsEdit({"top": "2"}))
    user.page.importer.open_file(document)
    user.wait_for_jobs()
    assert (user.page.document.table.settings, PROMPT_TEXT in user.notification_text) == (SETTINGS, False)
    user.press_keys("Ctrl+N")
    user.page.importer.open_file(export_path)
    user.wait_for_jobs()
    accept_and_check_transfer(user)


def test_prompt_persists_after_edit_and_second_import(user):
    load_old_export(user)
    for _ in range(2):
        user.paste_text(NEW_EXPORT + "Out of,50,80,10\n")
    user.page.document.apply_edit("Settings", SettingsEdit({"out_of": ""}))
    accept_and_check_transfer(user)


def test_imported_maxima_override_previous_maxima(user):
    load_old_export(user, {"out_of": ("10", "20", "90"), "scale": "percent"})
    user.paste_text("Name,Quiz,Lab,Run\nOut of,12,,90\nAda,8,15,61\nBen,6,19,55\nCy,9,12,70\n")
    assert "“Out of” 12 for “Quiz” (was 10)." in user.notification_text
    user.click_button(TRANSFER_LABEL)
    assert user.page.document.table.settings == {"out_of": ("12", "20", "90"), "scale": "percent"}


def test_category_settings_persist_when_column_is_removed(user):
    category_settings = {
        "categories": ("Work", "Work", "Sport"),
        "weights": ("Work=70", "Work=70", "Sport=30"),
        "pinned": ("Work=1", "Work=1", "Sport=1"),
        "drop_lowest": ("1", "1", ""),
    }
    load_old_export(user, category_settings)
    user.paste_text("Name,Run,quiz,Essay\nAda,60,8,31\nBen,52,7,44\nCy,71,9,38\n")
    user.click_button(TRANSFER_LABEL)
    assert user.page.document.table.settings == {
        key: (texts[2], texts[0], "") for key, texts in category_settings.items()
    }
    assert "1 subject is new: “Essay”, with no “Category”" in user.notification_text


def test_unrelated_table_shows_no_prompt(user):
    load_old_export(user)
    user.press_keys("Ctrl+A")
    user.paste_text("Name,Art,Music\nEve,1,2\nFay,4,3\n")
    assert (len(user.cell_texts), PROMPT_TEXT in user.notification_text) == (2, False)


def test_voting_rule_is_transferred(user):
    user.paste_text("Name,Park,Road\nAda,yes,no\nBen,yes,yes\nCy,no,yes\n", page_number=1)
    user.page.document.apply_edit("Settings", SettingsEdit({"votes_needed": "2/3", "columns_are": "motion"}))
    user.paste_text("Name,Park,Road,Pool\nAda,yes,no,no\nBen,yes,yes,no\nCy,no,yes,yes\n")
    assert "1 motion is new: “Pool”." in user.notification_text
    user.click_button(TRANSFER_LABEL)
    assert user.page.document.table.settings == {"votes_needed": "2/3", "columns_are": "motion"}


def test_overwritten_annotated_blank_is_reported(user):
    load_old_export(user, {"categories": ("Work", "Work", "Sport")})
    user.page.table_view.focus_cell(1, 0)
    user.enter_cells("EX\n")
    user.paste_text(NEW_EXPORT)
    assert "Replaced by a new score: “EX” for Ben, Quiz." in user.notification_text
