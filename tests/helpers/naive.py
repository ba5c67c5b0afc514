"""Brute-force reference solvers, written directly from the problems' definitions."""

from fractions import Fraction
from itertools import combinations, permutations, product


def count_passed_ordinances(votes, chair, deputy, votes_needed):
    """Count the ordinances with at least `votes_needed` yes votes when `chair` and `deputy` do not vote."""
    voters = [row for member, row in enumerate(votes) if member not in (chair, deputy)]
    return sum(sum(row[j] == 1 for row in voters) >= votes_needed for j in range(len(votes[0])))


def solve_council(votes, votes_needed=None):
    """Return, for each chair, the maximum number of ordinances passed and the first deputy who attains it."""
    votes_needed = len(votes) // 2 if votes_needed is None else votes_needed
    best = []
    for chair in range(len(votes)):
        counts = {
            deputy: count_passed_ordinances(votes, chair, deputy, votes_needed)
            for deputy in range(len(votes))
            if deputy != chair
        }
        best.append((max(counts.values()), max(counts, key=counts.get)))
    return best


def solve_weights(scores):
    """Return the minimum weight of each subject, by comparing every ordered pair of students."""
    subjects = range(len(scores[0]))
    min_weights = [Fraction(0) for _ in subjects]
    for x, y in permutations(scores, 2):
        for k in subjects:
            if (gap := y[k] - x[k]) > 0:
                lead = max([0, *(x[j] - y[j] for j in subjects if j != k)])
                min_weights[k] = max(min_weights[k], Fraction(lead) / (lead + gap))
    return min_weights


def compute_visibility(line):
    """Return whether each height in `line` exceeds all earlier ones. None is an empty cell."""
    return [
        height is not None and all(other is None or other < height for other in line[:index])
        for index, height in enumerate(line)
    ]


def solve_trees(heights):
    """Return the number of visible trees in each row or column, keyed by the side that it is viewed from."""
    columns = [list(column) for column in zip(*heights, strict=True)]
    lines = {"north": columns, "west": heights, "south": [c[::-1] for c in columns], "east": [r[::-1] for r in heights]}
    return {side: [sum(compute_visibility(line)) for line in side_lines] for side, side_lines in lines.items()}


def solve_skyscrapers(size, max_height, givens):
    """Return every grid that matches `givens`: clues and heights, keyed by (row, column) in the clue grid."""

    def matches_givens(line, positions):
        visible_counts = [
            sum(h > max([0, *sight_line[:index]]) for index, h in enumerate(sight_line))
            for sight_line in (line, line[::-1])
        ]
        values = [visible_counts[0], *line, visible_counts[1]]
        return all(givens.get(position, value) == value for position, value in zip(positions, values, strict=True))

    valid_lines = set(permutations([0] * (size - max_height) + [*range(1, max_height + 1)]))
    clue_grid_indices = range(size + 2)
    prefixes = {line[:length] for line in valid_lines for length in range(size + 1)}
    grids = [[]]
    for row in clue_grid_indices[1:-1]:
        lines = [
            list(line) for line in valid_lines if matches_givens(line, [(row, column) for column in clue_grid_indices])
        ]
        grids = [
            [*grid, line] for grid in grids for line in lines if prefixes.issuperset(zip(*grid, line, strict=True))
        ]
    return [
        grid
        for grid in grids
        if all(
            matches_givens(line, [(row, index) for row in clue_grid_indices])
            for index, line in enumerate(zip(*grid, strict=True), 1)
        )
    ]


def compute_dot_product(weights, row):
    """Return the exact weighted sum of `row`."""
    return sum(Fraction(weight) * score for weight, score in zip(weights, row, strict=True))


def find_least_shift(weights, leads):
    """Return the minimum total weight to move so that the weighted sum of `leads` is zero, or None if impossible.

    The minimum is at a vertex: some subjects lose all their weight, one loses a part, and one receives all of it.
    """
    subjects = range(len(leads))
    shifts = []
    for receiver, donor in product(subjects, subjects):
        others = [index for index in subjects if index not in (receiver, donor)]
        for emptied in (subset for size in range(len(others) + 1) for subset in combinations(others, size)):
            if leads[donor] <= leads[receiver]:
                continue
            lead_reduction = sum(weights[index] * (leads[index] - leads[receiver]) for index in emptied)
            remaining_lead = compute_dot_product(weights, leads) - lead_reduction
            partial_shift = remaining_lead / (leads[donor] - leads[receiver])
            if 0 <= partial_shift <= weights[donor]:
                shifts.append(partial_shift + sum(weights[index] for index in emptied))
    return min(shifts, default=None)


