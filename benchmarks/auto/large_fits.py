"""Many rows and many classes against one LightGBM model, and two threads against one."""

from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor

from benchmarks.auto.contest import loss_of, scored
from benchmarks.auto.large_tables import PROBLEMS, friedman, many_classes, rotated_clusters
from benchmarks.measure import Measurement, mean_time
from benchmarks.peers import loaded_auto
from benchmarks.real_tables import Rows
from sumsep_cli.evaluation.fit_and_score import Part
from sumsep_cli.tasks.task import Task

ROWS, TEST_ROWS = 200_000, 50_000
TREES, TREES_NAME = {"n_estimators": 500, "num_leaves": 63}, "LightGBM, 500 trees of 63 leaves"
ERROR_MARGIN = 0.2  # points


def _split(X: Any, task: Task, rows: int) -> list[Part]:
    return [Part(X, task).take(part) for part in np.split(np.arange(len(task)), [rows])]


def against_lightgbm(
    work: str, table: Rows, rows: int, peer_name: str, target: float, **peer: Any
) -> Measurement:
    """Both train on the first `rows` rows, and are tested on the rest."""
    X, y = table
    parts = _split(X, Task(y, tuple(range(y.max() + 1))), rows)
    makers = loaded_auto, partial(LGBMClassifier, n_jobs=1, verbose=-1, **peer)
    runs = [scored(make, *parts) for make in makers]
    seconds = [run.seconds - run.fit.predicting_seconds for run in runs]
    ours, theirs = (run.measures["error"] for run in runs)
    note = f"error {ours:.2f}% against {theirs:.2f}%"
    return Measurement(work, *seconds, "s", peer_name, target, note, ours <= theirs + ERROR_MARGIN)


def two_threads() -> Measurement:
    X, y = rotated_clusters(ROWS, 0)
    times: dict[int, list[float]] = {1: [], 2: []}
    for threads in (2, 1, 1, 2, 2, 1):
        times[threads].append(mean_time(partial(loaded_auto(n_jobs=threads).fit, X, y), 1))
    work = f"Two threads on {ROWS:,} rows of rotated clusters"
    note = "by the clock; medians of three alternated fits"
    return Measurement(work, np.median(times[2]), np.median(times[1]), "s", "one thread", 1.7, note)


def regression() -> Measurement:
    X, y = friedman(ROWS + TEST_ROWS, 10)
    train, test = _split(X, Task(y), ROWS)
    makers = partial(loaded_auto, False), partial(LGBMRegressor, n_jobs=1, verbose=-1, **TREES)
    runs = [scored(make, train, test) for make in makers]
    seconds = [run.seconds - run.fit.predicting_seconds for run in runs]
    ours, theirs = (loss_of(test, run) for run in runs)
    work, note = (
        f"Friedman's first function, {ROWS:,} rows",
        f"RMSE {ours:.4f} against {theirs:.4f}",
    )
    return Measurement(work, *seconds, "s", TREES_NAME, 1, note, ours < theirs)


def measure() -> list[Measurement]:
    lines = [
        against_lightgbm(
            f"{name}, {ROWS:,} rows", make(ROWS + TEST_ROWS, 0), ROWS, TREES_NAME, 2, **TREES
        )
        for name, make in PROBLEMS.items()
    ]
    classes = many_classes(15_000, 20, 100)
    lines.append(against_lightgbm("100 classes, 10,000 × 20", classes, 10_000, "LightGBM", 1))
    return [*lines, regression(), two_threads()]
