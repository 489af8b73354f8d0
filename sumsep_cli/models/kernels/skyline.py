"""One direction's Newton system: a banded matrix whose last block row may be full.

Unknown `k * rank + term` is that term's value at state k. Row u of the lower triangle holds the
columns `begin[u]` to u, and column v of it is `entries[base[u] + v]`.
"""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.kernels.compiled import inner
from sumsep_cli.models.kernels.lanes import double, larger, short_loops
from sumsep_cli.models.kernels.penalties import TIE

_DATA_DAMPING = 1e-4  # well above the rounding of the single-precision sums
_SMALLEST_PIVOT = 1e-16


class Skyline(NamedTuple):
    entries: Any
    begin: Any
    base: Any


@inner
def clear(matrix: Skyline, size: int, rank: int, reach: int, tied: bool) -> int:
    """Lay out a zero matrix for `size` states, and return the number of its entries."""
    short_loops()
    count = 0
    for k in range(size):
        begin = 0 if tied and k == size - 1 else max(k - reach, 0) * rank
        for u in range(k * rank, (k + 1) * rank):
            matrix.begin[u], matrix.base[u] = begin, count - begin
            count += u + 1 - begin
    for entry in range(count):
        matrix.entries[entry] = double(0.0)
    return count


@inner
def add_penalty(
    matrix: Skyline, penalty: Any, i: int, first: int, size: int, couplings: Any
) -> None:
    """Damp the loss's curvature, and add the penalty's: twice form ⊗ coupling."""
    short_loops()
    entries, base, rank = matrix.entries, matrix.base, couplings.shape[1]
    for u in range(np.uint64(size * rank)):
        entries[base[u] + u] *= 1.0 + _DATA_DAMPING
    for form in range(penalty.used[0], penalty.used[1]):
        for k in range(size):
            reach = min(penalty.reach[i], k)
            tied = penalty.tied[i] and k < size - 1
            for band in range(reach + 1 + tied):
                row, column = (k, k - band) if band <= reach else (size - 1, k)
                weight = 2.0 * penalty.forms[form, first + k, band if band <= reach else TIE]
                for a in range(rank):
                    start = base[row * rank + a] + np.uint64(column * rank)
                    for b in range(np.uint64(rank if band else a + 1)):
                        entries[start + b] += weight * couplings[form, a, b]


@inner
def solve(
    matrix: Skyline, unknowns: int, rank: int, vector: Any, scratch: Any, share: float
) -> None:
    """Overwrite `vector` with matrix⁻¹ vector, and the matrix with its factors L D.

    The diagonal is first raised by the given `share` of itself.
    """
    short_loops()
    entries, begin, base = matrix
    # Unsigned indices skip numba's check for negative ones, which would double the time.
    one, end, last_block = np.uint64(1), np.uint64(unknowns), np.uint64(unknowns - rank)
    for v in range(end):
        row, first = base[v], np.uint64(begin[v])
        damping = share * entries[row + v] + _SMALLEST_PIVOT
        pivot, forward = entries[row + v] + damping, vector[v]
        for w in range(first, v):
            scratch[w] = lower = entries[row + w] * entries[base[w] + w]
            pivot -= lower * entries[row + w]
            forward -= lower * vector[w]
        entries[row + v], vector[v] = 1.0 / larger(pivot, damping), forward
        # Column by column: the updates of the rows below are independent, so they overlap.
        u = v + one
        while u < end:
            if begin[u] <= v:
                below = base[u]
                entry = entries[below + v]
                for w in range(max(begin[u], first), v):
                    entry -= scratch[w] * entries[below + w]
                entries[below + v] = entry
            u = u + one if begin[u] <= v else max(u + one, last_block)
    for back in range(end):
        u = end - one - back
        row = base[u]
        vector[u] = solved = vector[u] * entries[row + u]
        for v in range(np.uint64(begin[u]), u):
            vector[v] -= entries[row + v] * solved
