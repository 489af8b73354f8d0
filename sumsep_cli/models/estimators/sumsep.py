"""One fit of a sum of separable functions: what the classifier and the regressor share."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from sumsep_cli.models.estimators.base import TableEstimator, fitted_attribute
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable import regularisers
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import place_knots
from sumsep_cli.models.separable.sample import Sample, sort_rows
from sumsep_cli.models.separable.settings import (
    check_settings,
    column_levels,
    with_defaults,
)
from sumsep_cli.models.separable.shared.rows import locate_rows
from sumsep_cli.models.separable.shared.single_fit import fit_shared_terms, plain_schedule
from sumsep_cli.models.separable.shared.solver import targets_for
from sumsep_cli.models.separable.solvers.descent import Descent, Minimisation
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.solvers.scipy_minimisers import AlternatingSolver, GlobalSolver
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.models.separable.starts import nodal_start, tilted_start

# Raise this whenever these estimators' results change, so that stored runs are redone.
REVISION = 1

_OPENING_SWEEPS = 5  # of amp+gmp
_SUBSAMPLE_STEP = 16
_SMALLEST_SUBSAMPLE = 10_000
_VANISHED = 1e-3  # a model whose values are all smaller has learned nothing


class Target(NamedTuple):
    """What the solvers fit."""

    y: np.ndarray  # class codes, or numbers on a standard scale
    loss: Loss
    constant: np.ndarray  # [output] the best model without features
    intercepts: np.ndarray  # [output] which Newton's method holds fixed


class SingleFit(TableEstimator):
    """A subclass says what the target is, through `_target` and `_model_of`."""

    rank: int
    level: Any
    lam: float | None
    reg: str | None
    procedure: str
    knots: str
    max_sweeps: int
    tol: float
    scale: bool
    n_jobs: int | None
    random_state: Any

    expansion_ = fitted_attribute("scorer")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = with_defaults(vars(self))["solver"] == "adam"
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to a table of numbers, categories and missing values."""
        if warning := self._fit_quietly(X, y, sample_weight):
            warnings.warn(warning, ConvergenceWarning, stacklevel=2)
        return self

    def _target(self, rows: TrainingRows) -> Target:
        raise NotImplementedError

    def _check_settings(self) -> None:
        check_settings(vars(self))

    def _fit_quietly(self, X: Any, y: Any, sample_weight: Any = None) -> str | None:
        """Fit, and return what to warn of if the fit has not converged."""
        self._check_settings()
        rows = self._read_training(X, y, sample_weight)
        target, spaces, warning = self._target(rows), self._spaces(rows), None
        if not len(spaces):
            expansion, objective, sweeps = Expansion.constant(spaces, target.constant), np.nan, 0
        elif with_defaults(vars(self))["solver"] == "adam":
            is_hinge = target.loss.is_for_classes and not target.loss.definition.gives_probabilities
            expansion, objective = fit_shared_terms(
                locate_rows(spaces, rows.matrix, rows.weights),
                targets_for(target.loss, target.y, rows.weights, len(target.constant)),
                target.constant * (not is_hinge),
                plain_schedule(len(rows.y), self.rank, self.max_sweeps, self.lam),
                generator(self.random_state),
            )
            sweeps = self.max_sweeps
        else:
            [expansion], descent = self._descend(spaces, rows, [vars(self)])
            objective, sweeps = float(descent.objective[0]), descent.sweeps
            warning = self._convergence_warning(descent)
        attributes = {"objective_": objective, "n_sweeps_": sweeps, "converged_": warning is None}
        self._set_fitted(self._model_of(rows, expansion), **attributes)
        return warning

    def _convergence_warning(self, descent: Descent) -> str | None:
        if self.reg == "product" and max(descent.values.max(), -descent.values.min()) < _VANISHED:
            return "The penalty shrank the model to zero. Lower lam, or raise alpha."
        if not descent.converged[0]:
            return (
                f"The fit stopped after {descent.sweeps} of at most {self.max_sweeps} sweeps "
                "without converging. Raise max_sweeps, tol or lam, or try another solver."
            )
        return None

    def _spaces(self, rows: TrainingRows) -> Spaces:
        return place_knots(
            rows.columns,
            rows.matrix,
            column_levels(rows.columns, self.level),
            by_rank=float(self.knots == "quantile"),
            unit_range=not self.scale,
        )

    def _descend(
        self, spaces: Spaces, training: TrainingRows, strengths: list[Mapping[str, Any]]
    ) -> tuple[list[Expansion], Descent]:
        """Fit one model, or one for each of 16 `strengths`: settings of lam, alpha and rho."""
        settings, rng = with_defaults(vars(self)), generator(self.random_state)
        matrix, weights = training.matrix, training.weights
        y, loss, _, intercepts = self._target(training)
        outputs = len(intercepts)
        descent = None
        for rows in _growing_samples(len(matrix), rng):
            sample = sort_rows(spaces, matrix[rows], weights[rows], self.n_jobs)
            shares = (weights[rows] / weights[rows].sum()).astype(np.float32)
            shares = np.broadcast_to(shares[:, None], (len(shares), len(strengths)))
            task = Minimisation(sample, y[rows], shares, intercepts, int(self.rank), loss)
            if descent is not None:
                start = descent.coefficients
            elif settings["reg"] == "product":
                alphas = _alphas(sample, strengths)
                start = tilted_start(sample, (outputs, self.rank, 1), rng, alphas)
            else:
                start = nodal_start(sample, (outputs, self.rank), rng)
            penalty = _penalty(settings["reg"], sample, self.rank, strengths)
            descent = self._run_procedure(task, start, penalty, settings["solver"])
        assert descent is not None
        lanes = np.moveaxis(descent.coefficients, -1, 0)
        expansions = [
            Expansion.per_output(spaces, sample.mass, c.copy(), intercepts) for c in lanes
        ]
        return expansions, descent

    def _run_procedure(
        self, task: Minimisation, start: np.ndarray, penalty: Penalty, solver: str
    ) -> Descent:
        newton_steps = task.loss.definition.newton_steps
        stopping = Stopping(int(self.max_sweeps), float(self.tol), newton_steps)
        if solver == "newton":
            return NewtonSolver(task).solve(start, penalty, stopping)
        if self.procedure == "amp":
            return AlternatingSolver(task, solver).solve(start, penalty, stopping)
        if self.procedure == "amp+gmp":
            opening = stopping._replace(max_sweeps=_OPENING_SWEEPS)
            start = NewtonSolver(task).solve(start, penalty, opening).coefficients
        return GlobalSolver(task, solver).solve(start, penalty, stopping)


