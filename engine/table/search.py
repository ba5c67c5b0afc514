"""Find and replace in a table's cells and names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.table.cells import (
    ANNOTATED_BLANK,
    LONG_NUMBER_CODE,
    TEXT_CODE,
    Array,
    Cells,
    DecimalParts,
    parse_typed_number,
)
from engine.table.data import TableData, normalize_name
from engine.table.edits import TableEdit, build_precomputed_edit
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices
from engine.utils.text import fold_case_and_accents

NAME_INDEX = -1  # in a MatchPosition: the row of column names, or the column of row names
SEARCH_BATCH_SIZE = 5000
REPLACE_BATCH_SIZE = 500

type MatchPosition = tuple[int, int]


class SearchQuery(NamedTuple):
    """The text to find, and where to search.

    A number matches cells of equal value, other text matches as a substring, and an empty text matches blank cells.
    """

    text: str
    includes_cells: bool = True
    includes_names: bool = True


@dataclass(frozen=True, eq=False)
class SearchMatches:
    """The cells and names that match a query."""

    mask: Array  # row 0 is the column names and column 0 the row names, so cell indices are offset by 1

    @property
    def cell_count(self) -> int:
        return int(np.count_nonzero(self.mask[1:, 1:]))

    @property
    def total_count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def has_match_at(self, position: MatchPosition) -> bool:
        """Return whether the cell or name at `position` matches."""
        return bool(self.mask[position[0] + 1, position[1] + 1])

    def restrict_to(self, position: MatchPosition) -> SearchMatches:
        """Return only the match at `position`, if there is one."""
        mask = np.zeros_like(self.mask)
        mask[position[0] + 1, position[1] + 1] = self.has_match_at(position)
        return SearchMatches(mask)

    def find_next(self, position: MatchPosition, step: int) -> tuple[MatchPosition, int]:
        """Return the position and 1-based number of the next match, wrapping around. At least one match must exist.

        Args:
            step: 1 to search after `position`, -1 to search before it, or 0 to search forward and include it.
        """
        width = self.mask.shape[1]
        match_offsets = np.flatnonzero(self.mask)
        current_offset = (position[0] + 1) * width + position[1] + 1
        insertion_index = int(np.searchsorted(match_offsets, current_offset + (step > 0)))
        match_index = (insertion_index - (step < 0)) % len(match_offsets)
        row, column = divmod(int(match_offsets[match_index]), width)
        return (row - 1, column - 1), match_index + 1


def find_matches(table: TableData, query: SearchQuery, progress: ProgressCallback = ignore_progress) -> SearchMatches:
    """Return the cells and names of `table` that match `query`, ignoring case and accents."""
    cells = table.cells
    folded_query = fold_case_and_accents(query.text)
    number = parse_typed_number(query.text)
    mask = np.zeros((table.shape[0] + 1, table.shape[1] + 1), bool)
    # A number must match the whole text, so that replacing 1 with 0 does not change "Test 1".
    matches_by_value = number is not None and query.includes_cells

    def is_match(text: str) -> bool:
        return parse_typed_number(text) == number if matches_by_value else folded_query in fold_case_and_accents(text)

    def match_texts(texts: Sequence[str]) -> Array:
        text_mask = np.empty(len(texts), bool)
        for batch in iter_slices(len(texts), SEARCH_BATCH_SIZE, progress):
            text_mask[batch] = [is_match(texts[index]) for index in range(batch.start, batch.stop)]
        return text_mask

    if query.includes_cells and not query.text:
        mask[1:, 1:] = cells.is_blank
    elif query.includes_cells and folded_query:
        mask[1:, 1:] = _get_value_mask(cells, number) if number else False
        has_searchable_string = np.isin(cells.decimal_places, (TEXT_CODE, ANNOTATED_BLANK))
        has_searchable_string |= (cells.decimal_places == LONG_NUMBER_CODE) & matches_by_value
        mask[1:, 1:][has_searchable_string] = match_texts(cells.strings)[cells.digits[has_searchable_string]]
    if query.includes_names and folded_query:
        for names, name_mask in ((table.row_names, mask[1:, 0]), (table.column_names, mask[0, 1:])):
            name_mask[: len(names)] = match_texts(names)
    return SearchMatches(mask)


def _get_value_mask(cells: Cells, number: DecimalParts) -> Array:
    """Return the mask of cells that equal `number`, with any number of trailing zeros."""
    digits, decimal_places = number
    mask = np.zeros(cells.shape, bool)
    for zero_count in range(int(cells.decimal_places.max(initial=0)) - decimal_places + 1):
        mask |= (cells.decimal_places == decimal_places + zero_count) & (cells.digits == digits * 10**zero_count)
    return mask


def replace_matches(
    table: TableData,
    query: SearchQuery,
    matches: SearchMatches,
    replacement: str,
    parse_cell: Callable[[str], Cells],
    progress: ProgressCallback = ignore_progress,
) -> TableEdit:
    """Return an edit that applies `replacement` to `matches`. `parse_cell` parses a new text like typed input."""
    cells = table.cells
    cell_mask = matches.mask[1:, 1:]
    replaces_whole_text = not query.text or (parse_typed_number(query.text) is not None and query.includes_cells)

    def replace_text(text: str) -> str:
        if replaces_whole_text:
            return replacement
        return _replace_substring(text, fold_case_and_accents(query.text), replacement)

    def replace_names(names: tuple[str, ...], name_mask: Array) -> tuple[str, ...]:
        new_names = list(names)
        matched_indices = np.flatnonzero(name_mask)
        for batch in iter_slices(len(matched_indices), SEARCH_BATCH_SIZE, progress):
            for index in matched_indices[batch].tolist():
                new_names[index] = normalize_name(replace_text(new_names[index]))
        return tuple(new_names) if any(new_names) else ()

    if replaces_whole_text and cell_mask.any():
        cells = cells.with_block(cell_mask, parse_cell(replacement).reshape(1))
    elif cell_mask.any():
        # Process each distinct string once.
        string_indices, inverse_indices = np.unique(cells.digits[cell_mask], return_inverse=True)
        blocks = []
        for batch in iter_slices(len(string_indices), REPLACE_BATCH_SIZE, progress):
            new_texts = (replace_text(cells.strings[index]) for index in string_indices[batch].tolist())
            blocks.append(Cells.concatenate([parse_cell(text).reshape(1) for text in new_texts], 0))
        cells = cells.with_block(cell_mask, Cells.concatenate(blocks, 0)[inverse_indices])
    row_names = replace_names(table.row_names, matches.mask[1:, 0])
    column_names = replace_names(table.column_names, matches.mask[0, 1:])
    return build_precomputed_edit(replace(table, row_names=row_names, column_names=column_names), cells)


def _replace_substring(text: str, folded_query: str, replacement: str) -> str:
    """Replace each occurrence of `folded_query` in `text`, ignoring case and accents."""
    # Folding changes lengths, so map each offset in the folded text to an offset in `text`.
    source_offsets = [offset for offset, character in enumerate(text) for _ in fold_case_and_accents(character)]
    source_offsets.append(len(text))
    folded_text = "".join(map(fold_case_and_accents, text))
    segments = []
    consumed_length = 0
    start = folded_text.find(folded_query)
    while start >= 0:
        stop = start + len(folded_query)
        segments += [text[consumed_length : source_offsets[start]], replacement]
        consumed_length = max(source_offsets[stop], source_offsets[stop - 1] + 1)
        start = folded_text.find(folded_query, stop)
    return "".join([*segments, text[consumed_length:]])
