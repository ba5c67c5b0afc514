"""Identifies the entities (such as people) in a list of records, and the metadata on which their records agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.importing.inference.data_range import is_identity_header
from engine.importing.vocabulary import match_keywords
from engine.table.cells import Array, Cells
from engine.table.data import Diagnostic, MetadataColumn, normalize_name
from engine.utils.progress import ProgressCallback, iter_slices
from engine.utils.text import format_count, format_list, quote_text

MAX_EXAMINED_FIELDS = 40  # columns that are examined if the user selected none
MAX_ENTITIES_PER_NAME = 3  # on average; an ID with more distinct values than that numbers the records instead
MAX_UNIQUE_FRACTION = 0.6  # of the records; with more unique keys, the duplicates are mistakes or namesakes
MIN_RECORDS_PER_ITEM = 3  # on average; a field that leaves fewer numbers the records instead
MIN_CONSTANT_FRACTION = 0.8  # of the entities have a single value in a column such as the class
MAX_LISTED_NAMES = 6
FACTORIZE_BATCH_SIZE = 20_000  # cells between two progress reports


class RecordEntities(NamedTuple):
    """The distinct entities that records refer to, which become the rows or the columns of the pivot table."""

    names: list[str]
    index_by_record: Array  # for each record, the index of its entity in `names`
    metadata_columns: Sequence[MetadataColumn] = ()
    diagnostics: Sequence[Diagnostic] = ()


class LongFormatRecords(NamedTuple):
    """A sheet with one record for each value. A record names an entity, an item and the value."""

    cells: Cells
    headers: list[str]
    rows: Array  # the sheet's rows that are records
    field_columns: list[int]  # the columns of the entity, the item and the value
    entities: RecordEntities  # distinguished by name alone
    item_indices: Array  # for each record, the index of its item


def factorize_cells(cells: Cells, progress: ProgressCallback) -> tuple[list[str], Array]:
    """Return the distinct texts of `cells` in order of appearance, and for each cell the index of its text."""
    index_by_text: dict[str, int] = {}
    indices = np.empty(cells.size, np.int64)
    for batch in iter_slices(cells.size, FACTORIZE_BATCH_SIZE, progress):
        # `setdefault` assigns the next index to a new text; an explicit loop would be slower.
        indices[batch] = [index_by_text.setdefault(text, len(index_by_text)) for text in cells[batch].to_texts()]
    return list(index_by_text), indices


def identify_entities(
    records: LongFormatRecords, selected_columns: list[int] | None, progress: ProgressCallback
) -> RecordEntities:
    """Separate entities that share a name, and build their metadata columns.

    Args:
        selected_columns: The metadata columns that the user selected, or None to infer which columns describe entities.
    """
    headers = records.headers
    is_user_selection = selected_columns is not None
    if selected_columns is None:
        examined_columns = range(min(len(headers), MAX_EXAMINED_FIELDS))
        selected_columns = [column for column in examined_columns if column not in records.field_columns]
    factorized = {column: factorize_cells(records.cells[records.rows, column], progress) for column in selected_columns}
    names = records.entities.names
    entity_indices = records.entities.index_by_record
    for column, (texts, text_indices) in factorized.items():
        first_records, split_indices = _factorize_pairs(entity_indices, text_indices)
        if len(first_records) > len(names) and _is_distinguishing_field(
            records, headers[column], texts, entity_indices, split_indices, is_user_selection
        ):
            names = [names[index] for index in entity_indices[first_records].tolist()]
            entity_indices = split_indices
    metadata_columns = []
    diagnostics = []
    for column, (texts, text_indices) in factorized.items():
        texts_by_entity = _group_texts_by_entity(len(names), entity_indices, texts, text_indices)
        varying_names = [name for name, values in zip(names, texts_by_entity, strict=True) if len(values) > 1]
        if "party" in match_keywords(headers[column]).exact:  # over a long session, many members change party
            is_metadata = any(texts)
        elif is_identity_header(headers[column]):
            is_metadata = any(texts) and len(varying_names) <= (1 - MIN_CONSTANT_FRACTION) * len(names)
        else:
            is_metadata = len(texts) > 1 and not varying_names and len(names) < len(entity_indices)
        if is_user_selection or is_metadata:
            header = headers[column] or f"Column {column + 1}"
            metadata_columns.append(MetadataColumn(header, tuple(" / ".join(values) for values in texts_by_entity)))
            if varying_names:
                diagnostics.append(_describe_varying_metadata(header, varying_names))
    if metadata_columns and not is_user_selection:
        metadata_headers = [header for header, _ in metadata_columns]
        text = f"Kept {format_list(list(map(quote_text, metadata_headers)))} beside the names, not counted."
        fields = {"columns": metadata_headers[:MAX_LISTED_NAMES]}
        diagnostics.append(Diagnostic(text, code="metadata-columns", fields=fields))
    return RecordEntities(names, entity_indices, metadata_columns, diagnostics)


def _describe_varying_metadata(header: str, names: list[str]) -> Diagnostic:
    """Return the diagnostic for the entities `names`, whose records disagree in the column `header`."""
    listed_names = format_list([quote_text(name) for name in names[:MAX_LISTED_NAMES]], total_count=len(names))
    prefix = f"{quote_text(header)} differs among the records of"
    return Diagnostic(
        f"{prefix} {listed_names}: all are kept.",
        anonymous_text=f"{prefix} {format_count(len(names), 'row')}: all are kept.",
        code="varying-metadata",
        fields={"column": header, "row_count": len(names)},
    )


def split_items_by_field(
    records: LongFormatRecords, items: RecordEntities, progress: ProgressCallback
) -> RecordEntities:
    """Return `items`, split by a further field if only both identify an item, such as a meeting and a motion number.

    That field must resolve every duplicate record, and each resulting item must still have several records.
    """
    entity_indices = records.entities.index_by_record
    record_count = len(entity_indices)
    if len(_factorize_pairs(entity_indices, items.index_by_record)[0]) > MAX_UNIQUE_FRACTION * record_count:
        return items
    for column in range(min(len(records.headers), MAX_EXAMINED_FIELDS)):
        if column in records.field_columns:
            continue
        texts, text_indices = factorize_cells(records.cells[records.rows, column], progress)
        first_records, item_indices = _factorize_pairs(items.index_by_record, text_indices)
        if (
            MIN_RECORDS_PER_ITEM * len(first_records) <= record_count
            and len(_factorize_pairs(entity_indices, item_indices)[0]) == record_count
        ):
            names = [
                f"{items.names[items.index_by_record[record]]} ({texts[text_indices[record]]})"
                for record in first_records.tolist()
            ]
            header = records.headers[column] or f"Column {column + 1}"
            text = f"Repeated titles were told apart by {quote_text(header)}."
            diagnostic = Diagnostic(text, code="items-split-by-field", fields={"header": header})
            return RecordEntities(names, item_indices, diagnostics=[diagnostic])
    return items


def _factorize_pairs(left: Array, right: Array) -> tuple[Array, Array]:
    """Return the first record of each distinct (left, right) pair, and each record's pair, in order of appearance."""
    keys = left * len(right) + right  # less than the square of the record count
    _, first_records, pair_indices = np.unique(keys, return_index=True, return_inverse=True)
    return np.sort(first_records), first_records.argsort().argsort()[pair_indices]


