"""Matches headers and captions against the keyword lists in `resources/words`. `en.toml` explains the keys."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple

import resources

MAX_PHRASE_WORDS = 8
MAX_HEADER_LENGTH = 300  # characters that are matched against the patterns of course platforms
MAX_SPLIT_LENGTH = 200  # characters that are split into words
MAX_NAME_WORDS = 6  # a longer text is prose
_WORD_PATTERN = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[#%∑⌀]"  # CJK has no spaces
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


class KeywordMatches(NamedTuple):
    """The keys of the phrases that a text equals, starts with, ends with, and contains."""

    exact: frozenset[str]
    prefix: frozenset[str]
    suffix: frozenset[str]
    anywhere: frozenset[str]


def load_vocabulary_file(name: str) -> dict[str, Any]:
    """Parse the file `resources/words/<name>.toml`."""
    import tomllib  # deferred: it takes a tenth of the start-up time, and contest text does not need it

    return tomllib.loads((resources.WORDS_DIRECTORY / f"{name}.toml").read_text("utf-8"))


@cache
def get_spellings(key: str) -> frozenset[str]:
    """Return the phrases of `key` in all languages."""
    return frozenset(_load_phrases()[key])


def is_spelling_of(text: str, key: str) -> bool:
    """Return whether `text` is a phrase of `key`, ignoring case and trailing periods."""
    return text.casefold().rstrip(".") in get_spellings(key)


def split_words(text: str) -> tuple[str, ...]:
    """Split `text` into words without case or accents: `StudentID` and `student_id` both give `student`, `id`."""
    text = _CAMEL_CASE_BOUNDARY.sub(" ", text[:MAX_SPLIT_LENGTH])
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
        text = text.replace("\N{ARABIC TATWEEL}", "")  # it only stretches a word
    return tuple(re.findall(_WORD_PATTERN, text.casefold()))


@lru_cache(1 << 12)
def match_keywords(text: str) -> KeywordMatches:
    """Return the keys of the phrases that occur in `text` as whole words."""
    words = split_words(text)
    keys_by_phrase, wildcard_patterns = _build_phrase_index()
    matches = [
        (start, stop, key)
        for start in range(len(words))
        for stop in range(start + 1, min(len(words), start + MAX_PHRASE_WORDS) + 1)
        for key in keys_by_phrase.get(words[start:stop], ())
    ]
    matches += [
        (index, index + 1, key)
        for index, word in enumerate(words)
        for pattern, key in wildcard_patterns
        if pattern.fullmatch(word)
    ]
    return KeywordMatches(
        exact=frozenset(key for start, stop, key in matches if stop - start == len(words)),
        prefix=frozenset(key for start, _, key in matches if start == 0),
        suffix=frozenset(key for _, stop, key in matches if stop == len(words)),
        anywhere=frozenset(key for _, _, key in matches),
    )


def find_platform_tag(header: str) -> re.Match[str] | None:
    """Return the match of what a course platform appended to `header`, such as "[Total Pts: 100]", or None."""
    if not any(char in header for char in "([</"):
        return None
    return next(
        filter(None, (pattern.search(header[-MAX_HEADER_LENGTH:]) for pattern in _load_platform_patterns())), None
    )


def strip_platform_tag(header: str) -> str:
    """Return `header` without what a course platform appended to it."""
    tag = find_platform_tag(header)
    return header.replace(tag[0], "") if tag else header


def is_name_header(text: str) -> bool:
    """Return whether `text` is the header of a column of personal names."""
    keywords = match_keywords(text)
    return bool(keywords.anywhere & {"name", "person"} or keywords.exact & {"given_name", "family_name"})


def is_corner_header(text: str) -> bool:
    """Return whether `text` is the header of a column of names or IDs.

    Such a cell marks its row as the header row even if the other cells are numbers.
    """
    keywords = match_keywords(text)
    if keywords.exact & {"name", "given_name", "family_name", "person", "identifier", "item", "axes"}:
        return "value" not in keywords.exact and "remark" not in keywords.exact
    starts_with_name = keywords.prefix & {"name", "person"}
    ends_with_name_or_id = keywords.suffix & {"name", "person", "identifier", "short_identifier"}
    return len(text) < 24 and bool(starts_with_name and ends_with_name_or_id) and len(split_words(text)[-1]) > 1


def is_footer_caption(text: str) -> bool:
    """Return whether `text` marks its row as a footer even beside a number, as `Page` and `Class size:` do."""
    has_colon = ":" in text or "：" in text
    return has_colon or "footer" in match_keywords(text).prefix or bool(re.match(r"\(?\d+ rows", text))


def is_prose(text: str) -> bool:
    """Return whether `text` is a comment rather than a name."""
    word_count = len(re.findall(r"[^\W_]+", text))
    return not 0 < word_count <= MAX_NAME_WORDS or text[:1] in "#*(©" or is_footer_caption(text)


@cache
def _load_phrases() -> dict[str, list[str]]:
    """Return the phrases of all languages, by key."""
    phrases = defaultdict[str, list[str]](list)
    for path in sorted(resources.WORDS_DIRECTORY.glob("*.toml")):
        if path.stem != "platforms":
            for key, text in load_vocabulary_file(path.stem).items():
                phrases[key] += [phrase.strip() for phrase in text.split(",")]
    return phrases


@cache
def _build_phrase_index() -> tuple[dict[tuple[str, ...], set[str]], list[tuple[re.Pattern[str], str]]]:
    """Return the keys of each literal phrase by its words, and a (pattern, key) pair for the phrases with a `*`."""
    keys_by_phrase = defaultdict[tuple[str, ...], set[str]](set)
    wildcard_patterns = []
    for key, phrases in _load_phrases().items():
        if key.startswith("cell_"):
            continue  # cell values such as "A" or "Good" mean nothing in a header
        alternatives = []
        for phrase in phrases:
            if "*" in phrase:
                alternatives.append(".*".join("".join(split_words(part)) for part in phrase.split("*")))
            else:
                keys_by_phrase[split_words(phrase)].add(key)
        if alternatives:
            wildcard_patterns.append((re.compile("|".join(alternatives)), key))
    return dict(keys_by_phrase), wildcard_patterns


@cache
def _load_platform_patterns() -> list[re.Pattern[str]]:
    return [re.compile(platform["tag"], re.IGNORECASE) for platform in load_vocabulary_file("platforms").values()]
