"""Editors for the Council settings: the voting rule and the grouping column."""

from typing import override

from PySide6.QtWidgets import QLineEdit

from engine.problems.council.tally import GROUP_SETTING, NO_GROUPING
from engine.problems.council.voting_rule import (
    VOTES_NEEDED_SETTING,
    VotingRuleKind,
    format_rule_text,
    parse_rule_setting,
    parse_rule_text,
)
from engine.table.data import ROWS
from gui.common.widgets import NoWheelComboBox, create_hbox, create_labeled_row, set_properties
from gui.document.document import Document
from gui.problems.setting_editor import SettingEditor

RULE_LABELS = {
    VotingRuleKind.CONTEST: "half of all seats (contest)",
    VotingRuleKind.MAJORITY_VOTING: "a majority of those voting",
    VotingRuleKind.MAJORITY_OF_SEATS: "a majority of all seats",
    VotingRuleKind.FRACTION_VOTING: "a share of those voting",
    VotingRuleKind.FRACTION_OF_SEATS: "a share of all seats",
    VotingRuleKind.FIXED_COUNT: "a count",
}
FRACTION_RULES = (VotingRuleKind.FRACTION_VOTING, VotingRuleKind.FRACTION_OF_SEATS)
DEFAULT_FRACTION = "2/3"


class VotesNeededEditor(SettingEditor):
    """A combo box of voting rules, with a text field for the rules that take a fraction or a count."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, VOTES_NEEDED_SETTING)
        self.combo_box = NoWheelComboBox()
        self.line_edit = set_properties(QLineEdit(maxLength=40), accessibleName="Share or count")
        self.combo_box.addItems(list(RULE_LABELS.values()))
        self.combo_box.activated.connect(lambda index: self.select_rule(list(RULE_LABELS)[index]))
        self.line_edit.setFixedWidth(self.fontMetrics().horizontalAdvance("3000000") + 12)
        self.line_edit.editingFinished.connect(self.finish_editing)
        self.setLayout(create_hbox(create_labeled_row(self.label, self.combo_box), self.line_edit))

    def _get_rule(self) -> tuple[VotingRuleKind, str]:
        """Return the current rule's kind and the text of its fraction or count."""
        return parse_rule_setting(self.document.table, self.document.question.key)

    def select_rule(self, kind: VotingRuleKind) -> None:
        """Switch to a rule of `kind`, with a default amount if the previous amount does not apply to it."""
        previous_kind, amount = self._get_rule()
        if kind in FRACTION_RULES and previous_kind not in FRACTION_RULES:
            amount = DEFAULT_FRACTION
        elif kind is VotingRuleKind.FIXED_COUNT and previous_kind is not VotingRuleKind.FIXED_COUNT:
            amount = str(self.document.table.shape[ROWS] // 2)
        self._apply_value(format_rule_text(kind, amount))
        self.focus_editor()

    @override
    def focus_editor(self) -> None:
        self.setFocus()
        self.line_edit.selectAll()

    @override
    def update_from_table(self) -> None:
        kind, amount = self._get_rule()
        has_amount = kind in (*FRACTION_RULES, VotingRuleKind.FIXED_COUNT)
        self.combo_box.setCurrentIndex(list(RULE_LABELS).index(kind))
        self.line_edit.setText(amount)
        self.line_edit.setVisible(has_amount)
        self.setFocusProxy(self.line_edit if has_amount else self.combo_box)

    @override
    def finish_editing(self) -> None:
        if not self.line_edit.isModified():
            return
        kind = self._get_rule()[0]
        amount = self.line_edit.text().strip()
        if not amount:
            self.update_from_table()
            return
        if kind in FRACTION_RULES and amount.isdecimal():
            amount += "%"  # For a fraction rule, "60" means 60% and must not be parsed as a count.
        is_complete_rule = parse_rule_text(amount)[0] is VotingRuleKind.FRACTION_VOTING
        self._apply_value(amount if is_complete_rule else format_rule_text(kind, amount))


class GroupColumnEditor(SettingEditor):
    """A combo box that selects the metadata column by which members are grouped."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, GROUP_SETTING)
        self.combo_box = NoWheelComboBox()
        self.combo_box.setSizeAdjustPolicy(NoWheelComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.combo_box.setMinimumContentsLength(8)
        self.combo_box.activated.connect(lambda: self._select_column(self.combo_box.currentText()))
        self.setLayout(create_labeled_row(self.label, self.combo_box))
        self.setFocusProxy(self.combo_box)

    def _select_column(self, header: str) -> None:
        default_header = GROUP_SETTING.get_default(self.document.table) or NO_GROUPING
        self._apply_value("" if header == default_header else header)

    @override
    def update_from_table(self) -> None:
        table = self.document.table
        selected_header = GROUP_SETTING.get_value(table) or NO_GROUPING
        headers = [column.header for column in table.metadata_columns if column.header]
        self.combo_box.clear()
        self.combo_box.addItems(list(dict.fromkeys([NO_GROUPING, *headers, selected_header])))
        self.combo_box.setCurrentText(selected_header)
