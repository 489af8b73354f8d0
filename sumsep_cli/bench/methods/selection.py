"""Choosing a method's parameters on a 2:1 split of the training part."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.metrics import error
from sumsep_cli.bench.methods.family import Grid, Params, candidates_of
from sumsep_cli.bench.methods.method import Method
from sumsep_cli.models.calibration import Sigmoid


@dataclass(frozen=True)
class Choice:
    params: Params
    edges: tuple[str, ...] = ()
    sigmoid: Sigmoid | None = None


def select(method: Method, X: Any, y: np.ndarray, seed: int) -> Choice:
    """The candidate with the lowest holdout error; ties go to the lower loss, then the first."""
    grid = method.grid(*X.shape)
    candidates = candidates_of(grid)
    estimator = method.estimator(candidates[0], seed, prepared=isinstance(X, np.ndarray))
    needs_sigmoid = hasattr(estimator, "decision_function") and not hasattr(
        estimator, "predict_proba"
    )
    if len(candidates) == 1 and not needs_sigmoid:
        return Choice(candidates[0])

    fit_rows, holdout_rows = holdout_split(y, seed, method.family.tuning_rows)
    X_fit, X_holdout = method.inputs(_take(X, fit_rows), _take(X, holdout_rows))
    truth = y[holdout_rows]
    scored = method.family.holdout(estimator, candidates, X_fit, y[fit_rows], X_holdout)
    best, scores = min(
        zip(candidates, scored, strict=True),
        key=lambda trial: (error(truth, trial[1].labels), trial[1].loss(truth)),
    )
    sigmoid = None if scores.margins is None else Sigmoid.fit(scores.margins, truth)
    return Choice(best, edges(best, grid), sigmoid)


def holdout_split(
    y: np.ndarray, seed: int, max_rows: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Two thirds and one third of each class. A class with one row goes to the larger part."""
    order = np.random.default_rng(seed).permutation(len(y))
    share = min(1, (max_rows or len(y)) / len(y))
    fit_rows, holdout_rows = [], []
    for code in np.unique(y):
        rows = order[y[order] == code]
        rows = rows[: max(3, round(share * len(rows)))]
        held = round(len(rows) / 3)
        holdout_rows.append(rows[:held])
        fit_rows.append(rows[held:])
    return np.sort(np.concatenate(fit_rows)), np.sort(np.concatenate(holdout_rows))


def edges(chosen: Params, grid: Grid) -> tuple[str, ...]:
    """Choices at an end of a numeric axis. With fewer than three values, all would be."""
    return tuple(
        f"{name}:{side}"
        for name, values in grid.items()
        if len(values) > 2 and all(isinstance(value, int | float) for value in values)
        for side, end in (("low", min(values)), ("high", max(values)))
        if chosen[name] == end
    )


def _take(X: Any, rows: np.ndarray) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
