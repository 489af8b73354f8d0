"""The paper's procedures with SciPy's general minimisers inside. They fit one model at a time."""

import warnings

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable.solvers.descent import Minimisation, Solver, Step
from sumsep_cli.models.separable.solvers.objective import DirectionObjective, WholeObjective

_METHODS = {"bfgs": "BFGS", "lbfgs": "L-BFGS-B", "cg": "CG", "trust": "trust-ncg"}
_ITERATIONS_PER_SWEEP = 25  # for one direction, and for each sweep that a global fit is allowed
_GRADIENT_SHARE = 1e-2  # of `tol`
_OUT_OF_ITERATIONS = 1


class ScipySolver(Solver):
    def __init__(self, task: Minimisation, solver: str) -> None:
        super().__init__(task)
        self.method = _METHODS[solver]

    def _minimise(
        self,
        objective: WholeObjective | DirectionObjective,
        start: np.ndarray,
        tol: float,
        sweeps: int,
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
        y: np.ndarray,
        offsets: np.ndarray,
        coefficients: np.ndarray,
        penalty: Penalty,
        stopping: Stopping,
    ) -> Step:
        whole, factors = WholeObjective(self.task, y, offsets, penalty), coefficients[..., 0].copy()
        value, stopped, failed, sweeps = np.inf, False, False, 0
        while sweeps < stopping.max_sweeps and not stopped:
            opening, closing, failed = self._sweep(whole, factors, stopping.tol)
            change = abs((value if sweeps else opening) - closing)
            value, stopped, sweeps = closing, change <= stopping.tol * closing, sweeps + 1
        coefficients[:] = factors[..., None]
        return _step(whole, factors, value, stopped, sweeps, failed)

    def _sweep(
        self, whole: WholeObjective, factors: np.ndarray, tol: float
    ) -> tuple[float, float, bool]:
        """Return the objective before and after the sweep, and whether a minimiser failed."""
        first, d = whole.first, len(whole.first) - 1
        blocks = np.split(factors, first[1:-1])
        scale = np.prod([_normalise(block) for block in blocks], axis=0)
        suffixes = [np.ones((len(whole.y), whole.rank))]
        for i in range(d - 1, 0, -1):
            suffixes.append(suffixes[-1] * whole.factor_values(factors, i))
        prefix, failed = np.ones(1), False
        for i, block in enumerate(blocks):
            block *= scale
            objective = DirectionObjective(whole, factors, i, prefix * suffixes.pop())
            result = self._minimise(objective, block, tol, sweeps=1)
            failed |= _has_failed(result)
            if i == 0:
                opening = objective(block.ravel())[0]
            block[:] = result.x.reshape(block.shape)
            scale = _normalise(block)
            prefix = prefix * whole.factor_values(factors, i)
        factors *= scale ** (1 / d)
        return opening, result.fun, failed


class GlobalSolver(ScipySolver):
    """GMP: all factors at once."""

    def separate(
        self,
        y: np.ndarray,
        offsets: np.ndarray,
        coefficients: np.ndarray,
        penalty: Penalty,
        stopping: Stopping,
    ) -> Step:
        whole, factors = WholeObjective(self.task, y, offsets, penalty), coefficients[..., 0].copy()
        value, stopped, failed, sweeps = np.inf, False, False, 0
        if stopping.max_sweeps:
            result = self._minimise(whole, factors, stopping.tol, stopping.max_sweeps)
            factors, value = result.x.reshape(factors.shape), result.fun
            stopped, failed = result.status != _OUT_OF_ITERATIONS, _has_failed(result)
            sweeps = -(-result.nit // _ITERATIONS_PER_SWEEP)
        coefficients[:] = factors[..., None]
        return _step(whole, factors, value, stopped, sweeps, failed)


def _has_failed(result: OptimizeResult) -> bool:
    """Whether the minimiser gave up: its line search found no step, or it met a NaN."""
    return not result.success and result.status != _OUT_OF_ITERATIONS


def _step(
    whole: WholeObjective,
    factors: np.ndarray,
    value: float,
    stopped: bool,
    sweeps: int,
    failed: bool,
) -> Step:
    values = whole.values(factors)
    loss = np.array([whole.loss_at(values)[0]])
    return Step(values[:, None], np.array([value]), loss, np.array([stopped]), sweeps, failed)


def _normalise(block: np.ndarray) -> np.ndarray:
    """Bring one direction's factors to maximum 1, and return what they were divided by."""
    norms = np.maximum(abs(block).max(axis=0), 1e-100)
    block /= norms
    return norms
