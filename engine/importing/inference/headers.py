"""Infer the header row, multi-row headers and the name columns of a sheet."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from engine.importing import vocabulary
from engine.importing.inference import thresholds, value_patterns
from engine.importing.inference.data_range import is_identity_header, sample_data_rows
from engine.importing.inference.thresholds import (
    EDGE_COLUMN_COUNT,
    LEADING_ROW_COUNT,
    MAX_COMPARED_COLUMNS,
    MAX_SKIPPED_COLUMNS,
    MIN_DISTINCT_FRACTION,
    MIN_ID_VALUE,
    SMALL_ROW_COUNT,
)
from engine.importing.inference.value_patterns import (
    are_distinct_integers,
    are_integers,
    are_within_range_of,
    drop_nan,
    is_counting_sequence,
)
from engine.importing.layout import Exclusion, ExclusionReason, TableLayout
from engine.importing.options import OPTION_NONE
from engine.importing.sheet import WHITESPACE_DELIMITER
from engine.importing.values.base import (
    KIND_EMPTY,
    KIND_MISSING,
    KIND_TEXT,
    KIND_TYPO,
    KIND_VALUE,
    CellClassifier,
    count_kinds,
    is_date,
    load_cell_vocabulary,
    normalize_cell_text,
    sample_evenly,
)
from engine.importing.vocabulary import is_name_header, match_keywords
from engine.table.cells import BLANK_CODE, Array
from engine.table.data import ROWS, Diagnostic, normalize_name
from engine.utils.errors import SuggestedAction
from engine.utils.text import capitalize_first, format_list


class _RowSummary:
    """The features of one leading row, measured in the value columns."""

    def __init__(self, classifier: CellClassifier, index: int, columns: Array) -> None:
        self.index = index
        kinds = classifier.classify_cells((index, columns))
        self.value_count, self.typo_count, self.text_count, self.missing_count = map(int, count_kinds(kinds))
        self.filled_count = len(columns) - int(np.count_nonzero(kinds == KIND_EMPTY))
        self.text_cells = classifier.cells[index, columns[(kinds == KIND_TEXT) | (kinds == KIND_TYPO)]].to_texts()
        self.leading_texts = classifier.cells[index, : columns[0]][: thresholds.EDGE_COLUMN_COUNT].to_texts()
        self.numbers = classifier.estimate_values(np.array([index]), columns[: thresholds.EDGE_COLUMN_COUNT])[0]
        self.has_years = (
            len(self.numbers) > 2 and value_patterns.is_evenly_spaced(self.numbers) and _are_years(self.numbers)
        )
        self.is_blank = not self.filled_count and not any(self.leading_texts)
        corner_texts = (
            classifier.cells[index, : thresholds.EDGE_COLUMN_COUNT].to_texts() if index == 0 else self.leading_texts
        )
        self.has_corner_header = any(
            vocabulary.is_corner_header(text) and not (self.value_count and _is_recurring_text(classifier, index, text))
            for text in (*corner_texts, *self.text_cells[:2])
            if text
        )
        self.is_mostly_filled = 2 * self.filled_count > len(columns) or (
            self.has_corner_header and self.filled_count > 0
        )

    @property
    def has_data(self) -> bool:
        return (
            self.value_count > 0
            and self.value_count + self.typo_count >= self.text_count
            and not self.has_corner_header
        )

    @property
    def is_header_candidate(self) -> bool:
        return (
            self.is_mostly_filled
            and not self.has_data
            and (self.has_corner_header or self.missing_count < self.filled_count)
        )

    @property
    def header_score(self) -> tuple[bool, float, int, int]:
        """The sort key of a header candidate: corner header, non-date cell count, distinct texts, earlier position."""
        return (
            self.has_corner_header,
            self.filled_count - sum(map(is_date, self.text_cells)) / 2,
            len(set(self.text_cells)),
            -self.index,
        )


def _is_recurring_text(classifier: CellClassifier, row: int, text: str) -> bool:
    """Return whether `text` in `row` recurs down its column, like `Student` under `Role`, and so is not a header."""
    row_texts = classifier.cells[row, :EDGE_COLUMN_COUNT].to_texts()
    if text not in row_texts:
        return False
    rows = np.arange(max(0, row - LEADING_ROW_COUNT), min(classifier.row_count, row + LEADING_ROW_COUNT))
    rows = rows[(classifier.classify_cells((rows, slice(MAX_COMPARED_COLUMNS))) == KIND_VALUE).any(axis=1)]
    # Only rows with values count, since a merged header cell repeats its text in each header row.
    return classifier.cells[rows, row_texts.index(text)].to_texts().count(text) > max(1, len(rows) / 3)


def infer_header_row(classifier: CellClassifier, layout: TableLayout, selected_rows: Array | None) -> TableLayout:
    """Return `layout` with its header row set and the rows above the data removed."""
    if not len(layout.columns):
        return layout
    columns = sample_evenly(layout.columns, thresholds.MAX_COMPARED_COLUMNS)
    rows = _analyze_leading_rows(classifier, columns)
    if not any(row.has_data for row in rows):
        return layout
    first_data_index = _find_first_data_row(rows)
    header = max(
        (row for row in rows[:first_data_index] if row.is_header_candidate),
        key=lambda row: row.header_score,
        default=None,
    )
    if header is None and (selected_rows is None or first_data_index not in selected_rows):
        if _is_vote_word_header(classifier, rows[first_data_index], columns) or _is_numeric_header(
            classifier, rows[first_data_index], columns
        ):
            header = rows[first_data_index]
            first_data_index = first_data_index + 1
        elif _is_counting_row(classifier, rows[first_data_index], columns) and not _has_permutations_below(
            classifier, rows[first_data_index], columns
        ):
            action = SuggestedAction(
                "Use it as the headings",
                {_get_header_option(layout): str(layout.sheet.get_source_number(ROWS, first_data_index))},
            )
            layout = _add_row_warning(
                layout, first_data_index, "looks like headings, but was read as data.", action, "data-may-be-header"
            )
    if header is not None:
        layout = _set_header_row(layout, header)
    return _exclude_title_rows(layout, rows[:first_data_index], header, rows[min(first_data_index, len(rows) - 1)])


def _set_header_row(layout: TableLayout, row: _RowSummary) -> TableLayout:
    """Use `row` as the header row, with a warning if it resembles data."""
    layout = replace(layout, header_row=row.index)
    has_identical_texts = len(row.text_cells) > 1 and len(set(row.text_cells)) == 1
    resembles_data = has_identical_texts or (row.value_count and (row.text_count or any(row.leading_texts)))
    if row.has_corner_header or row.has_years or not resembles_data:
        return layout
    action = SuggestedAction("There are no headings", {_get_header_option(layout): OPTION_NONE})
    return _add_row_warning(
        layout, row.index, "was read as headings, though it could be data.", action, "header-may-be-data"
    )


def _add_row_warning(layout: TableLayout, row: int, predicate: str, action: SuggestedAction, code: str) -> TableLayout:
    """Add a warning whose subject is `row` and whose text continues with `predicate`."""
    anonymous_text = f"{capitalize_first(layout.sheet.describe_position(ROWS, row))} {predicate}"
    return layout.with_warning(
        f"{capitalize_first(layout.describe_index(ROWS, row))} {predicate}",
        action,
        code=code,
        fields=layout.get_index_fields(ROWS, [row]),
        anonymous_text=anonymous_text,
    )


def _get_header_option(layout: TableLayout) -> str:
    """Return the name of the option that selects the header row, which depends on transposition."""
    return "labels" if layout.sheet.is_transposed else "header"


def _is_counting_row(classifier: CellClassifier, row: _RowSummary, columns: Array) -> bool:
    """Return whether `row` contains numeric literals such as 1, 2, 3 and is not the last row."""
    # Require numeric literals, since No and Yes also parse as 0 and 1.
    is_numeric = bool((classifier.cells.decimal_places[row.index, columns] >= 0).all())
    is_long_enough = len(row.numbers) > (1 if any(row.leading_texts) else 2)
    return (
        is_numeric
        and is_long_enough
        and row.index + 1 < classifier.row_count
        and value_patterns.is_counting_sequence(row.numbers)
    )


def _has_permutations_below(classifier: CellClassifier, row: _RowSummary, columns: Array) -> bool:
    """Return whether the next rows are permutations of `row`, as in a Latin square."""
    row_values, *following_rows = classifier.estimate_values(
        np.arange(row.index, classifier.row_count)[: thresholds.SMALL_ROW_COUNT], columns
    )
    return all(value_patterns.is_permutation_of(row_values, values) for values in following_rows)


def _analyze_leading_rows(classifier: CellClassifier, columns: Array) -> list[_RowSummary]:
    """Summarize the leading rows, stopping a few rows into the data."""
    rows: list[_RowSummary] = []
    for index in range(min(classifier.row_count, thresholds.EDGE_ROW_COUNT)):
        rows.append(_RowSummary(classifier, index, columns))
        if sum(row.has_data for row in rows) > thresholds.MAX_EDGE_OUTLIERS:
            break
    return rows


def _find_first_data_row(rows: list[_RowSummary]) -> int:
    """Return the index of the first data row, skipping a preamble such as `Year, 2024` above the header row."""
    first_data_index, *later_indices = (row.index for row in rows if row.has_data)
    for row_index in range(first_data_index + 1, len(rows) - 1):
        row = rows[row_index]
        data_rows_above = [earlier for earlier in rows[:row_index] if earlier.has_data]
        if not row.is_header_candidate or any(
            earlier.has_corner_header and earlier.filled_count >= row.filled_count
            for earlier in rows[:first_data_index]
        ):
            continue
        is_wider = all(earlier.filled_count < row.filled_count for earlier in data_rows_above)
        if (
            row.has_corner_header
            or is_wider
            or (rows[row_index - 1].is_blank and len(data_rows_above) <= thresholds.MAX_PREAMBLE_ROWS)
        ):
            return next((index for index in later_indices if index > row_index), first_data_index)
    is_remark = not rows[first_data_index].is_mostly_filled and any(
        map(vocabulary.is_prose, filter(None, rows[first_data_index].leading_texts))
    )
    return later_indices[0] if later_indices and is_remark else first_data_index


def _is_vote_word_header(classifier: CellClassifier, row: _RowSummary, columns: Array) -> bool:
    """Return whether the vote words in `row` are headers, such as `Yes, No, Abstain` above check marks."""
    row_texts = [normalize_cell_text(text) for text in classifier.cells[row.index, columns].to_texts()]
    if (
        len(set(row_texts)) < len(row_texts)
        or load_cell_vocabulary().yes.isdisjoint(row_texts)
        or load_cell_vocabulary().no.isdisjoint(row_texts)
    ):
        return False
    rows_below = classifier.sample_rows(np.arange(row.index + 1, classifier.row_count))
    texts_below = {normalize_cell_text(text) for text in classifier.cells[np.ix_(rows_below, columns)].to_texts()}
    return len(rows_below) > 2 and texts_below.isdisjoint(load_cell_vocabulary().yes | load_cell_vocabulary().no)


def _is_numeric_header(classifier: CellClassifier, row: _RowSummary, columns: Array) -> bool:
    """Return whether the numbers in `row` are headers, such as `, 1, 2, 3` or `2023, 2024`."""
    rows_below = classifier.sample_rows(np.arange(row.index + 1, classifier.row_count))
    rows_below = rows_below[(classifier.classify_cells(np.ix_(rows_below, columns)) == KIND_VALUE).any(axis=1)]
    if not len(rows_below):
        return False
    if classifier.get_invalid_number_mask(classifier.cells[row.index, columns]).sum() > max(1, row.value_count):
        return True
    if row.leading_texts and not any(row.leading_texts):
        names_below = classifier.classify_cells(np.ix_(rows_below, np.arange(len(row.leading_texts)))) != KIND_EMPTY
        if names_below.all(axis=0).any():
            return True
    values_below = classifier.estimate_values(rows_below, columns)
    if classifier.classify_cells((row.index, columns[:1]))[0] in (KIND_EMPTY, KIND_TEXT) and len(row.numbers) > 1:
        return value_patterns.is_evenly_spaced(row.numbers[1:]) and value_patterns.is_evenly_spaced(
            values_below[: thresholds.LEADING_ROW_COUNT, 0]
        )
    if len(row.numbers) > 1 and _are_years(row.numbers):
        return not (values_below > thresholds.YEAR_RANGE.start / 2).any()
    return (
        any(row.leading_texts)
        and _is_counting_row(classifier, row, columns)
        and bool((values_below > thresholds.LARGE_VALUE_FACTOR * len(columns)).any())
    )


def _are_years(numbers: Array) -> bool:
    return value_patterns.are_distinct_integers(numbers) and bool(np.isin(numbers, thresholds.YEAR_RANGE).all())


def _exclude_title_rows(
    layout: TableLayout, rows: list[_RowSummary], header: _RowSummary | None, first_data_row: _RowSummary
) -> TableLayout:
    """Exclude the titles among the leading `rows`.

    A named row between the header row and the first values is retained, since its values may be missing.
    """
    name_column = next((column for column, text in enumerate(first_data_row.leading_texts) if text), None)
    title_rows = []
    start = rows[-1].index + 1 if rows else 0
    for row in reversed(rows):
        is_below_header = header is None or row.index > header.index
        has_name = (
            header
            and name_column is not None
            and row.leading_texts[name_column]
            and not all(map(is_date, row.text_cells or [""]))
        )
        if (
            is_below_header
            and not row.has_corner_header
            and (has_name or (row.missing_count and row.missing_count == row.filled_count))
        ):
            start = row.index
        elif row is not header and not row.is_blank:
            title_rows.append(row.index)
    layout = layout.with_exclusions(
        [Exclusion(ROWS, title_rows[::-1], ExclusionReason("title", "a title or extra headings"))]
    )
    return layout.with_indices(ROWS, layout.rows[layout.rows.searchsorted(start) :])


def infer_header_offset(classifier: CellClassifier, layout: TableLayout) -> TableLayout:
    """Set `header_offset` if each header is one column too far left, as when R omits the row names' header."""
    widths = layout.sheet.row_widths
    if layout.header_row is None or widths is None or not len(layout.rows):
        return layout
    rows = layout.rows[: thresholds.LEADING_ROW_COUNT]
    rows = rows[widths[rows] > 1]
    if len(rows) and (widths[rows] == widths[layout.header_row] + 1).all():
        first_kinds, last_kinds = classifier.classify_cells(np.ix_(rows, np.array([0, widths[rows[0]] - 1]))).T
        has_row_numbers = value_patterns.is_counting_sequence(classifier.estimate_values(rows, np.array([0]))[:, 0])
        is_printed_data_frame = has_row_numbers and (
            layout.sheet.delimiter == WHITESPACE_DELIMITER or _has_shifted_name_column(classifier, layout, rows)
        )
        has_corner_header = vocabulary.is_corner_header(layout.get_header(0))
        if (last_kinds <= KIND_MISSING).any() and (
            is_printed_data_frame or (not has_corner_header and (has_row_numbers or (first_kinds == KIND_TEXT).all()))
        ):
            return replace(layout, header_offset=1)
    return layout


