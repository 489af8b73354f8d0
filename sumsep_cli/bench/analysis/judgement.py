"""How well one model's scores fit the true classes of some rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import metrics

from sumsep_cli.bench.methods.scores import Scores


def labels_at(probabilities: np.ndarray, positive: int, threshold: float) -> np.ndarray:
    """The positive class where its probability reaches the threshold, else the likeliest other."""
    others = np.where(np.arange(probabilities.shape[1]) == positive, -1, probabilities)
    return np.where(probabilities[:, positive] >= threshold, positive, others.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Judgement:
    """A measure that the rows or the model do not allow is NaN.

    Classes that the model lacks follow its own in `classes`. Their rows count as errors, and are
    left out of all that needs a score for the true class: log loss, AUC and the curves.
    """

    classes: tuple[Any, ...]
    y: np.ndarray  # each row's place in `classes`
    scores: Scores
    positive: int | None = None  # the class of interest
    threshold: float | None = None  # None predicts the likeliest class

    @cached_property
    def labels(self) -> np.ndarray:
        if self.threshold is None:
            return self.scores.labels
        assert self.scores.probabilities is not None and self.positive is not None
        return labels_at(self.scores.probabilities, self.positive, self.threshold)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts by [true class, predicted class]."""
        return metrics.confusion_matrix(self.y, self.labels, labels=range(len(self.classes)))

    @property
    def counts(self) -> np.ndarray:
        return self.confusion.sum(axis=1)

    @property
    def error(self) -> float:
        """In percent, as are the next two."""
        return float(100 * (len(self.y) - self.confusion.trace()) / len(self.y))

    @property
    def majority_error(self) -> float:
        """Of always guessing the commonest class of these rows."""
        return float(100 * (len(self.y) - self.counts.max()) / len(self.y))

    @property
    def balanced(self) -> float:
        return float(100 * (1 - np.nanmean(self.recall)))

    @cached_property
    def precision(self) -> np.ndarray:
        return self._by_class(metrics.precision_score)

    @cached_property
    def recall(self) -> np.ndarray:
        return self._by_class(metrics.recall_score)

    @cached_property
    def logloss(self) -> float:
        if (probabilities := self.scores.probabilities) is None:
            return np.nan
        known = self.known
        codes = range(probabilities.shape[1])
        return float(metrics.log_loss(self.y[known], probabilities[known], labels=codes))

    @cached_property
    def auc(self) -> float:
        """With several classes, the mean of each against the rest."""
        areas = [metrics.roc_auc_score(*self.against_rest(code)) for code in self.ranked]
        return float(np.mean(areas)) if areas else np.nan

    @cached_property
    def average_precision(self) -> float:
        """Of the positive class."""
        if self.positive not in self.ranked:
            return np.nan
        return float(metrics.average_precision_score(*self.against_rest(self.positive)))

    @cached_property
    def ranked(self) -> list[int]:
        """The model's classes that have rows, and other rows to be ranked against."""
        present = np.unique(self.y[self.known]).tolist()
        return present if present[1:] else []

    def against_rest(self, code: int) -> tuple[np.ndarray, np.ndarray]:
        """Whether each row is of this class, and the score that should say so."""
        return self.y[self.known] == code, self._evidence[self.known, code]

    @cached_property
    def _evidence(self) -> np.ndarray:
        if self.scores.probabilities is not None:
            return self.scores.probabilities
        margins = self.scores.margins
        assert margins is not None
        # Of two margins, only the difference has a meaning.
        return margins - margins[:, ::-1] if margins.shape[1] == 2 else margins

    @cached_property
    def known(self) -> np.ndarray:
        """Whether each row is of one of the model's classes."""
        return self.y < self._evidence.shape[1]

    def _by_class(self, measure: Any) -> np.ndarray:
        codes = range(len(self.classes))
        return measure(self.y, self.labels, labels=codes, average=None, zero_division=np.nan)
