"""Overriding the inferred layout in the import preview, and the profiles that store the overrides."""

from PySide6.QtCore import Qt

from gui.importing.options_form import LongFormatDialog
from gui.importing.preview_dialog import ImportPreviewDialog
from tests.helpers.preview import CSV_WITH_MISSING_SCORE, paste_and_get_preview

NEXT_EXPORT = "Name,Maths,Art,Comment\nAl,7,,new\nBea,3,8,fine\nCal,4,6,late\nDi,5,1,good\n"


def drag_over_cells(user, grid, first_cell, last_cell):
    start, end = (grid.visualRect(grid.preview_model.index(*cell)).center() for cell in (first_cell, last_cell))
    user.qtbot.mousePress(grid.viewport(), Qt.MouseButton.LeftButton, pos=start)
    user.qtbot.mouseMove(grid.viewport(), end)
    user.qtbot.mouseRelease(grid.viewport(), Qt.MouseButton.LeftButton, pos=end)
    user.wait_for_jobs()


def test_drag_selects_data_range_and_undo_reverts_it(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    drag_over_cells(user, preview.grid, (1, 2), (3, 2))
    assert (preview.import_result.table.row_names, preview.import_result.table.column_names) == (
        ("Ann", "Bob", "Cy"),
        ("Art",),
    )
    user.click_button("Undo", preview)
    assert preview.import_result.table.column_names == ("Maths", "Art")


def test_keyboard_selects_data_range(user, qtbot):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    preview.grid.setCurrentIndex(preview.grid.preview_model.index(1, 2))
    qtbot.keyClick(preview.grid, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(preview.grid, Qt.Key.Key_Space)
    user.wait_for_jobs()
    assert preview.size_label.text() == "2 students × 1 subject"
    user.click_button("Data to the end", preview)
    assert preview.size_label.text() == "3 students × 1 subject"


def test_import_error_on_start_screen_offers_preview(start):
    user = start(skip_start_screen=False)
    user.paste_text("9 3\n5 6\n7 8\n4\n")
    user.click_button("Mark it under Subject weights")
    preview = user.window.findChild(ImportPreviewDialog)
    drag_over_cells(user, preview.grid, (1, 0), (2, 1))
    user.click_button("Import", preview)
    assert user.cell_texts == [["5", "6"], ["7", "8"]]


def import_with_correction(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    user.click_button("Count blanks as 0", preview)
    user.click_button("Import", preview)
    user.activate_window()


def test_profile_applies_in_next_window_until_removed(start):
    import_with_correction(start())
    user = start(skip_start_screen=False)
    user.paste_text(NEXT_EXPORT)
    assert (user.page.problem.key, user.cell_texts[0], len(user.cell_texts)) == ("weights", ["7", ""], 4)
    user.click_button("Forget that")
    assert "the score is missing" in user.window.findChild(ImportPreviewDialog).notifications.get_text()
    assert not user.page.importer.profile_store.load_profiles()


def test_clearing_stored_data_removes_profiles(user, monkeypatch):
    import_with_correction(user)
    assert user.page.importer.profile_store.load_profiles()
    monkeypatch.setattr("gui.common.dialogs.ask_confirmation", lambda *_: True)
    user.window.clear_stored_data()
    assert not user.page.importer.profile_store.load_profiles()


def test_problem_combo_switches_page(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    preview.problem_combo.activated.emit(preview.problem_combo.findText("Heights: Visible trees"))
    user.wait_for_jobs()
    (preview,) = (dialog for dialog in user.window.findChildren(ImportPreviewDialog) if dialog.isVisible())
    user.click_button("Import", preview)
    assert user.window.pages.get_current_page().problem.key == "trees"
    assert len(user.cell_texts) == 3


def test_data_range_extends_from_one_cell_without_moving_grid(user):
    preview = paste_and_get_preview(user, "Name,Maths,Art,Music\nAl,,5,2\nBea,3,8,7\nCal,4,6,9\nDi,5,1,3\n")
    grid_position = preview.grid.mapTo(preview, preview.grid.rect().topLeft())
    drag_over_cells(user, preview.grid, (2, 2), (2, 2))
    user.click_button("Data to the end", preview)
    assert preview.import_result.table.row_names == ("Bea", "Cal", "Di")
    assert preview.import_result.table.column_names == ("Art", "Music")
    assert preview.grid.mapTo(preview, preview.grid.rect().topLeft()) == grid_position
    assert "Not marked as data: row 2." in preview.diagnostics_view.toPlainText()


def test_drag_retains_name_column_beyond_text_column(user):
    preview = paste_and_get_preview(user, "Name,Age,Club,Maths,Art\nAl,7,red,5,\nBea,3,red,7,2\nCal,4,blue,9,4\n")
    preview.grid.override_requested.emit(
        lambda import_result: import_result.options._replace(labels="1", columns="2,4,5")
    )
    user.wait_for_jobs()
    drag_over_cells(user, preview.grid, (2, 3), (3, 4))
    assert preview.import_result.table.row_names == ("Bea", "Cal")


def test_long_format_dialog_selects_columns(user):
    preview = paste_and_get_preview(
        user, "Subject,Name,Score,Extra\nArt,Al,5,\nArt,Bea,7,1\nMaths,Al,2,3\nMaths,Bea,4,2\n"
    )
    user.click_button("One score a row…", preview)
    dialog = preview.findChild(LongFormatDialog)
    dialog.column_combos[0].setCurrentIndex(1)
    dialog.column_combos[1].setCurrentIndex(0)
    user.click_button("Use these columns", dialog)
    assert (preview.import_result.table.row_names, preview.import_result.table.column_names) == (
        ("Al", "Bea"),
        ("Art", "Maths"),
    )
