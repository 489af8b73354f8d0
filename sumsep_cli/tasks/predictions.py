"""What a model says about some rows, in one form whatever methods it offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Predictions:
    """Numbers or class codes. Classes may have probabilities or else margins, by [row, class]."""

    values: np.ndarray
    probabilities: np.ndarray | None = None
    margins: np.ndarray | None = None

    @classmethod
    def from_margins(cls, decisions: np.ndarray) -> Self:
        margins = _per_class(decisions)
        return cls(margins.argmax(axis=1), margins=margins)

    @classmethod
    def from_logits(cls, decisions: np.ndarray) -> Self:
        from scipy.special import softmax  # slow to import

        logits = _per_class(decisions)
        return cls(logits.argmax(axis=1), probabilities=softmax(logits, axis=1))

    @classmethod
    def of(cls, fitted: Any, X: Any, n_classes: int) -> Self:
        """From any estimator that was fitted to class codes or, with no classes, to numbers."""
        values, n_rows = np.asarray(fitted.predict(X)).ravel(), X.shape[0]
        if not n_classes:
            if len(values) != n_rows:
                raise ValueError("predict must return one number for each row")
            return cls(_finite(values))
        if len(values) != n_rows or not np.isin(values, np.arange(n_classes)).all():
            raise ValueError("predict must return one of the training labels for each row")
        probabilities = margins = None
        if hasattr(fitted, "predict_proba"):
            probabilities = _finite(fitted.predict_proba(X))
        elif hasattr(fitted, "decision_function"):
            margins = _per_class(fitted.decision_function(X))
        for scores in (probabilities, margins):
            if scores is not None and scores.shape != (n_rows, n_classes):
                raise ValueError(f"scores have shape {scores.shape}, not {(n_rows, n_classes)}")
        return cls(values.astype(int), probabilities, margins)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The rows of several folds, one after another."""
        fields = zip(*(vars(one).values() for one in parts), strict=True)
        return cls(*(None if of[0] is None else np.concatenate(of) for of in fields))  # type: ignore[arg-type]

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(None if one is None else one[rows] for one in vars(self).values()))  # type: ignore[arg-type]

    @property
    def scores(self) -> np.ndarray | None:
        """[row, class]: higher for a likelier class."""
        if self.margins is None:
            return self.probabilities
        # Of two margins, only the difference has a meaning.
        return self.margins - self.margins[:, ::-1] if self.margins.shape[1] == 2 else self.margins

    def at_threshold(self, positive: int | None, threshold: float | None) -> Self:
        """The positive class where it reaches the threshold, and elsewhere the likeliest other."""
        if positive is None or threshold is None or (chances := self.probabilities) is None:
            return self
        others = np.where(np.arange(chances.shape[1]) == positive, -1, chances).argmax(axis=1)
        return type(self)(np.where(chances[:, positive] >= threshold, positive, others), chances)

    def widened(self, seen: np.ndarray, n_classes: int) -> Self:
        """From the classes `seen` in training to all. The others get each row's worst score."""
        if len(seen) == n_classes:
            return self
        probabilities = margins = None
        if self.probabilities is not None:
            probabilities = np.zeros((len(self.values), n_classes))
            probabilities[:, seen] = self.probabilities
        if self.margins is not None:
            margins = self.margins.min(axis=1, keepdims=True).repeat(n_classes, axis=1)
            margins[:, seen] = self.margins
        return type(self)(seen[self.values], probabilities, margins)


def _finite(scores: Any) -> np.ndarray:
    values = np.asarray(scores, dtype=float)
    if not np.isfinite(values).all():
        raise FloatingPointError("the scores are not all finite")
    return values


def _per_class(decisions: Any) -> np.ndarray:
    values = _finite(decisions).reshape(len(decisions), -1)
    return np.column_stack([np.zeros(len(values)), values]) if values.shape[1] == 1 else values
