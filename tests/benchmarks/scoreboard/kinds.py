"""The registry of case kinds. A kind combines a generator of clean tables with a transform that modifies them."""

import random
from collections.abc import Callable
from typing import NamedTuple

from .clean import VOCABULARIES


class CaseKind(NamedTuple):
    """How to build the cases of one kind."""

    generate: Callable
    transform: Callable
    is_clean: bool  # the sheet contains only the table, so any warning is a false alarm
    case_count: int  # for each seed and vocabulary


CASE_KINDS = {}


def register_kind(name, generate, is_clean=False, case_count=1):
    """Return a decorator that registers a transform as the kind `name`.

    `name` seeds the kind's cases and identifies them in saved results, so changing it changes the cases.
    """

    def register(transform):
        CASE_KINDS[name] = CaseKind(generate, transform, is_clean, case_count)
        return transform

    return register


def iter_cases(kind_names, seeds):
    """Yield (case name, GeneratedTable) for each kind, seed in the range `seeds`, and vocabulary.

    A case is seeded by its name alone, so adding a kind does not change the others.
    """
    for kind_name in kind_names:
        kind = CASE_KINDS[kind_name]
        for number in range(seeds.start * kind.case_count, seeds.stop * kind.case_count):
            for vocabulary in VOCABULARIES:
                case_name = f"{kind_name}.{vocabulary}.{number}"
                table = kind.generate(random.Random(case_name), vocabulary)
                kind.transform(table)
                yield case_name, table
