"""Finding where values fall among a feature's states: to sort rows for a fit, and to predict.

A state is a knot, a category or "missing": whatever has a coefficient of its own.
"""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.kernels.compiled import inlined, kernel
from sumsep_cli.models.kernels.lanes import (
    count_less,
    double,
    lanes,
    larger,
    multiply_add,
    smaller,
    total,
)


class Locator(NamedTuple):
    """The spaces of d features, whose states are numbered in one sequence."""

    column: np.ndarray  # [d] where the feature stands in the input
    first: np.ndarray  # [d + 1] its first state
    categorical: np.ndarray  # [d]
    missing: np.ndarray  # [d] the state of a missing value
    inner_knots: np.ndarray  # [d, groups, LANES], padded with infinity
    knot: np.ndarray  # [states] in the input's units
    inverse_width: np.ndarray  # [states] of the cell that begins here; 0 if none does


@inlined
def _locate(
    locator: Locator, i: int, block: np.ndarray, states: np.ndarray, fractions: np.ndarray
) -> None:
    """Each row's state in feature i, and the fraction of the way to the next.

    Unknown values get the feature's neutral state, which is numbered after all ordinary states.
    """
    column, first, missing = np.uint64(locator.column[i]), locator.first[i], locator.missing[i]
    if locator.categorical[i]:
        neutral = len(locator.knot) + i
        for j in range(len(block)):
            x = block[j, column]
            states[j] = missing if np.isnan(x) else first + int(x) if x >= 0 else neutral
            fractions[j] = 0.0
        return
    inner_knots = lanes(locator.inner_knots)[i]
    lowest_knots = inner_knots[0]
    for j in range(len(block)):
        x = block[j, column]
        state = first + count_less(lowest_knots, x)
        for group in range(1, len(inner_knots)):
            state += count_less(inner_knots[group], x)
        cell = np.uint64(state)
        fraction = (x - locator.knot[cell]) * locator.inverse_width[cell]
        states[j] = missing if np.isnan(x) else state
        fractions[j] = smaller(larger(0.0, fraction), 1.0)  # 0 for NaN


@kernel
def sort_block(
    locator: Locator,
    block: np.ndarray,
    weights: np.ndarray,
    offset: int,
    order: np.ndarray,
    fraction: np.ndarray,
    ends: np.ndarray,
    mass: np.ndarray,
    states: np.ndarray,
    unsorted: np.ndarray,
) -> None:
    """Sort a block of training rows by state, once per feature, and sum their weights.

    The block begins at row `offset`. `ends[state]` becomes the end of that state's rows within it.
    """
    for i in range(len(locator.column)):
        _locate(locator, i, block, states, unsorted)
        for j in range(len(block)):
            ends[states[j]] += 1
        placed = 0
        for state in range(locator.first[i], locator.first[i + 1]):
            count = ends[state]
            ends[state] = placed
            placed += count
        for j in range(len(block)):
            state = states[j]
            place = np.uint64(offset + ends[state])
            ends[state] += 1
            order[i, place], fraction[i, place] = j, unsorted[j]
            mass[0, state] += weights[j] * (1.0 - unsorted[j])
            mass[1, state] += weights[j] * unsorted[j]


@kernel
def place_column(
    locator: Locator,
    i: int,
    values: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    cursors: np.ndarray,
    states: np.ndarray,
    fractions: np.ndarray,
    mass: np.ndarray,
) -> None:
    """Give each of `rows` an entry for feature i at its cursor, and add its weight to `mass`.

    `values` is [row, 1], so the locator's `column` must hold zeros.
    """
    found, parts = np.empty(len(rows), np.uint32), np.empty(len(rows))
    _locate(locator, i, values, found, parts)
    for j in range(len(rows)):
        row = rows[j]
        states[cursors[row]], fractions[cursors[row]] = found[j], parts[j]
        cursors[row] += 1
        mass[found[j]] += weights[row] * (1.0 - parts[j])
        mass[found[j] + 1] += weights[row] * parts[j]


class TermGroups(NamedTuple):
    """A fitted model's terms, 16 to a group."""

    table: np.ndarray  # [group, state, 0 or 1] a factor's value, and its rise to the next state
    features: np.ndarray  # those that each group uses, from feature_starts[group] on
    feature_starts: np.ndarray
    mixing: np.ndarray  # [output, group]
    groups: np.ndarray  # those that each output uses, from group_starts[output] on
    group_starts: np.ndarray


@kernel
def evaluate_block(
    locator: Locator,
    terms: TermGroups,
    block: np.ndarray,
    values: np.ndarray,
    states: np.ndarray,
    fractions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Add the sum of products to `values[row, output]`.

    `states` and `fractions` are [feature, row], and `scratch` is [row, group], for the few rows
    that are located at a time.
    """
    table, mixing, products = lanes(terms.table), lanes(terms.mixing), lanes(scratch)
    d, at_once = states.shape
    for start in range(0, len(block), at_once):
        rows, sums = block[start : start + at_once], values[start : start + at_once]
        for i in range(d):
            _locate(locator, i, rows, states[i], fractions[i])
        for group in range(len(table)):
            factors = table[group]
            features = terms.features[terms.feature_starts[group] : terms.feature_starts[group + 1]]
            for j in range(len(rows)):
                product = double(1.0)
                for i in features:
                    here = factors[states[i, j]]
                    product *= multiply_add(here[1], fractions[i, j], here[0])
                products[j, group] = product
        for output in range(len(mixing)):
            groups = terms.groups[terms.group_starts[output] : terms.group_starts[output + 1]]
            for j in range(len(rows)):
                value = double(0.0)
                for group in groups:
                    value += products[j, group] * mixing[output, group]
                sums[j, output] += total(value)
