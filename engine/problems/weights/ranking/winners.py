"""Determines which students could rank first under some weights, with a certificate for each answer.

A student against some rivals is a zero-sum game: the student picks weights, and the rivals pick a mixture of
themselves. `leads[j, k]` is the student's score minus rival j's in subject k. By the minimax theorem, either some
weights make every lead positive, or some mixture leaves no lead in any subject.

A student whom one other dominates is settled at once. Each of the rest plays against a few rivals, and whoever the
proposed weights leave ahead joins those. Floats propose the weights and mixtures; each is then verified in integers.
Where none passes, as at an exact tie, the game is solved exactly.
"""

from fractions import Fraction
from typing import NamedTuple

import highspy
import numpy as np

from engine.problems.weights.ranking.settings import IntegerWeights, to_integer_weights
from engine.table.cells import Array
from engine.utils.progress import ProgressCallback, iter_slices, scale_progress

MAX_CONTENDERS = 12_500  # students whom no single other student dominates
ROUNDING_DENOMINATORS = (2, 4, 5, 10, 20, 100, 1000, 10**4, 10**6, 10**9, 10**12)  # for proposals, coarsest first
FLOAT_TOLERANCE = 1e-9  # far above the rounding error of a weighted mean of floats from 0 to 1
_MIN_WEIGHT_SCALE = 1e-300  # keeps weights that underflow a float from summing to 0
OUTLIER_FACTOR = 1000  # an outlier is more than this many times as far below the best score as the median is


class WinCertificate(NamedTuple):
    """Either weights that put a student first, or a mixture of rivals that is at least as good in every subject."""

    winning_weights: IntegerWeights = ()
    rivals: tuple[int, ...] = ()
    rival_mixture: IntegerWeights = ()


class GameSolution(NamedTuple):
    """Whether the student wins the game, with both players' optimal strategies."""

    is_win: bool
    weights: Array
    rival_mixture: Array


class FloatGameSolver:
    """Solves the game in floats with HiGHS: maximize d subject to `leads` @ w ≥ d and Σw = 1.

    Rivals can be added between solves. HiGHS takes int32 indices. They count the entries of one `add_rivals` call,
    which are at most twice the table's cells.
    """

    def __init__(self, subject_count: int) -> None:
        self._subject_count = subject_count
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")
        lower_bounds = np.append(np.zeros(subject_count), -2.0)
        self._highs.addVars(subject_count + 1, lower_bounds, np.full(subject_count + 1, 2.0))
        self._highs.changeColCost(subject_count, -1)
        self._highs.addRow(1, 1, subject_count, np.arange(subject_count, dtype=np.int32), np.ones(subject_count))

    def clear_rivals(self) -> None:
        """Remove all constraints except Σw = 1, and reset the solver's state."""
        rows = np.arange(1, self._highs.getNumRow(), dtype=np.int32)
        self._highs.deleteRows(len(rows), rows)
        self._highs.clearSolver()

    def add_rivals(self, leads: Array) -> None:
        """Add the constraint row @ w ≥ d for each row of `leads`."""
        rival_count = len(leads)
        variable_count = self._subject_count + 1
        row_starts = np.arange(rival_count, dtype=np.int32) * variable_count
        column_indices = np.tile(np.arange(variable_count, dtype=np.int32), rival_count)
        entries = np.column_stack([leads, -np.ones(rival_count)]).ravel()
        lower_bounds = np.zeros(rival_count)
        upper_bounds = np.full(rival_count, np.inf)
        self._highs.addRows(rival_count, lower_bounds, upper_bounds, len(entries), row_starts, column_indices, entries)

    def solve_game(self) -> GameSolution:
        """Solve the game against the current rivals. Their mixture is the dual solution."""
        self._highs.run()
        solution = self._highs.getSolution()
        *weights, min_lead = solution.col_value
        return GameSolution(min_lead > 0, np.maximum(weights, 0), np.abs(solution.row_dual[1:]))


