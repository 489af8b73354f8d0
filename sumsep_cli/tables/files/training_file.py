"""What a saved model remembers of its training file, so that new files are read the same way."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.values import Style, Values
from sumsep_cli.tables.files.options import ReadOptions
from sumsep_cli.tables.labelled import LabelledRows


@dataclass(frozen=True)
class TrainingFile:
    """A model file's `extra`. Every field has a default, since a model from Python has none."""

    target: str = "class"
    columns: tuple[str, ...] = ()  # all of them, used or not
    na: tuple[str, ...] = ()
    keep_case: bool = False
    not_na: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    day_first: dict[str, bool] = field(default_factory=dict)  # by column, in older model files
    weight: str | None = None  # the column that --weight named

    @classmethod
    def read(cls, saved: dict[str, Any], model_file: Path) -> Self:
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(cls).validate_python(saved)
        except ValidationError as error:
            name = error.errors()[0]["loc"][0]
            raise InputError(
                f"The model {model_file} is damaged: its {name!r} is not valid. Fit it again."
            ) from None

    @property
    def untargeted(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name != self.target)

    def apply_to(self, options: ReadOptions) -> ReadOptions:
        return replace(
            options,
            na=self.na + options.na,
            not_na=self.not_na + options.not_na,
            keep_case=self.keep_case or options.keep_case,
        )


@dataclass(frozen=True, eq=False)
class UserFile:
    """A user's file, read as a table to learn from."""

    name: str
    rows: LabelledRows
    reading: TrainingFile
    notes: list[str]
    aside: pd.DataFrame = field(default_factory=pd.DataFrame)  # columns set aside, as their text
    wanted: tuple[str, ...] = ()  # by --use
    repeated_ids: tuple[str, ...] = ()  # columns that look like ids, in which some value repeats
    style: Style = field(default_factory=Style)
    places: np.ndarray | None = None  # each row's line or row in the file

    def aside_values(self, name: str) -> Values:
        """A column that was set aside, to be read as the file's others were."""
        text = pa.chunked_array([pa.array(self.aside[name], pa.string())])
        return Values(name, text, self.style, self.places)

    def place(self, row: int) -> str:
        """Such as "line 7"."""
        return self.style.place(row, self.places)
