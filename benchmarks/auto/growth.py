"""How `auto`'s time and memory grow with ten times the rows, columns or classes."""

from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks.auto.large_tables import many_classes
from benchmarks.measure import Measurement, peak_bytes, timed
from benchmarks.peers import loaded_auto

ALLOWED = 12
# Rows, columns and classes, before and after.
STEPS = {
    "rows": ((20_000, 20, 2), (200_000, 20, 2)),
    "columns": ((10_000, 20, 2), (10_000, 200, 2)),
    "classes": ((10_000, 20, 10), (10_000, 20, 100)),
}


def cost(size: tuple[int, int, int]) -> tuple[float, float]:
    """CPU seconds, and megabytes beyond the input."""
    fit = partial(loaded_auto().fit, *many_classes(*size))
    return timed(fit)[1], peak_bytes(fit) / 1e6


def measure() -> list[Measurement]:
    lines = []
    for grown, sizes in STEPS.items():
        with threadpool_limits(1):
            costs = zip(*map(cost, sizes), strict=True)
        small, large = ("{:,} × {} with {} classes".format(*size) for size in sizes)
        for (before, after), kind, unit in zip(costs, ("Time", "Memory"), ("s", "MB"), strict=True):
            work, peer = f"{kind} at ten times the {grown}: {large}", f"{ALLOWED} times {small}"
            note = f"{after / before:.1f} times as much"
            lines.append(Measurement(work, after, ALLOWED * before, unit, peer, 1, note))
    return lines