def find_range(weights, subject, all_leads):
    """Return the bounds, as strings, of `subject`'s weight within which no weighted sum in `all_leads` is negative.

    The other weights keep their proportions, or are equal if all of them are zero.
    """
    other_weights = [weight * (index != subject) for index, weight in enumerate(weights)]
    other_weights = (
        other_weights if any(other_weights) else [Fraction(index != subject) for index in range(len(other_weights))]
    )
    low = Fraction(0)
    high = Fraction(1)
    for leads in all_leads if any(other_weights) else ():
        lead_at_zero = compute_dot_product(other_weights, leads) / sum(other_weights)
        lead_at_one = leads[subject]
        if lead_at_zero < 0:
            low = max(low, lead_at_zero / (lead_at_zero - lead_at_one))
        if lead_at_one < 0:
            high = min(high, lead_at_zero / (lead_at_zero - lead_at_one))
    return [str(low), str(high)]


def compute_category_scores(rows, categories, drops, scale, maxima, lower, missing):
    """Return each student's category scores by row index, with None where uncounted. Unranked students are omitted.

    A cell is a number, "EX" or None. A subject whose entry in `categories` is empty is a category by itself.
    """
    subjects = range(len(categories))
    is_extra_credit = [scale == "percent" and maxima[k] == 0 for k in subjects]
    present_scores = [[row[k] for row in rows if row[k] not in ("EX", None)] for k in subjects]

    def resolve_blank(k):
        if not present_scores[k]:
            return "EX"
        if is_extra_credit[k]:
            return 0
        worst = 0
        if lower[k]:
            worst = maxima[k] if scale == "percent" else max(present_scores[k])
        return {"own": "EX", "zero": worst, "drop": None}[missing]

    table = {}
    for index, row in enumerate(rows):
        resolved = [resolve_blank(k) if cell is None else cell for k, cell in enumerate(row)]
        if None not in resolved and any(cell not in ("EX", None) for cell in row):
            table[index] = resolved

    def compute_earned(row, k):
        if scale == "raw":
            return -row[k] if lower[k] else row[k]
        if scale == "percent":
            return maxima[k] - row[k] if lower[k] else row[k]
        counted_scores = [other[k] for other in table.values() if other[k] != "EX"]
        percentage = 100 * Fraction(row[k] - min(counted_scores)) / (max(counted_scores) - min(counted_scores) or 1)
        return 100 - percentage if lower[k] else percentage

    def compute_score(row, category):
        counted = [k for k in subjects if (categories[k] or k) == category and row[k] != "EX"]
        bonus = sum(row[k] for k in counted if is_extra_credit[k])
        ordinary = [k for k in counted if not is_extra_credit[k]]
        scores = []
        for retained in combinations(ordinary, max(1, len(ordinary) - drops.get(category, 0))):
            earned = Fraction(bonus + sum(compute_earned(row, k) for k in retained))
            scores.append(
                100 * earned / sum(maxima[k] for k in retained) if scale == "percent" else earned / len(retained)
            )
        return max(scores, default=None)

    keys = dict.fromkeys(categories[k] or k for k in subjects)
    scores = {index: [compute_score(row, key) for key in keys] for index, row in table.items()}
    return {index: row for index, row in scores.items() if any(score is not None for score in row)}


def compute_total(scores, weights):
    """Return the weighted mean of the scores that are not None, or None if they have no weight."""
    pairs = [(weight, score) for weight, score in zip(weights, scores, strict=True) if score is not None]
    weight_sum = sum(weight for weight, _ in pairs)
    return sum(weight * score for weight, score in pairs) / weight_sum if weight_sum else None


def fill_uncounted(scores, value):
    """Return `scores` with each None replaced by `value`."""
    return [value if score is None else score for score in scores]
