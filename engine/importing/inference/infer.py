"""Infer a sheet's layout: first the structure from the cell kinds, then the exclusions from the rules.

The user's options always override the inference.
"""

import re
from dataclasses import replace

import numpy as np

from engine.importing.inference import data_range, headers
from engine.importing.inference.context import AxisRules, FindingKind, InferenceSpec, RuleContext
from engine.importing.inference.data_range import (
    exclude_valueless_rows,
    find_added_comment_columns,
    find_value_columns,
    validate_row_widths,
)
from engine.importing.inference.decisions import (
    DecisionMap,
    apply_decisions,
    downgrade_to_warnings,
    evaluate_rules,
    select_unanswered_decisions,
    use_ids_as_names,
)
from engine.importing.inference.headers import infer_name_columns, merge_header_rows
from engine.importing.inference.thresholds import (
    EDGE_COLUMN_COUNT,
    EDGE_ROW_COUNT,
    MAX_COMPARED_COLUMNS,
    SAMPLE_ROW_COUNT,
)
from engine.importing.inference.value_patterns import are_distinct_integers
from engine.importing.layout import Exclusion, ExclusionReason, TableLayout
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.sheet import METADATA_PREFIX, Sheet, is_numeric_selection, parse_selection
from engine.importing.values.base import CellClassifier
from engine.table.cells import BLANK_CODE, Array, Cells
from engine.table.data import COLUMNS, ROWS, normalize_name
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import quote_text


def apply_selection_options(layout: TableLayout, options: ImportOptions) -> TableLayout:
    """Apply the header, column and row selections in `options` to `layout`, in that order."""
    layout = apply_header_option(layout, options)
    layout = apply_column_options(layout, options)
    return apply_rows_option(layout, options)


def apply_header_option(layout: TableLayout, options: ImportOptions) -> TableLayout:
    """Set the header row from `options.header`, and exclude the rows above it."""
    cells = layout.sheet.cells
    if options.header == OPTION_NONE:
        return replace(layout, header_row=None, rows=np.arange(cells.shape[ROWS]))
    if not options.header:
        return layout
    header_row = int(_resolve_selection(layout, ROWS, options.header)[-1])
    non_empty_rows = [row for row in range(header_row) if any(cells[row, :MAX_COMPARED_COLUMNS].to_texts())]
    exclusion = Exclusion(ROWS, non_empty_rows, ExclusionReason("above-header", "above the headings"))
    return replace(
        layout.with_exclusions([exclusion]), header_row=header_row, rows=layout.rows[layout.rows > header_row]
    )


def apply_column_options(layout: TableLayout, options: ImportOptions) -> TableLayout:
    """Set the name, data and metadata columns from `options.labels`, `options.columns` and `options.carry`."""
    if options.labels:
        name_columns = (
            () if options.labels == OPTION_NONE else tuple(_resolve_selection(layout, COLUMNS, options.labels).tolist())
        )
        layout = replace(layout, name_columns=name_columns)
    if options.columns:
        layout = replace(layout, columns=_resolve_selection(layout, COLUMNS, options.columns))
        if not options.labels:
            layout = replace(
                layout, name_columns=tuple(column for column in layout.name_columns if column not in layout.columns)
            )
    saved_metadata_columns = (
        []
        if layout.header_row is None
        else _find_metadata_indices(layout.sheet.cells[layout.header_row], layout.header_offset)
    )
    metadata_columns = [
        column for column in saved_metadata_columns if not (options.columns and column in layout.columns)
    ]
    layout = layout.drop_indices(COLUMNS, metadata_columns)
    if options.carry:
        metadata_columns = (
            [] if options.carry == OPTION_NONE else _resolve_selection(layout, COLUMNS, options.carry).tolist()
        )
    if layout.sheet.is_transposed and layout.sheet.has_known_headers:
        metadata_rows = _find_metadata_indices(layout.sheet.cells[:, 0])
        layout = layout.with_exclusions([Exclusion(ROWS, metadata_rows, ExclusionReason("saved-metadata", "no data"))])
    return replace(layout, metadata_columns=tuple(metadata_columns)).drop_indices(
        COLUMNS, [*layout.name_columns, *metadata_columns]
    )


