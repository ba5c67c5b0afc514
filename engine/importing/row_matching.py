"""Matches the rows of two versions of a table: by ID, or else by name."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from engine.importing.vocabulary import match_keywords
from engine.table.data import TableData
from engine.utils.text import fold_case_and_accents

type RowMap = dict[int, int]  # from a row's index in the old table to its index in the new one


def match_rows(old: TableData, new: TableData) -> RowMap:
    """Return the rows that both tables hold. A row that could be one of several is not matched."""
    old_names = [fold_case_and_accents(name) for name in old.row_names]
    new_names = [fold_case_and_accents(name) for name in new.row_names]
    by_name = _match_unique_keys(old_names, new_names, {})
    new_columns = {fold_case_and_accents(column.header): column.texts for column in new.metadata_columns}
    matches: RowMap = {}
    id_columns = []
    other_columns = []
    for header, old_texts in old.metadata_columns:
        if (new_texts := new_columns.get(fold_case_and_accents(header))) is None:
            continue
        if not _is_id_column(header, old_texts, new_texts):
            other_columns.append((old_texts, new_texts))
        elif not _has_moved_id(_match_unique_keys(old_texts, new_texts, {}), by_name):
            id_columns.append((old_texts, new_texts))
            matches |= _match_unique_keys(old_texts, new_texts, matches)

    def match_remaining_rows(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable]) -> RowMap:
        return {
            old_row: new_row
            for old_row, new_row in _match_unique_keys(old_keys, new_keys, matches).items()
            if not any(old_ids[old_row] and new_ids[new_row] for old_ids, new_ids in id_columns)
        }

    matches |= match_remaining_rows(old_names, new_names)
    for old_texts, new_texts in other_columns:  # such as a section, which may distinguish equal names
        matches |= match_remaining_rows(_pair_with_names(old_names, old_texts), _pair_with_names(new_names, new_texts))
    return matches


def _pair_with_names(names: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str] | None]:
    return [(name, text) if name and text else None for name, text in zip(names, texts, strict=False)]


def _is_id_column(header: str, *versions: tuple[str, ...]) -> bool:
    """Return whether a column has an ID's header or e-mail addresses, and no version of it repeats a value."""
    non_empty_versions = [list(filter(None, texts)) for texts in versions]
    has_id_header = bool(match_keywords(header).suffix & {"identifier", "short_identifier"})
    has_addresses = all("@" in text for texts in non_empty_versions for text in texts)
    return (has_id_header or has_addresses) and all(len(set(texts)) == len(texts) for texts in non_empty_versions)


def _has_moved_id(by_id: RowMap, by_name: RowMap) -> bool:
    """Return whether an ID has moved to another row, as a serial number does when a row is inserted."""
    rows_matched_by_name = set(by_name.values())
    return any(
        by_name.get(old_row) != new_row and (old_row in by_name or new_row in rows_matched_by_name)
        for old_row, new_row in by_id.items()
    )


def _match_unique_keys(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable], matches: RowMap) -> RowMap:
    """Match the rows outside `matches` whose key is not empty and occurs once in each table."""
    old_rows = _index_unique_keys(old_keys, matches.keys())
    new_rows = _index_unique_keys(new_keys, matches.values())
    return {old_row: new_rows[key] for key, old_row in old_rows.items() if key in new_rows}


def _index_unique_keys(keys: Sequence[Hashable], excluded_rows: Iterable[int]) -> dict[Hashable, int]:
    excluded = set(excluded_rows)
    candidates = [(key, row) for row, key in enumerate(keys) if key and row not in excluded]
    counts = Counter(key for key, _ in candidates)
    return {key: row for key, row in candidates if counts[key] == 1}
