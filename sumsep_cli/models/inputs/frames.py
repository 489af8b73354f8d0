"""Data frames of pandas, polars and pyarrow as matrices of numbers and category codes."""

import warnings
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from narwhals.dependencies import is_into_dataframe, is_polars_lazyframe

from sumsep_cli.columns import dates, ids
from sumsep_cli.columns.categories import UNSEEN, category_text, match_categories
from sumsep_cli.columns.messages import left_out, listed, unseen_categories
from sumsep_cli.errors import InputError

if TYPE_CHECKING:
    from sumsep_cli.models.inputs.columns import Column

_TRUTH_VALUES = ("False", "True")
_ID = {"categories": (), "has_missing": False}


class ColumnWarning(UserWarning):
    """A column, or a value in it, does not count towards a prediction."""


def is_frame(X: Any) -> bool:
    if isinstance(X, np.ndarray):
        return False
    if is_polars_lazyframe(X):
        raise InputError("X is a lazy frame. Call its collect() first.")
    return isinstance(X, pd.DataFrame | pa.RecordBatch) or is_into_dataframe(X)


def column_labels(X: Any) -> list[Any]:
    """A frame's column names, which in pandas need not be text."""
    return X.columns.tolist() if isinstance(X, pd.DataFrame) else _wrapped(X).columns


def column_names(X: Any) -> list[str]:
    return [label if type(label) is str else str(_plain(label)) for label in column_labels(X)]


def _plain(label: Any) -> Any:
    """A name that is a number, or a tuple with numbers, is the same in any numeric type."""
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    label = label.item() if isinstance(label, np.number | np.str_) else label
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _wrapped(X: Any) -> Any:
    return nw.from_native(pa.table(X) if isinstance(X, pa.RecordBatch) else X, eager_only=True)


def to_pandas(X: Any, places: list[int] | None = None) -> pd.DataFrame:
    """The frame, or the columns at these places, in pandas' types."""
    if isinstance(X, pd.DataFrame):
        return X if places is None or places == list(range(X.shape[1])) else X.iloc[:, places]
    frame = _wrapped(X) if places is None else _wrapped(X)[:, places]
    if opaque := [name for name, dtype in frame.schema.items() if dtype == nw.Object]:
        raise InputError(f"Column {opaque[0]!r} holds Python objects. Cast it to numbers or text.")
    widest = [name for name, dtype in frame.schema.items() if dtype in (nw.Int128, nw.UInt128)]
    table = frame.with_columns(*(nw.col(name).cast(nw.Float64) for name in widest)).to_arrow()
    for i, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):  # older pyarrow refuses polars' unsigned codes
            signed = pa.dictionary(pa.int32(), field.type.value_type)
            table = table.set_column(i, field.name, table.column(i).cast(signed))
    return table.to_pandas(date_as_object=False, ignore_metadata=True, use_threads=False)


def check_width(found: int, expected: int) -> None:
    if found != expected:
        raise InputError(
            f"X has {found} features, but sumsep is expecting {expected} features as input."
        )


def learn(frame: pd.DataFrame, names: list[str]) -> tuple[np.ndarray, dict[int, dict[str, Any]]]:
    """The matrix, and by place the fields of each `Column` that is not a plain number."""
    _check_shape(frame.shape)
    _refuse_repeated(names, names)
    kinds = [dtype.kind if dtype.name != "category" else "O" for dtype in frame.dtypes.tolist()]
    plain = [i for i, kind in enumerate(kinds) if kind in "biuf"]
    matrix = _matrix_with(frame, plain, plain, len(names))
    facts: dict[int, dict[str, Any]] = {}
    reasons = {}
    for i, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        fact: dict[str, Any] = {}
        if kind == "b":
            fact = _truth_values(matrix, i)
        elif kind not in "iuf":
            matrix[:, i], fact = _learn_column(frame.iloc[:, i], name)
        if fact is _ID:
            reasons[name] = ids.TEXT_ID
        elif not fact and len(names) > 1 and ids.numbers_the_rows(name, matrix[:, i]):
            fact, reasons[name] = _ID, ids.ROW_NUMBER
        if fact:
            facts[i] = fact
    if reasons:
        _warn(left_out(reasons))
    return matrix, facts


