"""Turning columns of text into scores, from which `auto` learns as from any other numbers.

A linear model on TF-IDF gives a score for each output. A training row's score comes from a fit that
did not see it, so the score is no better there than on new rows.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from sumsep_cli.errors import ColumnWarning
from sumsep_cli.models.auto.blending import blend
from sumsep_cli.models.auto.candidates import Problem
from sumsep_cli.models.inputs.cases import Cases
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import LogMean, Mean, Objective
from sumsep_cli.models.threads import in_threads
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.words import FEWEST_ROWS, Words
from sumsep_cli.tasks.splits import FOLDS, Folds, dealt_folds

_PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01)  # tried in turn, until one does worse
_MOST_WEIGHTS, _MOST_TERMS = 1_000_000, 200_000  # bound the size of a model file
_DIGITS = 4
_RIDGE_STEPS = 40  # more change the scores little, and would make time grow faster than the rows


def with_word_scores(
    training: TrainingRows,
    cases: Cases,
    problem: Problem,
    n_jobs: int | None,
    rng: np.random.Generator,
) -> tuple[TrainingRows, Any]:
    """The rows as the model will read them, and the cases' matrix with their held-out scores."""
    matrix = training.matrix if cases.are_the_rows else training.matrix[cases.rows]
    if not training.texts:
        return training, matrix
    columns, objective = list(training.columns), _linear_objective(problem)
    folds, as_read = _covering_folds(problem, cases, rng), training.matrix
    for place, own in training.texts.items():
        name, columns[place] = columns[place].name, columns[place].unused()
        try:
            words, vectors = Words.learn(
                own.tolist(), min(_MOST_TERMS, _MOST_WEIGHTS // objective.outputs)
            )
        except ValueError:  # its way to say that no term is left
            message = f"Column {name!r} is left out: no word occurs in {FEWEST_ROWS} rows or more."
            warnings.warn(message, ColumnWarning, stacklevel=4)
            continue
        weights, scores = _fit(vectors[cases.rows], objective, problem.weights, folds, n_jobs)
        weights = weights.round(_DIGITS)
        words = words._replace(weights=tuple(map(tuple, weights.tolist())))
        columns[place] = columns[place]._replace(words=words)
        for k, values in enumerate(scores.T):
            derived = f"{name} (words{f' for class {k + 1}' * (objective.outputs > 1)})"
            ends = float(values.min()), float(values.max())
            columns.append(Column(derived, *ends, source=place, word_score=k))
        matrix = np.column_stack([matrix, scores])
        as_read = np.column_stack([as_read, vectors @ weights.T])
    return replace(training, columns=columns, matrix=as_read), matrix


def _linear_objective(problem: Problem) -> Objective:
    """Classes as they are, and a number under squared error, in logarithms if effects multiply."""
    objective = problem.objective
    if not objective.is_regression:
        return objective
    y = np.log(objective.y + 0.1) if isinstance(objective, LogMean) else objective.y
    return Mean.of(y, problem.weights)


def _covering_folds(problem: Problem, cases: Cases, rng: np.random.Generator) -> Folds:
    """Folds in time leave the early rows unscored, so periods take their place."""
    if (problem.folds.held_out >= 0).all():
        return problem.folds
    if cases.groups is not None or cases.times is None:
        return dealt_folds(problem.objective.strata, rng, cases.groups)
    cuts = np.quantile(cases.times, np.arange(1, FOLDS) / FOLDS, method="higher")
    return dealt_folds(problem.objective.strata, rng, np.searchsorted(cuts, cases.times, "right"))


def _fit(
    vectors: Any, objective: Objective, weights: np.ndarray, folds: Folds, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """`weights[output, term]` from all rows, and `scores[row, output]` from the other folds."""

    def fitted(rows: np.ndarray, penalty: float) -> np.ndarray:
        return _linear_weights(vectors[rows], objective.take(rows), weights[rows], penalty)

    def loss(coefficients: np.ndarray) -> float:
        values = (vectors[first] @ coefficients.T).T[None].astype(np.float32)
        mix = blend(values, judge, weights[first], objective.start(weights))
        return float(judge.losses(mix.values) @ weights[first])

    first = np.flatnonzero(folds.held_out == 0)
    judge, least, best = objective.take(first), np.inf, _PENALTIES[0]
    for penalty in _PENALTIES:
        if (found := loss(fitted(np.flatnonzero(folds.training[0]), penalty))) >= least:
            break
        least, best = found, penalty
    parts = [*map(np.flatnonzero, folds.training), np.arange(len(weights))]
    *by_fold, whole = in_threads(lambda rows: fitted(rows, best), parts, n_jobs)
    scores = np.zeros((len(weights), objective.outputs))
    for fold, coefficients in enumerate(by_fold):
        scores[folds.held_out == fold] = vectors[folds.held_out == fold] @ coefficients.T
    return whole, scores


def _linear_weights(vectors: Any, objective: Objective, weights: np.ndarray, penalty: float) -> Any:
    """[output, term]. A class that these rows lack gets none."""
    found, seen = np.zeros((objective.outputs, vectors.shape[1])), np.unique(objective.y)
    if len(seen) < 2:
        return found
    if objective.is_regression:
        ridge = Ridge(3 * penalty, solver="lsqr", max_iter=_RIDGE_STEPS)
        return ridge.fit(vectors, objective.y, weights).coef_[None]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        own = LogisticRegression(C=1 / penalty).fit(vectors, objective.y, weights).coef_
    if objective.outputs > 1:
        found[seen] = own if len(seen) > 2 else own * [[-0.5], [0.5]]
    return found if objective.outputs > 1 else own
