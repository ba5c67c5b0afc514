"""Migrates tables and documents that were stored by an earlier release with different defaults."""

from dataclasses import replace

import numpy as np

from engine.importing.schema import SavedColumnSettings, SavedDocument
from engine.problems.weights.categories import (
    CATEGORIES_SETTING,
    DROP_LOWEST_SETTING,
    bind_to_categories,
    get_categories,
    get_owner,
    has_categories,
    normalize_category_name,
)
from engine.problems.weights.formatting import parse_fraction
from engine.problems.weights.missing_scores import MISSING_SCORES_SETTING, find_missing_scores
from engine.problems.weights.ranking.settings import WEIGHTS_SETTING
from engine.problems.weights.scaling import (
    LOWER_IS_BETTER_SETTING,
    OUT_OF_SETTING,
    PENDING,
    RANKING_KEY,
    SCALE_SETTING,
    find_empty_subjects,
    get_extra_credit_mask,
)
from engine.table.cells import ANNOTATED_BLANK, Array, get_blank_mask
from engine.table.data import Diagnostic, TableData
from engine.utils.text import format_list


def migrate_table(table: TableData, question_key: str) -> TableData:
    """Return `table` with its earlier default scale stored, and a diagnostic if its results are corrected."""
    if OUT_OF_SETTING.key in table.settings and SCALE_SETTING.key not in table.settings:
        earlier_default = "percent" if has_categories(table) else "raw"
        scale = earlier_default if all(OUT_OF_SETTING.get_values(table)) else PENDING
        table = table.with_settings({SCALE_SETTING.key: scale})
    table = table.with_settings(bind_to_categories(table))
    corrections = _list_corrections(table, question_key)
    if not corrections:
        return table
    # A diagnostic with a cell is neither saved nor autosaved, so it appears only once.
    diagnostic = Diagnostic(
        f"The results were corrected on reopening: {format_list(list(corrections.values()))}.",
        cell=table.cells.find_first_blank(),
        code="results-corrected",
        fields={"corrections": list(corrections)},
    )
    return replace(table, diagnostics=(*table.diagnostics, diagnostic))


def migrate_document(document: SavedDocument) -> SavedDocument:
    """Return `document` with its earlier default scale stored, before its settings are matched to the table's columns.

    An earlier release left the scale empty only where it was percent, and wrote raw even where it was not chosen.
    A spreadsheet may have added subjects since.
    """
    saved = document.settings
    if not saved.needs_migration:
        return document
    saved = saved._replace(columns=_attribute_drop_counts(saved.columns))
    column_keys = {key for column in saved.columns for key in column.values_by_key}
    scale = saved.values_by_key.get(SCALE_SETTING.key)
    if not scale and {CATEGORIES_SETTING.key, OUT_OF_SETTING.key} <= column_keys:
        saved = saved._replace(values_by_key={**saved.values_by_key, SCALE_SETTING.key: "percent"})
    elif scale == "raw" and OUT_OF_SETTING.key not in column_keys:
        saved = saved._replace(values_by_key={**saved.values_by_key, SCALE_SETTING.key: ""})
    return document._replace(settings=saved)


def _attribute_drop_counts(columns: list[SavedColumnSettings]) -> list[SavedColumnSettings]:
    """Prefix each column's drop count with the category named in its weight, if that category still exists.

    That differs from the column's current category if a spreadsheet has moved the subject to another one.
    """
    names = (column.values_by_key.get(CATEGORIES_SETTING.key) for column in columns)
    names_by_key = {normalize_category_name(name): name for name in names if name}

    def attribute_count(column: SavedColumnSettings) -> SavedColumnSettings:
        count = column.values_by_key.get(DROP_LOWEST_SETTING.key)
        name = names_by_key.get(get_owner(column.values_by_key.get(WEIGHTS_SETTING.key, "")))
        if not (count and name):
            return column
        return column._replace(values_by_key={**column.values_by_key, DROP_LOWEST_SETTING.key: f"{name}={count}"})

    return list(map(attribute_count, columns))


def _list_corrections(table: TableData, question_key: str) -> dict[str, str]:
    """Return a clause, by code, for each rule that counts a cell of `table` differently than the earlier release."""
    is_blank = get_blank_mask(table.cells.decimal_places)
    if not is_blank.any():
        return {}
    mode = MISSING_SCORES_SETTING.get_choice(table)
    is_missing = find_missing_scores(table)
    is_extra_credit = get_extra_credit_mask(table)
    is_excused = table.cells.decimal_places == ANNOTATED_BLANK
    is_unannotated_blank = table.cells.is_blank
    is_empty_subject = find_empty_subjects(table.cells)
    is_unscored = is_blank & ~is_extra_credit & (is_blank.all(axis=1, keepdims=True) | is_empty_subject)
    is_uncounted = is_excused | (is_missing & (mode == "own")) | is_empty_subject

    corrections = {}
    if mode in ("zero", "drop") and not has_categories(table) and is_excused.any():
        corrections["excused"] = "excused work no longer counts as missing"
    if mode in ("zero", "drop") and (is_unscored & is_unannotated_blank).any():
        corrections["unscored"] = "a row or column with no score no longer counts"
    if mode == "zero" and (is_missing & LOWER_IS_BETTER_SETTING.get_mask(table)).any():
        corrections["lower-is-better"] = "a blank counts as the worst score where lower is better"
    if (
        mode in ("own", "drop")
        and not has_categories(table)
        and (is_unannotated_blank & is_extra_credit & ~is_empty_subject).any()
    ):
        corrections["extra-credit"] = "a blank in extra credit counts as 0"
    if question_key == RANKING_KEY and _has_unequal_redistribution(table, is_uncounted | is_extra_credit):
        corrections["redistributed-weight"] = "the weight of uncounted work is shared in proportion"
    return corrections


def _has_unequal_redistribution(table: TableData, is_uncounted: Array) -> bool:
    """Return whether some student has an uncounted category with a weight, and unequal weights on the others."""
    texts = WEIGHTS_SETTING.get_weight_texts(table)
    if not any(texts):
        return False
    weights = np.array([float(parse_fraction(text) or 0) for text in texts])
    is_uncounted_category = np.column_stack(
        [is_uncounted[:, list(category.columns)].all(axis=1) for category in get_categories(table)]
    )
    counted_weights = np.where(is_uncounted_category, np.nan, weights)
    is_unequal = np.fmin.reduce(counted_weights, axis=1) < np.fmax.reduce(counted_weights, axis=1)
    return bool((is_unequal & (is_uncounted_category & (weights > 0)).any(axis=1)).any())
