"""Rules that detect a table in a different shape: a grid of digits, a transposed table or long-format records."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import combinations

import numpy as np

from engine.importing.inference import thresholds
from engine.importing.inference.context import RuleContext, ShapeWarning
from engine.importing.layout import TableLayout
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.values.base import KIND_VALUE, is_date
from engine.importing.vocabulary import is_name_header, match_keywords
from engine.table.data import COLUMNS, ROWS
from engine.utils.errors import SuggestedAction
from engine.utils.text import capitalize_first, quote_text

_FILE_NUMBER_PATTERN = re.compile(r"\d/(19|20)\d\d$")  # 101/2024
_FULL_NAME_PATTERN = re.compile(r"[^\W\d_][^\d,:; ]*(,? [^\d,:; ]+){1,3}")

_ENTITY_KEYWORDS = {"person", "name", "family_name"}
_KEY_FIELD_KEYWORDS = {*_ENTITY_KEYWORDS, "given_name", "item", "identifier", "short_identifier"}


def detect_digit_grid(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Warn if every line is a digit string of the same length.

    Real numbers vary in length and do not start with 0.
    """
    sheet = context.layout.sheet
    if options.delimiter or options.columns or sheet.cells.shape[COLUMNS] > 1 or sheet.row_widths is None:
        return None
    lines = [text for text in sheet.cells[: thresholds.EDGE_ROW_COUNT].to_texts() if text]
    length = len(lines[-1]) if lines else 0
    has_size_line = length > 2 and lines[0] == str(length) and int(np.count_nonzero(sheet.row_widths)) == length + 1
    lines = lines[1:] if has_size_line else lines
    if min(len(lines), length) < 2 or set(map(len, lines)) != {length} or not "".join(lines).isdecimal():
        return None
    is_implausible_number = length > thresholds.MAX_NUMBER_DIGITS or any(line.startswith("0") for line in lines)
    is_square = len(lines) == length > 2
    if not (is_implausible_number or is_square or min(length, len(lines) + 1) >= thresholds.MIN_GRID_SIZE):
        return None
    return ShapeWarning(
        f"Each digit of {quote_text(lines[0])} could be one {context.nouns[2]}.",
        [
            SuggestedAction("Each digit is one value", {"delimiter": OPTION_NONE}),
            SuggestedAction("Each line is one number", {"columns": "1"}),
        ],
        is_blocking=is_implausible_number or (is_square and len(lines) + int(has_size_line) > thresholds.MIN_GRID_SIZE),
        code="digit-grid",
        fields={"first_line": lines[0][:100], "value_noun": context.nouns[2]},
    )


