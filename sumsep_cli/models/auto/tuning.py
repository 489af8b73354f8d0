"""From a table and an objective to one fitted sum of products."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.auto.averaging import fold_models, mean_of, pruned
from sumsep_cli.models.auto.candidates import Problem
from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.auto.effort import Effort, effort_for, fine_levels, level_for
from sumsep_cli.models.auto.search import Search
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import among, mixed_knots
from sumsep_cli.models.separable.settings import column_levels
from sumsep_cli.models.separable.shared.rows import LocatedRows, locate_rows
from sumsep_cli.tables.columns.column import Column

_PRUNING_ROWS = 1000  # at least, and three for each term
_PRUNING_LOSS = 0.0005  # the share of its held-out loss that pruning may add to a fold's model


class Settings(NamedTuple):
    """The user's."""

    rank: int | None
    level: Any
    effort: str | Effort
    n_jobs: int | None


class Tuned(NamedTuple):
    expansion: Expansion
    settings: dict[str, Any]  # of the candidate with the largest share
    held_out: np.ndarray  # [row, output] in the expansion's units; NaN where no fold scored a row
    objective: Objective  # the problem's or its alternative, of all rows


def tune(
    columns: list[Column],
    matrix: Any,
    problem: Problem,
    constraints: Constraints,
    settings: Settings,
    rng: np.random.Generator,
) -> Tuned:
    weights, n_rows = problem.weights, len(problem.weights)
    level, table, fine = _located(constraints.usable(columns), matrix, problem, settings.level)
    if not len(table.spaces) or not np.ptp(problem.objective.y):
        scale, offset = problem.objective.units
        start = problem.objective.start(weights) * scale + offset
        constant = Expansion.constant(table.spaces.only(np.zeros(0, int)), start)
        return Tuned(constant, {}, np.tile(start, (n_rows, 1)), problem.objective)

    keep_signs, effort = bool(constraints.directions.any()), settings.effort
    if isinstance(effort, str):
        allows_newton = constraints.sets is None and not keep_signs and problem.n_folds <= LANES
        effort = effort_for(effort, table, problem.objective, allows_newton, fine is not table)
    search = Search(problem, constraints, matrix, settings.rank, rng, settings.n_jobs)
    candidates, blend = search.run(effort, table, fine)
    rows, objective = search.scored_by_all(candidates), search.problem.objective
    scored, shares = objective.take(rows), weights[rows] / weights[rows].sum()
    slope, curvature, coupling = scored.derivatives(blend.values)
    curvature = np.maximum((curvature - coupling**2) @ shares, 1e-12)

    allowed = 2 * _PRUNING_LOSS * (scored.losses(blend.values) @ shares) / curvature.mean()
    mass, order, models = fine.mass_of(weights), rng.permutation(n_rows), []
    for model in fold_models(fine.spaces, mass, candidates, blend, problem.folds.averaged):
        sample = matrix[np.sort(order[: max(_PRUNING_ROWS, 3 * len(model.mixing))])]
        models.append(pruned(model, sample, allowed, keep_signs))
    scale, offset = objective.units
    expansion = mean_of(models, fine.spaces, mass, objective.units)
    expansion = search.trends.with_future(expansion, table.spaces)
    level_errors = scale * np.linalg.norm(slope * shares, axis=1) / curvature
    held_out = np.full((n_rows, scored.outputs), np.nan)
    held_out[rows] = blend.values.T.astype(float) * scale + offset
    chosen = {"level": level, **candidates[blend.shares.argmax()].settings}
    return Tuned(replace(expansion, level_errors=level_errors), chosen, held_out, objective)


def _located(
    columns: list[Column], matrix: Any, problem: Problem, level: Any
) -> tuple[Any, LocatedRows, LocatedRows]:
    """The level, and the rows among the coarse and among the fine knots, which may be the same."""
    # Without weights, so that those of held-out rows cannot reach a fold's penalties.
    equal = np.ones(len(problem.weights))
    usual = level_for(len(equal), sum(column.varies for column in columns), problem.objective)
    finer = fine_levels(columns, len(equal), usual) if level is None else None
    level = usual if level is None else level
    spaces = mixed_knots(columns, matrix, column_levels(columns, level, usual))
    fine = spaces if finer is None else mixed_knots(columns, matrix, finer)
    if fine.n_states <= spaces.n_states:
        return level, (rows := locate_rows(spaces, matrix, equal)), rows
    coarse = among(spaces, fine, columns)
    return level, locate_rows(coarse, matrix, equal), locate_rows(fine, matrix, equal)
