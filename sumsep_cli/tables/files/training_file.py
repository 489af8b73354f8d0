"""What a saved model remembers of its training file, so that new files are read the same way."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.values import Values
from sumsep_cli.tables.labelled import LabelledRows

_PLAIN = Column("")


@dataclass(frozen=True)
class TrainingFile:
    """A model file's `extra`. Every field has a default, since a model from Python has none."""

    target: str = "class"
    columns: tuple[str, ...] = ()  # all of them, used or not
    target_column: Column = _PLAIN  # how it was read, as are weights and exposures
    weight: str | None = None  # the column that --weight named
    left_out: dict[str, str] = field(default_factory=dict)  # the reason for each such column

    @classmethod
    def read(cls, saved: dict[str, Any], model_file: object = "file") -> Self:
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(cls).validate_python(saved)
        except ValidationError as error:
            name = error.errors()[0]["loc"][0]
            raise InputError(
                f"The model {model_file} is damaged: its {name!r} is not valid. Fit it again."
            ) from None

    def entry(self) -> dict[str, Any]:
        return vars(self) | {"target_column": self.target_column.entry()}

    def weight_column(self, name: str) -> Column:
        """How to read a column of weights or exposures."""
        rules = self.target_column.rules._replace(unit=None, spellings=())
        return Column(name, high=np.inf, decimal=self.target_column.decimal, rules=rules)

    @property
    def untargeted(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name != self.target)


@dataclass(frozen=True, eq=False)
class UserFile:
    """A user's file, read as a table to learn from."""

    name: str
    rows: LabelledRows
    training: TrainingFile
    notes: list[str]
    aside: pd.DataFrame = field(default_factory=pd.DataFrame)  # columns set aside, as their text
    wanted: tuple[str, ...] = ()  # by --use, --time or --text
    texts: tuple[str, ...] = ()  # the features that --text names
    repeated_ids: tuple[str, ...] = ()  # columns that look like ids, in which some value repeats
    reading: Reading = field(default_factory=Reading)
    places: np.ndarray | None = None  # each row's line or row in the file

    def aside_values(self, name: str) -> Values:
        """A column that was set aside, to be read as the file's others were."""
        text = pa.chunked_array([pa.array(self.aside[name], pa.string())])
        return Values(name, text, self.reading, self.places)

    def place(self, row: int) -> str:
        """Such as "line 7"."""
        return self.reading.place(row, self.places)
