"""Candidates with a few terms for each class, fitted by Newton's method at ever weaker penalties.

One solver fits 16 models at once: four recipes, each on the four folds.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from sumsep_cli.models.auto.blending import class_targets, log_losses
from sumsep_cli.models.auto.candidates import Candidate, Tuning
from sumsep_cli.models.auto.folds import FOLDS
from sumsep_cli.models.auto.recipes import RIDGES, NewtonEffort, NewtonRecipe
from sumsep_cli.models.auto.screening import Selection
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable.expansion import own_terms
from sumsep_cli.models.separable.regularisers import product_of_forms, roughness
from sumsep_cli.models.separable.sample import Sample
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.solvers.descent import Step, Task
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.starts import tilted_start, tilts
from sumsep_cli.models.threads import Deadline

_SWEEPS = 5  # at each ridge; the next continues from there
_PERTURBATION = 0.05  # between ridges, so that equal terms can separate
_RELEVANCE_FLOOR = 0.1
_SCREENED_OUT = 1e8  # multiplies a feature's roughness penalty, which keeps its factors constant
_OVERFITTED = 1.15  # times a recipe's least held-out loss
_WITHIN_REACH = 1.03  # times the leader's loss


class _OutOfTimeError(Exception):
    pass


class _TimedSolver(NewtonSolver):
    def __init__(self, task: Task, deadline: Deadline) -> None:
        super().__init__(task)
        self.deadline = deadline

    def separate(self, *args: Any) -> Step:
        if self.deadline.passed():
            raise _OutOfTimeError
        return super().separate(*args)


def newton_candidates(
    tuning: Tuning,
    selection: Selection,
    effort: NewtonEffort,
    leader: float,
    optional: bool,
    recipes: Sequence[NewtonRecipe],
    rng: np.random.Generator,
) -> list[Candidate]:
    """Follow the path until every recipe overfits, none can catch up, or the time is over.

    `leader` is the least loss on fold 0 so far, or infinity to run no race. Unless the path is
    `optional`, its first step ignores the deadline.
    """
    candidates: list[Candidate] = []
    scored = tuning.weights * (tuning.folds.held_out >= 0)
    targets = class_targets(tuning.codes, len(tuning.priors))
    least, previous = np.full(len(recipes), np.inf), np.inf
    try:
        for step in _path(tuning, selection, effort, optional, recipes, rng):
            candidates += step
            held_out = np.array([candidate.held_out for candidate in step])
            losses = log_losses(held_out, targets) @ scored
            least = np.minimum(least, losses)
            if (losses > (1 if effort.races else _OVERFITTED) * least).all():
                break
            if leader < np.inf:
                # Hopeless, if gaining as much again as at this step would not be enough.
                loss = tuning.first_fold_losses(held_out).min()
                if loss - (previous - loss) > _WITHIN_REACH * leader:
                    break
                previous = loss
    except _OutOfTimeError:
        pass
    return candidates


def _path(
    tuning: Tuning,
    selection: Selection,
    effort: NewtonEffort,
    optional: bool,
    recipes: Sequence[NewtonRecipe],
    rng: np.random.Generator,
) -> Iterator[list[Candidate]]:
    """Each recipe's candidate, at one ridge after another."""
    sample, folds, rank = selection.sample, tuning.folds, effort.rank
    fold_of_lane, rows = np.arange(LANES) % FOLDS, np.arange(len(tuning.codes))
    shares = tuning.weights[:, None] * folds.training.T[:, fold_of_lane]
    shares = (shares / shares.sum(axis=0)).astype(np.float32)
    task = Task(sample, tuning.codes, shares, tuning.priors, rank, Loss.named("ll"))
    solver = _TimedSolver(task, tuning.deadline if optional else Deadline())
    shape = (len(tuning.priors), rank, LANES)

    by_lane = NewtonRecipe(*np.repeat(recipes, FOLDS, axis=0).T)
    own_lanes = FOLDS * np.arange(len(recipes))[:, None] + folds.held_out.clip(0)
    allowed = selection.allowed[fold_of_lane].T[sample.spaces.feature, None]
    rough = _rough_forms(sample, recipes).repeat(FOLDS, axis=-1)
    rough = uniform = rough * np.where(allowed, 1, _SCREENED_OUT)
    start = tilted_start(sample, shape, rng, sloping=allowed)
    for ridge in RIDGES:
        lam = ridge * by_lane.alpha / len(rows)
        penalty = product_of_forms(sample, rank, lam, rough, by_lane.cross)
        descent = solver.solve(start, penalty, Stopping(_SWEEPS, effort.tol, newton_steps=1))
        held_out = np.nan_to_num(descent.values[:, rows, own_lanes].swapaxes(0, 1), copy=False)
        yield [
            Candidate(
                {"solver": "newton", "rank": rank, "ridge": ridge, **recipe._asdict()},
                selection,
                held_out[k].clip(-1e4, 1e4),
                tuple(range(FOLDS)),
                partial(_terms, descent.coefficients[..., k * FOLDS :], tuning.priors),
            )
            for k, recipe in enumerate(recipes)
        ]
        solver.deadline = tuning.deadline
        start = descent.coefficients * tilts(sample, shape, _PERTURBATION * allowed, rng)
        relevance = _relevance(sample, descent.coefficients, np.asarray(by_lane.relevance))
        rough = uniform / relevance[sample.spaces.feature, None]


def _terms(coefficients: np.ndarray, priors: np.ndarray, fold: int) -> Terms:
    factors, mixing = own_terms(coefficients[..., fold].astype(np.float32))
    return Terms(factors, mixing, priors)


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
