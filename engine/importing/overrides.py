"""The user's manual corrections in the import preview.

Each correction returns the import options that give the current layout with that one change. Axes and indices are
those of `get_source_sheet`, in the file's orientation. `roles` is a list of two arrays: the `AxisRole` of each row,
and of each column.
"""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from engine.importing.layout import TableLayout
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.reader import import_table
from engine.importing.result import ImportResult
from engine.importing.schema import TableSchema
from engine.importing.sheet import WHITESPACE_DELIMITER, Sheet, SheetKind, format_selection
from engine.importing.source import find_sheet_index
from engine.importing.values.base import KIND_EMPTY, KIND_TEXT, KIND_VALUE
from engine.table.cells import BLANK_CODE, Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress


class AxisRole(IntEnum):
    """The role of a row or a column in a layout."""

    EXCLUDED = 0
    DATA = 1
    HEADERS = 2
    NAMES = 3
    MAXIMA = 4
    WEIGHTS = 5
    METADATA = 6


LABEL_ROLES = AxisRole.HEADERS, AxisRole.NAMES
_EXCLUSIVE_ROLES = (*LABEL_ROLES, AxisRole.MAXIMA, AxisRole.WEIGHTS)  # assigning one takes it from its previous holder
MAX_SAMPLED_CELLS = 200  # along each axis; enough to tell labels from values


def expand_to_full_sheet(import_result: ImportResult, progress: ProgressCallback = ignore_progress) -> ImportResult:
    """Return `import_result` with a layout over every cell of the file, for the preview to show.

    That matters if there is no layout, as after a rejected size line, or if the layout's sheet lost its captions.
    """
    layout = import_result.layout
    if layout:
        is_cropped = layout.sheet.source_numbers[ROWS] is not None and not layout.sheet.is_transposed
        if import_result.schema.allows_headers or not is_cropped:
            return import_result
    options = import_result.options
    load_options = options if layout else ImportOptions(header=OPTION_NONE, encoding=options.encoding)
    try:
        collection = import_result.source.load_sheets(import_result.target, load_options, progress)
        sheet_index = find_sheet_index(collection, options.sheet) if options.sheet and collection.names else 0
        sheet = collection.sheets[sheet_index] if collection.sheets else None
    except InputError:
        return import_result
    if sheet is None or not sheet.cells.size:
        return import_result
    full_layout = _map_to_full_sheet(sheet, layout) if layout else TableLayout.from_full_sheet(sheet)
    return replace(import_result, layout=full_layout)


def get_source_sheet(layout: TableLayout) -> Sheet:
    """Return the sheet of `layout` in the file's orientation."""
    return layout.sheet.transpose() if layout.sheet.is_transposed else layout.sheet


def get_axis_roles(layout: TableLayout) -> list[Array]:
    """Return the `AxisRole` of each row, and of each column."""
    row_roles, column_roles = (np.full(length, AxisRole.EXCLUDED, np.int8) for length in layout.sheet.cells.shape)
    row_roles[layout.rows] = AxisRole.DATA
    column_roles[layout.columns] = AxisRole.DATA
    column_roles[list(layout.metadata_columns)] = AxisRole.METADATA
    column_roles[list(layout.name_columns)] = AxisRole.NAMES
    for row, role in (
        (layout.header_row, AxisRole.HEADERS),
        (layout.second_header_row, AxisRole.HEADERS),
        (layout.maxima_row, AxisRole.MAXIMA),
        (layout.weights_row, AxisRole.WEIGHTS),
    ):
        if row is not None:
            row_roles[row] = role
    return [column_roles, row_roles] if layout.sheet.is_transposed else [row_roles, column_roles]


def get_exclusion_reason(layout: TableLayout, axis: int, index: int) -> str:
    """Return why the importer excluded a row or column, or "" if it is not excluded or the user excluded it."""
    layout_axis = 1 - axis if layout.sheet.is_transposed else axis
    for exclusion in layout.exclusions:
        if exclusion.axis == layout_axis and index in exclusion.indices:
            return exclusion.reason.text
    return ""


