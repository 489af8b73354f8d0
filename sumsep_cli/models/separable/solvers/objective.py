"""One model's objective with exact derivatives, in all coefficients or in one direction's."""

from typing import Any

import numpy as np
from scipy import sparse

from sumsep_cli.models.inputs.columns import row_blocks
from sumsep_cli.models.kernels import gradient as kernels
from sumsep_cli.models.kernels.losses import loss_table
from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.separable.sample import Sample
from sumsep_cli.models.separable.solvers.descent import Minimisation

_IMAGINARY_STEP = 1e-30


def row_cells(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The rows back in their own order: `cells[row, feature, 2]` and `fractions[row, feature]`."""
    rows = sample.rows
    d, n_rows = rows.order.shape
    low, fractions = np.empty((n_rows, d), np.uint32), np.empty((n_rows, d))
    for block, ends in zip(row_blocks(n_rows), rows.ends, strict=True):
        for i in range(d):
            states = np.arange(rows.first[i], rows.first[i + 1])
            order = rows.order[i, block]
            low[block][order, i] = states.repeat(np.diff(ends[states], prepend=0))
            fractions[block][order, i] = rows.fraction[i, block]
    return np.stack([low, low + rows.interpolates[low]], axis=2), fractions


class WholeObjective:
    """The weighted loss of `offsets + g` against `y`, plus the penalty of lane 0."""

    def __init__(self, task: Minimisation, y: np.ndarray, offsets: Any, penalty: Penalty) -> None:
        self.loss, self.rank, self.first = task.loss, task.rank, task.sample.spaces.first
        self.y, self.weights = y.astype(float), task.weights[:, 0].astype(float)
        self.offsets = np.ravel(offsets)
        self.cells, self.fractions = row_cells(task.sample)
        self.penalty = penalty._replace(
            forms=penalty.forms[..., 0].copy(), seed=penalty.seed[..., 0].copy()
        )

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        values = np.empty(len(self.y), coefficients.dtype)
        kernels.sum_of_products(self.cells, self.fractions, coefficients, values)
        return values

    def loss_at(self, values: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, and its first and second derivative in each row's value."""
        table = loss_table(self.y, values + self.offsets, self.loss) * self.weights
        return table[0].sum(), table[1], table[2]

    def __call__(self, flat: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(-1, self.rank)
        loss, slopes, _ = self.loss_at(self.values(coefficients))
        penalty, gradient = self._gradient(coefficients, slopes)
        return loss + penalty, gradient

    def hessian_times(self, flat: np.ndarray, direction: np.ndarray) -> np.ndarray:
        shifted = (flat + 1j * _IMAGINARY_STEP * direction).reshape(-1, self.rank)
        values = self.values(shifted)
        _, slopes, curvatures = self.loss_at(values.real)
        gradient = self._gradient(shifted, slopes + 1j * curvatures * values.imag)[1]
        return gradient.imag / _IMAGINARY_STEP

    def couplings(self, coefficients: np.ndarray) -> np.ndarray:
        """[direction, form, r, r]"""
        d, terms = len(self.first) - 1, np.arange(self.rank)
        grams = np.zeros((d, 2, self.rank, self.rank), coefficients.dtype)
        if self.penalty.maximum_norm:
            grams[:, 0, terms, terms] = np.maximum.reduceat(coefficients**2, self.first[:-1])
        else:
            scratch = np.empty_like(coefficients)
            kernels.fill_grams(self.penalty, self.first, coefficients, scratch, grams)
        chain = np.zeros((d + 2, *grams.shape[1:]), grams.dtype)
        chain[d, 0] = 1
        kernels.fill_couplings(self.penalty.seed, grams, chain)
        return chain[:d]

    def factor_values(self, coefficients: np.ndarray, i: int) -> np.ndarray:
        """[row, term]"""
        low, high = coefficients[self.cells[:, i].T]
        return low + self.fractions[:, i, None] * (high - low)

    def _gradient(self, coefficients: np.ndarray, slopes: np.ndarray) -> tuple[Any, np.ndarray]:
        gradient, scratch = np.empty((2, *coefficients.shape), coefficients.dtype)
        couplings = self.couplings(coefficients)
        penalty = kernels.fill_pulls(
            self.penalty, self.first, coefficients, couplings, scratch, gradient
        )
        gradient *= 2
        suffix = np.empty(len(self.first), coefficients.dtype)
        kernels.add_data_gradient(
            self.cells, self.fractions, coefficients, slopes, suffix, gradient
        )
        return penalty, gradient.ravel()


class DirectionObjective:
    """The objective in direction i, where `others[row, term]` is the other factors' product."""

    def __init__(
        self, whole: WholeObjective, coefficients: np.ndarray, i: int, others: np.ndarray
    ) -> None:
        self.whole = whole
        penalty, first, rank = whole.penalty, whole.first[i], whole.rank
        size, fractions = whole.first[i + 1] - first, whole.fractions[:, i]
        entries = np.stack([1 - fractions, fractions], axis=1)[:, :, None] * others[:, None]
        columns = (whole.cells[:, i, :, None] - first) * rank + np.arange(rank)
        starts = np.arange(len(others) + 1) * 2 * rank
        self.design = sparse.csr_array(
            (entries.ravel(), columns.ravel(), starts), shape=(len(others), size * rank)
        )
        self.transposed = self.design.T
        self.quadratic = np.zeros((size * rank, size * rank))
        couplings, dense = whole.couplings(coefficients)[i], np.empty((size, size))
        for form in range(*penalty.used):
            bands = penalty.forms[form, first : first + size]
            kernels.dense_form(bands, penalty.reach[i], penalty.tied[i], np.eye(size), dense)
            self.quadratic += np.kron(dense, couplings[form])

    def __call__(self, flat: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slopes, _ = self.whole.loss_at(self.design @ flat)
        pull = self.quadratic @ flat
        return loss + flat @ pull, self.transposed @ slopes + 2 * pull

    def hessian_times(self, flat: np.ndarray, direction: np.ndarray) -> np.ndarray:
        curvatures = self.whole.loss_at(self.design @ flat)[2]
        of_loss = self.transposed @ (curvatures * (self.design @ direction))
        return of_loss + 2 * self.quadratic @ direction
