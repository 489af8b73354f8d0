"""Running pieces of one fit or prediction side by side, and stopping them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import joblib

_thread = threading.local()  # in a worker, `abandoned` is set once nobody waits for its result


class AbandonedError(Exception):
    """Ends a worker whose caller was interrupted, or has failed."""


def in_threads(work: Callable[[Any], Any], items: Iterable[Any], n_jobs: int | None) -> list[Any]:
    """Map over `items`. The kernels release the interpreter's lock, so threads run side by side."""
    items = list(items)
    threads = min(joblib.effective_n_jobs(n_jobs), len(items)) if items[1:] else 1
    if threads == 1:
        return [work(item) for item in items]
    abandoned = [*getattr(_thread, "abandoned", []), threading.Event()]
    mark = partial(setattr, _thread, "abandoned", abandoned)
    with ThreadPoolExecutor(threads, initializer=mark) as pool:
        try:
            futures = [pool.submit(work, item) for item in items]
            return [_result(future) for future in futures]
        finally:
            abandoned[-1].set()
            pool.shutdown(wait=False, cancel_futures=True)


def _result(future: Future[Any]) -> Any:
    """On Windows, Ctrl-C cannot interrupt a wait that has no timeout."""
    while not wait([future], timeout=0.2).done:
        pass
    return future.result()


def stop_if_abandoned() -> None:
    """Long work calls this often: Ctrl-C reaches only the main thread."""
    if any(event.is_set() for event in getattr(_thread, "abandoned", [])):
        raise AbandonedError
