"""What every classifier does with its input before and after the mathematics."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.columns import array_names, input_columns, learn_columns, read_columns
from sumsep_cli.models.inputs.frames import column_labels, column_names, is_frame
from sumsep_cli.models.inputs.weights import row_weights
from sumsep_cli.models.old_pickles import DefaultsOnUnpickling


class TableClassifier(DefaultsOnUnpickling, ClassifierMixin, BaseEstimator):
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
    ) -> tuple[Any, np.ndarray, np.ndarray]:
        """Set `columns_` and `classes_`; return the matrix, class codes and positive weights.

        Rows of weight 0 are dropped, and the other weights have a mean of 1.
        """
        if y is None:
            raise InputError("The classifier requires y to be passed, but the target y is None.")
        sparse = self._accepts(X)
        classes, codes = _encode_labels(y)
        weights = row_weights(sample_weight, self.class_weight, classes, codes)
        kept = None if weights.all() else weights > 0
        if kept is not None:
            _check_length(np.shape(X if hasattr(X, "shape") else np.asarray(X))[0], len(codes))
            codes, weights = codes[kept], weights[kept]
        columns, matrix = learn_columns(X, kept, sparse)
        _check_length(matrix.shape[0], len(codes))
        if codes.min() == codes.max():
            raise InputError("The target has only one class. A classifier needs two or more.")
        self.classes_, self.columns_ = classes, columns
        self.n_features_in_ = len(input_columns(columns))
        self.__dict__.pop("feature_names_in_", None)
        if is_frame(X) and all(isinstance(label, str) for label in column_labels(X)):
            self.feature_names_in_ = np.array(column_labels(X), object)
        return matrix, codes, weights

    def _read(self, X: Any) -> Any:
        """The matrix of a table to predict on. A data frame's columns are matched by name."""
        check_is_fitted(self)
        by_name = is_frame(X) and self._knows_names(X)
        matrix = read_columns(X, self.columns_, by_name, self._accepts(X))
        if not by_name and (is_frame(X) or hasattr(self, "feature_names_in_")):
            validate_data(self, X, skip_check_array=True, reset=False)  # warns of lost names
        return matrix

    def _accepts(self, X: Any) -> bool:
        """Whether X is sparse and may stay so."""
        return issparse(X) and self.__sklearn_tags__().input_tags.sparse

    def _knows_names(self, frame: Any) -> bool:
        if hasattr(self, "feature_names_in_"):
            return True
        # scikit-learn records only names that are text; `columns_` also has numbers and tuples.
        names = [column.name for column in input_columns(self.columns_)]
        return names != array_names(len(names)) and not set(names).isdisjoint(column_names(frame))


def _check_length(n_rows: int, n_labels: int) -> None:
    if n_rows != n_labels:
        raise InputError(f"X has {n_rows} rows but y has {n_labels}. They must be equally long.")


def _encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iub"):
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise InputError("The target y contains NaN. Drop the rows that have no label.")
        try:
            check_classification_targets(y)
        except ValueError as error:
            raise InputError(str(error)) from None
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y)
