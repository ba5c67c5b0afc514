"""Find the best deputy for every chair.

With t votes required, an ordinance is *close* if it has t or t + 1 yes votes; no choice of chair and deputy changes
the outcome of any other. Once the chair's vote is removed, a close ordinance with exactly t votes is *at stake*: it
passes only if the deputy did not vote for it, and the deputy then *saves* it. The best deputy saves the most.

Under a rule based on the members who vote, the officers' no votes are removed too, so an ordinance's outcome depends on
how both voted.

There are two algorithms, for N members and K close ordinances:

- Bit masks, O(K·2^K + N·K): compute the best two candidates for every set of ordinances at once.
- Records, O(U²·K) for U distinct voting records: compare every record with every other, as blocked matrix products.

A *candidate key* is one integer, saved_count << MEMBER_BITS | MEMBER_MASK - member: larger is better, and 0 is no
candidate. Every algorithm therefore returns the lowest-numbered of the best deputies, so the reported deputy does not
depend on the algorithm.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.problems.council.vote_status import NO, OFFICER_COUNT, VOTE_TYPE_COUNT, YES, is_close_vote
from engine.table.cells import Array
from engine.utils import limits
from engine.utils.parallel import run_in_parallel
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices, scale_progress

MEMBER_BITS = 26  # enough for a member in every cell of the largest table, so MEMBER_MASK - member is always positive
MEMBER_MASK = (1 << MEMBER_BITS) - 1
MAX_MASK_BITS = 24  # saved_count then takes 5 bits, which int32 has left above MEMBER_BITS
STRIP_WIDTH = 256  # columns

# Takes the votes on the close ordinances, and which of those have a surplus of 1.
# Returns, for each chair, the number of close ordinances that pass and the best deputy.
type DeputyAlgorithm = Callable[[Array, Array, ProgressCallback], tuple[Array, Array]]
# Updates a strip of the best and second-best keys in place. The slice is the strip's columns.
type SweepStage = Callable[[Array, Array, slice], None]


def count_yes_votes(votes: Array) -> Array:
    """Return the column sums of `votes`.

    Folding many rows into one keeps NumPy's inner loop long. int32 holds the cell count of the largest table.
    """
    member_count, ordinance_count = votes.shape
    rows_per_fold = max(1, 4096 // ordinance_count)
    fold_end = member_count - member_count % rows_per_fold
    folded_sums = votes[:fold_end].reshape(-1, rows_per_fold * ordinance_count).sum(axis=0, dtype=np.int32)
    yes_counts: Array = folded_sums.reshape(rows_per_fold, ordinance_count).sum(axis=0) + votes[fold_end:].sum(axis=0)
    return yes_counts


def find_best_deputies(
    votes: Array,
    yes_counts: Array,
    required_votes: int,
    progress: ProgressCallback = ignore_progress,
    algorithm: DeputyAlgorithm | None = None,
) -> tuple[Array, Array]:
    """Return, for each chair, the maximum number of ordinances that pass and the deputy who achieves it.

    Args:
        votes: 0 or 1 for each member and ordinance. There must be at least two members.
        yes_counts: The column sums of `votes`.
        algorithm: Defaults to the one with the lower estimated cost.
    """
    vote_surplus = yes_counts - required_votes
    is_close = is_close_vote(vote_surplus)
    close_votes = votes if is_close.all() else votes[:, is_close]
    algorithm = algorithm or _select_algorithm(*close_votes.shape)
    passed_counts, deputies = algorithm(close_votes, vote_surplus[is_close] > 0, progress)
    return passed_counts + np.count_nonzero(vote_surplus >= OFFICER_COUNT), deputies


def find_deputies_by_pass_table(
    votes: Array, pass_table: Array, progress: ProgressCallback = ignore_progress
) -> tuple[Array, Array]:
    """Return the same as `find_best_deputies`, for `votes` of YES, NO or OTHER and a `VoteCounts.pass_table`."""
    is_safe = pass_table[:, YES, YES]
    is_close = pass_table[:, NO, NO] & ~is_safe
    votes = votes[:, is_close]
    pass_table = pass_table[is_close]
    if votes.max(initial=NO) <= YES:
        # Every member voted on these, so each can lose either one officer's yes or none, as under a fixed threshold.
        algorithm = _select_algorithm(*votes.shape)
        passed_counts, deputies = algorithm(votes, pass_table[:, YES, NO], progress)
    else:
        passed_counts, deputies = solve_by_pass_table(votes, pass_table, progress)
    return passed_counts + np.count_nonzero(is_safe), deputies


def _select_algorithm(member_count: int, close_count: int) -> DeputyAlgorithm:
    """Return the applicable algorithm with the lower estimated cost."""
    if close_count > MAX_MASK_BITS:
        return solve_by_records
    bitmask_cost = 2 * close_count << close_count
    return (
        solve_by_bitmasks if bitmask_cost <= estimate_comparison_cost(member_count, close_count) else solve_by_records
    )


def estimate_comparison_cost(record_count: int, column_count: int) -> float:
    """Estimate the solver steps needed to compare every pair of records."""
    return record_count * record_count * (1 + column_count / 32)


def solve_by_bitmasks(votes: Array, has_surplus: Array, progress: ProgressCallback) -> tuple[Array, Array]:
    """Find each chair's best deputy with a superset pass and a subset pass over all masks. See `DeputyAlgorithm`."""
    member_count, close_count = votes.shape
    yes_masks = _pack_bitmasks(votes)
    surplus_mask = int(_pack_bitmasks(has_surplus[None, :])[0])
    no_masks = yes_masks ^ ((1 << close_count) - 1)
    member_keys = np.arange(MEMBER_MASK, MEMBER_MASK - member_count, -1, dtype=np.int32)
    best, second = np.zeros((2, 1 << close_count), np.int32)  # the best and second-best key for each mask
    np.maximum.at(best, no_masks, member_keys)
    np.maximum.at(second, no_masks, member_keys * (best[no_masks] != member_keys))

    # A pass over a low bit would have short inner loops, so transposing makes each half of the bits the high half.
    low_bit_count = close_count // 2
    best = best.reshape(-1, 1 << low_bit_count)
    second = second.reshape(-1, 1 << low_bit_count)
    best, second = _apply_stages(best, second, [_propagate_from_supersets], scale_progress(progress, 0.0, 0.2))
    stages = [_propagate_from_supersets, _build_candidate_keys, _propagate_from_subsets]
    best, second = _apply_stages(best, second, stages, scale_progress(progress, 0.2, 0.7))
    _apply_stages(best, second, [_propagate_from_subsets], scale_progress(progress, 0.7, 1.0), transpose=False)

    at_stake_masks = no_masks ^ surplus_mask
    keys = best.take(at_stake_masks)
    self_candidate_chairs = np.flatnonzero(keys & MEMBER_MASK == member_keys)
    keys[self_candidate_chairs] = second.ravel()[at_stake_masks[self_candidate_chairs]]
    passed_counts = (keys >> MEMBER_BITS) + np.bitwise_count(no_masks & surplus_mask)
    return passed_counts, MEMBER_MASK - (keys & MEMBER_MASK)


