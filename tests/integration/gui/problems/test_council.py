"""The Council page: its charts, setting editors and reports."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt

from engine.domain.explanation import CellHighlight
from engine.problems.council.tally import GROUP_SETTING
from engine.problems.council.voting_rule import VOTES_NEEDED_SETTING, VotingRuleKind
from engine.table import edits
from engine.table.data import MetadataColumn
from gui.problems.council.panels import BarAnnotationsItem
from tests.helpers.roll_calls import ROLL_CALL
from tests.helpers.tables import make_contest_text


def open_ordinances_panel(user):
    user.paste_text(ROLL_CALL, 1)
    user.page.results.question_tabs.setCurrentIndex(1)
    user.wait_for_jobs()
    return user.page.results.explanation_view.panel


def enter_voting_rule(user, text, kind=VotingRuleKind.FRACTION_OF_SEATS):
    user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING].select_rule(kind)
    user.type_text(text)
    user.press_keys("Return")


def get_decisive_rows(user, column):
    return [
        row for row in range(5) if user.page.table_view.explanation.get_highlight(row, column) == CellHighlight.DECISIVE
    ]


def test_clicking_a_bar_or_row_highlights_the_decisive_voters(user, qtbot):
    chart = open_ordinances_panel(user).chart
    user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING].select_rule(VotingRuleKind.CONTEST)
    user.wait_for_jobs()
    qtbot.waitUntil(chart.canvas.isVisible)
    chart.canvas.grab()  # the plot fits its range when it is painted
    position = chart.canvas.mapFromScene(chart.plot.vb.mapViewToScene(QPointF(1, 1)))
    qtbot.mouseClick(chart.canvas.viewport(), Qt.MouseButton.LeftButton, pos=position)
    user.wait_for_jobs()
    assert get_decisive_rows(user, 1) == [0, 3]
    user.click_cell(0, 0, user.page.results.card.answers_view)
    assert get_decisive_rows(user, 0) == [0, 1, 2]


def test_fraction_rule_tracks_member_count_and_invalid_fraction_preserves_table(user):
    open_ordinances_panel(user)
    enter_voting_rule(user, "2/3")
    assert user.page.document.current_result.solution.required_votes == 4
    user.page.document.apply_edit("", edits.build_resize_edit(user.page.document.table, 9, 4))
    user.wait_for_jobs()
    assert user.page.document.current_result.solution.required_votes == 6
    original_texts = user.cell_texts
    enter_voting_rule(user, "3/2")
    assert "more than the whole council" in user.notification_text
    assert user.cell_texts == original_texts
    user.page.table_view.setFocus()
    user.press_keys("Ctrl+Z")
    assert user.page.document.current_result.solution.required_votes == 6


def test_reports_include_the_tally_chart(user, save_as):
    open_ordinances_panel(user)
    assert save_as("Ctrl+E", "report.html").read_text("utf-8").count("data:image/png") == 1
    assert b"/Subtype /Image" in save_as("Ctrl+E", "report.pdf").read_bytes()
    assert "any two of Ana, Bo and Cy" in save_as("Ctrl+E", "results.txt").read_text("utf-8")


def test_bars_outside_the_axis_range_have_breaks_and_count_labels(user):
    user.paste_text(
        make_contest_text(
            [[int(member >= 100 - yes_count) for yes_count in (94, 98, 55, 10)] for member in range(100)]
        ),
        1,
    )
    chart = user.page.results.explanation_view.panel.chart
    [annotations] = [item for item in chart.plot.items if isinstance(item, BarAnnotationsItem)]
    assert [label.text for label in annotations.labels] == ["✓94", "✓98", "✓55", "✗10"]
    assert [label.short_text for label in annotations.labels] == ["✓94", "✓98", "✓", "✗10"]
    assert [bar_index for bar_index, height in annotations.breaks if height > 50] == [0, 1]
    assert [bar_index for bar_index, height in annotations.breaks if height < 50] == [0, 1, 2]


def test_selecting_a_chair_in_the_outcome_tree_explains_it(user):
    user.paste_text(make_contest_text([[1, 1, 1], [1, 0, 1], [0, 1, 1], [0, 0, 1], [1, 0, 1]]), 1)
    outcome_tree = user.page.results.explanation_view.panel.outcome_tree
    groups = [outcome_tree.topLevelItem(index) for index in range(outcome_tree.topLevelItemCount())]
    assert [group.text(0) for group in groups] == [
        "3 chairs get 3 ordinances passed",
        "2 chairs get 2 ordinances passed",
    ]
    groups[1].setExpanded(True)
    outcome_tree.setCurrentItem(groups[1].child(1))
    user.wait_for_jobs()
    assert user.page.results.explanation_view.panel.explanation_label.text().startswith("With Member 3 as chair")


def test_amount_field_is_visible_only_for_fraction_or_count_rules(user):
    open_ordinances_panel(user)
    editor = user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING]
    document = user.page.document
    assert not editor.line_edit.isVisible()
    enter_voting_rule(user, "60", VotingRuleKind.FRACTION_VOTING)
    assert document.table.settings == {"votes_needed": "60% voting"}
    editor.select_rule(VotingRuleKind.MAJORITY_OF_SEATS)
    assert (document.table.settings, editor.line_edit.isVisible()) == ({"votes_needed": "absolute"}, False)
    user.press_keys("Ctrl+Z")
    assert (editor.combo_box.currentText(), editor.line_edit.text()) == ("a share of those voting", "60%")


def test_editor_shows_each_questions_default_until_a_rule_is_selected(user):
    def show_question(index):
        user.page.results.question_tabs.setCurrentIndex(index)
        user.wait_for_jobs()
        return editor.combo_box.currentText(), user.page.document.current_result.solution.required_votes

    user.paste_text(ROLL_CALL, 1)
    editor = user.page.toolbar.setting_editors[VOTES_NEEDED_SETTING]
    assert show_question(1) == ("a majority of those voting", None)
    assert show_question(0) == ("half of all seats (contest)", 2)
    editor.select_rule(VotingRuleKind.CONTEST)
    assert show_question(1) == ("half of all seats (contest)", 2)


def test_majority_suggestion_updates_after_edits_and_switches_the_rule(user):
    user.paste_text(ROLL_CALL, 1)
    assert "would change 1 of the 4 verdicts" in user.notification_text
    for row in (0, 2):
        user.click_cell(row, 3)
        user.press_keys("Delete")
    assert "would change 2 of the 4 verdicts" in user.notification_text
    user.click_button("Switch")
    assert user.page.document.current_result.table.settings == {"votes_needed": "majority"}
    assert "would change" not in user.notification_text


def test_party_column_is_selected_automatically_and_can_be_deselected(user):
    open_ordinances_panel(user)
    editor = user.page.toolbar.setting_editors[GROUP_SETTING]
    document = user.page.document
    assert not editor.isVisible()
    document.load_table("", replace(document.table, metadata_columns=(MetadataColumn("Party", tuple("AAABB")),)))
    user.wait_for_jobs()
    assert (editor.isVisible(), editor.combo_box.currentText()) == (True, "Party")
    assert "A 3–0 and B 0–1" in document.current_result.explainer.get_reason(0)
    editor.combo_box.setCurrentIndex(0)
    editor.combo_box.activated.emit(0)
    user.wait_for_jobs()
    assert document.current_result.solution.party_breakdown is None


def test_typed_abstention_is_not_counted_as_absent(user):
    open_ordinances_panel(user)
    user.click_cell(1, 3)
    user.type_text("abstain")
    user.press_keys("Return")
    assert [row[3] for row in user.cell_texts] == ["0", "abstained", "0", "1", ""]
    assert "1 yes, 2 no, 1 abstained and 1 other" in user.page.document.current_result.explainer.get_reason(3)


def test_long_name_lists_do_not_shrink_the_count_columns(user):
    open_ordinances_panel(user)
    document = user.page.document
    answers_view = user.page.results.card.answers_view
    parties = MetadataColumn("Party", tuple(letter * 40 for letter in "AAABB"))
    document.load_table("", replace(document.table, metadata_columns=(parties,)))
    user.wait_for_jobs()
    assert answers_view.preferred_width > answers_view.width()
    assert answers_view.columnWidth(2) >= answers_view.measure_width(["Yes"], 260) - 1


def test_report_lists_verdicts_before_parties(user, save_as):
    open_ordinances_panel(user)
    document = user.page.document
    table = replace(document.table, metadata_columns=(MetadataColumn("Party", tuple("AAABB")),))
    document.load_table("", table.with_settings({"votes_needed": "majority"}))
    user.wait_for_jobs()
    report = save_as("Ctrl+E", "report.html").read_text("utf-8")
    assert report.index("more yes than no") < report.index("Abstained") < report.rindex("A 3–0 and B 0–1")
    assert b"/Subtype /Image" in save_as("Ctrl+E", "report.pdf").read_bytes()
