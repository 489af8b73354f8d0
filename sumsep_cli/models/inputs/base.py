"""What every classifier does with its input before and after the mathematics."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.columns import learn_columns, read_columns


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of tables with numbers, categories and gaps.

    A subclass has a `class_weight` parameter, and defines `fit` and `decision_function`.
    """

    class_weight: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def predict(self, X: Any) -> np.ndarray:
        """The most likely class of each row, as one of `classes_`."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Set `columns_` and `classes_`; return the matrix, class codes and positive weights."""
        if y is None:
            raise InputError("The classifier requires y to be passed, but the target y is None.")
        columns, matrix = learn_columns(X)
        self.classes_, codes = _encode_labels(y, len(matrix))
        weights = _checked_weights(sample_weight, len(matrix))
        if self.class_weight is not None:
            by_class = compute_class_weight(
                self.class_weight,
                classes=self.classes_,
                y=self.classes_[codes],
                sample_weight=weights,
            )
            weights = weights * by_class[codes]
        if not weights.all():
            kept = weights > 0
            if not kept.any():
                raise InputError("Every sample weight is zero. Give some rows a positive weight.")
            columns, matrix = learn_columns(X[kept] if _is_frame(X) else matrix[kept])
            codes, weights = codes[kept], weights[kept]
        if codes.min() == codes.max():
            raise InputError("The target has only one class. A classifier needs two or more.")
        self.columns_ = columns
        self.n_features_in_ = len(columns)
        if hasattr(X, "columns") or hasattr(self, "feature_names_in_"):
            validate_data(self, X, skip_check_array=True)
        return matrix, codes, weights

    def _read(self, X: Any) -> np.ndarray:
        """The matrix of a table to predict on. A data frame's columns are matched by name."""
        check_is_fitted(self)
        if _is_frame(X) and hasattr(self, "feature_names_in_"):
            absent = [name for name in self.feature_names_in_ if name not in X.columns]
            if absent:
                raise InputError(f"The model needs the missing column {absent[0]!r}. Add it.")
            X = X[list(self.feature_names_in_)]
        matrix = read_columns(X, self.columns_)
        validate_data(self, X, skip_check_array=True, reset=False)
        return matrix


def _is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame)


def _encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iub"):
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise InputError("The target y contains NaN. Drop the rows that have no label.")
        try:
            check_classification_targets(y)
        except ValueError as error:
            raise InputError(str(error)) from None
    if len(y) != n_rows:
        raise InputError(f"X has {n_rows} rows but y has {len(y)}. They must be equally long.")
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y)


def _checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}; it must be ({n_rows},).")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Every sample weight must be finite and at least zero.")
    return weights
