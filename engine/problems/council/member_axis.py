"""Decide which axis of a block of votes holds the members."""

from collections.abc import Callable

from engine.importing.inference.context import RuleContext, ShapeWarning
from engine.importing.inference.shape_rules import create_transpose_warning, detect_transposed_table, is_full_name
from engine.importing.inference.thresholds import EDGE_COLUMN_COUNT, HIGH_NAME_FRACTION, LEADING_ROW_COUNT
from engine.importing.options import ImportOptions
from engine.importing.values.base import is_date
from engine.importing.vocabulary import is_name_header, match_keywords, split_words
from engine.problems.council.vote_block import find_vote_block

MAX_NAME_WORDS = 5  # a longer label is a title
MAX_MEMBER_COUNT = 1500  # more than any parliament has in several terms


def detect_members_as_columns(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Warn if the labels suggest that the columns are the members, or if nothing shows that the rows are.

    An ordinary table has names beside the votes, or numbered or titled motions above them.
    """
    layout = context.layout
    if layout.sheet.is_transposed or options.labels or options.header:
        return None
    warning = detect_transposed_table(context, options)
    block = find_vote_block(layout.sheet.cells) if layout.cell_count else None
    if block is None:
        return warning
    cells = layout.sheet.cells
    member_headers = [layout.get_header(column) for column in block.columns]
    if warning is None:
        # Any row above the block may name the members, whichever of them was inferred as the header row.
        header_rows = [cells[row].to_texts() for row in range(min(block.rows[0], LEADING_ROW_COUNT))]
        if not header_rows or layout.header_offset:
            return None
        labels = [
            (layout.get_header(column) or header_rows[-1][column], cells[block.rows, column].to_texts())
            for column in range(min(block.columns.start, EDGE_COLUMN_COUNT))
        ]
        candidates = (texts[block.columns.start : block.columns.stop] for texts in header_rows)
        if not any(_are_columns_members(headers, labels, len(layout.rows)) for headers in candidates):
            return None
    # `find_metadata_rows` excludes the other columns after the transposition, so the action selects none.
    entity_headers = dict(zip(block.columns, member_headers, strict=True))
    entity_headers |= context.headers
    return create_transpose_warning(context, entity_headers, is_blocking=warning is not None and warning.is_blocking)


def _are_columns_members(headers: list[str], labels: list[tuple[str, list[str]]], row_count: int) -> bool:
    """Compare the `headers` above the block with the `labels`: the header and texts of each column to its left."""
    if any("person" in match_keywords(header).anywhere and _are_distinct(texts) for header, texts in labels):
        return False
    if _is_typical(_has_person_keyword, headers):
        return True
    has_item_rows = any(
        _is_typical(_is_title, texts)
        or (_is_typical(_contains_date, texts) and "fact" not in match_keywords(header).exact)
        or (header.casefold() == "date" and any(texts))
        for header, texts in labels
    )
    has_name_rows = any(
        _are_distinct(texts) and (is_name_header(header) or _is_typical(is_full_name, texts))
        for header, texts in labels
    )
    if has_name_rows or not _are_distinct(headers):
        return False
    if _is_typical(str.isdecimal, headers):  # IDs, unless they count the motions
        return headers[:3] != ["1", "2", "3"] and (has_item_rows or row_count > MAX_MEMBER_COUNT)
    has_word_rows = any(_are_distinct(texts) and _is_typical(_is_possible_name, texts) for _, texts in labels)
    has_id_rows = any(match_keywords(header).suffix & {"identifier", "short_identifier"} for header, _ in labels)
    return _is_typical(_is_possible_name, headers) and (has_item_rows or not (has_word_rows or has_id_rows))


def _is_typical(predicate: Callable[[str], bool], texts: list[str]) -> bool:
    """Return whether `predicate` is true for at least HIGH_NAME_FRACTION of `texts`. A blank fails it."""
    return sum(bool(text) and predicate(text) for text in texts) >= HIGH_NAME_FRACTION * len(texts)


def _are_distinct(texts: list[str]) -> bool:
    return len(set(texts)) >= HIGH_NAME_FRACTION * len(texts)


def _has_person_keyword(text: str) -> bool:
    return "person" in match_keywords(text).prefix


def _is_title(text: str) -> bool:
    return len(text.split()) > MAX_NAME_WORDS or "://" in text


def _contains_date(text: str) -> bool:
    return any(map(is_date, text.replace("_", " ").split()))


def _is_possible_name(text: str) -> bool:
    """Return whether `text` could name a person or a state, in any script. A remark in parentheses is ignored."""
    name = text.partition("(")[0].strip()
    words = name.split()
    return (
        len(name) > 1
        and len(words) <= MAX_NAME_WORDS
        and not (any(map(str.isdigit, name)) or words[0].islower() or words[-1].islower())
        and bool(split_words(name))
        and not match_keywords(name).anywhere & {"item", "value"}
    )