def _has_shifted_name_column(classifier: CellClassifier, layout: TableLayout, rows: Array) -> bool:
    """Return whether a header such as `name` is above numbers, with text in the next column."""
    columns = np.arange(min(classifier.column_count, thresholds.EDGE_COLUMN_COUNT))
    is_text_column = (classifier.classify_cells(np.ix_(rows, columns)) == KIND_TEXT).all(axis=0).tolist()
    return any(
        is_next_text and not is_text and vocabulary.is_name_header(layout.get_header(column))
        for column, (is_text, is_next_text) in enumerate(pairwise(is_text_column))
    )


def merge_header_rows(layout: TableLayout, data_rows: Array) -> TableLayout:
    """Merge adjacent rows into the header row if that makes blank or duplicate headers unique.

    For example, a merged cell `Maths` may span `Term 1` and `Term 2`.
    """
    header_row = layout.header_row
    sheet = layout.sheet
    if header_row is None or layout.header_offset or sheet.delimiter == WHITESPACE_DELIMITER or not len(data_rows):
        return layout
    header_texts = [layout.get_header(column) for column in layout.columns.tolist()]
    if all(header_texts) and len(set(header_texts)) == len(header_texts):
        return layout
    for rows in _iter_header_blocks(layout, header_row, int(data_rows[0])):
        if header_pairs := _pair_header_cells(layout, rows):
            positions = format_list([sheet.describe_position(ROWS, row) for row in rows])
            layout = layout.with_diagnostics(
                Diagnostic(
                    f"{capitalize_first(positions)} together give the headings.",
                    code="merged-header-rows",
                    fields={"rows": [sheet.get_source_number(ROWS, row) for row in rows]},
                )
            )
            second_row, *further_rows = (row for row in rows if row != header_row)
            exclusions = tuple(
                exclusion._replace(indices=[row for row in exclusion.indices if row not in further_rows])
                if exclusion.axis == ROWS
                else exclusion
                for exclusion in layout.exclusions
            )
            return replace(
                layout,
                exclusions=exclusions,
                merged_headers={column: _combine_header_parts(*parts) for column, parts in header_pairs.items()},
                second_header_row=second_row,
            )
    return layout


