"""Fitting local terms to what the held-out values leave over.

A bump's height is its row's residual, shared among the rows under the bump. Each row is scored by
the bumps of other rows, so the same rows can choose the width and the strength.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.auto.tuning import Tuned
from sumsep_cli.models.explain.variances import Variances
from sumsep_cli.models.inputs.cases import Cases
from sumsep_cli.models.inputs.sparsity import dense_column
from sumsep_cli.models.local_terms import NEIGHBOURS, QUANTILES, LocalTerms, Metric
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.expansion import Expansion

_WIDTHS = (0.02, 0.06, 0.15, 0.3, 0.6)  # times the usual distance of the last neighbour
_PRIORS = (0.003, 0.03, 0.3, 1, 3, 10)  # rows with no residual that also lie under a bump
_STRENGTHS = np.array([0.4, 0.7, 1])
_MOST_FEATURES = 24  # in a distance
_PAIRS = 3  # that each get a distance of their own, as a latitude and a longitude need
_JUDGED_ROWS = 20_000  # enough to choose three numbers
_GAIN_BY_CHANCE = 6.0  # in log likelihood; a set of terms that gains less is left out
_MOST_COPIES = 8  # of one row, which leaves room for other neighbours


class _Rows(NamedTuple):
    """Those that were held out."""

    objective: Objective
    weights: np.ndarray
    groups: np.ndarray | None
    times: np.ndarray | None


def fit_local_terms(
    tuned: Tuned, matrix: Any, cases: Cases, groups: np.ndarray | None, n_jobs: int | None
) -> tuple[LocalTerms, ...]:
    """A set for each measure of distance that helps, each fitted to what those before it leave.

    `matrix` holds the cases. Copies of a row become separate rows again, as new rows will repeat
    old ones as often.
    """
    copies = np.ceil(cases.shares).astype(int).clip(max=_MOST_COPIES)
    rows = np.arange(len(copies)).repeat(copies * ~np.isnan(tuned.held_out[:, 0]))
    if len(rows) <= NEIGHBOURS:
        return ()
    weights, (scale, offset) = (cases.weights / copies)[rows], tuned.objective.units
    apart = (None if own is None else own[rows] for own in (groups, cases.times))
    held_out = _Rows(tuned.objective.take(rows), weights / weights.mean(), *apart)
    values, found = (tuned.held_out[rows].T - offset) / scale, []
    for metric in _metrics(tuned.expansion, matrix):
        if best := _best_terms(metric, metric.points(matrix)[rows], held_out, values, n_jobs):
            terms, values = best
            found.append(replace(terms, heights=scale * terms.heights))
    return tuple(found)


def _best_terms(
    metric: Metric, points: np.ndarray, rows: _Rows, values: np.ndarray, n_jobs: int | None
) -> tuple[LocalTerms, np.ndarray] | None:
    """With the held-out values that they give. No row is scored by its own group or its future."""
    (objective, weights, groups, times), everyone = rows, np.arange(len(points))
    slope, curvature, coupling = objective.derivatives(values)
    pull, mass = -(slope * weights).T, ((curvature - coupling**2) * weights).T
    terms = LocalTerms(metric, points, pull, 1.0)
    near = terms.neighbours(points, NEIGHBOURS + 1, n_jobs)
    distances = np.transpose([metric.distances(points, points[own]).sum(axis=1) for own in near.T])
    usual = float(np.median(distances.max(axis=1))) or float(distances.max()) or 1.0
    is_fair = near != everyone[:, None]
    distances[~is_fair] = np.inf
    if groups is not None:
        is_fair &= groups[near] != groups[:, None]
    if times is not None:
        is_fair &= times[near] < times[:, None]

    def shares(width: float, scored: np.ndarray) -> tuple[np.ndarray, ...]:
        """The mass under each bump, and [scored row, neighbour, output] the pulls and masses."""
        bumps, theirs = np.exp(-distances / width)[:, :, None], near[scored]
        crowd: Any = sum(b * mass[own] for b, own in zip(bumps.swapaxes(0, 1), near.T, strict=True))
        # A row is scored as a new one would be, so it takes no share itself.
        others = mass[theirs] + np.maximum(crowd[theirs] - bumps[scored] * mass[scored, None], 0)
        return mass + crowd, bumps[scored] * is_fair[scored, :, None] * pull[theirs], others

    judged = everyone[:: len(points) // _JUDGED_ROWS + 1]
    judge, before, best = objective.take(judged), values[:, judged], None
    least = judge.losses(before) @ weights[judged]
    least -= _GAIN_BY_CHANCE * judge.dispersion(before, weights[judged])
    for width in usual * np.array(_WIDTHS):
        _, pulls, others = shares(width, judged)
        for prior in mass.mean() * np.array(_PRIORS) + 1e-12:
            change = _STRENGTHS[:, None, None] * (pulls / (prior + others)).sum(axis=1).T
            losses = judge.losses(objective.bounded(before + change)) @ weights[judged]
            if losses.min() < least:
                least, best = losses.min(), (width, prior, _STRENGTHS[losses.argmin()])
    if best is None:
        return None
    width, prior, strength = best
    under, pulls, others = shares(width, everyone)
    terms = replace(terms, heights=strength * pull / (prior + under), width=width)
    return terms, values + strength * (pulls / (prior + others)).sum(axis=1).T


def _metrics(model: Expansion, matrix: Any) -> Iterator[Metric]:
    """Of all columns, each by the root of its importance, and then of the pairs that interact most.

    Derived columns do not count.
    """
    if not model.used_columns:
        return
    spaces, variances = model.spaces, Variances(model)
    first, second, strengths = variances.pairs()
    pairs = np.argsort(-strengths, kind="stable")[: min(_PAIRS, np.count_nonzero(strengths))]
    by_importance = dict(zip(variances.columns, variances.totals().clip(0) ** 0.25, strict=True))
    for by_input in (by_importance, *({first[k]: 1, second[k]: 1} for k in pairs)):
        sizes = np.array([by_input.get(place, 0) for place in spaces.locator.column], float)
        features = np.argsort(-sizes, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(sizes))]
        if len(features):
            places, levels = spaces.locator.column[features], np.linspace(0, 1, QUANTILES)
            quantiles = np.array([np.nanquantile(dense_column(matrix, i), levels) for i in places])
            weights = sizes[features] / sizes[features].sum()
            yield Metric(places, weights, spaces.categorical[features], quantiles)
