"""The losses for a number: their names, what they estimate, and which targets they take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_TITLES = {
    "squared_error": "RMSE",
    "absolute_error": "MAE",
    "quantile": "pinball loss",
    "poisson": "Poisson deviance",
    "gamma": "gamma deviance",
    "tweedie": "Tweedie deviance",
}
NUMBER_LOSSES = tuple(_TITLES)
_SMALLEST_MEAN = 1e-150  # a deviance needs a mean above 0, even for counts that are all 0


@dataclass(frozen=True)
class NumberLoss:
    """By the names of a regressor's parameters."""

    loss: str = "squared_error"
    quantile: float = 0.5
    power: float = 1.5

    @classmethod
    def of(cls, regressor: Any) -> Self:
        """Another library's regressor counts as minimising the squared error."""
        ours = [getattr(regressor, name, None) for name in ("loss", "quantile", "power")]
        return cls() if None in ours or ours[0] not in NUMBER_LOSSES else cls(*ours)  # type: ignore[arg-type]

    @property
    def title(self) -> str:
        return _TITLES[self.loss]

    @property
    def level(self) -> float | None:
        """The quantile that it estimates, or None if that is the mean."""
        return {"absolute_error": 0.5, "quantile": self.quantile}.get(self.loss)

    @property
    def tweedie_power(self) -> float | None:
        """Of the losses that model the logarithm of the mean."""
        return {"poisson": 1, "gamma": 2, "tweedie": self.power}.get(self.loss)

    def mean(self, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None) -> float:
        from sklearn import metrics

        if self.level is not None:
            pinball = metrics.mean_pinball_loss(
                y, predicted, sample_weight=weights, alpha=self.level
            )
            return float(pinball * (2 if self.loss == "absolute_error" else 1))
        power = self.tweedie_power or 0
        predicted = np.maximum(predicted, _SMALLEST_MEAN) if power else predicted
        return float(
            metrics.mean_tweedie_deviance(y, predicted, sample_weight=weights, power=power)
        )

    def unfit_targets(self, y: np.ndarray) -> tuple[np.ndarray, str]:
        """Which numbers it cannot take, and what to say of one, after "... is 0, "."""
        if self.loss == "gamma":
            return (
                y <= 0,
                "and the gamma loss needs numbers above 0. Correct it, or choose tweedie.",
            )
        if self.tweedie_power == 2:
            return y <= 0, "and the power 2 needs numbers above 0. Correct it, or lower the power."
        reason = f"and the {self.loss} loss takes none below 0. Correct it, or choose another loss."
        return (y < 0) & (self.tweedie_power is not None), reason


def best_constant(y: np.ndarray, weights: np.ndarray | None, level: float | None) -> float:
    """The weighted quantile of this level or, for None, the weighted mean."""
    if level is None:
        return float(np.average(y, weights=weights))
    order = np.argsort(y)
    reached = np.arange(1, len(y) + 1) if weights is None else weights[order].cumsum()
    return float(y[order[np.searchsorted(reached, level * reached[-1])]])
