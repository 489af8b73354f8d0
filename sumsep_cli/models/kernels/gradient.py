"""The whole objective and its gradient in double precision, for SciPy's minimisers.

The kernels also take complex coefficients: complex-step differentiation of the gradient gives
exact Hessian-vector products.
"""

from typing import Any

import numpy as np

from sumsep_cli.models.kernels import penalties
from sumsep_cli.models.kernels.compiled import inlined, kernel
from sumsep_cli.models.kernels.penalties import Penalty


@inlined
def _factor(cells: Any, fractions: Any, coefficients: Any, j: int, i: int, term: int) -> Any:
    low, high = coefficients[cells[j, i, 0], term], coefficients[cells[j, i, 1], term]
    return low + fractions[j, i] * (high - low)


@kernel
def sum_of_products(cells: Any, fractions: Any, coefficients: Any, values: Any) -> None:
    """`cells[row, feature]` is the pair of states between which the row lies."""
    for j in range(len(values)):
        values[j] = 0
        for term in range(coefficients.shape[1]):
            product = _factor(cells, fractions, coefficients, j, 0, term)
            for i in range(1, cells.shape[1]):
                product *= _factor(cells, fractions, coefficients, j, i, term)
            values[j] += product


@kernel
def add_data_gradient(
    cells: Any, fractions: Any, coefficients: Any, slopes: Any, suffix: Any, gradient: Any
) -> None:
    """Add the gradient of Σ_j slopes[j] g(x_j). `suffix` is scratch of length d + 1."""
    d = cells.shape[1]
    for j in range(len(slopes)):
        for term in range(coefficients.shape[1]):
            suffix[d] = 1
            for i in range(d - 1, 0, -1):
                suffix[i] = suffix[i + 1] * _factor(cells, fractions, coefficients, j, i, term)
            prefix = slopes[j]
            for i in range(d):
                others = prefix * suffix[i + 1]
                gradient[cells[j, i, 0], term] += others * (1 - fractions[j, i])
                gradient[cells[j, i, 1], term] += others * fractions[j, i]
                prefix *= _factor(cells, fractions, coefficients, j, i, term)


@kernel
def fill_grams(penalty: Penalty, first: Any, coefficients: Any, scratch: Any, grams: Any) -> None:
    for i in range(len(grams)):
        factor = coefficients[first[i] : first[i + 1]]
        penalties.gram_matrices(penalty, i, first[i], factor, scratch, grams[i])


@kernel
def fill_couplings(seed: Any, grams: Any, chain: Any) -> None:
    """Turn `chain[d + 2, 2, r, r]` into each direction's couplings, in its first d places."""
    d = len(grams)
    penalties.suffix_products(grams, chain)
    prefix = chain[d + 1]
    penalties.dual_product(chain[d], seed, prefix)
    for i in range(d):
        penalties.dual_product(prefix, chain[i + 1], chain[i])
        penalties.dual_product(prefix, grams[i], prefix)


@kernel
def fill_pulls(
    penalty: Penalty, first: Any, coefficients: Any, couplings: Any, scratch: Any, pulls: Any
) -> Any:
    """Set `pulls` to half the penalty's gradient, and return the penalty."""
    for i in range(len(first) - 1):
        states = slice(first[i], first[i + 1])
        value = penalties.pull(
            penalty, i, first[i], coefficients[states], couplings[i], scratch, pulls[states]
        )
    return value


@kernel
def dense_form(bands: np.ndarray, reach: int, tied: bool, identity: Any, out: Any) -> None:
    penalties.apply_form(bands, reach, tied, identity, out)
