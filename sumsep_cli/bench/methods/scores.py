"""What a classifier says about some rows, in one form whatever methods it offers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from sumsep_cli.bench.analysis.metrics import log_loss

SLOPES = (1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Scores:
    """Predicted class codes, with probabilities or else margins (rows × classes), or neither."""

    labels: np.ndarray
    probabilities: np.ndarray | None = None
    margins: np.ndarray | None = None

    @classmethod
    def from_margins(cls, decisions: np.ndarray) -> Self:
        margins = _per_class(decisions)
        return cls(margins.argmax(axis=1), margins=margins)

    @classmethod
    def from_logits(cls, decisions: np.ndarray) -> Self:
        logits = _per_class(decisions)
        return cls(logits.argmax(axis=1), probabilities=softmax(logits, axis=1))

    @classmethod
    def of(cls, fitted: Any, X: Any, n_classes: int) -> Self:
        labels = np.asarray(fitted.predict(X)).ravel()
        if len(labels) != len(X) or not np.isin(labels, np.arange(n_classes)).all():
            raise ValueError("predict must return one of the training labels for each row")
        probabilities = margins = None
        if hasattr(fitted, "predict_proba"):
            probabilities = _finite(fitted.predict_proba(X))
        elif hasattr(fitted, "decision_function"):
            margins = _per_class(fitted.decision_function(X))
        for scores in (probabilities, margins):
            if scores is not None and scores.shape != (len(X), n_classes):
                raise ValueError(f"scores have shape {scores.shape}, not {(len(X), n_classes)}")
        return cls(labels.astype(int), probabilities, margins)

    def loss(self, y: np.ndarray) -> float:
        """The log loss; of margins, after their best rescaling; 0 without either.

        The hinge loss would favour weak regularisation, whose margins are merely larger.
        """
        if self.probabilities is not None:
            return log_loss(y, self.probabilities)
        if self.margins is None:
            return 0.0
        is_true = y[:, None] == np.arange(self.margins.shape[1])
        rival = np.where(is_true, -np.inf, self.margins).max(axis=1)
        leads = self.margins[is_true] - rival
        leads /= np.abs(leads).mean() or 1.0
        return float(np.logaddexp(0, -np.outer(SLOPES, leads)).mean(axis=1).min())


@dataclass(frozen=True)
class Sigmoid:
    """Platt's map from margins to probabilities; with several classes, a softmax."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def fit(cls, margins: np.ndarray, y: np.ndarray) -> Self:
        n_rows, n_classes = margins.shape
        # Platt's smoothed targets keep the slope finite when the rows are separated.
        smoothing = 1 / (np.bincount(y)[y, None] + 2)
        targets = np.where(
            y[:, None] == np.arange(n_classes), 1 - smoothing, smoothing / (n_classes - 1)
        )
        spread = float(np.ptp(margins, axis=1).mean()) or 1.0
        scaled = margins / spread

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(point[0] * scaled + point[1:], axis=1)
            residuals = (np.exp(logs) - targets) / n_rows
            gradient = np.append((residuals * scaled).sum(), residuals.sum(axis=0))
            return -(targets * logs).sum() / n_rows, gradient

        # A positive slope keeps the order of the margins, and so the AUC.
        bounds = [(1e-6, None)] + [(None, None)] * n_classes
        start = np.append(1.0, np.zeros(n_classes))
        best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[0] / spread, best[1:])

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        return softmax(self.slope * margins + self.offsets, axis=1)


def _finite(scores: Any) -> np.ndarray:
    values = np.asarray(scores, dtype=float)
    if not np.isfinite(values).all():
        raise FloatingPointError("the scores are not all finite")
    return values


def _per_class(decisions: Any) -> np.ndarray:
    values = _finite(decisions)
    return np.column_stack([np.zeros(len(values)), values]) if values.ndim == 1 else values
