"""Transfer of a table's settings and annotated blanks to a newer export of the same data.

Columns are matched by header, and rows by ID or name.
"""

import re
from typing import NamedTuple

import numpy as np

from engine.domain.problem import Problem
from engine.domain.settings import ChoiceSetting, PerColumnSetting
from engine.importing.document_settings import match_columns_by_header
from engine.importing.row_matching import RowMap, match_rows
from engine.table.cells import ANNOTATED_BLANK, BLANK_CODE, Array, Cells, get_blank_mask, is_numeric_text
from engine.table.data import COLUMNS, ROWS, SettingValue, TableData, normalize_name
from engine.table.edits import build_precomputed_edit
from engine.utils.text import capitalize_first, fold_case_and_accents, format_count, format_list, quote_text

# `is_newer_export` only samples its input, so that checking the clipboard is fast.
MAX_SAMPLED_CHARACTERS = 100_000
MAX_SAMPLED_NAMES = 50
MAX_LISTED_CELLS = 3
UNMATCHED = -1
WORD_PATTERN = re.compile(r"\w+")


class SettingsTransfer(NamedTuple):
    """The result of `transfer_settings`."""

    table: TableData  # the new table with the transferred state; the same object if nothing was transferred
    change_summary: str  # sentences on the differences in columns, settings and annotated blanks; empty if none
    has_same_rows: bool  # most rows of the smaller table are in both, so they describe the same group


def has_transferable_state(table: TableData) -> bool:
    """Return whether `table` has settings or annotated blanks, which a newer export may lack."""
    return bool(table.settings) or bool((table.cells.decimal_places == ANNOTATED_BLANK).any())


def transfer_settings(problem: Problem, old_table: TableData, new_table: TableData) -> SettingsTransfer | None:
    """Copy the settings and annotated blanks of `old_table` to `new_table`. Return None if they share no header."""
    new_headers = {index: fold_case_and_accents(name) for index, name in enumerate(new_table.column_names) if name}
    old_headers = [fold_case_and_accents(name) for name in old_table.column_names]
    old_column_by_new = match_columns_by_header(new_headers, old_headers)
    if not old_column_by_new:
        return None
    added_columns = [column for column in range(new_table.shape[COLUMNS]) if column not in old_column_by_new]
    removed_columns = sorted(set(range(old_table.shape[COLUMNS])) - set(old_column_by_new.values()))

    settings, unset_labels, overrides = _merge_settings(problem, old_table, new_table, old_column_by_new, added_columns)
    merged_table = new_table.with_settings(settings)
    for setting in problem.get_settings(*problem.questions):
        merged_table = merged_table.with_settings(setting.get_transfer_settings(old_table, merged_table))

    row_map = match_rows(old_table, new_table)
    column_map = {old_column: new_column for new_column, old_column in old_column_by_new.items()}
    cells, annotation_sentences = _transfer_annotations(problem, old_table, new_table, row_map, column_map)
    if cells is not new_table.cells:
        merged_table, _ = build_precomputed_edit(merged_table, cells).apply(merged_table)
    elif merged_table.settings == new_table.settings:
        merged_table = new_table

    def describe_columns(table: TableData, columns: list[int], status: str) -> str:
        names = format_list([quote_text(problem.schema.get_display_name(table, COLUMNS, column)) for column in columns])
        subject = format_count(len(columns), problem.schema.get_noun(merged_table, COLUMNS))
        verb = "is" if len(columns) == 1 else "are"
        return capitalize_first(f"{subject} {verb} {status}: {names}")

    sentences = []
    if added_columns:
        unset_clause = f", with no {format_list(unset_labels, conjunction='or')} yet" if unset_labels else ""
        sentences.append(f"{describe_columns(merged_table, added_columns, 'new')}{unset_clause}.")
    if removed_columns:
        sentences.append(f"{describe_columns(old_table, removed_columns, 'gone')}.")
    if overrides:
        sentences.append(f"The new table's own values count: {format_list(overrides, max_items=3)}.")
    for setting in problem.settings:
        if (
            isinstance(setting, ChoiceSetting)
            and setting.key in new_table.settings
            and setting.get_value(new_table) != setting.get_value(merged_table)
        ):
            sentences.append(f"“{setting.label}” is “{setting.choices[setting.get_value(merged_table)]}”, as before.")
    has_same_rows = 2 * len(row_map) > min(old_table.shape[ROWS], new_table.shape[ROWS])
    return SettingsTransfer(merged_table, " ".join([*sentences, *annotation_sentences]), has_same_rows)


