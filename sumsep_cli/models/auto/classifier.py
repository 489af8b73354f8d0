"""`SumSepClassifierCV`: a sum of separable functions that tunes itself."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.auto import recipes
from sumsep_cli.models.auto.blending import blend, class_targets, log_losses
from sumsep_cli.models.auto.recipes import FOLDS, Plan, Recipe
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable.base import SeparableClassifier
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import place_knots
from sumsep_cli.models.separable.regularisers import product_of_forms
from sumsep_cli.models.separable.sample import Sample, sort_rows
from sumsep_cli.models.separable.settings import check_settings
from sumsep_cli.models.separable.solvers.descent import Task
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.starts import tilted_start, tilts
from sumsep_cli.models.threads import in_threads

# Raise this whenever the model's results change, so that stored runs are redone.
REVISION = 1

TUNING_ROWS = 60_000
_SWEEPS = 5  # at each ridge; the next goes on from there
_STIR = 0.05  # noise between ridges, so that equal terms can part
_OVERFITTED = 1.15  # times a recipe's best held-out loss
_LIKELIHOOD = Loss.named("ll")


class Candidate(NamedTuple):
    recipe: Recipe
    ridge: float
    coefficients: np.ndarray  # [output, state, term, fold]
    held_out: np.ndarray  # [output, row] the terms' sum, by the fold model that left the row out
    rough: np.ndarray  # [state, band, fold]


class SumSepClassifierCV(SeparableClassifier):
    """A sum of separable functions that needs no tuning.

    It cross-validates several kinds of smoothness, each from strong to weak regularisation,
    calibrates them on the held-out rows, and averages the fold models of the best. That average is
    again a sum of separable functions.

    Parameters
    ----------
    rank, level : the terms of each fold model, and the 2^level cells of a factor. None follows the
        size of the data.
    class_weight : None, "balanced" or a dict by label.
    n_jobs : threads; they do not change the result.
    random_state : seeds the folds and the starts.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : as in scikit-learn.
    best_params_ : the settings of the candidate with the largest share.
    cv_error_ : the share of held-out rows that the average gets wrong. It is a little optimistic,
        as those rows also chose the average.
    """

    def __init__(
        self,
        rank: int | None = None,
        level: int | None = None,
        *,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.rank = rank
        self.level = level
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SumSepClassifierCV":
        """Fit to a table of numbers, categories and missing values."""
        fixed = check_sizes(vars(self))
        matrix, codes, weights = self._read_training(X, y, sample_weight)
        rng, priors = generator(self.random_state), self._log_priors(codes, weights)
        plan = recipes.plan_for(len(matrix), sum(c.varies for c in self.columns_))._replace(**fixed)
        spaces = place_knots(self.columns_, matrix, self._levels(plan.level), by_rank=0.5)
        if not len(spaces):
            self.expansion_, self.best_params_ = Expansion.constant(spaces, priors), {}
            self.cv_error_ = 1 - np.bincount(codes, weights).max() / weights.sum()
            return self

        rows, folds = _tuning_folds(codes, rng)
        sample = sort_rows(spaces, matrix[rows], weights[rows], self.n_jobs)
        shares = weights[rows, None] * (folds[:, None] != np.arange(LANES) % FOLDS)
        shares = (shares / shares.sum(axis=0)).astype(np.float32)
        task = Task(sample, codes[rows], shares, priors, int(plan.rank), _LIKELIHOOD)
        jobs = zip(plan.batches, rng.spawn(len(plan.batches)), strict=True)
        paths = in_threads(lambda job: list(_path(task, folds, plan, *job)), jobs, self.n_jobs)
        candidates = [candidate for path in paths for candidate in path]

        mix = blend(np.array([c.held_out for c in candidates]), task.codes, weights[rows], priors)
        best = candidates[mix.shares.argmax()]
        self.cv_error_ = mix.error
        self.best_params_ = {"rank": plan.rank, "level": plan.level, "ridge": best.ridge}
        self.best_params_ |= best.recipe._asdict()
        if len(folds) < len(matrix):
            sample = sort_rows(spaces, matrix, weights, self.n_jobs)
            whole = task._replace(
                sample=sample, codes=codes, weights=weights[:, None] / weights.sum()
            )
            models = in_threads(lambda k: _refit(whole, best, k), range(FOLDS), self.n_jobs)
            self.expansion_ = _average(sample, [(1.0, np.concatenate(models, axis=-1))], priors)
        else:
            used = np.flatnonzero(mix.shares)
            parts = [(mix.shares[c] * mix.gains[c], candidates[c].coefficients) for c in used]
            self.expansion_ = _average(sample, parts, mix.intercepts)
        return self


def check_sizes(params: Mapping[str, Any]) -> dict[str, Any]:
    """The rank and level that `params` fixes, once they are known to be valid."""
    fixed = {name: params[name] for name in ("rank", "level") if params.get(name) is not None}
    check_settings(fixed)
    return fixed


def _tuning_folds(codes: np.ndarray, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    """The rows to tune on, which are all unless there are very many, and their stratified folds."""
    rows: Any = slice(None)
    if len(codes) > TUNING_ROWS:
        rows = np.sort(rng.choice(len(codes), TUNING_ROWS, replace=False))
    order = np.lexsort((rng.random(len(codes[rows])), codes[rows]))
    return rows, order.argsort() % FOLDS


def _path(
    task: Task, folds: np.ndarray, plan: Plan, batch: Sequence[Recipe], rng: np.random.Generator
) -> Iterator[Candidate]:
    """Fit each recipe's folds in lanes of their own, at ever weaker ridges."""
    sample, rows, outputs = task.sample, np.arange(len(folds)), len(task.intercepts)
    by_lane = Recipe(*np.repeat(batch, FOLDS, axis=0).T)
    own_lanes = FOLDS * np.arange(len(batch))[:, None] + folds
    rough = even = recipes.rough_forms(sample, batch).repeat(FOLDS, axis=-1)
    targets, weights = class_targets(task.codes, outputs), task.weights.sum(axis=1)
    solver, shape = NewtonSolver(task), (outputs, task.rank, LANES)
    start, least = tilted_start(sample, shape, rng), np.full(len(batch), np.inf)
    for ridge in recipes.RIDGES:
        lam = ridge * by_lane.alpha / len(rows)
        penalty = product_of_forms(sample, task.rank, lam, rough, by_lane.cross)
        descent = solver.solve(start, penalty, Stopping(_SWEEPS, plan.tol, newton_steps=1))
        held_out = descent.values[:, rows, own_lanes].swapaxes(0, 1)
        held_out = np.nan_to_num(held_out, copy=False).clip(-1e4, 1e4)
        for k, recipe in enumerate(batch):
            lanes = slice(k * FOLDS, (k + 1) * FOLDS)
            terms = held_out[k] - task.intercepts[:, None].astype(np.float32)
            yield Candidate(
                recipe, ridge, descent.coefficients[..., lanes], terms, rough[..., lanes]
            )
        losses = log_losses(held_out, targets) @ weights
        least = np.minimum(least, losses)
        if (losses > _OVERFITTED * least).all():
            return
        start = descent.coefficients * tilts(sample, shape, _STIR, rng)
        shares = recipes.relevance(sample, descent.coefficients, np.asarray(by_lane.relevance))
        rough = even / shares[sample.spaces.feature, None]


def _refit(task: Task, candidate: Candidate, fold: int) -> np.ndarray:
    """One fold model, carried on to the rows that tuning left out."""
    lam = candidate.ridge * candidate.recipe.alpha / len(task.codes)
    rough = candidate.rough[..., [fold]]
    penalty = product_of_forms(task.sample, task.rank, lam, rough, candidate.recipe.cross)
    start, stopping = candidate.coefficients[..., [fold]], Stopping(_SWEEPS, 1e-3, newton_steps=1)
    return NewtonSolver(task).solve(start, penalty, stopping).coefficients


def _average(
    sample: Sample, parts: list[tuple[float, np.ndarray]], intercepts: np.ndarray
) -> Expansion:
    """The sum of each part's mean fold model times its weight, as one expansion."""
    root = 1 / len(sample.spaces)
    terms = [c.reshape(*c.shape[:2], -1) * (weight / FOLDS) ** root for weight, c in parts]
    return Expansion.per_output(
        sample.spaces, sample.mass, np.concatenate(terms, axis=2), intercepts
    )
