"""The paper's preparation: categories become binary attributes, and numbers go to [0,1]."""

import numpy as np
import pandas as pd

from sumsep_cli.models.inputs.limits import spreads
from sumsep_cli.models.inputs.one_hot import one_hot
from sumsep_cli.tables.columns.dates import DATE_PARTS, date_part
from sumsep_cli.tables.labelled import is_categorical, numbers_of

MAX_INDICATORS = 1000  # of one column; its rarer categories count as unseen


def prepare(X: pd.DataFrame, fitted_on: np.ndarray) -> np.ndarray:
    """All rows of X as a matrix, with ranges and categories taken from the rows `fitted_on`.

    Missing values stay NaN, and a constant column becomes 0. A date gives the time itself and
    its weekday, month and hour.
    """
    return np.column_stack([_prepared(column, fitted_on) for _, column in X.items()])


def prepared_width(X: pd.DataFrame, fitted_on: np.ndarray) -> int:
    """The number of columns that `prepare` gives."""
    categorical = (column for _, column in X.select_dtypes("category").items())
    counts = (len(_categories(one.cat.codes.to_numpy(), fitted_on)[0]) for one in categorical)
    dates = sum(dtype.kind == "M" for dtype in X.dtypes)
    return X.shape[1] + sum(count - 1 for count in counts if count > 2) + dates * len(DATE_PARTS)


def _prepared(column: pd.Series, fitted_on: np.ndarray) -> np.ndarray:
    if is_categorical(column):
        return _indicators(column.cat.codes.to_numpy(), fitted_on)
    if column.dtype.kind != "M":
        return _scaled(numbers_of(column), fitted_on)
    seconds = numbers_of(column)
    parts = (seconds, *(date_part(seconds, part) for part in DATE_PARTS))
    return np.column_stack([_scaled(part, fitted_on) for part in parts])


def _categories(codes: np.ndarray, fitted_on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = codes[fitted_on]
    seen, counts = np.unique(known[known >= 0], return_counts=True)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:MAX_INDICATORS])
    return seen[commonest], counts[commonest]


def _scaled(values: np.ndarray, fitted_on: np.ndarray) -> np.ndarray:
    values = values / 2  # so that no difference overflows
    low, high = np.fmin.reduce(values[fitted_on]), np.fmax.reduce(values[fitted_on])
    if not spreads(np.array([low]), np.array([high]), lambda _: values[fitted_on])[0]:
        return np.zeros(len(values))
    return (values.clip(low, high) - low) / (high - low)


def _indicators(codes: np.ndarray, fitted_on: np.ndarray) -> np.ndarray:
    """One column per category, or a single one for two categories."""
    seen, counts = _categories(codes, fitted_on)
    if len(seen) < 2:
        return np.zeros(len(codes))
    # An unseen category is neutral: it takes each indicator's mean.
    block = one_hot(
        np.where(codes < 0, np.nan, codes), seen, unseen=counts / counts.sum(), missing=np.nan
    )
    return block[:, 1] if len(seen) == 2 else block
