"""Limits on input size, memory and solver time. `docs/reading.md` states them for users."""

from engine.utils.errors import InputError

MAX_CELLS = 64_000_000
MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 1 << 30
# In memory, a file may take MAX_EXPANDED_BYTES plus MAX_EXPANSION_RATIO times its size.
MAX_EXPANDED_BYTES = 1 << 28
MAX_EXPANSION_RATIO = 100
MAX_DIGITS = 50  # on either side of the decimal mark, once the exponent is applied
MAX_SOLVER_STEPS = 200_000_000_000  # solver steps of about a nanosecond each


def check_cell_limit(row_count: int, column_count: int, subject: str = "The table") -> None:
    """Raise InputError if the shape exceeds MAX_CELLS. `subject` starts the error message."""
    if max(row_count, column_count, row_count * column_count) > MAX_CELLS:
        raise InputError(
            f"{subject} spans {row_count:,} × {column_count:,} cells, which is past the limit of {MAX_CELLS:,} cells.",
            code="too-many-cells",
            fields={"row_count": row_count, "column_count": column_count, "limit": MAX_CELLS},
        )


class MemoryBudget:
    """An estimate of the memory that a file will need, checked against a limit before the file is loaded.

    A few bytes can reference a distant cell or repeat one string in many cells, and calamine aborts the process when
    an allocation fails. Over the limit, each method raises an InputError whose message starts with `cause`.
    """

    BYTES_PER_CELL = 32  # calamine allocates this for every cell up to the last one, even if empty
    BYTES_PER_COPY = 96  # overhead of a cell that holds a copied string; the text itself is stored twice

    def __init__(self, file_bytes: int) -> None:
        self._max_bytes = min(MAX_EXPANDED_BYTES + MAX_EXPANSION_RATIO * file_bytes, self.BYTES_PER_CELL * MAX_CELLS)
        self._reserved_bytes = 0

    def reserve_cells(self, cell_count: int, cause: str) -> None:
        """Add the memory for `cell_count` cells to the estimate."""
        self._reserve_bytes(cell_count * self.BYTES_PER_CELL, cause)

    def reserve_copies(self, copy_count: int, text_bytes: int, cause: str) -> None:
        """Add the memory for `copy_count` copies of a string of `text_bytes` bytes to the estimate."""
        self._reserve_bytes(copy_count * (self.BYTES_PER_COPY + 2 * text_bytes), cause)

    def _reserve_bytes(self, byte_count: int, cause: str) -> None:
        if self._reserved_bytes + byte_count > self._max_bytes:
            raise InputError(
                f"{cause}, so the file would expand past the limit of {self._max_bytes // 10**6:,} MB. "
                "Delete what is no part of the table, or copy the table alone to a new file.",
                code="memory-limit",
                fields={"limit": self._max_bytes},
            )
        self._reserved_bytes += byte_count


def check_step_limit(step_count: float, cause: str) -> None:
    """Raise InputError if `step_count` exceeds MAX_SOLVER_STEPS. `cause` starts the error message."""
    if step_count > MAX_SOLVER_STEPS:
        raise InputError(
            f"{cause} would take about {step_count:.1e} steps to solve, "
            f"which is past the limit of {MAX_SOLVER_STEPS:.0e}.",
            code="step-limit",
            fields={"limit": MAX_SOLVER_STEPS},
        )
