"""Inference rules that find the rows and columns of a roll call that are not votes."""

from collections.abc import Iterator

import numpy as np

from engine.importing.inference import column_rules, row_rules, shape_rules
from engine.importing.inference.column_rules import find_header_keywords
from engine.importing.inference.context import (
    AxisRules,
    EvidenceLevel,
    FindingKind,
    InferenceRules,
    RuleContext,
    RuleFinding,
    restrict_to_keyword_matches,
)
from engine.importing.inference.thresholds import EDGE_ROW_COUNT, MAX_EDGE_OUTLIERS, SAMPLE_ROW_COUNT, SMALL_ROW_COUNT
from engine.importing.inference.value_patterns import count_distinct
from engine.importing.values.base import KIND_TEXT, KIND_TYPO, KIND_VALUE, load_cell_vocabulary, normalize_cell_text
from engine.importing.vocabulary import match_keywords
from engine.problems.council.member_axis import detect_members_as_columns
from engine.problems.council.vote_block import (
    detect_tally_table,
    find_detached_columns,
    find_header_columns,
    find_metadata_rows,
)
from engine.table.cells import TEXT_CODE, Array

MAX_VOTE_CODES = 3  # yes, no and neither
# Columns per motion, where each answer has its own column. Two columns could be opposite motions.
MIN_ONE_HOT_COLUMNS = 3
MAX_ONE_HOT_COLUMNS = 6
MIN_NON_BINARY_FRACTION = 1 / 3  # above this fraction of a column, numbers other than 1 and 0 are not typos
SAMPLE_COLUMN_COUNT = 90  # enough to include every frequent vote text


def _get_numeric_column_mask(context: RuleContext) -> Array:
    """Return a mask of the columns that hold numbers, if most columns hold votes as text."""
    sample = np.ix_(context.sampled_rows, context.layout.columns)
    is_vote = context.classifier.classify_cells(sample) == KIND_VALUE
    decimal_places = context.classifier.cells.decimal_places[sample]
    has_text_votes = (is_vote & (decimal_places == TEXT_CODE)).any(axis=0)
    has_text_majority = 2 * has_text_votes.sum() >= len(has_text_votes)
    numeric_mask: Array = ~has_text_votes & (decimal_places >= 0).any(axis=0) & has_text_majority
    return numeric_mask


