"""An additive model's functions, read off its coefficients for plotting."""

from itertools import groupby

import numpy as np

from sumsep_cli.models.additive.encoding import Encoding
from sumsep_cli.models.explain.effects import Effect
from sumsep_cli.models.inputs.columns import Column


def additive_effects(
    columns: list[Column], encoding: Encoding, coef: np.ndarray, occupancy: np.ndarray
) -> list[Effect]:
    """One effect for each column that varies. `occupancy` is the training rows' share by slot."""
    effects = []
    placed = zip(encoding.blocks, encoding.starts, strict=True)
    for source, own in groupby((p for p in placed if p[0].kind != "bias"), lambda p: p[0].source):
        column = columns[source]
        values, at_gap, variance = np.zeros((1, len(coef))), np.zeros(len(coef)), 0.0
        for block, start in own:
            slots = slice(start, start + block.top + 1)
            table = coef[:, slots].T
            variance += float(np.mean(occupancy[slots] @ table**2))
            at_gap += [np.interp(block.fill, range(len(table)), output) for output in table.T]
            if block.kind == "categories":
                table = table[1 : len(table) - column.has_missing]
            values = values + (table[0] if block.kind == "gaps" else table)
        categorical = column.categories is not None
        knots = np.linspace(column.low, column.high, len(values))
        effects.append(
            Effect(
                name=column.name,
                categorical=categorical,
                positions=np.array(column.categories) if categorical else knots,
                values=values,
                missing=at_gap if column.has_missing else None,
                importance=variance**0.5,
            )
        )
    return effects
