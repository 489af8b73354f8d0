"""Each row's strongest reasons, in the user's own column names and values."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from sumsep_cli.errors import InputError
from sumsep_cli.models.explain.tables import MOST_LISTED, check_explainable
from sumsep_cli.models.fitted import FittedModel, fitted_model
from sumsep_cli.models.inputs.limits import check_count
from sumsep_cli.tables.frames import column_names, is_frame, texts, to_pandas

_DIRECTIONS = {"high": 1, "low": -1}
_JOINER = " & "


def strongest_reasons(
    model: Any,
    X: Any,
    count: int,
    label: Any = None,
    *,
    as_written: pd.DataFrame | None = None,
    toward: Any = None,
    combine: bool = False,
) -> pd.DataFrame:
    """The input columns that move each row's decision value most.

    Parameters
    ----------
    model : a fitted estimator
    X : array or data frame
    count : int
        The reasons a row. There are never more than the model has input columns.
    label : one of the model's classes, default None
        The class that positive contributions favour, as in `explain`.
    as_written : data frame or None, default None
        The same rows as the user wrote them, to quote values from. None quotes `X`.
    toward : a class, "high", "low" or None, default None
        List only the reasons that favour this class, which then takes the place of `label`, or
        those that raise or lower the decision value. None lists both directions.
    combine : bool, default False
        Add up the contributions of near copies, as one reason under all their names.

    Returns
    -------
    DataFrame
        `reason_1` (a column's name), `value_1` (the row's value there, or the words of a text that
        count most) and `contribution_1`, then the same for 2 and on. All three are missing
        where no further column contributes.
    """
    check_count("The number of reasons", count, MOST_LISTED)
    fitted = fitted_model(model)
    label, direction = _direction(fitted, label, toward)
    groups = _column_groups(fitted, combine)
    explanation = model.explain(X, label)
    by_column = explanation.to_numpy()[:, :-1]
    starts = np.cumsum([0, *map(len, groups[:-1])])
    contributions = np.add.reduceat(by_column[:, np.concatenate(groups)], starts, axis=1)
    contributions[direction * contributions < 0] = 0
    order = np.argsort(-abs(contributions), axis=1, kind="stable")[:, :count]
    strongest = np.take_along_axis(contributions, order, axis=1)

    cells_of = _column_reader(fitted, X if as_written is None else as_written)
    values = np.full(order.shape, None)
    for group in np.unique(order[strongest != 0]).tolist():
        rows, ranks = np.nonzero(order == group)
        cells = [cells_of(place).iloc[rows].to_numpy(object) for place in groups[group]]
        values[rows, ranks] = cells[0] if len(cells) == 1 else list(map(_joined, *cells))
        if words := fitted.columns[place := groups[group][0]].words:
            scores, signs = _scores_and_signs(model, X, label)
            own = texts(X, fitted.columns, place, fitted.matches_by_name(X))[rows]
            signs = signs * np.sign(strongest[rows, ranks])
            values[rows, ranks] = words.strongest(own, scores[rows], signs)

    inputs, reasons = fitted.input_names, {}
    names = np.array([_JOINER.join(inputs[place] for place in group) for group in groups], object)
    for rank, counts in enumerate(strongest.T != 0):
        reasons[f"reason_{rank + 1}"] = np.where(counts, names[order[:, rank]], np.nan)
        reasons[f"value_{rank + 1}"] = np.where(counts, values[:, rank], np.nan)
        reasons[f"contribution_{rank + 1}"] = np.where(counts, strongest[:, rank], np.nan)
    return pd.DataFrame(reasons, explanation.index)


def _scores_and_signs(model: Any, X: Any, label: Any) -> tuple[np.ndarray, int]:
    """Which of a text's scores explains each row, and whether a high one favours the label."""
    fitted = fitted_model(model)
    code = None if label is None else fitted.class_code(label)
    if len(fitted.scorer.intercepts) == 1:
        return np.zeros(len(X), int), -1 if code == 0 else 1
    return model._raw(X).argmax(axis=1) if code is None else np.full(len(X), code), 1


def check_reasons(model: FittedModel, toward: Any = None, combine: bool = False) -> None:
    """Refuse, before any rows are read, what `strongest_reasons` would."""
    check_explainable(model)
    _direction(model, None, toward)
    _column_groups(model, combine)


def near_copy_notes(model: FittedModel) -> list[str]:
    if model.summary is None or not model.summary.near_copies:
        return []
    names = model.input_names
    sets = [" and ".join(repr(names[i]) for i in one) for one in model.summary.near_copies]
    listed = "; ".join(sets[:5]) + (f"; and {len(sets) - 5} more sets" if len(sets) > 5 else "")
    return [
        f"Some columns are near copies of each other: {listed}. Chance decides how they share "
        "their effect, so leave out all but one (--ignore), or add up their reasons "
        "(predict --combine)."
    ]


def _direction(model: FittedModel, label: Any, toward: Any) -> tuple[Any, int]:
    """The class to explain, and the sign of the contributions to list, or 0 for either."""
    if toward is None:
        return label, 0
    if model.classes is None:
        if toward not in _DIRECTIONS:
            raise InputError(
                f"The model predicts a number, so reasons go toward high or low, not {toward!r}."
            )
        return label, _DIRECTIONS[toward]
    if toward not in _DIRECTIONS or toward in model.classes.tolist():
        return model.classes[model.class_code(toward)], 1
    if len(model.classes) > 2 and label is None and model.positive is None:
        raise InputError(
            f"The model has {len(model.classes)} classes, so {toward!r} says nothing. Name the "
            f"class that reasons go toward, such as {model.classes.tolist()[0]!r}."
        )
    if label is None and model.positive is not None:
        label = model.classes[model.positive]
    return label, _DIRECTIONS[toward]


def _column_groups(model: FittedModel, combine: bool) -> list[list[int]]:
    """The input columns, by place, that make up each reason."""
    groups = {place: [place] for place in range(len(model.input_names))}
    if combine:
        if model.summary is None:
            raise InputError(
                "This model does not record which of its columns are near copies. Fit it again "
                "with `sumsep fit`, or leave out --combine."
            )
        for copies in model.summary.near_copies:
            groups |= {place: [] for place in copies} | {copies[0]: copies}
    return [group for group in groups.values() if group]


def _joined(*cells: Any) -> str:
    return _JOINER.join("missing" if pd.isna(cell) or cell == "" else str(cell) for cell in cells)


def _column_reader(model: FittedModel, table: Any) -> Callable[[int], pd.Series]:
    """A function from an input column's place in the model to its cells in the table."""
    if issparse(table):
        by_column = table.tocsc()
        return lambda place: pd.Series(by_column[:, [place]].toarray().ravel())
    frame = to_pandas(table) if is_frame(table) else pd.DataFrame(table)
    if model.matches_by_name(table):
        names, places = model.input_names, {name: i for i, name in enumerate(column_names(table))}
        return lambda place: frame.iloc[:, places[names[place]]]
    return lambda place: frame.iloc[:, place]
