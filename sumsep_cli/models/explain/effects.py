"""What a fitted model does with each feature, in the user's own names and units."""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.separable.expansion import Expansion


class Effect(NamedTuple):
    name: str
    categorical: bool
    positions: np.ndarray  # knots, or the categories' names
    values: np.ndarray  # [position, output], centred on the training rows
    missing: np.ndarray | None  # [output]
    importance: float  # on the scale of the decision value


def feature_effects(estimator: Any) -> list[Effect]:
    """One effect for each feature that the model uses."""
    return estimator._effects()


def separable_effects(expansion: Expansion) -> list[Effect]:
    """Partial dependence, taking the features as independent; sums of products give it exactly.

    The importance is the root of the variance that goes when the feature is averaged out, so a
    feature that acts only together with others counts although its own curve is flat.
    """
    spaces = expansion.spaces
    if not len(spaces):
        return []
    means = expansion.means()
    blocks = np.split(expansion.factors, spaces.first[1:-1])
    masses = np.split(expansion.mass, spaces.first[1:-1])
    centred = [block - mean for block, mean in zip(blocks, means, strict=True)]
    curves, mixing = _without_each(means), expansion.mixing
    moments = np.array([(b.T * m) @ b for b, m in zip(blocks, masses, strict=True)])
    others = _without_each(moments) * (mixing @ mixing.T / mixing.shape[1])
    effects = []
    for i, column in enumerate(spaces.columns):
        values, count = (centred[i] * curves[i]) @ mixing, spaces.n_values[i]
        variance = (((centred[i].T * masses[i]) @ centred[i]) * others[i]).sum()
        effects.append(
            Effect(
                name=column.name,
                categorical=column.categories is not None,
                positions=_positions(expansion, i),
                values=values[:count],
                missing=values[count] if column.has_missing else None,
                importance=float(np.sqrt(max(variance, 0))),
            )
        )
    return effects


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


def _positions(expansion: Expansion, i: int) -> np.ndarray:
    spaces = expansion.spaces
    return np.array(spaces.columns[i].categories or spaces.knots[spaces.locator.column[i]])


def _without_each(factors: np.ndarray) -> np.ndarray:
    """For each i, the product over the first axis of all but `factors[i]`."""
    ones = np.ones_like(factors[:1])
    before = np.cumprod(np.concatenate([ones, factors[:-1]]), axis=0)
    return before * np.cumprod(np.concatenate([ones, factors[:0:-1]]), axis=0)[::-1]
