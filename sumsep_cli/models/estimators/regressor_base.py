"""What every regressor adds to `TableEstimator`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags

from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.base import TableEstimator
from sumsep_cli.models.estimators.totals import with_the_total
from sumsep_cli.models.fitted import FittedModel, Link, fitted_model
from sumsep_cli.models.inputs.far_values import tamed
from sumsep_cli.models.inputs.limits import check_choice, check_number
from sumsep_cli.models.inputs.targets import read_numbers
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import LogMean, Mean, Numbers, Quantile
from sumsep_cli.tasks.losses import NUMBER_LOSSES, NumberLoss

# The part of the docstrings that the regressors share.
LOSS_PARAMETERS = """loss : str, default="squared_error"
        "squared_error" predicts the mean, "absolute_error" the median and "quantile" any quantile.
        "poisson" (counts), "gamma" (positive amounts) and "tweedie" (amounts with zeros) predict
        the mean as the exponential of the sum, so that effects multiply.
    quantile : float, default=0.5
        The level for the loss "quantile", from 0.001 to 0.999.
    power : float, default=1.5
        The power for the loss "tweedie", from 1 (as "poisson") to 2 (as "gamma")."""


class TableRegressor(RegressorMixin, TableEstimator):
    loss: str
    quantile: float
    power: float

    link_ = property(
        lambda self: fitted_model(self).link,
        doc="""How the sum becomes a prediction: "identity", "log", or "floor" for at least 0.""",
    )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², for any target that `fit` takes."""
        predicted = fitted_model(self).predicted(self._raw(X)).values
        return float(r2_score(read_numbers(y), predicted, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss in ("poisson", "gamma", "tweedie")
        tags.regressor_tags.poor_score = self.loss == "quantile"
        return tags

    def _link(self, classes: None) -> Link:  # type: ignore[override]
        check_loss(vars(self))  # that of a model file has not been through `fit`
        return "identity" if NumberLoss.of(self).tweedie_power is None else "log"

    def _with_link(self, model: FittedModel, link: Link) -> FittedModel:
        may_choose = ("floor", "log") if self.loss == "squared_error" else ("floor",)
        if model.link == "identity" and link in may_choose:
            return replace(model, link=link, adds_up_in_units=True)
        return super()._with_link(model, link)

    def _finished(
        self, model: FittedModel, rows: TrainingRows, directions: np.ndarray | None = None
    ) -> FittedModel:
        """A target that is never negative is not predicted so, and a mean adds up to its total."""
        if model.link == "identity" and rows.y.min() >= 0:
            model = self._with_link(model, "floor")
        if NumberLoss.of(self).level is None:
            model = with_the_total(model, rows, self._threads, directions)
        return replace(model, predicts_durations=rows.are_durations)

    def _read_target(self, y: Any) -> tuple[None, np.ndarray]:
        check_loss(vars(self))
        _refuse_idle_parameters(NumberLoss.of(self))
        numbers = read_numbers(y)
        unfit, reason = NumberLoss.of(self).unfit_targets(numbers)
        if unfit.any():
            row = unfit.argmax()
            raise InputError(f"Row {row + 1} of the target y is {numbers[row]:g}, {reason}")
        return None, numbers

    def _objective(self, training: TrainingRows) -> Numbers:
        weights, loss = training.weights, NumberLoss.of(self)
        y = tamed(training.y, weights, heavy_tails=loss.tweedie_power is not None)
        if loss.tweedie_power is not None:
            return LogMean.of(y, weights, loss.tweedie_power)
        return Mean.of(y, weights) if loss.level is None else Quantile.of(y, weights, loss.level)


def _refuse_idle_parameters(given: NumberLoss) -> None:
    """They would be ignored, and the model would predict something else than was meant."""
    if given.quantile not in (NumberLoss.quantile, given.level):
        raise InputError(f"quantile={given.quantile:g} needs loss='quantile', not {given.loss!r}.")
    if given.power not in (NumberLoss.power, given.tweedie_power):
        raise InputError(f"power={given.power:g} needs loss='tweedie', not {given.loss!r}.")


def check_loss(params: Mapping[str, Any]) -> None:
    """Parameters that are absent keep their defaults."""
    params = {**vars(NumberLoss()), **params}
    check_choice("loss", params["loss"], NUMBER_LOSSES)
    check_number("quantile", params["quantile"], 0.001, 0.999)
    check_number("power", params["power"], 1, 2)
