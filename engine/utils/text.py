"""Text formatting for messages: plurals, counts, lists, truncation and sanitization."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_USE_FULL_NAMES = ContextVar("use_full_names", default=False)
_IRREGULAR_PLURALS = {"criterion": "criteria", "person": "people", "child": "children", "quiz": "quizzes"}
_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")


class Noun(str):
    """A singular noun, with its plural form in `plural`."""

    plural: str

    def __new__(cls, singular: str, plural: str = "") -> Noun:
        noun = super().__new__(cls, singular)
        noun.plural = plural or _IRREGULAR_PLURALS.get(singular) or _build_regular_plural(singular)
        return noun

    @property
    def with_indefinite_article(self) -> str:
        return f"{'an' if self[:1].lower() in 'aeiou' else 'a'} {self}"


def _build_regular_plural(singular: str) -> str:
    if singular.endswith("y") and singular[-2:-1] not in "aeiou":
        return singular[:-1] + "ies"
    return singular + ("es" if singular.endswith(("s", "x", "ch", "sh")) else "s")


def pluralize_noun(noun: str) -> str:
    """Return the plural of a `Noun`, or append "s" to any other string."""
    return noun.plural if isinstance(noun, Noun) else noun + "s"


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` with the matching form of `noun`, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or pluralize_noun(noun)}"


def format_count_of_total(count: int, total: int, noun: str) -> str:
    """Return a phrase such as "3 of the 4 trees", "both trees" or "none of the 4 trees"."""
    if count == total:
        return {1: f"the only {noun}", 2: f"both {pluralize_noun(noun)}"}.get(total, f"all {format_count(total, noun)}")
    if count == 0:
        return f"no {noun}" if total == 1 else f"none of the {format_count(total, noun)}"
    return f"{count:,} of the {format_count(total, noun)}"


def truncate_text(text: str, max_length: int = 40) -> str:
    """Shorten `text` to at most `max_length` characters, ending in an ellipsis if it was longer."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def truncate_name(name: str) -> str:
    """Shorten `name` to 40 characters by eliding its middle, since long names often differ only at the end."""
    return name if len(name) <= 40 or _USE_FULL_NAMES.get() else f"{name[:24]}…{name[-15:]}"


@contextmanager
def use_full_names() -> Iterator[None]:
    """Disable `truncate_name` within the block, in this thread only. Reports have enough width, and no tooltips."""
    token = _USE_FULL_NAMES.set(True)
    try:
        yield
    finally:
        _USE_FULL_NAMES.reset(token)


def _sanitize_character(character: str) -> str:
    """Replace a non-printable character, except for the two zero-width joiners that Persian and Indic scripts need."""
    if character.isprintable() or character in "\u200c\u200d":
        return character
    return " " if character.isspace() else "\ufffd"


def sanitize_lines(lines: Sequence[str]) -> str:
    """Join `lines` with line feeds, expanding tabs and replacing all other control characters."""
    return "\n".join("".join(map(_sanitize_character, line.expandtabs())) for line in lines)


def quote_text(text: str) -> str:
    """Quote user input for a message: truncated, on one line, and without terminal control characters."""
    sanitized = "".join(map(_sanitize_character, truncate_text(text)))
    return f"“{sanitized}”"


def format_list(
    items: Sequence[str], total_count: int | None = None, max_items: int = 6, conjunction: str = "and"
) -> str:
    """Join `items` into a phrase such as "a, b and 3 more".

    Args:
        total_count: Length of the full list, if `items` is only its prefix.
        max_items: Maximum number of items to include before "N more".
    """
    if total_count is None:
        total_count = len(items)
    parts = list(items[:max_items])
    omitted_count = total_count - len(parts)
    if omitted_count > 0:
        parts.append(f"{omitted_count:,} more")
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def fold_case_and_accents(text: str) -> str:
    """Return `text` case-folded and without accents, so that `chloe` matches `Chloé`."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def capitalize_first(text: str) -> str:
    """Convert the first character to upper case and, unlike `str.capitalize`, leave the rest unchanged."""
    return text[:1].upper() + text[1:]


def escape_surrogates(text: str) -> str:
    """Replace each surrogate with an escape such as `%E9`, so that `text` can be displayed and saved.

    Python decodes each non-UTF-8 byte of a file name to a surrogate, which no output format can store. Distinct names
    stay distinct, but the result may no longer open the file.
    """
    return _SURROGATE_PATTERN.sub(lambda match: f"%{ord(match[0]) & 0xFF:02X}", text)
