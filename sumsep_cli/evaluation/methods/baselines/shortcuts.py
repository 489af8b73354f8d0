"""Cheaper ways to the held-out predictions of a grid than one full fit for each candidate."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.metrics.pairwise import rbf_kernel

from sumsep_cli.evaluation.search import Params
from sumsep_cli.tasks.predictions import Predictions

TRIAL_TREES = 40


def shared_kernel(
    svm: Any, candidates: list[Params], X: np.ndarray, y: np.ndarray, X_holdout: np.ndarray
) -> Iterator[Predictions]:
    """Consecutive candidates with one gamma share their kernel matrices."""
    gamma = None
    for candidate in candidates:
        model = clone(svm).set_params(**candidate)
        if model.kernel != "rbf" or isinstance(model.gamma, str):
            yield Predictions.of(model.fit(X, y), X_holdout, y.max() + 1)
            continue
        if model.gamma != gamma:
            gamma = model.gamma
            gram, cross = rbf_kernel(X, gamma=gamma), rbf_kernel(X_holdout, X, gamma=gamma)
        model.set_params(kernel="precomputed").fit(gram, y)
        yield Predictions.from_margins(model.decision_function(cross))


def small_forests(
    forest: Any, candidates: list[Params], X: np.ndarray, y: np.ndarray, X_holdout: np.ndarray
) -> Iterator[Predictions]:
    """Candidates are compared by forests smaller than the final one."""
    small = clone(forest).set_params(n_estimators=min(forest.n_estimators, TRIAL_TREES))
    n_classes = 0 if is_regressor(forest) else y.max() + 1
    for candidate in candidates:
        yield Predictions.of(clone(small).set_params(**candidate).fit(X, y), X_holdout, n_classes)


def by_stages(
    booster: Any,
    candidates: list[Params],
    X: Any,
    y: np.ndarray,
    X_holdout: Any,
    *,
    values_at: Callable[[Any, Any, list[int]], list[np.ndarray]],
) -> Iterator[Predictions]:
    """Candidates that differ only in `n_estimators` are read off one fit."""
    sizes = [candidate.get("n_estimators", booster.n_estimators) for candidate in candidates]
    stages = sorted(set(sizes))
    read: Any = Predictions if is_regressor(booster) else Predictions.from_logits
    by_longest: dict[str, list[np.ndarray]] = {}
    for candidate, size in zip(candidates, sizes, strict=True):
        longest = candidate | {"n_estimators": stages[-1]}
        if repr(longest) not in by_longest:
            model = clone(booster).set_params(**longest).fit(X, y)
            by_longest[repr(longest)] = values_at(model, X_holdout, stages)
        yield read(by_longest[repr(longest)][stages.index(size)])


def mart_values(model: Any, X: np.ndarray, stages: list[int]) -> list[np.ndarray]:
    every = list(
        model.staged_predict(X) if is_regressor(model) else model.staged_decision_function(X)
    )
    return [every[min(stage, len(every)) - 1] for stage in stages]


def lightgbm_values(model: Any, X: Any, stages: list[int]) -> list[np.ndarray]:
    gains = [
        model.booster_.predict(
            X, raw_score=True, start_iteration=start, num_iteration=stop - start, num_threads=1
        )
        for start, stop in zip([0, *stages], stages, strict=False)
    ]
    return list(np.cumsum(gains, axis=0))


def catboost_values(model: Any, X: Any, stages: list[int]) -> list[np.ndarray]:
    return model.staged_values(X, stages)
