"""Importing a table by pasting, dropping or opening a file."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from engine.table.data import Diagnostic
from gui.importing.preview_dialog import ImportPreviewDialog
from tests.helpers.preview import assign_role_from_menu
from tests.helpers.tables import DATA_DIRECTORY

TYPED_DATA_DIRECTORY = DATA_DIRECTORY / "typed"


def paste_file(user, name, page=2):
    user.paste_text((TYPED_DATA_DIRECTORY / name).read_text("utf-8"), page)
    return user.window.findChild(ImportPreviewDialog)


def test_unambiguous_table_is_imported_without_preview_and_can_be_adjusted(user, qtmodeltester):
    assert paste_file(user, "scores-report.csv") is None
    assert "Total" in user.notification_text
    user.click_button("Adjust")
    preview = user.window.findChild(ImportPreviewDialog)
    qtmodeltester.check(preview.grid.model())
    assert [preview.grid.preview_model.get_cell_style(3, column) for column in (0, 1, 2, 5)] == [
        "name",
        "name",
        "data",
        "excluded",
    ]
    assert preview.size_label.text() == "4 students × 3 subjects"
    assign_role_from_menu(user, preview, 1, 5, "Data")
    assign_role_from_menu(user, preview, 0, 3, "No data")
    assert preview.size_label.text() == "3 students × 4 subjects"
    user.click_button("Import", preview)
    assert user.page.document.table.column_names[-1] == "Total"
    assert user.page.document.table.row_names[0] == "Bjørn"


@pytest.mark.parametrize(
    ("name", "page", "button_label", "first_row"),
    [
        ("scores-comma-ambiguous.tsv", 2, "It means 1250", ["1250", "870"]),
        ("scores-missing.csv", 2, "Count blanks as 0", ["91.5", "78", "64"]),
        ("scores-long.csv", 2, "Students from column 1", ["91.5", "78", "64"]),
        ("votes-coded.csv", 1, "“1” means yes and “2” no", ["1", "0", "1", "1"]),
    ],
)
def test_suggestion_button_resolves_ambiguous_input(user, name, page, button_label, first_row):
    preview = paste_file(user, name, page)
    user.click_button(button_label, preview)
    user.click_button("Import", preview)
    assert user.cell_texts[0] == first_row
    assert user.page.document.current_result


def test_invalid_cell_is_highlighted_in_preview_and_fixed_in_table(user):
    preview = paste_file(user, "scores-typo.csv")
    assert preview.grid.preview_model.get_cell_style(4, 1) == "invalid"
    user.click_button("Import and fix", preview)
    user.activate_window()
    assert "Dai, Maths: “8O” is not a number" in user.notification_text
    user.click_button("Go to cell")
    user.type_text("80")
    user.press_keys("Return")
    assert user.copy_answer() == "606775980 103266658 234881025\n"


def test_swap_button_transposes_table(user, qtbot):
    preview = paste_file(user, "votes-members-across.csv", 1)
    user.click_button("Swap rows and columns", preview)
    qtbot.waitUntil(lambda: preview.size_label.text() == "5 members × 4 ordinances")
    assert preview.grid.preview_model.get_cell_style(0, 1) == "name"


def test_dropped_file_is_opened(user):
    user.press_keys("Ctrl+2")
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(TYPED_DATA_DIRECTORY / "scores-workbook.xlsx")])
    user.window.dropEvent(
        QDropEvent(
            QPointF(9, 9),
            Qt.DropAction.CopyAction,
            mime_data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    user.wait_for_jobs()
    assert user.copy_answer() == "6278267 991966087\n"


def test_spreadsheet_column_with_decimal_commas_is_not_split(user):
    user.press_keys("Ctrl+2")
    mime_data = QMimeData()
    mime_data.setText("91,5\n72,25\n")
    mime_data.setData("application/x-openoffice-link", b"x")
    QApplication.clipboard().setMimeData(mime_data)
    user.press_keys("Ctrl+V")
    assert user.cell_texts == [["91.5"], ["72.25"]]


@pytest.mark.parametrize(
    ("page", "text", "title"),
    [
        (1, "Name\tA\tB\nAna\t91\t78\nBo\t72\t85\n", "Subject weights"),
        (1, "3 2\n10 20\n30 40\n50 60\n", "Subject weights"),
        (1, "3\n6 1 8\n7 5 3\n2 9 4\n", "Visible trees"),
        (2, "Member,A,B\nAna,yes,no\nBo,no,yes\n", "Council"),
    ],
)
def test_table_for_another_problem_offers_redirect(user, page, text, title):
    user.press_keys(f"Ctrl+{page}")
    user.trigger_action("Load the example")
    user.press_keys("Ctrl+A")
    user.paste_text(text)
    user.click_button(f"Open it under {title}")
    assert user.page.problem.title == title
    assert user.page.document.current_result


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("typed/votes-words.csv", "council"),
        ("typed/scores-report.csv", "weights"),
        ("typed/heights-raster.asc", "trees"),
    ],
)
def test_startup_file_opens_on_detected_page(user, name, key):
    user.window.pages.open_with_detection(str(DATA_DIRECTORY / name))
    user.wait_for_jobs()
    assert (user.page.problem.key, user.page.document.table.is_empty) == (key, False)


def test_multi_case_input_has_case_selector(user):
    paste_file(user, "scores-several-cases.txt")
    user.click_button("Next case")
    assert user.page.document.current_result.solution.build_contest_output()[0].tolist() == [
        [181498974, 816745380, 554580197]
    ]


def test_different_maxima_suggest_percentage_scale(user):
    user.paste_text("Name,Quiz,Exam\nOut of,10,100\nAna,8,70\nBo,6,90\nDai,9,65\n", 2)
    assert user.copy_answer() == "725995894 166374059\n"
    user.click_button("Out of", user.page.messages)
    assert user.copy_answer() == "499122177 665496236\n"
    assert "out of 10 and 100" in user.page.results.card.details_label.text()


def test_preview_with_long_warning_fits_small_screen(user):
    user.paste_text("Name,Maths,Art\nAna,1,5\nBo,3,2\n", 2)
    warning_text = "This column may be no subject. " * 200
    user.page.importer.last_import = replace(
        user.page.importer.last_import,
        diagnostics=[Diagnostic(warning_text, needs_confirmation=True, code="long-warning")],
    )
    user.click_button("Adjust")
    preview = user.window.findChild(ImportPreviewDialog)
    assert warning_text in preview.diagnostics_view.toPlainText()
    assert preview.layout().totalMinimumSize().height() <= 620


@pytest.mark.parametrize(
    ("output", "expected_text"),
    [("2 3 1\n2\n1\n2\n", "output agrees"), ("2 3 1\n2\n1\n3\n", "does not agree. Wrong at")],
)
def test_pasted_sample_replaces_table_and_its_output_is_checked(user, output, expected_text):
    user.paste_text("4 1\n1\n2\n3\n4\n", 3)
    user.click_cell(2, 0)
    user.paste_text(f"入力例 1\nCopy\n3\n6 1 8\n7 5 3\n2 9 4\n出力例 1\nCopy\n{output}")
    assert user.cell_texts == [["6", "1", "8"], ["7", "5", "3"], ["2", "9", "4"]]
    assert expected_text in user.notification_text