def _merge_settings(
    problem: Problem,
    old_table: TableData,
    new_table: TableData,
    old_column_by_new: dict[int, int],
    added_columns: list[int],
) -> tuple[dict[str, SettingValue], list[str], list[str]]:
    """Map the settings of `old_table` onto the columns of `new_table`.

    Returns:
        The settings; the quoted labels of those that an added column still needs; and a phrase for each old value
        that a value in `new_table` overrides.
    """
    settings: dict[str, SettingValue] = dict(old_table.settings)
    unset_labels = []
    overrides = []
    for setting in problem.get_settings(*problem.questions):
        if not isinstance(setting, PerColumnSetting) or setting.key not in old_table.settings:
            continue
        old_texts = setting.get_values(old_table)
        new_texts = setting.get_values(new_table)
        merged_texts = list(new_texts)
        for new_column, old_column in old_column_by_new.items():
            old_text = old_texts[old_column]
            new_text = new_texts[new_column]
            if not (setting.prefers_file_value and new_text):
                merged_texts[new_column] = old_text
            elif old_text not in ("", new_text):
                name = quote_text(new_table.column_names[new_column])
                overrides.append(f"“{setting.label}” {new_text} for {name} (was {old_text})")
        settings[setting.key] = tuple(merged_texts)
        # A new column is expected to have a value only if most old columns have one.
        is_mostly_set = 2 * old_texts.count("") < len(old_texts)
        if (
            is_mostly_set
            and not setting.is_shared(old_table)
            and not all(merged_texts[column] for column in added_columns)
        ):
            unset_labels.append(f"“{setting.label}”")
    return settings, unset_labels, overrides


def _transfer_annotations(
    problem: Problem, old_table: TableData, new_table: TableData, row_map: RowMap, column_map: dict[int, int]
) -> tuple[Cells, list[str]]:
    """Copy annotated blanks of `old_table` to blank cells of `new_table`. Return the cells and a summary.

    `row_map` and `column_map` map an index in `old_table` to an index in `new_table`.
    """
    is_transferable = old_table.cells.decimal_places == ANNOTATED_BLANK
    for reason in problem.schema.cell_parser.source_reasons:
        is_transferable &= ~old_table.cells.get_reason_mask(reason)
    old_rows, old_columns = np.nonzero(is_transferable)
    new_rows = _build_index_array(row_map, old_table.shape[ROWS])[old_rows]
    new_columns = _build_index_array(column_map, old_table.shape[COLUMNS])[old_columns]
    has_column = new_columns != UNMATCHED
    has_cell = has_column & (new_rows != UNMATCHED)
    codes = new_table.cells.decimal_places[new_rows, new_columns]  # meaningless outside `has_cell`
    is_copied = has_cell & (codes == BLANK_CODE)
    outcomes = {
        "Taken over from the earlier table": is_copied,
        f"Replaced by a new {problem.schema.value_noun}": has_cell & ~get_blank_mask(codes),
        f"Not taken over, as no single {problem.schema.get_noun(old_table, ROWS)} matches": has_column & ~has_cell,
    }

    def describe_cell(index: int) -> str:
        position = int(old_rows[index]), int(old_columns[index])
        reason = quote_text(old_table.cells.get_text(*position))
        return f"{reason} for {problem.schema.describe_cell(old_table, *position)}"

    sentences = []
    for outcome, mask in outcomes.items():
        if len(indices := np.flatnonzero(mask)):
            examples = [describe_cell(index) for index in indices[:MAX_LISTED_CELLS].tolist()]
            sentences.append(f"{outcome}: {format_list(examples, len(indices), MAX_LISTED_CELLS)}.")
    if not is_copied.any():
        return new_table.cells, sentences
    annotations = old_table.cells[old_rows[is_copied], old_columns[is_copied]].copy_compact()
    return new_table.cells.with_block((new_rows[is_copied], new_columns[is_copied]), annotations), sentences


def _build_index_array(index_map: dict[int, int], length: int) -> Array:
    """Convert `index_map` to an array of `length` items, with UNMATCHED for each missing key."""
    indices = np.full(length, UNMATCHED)
    indices[list(index_map)] = list(index_map.values())
    return indices


def is_newer_export(text: str, table: TableData, *, at_first_cell: bool) -> bool:
    """Return whether pasted `text` is another version of the whole `table`, rather than a block of its cells.

    Pasting it as a block would leave the table's last rows below it, and each column's settings at their index.
    """
    sample_stride = len(table.column_names) // MAX_SAMPLED_NAMES + 1
    headers = [
        fold_case_and_accents(name)
        for name in table.column_names[::-sample_stride]
        if name and not is_numeric_text(name)
    ]
    has_enough_rows = 2 * text.count("\n") >= table.shape[ROWS]
    if not (headers and (has_enough_rows or at_first_cell)):
        return False
    text_prefix = fold_case_and_accents(text[:MAX_SAMPLED_CHARACTERS])
    separator_pattern = r"[\t\r\n]" if "\t" in text_prefix else r"[,;|\r\n]"
    cells = {normalize_name(cell.strip(' "')) for cell in set(re.split(separator_pattern, text_prefix))}
    # A name may have been joined from several cells, so compare only its first word.
    first_words = {
        match[0]
        for name in table.row_names[:MAX_SAMPLED_NAMES]
        if (match := WORD_PATTERN.search(fold_case_and_accents(name)))
    }
    first_cell = normalize_name(re.split(separator_pattern, text_prefix, maxsplit=1)[0].strip(' "'))
    starts_with_names = at_first_cell and first_cell not in map(fold_case_and_accents, table.column_names)
    if first_words and not starts_with_names and first_words.isdisjoint(WORD_PATTERN.findall(text_prefix)):
        return False
    shared_count = sum(header in cells for header in headers)
    has_most_headers = 2 * shared_count > len(headers)
    return shared_count == len(headers) or (has_most_headers and has_enough_rows and bool(table.settings))
