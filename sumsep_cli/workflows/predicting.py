"""A saved model applied to a user's file."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.formulas import unescape_formula
from sumsep_cli.models.estimators.base import importances_for_notes
from sumsep_cli.models.explain.reasons import check_reasons, strongest_reasons
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.models.inputs.columns import array_names
from sumsep_cli.tables.columns.clocks import hours_text
from sumsep_cli.tables.files.new_rows import NewRows, RowsRequest, read_rows
from sumsep_cli.tables.files.training_file import TrainingFile
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task
from sumsep_cli.workflows.decision import Decision
from sumsep_cli.workflows.new_task import TaskColumns


class Reasons(NamedTuple):
    """The flags --explain, --toward and --combine."""

    number: int | None = None
    toward: str | None = None
    combine: bool = False

    def check(self, model: Any, decision: Decision) -> None:
        if self.number:
            fitted = replace(fitted_model(model), positive=decision.positive)
            check_reasons(fitted, self.toward, self.combine)
        elif self.toward is not None or self.combine:
            flag = "--combine" if self.combine else "--toward"
            raise InputError(f"{flag} is about the reasons. Give their number with --explain N.")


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
    written: bool = False,
    numbers: Sequence[str] = (),
) -> Iterator[NewRows]:
    """The file in blocks, each with an `X` that the model takes.

    `keep` names columns to return as text, and `written` asks for the features' text too. If
    `labelled`, `y` is read from the column `target`, by default that of training. `numbers` names
    further columns to read, such as the exposure.
    """
    fitted = fitted_model(model)
    names, is_numeric = fitted.input_names, fitted.classes is None
    unnamed = not fitted.named and names == array_names(len(names))
    classes = model.classes_.tolist() if labelled and not is_numeric else None
    wanted = RowsRequest(
        fitted.columns, training, unnamed, keep, classes, target, written,
        labelled and is_numeric, numbers, lambda: importances_for_notes(fitted),
        fitted.predicts_durations,
    )  # fmt: skip
    for rows in read_rows(path, options, wanted, note):
        yield rows._replace(X=rows.X.reindex(columns=names).to_numpy()) if unnamed else rows


def predictions(
    model: Any,
    rows: NewRows,
    columns: TaskColumns,
    proba: bool,
    decision: Decision,
    reasons: Reasons,
    coverage: float | None = None,
) -> pd.DataFrame:
    """The kept columns, a `prediction`, and on request an interval, probabilities and reasons."""
    said = predictions_of(model, rows.X, columns.task(rows, np.arange(len(rows.X))))
    said, classes = said.at_threshold(*decision), fitted_model(model).classes
    result = pd.DataFrame({"prediction": said.values if classes is None else classes[said.values]})
    if coverage is not None:
        result[["low", "high"]] = interval_of(model, rows.X, coverage)
    if fitted_model(model).predicts_durations:
        result = result.map(hours_text)
    if proba and said.probabilities is not None:
        result = result.assign(**probability_columns(model.classes_, said.probabilities))
    with without_column_warnings():
        if reasons.number:
            result = result.join(_reasons(model, rows, decision, reasons))
    if clashes := [name for name in rows.kept if name in result]:
        raise InputError(
            f"The output has a column {clashes[0]!r} of its own. Rename that column of the file, "
            "or leave it out of --keep."
        )
    return _unescaped(rows.kept).join(result)


def predictions_of(
    model: Any, X: Any, task: Task | None = None, used: np.ndarray | slice = slice(None)
) -> Predictions:
    """For the rows `used` of X, whose `task` holds any exposure. It takes one pass over them."""
    with without_column_warnings():
        said = fitted_model(model).predicted(model._raw(X)[used])
    return said if task is None else replace(said, values=task.amounts(said.values))


def interval_of(model: Any, X: Any, coverage: float) -> np.ndarray:
    with without_column_warnings():
        return fitted_model(model).interval(model._read(X), coverage, model._threads)


def probability_columns(classes: Iterable[Any], probabilities: np.ndarray) -> dict[str, Any]:
    return {f"p_{label}": values for label, values in zip(classes, probabilities.T, strict=True)}


def without_column_warnings() -> AbstractContextManager[Any]:
    """The reader notes new categories once for the whole file."""
    return warnings.catch_warnings(action="ignore", category=ColumnWarning)


def _reasons(model: Any, rows: NewRows, decision: Decision, wanted: Reasons) -> pd.DataFrame:
    """For the positive class or, if there is none, for each row's predicted class."""
    label = None if decision.positive is None else model.classes_[decision.positive]
    names = fitted_model(model).input_names
    written = None if rows.written is None else rows.written.reindex(columns=names)
    reasons = strongest_reasons(
        model, rows.X, wanted.number or 1, label,
        as_written=written, toward=wanted.toward, combine=wanted.combine,
    )  # fmt: skip
    return reasons.assign(**_unescaped(reasons.filter(regex="^value_")))


def _unescaped(cells: pd.DataFrame) -> pd.DataFrame:
    """Writing guards formulas with an apostrophe, so one that the file has would be doubled."""
    return cells.map(lambda cell: unescape_formula(cell) if isinstance(cell, str) else cell)
