"""The outputs of a sum of separable functions, as ONNX nodes.

Terms that use the same features form a bundle, with one table of their factors on those features.
Bundles of one shape are evaluated together. So the size and the work follow the factors that the
model uses, and the number of nodes depends on neither the terms nor the columns. If the terms
use much of the table they form one bundle, as each further node costs more than many factors of 1.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.export.onnx.graph import DOUBLE, INT64, Graph
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.spaces import Spaces

_DENSE_SHARE, _FEW_FACTORS = 0.25, 4_000


class Bundles(NamedTuple):
    features: np.ndarray  # [bundle, feature of the bundle]
    terms: np.ndarray  # [bundle, term of the bundle]


def separable_outputs(graph: Graph, matrix: str, expansion: Expansion) -> str:
    """[row, output], as `Expansion.values`."""
    spaces = expansion.spaces
    uses = np.logical_or.reduceat(expansion.factors != 1, spaces.first[:-1])
    uses[0] |= ~uses.any(axis=0)  # a constant term needs a factor too
    uses |= uses.mean() >= _DENSE_SHARE or uses.size <= _FEW_FACTORS
    all_bundles = _bundles(uses)
    # A feature's neutral state goes before its others, where the code UNSEEN leads.
    factors = np.insert(expansion.factors, spaces.first[:-1], expansion.means(), axis=0)
    by_feature = np.split(factors, _zero_states(spaces)[1:] - 1)

    def outputs(graph: Graph, block: str) -> str:
        states, fractions = _locate(graph, block, spaces)
        products = [_products(graph, states, fractions, by_feature, b) for b in all_bundles]
        terms = graph.op("Concat", *products, axis=1) if products[1:] else products[0]
        mixing = expansion.mixing[np.concatenate([b.terms.ravel() for b in all_bundles])]
        return graph.op("Gemm", terms, mixing, expansion.intercepts)

    width = max(int(uses.sum()), spaces.locator.inner_knots.size)
    return graph.in_row_blocks(matrix, width, outputs)


def _zero_states(spaces: Spaces) -> np.ndarray:
    """Where each feature's state 0 lies, once a neutral state stands before it."""
    return spaces.first[:-1] + np.arange(len(spaces)) + 1


def _bundles(uses: np.ndarray) -> list[Bundles]:
    """From `uses[feature, term]`, an entry for each shape of bundle."""
    terms_by_features = defaultdict(list)
    for term, flags in enumerate(uses.T):
        terms_by_features[tuple(np.flatnonzero(flags).tolist())].append(term)
    by_shape = defaultdict(list)
    for features, terms in terms_by_features.items():
        by_shape[len(features), len(terms)].append((features, terms))
    return [Bundles(*map(np.array, zip(*same, strict=True))) for same in by_shape.values()]


def _locate(graph: Graph, block: str, spaces: Spaces) -> tuple[str, str]:
    """The state within each feature, -1 if neutral, and the fraction of the way to the next.

    Their shapes are [row, feature] and [row, feature, 1].
    """
    locator = spaces.locator
    is_gap = graph.op("IsNaN", block)
    values = graph.op("Where", is_gap, 0.0, block)
    inner_knots = locator.inner_knots.reshape(len(spaces), -1)
    inner_knots = inner_knots[:, : max(np.isfinite(inner_knots).sum(axis=1).max(), 1)]
    upright = graph.op("Unsqueeze", values, [-1])
    passed = graph.op("Less", inner_knots, upright)
    cells = graph.op("ReduceSum", graph.op("Cast", passed, to=DOUBLE), [-1], keepdims=0)
    present = graph.op("Where", spaces.categorical, values, cells)
    gap_states = np.where(spaces.has_missing, spaces.n_values, -1.0)
    states = graph.op("Cast", graph.op("Where", is_gap, gap_states, present), to=INT64)

    places = graph.op("Add", states, _zero_states(spaces))
    by_state = np.nan_to_num([locator.knot, locator.inverse_width])[:, :, None]
    knots, inverse_widths = (
        graph.op("Gather", table, places) for table in np.insert(by_state, spaces.first[:-1], 0, 1)
    )
    fractions = graph.op("Mul", graph.op("Sub", upright, knots), inverse_widths)
    return states, graph.op("Clip", fractions, 0.0, 1.0)


def _products(
    graph: Graph, states: str, fractions: str, by_feature: list[np.ndarray], bundles: Bundles
) -> str:
    """[row, term]: the product of each term's factors."""
    pieces = [
        by_feature[feature][:, terms]
        for features, terms in zip(*bundles, strict=True)
        for feature in features
    ]
    sizes = np.array([len(piece) for piece in pieces])
    zero_states = (sizes.cumsum() - sizes + 1).reshape(bundles.features.shape)
    table = np.concatenate([*pieces, pieces[-1][-1:]])  # so that every state has a next one
    if bundles.features.shape == (1, len(by_feature)):
        zero_states = zero_states[0]
    else:
        states, fractions = (
            graph.op("Gather", by_row, bundles.features, axis=1) for by_row in (states, fractions)
        )
    values = graph.interpolate(table, graph.op("Add", states, zero_states), fractions)
    return graph.op("Flatten", _product(graph, values, bundles.features.shape[1]), axis=1)


def _product(graph: Graph, values: str, count: int) -> str:
    """Over the last axis but one, by halves: older onnxruntimes have no ReduceProd for doubles."""
    if count == 1:
        return values
    first, second, *odd = graph.split(values, [count // 2] * 2 + [1] * (count % 2), axis=-2)
    product = _product(graph, graph.op("Mul", first, second), count // 2)
    return graph.op("Mul", product, *odd) if odd else product