def get_allowed_roles(import_result: ImportResult, axis: int) -> list[AxisRole]:
    """Return the roles that the user may assign along `axis`."""
    schema = import_result.schema
    allowed_roles = [AxisRole.DATA, AxisRole.EXCLUDED]
    if import_result.layout is None or import_result.layout.is_pivoted or not schema.allows_headers:
        return allowed_roles
    allowed_roles += LABEL_ROLES
    if axis != _get_entity_axis(import_result):
        allowed_roles.append(AxisRole.METADATA)
    elif schema.has_import_option(schema.maxima_option_key):
        allowed_roles.append(AxisRole.MAXIMA)
    return allowed_roles


def assign_role(
    import_result: ImportResult, axis: int, index: int, role: AxisRole, *, keep_existing: bool = False
) -> ImportOptions:
    """Return the options that give `role`, one of `get_allowed_roles`, to the row or column `index`.

    Assigning names along the axis that had the headers, or the reverse, transposes the table.

    Args:
        keep_existing: Whether the row or column that has an exclusive `role` keeps it, instead of being excluded.
    """
    roles = _get_editable_roles(import_result)
    axis_roles = roles[axis]
    if role in _EXCLUSIVE_ROLES and not keep_existing:
        axis_roles[np.isin(axis_roles, LABEL_ROLES if role in LABEL_ROLES else role)] = AxisRole.EXCLUDED
    if role in LABEL_ROLES and axis == ROWS and (axis_roles[index + 1 :] == AxisRole.DATA).any():
        roles_above = axis_roles[:index]  # rows above a header row are not part of its table
        roles_above[roles_above == AxisRole.DATA] = AxisRole.EXCLUDED
    axis_roles[index] = role
    options = _convert_roles_to_options(import_result, roles)
    if (
        role is AxisRole.EXCLUDED
        and import_result.source.infers_metadata
        and AxisRole.METADATA in get_allowed_roles(import_result, axis)
    ):
        options = options._replace(carry=options.carry or OPTION_NONE)  # or inference might keep it as metadata
    if role in LABEL_ROLES and role != _get_label_role(import_result, axis):
        options = _toggle_transpose(import_result.schema, options)
    was_header = get_axis_roles(_require_layout(import_result))[axis][index] == AxisRole.HEADERS
    return _force_single_header_row(options) if role is AxisRole.HEADERS or was_header else options


def select_data_range(import_result: ImportResult, rows: range, columns: range) -> ImportOptions:
    """Return the options that make `rows` × `columns` the data.

    Text along the top or left edge of the range, inside it or just outside, becomes the headers or the names.
    """
    roles = _get_editable_roles(import_result)
    spans = [rows, columns]
    allows_labels = AxisRole.NAMES in get_allowed_roles(import_result, ROWS)
    if allows_labels:
        spans = _trim_text_edges(import_result, spans)
    is_disjoint = not all(
        (axis_roles[span.start : span.stop] == AxisRole.DATA).any()
        for axis_roles, span in zip(roles, spans, strict=True)
    )
    for axis, (axis_roles, span) in enumerate(zip(roles, spans, strict=True)):
        cross_span = spans[1 - axis]
        previous_index = span.start - 1
        label_indices = np.flatnonzero(np.isin(axis_roles[: span.start], LABEL_ROLES))
        follows_text = (
            allows_labels and previous_index >= 0 and _is_mostly_text(import_result, axis, previous_index, cross_span)
        )
        starts_new_table = False
        keeps_labels = False
        if len(label_indices):
            last_label = int(label_indices[-1])
            # Text that comes after some data starts another table, to which the earlier labels do not belong.
            starts_new_table = follows_text and bool((axis_roles[last_label:previous_index] == AxisRole.DATA).any())
            # Names stay across a table's other columns, such as a party, however many of those there are.
            keeps_labels = _is_mostly_text(import_result, axis, last_label, cross_span) and (
                _is_contiguous_table(import_result, axis, last_label, span) or (is_disjoint and not follows_text)
            )
        if is_disjoint or starts_new_table:
            axis_roles[:] = AxisRole.EXCLUDED
        axis_roles[axis_roles == AxisRole.DATA] = AxisRole.EXCLUDED
        axis_roles[span.start : span.stop] = AxisRole.DATA
        if keeps_labels:
            axis_roles[label_indices] = _get_label_role(import_result, axis)
        has_labels = np.isin(axis_roles, LABEL_ROLES).any()
        if follows_text and not has_labels and axis_roles[previous_index] == AxisRole.EXCLUDED:
            axis_roles[previous_index] = _get_label_role(import_result, axis)
        for index in np.flatnonzero(axis_roles == AxisRole.MAXIMA).tolist():
            if not _is_mostly_values(import_result, axis, index, cross_span):  # they belong to another table
                axis_roles[index] = AxisRole.EXCLUDED
    return _convert_roles_to_options(import_result, roles)