def _iter_header_blocks(layout: TableLayout, header_row: int, first_data_row: int) -> Iterator[list[int]]:
    """Yield the ranges of two rows, then of three, that include `header_row` and end above `first_data_row`."""
    for row_count in range(2, thresholds.MAX_HEADER_ROWS + 1):
        for start in range(header_row, max(-1, header_row - row_count), -1):
            rows = list(range(start, start + row_count))
            if rows[-1] >= first_data_row:
                continue
            filled_counts = (layout.sheet.cells.decimal_places[rows] != BLANK_CODE).sum(axis=1)
            if row_count == 2 or filled_counts.min() > 1:  # a row with one cell is a title
                yield rows


def _combine_header_parts(group_header: str, column_header: str) -> tuple[str, str]:
    """Return (text for keyword matching, full column name).

    `column_header` alone classifies the column, unless `group_header` denotes totals or ranks.
    """
    name = f"{group_header} {column_header}".strip()
    return name if match_keywords(group_header).anywhere & {"total", "rank"} else column_header, name


def _fill_blank_text(previous_text: str, text: str) -> str:
    """Return `text`, or `previous_text` if it is blank."""
    return text or previous_text


def _pair_header_cells(layout: TableLayout, rows: list[int]) -> dict[int, tuple[str, str]]:
    """Return (group header, column header) by column for the header `rows`, or {} if the names are not unique.

    A column's header is its lowest text. Its group is the text in the row above that, where a merged cell's text is in
    its first column. The top row of three is part of the group only if the names would otherwise not be unique.
    """
    columns = layout.columns.tolist()
    texts = [[normalize_name(text) for text in layout.sheet.cells[row].to_texts()] for row in rows]
    groups = [list(accumulate(row_texts, _fill_blank_text)) for row_texts in texts]
    levels = {column: level for level, row_texts in enumerate(texts) for column, text in enumerate(row_texts) if text}
    for depth in range(1, len(rows)):
        pairs = {
            column: (
                " ".join(dict.fromkeys(group[column] for group in groups[max(0, level - depth) : level])).strip(),
                texts[level][column],
            )
            for column, level in levels.items()
        }
        if len({pairs[column] for column in columns if column in pairs}) == len(columns):
            return {
                column: pair if column >= columns[0] else ("", pair[1])
                for column, pair in pairs.items()
                if not layout.get_header(column) or (levels[column] and column in columns)
            }
    return {}


