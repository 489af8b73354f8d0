"""`SumSepRegressorCV`: the self-tuning model for numbers."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.errors import TargetWarning
from sumsep_cli.models.auto.tuning import Tuned
from sumsep_cli.models.estimators.auto import ATTRIBUTES, PARAMETERS, SelfTuning
from sumsep_cli.models.estimators.regressor_base import LOSS_PARAMETERS, TableRegressor
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.far_values import far_note, far_values, tamed
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import LogMean, Objective
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import METRICS, measure
from sumsep_cli.tasks.task import Task

_LOSSES = ("loss", "baseline_loss")
_SKEWED = 0.6  # a standard deviation above this share of the mean, of a target that stops at 0


class SumSepRegressorCV(TableRegressor, SelfTuning):
    __doc__ = f"""A sum of separable functions that predicts a number, and needs no tuning.

    It searches and averages as `SumSepClassifierCV` does. Beyond the training range of a column,
    the prediction stays what it is at the end of that range. A target that is never negative is
    not predicted so, and a model of the mean adds up to the total of its training rows.

    Parameters
    ----------
    {LOSS_PARAMETERS}
    {PARAMETERS}

    Attributes
    ----------
    {ATTRIBUTES}
    link_ : str
        How the sum becomes a prediction. For the squared error of a skewed target that is never
        negative, "log" is chosen over "floor" if it does better on held-out rows.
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

    def _alternative(self, training: TrainingRows) -> Objective | None:
        """Effects on a skewed amount often multiply. A user who limits interactions wants sums."""
        y, weights = tamed(training.y, training.weights, heavy_tails=True), training.weights
        if self.loss != "squared_error" or self.interaction_cst is not None or y.min() < 0:
            return None
        mean = np.average(y, weights=weights)
        spread = np.average((y / (mean or 1) - 1) ** 2, weights=weights) ** 0.5
        return LogMean.of(y, weights, 1) if mean and spread > _SKEWED else None

    def _fitted_from(self, training: TrainingRows, tuned: Tuned) -> FittedModel:
        model = super()._fitted_from(training, tuned)
        if isinstance(tuned.objective, LogMean):
            model = self._with_link(model, "log")
        if (far := far_values(training.y, training.weights, self._link(None) == "log")).any():
            rows = np.flatnonzero(training.kept)[far] + 1
            warnings.warn(far_note(f"Row {rows[0]}", training.y[far]), TargetWarning, stacklevel=4)
        return self._finished(model, training, tuned.directions)

    def _scores(self, model: FittedModel, task: Task, raw: np.ndarray) -> dict[str, Any]:
        task, predicted = replace(task, loss=NumberLoss.of(self)), model.predicted(raw)
        measures = measure(task, predicted) | {n: METRICS[n](task, predicted) for n in _LOSSES}
        return {"cv_scores_": {"rows": len(task), **measures}}