def read(X: Any, inputs: Sequence["Column"], needed: list[int], by_name: bool) -> np.ndarray:
    """The matrix of a frame to predict on. Only the columns at the places `needed` are read."""
    names = column_names(X)
    places = needed
    if by_name:
        wanted = [inputs[i].name for i in needed]
        found = {name: place for place, name in enumerate(names)}
        if absent := [repr(name) for name in wanted if name not in found]:
            plural, them = ("s", "them") if absent[1:] else ("", "it")
            raise InputError(
                f"The model needs the missing column{plural} {listed(absent)}. Add {them}."
            )
        _refuse_repeated(names, wanted)
        places = [found[name] for name in wanted]
    else:
        check_width(len(names), len(inputs))
    _check_shape((len(X), len(inputs)))
    if not needed:
        return np.zeros((len(X), len(inputs)))
    return _read_needed(to_pandas(X, places), inputs, needed)


def read_array(X: Any, inputs: Sequence["Column"], needed: list[int]) -> np.ndarray:
    """The same for an array or a list of rows, in which a date may also be given in seconds."""
    frame = pd.DataFrame(X).infer_objects()
    for i in needed:
        if inputs[i].date_part and i < frame.shape[1] and frame[i].dtype.kind in "iuf":
            frame[i] = dates.to_datetimes(frame[i].to_numpy(float))
    return read(frame, inputs, needed, by_name=False)


def _read_needed(frame: pd.DataFrame, inputs: Sequence["Column"], needed: list[int]) -> np.ndarray:
    dtypes = frame.dtypes.tolist()
    plain = [k for k, i in enumerate(needed) if _is_ready(dtypes[k], inputs[i])]
    matrix = _matrix_with(frame, plain, [needed[k] for k in plain], len(inputs))
    unseen = {}
    for k in sorted(set(range(len(needed))).difference(plain)):
        i, values = needed[k], frame.iloc[:, k]
        column = inputs[i]
        if column.categories is not None:
            matrix[:, i] = _codes(*_factorized(values, column.name), column.categories)
            if count := int((matrix[:, i] == UNSEEN).sum()):
                unseen[column.name] = count
        elif column.date_part:
            matrix[:, i] = _seconds(values, column)
        else:
            matrix[:, i] = _numbers(values, column.name)
    if unseen:
        _warn(unseen_categories(unseen))
    return matrix


def _is_ready(dtype: Any, column: "Column") -> bool:
    """Whether a cast to float is all that the values need."""
    if column.categories is not None:
        return dtype.kind == "b" and column.categories == _TRUTH_VALUES
    return dtype.kind in "biuf" and not column.date_part


def _matrix_with(frame: pd.DataFrame, taken: list[int], at: list[int], width: int) -> np.ndarray:
    """Zeros, with the columns `taken` cast in one step: one by one is slow in a wide frame."""
    numbers = to_pandas(frame, taken)
    dtypes = set(numbers.dtypes.tolist())
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        values = numbers.to_numpy(np.float32 if dtypes == {np.dtype(np.float32)} else float)
    else:
        values = numbers.to_numpy(float, na_value=np.nan)
    if len(at) == width:
        return values
    matrix = np.zeros((len(frame), width), order="F")
    matrix[:, at] = values
    return matrix


def _truth_values(matrix: np.ndarray, i: int) -> dict[str, Any]:
    """True and False are categories, as they are in a file; their codes are 0 and 1 already."""
    varies = np.fmin.reduce(matrix[:, i]) < np.fmax.reduce(matrix[:, i])
    return {"categories": _TRUTH_VALUES} if varies else {}


