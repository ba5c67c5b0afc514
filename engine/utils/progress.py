"""Progress reporting and cancellation through a single callback."""

from collections.abc import Iterator
from typing import Protocol


class ProgressCallback(Protocol):
    """Receives the progress of an operation. It may raise OperationCancelledError to cancel the operation."""

    def __call__(self, fraction: float, status: str = "", /) -> None:
        """Receive the completed `fraction`, from 0 to 1. A non-empty `status` describes the step that is starting."""


class OperationCancelledError(Exception):
    """Raised by a progress callback to cancel the operation that called it."""


def ignore_progress(fraction: float, status: str = "") -> None:
    """Do nothing. This is the default progress callback."""


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback that maps the fractions 0 to 1 onto the range `start` to `end` of `progress`."""
    return lambda fraction, *status: progress(start + (end - start) * fraction, *status)


def iter_slices(count: int, batch_size: int, progress: ProgressCallback = ignore_progress) -> Iterator[slice]:
    """Yield slices of at most `batch_size` that cover `count` items, and report progress before each.

    Processing in batches keeps any single call from holding the GIL for long.
    """
    batch_size = max(1, batch_size)
    for start in range(0, count, batch_size):
        progress(start / count)
        yield slice(start, min(count, start + batch_size))
