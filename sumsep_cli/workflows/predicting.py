"""A saved model applied to a user's file."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sumsep_cli.datasets.reading.new_rows import Feature, NewRows, Wanted, read_rows
from sumsep_cli.datasets.reading.options import ReadOptions
from sumsep_cli.datasets.reading.training_file import TrainingFile
from sumsep_cli.models.inputs.columns import (
    ColumnWarning,
    array_names,
    input_columns,
    needed_inputs,
)


def rows_for(
    model: Any,
    training: TrainingFile,
    path: Path,
    options: ReadOptions,
    note: Callable[[str], object],
    *,
    keep: Sequence[str] = (),
    labelled: bool = False,
    target: str | None = None,
) -> Iterator[NewRows]:
    """The file in blocks, each with an `X` that the model takes.

    `keep` names columns to return as text. If `labelled`, `y` is read from the column `target`,
    by default that of training.
    """
    needed = set(needed_inputs(model.columns_))
    features = [
        Feature(c.name, c.categories, c.date_part is not None, c.day_first, i in needed)
        for i, c in enumerate(input_columns(model.columns_))
    ]
    names = [feature.name for feature in features]
    unnamed = not hasattr(model, "feature_names_in_") and names == array_names(len(names))
    classes = model.classes_.tolist() if labelled else None
    wanted = Wanted(features, training, unnamed, keep, classes, target)
    for rows in read_rows(path, options, wanted, note):
        yield rows._replace(X=rows.X.reindex(columns=names).to_numpy()) if unnamed else rows


def predictions(model: Any, X: Any, proba: bool) -> pd.DataFrame:
    """A `prediction` for each row, and with `proba` a column p_CLASS for each class."""
    # The reader notes new categories once for the whole file.
    with warnings.catch_warnings(action="ignore", category=ColumnWarning):
        result = pd.DataFrame({"prediction": model.predict(X)})
        if proba:
            result[[f"p_{label}" for label in model.classes_]] = model.predict_proba(X)
    return result
