"""What a model is fitted to: a target with its loss, link and scale.

The search, the folds and the blend see a target only through an `Objective`. Model values are
arrays `[..., output, row]` on the scale of the link.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from sumsep_cli.models.kernels.losses import Loss, loss_table
from sumsep_cli.tasks.calibration import smoothed_targets
from sumsep_cli.tasks.losses import best_constant

_EXTREME_LOGIT, _EXTREME_LOG = 40.0, 12.0
_SPREAD = 2.0  # the standard deviation that a number is scaled to: about that of log odds
_STRATA = 8
_LEAST_NOISE = 1e-4  # as a share of the loss without any feature
_AVERAGING_SHIFT = 0.2
_CORNER = 0.15  # the pinball loss is rounded for errors below this share of their mean size


class Derivatives(NamedTuple):
    """Of each row's loss in its outputs. The Hessian is diag(curvature) - coupling couplingᵀ."""

    slope: np.ndarray
    curvature: np.ndarray
    coupling: np.ndarray


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    y: np.ndarray  # [row] as the solvers take it
    loss: Loss
    outputs: int = 1
    # The loss times this is a log likelihood, which the penalties and the blend are made for.
    precision: float = field(default=1.0, kw_only=True)
    noise: float = field(default=1.0, kw_only=True)  # the share of the loss that no model removes

    is_regression = False  # its precision must then be estimated
    averaging_gain = 0.0  # how much more confident than one fold's model their average can be

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, y=self.y[rows])

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """[row]: whole numbers that the folds share out evenly."""

    @property
    @abstractmethod
    def outcomes(self) -> np.ndarray:
        """[row]: whole numbers, of which a fold needs two or more to learn or show anything."""

    @abstractmethod
    def start(self, weights: np.ndarray) -> np.ndarray:
        """[output]: the best model without features."""

    @abstractmethod
    def losses(self, values: np.ndarray) -> np.ndarray:
        """[..., row]"""

    @abstractmethod
    def derivatives(self, values: np.ndarray) -> Derivatives: ...

    def bounded(self, values: np.ndarray) -> np.ndarray:
        """With no row so extreme that it would set the scale alone."""
        return values

    def scores(self, rng: np.random.Generator) -> np.ndarray:
        """[row]: the target as one number."""
        return self.y

    def given_noise(self, values: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> Self:
        """The same, with the noise that a model's held-out `values` leave in `rows`."""
        scored, weights = self.take(rows), weights[rows]
        plain = scored.start(weights)[:, None] + np.zeros_like(values)
        left, whole = scored.losses(np.stack([values, plain])) @ weights
        noise = np.clip(left / whole, _LEAST_NOISE, 1) if whole > 0 else 1
        return replace(self, precision=1 / scored.dispersion(values, weights), noise=float(noise))

    def dispersion(self, values: np.ndarray, weights: np.ndarray) -> float:
        """What the loss is divided by to be a log likelihood, as in quasi-likelihood."""
        return 1.0

    def against(
        self, values: np.ndarray, other: Any, its_values: np.ndarray, weights: np.ndarray
    ) -> float:
        """For an alternative objective: its error over that of the `other`."""
        return np.inf

    def last_shift(self, values: np.ndarray, weights: np.ndarray) -> float:
        """What to add to calibrated held-out values, if the fitted loss was an approximation."""
        return 0.0

    @property
    def units(self) -> tuple[float, float]:
        """The factor and then the offset that take a value to the user's units."""
        return 1.0, 0.0


@dataclass(frozen=True, eq=False)
class Classes(Objective):
    """`y` holds class codes. Two classes have one output, and more have one each."""

    averaging_gain = 0.12

    @classmethod
    def of(cls, codes: np.ndarray, n_classes: int) -> Self:
        return cls(codes, Loss.named("ll"), n_classes if n_classes > 2 else 1)

    @property
    def strata(self) -> np.ndarray:
        return self.y

    @property
    def outcomes(self) -> np.ndarray:
        return self.y

    def start(self, weights: np.ndarray) -> np.ndarray:
        return log_priors(self.y, weights, max(self.outputs, 2), least_share=0.01 / len(weights))

    def losses(self, values: np.ndarray) -> np.ndarray:
        if self.outputs > 1:
            return log_sum_exp(np.moveaxis(values, -2, 0)) - (values * self._targets).sum(axis=-2)
        logits = values[..., 0, :]
        return np.log1p(np.exp(-abs(logits))) + np.maximum(logits, 0) - logits * self._targets[0]

    def derivatives(self, values: np.ndarray) -> Derivatives:
        chances = softmax(values, axis=-2) if self.outputs > 1 else 0.5 + 0.5 * np.tanh(values / 2)
        return Derivatives(chances - self._targets, chances, chances)

    def bounded(self, values: np.ndarray) -> np.ndarray:
        if self.outputs == 1:
            return values.clip(-_EXTREME_LOGIT, _EXTREME_LOGIT)
        values = np.maximum(values - values.max(axis=-2, keepdims=True), -2 * _EXTREME_LOGIT)
        return values - values.mean(axis=-2, keepdims=True)

    def scores(self, rng: np.random.Generator) -> np.ndarray:
        return rng.standard_normal(max(self.outputs, 2))[self.y]

    @cached_property
    def _targets(self) -> np.ndarray:
        """[output, row], smoothed so that separable classes get finite gains."""
        smoothed = smoothed_targets(self.y, max(self.outputs, 2), 0.5)
        return np.ascontiguousarray(smoothed.T[-self.outputs :], np.float32)


@dataclass(frozen=True, eq=False)
class Numbers(Objective):
    """`y` is the target less `centre`, over `scale`, so that its unit and offset do not matter."""

    centre: float = 0.0
    scale: float = 1.0
    noise: float = field(default=0.25, kw_only=True)
    precision: float = field(default=2.0, kw_only=True)

    is_regression = True

    @property
    def strata(self) -> np.ndarray:
        return np.searchsorted(np.quantile(self.y, np.arange(1, _STRATA) / _STRATA), self.y)

    @property
    def outcomes(self) -> np.ndarray:
        return np.zeros(len(self.y), int)

    def losses(self, values: np.ndarray) -> np.ndarray:
        return self._table(values)[0][..., 0, :]

    def derivatives(self, values: np.ndarray) -> Derivatives:
        _, slope, _, curvature = self._table(values)
        return Derivatives(slope, curvature, np.zeros_like(slope))

    def dispersion(self, values: np.ndarray, weights: np.ndarray) -> float:
        # The variance of the summed slope, which is right for exposures and sampling weights alike.
        slope, curvature, _ = self.derivatives(values)
        return max(((slope[0] * weights) ** 2).sum() / (curvature[0] @ weights), _LEAST_NOISE)

    def means(self, values: np.ndarray) -> np.ndarray:
        """[row], in the user's units."""
        return values[0] * self.scale + self.centre

    @property
    def units(self) -> tuple[float, float]:
        return self.scale, self.centre

    def _table(self, values: np.ndarray) -> np.ndarray:
        y = np.broadcast_to(self.y, values.shape).flatten()
        return loss_table(y, values.astype(float).ravel(), self.loss).reshape(4, *values.shape)

    @classmethod
    def _standardised(cls, y: np.ndarray, weights: np.ndarray, loss: Loss) -> Self:
        centre, size = np.average(y, weights=weights), np.ptp(y) or 1
        scale = size * np.sqrt(np.average(((y - centre) / size) ** 2, weights=weights)) / _SPREAD
        scale = scale or 1
        return cls(_single((y - centre) / scale), loss, centre=centre, scale=scale)


class Mean(Numbers):
    """Squared error."""

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray) -> Self:
        return cls._standardised(y, weights, Loss.named("squared"))

    def start(self, weights: np.ndarray) -> np.ndarray:
        return np.array([np.average(self.y, weights=weights)])