def solve_game_exactly(leads: Array, progress: ProgressCallback) -> GameSolution:
    """Solve the game in integers, by the simplex method with Bland's rule and fraction-free pivoting."""
    rival_count, subject_count = leads.shape
    # The offset makes every payoff positive, so that the mixture is the y with the largest sum and payoffs·y ≤ 1.
    offset = 1 - int(leads.min())
    tableau = np.zeros((subject_count + 1, rival_count + subject_count + 1), object)
    tableau[:-1, :rival_count] = leads.T.astype(object) + offset
    tableau[:-1, rival_count:-1] = np.eye(subject_count, dtype=int)
    tableau[:-1, -1] = 1
    tableau[-1, :rival_count] = -1
    basis = list(range(rival_count, rival_count + subject_count))
    divisor = 1
    while (improving_columns := np.flatnonzero(tableau[-1, :-1] < 0)).size:
        progress(0.5)
        column = int(improving_columns[0])
        row = min(
            np.flatnonzero(tableau[:-1, column] > 0).tolist(),
            key=lambda index: (_compute_pivot_ratio(tableau[index], column), basis[index]),
        )
        pivot_row = tableau[row].copy()
        pivot = tableau[row, column]
        tableau = (tableau * pivot - np.outer(tableau[:, column], pivot_row)) // divisor
        tableau[row] = pivot_row
        basis[row] = column
        divisor = pivot
    variables = np.zeros(rival_count + subject_count, object)
    variables[basis] = tableau[:-1, -1]
    return GameSolution(divisor > offset * tableau[-1, -1], tableau[-1, rival_count:-1], variables[:rival_count])


def _compute_pivot_ratio(tableau_row: Array, column: int) -> Fraction:
    return Fraction(tableau_row[-1], tableau_row[column])


def compute_win_certificates(scores: Array, progress: ProgressCallback) -> list[WinCertificate] | None:
    """Return a certificate for each student, or None if more than MAX_CONTENDERS distinct rows are undominated."""
    # A dense rank is below the number of students, and so below `limits.MAX_CELLS`.
    dense_ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in scores.T]).astype(np.int32)
    # Students with identical scores share a distinct row, which the first of them represents.
    _, representatives, distinct_indices = np.unique(dense_ranks, axis=0, return_index=True, return_inverse=True)
    distinct_indices = representatives.argsort().argsort()[distinct_indices]  # renumbered in table order
    representatives = np.sort(representatives)
    dominators = _find_dominators(dense_ranks[representatives], scale_progress(progress, 0.0, 0.1))
    if dominators is None:
        return None
    certificates = {
        row: WinCertificate((), (int(representatives[dominator]),), (1,))
        for row, dominator in enumerate(dominators.tolist())
        if dominator >= 0
    }
    contenders = np.flatnonzero(dominators < 0)
    finder = _CertificateFinder(scores[representatives])
    for index, row in enumerate(contenders.tolist()):
        fraction = 0.1 + 0.9 * index / len(contenders)
        progress(fraction)
        certificate = finder.find_certificate(row, scale_progress(progress, fraction, fraction))
        certificates[row] = certificate._replace(rivals=tuple(representatives[list(certificate.rivals)].tolist()))
    return [certificates[row] for row in distinct_indices.ravel().tolist()]


def _find_dominators(dense_ranks: Array, progress: ProgressCallback) -> Array | None:
    """Return, for each of these distinct rows, the index of a row with a high sum that is nowhere lower, or −1.

    Return None if more than MAX_CONTENDERS rows are undominated.
    """
    order = np.argsort(-dense_ranks.sum(axis=1), kind="stable")  # so that a row comes after all that dominate it
    dominators = np.full(len(dense_ranks), -1)
    undominated = order[:0]
    for batch in iter_slices(len(order), 200, progress):
        rows = order[batch]
        candidates = np.append(undominated, rows)
        dominates = candidates != rows[:, None]
        for candidate_ranks, row_ranks in zip(dense_ranks[candidates].T.copy(), dense_ranks[rows].T, strict=True):
            dominates &= candidate_ranks >= row_ranks[:, None]
        dominators[rows] = np.where(dominates.any(axis=1), candidates[dominates.argmax(axis=1)], -1)
        undominated = np.append(undominated, rows[dominators[rows] < 0])
        if len(undominated) > MAX_CONTENDERS:
            return None
    return dominators


