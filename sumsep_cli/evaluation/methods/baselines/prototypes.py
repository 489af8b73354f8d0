"""Classifying by the nearest of a few prototypes a class."""

from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans


def class_centres(
    X: np.ndarray, y: np.ndarray, per_class: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The k-means centres of each class, and the class of each centre."""
    centres, owners = [], []
    for label in np.unique(y):
        rows = X[y == label]
        count = min(per_class, len({row.tobytes() for row in rows})) if per_class > 1 else 1
        if count == 1:
            centres.append(rows.mean(axis=0, keepdims=True))
        else:
            centres.append(KMeans(count, n_init=1, random_state=seed).fit(rows).cluster_centers_)
        owners.append(np.full(count, label))
    return np.vstack(centres), np.concatenate(owners)


class VectorQuantiser(ClassifierMixin, BaseEstimator):
    """Kohonen's LVQ1: each row pulls its nearest prototype, or pushes it if of another class."""

    def __init__(
        self, prototypes: int = 4, rate: float = 0.03, steps: int = 600, random_state: int = 0
    ) -> None:
        self.prototypes = prototypes
        self.rate = rate
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.codebook_, self.owners_ = class_centres(X, y, self.prototypes, self.random_state)
        rows = np.resize(np.random.default_rng(self.random_state).permutation(len(X)), self.steps)
        for row, rate in zip(rows, np.linspace(self.rate, 0, self.steps), strict=True):
            offsets = X[row] - self.codebook_
            nearest = np.vecdot(offsets, offsets).argmin()
            step = rate if self.owners_[nearest] == y[row] else -rate
            self.codebook_[nearest] += step * offsets[nearest]
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        closeness = self._closeness(X)
        return closeness[:, 1] - closeness[:, 0] if len(self.classes_) == 2 else closeness

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self._closeness(X).argmax(axis=1)]

    def _closeness(self, X: np.ndarray) -> np.ndarray:
        distances = cdist(X, self.codebook_)
        return -np.column_stack(
            [distances[:, self.owners_ == label].min(axis=1) for label in self.classes_]
        )
