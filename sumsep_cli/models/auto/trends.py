"""Continuing a model beyond the last time that it was trained on.

Each term's factor of the time goes on from its mean over a recent stretch, with the slope of a long
one. As the other factors stay, a trend of one town or a season that grows goes on too. Forward
folds weigh a few choices of the stretches and the damping.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from sumsep_cli.models.auto.candidates import Candidate, Problem
from sumsep_cli.models.inputs.sparsity import dense_column
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import interpolation_weights
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import input_columns
from sumsep_cli.tables.columns.dates import YEAR
from sumsep_cli.tables.columns.kinds import DATE
from sumsep_cli.tasks.splits import Folds

# All times are shares of the span of the training rows.
_ODD_END = 1 / 128  # the very last days never have a say, as they may not be complete
_AHEAD = np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])  # knots in the future, beyond one next to now
_SAMPLES = np.linspace(-1, 0, 96)
_JUDGES = 3  # the best candidates choose for all
# Three folds cannot tell close trends apart, so they are averaged. The middle one in loss gets
# e to the minus this of the best one's share.
_SHARPNESS = 3.0
_ODD = 4.5  # standard deviations from the days before; an error that steadily grows reaches 3
_MOST_ODD, _ODD_SHARE = 21, 1 / 4  # so many times may be odd, and this share of the last period's


class Trend(NamedTuple):
    level_from: float  # the stretch whose mean, carried forward by the slope, is the level
    slope_from: float
    lasts: float  # the time in which the slope falls to 1/e of itself; 0 for no slope

    def weights(
        self, knots: np.ndarray, end: float, steady: float, later: np.ndarray, season: float
    ) -> np.ndarray:
        """[later time, knot]: the continued factor from its values up to the time `steady`."""
        span, slope_from = end - knots[0], self.slope_from
        if 0 < season < span / 3:  # whole seasons, so that none of them passes for a slope
            slope_from = max(round(slope_from * span / season), 2) * season / span
        skipped = max(_ODD_END, (end - steady) / span)
        recent, long = (_SAMPLES * share - skipped for share in (self.level_from, slope_from))
        at_recent, at_long = (
            interpolation_weights(end + span * times, knots) for times in (recent, long)
        )
        if not self.lasts:
            return np.tile(at_recent.mean(axis=0), (len(later), 1))
        slope = (long - long.mean()) @ at_long / ((long - long.mean()) ** 2).sum()
        ahead = -self.lasts * np.expm1((end - later) / span / self.lasts)
        return at_recent.mean(axis=0) + np.outer(ahead - recent.mean(), slope)


TRENDS = (
    Trend(1 / 32, 0.9, 0.1),  # a slope that soon fades
    Trend(1 / 32, 0.9, 0),  # the present level
    Trend(1 / 32, 0.9, 10),  # the slope of all rows, from the present level
    Trend(1 / 32, 0.4, 10),  # that of the later rows
    Trend(0.9, 0.9, 10),  # a return to the straight line through all rows
)
_ALONE = np.eye(len(TRENDS))  # the shares that pick one of them


class Trends:
    def __init__(self, problem: Problem, matrix: Any, keep_signs: bool) -> None:
        self.column, self.folds = problem.time, problem.folds
        self.matrix, self.keep_signs, self.shares = matrix, keep_signs, _ALONE[0]
        if self.column is not None:
            self.times, self.odd_from = dense_column(matrix, self.column), np.inf

    def continued(
        self,
        candidates: list[Candidate],
        objective: Objective,
        rows: np.ndarray,
        weights: np.ndarray,
    ) -> list[Candidate]:
        """With the held-out values of the trends, weighed by how they do on these rows."""
        if self.column is None:
            return candidates

        def loss(own: list[Candidate]) -> float:
            values = objective.bounded(np.mean([one.held_out[:, rows] for one in own], axis=0))
            return float(objective.take(rows).losses(values) @ weights[rows])

        judges = sorted(candidates, key=lambda one: loss([self._with(_ALONE[0], one)]))[:_JUDGES]
        losses = np.array([loss([self._with(alone, one) for one in judges]) for alone in _ALONE])
        excess = losses - losses.min()
        self.shares = softmax(-_SHARPNESS * excess / max(np.median(excess), 1e-30))
        return [self._with(self.shares, candidate) for candidate in candidates]

    def pass_over_odd_end(self, trial: Candidate, problem: Problem) -> Problem:
        """Last days unlike those before are trained on, but do not judge or set the level."""
        if self.column is None:
            return problem
        rows = problem.scored_rows([0])
        errors = problem.objective.take(rows).derivatives(trial.held_out[:, rows])[0]
        self.odd_from = _first_odd(self.times[rows], errors, problem.weights[rows])
        return problem._replace(judges=self.times < self.odd_from)

    def with_future(self, model: Expansion, coarse: Spaces) -> Expansion:
        """With knots for as long again as the training rows span. Beyond those it stays level."""
        if self.column is None:
            return model
        knots, end = np.asarray(coarse.knots[self.column]), self.times.max()
        # Odd days bend a factor as far back as the knot before them.
        steady = knots[knots < self.odd_from].max() if self.odd_from <= end and len(knots) else end
        return self._extended(self.shares, model, end, steady)

    def _with(self, shares: np.ndarray, candidate: Candidate) -> Candidate:
        held_out = candidate.held_out.copy()
        for fold in candidate.folds:
            if len(rows := np.flatnonzero(self.folds.held_out == fold)):
                end = self.times[self.folds.training[fold]].max()
                model = self._extended(shares, candidate.expansion(fold), end, end)
                held_out[:, rows] = model.values(self.matrix[rows]).T
        return candidate._replace(held_out=held_out)

    def _extended(
        self, shares: np.ndarray, model: Expansion, end: float, steady: float
    ) -> Expansion:
        spaces, knots = model.spaces, np.asarray(model.spaces.knots[self.column or 0])
        if len(knots) < 2 or end <= knots[0]:
            return model
        step = np.diff(np.unique(self.times)).min()
        later = np.unique(end + np.append(step, np.maximum(_AHEAD * (end - knots[0]), step)))
        known = np.append(knots[knots < end], end)
        feature = np.searchsorted(spaces.locator.column, self.column or 0)
        first, season = spaces.first[feature], YEAR * (spaces.columns[feature].kind is DATE)
        ahead = [trend.weights(knots, end, steady, later, season) for trend in TRENDS]
        weights = np.vstack([interpolation_weights(known, knots), np.tensordot(shares, ahead, 1)])

        own = model.factors[first : first + len(knots)]
        factors = 1 + weights @ (own - 1.0)
        mass = np.zeros(len(factors))
        np.add.at(
            mass, np.arange(len(knots)).clip(max=len(known) - 1), model.mass[first:][: len(knots)]
        )

        def spliced(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
            return np.concatenate([whole[:first], part, whole[first + len(knots) :]])

        return replace(
            model,
            spaces=spaces.with_knots(self.column or 0, np.append(known, later)),
            mass=spliced(model.mass, mass),
            factors=spliced(model.factors, factors.clip(0) if self.keep_signs else factors),
        )


def _first_odd(times: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> float:
    """The time from which the last errors are far from those before, or else infinity."""
    days, which = np.unique(times, return_inverse=True)
    most = min(_MOST_ODD, int(_ODD_SHARE * len(days)))
    if not most:
        return np.inf
    daily = np.array([np.bincount(which, weights * own) for own in errors])
    daily = daily / np.bincount(which, weights)
    before, counts = daily[:, -4 * most : -most], np.arange(1, most + 1)
    shifts = daily[:, ::-1][:, :most].cumsum(axis=1) / counts - before.mean(axis=1, keepdims=True)
    distances = (abs(shifts) / before.std(axis=1, ddof=1, keepdims=True).clip(1e-12)).max(axis=0)
    surest = (distances * np.sqrt(counts)).argmax()
    return float(days[-1 - surest]) if distances[surest] > _ODD else np.inf


def with_trend(
    problem: Problem, training: TrainingRows, times: np.ndarray | None, directions: np.ndarray
) -> Problem:
    """If a column holds the times, no constraint binds it, and the folds run forward.

    The model is then the mean of two fits to all rows, as one that lacks the latest would lag.
    """
    folds, count = problem.folds, problem.n_folds
    if times is None or not isinstance(training.matrix, np.ndarray) or not folds.training[-1].all():
        return problem
    _, first, ranks = np.unique(times, return_index=True, return_inverse=True)
    for place, column in enumerate(input_columns(training.columns)):
        values = training.matrix[:, place]
        is_free = column.high > column.low and not (column.words or directions[place])
        is_rising = len(first) > 2 and (np.diff(values[first]) > 0).all()
        if is_free and is_rising and (values[first][ranks] == values).all():
            folds = Folds(folds.held_out, folds.training[[*range(count), -1]], (count - 1, count))
            return problem._replace(folds=folds, time=place)
    return problem
