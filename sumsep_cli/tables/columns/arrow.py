"""Any library's column as an Arrow column, and Arrow's types as numbers or text."""

from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sumsep_cli.errors import InputError
from sumsep_cli.tables.columns.categories import category_text


def to_arrow(values: pd.Series) -> pa.ChunkedArray:
    """Declared categories become a dictionary, a period its start, and other objects text."""
    if values.dtype.kind == "c":
        raise InputError(
            f"Column {values.name!r} holds complex numbers. Convert them to real ones."
        )
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.array.codes
        categories = to_arrow(values.dtype.categories.to_series()).combine_chunks()
        return plain(
            pa.DictionaryArray.from_arrays(
                pa.array(codes, mask=codes < 0), categories, ordered=values.dtype.ordered
            )
        )
    if values.dtype == object or isinstance(values.dtype, pd.IntervalDtype | pd.SparseDtype):
        return plain(_from_objects(values.astype(object)))
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    return plain(pa.array(values, from_pandas=True))


def _from_objects(values: pd.Series) -> Any:
    held = pd.api.types.infer_dtype(values)
    if held in ("date", "datetime", "datetime64"):
        zoned = any(getattr(value, "tzinfo", None) for value in values.dropna()[:100])
        instants = pd.to_datetime(values, utc=True, cache=False)
        return pa.array(instants if zoned else instants.dt.tz_localize(None))
    if held == "period":
        return pa.array(pd.PeriodIndex(values).to_timestamp())
    if held in ("timedelta", "timedelta64"):
        return pa.array(pd.to_timedelta(values))
    if held in ("string", "boolean", "integer", "integer-na", "empty"):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values, from_pandas=True)
    elif all(isinstance(value, Real | Decimal) for value in values.dropna()):
        return pa.array(values.where(values.notna(), np.nan).astype(float))
    try:
        rows, distinct = pd.factorize(values)
    except TypeError:
        return pa.nulls(len(values), pa.list_(pa.null()))  # refused as nested, if it is used
    texts = pa.array(map(category_text, distinct.tolist()), pa.string())
    return texts.take(pa.array(rows, mask=rows < 0))


def plain(array: Any) -> pa.ChunkedArray:
    """Without extension types or views. Dates are dates even where declared as categories."""
    array = array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return to_arrow(array.to_pandas())
    if pa.types.is_dictionary(kind) and is_date(kind.value_type):
        return array.cast(kind.value_type)
    if pa.types.is_float16(kind):
        return array.cast(pa.float32())
    return array.cast(pa.large_string()) if pa.types.is_string_view(kind) else array


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_date(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def is_time(kind: pa.DataType) -> bool:
    """A duration or a time of day."""
    return bool(pa.types.is_duration(kind) or pa.types.is_time(kind))


def typed_seconds(array: Any) -> np.ndarray:
    """Dates, durations or times of day as seconds, with NaN where missing."""
    if pa.types.is_time(array.type):
        return np.asarray(array.cast(pa.time64("us"), safe=False).cast(pa.int64())) / 1e6
    values = np.asarray(array)
    if values.dtype.kind == "M":
        values = values.astype("M8[us]") if values.dtype == "M8[ns]" else values
        values = values - np.datetime64(0, "s")
    return values / np.timedelta64(1, "s")


def as_printed(array: Any) -> Any:
    """Single precision or decimals as the floats that they print as: 0.1, not 0.10000000149."""
    return array.cast(pa.string()).cast(pa.float64())


def as_text(array: Any, as_in_files: bool = True) -> Any:
    """The text that a CSV file would hold, or else that Python would print."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        return as_text(array.cast(kind.value_type), as_in_files)
    is_stamp = is_date(kind) or pa.types.is_time(kind) or pa.types.is_binary(kind)
    if is_text(kind) or pa.types.is_integer(kind) or (is_stamp and as_in_files):
        with suppress(pa.ArrowInvalid):  # bytes that are no text
            return array.cast(pa.string())
    if pa.types.is_float32(kind):
        array = as_printed(array)
    present = np.asarray(pc.invert(pc.is_null(array, nan_is_null=True)))
    texts = [category_text(value) for value in array.to_pylist()]
    return pa.array(texts, pa.string(), mask=~present)
