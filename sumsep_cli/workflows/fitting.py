"""One model for a whole table, and an estimate of its error on new rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.bench.methods.method import Method
from sumsep_cli.bench.methods.selection import select
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.running.protocols import Protocol, Splits
from sumsep_cli.bench.running.workers import in_parallel
from sumsep_cli.datasets.dataset import Dataset, Table

DEFAULT_FOLDS = 5


def folds_of(dataset: Dataset, folds: int | None, seed: int) -> Splits:
    """One round of cross-validation on every row as read. A generator is drawn from once."""
    table = dataset.rows(seed=seed)
    folds = min(DEFAULT_FOLDS, len(table.y)) if folds is None else folds
    protocol = Protocol(repeats=1, folds=folds, seed=seed, missing="keep", raw=True)
    return Splits(replace(dataset, table=table, generator=None), protocol)


def fit_table(table: Table, method: Method, seed: int, jobs: int) -> tuple[Any, dict[str, Any]]:
    """The estimator fitted to all rows and their own labels, with the parameters it selected."""
    has_grid = method.grid(*table.X.shape)
    chosen = (
        select(method.for_classes(table.classes), table.X, table.y, seed).params if has_grid else {}
    )
    estimator = method.estimator(chosen, seed)
    if "n_jobs" in estimator.get_params() and "n_jobs" not in method.params:
        estimator.set_params(n_jobs=jobs)
    estimator.fit(table.X, table.labels)
    return estimator, getattr(estimator, "best_params_", {}) | chosen


def cross_validate(
    splits: Splits, method: Method, jobs: int, progress: Callable[[int, int], object]
) -> list[Outcome]:
    """Every fold selects its parameters afresh, so the estimate is not flattered by tuning."""
    outcomes: dict[int, Outcome] = {}
    progress(0, len(splits))
    for fold, outcome in in_parallel([job.run for job in jobs_for(splits, method)], jobs):
        outcomes[fold] = outcome
        progress(len(outcomes), len(splits))
    return [outcomes[fold] for fold in sorted(outcomes)]


def pooled_error(splits: Splits, errors: list[float]) -> float:
    """The percentage of all rows that were misclassified."""
    sizes = [len(splits.rows(fold)[2]) for fold in range(len(splits))]
    return float(np.average(errors, weights=sizes))
