"""The one loop that fits a method on some rows and predicts others.

`run`, `reproduce`, `fit`'s estimate and the benchmarks call `fit_and_score`. Its selection of
parameters goes through the same `fit_and_predict` as its final fit.
"""

import random
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.clock import run_time
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.search import Params, badness, edges
from sumsep_cli.tasks.calibration import Sigmoid
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import measure
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.splits import selection_splits
from sumsep_cli.tasks.task import Task

_MOST_REPEATED_ROWS = 10_000  # or twice the table, for an estimator that takes no weights


class Part(NamedTuple):
    """Some rows of a table."""

    X: Any
    task: Task

    def take(self, rows: np.ndarray) -> "Part":
        X = self.X.iloc[rows] if isinstance(self.X, pd.DataFrame) else self.X[rows]
        return Part(X, self.task.take(rows))


class Fit(NamedTuple):
    predictions: Predictions
    estimator: Any = None  # None after a shortcut
    converged: bool = True
    predicting_seconds: float = np.nan


@dataclass(frozen=True)
class Choice:
    params: Params
    edges: tuple[str, ...] = ()
    sigmoid: Sigmoid | None = None
    sigmoid_decides: bool = False  # predict classes from its probabilities, not from the margins

    def calibrated(self, predictions: Predictions) -> Predictions:
        if not self.sigmoid or predictions.margins is None:
            return predictions
        probabilities = self.sigmoid(predictions.margins)
        labels = probabilities.argmax(axis=1) if self.sigmoid_decides else predictions.values
        return Predictions(labels, probabilities)


class Scored(NamedTuple):
    fit: Fit
    choice: Choice
    measures: dict[str, float]
    seconds: float  # of selection, the final fit and prediction

    @property
    def params(self) -> Params:
        """Those that were selected, by us or by the estimator itself."""
        return getattr(self.fit.estimator, "best_params_", {}) | self.choice.params


def fit_and_score(
    method: Method,
    train: Part,
    test: Part,
    seed: int,
    chosen: Params | None = None,
    calibrate: bool = True,
) -> Scored:
    """Select parameters on `train` alone, unless they are `chosen`, refit, and score on `test`.

    With `calibrate`, margins become probabilities by Platt scaling.
    """
    started = run_time()
    task, seen = train.task.without_absent_classes()
    method, train = method.for_classes(seen.tolist()), train._replace(task=task)
    seed_globals(seed)
    choice = select(method, train, seed, chosen, calibrate)
    seed_globals(seed)  # again, so that a refit at stored parameters repeats the run
    [fit] = fit_and_predict(method, [choice.params], train, test, seed)
    seconds = run_time() - started
    predictions = choice.calibrated(fit.predictions).widened(seen, len(test.task.classes))
    fit = fit._replace(predictions=predictions)
    return Scored(fit, choice, measure(test.task, predictions), seconds)


def select(
    method: Method, train: Part, seed: int, chosen: Params | None = None, calibrate: bool = False
) -> Choice:
    """The candidate that does best on held-out rows. An exact tie goes by the grid's order.

    `chosen` skips the search; a sigmoid is then fitted only if the predicted classes depend on it.
    """
    grid, candidates = method.grid(*train.X.shape), method.candidates(*train.X.shape)
    estimator = method.estimator(candidates[0], seed)
    gives_margins = hasattr(estimator, "decision_function")
    calibrate &= gives_margins and not hasattr(estimator, "predict_proba")
    # With nothing to select, only Platt scaling is fitted, and one holdout is enough for that.
    folded = method.tuning.inner == "cv" and len(candidates) > 1
    # Selection by log loss judges calibrated probabilities, so these must also give the classes.
    sigmoid_decides = method.tuning.select_by == "logloss" and len(candidates) > 1
    if chosen is not None:
        candidates = [{name: value for name, value in chosen.items() if name in grid}]
        calibrate &= sigmoid_decides
    if len(candidates) == 1 and not calibrate:
        return Choice(candidates[0])

    splits = selection_splits(train.task, seed, folded, method.family.tuning_rows)
    if not splits:
        raise InputError(
            "No rows can be held out for selection that leave two outcomes to train on. Give more "
            "rows, groups or times, or fewer --folds."
        )
    by_fold = []
    for trained, held in splits:
        parts = train.take(trained), train.take(held)
        fits = fit_and_predict(method, candidates, *parts, seed, selecting=True)
        by_fold.append([fit.predictions for fit in fits])
    truth = train.task.take(np.concatenate([held for _, held in splits]))
    truth = replace(truth, loss=NumberLoss.of(estimator))
    best, held_out = min(
        zip(candidates, map(Predictions.joined, zip(*by_fold, strict=True)), strict=True),
        key=lambda trial: badness(truth, trial[1], method.tuning.select_by),
    )
    sigmoid = None
    if calibrate and held_out.margins is not None:
        sigmoid = Sigmoid.fit(held_out.margins, truth.y, truth.weights)
    return Choice(best, edges(best, grid), sigmoid, sigmoid_decides)


