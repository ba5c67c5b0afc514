"""The gradebook's schema and import hooks.

They extract the settings that a file states (each column's maximum, weight, direction and category), restore subjects
that have no scores yet, and decide which blank cells are missing scores.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import override

import numpy as np

from engine.domain.settings import SELECTED_TEXT, Setting, parse_list_option
from engine.importing.hooks import ImportHooks
from engine.importing.inference.column_rules import is_metadata_header
from engine.importing.inference.data_range import NO_VALUES_CODE
from engine.importing.inference.thresholds import (
    EDGE_COLUMN_COUNT,
    MAX_EDGE_OUTLIERS,
    MAX_FREQUENCY_SAMPLE_ROWS,
    SMALL_ROW_COUNT,
)
from engine.importing.layout import TableLayout
from engine.importing.options import ImportOptions, ProblemOption, join_option_list
from engine.importing.schema import SavedDocument, TableSchema
from engine.importing.sheet import Sheet
from engine.importing.vocabulary import match_keywords
from engine.problems.weights.categories import CATEGORIES_SETTING, bind_to_categories
from engine.problems.weights.import_rules import parse_direction_rows
from engine.problems.weights.migration import migrate_document
from engine.problems.weights.missing_scores import MISSING_SCORES_CLI_HINT, MISSING_SCORES_SETTING, find_missing_scores
from engine.problems.weights.platforms import identify_platform, mark_unassigned_cells, parse_header_max_score
from engine.problems.weights.ranking.settings import WEIGHTS_SETTING
from engine.problems.weights.scaling import (
    LOWER_IS_BETTER_SETTING,
    OUT_OF_SETTING,
    get_extra_credit_mask,
    get_import_settings,
)
from engine.problems.weights.score_parser import find_column_maxima
from engine.problems.weights.thresholds import MIN_PERCENTAGE_VALUE
from engine.table.cells import Array, Cells, get_blank_mask
from engine.table.data import COLUMNS, ROWS, Diagnostic, SettingValues, TableData
from engine.utils.errors import SuggestedAction
from engine.utils.progress import ProgressCallback
from engine.utils.text import capitalize_first, quote_text

MISSING_ROW_AVERAGE = "own"
MISSING_OPTION = ProblemOption(
    key="missing",
    cli_help="leave such rows out, count 0, or count their own average",
    form_label="Missing scores",
    choices={
        "": "ask",
        "drop": "leave the student out",
        "zero": "count 0",
        MISSING_ROW_AVERAGE: "count their own average",
    },
    unanswered_summary="with missing scores",
)
# The importer needs these settings: blank extra credit is no missing score, and a blank column is a subject if they
# have a value for it.
SETTING_OPTIONS = tuple(
    ProblemOption(key=setting.key, is_setting=True) for setting in (CATEGORIES_SETTING, OUT_OF_SETTING, WEIGHTS_SETTING)
)


def extract_settings(
    layout: TableLayout, raw_cells: Cells, diagnostics: list[Diagnostic]
) -> dict[str, tuple[str, ...]]:
    """Return the per-column settings that the file or the import options state, by setting key."""
    settings = {} if layout.sheet.is_data_only else {OUT_OF_SETTING.key: _extract_max_scores(layout, raw_cells)}
    for setting, row in ((OUT_OF_SETTING, layout.maxima_row), (WEIGHTS_SETTING, layout.weights_row)):
        if row is not None:
            settings[setting.key] = tuple(layout.sheet.cells[row, layout.columns].to_texts())
    for row, lower_is_better in parse_direction_rows(layout).items():
        if any(lower_is_better) and row not in layout.rows:
            settings[LOWER_IS_BETTER_SETTING.key] = tuple(
                SELECTED_TEXT if is_selected else "" for is_selected in lower_is_better
            )
            diagnostics.append(_describe_setting_row(layout, LOWER_IS_BETTER_SETTING, row))
    settings = {key: tuple(re.sub(r"[.,]00?$", "", text) for text in texts) for key, texts in settings.items()}
    for setting, option in (
        (CATEGORIES_SETTING, layout.value_options.get_value(CATEGORIES_SETTING.key)),
        (OUT_OF_SETTING, layout.value_options.get_value(OUT_OF_SETTING.key)),
    ):
        if option and len(texts := parse_list_option(option, keep_empty=True)) == len(layout.columns):
            settings[setting.key] = tuple(texts)
    return {key: texts for key, texts in settings.items() if any(texts)}


def apply_category_row(layout: TableLayout) -> TableLayout:
    """Return `layout` with the categories option set from a `Category` row above the scores, if it is not yet set."""
    first_data_row = int(layout.rows[0]) if len(layout.rows) else 0
    for row in range(max(0, first_data_row - MAX_EDGE_OUTLIERS), first_data_row):
        if (
            row != layout.header_row
            and "category" in match_keywords(layout.get_row_name(row)).exact
            and not layout.value_options.get_value(CATEGORIES_SETTING.key)
        ):
            category_names = join_option_list(layout.sheet.cells[row, layout.columns].to_texts())
            diagnostic = _describe_setting_row(layout, CATEGORIES_SETTING, row)
            value_options = layout.value_options.with_changes({CATEGORIES_SETTING.key: category_names})
            return replace(layout, value_options=value_options).with_diagnostics(diagnostic)
    return layout


def _describe_setting_row(layout: TableLayout, setting: Setting, row: int) -> Diagnostic:
    """Return the diagnostic that `setting` was read from `row`."""
    prefix = f"Set {quote_text(setting.label)} from"
    return Diagnostic(
        f"{prefix} {layout.describe_index(ROWS, row)}.",
        anonymous_text=f"{prefix} {layout.sheet.describe_position(ROWS, row)}.",
        code="setting-from-row",
        fields={"setting": setting.key, "row": layout.sheet.get_source_number(ROWS, row)},
    )


def _find_adjacent_max_score(layout: TableLayout, column: int) -> str:
    """Return the maximum in a next column such as `Quiz 1 - Max Points` if it is constant, or an empty string."""
    header = layout.get_header(column)
    next_column = column + 1
    if (
        not header
        or next_column == layout.sheet.cells.shape[COLUMNS]
        or not layout.get_header(next_column).startswith(header)
    ):
        return ""
    if "maxima" not in match_keywords(layout.get_header(next_column).removeprefix(header)).exact:
        return ""
    max_scores = set(layout.sheet.cells[layout.rows, next_column].to_texts()) - {""}
    return max_scores.pop() if len(max_scores) == 1 else ""


def _extract_max_scores(layout: TableLayout, raw_cells: Cells) -> tuple[str, ...]:
    """Return each data column's maximum, taken from its cells, its header or the next column, in that order."""
    cell_maxima = find_column_maxima(raw_cells)
    if not cell_maxima and layout.header_row is None:
        return ()
    return tuple(
        cell_maxima.get(index)
        or parse_header_max_score(layout.get_header(column))
        or _find_adjacent_max_score(layout, column)
        for index, column in enumerate(layout.columns.tolist())
    )


