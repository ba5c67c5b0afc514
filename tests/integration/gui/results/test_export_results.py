"""Copied and saved results: locale-specific numbers, alignment with the source, and omission of e-mail addresses."""

import pytest
from PySide6.QtCore import QLocale
from PySide6.QtPrintSupport import QPrintPreviewDialog
from PySide6.QtWidgets import QApplication

from engine.export.html import render_report_html
from engine.export.report import build_report
from engine.table.edits import SettingsEdit
from gui.printing import controller
from gui.window import export_actions

SCORES = "Name,Maths,Art\nAnn 1.5,9.625,7\nBob,8,1.125\n"
EXPECTED_CELLS = [["9.625", "7"], ["8", "1.125"]]
GRADEBOOK = "Name,ID,Email,Maths,Art\nAnn,007,ann@example.org,5,6\nBob,4711,bob@example.org,9,7\n"


@pytest.fixture
def german_locale():
    original = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(original)


def rank_table(user, text):
    """Paste `text` on the weights page, solve the ranking question, and return the answers card."""
    user.paste_text(text, 2)
    user.page.document.set_question(user.page.document.problem.find_question("ranking"))
    user.wait_for_jobs()
    return user.page.results.card


def copy_cells(user, rows, columns):
    user.page.table_view.select_range(rows, columns)
    user.page.commands.copy_selection()
    user.wait_for_jobs()


def assert_html_contains_number(number):
    html = QApplication.clipboard().mimeData().html()
    attributes = f"""sdval="{number}" sdnum="1033;" x:num="{number}" data-sheets-value='{{"1":3,"3":{number}}}'"""
    assert f"<td {attributes}>{number.replace('.', ',')}</td>" in html


def test_copied_results_have_typed_numbers_and_the_systems_decimal_mark(user, german_locale):
    rank_table(user, SCORES).copy_all_rows()
    assert user.clipboard_text.splitlines()[1].startswith("1\tAnn 1.5\t8,3125\t")
    assert_html_contains_number("8.3125")


def test_a_copied_table_pastes_back_as_the_same_numbers(user, german_locale):
    rank_table(user, SCORES)
    copy_cells(user, range(2), range(2))
    assert user.clipboard_text.splitlines()[1:] == ["Ann 1.5\t9,625\t7", "Bob\t8\t1,125"]
    assert_html_contains_number("9.625")
    user.press_keys("Ctrl+N", "Ctrl+V")
    assert user.cell_texts == EXPECTED_CELLS


def test_a_copied_cell_pastes_back_as_the_same_number(user, german_locale):
    rank_table(user, SCORES)
    copy_cells(user, range(1), range(1))
    assert user.clipboard_text == "9,625"
    assert_html_contains_number("9.625")
    user.page.table_view.select_range(range(1, 2), range(1))
    user.press_keys("Ctrl+V")
    assert user.cell_texts[1][0] == "9.625"


def test_a_copied_maximum_is_a_number(user, german_locale):
    rank_table(user, SCORES)
    user.page.document.apply_edit("Set", SettingsEdit({"out_of": ("12.5", "10")}))
    user.wait_for_jobs()
    row = next(row for row in range(-4, 0) if user.page.table_view.model().metadata_cells.get_text(row, 0) == "12.5")
    user.page.table_view.edit_controller.metadata_controller.copy_cells([(range(row, row + 1), range(2))])
    assert user.clipboard_text == "12,5\t10"
    assert_html_contains_number("12.5")


def test_a_saved_csv_has_semicolons_and_reopens_as_the_same_numbers(user, save_as, german_locale):
    rank_table(user, SCORES)
    assert save_as("Ctrl+E", "results.csv").read_text("utf-8-sig").splitlines()[1].startswith("1;Ann 1.5;8,3125;")
    path = save_as("Ctrl+Shift+S", "table.csv")
    assert path.read_text("utf-8-sig").splitlines()[1:] == ["Ann 1.5;9,625;7", "Bob;8;1,125"]
    user.press_keys("Ctrl+N")
    user.page.importer.open_file(str(path))
    user.wait_for_jobs()
    assert user.cell_texts == EXPECTED_CELLS


def test_contest_text_keeps_its_decimal_points(user, german_locale):
    rank_table(user, SCORES)
    user.page.export_actions.copy_table()
    assert user.clipboard_text == "2 2\n9.625 7\n8 1.125\n"


def test_totals_are_copied_line_for_line_with_the_pasted_source(user):
    rank_table(user, "Name,Maths,Art\nMax,10,10\nAnn,5,6\n,,\nBob,9,7\n").copy_in_table_order()
    assert user.clipboard_text == "Student\tTotal\tRank\n\t\t\nAnn\t55\t2\n\t\t\nBob\t80\t1\n"


@pytest.mark.parametrize("is_requested", [False, True])
def test_results_contain_addresses_only_on_request(user, save_as, monkeypatch, is_requested):
    card = rank_table(user, GRADEBOOK)
    assert card.include_addresses_checkbox.isVisible()
    if is_requested:
        card.include_addresses_checkbox.click()
    texts = [save_as("Ctrl+E", f"results.{extension}").read_text() for extension in ("csv", "json", "html", "txt")]
    card.copy_all_rows()
    texts += [user.clipboard_text, QApplication.clipboard().mimeData().html(), user.copy_answer()]

    def record_report(result, *arguments):
        report = build_report(result, *arguments)
        texts.append(b"".join(render_report_html(report)).decode())
        return report

    monkeypatch.setattr(export_actions, "build_report", record_report)
    monkeypatch.setattr(controller, "build_report", record_report)
    save_as("Ctrl+E", "results.pdf")
    user.press_keys("Ctrl+P")
    assert [("4711" in text, "bob@example.org" in text) for text in texts] == [(True, is_requested)] * 9
    user.window.findChild(QPrintPreviewDialog).close()


def test_address_checkbox_is_reset_when_the_table_is_replaced(user):
    card = rank_table(user, GRADEBOOK)
    card.include_addresses_checkbox.click()
    user.press_keys("Ctrl+N")
    rank_table(user, SCORES)
    assert not card.include_addresses_checkbox.isChecked()
    assert not card.include_addresses_checkbox.isVisible()
