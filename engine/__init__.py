"""Gridproof's engine. The names in `__all__` are its public interface; every submodule is private to the app."""

from typing import Any

from engine.utils.errors import InputError
from engine.utils.version import VERSION as __version__

__all__ = ["InputError", "__version__", "solve"]


def solve(problem: str, table: str | bytes, **options: object) -> dict[str, Any]:
    """Answer the question whose key is `problem` for `table`, which is text or the bytes of a file.

    The keywords are the settings and import options of `gridproof solve`, such as `votes_needed=3` or
    `out_of=[10, 100]`. Returns the object that `--format json` prints, and raises `InputError` for bad input.
    """
    from engine.api import solve_to_dict  # deferred: imports NumPy

    return solve_to_dict(problem, table, options)
