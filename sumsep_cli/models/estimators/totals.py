"""Making a model of a mean add up to the total that it was given."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.far_values import far_values
from sumsep_cli.models.inputs.sparsity import dense_column
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.spaces import Spaces

_LEAST_MEAN = 1e-12  # stands in for a mean of 0 under the log link


def with_the_total(
    model: FittedModel, rows: TrainingRows, n_jobs: int | None, directions: np.ndarray | None = None
) -> FittedModel:
    scorer, y, shares = model.scorer, rows.y, rows.weights / rows.weights.sum()
    assert isinstance(scorer, Expansion)
    matrix = rows.matrix if isinstance(rows.matrix, np.ndarray) else rows.matrix.tocsr()
    raw, mean = model.raw(matrix, n_jobs)[:, 0], shares @ y
    far = far_values(
        y, rows.weights, heavy_tails=model.link == "log" and not model.adds_up_in_units
    )
    heavy = far_values(rows.weights, None, heavy_tails=False) & (rows.weights > 1)
    for row in np.flatnonzero(far | heavy).tolist():
        miss = (np.log(y[row] or _LEAST_MEAN) if model.link == "log" else y[row]) - raw[row]
        own = _own_states(scorer.spaces, rows, row, miss, heavy[row], directions)
        if (state := next(own, None)) is not None:
            factor = np.where(scorer.spaces.feature == scorer.spaces.feature[state], 0.0, 1.0)
            factor[state] = 1
            scorer, raw[row] = scorer.with_term(factor, np.array([miss])), raw[row] + miss
    gain, shift = 1.0, mean - shares @ raw
    if model.link == "log":
        shift = np.log(mean or _LEAST_MEAN) - logsumexp(raw, b=shares)
    elif model.link == "floor" and far.any() and (kept := shares @ raw.clip(0)):
        gain, shift = mean / kept, 0.0  # a large loss loads every row in proportion
    elif model.link == "floor" and raw.min() + shift < 0:
        shift = brentq(lambda s: shares @ (raw + s).clip(0) - mean, -raw.max(), shift + abs(mean))
    intercepts = gain * scorer.intercepts + shift
    scorer = replace(scorer, mixing=gain * scorer.mixing, intercepts=intercepts)
    local = tuple(replace(terms, heights=gain * terms.heights) for terms in model.local)
    return replace(model, scorer=scorer, local=local)


def _own_states(
    spaces: Spaces,
    rows: TrainingRows,
    row: int,
    miss: float,
    is_heavy: bool,
    directions: np.ndarray | None,
) -> Iterator[int]:
    """The states that only this row has, where a term can fit it and leave the others alone.

    If it lies far out in a column, as the largest city does, that column is why. A category
    counts only for a heavy row, whose target is well measured.
    """
    for feature in np.flatnonzero(spaces.n_values > 2):
        place, first = spaces.locator.column[feature], spaces.first[feature]
        knots, values = spaces.knots[place], dense_column(rows.matrix, place)
        others, way = np.delete(values, row), spaces.input_places[feature]
        way = 0 if directions is None else directions[way]
        if spaces.categorical[feature]:
            if is_heavy and not way and values[row] >= 0 and values[row] not in others:
                yield first + int(values[row])
            continue
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        side = int(values[row] > high + (high - low)) - int(values[row] < low - (high - low))
        is_alone = knots[-2] >= high if side > 0 else knots[1] <= low
        if side and is_alone and way * side * miss >= 0:
            yield first + (len(knots) - 1) * (side > 0)