def find_non_vote_headers(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the header keyword findings for attendance and for columns whose values do not resemble votes.

    A motion can have any name, so a keyword alone is not evidence.
    """
    kinds = context.classifier.classify_cells(np.ix_(context.sampled_rows, context.layout.columns))
    non_vote_mask = (kinds == KIND_TYPO).any(axis=0) | _get_numeric_column_mask(context)
    for finding in find_header_keywords(context):
        index = int(context.layout.columns.searchsorted(finding.axis_index))
        column_values = context.sampled_values[:, index]
        header = context.headers[finding.axis_index]
        # Metadata such as the session number is equal in every row, and may be 1.
        is_constant = (
            len(column_values) > SMALL_ROW_COUNT
            and count_distinct(column_values) == 1
            and "fact" in match_keywords(header).exact
        )
        if non_vote_mask[index] or is_constant or finding.kind is FindingKind.ATTENDANCE:
            yield finding


def find_numeric_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the numeric columns among text votes. A clerk who writes votes as text does so for every motion."""
    for column in context.layout.columns[_get_numeric_column_mask(context)].tolist():
        yield RuleFinding(column, FindingKind.ROW_METADATA, EvidenceLevel.STRONG_PATTERN, "numbers rather than votes")


def _get_raw_numbers(context: RuleContext, rows: Array) -> Array:
    """Return the literal numbers in the sampled columns of `rows`, not the votes they encode. Other cells are NaN."""
    cells = context.classifier.cells[rows][:, context.sampled_columns]
    return np.where(cells.is_number, cells.digits / 10.0 ** np.maximum(cells.decimal_places, 0), np.nan)


def find_count_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns of counts or fractions.

    Where most columns hold only 1 and 0, a column with many other numbers does not hold votes.
    """
    numbers = _get_raw_numbers(context, context.sampled_rows)
    non_binary_mask = ~np.isnan(numbers) & ~np.isin(numbers, (0, 1))
    binary_column_mask = ~non_binary_mask.any(axis=0) & (numbers == 1).any(axis=0)
    if context.has_header and 2 * binary_column_mask.sum() > len(binary_column_mask):
        for column in context.sampled_columns[
            non_binary_mask.sum(axis=0) > max(1, MIN_NON_BINARY_FRACTION * len(non_binary_mask))
        ].tolist():
            yield RuleFinding(column, FindingKind.COMPUTED, EvidenceLevel.STRONG_PATTERN, "counts rather than votes")


def find_one_hot_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns for answers other than yes, where each answer to a motion has its own column.

    Such adjacent columns have exactly one 1 in each row. If they were separate motions, some member would vote for two
    of them, or for none.
    """
    kinds = context.classifier.classify_cells(np.ix_(context.sampled_rows, context.layout.columns))
    has_unknown_words = (np.isnan(context.sampled_values) & (kinds == KIND_VALUE)).any()
    if has_unknown_words and (context.sampled_values == 1).any():
        return  # each cell states a vote of its own
    is_marked = np.nan_to_num(context.sampled_values) == 1
    answer_columns = [
        column
        for column, header in context.headers.items()
        if _extract_answer_word(header) in load_cell_vocabulary().known
    ]
    non_yes_columns = [
        column
        for column in answer_columns
        if _extract_answer_word(context.headers[column]) not in load_cell_vocabulary().yes
    ]
    motion_count = len(answer_columns) - len(non_yes_columns)
    if (
        motion_count
        and non_yes_columns
        and (is_marked[:, np.isin(context.layout.columns, answer_columns)].sum(axis=1) <= motion_count).all()
    ):
        yield from (
            RuleFinding(column, FindingKind.OTHER_ANSWER, EvidenceLevel.STRUCTURAL) for column in non_yes_columns
        )
        return
    min_row_count = SMALL_ROW_COUNT if np.isnan(context.sampled_values).any() else SMALL_ROW_COUNT + 1
    if not context.has_header or len(is_marked) < min_row_count:
        return
    for group_size in range(MIN_ONE_HOT_COLUMNS, min(MAX_ONE_HOT_COLUMNS + 1, len(is_marked))):
        if (
            is_marked.shape[1] % group_size == 0
            and (is_marked.reshape(len(is_marked), -1, group_size).sum(axis=2) == 1).all()
        ):
            for column in context.layout.columns.reshape(-1, group_size)[:, 1:].ravel().tolist():
                yield RuleFinding(
                    column, FindingKind.OTHER_ANSWER, EvidenceLevel.STRONG_PATTERN, "marks for an answer other than yes"
                )


def _extract_answer_word(header: str) -> str:
    """Return `header` normalized if it is a known vote, and otherwise its last word, as in `Motion 3: yes`."""
    normalized = normalize_cell_text(header)
    if normalized in load_cell_vocabulary().known:
        return normalized
    return normalize_cell_text(header.replace("_", " ").rpartition(" ")[2])


def find_tally_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the last or captioned rows that hold vote totals.

    Such a row has numbers above every vote code, or text that no other row has. A member uses the same codes as the
    other members.
    """
    inner_rows = context.classifier.sample_rows(
        context.layout.rows[: max(2, len(context.layout.rows) - MAX_EDGE_OUTLIERS)]
    )
    binary_column_mask = np.fmax.reduce(_get_raw_numbers(context, inner_rows), axis=0, initial=1) == 1
    last_rows = context.layout.rows[1:][-MAX_EDGE_OUTLIERS:].tolist()
    is_below_totals = False
    for row in sorted({*sorted(context.keyword_findings)[-EDGE_ROW_COUNT:], *last_rows}):
        kinds = context.classifier.classify_cells((row, context.sampled_columns))
        above_one_mask = _get_raw_numbers(context, np.array([row]))[0] > 1
        count_mask = above_one_mask & (kinds == KIND_TYPO)
        majority_threshold = max(1, len(kinds) / 2)
        exceeds_binary_columns = (above_one_mask & binary_column_mask).sum() > majority_threshold
        has_unique_text = (
            context.has_strong_keyword(row)
            and (np.isin(kinds, (KIND_TYPO, KIND_TEXT)) & _get_unique_cell_mask(context, row)).any()
        )
        # A weak keyword may be an initial, and one rare code does not confirm it.
        has_counts = count_mask.sum() > (0 if context.has_strong_keyword(row) else len(kinds) // 3)
        if row in context.keyword_findings and (has_counts or exceeds_binary_columns or has_unique_text):
            yield RuleFinding(row, FindingKind.COMPUTED, EvidenceLevel.WEAK_PATTERN)
        elif context.has_header and count_mask.sum() > majority_threshold:
            is_below_totals = row in last_rows
            yield RuleFinding(row, FindingKind.COMPUTED, EvidenceLevel.CONCLUSIVE, "totals")
        elif is_below_totals or (context.has_header and exceeds_binary_columns):
            yield RuleFinding(
                row,
                FindingKind.COMPUTED,
                EvidenceLevel.STRONG_PATTERN,
                "part of the totals above" if is_below_totals else "totals",
            )


def find_result_row(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the last row if it holds only text that no other row has. A member would share some with the others."""
    row = int(context.layout.rows[-1])
    texts = context.classifier.cells[row, context.sampled_columns].to_texts()
    if context.has_header and len(texts) > 1 and len(context.layout.rows) > 1:
        # In an unsupported language, any word that many columns share is classified as a vote.
        is_all_unknown = all(
            text[:1].isalpha() and normalize_cell_text(text) not in load_cell_vocabulary().known for text in texts
        )
        is_all_text = (context.classifier.classify_cells((row, context.sampled_columns)) == KIND_TEXT).all()
        if is_all_text or (is_all_unknown and _get_unique_cell_mask(context, row).all()):
            yield RuleFinding(row, FindingKind.COMPUTED, EvidenceLevel.STRONG_PATTERN, "results rather than votes")


def _get_unique_cell_mask(context: RuleContext, row: int) -> Array:
    """Return a mask of the sampled cells of `row` whose text is in no other sampled row without a strong keyword."""
    other_rows = [
        other_row
        for other_row in context.sampled_rows[:SAMPLE_ROW_COUNT].tolist()
        if other_row != row and not context.has_strong_keyword(other_row)
    ]
    other_texts = set(context.classifier.cells[other_rows][:, context.sampled_columns].to_texts())
    return np.array(
        [text not in other_texts for text in context.classifier.cells[row, context.sampled_columns].to_texts()]
    )


IMPORT_RULES = InferenceRules(
    shape_rules=(
        shape_rules.detect_digit_grid,
        shape_rules.detect_long_format,
        detect_tally_table,
        detect_members_as_columns,
    ),
    row_rules=AxisRules(
        (row_rules.find_caption_keywords, row_rules.find_unnamed_edge_rows),
        (find_tally_rows, find_result_row, find_metadata_rows, row_rules.confirm_edge_captions),
    ),
    column_rules=AxisRules(
        (find_non_vote_headers,),
        (
            column_rules.confirm_identity_columns,
            restrict_to_keyword_matches(column_rules.find_computed_columns),
            find_numeric_columns,
            find_count_columns,
            find_one_hot_columns,
            find_detached_columns,
            find_header_columns,
        ),
    ),
)
