"""Formats an import result as text and actions, for the preview dialog and the page's notifications."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.importing import ImportResult, overrides, reader
from engine.importing.sheet import SheetKind
from engine.table.cells import BLANK_CODE
from engine.table.data import ROWS, SettingValues
from engine.utils.text import format_count, format_list
from gui.common.notifications import NotificationAction

MAX_SAMPLED_CELLS = 20  # cells that are checked to decide whether a row is blank
MAX_LISTED_ROWS = 6


def is_notation(import_result: ImportResult) -> bool:
    """Return whether the source is a puzzle in a compact notation instead of a table."""
    return import_result.layout is not None and import_result.layout.sheet.kind is SheetKind.NOTATION


def build_suggestion_actions(
    import_result: ImportResult, apply_options: Callable[[Mapping[str, Any]], None]
) -> list[NotificationAction]:
    """Return an action for each suggestion, which calls `apply_options` with the suggestion's option changes.

    Each label includes the resulting table size, except for a notation, whose interpretations all have the same size.
    """
    actions = []
    for suggestion in import_result.suggestions:
        label = suggestion.label if is_notation(import_result) else f"{suggestion.label} → {suggestion.result_summary}"
        actions.append(NotificationAction(label, partial(apply_options, suggestion.options)))
    return actions


def get_diagnostic_texts(import_result: ImportResult, *, warnings: bool) -> list[str]:
    """Return the texts of the warnings if `warnings` is true, and otherwise of the informational diagnostics."""
    texts = [diagnostic.text for diagnostic in import_result.diagnostics if diagnostic.needs_confirmation == warnings]
    return texts if warnings else texts + _describe_excluded_rows(import_result)


def _describe_excluded_rows(import_result: ImportResult) -> list[str]:
    """Return a sentence that lists the non-blank rows outside the user's selection, or an empty list.

    The importer does not report rows that the user excluded, but a drag can easily end one row too early.
    """
    layout = import_result.layout
    if layout is None or not import_result.options.rows:
        return []
    sheet = overrides.get_source_sheet(layout)
    excluded_rows = np.flatnonzero(overrides.get_axis_roles(layout)[ROWS] == overrides.AxisRole.EXCLUDED)
    has_content = (sheet.cells.decimal_places[excluded_rows, :MAX_SAMPLED_CELLS] != BLANK_CODE).any(axis=1)
    excluded_rows = excluded_rows[has_content]
    labels = [f"row {sheet.get_source_number(ROWS, index)}" for index in excluded_rows[:MAX_LISTED_ROWS].tolist()]
    return [f"Not marked as data: {format_list(labels, len(excluded_rows))}."] if labels else []


def get_info_texts(import_result: ImportResult, wording_settings: SettingValues) -> list[str]:
    """Return the informational texts, with the summary rewritten to use the nouns in `wording_settings`."""
    texts = get_diagnostic_texts(import_result, warnings=False)
    table = import_result.table
    if table and _has_summary(import_result):
        texts[0] = reader.format_import_summary(import_result.schema, replace(table, settings=wording_settings))
    return texts


def get_detail_texts(import_result: ImportResult) -> list[str]:
    """Return the informational texts without the summary, which the preview shows as its headline."""
    texts = get_diagnostic_texts(import_result, warnings=False)
    return texts[1:] if _has_summary(import_result) else texts


def _has_summary(import_result: ImportResult) -> bool:
    """Return whether the first diagnostic is the summary. Contest text and imports without a table have none."""
    return any(diagnostic.code == "import-summary" for diagnostic in import_result.diagnostics[:1])


def format_import_headline(import_result: ImportResult) -> tuple[str, str]:
    """Return the preview's headline and, separately because it may be long, the list of column names."""
    if import_result.table is None:
        is_format_unknown = import_result.suggestions or not import_result.layout
        return "How should this be read?" if is_format_unknown else "Where is the data?", ""
    if _has_summary(import_result):
        return reader.format_summary_parts(import_result.schema, import_result.table)
    rows_text, columns_text = import_result.schema.format_axis_counts(import_result.table)
    return f"Read {rows_text} and {columns_text}.", ""


def format_import_size(import_result: ImportResult) -> str:
    """Return the table's size, counting unreadable and missing cells separately as the importer's messages do."""
    schema = import_result.schema
    table = import_result.table
    if table is None:
        return "No data chosen yet"
    size = " × ".join(schema.format_axis_counts(table))
    invalid_count = schema.count_invalid_cells(table)
    if not invalid_count:
        return size
    blank_mask = table.cells.is_blank
    missing_count = int(np.count_nonzero(schema.find_invalid_cells(table) & blank_mask))
    counts = [(invalid_count - missing_count, "unreadable cell"), (missing_count, f"missing {schema.value_noun}")]
    return f"{size}, with {format_list([format_count(count, noun) for count, noun in counts if count])}"
