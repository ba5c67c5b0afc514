"""A fast keyword prefilter for captions, so that `match_keywords` runs only on the candidates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from engine.importing.vocabulary import get_spellings, split_words

_DELETE_DIGITS = str.maketrans("", "", "0123456789")  # so that numbered names share their tokens


class CaptionSearch:
    """Finds a superset of the captions that contain a phrase of the vocabulary keys `keys`.

    Each distinct token is split into words only once.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        phrases = {phrase.translate(_DELETE_DIGITS) for key in keys for phrase in get_spellings(key)}
        self._phrases = [words for phrase in phrases if "*" not in phrase and (words := frozenset(split_words(phrase)))]
        self._stems = {"".join(split_words(max(phrase.split("*"), key=len))) for phrase in phrases if "*" in phrase}
        self._split_token = cache(split_words)

    def find_candidates(self, captions: Sequence[str]) -> list[int]:
        """Return the indices of the `captions` that contain the rarest word of a phrase, or a wildcard stem."""
        token_counts = Counter(" ".join(captions).translate(_DELETE_DIGITS).split())
        tokens_by_word = defaultdict[str, list[str]](list)
        for token in token_counts:
            for word in self._split_token(token):
                tokens_by_word[word].append(token)

        def count_occurrences(word: str) -> int:
            return sum(token_counts[token] for token in tokens_by_word[word])

        keywords = {min(phrase, key=count_occurrences) for phrase in self._phrases if phrase <= tokens_by_word.keys()}
        vocabulary = " ".join(tokens_by_word)
        keywords |= {word for stem in self._stems if stem in vocabulary for word in tokens_by_word if stem in word}
        if not (tokens := {token for word in keywords for token in tokens_by_word[word]}):
            return []
        token_lists = (caption.translate(_DELETE_DIGITS).split() for caption in captions)
        return [index for index, caption_tokens in enumerate(token_lists) if not tokens.isdisjoint(caption_tokens)]
