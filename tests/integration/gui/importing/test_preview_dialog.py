"""The summary, suggestions and editors of the import preview dialog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from gui.importing.controller import IMPORT_WARNINGS_KEY
from tests.helpers.preview import CSV_WITH_MISSING_SCORE, assign_role_from_menu, paste_and_get_preview

CSV_WITH_TOTALS = (
    "Student \\ Subject,Maths,Art,Total\nAda,72,55,127\nBo,64,81,145\nCy,88,60,148\nDi,51,94,145\nEd,79,70,149\n"
)


def test_preview_shows_summary_error_and_suggestions(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    assert preview.headline_label.text() == "Read 3 students (Ann, …) and 2 subjects:"
    assert preview.column_names_label.text() == "Maths, Art."
    assert "the score is missing" in preview.notifications.get_text()
    assert "--" not in preview.notifications.get_text()
    assert [widget.text() for widget in preview.suggestion_list.buttons] == [
        "Leave those students out",
        "Count blanks as 0",
        "Use their own average",
    ]
    result_summaries = [widget.text() for widget in preview.suggestion_list.findChildren(QLabel) if widget.isVisible()]
    assert result_summaries[:2] == ["gives 2 students and 2 subjects", "gives 3 students and 2 subjects"]
    assert preview.grid.preview_model.get_cell_style(0, 0) == "header"


def test_suggestion_is_accepted_by_keyboard(user, qtbot):
    preview = paste_and_get_preview(user, "41623\n27051\n83394\n15267\n30415\n", 3)
    assert preview.headline_label.text() == "How should this be read?"
    qtbot.keyClick(preview.focusWidget(), Qt.Key.Key_Return)
    user.wait_for_jobs()
    assert preview.focusWidget() is preview.accept_button
    qtbot.keyClick(preview.focusWidget(), Qt.Key.Key_Return)
    assert user.cell_texts[0] == list("41623")


def test_header_menu_assigns_data_role(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    assign_role_from_menu(user, preview, 1, 3, "Data")
    assert preview.grid.preview_model.get_cell_style(1, 3) == "invalid"
    assert preview.size_label.text() == "3 students × 3 subjects, with 3 unreadable cells and 1 missing score"


def test_leaving_students_out_only_sets_the_missing_scores_setting(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    user.click_button("Leave those students out", preview)
    assert preview.grid.preview_model.describe_role(0, 2) == "Row 3: data"
    assert preview.size_label.text() == "3 students × 2 subjects"
    assert preview.grid.preview_model.import_result.require_table().settings == {"missing_scores": "drop"}


def test_reset_button_reverts_suggestion(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    user.click_button("Count blanks as 0", preview)
    assert not preview.notifications.get_text()
    user.click_button("Start over", preview)
    assert "the score is missing" in preview.notifications.get_text()


def test_name_column_is_not_narrowed_in_wide_table(user):
    name = "Wilhelmina Featherstone-Quill"
    header = ",".join(f"A long assignment {index}" for index in range(12))
    preview = paste_and_get_preview(user, f"Name,{header}\n{name}{',7,4,9' * 4}\nBo,{',3' * 11}\n")
    assert preview.grid.columnWidth(0) > preview.grid.fontMetrics().horizontalAdvance(name)


def test_letter_grades_get_an_editable_scale(user, qtbot):
    preview = paste_and_get_preview(user, "Name,Maths,Art\nAda,A,C\nBo,B,A\nCy,C,B\n")
    assert not preview.grade_editor.isVisible()
    user.click_button(
        next(suggestion.label for suggestion in preview.import_result.suggestions if "grades" in suggestion.options),
        preview,
    )
    assert {"A", "B", "C"} <= set(preview.grade_editor.fields)
    preview.grade_editor.fields["A"].setFocus()
    preview.grade_editor.fields["A"].selectAll()
    qtbot.keyClicks(preview.grade_editor.fields["A"], "9,5")
    qtbot.waitUntil(preview.accept_button.isEnabled)
    user.click_button("Import", preview)
    assert user.cell_texts[0][0] == user.cell_texts[1][1] == "9.5"


def test_saved_table_with_totals_is_imported_whole_with_warning(user):
    assert paste_and_get_preview(user, CSV_WITH_TOTALS) is None
    assert user.cell_texts[0] == ["72", "55", "127"]
    assert "Read 5 students" in user.notification_text
    assert "Total" in user.page.messages.active_notifications[IMPORT_WARNINGS_KEY].text
    user.click_button("2 subjects")
    assert user.cell_texts[0] == ["72", "55"]
    assert IMPORT_WARNINGS_KEY not in user.page.messages.active_notifications


def test_blanks_counted_as_average_are_not_invalid(user):
    preview = paste_and_get_preview(user, CSV_WITH_MISSING_SCORE)
    user.click_button("own average", preview)
    assert preview.options_form.controls["missing"].currentText() == "count their own average"
    assign_role_from_menu(user, preview, 1, 3, "Data")
    assert preview.size_label.text() == "3 students × 3 subjects, with 3 unreadable cells"
