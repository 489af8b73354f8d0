"""The training rows as the stochastic solver takes them: each a list of the cells it lies in."""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.inputs.columns import kernel_block
from sumsep_cli.models.inputs.sparsity import MOSTLY, dense_column, nonzeros
from sumsep_cli.models.kernels.batches import Entries
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.locate import place_column
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import Column


class LocatedRows(NamedTuple):
    spaces: Spaces
    entries: Entries
    mass: np.ndarray  # [states] each state's share of the weight
    skipped: np.ndarray  # the states for which rows have no entry, and whose factors must be 1

    @property
    def n_rows(self) -> int:
        return len(self.entries.starts) - 1

    @property
    def entries_per_row(self) -> float:
        return max(int(self.entries.starts[-1]) / self.n_rows, 1.0)

    def only(self, features: np.ndarray) -> "LocatedRows":
        """The same rows with some of the features, which are given in rising order."""
        spaces, (starts, states, fractions) = self.spaces, self.entries
        is_kept = np.isin(spaces.feature, features)
        places, kept = (is_kept.cumsum() - is_kept).astype(np.uint32), is_kept[states]
        kept[-LANES:] = True
        before = np.append(0, kept.cumsum()).astype(np.uint64)
        entries = Entries(before[starts], places[states[kept]], fractions[kept])
        skipped = places[self.skipped[is_kept[self.skipped]]]
        return LocatedRows(spaces.only(features), entries, self.mass[is_kept], skipped)

    def mass_of(self, weights: np.ndarray) -> np.ndarray:
        """[state]: the shares of other weights, for rows that were located with equal ones."""
        if weights.min() == weights.max():
            return self.mass
        (starts, states, fractions), size = self.entries, len(self.mass) + 1
        shares = (weights / weights.sum()).repeat(np.diff(starts).astype(int))
        states, upper = states[:-LANES], shares * fractions[:-LANES]
        mass = (np.bincount(states, shares - upper, size) + np.bincount(states + 1, upper, size))[
            :-1
        ]
        mass[self.skipped] += 1 - self.spaces.sums(mass)[self.spaces.feature[self.skipped]]
        return mass.clip(0)


def locate_rows(spaces: Spaces, matrix: Any, weights: np.ndarray) -> LocatedRows:
    """`matrix` is an array or a CSC matrix."""
    n_rows, places = matrix.shape[0], spaces.locator.column
    skips = [_skip(matrix, i, spaces.columns[k], spaces.knots[i]) for k, i in enumerate(places)]
    starts = np.zeros(n_rows + 1, np.uint64)
    starts[1:] = skips.count(None)
    for present in (skip.rows for skip in skips if skip):
        starts[present + 1] += 1
    starts = starts.cumsum()
    size = int(starts[-1]) + LANES
    entries = Entries(starts, np.zeros(size, np.uint32), np.zeros(size, np.float32))

    locator, cursors = spaces.locator._replace(column=np.zeros_like(places)), starts[:-1].copy()
    mass, shares, every_row = (
        np.zeros(spaces.n_states + 1),
        weights / weights.sum(),
        np.arange(n_rows),
    )
    skipped = []
    for k, (i, skip) in enumerate(zip(places, skips, strict=True)):
        rows, values = (skip.rows, skip.values) if skip else (every_row, dense_column(matrix, i))
        block = kernel_block(values[:, None], slice(None))
        place_column(locator, k, block, rows, shares, cursors, *entries[1:], mass)
        if skip:
            skipped.append(spaces.first[k] + skip.knot)
            mass[skipped[-1]] += 1 - shares[rows].sum()
    return LocatedRows(spaces, entries, mass[:-1].clip(0), np.array(skipped, int))


class _Skip(NamedTuple):
    knot: int
    rows: np.ndarray  # those that do not lie on it
    values: np.ndarray


def _skip(matrix: Any, i: int, column: Column, knots: Any) -> _Skip | None:
    """For a number column that mostly holds zero or, if it is positive, its least value."""
    common = max(column.low, 0.0)
    if column.categories is not None or common not in knots:
        return None
    if common:
        values = dense_column(matrix, i)
        rows = np.flatnonzero(values != common)
        values = values[rows]
    else:
        rows, values = nonzeros(matrix, i)
    if len(rows) >= (1 - MOSTLY) * matrix.shape[0]:
        return None
    return _Skip(int(np.searchsorted(knots, common)), rows, values)
