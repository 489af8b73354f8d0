"""How well one model's predictions fit some rows, in the detail that `fit` and `evaluate` show."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.tasks.losses import best_constant
from sumsep_cli.tasks.metrics import measure
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task


@dataclass(frozen=True, eq=False)
class Judgement:
    """Every row counts by its weight. A measure that the rows or the model do not allow is NaN."""

    task: Task
    predictions: Predictions

    @cached_property
    def measures(self) -> dict[str, float]:
        return measure(self.task, self.predictions, every=True)

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.task)) if self.task.weights is None else self.task.weights


@dataclass(frozen=True, eq=False)
class ClassJudgement(Judgement):
    """Classes that the model lacks follow its own in the task's. Their rows count as errors, and
    are left out of all that needs a score for the true class: log loss, AUC and the curves."""

    threshold: float | None = None  # that the predictions used; None for the likeliest class

    @property
    def error(self) -> float:
        return self.measures["error"]

    def at_threshold(self, threshold: float | None) -> "ClassJudgement":
        predictions = self.predictions.at_threshold(self.task.positive, threshold)
        return ClassJudgement(self.task, predictions, threshold)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows, or their weights, by [true class, predicted class]."""
        size = len(self.task.classes)
        cells = size * self.task.y + self.predictions.values
        return np.bincount(cells, self.task.weights, size**2).reshape(size, size)

    @property
    def counts(self) -> np.ndarray:
        return self.confusion.sum(axis=1)

    @property
    def majority_error(self) -> float:
        """In percent, of always guessing the commonest class of these rows."""
        return float(100 * (self.counts.sum() - self.counts.max()) / self.counts.sum())

    @cached_property
    def precision(self) -> np.ndarray:
        return self._share_right(self.confusion.sum(axis=0))

    @cached_property
    def recall(self) -> np.ndarray:
        return self._share_right(self.counts)

    @cached_property
    def known(self) -> np.ndarray:
        """Whether each row is of one of the model's classes."""
        assert self.predictions.scores is not None
        return self.task.y < self.predictions.scores.shape[1]

    @cached_property
    def ranked(self) -> list[int]:
        """The model's classes that have rows, and other rows to be ranked against."""
        present = np.unique(self.task.y[self.known & (self.weights > 0)]).tolist()
        return present if present[1:] else []

    def against_rest(self, code: int) -> tuple[np.ndarray, np.ndarray]:
        """Whether each `known` row is of this class, and the score that should say so."""
        assert self.predictions.scores is not None
        return self.task.y[self.known] == code, self.predictions.scores[self.known, code]

    def by_probability(self, groups: int) -> pd.DataFrame:
        """Of the positive class; if there is none, of each row's likeliest class."""
        if self.task.positive is None:
            assert self.predictions.probabilities is not None
            probabilities = self.predictions.probabilities[self.known]
            happened = probabilities.argmax(axis=1) == self.task.y[self.known]
            predicted = probabilities.max(axis=1)
        else:
            happened, predicted = self.against_rest(self.task.positive)
        return in_groups(predicted, 1.0 * happened, self.weights[self.known], groups)

    def _share_right(self, totals: np.ndarray) -> np.ndarray:
        return self.confusion.diagonal() / np.where(totals > 0, totals, np.nan)


class IntervalScore(NamedTuple):
    interval: float  # the coverage that was asked for
    coverage: float
    interval_width: float
    interval_score: float  # the width, and a penalty for each miss; lower is better


def interval_score(task: Task, ends: np.ndarray, asked: float) -> IntervalScore:
    (low, high), y = ends.T, task.y
    misses = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    by_row = misses == 0, high - low, high - low + 2 / (1 - asked) * misses
    return IntervalScore(asked, *np.average(by_row, axis=1, weights=task.weights).tolist())


@dataclass(frozen=True, eq=False)
class NumberJudgement(Judgement):
    """With an exposure, the target and the predictions are amounts, and not rates."""

    interval: IntervalScore | None = None

    @property
    def error(self) -> float:
        """The model's own loss; of the squared error the root, which is in the target's unit."""
        return self._as_error(self.measures["loss"])

    @property
    def baseline_error(self) -> float:
        return self._as_error(self.measures["baseline_loss"])

    def _as_error(self, loss: float) -> float:
        return loss**0.5 if self.task.loss.loss == "squared_error" else loss

    def by_prediction(self, groups: int = 10) -> pd.DataFrame:
        task = self.task
        # By the rate, or the groups would only sort the rows by their exposure.
        predicted = Task(self.predictions.values, exposure=task.exposure).rates
        return in_groups(predicted, task.rates, task.rate_weights, groups, task.loss.level)


def in_groups(
    predicted: np.ndarray,
    actual: np.ndarray,
    weights: np.ndarray | None,
    groups: int,
    level: float | None = None,
) -> pd.DataFrame:
    """Groups of equal weight, from low predictions to high. A row on a border is shared.

    Each has its `rows`, its `weight`, and the mean `predicted` and `actual` value. For a quantile
    of this `level`, `actual` is the mean prediction plus that quantile of the residuals.
    """
    weights = np.ones(len(actual)) if weights is None else weights
    order = np.argsort(predicted, kind="stable")
    order = order[weights[order] > 0]
    ends, table = weights[order].cumsum(), []
    borders = np.linspace(0, ends[-1], min(groups, len(order)) + 1)
    for low, high in pairwise(borders):
        shares = np.minimum(ends, high) - np.maximum(ends - weights[order], low)
        rows, shares = order[shares > 0], shares[shares > 0]
        mean = np.average(predicted[rows], weights=shares)
        miss = best_constant(actual[rows] - predicted[rows], shares, level)
        table.append(((shares / weights[rows]).sum(), high - low, mean, mean + miss))
    return pd.DataFrame(table, columns=["rows", "weight", "predicted", "actual"])


def judgement_of(task: Task, predictions: Predictions, threshold: float | None = None) -> Any:
    if task.classes:
        return ClassJudgement(task, predictions).at_threshold(threshold)
    return NumberJudgement(task, predictions)
