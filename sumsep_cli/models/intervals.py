"""Prediction intervals at any coverage, from what a model keeps of its held-out residuals.

A residual is divided by the size that is usual at its prediction, and by a factor from a small
model of the columns. The quantiles of the result are kept for a few ranges of the prediction.
A forecast's interval also allows for the level to drift.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logit, stdtrit

from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import interpolation_weights
from sumsep_cli.models.stored_arrays import stored_array
from sumsep_cli.tables.columns.column import Column

LOG_ODDS = np.linspace(-9, 9, 73)  # of the levels whose quantiles are kept
PERIODS = 3  # that the forward folds score


class Drift(NamedTuple):
    """How far the level of a whole stretch of forecasts was off, which few periods have shown."""

    size: float  # half a period ahead; a share of the prediction, if the model multiplies
    column: int | None  # that holds the time
    end: float  # the last time of training
    period: float

    def margins(self, matrix: Any, coverage: float) -> np.ndarray | float:
        margin = self.size * stdtrit(PERIODS, 0.5 + coverage / 2)
        if self.column is None:
            return margin
        ahead = (matrix[:, self.column] - self.end) / self.period
        return margin * (0.5 + np.nan_to_num(ahead, nan=0.5).clip(0))


@dataclass(frozen=True, eq=False)
class Intervals:
    centres: np.ndarray  # [range] the middle prediction of each, rising
    sizes: np.ndarray  # [range] the mean size of a residual
    quantiles: np.ndarray  # [range, level]
    spread: Expansion | None  # the logarithm of the factor
    drift: Drift | None = None

    @property
    def used_columns(self) -> set[int]:
        times = {self.drift.column} if self.drift and self.drift.column is not None else set()
        return times | (self.spread.used_columns if self.spread else set())

    def usual_sizes(self, predicted: np.ndarray, multiplies: bool) -> np.ndarray:
        """If the model `multiplies`, they grow with a prediction beyond the last range."""
        growth = np.maximum(predicted / self.centres[-1], 1) if multiplies else 1
        return np.interp(predicted, self.centres, self.sizes) * growth

    def around(
        self, predicted: np.ndarray, matrix: Any, coverage: float, multiplies: bool
    ) -> np.ndarray:
        """[row, 2]"""
        sizes = self.usual_sizes(predicted, multiplies)
        if self.spread is not None:
            sizes = sizes * np.exp(self.spread.values(matrix)[:, 0])
        levels = logit(0.5 + coverage * np.array([-0.5, 0, 0.5]))
        ends = interpolation_weights(levels, LOG_ODDS) @ self.quantiles.T
        low, middle, high = (
            predicted + sizes * np.interp(predicted, self.centres, e) for e in ends
        )
        if self.drift is not None:
            margins = self.drift.margins(matrix, coverage) * (predicted if multiplies else 1)
            low = middle - np.hypot(middle - low, margins)
            high = middle + np.hypot(high - middle, margins)
        return np.column_stack([low, high])

    def to_state(self) -> dict[str, Any]:
        state = vars(self) | {"drift": self.drift and self.drift._asdict()}
        if self.spread is None:
            return state
        columns = self.spread.spaces.locator.column.tolist()
        return state | {"spread": self.spread.to_state(), "columns": columns}

    @classmethod
    def from_state(cls, state: dict[str, Any], columns: list[Column]) -> Self:
        """Raises ValueError unless the parts fit together."""
        read, count, spread = partial(stored_array, state), len(state["centres"]), None
        if state["spread"] is not None:
            own = [c if i in state["columns"] else c.unused() for i, c in enumerate(columns)]
            spread = Expansion.from_state(state["spread"], own, 1)
        quantiles = read("quantiles", count or 1, len(LOG_ODDS))
        drift = state["drift"] and Drift(**state["drift"])
        if drift and not (drift.period > 0 and drift.column in (None, *range(len(columns)))):
            raise ValueError("its 'drift' does not fit the columns")
        return cls(read("centres", count), read("sizes", count), quantiles, spread, drift)
