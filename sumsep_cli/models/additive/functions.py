"""The fitted functions of an additive model, and their sum."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from sumsep_cli.models.additive.encoding import Encoding
from sumsep_cli.models.additive.projection import Projector, numeric_matrix, numeric_names
from sumsep_cli.models.stored_arrays import stored_array
from sumsep_cli.tables.columns.column import Column

_BLOCK_VALUES, _FEWEST_BLOCK_ROWS = 2**17, 256  # a block's projections stay in the cache


@dataclass(frozen=True)
class Arguments:
    """What the functions take: a table's columns, its projections, or those and then the table."""

    table: list[Column]
    projector: Projector | None
    ranges: np.ndarray  # [direction, 2]
    keep_original: bool
    scale: bool

    def values(self, matrix: np.ndarray) -> np.ndarray:
        """[row, argument]"""
        if self.projector is None:
            return matrix
        projected = self.projector.project(numeric_matrix(matrix, self.table))
        return np.hstack([projected, matrix]) if self.keep_original else projected

    def columns(self) -> list[Column]:
        originals = self.table
        if not self.scale:
            originals = [c._replace(low=0.0, high=1.0) if c.high > c.low else c for c in originals]
        if self.projector is None:
            return originals
        names = self.projector.describe(numeric_names(self.table))
        along = [
            Column(name, low, high)
            for name, (low, high) in zip(names, self.ranges.tolist(), strict=True)
        ]
        if not self.keep_original:
            return along
        return along + [
            c if c.source is None else c._replace(source=c.source + len(along)) for c in originals
        ]


@dataclass(frozen=True)
class AdditiveFunctions:
    """g_k(x) = intercepts[k] + Σ_i f_ki(x_i). `AdditiveClassifier` documents the arrays."""

    arguments: Arguments
    means: np.ndarray  # [argument]
    encoding: Encoding
    occupancy: np.ndarray  # [weight]
    coef: np.ndarray  # [output, weight]
    intercepts: np.ndarray  # [output]

    @property
    def columns(self) -> list[Column]:
        return self.arguments.table

    @property
    def projector(self) -> Projector | None:
        return self.arguments.projector

    def values(self, matrix: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """[row, output]"""
        values = np.empty((len(matrix), len(self.coef)))
        size = max(_BLOCK_VALUES // len(self.means), _FEWEST_BLOCK_ROWS)
        for block in (slice(start, start + size) for start in range(0, len(matrix), size)):
            arguments = self.arguments.values(matrix[block])
            for output, heights in enumerate(self.coef):
                values[block, output] = self.encoding.sums(arguments, heights)
        return values + self.intercepts

    def to_state(self) -> dict[str, Any]:
        projector = vars(self.projector) if self.projector else {}
        return {
            "ranges": self.arguments.ranges,
            "means": self.means,
            "occupancy": self.occupancy,
            "intercept": self.intercepts,
            "coef": self.coef,
        } | {f"projector_{name}": array for name, array in projector.items()}

    @classmethod
    def from_state(
        cls, state: dict[str, Any], columns: list[Column], outputs: int, params: Mapping[str, Any]
    ) -> Self:
        """Raises ValueError unless the parts fit together: the kernels check no bounds."""
        read = partial(stored_array, state)
        projector, directions = None, 0
        if params["projection"] != "none":
            width, directions = len(numeric_names(columns)), len(state["ranges"])
            projector = Projector(
                read("projector_means", width),
                read("projector_spreads", width),
                read("projector_directions", directions, width),
            )
        ranges = read("ranges", directions, 2)
        arguments = Arguments(columns, projector, ranges, params["keep_original"], params["scale"])
        means = read("means", len(arguments.columns()))
        encoding = Encoding(arguments.columns(), means, params["segments"])
        occupancy = read("occupancy", len(encoding.diagonal))
        coef = read("coef", outputs, len(occupancy))
        return cls(arguments, means, encoding, occupancy, coef, read("intercept", outputs))
