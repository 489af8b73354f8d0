"""Pegasos against cvxpy on the same additive problems: in total, and as Maji claims, set by set."""

from collections.abc import Sequence
from functools import partial

import cvxpy as cp
import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.additive_prediction import verdict_note
from benchmarks.measure import Measurement, best_time
from sumsep_cli.bench.analysis.published import figures
from sumsep_cli.datasets.catalogue.entries import label
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.models.additive.settings import default_grid
from sumsep_cli.models.estimators.additive import AdditiveClassifier

PEER = "cvxpy with Clarabel"
SEGMENTS = 10
TARGET = 100
MAJI_TARGET = 10  # "an order of magnitude"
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


def timings(name: str) -> np.ndarray:
    """`one_round` on a set's first split, at each λ of the grid."""
    split = Splits(open_dataset(name), Protocol(kind="splits"))[0]
    lams = default_grid({}, *split.train.X.shape)["lam"]
    return np.array([one_round(split.train.X, split.train.task.y, lam) for lam in lams])


def measure(names: Sequence[str] = (), rounds: int = ROUNDS) -> list[Measurement]:
    names = names or list(figures()["maji_figure1"])
    # Each round visits every problem, so that one slow spell of the machine spoils none of them.
    with threadpool_limits(1):
        seconds = np.array([[timings(name) for name in names] for _ in range(rounds)])
    by_set = seconds.min(axis=0).sum(axis=1)
    ours, larger, peer = by_set.sum(axis=0)
    work = f"Pegasos, one fit at each λ of the grid on {len(names)} of Rätsch's sets"
    note = (
        "1,000 steps of 8 rows, which stop short of the optimum that cvxpy finds; "
        f"{peer / larger:.0f} times with 32 rows"
    )
    total = Measurement(work, ours, peer, "s", PEER, TARGET, note)

    worst = int((by_set[:, 2] / by_set[:, 0]).argmin())
    least_ratios = (seconds[..., 2].sum(axis=2) / seconds[..., 0].sum(axis=2)).min(axis=1)
    work = f"The same on the set with the least gain, {label(names[worst])}"
    note = verdict_note(least_ratios, MAJI_TARGET)
    ours, _, peer = by_set[worst]
    return [total, Measurement(work, ours, peer, "s", PEER, MAJI_TARGET, note)]
