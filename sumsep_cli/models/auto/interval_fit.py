"""Learning from the held-out residuals how wide an interval must be, and where."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import logit

from sumsep_cli.models.auto.candidates import HeldOut, Problem
from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.auto.effort import ONE_RECIPE
from sumsep_cli.models.auto.tuning import Settings, tune
from sumsep_cli.models.intervals import LOG_ODDS, PERIODS, Drift, Intervals
from sumsep_cli.models.monitor import Monitor
from sumsep_cli.models.objectives import LogMean
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tasks.splits import dealt_folds

_ROWS_A_RANGE, _MOST_RANGES = 250, 8  # fewer rows would leave a range's tails to chance
_ROWS_A_SIZE = 35  # are enough for a mean size, so a small table gets three that share their tails
_FEWEST_ROWS, _MOST_ROWS = 100, 20_000  # for a model of the spread
_TIMES_A_STRETCH, _MOST_STRETCHES = 8, 9  # each of which gets a level of its own, in a forecast
_FRESH_DRIFT = 1.3  # times that on the held-out periods, which also chose the trend
_LARGEST_SIZE = 8.0  # times the usual; larger residuals would decide that model alone
_SPREAD_SETTINGS = Settings(rank=16, level=3, effort=ONE_RECIPE, n_jobs=None)
# The mean of the fold models errs less than each did on its held-out rows: by up to this share,
# where there is next to no noise.
_AVERAGING_GAIN = 0.07


def fit_intervals(
    columns: list[Column],
    held_out: HeldOut,
    predicted: np.ndarray,
    multiplies: bool,
    rng: np.random.Generator,
) -> Intervals:
    """`columns` are those that may tell the spread."""
    y, weights, groups = held_out.task.y, np.asarray(held_out.task.weights), held_out.task.groups
    predicted = predicted.clip(0) if y.min() >= 0 else predicted
    residuals, order = y - predicted, np.argsort(predicted, kind="stable")
    residuals, drift = _without_drift(held_out, residuals, predicted if multiplies else 1.0)
    effective = weights.sum() ** 2 / (weights @ weights)
    fewest = np.clip(effective // _ROWS_A_SIZE, 1, 3)
    count = int(np.clip(effective // _ROWS_A_RANGE, fewest, _MOST_RANGES))
    borders = np.quantile(
        predicted, np.arange(1, count) / count, weights=weights, method="inverted_cdf"
    )
    cuts = np.searchsorted(predicted[order], borders, side="right")
    ranges = [rows for rows in np.split(order, cuts) if len(rows)]
    centres = np.array([np.median(predicted[rows]) for rows in ranges])
    sizes = np.array([np.average(abs(residuals[rows]), weights=weights[rows]) for rows in ranges])
    found = Intervals(
        centres, sizes.clip(1e-6 * sizes.max()), np.zeros((len(ranges), len(LOG_ODDS))), None
    )
    if not sizes.any():
        return found
    scores = residuals / found.usual_sizes(predicted, multiplies)

    spread, factors = _spread(columns, held_out.matrix, abs(scores), weights, groups, rng)
    noise = np.average(residuals**2, weights=weights) / (
        np.cov(y, aweights=weights, bias=True) or 1
    )
    shrink = 1 - (held_out.time is None) * _AVERAGING_GAIN * (1 - min(noise, 1) ** 0.5) ** 2
    ranges = ranges if effective >= count * _ROWS_A_RANGE else [order] * len(ranges)
    quantiles = [_quantiles((scores / factors)[rows], weights[rows]) for rows in ranges]
    return replace(found, quantiles=shrink * np.array(quantiles), spread=spread, drift=drift)


def _without_drift(
    held_out: HeldOut, residuals: np.ndarray, unit: np.ndarray | float
) -> tuple[np.ndarray, Drift | None]:
    """Forecasts err together. So each stretch's mean error is taken out, and is one observation."""
    if held_out.task.times is None:
        return residuals, None
    times = np.unique(held_out.task.times, return_inverse=True)[1]
    count = int(np.clip((times.max() + 1) // _TIMES_A_STRETCH, PERIODS, _MOST_STRETCHES))
    if times.max() + 1 < count or len(times) < 2 * count:
        return residuals, None
    stretch, weights = times * count // (times.max() + 1), np.asarray(held_out.task.weights)
    totals = np.bincount(stretch, weights * unit)
    levels = np.bincount(stretch, weights * residuals) / totals
    if held_out.task.loss.level is not None:  # a quantile's residuals do not average zero
        levels -= np.average(levels, weights=totals)
    residuals = (residuals - levels[stretch] * unit) * np.sqrt(len(times) / (len(times) - count))
    by_chance = np.bincount(stretch, (weights * residuals) ** 2) / totals**2
    size = _FRESH_DRIFT * max(float(np.mean(levels**2 - by_chance)), 0) ** 0.5
    if held_out.time is None or not size:
        return residuals, Drift(size, None, 0.0, 1.0)
    own = held_out.matrix[:, held_out.time]
    return residuals, Drift(size, held_out.time, float(own.max()), float(np.ptp(own)) / PERIODS)


def _spread(
    columns: list[Column],
    matrix: Any,
    sizes: np.ndarray,
    weights: np.ndarray,
    groups: Any,
    rng: Any,
) -> tuple[Expansion | None, np.ndarray]:
    """A model of the sizes' logarithm, and each row's factor by a fit that did not see it."""
    if len(sizes) < _FEWEST_ROWS:
        return None, np.ones(len(sizes))
    rows = np.sort(rng.permutation(len(sizes))[:_MOST_ROWS])
    weights, target = weights[rows] / weights[rows].mean(), sizes[rows].clip(max=_LARGEST_SIZE)
    objective = replace(LogMean.of(target, weights, 1.5), noise=1.0, precision=1.0)
    folds = dealt_folds(objective.strata, rng, None if groups is None else groups[rows])
    if not folds.training.any(axis=1).all():
        return None, np.ones(len(sizes))
    free = Constraints(np.zeros(len(columns), int), None)
    problem = Problem(objective, weights, folds, Monitor())
    tuned = tune(columns, matrix[rows], problem, free, _SPREAD_SETTINGS, rng)
    model = replace(tuned.expansion, folds=None, level_errors=None).only(
        tuned.expansion.used_columns
    )
    logs = model.values(matrix)[:, 0] if len(rows) < len(sizes) else np.empty(len(rows))
    logs[rows] = tuned.held_out[:, 0]
    return model, np.exp(logs)


def _quantiles(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[level]. The k-th of n rows lies at k / (n + 1). The tails beyond are exponential."""
    order, usual = scores.argsort(), (weights @ weights) / weights.sum()
    scores, weights = scores[order], weights[order]
    levels = logit((weights.cumsum() + (usual - weights) / 2) / (weights.sum() + usual))
    low, middle, high = np.interp([levels[0], 0, levels[-1]], levels, scores)
    below, above = (levels[0] - LOG_ODDS).clip(0), (LOG_ODDS - levels[-1]).clip(0)
    tails = (high - middle) * above / max(levels[-1], 0.5) - (middle - low) * below / max(
        -levels[0], 0.5
    )
    return np.interp(LOG_ODDS, levels, scores) + tails
