"""Finds each subject's critical pair of students, in O(n·m·min(n, m)) for n students and m subjects.

Student `lower` trails `higher` by `gap` in the subject, and leads by at most `lead` in any other. The subject
needs the weight lead / (lead + gap) to hold them in order, so the pair with the largest lead / gap decides.
Only pairs from adjacent groups of equal score matter: across several groups the gaps add up, and the
lead is at most the sum of the leads.

There are two algorithms:

- `solve_by_sorting`, O(n·m²), for tall tables: in each subject's order, compare a group's maxima with the next
  group's minima.
- `solve_by_lead_table`, O(n²·m), for wide tables: compute every pair's lead once, then look up each subject's
  adjacent groups. A student's *partner* in a subject is the one whom they lead most, among those with the next
  higher score.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.table.cells import Array, compute_max_abs, select_integer_dtype
from engine.utils import limits
from engine.utils.parallel import run_in_parallel
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices, scale_progress

BLOCK_BYTES = 1 << 18  # of scores processed at once, to stay in the CPU cache
MIN_SCORES_FOR_PRUNING = 1_000_000  # from this size, fetching every student's row costs more than bounding the leads
MAX_STUDENTS_FOR_SCAN = 16  # up to this count, scanning all students is faster than sorting
LARGE_GROUP_DIVISOR = 8  # scanning is also faster if a tie group has more than 1 / this of the students

type PairSearchAlgorithm = Callable[[Array, ProgressCallback], CriticalPairs]
# Two arrays by student and subject: the lead over the partner, and the gap, which is 0 or less without a partner.
# Then a function that maps flat indices into those arrays to pairs, each encoded as student × n + partner.
type PartnerLookup = tuple[Array, Array, Callable[[Array], Array]]


class CriticalPairs(NamedTuple):
    """Each subject's critical pair. Where `lead` is 0 the subject has none, and the other fields are undefined."""

    lead: Array
    gap: Array
    lower_student: Array
    higher_student: Array
    rival_subject: Array  # the subject in which the lower student has the lead

    @staticmethod
    def create_empty(scores: Array) -> CriticalPairs:
        """Allocate entries with a lead of 0 for `scores`, whose minimum must be 0.

        Lead and gap are each at most the maximum score, and their dtype holds their sum.
        """
        subject_count = scores.shape[1]
        dtype = np.result_type(np.int64, select_integer_dtype(2 * int(scores.max()) + 1))
        return CriticalPairs(
            np.zeros(subject_count, dtype), np.ones(subject_count, dtype), *np.zeros((3, subject_count), np.intp)
        )

    def set_pairs(self, subjects: int | slice, *field_values: object) -> None:
        """Assign the entries of `subjects` from `field_values`, which are in field order."""
        for field, values in zip(self, field_values, strict=True):
            field[subjects] = values


def find_critical_pairs(
    scores: Array, progress: ProgressCallback = ignore_progress, algorithm: PairSearchAlgorithm | None = None
) -> CriticalPairs:
    """Return each subject's critical pair, using `algorithm` or else the faster one for the shape of `scores`.

    Raises:
        InputError: The estimated number of steps exceeds the limit.
    """
    student_count, subject_count = scores.shape
    scores = _subtract_minimum(scores)
    if student_count == 1 or subject_count == 1:
        return CriticalPairs.create_empty(scores)
    step_cost = 100 + compute_max_abs(scores).bit_length() // 4 if scores.dtype == object else 1
    suffix = " with this many digits" if step_cost > 1 else ""
    limits.check_step_limit(
        step_cost * scores.size * min(scores.shape), f"{student_count:,} × {subject_count:,} scores{suffix}"
    )
    if algorithm is None:
        algorithm = solve_by_sorting if student_count > 2 * subject_count else solve_by_lead_table
    return algorithm(scores, progress)


def _subtract_minimum(scores: Array) -> Array:
    """Shift `scores` to start at 0, in the narrowest dtype that holds every difference plus 1.

    Only differences matter. Both algorithms rely on this dtype: they subtract in it, and widen before they multiply.
    """
    min_score = int(scores.min())
    dtype = select_integer_dtype(int(scores.max()) - min_score + 1)
    if not min_score:
        return np.ascontiguousarray(scores, dtype)
    return np.ascontiguousarray(scores.astype(np.result_type(scores, dtype), copy=False) - min_score, dtype)


