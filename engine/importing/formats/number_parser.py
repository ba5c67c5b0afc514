"""Vectorized parsing of all the numbers in a chunk of text.

A "word" in this module is a uint64 that holds eight consecutive bytes of the text, in little-endian order.
"""

import numpy as np

from engine.table.cells import MAX_INT64_DIGITS, POWERS_OF_TEN, Array

WORD_BYTES = 8
PADDING_BYTES = WORD_BYTES  # spaces around the text, so that a whole word can be loaded before every cell's end
_MINUS = ord("-")
_POINT = ord(".")
_ZERO = ord("0")
_BYTE_BROADCAST = 0x0101010101010101  # multiplying a byte by this copies it to all eight bytes
# Indexed by a length n: selects the last n bytes of a word.
_BYTE_MASKS = np.array([(1 << 64) - (1 << 8 * (8 - length)) for length in range(9)], np.uint64)
_DIGIT_MASKS = _BYTE_MASKS & 15 * _BYTE_BROADCAST
_MIN_VALUE_BY_LENGTH = np.array([0, 0, *POWERS_OF_TEN[1:]])  # a smaller value of that length has a leading zero


class DigitRunParser:
    """Parses cells of one chunk. Methods take `ends`, the offset just after each cell, and `lengths`, in bytes.

    A cell is numeric only if its parsed value reproduces its text: `007` stays text, since it may be a name or an ID.
    """

    def __init__(self, chunk: bytes) -> None:
        self._padded_chunk = b"".join((b" " * PADDING_BYTES, chunk, b" " * PADDING_BYTES))
        self.byte_array = np.frombuffer(self._padded_chunk, np.uint8, len(chunk), PADDING_BYTES)

    def get_digit_mask(self) -> Array:
        """Return a mask of the bytes that are ASCII digits."""
        is_digit: Array = self.byte_array - _ZERO < 10  # a byte below "0" wraps around to a large value
        return is_digit

    def count_digits(self) -> int:
        """Count the ASCII digits in the chunk."""
        is_digit = self.byte_array >= _ZERO if self.byte_array.max() <= _ZERO + 9 else self.get_digit_mask()
        return int(np.count_nonzero(is_digit))

    def parse_short_integers(self, ends: Array) -> Array | None:
        """Return the values of the digit runs, or None if any has more than four digits or a leading zero.

        Every byte gets the value of the digits that end at it. For short numbers, these passes over narrow types are
        faster than gathering each number's bytes. Two digits fit in int8, and four in int16.
        """
        digit_values = np.frombuffer(self._padded_chunk, np.uint8) - _ZERO
        is_digit = digit_values < 10
        starts_pair = is_digit[1:] & is_digit[:-1]  # this and the following arrays are indexed by their first byte
        starts_triple = starts_pair[:-1] & starts_pair[1:]
        if (starts_triple[:-2] & starts_triple[2:]).any():  # five consecutive digits
            return None
        if ((digit_values[1:-1] == 0) & (starts_pair[1:] > starts_pair[:-1])).any():  # a leading zero
            return None
        digit_values *= is_digit.view(np.uint8)
        pair_values = digit_values[:-1] * np.uint8(10) + digit_values[1:]
        values: Array = pair_values[PADDING_BYTES - 2 :].take(ends, mode="clip").view(np.int8)
        if starts_triple.any():
            hundreds = (pair_values[:-2] * starts_triple[1:].view(np.uint8))[PADDING_BYTES - 4 :].take(
                ends, mode="clip"
            )
            values = hundreds.astype(np.int16) * np.int16(100) + values
        return values

    def parse_integers(self, ends: Array, lengths: Array) -> tuple[Array, Array]:
        """Return the values of the digit runs, and a mask of those that fit in int64 and have no leading zero."""
        values = self._parse_digit_runs(ends, lengths)
        return values, (values >= _MIN_VALUE_BY_LENGTH.take(lengths, mode="clip")) & (lengths <= MAX_INT64_DIGITS)

    def parse_decimals(self, ends: Array, lengths: Array) -> tuple[Array, Array, Array]:
        """Parse cells with any content. Return their digits, their decimal places, and a mask of the numeric cells."""
        if not (self.byte_array.take(ends - 1) - _ZERO < 10).any():  # no cell ends with a digit, as with names
            return np.zeros(len(ends), np.int64), np.zeros(len(ends), np.int8), np.zeros(len(ends), bool)
        fraction_lengths = self._measure_fractions(ends, np.minimum(lengths, MAX_INT64_DIGITS))
        fraction_lengths *= fraction_lengths > 1
        decimal_places = np.maximum(fraction_lengths - 1, 0)
        is_negative = self.byte_array.take(ends - lengths) == _MINUS
        integer_lengths = lengths - fraction_lengths - is_negative
        digits, is_numeric = self.parse_integers(ends - fraction_lengths, integer_lengths)
        is_numeric &= (integer_lengths > 0) & (integer_lengths + decimal_places <= MAX_INT64_DIGITS)
        is_numeric &= self._has_only_digits(ends - fraction_lengths, integer_lengths * is_numeric)
        if fraction_lengths.any():
            is_numeric &= self._has_only_digits(ends, decimal_places * is_numeric)
            decimal_places *= is_numeric  # now they fit in int8, and the at most MAX_INT64_DIGITS digits in int64
            digits = digits * POWERS_OF_TEN[decimal_places] + self._parse_digit_runs(ends, decimal_places)
        return (
            np.where(is_negative, -digits, digits),
            decimal_places.astype(np.int8),
            is_numeric & ~(is_negative & (digits == 0)),
        )

    def parse_short_decimals(self, ends: Array, lengths: Array) -> tuple[Array, Array, Array]:
        """Parse cells like `parse_decimals` but faster, accepting only unsigned numbers of at most eight bytes.

        Each cell is one word. Its decimal point becomes a 0, and the digits before it shift by one byte to replace it.
        """
        words = self.load_uint64_before(ends)
        words ^= _ZERO * _BYTE_BROADCAST
        words &= _BYTE_MASKS.take(lengths, mode="clip")
        point_bits = (words.view(np.uint8) > 9).view("<u8")  # 1 in each byte that is not a digit
        point_counts = np.bitwise_count(point_bits)
        words ^= point_bits * (_POINT ^ _ZERO)
        is_numeric = (words & point_bits * 255 == 0) & (point_counts <= 1)
        point_bits -= point_counts  # now a mask of the bytes before the only point
        decimal_places = (7 - (np.bitwise_count(point_bits) >> 3)) * point_counts
        point_bits &= words
        point_bits *= 255
        words += point_bits
        clipped_lengths = np.minimum(lengths, 9).astype(np.int8)
        integer_lengths = clipped_lengths - (decimal_places + point_counts).view(np.int8)
        is_numeric &= (clipped_lengths <= WORD_BYTES) & (decimal_places >= point_counts)
        is_numeric &= (integer_lengths == 1) | ((integer_lengths > 1) & (self.byte_array.take(ends - lengths) != _ZERO))
        # Eight digits fit in int32.
        return _combine_digit_bytes(words).astype(np.int32), decimal_places.view(np.int8), is_numeric

    def load_uint64_before(self, ends: Array) -> Array:
        """Return the eight bytes before each offset in `ends` as a word.

        Each is combined from two aligned words, which NumPy gathers several times faster than one unaligned word.
        """
        aligned_words = np.frombuffer(self._padded_chunk, "<u8", len(self._padded_chunk) // 8)
        word_indices = ends >> 3
        shifts = (ends & 7).view(np.uint64)
        shifts <<= 3
        low_words: Array = aligned_words.take(word_indices, mode="clip")
        high_words = aligned_words[1:].take(word_indices, mode="clip")
        low_words >>= shifts
        high_words <<= np.subtract(64, shifts, out=shifts)
        low_words |= high_words
        return low_words

    def _measure_fractions(self, ends: Array, lengths: Array) -> Array:
        """Return each cell's length from its decimal point on, or 0 if it has none.

        A cell with several points is not numeric, so it does not matter which point is used.
        """
        point_bits = (self.load_uint64_before(ends).view(np.uint8) == _POINT).view("<u8")
        point_bits &= _BYTE_MASKS.take(lengths, mode="clip")
        # `x | -x` sets the lowest set bit of x and all higher bits.
        fraction_lengths: Array = (np.bitwise_count(point_bits | -point_bits) >> 3).astype(np.intp)
        long_cells = np.flatnonzero((lengths > WORD_BYTES) & (fraction_lengths == 0))
        if len(long_cells):
            prefix_lengths = self._measure_fractions(ends[long_cells] - WORD_BYTES, lengths[long_cells] - WORD_BYTES)
            fraction_lengths[long_cells] = prefix_lengths + WORD_BYTES * (prefix_lengths > 0)
        return fraction_lengths

    def _has_only_digits(self, ends: Array, lengths: Array) -> Array:
        """Return a mask of the cells that consist only of digits."""
        # XOR with "0" is less than 10 only for a digit, so only a digit keeps its top bit clear when 118 is added.
        words = self.load_uint64_before(ends) ^ _ZERO * _BYTE_BROADCAST
        words &= _BYTE_MASKS.take(lengths, mode="clip")
        mask: Array = (words | words + 118 * _BYTE_BROADCAST) & 128 * _BYTE_BROADCAST == 0
        long_cells = np.flatnonzero(lengths > WORD_BYTES)
        if len(long_cells):
            mask[long_cells] &= self._has_only_digits(ends[long_cells] - WORD_BYTES, lengths[long_cells] - WORD_BYTES)
        return mask

    def _parse_digit_runs(self, ends: Array, lengths: Array) -> Array:
        """Return the value of each digit run, reading eight digits at a time.

        A run longer than MAX_INT64_DIGITS gets the value of its last eight digits, and is never numeric.
        """
        words = self.load_uint64_before(ends)
        words &= _DIGIT_MASKS.take(lengths, mode="clip")
        values = _combine_digit_bytes(words)
        if lengths.max(initial=0) > WORD_BYTES:
            long_runs = np.flatnonzero((lengths > WORD_BYTES) & (lengths <= MAX_INT64_DIGITS))
            values[long_runs] += (
                self._parse_digit_runs(ends[long_runs] - WORD_BYTES, lengths[long_runs] - WORD_BYTES) * 10**8
            )
        return values


def _combine_digit_bytes(words: Array) -> Array:
    """Convert each word of eight digit values to its number in place, by combining groups of 2, 4 and 8 digits.

    The upper half of a lane receives at most 99, 9,999 or 99,999,999, which fits. The bits that overflow are unused.
    """
    for lane_dtype, factor, half_bits in (("<u2", 10, 8), ("<u4", 100, 16), ("<u8", 10_000, 32)):
        lanes = words.view(lane_dtype)
        lanes *= (factor << half_bits) + 1
        lanes >>= half_bits
    return words.view("<i8")
