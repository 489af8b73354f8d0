"""What every regressor adds to `TableEstimator`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.base import TableEstimator
from sumsep_cli.models.fitted import Link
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss in ("poisson", "gamma", "tweedie")
        tags.regressor_tags.poor_score = self.loss == "quantile"
        return tags

    def _link(self, classes: None) -> Link:  # type: ignore[override]
        check_loss(vars(self))  # that of a model file has not been through `fit`
        return "identity" if NumberLoss.of(self).tweedie_power is None else "log"

    def _read_target(self, y: Any) -> tuple[None, np.ndarray]:
        check_loss(vars(self))
        numbers = read_numbers(y)
        unfit, reason = NumberLoss.of(self).unfit_targets(numbers)
        if unfit.any():
            row = unfit.argmax()
            raise InputError(f"Row {row + 1} of the target y is {numbers[row]:g}, {reason}")
        return None, numbers

    def _objective(self, training: TrainingRows) -> Numbers:
        y, weights, loss = training.y, training.weights, NumberLoss.of(self)
        if loss.tweedie_power is not None:
            return LogMean.of(y, weights, loss.tweedie_power)
        return Mean.of(y, weights) if loss.level is None else Quantile.of(y, weights, loss.level)


def check_loss(params: Mapping[str, Any]) -> None:
    """Parameters that are absent keep their defaults."""
    params = {**vars(NumberLoss()), **params}
    check_choice("loss", params["loss"], NUMBER_LOSSES)
    check_number("quantile", params["quantile"], 0.001, 0.999)
    check_number("power", params["power"], 1, 2)
