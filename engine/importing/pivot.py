"""Pivots a list with one record for each value into a table."""

import numpy as np

from engine.importing.inference.thresholds import EDGE_ROW_COUNT
from engine.importing.options import OPTION_NONE, ImportOptions, join_option_list, split_option_list
from engine.importing.records import (
    MAX_LISTED_NAMES,
    LongFormatRecords,
    RecordEntities,
    factorize_cells,
    identify_entities,
    split_items_by_field,
)
from engine.importing.schema import TableSchema
from engine.importing.sheet import ESCAPE_PREFIX, METADATA_PREFIX, Sheet, parse_selection
from engine.importing.values.base import KIND_TEXT, CellClassifier
from engine.importing.values.numbers import estimate_number
from engine.table.cells import BLANK_CODE, Array, Cells
from engine.table.data import COLUMNS, ROWS, Diagnostic, normalize_name
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, format_list, quote_text

FIELD_COUNT = 3  # of a record: its row key, its column key and its value


def pivot_records(
    schema: TableSchema, sheet: Sheet, options: ImportOptions, infers_metadata: bool, progress: ProgressCallback
) -> Sheet:
    """Return the table that the records of `sheet` describe, with its names in the first row and column.

    Rows and columns are in order of first appearance. Points are sorted by coordinate, with the largest y on top.

    Args:
        infers_metadata: Whether to infer metadata columns if `options` selects none.
    """
    selectors = _parse_field_selectors(schema, options)
    cells = sheet.cells
    header_row = _find_header_row(sheet, selectors, options)
    headers = [""] * cells.shape[COLUMNS] if header_row is None else _get_headers(cells, header_row)
    field_columns = [
        int(parse_selection(sheet, COLUMNS, join_option_list([selector]), lambda: headers)[0]) for selector in selectors
    ]
    if len(set(field_columns)) < FIELD_COUNT:
        raise InputError(
            "A list of records needs three different columns.",
            code="duplicate-record-fields",
            fields={"selectors": selectors},
        )
    start_row = 0 if header_row is None else header_row + 1
    filled_counts = (cells.decimal_places[start_row:, field_columns] != BLANK_CODE).sum(axis=1)
    record_rows = start_row + np.flatnonzero(filled_counts > 1)
    if header_row is None and len(record_rows) > 1 and not options.header:
        classifier = schema.cell_parser.create_classifier(cells, options, progress)
        if _is_first_record_header(classifier, record_rows, field_columns):
            headers = _get_headers(cells, int(record_rows[0]))
            record_rows = record_rows[1:]
    *key_columns, value_column = field_columns
    _validate_record_keys(schema, sheet, record_rows, key_columns)
    diagnostics = list(sheet.diagnostics)
    if skipped_count := int(np.count_nonzero(filled_counts == 1)):
        text = f"Left out {format_count(skipped_count, 'row')} without a record."
        diagnostics.append(Diagnostic(text, code="rows-without-record", fields={"count": skipped_count}))

    entities = [RecordEntities(*factorize_cells(cells[record_rows, column], progress)) for column in key_columns]
    selected_metadata = []
    if options.carry not in ("", OPTION_NONE):
        selected_metadata = parse_selection(sheet, COLUMNS, options.carry, lambda: headers).tolist()
    entity_axis = COLUMNS if options.transpose else ROWS  # the axis that becomes the table's rows
    if options.long and (selected_metadata or infers_metadata):
        item_indices = entities[1 - entity_axis].index_by_record
        records = LongFormatRecords(cells, headers, record_rows, field_columns, entities[entity_axis], item_indices)
        entities[entity_axis] = identify_entities(records, selected_metadata or None, progress)
    if options.long and entity_axis == ROWS:
        item_indices = entities[COLUMNS].index_by_record
        records = LongFormatRecords(cells, headers, record_rows, field_columns, entities[ROWS], item_indices)
        entities[COLUMNS] = split_items_by_field(records, entities[COLUMNS], progress)
        diagnostics += entities[COLUMNS].diagnostics
    is_point_list = bool(options.get_value(schema.points_option_key))
    pivot_cells, pivot_diagnostics = _build_pivot_cells(
        schema, sheet, record_rows, value_column, entities, is_point_list
    )
    for header, texts in entities[entity_axis].metadata_columns:
        metadata_cells = Cells.from_items([f"{METADATA_PREFIX} {header}", *(ESCAPE_PREFIX + text for text in texts)])
        metadata_cells = metadata_cells.reshape(-1, 1) if entity_axis == ROWS else metadata_cells.reshape(1, -1)
        pivot_cells = Cells.concatenate([pivot_cells, metadata_cells], 1 - entity_axis)
    diagnostics += [*pivot_diagnostics, *entities[entity_axis].diagnostics]
    return Sheet(pivot_cells, sheet.delimiter, diagnostics=tuple(diagnostics), has_known_headers=True)


