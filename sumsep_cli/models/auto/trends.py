"""Continuing a model beyond the last time that it was trained on.

Each term's factor of the time goes on from its mean over a recent stretch, with the slope of a long
one. As the other factors stay, a trend of one town or a season that grows goes on too. Forward
folds choose the stretches and the damping.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.auto.candidates import Candidate, Problem
from sumsep_cli.models.inputs.sparsity import dense_column
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import interpolation_weights
from sumsep_cli.tables.columns.column import input_columns
from sumsep_cli.tables.columns.dates import YEAR
from sumsep_cli.tables.columns.kinds import DATE
from sumsep_cli.tasks.splits import Folds

# All times are shares of the span of the training rows.
_ODD_END = 1 / 128  # the last days have no say, as they may be a holiday or not be complete
_AHEAD = np.array(
    [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]
)  # the knots in the future, beyond one next to now
_SAMPLES = np.linspace(-1, 0, 96)
_JUDGES = 3  # the best candidates choose for all
_COMBINED = 2  # the best trends are averaged, since three folds cannot tell which will hold


class Trend(NamedTuple):
    level_from: float  # the stretch whose mean, carried forward by the slope, is the level
    slope_from: float
    lasts: float  # the time in which the slope falls to 1/e of itself; 0 for no slope

    def weights(
        self, knots: np.ndarray, end: float, later: np.ndarray, season: float
    ) -> np.ndarray:
        """[later time, knot]: the continued factor from its values at the knots."""
        span = end - knots[0]
        shares = np.array([self.level_from, self.slope_from])
        if 0 < season < span / 3:  # whole seasons, so that none of them is favoured
            shares = np.maximum(np.round(shares * span / season), (1, 2)) * season / span
        recent, long = (_SAMPLES * share - _ODD_END for share in shares)
        at_recent, at_long = (
            interpolation_weights(end + span * times, knots) for times in (recent, long)
        )
        if not self.lasts:
            return np.tile(at_recent.mean(axis=0), (len(later), 1))
        slope = (long - long.mean()) @ at_long / ((long - long.mean()) ** 2).sum()
        ahead = -self.lasts * np.expm1((end - later) / span / self.lasts)
        return at_recent.mean(axis=0) + np.outer(ahead - recent.mean(), slope)


TRENDS = tuple(
    Trend(level, slope, lasts)
    for level in (1 / 16, 1 / 4)
    for slope, lasts in ((0.9, 0.1), (0.9, 0), (0.9, 10), (0.4, 0.1), (0.4, 10))
)


class Trends:
    def __init__(self, problem: Problem, matrix: Any, keep_signs: bool) -> None:
        self.column, self.folds, self.weights = problem.time, problem.folds, problem.judging_weights
        self.matrix, self.keep_signs, self.chosen = matrix, keep_signs, TRENDS[:1]
        if self.column is not None:
            self.times = dense_column(matrix, self.column)

    def continued(
        self, candidates: list[Candidate], objective: Objective, rows: np.ndarray
    ) -> list[Candidate]:
        """With the held-out values of the trend that does best on these rows."""
        if self.column is None:
            return candidates

        def loss(own: list[Candidate]) -> float:
            values = objective.bounded(np.mean([one.held_out[:, rows] for one in own], axis=0))
            return float(objective.take(rows).losses(values) @ self.weights[rows])

        judges = sorted(candidates, key=lambda one: loss([self._with(TRENDS[:1], one)]))[:_JUDGES]
        ranked = sorted(TRENDS, key=lambda trend: loss([self._with([trend], c) for c in judges]))
        self.chosen = tuple(ranked[:_COMBINED])
        return [self._with(self.chosen, candidate) for candidate in candidates]

    def with_future(self, model: Expansion) -> Expansion:
        """With knots for as long again as the training rows span. Beyond those it stays level."""
        if self.column is None:
            return model
        return self._extended(self.chosen, model, self.times.max())

    def _with(self, trends: Sequence[Trend], candidate: Candidate) -> Candidate:
        held_out = candidate.held_out.copy()
        for fold in candidate.folds:
            if len(rows := np.flatnonzero(self.folds.held_out == fold)):
                end = self.times[self.folds.training[fold]].max()
                model = self._extended(trends, candidate.expansion(fold), end)
                held_out[:, rows] = model.values(self.matrix[rows]).T
        return candidate._replace(held_out=held_out)

    def _extended(self, trends: Sequence[Trend], model: Expansion, end: float) -> Expansion:
        spaces, knots = model.spaces, np.asarray(model.spaces.knots[self.column or 0])
        if len(knots) < 2 or end <= knots[0]:
            return model
        step = np.diff(np.unique(self.times)).min()
        later = np.unique(end + np.append(step, np.maximum(_AHEAD * (end - knots[0]), step)))
        known = np.append(knots[knots < end], end)
        feature = np.searchsorted(spaces.locator.column, self.column or 0)
        first, season = spaces.first[feature], YEAR * (spaces.columns[feature].kind is DATE)
        ahead = np.mean([trend.weights(knots, end, later, season) for trend in trends], axis=0)
        weights = np.vstack([interpolation_weights(known, knots), ahead])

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
