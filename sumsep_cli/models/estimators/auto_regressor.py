"""`SumSepRegressorCV`: the self-tuning model for numbers."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from sumsep_cli.errors import TargetWarning
from sumsep_cli.models.auto.candidates import HeldOut
from sumsep_cli.models.auto.interval_fit import fit_intervals
from sumsep_cli.models.estimators.auto import ATTRIBUTES, PARAMETERS, SelfTuning
from sumsep_cli.models.estimators.regressor_base import LOSS_PARAMETERS, TableRegressor
from sumsep_cli.models.fitted import FittedModel, fitted_model
from sumsep_cli.models.inputs.far_values import far_note, far_values, tamed
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import LogMean, Objective
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import METRICS, measure
from sumsep_cli.tasks.task import Task

_LOSSES = ("loss", "baseline_loss")
_SKEWED = 0.6  # a standard deviation above this share of the mean, of a target that stops at 0


class SumSepRegressorCV(TableRegressor, SelfTuning):
    __doc__ = f"""A sum of separable functions that predicts a number, and needs no tuning.

    It searches and averages as `SumSepClassifierCV` does. Beyond the training range of a column,
    the prediction stays what it is at the end of that range; only the trend of `times` goes on.
    A target that is never negative is not predicted so, and a model of the mean adds up to the
    total of its training rows.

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
        effort: str = "normal",
        local_terms: bool = False,
        text: Any = None,
        cv: Any = None,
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
        self.effort = effort
        self.local_terms = local_terms
        self.text = text
        self.cv = cv

    def predict_interval(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """For each row, two ends between which its target lies with this probability.

        They come from the residuals of held-out rows, and are wider where those are larger. The
        coverage holds on average over rows like those of training.

        Parameters
        ----------
        X : array or data frame
            Rows as `predict` takes them.
        coverage : float, default 0.9
            From 0.001 to 0.9997. As many targets lie below the interval as above it.

        Returns
        -------
        ndarray of shape (rows, 2)
        """
        model = fitted_model(self)
        return model.as_target(model.interval(self._read(X), coverage, self._threads))

    def _alternative(self, training: TrainingRows, is_forecast: bool) -> Objective | None:
        """Effects on a skewed or growing amount often multiply. Limited interactions must add."""
        y, weights = tamed(training.y, training.weights, heavy_tails=True), training.weights
        if self.loss != "squared_error" or self.interaction_cst is not None or y.min() < 0:
            return None
        mean = np.average(y, weights=weights)
        spread = np.average((y / (mean or 1) - 1) ** 2, weights=weights) ** 0.5
        return LogMean.of(y, weights, 1) if mean and (spread > _SKEWED or is_forecast) else None

    def _with_objective(
        self, model: FittedModel, objective: Objective, held_out: HeldOut, rng: Any
    ) -> FittedModel:
        model = self._with_link(model, "log") if isinstance(objective, LogMean) else model
        # The weights of a rate are exposures, on which its spread depends.
        if self.loss in ("poisson", "tweedie") and held_out.is_weighted:
            return model
        assert isinstance(model.scorer, Expansion)
        usable = set(model.scorer.spaces.locator.column.tolist()) - {held_out.time}
        columns = [c if i in usable else c.unused() for i, c in enumerate(model.columns)]
        predicted = model.predicted(held_out.raw).values
        held_out = held_out._replace(task=replace(held_out.task, loss=NumberLoss.of(self)))
        intervals = fit_intervals(columns, held_out, predicted, model.link == "log", rng)
        return replace(model, intervals=intervals)

    def _completed(
        self, model: FittedModel, training: TrainingRows, directions: np.ndarray
    ) -> FittedModel:
        if (far := far_values(training.y, training.weights, self._link(None) == "log")).any():
            rows = np.flatnonzero(training.kept)[far] + 1
            warnings.warn(far_note(f"Row {rows[0]}", training.y[far]), TargetWarning, stacklevel=4)
        return self._finished(model, training, directions)

    def _scores(self, model: FittedModel, task: Task, raw: np.ndarray) -> dict[str, Any]:
        task, predicted = replace(task, loss=NumberLoss.of(self)), model.predicted(raw)
        measures = measure(task, predicted) | {n: METRICS[n](task, predicted) for n in _LOSSES}
        return {"cv_scores_": {"rows": len(task), **measures}}
