"""The table, target and weights that `fit` is given, read and checked together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.frames import column_labels, is_frame, texts
from sumsep_cli.tasks.task import Task


@dataclass(frozen=True)
class TrainingRows:
    """The rows of positive weight."""

    columns: list[Column]
    matrix: Any  # [row, column], dense or CSC
    y: np.ndarray  # places among `classes`, or the numbers to predict
    weights: np.ndarray  # with a mean of 1
    classes: np.ndarray | None
    kept: np.ndarray  # [row as given] whether it is among these
    named: bool  # whether the table had text for names
    counts: np.ndarray | None = None  # the sample weights as given, if they are whole numbers
    costs: np.ndarray | float = 1.0  # the part of each weight that `class_weight` gave
    are_durations: bool = False  # whether `y` is in seconds, from durations
    texts: dict[int, np.ndarray] = field(default_factory=dict)  # by the place of their column

    @property
    def task(self) -> Task:
        return Task(self.y, () if self.classes is None else tuple(self.classes), self.weights)


def training_rows(
    X: Any,
    y: np.ndarray,
    weights: np.ndarray,
    classes: np.ndarray | None,
    sparse: bool,
    **reading: Any,
) -> TrainingRows:
    """`reading` holds further arguments of `learn_columns`."""
    kept = weights > 0
    if not kept.all():
        _check_length(np.shape(X if hasattr(X, "shape") else np.asarray(X))[0], len(y))
        y, weights = y[kept], weights[kept]
    columns, matrix = learn_columns(X, None if kept.all() else kept, sparse, **reading)
    _check_length(matrix.shape[0], len(y))
    if classes is not None and y.min() == y.max():
        raise InputError("The target has only one class. A classifier needs two or more.")
    named = is_frame(X) and all(isinstance(label, str) for label in column_labels(X))
    own = {i: texts(X, columns, i, False)[kept] for i, c in enumerate(columns) if c.words}
    return TrainingRows(columns, matrix, y, weights, classes, kept, named, texts=own)


def _check_length(n_rows: int, n_targets: int) -> None:
    if n_rows != n_targets:
        raise InputError(f"X has {n_rows} rows but y has {n_targets}. They must be equally long.")