class _CertificateFinder:
    """Finds certificates among students with distinct scores.

    Dominated students must be included, since a weight of 0 may tie them with the student who dominates them.
    """

    def __init__(self, scores: Array) -> None:
        self.scores = scores
        self.subject_count = scores.shape[1]
        clamped = _clamp_low_outliers(scores)
        self.is_clamped = (clamped != scores).any(axis=1)
        # int64 holds any difference of two scores: see `ScoreMatrix`.
        shifted = clamped.astype(np.result_type(np.int64, scores)) - clamped.min(axis=0)
        spans = np.maximum(shifted.max(axis=0), 1)
        self.normalized_scores = (shifted / spans).astype(float)  # every subject from 0 to 1, which suits HiGHS
        self.spans = spans.astype(object)
        self.weight_scales = np.maximum((spans.min() / spans).astype(float), _MIN_WEIGHT_SCALE)
        self.mean_scores = self.normalized_scores.mean(axis=0)
        self.game_solver = FloatGameSolver(self.subject_count)
        is_best = scores == scores.max(axis=0)
        is_sole_best = is_best & (is_best.sum(axis=0) == 1)
        # For each student, a subject in which they alone have the best score, or −1.
        self.best_subjects = np.where(is_sole_best.any(axis=1), is_sole_best.argmax(axis=1), -1)
        self.strongest_student = int((shifted / spans.max()).sum(axis=1).argmax())

    def find_certificate(self, student: int, progress: ProgressCallback) -> WinCertificate:
        """Return an exactly verified certificate that `student` can or cannot rank first."""
        equal_weights = (1,) * self.subject_count
        if student == self.strongest_student and self._is_winner(student, equal_weights):
            return WinCertificate(equal_weights)
        if (best_subject := self.best_subjects[student]) >= 0:
            return WinCertificate(tuple(int(subject == best_subject) for subject in range(self.subject_count)))
        # The initial weights favor the subjects in which the student is above the mean.
        weights = np.maximum(self.normalized_scores[student] - self.mean_scores, 0) ** 2 + 1e-6
        rivals = np.empty(0, np.intp)
        self.game_solver.clear_rivals()
        while True:
            totals = self.normalized_scores @ weights
            student_total = totals[student]
            totals[student] = -1
            totals[rivals] = -1
            if totals.max() < student_total and (certificate := self._round_winning_weights(student, weights)):
                return certificate
            if totals.max() < student_total - FLOAT_TOLERANCE and len(rivals):
                return self._solve_exactly(student, rivals[:1].tolist(), progress)
            new_rival_count = min(2 * self.subject_count + 4, len(totals) - 1 - len(rivals))
            if not new_rival_count:
                return self._solve_exactly(student, rivals[:1].tolist(), progress)
            new_rivals = np.argpartition(-totals, new_rival_count - 1)[:new_rival_count]
            rivals = np.append(rivals, new_rivals)
            self.game_solver.add_rivals(self.normalized_scores[student] - self.normalized_scores[new_rivals])
            is_win, weights, mixture = self.game_solver.solve_game()
            if not is_win or not weights.any():
                support = rivals[mixture > 0]
                if certificate := self._round_rival_mixture(student, support, mixture[mixture > 0]):
                    return certificate
                return self._solve_exactly(student, (support if len(support) else rivals).tolist(), progress)

    def _round_winning_weights(self, student: int, weights: Array) -> WinCertificate | None:
        """Return the coarsest rounding of `weights`, which apply to `normalized_scores`, that wins; or None."""
        proposals = _round_proportions(weights * self.weight_scales).astype(object)
        # If the spans differ greatly, all ROUNDING_DENOMINATORS may be too coarse.
        if self.weight_scales.min() < 1 / OUTLIER_FACTOR:
            factors = self.spans.max() * ROUNDING_DENOMINATORS[-1] // self.spans
            finest_proposal = _round_proportions(weights)[-1].astype(object) * factors
            proposals = np.vstack([proposals, finest_proposal])
        totals = self._convert_to_normalized_weights(proposals) @ self.normalized_scores.T
        for proposal in proposals[totals[:, student] >= totals.max(axis=1) - FLOAT_TOLERANCE].tolist():
            integer_weights = to_integer_weights(proposal)
            if self._is_winner(student, integer_weights):
                return WinCertificate(integer_weights)
        return None

    def _convert_to_normalized_weights(self, integer_weights: Array) -> Array:
        """Return the weights that rank `normalized_scores` as `integer_weights` rank `scores`."""
        scaled = integer_weights * self.spans
        weights: Array = (scaled / scaled.sum(axis=-1, keepdims=True)).astype(float)
        return weights

    def _is_winner(self, student: int, weights: IntegerWeights) -> bool:
        return not len(self._find_unbeaten_rivals(student, weights))

    def _find_unbeaten_rivals(self, student: int, weights: IntegerWeights) -> Array:
        """Return the other students whose exact total is at least that of `student`, best first.

        Floats exclude only those far behind, and nobody if clamping has raised the scores of `student`.
        """
        estimates = self.normalized_scores @ self._convert_to_normalized_weights(np.array(weights, object))
        candidates = np.flatnonzero((estimates >= estimates[student] - FLOAT_TOLERANCE) | self.is_clamped[student])
        candidates = candidates[candidates != student]
        candidates = candidates[np.argsort(-estimates[candidates])]
        leads = self.scores[student].astype(object) - self.scores[candidates].astype(object)
        rivals: Array = candidates[leads @ np.array(weights, object) <= 0]
        return rivals

    def _round_rival_mixture(self, student: int, rivals: Array, mixture: Array) -> WinCertificate | None:
        """Return the coarsest rounding of `mixture` that leaves `student` no lead in any subject, or None."""
        if not len(rivals):
            return None
        proposals = _round_proportions(mixture)
        estimated_leads = proposals @ (self.normalized_scores[student] - self.normalized_scores[rivals])
        is_candidate = estimated_leads.max(axis=1) <= FLOAT_TOLERANCE * proposals.sum(axis=1)
        leads = self.scores[student].astype(object) - self.scores[rivals].astype(object)
        for proposal in proposals[is_candidate].astype(object):
            if (proposal @ leads <= 0).all():
                return _build_loss_certificate(rivals, proposal)
        return None

    def _solve_exactly(self, student: int, rivals: list[int], progress: ProgressCallback) -> WinCertificate:
        """Solve the game in integers, adding to `rivals` until the student loses or beats everybody."""
        while True:
            leads = self.scores[student].astype(object) - self.scores[rivals].astype(object)
            is_win, weights, mixture = solve_game_exactly(leads, progress)
            if not is_win:
                return _build_loss_certificate(np.array(rivals), mixture)
            integer_weights = to_integer_weights(weights.tolist())
            new_rivals = self._find_unbeaten_rivals(student, integer_weights)
            if not len(new_rivals):
                return WinCertificate(integer_weights)
            rivals = rivals + new_rivals[: self.subject_count].tolist()


