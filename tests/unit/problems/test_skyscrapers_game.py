"""Playing Skyscrapers: hints, rule violations, entry checks and stored entries."""

import itertools
import random
import re
from functools import cache

import pytest

import engine
from engine.export import describe_export_losses, export_table
from engine.problems.skyscrapers import SKYSCRAPERS
from engine.problems.skyscrapers.clue_grid import build_puzzle_table
from engine.problems.skyscrapers.deduction import Deducer, DeductionTechnique
from engine.problems.skyscrapers.game import (
    ENTRIES_SETTING,
    GameState,
    check_entries,
    find_rule_violations,
    parse_game_state,
)
from engine.problems.skyscrapers.hints import ORDINALS, explain_step, find_hint
from engine.problems.skyscrapers.puzzle import Puzzle, compute_clues, get_heights_by_position
from engine.problems.skyscrapers.solver import PuzzleSolver
from tests.helpers.puzzles import generate_random_grid, generate_unique_puzzle


def is_easy(puzzle):
    return len(PuzzleSolver(puzzle).get_deduced_cells()) == len(GameState(puzzle, {}, {}).unfilled_cells)


def generate_easy_puzzle(seed, size, max_height):
    rng = random.Random(seed)
    grid = generate_random_grid(rng, size, max_height)
    puzzle = Puzzle(size, max_height, get_heights_by_position(grid) | compute_clues(grid))
    for position in rng.sample(puzzle.list_cells(), size * size) + rng.sample(list(compute_clues(grid)), 2 * size):
        reduced_puzzle = puzzle.with_only_givens(set(puzzle.givens) - {position})
        puzzle = reduced_puzzle if is_easy(reduced_puzzle) else puzzle
    return puzzle, grid


@cache
def list_permutations(size, max_height):
    """Return each permutation of a line with its visible counts from both ends."""

    def count_visible(permutation):
        return len(set(itertools.accumulate(permutation, max)) - {0})

    permutations = set(itertools.permutations([0] * (size - max_height) + list(range(1, max_height + 1))))
    return [
        (permutation, count_visible(permutation), count_visible(permutation[::-1]))
        for permutation in sorted(permutations)
    ]


def find_permutations_naively(board, line):
    """Return the permutations of `line` that match the givens of `board`, as heights by position."""
    first, *cells, last = line
    return [
        dict(zip(cells, permutation, strict=True))
        for permutation, *counts in list_permutations(board.size, board.max_height)
        if all(
            board.givens.get(position, value) == value
            for position, value in zip([*cells, first, last], [*permutation, *counts], strict=True)
        )
    ]


def is_height_exhausted(board, cell, height):
    max_count = 1 if height else board.size - board.max_height
    lines = [line[1:-1] for line in board.iter_lines() if cell in line]
    return any(sum(board.givens.get(other) == height for other in line if other != cell) >= max_count for line in lines)


def assert_step_is_valid(step, board):
    """Assert by enumeration that the conclusions of `step` follow from its premises."""

    def is_allowed(cell, height):
        return (cell, height) not in step.premises and not is_height_exhausted(board, cell, height)

    text = explain_step(step, board)
    if step.technique is DeductionTechnique.ONLY_HEIGHT:
        cell, height = step.assignment
        assert [candidate for candidate in range(board.max_height + 1) if is_allowed(cell, candidate)] == [height]
        return
    if step.technique is DeductionTechnique.ONLY_CELL:
        cell, height = step.assignment
        assert [
            candidate
            for candidate in step.line[1:-1]
            if candidate not in board.givens and is_allowed(candidate, height)
        ] == [cell]
        return
    if step.technique is DeductionTechnique.PERMUTATIONS:
        permutations = [
            permutation
            for permutation in find_permutations_naively(board, step.line)
            if all(map(is_allowed, permutation, permutation.values(), strict=True))
        ]
        assert len(permutations) == step.permutation_count
        assert step.permutations in ((), tuple(tuple(permutation.values()) for permutation in permutations))
    else:
        permutations = find_permutations_naively(board.with_only_givens([step.line[0]]), step.line)
        limits = re.findall(r"its (\w+) lot cannot be higher than (\d)", text)
        assert len(limits) == len(dict(step.eliminations))
        for ordinal, height_bound in limits:
            assert max(permutation[step.line[ORDINALS.index(ordinal) + 1]] for permutation in permutations) == int(
                height_bound
            )
    assert permutations
    assert not any(permutation[cell] == height for permutation in permutations for cell, height in step.eliminations)
    assert not step.assignment or {permutation[step.assignment[0]] for permutation in permutations} == {
        step.assignment[1]
    }


@pytest.mark.parametrize(("size", "max_height"), [(2, 2), (3, 1), (4, 4), (4, 3), (5, 5), (5, 3), (6, 6)])
@pytest.mark.parametrize("seed", range(4))
def test_hints_complete_an_easy_puzzle_and_every_step_is_valid(size, max_height, seed):
    puzzle, grid = generate_easy_puzzle(seed, size, max_height)
    state = GameState(puzzle, {}, {})
    while hint := find_hint(state, [grid]):
        assert [stage.action_label for stage in hint.stages] == ["Why?", "Fill it in"]
        chain = Deducer(state.board).find_simplest_chain()
        eliminated = set()
        for step in chain:
            assert eliminated.issuperset(step.premises)
            assert_step_is_valid(step, state.board)
            eliminated.update(step.eliminations)
        assert eliminated == {candidate for step in chain for candidate in step.premises}  # Every elimination is used.
        assert chain[-1].assignment == (hint.cell, hint.height)
        state = hint.apply_to_state(state)
    assert get_heights_by_position(grid).items() <= state.board.givens.items()


