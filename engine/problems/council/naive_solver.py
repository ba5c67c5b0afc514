"""Unoptimized versions of the algorithms in `solver.py`, whose intermediate states the walkthrough shows.

A set of close ordinances is a bit mask: bit b represents the b-th close ordinance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.problems.council.vote_counts import VoteCounts
from engine.problems.council.vote_status import NO, YES
from engine.table.cells import Array
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices

CANDIDATES_PER_MASK = 2  # one of the two may be the chair
MEMBER_BLOCK_SIZE = 1 << 14


class DeputyCandidate(NamedTuple):
    """A member who, as deputy, lets `saved_count` ordinances of a set pass."""

    saved_count: int
    member: int


type MembersByMask = list[list[int]]  # for each mask, members who vote for none of its ordinances
type CandidatesByMask = list[list[DeputyCandidate]]  # for each mask, the best candidates


def count_passed_by_deputy(vote_counts: VoteCounts, chair: int, progress: ProgressCallback = ignore_progress) -> Array:
    """Count the ordinances that pass under `chair` with each member as deputy. The entry for `chair` is -1."""
    member_count = vote_counts.matrix.row_count
    pass_table = vote_counts.get_chair_pass_table(chair)
    at_stake = np.flatnonzero(pass_table[:, NO] & ~pass_table[:, YES])
    passed_counts = np.full(member_count, pass_table[:, YES].sum())
    for members in iter_slices(member_count, MEMBER_BLOCK_SIZE, progress):
        passed_counts[members] += pass_table[at_stake, vote_counts.get_votes((members, at_stake))].sum(axis=1)
    passed_counts[chair] = -1
    return passed_counts


def pack_bitmask(flags: Sequence[bool]) -> int:
    """Return the integer whose bit b is `flags[b]`."""
    return sum(1 << bit for bit, flag in enumerate(flags) if flag)


def group_members_by_mask(member_masks: Sequence[int], bit_count: int) -> MembersByMask:
    """Return, for each mask of `bit_count` bits, the first two members who have exactly that mask."""
    members_by_mask: MembersByMask = [[] for _ in range(1 << bit_count)]
    for member, mask in enumerate(member_masks):
        if len(members_by_mask[mask]) < CANDIDATES_PER_MASK:
            members_by_mask[mask].append(member)
    return members_by_mask


def propagate_from_supersets(members_by_mask: MembersByMask, bit: int) -> MembersByMask:
    """Merge the members of each mask that has `bit` into the same mask without it, retaining the first two."""
    return [
        sorted({*members, *members_by_mask[mask | 1 << bit]})[:CANDIDATES_PER_MASK]
        for mask, members in enumerate(members_by_mask)
    ]


def build_initial_candidates(members_by_mask: MembersByMask) -> CandidatesByMask:
    """Convert each mask's members into candidates who save all of its ordinances."""
    return [
        [DeputyCandidate(mask.bit_count(), member) for member in members]
        for mask, members in enumerate(members_by_mask)
    ]


def propagate_from_subsets(candidates_by_mask: CandidatesByMask, bit: int) -> CandidatesByMask:
    """Merge the candidates of each mask that lacks `bit` into the same mask with it, retaining the best two."""
    return [
        _select_top_candidates([*candidates, *candidates_by_mask[mask & ~(1 << bit)]])
        for mask, candidates in enumerate(candidates_by_mask)
    ]


def select_candidate(chair: int, candidates: list[DeputyCandidate]) -> DeputyCandidate:
    """Return the first of `candidates` who is not `chair`."""
    return next(candidate for candidate in candidates if candidate.member != chair)


def _select_top_candidates(candidates: list[DeputyCandidate]) -> list[DeputyCandidate]:
    """Return the best two `candidates` with distinct members. A tie goes to the lower member index."""
    best_by_member: dict[int, DeputyCandidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: (-candidate.saved_count, candidate.member)):
        best_by_member.setdefault(candidate.member, candidate)
    return list(best_by_member.values())[:CANDIDATES_PER_MASK]
