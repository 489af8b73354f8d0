"""The base of the baselines that give probabilities."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class PredictsLikeliest(ClassifierMixin, BaseEstimator):
    """A subclass defines `fit` and `predict_proba`."""

    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
