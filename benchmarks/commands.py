"""Whole commands by the clock: two jobs against one, and what a user waits for."""

import os
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.measure import Measurement, best_time
from benchmarks.small_fits import TEN

CELLS = ("run", "--loss", "ll,hh", "--reg", "local,global")
CIRCLE = ("run", "circle", "--loss", "ll", "--reg", "local")


def sumsep(*arguments: str, cold: bool = False) -> bytes:
    """Run in an empty folder, so with an empty store; if `cold`, with no compiled kernels."""
    with TemporaryDirectory() as folder:
        environment = os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {})
        command = [sys.executable, "-m", "sumsep_cli", *arguments]
        return subprocess.check_output(command, cwd=folder, env=environment, stderr=subprocess.PIPE)


def two_jobs_and_one() -> tuple[float, float]:
    """The two take turns on thirds of the sets, so that a slow spell of the machine hits both."""
    seconds = {"2": 0.0, "1": 0.0}
    for third, order in enumerate(("21", "12", "21")):
        for jobs in order:
            seconds[jobs] += best_time(partial(sumsep, *CELLS, *TEN[third::3], "--jobs", jobs), 1)
    return seconds["2"], seconds["1"]


def measure() -> list[Measurement]:
    warm = best_time(partial(sumsep, *CIRCLE), 2)
    cold = best_time(partial(sumsep, *CIRCLE, cold=True), 1)
    two, one = two_jobs_and_one()
    waits = {
        "`sumsep --help`": (best_time(partial(sumsep, "--help")), 0.3),
        "`sumsep run circle --loss ll --reg local`": (warm, 15),
        "Compiling, on its first run": (cold - warm, 15),
        "The 40 sum-of-separable cells of Tables 2 and 3": (two, 300),
    }
    return [
        *(Measurement(work, *times, "s", "the time budget", 1) for work, times in waits.items()),
        Measurement("Two jobs on the 4,000 runs of those cells", two, one, "s", "one job", 1.8),
    ]
