"""Every kind of model in the one form that the query evaluates: a sum of products of curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.additive.functions import AdditiveFunctions
from sumsep_cli.models.additive.projection import Projector, numeric_matrix
from sumsep_cli.models.fitted import Scorer
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.tables.columns.categories import UNSEEN
from sumsep_cli.tables.columns.column import Column


class Curves(NamedTuple):
    """The factors of one feature: linear between the knots, and level beyond them."""

    source: int  # the place of the feature among the layer's inputs
    knots: np.ndarray  # for categories, their codes, from UNSEEN on
    terms: np.ndarray  # those that use the feature
    values: np.ndarray  # [knot, term of `terms`], and a last row for a missing value
    origin: float = 0.0  # from which the knots are measured, so that they need no rounding


class Layer(NamedTuple):
    """Output k is intercepts[k] + Σ_l mixing[l, k] Π (the curves that term l uses)."""

    curves: list[Curves]
    mixing: np.ndarray  # [term, output]
    intercepts: np.ndarray  # [output]

    def n_numbers(self) -> int:
        return sum(curves.values.size for curves in self.curves) + int((self.mixing != 0).sum())


def model_layers(scorer: Scorer) -> tuple[Layer | None, Layer]:
    """The projection, if there is one, and the layer that gives the model's outputs."""
    if isinstance(scorer, Expansion):
        return None, _separable_layer(scorer)
    projector = scorer.projector
    projection = None if projector is None else _projection_layer(projector, scorer.columns)
    return projection, _additive_layer(scorer)


def _separable_layer(expansion: Expansion) -> Layer:
    spaces, curves = expansion.spaces, []
    for i, mean in enumerate(expansion.means() if len(spaces) else ()):
        column, source = spaces.columns[i], int(spaces.locator.column[i])
        factors = expansion.factors[spaces.first[i] : spaces.first[i + 1]]
        count = spaces.n_values[i]
        values = np.vstack([factors[:count], factors[count] if column.has_missing else mean])
        if column.categories is None:
            knots = np.asarray(spaces.knots[source], float)
        else:
            knots, values = _codes(column), np.vstack([mean, values])
        if len(terms := np.flatnonzero((factors != 1).any(axis=0))):
            curves.append(Curves(source, knots, terms, values[:, terms]))
    return Layer(curves, expansion.mixing, expansion.intercepts)


def _additive_layer(scorer: AdditiveFunctions) -> Layer:
    functions, encoding = [], scorer.encoding
    for block, start in zip(encoding.blocks, encoding.starts, strict=True):
        slots = np.arange(block.top + 1)
        table = scorer.coef[:, start + slots]
        missing = [np.interp(block.fill, slots, row) for row in table]
        knots = slots / block.scale if block.scale else np.zeros(1)
        if block.kind != "bias":
            values = np.vstack([table.T[: len(knots)], missing])
            functions.append((block.source, knots, values, block.low))
    return _sum_of(functions, scorer.intercepts)


def _projection_layer(projector: Projector, columns: Sequence[Column]) -> Layer:
    """A projection is itself additive, with an output for each direction."""
    functions, first = [], 0
    for source, column in enumerate(columns):
        if column.varies:
            is_number = column.categories is None
            knots = np.unique([column.low, column.high]) if is_number else _codes(column)
            numbers = numeric_matrix(np.append(knots, np.nan)[:, None], [column])
            own = slice(first, first := first + numbers.shape[1])
            part = Projector(
                projector.means[own], projector.spreads[own], projector.directions[:, own]
            )
            functions.append((source, knots, part.project(numbers), 0.0))
    return _sum_of(functions, np.zeros(len(projector.directions)))


def _sum_of(
    functions: list[tuple[int, np.ndarray, np.ndarray, float]], intercepts: np.ndarray
) -> Layer:
    """From each function's source, knots, `values[knot or missing, output]` and origin."""
    outputs = len(intercepts)
    curves = [
        Curves(source, knots, outputs * place + np.arange(outputs), values, origin)
        for place, (source, knots, values, origin) in enumerate(functions)
    ]
    return Layer(curves, np.tile(np.eye(outputs), (len(curves), 1)), intercepts)


def _codes(column: Column) -> np.ndarray:
    return np.arange(UNSEEN, len(column.categories or ()), dtype=float)
