"""Maji's claim on prediction: as fast as a linear SVM, and much faster than a kernel SVM."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.measure import Measurement, best_time
from sumsep_cli.bench.analysis.outcomes import outcome
from sumsep_cli.bench.analysis.published import figures
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.models.estimators.additive import AdditiveClassifier

ROWS, ROUNDS = 20_000, 7
# The paper gives no numbers. These are the least ratios of the peer's time to ours.
AS_FAST, MUCH_FASTER = 0.5, 10

ADDITIVE, FINE = "piecewise linear, 10 segments", "piecewise linear, 100 segments"
PROJECTED, LINEAR, RBF = "piecewise linear with Rand 1", "linear SVM", "RBF SVM"
COMPARISONS = [
    (ADDITIVE, LINEAR, AS_FAST),
    (PROJECTED, LINEAR, AS_FAST),
    (FINE, ADDITIVE, AS_FAST),
    (ADDITIVE, RBF, MUCH_FASTER),
    (PROJECTED, RBF, MUCH_FASTER),
]


def kernel_sum(svm: SVC, X: np.ndarray) -> np.ndarray:
    """The SVM's decision values by matrix products, which is quicker than LIBSVM's own loop."""
    kernel = rbf_kernel(X, svm.support_vectors_, gamma=svm.gamma)
    return kernel @ svm.dual_coef_[0] + svm.intercept_[0]


def predictors(name: str, rows: int) -> dict[str, Callable[[], np.ndarray]]:
    """Each model, fitted on a set's first split, ready to score `rows` of its test rows."""
    split = Splits(open_dataset(name), Protocol(kind="splits"))[0]
    scaler = StandardScaler().fit(split.train.X)
    X, y = scaler.transform(split.train.X), split.train.task.y
    X_test = np.resize(scaler.transform(split.test.X), (rows, X.shape[1]))
    models = {
        ADDITIVE: AdditiveClassifier(random_state=0),
        FINE: AdditiveClassifier(100, random_state=0),
        PROJECTED: AdditiveClassifier(projection="rand1", random_state=0),
        LINEAR: LinearSVC(random_state=0),
    }
    # The SVM's time grows with its support vectors, whose number depends on the tuning.
    grid = {"C": [1, 16, 256], "gamma": [scale / X.shape[1] for scale in (0.25, 1, 4)]}
    svm = GridSearchCV(SVC(), grid, cv=3).fit(X, y).best_estimator_
    ready = {key: model.fit(X, y).decision_function for key, model in models.items()}
    ready[RBF] = partial(kernel_sum, svm)
    return {key: partial(predict, X_test) for key, predict in ready.items()}


def verdict(ratios: np.ndarray, target: float) -> str:
    """It holds if every round reaches the target, and fails if none does."""
    return outcome(bool((ratios >= target).all()), bool((ratios < target).all()))


def verdict_note(ratios: np.ndarray, target: float) -> str:
    return (
        f"Maji's claim: {verdict(ratios, target)}; ratios of {ratios.min():.3g} to "
        f"{ratios.max():.3g} in {len(ratios)} rounds"
    )


def measure(names: Iterable[str] = (), rows: int = ROWS, rounds: int = ROUNDS) -> list[Measurement]:
    with threadpool_limits(1):
        sets = [predictors(name, rows) for name in names or figures()["maji_figure1"]]
        # Each round visits every model, so that one slow spell of the machine favours none.
        timed = [
            {key: sum(best_time(one[key]) for one in sets) for key in sets[0]}
            for _ in range(rounds)
        ]
    measurements = []
    for ours, peer, target in COMPARISONS:
        own, theirs = (np.array([times[key] for times in timed]) for key in (ours, peer))
        work = f"Predicting {rows:,} rows of each of {len(sets)} of Rätsch's sets: {ours}"
        note = verdict_note(theirs / own, target)
        measurements.append(Measurement(work, own.min(), theirs.min(), "s", peer, target, note))
    return measurements
