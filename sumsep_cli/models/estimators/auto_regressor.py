"""`SumSepRegressorCV`: the self-tuning model for numbers."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.errors import InputError, TargetWarning
from sumsep_cli.models.estimators.auto import ATTRIBUTES, PARAMETERS, SelfTuning
from sumsep_cli.models.estimators.regressor_base import LOSS_PARAMETERS, TableRegressor
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import METRICS, measure
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task

_LOSSES = ("loss", "baseline_loss")
_FEWEST_ROWS_FOR_WILD = 20
_LIGHT_TAIL_SPANS, _HEAVY_TAIL_SPANS = 3, 30  # how far beyond the others a wild value lies


class SumSepRegressorCV(TableRegressor, SelfTuning):
    __doc__ = f"""A sum of separable functions that predicts a number, and needs no tuning.

    It searches and averages as `SumSepClassifierCV` does. Beyond the training range of a column,
    the prediction stays what it is at the end of that range. A target value that lies far from all
    others is left out, with a warning.

    Parameters
    ----------
    {LOSS_PARAMETERS}
    {PARAMETERS}

    Attributes
    ----------
    {ATTRIBUTES}
    cv_scores_ : dict
        Of the held-out rows, with their weights: `rows`, `rmse`, `mae`, `r2`, the fitted `loss`,
        and a constant's `baseline_loss`. They are a little optimistic, as those rows also chose
        the average.
    """

    def __init__(
        self,
        loss: str = "squared_error",
        *,
        quantile: float = 0.5,
        power: float = 1.5,
        rank: int | None = None,
        level: int | None = None,
        monotonic_cst: Any = None,
        interaction_cst: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        time_limit: float | None = None,
        verbose: bool = False,
        use: Any = None,
    ) -> None:
        self.loss = loss
        self.quantile = quantile
        self.power = power
        self.rank = rank
        self.level = level
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.time_limit = time_limit
        self.verbose = verbose
        self.use = use

    def _read_training(self, X: Any, y: Any, sample_weight: Any) -> TrainingRows:
        rows = super()._read_training(X, y, sample_weight)
        if rows.y.min() == rows.y.max():
            found = "has only one sample" if len(rows.y) == 1 else f"is {rows.y[0]:g} in every row"
            raise InputError(f"The target y {found}, so there is nothing to learn.")
        if (
            self._link(None) == "log"
        ):  # a high rate is no surprise after a short exposure, its weight
            wild = _wild_values(rows.y * rows.weights, _HEAVY_TAIL_SPANS)
        else:
            wild = _wild_values(rows.y, _LIGHT_TAIL_SPANS)
        if not wild.any() or np.ptp(rows.y[~wild]) == 0:
            return rows
        listed = ", ".join(f"{value:g}" for value in rows.y[wild][:3])
        warnings.warn(
            f"{wild.sum()} of the rows had a target far from all others ({listed}), and took no "
            "part in the fit. Correct the value if it is a mistake, or cap it if it should count.",
            TargetWarning,
            stacklevel=3,
        )
        weights = np.zeros(len(rows.kept))
        weights[rows.kept] = rows.weights * ~wild
        with warnings.catch_warnings(action="ignore"):  # the columns have had their notes
            return super()._read_training(X, y, weights)

    def _scores(self, task: Task, raw: np.ndarray) -> dict[str, Any]:
        predicted = np.exp(raw[:, 0]) if self._link(None) == "log" else raw[:, 0]
        task = replace(task, loss=NumberLoss.of(self))
        measures = measure(task, Predictions(predicted))
        measures |= {name: METRICS[name](task, Predictions(predicted)) for name in _LOSSES}
        return {"cv_scores_": {"rows": len(task), **measures}}


def _wild_values(y: np.ndarray, least_spans: float) -> np.ndarray:
    """Those that lie several times the span of the rest beyond it; farther, if tails are heavy."""
    ordered, extremes = np.sort(y), 1 + len(y) // 1000
    if len(y) < _FEWEST_ROWS_FOR_WILD or not (span := ordered[-1 - extremes] - ordered[extremes]):
        return np.zeros(len(y), bool)
    quartiles = ordered[3 * len(y) // 4] - ordered[len(y) // 4]
    spans = np.clip(span / (2 * quartiles) if quartiles else np.inf, least_spans, _HEAVY_TAIL_SPANS)
    return (y < ordered[extremes] - spans * span) | (y > ordered[-1 - extremes] + spans * span)
