"""A table in memory whose columns have their kinds, with its target."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.tables.columns.arrow import to_arrow, typed_seconds
from sumsep_cli.tables.columns.kinds import KINDS, Kind


def default_names(n_features: int) -> list[str]:
    return [f"x{number}" for number in range(1, n_features + 1)]


def is_categorical(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def is_date(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def holds_times(column: pd.Series) -> bool:
    """Dates, durations or times of day."""
    return column.dtype.kind in "Mm" or str(column.dtype).startswith("time64")


def kind_of(column: pd.Series) -> Kind:
    arrow_type = to_arrow(column.iloc[:0]).type
    return next(kind for kind in KINDS if kind.owns(arrow_type))


def numbers_of(column: pd.Series) -> np.ndarray:
    """A column that holds no categories as floats. Dates and other times count in seconds."""
    return typed_seconds(to_arrow(column)) if holds_times(column) else column.to_numpy()


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """A column of X holds float64, categories, dates, durations or times of day.

    y indexes `classes` or, if there are none, holds the numbers to predict.
    """

    X: pd.DataFrame
    y: np.ndarray
    classes: tuple[Any, ...]

    @classmethod
    def from_labels(cls, X: pd.DataFrame | np.ndarray, labels: Any) -> "LabelledRows":
        if isinstance(X, np.ndarray):
            X = pd.DataFrame(X, columns=default_names(X.shape[1]), dtype=np.float64, copy=False)
        codes, classes = pd.factorize(np.asarray(labels), sort=True)
        return cls(X.reset_index(drop=True), codes.astype(np.int64), tuple(classes.tolist()))

    @property
    def labels(self) -> np.ndarray:
        return np.asarray(self.classes)[self.y] if self.classes else self.y

    def digest(self) -> str:
        """A hash of the values, whatever the library versions and the machine."""
        digest = hashlib.sha256(json.dumps(list(map(str, self.classes))).encode())
        digest.update(self.y.astype("<i8" if self.classes else "<f8").tobytes())
        for _, column in self.X.items():
            if is_categorical(column):
                digest.update(json.dumps(column.cat.categories.tolist()).encode())
                digest.update(column.cat.codes.to_numpy().astype("<i8").tobytes())
            else:
                # NaN has many bit patterns, so it is hashed as infinity, which no table holds.
                values = numbers_of(column)
                digest.update(
                    np.where(np.isnan(values), np.inf, values).astype("<f8", copy=False).data
                )
        return digest.hexdigest()