def infer_name_columns(classifier: CellClassifier, layout: TableLayout, data_rows: Array) -> TableLayout:
    """Set the name columns of `layout`.

    Prefer a text column with a name header; otherwise use the first whose entries are distinct or recur like names.
    """
    rows, kinds = sample_data_rows(classifier, data_rows)
    non_data_columns = np.setdiff1d(np.arange(classifier.column_count), layout.columns, assume_unique=True)
    text_columns = non_data_columns[
        2 * np.isin(kinds[:, non_data_columns], (KIND_TEXT, KIND_TYPO)).sum(axis=0) > len(rows)
    ]
    header_texts = {column: layout.get_header(column) for column in text_columns[:EDGE_COLUMN_COUNT].tolist()}
    if name_part_columns := _find_name_part_columns(header_texts):
        return replace(layout, name_columns=name_part_columns)
    texts_by_column = {column: classifier.cells[rows, column].to_texts() for column in header_texts}

    def score_column(column: int) -> tuple[bool, bool, bool, bool, bool, int]:
        keywords = match_keywords(header_texts[column])
        texts = texts_by_column[column]
        has_name_header = is_name_header(header_texts[column]) and not keywords.suffix & {
            "identifier",
            "short_identifier",
        }
        are_distinct = len(set(texts)) >= MIN_DISTINCT_FRACTION * len(texts)
        resemble_names = 2 * sum(bool(re.search(r"[\d@]", text)) for text in texts) < len(texts)
        return (
            has_name_header,
            are_distinct,
            column < layout.columns[0],
            not is_identity_header(header_texts[column]),
            resemble_names,
            -column,
        )

    for column in sorted(header_texts, key=score_column, reverse=True):
        has_name_header, are_distinct, is_left_of_data, _, resemble_names, _ = score_column(column)
        is_in_name_position = (
            is_left_of_data
            or not header_texts[column]
            or (resemble_names and _is_preceded_by_ids(classifier, layout, rows, column))
        )
        has_recurring_names = (
            column == 0
            and resemble_names
            and not is_identity_header(header_texts[column])
            and _are_recurring_names(texts_by_column[column])
        )
        if has_name_header or (are_distinct and is_in_name_position) or has_recurring_names:
            layout = replace(layout, name_columns=(column,))
            if all(re.search(r": *-?[\d.]+$", text) for text in texts_by_column[column]):
                return layout.with_warning(
                    "Every name ends in a colon and a number, which was read as part of the name.",
                    code="names-end-in-number",
                )
            break
    return layout


