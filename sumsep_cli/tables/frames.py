"""Data frames of pandas, polars and pyarrow as matrices of numbers and category codes."""

import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from narwhals.stable.v2.dependencies import is_into_dataframe, is_polars_lazyframe

from sumsep_cli.errors import ColumnWarning, InputError, unknown_name
from sumsep_cli.tables.columns import ids
from sumsep_cli.tables.columns.arrow import to_arrow
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.kinds import CATEGORY, NUMBER, TEXT
from sumsep_cli.tables.columns.messages import left_out, listed, one_note
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.typer import recorded, survey, type_column
from sumsep_cli.tables.columns.values import ColumnFields, Values
from sumsep_cli.tables.columns.words import Words

_TRUTH_VALUES = ("False", "True")
_COUNTER = (
    "the whole numbers in {columns} could count the rows, and would then flatter any estimate. "
    "Drop the column if it is an id, or else name it in `use`."
)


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
    return label_names(column_labels(X))


def label_names(labels: Collection[Any]) -> list[str]:
    return [label if type(label) is str else str(_plain(label)) for label in labels]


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
    for column in (frame[name] for name in widest):  # Arrow has no such integers
        fits = column.is_between(0, 2**64 - 1).all()
        frame = frame.with_columns(column.cast(nw.UInt64 if fits else nw.Float64))
    table = frame.to_arrow()
    # NumPy's types would turn integers with gaps into floats, and round long codes.
    return table.to_pandas(
        types_mapper=lambda kind: None if pa.types.is_floating(kind) else pd.ArrowDtype(kind),
        ignore_metadata=True,
        use_threads=False,
    )


def check_width(found: int, expected: int) -> None:
    if found != expected:
        raise InputError(
            f"X has {found} features, but sumsep is expecting {expected} features as input."
        )


def learn(
    frame: pd.DataFrame, names: list[str], use: Collection[str], text: Collection[str] = ()
) -> tuple[np.ndarray, dict[int, ColumnFields]]:
    """The matrix, and by place the fields of each `Column` that is not a plain number."""
    _check_shape(frame.shape)
    _refuse_repeated(names, names)
    for parameter, named in ("use", use), ("text", text):
        if unknown := [name for name in named if name not in names]:
            raise unknown_name(f"column in `{parameter}`", unknown[0], names)
    dtypes, reading, from_file = frame.dtypes.tolist(), Reading(), recorded(frame)
    plain = [i for i, dtype in enumerate(dtypes) if dtype.kind in "biuf"]
    matrix = _matrix_with(frame, plain, plain, len(names))
    # Floats may merge long codes.
    typed = {i for i in plain if dtypes[i].kind in "bf" or not np.fmax.reduce(matrix[:, i]) >= 1e15}
    others = {
        i: _values(frame, i, names[i], reading)
        for i in range(len(names))
        if i not in typed or names[i] in text
    }
    survey(values for values in others.values() if values.name not in text)
    fields: dict[int, ColumnFields] = {}
    reasons = {}
    for i, name in enumerate(names):
        own: ColumnFields = {}
        reason = None
        if name in text:
            matrix[:, i], own = TEXT.read(others[i]), {"words": Words()}
        elif i in others:
            _, matrix[:, i], own, reason = type_column(others.pop(i))
        elif dtypes[i].kind == "b":
            own = _truth_values(matrix, i)
        elif len(names) > 1 and ids.numbers_the_rows(name, matrix[:, i]):
            reason = ids.ROW_NUMBER
        spelling = from_file.get(name, {})
        is_wanted = name in use or name in from_file  # the commands judge their files
        if not (is_wanted or reason or own) and ids.could_number_the_rows(name, matrix[:, i]):
            reading.remark(name, _COUNTER)
        if not is_wanted and reason:
            reasons[name], matrix[:, i] = reason, 0
            own = {"categories": ()}
        if own or spelling:
            fields[i] = {**own, **spelling}
    prose = [name for name, reason in reasons.items() if reason == ids.FREE_TEXT]
    remedy = f"give auto text={prose[:1]}" if prose else f"set use={[*reasons][:1]}"
    warn(([left_out(reasons, remedy)] if reasons else []) + reading.notes())
    return matrix, fields


def texts(X: Any, columns: Sequence[Column], place: int, by_name: bool) -> np.ndarray:
    """[row]: those of the model's column of text at this place."""
    column = columns[place]
    place = column_names(X).index(column.name) if by_name else place
    frame = to_pandas(X if is_frame(X) else pd.DataFrame(X), [place])
    return TEXT.texts(_values(frame, 0, column.name, Reading(), column))


def _values(
    frame: pd.DataFrame, place: int, name: str, reading: Reading, trained: Column | None = None
) -> Values:
    array = to_arrow(frame.iloc[:, place])
    return Values(
        name, array, reading, declared=pa.types.is_dictionary(array.type), trained=trained
    )


def read(
    X: Any, inputs: Sequence[Column], needed: list[int], by_name: bool, reading: Reading
) -> np.ndarray:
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
    return _read_needed(to_pandas(X, places), inputs, needed, reading)


def read_array(X: Any, inputs: Sequence[Column], needed: list[int], reading: Reading) -> np.ndarray:
    """The same for an array or a list of rows, in which a time may also be given in seconds."""
    frame = pd.DataFrame(X).infer_objects()
    for i in needed:
        kind = inputs[i].kind
        if (
            kind not in (NUMBER, CATEGORY, TEXT)
            and i < frame.shape[1]
            and frame[i].dtype.kind in "iuf"
        ):
            frame[i] = kind.to_pandas(frame[i].to_numpy(float), inputs[i]._asdict())
    return read(frame, inputs, needed, False, reading)


def _read_needed(
    frame: pd.DataFrame, inputs: Sequence[Column], needed: list[int], reading: Reading
) -> np.ndarray:
    dtypes = frame.dtypes.tolist()
    plain = [k for k, i in enumerate(needed) if _is_ready(dtypes[k], inputs[i])]
    matrix = _matrix_with(frame, plain, [needed[k] for k in plain], len(inputs))
    others = {
        needed[k]: _values(frame, k, inputs[needed[k]].name, reading, inputs[needed[k]])
        for k in sorted(set(range(len(needed))).difference(plain))
    }
    survey(others.values())
    for i, values in others.items():
        matrix[:, i] = inputs[i].kind.read(values)
    return matrix


def _is_ready(dtype: Any, column: Column) -> bool:
    """Whether a cast to float is all that the values need."""
    if column.categories is not None:
        return dtype.kind == "b" and column.categories == _TRUTH_VALUES
    return dtype.kind in "biuf" and column.kind is NUMBER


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


def _truth_values(matrix: np.ndarray, i: int) -> ColumnFields:
    """True and False are categories, as they are in a file; their codes are 0 and 1 already."""
    varies = np.fmin.reduce(matrix[:, i]) < np.fmax.reduce(matrix[:, i])
    return {"categories": _TRUTH_VALUES} if varies else {}


def _check_shape(shape: tuple[int, int]) -> None:
    if 0 in shape:
        raise InputError(f"X has the shape {shape}. It needs at least one row and one column.")


def _refuse_repeated(names: list[str], wanted: list[str]) -> None:
    counts = Counter(names)
    if repeated := [name for name in wanted if counts[name] > 1]:
        raise InputError(f"{counts[repeated[0]]} columns are named {repeated[0]!r}. Rename one.")


def warn(notes: list[str]) -> None:
    if notes:
        message = one_note(notes)
        warnings.warn(message[0].upper() + message[1:], ColumnWarning, stacklevel=2)
