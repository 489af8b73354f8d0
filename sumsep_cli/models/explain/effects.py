"""What a fitted model does with each feature, in the user's own names and units."""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.explain.players import players_of
from sumsep_cli.models.explain.variances import Variances
from sumsep_cli.models.separable.expansion import Expansion


class Effect(NamedTuple):
    """How the decision value changes with one feature. A date has one for each of its parts."""

    name: str
    categorical: bool
    positions: np.ndarray  # knots, or the categories' names
    values: np.ndarray  # [position, output], centred on the training rows
    missing: np.ndarray | None  # [output]
    importance: float  # of its whole input column, on the scale of the decision value
    shares: np.ndarray  # [position] of the training rows; the rest are missing
    player: int  # the place of its input column
    date_part: str | None


def feature_effects(estimator: Any) -> list[Effect]:
    """One effect for each feature that the model uses."""
    return estimator._effects()


def separable_effects(expansion: Expansion) -> list[Effect]:
    """Partial dependence, taking the features as independent; sums of products give it exactly.

    The importance is the root of the variance that goes when the column is averaged out, so a
    column that acts only together with others counts although its own curve is flat.
    """
    spaces = expansion.spaces
    if not len(spaces):
        return []
    means, variances = expansion.means(), Variances(expansion)
    importances = dict(zip(variances.columns, np.sqrt(variances.totals()), strict=True))
    players, others = players_of(spaces.columns, spaces.locator.column), _without_each(means)
    effects = []
    for i, column in enumerate(spaces.columns):
        states, count = slice(spaces.first[i], spaces.first[i + 1]), spaces.n_values[i]
        values = ((expansion.factors[states] - means[i]) * others[i]) @ expansion.mixing
        missing = None
        if column.has_missing and column.source is None:
            own = players == players[i]  # a date's parts are all missing at once
            at_gap = [_at_gap(expansion, means, k) for k in np.flatnonzero(own)]
            rise = np.prod(at_gap, axis=0) - means[own].prod(axis=0)
            missing = (rise * means[~own].prod(axis=0)) @ expansion.mixing
        effects.append(
            Effect(
                name=column.name,
                categorical=column.categories is not None,
                positions=_positions(expansion, i),
                values=values[:count],
                missing=missing,
                importance=float(importances[players[i]]),
                shares=expansion.mass[states][:count],
                player=int(players[i]),
                date_part=column.date_part,
            )
        )
    return effects


def pair_interaction(
    expansion: Expansion, features: tuple[int, int], states: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """[state, state, output]: what two features do together beyond the sum of their effects.

    A feature's `states` count its positions from 0; the next after those is the missing value.
    """
    means = expansion.means()
    first, second = (
        expansion.factors[expansion.spaces.first[i] + own] - means[i]
        for i, own in zip(features, states, strict=True)
    )
    mixing = np.delete(means, features, axis=0).prod(axis=0)[:, None] * expansion.mixing
    return np.array([(row * second) @ mixing for row in first])


def term_factors(estimator: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each feature, its positions and `values[position, term]` of the first output.

    Each term's magnitude is spread evenly: its factors have the same maximum.
    """
    expansion = estimator.expansion_
    spaces, coefficients = expansion.spaces, expansion.factors[:, expansion.mixing[:, 0] != 0]
    maxima = np.maximum.reduceat(abs(coefficients), spaces.first[:-1])
    spread = coefficients * (np.exp(np.log(maxima).mean(axis=0)) / maxima)[spaces.feature]
    return [
        (_positions(expansion, i), spread[spaces.first[i] :][: spaces.n_values[i]])
        for i in range(len(spaces))
    ]


def _at_gap(expansion: Expansion, means: np.ndarray, i: int) -> np.ndarray:
    spaces = expansion.spaces
    return expansion.factors[spaces.locator.missing[i]] if spaces.has_missing[i] else means[i]


def _positions(expansion: Expansion, i: int) -> np.ndarray:
    spaces = expansion.spaces
    return np.array(spaces.columns[i].categories or spaces.knots[spaces.locator.column[i]])


def _without_each(factors: np.ndarray) -> np.ndarray:
    """For each i, the product over the first axis of all but `factors[i]`."""
    ones = np.ones_like(factors[:1])
    before = np.cumprod(np.concatenate([ones, factors[:-1]]), axis=0)
    return before * np.cumprod(np.concatenate([ones, factors[:0:-1]]), axis=0)[::-1]