def argmax_ratio_by_column(leads: Array, gaps: Array) -> Array:
    """Return, for each column, the index of a row with the largest lead / gap.

    Each round compares the two halves of the remaining rows by cross-multiplying. Neither array is negative, so their
    own dtypes hold their differences. `product_dtype` holds any lead times any gap.
    """
    row_count = len(leads)
    product_dtype = select_integer_dtype((int(leads.max()) + 1) * (int(gaps.max()) + 1))
    leads = leads.copy()
    gaps = gaps.copy()
    row_indices = np.empty(leads.shape, select_integer_dtype(row_count))
    row_indices[:] = np.arange(row_count)[:, None]
    while row_count > 1:
        left = slice(0, row_count // 2)
        right = slice((row_count + 1) // 2, row_count)
        right_wins = leads[right].astype(product_dtype) * gaps[left] > leads[left].astype(product_dtype) * gaps[right]
        for field in (leads, gaps, row_indices):
            field[left] += (field[right] - field[left]) * right_wins.view(np.int8)  # faster than a masked copy
        row_count = right.start
    return np.asarray(row_indices[0], np.intp)


def argmax_ratio(leads: Array, gaps: Array) -> int:
    """Return an index with the largest lead / gap: estimate it in floats, then improve it by exact comparisons."""
    best_index = int((leads / gaps).argmax())
    # No product is negative, so this dtype also holds the difference of two.
    product_dtype = select_integer_dtype((int(leads.max()) + 1) * (int(gaps.max()) + 1))
    leads = leads.astype(product_dtype, copy=False)
    gaps = gaps.astype(product_dtype, copy=False)
    while (excess := leads * gaps[best_index] - gaps * leads[best_index]).max() > 0:
        best_index = int(excess.argmax())
    return best_index


def sort_with_indices(scores: Array) -> tuple[Array, Array]:
    """Sort `scores` stably along the last axis, and return the sorting indices and the sorted scores."""
    if scores.dtype == np.int32:
        # Sorting score and student as one integer is much faster than argsort. The score takes the upper 32 bits, and
        # the student index, which is below `limits.MAX_CELLS`, the lower.
        keys = scores.astype(np.int64, order="C")
        keys <<= 32
        keys |= np.arange(scores.shape[-1])
        keys.sort()
        return keys & 0xFFFFFFFF, (keys >> 32).astype(np.int32)
    if scores.ndim == 1:
        scores = np.ascontiguousarray(scores)  # avoids two strided passes over a column
        order = scores.argsort(kind="stable")
        return order, scores.take(order)
    order = scores.argsort(kind="stable")
    return order, np.take_along_axis(scores, order, -1)


class _TieGroups(NamedTuple):
    """The students in ascending order of one subject, partitioned into groups of equal score."""

    order: Array
    boundaries: Array  # each group's start index in `order`, then the end of the last group
    group_scores: Array

    @staticmethod
    def from_sorted(order: Array, sorted_scores: Array) -> _TieGroups:
        """Build the groups from the result of `sort_with_indices`."""
        boundaries = np.flatnonzero(np.concatenate(([True], sorted_scores[1:] != sorted_scores[:-1], [True])))
        return _TieGroups(order, boundaries, sorted_scores.take(boundaries[:-1]))

    def compute_gaps(self) -> Array:
        """Return the score difference between each group and the next."""
        gaps: Array = self.group_scores[1:] - self.group_scores[:-1]
        return gaps

    def get_members(self, group: int) -> Array:
        """Return the students in the group with index `group`."""
        return self.order[self.boundaries[group] : self.boundaries[group + 1]]

    def select_adjacent(self, gap_mask: Array) -> _TieGroups:
        """Return the groups on either side of the gaps in `gap_mask`, or all groups if it selects many gaps."""
        if 4 * np.count_nonzero(gap_mask) > len(gap_mask):  # copying would cost more than it saves
            return self
        retained = np.flatnonzero(np.append(gap_mask, False) | np.append(False, gap_mask))
        sizes = self.boundaries[retained + 1] - self.boundaries[retained]
        ends = sizes.cumsum()
        indices = np.arange(ends[-1]) + np.repeat(self.boundaries[retained + 1] - ends, sizes)
        return _TieGroups(self.order[indices], np.append(0, ends), self.group_scores[retained])


def solve_by_sorting(scores: Array, progress: ProgressCallback) -> CriticalPairs:
    """Find the critical pairs in O(n·m²), by comparing the adjacent tie groups of each subject."""
    subject_count = scores.shape[1]
    pairs = CriticalPairs.create_empty(scores)
    max_score = int(scores.max())
    get_row_extremes = cache(lambda: _compute_row_extremes(scores))

    def solve_subject(subject: int) -> None:
        groups = _TieGroups.from_sorted(*sort_with_indices(scores[:, subject]))
        if len(groups.group_scores) == 1:
            return
        groups = _prune_wide_gaps(scores, max_score, groups)
        can_prune = len(groups.order) * subject_count >= MIN_SCORES_FOR_PRUNING and scores.itemsize <= 4
        if can_prune and len(groups.order) >= 4 * len(groups.group_scores):
            groups = _prune_small_leads(scores, *get_row_extremes(), groups)
        maxima, minima = _compute_group_extremes(scores, groups.order, groups.boundaries)
        leads = _compute_max_differences(maxima[:-1], minima[1:])
        gaps = groups.compute_gaps()
        group = argmax_ratio(leads, gaps)
        rival = (maxima[group] - minima[group + 1]).argmax()
        lower_group = groups.get_members(group)
        higher_group = groups.get_members(group + 1)
        lower = lower_group[scores[lower_group, rival].argmax()]
        higher = higher_group[scores[higher_group, rival].argmin()]
        # In an object array, a NumPy scalar would keep its width and overflow in lead + gap.
        pairs.set_pairs(subject, int(leads[group]), int(gaps[group]), lower, higher, rival)

    run_in_parallel(range(subject_count), solve_subject, scores.size * (subject_count + 30), progress)
    return pairs


def _prune_wide_gaps(scores: Array, max_score: int, groups: _TieGroups) -> _TieGroups:
    """Discard the gaps that are too wide to be critical.

    No lead exceeds `max_score`. So a pair across the narrowest gap beats every gap that is max_score / lead times as
    wide.
    """
    gaps = groups.compute_gaps()
    narrowest = int(gaps.argmin())
    lead = int((scores[groups.get_members(narrowest)[-1]] - scores[groups.get_members(narrowest + 1)[0]]).max())
    if lead <= 0:
        return groups
    # The product is a Python integer, and clamping to `max_score` brings it back within the dtype of `gaps`.
    return groups.select_adjacent(gaps <= min(max_score, int(gaps[narrowest]) * max_score // lead))


def _prune_small_leads(scores: Array, row_maxima: Array, row_minima: Array, groups: _TieGroups) -> _TieGroups:
    """Discard the gaps whose upper bound on lead / gap is too small to be critical.

    No lead exceeds one group's highest score in any subject, minus the next group's lowest. The gaps with the largest
    bounds are evaluated exactly; another gap is retained only if its bound exceeds their best ratio.
    Scores have at most 31 bits here, so int64 holds the product of a lead and a gap.
    """
    starts = groups.boundaries[:-1]
    gaps = groups.compute_gaps().astype(np.int64)
    overall_maxima = np.maximum.reduceat(row_maxima.take(groups.order), starts)
    overall_minima = np.minimum.reduceat(row_minima.take(groups.order), starts)
    lead_bounds = (overall_maxima[:-1] - overall_minima[1:]).astype(np.int64)
    is_sampled = np.zeros(len(gaps), bool)
    is_sampled[(lead_bounds / gaps).argsort(kind="stable")[-1 - len(gaps) // 30 :]] = True
    sample = groups.select_adjacent(is_sampled)
    maxima, minima = _compute_group_extremes(scores, sample.order, sample.boundaries)
    sample_leads = _compute_max_differences(maxima[:-1], minima[1:])
    sample_gaps = sample.compute_gaps()
    best_index = argmax_ratio(sample_leads, sample_gaps)
    may_exceed_sample = lead_bounds * int(sample_gaps[best_index]) > int(sample_leads[best_index]) * gaps
    return groups.select_adjacent(is_sampled | may_exceed_sample)


def _compute_row_extremes(scores: Array) -> tuple[Array, Array]:
    """Return each student's maximum and minimum score."""
    maxima, minima = np.empty((2, len(scores)), scores.dtype)
    for rows in iter_slices(len(scores), BLOCK_BYTES // scores[0].nbytes):
        transposed = scores[rows].T.copy()  # NumPy is slow along short rows
        maxima[rows] = transposed.max(axis=0)
        minima[rows] = transposed.min(axis=0)
    return maxima, minima


def _compute_group_extremes(scores: Array, order: Array, boundaries: Array) -> tuple[Array, Array]:
    """Return each tie group's maximum and minimum score in every subject."""
    sizes = boundaries[1:] - boundaries[:-1]
    if 50 * (len(order) - len(sizes)) < len(order):  # nearly all groups have one member
        maxima = scores.take(order.take(boundaries[:-1]), axis=0)
        if len(maxima) == len(order):
            return maxima, maxima
        minima = maxima.copy()
        remaining = np.flatnonzero(sizes > 1)
    else:
        maxima, minima = np.empty((2, len(sizes), scores.shape[1]), scores.dtype)
        remaining = np.arange(len(sizes))
    # Groups of similar size are padded with their last member and reduced together.
    while len(remaining):
        remaining_sizes = sizes.take(remaining)
        is_similar = remaining_sizes <= 2 * remaining_sizes.min()
        groups = remaining.compress(is_similar)
        remaining = remaining.compress(~is_similar)
        max_size = int(sizes.take(groups).max())
        for batch in iter_slices(len(groups), 4 * BLOCK_BYTES // (max_size * scores[0].nbytes)):
            starts = boundaries.take(groups[batch])
            ends = boundaries.take(groups[batch] + 1)
            members = scores.take(order.take(np.minimum(starts + np.arange(max_size)[:, None], ends - 1)), axis=0)
            _assign_rows(maxima, groups[batch], members.max(axis=0))
            _assign_rows(minima, groups[batch], members.min(axis=0))
    return maxima, minima


def _assign_rows(target: Array, row_indices: Array, rows: Array) -> None:
    if target.dtype == object:
        target[row_indices] = rows
    else:  # short rows are copied several times faster as one void item each
        row_dtype = f"V{target[0].nbytes}"
        target.view(row_dtype).put(row_indices, rows.view(row_dtype))


def _compute_max_differences(minuends: Array, subtrahends: Array) -> Array:
    """Return the maximum of `minuends - subtrahends` in each row, or 0 if that is negative."""
    maxima = np.empty(len(minuends), minuends.dtype)
    for rows in iter_slices(len(minuends), BLOCK_BYTES // minuends[0].nbytes):
        differences = minuends[rows] - subtrahends[rows]
        if differences.shape[1] < 48:  # NumPy is slow along short rows
            differences.T.copy().max(axis=0, initial=0, out=maxima[rows])
        else:
            differences.max(axis=1, initial=0, out=maxima[rows])
    return maxima


def solve_by_lead_table(scores: Array, progress: ProgressCallback) -> CriticalPairs:
    """Find the critical pairs in O(n²·m), by looking up each student's partner in a table of all pairs' leads."""
    student_count, subject_count = scores.shape
    lead_table, rival_table = _build_lead_table(scores, scale_progress(progress, 0.0, 0.7))
    pairs = CriticalPairs.create_empty(scores)

    def solve_block(subjects: slice) -> None:
        block = np.ascontiguousarray(scores[:, subjects])
        if student_count <= MAX_STUDENTS_FOR_SCAN and block.itemsize <= 4:
            leads, gaps, get_pair_codes = _find_partners_by_scanning(block, lead_table)
        else:
            leads, gaps, get_pair_codes = _find_partners_by_sorting(block, lead_table)
        leads = leads * (gaps > 0).view(np.int8)
        gaps = np.maximum(gaps, 1)
        best_cells = argmax_ratio_by_column(leads, gaps) * block.shape[1] + np.arange(block.shape[1])
        pair_codes = get_pair_codes(best_cells)
        lower = pair_codes // student_count
        higher = pair_codes - lower * student_count
        pairs.set_pairs(
            subjects, leads.take(best_cells), gaps.take(best_cells), lower, higher, rival_table.take(pair_codes)
        )

    block_width = max(32, BLOCK_BYTES // student_count // (1 if student_count <= MAX_STUDENTS_FOR_SCAN else 4))
    blocks = list(iter_slices(subject_count, block_width))
    run_in_parallel(blocks, solve_block, 15 * scores.size, scale_progress(progress, 0.7, 1.0))
    return pairs


def _build_lead_table(scores: Array, progress: ProgressCallback) -> tuple[Array, Array]:
    """Return (leads, rivals): student x leads y by at most leads[x, y] ≥ 0, and does so in subject rivals[x, y]."""
    student_count = len(scores)
    rivals = np.zeros((student_count, student_count), np.intp)

    def compare_with_earlier_students(student: int) -> None:
        for others in iter_slices(student, 2 * BLOCK_BYTES // scores[0].nbytes):
            differences = scores[student] - scores[others]
            rivals[student, others] = differences.argmax(axis=1)
            rivals[others, student] = differences.argmin(axis=1)

    def report_progress(fraction: float, status: str = "") -> None:
        """Convert a fraction of the students into a fraction of the pairs."""
        progress(fraction * fraction)

    run_in_parallel(
        range(1, student_count), compare_with_earlier_students, student_count * scores.size, report_progress
    )
    students = np.arange(student_count)
    return np.maximum(scores[students[:, None], rivals] - scores[students, rivals], 0), rivals


def _find_partners_by_scanning(scores: Array, lead_table: Array) -> PartnerLookup:
    """Find each student's partner by scanning all other students.

    One key holds the gap and, in its low bits, the other student's rank by lead. The minimum key is the partner's.
    """
    student_count = len(scores)
    rank_bits = (student_count - 1).bit_length()
    rank_mask = (1 << rank_bits) - 1
    # Keys lie within ±(maximum score + 1) << rank_bits. Scores have at most 31 bits here and student indices 26, so
    # int64 is always enough.
    dtype = select_integer_dtype((int(scores.max()) + 1) << rank_bits)
    unsigned_dtype = f"u{np.dtype(dtype).itemsize}"
    shifted_scores = scores.astype(dtype) << rank_bits
    order_by_lead = np.argsort(-lead_table, axis=1, kind="stable")
    rank_offsets = (order_by_lead.argsort(axis=1) - (1 << rank_bits)).astype(dtype)
    partner_keys = np.empty_like(shifted_scores)
    candidate_keys = np.empty_like(shifted_scores)
    leads = np.empty(scores.shape, lead_table.dtype)
    for student in range(student_count):
        np.subtract(shifted_scores, shifted_scores[student], out=candidate_keys)
        # A key is negative for a student whose score is not higher, and so is among the largest when unsigned.
        candidate_keys += rank_offsets[student][:, None]
        candidate_keys.view(unsigned_dtype).min(axis=0, out=partner_keys[student].view(unsigned_dtype))
        sorted_leads = lead_table[student].take(order_by_lead[student])
        sorted_leads.take(partner_keys[student] & rank_mask, out=leads[student], mode="clip")

    def get_pair_codes(flat_indices: Array) -> Array:
        row_offsets = flat_indices // scores.shape[1] * student_count
        codes: Array = row_offsets + order_by_lead.take(row_offsets + (partner_keys.take(flat_indices) & rank_mask))
        return codes

    return leads, (partner_keys >> rank_bits) + 1, get_pair_codes


def _find_partners_by_sorting(scores: Array, lead_table: Array) -> PartnerLookup:
    """Find each student's partner by trying each member of the next tie group in the subject's order."""
    student_count, subject_count = scores.shape
    order, sorted_scores = sort_with_indices(scores.T)
    is_group_start = np.ones(order.shape, bool)
    is_group_start[:, 1:] = sorted_scores[:, 1:] != sorted_scores[:, :-1]
    cell_count = is_group_start.size
    group_indices = is_group_start.cumsum() - 1
    boundaries = np.append(np.flatnonzero(is_group_start), [cell_count] * 2)
    max_group_size = int(np.diff(boundaries).max())
    if max_group_size * LARGE_GROUP_DIVISOR > student_count:
        ranks = np.empty(order.shape, np.int32)  # at most `limits.MAX_CELLS`
        np.put_along_axis(ranks, order, is_group_start.cumsum(axis=1), axis=1)
        leads, _, get_pair_codes = _find_partners_by_scanning(ranks.T.copy(), lead_table)
        partners = get_pair_codes(np.arange(scores.size)).reshape(scores.shape) % student_count
        return leads, np.take_along_axis(scores, partners, axis=0) - scores, get_pair_codes

    # In flat order, a subject's top group is followed by the next subject's bottom group. A gap of 0 marks that case.
    cursors = np.minimum(boundaries.take(group_indices + 1), cell_count - 1)
    last_indices = boundaries.take(group_indices + 2) - 1
    gaps = (sorted_scores.take(cursors) - sorted_scores.ravel()).reshape(order.shape)
    gaps[sorted_scores == sorted_scores[:, -1:]] = 0
    row_offsets = order.ravel() * student_count
    partners = order.take(cursors)
    leads = lead_table.take(row_offsets + partners)
    pending = np.arange(cell_count)
    for _ in range(max_group_size - 1):
        pending = pending.compress(cursors.take(pending) < last_indices.take(pending))
        cursors[pending] += 1
        candidates = order.take(cursors.take(pending))
        candidate_leads = lead_table.take(row_offsets.take(pending) + candidates)
        improved = np.flatnonzero(candidate_leads > leads.take(pending))
        leads[pending[improved]] = candidate_leads[improved]
        partners[pending[improved]] = candidates[improved]
    pair_codes = (row_offsets + partners).reshape(subject_count, student_count).T
    return leads.reshape(subject_count, student_count).T.copy(), gaps.T.copy(), pair_codes.take
