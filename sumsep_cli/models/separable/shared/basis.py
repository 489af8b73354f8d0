"""Garcke's multi-scale tents on any knots, scaled so that a ridge on them penalises roughness."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.multiscale import Basis
from sumsep_cli.models.separable.shared.rows import LocatedRows
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.dates import DAY_PARTS

_SMALLEST_SPREAD = 0.2
_END_SCALE, _TENT_SCALE, _CATEGORY_SCALE = 0.7, 0.5, 0.8
_RARE_ROWS = 10  # a category with this many rows may vary half as much as a common one


class Smoothness(NamedTuple):
    """How large and how rough a factor is when its coefficients are standard normal."""

    size: float = 1.2
    bend: float = 1.0  # the tents' size, relative to the straight line
    power: float = 0.7  # a tent's size is this power of its width: 0.5 is Brownian, 1.5 smooth
    warp: float = 0.8  # 0 measures widths in the feature's own units, 1 in its normal scores
    ceiling: float = 2.0  # factors lie between 0 and this; with 0 they take any value
    crowding: float = 0.15  # categories vary less, by this power of their number


def multiscale_basis(
    rows: LocatedRows,
    smoothness: Smoothness,
    directions: np.ndarray | int = 0,
    width: float | None = None,
) -> Basis:
    """`directions[feature]` are monotone constraints, which need a ceiling.

    `width` is the number of factors in a term, if it is not that of the entries in a row.
    """
    spaces, mass, feature = rows.spaces, rows.mass, rows.spaces.feature
    order, parents = _refinement(spaces)
    warp, is_knot = smoothness.warp, ~np.isnan(spaces.knot)
    places = np.nan_to_num((1 - warp) * spaces.unit_positions() + warp * spaces.normal_scores(mass))

    left, right = abs(np.append(places, 0)[parents] - places[:, None]).T
    span, is_tent = np.maximum(left + right, 1e-9), parents[:, 0] < spaces.n_states
    shares = (np.column_stack([right, left]) / span[:, None]).clip(1e-6, 1) * is_tent[:, None]

    # A holiday differs from the next day as much as from any other.
    is_day = np.array([column.date_part in DAY_PARTS for column in spaces.columns], bool)
    power = np.where(is_day[feature], 0, smoothness.power)
    tents = smoothness.bend * _TENT_SCALE * (4 * left * right / span) ** power
    spread = np.maximum(spaces.mean_and_spread(places, mass * is_knot)[1], _SMALLEST_SPREAD)
    numbers = np.where(is_tent, tents, _END_SCALE) / spread[feature]
    counts = mass * rows.n_rows
    categories = _CATEGORY_SCALE * np.sqrt(counts / (counts + _RARE_ROWS))
    categories /= np.maximum(spaces.sizes[feature] / 4, 1) ** smoothness.crowding
    scale = (
        np.where(is_knot, numbers, categories)
        * smoothness.size
        / np.sqrt(width or rows.entries_per_row)
    )

    centre = np.where(np.isin(feature, feature[rows.skipped]), 0, mass)
    centre[rows.skipped] = 1
    return Basis(
        spaces.first.astype(np.uint64),
        order.astype(np.uint32),
        parents.astype(np.uint32),
        shares.astype(np.float32),
        scale.astype(np.float32),
        centre.astype(np.float32),
        float(smoothness.ceiling),
        np.zeros(len(spaces), np.float32) + np.float32(directions),
        spaces.n_values.astype(np.uint64),
        np.resize(np.array([1, -1], np.float32), (1, LANES)) * np.any(directions),
    )


def _refinement(spaces: Spaces) -> tuple[np.ndarray, np.ndarray]:
    """The states from coarse to fine, and the two between which each inner knot was added."""
    order, parents = np.arange(spaces.n_states), np.full((spaces.n_states, 2), spaces.n_states)
    for i in np.flatnonzero(~spaces.categorical & (spaces.n_values > 2)):
        first, count = spaces.first[i], spaces.n_values[i]
        splits = first + _bisections(count)
        order[first + 1 : first + count] = first + count - 1, *splits[:, 0]
        parents[splits[:, 0]] = splits[:, 1:]
    return order, parents


@cache
def _bisections(count: int) -> np.ndarray:
    """Rows of (middle, low, high) from halving the knots 0 to count - 1, breadth first."""
    splits, spans = [], [(0, count - 1)]
    for low, high in spans:
        if high - low > 1:
            middle = (low + high) // 2
            splits.append((middle, low, high))
            spans += [(low, middle), (middle, high)]
    return np.array(splits)
