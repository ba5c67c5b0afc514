"""Allocator tuning for short-lived NumPy arrays."""

import numpy as np


def raise_mmap_threshold() -> None:
    """Make glibc reuse heap memory for large arrays, whose page faults can otherwise take half of the run time.

    Once glibc has freed one large block, it reuses smaller ones instead of mapping each one: see the dynamic
    threshold in mallopt(3). The second block then lies in that heap, where NumPy requests huge pages, which calling
    `mallopt` would not achieve. Neither block is accessed, so with other allocators this costs nothing.
    """
    for _ in range(2):
        np.empty(30 << 20, np.uint8)