def restore_blank_subjects(layout: TableLayout, options: ImportOptions) -> TableLayout:
    """Return `layout` with the excluded blank columns restored for which the file or `options` give a setting."""
    if layout.error or not (blank_columns := _find_blank_columns(layout)):
        return layout
    full_layout = layout.with_indices(COLUMNS, np.union1d(layout.columns, blank_columns))
    raw_cells = GradebookImportHooks().get_raw_cells(full_layout, [])
    file_settings = extract_settings(full_layout, raw_cells, []).values()
    # With categories, the weights have a value for each category and not for each column.
    option_lists = (
        parse_list_option(text, keep_empty=True)
        for text in (
            options.get_value(OUT_OF_SETTING.key),
            options.get_value(CATEGORIES_SETTING.key) or options.get_value(WEIGHTS_SETTING.key),
        )
    )
    settings = [*file_settings, *(texts for texts in option_lists if len(texts) == len(full_layout.columns))]
    restored_columns = [
        column
        for index, column in enumerate(full_layout.columns.tolist())
        if column in blank_columns and any(texts[index] for texts in settings)
    ]
    exclusions = tuple(
        exclusion._replace(indices=[index for index in exclusion.indices if index not in restored_columns])
        if exclusion.axis == COLUMNS
        else exclusion
        for exclusion in layout.exclusions
    )
    return replace(
        layout, columns=np.union1d(layout.columns, np.array(restored_columns, np.intp)), exclusions=exclusions
    )


def _find_blank_columns(layout: TableLayout) -> list[int]:
    """Return the columns that were excluded for having no scores, and whose header may name a subject."""
    headers = {
        column: layout.get_header(column)
        for exclusion in layout.exclusions
        if (exclusion.axis, exclusion.reason.code) == (COLUMNS, NO_VALUES_CODE)
        for column in exclusion.indices
    }
    platform = identify_platform(layout.get_leading_headers()) if headers else None
    platform_columns = (
        platform.find_non_data_columns(dict(enumerate(layout.get_leading_headers())) | headers) if platform else []
    )
    return [
        column
        for column, header in headers.items()
        if header and column not in platform_columns and not is_metadata_header(header)
    ]


