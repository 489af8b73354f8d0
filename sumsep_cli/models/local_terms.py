"""Local terms: a narrow bump on each training row, of which a row gets those of its neighbours.

A bump is Π_i exp(-w_i d_i / width) less its usual size, so it is a product of one-column functions.
The distance d_i is that of two numbers' ranks, or 1 for two different categories.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, Self

import joblib
import numpy as np
from scipy.sparse import issparse
from scipy.spatial import KDTree
from scipy.special import roots_legendre

from sumsep_cli.models.inputs.sparsity import dense_column
from sumsep_cli.models.stored_arrays import stored_array

NEIGHBOURS, QUANTILES = 24, 129
_RANK_SPAN = 3.0  # so that two random numbers are as far apart as two categories
_GAP = -1.5  # the place of a missing value, below any rank or category
_INDEXED_COLUMNS = 12  # the most important; with more, a tree is no quicker than trying all rows
_SLACK = 2.0  # the index may return a row that is 1 + this times as far as the true neighbour
_SCATTER = np.array([0.7548776662, 0.5698402910])  # spreads the categories evenly over a square
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Metric:
    places: np.ndarray  # [feature] the model's columns, the most important first
    weights: np.ndarray  # [feature] they sum to 1
    is_category: np.ndarray  # [feature]
    quantiles: np.ndarray  # [feature, QUANTILES] of the numbers

    def points(self, matrix: Any) -> np.ndarray:
        """[row, feature]: ranks and category codes."""
        points = np.empty((matrix.shape[0], len(self.places)), np.float32)
        matrix = matrix.tocsc() if issparse(matrix) else matrix
        for k, place in enumerate(self.places):
            values = dense_column(matrix, place)
            gaps = np.isnan(values)
            if not self.is_category[k]:
                knots, first, counts = np.unique(self.quantiles[k], True, False, True)
                values = np.interp(values, knots, _RANK_SPAN * (first + counts / 2) / QUANTILES)
            points[:, k] = np.where(gaps, _GAP, values)
        return points

    def distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """[..., feature]"""
        most = np.where(self.is_category, 1, np.inf).astype(np.float32)
        return np.minimum(abs(first - second), most) * self.weights.astype(np.float32)

    def indexed(self, points: np.ndarray) -> np.ndarray:
        """Coordinates whose city-block distances are close to the true ones."""
        parts = [
            weight * (1.5 * (values[:, None] * _SCATTER % 1) if is_category else values[:, None])
            for values, weight, is_category in zip(
                points.T[:_INDEXED_COLUMNS], self.weights, self.is_category, strict=False
            )
        ]
        return np.hstack(parts)


@dataclass(frozen=True, eq=False)
class LocalTerms:
    metric: Metric
    points: np.ndarray  # [bump, feature]
    heights: np.ndarray  # [bump, output]
    width: float

    @cached_property
    def _index(self) -> KDTree:
        return KDTree(self.metric.indexed(self.points))

    @cached_property
    def _usual(self) -> np.ndarray:
        """[feature]: a factor's mean between two training rows, which stands in for an unknown."""
        sample = self.points[np.linspace(0, len(self.points) - 1, 64).astype(int)]
        return self._factors(sample[:, None], sample[None]).mean(axis=(0, 1))

    def neighbours(self, points: np.ndarray, count: int, n_jobs: int | None) -> np.ndarray:
        """[row, neighbour]"""
        wanted, indexed = np.arange(min(count, len(self.points))) + 1, self.metric.indexed(points)
        near = np.empty((len(points), len(wanted)), np.int32)
        # Rows that are close to each other search the same part of the index, which stays in cache.
        order, workers = KDTree(indexed).indices, joblib.effective_n_jobs(n_jobs)
        near[order] = self._index.query(indexed[order], wanted, _SLACK, 1, workers=workers)[1]
        return near

    def values(self, matrix: Any, n_jobs: int | None = None) -> np.ndarray:
        """[row, output]"""
        values = np.empty((matrix.shape[0], self.heights.shape[1]))
        for rows, near, factors in self._blocks(matrix, n_jobs):
            bumps = factors.prod(axis=2) - self._usual.prod()
            values[rows] = np.einsum("rn,rnk->rk", bumps, self.heights[near])
        return values

    def contributions(self, matrix: Any, outputs: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """[row, k, feature]: the Shapley values in the output `outputs[row, k]`.

        For a product they are an integral over the chance that a feature is known.
        """
        nodes, weights = roots_legendre(len(self._usual) // 2 + 1)
        values = np.empty((*outputs.shape, len(self._usual)))
        for rows, near, factors in self._blocks(matrix, n_jobs):
            changes, integral = factors - self._usual, np.zeros(factors.shape)
            for chance, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
                mixed = self._usual + chance * changes
                integral += weight * mixed.prod(axis=2, keepdims=True) / mixed
            heights = self.heights[near[:, None], outputs[rows, :, None]]
            values[rows] = heights @ (changes * integral)
        return values

    def _blocks(self, matrix: Any, n_jobs: int | None) -> Iterator[tuple[slice, Any, Any]]:
        """Some rows, their neighbours, and `factors[row, neighbour, feature]`."""
        points = self.metric.points(matrix)
        near = self.neighbours(points, NEIGHBOURS, n_jobs)
        for rows in (slice(k, k + _ROWS_AT_ONCE) for k in range(0, len(points), _ROWS_AT_ONCE)):
            yield rows, near[rows], self._factors(points[rows, None], self.points[near[rows]])

    def _factors(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.exp(-self.metric.distances(first, second).astype(float) / self.width)

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalTerms, tuple(getattr(self, field.name) for field in fields(self))

    def to_state(self) -> dict[str, Any]:
        arrays = vars(self.metric) | {"points": self.points, "heights": self.heights}
        return {name: array.astype(float) for name, array in arrays.items()} | {"width": self.width}

    @classmethod
    def from_state(cls, state: dict[str, Any], used: list[int], outputs: int) -> Self:
        """Raises ValueError unless the parts fit together, and the columns `used`."""
        read, d, count = partial(stored_array, state), len(state["places"]), len(state["heights"])
        places, width = read("places", d).astype(int), float(state["width"])
        if not (d and count and width > 0 and set(places) <= set(used)):
            raise ValueError("its local terms do not fit its columns")
        is_category = read("is_category", d) > 0
        metric = Metric(places, read("weights", d), is_category, read("quantiles", d, QUANTILES))
        points = read("points", count, d).astype(np.float32)
        return cls(metric, points, read("heights", count, outputs), width)
