"""Cheaper ways to the holdout scores of a grid than one full fit for each candidate."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel

from sumsep_cli.bench.methods.family import Params, fit_each
from sumsep_cli.bench.methods.scores import Scores

TRIAL_TREES = 40


def shared_kernel(
    svm: Any, candidates: list[Params], X: np.ndarray, y: np.ndarray, X_holdout: np.ndarray
) -> Iterator[Scores]:
    """Consecutive candidates with one gamma share their kernel matrices."""
    gamma = None
    for candidate in candidates:
        model = clone(svm).set_params(**candidate)
        if model.kernel != "rbf" or isinstance(model.gamma, str):
            yield from fit_each(svm, [candidate], X, y, X_holdout)
            continue
        if model.gamma != gamma:
            gamma = model.gamma
            gram, cross = rbf_kernel(X, gamma=gamma), rbf_kernel(X_holdout, X, gamma=gamma)
        model.set_params(kernel="precomputed").fit(gram, y)
        yield Scores.from_margins(model.decision_function(cross))


def small_forests(
    forest: Any, candidates: list[Params], X: np.ndarray, y: np.ndarray, X_holdout: np.ndarray
) -> Iterator[Scores]:
    """Candidates are compared by forests smaller than the final one."""
    small = clone(forest).set_params(n_estimators=min(forest.n_estimators, TRIAL_TREES))
    return fit_each(small, candidates, X, y, X_holdout)


def by_stages(
    booster: Any,
    candidates: list[Params],
    X: Any,
    y: np.ndarray,
    X_holdout: Any,
    *,
    logits_at: Callable[[Any, Any, list[int]], list[np.ndarray]],
) -> Iterator[Scores]:
    """Candidates that differ only in `n_estimators` are read off one fit."""
    sizes = [candidate.get("n_estimators", booster.n_estimators) for candidate in candidates]
    stages = sorted(set(sizes))
    logits: dict[str, list[np.ndarray]] = {}
    for candidate, size in zip(candidates, sizes, strict=True):
        longest = candidate | {"n_estimators": stages[-1]}
        if repr(longest) not in logits:
            model = clone(booster).set_params(**longest).fit(X, y)
            logits[repr(longest)] = logits_at(model, X_holdout, stages)
        yield Scores.from_logits(logits[repr(longest)][stages.index(size)])


def mart_logits(model: Any, X: np.ndarray, stages: list[int]) -> list[np.ndarray]:
    every = list(model.staged_decision_function(X))
    logits = [every[min(stage, len(every)) - 1] for stage in stages]
    return [values[:, 0] if values.shape[1] == 1 else values for values in logits]


def lightgbm_logits(model: Any, X: Any, stages: list[int]) -> list[np.ndarray]:
    gains = [
        model.booster_.predict(
            X, raw_score=True, start_iteration=start, num_iteration=stop - start, num_threads=1
        )
        for start, stop in zip([0, *stages], stages, strict=False)
    ]
    return list(np.cumsum(gains, axis=0))


def catboost_logits(model: Any, X: Any, stages: list[int]) -> list[np.ndarray]:
    return model.staged_logits(X, stages)
