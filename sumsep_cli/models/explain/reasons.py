"""Each row's strongest reasons, in the user's own column names and values."""

from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.models.explain.mixin import MOST_LISTED, input_names
from sumsep_cli.models.inputs.limits import check_count


def strongest_reasons(
    model: Any, X: Any, count: int, label: Any = None, *, as_written: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The input columns that move each row's decision value most, in either direction.

    Parameters
    ----------
    model : a fitted classifier
    X : array or data frame
    count : int
        The reasons a row. There are never more than the model has input columns.
    label : one of the model's classes, default None
        The class that positive contributions favour, as in `explain`.
    as_written : data frame or None, default None
        The same rows as the user wrote them, to quote values from. None quotes `X`.

    Returns
    -------
    DataFrame
        `reason_1` (a column's name), `value_1` (the row's value there) and `contribution_1`, then
        the same for 2 and on. All three are missing where no further column contributes.
    """
    check_count("The number of reasons", count, MOST_LISTED)
    explanation, names = model.explain(X, label), np.array(input_names(model), object)
    contributions = explanation.to_numpy()[:, :-1]
    order = np.argsort(-abs(contributions), axis=1, kind="stable")[:, :count]
    strongest = np.take_along_axis(contributions, order, axis=1)

    table = X if as_written is None else as_written
    is_named = hasattr(model, "feature_names_in_") and hasattr(table, "columns")
    table = table if is_named else pd.DataFrame(table)
    values = np.full(order.shape, None)
    for place in np.unique(order):
        cells = pd.Series(table[names[place]] if is_named else table.iloc[:, place])
        rows, ranks = np.nonzero(order == place)
        values[rows, ranks] = cells.iloc[rows].to_numpy(object)

    reasons = {}
    for rank, counts in enumerate(strongest.T != 0):
        reasons[f"reason_{rank + 1}"] = np.where(counts, names[order[:, rank]], np.nan)
        reasons[f"value_{rank + 1}"] = np.where(counts, values[:, rank], np.nan)
        reasons[f"contribution_{rank + 1}"] = np.where(counts, strongest[:, rank], np.nan)
    return pd.DataFrame(reasons, explanation.index)
