"""How a table becomes the additive model's sparse rows, and the convex problem on those rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sumsep_cli.models.inputs.columns import kernel_block, row_blocks
from sumsep_cli.models.kernels.additive import encode_rows, function_sums
from sumsep_cli.tables.columns.categories import UNSEEN
from sumsep_cli.tables.columns.column import Column


class WeightRange(NamedTuple):
    """A block of consecutive weights, which one column indexes.

    A value's position is (value - low) * scale, clipped to [0, top]. A missing value's is `fill`.
    """

    source: int
    kind: Literal["knots", "categories", "gaps", "bias"]
    low: float
    scale: float
    top: int
    fill: float


class Encoding:
    """The blocks of all columns, end to end, and the tridiagonal penalty H over them."""

    def __init__(self, columns: list[Column], means: np.ndarray, segments: int) -> None:
        self.blocks = list(_blocks(columns, means.tolist(), segments))
        self.height = segments**-0.5
        sources, kinds, *rules = zip(*self.blocks, strict=True)
        self._sources = np.array(sources, np.uint32)
        self._rules = np.array(rules, float).T.copy()
        self.sizes = self._rules[:, 2].astype(int) + 1
        ends = self.sizes.cumsum()
        self.starts = ends - self.sizes

        kind = np.array(kinds)
        self.unseen_slots = self.starts[kind == "categories"]
        self.off_diagonal = np.where(kind == "knots", -1.0, 0.0).repeat(self.sizes)
        self.off_diagonal[ends - 1] = 0.0
        # Categories and missing flags are penalised like 0/1 features: w² / segments.
        ridge = (((kind == "categories") | (kind == "gaps")) / segments).repeat(self.sizes)
        self.diagonal = np.concatenate([ridge - self.off_diagonal, [1.0]])
        self.diagonal[1:] -= self.off_diagonal

    def encode(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A slot and a fraction for each row and block."""
        shape = (len(matrix), len(self.blocks))
        slots, fractions = np.empty(shape, np.uint32), np.empty(shape)
        for rows in row_blocks(len(matrix)):
            values = kernel_block(matrix, rows)
            encode_rows(
                values, self._sources, self.starts, self._rules, slots[rows], fractions[rows]
            )
        return slots, fractions

    def sums(self, matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """w'φ for each row of the matrix."""
        values = kernel_block(matrix, slice(None))
        return function_sums(values, self._sources, self.starts, self._rules, weights)


def _blocks(columns: list[Column], means: list[float], segments: int) -> Iterator[WeightRange]:
    for source, column in enumerate(columns):
        if column.categories is not None and column.varies:
            # The first slot is for categories, or gaps, that training did not show.
            top = len(column.categories) + column.has_missing
            yield WeightRange(
                source, "categories", UNSEEN, 1.0, top, top if column.has_missing else 0
            )
            continue
        if column.high > column.low:
            scale = segments / (column.high - column.low)
            fill = (means[source] - column.low) * scale
            yield WeightRange(source, "knots", column.low, scale, segments, fill)
        if column.has_missing:
            yield WeightRange(source, "gaps", 0.0, 0.0, 1, 1)
    # The penalty ignores a constant added to a block of knots, so any such block holds the bias.
    if not any(column.high > column.low for column in columns):
        yield WeightRange(0, "bias", 0.0, 0.0, 0, 0)


@dataclass(frozen=True)
class Problem:
    """Minimise (lam / 2) w'Hw + Σ_n shares_n max(0, 1 - signs_n height w'φ_n)."""

    encoding: Encoding
    rows: tuple[np.ndarray, np.ndarray]
    signs: np.ndarray
    shares: np.ndarray
    lam: float

    @property
    def signed_heights(self) -> np.ndarray:
        return self.signs * self.encoding.height

    @property
    def penalty(self) -> tuple[np.ndarray, np.ndarray]:
        return self.encoding.diagonal, self.encoding.off_diagonal
