"""Shapley values of a sum of products, with 16 terms in the vector lanes.

In one term, let player j have the mean m_j and the value g_j, and write c_j = (g_j + m_j) / 2 and
u_j = (g_j - m_j) / 2. Player i gets u_i times the integral of Π_{j≠i} (c_j + s u_j) over
-1 < s < 1. Gauss-Legendre quadrature with n nodes is exact for up to 2n players.

With many players, fewer nodes do. Call a factor steep if |u| > |c| / 2, and let A = |Σ u/c| and
B = Σ (u/c)² over the others. On the Bernstein ellipse of parameter ρ, where |s| <= R =
(ρ + 1/ρ) / 2, the others grow by at most exp(R (A + 1/2) + R² B / 2), whichever one is left out,
and each steep factor by at most ρ. The error of n nodes is at most 64/15 ρ^(2 - 2n) / (ρ² - 1)
times the integrand's maximum on that ellipse. Each row and group of terms gets the fewest nodes
for which, with some ρ, this is below `TOLERANCE` times Π |c| Π_steep (|c| + |u|).
"""

from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.kernels.compiled import inlined, kernel
from sumsep_cli.models.kernels.lanes import (
    count_less,
    double,
    if_less,
    lanes,
    magnitude,
    multiply_add,
    smaller,
    total,
)
from sumsep_cli.models.kernels.locate import Locator, TermGroups, _locate

TOLERANCE = 1e-14
_FEW_PLAYERS = 24  # up to here, the bound would save less than it costs
_RHO = 2.0 ** np.arange(1, 7)
_REACH = (_RHO + 1 / _RHO) / 2
_MARGIN = np.log(64 / 15 * _RHO**2 / (_RHO**2 - 1) / TOLERANCE) + _REACH / 2
# For each ρ, the nodes needed: a constant, and so many for each unit of A and of B.
_NODES_NEEDED = np.column_stack([_MARGIN, _REACH, _REACH**2 / 2]) / (2 * np.log(_RHO))[:, None]

# The rows of the scratch array
_CENTRE, _HALF_RISE, _BEFORE_LEFT, _BEFORE_RIGHT, _INTEGRAL = range(5)
SCRATCH_ROWS = 5


class Quadratures(NamedTuple):
    """Gauss-Legendre rules of growing, even size. Only the positive half of each is kept."""

    starts: np.ndarray  # [rules + 1]
    nodes: np.ndarray
    weights: np.ndarray


@inlined
def _nodes_needed(work: Any, count: int) -> Any:
    steep, slope, bend = double(0.0), double(0.0), double(0.0)
    for p in range(count):
        centre, half_rise = work[p, _CENTRE], work[p, _HALF_RISE]
        size, limit = magnitude(half_rise), 0.5 * magnitude(centre)
        ratio = if_less(size, limit, half_rise / centre, 0.0)
        steep += if_less(size, limit, 0.0, 1.0)
        slope += ratio
        bend += ratio * ratio
    needed = double(np.inf)
    for k in range(len(_NODES_NEEDED)):
        by_slope, by_bend = _NODES_NEEDED[k, 1] * magnitude(slope), _NODES_NEEDED[k, 2] * bend
        needed = smaller(needed, _NODES_NEEDED[k, 0] + by_slope + by_bend)
    return needed + 0.5 * steep


@inlined
def _add_node_pair(work: Any, count: int, node: float, weight: Any) -> None:
    """Add the products of all other players at ±node. No division, since a factor can be 0."""
    left, right = weight, weight
    for p in range(count):
        work[p, _BEFORE_LEFT], work[p, _BEFORE_RIGHT] = left, right
        left *= multiply_add(work[p, _HALF_RISE], -node, work[p, _CENTRE])
        right *= multiply_add(work[p, _HALF_RISE], node, work[p, _CENTRE])
    left, right = double(1.0), double(1.0)
    for p in range(count - 1, -1, -1):
        work[p, _INTEGRAL] += left * work[p, _BEFORE_LEFT] + right * work[p, _BEFORE_RIGHT]
        left *= multiply_add(work[p, _HALF_RISE], -node, work[p, _CENTRE])
        right *= multiply_add(work[p, _HALF_RISE], node, work[p, _CENTRE])


@kernel
def shapley_block(
    locator: Locator,
    terms: TermGroups,
    player: np.ndarray,
    rules: Quadratures,
    block: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
    states: np.ndarray,
    fractions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Add to `values[row, k, player]` the Shapley values of the output `outputs[row, k]`.

    `player[feature]` joins features into players, whose features must be neighbours in
    `terms.features`. `states` and `fractions` are [feature, row], and `scratch` is
    [feature, SCRATCH_ROWS].
    """
    table, mixing, work = lanes(terms.table), lanes(terms.mixing), lanes(scratch)
    for i in range(len(player)):
        _locate(locator, i, block, states[i], fractions[i])
    present = np.empty(len(player), np.int64)
    for group in range(len(table)):
        factors, means = table[group], table[group, len(locator.knot) :]
        features = terms.features[terms.feature_starts[group] : terms.feature_starts[group + 1]]
        for j in range(len(block)):
            size = double(0.0)
            for k in range(outputs.shape[1]):
                size += magnitude(mixing[outputs[j, k], group])
            if count_less(0.0, size) == 0:
                continue
            count, value, mean = 0, double(1.0), double(1.0)
            for i in features:
                if count == 0 or player[i] != present[count - 1]:
                    present[count], value, mean = player[i], double(0.5), double(0.5)
                    count += 1
                here = factors[states[i, j]]
                value *= multiply_add(here[1], fractions[i, j], here[0])
                mean *= means[i, 0]
                work[count - 1, _CENTRE], work[count - 1, _HALF_RISE] = value + mean, value - mean
                work[count - 1, _INTEGRAL] = double(0.0)

            needed = double(0.5 * count)
            if count > _FEW_PLAYERS:
                needed = smaller(needed, _nodes_needed(work, count))
            rule = 0
            while count_less(2.0 * (rules.starts[rule + 1] - rules.starts[rule]), needed):
                rule += 1
            for k in range(rules.starts[rule], rules.starts[rule + 1]):
                _add_node_pair(work, count, rules.nodes[k], double(rules.weights[k]))
            for k in range(outputs.shape[1]):
                weight = mixing[outputs[j, k], group]
                for p in range(count):
                    share = work[p, _INTEGRAL] * work[p, _HALF_RISE]
                    values[j, k, present[p]] += total(weight * share)
