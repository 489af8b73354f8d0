"""What a model knows about each column of its input, and the reading of tables through it."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.limits import exceeds_rounding
from sumsep_cli.models.kernels.ranges import widen_ranges

UNSEEN = -1  # the code of a category that training did not show
BLOCK_ROWS = 16_384  # rows handled at a time: they stay in cache, and index in 16 bits
_LARGEST = 1e300  # so that no difference overflows
_NO_RANGE = np.array([[np.inf], [-np.inf], [0.0]])
_IDENTIFIER_SHARE = 0.9
_IDENTIFIER_ROWS = 20


class ColumnWarning(UserWarning):
    """A column, or a value in it, does not count towards a prediction."""


class Column(NamedTuple):
    """A number column with its range, or a category column with its categories as text."""

    name: str
    low: float = 0.0
    high: float = 0.0
    categories: tuple[str, ...] | None = None
    has_missing: bool = False
    date_part: str | None = None  # "time" (seconds since 1970), "weekday", "month" or "hour"
    source: int | None = None  # for a weekday, month or hour: the place of its date column

    @property
    def varies(self) -> bool:
        if self.categories is not None:
            return len(self.categories) + self.has_missing > 1
        return self.high > self.low or self.has_missing


def learn_columns(X: Any) -> tuple[list[Column], np.ndarray]:
    """Describe the columns of a training table, and return it as `read_columns` would."""
    categories: dict[int, tuple[str, ...]] = {}
    if isinstance(X, pd.DataFrame):
        categories = {
            i: _categories_of(X.iloc[:, i])
            for i, dtype in enumerate(X.dtypes)
            if not pd.api.types.is_numeric_dtype(dtype) and not _holds_numbers(X.iloc[:, i])
        }
    matrix = _as_matrix(X, categories)
    names = _names(X, matrix.shape[1])
    low, high, gaps = _ranges(matrix)
    _refuse_infinity(X, matrix, low.min(), high.max())
    missing, empty = (gaps > 0) & (gaps < len(matrix)), gaps == len(matrix)
    low[empty] = high[empty] = 0
    high = np.where(exceeds_rounding(low, high), high, low)
    columns = [
        Column(name, categories=categories[i], has_missing=holes and bool(categories[i]))
        if i in categories
        else Column(name, lowest, highest, None, holes)
        for i, (name, lowest, highest, holes) in enumerate(
            zip(names, low.tolist(), high.tolist(), missing.tolist(), strict=True)
        )
    ]
    return columns, matrix


def read_columns(X: Any, columns: list[Column]) -> np.ndarray:
    """A float matrix: numbers as they are, categories as codes or UNSEEN, NaN where missing.

    A float array is not copied.
    """
    categories = {i: c.categories for i, c in enumerate(columns) if c.categories is not None}
    matrix = _as_matrix(pd.DataFrame(X) if categories else X, categories)
    _refuse_infinity(X, matrix, np.fmin.reduce(matrix, None), np.fmax.reduce(matrix, None))
    for i, known in categories.items():
        if known and i < matrix.shape[1] and (unseen := int((matrix[:, i] == UNSEEN).sum())):
            warnings.warn(
                f"Column {columns[i].name!r}: {unseen} rows hold a category that training did "
                "not show; it counts as neutral.",
                ColumnWarning,
                stacklevel=4,
            )
    return matrix


def row_blocks(n_rows: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, n_rows, BLOCK_ROWS))


def kernel_block(matrix: np.ndarray, rows: slice) -> np.ndarray:
    """Some rows in the one array type that the kernels are compiled for."""
    block = np.ascontiguousarray(matrix[rows], dtype=np.float64).view()
    block.flags.writeable = False
    return block


def _names(X: Any, count: int) -> list[str]:
    if isinstance(X, pd.DataFrame):
        return [str(name) for name in X.columns]
    return [f"x{i}" for i in range(count)]


def _holds_numbers(values: pd.Series) -> bool:
    numbers = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
    return values.dtype == object and pd.api.types.infer_dtype(values) in numbers


def _category_text(value: object) -> str:
    # pandas turns the integers of a column with gaps into floats
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _categories_of(values: pd.Series) -> tuple[str, ...]:
    if values.dtype.kind in "mM":
        raise InputError(f"Column {values.name!r} holds times. Convert it to numbers.")
    present = values.dropna()
    categories = tuple(sorted({_category_text(value) for value in present.unique()}))
    if len(present) >= _IDENTIFIER_ROWS and len(categories) > _IDENTIFIER_SHARE * len(present):
        warnings.warn(
            f"Column {values.name!r} is left out: nearly every row has a value of its own.",
            ColumnWarning,
            stacklevel=2,
        )
        return ()
    return categories


def _codes(values: pd.Series, categories: tuple[str, ...]) -> np.ndarray:
    found, uniques = pd.factorize(values)
    known = {category: code for code, category in enumerate(categories)}
    return np.array([*(known.get(_category_text(u), UNSEEN) for u in uniques), np.nan])[found]


def _numbers(values: pd.Series) -> np.ndarray:
    try:
        return pd.to_numeric(values).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {values.name!r} must hold numbers: {error}.") from None


def _as_matrix(X: Any, categories: dict[int, tuple[str, ...]]) -> np.ndarray:
    table = X
    if isinstance(X, pd.DataFrame) and (categories or any(t.kind == "O" for t in X.dtypes)):
        table = np.empty(X.shape)
        for i, (_, values) in enumerate(X.items()):
            table[:, i] = _codes(values, categories[i]) if i in categories else _numbers(values)
    # check_array alone takes longer than a small fit
    if not (type(table) is np.ndarray and table.dtype == float and table.ndim == 2 and table.size):
        table = check_array(table, dtype=(np.float64, np.float32), ensure_all_finite=False)
    return table


def _ranges(matrix: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each column's least and greatest number, and its count of gaps."""
    low, high, gaps = _NO_RANGE.repeat(matrix.shape[1], axis=1)
    for rows in row_blocks(len(matrix)):
        widen_ranges(kernel_block(matrix, rows), low, high, gaps)
    return low, high, gaps


def _refuse_infinity(X: Any, matrix: np.ndarray, least: float, greatest: float) -> None:
    if float(least) < -_LARGEST or float(greatest) > _LARGEST:
        row, column = np.argwhere(np.abs(matrix, dtype=float) > _LARGEST)[0]
        raise InputError(
            f"Row {row + 1}, column {_names(X, matrix.shape[1])[column]!r} holds infinity or a "
            f"size beyond {_LARGEST:g}. Replace it with a smaller number, or leave it missing."
        )
