"""The `y` that `fit` is given, as class codes or as numbers."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from sumsep_cli.errors import InputError, TargetWarning

# Numeric labels look like a quantity if there are this many, or fewer of which one hardly recurs.
_MANY_CLASSES, _SEVERAL_CLASSES, _FEW_ROWS = 50, 10, 2
_NUMBERS = (int, float, np.number, np.bool_)
_USE_REGRESSOR = "To predict a number, use SumSepRegressorCV."


def read_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, in the type of the user's labels, and each row's place among them."""
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iub"):
        y = as_column(y)
        if pd.isna(y).any():
            raise InputError("The target y contains NaN. Drop the rows that have no label.")
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")  # noted below
                check_classification_targets(y)
        except TypeError:
            raise InputError("The target y mixes text with other labels. Use one type.") from None
        except ValueError as error:
            remedy = f" {_USE_REGRESSOR}" if y.dtype.kind == "f" else ""
            raise InputError(f"{error}{remedy}") from None
    classes = np.unique(y)
    codes = np.searchsorted(classes, y)
    if classes.dtype.kind in "iuf" and _look_like_a_quantity(codes, len(classes)):
        warnings.warn(
            f"The target's {len(classes):,} different numbers are taken as so many classes, in no "
            f"order. {_USE_REGRESSOR}",
            TargetWarning,
            stacklevel=5,
        )
    return classes, codes


def read_numbers(y: Any) -> np.ndarray:
    """Finite floats; durations are in seconds. Whatever else is refused with its row."""
    given = as_column(y)
    if given.dtype.kind == "M":
        raise InputError("The target y holds dates. Give it as durations from some date.")
    if given.dtype.kind == "m":
        given = given / np.timedelta64(1, "s")
    numbers = np.asarray(pd.to_numeric(given, errors="coerce"), float)
    if not np.isfinite(numbers).all():
        row = int(np.isfinite(numbers).argmin())
        if pd.isna(given[row]):
            fault = "is NaN. Drop the rows that have no target."
        elif np.isinf(numbers[row]):
            fault = "is infinity. Correct it, or drop the row."
        else:
            fault = f"is {str(given[row])!r}, which is no number. For classes, use a classifier."
        raise InputError(f"Row {row + 1} of the target y {fault}")
    return numbers


def as_column(y: Any, warn: bool = True) -> np.ndarray:
    # Given a pandas column of the type `boolean` or `Int64`, scikit-learn would make floats.
    column = column_or_1d(np.asarray(y), warn=warn)
    if column.dtype == object and pd.api.types.infer_dtype(column) == "timedelta":
        return pd.to_timedelta(column).to_numpy()
    if column.dtype == object and all(isinstance(value, _NUMBERS) for value in column):
        return np.array(column.tolist())
    return column


def _look_like_a_quantity(codes: np.ndarray, n_classes: int) -> bool:
    if n_classes <= _SEVERAL_CLASSES:
        return False
    return n_classes > _MANY_CLASSES or bool(np.bincount(codes).min() <= _FEW_ROWS)
