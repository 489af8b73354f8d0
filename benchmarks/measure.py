"""One measurement beside its peer, and the clock."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Measurement:
    work: str
    ours: float
    peer: float
    unit: str
    peer_name: str
    target: float  # the least acceptable ratio
    note: str = ""
    fair: bool = True  # whether the condition on accuracy holds, where there is one

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def met(self) -> bool:
        return self.fair and self.ratio >= self.target


def mean_time(work: Callable[[], object], repeats: int) -> float:
    started = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - started) / repeats


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    return min(mean_time(work, 1) for _ in range(repeats))


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result, and the CPU seconds that it took."""
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def peak_bytes(work: Callable[[], object]) -> int:
    """NumPy reports its arrays to tracemalloc, and the kernels allocate next to nothing."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