def _learn_column(values: pd.Series, name: str) -> tuple[Any, dict[str, Any]]:
    if dates.holds_dates(values):
        return dates.to_seconds(values), {"date_part": "time"}
    declared = isinstance(values.dtype, pd.CategoricalDtype)
    if not declared and _holds_numbers(values):
        return _numbers(values, name), {}
    rows, texts = _factorized(values, name)
    if not declared and any(map(dates.looks_like_date, texts[:2])):
        found = dates.read_dates(pa.array(texts))
        if found.unclear is not None:
            _warn(
                f"Column {name!r} is read as text, since {texts[found.unclear]!r} could have the "
                "day or the month first. Convert it to dates, as with pandas.to_datetime."
            )
        elif _first_without_date(found, texts) is None:
            seconds = np.append(found.seconds, np.nan)[rows]
            return seconds, {"date_part": "time", "day_first": found.day_first}
    distinct = set(texts)
    if ids.is_text_id(len(distinct), int((rows >= 0).sum()), declared):
        return 0.0, _ID
    categories = tuple(sorted(distinct))
    return _codes(rows, texts, categories), {"categories": categories}


def _holds_numbers(values: pd.Series) -> bool:
    if values.dtype.kind in "mc":
        return True
    if isinstance(values.dtype, pd.ArrowDtype):
        return pa.types.is_decimal(values.dtype.pyarrow_dtype)
    if values.dtype != object:
        return False
    kind = pd.api.types.infer_dtype(values)
    if kind.startswith("mixed"):
        return all(isinstance(value, Real | Decimal) for value in values.dropna())
    return kind in ("integer", "integer-na", "floating", "decimal", "empty")


def _numbers(values: pd.Series, name: str) -> np.ndarray:
    """A duration counts in seconds."""
    if values.dtype.kind == "m":
        return values.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if values.isna().all():
        return np.full(len(values), np.nan)
    if dates.holds_dates(values) or values.dtype.kind == "c":
        held = "complex numbers" if values.dtype.kind == "c" else "dates"
        raise InputError(f"Column {name!r} must hold real numbers, not {held}. Convert it.")
    try:
        objects = values.astype(object)
        return pd.to_numeric(objects.where(objects.notna(), np.nan)).to_numpy(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} must hold numbers: {error}.") from None


def _seconds(values: pd.Series, column: "Column") -> np.ndarray:
    if dates.holds_dates(values):
        return dates.to_seconds(values)
    rows, texts = _factorized(values, column.name)
    found = dates.read_dates(pa.array(texts, pa.string()), column.day_first)
    text = _first_without_date(found, texts) if found.unclear is None else texts[found.unclear]
    if text is not None:
        raise InputError(
            f"Column {column.name!r} held dates in training, and {text!r} is not clearly one. "
            "Convert the column to dates, as with pandas.to_datetime."
        )
    return np.append(found.seconds, np.nan)[rows]


def _first_without_date(found: dates.Dates, texts: list[str]) -> str | None:
    """An empty text is a missing date."""
    return next((texts[k] for k in np.flatnonzero(np.isnan(found.seconds)) if texts[k]), None)


def _factorized(values: pd.Series, name: str) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the distinct values (-1 if missing), and those values as text."""
    try:
        rows, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError):
        raise InputError(
            f"Column {name!r} holds lists or other nested values. Drop it, or split it up."
        ) from None
    if np.asarray(distinct).dtype == np.float32:  # 0.1, and not 0.10000000149
        distinct = np.asarray(distinct).astype(str).astype(float)
    return rows, [category_text(value) for value in np.asarray(distinct, object).tolist()]


def _codes(rows: np.ndarray, texts: list[str], categories: Sequence[str]) -> np.ndarray:
    return np.array([*match_categories(texts, categories), np.nan])[rows]


def _check_shape(shape: tuple[int, int]) -> None:
    if 0 in shape:
        raise InputError(f"X has the shape {shape}. It needs at least one row and one column.")


def _refuse_repeated(names: list[str], wanted: list[str]) -> None:
    counts = Counter(names)
    if repeated := [name for name in wanted if counts[name] > 1]:
        raise InputError(f"{counts[repeated[0]]} columns are named {repeated[0]!r}. Rename one.")


def _warn(message: str) -> None:
    warnings.warn(message[0].upper() + message[1:], ColumnWarning, stacklevel=2)