def _find_metadata_indices(header_cells: Cells, offset: int = 0) -> list[int]:
    """Return the indices, plus `offset`, of the `header_cells` that Gridproof saved with METADATA_PREFIX."""
    return [
        index + offset for index, header in enumerate(header_cells.to_texts()) if header.startswith(METADATA_PREFIX)
    ]


def apply_rows_option(layout: TableLayout, options: ImportOptions) -> TableLayout:
    """Select the rows in `options.rows`, and drop the row exclusions, since an explicit selection needs no report."""
    if not options.rows:
        return layout
    rows = _resolve_selection(layout, ROWS, options.rows)
    exclusions = tuple(exclusion for exclusion in layout.exclusions if exclusion.axis != ROWS)
    return replace(layout, rows=rows[rows != layout.header_row], exclusions=exclusions)


def apply_maxima_option(spec: InferenceSpec, layout: TableLayout, options: ImportOptions) -> TableLayout:
    """Set the maxima row from the problem's maxima option. Raise InputError if it selects several rows."""
    selection = options.get_value(spec.maxima_option_key)
    if not selection:
        return layout
    if selection == OPTION_NONE:
        return replace(layout, maxima_row=None)
    row, *extra_rows = _resolve_selection(layout, ROWS, selection).tolist()
    if extra_rows:
        raise InputError(
            f"The maxima stand in one {layout.sheet.get_axis_noun(ROWS)}, but {quote_text(selection)} is several.",
            code="several-maxima-rows",
            fields={"selection": selection},
        )
    if row in layout.rows:
        layout = layout.with_exclusions([Exclusion(ROWS, [row], ExclusionReason("maxima", FindingKind.MAXIMA.value))])
    return replace(layout, maxima_row=row, weights_row=None if layout.weights_row == row else layout.weights_row)


def _resolve_selection(layout: TableLayout, axis: int, text: str) -> Array:
    """Resolve the selection `text`, which contains numbers or names, to sheet indices along `axis`."""
    cells = layout.sheet.cells

    def get_names() -> list[str]:
        if axis == COLUMNS:
            return [layout.get_column_name(column) for column in range(cells.shape[COLUMNS])]
        name_column = layout.name_columns[0] if layout.name_columns else 0
        return [normalize_name(name) for name in cells[:, name_column].to_texts()]

    return parse_selection(layout.sheet, axis, text, get_names)


def infer_table_structure(
    spec: InferenceSpec, classifier: CellClassifier, layout: TableLayout, options: ImportOptions
) -> TableLayout:
    """Infer the header row, the name columns and the rows and columns with values, from the cell kinds alone."""
    selected_rows = (
        parse_selection(layout.sheet, ROWS, options.rows, list)
        if options.rows and is_numeric_selection(options.rows)
        else None
    )
    all_columns = layout.columns
    # Find the header row from provisional value columns, then recompute the columns from the rows below it.
    layout = replace(
        layout,
        columns=data_range.find_value_columns(classifier, layout.rows if selected_rows is None else selected_rows),
    )
    layout = (
        apply_header_option(layout, options)
        if options.header
        else headers.infer_header_row(classifier, layout, selected_rows)
    )
    layout = headers.infer_header_offset(classifier, layout)
    data_rows = layout.rows if selected_rows is None else selected_rows
    if not re.fullmatch(r"(\d+)-\1", options.header):  # a range such as `6-6` selects exactly one header row
        layout = merge_header_rows(layout, data_rows)
    layout = apply_column_options(replace(layout, columns=all_columns), options)
    if not options.columns:
        layout = data_range.exclude_valueless_columns(spec, classifier, layout, data_rows)
    if not layout.cell_count:
        return layout
    if not options.labels:
        layout = infer_name_columns(classifier, layout, data_rows)
    filtered_layout = exclude_valueless_rows(spec, classifier, layout)
    return replace(filtered_layout, diagnostics=layout.diagnostics) if options.rows else filtered_layout


