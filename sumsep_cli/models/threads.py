"""Running pieces of one fit or prediction side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib


def in_threads(work: Callable[[Any], Any], items: Iterable[Any], n_jobs: int | None) -> list[Any]:
    """Map over `items`. The kernels release the interpreter's lock, so threads run side by side."""
    items = list(items)
    threads = min(joblib.effective_n_jobs(n_jobs), len(items)) if n_jobs and items[1:] else 1
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
