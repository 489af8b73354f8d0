"""The four measures of one run.

scikit-learn's versions spend longer checking their input than a quick method spends on a run.
"""

import numpy as np

SMALLEST_PROBABILITY = 1e-15


def error(y: np.ndarray, labels: np.ndarray) -> float:
    return 100 * np.count_nonzero(labels != y) / len(y)


def balanced_error(y: np.ndarray, labels: np.ndarray) -> float:
    """The mean of the error rates of the classes present in `y`."""
    return float(np.mean([error(y[y == code], labels[y == code]) for code in np.unique(y)]))


def log_loss(y: np.ndarray, probabilities: np.ndarray) -> float:
    of_truth = probabilities[np.arange(len(y)), y]
    return float(-np.log(np.clip(of_truth, SMALLEST_PROBABILITY, 1)).mean())


def auc(y: np.ndarray, probabilities: np.ndarray) -> float:
    """Area under the ROC curve; with several classes, the mean of each against the rest."""
    present = np.unique(y)
    if len(present) < 2:
        return np.nan
    if probabilities.shape[1] == 2:
        return _area(y == 1, probabilities[:, 1])
    return float(np.mean([_area(y == code, probabilities[:, code]) for code in present]))


def measure(
    y: np.ndarray, labels: np.ndarray, probabilities: np.ndarray | None
) -> dict[str, float]:
    return {
        "error": error(y, labels),
        "balanced": balanced_error(y, labels),
        "logloss": np.nan if probabilities is None else log_loss(y, probabilities),
        "auc": np.nan if probabilities is None else auc(y, probabilities),
    }


def _area(positive: np.ndarray, scores: np.ndarray) -> float:
    negatives = np.sort(scores[~positive])
    below = np.searchsorted(negatives, scores[positive], side="left")
    below_or_tied = np.searchsorted(negatives, scores[positive], side="right")
    return float((below + below_or_tied).mean() / (2 * len(negatives)))
