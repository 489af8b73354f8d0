"""Many rows and many classes against one LightGBM model, and two threads against one."""

from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits

from benchmarks.auto.large_tables import PROBLEMS, many_classes, rotated_clusters
from benchmarks.measure import Measurement, mean_time, timed
from benchmarks.peers import loaded_auto
from benchmarks.real_tables import Rows

ROWS, TEST_ROWS = 200_000, 50_000
ERROR_MARGIN = 0.5  # points


def against_lightgbm(work: str, table: Rows, rows: int, peer_name: str, **peer: Any) -> Measurement:
    """Both train on the first `rows` rows, and are tested on the rest."""
    X, y = table
    models = loaded_auto(), LGBMClassifier(n_jobs=1, random_state=0, verbose=-1, **peer)
    seconds = [timed(model.fit, X[:rows], y[:rows])[1] for model in models]
    ours, theirs = (100 * (1 - model.score(X[rows:], y[rows:])) for model in models)
    note = f"error {ours:.2f}% against {theirs:.2f}%"
    return Measurement(work, *seconds, "s", peer_name, 1, note, ours <= theirs + ERROR_MARGIN)


def two_threads() -> Measurement:
    X, y = rotated_clusters(ROWS, 0)
    times: dict[int, list[float]] = {1: [], 2: []}
    for threads in (2, 1, 1, 2, 2, 1):
        times[threads].append(mean_time(partial(loaded_auto(threads).fit, X, y), 1))
    work = f"Two threads on {ROWS:,} rows of rotated clusters"
    note = "by the clock; medians of three alternated fits"
    return Measurement(work, np.median(times[2]), np.median(times[1]), "s", "one thread", 1.7, note)


def measure() -> list[Measurement]:
    trees = {"peer_name": "LightGBM, 500 trees of 63 leaves", "n_estimators": 500, "num_leaves": 63}
    with threadpool_limits(1):
        lines = [
            against_lightgbm(f"{name}, {ROWS:,} rows", make(ROWS + TEST_ROWS, 0), ROWS, **trees)
            for name, make in PROBLEMS.items()
        ]
        classes = many_classes(15_000, 20, 100)
        lines.append(against_lightgbm("100 classes, 10,000 × 20", classes, 10_000, "LightGBM"))
        return [*lines, two_threads()]