def infer_layout(spec: InferenceSpec, sheet: Sheet, options: ImportOptions, progress: ProgressCallback) -> TableLayout:
    """Infer the layout of `sheet`. If it has no usable table, the layout's `error` is set."""
    if sheet.is_transposed:
        options = options._replace(
            rows=options.columns, columns=options.rows, header=options.labels, labels=options.header
        )
    layout = TableLayout.from_full_sheet(sheet)
    if sheet.is_data_only:
        layout = apply_selection_options(layout, options)
    elif sheet.has_known_headers:
        classifier = spec.cell_parser.create_classifier(sheet.cells, options, progress)
        layout = _infer_saved_table_layout(spec, layout, classifier, options)
    else:
        classifier = spec.cell_parser.create_classifier(sheet.cells, options, progress)
        layout = _infer_generic_layout(spec, layout, classifier, options)
    return _validate_layout(spec, apply_maxima_option(spec, layout, options))


def _create_rule_context(spec: InferenceSpec, layout: TableLayout, classifier: CellClassifier) -> RuleContext:
    return RuleContext(layout, classifier, (*spec.nouns, spec.value_noun))


def _find_non_empty_indices(decimal_places: Array) -> Array:
    """Return the indices of the non-empty rows after the first.

    Gridproof saves a name for every row, so an empty row was added by a spreadsheet or an editor.
    """
    is_non_empty = decimal_places[:, 0] != BLANK_CODE
    is_non_empty[~is_non_empty] = (decimal_places[~is_non_empty] != BLANK_CODE).any(axis=1)
    return np.flatnonzero(is_non_empty[1:]) + 1


def _infer_saved_table_layout(
    spec: InferenceSpec, layout: TableLayout, classifier: CellClassifier, options: ImportOptions
) -> TableLayout:
    """Infer the layout of a table that Gridproof saved, with headers in row 0 and names in column 0."""
    decimal_places = layout.sheet.cells.decimal_places
    layout = replace(
        layout,
        header_row=0,
        name_columns=(0,),
        rows=_find_non_empty_indices(decimal_places),
        columns=_find_non_empty_indices(decimal_places.T),
    )
    layout = apply_maxima_option(spec, apply_selection_options(layout, options), options)
    if not layout.cell_count:
        return layout
    context = _create_rule_context(spec, layout, classifier)
    rules = spec.rules.column_rules._replace(
        value_rules=(*spec.rules.column_rules.value_rules, find_added_comment_columns)
    )
    row_decisions = {} if options.rows else downgrade_to_warnings(evaluate_rules(context, spec.rules.row_rules))
    column_decisions = (
        {} if options.columns else downgrade_to_warnings(_evaluate_column_rules(context, row_decisions, rules))
    )
    return apply_decisions(context, (row_decisions, column_decisions))


def _evaluate_column_rules(context: RuleContext, row_decisions: DecisionMap, rules: AxisRules) -> DecisionMap:
    """Evaluate the column `rules` on the rows without a decision, or on all rows if each has one."""
    filtered_layout = context.layout.drop_indices(ROWS, row_decisions)
    return evaluate_rules(
        RuleContext(
            filtered_layout if len(filtered_layout.rows) else context.layout, context.classifier, context.nouns
        ),
        rules,
    )


def _infer_generic_layout(
    spec: InferenceSpec, layout: TableLayout, classifier: CellClassifier, options: ImportOptions
) -> TableLayout:
    """Infer the layout of an arbitrary sheet by applying the shape, row and column rules in turn."""
    layout = apply_maxima_option(spec, infer_table_structure(spec, classifier, layout, options), options)
    for rule in spec.rules.shape_rules:
        if warning := rule(_create_rule_context(spec, layout, classifier), options):
            if warning.is_blocking:
                return replace(
                    apply_rows_option(layout, options),
                    error=InputError(
                        warning.message,
                        code=warning.code,
                        fields=warning.fields,
                        suggested_actions=warning.suggested_actions,
                    ),
                )
            layout = layout.with_warning(
                warning.message, *warning.suggested_actions, code=warning.code, fields=warning.fields
            )
    all_row_decisions = _evaluate_row_rules(spec, layout, classifier, options)
    candidate_rows = layout.rows
    layout = apply_maxima_option(spec, apply_rows_option(layout, options), options)
    if not layout.cell_count:
        return layout
    context = _create_rule_context(spec, layout, classifier)
    row_decisions = (
        select_unanswered_decisions(all_row_decisions, candidate_rows, layout.rows)
        if options.rows
        else all_row_decisions
    )
    if options.columns:
        column_decisions, id_decisions = _evaluate_selected_columns(spec, context, row_decisions)
    else:
        column_decisions = id_decisions = _evaluate_column_rules(context, row_decisions, spec.rules.column_rules)
    layout = apply_decisions(context, (row_decisions, column_decisions))
    if not (options.labels or layout.name_columns):
        layout = use_ids_as_names(layout, id_decisions)
    try:
        layout = validate_row_widths(spec, classifier, layout, options)
    except InputError as error:
        return replace(layout, error=error)
    return _assign_reference_rows(layout, all_row_decisions)