def _get_headers(cells: Cells, row: int) -> list[str]:
    return list(map(normalize_name, cells[row].to_texts()))


def _parse_field_selectors(schema: TableSchema, options: ImportOptions) -> list[str]:
    """Return the name or number of the columns that give each record's row key, column key and value."""
    points = options.get_value(schema.points_option_key)
    selectors = split_option_list(options.long or points)
    if options.long and points:
        raise InputError(
            "Choose either one record in each row or one point in each row, not both.", code="records-and-points"
        )
    if len(selectors) != FIELD_COUNT:
        row_noun, column_noun = schema.nouns
        if points:
            message = f"Points need three columns: x, y and the {schema.value_noun}."
        else:
            message = (
                f"A list of records needs three columns: the {row_noun}, the {column_noun} and the {schema.value_noun}."
            )
        raise InputError(message, code="wrong-record-field-count", fields={"count": len(selectors)})
    if points:
        x, y, value = selectors
        return [y, x, value]
    return selectors


def _find_header_row(sheet: Sheet, selectors: list[str], options: ImportOptions) -> int | None:
    """Return the row that `options` selects as the header, or else the first that has a name among `selectors`."""
    if options.header:
        return None if options.header == OPTION_NONE else int(parse_selection(sheet, ROWS, options.header, list)[-1])
    names = {normalize_name(selector).casefold() for selector in selectors if not selector.isdigit()}
    if not names:
        return None
    for row in range(min(sheet.cells.shape[ROWS], EDGE_ROW_COUNT)):
        if not names.isdisjoint(normalize_name(text).casefold() for text in sheet.cells[row].to_texts()):
            return row
    return 0


def _is_first_record_header(classifier: CellClassifier, record_rows: Array, field_columns: list[int]) -> bool:
    """Return whether the first record has text as its value, and keys that no other record repeats."""
    *key_columns, value_column = field_columns
    if classifier.classify_cells((record_rows[:1], value_column))[0] != KIND_TEXT:
        return False
    for column in key_columns:
        keys = classifier.cells[record_rows, column]
        equals_first = (keys.digits == keys.digits[0]) & (keys.decimal_places == keys.decimal_places[0])
        if equals_first[1:].any():
            return False
    return True


def _validate_record_keys(schema: TableSchema, sheet: Sheet, record_rows: Array, key_columns: list[int]) -> None:
    """Raise InputError if there is no record, or a record has a blank key."""
    if not len(record_rows):
        raise InputError("The list has no records.", code="no-records")
    lacks_key = (sheet.cells.decimal_places[record_rows][:, key_columns] == BLANK_CODE).any(axis=1)
    if lacks_key.any():
        row = int(record_rows[lacks_key.argmax()])
        raise InputError(
            f"The record in {sheet.describe_position(ROWS, row)} has no {' or '.join(schema.nouns)}.",
            code="record-without-key",
            fields={"row": sheet.get_source_number(ROWS, row)},
        )


