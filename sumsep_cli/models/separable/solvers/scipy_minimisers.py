"""The paper's procedures with SciPy's general minimisers inside. They fit one model at a time."""

import warnings

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable.solvers.descent import Solver, Step, Task
from sumsep_cli.models.separable.solvers.objective import DirectionObjective, Objective

_METHODS = {"bfgs": "BFGS", "lbfgs": "L-BFGS-B", "cg": "CG", "trust": "trust-ncg"}
_ITERATIONS_PER_SWEEP = 25  # for one direction, and for each sweep that a global fit is allowed
_GRADIENT_SHARE = 1e-2  # of `tol`
_OUT_OF_ITERATIONS = 1


class ScipySolver(Solver):
    def __init__(self, task: Task, solver: str) -> None:
        super().__init__(task)
        self.method = _METHODS[solver]

    def _minimise(
        self, objective: Objective | DirectionObjective, start: np.ndarray, tol: float, sweeps: int
    ) -> OptimizeResult:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # a line search may try an overflow
            return minimize(
                objective,
                start.ravel(),
                jac=True,
                hessp=objective.hessian_times if self.method == "trust-ncg" else None,
                method=self.method,
                options={
                    "gtol": max(tol * _GRADIENT_SHARE, 1e-12),
                    "maxiter": sweeps * _ITERATIONS_PER_SWEEP,
                },
            )


class AlternatingSolver(ScipySolver):
    """AMP: one direction at a time."""

    def separate(
        self,
        signs: np.ndarray,
        offsets: np.ndarray,
        coefficients: np.ndarray,
        penalty: Penalty,
        stopping: Stopping,
    ) -> Step:
        whole, factors = Objective(self.task, signs, offsets, penalty), coefficients[..., 0].copy()
        value, converged, sweeps = np.inf, False, 0
        while sweeps < stopping.max_sweeps and not converged:
            opening, closing = self._sweep(whole, factors, stopping.tol)
            change = abs((value if sweeps else opening) - closing)
            value, converged, sweeps = closing, change <= stopping.tol * closing, sweeps + 1
        coefficients[:] = factors[..., None]
        return Step(
            whole.values(factors)[:, None], np.array([value]), np.array([converged]), sweeps
        )

    def _sweep(self, whole: Objective, factors: np.ndarray, tol: float) -> tuple[float, float]:
        """Return the objective before and after the sweep."""
        first, d = whole.first, len(whole.first) - 1
        blocks = np.split(factors, first[1:-1])
        scale = np.prod([_normalise(block) for block in blocks], axis=0)
        suffixes = [np.ones((len(whole.signs), whole.rank))]
        for i in range(d - 1, 0, -1):
            suffixes.append(suffixes[-1] * whole.factor_values(factors, i))
        prefix = np.ones(1)
        for i, block in enumerate(blocks):
            block *= scale
            objective = DirectionObjective(whole, factors, i, prefix * suffixes.pop())
            result = self._minimise(objective, block, tol, sweeps=1)
            if i == 0:
                opening = objective(block.ravel())[0]
            block[:] = result.x.reshape(block.shape)
            scale = _normalise(block)
            prefix = prefix * whole.factor_values(factors, i)
        factors *= scale ** (1 / d)
        return opening, result.fun


class GlobalSolver(ScipySolver):
    """GMP: all factors at once."""

    def separate(
        self,
        signs: np.ndarray,
        offsets: np.ndarray,
        coefficients: np.ndarray,
        penalty: Penalty,
        stopping: Stopping,
    ) -> Step:
        whole, factors = Objective(self.task, signs, offsets, penalty), coefficients[..., 0].copy()
        value, converged = np.inf, False
        if stopping.max_sweeps:
            result = self._minimise(whole, factors, stopping.tol, stopping.max_sweeps)
            factors, value = result.x.reshape(factors.shape), result.fun
            converged = result.status != _OUT_OF_ITERATIONS
        coefficients[:] = factors[..., None]
        values = whole.values(factors)[:, None]
        return Step(values, np.array([value]), np.array([converged]), stopping.max_sweeps)


def _normalise(block: np.ndarray) -> np.ndarray:
    """Bring one direction's factors to maximum 1, and return what they were divided by."""
    norms = np.maximum(abs(block).max(axis=0), 1e-100)
    block /= norms
    return norms
