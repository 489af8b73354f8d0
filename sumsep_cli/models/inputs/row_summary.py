"""What a model keeps of how its training columns go together. It keeps no row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from sumsep_cli.models.inputs.near_copies import near_copies
from sumsep_cli.tables.columns.column import Column

ENOUGH_ROWS = 3  # counts stop here
_SAMPLE_ROWS = 5_000
_MOST_COLUMNS = 500
_MOST_NUMBER_BINS = 12
_ROWS_A_CELL = 12  # of two numbers' bins, if they were independent
_MOST_CATEGORIES = 30
_MOST_BINS = 512  # of all columns together


@dataclass(frozen=True)
class RowSummary:
    """From a sample of the training rows, for the columns that the model uses."""

    n_rows: int  # of all training rows
    near_copies: list[list[int]]  # sets of input columns, by place
    edges: dict[int, np.ndarray]  # between the bins of a column; a last bin holds its gaps
    counts: np.ndarray  # [bin, bin] of the columns in `edges`, in order; above the diagonal

    @classmethod
    def of(cls, columns: Sequence[Column], matrix: Any) -> Self:
        """`matrix` is the training table as `learn_columns` returns it."""
        used = [i for i, column in enumerate(columns) if column.varies][:_MOST_COLUMNS]
        rows = np.arange(matrix.shape[0])
        if len(rows) > _SAMPLE_ROWS:  # a stride could fall in step with a panel's months
            rows = np.sort(np.random.default_rng(0).choice(len(rows), _SAMPLE_ROWS, replace=False))
        sample = (
            matrix[:, used][rows].toarray() if issparse(matrix) else matrix[rows[:, None], used]
        )

        inputs = [k for k, i in enumerate(used) if columns[i].source is None]
        categorical = np.array([columns[used[k]].categories is not None for k in inputs], bool)
        copies = [
            [used[inputs[k]] for k in one] for one in near_copies(sample[:, inputs], categorical)
        ]

        edges, flags, total = {}, np.zeros((len(rows), _MOST_BINS), np.float32), 0
        for i, values in zip(used, sample.T, strict=True):
            if total + _MOST_NUMBER_BINS >= _MOST_BINS:
                break
            own = _edges(columns[i], values)
            if len(own) < _MOST_CATEGORIES and total + len(own) + 2 <= _MOST_BINS:
                flags[np.arange(len(rows)), total + _bins(own, values)] = 1
                edges[i], total = own, total + len(own) + 2
        flags = flags[:, :total]
        counts = np.triu(flags.T @ flags, 1).clip(0, ENOUGH_ROWS).astype(np.uint8)
        return cls(matrix.shape[0], copies, edges, counts)

    def rows_near(self, places: Sequence[int], values: Sequence[np.ndarray]) -> np.ndarray | None:
        """[value of one column, value of the other]: the rows in their bins, if they were kept."""
        if not set(places) <= set(self.edges):
            return None
        sizes = [len(own) + 2 for own in self.edges.values()]
        starts = dict(zip(self.edges, np.cumsum([0, *sizes]), strict=False))
        bins = [
            starts[i] + _bins(self.edges[i], own) for i, own in zip(places, values, strict=True)
        ]
        return (self.counts + self.counts.T)[np.ix_(*bins)]

    def to_state(self) -> dict[str, Any]:
        return {
            "rows": self.n_rows,
            "near_copies": self.near_copies,
            "binned": list(self.edges),
            "edges": list(self.edges.values()),
            "counts": self.counts.astype(float),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], columns: Sequence[Column]) -> Self:
        """Raises ValueError unless the parts fit together."""
        copies = [list(one) for one in state["near_copies"]]
        copied = [place for one in copies for place in one]
        inputs = [i for i, column in enumerate(columns) if column.source is None]
        binned = zip(state["binned"], state["edges"], strict=True)
        edges = {place: np.array(own, float).ravel() for place, own in binned}
        is_sound = (
            all(type(place) is int for place in (state["rows"], *copied, *edges))
            and state["rows"] > 0
            and all(len(one) > 1 for one in copies)
            and len(set(copied) & set(inputs)) == len(copied)
        )
        if not is_sound:
            raise ValueError("its summary of the rows does not fit its columns")
        total = sum(len(own) + 2 for own in edges.values())
        counts = np.nan_to_num(np.array(state["counts"], float)).reshape(total, total)
        return cls(state["rows"], copies, edges, counts.clip(0, ENOUGH_ROWS).astype(np.uint8))


def _edges(column: Column, values: np.ndarray) -> np.ndarray:
    if column.categories is not None:
        return np.arange(len(column.categories) - 1) + 0.5
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    n_bins = int(np.clip(np.sqrt(len(values) / _ROWS_A_CELL), 3, _MOST_NUMBER_BINS))
    if len(distinct) <= n_bins:
        return (distinct[1:] + distinct[:-1]) / 2
    # Midway between even spacing and quantiles, as the knots are.
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    places = (ranks + (distinct - distinct[0]) / np.ptp(distinct)) / 2
    return np.interp(np.linspace(places[0], places[-1], n_bins + 1)[1:-1], places, distinct)


def _bins(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
