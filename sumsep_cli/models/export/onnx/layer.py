"""The outputs of one layer, as ONNX nodes.

Terms that use the same features form a bundle, with one table of their factors on those features.
Bundles of one shape are evaluated together. So the size and the work follow the factors that the
model uses, and the number of nodes depends on neither the terms nor the columns. If the terms
use much of the table they form one bundle, as each further node costs more than many factors of 1.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.export.layers import Curves, Layer
from sumsep_cli.models.export.onnx.graph import DOUBLE, INT64, Graph
from sumsep_cli.tables.columns.categories import UNSEEN

_DENSE_SHARE, _FEW_FACTORS = 0.25, 4_000


class Bundles(NamedTuple):
    features: np.ndarray  # [bundle, feature of the bundle]
    terms: np.ndarray  # [bundle, term of the bundle]


def layer_outputs(graph: Graph, matrix: str, layer: Layer, places: Sequence[int]) -> str:
    """[row, output]. The columns of `matrix` are the layer's inputs at these rising `places`."""
    if not layer.curves:
        shape = graph.op(
            "Concat", graph.op("Shape", matrix, end=1), [len(layer.intercepts)], axis=0
        )
        return graph.op("Expand", layer.intercepts, shape)
    uses, by_feature = np.zeros((len(layer.curves), len(layer.mixing)), bool), []
    for flags, curves in zip(uses, layer.curves, strict=True):
        flags[curves.terms] = True
        by_feature.append(np.ones((len(curves.values), len(layer.mixing))))
        by_feature[-1][:, curves.terms] = curves.values
    uses |= uses.mean() >= _DENSE_SHARE or uses.size <= _FEW_FACTORS
    all_bundles = _bundles(uses)
    sources = np.searchsorted(places, [curves.source for curves in layer.curves])

    def outputs(graph: Graph, block: str) -> str:
        located = _locate(graph, graph.op("Gather", block, sources, axis=1), layer.curves)
        parts = [_terms(graph, *located, by_feature, own, layer.adds) for own in all_bundles]
        terms = graph.op("Concat", *parts, axis=1) if parts[1:] else parts[0]
        mixing = layer.mixing[np.concatenate([own.terms.ravel() for own in all_bundles])]
        return graph.op("Gemm", terms, mixing, layer.intercepts)

    most_knots = max(0 if curves.knots is None else len(curves.knots) for curves in layer.curves)
    return graph.in_row_blocks(matrix, max(int(uses.sum()), len(uses) * most_knots), outputs)


def _bundles(uses: np.ndarray) -> list[Bundles]:
    """From `uses[feature, term]`, an entry for each shape of bundle."""
    terms_by_features = defaultdict(list)
    for term, flags in enumerate(uses.T):
        terms_by_features[tuple(np.flatnonzero(flags).tolist())].append(term)
    by_shape = defaultdict(list)
    for features, terms in terms_by_features.items():
        by_shape[len(features), len(terms)].append((features, terms))
    return [Bundles(*map(np.array, zip(*same, strict=True))) for same in by_shape.values()]


def _locate(graph: Graph, block: str, features: list[Curves]) -> tuple[str, str]:
    """The state within each feature, and the fraction of the way to the next.

    Their shapes are [row, feature] and [row, feature, 1].
    """
    knots = [np.zeros(0) if curves.knots is None else curves.knots for curves in features]
    sizes = np.array([len(curves.values) for curves in features])
    inner = np.full((len(knots), max(3, *map(len, knots)) - 2), np.inf)
    starts, slopes = np.zeros((2, sizes.sum(), 1))
    for row, own, first in zip(inner, knots, sizes.cumsum() - sizes + 1, strict=True):
        row[: len(own[1:-1])], cells = own[1:-1], slice(first, first + len(own[1:]))
        starts[cells, 0], slopes[cells, 0] = (
            own[:-1],
            1 / np.where(np.diff(own), np.diff(own), np.inf),
        )

    is_gap = graph.op("IsNaN", block)
    values = graph.op("Where", is_gap, 0.0, block)
    if any(origins := [curves.origin for curves in features]):
        values = graph.op("Sub", values, np.array(origins, float))
    upright = graph.op("Unsqueeze", values, [-1])
    passed = graph.op("Cast", graph.op("Less", inner, upright), to=DOUBLE)
    passed = graph.op("ReduceSum", passed, [-1], keepdims=0)
    is_category = np.array([curves.knots is None for curves in features])
    present = graph.op("Where", is_category, values, passed)
    present = graph.op("Add", present, 1.0 - UNSEEN * is_category)
    states = graph.op("Cast", graph.op("Where", is_gap, 0.0, present), to=INT64)

    places = graph.op("Add", states, sizes.cumsum() - sizes)
    start, slope = (graph.op("Gather", table, places) for table in (starts, slopes))
    fractions = graph.op("Mul", graph.op("Sub", upright, start), slope)
    return states, graph.op("Clip", fractions, 0.0, 1.0)


def _terms(
    graph: Graph,
    states: str,
    fractions: str,
    by_feature: list[np.ndarray],
    bundles: Bundles,
    adds: bool,
) -> str:
    """[row, term]: the product, or the sum, of each term's curves."""
    pieces = [
        by_feature[feature][:, terms]
        for features, terms in zip(*bundles, strict=True)
        for feature in features
    ]
    sizes = np.array([len(piece) for piece in pieces])
    zero_states = (sizes.cumsum() - sizes).reshape(bundles.features.shape)
    table = np.concatenate([*pieces, pieces[-1][-1:]])  # so that every state has a next one
    if bundles.features.shape == (1, len(by_feature)):
        zero_states = zero_states[0]
    else:
        states, fractions = (
            graph.op("Gather", by_row, bundles.features, axis=1) for by_row in (states, fractions)
        )
    values = graph.interpolate(table, graph.op("Add", states, zero_states), fractions)
    if adds:
        return graph.op("Flatten", graph.op("ReduceSum", values, [-2]), axis=1)
    return graph.op("Flatten", _product(graph, values, bundles.features.shape[1]), axis=1)


def _product(graph: Graph, values: str, count: int) -> str:
    """Over the last axis but one, by halves: older onnxruntimes have no ReduceProd for doubles."""
    if count == 1:
        return values
    first, second, *odd = graph.split(values, [count // 2] * 2 + [1] * (count % 2), axis=-2)
    product = _product(graph, graph.op("Mul", first, second), count // 2)
    return graph.op("Mul", product, *odd) if odd else product
