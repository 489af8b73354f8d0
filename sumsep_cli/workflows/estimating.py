"""`fit`'s estimate: how a method does on rows that it has not seen."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import UnavailableError, describe_failure
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.fit_and_score import Part, fit_and_score
from sumsep_cli.evaluation.judgement import judgement_of
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.workers import in_parallel
from sumsep_cli.tables.columns.column import free_name
from sumsep_cli.tables.columns.messages import listed
from sumsep_cli.tasks.metrics import METRICS
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.splits import count_units
from sumsep_cli.tasks.task import Task
from sumsep_cli.workflows.fitting import Learner, TimeBudget
from sumsep_cli.workflows.predicting import predictions_of, probability_columns

DEFAULT_FOLDS = 5
# So many held-out rows or groups give the error to half a point, and a class's recall to 3.5.
ENOUGH_ROWS = 10_000
ENOUGH_OF_A_CLASS = 200
# Starting worker processes takes longer than a few fits that are quicker than this.
SECONDS_WORTH_WORKERS = 2
_ALARMING_POINTS = 10  # of balanced error


@dataclass(frozen=True)
class FoldPlan:
    splits: Splits
    wanted: list[int]  # the folds to fit, in this order
    required: int  # so many of them are fitted whatever the time limit


@dataclass(frozen=True)
class Estimate:
    table: Part
    threshold: float | None
    by_fold: dict[int, tuple[np.ndarray, Predictions]]  # with the rows that were held out
    origins: np.ndarray  # [row] the row of the file, which may have been cut into cases

    def judgement(self, *folds: int) -> Any:
        """Of these folds, or of all."""
        rows, said = zip(*(self.by_fold[fold] for fold in folds or self.by_fold), strict=True)
        task = self.table.task.take(np.concatenate(rows))
        return judgement_of(task, Predictions.joined(said), self.threshold)

    def fold_errors(self) -> list[float]:
        return [self.judgement(fold).error for fold in self.by_fold]

    @property
    def rows(self) -> np.ndarray:
        """The positions of the rows that were held out, fold after fold."""
        return np.concatenate([rows for rows, _ in self.by_fold.values()])

    def predictions(self, target: str) -> pd.DataFrame:
        """A row for each of the file's, or for its first case. It has only its target if no fold
        held it out."""
        said, task = self.judgement().predictions, self.table.task
        sizes = [len(rows) for rows, _ in self.by_fold.values()]
        columns: dict[str, Any] = {
            "fold": np.repeat(list(self.by_fold), sizes) + 1,
            "prediction": replace(task, y=said.values).labels,
        }
        if said.probabilities is not None:
            columns |= probability_columns(task.classes, said.probabilities)
        frame = pd.DataFrame(columns, self.rows, dtype=object).reindex(range(len(task)))
        frame.insert(1, free_name(target, frame.columns), task.labels)
        return frame.iloc[np.unique(self.origins, return_index=True)[1]]

    def notes_on_time(self, estimator: Any) -> list[str]:
        """Folds in time train on other periods than the saved model, and so may flatter it."""
        task = self.table.task
        if task.times is None or not task.classes:
            return []
        notes, latest = [], task.y[self.by_fold[max(self.by_fold)][0]]
        if absent := [repr(c) for code, c in enumerate(task.classes) if code not in latest]:
            notes.append(
                f"The latest fold has no row of class {listed(absent)}, so the estimate cannot "
                "show how the model finds it in recent rows."
            )
        X, scored = self.table.take(self.rows)
        saved = predictions_of(estimator, X).at_threshold(task.positive, self.threshold)
        balanced = METRICS["balanced"](scored, saved)
        if balanced > self.judgement().measures["balanced"] + _ALARMING_POINTS:
            notes.append(
                f"The estimate does not hold for the saved model. On the same rows its balanced "
                f"error is {balanced:.2f}%, although it was trained on them. Judge it on "
                "later rows with `sumsep evaluate`."
            )
        return notes


def plan_folds(dataset: Dataset, protocol: Protocol, folds: int | None, every: bool) -> FoldPlan:
    """The folds of a table. Of a large one only some are fitted, unless `every` one is needed."""
    splits = _splits(dataset, protocol, folds)
    # The latest folds train on most rows, and are the nearest to the rows that will follow.
    order = list(range(len(splits)))[:: -1 if protocol.time else 1]
    if every or folds is not None:
        return FoldPlan(splits, order, len(order))
    return FoldPlan(splits, order[: _enough_folds(splits, order)], 1)


def _splits(dataset: Dataset, protocol: Protocol, folds: int | None) -> Splits:
    # The first fold in time trains on two times at least.
    most = count_units(dataset.task()) - 2 * ("time" in dataset.roles)
    count = max(min(DEFAULT_FOLDS, most), 2) if folds is None else folds
    return Splits(dataset, replace(protocol, folds=count))


def _enough_folds(splits: Splits, order: list[int]) -> int:
    """After these, another fit would hardly change the estimate."""
    table = splits.dataset.task()
    units = (
        np.arange(len(table)) if table.groups is None or table.times is not None else table.groups
    )
    held_out = np.zeros(len(units), bool)
    for count, fold in enumerate(order, 1):
        held_out[splits.rows(fold)[2]] = True
        if len(np.unique(units[held_out])) >= ENOUGH_ROWS and all(
            len(np.unique(units[held_out & (table.y == code)])) >= ENOUGH_OF_A_CLASS
            for code in range(len(table.classes))
        ):
            return count
    return len(order)


def cross_validate(
    plan: FoldPlan,
    learner: Learner,
    like: Task,
    threshold: float | None,
    budget: TimeBudget | None,
    seconds_a_fit: float,
    progress: Callable[[int, int], object],
) -> Estimate:
    """Every fold selects its parameters afresh, so the estimate is not flattered by tuning.

    The task `like` gives the positive class and the loss.
    """
    if budget:
        results = _within_budget(plan, learner, budget)
    else:
        workers = (
            min(learner.jobs, len(plan.wanted)) if seconds_a_fit > SECONDS_WORTH_WORKERS else 1
        )
        learner = replace(learner, jobs=learner.jobs // workers)
        tasks = [partial(_score_fold, plan.splits, fold, learner) for fold in plan.wanted]
        results = (result for _, result in in_parallel(tasks, workers))
    by_fold = {}
    progress(0, len(plan.wanted))
    for fold, said in results:
        by_fold[fold] = plan.splits.rows(fold)[2], said
        progress(len(by_fold), len(plan.wanted))
    dataset = plan.splits.dataset
    task = replace(dataset.task(), positive=like.positive, loss=like.loss)
    origins = np.arange(len(task)) if dataset.origins is None else dataset.origins
    return Estimate(Part(dataset.rows().X, task), threshold, dict(sorted(by_fold.items())), origins)


def _within_budget(
    plan: FoldPlan, learner: Learner, budget: TimeBudget
) -> Iterator[tuple[int, Any]]:
    """No fold gets more time than the saved model had, whose error it is to estimate."""
    assert learner.time_limit is not None
    last_took = 0.0
    for done, fold in enumerate(plan.wanted):
        if done >= plan.required and budget.share(1) <= last_took:
            return
        limit = min(learner.time_limit, budget.share(max(plan.required - done, 1)))
        started = monotonic()
        result = _score_fold(plan.splits, fold, replace(learner, time_limit=limit))
        last_took = monotonic() - started
        yield result


def _score_fold(splits: Splits, fold: int, learner: Learner) -> tuple[int, Predictions]:
    table, *rows = splits.rows(fold)
    train, test = map(table.take, rows)
    method = learner.method_for(train.X).for_classes(train.task.classes)
    try:
        with warnings.catch_warnings(action="ignore"):  # the saved model's fit has given them
            scored = fit_and_score(method, train, test, learner.seed, calibrate=False)
    except (ValueError, ArithmeticError) as failure:
        raise UnavailableError(
            f"The model is saved, but fold {fold + 1} failed, so there is no estimate of its "
            f"error. {describe_failure(failure)}."
        ) from failure
    return fold, scored.fit.predictions
