"""Find the next cell that follows from one line at a time, with only the deduction steps that it requires.

Candidate heights are eliminated from the unfilled cells in rounds. Round 0 covers what a player sees immediately: the
heights that a line already contains, and the maximum height that a clue allows in each cell. In each later round, every
line eliminates the candidates that none of its remaining permutations has. As soon as any cells are determined, the
steps for each are traced back, and the simplest chain is selected.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from engine.problems.skyscrapers.puzzle import EMPTY_HEIGHT, CellPosition, Puzzle
from engine.problems.skyscrapers.solver import get_line_permutations
from engine.utils.progress import ProgressCallback, ignore_progress

MAX_LISTED_PERMUTATIONS = 4  # in the explanation of one step

type HeightCandidate = tuple[CellPosition, int]  # a cell, and a height that it might have
type PuzzleLine = tuple[CellPosition, ...]  # including the clue position at both ends


class DeductionTechnique(Enum):
    """The argument that justifies a step."""

    ONE_VISIBLE = auto()  # the clue is 1, so the first cell is the tallest
    ALL_VISIBLE = auto()  # the clue equals the size, so the heights ascend
    HEIGHT_BOUND = auto()  # a taller building would hide too many others to satisfy the clue
    ONLY_CELL = auto()  # only one cell of the line can have the height
    ONLY_HEIGHT = auto()  # the cell has only one candidate height
    PERMUTATIONS = auto()  # all remaining permutations of the line agree


# How hard each technique is to follow. PERMUTATIONS costs more for each remaining permutation.
TECHNIQUE_COSTS = {
    DeductionTechnique.ONE_VISIBLE: 1,
    DeductionTechnique.ALL_VISIBLE: 1,
    DeductionTechnique.HEIGHT_BOUND: 2,
    DeductionTechnique.ONLY_CELL: 2,
    DeductionTechnique.ONLY_HEIGHT: 2,
    DeductionTechnique.PERMUTATIONS: 4,
}


class DeductionStep(NamedTuple):
    """One inference from the clues of `line`, the heights on the board, and `premises`."""

    technique: DeductionTechnique
    line: PuzzleLine  # starts with the clue if the technique uses only one; empty for ONLY_HEIGHT
    eliminations: tuple[HeightCandidate, ...] = ()
    assignment: HeightCandidate | None = None  # set in the last step of a chain
    premises: tuple[HeightCandidate, ...] = ()  # eliminated by earlier steps
    permutation_count: int = 0  # the number of remaining permutations
    permutations: tuple[tuple[int, ...], ...] = ()  # all of them, or none if there are too many to list


class _EliminationSource(NamedTuple):
    round_index: int
    technique: DeductionTechnique
    line: PuzzleLine


def compute_max_height(board: Puzzle, clue: CellPosition, preceding_count: int) -> int:
    """Return the maximum height of the cell that has `preceding_count` cells between it and `clue`.

    Each preceding cell shows at most one building, and the rest of the clue needs taller buildings behind the cell.
    """
    return board.max_height - board.givens[clue] + 1 + preceding_count


class Deducer:
    """Finds a chain of steps that determines one more cell of a board. The board must have a solution."""

    def __init__(self, board: Puzzle, progress: ProgressCallback = ignore_progress) -> None:
        self._board = board
        self._progress = progress
        self._lines = [tuple(line) for line in board.iter_lines()]
        # For each clue, its line in the direction that starts with the clue.
        self._clue_lines = [
            directed for line in self._lines for directed in (line, line[::-1]) if directed[0] in board.givens
        ]
        # For each unfilled cell, the heights that neither its row nor its column has exhausted.
        self._initial_heights = {
            cell: set(board.get_allowed_heights()) for cell in board.list_cells() if cell not in board.givens
        }
        for line in self._lines:
            filled_heights = [board.givens[cell] for cell in line[1:-1] if cell in board.givens]
            exhausted_heights = set(filled_heights)
            if filled_heights.count(EMPTY_HEIGHT) < board.size - board.max_height:
                exhausted_heights.discard(EMPTY_HEIGHT)
            for cell in self._get_unfilled_cells(line):
                self._initial_heights[cell] -= exhausted_heights
        self._eliminated: dict[HeightCandidate, _EliminationSource] = {}
        self._round_index = 0

    def get_remaining_heights(self, cell: CellPosition) -> list[int]:
        """Return the candidate heights of `cell` that have not been eliminated, in ascending order."""
        return sorted(height for height in self._initial_heights[cell] if (cell, height) not in self._eliminated)

    def find_simplest_chain(self) -> list[DeductionStep]:
        """Return the cheapest chain of steps that ends in an assignment, or [] if no line determines a cell."""
        self._apply_height_bounds()
        final_steps = [*self._iter_extreme_clue_steps(), *self._iter_single_candidate_steps()]
        while not final_steps:
            previous_count = len(self._eliminated)
            final_steps = self._run_round()
            if not final_steps and len(self._eliminated) == previous_count:
                return []
        return min(map(self._trace_chain, final_steps), key=self._compute_chain_cost)

    def _get_unfilled_cells(self, line: PuzzleLine) -> list[CellPosition]:
        return [cell for cell in line if cell in self._initial_heights]

    def _apply_height_bounds(self) -> None:
        """Eliminate the candidates that exceed `compute_max_height` for any clue."""
        for line in self._clue_lines:
            source = _EliminationSource(0, DeductionTechnique.HEIGHT_BOUND, line)
            for offset, cell in enumerate(line[1:-1]):
                for height in self._initial_heights.get(cell, ()):
                    if height > compute_max_height(self._board, line[0], offset):
                        self._eliminated.setdefault((cell, height), source)

    def _iter_extreme_clue_steps(self) -> Iterator[DeductionStep]:
        """Yield the assignments that follow directly from a clue equal to 1 or to the board's size."""
        board = self._board
        if board.max_height < board.size:
            return  # An empty cell might be anywhere in the line.
        for line in self._clue_lines:
            if board.givens[line[0]] == 1 and line[1] in self._initial_heights:
                yield DeductionStep(DeductionTechnique.ONE_VISIBLE, line, assignment=(line[1], board.size))
            if board.givens[line[0]] == board.size:
                for cell in self._get_unfilled_cells(line):
                    yield DeductionStep(DeductionTechnique.ALL_VISIBLE, line, assignment=(cell, line.index(cell)))

    def _iter_single_candidate_steps(self) -> Iterator[DeductionStep]:
        """Yield an assignment wherever a height has one remaining cell in a line, or a cell has one height."""
        for line in self._lines:
            cells = self._get_unfilled_cells(line)
            for height in range(1, self._board.max_height + 1):
                candidates = [(cell, height) for cell in cells if height in self._initial_heights[cell]]
                if step := self._build_single_candidate_step(candidates, DeductionTechnique.ONLY_CELL, line):
                    yield step
        for cell, heights in self._initial_heights.items():
            candidates = [(cell, height) for height in sorted(heights)]
            if step := self._build_single_candidate_step(candidates, DeductionTechnique.ONLY_HEIGHT, ()):
                yield step

    def _build_single_candidate_step(
        self, candidates: list[HeightCandidate], technique: DeductionTechnique, line: PuzzleLine
    ) -> DeductionStep | None:
        """Return a step that assigns the only one of `candidates` that remains, or None unless exactly one does."""
        remaining = [candidate for candidate in candidates if candidate not in self._eliminated]
        if len(remaining) != 1:
            return None
        premises = tuple(candidate for candidate in candidates if candidate != remaining[0])
        return DeductionStep(technique, line, assignment=remaining[0], premises=premises)

    def _run_round(self) -> list[DeductionStep]:
        """Run one round of eliminations, and return the steps that now assign a cell.

        Every line uses only the eliminations of earlier rounds, which keeps chains shallow.
        """
        self._round_index += 1
        final_steps = []
        new_eliminations: dict[HeightCandidate, _EliminationSource] = {}
        for line in self._lines:
            self._progress(0)
            source = _EliminationSource(self._round_index, DeductionTechnique.PERMUTATIONS, line)
            permutations = _LinePermutations(self._board, line, self._initial_heights)
            remaining_mask = permutations.select_without(self._get_earlier_eliminations(line, self._round_index))
            for cell in self._get_unfilled_cells(line):
                heights = self.get_remaining_heights(cell)
                possible = [height for height in heights if remaining_mask & permutations.select_with((cell, height))]
                for height in set(heights) - set(possible):
                    new_eliminations.setdefault((cell, height), source)
                if len(possible) == 1:
                    eliminations = [(cell, height) for height in self._initial_heights[cell] if height not in possible]
                    step = self._build_permutations_step(line, eliminations, self._round_index)
                    final_steps.append(step._replace(eliminations=(), assignment=(cell, possible[0])))
        self._eliminated |= new_eliminations
        return [*final_steps, *self._iter_single_candidate_steps()]

    def _get_earlier_eliminations(self, line: PuzzleLine, round_index: int) -> list[HeightCandidate]:
        """Return the candidates in `line` that were eliminated before round `round_index`, earliest first."""
        return [
            (cell, height)
            for (cell, height), source in self._eliminated.items()
            if cell in line and source.round_index < round_index
        ]

    def _build_permutations_step(
        self, line: PuzzleLine, eliminations: list[HeightCandidate], round_index: int
    ) -> DeductionStep:
        """Build the step that proves `eliminations` from a minimal set of premises, dropping the latest first."""
        permutations = _LinePermutations(self._board, line, self._initial_heights)
        counterexample_mask = 0  # the permutations that the premises must exclude
        for candidate in eliminations:
            counterexample_mask |= permutations.select_with(candidate)
        premises = [
            candidate
            for candidate in self._get_earlier_eliminations(line, round_index)
            if counterexample_mask & permutations.select_with(candidate)
        ]
        for premise in premises[::-1]:
            self._progress(0)
            other_premises = [other for other in premises if other != premise]
            if not counterexample_mask & permutations.select_without(other_premises):
                premises = other_premises
        remaining_mask = permutations.select_without(premises)
        count = remaining_mask.bit_count()
        return DeductionStep(
            DeductionTechnique.PERMUTATIONS,
            line,
            eliminations=tuple(sorted(eliminations)),
            premises=tuple(premises),
            permutation_count=count,
            permutations=permutations.decode_permutations(remaining_mask) if count <= MAX_LISTED_PERMUTATIONS else (),
        )

    def _trace_chain(self, final_step: DeductionStep) -> list[DeductionStep]:
        """Return the steps that `final_step` depends on, in order, followed by `final_step`.

        Later rounds are traced first, so that all eliminations required from a line are known before its step is built.
        """
        reversed_chain = [final_step]
        required = set(final_step.premises)
        for round_index in range(self._round_index, -1, -1):
            eliminations_by_source = defaultdict[_EliminationSource, list[HeightCandidate]](list)
            for candidate in sorted(required):
                source = self._eliminated[candidate]
                if source.round_index == round_index:
                    eliminations_by_source[source].append(candidate)
            for source, eliminations in reversed(eliminations_by_source.items()):
                if source.technique is DeductionTechnique.PERMUTATIONS:
                    step = self._build_permutations_step(source.line, eliminations, round_index)
                else:
                    step = DeductionStep(source.technique, source.line, tuple(eliminations))
                reversed_chain.append(step)
                required.update(step.premises)
        return reversed_chain[::-1]

    def _compute_chain_cost(self, chain: list[DeductionStep]) -> tuple[int, int]:
        """Return a sort key for `chain`. A tie goes to the chain that ends in the fullest line: it is easier to see."""
        cost = sum(
            TECHNIQUE_COSTS[step.technique] + min(step.permutation_count, 2 * MAX_LISTED_PERMUTATIONS) for step in chain
        )
        return cost, len(self._get_unfilled_cells(chain[-1].line)) or self._board.size


