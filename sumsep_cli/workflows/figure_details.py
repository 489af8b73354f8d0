"""What some figures need of fitted models, as JSON values.

It is stored with the runs as `Result.details`, so that reporting needs no data and fits nothing.
"""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from sumsep_cli.bench.experiments.plan import ExperimentPlan, Refit
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.errors import InputError, UnavailableError
from sumsep_cli.evaluation.dataset_splits import Split
from sumsep_cli.models.explain.effects import feature_effects, term_factors
from sumsep_cli.report.maji.figure3 import DRAWN
from sumsep_cli.report.studies import descent


def with_details(plan: ExperimentPlan, result: Result) -> Result:
    """The result with the details that its layout draws, if it needs any."""
    if result.layout not in DETAILS:
        return result
    try:
        return replace(result, details=DETAILS[result.layout](Refit(plan, result)))
    except UnavailableError:  # the layout shows the set as unavailable, or as failed
        return result


def factor_details(refit: Refit) -> dict[str, Any]:
    """The factors and the training points of the experiment's first run."""
    estimator, split = refit(refit.result.datasets[0], refit.result.methods[0])
    is_planar = split.train.X.shape[1] == 2 and len(set(split.train.task.y)) == 2
    if not is_planar or not hasattr(estimator, "expansion_"):
        raise InputError(
            "The layout `factors` draws the model sumsep on a set of two features and two classes. "
            "Put such a method and set first, or remove `layout`."
        )
    return {
        "factors": [
            {"knots": np.round(knots, 6).tolist(), "values": np.round(values.T, 5).tolist()}
            for knots, values in term_factors(estimator)
        ],
        "points": np.round(np.asarray(split.train.X).T, 4).tolist(),
        "classes": split.train.task.y.tolist(),
    }


def training_times(refit: Refit) -> dict[str, Any]:
    """Seconds of the final fits alone, summed over the splits. A run's time includes selection."""
    seconds: dict[str, Any] = {}
    with threadpool_limits(1):
        for (dataset, method), summary in refit.result.part("main").summaries().items():
            if not summary.failed:
                fits = (refit(dataset, method, int(split)) for split in summary.splits)
                total = sum(_seconds(estimator, s.train.X, s.train.task.y) for estimator, s in fits)
                seconds.setdefault(dataset, {})[method] = round(total, 5)
    return seconds


def _seconds(estimator: Any, X: np.ndarray, y: np.ndarray) -> float:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        started = time.thread_time()
        estimator.fit(X, y)
        return time.thread_time() - started


def descent_details(refit: Refit) -> dict[str, Any]:
    """By data set and method, the objective and the time of fits with more and more sweeps."""
    traces: dict[str, Any] = {}
    with threadpool_limits(1):
        for (dataset, method), summary in refit.result.part(descent.PART).summaries().items():
            if not summary.failed:
                estimator, split = refit(dataset, method, part=descent.PART)
                traces.setdefault(dataset, {})[method] = _trace(estimator, split)
    return traces


def _trace(estimator: Any, split: Split) -> dict[str, Any]:
    if not hasattr(estimator, "objective_"):
        raise InputError(
            f"The part {descent.PART!r} draws the objective of the model sumsep. Take other "
            "methods out of it, or remove `layout`."
        )
    most, converged = max(1, int(estimator.n_sweeps_)), bool(estimator.converged_)
    sweeps = [2**power for power in range((most - 1).bit_length())] + [most]
    X, y = split.train.X, split.train.task.y
    seconds, objective = [], []
    for limit in sweeps:
        estimator.set_params(max_sweeps=limit)
        # The least of three, as one timing of a millisecond is mostly noise.
        seconds.append(round(min(_seconds(estimator, X, y) for _ in range(3)), 5))
        objective.append(float(f"{estimator.objective_:.6g}"))
    return {"sweeps": sweeps, "seconds": seconds, "objective": objective, "converged": converged}


def direction_details(refit: Refit) -> dict[str, Any]:
    """The first run's model, and its training points in standardised units."""
    estimator, split = refit(refit.result.datasets[0], DRAWN)
    projector = getattr(estimator, "projector_", None)
    if projector is None or projector.directions.shape != (6, 2) or len(estimator.classes_) != 2:
        raise InputError(
            "The layout `maji-directions` needs two features, two classes and six directions."
        )
    points = (np.asarray(split.train.X) - projector.means) / projector.spreads
    return {
        "intercept": round(float(estimator.intercept_[0]), 5),
        "functions": [
            {
                "direction": np.round(direction, 5).tolist(),
                "knots": np.round(effect.positions, 5).tolist(),
                "values": np.round(effect.values[:, 0], 5).tolist(),
            }
            for direction, effect in zip(
                projector.directions, feature_effects(estimator), strict=False
            )
        ],
        "points": [np.round(points[split.train.task.y == code].T, 2).tolist() for code in (0, 1)],
    }


DETAILS: dict[str, Callable[[Refit], dict[str, Any]]] = {
    "factors": factor_details,
    "descent": descent_details,
    "maji-solvers": training_times,
    "maji-directions": direction_details,
}
