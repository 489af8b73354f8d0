"""Hothorn and Lausen's double bagging."""

from typing import Self

import numpy as np
from sklearn.linear_model import ridge_regression
from sklearn.tree import DecisionTreeClassifier

from sumsep_cli.evaluation.methods.baselines.likeliest import PredictsLikeliest


class DoubleBagging(PredictsLikeliest):
    """Bagged trees that also see linear discriminants learned on their out-of-bag rows."""

    def __init__(self, n_estimators: int = 25, random_state: int = 0) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        rng = np.random.default_rng(self.random_state)
        self.members_ = []
        for _ in range(self.n_estimators):
            draws = np.bincount(rng.integers(len(X), size=len(X)), minlength=len(X))
            directions = self._discriminants(X[draws == 0], y[draws == 0])
            tree = DecisionTreeClassifier(random_state=rng.integers(2**31))
            tree.fit(np.hstack([X, X @ directions]), y, sample_weight=draws)
            self.members_.append((directions, tree))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        votes = [tree.predict_proba(np.hstack([X, X @ axes])) for axes, tree in self.members_]
        return np.mean(votes, axis=0)

    def _discriminants(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Fisher's directions by ridge regression on the class indicators, at any rank of X."""
        if len(X) < 2:
            return np.empty((X.shape[1], 0))
        indicators = (y[:, None] == self.classes_[1:]).astype(float)
        slopes = ridge_regression(X - X.mean(axis=0), indicators, alpha=1.0, check_input=False)
        return np.atleast_2d(slopes).T