class _LinePermutations:
    """The permutations of a line that match its clues and the heights on the board. Subsets are bit masks."""

    def __init__(self, board: Puzzle, line: PuzzleLine, candidate_heights: dict[CellPosition, set[int]]) -> None:
        clues = board.givens.get(line[0]), board.givens.get(line[-1])
        index = get_line_permutations(board.size, board.max_height, *clues)
        self._masks_by_cell = dict(zip(line[1:-1], index.cell_height_masks, strict=True))
        self._valid_mask = index.full_mask
        for cell, masks_by_height in self._masks_by_cell.items():
            allowed_mask = 0
            for height in candidate_heights[cell] if cell in candidate_heights else [board.givens[cell]]:
                allowed_mask |= masks_by_height[height]
            self._valid_mask &= allowed_mask

    def select_with(self, candidate: HeightCandidate) -> int:
        """Return the mask of the permutations that contain `candidate`."""
        cell, height = candidate
        return self._masks_by_cell[cell][height] & self._valid_mask

    def select_without(self, candidates: Iterable[HeightCandidate]) -> int:
        """Return the mask of the permutations that contain none of `candidates`."""
        mask = self._valid_mask
        for cell, height in candidates:
            mask ^= mask & self._masks_by_cell[cell][height]
        return mask

    def decode_permutations(self, mask: int) -> tuple[tuple[int, ...], ...]:
        """Return the heights of each permutation in `mask`, in sorted order."""
        permutations = []
        while mask:
            bit = 1 << (mask.bit_length() - 1)
            mask ^= bit
            heights = (
                [height_mask & bit for height_mask in masks_by_height].index(bit)
                for masks_by_height in self._masks_by_cell.values()
            )
            permutations.append(tuple(heights))
        return tuple(sorted(permutations))
