"""Locate the votes by their values alone: the largest block of cells that shares one small vocabulary."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from engine.importing.inference.context import EvidenceLevel, FindingKind, RuleContext, RuleFinding, ShapeWarning
from engine.importing.inference.thresholds import EDGE_COLUMN_COUNT, MAX_EXAMINED_HEADERS, SAMPLE_ROW_COUNT
from engine.importing.options import ImportOptions
from engine.importing.values.base import find_distinct_texts, load_cell_vocabulary, normalize_cell_text, sample_evenly
from engine.importing.vocabulary import is_name_header, match_keywords, split_words
from engine.table.cells import Array, Cells, is_numeric_text, parse_number
from engine.table.data import COLUMNS
from engine.utils.progress import ignore_progress

MIN_BLOCK_WIDTH = 4  # columns; fewer do not establish a vocabulary
MIN_SPREAD_FRACTION = 0.25  # of the column count of the most widespread text; a text in fewer columns is not shared
MAX_CODE = 9  # a larger number under a header such as `Yes` is a count
MAX_DETACHED_FRACTION = 0.1  # of the block's width; more vote columns outside the block are a second block


def normalize_vote(text: str) -> str:
    """Return the key by which votes are compared: `1.0` becomes `1`, and `AYE` becomes `aye`."""
    number = parse_number(text, ".") or parse_number(text, ",")
    if number is None:
        return normalize_cell_text(text)
    return str(number[0]) if not number[1] else f"{number[0] / 10 ** number[1]:.15g}"


def factorize_votes(cells: Cells) -> tuple[list[str], Array]:
    """Return the distinct keys of `cells`, and each cell's index in that list. Index 0 is the key of a blank."""
    is_filled = cells.is_filled
    texts, text_indices = find_distinct_texts(cells, is_filled, ignore_progress)
    indices_by_key = {"": 0}
    lookup = [indices_by_key.setdefault(normalize_vote(text), len(indices_by_key)) for text in texts]
    key_indices = np.zeros(cells.shape, np.intp)
    key_indices[is_filled] = np.array(lookup, np.intp)[text_indices]
    return list(indices_by_key), key_indices


