"""Combine rule findings into decisions, and apply them to a layout as exclusions, warnings or errors.

Keyword evidence and value evidence together exclude a row or column. Either one alone only needs confirmation.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from engine.importing.inference.context import (
    FINDING_CODES,
    AxisRules,
    EvidenceLevel,
    FindingKind,
    RuleContext,
    RuleFinding,
)
from engine.importing.inference.thresholds import MAX_SINGLE_INDEX_ACTIONS
from engine.importing.layout import ExclusionReason, TableLayout, group_exclusions
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils.errors import InputError, MessageFields, SuggestedAction
from engine.utils.text import capitalize_first

type DecisionMap = Mapping[int, Decision]

_METADATA_KINDS = FindingKind.ID, FindingKind.ROW_METADATA


class DecisionAction(Enum):
    """The treatment of a row or column that has findings."""

    EXCLUDE = auto()
    EXCLUDE_WITH_WARNING = auto()
    KEEP_WITH_WARNING = auto()
    ASK_USER = auto()  # importing it as data is probably wrong


class Decision(NamedTuple):
    """The action for one row or column, and the finding that justifies it."""

    action: DecisionAction
    finding: RuleFinding  # the finding to report to the user
    is_value_based: bool = True

    @property
    def is_excluded(self) -> bool:
        return self.action in (DecisionAction.EXCLUDE, DecisionAction.EXCLUDE_WITH_WARNING)


def combine_findings(findings: Iterable[RuleFinding]) -> dict[int, Decision]:
    """Return the decision for each index whose findings require an action, in index order."""
    findings_by_index: dict[int, list[RuleFinding]] = {}
    for finding in findings:
        findings_by_index.setdefault(finding.axis_index, []).append(finding)
    return {
        index: decision for index in sorted(findings_by_index) if (decision := _make_decision(findings_by_index[index]))
    }


def _make_decision(findings: list[RuleFinding]) -> Decision | None:
    """Choose the action for the `findings` of one row or column, or return None if they are too weak."""
    findings = sorted(findings, key=lambda finding: (-finding.evidence, list(FindingKind).index(finding.kind)))
    if findings[0].evidence is EvidenceLevel.STRUCTURAL:
        return _create_exclusion_decision(findings[0], findings[0].is_tentative)
    keyword_findings = [finding for finding in findings if finding.evidence.is_from_keywords]
    value_findings = [finding for finding in findings if not finding.evidence.is_from_keywords]
    consistent_pairs = [
        (keyword_finding, value_finding)
        for value_finding in value_findings
        for keyword_finding in keyword_findings
        if _are_findings_consistent(keyword_finding, value_finding)
    ]
    if consistent_pairs:
        keyword_finding, value_finding = max(
            consistent_pairs, key=lambda pair: (not pair[1].is_tentative, pair[0].kind is pair[1].kind)
        )
        reported = value_finding if keyword_finding.kind is FindingKind.NON_DATA else keyword_finding
        return _create_exclusion_decision(reported._replace(reason=""), value_finding.is_tentative)
    if value_findings and value_findings[0].evidence >= EvidenceLevel.STRONG_PATTERN:
        is_conclusive = value_findings[0].evidence is EvidenceLevel.CONCLUSIVE
        return Decision(
            DecisionAction.ASK_USER if is_conclusive else DecisionAction.KEEP_WITH_WARNING, value_findings[0]
        )
    if keyword_findings and keyword_findings[0].evidence is EvidenceLevel.STRONG_KEYWORD:
        return Decision(DecisionAction.KEEP_WITH_WARNING, keyword_findings[0], is_value_based=False)
    return None


def _create_exclusion_decision(finding: RuleFinding, is_tentative: bool) -> Decision:
    return Decision(DecisionAction.EXCLUDE_WITH_WARNING if is_tentative else DecisionAction.EXCLUDE, finding)


def _are_findings_consistent(keyword_finding: RuleFinding, value_finding: RuleFinding) -> bool:
    """Return whether `value_finding` is strong enough to confirm `keyword_finding`."""
    if keyword_finding.kind is value_finding.kind:
        return value_finding.evidence >= (
            EvidenceLevel.CONSISTENT
            if keyword_finding.evidence is EvidenceLevel.STRONG_KEYWORD
            else EvidenceLevel.WEAK_PATTERN
        )
    min_evidence = (
        EvidenceLevel.WEAK_PATTERN if keyword_finding.kind is FindingKind.NON_DATA else EvidenceLevel.STRONG_PATTERN
    )
    return keyword_finding.evidence is EvidenceLevel.STRONG_KEYWORD and value_finding.evidence >= min_evidence


def evaluate_rules(context: RuleContext, rules: AxisRules) -> dict[int, Decision]:
    """Run the keyword rules, then the value rules, and return the decisions by row or column index."""
    keyword_findings = [finding for rule in rules.keyword_rules for finding in rule(context)]
    value_context = RuleContext(context.layout, context.classifier, context.nouns, keyword_findings)
    return combine_findings(
        [*keyword_findings, *(finding for rule in rules.value_rules for finding in rule(value_context))]
    )


def _format_reason(context: RuleContext, decision: Decision) -> str:
    return decision.finding.reason or decision.finding.kind.value.format(*context.nouns)


def apply_decisions(context: RuleContext, decisions: tuple[DecisionMap, DecisionMap]) -> TableLayout:
    """Return the layout of `context` with the (row, column) `decisions` applied.

    Exclusions that would empty an axis become warnings instead.
    """
    layout = context.layout
    retained = (dict[int, Decision](), dict[int, Decision]())
    for axis in (ROWS, COLUMNS):
        excluded = {index: decision for index, decision in decisions[axis].items() if decision.is_excluded}
        if len(excluded) == len(layout.get_indices(axis)):
            excluded = {}
        reasons = (
            (
                index,
                ExclusionReason(
                    FINDING_CODES[decision.finding.kind],
                    _format_reason(context, decision),
                    decision.action is DecisionAction.EXCLUDE_WITH_WARNING,
                    decision.finding.kind in _METADATA_KINDS,
                ),
            )
            for index, decision in excluded.items()
        )
        layout = layout.with_exclusions(group_exclusions(axis, reasons))
        retained[axis].update({index: decision for index, decision in decisions[axis].items() if index not in excluded})
    return _add_warnings(context, layout, retained) if any(retained) else layout


def _add_warnings(context: RuleContext, layout: TableLayout, retained: tuple[DecisionMap, DecisionMap]) -> TableLayout:
    """Add warnings for the `retained` rows and columns, and an error for those whose action is ASK_USER."""
    actions = _build_exclusion_actions(layout, retained)
    blocking = [
        {index: decision for index, decision in axis_decisions.items() if decision.action is DecisionAction.ASK_USER}
        for axis_decisions in retained
    ]
    non_blocking = [
        {index: decision for index, decision in retained[axis].items() if index not in blocking[axis]}
        for axis in (0, 1)
    ]
    for (text, is_plural, fields), (anonymous_text, _, _) in zip(
        _iter_warning_clauses(context, non_blocking),
        _iter_warning_clauses(context, non_blocking, anonymous=True),
        strict=True,
    ):
        suffix = f", but {'were' if is_plural else 'was'} read as data."
        layout = layout.with_warning(
            text + suffix,
            *(() if any(blocking) else actions),
            anonymous_text=anonymous_text + suffix,
            code="possibly-not-data",
            fields=fields,
        )
    if not any(blocking):
        return layout
    keep_options = {
        key: text
        for axis in (ROWS, COLUMNS)
        if blocking[axis]
        for key, text in layout.to_selection_option(axis).items()
    }
    message = " ".join(f"{text}." for text, _, _ in _iter_warning_clauses(context, blocking))
    pronoun = "them" if sum(map(len, blocking)) > 1 else "it"
    error = InputError(
        f"{message} Leave {pronoun} out?",
        suggested_actions=[*actions, SuggestedAction(f"Keep {pronoun} as data", keep_options)],
        code="probably-not-data",
        fields={"row_count": len(blocking[ROWS]), "column_count": len(blocking[COLUMNS])},
    )
    return replace(layout, error=error)


def _iter_warning_clauses(
    context: RuleContext, retained: list[dict[int, Decision]], *, anonymous: bool = False
) -> Iterator[tuple[str, bool, MessageFields]]:
    """Yield (clause, is_plural, fields) for each axis and reason, such as "Rows 27 and 30 look like totals"."""
    for axis in (ROWS, COLUMNS):
        indices_by_reason: dict[str, list[int]] = {}
        for index, decision in retained[axis].items():
            indices_by_reason.setdefault(_format_reason(context, decision), []).append(index)
        for reason, indices in indices_by_reason.items():
            is_plural = len(indices) > 1
            subject = capitalize_first(context.layout.describe_indices(axis, indices, 4, anonymous=anonymous))
            code = FINDING_CODES[retained[axis][indices[0]].finding.kind]
            fields = {"reason": code, **context.layout.get_index_fields(axis, indices, 4)}
            yield f"{subject} {'look' if is_plural else 'looks'} like {reason}", is_plural, fields


def _build_exclusion_actions(layout: TableLayout, retained: tuple[DecisionMap, DecisionMap]) -> list[SuggestedAction]:
    """Build the actions that exclude subsets of `retained`.

    The subsets are, in order: all entries, the columns, those with the strongest evidence, those with value evidence,
    and single entries.
    """
    all_entries = [(axis, index) for axis in (ROWS, COLUMNS) for index in retained[axis]]
    strong_entries = [
        (axis, index)
        for axis, index in all_entries
        if retained[axis][index].action is not DecisionAction.KEEP_WITH_WARNING
    ]
    value_based = [(axis, index) for axis, index in all_entries if retained[axis][index].is_value_based]
    column_entries = [(axis, index) for axis, index in all_entries if axis == COLUMNS]
    single_entries = [
        [entry]
        for entry in sorted(all_entries, key=lambda entry: entry not in strong_entries)[:MAX_SINGLE_INDEX_ACTIONS]
    ]
    actions = {}
    for subset in filter(None, [all_entries, column_entries, strong_entries, value_based, *single_entries]):
        options = dict[str, object]()
        names = []
        for axis in (ROWS, COLUMNS):
            if indices := [index for entry_axis, index in subset if entry_axis == axis]:
                options |= layout.drop_indices(axis, indices).to_selection_option(axis)
                names.append(layout.describe_indices(axis, indices, 2))
        actions[tuple(subset)] = SuggestedAction(f"Leave out {' and '.join(names)}", options)
    return list(actions.values())


def use_ids_as_names(layout: TableLayout, column_decisions: DecisionMap) -> TableLayout:
    """Use the first excluded ID column as the name column of a `layout` that has none."""
    id_columns = [
        column
        for column, decision in column_decisions.items()
        if decision.finding.kind is FindingKind.ID and column not in layout.columns
    ]
    if not id_columns:
        return layout
    text = f"The {FindingKind.ID.value} in {layout.describe_index(COLUMNS, id_columns[0])} are used as names."
    return replace(layout, name_columns=(id_columns[0],)).with_diagnostics(
        Diagnostic(text, code="ids-as-names", fields=layout.get_index_fields(COLUMNS, id_columns[:1]))
    )


def select_unanswered_decisions(decisions: DecisionMap, candidates: Array, selection: Array) -> dict[int, Decision]:
    """Return the `decisions` that an explicit `selection` of rows or columns leaves open, as warnings.

    Selecting an excluded index overrides its exclusion. Selecting exactly the default indices answers the blocking
    question with "keep", or confirms the warnings if there is no such question.

    Args:
        candidates: The indices for which the `decisions` were made.
    """
    excluded_indices = [index for index, decision in decisions.items() if decision.is_excluded]
    open_actions = {DecisionAction.KEEP_WITH_WARNING, DecisionAction.ASK_USER}
    if np.array_equal(candidates[~np.isin(candidates, excluded_indices)], selection):
        has_question = any(decision.action is DecisionAction.ASK_USER for decision in decisions.values())
        open_actions = {DecisionAction.KEEP_WITH_WARNING} if has_question else set()
    return {
        index: decision._replace(action=DecisionAction.KEEP_WITH_WARNING)
        for (index, decision), is_selected in zip(decisions.items(), np.isin(list(decisions), selection), strict=True)
        if is_selected and decision.action in open_actions
    }


def downgrade_to_warnings(decisions: DecisionMap) -> dict[int, Decision]:
    """Reduce `decisions` to warnings about totals, ranks and comments.

    A table that Gridproof saved must reopen complete, so what a spreadsheet may have added is never excluded.
    """
    return {
        index: decision._replace(action=DecisionAction.KEEP_WITH_WARNING)
        for index, decision in decisions.items()
        if decision.is_value_based
        and decision.finding.kind in (FindingKind.COMPUTED, FindingKind.RANK, FindingKind.COMMENTS)
    }
