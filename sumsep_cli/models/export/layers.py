"""Every kind of model in the one form that ONNX and SQL translate: layers of curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.models.additive.functions import AdditiveFunctions
from sumsep_cli.models.additive.projection import Projector, numeric_matrix
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.tables.columns.categories import UNSEEN
from sumsep_cli.tables.columns.column import Column, needed_inputs


class Curves(NamedTuple):
    """The functions of one feature: linear between the knots, and level beyond them."""

    source: int  # the place of the feature among the layer's inputs
    knots: np.ndarray | None  # None for categories
    terms: np.ndarray  # those that use the feature
    # [state, term of `terms`]. A gap comes first, and then the knots or UNSEEN and the categories.
    values: np.ndarray
    origin: float = 0.0  # from which the knots are measured, so that they need no rounding


class Layer(NamedTuple):
    """Output k is intercepts[k] + Σ_l mixing[l, k] Π (the curves that term l uses)."""

    curves: list[Curves]
    mixing: np.ndarray  # [term, output]
    intercepts: np.ndarray  # [output]
    adds: bool = False  # whether a term is the sum of its curves, in place of their product

    def n_numbers(self) -> int:
        return sum(curves.values.size for curves in self.curves) + int((self.mixing != 0).sum())


def model_layers(model: FittedModel) -> tuple[Layer | None, Layer]:
    """Any projection, and the layer that gives the outputs from its directions and the columns."""
    scorer, remedy = model.scorer, "Use the model file, or fit the model without"
    if model.local:
        raise InputError(
            f"An export cannot search for the neighbours of local terms. {remedy} them."
        )
    if texts := [
        model.columns[i].name for i in needed_inputs(model.columns) if model.columns[i].words
    ]:
        raise InputError(f"An export cannot hold the words of the text {texts[0]!r}. {remedy} it.")
    if isinstance(scorer, Expansion):
        return None, _separable_layer(scorer)
    projector = scorer.projector
    projection = None if projector is None else _projection_layer(projector, scorer.columns)
    return projection, _additive_layer(scorer)


def _separable_layer(expansion: Expansion) -> Layer:
    spaces, curves, mixing = expansion.spaces, [], expansion.mixing
    varies = (expansion.factors != 1).any(axis=0)
    for i, mean in enumerate(expansion.means()[:, varies] if len(spaces) else ()):
        column, source = spaces.columns[i], int(spaces.locator.column[i])
        factors, count = (
            expansion.factors[spaces.first[i] : spaces.first[i + 1]],
            spaces.n_values[i],
        )
        factors, is_number = factors[:, varies], column.categories is None
        gap = factors[count] if column.has_missing else mean
        values = np.vstack([gap, *[mean] * (not is_number), factors[:count]])
        knots = np.asarray(spaces.knots[source], float) if is_number else None
        if len(terms := np.flatnonzero((factors != 1).any(axis=0))):
            curves.append(Curves(source, knots, terms, values[:, terms]))
    return Layer(curves, mixing[varies], expansion.intercepts + mixing[~varies].sum(axis=0))


def _additive_layer(scorer: AdditiveFunctions) -> Layer:
    curves, encoding, outputs = [], scorer.encoding, np.arange(len(scorer.intercepts))
    arguments = scorer.arguments.columns()
    for block, start in zip(encoding.blocks, encoding.starts, strict=True):
        slots = np.arange(block.top + 1)
        table = scorer.coef[:, start + slots]
        gap = [np.interp(block.fill, slots, row) for row in table]
        knots = slots / block.scale if block.scale else np.zeros(1)
        if block.kind != "bias":
            values = np.vstack([gap, table.T[: len(knots)]])
            curves.append(Curves(block.source, knots, outputs, values, block.low))
            if (known := arguments[block.source].categories) is not None:
                codes = np.arange(UNSEEN, len(known)) - block.low
                by_code = [np.interp(codes, knots, own) for own in values[1:].T]
                curves[-1] = Curves(block.source, None, outputs, np.c_[gap, by_code].T)
    return Layer(curves, np.eye(len(outputs)), scorer.intercepts, adds=True)


def _projection_layer(projector: Projector, columns: Sequence[Column]) -> Layer:
    """A projection is itself additive, with an output for each direction."""
    curves, first, outputs = [], 0, np.arange(len(projector.directions))
    for source, column in enumerate(columns):
        if column.varies:
            knots = np.unique([column.low, column.high]) if column.categories is None else None
            states = np.arange(UNSEEN, len(column.categories or ())) if knots is None else knots
            numbers = numeric_matrix(np.append(np.nan, states)[:, None], [column])
            own = slice(first, first := first + numbers.shape[1])
            part = Projector(
                projector.means[own], projector.spreads[own], projector.directions[:, own]
            )
            curves.append(Curves(source, knots, outputs, part.project(numbers)))
    return Layer(curves, np.eye(len(outputs)), np.zeros(len(outputs)), adds=True)
