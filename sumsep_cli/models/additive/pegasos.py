"""Pegasos for the additive model: projected stochastic subgradient steps of size 1 / (λt)."""

import numpy as np

from sumsep_cli.models.additive.encoding import Problem
from sumsep_cli.models.kernels.additive import apply_penalty, pegasos_steps, row_sums

# Batches are drawn this many rows at a time, so that memory does not grow with the steps.
_DRAWS_AT_ONCE = 2**18


def solve_pegasos(
    problem: Problem, steps: int, batch_size: int, rng: np.random.Generator
) -> tuple[np.ndarray, bool]:
    """The mean weights over the second half of the steps, and whether they are better than zero.

    Rows are drawn in proportion to their shares. Single steps are noisy: their mean lets a batch
    of 8 rows do about as well as the last step does with 32.
    """
    latest, total = np.zeros((2, len(problem.encoding.diagonal)))
    warm_up = steps // 2
    shares, n_rows = problem.shares, len(problem.shares)
    even = shares.min() == shares.max()
    steps_at_once = max(1, _DRAWS_AT_ONCE // batch_size)
    for done in range(0, steps, steps_at_once):
        shape = (min(steps_at_once, steps - done), batch_size)
        batches = rng.integers(n_rows, size=shape) if even else rng.choice(n_rows, shape, p=shares)
        pegasos_steps(
            latest,
            total,
            batches,
            done,
            warm_up,
            *problem.rows,
            problem.signed_heights,
            *problem.penalty,
            problem.lam,
        )
    weights = total / (steps - warm_up)
    # With a tiny lam, even the last steps are too long. Zero weights have the objective 1.
    roughness = apply_penalty(*problem.penalty, weights, np.zeros(len(weights)))
    hinge = np.maximum(0, 1 - problem.signed_heights * row_sums(weights, *problem.rows))
    return weights, bool(problem.lam / 2 * roughness + shares @ hinge < 1)
