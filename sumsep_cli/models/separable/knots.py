"""Where the knots of each number column go."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sumsep_cli.models.inputs.columns import kernel_block
from sumsep_cli.models.inputs.sparsity import MOSTLY, dense_column, nonzeros
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import Column

_PROBE_ROWS = 64
_QUANTILE_ROWS = 50_000


def place_knots(
    columns: Sequence[Column],
    matrix: np.ndarray,
    levels: Sequence[int],
    *,
    by_rank: float = 0.0,
    unit_range: bool = False,
) -> Spaces:
    """Give column i 2^levels[i] cells, or one if it takes only two values.

    The knots are even where `by_rank` is 0, at quantiles where it is 1, and else in between.
    """
    low, high = np.array([(c.low, c.high) for c in columns]).T
    probe = kernel_block(matrix, slice(_PROBE_ROWS))
    two_valued = ((probe == low) | (probe == high)).all(axis=0)
    steps = {level: np.arange(2**level + 1) / 2**level for level in {0, *levels}}
    knots: list[Any] = []
    for i, (column, level, binary) in enumerate(zip(columns, levels, two_valued, strict=True)):
        if column.categories is not None or not column.varies:
            knots.append(())
        elif column.high == column.low:
            knots.append((column.low,))
        elif by_rank:
            knots.append(_quantile_knots(column, dense_column(matrix, i), steps[level], by_rank))
        else:
            binary = binary and not _has_inner_values(column, dense_column(matrix, i))
            start, span = (0, 1) if unit_range else (column.low, column.high - column.low)
            knots.append(start + span * steps[0 if binary else level])
    return Spaces(columns, knots)


def _has_inner_values(column: Column, values: np.ndarray) -> bool:
    return bool(((values > column.low) & (values < column.high)).any())


def mixed_knots(columns: Sequence[Column], matrix: Any, levels: Sequence[int]) -> Spaces:
    """Knots midway between even spacing and quantiles, for an array or a CSC matrix.

    A column that is mostly zero has a knot there, so that those rows can be skipped.
    """
    stride = 1 + matrix.shape[0] // _QUANTILE_ROWS
    matrix = matrix[::stride] if stride > 1 else matrix
    knots: list[Any] = []
    for i, (column, level) in enumerate(zip(columns, levels, strict=True)):
        if column.categories is not None or not column.varies:
            knots.append(())
            continue
        values = nonzeros(matrix, i)[1]
        zeros = matrix.shape[0] - len(values)
        # The count of the commonest value is capped, so further zeros would change nothing.
        values = np.append(values, np.zeros(min(zeros, len(values) + 3)))
        places = _quantile_knots(column, values, np.arange(2**level + 1) / 2**level, 0.5)
        if zeros > MOSTLY * matrix.shape[0] and column.low < 0 < column.high:
            places = np.union1d(places, 0)
        knots.append(places)
    return Spaces(columns, knots)


def _quantile_knots(
    column: Column, values: np.ndarray, steps: np.ndarray, by_rank: float
) -> np.ndarray:
    """Tied values take only one knot. If there are few distinct values, each gets a knot."""
    values = values[:: 1 + len(values) // _QUANTILE_ROWS]
    values = np.append(values[~np.isnan(values)], (column.low, column.high))
    distinct, counts = np.unique(values, return_counts=True)
    if column.high == column.low:
        return np.array([column.low])
    if len(distinct) <= len(steps):
        return distinct
    counts = np.minimum(counts, max(counts.sum() - counts.max(), len(steps)) / len(steps))
    ranks = counts.cumsum() - counts / 2
    places = by_rank * (ranks - ranks[0]) / (ranks[-1] - ranks[0])
    places += (1 - by_rank) * (distinct - column.low) / (column.high - column.low)
    return np.interp(steps, places, distinct)


def among(coarse: Spaces, fine: Spaces, columns: Sequence[Column]) -> Spaces:
    """With each knot moved to the nearest fine one, so that those hold any coarse model."""
    knots = list(coarse.knots)
    for i, (own, every) in enumerate(zip(coarse.knots, fine.knots, strict=True)):
        if len(own):
            places = np.interp(own, every, np.arange(len(every))).round().astype(int)
            knots[i] = every[np.unique(places)]
    return Spaces(columns, knots)


def interpolation_weights(points: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """[point, knot]"""
    places = np.interp(points, knots, np.arange(len(knots)))
    return (1 - abs(places[:, None] - np.arange(len(knots)))).clip(0)
