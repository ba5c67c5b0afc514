"""Metadata columns in the window, from pasting a table to copying the results."""

from PySide6.QtWidgets import QApplication

from engine.table.data import COLUMNS, MetadataColumn
from gui.importing.preview_dialog import ImportPreviewDialog
from gui.results.pane import AnswersCard
from tests.helpers.preview import assign_role_from_menu

GRADEBOOK = "Name,Class,ID,Maths,Art\nAnn,=A1,007,5,6\nBob,<b>,4711,9,7\nAnn,=A1,5120,2,8\n"
CLASS_COLUMN = MetadataColumn("Class", ("=A1", "<b>", "=A1"))
ID_COLUMN = MetadataColumn("ID", ("007", "4711", "5120"))


def test_metadata_columns_are_inferred_and_can_be_reassigned(user):
    user.paste_text(GRADEBOOK, 2)
    assert user.page.document.table.metadata_columns == (CLASS_COLUMN, ID_COLUMN)
    assert "Kept columns 2" in user.notification_text
    assert "Left out" not in user.notification_text
    user.click_button("Adjust")
    preview = user.window.findChild(ImportPreviewDialog)
    assign_role_from_menu(user, preview, COLUMNS, 1, "No data")
    assign_role_from_menu(user, preview, COLUMNS, 4, "Keep it beside")
    user.click_button("Import", preview)
    assert user.page.document.table.metadata_columns == (ID_COLUMN, MetadataColumn("Art", ("6", "7", "8")))


def test_results_distinguish_duplicate_names_and_are_copied_with_metadata(user):
    user.paste_text(GRADEBOOK, 2)
    user.page.document.set_question(user.page.document.problem.find_question("ranking"))
    user.wait_for_jobs()
    card = user.page.findChild(AnswersCard)
    assert [column.header for column in card.answers_view.answers_model.columns][1:3] == ["Student", "ID"]
    card.copy_all_rows()
    user.wait_for_jobs()
    mime_data = QApplication.clipboard().mimeData()
    assert [line.split("\t")[-1] for line in mime_data.text().splitlines()] == ["ID", "4711", "'007", "5120"]
    assert all(f">{text}</td>" in mime_data.html() for text in ("007", "&lt;b&gt;", "&#x27;=A1"))


def test_pasted_rows_include_their_metadata_and_new_names_clear_it(user):
    user.paste_text(GRADEBOOK, 2)
    view = user.page.table_view
    view.select_range(range(1), range(2))
    user.page.commands.copy_selection()
    view.select_range(range(1, 2), range(1))
    user.press_keys("Ctrl+V")
    assert user.page.document.table.metadata_columns[1].texts == ("007", "007", "5120")
    assert user.cell_texts[1] == ["5", "6"]
    view.select_range(range(2, 3), range(1))
    user.paste_text("Cy\t1\t2\n")
    assert user.page.document.table.metadata_columns[1].texts == ("007", "007", "")
    assert "“Class” and “ID”" in user.notification_text
    user.press_keys("Ctrl+Z")
    assert user.page.document.table.metadata_columns[1].texts == ("007", "007", "5120")