def _clamp_low_outliers(scores: Array) -> Array:
    """Raise the scores far below the rest of their subject, so that floats can still distinguish the rest."""
    lower_bounds = []
    for column in scores.T:
        distinct_scores = np.unique(column).tolist()
        best = distinct_scores[-1]
        median = distinct_scores[len(distinct_scores) // 2 - 1]
        lower_bounds.append(max(distinct_scores[0], best - OUTLIER_FACTOR * (best - median)))
    clamped: Array = np.maximum(scores, np.array(lower_bounds, scores.dtype))
    return clamped


def _build_loss_certificate(rivals: Array, mixture: Array) -> WinCertificate:
    """Return a certificate of the rivals with a nonzero coefficient in `mixture`, largest first."""
    order = np.lexsort((rivals, -(mixture / mixture.sum()).astype(float)))[: np.count_nonzero(mixture)]
    return WinCertificate((), tuple(rivals[order].tolist()), to_integer_weights(mixture[order].tolist()))


def _round_proportions(proportions: Array) -> Array:
    """Apportion each of ROUNDING_DENOMINATORS by `proportions` into a row of integers, by largest remainders."""
    quotas = np.outer(ROUNDING_DENOMINATORS, proportions / proportions.sum())
    floors = quotas.astype(np.int64)  # at most the largest of ROUNDING_DENOMINATORS
    remainder_ranks = np.argsort(np.argsort(floors - quotas, axis=1, kind="stable"), axis=1)
    rounded: Array = floors + (remainder_ranks < (ROUNDING_DENOMINATORS - floors.sum(axis=1))[:, None])
    return rounded