def _build_pivot_cells(
    schema: TableSchema,
    sheet: Sheet,
    record_rows: Array,
    value_column: int,
    entities: list[RecordEntities],
    is_point_list: bool,
) -> tuple[Cells, list[Diagnostic]]:
    """Return the pivot table, with names in its first row and column, and diagnostics about duplicate column names.

    Args:
        entities: Those of the rows and those of the columns.
    """
    row_names, row_indices, *_ = entities[ROWS]
    column_names, column_indices, *_ = entities[COLUMNS]
    if is_point_list:
        row_names, row_indices = _sort_coordinates(row_names, row_indices, direction=-1)
        column_names, column_indices = _sort_coordinates(column_names, column_indices, direction=1)
    occurrences = _count_prior_occurrences(row_indices * len(column_names) + column_indices)
    # If most of a column name's entities have a second record, several items share that name. Any other duplicate
    # record is an error.
    first_counts = np.bincount(column_indices[occurrences == 0], minlength=len(column_names))
    second_counts = np.bincount(column_indices[occurrences == 1], minlength=len(column_names))
    is_shared_name = (2 * second_counts > first_counts) & (second_counts > 1) & (not is_point_list)
    duplicates = np.flatnonzero((occurrences == 1) & ~is_shared_name[column_indices])
    if len(duplicates):
        row = row_indices[duplicates[0]]
        column = column_indices[duplicates[0]]
        sheet_rows = record_rows[(row_indices == row) & (column_indices == column)][:2].tolist()
        positions = format_list([sheet.describe_position(ROWS, sheet_row) for sheet_row in sheet_rows])
        raise InputError(
            f"{quote_text(row_names[row])} has two {schema.value_noun}s for {quote_text(column_names[column])}: "
            f"in {positions}.",
            code="duplicate-record",
            fields={"rows": [sheet.get_source_number(ROWS, sheet_row) for sheet_row in sheet_rows]},
        )
    diagnostics = []
    if is_shared_name.any():
        column_names, column_indices, diagnostic = _split_duplicate_columns(
            schema, column_names, column_indices, occurrences
        )
        diagnostics.append(diagnostic)
    limits.check_cell_limit(len(row_names), len(column_names))
    cells = Cells.create_blank(len(row_names) + 1, len(column_names) + 1)
    cells = cells.with_block((row_indices + 1, column_indices + 1), sheet.cells[record_rows, value_column])
    cells = cells.with_block((slice(1, None), 0), Cells.from_items(row_names))
    return cells.with_block((0, slice(1, None)), Cells.from_items(column_names)), diagnostics


def _split_duplicate_columns(
    schema: TableSchema, names: list[str], name_indices: Array, occurrences: Array
) -> tuple[list[str], Array, Diagnostic]:
    """Assign each entity's second record under a name to a second column of that name, and so on.

    Returns the new column names, each record's column, and a diagnostic that reports the split.
    """
    keys = name_indices * len(occurrences) + occurrences
    _, first_records, column_indices = np.unique(keys, return_index=True, return_inverse=True)
    expected_counts = np.bincount(name_indices[occurrences == 0])[name_indices[first_records]]
    lacks_records = bool((np.bincount(column_indices) != expected_counts).any())
    shared_names = [names[index] for index in np.unique(name_indices[occurrences == 1])]
    listed_names = format_list(list(map(quote_text, shared_names)))
    text = f"Several {schema.nouns[COLUMNS]}s share a title, and were told apart by their order: {listed_names}."
    if lacks_records:
        text += " Some lack records, so the order may mislead."
    diagnostic = Diagnostic(
        text,
        needs_confirmation=lacks_records,
        code="shared-column-names",
        fields={"columns": shared_names[:MAX_LISTED_NAMES], "count": len(shared_names)},
    )
    appearance_ranks = first_records.argsort().argsort()
    column_names = [names[index] for index in name_indices[np.sort(first_records)]]
    return column_names, appearance_ranks[column_indices], diagnostic


def _count_prior_occurrences(keys: Array) -> Array:
    """Return for each key how often it occurs earlier in `keys`."""
    order = keys.argsort(kind="stable")
    counts = np.empty_like(keys)
    counts[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return counts


def _sort_coordinates(names: list[str], indices: Array, direction: int) -> tuple[list[str], Array]:
    """Sort `names` as numbers, merging equal ones, and return them with the remapped `indices`.

    Args:
        direction: 1 for ascending order, -1 for descending.
    """
    coordinates = np.array([estimate_number(name) for name in names])
    if np.isnan(coordinates).any():
        text = names[int(np.isnan(coordinates).argmax())]
        raise InputError(
            f"The coordinate {quote_text(text)} is not a number.", code="invalid-coordinate", fields={"text": text}
        )
    _, first_indices, ranks = np.unique(direction * coordinates, return_index=True, return_inverse=True)
    return [names[index] for index in first_indices.tolist()], ranks[indices]
