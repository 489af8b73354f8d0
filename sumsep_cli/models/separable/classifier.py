"""`SumSepClassifier`: one fit of a sum of separable functions."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable import regularisers
from sumsep_cli.models.separable.base import SeparableClassifier
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.knots import place_knots
from sumsep_cli.models.separable.sample import Sample, sort_rows
from sumsep_cli.models.separable.settings import DEFAULT_LEVEL, check_settings, with_defaults
from sumsep_cli.models.separable.solvers.descent import Descent, Task
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.solvers.scipy_minimisers import AlternatingSolver, GlobalSolver
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.models.separable.starts import nodal_start, tilted_start

# Raise this whenever the classifier's results change, so that stored runs are redone.
REVISION = 1

_OPENING_SWEEPS = 5  # of amp+gmp
_SUBSAMPLE_STEP = 16
_SMALLEST_SUBSAMPLE = 10_000


class SumSepClassifier(SeparableClassifier):
    """A classifier g(x) = Σ_l Π_i g_i^l(x_i) with piecewise-linear factors.

    `fit` minimises the weighted mean of loss(y g(x)), plus `lam` times the regulariser.

    Parameters
    ----------
    rank : the number of terms; with more than two classes, for each class.
    level : a factor has 2^level cells. One number, one per column, or a dict by column name.
    lam : the regulariser's weight. None is 1e-3, or 0.1 / rows under "product".
    loss : "ll", the negative log likelihood, or "hh", the huberised hinge of half-width `h`.
    reg : "local", "global" or "product". None is "local" under "amp" and otherwise "global".
    procedure : "amp" (a direction at a time), "gmp" (all at once) or "amp+gmp".
    solver : "newton", "bfgs", "lbfgs", "cg" or "trust". None is "newton" under "amp" and
        otherwise "lbfgs".
    alpha, rho : under "product", how freely a factor may slope (None is 3 / features) and bend.
    knots : "even" or "quantile".
    max_sweeps, tol : stop after a sweep that changes the objective by less than the share `tol`.
    scale : if False, even knots span [0,1] and not the training range.
    class_weight : None, "balanced" or a dict by label.
    n_jobs : threads for sorting rows and for predicting; they do not change the result.
    random_state : seeds the start.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : as in scikit-learn.
    objective_, n_sweeps_, converged_ : where the descent ended.
    """

    def __init__(
        self,
        rank: int = 4,
        level: Any = DEFAULT_LEVEL,
        lam: float | None = None,
        loss: str = "ll",
        reg: str | None = None,
        procedure: str = "amp",
        solver: str | None = None,
        *,
        h: float = 0.05,
        alpha: float | None = None,
        rho: float = 20.0,
        knots: str = "even",
        max_sweeps: int = 20,
        tol: float = 1e-3,
        scale: bool = True,
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.rank = rank
        self.level = level
        self.lam = lam
        self.loss = loss
        self.reg = reg
        self.procedure = procedure
        self.solver = solver
        self.h = h
        self.alpha = alpha
        self.rho = rho
        self.knots = knots
        self.max_sweeps = max_sweeps
        self.tol = tol
        self.scale = scale
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SumSepClassifier":
        """Fit to a table of numbers, categories and missing values."""
        if not self._fit_quietly(X, y, sample_weight).converged_:
            warnings.warn(
                f"The fit stopped after {self.n_sweeps_} of at most {self.max_sweeps} sweeps "
                "without converging. Raise max_sweeps, tol or lam, or try another solver.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def _fit_quietly(self, X: Any, y: Any, sample_weight: Any = None) -> "SumSepClassifier":
        check_settings(vars(self))
        matrix, codes, weights = self._read_training(X, y, sample_weight)
        spaces, priors = self._spaces(matrix), self._log_priors(codes, weights)
        if not len(spaces):
            self.expansion_ = Expansion.constant(spaces, priors)
            self.objective_, self.n_sweeps_, self.converged_ = np.nan, 0, True
            return self
        task, descent = self._descend(spaces, matrix, codes, weights, [vars(self)])
        coefficients = descent.coefficients[..., 0].copy()
        self.expansion_ = Expansion.per_output(
            spaces, task.sample.mass, coefficients, task.intercepts
        )
        self.objective_, self.converged_ = float(descent.objective[0]), bool(descent.converged[0])
        self.n_sweeps_ = descent.sweeps
        return self

    def _spaces(self, matrix: np.ndarray) -> Spaces:
        return place_knots(
            self.columns_,
            matrix,
            self._levels(self.level),
            by_rank=float(self.knots == "quantile"),
            unit_range=not self.scale,
        )

    def _descend(
        self,
        spaces: Spaces,
        matrix: np.ndarray,
        codes: np.ndarray,
        weights: np.ndarray,
        strengths: list[Mapping[str, Any]],
    ) -> tuple[Task, Descent]:
        """Fit one model, or one for each of 16 `strengths`: settings of lam, alpha and rho."""
        settings, rng = with_defaults(vars(self)), generator(self.random_state)
        outputs = self._outputs()
        loss = Loss.named(self.loss, self.h)
        descent = None
        for rows in _growing_samples(len(matrix), rng):
            sample = sort_rows(spaces, matrix[rows], weights[rows], self.n_jobs)
            shares = (weights[rows] / weights[rows].sum()).astype(np.float32)
            shares = np.broadcast_to(shares[:, None], (len(shares), len(strengths)))
            task = Task(sample, codes[rows], shares, np.zeros(outputs), int(self.rank), loss)
            if descent is not None:
                start = descent.coefficients
            elif settings["reg"] == "product":
                start = tilted_start(sample, (outputs, self.rank, 1), rng)
            else:
                start = nodal_start(sample, (outputs, self.rank), rng)
            penalty = _penalty(settings["reg"], sample, self.rank, strengths)
            descent = self._run_procedure(task, start, penalty, settings["solver"])
        assert descent is not None
        return task, descent

    def _run_procedure(
        self, task: Task, start: np.ndarray, penalty: Penalty, solver: str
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
    """Most sweeps of a large fit can be spent on a few of its rows. The last sample is all."""
    samples: list[Any] = [slice(None)]
    size = n_rows // _SUBSAMPLE_STEP
    while size >= _SMALLEST_SUBSAMPLE:
        samples.insert(0, np.sort(rng.choice(n_rows, size, replace=False, shuffle=False)))
        size //= _SUBSAMPLE_STEP
    return samples


def _penalty(reg: str, sample: Sample, rank: int, strengths: list[Mapping[str, Any]]) -> Penalty:
    def by_lane(name: str, default: float) -> np.ndarray:
        return np.array([default if s[name] is None else s[name] for s in strengths], float)

    if reg != "product":
        build = regularisers.local_penalty if reg == "local" else regularisers.global_penalty
        return build(sample, rank, by_lane("lam", 1e-3))
    d, n_rows = sample.rows.order.shape
    lam, alpha = by_lane("lam", 0.1 / n_rows), by_lane("alpha", 3 / d)
    return regularisers.product_penalty(sample, rank, lam, alpha, by_lane("rho", np.nan))
