"""The three tables of numbers that hold a layer.

Terms stand side by side in blocks, so that one joined row does the work of several.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.export.sql.layers import Curves, Layer

LARGEST = 1e300  # inputs are clipped to this size
MISSING = 1e301  # stands for a missing input, since NULL cannot be joined on
_BLOCK_TERMS = 16


class Table(NamedTuple):
    integers: list[str]  # the names of the first columns
    doubles: list[str]  # and of the others
    rows: np.ndarray


class LayerTables(NamedTuple):
    """A state is a knot, a category or the missing value of one feature."""

    cells: Table  # for a feature's values in (above, up_to], the two states that they lie between
    factors: Table  # for a state and a block that uses its feature, the factor of each term
    weights: Table  # for a block and an output, the weight of each term


def layer_tables(layer: Layer) -> LayerTables:
    curves, mixing, intercepts = _without_constant_terms(layer)
    width = min(len(mixing), _BLOCK_TERMS)
    order = _similar_terms_together(curves, len(mixing))
    blocks, lanes = np.divmod(np.argsort(order), width)

    cells, factors, first = [], [], 0
    for feature, (_, knots, terms, values, _) in enumerate(curves):
        states = first + np.arange(len(values))
        first += len(states)
        cells += [(feature, *cell) for cell in _cells(knots, states)]
        for block in np.unique(blocks[terms]):
            own, table = blocks[terms] == block, np.ones((len(states), width))
            table[:, lanes[terms[own]]] = values[:, own]
            factors.append(np.column_stack([states, np.full(len(states), block), table]))

    weights = []
    for block in range(blocks.max() + 1):
        own = mixing[order[block * width :][:width]].T
        own = np.pad(own, [(0, 0), (0, width - own.shape[1])])
        for output in np.flatnonzero(own.any(axis=1) | (block == 0)):
            weights.append((block, output, 0 if block else intercepts[output], *own[output]))

    names = [f"t{lane}" for lane in range(width)]
    bounds = ["above", "up_to", "knot", "slope"]
    return LayerTables(
        Table(["feature", "state", "next_state"], bounds, np.array(cells)),
        Table(["state", "block"], names, np.vstack(factors)),
        Table(["block", "output_number"], ["intercept", *names], np.array(weights)),
    )


def _cells(knots: np.ndarray, states: np.ndarray) -> list[tuple[float, ...]]:
    between = [
        (state, state + 1, low, high, low, 1 / (high - low))
        for state, (low, high) in zip(states, pairwise(knots), strict=False)
        if high > low
    ]
    return [
        (states[0], states[0], -MISSING / 2, knots[0], 0, 0),
        *between,
        (states[-2], states[-2], knots[-1], MISSING / 2, 0, 0),
        (states[-1], states[-1], MISSING / 2, 2 * MISSING, 0, 0),
    ]


def _without_constant_terms(layer: Layer) -> Layer:
    """A term with no curve would have no rows to multiply, so it joins the intercepts."""
    used = np.zeros(len(layer.mixing), bool)
    for curves in layer.curves:
        used[curves.terms] = True
    intercepts, places = layer.intercepts + layer.mixing[~used].sum(axis=0), used.cumsum() - 1
    kept = [curves._replace(terms=places[curves.terms]) for curves in layer.curves]
    return Layer(kept, layer.mixing[used], intercepts)


def _similar_terms_together(curves: list[Curves], n_terms: int) -> np.ndarray:
    """A block pays for every feature that any of its terms uses."""
    features: list[list[int]] = [[] for _ in range(n_terms)]
    for feature, own in enumerate(curves):
        for term in own.terms.tolist():
            features[term].append(feature)
    return np.array(sorted(range(n_terms), key=features.__getitem__))