class Quantile(Numbers):
    """The pinball loss. That of the median is half the absolute error."""

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray, quantile: float) -> Self:
        return cls._standardised(y, weights, Loss.named("pinball", _CORNER, quantile))

    def start(self, weights: np.ndarray) -> np.ndarray:
        return np.array([best_constant(self.y, weights, self.loss.shape)])

    def given_noise(self, values: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> Self:
        size = np.average(abs(values[0] - self.y[rows]), weights=weights[rows])
        loss = self.loss._replace(h=max(_CORNER * min(float(size), _SPREAD), 1e-3))
        found = Objective.given_noise(replace(self, loss=loss), values, weights, rows)
        return replace(found, noise=found.noise**2)  # as a share of squared errors

    def last_shift(self, values: np.ndarray, weights: np.ndarray) -> float:
        # The average errs less than the fold models whose residuals these are, most of all where
        # there is little noise. So its quantile lies a little closer to their middle.
        q = self.loss.shape
        q += _AVERAGING_SHIFT * (1 - self.noise) * q * (1 - q) * (1 - 2 * q)
        return best_constant(self.y - values[0], weights, q)


class LogMean(Numbers):
    """A Tweedie deviance, Poisson's and the gamma's among them. The values are logarithms."""

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray, power: float) -> Self:
        mean = np.average(y, weights=weights) or 1
        return cls(_single(y / mean), Loss.named("tweedie", shape=power), scale=mean)

    @property
    def outcomes(self) -> np.ndarray:
        return (self.y > 0).astype(int)

    def start(self, weights: np.ndarray) -> np.ndarray:
        return np.log([max(np.average(self.y, weights=weights), 0.01 / len(weights))])

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return values.clip(-_EXTREME_LOG, _EXTREME_LOG)

    def against(
        self, values: np.ndarray, other: Any, its_values: np.ndarray, weights: np.ndarray
    ) -> float:
        """The squared error of these held-out values, over that of the squared error's model."""
        theirs = (other.means(its_values) / self.scale).clip(0)
        ours, its = (np.stack([np.exp(values[0]), theirs]) - self.y) ** 2 @ weights
        return float(ours / its) if its else np.inf

    @property
    def units(self) -> tuple[float, float]:
        return 1.0, float(np.log(self.scale))


def log_priors(
    codes: np.ndarray, weights: np.ndarray, n_classes: int, least_share: float = 1e-12
) -> np.ndarray:
    """[output]: those of a classifier that knows only the classes' shares."""
    counts = np.bincount(codes, weights, n_classes)
    logs = np.log(np.maximum(counts / counts.sum(), least_share))
    return np.diff(logs) if n_classes == 2 else logs


def _single(y: np.ndarray) -> np.ndarray:
    """Rounded as the solvers will, which also removes the last digits that depend on the unit."""
    return y.astype(np.float32).astype(float)


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    """Over the first axis. SciPy's takes several times as long as a small sweep."""
    largest = values.max(axis=0)
    return largest + np.log(np.exp(values - largest).sum(axis=0))