def _iter_fraction_warnings(layout: TableLayout, raw_cells: Cells) -> Iterator[Diagnostic]:
    """Yield a warning for the first value such as 0.77 in a column of percentages, within the leading cells."""
    if layout.sheet.is_data_only or layout.sheet.has_known_headers or not raw_cells.size:
        return
    values = raw_cells[:MAX_FREQUENCY_SAMPLE_ROWS, :EDGE_COLUMN_COUNT].to_floats()
    is_fraction = (values > 0) & (values < 1)
    is_percentage = (values > MIN_PERCENTAGE_VALUE) & (values <= 100)
    is_suspect_column = ((values > 0) == (is_fraction | is_percentage)).all(axis=0) & (
        is_percentage.sum(axis=0) >= SMALL_ROW_COUNT * is_fraction.sum(axis=0)
    )
    for row, column in np.argwhere(is_fraction & is_suspect_column)[:1].tolist():
        position = layout.sheet.describe_cell(int(layout.rows[row]), int(layout.columns[column]))
        text = raw_cells.get_text(row, column)
        yield Diagnostic(
            f"{capitalize_first(position)} has {text}, far below the rest of its column. "
            f"If it means {100 * values[row, column]:g}%, correct that cell.",
            needs_confirmation=True,
            cell=(row, column),
            code="fraction-among-percentages",
            fields={"text": text, **layout.get_index_fields(COLUMNS, [int(layout.columns[column])])},
        )


class GradebookSchema(TableSchema):
    """A schema in which `MISSING_SCORES_SETTING` determines the meaning of blank cells."""

    missing_value_actions = (
        SuggestedAction("Leave those students out", {MISSING_OPTION.key: "drop"}),
        SuggestedAction("Count blanks as 0", {MISSING_OPTION.key: "zero"}),
        SuggestedAction("Use their own average", {MISSING_OPTION.key: MISSING_ROW_AVERAGE}),
    )
    missing_value_cli_hint = MISSING_SCORES_CLI_HINT

    @override
    def select_solved_rows(self, table: TableData) -> TableData:
        if MISSING_SCORES_SETTING.get_value(table) != "drop":
            return table
        return table.select_rows(np.flatnonzero(~find_missing_scores(table).any(axis=1)))

    @override
    def get_blank_meaning(self, table: TableData) -> str | None:
        student = self.get_noun(table, ROWS)
        meanings = {
            MISSING_ROW_AVERAGE: f"the {student}'s own average",
            "zero": "0",
            "drop": f"a reason to leave the {student} out",
        }
        if meaning := meanings.get(str(table.settings.get(MISSING_SCORES_SETTING.key))):
            return meaning
        return "0 in extra credit, and otherwise not counted" if get_extra_credit_mask(table).any() else "not counted"

    @override
    def find_invalid_cells(self, table: TableData) -> Array:
        """Return a mask of the text cells, and of the missing scores if `MISSING_SCORES_SETTING` is "ask"."""
        invalid_mask: Array = table.cells.is_text
        if MISSING_SCORES_SETTING.get_value(table) == "ask":
            invalid_mask |= find_missing_scores(table)
        return invalid_mask


class GradebookImportHooks(ImportHooks):
    """Import hooks that read a gradebook's settings and migrate its saved documents."""

    @override
    def infer_layout(
        self, schema: TableSchema, sheet: Sheet, options: ImportOptions, progress: ProgressCallback
    ) -> TableLayout:
        return restore_blank_subjects(super().infer_layout(schema, sheet, options, progress), options)

    @override
    def refine_interactive_layout(self, layout: TableLayout) -> TableLayout:
        """Apply a category row. Categories change the answers, so the command line takes them only from its option."""
        return apply_category_row(layout)

    @override
    def get_raw_cells(self, layout: TableLayout, diagnostics: list[Diagnostic]) -> Cells:
        raw_cells = super().get_raw_cells(layout, diagnostics)
        diagnostics += _iter_fraction_warnings(layout, raw_cells)
        return mark_unassigned_cells(layout, raw_cells, diagnostics)

    @override
    def extract_settings(self, layout: TableLayout, raw_cells: Cells, diagnostics: list[Diagnostic]) -> SettingValues:
        settings = extract_settings(layout, raw_cells, diagnostics)
        return {**settings, **get_import_settings(settings.get(OUT_OF_SETTING.key, ()), raw_cells)}

    @override
    def prepare_document(self, document: SavedDocument) -> SavedDocument:
        return migrate_document(document)

    @override
    def normalize_saved_settings(self, table: TableData) -> TableData:
        return table.with_settings(bind_to_categories(table))

    @override
    def get_setting_overrides(self, table: TableData, options: ImportOptions) -> SettingValues:
        """Return the option `missing` as a setting. "drop" and "zero" need a blank cell or an existing setting."""
        policy = options.get_value(MISSING_OPTION.key)
        is_applicable = policy and (
            policy == MISSING_ROW_AVERAGE
            or MISSING_SCORES_SETTING.key in table.settings
            or get_blank_mask(table.cells.decimal_places).any()
        )
        return {MISSING_SCORES_SETTING.key: policy} if is_applicable else {}
