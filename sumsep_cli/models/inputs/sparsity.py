"""One column of a matrix, whether that is an array or in compressed sparse column form."""

from typing import Any

import numpy as np

MOSTLY = 0.75  # work is skipped on a value that more than this share of a column's rows hold


def nonzeros(matrix: Any, i: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows in which column i is not zero, and its values there."""
    if isinstance(matrix, np.ndarray):
        values = np.ascontiguousarray(matrix[:, i], float)
        rows = np.flatnonzero(values != 0)
        return rows, values if len(rows) == len(values) else values[rows]
    stored = slice(matrix.indptr[i], matrix.indptr[i + 1])
    rows, values = matrix.indices[stored], matrix.data[stored]
    return rows[values != 0].astype(int), values[values != 0].astype(float)


def dense_column(matrix: Any, i: int) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return np.ascontiguousarray(matrix[:, i], float)
    rows, values = nonzeros(matrix, i)
    return np.bincount(rows, values, matrix.shape[0])
