"""Arrays and frames as the matrix of a model, and the `Column`s that describe it."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.limits import spreads
from sumsep_cli.models.kernels.blocks import BLOCK_ROWS
from sumsep_cli.models.kernels.ranges import widen_ranges
from sumsep_cli.tables import frames
from sumsep_cli.tables.columns.column import Column, input_columns, needed_inputs
from sumsep_cli.tables.columns.dates import DATE_PARTS, date_part, supported_days
from sumsep_cli.tables.columns.drift import Drift, Importances, is_plainly_ordinary
from sumsep_cli.tables.columns.kinds import CATEGORY, DATE, NUMBER, TEXT
from sumsep_cli.tables.columns.numerals import marked_numbers
from sumsep_cli.tables.columns.reading import Reading
from sumsep_cli.tables.columns.values import ColumnFields

_LARGEST = 1e300  # so that no difference overflows
_SAMPLE_ROWS = 500  # for the medians, and for comparing new rows with them
_NO_RANGE = np.array([[np.inf], [-np.inf], [0.0]])


def learn_columns(
    X: Any,
    rows: np.ndarray | None = None,
    sparse: bool = False,
    use: Collection[Any] | None = (),
    text: Collection[Any] | None = (),
    with_days: bool = False,
) -> tuple[list[Column], Any]:
    """Describe the columns of a training table, and return it as `read_columns` would.

    `rows` is a mask of the rows to keep. With `sparse`, a sparse matrix is returned as CSC. `use`
    names columns of a frame to keep though they look like ids, and `text` those of free text.
    `with_days` adds the day of the year and of the month to dates that can support them.
    """
    fields: dict[int, ColumnFields] = {}
    if frames.is_frame(X):
        frame, names = frames.to_pandas(X), frames.column_names(X)
        frame = frame if rows is None else frame[rows]
        matrix, fields = frames.learn(frame, names, _names(use), _names(text))
    elif _names(text):
        raise InputError("`text` names columns of a data frame. Give X as one.")
    else:
        matrix = _as_matrix(X, "csc" if sparse else False)
        matrix, names = matrix if rows is None else matrix[rows], array_names(matrix.shape[1])
    columns = _measured(matrix, names)
    for i, own in fields.items():
        column = columns[i]._replace(**own)
        if column.categories is not None:
            column = column._replace(low=0.0, high=0.0, median=0.0)
        columns[i] = column
    dates = [i for i, own in fields.items() if "date_part" in own]
    days = {i: supported_days(matrix[:, i]) if with_days else [] for i in sorted(dates)}
    for i, part in [(k, part) for k, own in days.items() for part in (*DATE_PARTS, *own)]:
        [column] = _measured(date_part(matrix[:, [i]], part), [f"{names[i]} ({part})"])
        if column.high > column.low:
            columns.append(column._replace(date_part=part, source=i))
    return columns, with_derived(matrix, columns, {})


def _names(given: Any) -> list[str]:
    return frames.label_names([given] if isinstance(given, str) else () if given is None else given)


def read_columns(
    X: Any,
    columns: list[Column],
    by_name: bool = False,
    sparse: bool = False,
    importances: Importances | None = None,
) -> Any:
    """A float matrix: numbers as they are, categories as codes or UNSEEN, NaN where missing.

    It has a column for each of `columns`, and those that are unused may hold anything. A float
    array is not copied. With `sparse`, a sparse matrix is returned as CSR. With `importances`,
    the warning also names the columns that matter and are empty or out of range.
    """
    inputs, needed, reading = input_columns(columns), needed_inputs(columns), Reading()
    has_types = any(inputs[i].kind in (CATEGORY, DATE, TEXT) for i in needed)
    has_times = any(inputs[i].time_type for i in needed)
    if frames.is_frame(X):
        matrix = frames.read(X, inputs, needed, by_name, reading)
    elif not issparse(X) and (
        has_types or ((has_times or len(needed) < len(inputs)) and _holds_objects(X))
    ):
        matrix = frames.read_array(X, inputs, needed, reading)
    else:
        matrix = _as_matrix(X, "csr" if sparse and not has_types else False)
        frames.check_width(matrix.shape[1], len(inputs))
    matrix = _without_markers(matrix, inputs, needed)
    numbers = matrix.data if issparse(matrix) else matrix
    if _too_large(*(f.reduce(numbers, None, initial=0) for f in (np.fmin, np.fmax))):
        _refuse_infinity(matrix[:, needed], [inputs[i].name for i in needed])
        if not issparse(matrix):  # infinity in an unused column
            matrix = np.where(np.abs(matrix, dtype=float) > _LARGEST, 0, matrix)
    drift = _drift(matrix, inputs, needed, importances) if importances else []
    frames.warn(reading.notes() + drift)
    texts = {i: frames.texts(X, inputs, i, by_name) for i in needed if inputs[i].words}
    return with_derived(matrix, columns, texts)


def _without_markers(matrix: Any, inputs: list[Column], needed: list[int]) -> Any:
    """With numbers such as -999 as missing, where the model's training file had them so."""
    marked = [i for i in needed if inputs[i].rules.na and inputs[i].kind is NUMBER]
    if marked:
        matrix = matrix.toarray() if issparse(matrix) else matrix.copy()
    for i in marked:
        markers = marked_numbers(inputs[i].rules.na, inputs[i].decimal).astype(matrix.dtype)
        matrix[np.isin(matrix[:, i], markers), i] = np.nan
    return matrix