def test_hint_uses_the_simplest_deduction():
    puzzle = Puzzle(4, 4, {(2, 0): 3, (4, 1): 1})
    location_stage, reason_stage = find_hint(GameState(puzzle, {}, {}), PuzzleSolver(puzzle).find_solutions(2)).stages
    assert location_stage.text == "Look at the lot in row 2, column 1, with the help of row 2."
    assert reason_stage.text.startswith(
        "1. From the west, 3 are seen in row 2, so its first lot cannot be higher than 2.\n"
    )


def test_hint_reveals_a_cell_only_if_propagation_stalls():
    puzzles = (generate_unique_puzzle(seed, 5, 100) for seed in range(50))
    puzzle = next(itertools.filterfalse(is_easy, puzzles))
    state = GameState(puzzle, {}, {})
    grids = PuzzleSolver(puzzle).find_solutions(2)
    revealed_count = 0
    while hint := find_hint(state, grids):
        is_stalled = hint.stages[0].text.startswith("No single row or column")
        assert is_stalled == (not PuzzleSolver(state.board).get_deduced_cells())
        state = hint.apply_to_state(state)
        revealed_count = revealed_count + is_stalled
    assert revealed_count
    assert get_heights_by_position(grids[0]).items() <= state.board.givens.items()


@pytest.mark.parametrize("seed", range(60))
def test_violations_and_entry_check_match_exhaustive_search(seed):
    rng = random.Random(seed)
    max_height = 4 - seed % 2
    clues = compute_clues(generate_random_grid(rng, 4, max_height))
    puzzle = Puzzle(4, max_height, dict(rng.sample(sorted(clues.items()), rng.randint(3, 12))))
    entries = {
        cell: rng.choice(puzzle.get_allowed_heights()) for cell in rng.sample(puzzle.list_cells(), rng.randint(1, 4))
    }
    state = GameState(puzzle, entries, {})
    grids = PuzzleSolver(puzzle).find_solutions(2)
    violations = find_rule_violations(state.board)
    for line in puzzle.iter_lines():
        is_reported = any(set(violation.positions) <= set(line) for violation in violations)
        assert is_reported == (not find_permutations_naively(state.board, line))

    solutions = list(map(get_heights_by_position, PuzzleSolver(puzzle).find_solutions(1000)))

    def has_solution_with(cells):
        return any(all(solution[cell] == entries[cell] for cell in cells) for solution in solutions)

    wrong_cells = check_entries(state, grids).wrong_cells
    if individually_wrong := [cell for cell in sorted(entries) if not has_solution_with([cell])]:
        assert wrong_cells == individually_wrong
    elif has_solution_with(entries):
        assert not wrong_cells
    else:
        assert not has_solution_with(wrong_cells)
        assert all(has_solution_with(set(wrong_cells) - {cell}) for cell in wrong_cells)
    if wrong_cells:
        hint = find_hint(state, grids)
        assert (hint.cell in wrong_cells, hint.height) == (True, None)


def test_no_entry_is_reported_wrong_if_the_puzzle_has_no_solution():
    state = GameState(Puzzle(3, 3, {(1, 0): 3, (1, 4): 3}), {(2, 2): 1}, {})
    assert (check_entries(state, []).wrong_cells, find_hint(state, [])) == ([], None)


def test_entries_that_conflict_with_an_edited_puzzle_are_dropped():
    puzzle = Puzzle(3, 3, {})
    state = GameState(puzzle, {(1, 1): 3, (2, 2): 1, (3, 1): 2}, {(3, 3): frozenset({1, 3})})
    table = build_puzzle_table(puzzle).with_settings({ENTRIES_SETTING.key: state.to_text()})
    assert state.to_text() == "3.. / .1. / 2.(13)"
    assert parse_game_state(table, puzzle) == state
    assert parse_game_state(table, Puzzle(3, 2, {(2, 2): 2})).to_text() == "... / ... / 2.(1)"
    assert parse_game_state(table, Puzzle(4, 4, {})) is None


def test_entries_do_not_affect_the_result_and_csv_export_reports_their_loss():
    unplayed_table = build_puzzle_table(Puzzle(2, 2, {(1, 0): 2}))
    played_table = unplayed_table.with_settings({ENTRIES_SETTING.key: "22 / .."})
    saved = [b"".join(export_table(SKYSCRAPERS, table, "xlsx")) for table in (unplayed_table, played_table)]
    assert engine.solve("skyscrapers", saved[0]) == engine.solve("skyscrapers", saved[1])
    assert describe_export_losses(SKYSCRAPERS, played_table, "csv") == ["your “Entries on the board”"]
    with pytest.raises(TypeError):
        engine.solve("skyscrapers", saved[0], entries="12 / 21")