def _growing_samples(n_rows: int, rng: np.random.Generator) -> list[Any]:
    """Random subsamples of growing size, ending with all rows. Each warm-starts the next."""
    samples: list[Any] = [slice(None)]
    size = n_rows // _SUBSAMPLE_STEP
    while size >= _SMALLEST_SUBSAMPLE:
        samples.insert(0, np.sort(rng.choice(n_rows, size, replace=False, shuffle=False)))
        size //= _SUBSAMPLE_STEP
    return samples


def _by_lane(strengths: list[Mapping[str, Any]], name: str, default: float) -> np.ndarray:
    return np.array([default if s[name] is None else s[name] for s in strengths], float)


def _alphas(sample: Sample, strengths: list[Mapping[str, Any]]) -> np.ndarray:
    return _by_lane(strengths, "alpha", 3 / len(sample.spaces))


def _penalty(reg: str, sample: Sample, rank: int, strengths: list[Mapping[str, Any]]) -> Penalty:
    if reg != "product":
        build = regularisers.local_penalty if reg == "local" else regularisers.global_penalty
        return build(sample, rank, _by_lane(strengths, "lam", 1e-3))
    lam = _by_lane(strengths, "lam", 0.1 / sample.rows.order.shape[1])
    alpha, rho = _alphas(sample, strengths), _by_lane(strengths, "rho", np.nan)
    return regularisers.product_penalty(sample, rank, lam, alpha, rho)
