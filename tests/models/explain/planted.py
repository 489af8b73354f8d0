"""Models with chosen factors, and their variances and Shapley values by enumeration."""

from itertools import combinations, product
from math import comb

import numpy as np

from sumsep_cli import SumSepClassifier
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import Column


def random_expansion(d, terms, outputs=1, *, knots=3, spread=0.7, unused=0.3, parts=0, seed=1):
    """Number columns on [0, 1]. The last `parts` are parts of the first, which is then a date."""
    rng = np.random.default_rng(seed)
    columns = [Column(f"x{i}", 0.0, 1.0, source=0 if i >= d - parts else None) for i in range(d)]
    spaces = Spaces(columns, [np.linspace(0, 1, knots)] * d)
    factors = 1 + spread * rng.normal(size=(d, knots, terms)) * (rng.random((d, 1, terms)) > unused)
    mass = rng.dirichlet(np.full(knots, 5), d).ravel()
    mixing, intercepts = rng.normal(size=(terms, outputs)), rng.normal(size=outputs)
    return Expansion(spaces, mass, factors.reshape(-1, terms), mixing, intercepts)


def model_of(expansion):
    model, outputs = SumSepClassifier(), len(expansion.intercepts)
    classes, link = np.arange(max(outputs, 2)), "logit" if outputs == 1 else "softmax"
    model._fitted = FittedModel(list(expansion.spaces.columns), expansion, classes, link)
    return model


def on_grid(expansion):
    """The values [knot, ..., knot, output], and each feature's masses."""
    knots = expansion.spaces.knots
    values = expansion.values(np.array(list(product(*knots))))
    return values.reshape(*map(len, knots), -1), expansion.mass.reshape(len(knots), -1)


def averaged(values, masses, features):
    for i in features:
        values = np.expand_dims(np.tensordot(values, masses[i], (i, 0)), i)
    return values


def shapley_sum(worth, players):
    """From the definition. `worth(known)` is the mean value when these players are known."""
    worths = {
        frozenset(known): worth(known)
        for size in range(len(players) + 1)
        for known in combinations(players, size)
    }
    values = [
        sum(
            (worths[known | {player}] - before)
            / (len(players) * comb(len(players) - 1, len(known)))
            for known, before in worths.items()
            if player not in known
        )
        for player in players
    ]
    return np.array([*values, worths[frozenset()]])
