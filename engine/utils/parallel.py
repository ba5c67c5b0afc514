"""Parallel processing of independent items on two threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from engine.utils.progress import ProgressCallback, iter_slices

MIN_PARALLEL_STEPS = 20_000_000  # below this, thread overhead exceeds the gain
STEPS_PER_BATCH = 4_000_000  # a few milliseconds: amortizes the dispatch, and keeps cancellation responsive


def run_in_parallel[Item](
    items: Sequence[Item], process_item: Callable[[Item], None], step_count: float, progress: ProgressCallback
) -> None:
    """Call `process_item` for each item, on two threads if the estimated total `step_count` is large enough.

    Threads help because NumPy's loops release the GIL. `progress` is called only on the caller's thread.
    """
    if step_count < MIN_PARALLEL_STEPS or (os.cpu_count() or 1) < 2:
        for index, item in enumerate(items):
            progress(index / len(items))
            process_item(item)
        return

    def process_batch(batch: slice) -> None:
        for item in items[batch]:
            process_item(item)

    batch_size = int(len(items) * STEPS_PER_BATCH / max(step_count, STEPS_PER_BATCH))
    batches = list(iter_slices(len(items), batch_size))
    pool = ThreadPoolExecutor(2)
    try:
        for completed_count, _ in enumerate(pool.map(process_batch, batches), 1):
            progress(completed_count / len(batches))
    finally:
        pool.shutdown(cancel_futures=True)
