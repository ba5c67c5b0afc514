"""Sample names, scores and votes, and functions that format them as CSV."""

SCORES = [[72, 55, 90], [64, 81, 47], [88, 60, 73], [51, 94, 66], [79, 70, 58], [93, 42, 85]]


NAMES = ["Ada Quill", "Bo Renn", "Cy Tolley", "Di Marsh", "Ed Voss", "Flo Wick"]


VOTES = [[1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 0], [1, 1, 0, 1]]


def format_csv(*rows):
    """Join `rows` into CSV text without quoting."""
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def format_named_csv(headers, rows, *footer_rows):
    """Format `rows` as CSV with a header row, a column of NAMES and optional `footer_rows`."""
    return format_csv(["Name", *headers], *([name, *row] for name, row in zip(NAMES, rows, strict=True)), *footer_rows)