def _pack_bitmasks(votes: Array) -> Array:
    """Pack each row of `votes` into a bit mask. float32 is exact here: the sums are integers below 2^24."""
    bit_values = (1 << np.arange(votes.shape[1])).astype(np.float32)
    masks = np.empty(len(votes), np.intp)
    for rows in iter_slices(len(votes), 4096):
        masks[rows] = votes[rows].astype(np.float32) @ bit_values
    return masks


def _apply_stages(
    best: Array, second: Array, stages: Sequence[SweepStage], progress: ProgressCallback, *, transpose: bool = True
) -> tuple[Array, Array]:
    """Apply `stages` to one cache-sized strip of columns at a time.

    Return new, transposed arrays if `transpose` is set. Otherwise update `best` and `second` in place.
    """
    if transpose:
        results = np.empty_like(best, shape=best.shape[::-1]), np.empty_like(best, shape=best.shape[::-1])
    else:
        results = best, second

    def process_strip(columns: slice) -> None:
        strips = best[:, columns].copy(), second[:, columns].copy()
        for stage in stages:
            stage(*strips, columns)
        for result, strip in zip(results, strips, strict=True):
            (result.T if transpose else result)[:, columns] = strip

    run_in_parallel(list(iter_slices(best.shape[1], STRIP_WIDTH)), process_strip, 50 * best.size, progress)
    return results


