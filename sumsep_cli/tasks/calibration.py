"""Platt scaling: from decision values to probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax


def smoothed_targets(codes: np.ndarray, n_classes: int, strength: float = 1.0) -> np.ndarray:
    """[row, class]: labels smoothed as Platt does, so that the slope is finite on separable data.

    A row of a class with n rows gives `strength / (n + 2)` of its probability to the others.
    """
    moved = strength / (np.bincount(codes)[codes, None] + 2)
    return np.where(codes[:, None] == np.arange(n_classes), 1 - moved, moved / (n_classes - 1))


@dataclass(frozen=True)
class Sigmoid:
    """The map softmax(slope · margins + offsets), for `margins[row, class]`."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def fit(cls, margins: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """The map with the least log loss against the smoothed class codes `y`."""
        n_rows, n_classes = margins.shape
        targets = smoothed_targets(y, n_classes)
        counts = np.ones((n_rows, 1)) if weights is None else weights[:, None] / weights.mean()
        spread = float(np.ptp(margins, axis=1).mean()) or 1.0
        scaled = margins / spread

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(point[0] * scaled + point[1:], axis=1)
            residuals = counts * (np.exp(logs) - targets) / n_rows
            gradient = np.append((residuals * scaled).sum(), residuals.sum(axis=0))
            return -(counts * targets * logs).sum() / n_rows, gradient

        # A positive slope keeps the order of the margins, and so the AUC.
        bounds = [(1e-6, None)] + [(None, None)] * n_classes
        start = np.append(1.0, np.zeros(n_classes))
        best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[0] / spread, best[1:])

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        return softmax(self.slope * margins + self.offsets, axis=1)
