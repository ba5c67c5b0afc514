"""Python submissions for judge tests: a correct one for each problem, and typical mistakes as mutations of it."""

import sys

COUNCIL_SOURCE = """
n, m = map(int, input().split())
votes = [list(map(int, input().split())) for _ in range(n)]
totals = [sum(column) for column in zip(*votes)]
for chair in range(n):
    print(max(
        sum(totals[j] - votes[chair][j] - votes[deputy][j] >= n // 2 for j in range(m))
        for deputy in range(n) if deputy != chair
    ))
"""
WEIGHTS_SOURCE = """
from fractions import Fraction
def solve():
    n, m = map(int, input().split())
    a = [list(map(int, input().split())) for _ in range(n)]
    best = [Fraction(0)] * m
    for k in range(m):
        for x in a:
            for y in a:
                gap, lead = y[k] - x[k], max(p - q for p, q in zip(x, y))
                if gap > 0 and lead > 0:
                    best[k] = max(best[k], Fraction(lead, lead + gap))
        print(best[k].numerator * pow(best[k].denominator, -1, 998244353) % 998244353)
solve()
"""
TREES_SOURCE = """
n = int(input())
rows = [list(map(int, input().split())) for _ in range(n)]
def count(line):
    return sum(all(h < line[i] for h in line[:i]) for i in range(len(line)))
print(*map(count, zip(*rows)))
for row in rows:
    print(count(row))
"""
CORRECT_SOURCES = {"council": COUNCIL_SOURCE, "weights": WEIGHTS_SOURCE, "trees": TREES_SOURCE}
# Maps the name of a mistake to (problem key, original text, replacement text).
MUTATIONS = {
    "chair as own deputy": ("council", " if deputy != chair", ""),
    "threshold rounded up": ("council", "n // 2", "(n + 1) // 2"),
    "deputy still votes": ("council", " - votes[deputy][j]", ""),
    "ties treated as ordered": ("weights", "gap > 0", "gap >= 0"),
    "only the next subject as rival": ("weights", "max(p - q for p, q in zip(x, y))", "x[k - 1] - y[k - 1]"),
    "compared with a tolerance": (
        "weights",
        "Fraction(lead, lead + gap))",
        "Fraction(lead, lead + gap), key=lambda f: round(f, 9))",
    ),
    "only the neighbouring tree": ("trees", "line[:i]", "line[max(0, i - 1):i]"),
    "rows for columns": ("trees", "zip(*rows)", "rows"),
    "from the east": ("trees", "count(row)", "count(row[::-1])"),
}


def get_mutated_source(name):
    """Return a correct source with the mutation MUTATIONS[name] applied."""
    problem_key, original, replacement = MUTATIONS[name]
    assert original in CORRECT_SOURCES[problem_key], (
        f"Mutation {name!r}: {original!r} is not in the {problem_key} source"
    )
    return CORRECT_SOURCES[problem_key].replace(original, replacement)


def build_python_command(source):
    """Return the command that runs the Python code `source`."""
    return [sys.executable, "-S", "-c", source]
