"""The regularisers, as quadratic forms in one direction's coefficients C.

Each feature has a stiffness form S and a mass form M. With the other directions held fixed, every
penalty is  <C, S C A> + <C, M C B>,  where the r × r couplings A and B are elementwise products of
the other directions' Gram matrices K = CᵀSC and G = CᵀMC. They multiply like dual numbers,
(A, B)·(G, K) = (AG, BG + AK), so running products give every direction's pair in linear time.

The code runs on lanes, floats and complex numbers alike.
"""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.kernels.compiled import inner
from sumsep_cli.models.kernels.lanes import element_of, larger, short_loops

STIFFNESS, MASS = 0, 1
TIE = 3  # a form's bands: the diagonal, two below it, and the entry shared with the last state


class Penalty(NamedTuple):
    forms: np.ndarray  # [STIFFNESS or MASS, state, band]
    used: tuple[int, int]  # the range of forms that the penalty adds up
    seed: np.ndarray  # [2, r, r] the couplings before any direction is multiplied in
    reach: np.ndarray  # [d] how many bands below the diagonal the feature fills
    tied: np.ndarray  # [d] whether its TIE band is filled
    maximum_norm: bool  # weigh the other directions by their maximum, and leave out their slopes


@inner
def apply_form(form: Any, reach: int, tied: bool, factor: Any, out: Any) -> None:
    """out = form · factor, for one feature's states."""
    short_loops()
    size, rank = factor.shape
    for k in range(size):
        for term in range(rank):
            out[k, term] = form[k, 0] * factor[k, term]
        for band in range(1, min(reach, k) + 1):
            for term in range(rank):
                out[k, term] += form[k, band] * factor[k - band, term]
                out[k - band, term] += form[k, band] * factor[k, term]
    for k in range(size - 1 if tied else 0):
        for term in range(rank):
            out[k, term] += form[k, TIE] * factor[size - 1, term]
            out[size - 1, term] += form[k, TIE] * factor[k, term]


@inner
def gram_matrices(penalty: Any, i: int, first: int, factor: Any, scratch: Any, gram: Any) -> None:
    """Fill gram[0] with G and gram[1] with K."""
    short_loops()
    size, rank = factor.shape
    for form in range(penalty.used[0], 2):
        bands = penalty.forms[form, first : first + size]
        apply_form(bands, penalty.reach[i], penalty.tied[i], factor, scratch)
        for a in range(rank):
            for b in range(a + 1):
                entry = element_of(gram, 0.0)
                for k in range(size):
                    entry += factor[k, a] * scratch[k, b]
                gram[MASS - form, a, b] = gram[MASS - form, b, a] = entry


@inner
def squared_maxima(factor: Any, gram: Any) -> None:
    """Fill the diagonal of G with each factor's squared maximum, for `maximum_norm`."""
    for term in range(factor.shape[1]):
        largest = element_of(gram, 0.0)
        for k in range(len(factor)):
            largest = larger(largest, factor[k, term] * factor[k, term])
        gram[0, term, term] = largest


@inner
def dual_product(left: Any, right: Any, out: Any) -> None:
    short_loops()
    for a in range(out.shape[1]):
        for b in range(out.shape[1]):
            out[1, a, b] = left[1, a, b] * right[0, a, b] + left[0, a, b] * right[1, a, b]
            out[0, a, b] = left[0, a, b] * right[0, a, b]


@inner
def suffix_products(grams: Any, suffixes: Any) -> None:
    """suffixes[i] = grams[i] · ... · suffixes[d], where the caller has set the last."""
    for i in range(len(grams) - 1, -1, -1):
        dual_product(grams[i], suffixes[i + 1], suffixes[i])


@inner
def pull(
    penalty: Any, i: int, first: int, factor: Any, couplings: Any, scratch: Any, out: Any
) -> Any:
    """Set `out` to half the penalty's gradient in direction i, and return the penalty."""
    short_loops()
    size, rank = factor.shape
    value = element_of(out, 0.0)
    for form in range(penalty.used[0], penalty.used[1]):
        bands = penalty.forms[form, first : first + size]
        apply_form(bands, penalty.reach[i], penalty.tied[i], factor, scratch)
        for k in range(size):
            for a in range(rank):
                entry = element_of(out, 0.0)
                for b in range(rank):
                    entry += scratch[k, b] * couplings[form, a, b]
                value += entry * factor[k, a]
                out[k, a] = entry if form == penalty.used[0] else out[k, a] + entry
    return value
