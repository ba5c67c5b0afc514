"""Helpers that open and operate the import preview dialog."""

from PySide6.QtCore import Qt

from gui.importing.preview_dialog import ImportPreviewDialog

CSV_WITH_MISSING_SCORE = "Name,Maths,Art,Comment\nAnn,9,2,good\nBob,,8,fine\nCy,4,5,late\n"


def paste_and_get_preview(user, text, page=2):
    """Paste `text` on the page numbered `page`, and return the preview dialog, or None if none opens."""
    user.paste_text(text, page)
    return user.window.findChild(ImportPreviewDialog)


def assign_role_from_menu(user, preview, axis, index, label_prefix):
    """Open the role menu of a row or column, and click the item whose label starts with `label_prefix`."""
    user.click_header(preview.grid.headers[axis], index)
    menu = preview.grid.menu
    action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(label_prefix))
    user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    user.wait_for_jobs()