def _evaluate_row_rules(
    spec: InferenceSpec, layout: TableLayout, classifier: CellClassifier, options: ImportOptions
) -> DecisionMap:
    if not layout.cell_count or options.header == OPTION_NONE:
        return {}
    # If the user selected the rows, only maxima and weights are still needed, and those are at the top or bottom.
    examined_rows = np.delete(layout.rows, np.s_[EDGE_ROW_COUNT:-EDGE_ROW_COUNT]) if options.rows else layout.rows
    return evaluate_rules(
        _create_rule_context(spec, layout.with_indices(ROWS, examined_rows), classifier), spec.rules.row_rules
    )


def _evaluate_selected_columns(
    spec: InferenceSpec, context: RuleContext, row_decisions: DecisionMap
) -> tuple[DecisionMap, DecisionMap]:
    """Evaluate the column rules as if there were no column selection.

    Return the warnings that remain for the selected columns, and the exclusions of ID-like columns, since a selection
    must not lose the IDs that serve as names.
    """
    value_columns = np.union1d(find_value_columns(context.classifier, context.layout.rows), context.layout.columns)
    decisions = _evaluate_column_rules(
        _create_rule_context(spec, context.layout.with_indices(COLUMNS, value_columns), context.classifier),
        row_decisions,
        spec.rules.column_rules,
    )

    def has_non_positional_ids(column: int) -> bool:
        numbers = context.classifier.estimate_values(context.sampled_rows, np.array([column]))[:, 0]
        return are_distinct_integers(numbers) and not (np.diff(numbers) == np.diff(context.sampled_rows)).all()

    return select_unanswered_decisions(decisions, value_columns, context.layout.columns), {
        column: decision
        for column, decision in decisions.items()
        if decision.is_excluded and has_non_positional_ids(column)
    }


def _assign_reference_rows(layout: TableLayout, row_decisions: DecisionMap) -> TableLayout:
    """Set the maxima row and the weights row to the last excluded row of each kind."""
    excluded_row_by_kind = {
        row_decisions[row].finding.kind: row for row in list(row_decisions)[:SAMPLE_ROW_COUNT] if row not in layout.rows
    }
    return replace(
        layout,
        maxima_row=excluded_row_by_kind.get(FindingKind.MAXIMA),
        weights_row=excluded_row_by_kind.get(FindingKind.WEIGHTS),
    )


def _validate_layout(spec: InferenceSpec, layout: TableLayout) -> TableLayout:
    """Remove the name columns from the data, and set a "no-table" error if no cells remain."""
    layout = layout.drop_indices(COLUMNS, layout.name_columns)
    if layout.cell_count or layout.error:
        return layout
    texts = [text for text in layout.sheet.cells[:SAMPLE_ROW_COUNT, :EDGE_COLUMN_COUNT].to_texts() if text]
    prefix = f"There is no table of {spec.value_noun}s here"
    if reason := spec.cell_parser.describe_missing_table(texts):
        return replace(
            layout, error=InputError(f"{prefix}: {reason}", code="no-table", fields={"value_noun": spec.value_noun})
        )
    message = f"{prefix}. The input starts with {quote_text(texts[0] if texts else '')}."
    cli_hint = "If there is one, name it with --rows and --columns, or set the --delimiter."
    return replace(
        layout, error=InputError(message, cli_hint=cli_hint, code="no-table", fields={"value_noun": spec.value_noun})
    )