def fit_and_predict(
    method: Method,
    candidates: list[Params],
    train: Part,
    test: Part,
    seed: int,
    selecting: bool = False,
) -> Iterator[Fit]:
    """Each candidate's predictions. In `selecting`, a family's shortcut may make them."""
    family, (task, seen) = method.family, train.task.without_absent_classes()
    method, (X, X_test) = method.for_classes(seen.tolist()), method.inputs(train.X, test.X)
    centre, scale = 0.0, 1.0
    if family.needs_standard_target:
        centre, scale = task.rates.mean(), task.rates.std() or 1.0
    y, prepared = (
        task.y if task.classes else (task.rates - centre) / scale,
        isinstance(X, np.ndarray),
    )

    def finished(predictions: Predictions) -> Predictions:
        if task.classes:
            return predictions.widened(seen, len(train.task.classes))
        return Predictions(test.task.amounts(predictions.values * scale + centre))

    first = method.estimator(candidates[0], seed, prepared)
    if selecting and family.shortcut and task.rate_weights is None and not _by_row(first, task):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            every = list(family.shortcut(first, candidates, X, y, X_test))
        yield from (Fit(finished(predictions)) for predictions in every)
        return
    for candidate in candidates:
        estimator = method.estimator(candidate, seed, prepared)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            # Copies, because another's method may write into its input.
            fit_rows(estimator, X if family.native else X.copy(), y.copy(), task, family.native)
        converged = not any(issubclass(one.category, ConvergenceWarning) for one in caught)
        started = run_time()
        predictions = Predictions.of(estimator, X_test.copy(), len(task.classes))
        converged = bool(getattr(estimator, "converged_", converged))
        yield Fit(finished(predictions), estimator, converged, run_time() - started)


def fit_rows(estimator: Any, X: Any, y: np.ndarray, task: Task, is_ours: bool = True) -> None:
    """Fit with the task's weights, and with its groups and times if `fit` names them."""
    arguments, weights = _by_row(estimator, task), task.rate_weights
    if weights is not None and has_fit_parameter(estimator, "sample_weight"):
        # Others' penalties, and so their grids, are made for weights of about 1.
        arguments["sample_weight"] = weights if is_ours else weights / weights.mean()
    elif weights is not None:
        rows = _repeated_by_weight(weights)
        X, y = Part(X, task).take(rows).X, y[rows]
        arguments = {name: values[rows] for name, values in arguments.items()}
    estimator.fit(X, y, **arguments)


def seed_globals(seed: int) -> None:
    """For estimators that draw from the global generators."""
    random.seed(seed)
    np.random.seed(seed)


def _by_row(estimator: Any, task: Task) -> dict[str, np.ndarray]:
    given = {"groups": task.groups, "times": task.times}
    return {n: v for n, v in given.items() if v is not None and has_fit_parameter(estimator, n)}


def _repeated_by_weight(weights: np.ndarray) -> np.ndarray:
    """Each row as often as it is heavier than the lightest, up to a limit on their number."""
    most = max(_MOST_REPEATED_ROWS, 2 * len(weights))
    unit = max(weights[weights > 0].min(), weights.sum() / most)
    counts = np.diff(np.round(np.append(0, weights.cumsum()) / unit)).astype(int)
    return np.arange(len(weights)).repeat(counts)