def _is_distinguishing_field(
    records: LongFormatRecords,
    header: str,
    texts: list[str],
    entity_indices: Array,
    split_indices: Array,
    is_user_selection: bool,
) -> bool:
    """Return whether a column with the distinct `texts` tells apart entities that share a name.

    An ID does if each of its values belongs to one name. Any other column must resolve every duplicate record;
    otherwise one entity has merely changed its value, such as its party.

    Args:
        entity_indices: Each record's entity without this column.
        split_indices: Each record's entity if this column distinguishes entities.
    """
    entity_count = int(entity_indices.max()) + 1
    split_count = int(split_indices.max()) + 1
    record_count = len(entity_indices)
    if split_count > MAX_ENTITIES_PER_NAME * entity_count or "" in texts:
        return False
    keywords = match_keywords(header)
    is_id = keywords.suffix & {"identifier", "short_identifier"} and not keywords.anywhere & {"item", "value", "fact"}
    if is_id and len(texts) == split_count < record_count:
        return True
    cell_count = len(_factorize_pairs(entity_indices, records.item_indices)[0])
    split_cell_count = len(_factorize_pairs(split_indices, records.item_indices)[0])
    return is_user_selection and cell_count < split_cell_count == record_count


def _group_texts_by_entity(
    entity_count: int, entity_indices: Array, texts: list[str], text_indices: Array
) -> list[list[str]]:
    """Return each entity's distinct non-empty texts, in order of appearance."""
    first_records, _ = _factorize_pairs(entity_indices, text_indices)
    texts_by_entity: list[list[str]] = [[] for _ in range(entity_count)]
    pairs = zip(entity_indices[first_records].tolist(), text_indices[first_records].tolist(), strict=True)
    for entity_index, text_index in pairs:
        if text := normalize_name(texts[text_index]):
            texts_by_entity[entity_index].append(text)
    return texts_by_entity
