"""`run_in_parallel` behaves the same on one thread and on two."""

import threading

import pytest

from engine.utils.parallel import MIN_PARALLEL_STEPS, run_in_parallel
from engine.utils.progress import OperationCancelledError, ignore_progress

pytestmark = pytest.mark.parametrize("step_count", [0, 50 * MIN_PARALLEL_STEPS], ids=["one core", "two cores"])


def test_each_item_is_processed_once_and_progress_is_reported_on_the_calling_thread(step_count):
    processed_items = []
    progress_threads = set()
    run_in_parallel(
        range(100), processed_items.append, step_count, lambda _: progress_threads.add(threading.current_thread())
    )
    assert sorted(processed_items) == list(range(100))
    assert progress_threads == {threading.current_thread()}


def test_worker_exception_propagates_to_the_caller(step_count):
    with pytest.raises(ZeroDivisionError):
        run_in_parallel([2, 1, 0, 3], lambda item: 1 / item, step_count, ignore_progress)


def test_cancellation_skips_pending_items_and_leaks_no_thread(step_count):
    processed_items = []
    initial_threads = set(threading.enumerate())

    def process_item(item):
        threading.Event().wait(0.01)
        processed_items.append(item)

    def raise_cancellation(_):
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        run_in_parallel(range(1000), process_item, step_count, raise_cancellation)
    assert len(processed_items) < 1000
    assert set(threading.enumerate()) <= initial_threads
