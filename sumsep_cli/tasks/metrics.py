"""The one table of metrics, for `run`, `fit`, `evaluate`, the benchmarks and `cv_scores_`.

Each counts a row by its weight. They are our own, as scikit-learn's spend longer checking their
input than a quick method spends on a run.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.tasks.losses import best_constant
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task, TaskName

SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    task: TaskName
    word: str  # in a sentence
    function: Callable[[Task, Predictions], float]
    better: Literal["lower", "higher"] | None = "lower"  # None describes a model, and ranks none
    needs: Literal["probabilities", "scores", "exposure"] | None = None
    decimals: int | None = 3  # in tables; None for a figure in the target's unit
    stored_decimals: int = 7  # in runs.csv; with fewer, rounding would change ranks on TabArena
    unit: str = ""

    @property
    def heading(self) -> str:
        return self.word[0].upper() + self.word[1:]

    @property
    def title(self) -> str:
        heading = "Test error" if self.word == "error" else self.heading
        return f"{heading} ({self.unit})" if self.unit else heading

    def __call__(self, task: Task, predictions: Predictions) -> float:
        """NaN where the rows or the model do not allow it."""
        if self.needs == "exposure" and task.exposure is None:
            return np.nan
        if self.needs in ("probabilities", "scores"):
            if (scores := getattr(predictions, self.needs)) is None:
                return np.nan
            if not (known := task.y < scores.shape[1]).all():  # the model lacks their class
                task, predictions = task.take(known), predictions.take(known)
        return float(self.function(task, predictions))

    def as_loss(self, values: np.ndarray | float) -> np.ndarray:
        """The figures turned so that lower is better, and rounded so that equal ones tie."""
        values = np.asarray(values) * (-1 if self.better == "higher" else 1)
        return values if self.decimals is None else np.round(values, 7)

    def digits(self, size: float) -> int:
        """The decimals to show of a figure of this size."""
        if self.decimals is not None:
            return self.decimals
        return max(3 - math.floor(math.log10(abs(size))), 0) if 0 < abs(size) < np.inf else 0


def _total(task: Task, values: np.ndarray) -> float:
    return values.sum() if task.weights is None else task.weights @ values


def _error(task: Task, predictions: Predictions) -> float:
    return 100 * _total(task, predictions.values != task.y) / _total(task, np.ones(len(task)))


def _balanced_error(task: Task, predictions: Predictions) -> float:
    """The mean of the error rates of the classes that are present."""
    totals = np.bincount(task.y, task.weights)
    wrong = (predictions.values != task.y) * (1 if task.weights is None else task.weights)
    return float(np.mean(100 * np.bincount(task.y, wrong)[totals > 0] / totals[totals > 0]))


def _log_loss(task: Task, predictions: Predictions) -> float:
    assert predictions.probabilities is not None
    of_truth = predictions.probabilities[np.arange(len(task)), task.y]
    return np.average(-np.log(np.clip(of_truth, SMALLEST_PROBABILITY, 1)), weights=task.weights)


def _auc(task: Task, predictions: Predictions) -> float:
    """With several classes, the mean of each against the rest."""
    present, scores = np.flatnonzero(np.bincount(task.y, task.weights)), predictions.scores
    assert scores is not None
    if len(present) < 2:
        return np.nan
    weights = np.ones(len(task)) if task.weights is None else task.weights
    codes = present if scores.shape[1] > 2 else present[1:]
    areas = [_area(scores[:, c], weights * (task.y == c), weights * (task.y != c)) for c in codes]
    return float(np.mean(areas))


def _area(scores: np.ndarray, hits: np.ndarray, others: np.ndarray) -> float:
    """The chance that a unit of `hits` outscores a unit of `others`. A tie counts half."""
    places = np.unique(scores, return_inverse=True)[1]
    hits, others = np.bincount(places, hits), np.bincount(places, others)
    return hits @ (others.cumsum() - others / 2) / (hits.sum() * others.sum())


def _average_precision(task: Task, predictions: Predictions) -> float:
    from sklearn.metrics import average_precision_score

    is_positive = task.y == task.positive
    if not _total(task, is_positive) or not _total(task, ~is_positive):
        return np.nan
    assert predictions.scores is not None
    scores = predictions.scores[:, task.positive]
    return average_precision_score(is_positive, scores, sample_weight=task.weights)


def _rmse(task: Task, predictions: Predictions) -> float:
    return np.sqrt(np.average((task.y - predictions.values) ** 2, weights=task.weights))


def _mae(task: Task, predictions: Predictions) -> float:
    return np.average(abs(task.y - predictions.values), weights=task.weights)


def _r2(task: Task, predictions: Predictions) -> float:
    mean = Predictions(np.average(task.y, weights=task.weights))
    return 1 - (_rmse(task, predictions) / _rmse(task, mean)) ** 2 if np.ptp(task.y) else np.nan


def _loss(task: Task, predictions: Predictions) -> float:
    return task.loss.mean(task.y, predictions.values, task.weights)


def _baseline_loss(task: Task, predictions: Predictions) -> float:
    """That of the best constant for these rows, or rate times their exposure."""
    rate = best_constant(task.rates, task.rate_weights, task.loss.level)
    return _loss(task, Predictions(task.amounts(np.full(len(task), rate))))


def _share_below(task: Task, predictions: Predictions) -> float:
    return np.average(task.y <= predictions.values, weights=task.weights)


def _total_ratio(task: Task, predictions: Predictions) -> float:
    observed = _total(task, task.y)
    return _total(task, predictions.values) / observed if observed else np.nan


def _gini(task: Task, predictions: Predictions) -> float:
    """Twice the area between the diagonal and the Lorenz curve, in the order of predicted rates."""
    assert task.exposure is not None and task.rate_weights is not None
    if not _total(task, task.y) or task.y.min() < 0:
        return np.nan
    rates = predictions.values / np.where(task.exposure > 0, task.exposure, 1)
    # In single precision, so that dividing by the exposure cannot break a tie.
    hits = task.rates * task.rate_weights
    return 2 * _area(rates.astype(np.float32), hits, task.rate_weights) - 1


# The first of each task is its default. Errors keep ten decimals, so that rounding cannot break a
# tie between two means.
METRICS = {
    "error": Metric("classify", "error", _error, decimals=2, stored_decimals=10, unit="%"),
    "balanced": Metric(
        "classify", "balanced error", _balanced_error, decimals=2, stored_decimals=3, unit="%"
    ),
    "logloss": Metric("classify", "log loss", _log_loss, needs="probabilities"),
    "auc": Metric("classify", "AUC", _auc, "higher", needs="scores"),
    "average_precision": Metric(
        "classify", "average precision", _average_precision, None, "scores"
    ),
    "rmse": Metric("regress", "RMSE", _rmse, decimals=None),
    "mae": Metric("regress", "MAE", _mae, decimals=None),
    "r2": Metric("regress", "R²", _r2, "higher"),
    "loss": Metric("regress", "loss", _loss, None, decimals=None),
    "baseline_loss": Metric("regress", "a constant's loss", _baseline_loss, None, decimals=None),
    "share_below": Metric("regress", "share at or below the prediction", _share_below, None),
    "predicted_over_observed": Metric("regress", "predicted over observed", _total_ratio, None),
    "gini": Metric("regress", "Gini index", _gini, None, needs="exposure"),
}


def ranking_metrics(task: TaskName | None = None) -> list[str]:
    """Those by which methods can be compared, and which a run therefore stores."""
    return [name for name, one in METRICS.items() if one.better and task in (None, one.task)]


def metric_for(task: TaskName, wanted: str | None = None) -> str:
    """The one that is `wanted` if it suits the task, and otherwise the task's default."""
    return wanted if wanted in (suited := ranking_metrics(task)) else suited[0]


def check_metric(name: str, tasks: set[TaskName] | None = None) -> str:
    if name not in ranking_metrics():
        raise InputError(f"Unknown metric {name!r}. Choose one of {', '.join(ranking_metrics())}.")
    if tasks and METRICS[name].task not in tasks:
        [task] = tasks
        raise InputError(
            f"The metric {name} is not for {'classes' if task == 'classify' else 'numbers'}. "
            f"Choose one of {', '.join(ranking_metrics(task))}."
        )
    return name


def measure(task: Task, predictions: Predictions, every: bool = False) -> dict[str, float]:
    """The task's ranking metrics, or `every` one."""
    names = [name for name, one in METRICS.items() if one.task == task.name]
    return {
        name: METRICS[name](task, predictions) for name in names if every or METRICS[name].better
    }