def count_spread(key_indices: Array, key_count: int) -> Array:
    """Return, for each of `key_count` keys, the number of columns of `key_indices` that contain it."""
    ordered = np.sort(key_indices, axis=0)
    is_first = np.ones(ordered.shape, bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return np.bincount(ordered[is_first], minlength=key_count)


class VoteBlock(NamedTuple):
    """The columns of a file that share the vocabulary of the votes. All indices refer to the examined cells."""

    columns: range  # the widest run that no metadata column interrupts
    rows: Array  # the sampled rows that contain votes
    is_metadata: Array  # by column: it has numbers or varied texts, and hardly any shared text
    has_votes: Array  # by column: most of its texts are shared
    vocabulary: frozenset[str]  # the shared keys


def find_vote_block(cells: Cells) -> VoteBlock | None:
    """Find the block in a sample of the rows of `cells`, or return None if no wide block exists."""
    row_count, column_count = cells.shape
    if not MIN_BLOCK_WIDTH <= column_count <= MAX_EXAMINED_HEADERS:
        return None
    rows = sample_evenly(np.arange(row_count), SAMPLE_ROW_COUNT)
    keys, key_indices = factorize_votes(cells[rows])
    spread = count_spread(key_indices, len(keys))
    spread[0] = 0
    is_shared = (spread >= max(2, MIN_SPREAD_FRACTION * spread.max())) & (count_spread(key_indices.T, len(keys)) > 1)
    is_shared[1:] |= np.array([key in load_cell_vocabulary().neither for key in keys[1:]], bool)
    shared_counts = is_shared[key_indices].sum(axis=1)
    is_vote_row = shared_counts >= max(2, MIN_SPREAD_FRACTION * shared_counts.max())
    key_indices = key_indices[is_vote_row]
    if len(key_indices) < 2:
        return None
    filled_counts = np.count_nonzero(key_indices, axis=0)
    has_votes = 2 * is_shared[key_indices].sum(axis=0) > filled_counts
    is_metadata = np.zeros(column_count, bool)
    for column in np.flatnonzero(~has_votes & (filled_counts > 0)).tolist():
        own_keys = [keys[index] for index in np.unique(key_indices[:, column]).tolist() if index]
        has_shared_text = 4 * is_shared[key_indices[:, column]].sum() >= filled_counts[column]
        # One unknown word, with or without some votes, describes a member such as the chair.
        is_member = not any(map(is_numeric_text, own_keys)) and (
            is_shared[key_indices[:, column]].any()
            or (len(own_keys) == 1 and own_keys[0] not in load_cell_vocabulary().known)
        )
        is_metadata[column] = not (has_shared_text or is_member)
    run_indices = np.cumsum(is_metadata)
    vote_columns = np.flatnonzero(has_votes)
    if not len(vote_columns):
        return None
    vote_columns = vote_columns[run_indices[vote_columns] == np.bincount(run_indices[vote_columns]).argmax()]
    if len(vote_columns) < MIN_BLOCK_WIDTH:
        return None
    vocabulary = frozenset(keys[index] for index in np.flatnonzero(is_shared).tolist())
    columns = range(vote_columns[0], vote_columns[-1] + 1)
    return VoteBlock(columns, rows[is_vote_row], is_metadata, has_votes, vocabulary)


def find_metadata_rows(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the rows of a transposed sheet that are outside the block, since a member votes in the shared words."""
    layout = context.layout
    block = find_vote_block(layout.sheet.cells.transpose()) if layout.sheet.is_transposed else None
    if block is None or layout.sheet.has_known_headers:
        return
    outside_rows = layout.rows[(layout.rows < block.columns.start) | (layout.rows >= block.columns.stop)]
    is_detached = block.has_votes[outside_rows]
    if is_detached.sum() > MAX_DETACHED_FRACTION * len(block.columns):
        outside_rows = outside_rows[~is_detached]
    has_member_names = not _is_field_name(layout.get_row_name(block.columns.start))
    for row in outside_rows.tolist():
        # A row without values may be a member who was not yet in office, so only its name can exclude it.
        if (
            block.is_metadata[row]
            or block.has_votes[row]
            or (has_member_names and _is_field_name(layout.get_row_name(row)))
        ):
            is_tentative = bool(block.has_votes[row])
            yield RuleFinding(row, FindingKind.COLUMN_METADATA, EvidenceLevel.STRUCTURAL, is_tentative=is_tentative)


def _is_field_name(text: str) -> bool:
    return text.islower() or is_name_header(text)


def find_header_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the leading columns of a transposed sheet that describe the members, such as their IDs."""
    layout = context.layout
    block = find_vote_block(layout.sheet.cells.transpose()) if layout.sheet.is_transposed else None
    if block is None or layout.sheet.has_known_headers:
        return
    for column in layout.columns[layout.columns < block.rows[0]][:EDGE_COLUMN_COUNT].tolist():
        texts = list(filter(None, layout.sheet.cells[block.columns.start : block.columns.stop, column].to_texts()))
        if 2 * sum(normalize_vote(text) in block.vocabulary for text in texts) < len(texts):
            yield RuleFinding(column, FindingKind.ROW_METADATA, EvidenceLevel.STRUCTURAL)


def find_detached_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the columns that use another vocabulary and that an excluded column separates from the block."""
    layout = context.layout
    is_contiguous = layout.columns[-1] - layout.columns[0] < len(layout.columns)
    block = None if is_contiguous or layout.sheet.is_transposed else find_vote_block(layout.sheet.cells)
    if block is None or layout.sheet.has_known_headers:
        return
    # Adjacent columns have the same difference between their sheet index and their index in the table.
    offsets = layout.columns - np.arange(len(layout.columns))
    block_offsets = offsets[np.isin(layout.columns, block.columns)]
    for column in layout.columns[~np.isin(offsets, block_offsets) & block.is_metadata[layout.columns]].tolist():
        yield RuleFinding(column, FindingKind.ROW_METADATA, EvidenceLevel.STRUCTURAL, is_tentative=True)


def find_shared_words(cells: Cells, yes_keys: Collection[str]) -> set[str]:
    """Return the keys of the words that belong to the same vocabulary as `yes_keys` in the sample `cells`.

    Such a word recurs along both axes, and occurs where a row and a column with a yes cross. A header, a result or a
    party recurs along one axis only.
    """
    keys, key_indices = factorize_votes(cells)
    is_yes = np.array([key in yes_keys for key in keys])[key_indices]
    inner_indices = np.unique(key_indices[np.ix_(is_yes.any(axis=1), is_yes.any(axis=0))])
    spread = np.minimum(count_spread(key_indices, len(keys)), count_spread(key_indices.T, len(keys)))
    return {keys[index] for index in inner_indices[spread[inner_indices] > 1].tolist() if keys[index][:1].isalpha()}


def detect_tally_table(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Reject a table whose numbers mostly count the yeses and noes of each motion. Such a table has no members."""
    layout = context.layout
    if options.columns or options.problem_options or not layout.cell_count:
        return None
    vocabulary = load_cell_vocabulary()
    answer_words = vocabulary.yes | vocabulary.no | vocabulary.abstentions
    answer_words |= {f"{word}{suffix}" for word in answer_words for suffix in ("s", "es")}
    tally_columns = []
    for column, header in enumerate(layout.get_leading_headers()):
        is_answer = not answer_words.isdisjoint((normalize_cell_text(header), *split_words(header)[-1:]))
        if is_answer or "total" in match_keywords(header).anywhere:
            tally_columns.append(column)
    numbers = layout.sheet.cells[np.ix_(context.sampled_rows, np.array(tally_columns, np.intp))].to_floats()
    has_counts = (numbers > MAX_CODE).any() and (~np.isnan(numbers)).any(axis=0).sum() > 1
    if not has_counts or len(np.setdiff1d(layout.columns, tally_columns)) >= len(tally_columns):
        return None
    return ShapeWarning(
        f"The file has totals in {layout.describe_indices(COLUMNS, tally_columns, 3)}, but not each member's vote.",
        [],
        is_blocking=True,
        code="tallies-only",
        fields=layout.get_index_fields(COLUMNS, tally_columns),
    )
