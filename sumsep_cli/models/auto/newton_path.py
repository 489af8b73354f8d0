"""Candidates with a few terms for each class, fitted by Newton's method at ever weaker penalties.

One solver fits 16 models at once, such as four recipes on four folds each.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from sumsep_cli.models.auto.candidates import Candidate, Problem
from sumsep_cli.models.auto.recipes import NEWTON_RANK, NEWTON_RECIPES, RIDGES, NewtonRecipe
from sumsep_cli.models.inputs.columns import kernel_block
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable.expansion import own_terms
from sumsep_cli.models.separable.regularisers import product_of_forms, roughness
from sumsep_cli.models.separable.sample import Sample, sort_rows
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.solvers.descent import Minimisation
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.models.separable.starts import tilted_start, tilts

_TOLERANCE = 1e-2  # at each ridge; the next continues from there
_PERTURBATION = 0.05  # between ridges, so that equal terms can separate
_RELEVANCE_FLOOR = 0.1


def newton_candidates(
    problem: Problem,
    spaces: Spaces,
    matrix: Any,
    rank: int | None,
    sweeps: int,
    rng: np.random.Generator,
) -> list[Candidate]:
    """Follow the path until every recipe overfits, or the time is over."""
    candidates: list[Candidate] = []
    scored, at_once = problem.weights * (problem.folds.held_out >= 0), LANES // problem.n_folds
    for first in range(0, len(NEWTON_RECIPES), at_once):
        recipes, least = NEWTON_RECIPES[first : first + at_once], np.inf
        for step in newton_path(problem, spaces, matrix, recipes, rank or NEWTON_RANK, sweeps, rng):
            candidates += step
            losses = problem.objective.losses(np.array([c.held_out for c in step])) @ scored
            least = np.minimum(least, losses)
            if (losses > least).all() or not problem.monitor.report(1):
                break
    return candidates


def newton_path(
    problem: Problem,
    spaces: Spaces,
    matrix: Any,
    recipes: Sequence[NewtonRecipe],
    rank: int,
    sweeps: int,
    rng: np.random.Generator,
) -> Iterator[list[Candidate]]:
    """Each recipe's candidate, at one ridge after another."""
    objective, n_folds, rows = problem.objective, problem.n_folds, np.arange(len(problem.weights))
    # Lanes that are left over repeat the first ones.
    of_recipe, of_fold = np.divmod(np.arange(LANES) % (len(recipes) * n_folds), n_folds)
    sample = sort_rows(spaces, kernel_block(matrix, slice(None)), np.ones(len(rows)))
    weights = np.array([problem.training_weights(fold) for fold in range(n_folds)])[of_fold]
    starts = np.transpose([objective.start(lane) for lane in weights])
    shares = (weights.T / weights.sum(axis=1)).astype(np.float32)
    task = Minimisation(sample, objective.y, shares, starts, rank, objective.loss)
    # Coupled outputs stop in all lanes at once. A fixed count keeps the folds independent.
    stopping = Stopping(min(sweeps, 3), 0.0, 1) if task.coupled else Stopping(sweeps, _TOLERANCE, 1)
    solver = NewtonSolver(task)
    shape = (objective.outputs, rank, LANES)

    by_lane = NewtonRecipe(*np.array(recipes)[of_recipe].T)
    own_lanes = n_folds * np.arange(len(recipes))[:, None] + problem.folds.held_out.clip(0)
    rough = uniform = _rough_forms(sample, recipes).take(of_recipe, axis=-1)
    start = tilted_start(sample, shape, rng)
    for ridge in RIDGES:
        lam = ridge * by_lane.alpha / (len(rows) * objective.precision)
        descent = solver.solve(
            start, product_of_forms(sample, rank, lam, rough, by_lane.cross), stopping
        )
        held_out = np.nan_to_num(descent.values[:, rows, own_lanes].swapaxes(0, 1), copy=False)
        yield [
            Candidate(
                {"solver": "newton", "rank": rank, "ridge": ridge, **recipe._asdict()},
                objective.bounded(held_out[k].clip(-1e4, 1e4)),
                tuple(range(n_folds)),
                partial(_model, spaces, descent.coefficients[..., k * n_folds :], starts),
            )
            for k, recipe in enumerate(recipes)
        ]
        start = descent.coefficients * tilts(sample, shape, _PERTURBATION, rng)
        relevance = _relevance(sample, descent.coefficients, np.asarray(by_lane.relevance))
        rough = uniform / relevance[spaces.feature, None]


def _model(
    spaces: Spaces, coefficients: np.ndarray, starts: np.ndarray, fold: int
) -> tuple[Terms, Spaces]:
    factors, mixing = own_terms(coefficients[..., fold].astype(np.float32))
    return Terms(factors, mixing, starts[:, fold]), spaces


def _rough_forms(sample: Sample, recipes: Sequence[NewtonRecipe]) -> np.ndarray:
    """[state, band, recipe]: the part of the product penalty that weighs slopes and curvature."""
    own, scores = sample.spaces.unit_positions(), sample.spaces.normal_scores(sample.mass)
    parts = {w: roughness(sample, (1 - w) * own + w * scores) for w in {r.warp for r in recipes}}
    d = len(sample.spaces)
    forms = [(parts[r.warp][0] + parts[r.warp][1] / r.rho) * (d / r.alpha) for r in recipes]
    return np.stack(forms, axis=-1)


def _relevance(sample: Sample, coefficients: np.ndarray, power: np.ndarray) -> np.ndarray:
    """[feature, lane], with mean 1: grows with the variation that the feature's factors carry.

    Each lane uses only its own fit, so no held-out label enters it.
    """
    by_state = coefficients.swapaxes(0, 1)
    weighted = by_state * sample.mass[:, None, None, None]
    squares = sample.spaces.sums(weighted * by_state) + 1e-300
    varying = np.maximum(1 - sample.spaces.sums(weighted) ** 2 / squares, 0)
    log_sizes = np.log(squares).sum(axis=0)
    energy = (varying * np.exp(log_sizes - log_sizes.max(axis=(0, 1)))).sum(axis=(1, 2)) + 1e-30
    shares = (energy / energy.mean(axis=0) + _RELEVANCE_FLOOR) ** power
    return shares / shares.mean(axis=0)
