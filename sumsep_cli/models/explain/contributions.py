"""Each input column's Shapley value in each row's decision value."""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import exprel, roots_legendre

from sumsep_cli.models.additive.functions import AdditiveFunctions
from sumsep_cli.models.fitted import FittedModel, Link, Scorer, inverse_link
from sumsep_cli.models.inputs.columns import kernel_block, row_blocks
from sumsep_cli.models.kernels.lanes import lane_array
from sumsep_cli.models.kernels.shapley import SCRATCH_ROWS, Quadratures, shapley_block
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.threads import in_threads

_ROWS_AT_ONCE = 256


def contributions(
    model: FittedModel, matrix: Any, outputs: np.ndarray, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`values[row, k, column]` and `baseline[row, k]` for the output `outputs[row, k]`."""
    if isinstance(model.scorer, Expansion):
        found = separable_contributions(model.scorer, matrix, outputs, n_jobs)
        for local in model.local:
            found[0][:, :, local.metric.places] += local.contributions(matrix, outputs, n_jobs)
        return _in_units(model.link, *found) if model.adds_up_in_units else found
    return additive_contributions(model.scorer, matrix, outputs), baselines(model.scorer)[outputs]


def _in_units(link: Link, values: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scaled by one factor a row, so that they add up to the prediction and not to its link."""
    total, start = values.sum(axis=-1), inverse_link(link, base)
    if link == "log":
        factors = start * exprel(total)
    else:
        gained = inverse_link(link, base + total) - start
        is_bent = (np.minimum(base, base + total) < 0) & (total != 0)
        factors = np.divide(gained, total, out=np.ones_like(total), where=is_bent)
    return values * factors[..., None], start


def baselines(scorer: Scorer) -> np.ndarray:
    """[output]: the mean decision value, which is that of a row of which nothing is known."""
    if isinstance(scorer, Expansion) and len(scorer.spaces):
        return scorer.intercepts + scorer.means().prod(axis=0) @ scorer.mixing
    return scorer.intercepts


def separable_contributions(
    expansion: Expansion, matrix: Any, outputs: np.ndarray, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    spaces, values = expansion.spaces, np.zeros((*outputs.shape, matrix.shape[1]))
    if not (d := len(spaces)) or not len(expansion.mixing):
        return values, expansion.intercepts[outputs]
    player, terms = spaces.input_places, expansion._groups
    group = np.arange(len(terms.table)).repeat(np.diff(terms.feature_starts).astype(int))
    terms = terms._replace(features=terms.features[np.lexsort((player[terms.features], group))])
    rules = _quadratures(d)

    def explain(start: int) -> None:
        rows = slice(start, start + _ROWS_AT_ONCE)
        states = np.empty((d, _ROWS_AT_ONCE), np.uint32)
        shapley_block(
            spaces.locator, terms, player, rules, kernel_block(matrix, rows), outputs[rows],
            values[rows], states, np.empty(states.shape), lane_array(d, SCRATCH_ROWS),
        )  # fmt: skip

    in_threads(explain, range(0, matrix.shape[0], _ROWS_AT_ONCE), n_jobs)
    return values, baselines(expansion)[outputs]


def additive_contributions(
    functions: AdditiveFunctions, matrix: Any, outputs: np.ndarray
) -> np.ndarray:
    """`values[row, k, column]`. The functions are centred, so they equal their Shapley values."""
    columns, encoding, coef = functions.columns, functions.encoding, functions.coef
    player = [columns[block.source].input_place(block.source) for block in encoding.blocks]
    values = np.zeros((*outputs.shape, matrix.shape[1]))
    for rows in row_blocks(matrix.shape[0]):
        slots, fractions = encoding.encode(kernel_block(matrix, rows))
        for k in range(outputs.shape[1]):
            output = outputs[rows, k, None]
            heights = coef[output, slots] * (1 - fractions) + coef[output, slots + 1] * fractions
            for column, height in zip(player, heights.T, strict=True):
                values[rows, k, column] += height
    return values


@cache
def _quadratures(n_players: int) -> Quadratures:
    """Rules of 2, 4, 6, ... nodes, in ever larger steps, up to one that is exact."""
    halves = [1]
    while 4 * halves[-1] < n_players:
        halves.append(halves[-1] + 1 + halves[-1] // 12)
    rules = [np.array(roots_legendre(2 * half))[:, half:] for half in halves]
    return Quadratures(np.cumsum([0, *halves]), *np.ascontiguousarray(np.hstack(rules)))