def extend_data_range(import_result: ImportResult, start: tuple[int, int] | None = None) -> ImportOptions:
    """Return the options that extend the data down to the first empty row, and right while there are values.

    Totals and the like stay excluded.

    Args:
        start: A cell to extend from, instead of the current data.
    """
    if start:
        row, column = start
        options = select_data_range(import_result, range(row, row + 1), range(column, column + 1))
        import_result = expand_to_full_sheet(import_table(import_result.target, import_result.source, options))
    roles = _get_editable_roles(import_result)
    rows, columns = (np.flatnonzero(axis_roles == AxisRole.DATA) for axis_roles in roles)
    if len(rows) and len(columns):
        codes_below = get_source_sheet(_require_layout(import_result)).cells.decimal_places[rows[-1] + 1 :]
        _extend_along_axis(import_result, roles, ROWS, (codes_below != BLANK_CODE)[:, columns].any(axis=1))
        row_span = range(rows[0], np.flatnonzero(roles[ROWS] == AxisRole.DATA)[-1] + 1)
        right_columns = range(columns[-1] + 1, len(roles[COLUMNS]))
        has_values = np.ones(len(right_columns), bool)  # columns beyond the sample are assumed to have values
        if right_columns:
            is_value = _classify_range(import_result, row_span, right_columns) == KIND_VALUE
            has_values[:MAX_SAMPLED_CELLS] = is_value.any(axis=0)
        _extend_along_axis(import_result, roles, COLUMNS, has_values)
    return _convert_roles_to_options(import_result, roles)


def clear_label_roles(import_result: ImportResult) -> ImportOptions:
    """Return the options that give the table neither headers nor names."""
    roles = _get_editable_roles(import_result)
    for axis_roles in roles:
        axis_roles[np.isin(axis_roles, LABEL_ROLES)] = AxisRole.EXCLUDED
    return _convert_roles_to_options(import_result, roles)


def select_sheet(options: ImportOptions, name: str) -> ImportOptions:
    """Return the options that import the sheet `name`. Only those that apply to the whole file are kept."""
    return ImportOptions(sheet=name, delimiter=options.delimiter, encoding=options.encoding)


def transpose_layout(import_result: ImportResult) -> ImportOptions:
    """Return the options that swap rows and columns. If the current layout gave no table, the new one is inferred."""
    options = import_result.options
    if import_result.table:
        options = _convert_roles_to_options(import_result, _get_editable_roles(import_result))
    return _toggle_transpose(import_result.schema, options)


def _map_to_full_sheet(sheet: Sheet, layout: TableLayout) -> TableLayout:
    """Convert `layout` to the `sheet` that its own was cropped from, unless cells were also added or moved."""
    rows, columns = (layout.sheet.get_source_numbers(axis)[layout.get_indices(axis)] - 1 for axis in (ROWS, COLUMNS))
    row_count, column_count = sheet.cells.shape
    is_inside = np.isin(rows, np.arange(row_count)).all() and np.isin(columns, np.arange(column_count)).all()
    if is_inside and sheet.delimiter != WHITESPACE_DELIMITER:
        return replace(layout, sheet=sheet, rows=rows, columns=columns)
    return layout