def _are_recurring_names(texts: list[str]) -> bool:
    """Return whether the repeated `texts` are personal names.

    Repeat participants far outnumber the classes or parties in a table, and their names are not initials.
    """
    names = set(texts)
    return len(names) > max(2, math.sqrt(len(texts))) and all(len(name) > 2 or not name.isascii() for name in names)


def _is_preceded_by_ids(classifier: CellClassifier, layout: TableLayout, rows: Array, column: int) -> bool:
    """Return whether only row numbers, IDs and class numbers precede `column`, and the data follows it."""
    columns_before = layout.columns[layout.columns < column]
    columns_after = layout.columns[layout.columns > column][:EDGE_COLUMN_COUNT]
    if not 0 < len(columns_before) <= MAX_SKIPPED_COLUMNS or len(columns_after) < 2 or len(rows) < SMALL_ROW_COUNT:
        return False
    data_values = classifier.estimate_values(rows, columns_after)

    def is_id_column(values: Array) -> bool:
        if not len(values) or is_counting_sequence(values[:LEADING_ROW_COUNT]):
            return len(values) > 0
        are_codes = values.min() >= MIN_ID_VALUE and are_distinct_integers(values)
        are_class_numbers = are_integers(values) and np.ptp(values) <= 2
        return bool(are_codes or are_class_numbers) and not are_within_range_of(values, data_values)

    return all(is_id_column(drop_nan(values)) for values in classifier.estimate_values(rows, columns_before).T)


def _find_name_part_columns(header_texts: dict[int, str]) -> tuple[int, ...]:
    """Return the given-name and family-name columns, one of which may have a generic name header, or ()."""
    given_name, family_name, generic_name = (
        [column for column, header_text in header_texts.items() if key in match_keywords(header_text).exact][:1]
        for key in ("given_name", "family_name", "name")
    )
    parts = {*(given_name or generic_name), *(family_name or generic_name)}
    return tuple(sorted(parts)) if len(parts) == 2 else ()