def _drift(matrix: Any, inputs: list[Column], needed: list[int], shares: Importances) -> list[str]:
    if issparse(matrix) or (len(matrix) == 1 and is_plainly_ordinary(matrix[0], inputs, needed)):
        return []
    drift = Drift(inputs, needed)
    drift.add(_sample(matrix)[:, needed])
    return drift.notes(shares)


def array_names(count: int) -> list[str]:
    """What the columns of an array are called."""
    return [f"x{i}" for i in range(count)]


def row_blocks(n_rows: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, n_rows, BLOCK_ROWS))


def kernel_block(matrix: Any, rows: slice) -> np.ndarray:
    """Some rows in the one array type that the kernels are compiled for."""
    block = matrix[rows] if isinstance(matrix, np.ndarray) else matrix[rows].toarray(order="C")
    block = np.ascontiguousarray(block, dtype=np.float64).view()
    block.flags.writeable = False
    return block


def _holds_objects(X: Any) -> bool:
    return np.asarray(X).dtype.kind in "OU"


def _as_matrix(X: Any, sparse_format: str | bool) -> Any:
    # check_array alone takes longer than a small fit
    if type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size:
        return X
    if isinstance(X, np.ndarray) and X.dtype.kind == "M":
        raise InputError("X is an array of dates. Give dates as columns of a data frame.")
    matrix = check_array(X, sparse_format, dtype=(np.float64, np.float32), ensure_all_finite=False)
    if issparse(matrix) and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _measured(matrix: Any, names: list[str]) -> list[Column]:
    """Every column as a number column."""
    low, high, gaps = _sparse_ranges(matrix) if issparse(matrix) else _ranges(matrix)
    if _too_large(low.min(), high.max()):
        _refuse_infinity(matrix, names)
    missing, empty = (gaps > 0) & (gaps < matrix.shape[0]), gaps == matrix.shape[0]
    low[empty] = high[empty] = 0
    varies = spreads(low, high, lambda i: kernel_block(matrix[:, [i]], slice(None)))
    shares, medians = missing * gaps / matrix.shape[0], varies * _medians(matrix)
    numbers = np.array([low, np.where(varies, high, low), shares, medians]).T.tolist()
    return [
        Column(name, lowest, highest, None, share > 0, missing_share=share, median=median)
        for name, (lowest, highest, share, median) in zip(names, numbers, strict=True)
    ]


def _sample(matrix: np.ndarray) -> np.ndarray:
    if len(matrix) <= _SAMPLE_ROWS:
        return matrix
    return matrix[np.linspace(0, len(matrix) - 1, _SAMPLE_ROWS).astype(int)]


def _medians(matrix: Any) -> np.ndarray:
    if issparse(matrix):
        return np.zeros(matrix.shape[1])
    ordered = np.sort(_sample(matrix), axis=0)  # with NaN last
    middles = ordered[(ordered == ordered).sum(axis=0) // 2, np.arange(matrix.shape[1])]
    return np.where(np.isnan(middles), 0, middles)


def _ranges(matrix: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each column's least and greatest number, and its count of gaps."""
    low, high, gaps = _NO_RANGE.repeat(matrix.shape[1], axis=1)
    for rows in row_blocks(len(matrix)):
        widen_ranges(kernel_block(matrix, rows), low, high, gaps)
    return low, high, gaps


def _sparse_ranges(matrix: Any) -> tuple[np.ndarray, ...]:
    """The same for a CSC matrix, whose implicit zeros count."""
    low, high, gaps = _NO_RANGE.repeat(matrix.shape[1], axis=1)
    stored = np.diff(matrix.indptr)
    starts = matrix.indptr[:-1][stored > 0]
    gaps[stored > 0] = np.add.reduceat(np.isnan(matrix.data), starts, dtype=float)
    for ends, extreme in ((low, np.fmin), (high, np.fmax)):
        ends[stored < matrix.shape[0]] = 0
        ends[stored > 0] = extreme(ends[stored > 0], extreme.reduceat(matrix.data, starts))
    return low, high, gaps


def with_derived(matrix: Any, columns: list[Column], texts: Mapping[int, Any]) -> Any:
    """With those of the parts of dates, and of the scores of `texts`, that it lacks."""
    if issparse(matrix) or not (derived := columns[matrix.shape[1] :]):
        return matrix
    scores = {i: words.scores(own) for i, own in texts.items() if (words := columns[i].words)}
    parts = np.zeros((len(matrix), len(derived)))
    for k, (source, column) in enumerate((c.source or 0, c) for c in derived):
        if column.varies and column.date_part:
            parts[:, k] = date_part(matrix[:, source], column.date_part)
        elif column.varies:
            parts[:, k] = scores[source][:, column.word_score]
    return np.column_stack([matrix, parts])


def _too_large(least: float, greatest: float) -> bool:
    return float(least) < -_LARGEST or float(greatest) > _LARGEST


def _refuse_infinity(matrix: Any, names: list[str]) -> None:
    rows, places = (abs(matrix.astype(float)) > _LARGEST).nonzero()
    if len(rows):
        raise InputError(
            f"Row {rows[0] + 1}, column {names[places[0]]!r} holds infinity or a size beyond "
            f"{_LARGEST:g}. Replace it with a smaller number, or leave it missing."
        )
