"""Deduplication of cells and strings in O(n), with a hash table implemented in NumPy."""

from itertools import compress

import numpy as np

from engine.importing.formats.number_parser import WORD_BYTES, DigitRunParser
from engine.table.cells import Array, select_integer_dtype
from engine.utils.progress import iter_slices

MAX_DEDUPLICATED_BYTES = 48  # longer cells rarely repeat
_STRINGS_PER_BATCH = 50_000
# Indexed by a cell's length: fills the bytes before a short cell with 0xFF, which never occurs in UTF-8.
_PADDING_MASKS = np.array([(1 << 8 * (8 - length)) - 1 for length in range(9)], np.uint64)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so distinct keys have distinct products


def deduplicate_cells(parser: DigitRunParser, ends: Array, lengths: Array) -> tuple[Array, Array]:
    """Return the indices of the unique cells, and for each cell the position among them of an identical cell.

    A few duplicates may remain among the unique cells, which only costs time.
    """
    return _build_unique_indices(_find_identical_cells(parser, ends, lengths))


def deduplicate_strings(strings: list[str]) -> tuple[list[str], Array]:
    """Return the unique strings, and each string's index among them. A dict is several times slower on many names."""
    hashes = np.empty(len(strings), np.int64)
    for batch in iter_slices(len(strings), _STRINGS_PER_BATCH):
        hashes[batch] = np.fromiter(map(hash, strings[batch]), np.int64)
    representatives = _find_first_occurrences(hashes.view(np.uint64))
    duplicates = np.flatnonzero(representatives != np.arange(len(strings)))
    for batch in iter_slices(len(duplicates), _STRINGS_PER_BATCH):
        pairs = zip(duplicates[batch].tolist(), representatives[duplicates[batch]].tolist(), strict=True)
        collisions = [index for index, representative in pairs if strings[index] != strings[representative]]
        representatives[collisions] = collisions
    is_representative = representatives == np.arange(len(strings))
    return list(compress(strings, is_representative.tolist())), _build_unique_indices(representatives)[1]


def _build_unique_indices(representatives: Array) -> tuple[Array, Array]:
    """Return the sorted unique values of the index array `representatives`, and each element's position in them."""
    is_representative = np.zeros(len(representatives), bool)
    is_representative[representatives] = True
    unique_indices = np.flatnonzero(is_representative)
    positions = np.empty(len(representatives), select_integer_dtype(len(unique_indices)))
    positions[unique_indices] = np.arange(len(unique_indices))
    return unique_indices, positions.take(representatives)


def _find_identical_cells(parser: DigitRunParser, ends: Array, lengths: Array) -> Array:
    """Return for each cell the index of an identical cell at or before it.

    Cells are compared by their last eight bytes (the suffix), and then recursively by the preceding bytes.
    """
    suffixes = parser.load_uint64_before(ends)
    suffixes |= _PADDING_MASKS.take(lengths, mode="clip")
    representatives = _find_first_occurrences(suffixes)
    long_cells = np.flatnonzero(lengths >= WORD_BYTES)
    unverified = long_cells[representatives[long_cells] != long_cells]
    suffix_matches = representatives[unverified]
    representatives[unverified] = unverified
    is_within_limit = lengths[unverified] <= MAX_DEDUPLICATED_BYTES
    unverified = unverified[is_within_limit]
    suffix_matches = suffix_matches[is_within_limit]
    if len(unverified) > 1:
        prefix_matches = _find_identical_cells(parser, ends[unverified] - WORD_BYTES, lengths[unverified] - WORD_BYTES)
        keys = (suffix_matches << 32 | prefix_matches).astype(np.uint64)
        representatives[unverified] = unverified[_find_first_occurrences(keys)]
    return representatives


def _find_first_occurrences(keys: Array) -> Array:
    """Return for each key the index of the first equal key. Keys whose slot holds another key are hashed again."""
    indices = np.arange(len(keys))
    if len(keys) < 2:
        return indices
    slot_bits = len(keys).bit_length()
    hashes = keys * _HASH_MULTIPLIER  # overflow is intended
    slots = (hashes >> 64 - slot_bits).view(np.int64)
    hash_table = np.empty(1 << slot_bits, np.intp)
    hash_table[slots[::-1]] = indices[::-1]  # in reverse order, so that the lowest index is written last
    first_indices: Array = hash_table.take(slots)
    collisions = np.flatnonzero(keys.take(first_indices) != keys)
    first_indices[collisions] = collisions.take(_find_first_occurrences(hashes.take(collisions)))
    return first_indices
