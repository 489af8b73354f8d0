"""An additive model's functions, read off its coefficients."""

from itertools import groupby

import numpy as np

from sumsep_cli.models.additive.encoding import WeightRange
from sumsep_cli.models.additive.functions import AdditiveFunctions
from sumsep_cli.models.explain.effect import Effect
from sumsep_cli.tables.columns.column import Column


def additive_effects(functions: AdditiveFunctions) -> list[Effect]:
    """One effect for each column that varies."""
    columns, encoding = functions.arguments.columns(), functions.encoding
    coef, occupancy = functions.coef, functions.occupancy
    effects = []
    variances, at_gaps = np.zeros(len(columns)), np.zeros((len(columns), len(coef)))
    placed = zip(encoding.blocks, encoding.starts, strict=True)
    for place, own in groupby((p for p in placed if p[0].kind != "bias"), lambda p: p[0].source):
        column, player = columns[place], columns[place].input_place(place)
        values, shares, at_gap = _function(column, list(own), coef, occupancy)
        variances[player] += np.mean(shares @ values**2 + max(1 - shares.sum(), 0) * at_gap**2)
        at_gaps[player] += at_gap  # a date's parts are all missing at once
        categorical = column.categories is not None
        # Even if training showed no gaps, a missing number counts as the mean, which has an effect.
        has_missing = column.source is None and (column.has_missing or not categorical)
        knots = np.linspace(column.low, column.high, len(values))
        effects.append(
            Effect(
                column=column,
                place=place,
                player=player,
                positions=np.array(column.categories) if categorical else knots,
                values=values,
                missing=at_gaps[player] if has_missing else None,
                importance=0.0,
                shares=shares,
            )
        )
    return [e._replace(importance=float(np.sqrt(variances[e.player]))) for e in effects]


def _function(
    column: Column, blocks: list[tuple[WeightRange, int]], coef: np.ndarray, occupancy: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A column's `values[position, output]`, its rows' shares there, and its value at a gap."""
    values, shares, at_gap = np.zeros((1, len(coef))), np.ones(1), np.zeros(len(coef))
    filled = np.ones(1)  # the positions at which the rows with a gap are counted
    for block, start in blocks:
        slots = slice(start, start + block.top + 1)
        table, occupied = coef[:, slots].T, occupancy[slots]
        tent = (1 - abs(np.arange(len(table)) - np.clip(block.fill, 0, block.top))).clip(0)
        at_gap += tent @ table
        if block.kind == "categories":
            known = slice(1, len(table) - column.has_missing)
            values, shares = table[known], occupied[known]
        elif block.kind == "knots":
            values, shares, filled = table, occupied, tent
        else:
            values, shares = values + table[0], (shares - occupied[1] * filled).clip(0)
    return values, shares, at_gap
