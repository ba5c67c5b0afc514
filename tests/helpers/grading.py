"""A correct submission and file helpers for the judge's tests."""

CORRECT_TREES_SOURCE = """
n = int(input())
rows = [list(map(int, input().split())) for _ in range(n)]
def count_visible(line): return sum(height == max(line[: index + 1]) for index, height in enumerate(line))
print(*map(count_visible, zip(*rows)))
print(*map(count_visible, rows), sep="\\n")
"""


def write_files(directory, files):
    """Write `files`, a mapping from relative path to text, under `directory`, and return `directory`."""
    for relative_path, text in files.items():
        path = directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return directory
