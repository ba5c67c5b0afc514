"""Anonymization of diagnostics that earlier releases stored as plain text, without an anonymous variant."""

import re

# These patterns match the fixed wording of released versions, not current messages.
# Column names are removed too, because a stored diagnostic does not record whether its file was transposed.
_REPLACEMENTS = (
    (re.compile(r"(?<=\d) \(“.*?”\)(?=[,.: ]|$)"), ""),  # Left out rows 4 (“Ann”) and 9 (“Bo”): no scores.
    (re.compile(r"(Left out [^:“]*): “.*"), r"\1."),  # Left out 1 student with a missing score: “Ann”.
    (re.compile(r"(?<=among the records of )“.*(?=: all are kept)"), "some rows"),
)


def remove_row_names(text: str) -> str:
    """Return the text of a stored diagnostic without the names that it quotes."""
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return text
