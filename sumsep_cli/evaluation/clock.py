"""Timing a run without the one-off cost of loading or compiling kernels.

A warm-up cannot do this: which kernels a run needs depends on its data, and every worker process
loads them for itself.
"""

import sys
import time
from functools import cache
from typing import Any


def run_time() -> float:
    """`time.process_time`, but it stands still while numba loads or compiles a function."""
    return time.process_time() - compiler_time()


def compiler_time() -> float:
    """CPU seconds that numba has spent on loading and compiling since this was first called."""
    return _stopwatch().seconds if "numba" in sys.modules else 0.0


@cache
def _stopwatch() -> Any:
    from numba.core import event

    class Stopwatch(event.Listener):
        seconds, started, depth = 0.0, 0.0, 0  # the lock is re-entrant

        def on_start(self, _: event.Event) -> None:
            if not self.depth:
                self.started = time.process_time()
            self.depth += 1

        def on_end(self, _: event.Event) -> None:
            if self.depth == 1:
                self.seconds += time.process_time() - self.started
            self.depth = max(0, self.depth - 1)

    stopwatch = Stopwatch()
    # numba holds this lock to load from its cache too, whereas "numba:compile" is only for misses.
    event.register("numba:compiler_lock", stopwatch)
    return stopwatch