def _extend_along_axis(import_result: ImportResult, roles: list[Array], axis: int, is_filled: Array) -> None:
    """Mark the rows or columns after the data as data in `roles`, up to the first that is not filled.

    Those that inference excludes are skipped.

    Args:
        is_filled: A flag for each row or column after the data.
    """
    is_added = np.logical_and.accumulate(is_filled)
    first_index = len(roles[axis]) - len(is_filled)
    options = _convert_roles_to_options(import_result, roles).with_changes({("rows", "columns")[axis]: ""})
    inferred_layout = import_table(import_result.target, import_result.source, options).layout
    if inferred_layout and inferred_layout.sheet.cells.shape == _require_layout(import_result).sheet.cells.shape:
        is_inferred_data = get_axis_roles(inferred_layout)[axis] == AxisRole.DATA
        if is_inferred_data[roles[axis] == AxisRole.DATA].any():
            is_added &= is_inferred_data[first_index:]
    following_roles = roles[axis][first_index:]
    following_roles[is_added & (following_roles == AxisRole.EXCLUDED)] = AxisRole.DATA


def _force_single_header_row(options: ImportOptions) -> ImportOptions:
    """Write the header row `6` as `6-6`, which stops the importer from merging a neighboring row into it."""
    key = "labels" if options.transpose else "header"
    number = options.get_value(key)
    return options.with_changes({key: f"{number}-{number}"}) if number.isdigit() else options


def _toggle_transpose(schema: TableSchema, options: ImportOptions) -> ImportOptions:
    """Toggle `transpose`, and drop the maxima and the metadata columns, which would be on the wrong axis."""
    maxima = OPTION_NONE if options.get_value(schema.maxima_option_key) else ""
    return options.with_changes({"transpose": not options.transpose, schema.maxima_option_key: maxima, "carry": ""})


def _get_label_role(import_result: ImportResult, axis: int) -> AxisRole:
    """Return the role that labels have along `axis` if the table is not transposed any further."""
    return AxisRole.HEADERS if axis == _get_entity_axis(import_result) else AxisRole.NAMES


def _classify_range(import_result: ImportResult, rows: range, columns: range) -> Array:
    """Return the KIND_* constants of the first MAX_SAMPLED_CELLS rows and columns of a rectangle."""
    cells = get_source_sheet(_require_layout(import_result)).cells[rows.start : rows.stop, columns.start : columns.stop]
    sample = cells[:MAX_SAMPLED_CELLS, :MAX_SAMPLED_CELLS].copy_compact()
    classifier = import_result.schema.cell_parser.create_classifier(sample, ImportOptions(), ignore_progress)
    return classifier.classify_cells(np.s_[:, :])


def _classify_axis_cells(import_result: ImportResult, axis: int, index: int, cross_span: range) -> Array:
    """Return the KIND_* constants of the row or column `index`, within `cross_span` on the other axis."""
    span = range(index, index + 1)
    if axis == ROWS:
        return _classify_range(import_result, span, cross_span)
    return _classify_range(import_result, cross_span, span)


def _is_mostly_values(import_result: ImportResult, axis: int, index: int, cross_span: range) -> bool:
    kinds = _classify_axis_cells(import_result, axis, index, cross_span)
    return bool(2 * np.count_nonzero(kinds == KIND_VALUE) > kinds.size)


def _is_mostly_text(import_result: ImportResult, axis: int, index: int, cross_span: range) -> bool:
    kinds = _classify_axis_cells(import_result, axis, index, cross_span)
    non_value_count = np.count_nonzero(~np.isin(kinds, (KIND_VALUE, KIND_EMPTY)))
    return bool(2 * non_value_count > kinds.size and (kinds == KIND_TEXT).any())


