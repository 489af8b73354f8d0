"""From a table and an objective to one fitted sum of products."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.auto.averaging import fold_models, mean_of, pruned
from sumsep_cli.models.auto.candidates import Problem
from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.auto.effort import level_for
from sumsep_cli.models.auto.search import Search
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import mixed_knots
from sumsep_cli.models.separable.settings import column_levels
from sumsep_cli.models.separable.shared.rows import locate_rows
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tables.columns.column import Column

_PRUNING_ROWS = 1000
_PRUNING_LOSS = 0.0005  # the share of its held-out loss that pruning may add to a fold's model


class Tuned(NamedTuple):
    columns: list[Column]  # with those that the model does not use marked
    expansion: Expansion
    settings: dict[str, Any]  # of the candidate with the largest share
    held_out: np.ndarray  # [row, output] in the expansion's units; NaN where no fold scored a row
    objective: Objective  # the problem's, or its alternative
    directions: np.ndarray  # [input column] the monotone constraints


def tune(
    columns: list[Column],
    matrix: Any,
    problem: Problem,
    constraints: Constraints,
    rank: int | None,
    level: Any,
    n_jobs: int | None,
    rng: np.random.Generator,
) -> Tuned:
    weights, (scale, offset) = problem.weights, problem.objective.units
    columns, n_rows = constraints.usable(columns), len(weights)
    usual = level_for(n_rows, sum(column.varies for column in columns), problem.objective)
    level = usual if level is None else level
    spaces = mixed_knots(columns, matrix, column_levels(columns, level, usual))
    if not len(spaces) or not np.ptp(problem.objective.y):
        columns = [column.unused() for column in columns]
        spaces = Spaces(columns, [()] * len(columns))
        start = problem.objective.start(weights) * scale + offset
        constant, held_out = Expansion.constant(spaces, start), np.tile(start, (n_rows, 1))
        return Tuned(columns, constant, {}, held_out, problem.objective, constraints.directions)

    # Without weights, so that those of held-out rows cannot reach a fold's penalties.
    located = locate_rows(spaces, matrix, np.ones(n_rows))
    search = Search(problem, constraints, rank, rng, n_jobs)
    candidates, blend = search.run(located, matrix)
    rows, (scale, offset) = search.scored_by_all(candidates), search.problem.objective.units
    scored, shares = search.problem.objective.take(rows), weights[rows] / weights[rows].sum()
    slope, curvature, coupling = scored.derivatives(blend.values)
    curvature = np.maximum((curvature - coupling**2) @ shares, 1e-12)

    allowed = 2 * _PRUNING_LOSS * (scored.losses(blend.values) @ shares) / curvature.mean()
    mass, sample = (
        located.mass_of(weights),
        matrix[np.sort(rng.permutation(n_rows)[:_PRUNING_ROWS])],
    )
    models = [
        pruned(model, sample, allowed, keep_signs=bool(constraints.directions.any()))
        for model in fold_models(spaces, mass, candidates, blend, problem.folds.averaged)
    ]
    columns, expansion = mean_of(models, columns, spaces, mass, (scale, offset))
    level_errors = scale * np.linalg.norm(slope * shares, axis=1) / curvature
    held_out = np.full((n_rows, scored.outputs), np.nan)
    held_out[rows] = blend.values.T.astype(float) * scale + offset
    settings = {"level": level, **candidates[blend.shares.argmax()].settings}
    expansion = replace(expansion, level_errors=level_errors)
    return Tuned(columns, expansion, settings, held_out, scored, constraints.directions)
