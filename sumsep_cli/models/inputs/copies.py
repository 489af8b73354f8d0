"""Rows that are copies of each other, as repeated records, a bootstrap or oversampling leave.

A copy in the training folds gives away the class of a held-out row, so copies must share a fold.
Rows that agree by chance, because the columns take few values, are no copies: new rows will agree
with them just as often.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.models.inputs.sparsity import nonzeros
from sumsep_cli.tables.columns.column import Column

_LARGEST_SHARE = 1 / 8  # of the rows; a commoner pattern is a feature of the data
_DISAGREEMENT = 0.25  # of what independent labels would show
_BLOCK_VALUES = 2**16


def copy_groups(columns: Sequence[Column], matrix: Any, codes: np.ndarray) -> np.ndarray | None:
    """A number for each row that its copies share, or None if no row has one.

    `columns` and `matrix` are as `learn_columns` returns them, and `codes` are the classes.
    """
    n_rows, used = len(codes), [i for i, column in enumerate(columns) if column.varies]
    if not used:
        return None
    matrix = matrix if len(used) == len(columns) else matrix[:, used]
    patterns = pd.factorize(_row_hashes(matrix))[0]
    sizes = np.bincount(patterns)
    if len(sizes) == n_rows or _labels_disagree(patterns, sizes, codes):
        return None
    size = sizes[patterns]
    copied = (size > 1) & (size <= max(_LARGEST_SHARE * n_rows, 5)) & ~_likely_by_chance(matrix)
    if not copied.any():
        return None
    return pd.factorize(np.where(copied, patterns, -1 - np.arange(n_rows)))[0]


def _row_hashes(matrix: Any) -> np.ndarray:
    n_rows, width = matrix.shape
    keys = np.random.default_rng(0).integers(2**63, size=width, dtype=np.uint64) * 2 + 1
    hashes = np.zeros(n_rows, np.uint64)
    if isinstance(matrix, np.ndarray):
        step = max(_BLOCK_VALUES // width, 1)
        for rows in (slice(start, start + step) for start in range(0, n_rows, step)):
            hashes[rows] = _mixed(matrix[rows], keys).sum(axis=1)
    else:
        np.add.at(hashes, matrix.indices, _mixed(matrix.data, keys.repeat(np.diff(matrix.indptr))))
    return hashes


def _mixed(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A hash of each value that is 0 for zero."""
    bits = np.add(values, 0.0, dtype=float).view(np.uint64)  # adding zero turns -0 into 0
    bits ^= bits >> 32
    bits *= keys
    bits ^= bits >> 29
    return bits


def _labels_disagree(patterns: np.ndarray, sizes: np.ndarray, codes: np.ndarray) -> bool:
    """Copies have one class. If equal rows often differ in class, they are separate cases."""
    one_class = np.empty(len(sizes), int)
    one_class[patterns] = codes
    mixed = np.count_nonzero(np.bincount(patterns, codes != one_class[patterns]))
    size, count = np.unique(sizes, return_counts=True)
    shares = np.bincount(codes) / len(codes)
    return bool(mixed > _DISAGREEMENT * count @ (1 - (shares[:, None] ** size).sum(axis=0)))


def _likely_by_chance(matrix: Any) -> np.ndarray:
    """Whether each row would be expected in a table of this size whose columns are independent."""
    n_rows = matrix.shape[0]
    logs, log_of_zeros = np.zeros(n_rows), 0.0
    for i in range(matrix.shape[1]):
        rows, values = nonzeros(matrix, i)
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        zeros = max(n_rows - len(rows), 1)
        logs[rows] += np.log(counts / zeros)[which]
        log_of_zeros += np.log(zeros / n_rows)
    return logs + log_of_zeros + np.log(n_rows) > 0