def _is_contiguous_table(import_result: ImportResult, axis: int, label_index: int, span: range) -> bool:
    """Return whether `axis` is COLUMNS, and no column between the names at `label_index` and `span` is empty."""
    cells = get_source_sheet(_require_layout(import_result)).cells
    codes_between = cells.decimal_places[:MAX_SAMPLED_CELLS, label_index : span.start]
    return axis == COLUMNS and bool((codes_between != BLANK_CODE).any(axis=0).all())


def _trim_text_edges(import_result: ImportResult, spans: list[range]) -> list[range]:
    """Remove the text rows and columns before the first value, since users often select the labels too."""
    kinds = _classify_range(import_result, *spans)
    trimmed_spans = []
    for axis, span in enumerate(spans):
        first_value_index = int((kinds == KIND_VALUE).any(axis=1 - axis).argmax())
        text_indices = np.flatnonzero((kinds == KIND_TEXT).any(axis=1 - axis)[:first_value_index])
        trimmed_spans.append(span[text_indices[-1] + 1 :] if len(text_indices) else span)
    return trimmed_spans


def _require_layout(import_result: ImportResult) -> TableLayout:
    if import_result.layout is None:
        raise ValueError("import_result.layout is None, so there are no rows or columns to assign roles to")
    return import_result.layout


def _get_entity_axis(import_result: ImportResult) -> int:
    """Return the file's axis that becomes the table's rows."""
    return COLUMNS if import_result.options.transpose else ROWS


def _get_editable_roles(import_result: ImportResult) -> list[Array]:
    """Return the roles without the second header row. Options name only the main one; the importer finds the other."""
    return get_axis_roles(replace(_require_layout(import_result), second_header_row=None))


def _convert_roles_to_options(import_result: ImportResult, roles: list[Array]) -> ImportOptions:
    """Return the options of `import_result`, changed so that they select `roles` explicitly."""
    layout = _require_layout(import_result)
    schema = import_result.schema
    options = import_result.options
    if layout.sheet.kind is SheetKind.NOTATION:  # its rows and columns are not the file's
        return options
    sheet = get_source_sheet(layout)
    entity_axis = _get_entity_axis(import_result)

    def format_role_selection(axis: int, *selected_roles: AxisRole) -> str:
        numbers = sheet.get_source_numbers(axis)[np.isin(roles[axis], selected_roles)]
        return format_selection(numbers) if len(numbers) else ""

    changes = {
        "rows": format_role_selection(ROWS, AxisRole.DATA),
        "columns": format_role_selection(COLUMNS, AxisRole.DATA),
    }
    if len(import_result.sheet_names) > 1:
        changes["sheet"] = options.sheet or import_result.sheet_names[import_result.sheet_index]
    if layout.is_pivoted or not schema.allows_headers:  # `header` refers to the list of records, or to nothing
        return options.with_changes(changes)
    # Contest text has no labels, and stating that would make its size line a row.
    no_selection = "" if sheet.is_data_only else OPTION_NONE
    no_metadata = OPTION_NONE if layout.metadata_columns or options.carry else ""
    changes["header"] = format_role_selection(ROWS, *LABEL_ROLES) or no_selection
    changes["labels"] = format_role_selection(COLUMNS, *LABEL_ROLES) or no_selection
    changes["carry"] = format_role_selection(1 - entity_axis, AxisRole.METADATA) or no_metadata
    if schema.has_import_option(schema.maxima_option_key):
        changes[schema.maxima_option_key] = format_role_selection(entity_axis, AxisRole.MAXIMA) or no_selection
    options = options.with_changes({**changes, "long": "", schema.points_option_key: ""})
    keeps_single_header = (
        layout.header_row is not None
        and layout.second_header_row is None
        and roles[entity_axis][layout.header_row] == AxisRole.HEADERS
    )
    return _force_single_header_row(options) if keeps_single_header else options
