"""A million rows of threenorm: fitting and predicting against LightGBM, and memory."""

from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier

from benchmarks.measure import Measurement, best_time, peak_bytes
from sumsep_cli import SumSepClassifier, load_dataset

ROWS, TEST_ROWS, THREADS = 1_000_000, 100_000, 2
_CHUNK = 1_000_000


def threenorm(n_rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Drawn in chunks, so that ten million rows are never held twice."""
    X, y = np.empty((n_rows, 20)), np.empty(n_rows, int)
    for chunk, start in enumerate(range(0, n_rows, _CHUNK)):
        rows = slice(start, start + _CHUNK)
        table, labels = load_dataset("threenorm", n_samples=len(y[rows]), seed=100 * seed + chunk)
        X[rows], y[rows] = table, labels.factorize(sort=True)[0]
    return X, y


def our_model() -> SumSepClassifier:
    return SumSepClassifier(rank=4, level=3, reg="product", n_jobs=THREADS, random_state=0)


def lightgbm_model() -> Any:
    return LGBMClassifier(n_estimators=100, n_jobs=THREADS, random_state=0, verbose=-1)


def measure() -> list[Measurement]:
    (X, y), (X_test, y_test) = threenorm(ROWS, 0), threenorm(TEST_ROWS, 1)
    models = our_model(), lightgbm_model()
    our_fit, peer_fit = (best_time(partial(model.fit, X, y)) for model in models)
    turns = [[best_time(partial(model.predict, X_test)) for model in models] for _ in range(10)]
    ours, peer = np.min(turns, axis=0)
    our_error, peer_error = (100 * (1 - model.score(X_test, y_test)) for model in models)
    peak = peak_bytes(partial(our_model().fit, X, y))
    peer_name = "LightGBM, 100 trees"
    return [
        Measurement(
            "One fit (`product`, rank 4, level 3) on 1,000,000 × 20 threenorm, two threads",
            our_fit,
            peer_fit,
            "s",
            peer_name,
            target=4,
            note=f"error {our_error:.2f}% against {peer_error:.2f}%",
            fair=our_error < peer_error,
        ),
        Measurement("Predicting 100,000 rows with those models", ours, peer, "s", peer_name, 30),
        Measurement(
            "Peak memory of that fit, beyond the input",
            peak / 1e6,
            2 * X.nbytes / 1e6,
            "MB",
            "twice the input",
            target=1,
        ),
    ]
