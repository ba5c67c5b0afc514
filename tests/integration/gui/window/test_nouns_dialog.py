"""Custom row and column nouns, and the report title."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QTabBar, QTableView, QWidget

from engine.domain.settings import get_solver_settings
from engine.export import export_results
from engine.problems.council import COUNCIL
from engine.table.data import TableData
from gui.printing.controller import suggest_results_file_name

DEFAULT_NOUN_PATTERN = re.compile(r"\b(member|ordinance|student|subject)s?\b", re.IGNORECASE)
ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
TITLE = "Roof <b>2027</b>: A/B"


def set_nouns(user, row_noun="bid", column_noun="criterion", column_plural=""):
    user.click_button(", ", within=user.page.table_card)
    dialog = QApplication.activeModalWidget()
    user.qtbot.waitUntil(lambda: dialog.isAncestorOf(QApplication.focusWidget()))
    user.enter_cells(f"{row_noun}\t\t{column_noun}\t{column_plural}\t{TITLE}\n")
    user.activate_window()


def iter_widget_texts(widget):
    yield from (widget.toolTip(), widget.accessibleName(), widget.accessibleDescription())
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QTabBar):
        yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QTableView):
        model = widget.model()
        for role in ROLES:
            yield from (model.headerData(0, Qt.Orientation.Vertical, role), model.data(model.index(0, 0), role))
            yield from (
                model.headerData(column_index, Qt.Orientation.Horizontal, role)
                for column_index in range(model.columnCount())
            )


@pytest.mark.parametrize("question", [0, 1])
@pytest.mark.parametrize("page", [1, 2])
@pytest.mark.parametrize("load_method", ["load_example", "load_sample"])
def test_custom_nouns_replace_defaults_in_window_and_report(user, load_method, page, question):
    user.press_keys(f"Ctrl+{page}")
    getattr(user.page, load_method)()
    user.wait_for_jobs()
    user.page.results.question_tabs.setCurrentIndex(question)
    set_nouns(user)
    user.page.results.card.answers_view.select_answer(0)
    user.wait_for_jobs()
    widgets = [user.window.pages.question_label, *filter(QWidget.isVisible, user.page.findChildren(QWidget))]
    texts = {str(text) for widget in widgets for text in iter_widget_texts(widget)}
    assert user.page.document.current_result, user.notification_text
    report = b"".join(export_results(user.page.document.current_result, "html")).decode()
    assert "Roof &lt;b&gt;2027&lt;/b&gt;: A/B" in report
    texts_with_default_noun = sorted(filter(DEFAULT_NOUN_PATTERN.search, texts | set(re.split("<[^>]*>", report))))
    assert not texts_with_default_noun, "\n".join(texts_with_default_noun)


def test_nouns_are_one_undo_step_and_are_saved_and_autosaved(start, user, save_as):
    user.paste_text("3 2\n1 0\n1 1\n0 1\n", page_number=1)
    set_nouns(user, "R&D unit", "addendum", "addenda")
    expected_settings = {"rows_are": "R&D unit", "columns_are": "addendum/addenda", "title": TITLE}
    document = user.page.document
    assert (document.table.settings, get_solver_settings(document.table)) == (expected_settings, {})
    assert user.page.results.question_tabs.tabText(1) == "By addendum"
    assert user.window.pages.question_label.text().endswith("the most addenda?")
    assert suggest_results_file_name(document.current_result) == "Roof b 2027 b A B-council"
    user.press_keys("Ctrl+Z")
    assert (document.table.settings, user.page.results.question_tabs.tabText(1)) == ({}, "By ordinance")
    user.press_keys("Ctrl+Y")
    user.trigger_action("Transpose")
    user.trigger_action("Insert row above")
    assert document.history.undoText() == "Insert R&&D unit"
    path = save_as("Ctrl+S", "roof.xlsx")
    user.press_keys("Ctrl+N")
    user.page.importer.open_file(str(path))
    user.wait_for_jobs()
    assert document.table.settings == expected_settings
    user.window.close()
    assert start().page.document.table.settings == expected_settings


def test_custom_nouns_affect_neither_text_editing_nor_contest_output(user):
    user.paste_text("1\n2 2\n1 2\n3 1\n", page_number=2)
    before = user.copy_answer()
    set_nouns(user)
    assert user.copy_answer() == before
    user.page.table_card.view_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    text_edit = user.page.table_card.text_editor.text_edit
    assert not text_edit.isReadOnly()
    text_edit.setPlainText("2 2\n1 2\n4 1\n")
    user.wait_for_jobs()
    assert (user.cell_texts[1], user.page.document.table.settings["rows_are"]) == (["4", "1"], "bid")


def test_noun_substitution_adapts_article_number_and_case():
    table = TableData(settings={"rows_are": "ordinance", "columns_are": "bill"})
    text = "Members remember an ordinance. A member's ordinances"
    assert COUNCIL.substitute_nouns(text, table) == "Ordinances remember a bill. An ordinance's bills"
