"""The groups and the times of rows, as whole numbers from 0."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.arrow import plain, to_arrow
from sumsep_cli.tables.columns.categories import meaning
from sumsep_cli.tables.columns.kinds import CATEGORY
from sumsep_cli.tables.columns.typer import kind_of, survey
from sumsep_cli.tables.columns.values import Values


def time_ranks(times: Any) -> np.ndarray:
    """Ranks that rise with time. Text must spell numbers, dates, durations or times of day."""
    if getattr(getattr(times, "dtype", None), "ordered", False):  # pandas' ordered categories
        times = pd.Series(pd.Categorical(times).codes).where(lambda codes: codes >= 0)
    values = _values("times", times)
    if not values.is_text:
        return _ranks(values, values.array)
    survey([values])
    if (kind := kind_of(values)) is CATEGORY:
        problem = "is no number or date like the others, so the rows cannot be put in order."
        present = np.asarray(values.bare.is_valid())
        values.refuse(present, f"{problem} Give numbers or dates.")
        return _ranks(values, values.bare.take(values.rows))
    return _ranks(values, pa.array(kind.read(values)))


def group_codes(groups: Any) -> np.ndarray:
    """Spellings of one value, such as 7 and 7.0, are one group."""
    values = _values("groups", groups)
    if not values.is_text:
        return _ranks(values, values.array)
    ignore_case = values.rules.ignores_case
    first: dict[object, str] = {}
    texts = [
        text and first.setdefault(meaning(text, ignore_case), text)
        for text in values.text.to_pylist()
    ]
    return _ranks(values, pa.array(texts, pa.string()).take(values.rows))


def _values(name: str, given: Any) -> Values:
    if not isinstance(given, Values):
        given = given.to_arrow() if hasattr(given, "to_arrow") else given
        if isinstance(given, pa.Array | pa.ChunkedArray):
            given = Values(name, plain(given))
        elif np.ndim(given) == 1:
            given = Values(name, to_arrow(pd.Series(given)))
        else:
            raise InputError(f"{name} has shape {np.shape(given)}; give one value for each row.")
    kind = given.array.type
    array = given.array.cast(kind.value_type) if pa.types.is_dictionary(kind) else given.array
    return replace(given, array=array, declared=False)


def _ranks(values: Values, keys: Any) -> np.ndarray:
    if (gaps := np.asarray(keys.is_null(nan_is_null=True))).any():
        first = values.reading.place(int(gaps.argmax()), values.places).lower()
        raise InputError(
            f"{values.name!r} has no value in {gaps.sum():,} of {len(gaps):,} rows: {first} is "
            "missing. Fill in or remove them."
        )
    return np.asarray(pc.rank(keys, tiebreaker="dense")).astype(np.int64) - 1
