"""Fits of the paper's size: one fit against plain NumPy, and `auto` against a tuned SVM."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import plain_numpy
from benchmarks.measure import Measurement, best_time
from sumsep_cli import SumSepClassifier
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.separable.sample import sort_rows
from sumsep_cli.models.separable.starts import nodal_start

TEN = (
    *("circle", "spirals", "twonorm", "threenorm", "ringnorm"),
    *("cancer", "liver", "credit", "ionosphere", "diabetis"),
)
RANK, LEVEL, LAM = 4, 3, 1e-4
AUTO_SPLITS = 20
SIMILAR_LOSS = 1.05


def ten_sets(splits: int) -> list[Splits]:
    return [Splits(open_dataset(name), Protocol(splits=splits)) for name in TEN]


def one_fit() -> Measurement:
    """Both start from the same coefficients. Ours is the whole `fit`, with its input checks."""
    times, losses = [], []
    for splits in ten_sets(1):
        X, y = splits[0].train.X, splits[0].train.task.y
        X, signs = X[:, np.ptp(X, axis=0) > 0], 2.0 * y - 1
        model = SumSepClassifier(RANK, LEVEL, LAM, random_state=0).fit(X, y)
        spaces = model.expansion_.spaces
        nodal = nodal_start(sort_rows(spaces, X, np.ones(len(X))), (1, RANK), generator(0))
        blocks = np.split(nodal[0, :, :, 0], spaces.first[1:-1])
        start = [plain_numpy.from_knot_values(block) for block in blocks]
        peer = partial(plain_numpy.fit, start, X, signs, LAM)
        values = model.decision_function(X), plain_numpy.values(peer(), X)
        losses.append([plain_numpy.loss("ll", signs * v)[0].mean() for v in values])
        times.append([best_time(partial(model.fit, X, y), 20), best_time(peer, 2)])
    (ours, peer_time), (our_loss, peer_loss) = np.exp(np.log(times).mean(0)), np.mean(losses, 0)
    return Measurement(
        f"One fit (`ll`, `local`, rank {RANK}, level {LEVEL}), geometric mean over the ten sets",
        ours,
        peer_time,
        "s",
        "NumPy with SciPy's BFGS",
        target=200,
        note=f"mean training loss {our_loss:.3f} against {peer_loss:.3f}",
        fair=our_loss <= SIMILAR_LOSS * peer_loss,
    )


def auto_against_svm() -> Measurement:
    methods = [build_method(MethodSpec(model=name)) for name in ("auto", "svm")]
    sets = ten_sets(AUTO_SPLITS)
    jobs_for(sets[0], methods[0])[0].run()  # loads the kernels
    outcomes = [[job.run() for s in sets for job in jobs_for(s, method)] for method in methods]
    ours, peer = (sum(outcome.seconds for outcome in runs) for runs in outcomes)
    our_error, peer_error = (
        np.mean([outcome.measures["error"] for outcome in runs]) for runs in outcomes
    )
    return Measurement(
        f"`auto`, tuning included, total over {AUTO_SPLITS} splits of the ten sets",
        ours,
        peer,
        "s",
        "tuned RBF SVM",
        target=4,
        note=f"error {our_error:.2f}% against {peer_error:.2f}%",
        fair=our_error <= peer_error,
    )


def measure() -> list[Measurement]:
    with threadpool_limits(1):
        return [one_fit(), auto_against_svm()]
