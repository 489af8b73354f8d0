"""Shapley values of 10,000 rows: `auto` against the LightGBM bag's `pred_contrib`."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import Measurement, best_time
from benchmarks.peers import LightGBMBag
from benchmarks.real_tables import load_table
from sumsep_cli import SumSepClassifierCV

TABLES = ("churn", "vehicle")
ROWS = 10_000
TARGET = 10
LARGEST_GAP = 1e-9  # between a row's sum and its decision value


def measure_table(name: str, n_rows: int = ROWS) -> Measurement:
    """Both are fitted to the whole table, and explain the same rows, drawn with replacement."""
    X, y = load_table(name)
    X = X.set_axis([f"x{i}" for i in range(X.shape[1])], axis=1)  # the names that the bag knows
    rows, classes = X.sample(n_rows, replace=True, random_state=0), len(np.unique(y))
    model, bag = SumSepClassifierCV(random_state=0).fit(X, y), LightGBMBag().fit(X, y)

    # LightGBM cannot explain one class alone, so we too explain every class.
    explain = model.explain_classes if classes > 2 else model.explain
    scores = model.decision_function(rows).reshape(n_rows, -1)
    sums = explain(rows).to_numpy().reshape(*scores.shape, -1).sum(axis=2)
    gap = float(abs(sums - scores).max())
    ours = best_time(lambda: explain(rows))
    peer = best_time(lambda: [fold.predict(rows, pred_contrib=True) for fold in bag.models], 1)

    work = f"Shapley values of {n_rows:,} rows of {name} ({classes} classes), one thread"
    trees = sum(fold.booster_.num_trees() for fold in bag.models)
    note = (
        f"{len(model.expansion_.mixing):,} terms against {trees:,} trees; "
        f"rows add up to within {gap:.0e}"
    )
    return Measurement(work, ours, peer, "s", "LightGBM bag", TARGET, note, gap < LARGEST_GAP)


def measure() -> list[Measurement]:
    with threadpool_limits(1):
        return [measure_table(name) for name in TABLES]
