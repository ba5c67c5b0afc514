"""Remove the JSON keys and CSV columns that later releases added, so that the rest can be compared."""


def remove_new_keys(actual, released):
    """Return the JSON value `actual` with only the keys that `released` has, at every depth."""
    if isinstance(released, dict):
        return {key: remove_new_keys(actual[key], value) for key, value in released.items()}
    if isinstance(released, list):
        return [remove_new_keys(*pair) for pair in zip(actual, released, strict=True)]
    return actual


def remove_new_columns(actual, released):
    """Return `actual` with only the columns that `released` has. Both are lists of rows, with the header row first."""
    column_indices = [actual[0].index(header) for header in released[0]]
    return [[row[index] for index in column_indices] for row in actual]