def _iter_bit_partitions(best: Array, second: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield, for each bit of the row index, views of both arrays' rows without that bit, and then of those with it."""
    row_count, width = best.shape
    for bit in range(row_count.bit_length() - 1):
        best_pairs = best.reshape(-1, 2, width << bit)
        second_pairs = second.reshape(-1, 2, width << bit)
        yield best_pairs[:, 0], second_pairs[:, 0], best_pairs[:, 1], second_pairs[:, 1]


def _propagate_from_supersets(best: Array, second: Array, columns: slice) -> None:
    """Store for each mask the two lowest-numbered members who vote for none of it. No member is merged in twice."""
    for best_without, second_without, best_with, second_with in _iter_bit_partitions(best, second):
        np.maximum(second_without, second_with, out=second_without)
        np.maximum(second_without, np.minimum(best_without, best_with), out=second_without)
        np.maximum(best_without, best_with, out=best_without)


def _build_candidate_keys(best: Array, second: Array, columns: slice) -> None:
    """Set the saved count of each nonzero key to the number of bits in its mask."""
    mask_halves = np.arange(len(best)), np.arange(columns.start, columns.stop)
    shifted_counts = np.add.outer(*(np.bitwise_count(half).astype(np.int32) << MEMBER_BITS for half in mask_halves))
    best |= shifted_counts * (best != 0)
    second |= shifted_counts * (second != 0)


def _propagate_from_subsets(best: Array, second: Array, columns: slice) -> None:
    """Store for each mask the best two keys, of distinct members, among its subsets."""
    for best_without, second_without, best_with, second_with in _iter_bit_partitions(best, second):
        runner_up = np.minimum(best_without, best_with)
        runner_up *= (best_without ^ best_with) & MEMBER_MASK != 0
        np.maximum(runner_up, second_without, out=runner_up)
        np.maximum(second_with, runner_up, out=second_with)
        np.maximum(best_with, best_without, out=best_with)


def solve_by_records(votes: Array, has_surplus: Array, progress: ProgressCallback) -> tuple[Array, Array]:
    """Find each chair's best deputy by comparing every pair of distinct records. See `DeputyAlgorithm`.

    A deputy saves each ordinance at stake on which they did not vote yes.
    """
    is_not_yes = votes == 0
    saved_counts, deputies = _find_best_candidates(
        is_not_yes, lambda chair_rows: chair_rows ^ has_surplus, votes.shape[1], progress
    )
    return saved_counts + (is_not_yes & has_surplus).sum(axis=1), deputies


def solve_by_pass_table(votes: Array, pass_table: Array, progress: ProgressCallback) -> tuple[Array, Array]:
    """Return each chair's passed count and best deputy, for `votes` of YES, NO or OTHER.

    `pass_table[j, a, b]` is whether ordinance j passes if the chair voted a and the deputy voted b.
    """
    member_count, close_count = votes.shape
    one_hot = votes[:, :, np.newaxis] == np.arange(VOTE_TYPE_COUNT)

    def get_passing_votes(chair_rows: Array) -> Array:
        chair_votes = chair_rows.reshape(len(chair_rows), close_count, VOTE_TYPE_COUNT).argmax(axis=2)
        passes_by_deputy_vote: Array = pass_table[np.arange(close_count), chair_votes]
        return passes_by_deputy_vote.reshape(chair_rows.shape)

    features = one_hot.reshape(member_count, close_count * VOTE_TYPE_COUNT)
    return _find_best_candidates(features, get_passing_votes, close_count, progress)


def _find_best_candidates(
    features: Array, get_weights: Callable[[Array], Array], close_count: int, progress: ProgressCallback
) -> tuple[Array, Array]:
    """Return, for each chair, the highest score of any other member, and the first member with that score.

    A member's score is the dot product of their features and the chair's weights.

    Args:
        features: A boolean row for each member.
        get_weights: Maps the chairs' rows of `features` to boolean weights of the same shape.
        close_count: The number of close ordinances, which bounds every score.
    """
    member_count, feature_count = features.shape
    record_indices, first_members, second_members = _deduplicate_records(features, scale_progress(progress, 0.0, 0.1))
    record_count = len(first_members)
    step_count = estimate_comparison_cost(record_count, feature_count)
    limits.check_step_limit(step_count, f"{record_count:,} voting records on {close_count:,} close votes")
    features = features[first_members]
    float_features = features.astype(np.float32 if close_count < 1 << 24 else np.float64)  # exact for these scores
    # int64, because a key's score and member take 26 bits each.
    best_scores, best_records, same_record_scores = np.empty((3, record_count), np.int64)

    def compare_records(chairs: slice) -> None:
        scores = get_weights(features[chairs]).astype(float_features.dtype) @ float_features.T
        rows = np.arange(len(scores))
        same_record_scores[chairs] = scores[rows, rows + chairs.start]
        scores[rows, rows + chairs.start] = -1
        best_records[chairs] = scores.argmax(axis=1)
        best_scores[chairs] = scores[rows, best_records[chairs]]

    chair_blocks = list(iter_slices(record_count, min(512, (1 << 23) // record_count)))
    run_in_parallel(chair_blocks, compare_records, step_count, scale_progress(progress, 0.1, 1.0))

    # Two members with the same record can be each other's deputy.
    is_first_member = first_members[record_indices] == np.arange(member_count)
    duplicates = np.where(is_first_member, second_members[record_indices], first_members[record_indices])
    same_record_keys = np.where(
        duplicates < member_count, same_record_scores[record_indices] << MEMBER_BITS | MEMBER_MASK - duplicates, -1
    )
    other_record_keys = best_scores << MEMBER_BITS | MEMBER_MASK - first_members[best_records]
    keys = np.maximum(same_record_keys, other_record_keys[record_indices])
    return keys >> MEMBER_BITS, MEMBER_MASK - (keys & MEMBER_MASK)


def _deduplicate_records(votes: Array, progress: ProgressCallback) -> tuple[Array, Array, Array]:
    """Return each member's record index, and each record's first and second member.

    Records are numbered by first occurrence. A record with one member has `len(votes)` as its second member.
    """
    member_count = len(votes)
    index_by_record: dict[bytes, int] = {}
    record_indices = np.empty(member_count, np.intp)
    for rows in iter_slices(member_count, 1 << 14, progress):
        # `setdefault` assigns the next index to each new record.
        record_indices[rows] = [
            index_by_record.setdefault(row.tobytes(), len(index_by_record)) for row in np.packbits(votes[rows], axis=1)
        ]
    members = np.arange(member_count)
    first_members, second_members = np.full((2, len(index_by_record)), member_count)
    np.minimum.at(first_members, record_indices, members)
    is_first_member = first_members[record_indices] == members
    np.minimum.at(second_members, record_indices, np.where(is_first_member, member_count, members))
    return record_indices, first_members, second_members
