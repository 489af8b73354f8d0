"""What a model file must satisfy before any kernel sees it: the kernels check no bounds.

Each check raises ValueError with the cause. An estimator checks the shapes of its own state.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.tables.columns.column import Column, input_columns
from sumsep_cli.tables.columns.dates import DATE_PARTS, DAY_PARTS

_COLUMNS = TypeAdapter(list[Column])
_IN_COLUMN_UNITS = (-1e301, 1e301)  # a little more than a table may hold
_COEFFICIENT = (-1e100, 1e100)
_SHARE = (-1e-6, 1 + 1e-6)
_LIMITS = {
    "mass": _SHARE,
    "occupancy": _SHARE,
    "knots": _IN_COLUMN_UNITS,
    "means": _IN_COLUMN_UNITS,
    "projector_means": _IN_COLUMN_UNITS,
    "projector_spreads": (np.finfo(float).smallest_subnormal, _IN_COLUMN_UNITS[1]),
}


def checked_columns(entries: Any) -> list[Column]:
    try:
        columns = _COLUMNS.validate_python(entries)
    except ValidationError as error:
        place = " ".join(map(str, error.errors()[0]["loc"]))
        raise ValueError(f"the entry 'columns {place}' is not valid") from None
    inputs = input_columns(columns)
    if not inputs or columns[: len(inputs)] != inputs:
        raise ValueError("its columns must begin with the inputs")
    _refuse_repeats("column", (column.name for column in inputs))
    for column in columns:
        _refuse_repeats("category", column.categories or ())
        if not _is_consistent(column, inputs):
            raise ValueError(f"the description of the column {column.name!r} contradicts itself")
    return columns


def _is_consistent(column: Column, inputs: list[Column]) -> bool:
    if column.categories is not None:
        return column.low == column.high and column.date_part is None and column.source is None
    if not _IN_COLUMN_UNITS[0] <= column.low <= column.high <= _IN_COLUMN_UNITS[1]:
        return False
    if words := column.words:
        known = words.terms, words.pieces
        sizes = {sum(len(set(own)) for own in known), sum(map(len, known)), len(words.idf)}
        sizes |= set(map(len, words.weights))
        return len(sizes) == 1 and not column.varies and column.source is None
    if column.source is None:
        return column.date_part in (None, "time")
    source = inputs[column.source] if 0 <= column.source < len(inputs) else Column("")
    if column.word_score is not None:
        scores = range(len(source.words.weights) if source.words else 0)
        return column.date_part is None and (column.word_score in scores or not column.varies)
    return source.date_part == "time" and column.date_part in (*DATE_PARTS, *DAY_PARTS)


def checked_classes(labels: Any, label_type: str) -> np.ndarray:
    if not isinstance(labels, list) or len(labels) < 2:
        raise ValueError("it needs two classes or more")
    kinds = {type(label) for label in labels}
    if len(kinds) > 1 or not kinds <= {str, int, float, bool}:
        raise ValueError("its classes are not all text or all numbers")
    classes = np.array(labels, label_type)
    if classes.dtype.kind not in "biufUOMm" or classes.ndim != 1 or (classes != classes).any():
        raise ValueError(f"its classes cannot be of the type {label_type!r}")
    _refuse_repeats("class", classes.tolist())
    return classes


def check_rules(model: FittedModel) -> None:
    """What turns the model's values into a decision or an amount."""
    positive, threshold = model.positive, model.threshold
    places = range(0 if model.classes is None else len(model.classes))
    is_valid = {
        "positive": positive is None or (type(positive) is int and positive in places),
        "threshold": threshold is None
        or (positive is not None and model.has_probabilities and 0 <= threshold <= 1),
        "exposure": model.exposure is None or (isinstance(model.exposure, str) and not places),
    }
    for name in (name for name, valid in is_valid.items() if not valid):
        raise ValueError(f"its {name!r} is not valid")


def check_magnitudes(state: dict[str, Any]) -> None:
    for name, value in state.items():
        low, high = _LIMITS.get(name, _COEFFICIENT)
        numbers = np.concatenate([[], *value]) if name == "knots" else np.asarray(value, float)
        if numbers.size and not low <= numbers.min() <= numbers.max() <= high:
            raise ValueError(f"its {name!r} must hold finite numbers from {low:g} to {high:g}")


def _refuse_repeats(kind: str, names: Iterable[Any]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise ValueError(f"it has the {kind} {name!r} twice")
