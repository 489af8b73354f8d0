"""What every classifier adds to `TableEstimator`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from sumsep_cli.models.estimators.base import TableEstimator, fitted_attribute, with_index_of
from sumsep_cli.models.explain.tables import explanation_by_class
from sumsep_cli.models.fitted import Link, fitted_model
from sumsep_cli.models.inputs.targets import as_column, read_labels


def _has_probabilities(classifier: "TableClassifier") -> bool:
    if classifier.__sklearn_is_fitted__():
        return fitted_model(classifier).has_probabilities
    return classifier._fits_probabilities()


class TableClassifier(ClassifierMixin, TableEstimator):
    """A subclass has a `class_weight` parameter, and defines `fit`."""

    class_weight: Any
    classes_ = fitted_attribute("classes")

    def decision_function(self, X: Any) -> np.ndarray:
        """g(x): for two classes one value a row, positive for `classes_[1]`; else one per class."""
        return as_decisions(self._raw(X))

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_`. The hinge loss gives none."""
        return fitted_model(self).probabilities(self._raw(X))

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithm of `predict_proba`, which stays finite where that is rounded to 0."""
        raw = self._raw(X)
        return log_expit(raw * (-1, 1)) if raw.shape[1] == 1 else log_softmax(raw, axis=1)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that are predicted right, for any labels that `fit` takes."""
        return super().score(X, as_column(y), sample_weight)

    def explain_classes(self, X: Any) -> pd.DataFrame:
        """`explain` for every class at once, which is faster since classes share their terms.

        Parameters
        ----------
        X : array or data frame
            Rows as `predict` takes them.

        Returns
        -------
        DataFrame
            Its columns are pairs of a class and a column, so that `table[label]` is
            `explain(X, label)`.
        """
        table = explanation_by_class(fitted_model(self), self._read(X), self._threads)
        return with_index_of(X, table)

    def _read_target(self, y: Any) -> tuple[np.ndarray, np.ndarray]:
        return read_labels(y)

    def _fits_probabilities(self) -> bool:
        """Whether the present parameters give a model with probabilities."""
        return True

    def _link(self, classes: Any) -> Link:
        if not self._fits_probabilities():
            return "none"
        return "logit" if len(classes) == 2 else "softmax"


def as_decisions(values: np.ndarray) -> np.ndarray:
    return values[:, 0] if values.shape[1] == 1 else values
