"""The additive model's optimum, by Mehrotra's primal-dual interior-point method.

With A the encoded rows times their signs, the problem is the quadratic programme

    minimise (λ/2) w'Hw + shares'ξ    where    s = Aw + ξ - 1 ≥ 0  and  ξ ≥ 0.

α and β = shares - α are the multipliers of s and ξ. An iteration solves one system with a row
for each weight, so its cost is linear in the number of rows, and it takes about a dozen iterations
over the usual range of λ.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sumsep_cli.errors import InputError
from sumsep_cli.models.additive.encoding import Problem
from sumsep_cli.models.kernels.additive import add_outer_products, add_rows, apply_penalty, row_sums

MAX_WEIGHTS = 10_000
_MAX_ITERATIONS = 200
_RELATIVE_GAP = 1e-8
# H is singular, as a constant can move between features. Damping does not move the optimum.
_DAMPING = 1e-13


def solve_exact(problem: Problem) -> tuple[np.ndarray, bool]:
    """The optimal weights, and whether the duality gap closed."""
    size = len(problem.encoding.diagonal)
    if size > MAX_WEIGHTS:
        raise InputError(
            f"The exact solver takes up to {MAX_WEIGHTS:,} weights and this model has {size:,}. "
            "Use the pegasos solver, or fewer segments or components."
        )
    weights, pull = np.zeros(size), np.zeros(size)
    multipliers = np.tile(problem.shares / 2, (2, 1))  # α and β
    slacks = np.ones_like(multipliers) * [[1.0], [2.0]]  # s and ξ
    for _ in range(_MAX_ITERATIONS):
        roughness = apply_penalty(*problem.penalty, weights, pull)
        products = multipliers * slacks
        gap = products.sum()
        objective = problem.lam / 2 * roughness + problem.shares @ slacks[1]
        if gap <= _RELATIVE_GAP * objective:
            return weights, True
        newton = _NewtonSystem(problem, problem.lam * pull, multipliers, slacks)
        _, d_multipliers, d_slacks, reach = newton.step(-products)
        hoped_gap = np.vdot(multipliers + reach * d_multipliers, slacks + reach * d_slacks)
        # Each row's products shrink in proportion to its share, as if it had been repeated.
        centre = (hoped_gap / gap) ** 3 * gap * problem.shares / 2
        d_weights, d_multipliers, d_slacks, reach = newton.step(
            centre - products - d_multipliers * d_slacks
        )
        weights += 0.99 * reach * d_weights
        multipliers += 0.99 * reach * d_multipliers
        slacks += 0.99 * reach * d_slacks
    return weights, False


class _NewtonSystem:
    """The optimality conditions linearised at one point, reduced to the weights and factorised."""

    def __init__(
        self, problem: Problem, pull: np.ndarray, multipliers: np.ndarray, slacks: np.ndarray
    ) -> None:
        self.rows = problem.rows
        self.signed_heights = problem.signed_heights
        self.pull, self.multipliers, self.slacks = pull, multipliers, slacks
        self.stiffness = 1 / (slacks / multipliers).sum(axis=0)
        matrix = np.zeros((len(pull), len(pull)))
        add_outer_products(matrix, *self.rows, self.stiffness * self.signed_heights**2)
        diagonal, off_diagonal = problem.penalty
        slots = np.arange(len(pull))
        matrix[slots[:-1], slots[1:]] += problem.lam * off_diagonal
        matrix[slots, slots] += problem.lam * diagonal
        matrix[slots, slots] *= 1 + _DAMPING
        self.factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)

    def step(self, change: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The step that moves αs and βξ by `change`, and its longest feasible length."""
        alpha, beta = self.multipliers
        drive = change[0] / alpha - change[1] / beta
        amounts = self.signed_heights * (alpha + self.stiffness * drive)
        force = -self.pull
        add_rows(force, *self.rows, amounts)
        d_weights = cho_solve(self.factor, force, check_finite=False)
        d_margins = self.signed_heights * row_sums(d_weights, *self.rows)
        d_multipliers = self.stiffness * (drive - d_margins) * [[1.0], [-1.0]]
        d_slacks = (change - self.slacks * d_multipliers) / self.multipliers
        fastest_fall = -min(
            (d_multipliers / self.multipliers).min(), (d_slacks / self.slacks).min()
        )
        return d_weights, d_multipliers, d_slacks, 1 / max(1.0, fastest_fall)