def detect_transposed_table(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Warn if the headers are personal names or the row labels are items. A real table has the reverse."""
    layout = context.layout
    if (
        layout.sheet.is_transposed
        or not context.has_header
        or not layout.cell_count
        or options.labels
        or options.header
    ):
        return None
    entity_headers = _find_entity_headers(context)
    header_texts = list(entity_headers.values())
    row_labels = layout.sheet.cells[
        layout.rows[: thresholds.EDGE_COLUMN_COUNT], min(layout.name_columns, default=0)
    ].to_texts()
    corner_headers = [layout.get_header(column) for column in (*layout.name_columns, 0)]
    has_repeated_labels = 2 * len(set(row_labels)) < len(row_labels)  # such as departments, which may resemble names
    has_names_as_headers = _are_personal_names(header_texts) and bool(layout.columns[0])
    has_names_as_headers &= has_repeated_labels or not _is_true_for_most(
        is_full_name, row_labels, thresholds.LOW_NAME_FRACTION
    )
    has_names_as_headers &= len(header_texts) > thresholds.MIN_NAME_HEADERS or _is_true_for_most(
        _is_title_text, row_labels
    )
    has_items_as_labels = layout.columns[0] > 0 and _is_true_for_most(_is_item_name, row_labels)
    has_items_as_labels &= len(header_texts) > 2 and not any(map(_has_digit, header_texts))
    has_item_corner = (
        any(map(_has_item_keyword, corner_headers))
        and len(header_texts) > 1
        and sum(map(_has_item_keyword, header_texts)) < 2
    )
    if any(map(is_name_header, corner_headers)):
        is_transposed = has_names_as_headers and (has_items_as_labels or has_repeated_labels)
    else:
        is_transposed = has_names_as_headers or has_items_as_labels or has_item_corner
    if not is_transposed:
        return None
    return create_transpose_warning(
        context, entity_headers, is_blocking=has_item_corner and _are_personal_names(header_texts)
    )


def create_transpose_warning(context: RuleContext, entity_headers: dict[int, str], is_blocking: bool) -> ShapeWarning:
    """Create a warning with actions that transpose the sheet, or only the columns in `entity_headers`."""
    layout = context.layout
    row_noun = context.nouns[0]
    header_texts = list(entity_headers.values())
    transpose_actions = [SuggestedAction(f"The {row_noun}s run across the top", {"transpose": True})]
    if len(entity_headers) < len(context.headers) == len(layout.columns):
        entity_options = {
            "transpose": True,
            **layout.with_indices(COLUMNS, np.array(list(entity_headers))).to_selection_option(COLUMNS),
        }
        transpose_actions.insert(
            0,
            SuggestedAction(
                f"The {row_noun}s run from {quote_text(header_texts[0])} to {quote_text(header_texts[-1])}",
                entity_options,
            ),
        )
    if not is_blocking:
        return ShapeWarning(
            f"Each row was read as one {row_noun}, though they may run across the top.",
            transpose_actions,
            False,
            code="possibly-transposed",
            fields={"row_noun": row_noun},
        )
    keep_action = SuggestedAction(
        f"Each row is one {row_noun}", {"header": str(layout.sheet.get_source_number(ROWS, layout.header_row or 0))}
    )
    return ShapeWarning(
        f"The {row_noun}s seem to run across the top, starting with {quote_text(header_texts[0])}.",
        [*transpose_actions, keep_action],
        True,
        code="probably-transposed",
        fields={"row_noun": row_noun, "first_header": header_texts[0]},
    )


def _find_entity_headers(context: RuleContext) -> dict[int, str]:
    """Return the headers of the columns under full names and of the columns that share a value with those.

    The remaining columns are metadata.
    """
    name_columns = np.array([column for column, header in context.headers.items() if is_full_name(header)])
    if len(name_columns) < thresholds.MIN_NAME_HEADERS:
        return context.headers
    rows = context.sampled_rows[
        (context.classifier.classify_cells(np.ix_(context.sampled_rows, name_columns)) == KIND_VALUE).any(axis=1)
    ]
    entity_texts = set(context.classifier.cells[np.ix_(rows, name_columns)].to_texts()) - {""}

    def is_entity_column(column: int, header: str) -> bool:
        has_shared_value = not entity_texts.isdisjoint(context.classifier.cells[rows, column].to_texts())
        return bool(name_columns[0] <= column <= name_columns[-1]) or (
            has_shared_value and not header.islower() and not match_keywords(header).exact
        )

    return {column: header for column, header in context.headers.items() if is_entity_column(column, header)}


def _is_true_for_most(
    predicate: Callable[[str], bool], texts: Collection[str], min_fraction: float = thresholds.HIGH_NAME_FRACTION
) -> bool:
    """Return whether `predicate` is true for at least `min_fraction` of `texts`."""
    return sum(map(predicate, texts)) >= min_fraction * len(texts)


def is_full_name(text: str) -> bool:
    """Return whether `text` is two to four words without digits, of which the first and last are capitalized."""
    return bool(_FULL_NAME_PATTERN.fullmatch(text)) and not (text[0].islower() or text.split()[-1][0].islower())


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _has_item_keyword(text: str) -> bool:
    return "item" in match_keywords(text).prefix


def _are_personal_names(headers: list[str]) -> bool:
    """Return whether `headers` are full names with little in common.

    `Quiz One` and `Quiz Two`, or `Maths Score` and `Art Score`, are not.
    """
    if len(headers) < thresholds.MIN_NAME_HEADERS or not _is_true_for_most(is_full_name, headers):
        return False
    word, _ = Counter(word for header in headers for word in set(header.split())).most_common(1)[0]
    has_common_word = _is_true_for_most(lambda header: word in header.split(), headers)
    return not has_common_word and not _is_true_for_most(
        lambda header: bool(match_keywords(header).anywhere), headers, thresholds.LOW_NAME_FRACTION
    )


def _is_title_text(text: str) -> bool:
    return _has_digit(text) or " " in text


def _is_item_name(text: str) -> bool:
    """Return whether `text` names an item, such as `Bill 12`, rather than a person, such as `Bill Ortiz`."""
    has_keyword = bool(match_keywords(text).prefix & {"item", "value"}) and not is_full_name(text)
    return has_keyword or is_date(text) or bool(_FILE_NUMBER_PATTERN.search(text))


type FieldPair = tuple[int, int]


def detect_long_format(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Warn if the sheet has one record per value.

    Two key columns then repeat and combine like the axes of a grid. In a real table, each row is a different entity.
    """
    layout = context.layout
    column_count = context.layout.sheet.cells.shape[COLUMNS]
    if options.columns or layout.sheet.is_transposed or len(layout.rows) < thresholds.MIN_GRID_SIZE:
        return None
    if (
        not thresholds.MIN_RECORD_FIELDS <= column_count <= thresholds.EDGE_COLUMN_COUNT
        or len(layout.columns) > thresholds.MAX_VALUE_FIELDS
    ):
        return None
    fields = _RecordFields(layout)
    if fields.is_wide_format():
        return None
    pairs = [
        pair
        for pair in combinations(fields.repeating_fields, 2)
        if pair != layout.name_columns and fields.is_key_pair(pair)
    ]
    for find_values in (fields.find_value_fields, fields.find_categorical_fields):
        for pair in sorted(pairs, key=fields.score_key_pair, reverse=True):
            if value_fields := find_values(pair):
                entity_field, item_field = sorted(pair, key=fields.score_entity_field, reverse=True)
                if (
                    len(fields.data_fields) < 2
                    or "fact" not in fields.keyword_matches[item_field].exact
                    or fields.has_value_header(value_fields[0])
                ):
                    return _create_pivot_warning(
                        context,
                        (entity_field, item_field),
                        value_fields,
                        fields.is_certain_key_pair(pair, value_fields[0]),
                    )
    return None


class _RecordFields:
    """The columns of a sheet, analyzed as the fields of its first records."""

    def __init__(self, layout: TableLayout) -> None:
        self.layout = layout
        rows = layout.rows[: thresholds.MAX_EXAMINED_RECORDS]
        self.texts = [
            layout.sheet.cells[rows, field_index].to_texts() for field_index in range(layout.sheet.cells.shape[COLUMNS])
        ]
        if layout.header_row is None and all(texts.count(texts[0]) == 1 for texts in self.texts):
            self.texts = [texts[1:] for texts in self.texts]  # the first row is a header with no known keywords
        self.record_count = len(self.texts[0])
        self.distinct_counts = [len(set(texts)) for texts in self.texts]
        self.keyword_matches = [
            match_keywords(layout.get_header(field_index)) for field_index in range(len(self.texts))
        ]
        self.repeating_fields = [
            field_index
            for field_index, count in enumerate(self.distinct_counts)
            if 1 < count <= thresholds.MAX_KEY_DISTINCT_FRACTION * self.record_count
        ]
        key_fields = {
            field_index
            for field_index, keywords in enumerate(self.keyword_matches)
            if keywords.suffix & {"fact", *_KEY_FIELD_KEYWORDS} and not self.has_value_header(field_index)
        }
        self.data_fields = set(layout.columns.tolist()) - key_fields

    def has_value_header(self, field_index: int) -> bool:
        """Return whether the header of `field_index` names a value, and not a person or an item."""
        keywords = self.keyword_matches[field_index]
        return "value" in keywords.prefix | keywords.suffix and not keywords.anywhere & {"person", "item", "name"}

    def is_wide_format(self) -> bool:
        """Return whether the sheet is already a table.

        It is if each row has a unique name, the headers are numbered like `Motion 1` and `Motion 2`, or there are many
        data fields and no value header.
        """
        layout = self.layout
        has_unique_names = any(
            self.distinct_counts[field_index] == self.record_count and self.texts[field_index][0][:1].isalpha()
            for field_index in layout.name_columns
        )
        numbered_fields = [
            field_index
            for field_index in layout.columns
            if "item" in self.keyword_matches[field_index].prefix and layout.get_header(field_index)[-1].isdigit()
        ]
        has_many_data_fields = len(self.data_fields) > thresholds.MAX_UNEXPLAINED_FIELDS
        return (
            has_unique_names
            or len(numbered_fields) > 1
            or (has_many_data_fields and not any(map(self.has_value_header, range(len(self.keyword_matches)))))
        )

    def count_combinations(self, *fields: int) -> Counter[tuple[str, ...]]:
        """Count the records for each combination of texts in `fields`."""
        return Counter(zip(*(self.texts[field_index] for field_index in fields), strict=True))

    def compute_grid_density(self, pair: FieldPair) -> float:
        """Return the fraction of the possible key combinations of `pair` that occur."""
        return len(self.count_combinations(*pair)) / (self.distinct_counts[pair[0]] * self.distinct_counts[pair[1]])

    def is_key_pair(self, pair: FieldPair) -> bool:
        """Return whether `pair` indexes the records as a grid.

        Several items may share a title, which then repeats for every entity.
        """
        key_counts = self.count_combinations(*pair)
        has_key_headers = all(self.keyword_matches[field_index].anywhere & _KEY_FIELD_KEYWORDS for field_index in pair)
        if len(key_counts) < self.record_count:
            has_uniform_repeats = any(
                len({(key[side], count) for key, count in key_counts.items()}) == self.distinct_counts[pair[side]]
                for side in (0, 1)
            )
            has_few_repeats = (
                len(key_counts) >= self.record_count / 2 and self.record_count > thresholds.SMALL_RECORD_COUNT
            )
            forms_grid = (
                len(key_counts) > max(self.distinct_counts[field_index] for field_index in pair)
                and self.compute_grid_density(pair) > thresholds.LOW_GRID_DENSITY
            )
            return forms_grid and (
                has_key_headers
                or (has_uniform_repeats and has_few_repeats and self.compute_grid_density(pair) == 1)
                or self.has_third_key(pair)
            )
        if self.data_fields.issuperset(pair):
            return (
                self.compute_grid_density(pair) == 1
                and self.record_count >= thresholds.SMALL_RECORD_COUNT
                and self.layout.header_row is not None
            )
        return has_key_headers or self.compute_grid_density(pair) > (
            thresholds.HIGH_GRID_DENSITY if self.data_fields & set(pair) else thresholds.LOW_GRID_DENSITY
        )

    def has_third_key(self, pair: FieldPair) -> bool:
        """Return whether `pair` has the entity, and a further repeating field completes the key of the item."""
        has_entity = any(self.keyword_matches[field_index].anywhere & _ENTITY_KEYWORDS for field_index in pair)
        return (
            has_entity
            and len(self.data_fields) == 1
            and self.data_fields.isdisjoint(pair)
            and any(
                len(self.count_combinations(*pair, field_index)) == self.record_count
                for field_index in self.repeating_fields
                if field_index not in self.data_fields
            )
        )

    def find_value_fields(self, pair: FieldPair) -> list[int]:
        """Return the fields that may contain the values for the keys `pair`, most likely first."""
        fields = [
            field_index
            for field_index in range(min(pair), len(self.keyword_matches))
            if field_index in self.data_fields or self.has_value_header(field_index)
        ]
        fields.sort(
            key=lambda field_index: (
                field_index in self.data_fields,
                self.has_value_header(field_index),
                self.distinct_counts[field_index],
            ),
            reverse=True,
        )
        return [field_index for field_index in fields if field_index not in pair]

    def find_categorical_fields(self, pair: FieldPair) -> list[int]:
        """Return the fields with few categories that neither key determines: values in unknown words."""
        if self.record_count <= thresholds.SMALL_RECORD_COUNT or not self.data_fields.issubset(pair):
            return []
        low_cardinality_fields = [
            field_index
            for field_index in self.repeating_fields[::-1]
            if field_index not in pair and self.distinct_counts[field_index] <= thresholds.MAX_VALUE_CATEGORIES
        ]
        return [
            field_index
            for field_index in low_cardinality_fields
            if all(len(self.count_combinations(key, field_index)) > self.distinct_counts[key] for key in pair)
        ]

    def score_key_pair(self, pair: FieldPair) -> tuple[int, int, int]:
        """Return a sort key that prefers more distinct combinations, then key headers, then text keys."""
        key_header_count = sum(
            bool(self.keyword_matches[field_index].anywhere & _KEY_FIELD_KEYWORDS) for field_index in pair
        )
        text_field_count = sum(any(map(str.isalpha, self.texts[field_index][0])) for field_index in pair)
        return len(self.count_combinations(*pair)), key_header_count, text_field_count

    def score_entity_field(self, field_index: int) -> tuple[bool, bool, bool, bool, bool, bool, int]:
        """Return a sort key that is higher for a field that names the row entity rather than the item."""
        keywords = self.keyword_matches[field_index].anywhere
        has_digits = any(map(str.isdigit, self.texts[field_index][0]))
        name_fields = self.layout.name_columns
        # A person's ID has one name, apart from a few spelling variants.
        determines_name = any(
            field_index != name_field
            and 2 * len(self.count_combinations(field_index, name_field)) < 3 * self.distinct_counts[field_index]
            and is_name_header(self.layout.get_header(name_field))
            and not self.keyword_matches[name_field].anywhere & {"item", "value"}
            for name_field in name_fields
        )
        return (
            "item" not in keywords,
            bool(keywords & _ENTITY_KEYWORDS),
            determines_name,
            "value" not in keywords,  # such as `vote_id`
            not has_digits,
            field_index in self.layout.name_columns,
            -field_index,
        )

    def is_certain_key_pair(self, pair: FieldPair, value_field: int) -> bool:
        """Return whether the evidence for `pair` and `value_field` is strong enough to block the import."""
        has_keyword_evidence = self.has_value_header(value_field) or any(
            "item" in self.keyword_matches[field_index].anywhere for field_index in pair
        )
        return not self.data_fields.issuperset(pair) and (
            has_keyword_evidence or len(self.data_fields) < 2 or self.compute_grid_density(pair) == 1
        )


def _create_pivot_warning(
    context: RuleContext, key_fields: FieldPair, value_fields: list[int], is_blocking: bool
) -> ShapeWarning:
    """Create a warning with actions that pivot the records on `key_fields`."""
    layout = replace(context.layout, header_row=context.layout.header_row or 0)
    (row_noun, column_noun, value_noun) = context.nouns
    descriptions = {
        field_index: layout.describe_index(COLUMNS, field_index) for field_index in (*key_fields, *value_fields)
    }
    alternatives = [(*key_fields, value_field) for value_field in value_fields[1 : thresholds.MAX_SINGLE_INDEX_ACTIONS]]
    pivot_actions = []
    for entity_field, item_field, value_field in [
        (*key_fields, value_fields[0]),
        (*key_fields[::-1], value_fields[0]),
        *alternatives,
    ]:
        entity_clause = f"{capitalize_first(row_noun)}s from {descriptions[entity_field]}"
        value_clause = f"{value_noun}s from {descriptions[value_field]}"
        selection = format_column_numbers(layout, entity_field, item_field, value_field)
        pivot_actions.append(SuggestedAction(f"{entity_clause}, {value_clause}", {"long": selection}))
    key_description = (
        f"{descriptions[key_fields[0]]} and {descriptions[key_fields[1]]} name the {row_noun} and the {column_noun}"
    )
    keep_action = SuggestedAction("Read it as it is", layout.to_selection_option(COLUMNS))
    return ShapeWarning(
        f"The file seems to have one row for each {value_noun}: {key_description}.",
        [*pivot_actions, keep_action],
        is_blocking,
        code="long-format",
        fields={"value_noun": value_noun, **layout.get_index_fields(COLUMNS, list(key_fields))},
    )


def format_column_numbers(layout: TableLayout, *columns: int) -> str:
    """Format the sheet indices `columns` as comma-separated source column numbers, for an option value."""
    return ",".join(str(layout.sheet.get_source_number(COLUMNS, column)) for column in columns)
