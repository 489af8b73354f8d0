"""The one place to which solvers report, and from which they learn that their time is over."""

import math
import threading
import time
from collections.abc import Callable

from sumsep_cli.models.threads import stop_if_abandoned


class Monitor:
    """Work is counted in fits of one fold. `show` is called with the percentage done, and 100."""

    def __init__(
        self, seconds: float | None = None, show: Callable[[int, int], None] | None = None
    ) -> None:
        self.start = time.monotonic()
        self.end = self.start + (math.inf if seconds is None else seconds)
        self.show, self.done, self.expected = show, 0.0, 1.0
        self._lock = threading.Lock()

    def expect(self, fits: int, to_the_limit: bool) -> None:
        """Work that goes on `to_the_limit`, if there is one, is shown by the clock."""
        self.expected = math.inf if to_the_limit and self.end < math.inf else fits

    def has_time_to_spend(self) -> bool:
        return self.end < math.inf and self.report()

    def report(self, fits: float = 0.0) -> bool:
        """Count this much work as done, and return whether there is time for more."""
        stop_if_abandoned()
        if self.show:
            with self._lock:
                self.done += fits
                by_clock = (time.monotonic() - self.start) / (self.end - self.start)
                self.show(min(int(100 * max(self.done / self.expected, by_clock)), 100), 100)
        return time.monotonic() <= self.end
