"""Print benchmark results as Markdown tables."""


def print_header(*headers):
    """Start a table with the given column headers."""
    print_row(*headers)
    print("|" + "---|" * len(headers))


def print_row(*cells):
    """Print one table row and flush it, since the next one may take minutes."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def format_milliseconds(seconds):
    """Format `seconds` in milliseconds, with one decimal place below 100 ms."""
    decimal_places = 1 if seconds < 0.1 else 0
    return f"{1000 * seconds:,.{decimal_places}f} ms"


def format_ratio(ratio, max_ratio):
    """Format `ratio`, with a remark if it exceeds `max_ratio`. None means that there is no target."""
    if max_ratio and ratio > max_ratio:
        return f"{ratio:.2f}, over {max_ratio}"
    return f"{ratio:.2f}"
