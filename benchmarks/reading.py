"""Reading a large CSV file beside pandas, and how time and memory grow with its size."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measure import Measurement, timed
from sumsep_cli import load_dataset

ROWS, COLUMNS = 700_000, 20
SUMSEP = ("-m", "sumsep_cli")
PANDAS = ("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])")
QUICK_MODEL = ("--model", "sumsep", "--rank", "2", "--level", "2", "--lam", "0.001", "--no-cv")
# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Usage(NamedTuple):
    seconds: float  # of CPU
    megabytes: float  # at the peak


def usage(*arguments: str | Path, repeats: int = 3) -> Usage:
    """The least that a Python process with these arguments needs."""
    command = [sys.executable, "-c", METER, *map(str, arguments)]
    runs = [subprocess.run(command, check=True, capture_output=True) for _ in range(repeats)]
    seconds, peak = np.min([[float(x) for x in run.stdout.split()] for run in runs], axis=0)
    return Usage(seconds, peak / 1e6)


def write_table(folder: str, n_rows: int, n_columns: int) -> Path:
    """Of every five columns, three hold fractions (one with gaps), one counts, and one words."""
    rng = np.random.default_rng(0)
    words = pa.array(["north", "south", "east", "west", "centre"])
    kinds = (
        lambda: rng.normal(50, 20, n_rows).round(4),
        lambda: rng.integers(0, 1000, n_rows),
        lambda: rng.random(n_rows).round(6),
        lambda: words.take(rng.integers(len(words), size=n_rows)),
        lambda: pa.array(rng.lognormal(8, 1, n_rows).round(2), mask=rng.random(n_rows) < 0.05),
    )
    columns = {f"c{i}": kinds[i % len(kinds)]() for i in range(n_columns - 1)}
    columns["outcome"] = np.where(columns["c0"] > rng.normal(50, 20, n_rows), "yes", "no")
    path = Path(folder, f"{n_rows}x{n_columns}.csv")
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
    return path


def loading_seconds(path: Path) -> float:
    """In this process, as a command's start-up varies by more than a small file takes."""
    return min(timed(lambda: load_dataset(path, target="outcome"))[1] for _ in range(3))


def measure() -> list[Measurement]:
    with TemporaryDirectory() as folder:
        sizes = (ROWS, COLUMNS), (ROWS // 10, COLUMNS), (ROWS // 10, 10 * COLUMNS), (500, COLUMNS)
        large, short, wide, tiny = (write_table(folder, *size) for size in sizes)
        ours = usage(*SUMSEP, "data", "show", large, "--target", "outcome")
        peer, tenfold = usage(*PANDAS, large), 10 * loading_seconds(short)
        growth = {"rows": loading_seconds(large), "columns": loading_seconds(wide)}
        model = Path(folder, "model.json")
        usage(*SUMSEP, "fit", tiny, "--target", "outcome", "-o", model, *QUICK_MODEL, repeats=1)
        # The smaller file comes first, and twice, so that compiling is not measured.
        few, many = (usage(*SUMSEP, "predict", model, path, repeats=2) for path in (short, large))
    peer_name = "pandas.read_csv"
    work = f"`sumsep data show`, {ROWS:,} × {COLUMNS}"
    return [
        Measurement(f"{work}: CPU time", ours.seconds, peer.seconds, "s", peer_name, 1 / 2.5),
        Measurement(f"{work}: memory", ours.megabytes, peer.megabytes, "MB", peer_name, 1 / 2),
        *(
            Measurement(
                f"Reading ten times the {grown} of {ROWS // 10:,} × {COLUMNS}",
                seconds, tenfold, "s", "ten times the CPU time", 0.8, "without start-up",
            )
            for grown, seconds in growth.items()
        ),
        Measurement(
            f"`sumsep predict`, {ROWS:,} rows: memory",
            many.megabytes, few.megabytes, "MB", "a tenth of the rows", 0.9,
        ),
    ]  # fmt: skip
