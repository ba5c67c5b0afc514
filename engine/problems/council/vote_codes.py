"""Suggest which of a table's texts mean yes and no."""

import re
from collections import Counter
from itertools import permutations

from engine.importing.values.base import load_cell_vocabulary
from engine.importing.vocabulary import get_spellings
from engine.problems.council.vote_block import normalize_vote

MAX_CANDIDATE_CODES = 3  # the most frequent codes, which are paired in every order
MAX_DISTINCT_CODES = 12  # a column of counts has more distinct numbers, and no code book does
MIN_CODE_FRACTION = 0.05  # of the number of ones; a rarer word among numeric codes is not a code

# The conventional (yes, no) codes. If several occur, the later ones usually mean abstention or absence.
_CONVENTIONAL_PAIRS = (("1", "-1"), ("1", "6"), ("1", "2"), ("1", "0"), ("+", "x"), ("+", "-"))


def find_code_pairs(counts: Counter[str]) -> list[tuple[str, str]]:
    """Return the plausible (yes, no) pairs among the texts in `counts`, most likely first.

    Conventional pairs precede frequent ones, because the codes for absence are often the most frequent.
    """
    key_counts = Counter[str]()
    texts_by_key: dict[str, str] = {}
    for text, count in counts.most_common():
        key_counts[normalize_vote(text)] += count
        texts_by_key.setdefault(normalize_vote(text), text)
    pairs = [pair for pair in _CONVENTIONAL_PAIRS if all(key in key_counts for key in pair)]
    # Codes that count from 1 start with yes and no. ICPSR's use 6 for no, and 2 to 5 only for rare paired votes.
    is_icpsr = key_counts["6"] > key_counts["2"] >= key_counts["4"] + key_counts["5"]
    if ("1", "2") in pairs and key_counts["3"] and not is_icpsr:
        pairs.insert(0, ("1", "2"))
    if ("1", "0") in pairs:
        # A stray code among ones and zeros does not displace 0.
        pairs.sort(key=lambda pair: key_counts[pair[1]] < MIN_CODE_FRACTION * key_counts["0"])
    pairs += find_word_pairs(list(texts_by_key))
    frequent_keys = [
        key
        for key, count in key_counts.most_common()
        if key not in load_cell_vocabulary().neither
        and (not key[:1].isalpha() or count > MIN_CODE_FRACTION * key_counts["1"])
    ]
    frequent_keys.sort(key=lambda key: key != "1")
    pairs += [
        pair
        for pair in permutations(frequent_keys[:MAX_CANDIDATE_CODES], 2)
        if pair[0] not in load_cell_vocabulary().no
    ]
    return [(texts_by_key[yes], texts_by_key[no]) for yes, no in dict.fromkeys(pairs)]


def find_word_pairs(keys: list[str]) -> list[tuple[str, str]]:
    """Return the (yes, no) pairs in `keys` that are known words with symbols, or a word and its negation."""
    vocabulary = load_cell_vocabulary()
    words = {key: " ".join(re.findall(r"[^\W_]+", key)) for key in keys if key not in vocabulary.neither}
    return [
        (yes, no)
        for yes, no in permutations(list(words)[:MAX_DISTINCT_CODES], 2)
        if (words[yes] in vocabulary.yes and words[no] in vocabulary.no)
        or any(words[no] == f"{negation} {words[yes]}" for negation in get_spellings("cell_negation"))
    ]
