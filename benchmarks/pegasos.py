"""Pegasos against cvxpy on the same additive problems, in total over Rätsch's 13 sets."""

from functools import partial

import cvxpy as cp
import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.measure import Measurement, best_time
from sumsep_cli.bench.analysis.published import figures
from sumsep_cli.bench.splitting.protocols import Protocol
from sumsep_cli.bench.splitting.splits import Splits
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.models.additive.classifier import AdditiveClassifier
from sumsep_cli.models.additive.settings import default_grid

SEGMENTS = 10
TARGET = 100
ROUNDS = 5
REPEATS = 4  # in a round, of a fit that takes about a millisecond


def solve_with_cvxpy(
    X: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray | None = None
) -> float:
    """The optimal objective for X in [0, 1] and y in {0, 1}, written down from its definition.

    The matrices are sparse, and the solver is Clarabel, an interior-point method as CVX's are.
    """
    knots = np.arange(SEGMENTS + 1)
    tents = [sparse.csr_array(np.maximum(0, 1 - abs(SEGMENTS * x[:, None] - knots))) for x in X.T]
    encoded = sparse.hstack(tents) / np.sqrt(SEGMENTS)
    differences = sparse.block_diag(
        [sparse.csr_array(np.diff(np.eye(len(knots)), axis=0))] * len(tents)
    )
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    w = cp.Variable(encoded.shape[1])
    hinge = cp.pos(1 - cp.multiply(2 * y - 1, encoded @ w))
    problem = cp.Problem(cp.Minimize(lam / 2 * cp.sum_squares(differences @ w) + shares @ hinge))
    return problem.solve(solver=cp.CLARABEL, max_threads=1)


def one_round(X: np.ndarray, y: np.ndarray, lam: float) -> list[float]:
    """The seconds of Pegasos as it comes, of Pegasos with 32 rows a step, and of cvxpy."""
    model = partial(AdditiveClassifier, SEGMENTS, lam, random_state=0)
    fits = [partial(pegasos.fit, X, y) for pegasos in (model(), model(batch_size=32))]
    peer = partial(solve_with_cvxpy, X, y, lam)
    return [*(best_time(fit, REPEATS) for fit in fits), best_time(peer, 1)]


def measure() -> list[Measurement]:
    sets = [open_dataset(name) for name in figures()["maji_figure1"]]
    problems = [
        (split.X_train, split.y_train, lam)
        for split in (Splits(dataset, Protocol(kind="splits"))[0] for dataset in sets)
        for lam in default_grid({}, *split.X_train.shape)["lam"]
    ]
    # Each round visits every problem, so that one slow spell of the machine spoils none of them.
    with threadpool_limits(1):
        rounds = [[one_round(*problem) for problem in problems] for _ in range(ROUNDS)]
    ours, larger, peer = np.min(rounds, axis=0).sum(axis=0)
    work = "Pegasos, one fit at each λ of the grid on Rätsch's 13 sets"
    note = (
        "1,000 steps of 8 rows, which stop short of the optimum that cvxpy finds; "
        f"{peer / larger:.0f} times with 32 rows"
    )
    return [Measurement(work, ours, peer, "s", "cvxpy with Clarabel", TARGET, note)]
