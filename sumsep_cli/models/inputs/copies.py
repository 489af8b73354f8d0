"""Telling copies of a row from separate cases that happen to be equal.

Repeated records, a bootstrap and oversampling leave copies. One in the training folds gives away
the target of a held-out row, so copies must share a fold. Rows that agree because the columns take
few values are separate cases: new rows will agree with them just as often.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sumsep_cli.models.inputs.sparsity import dense_column, nonzeros
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tasks.task import Task

_LARGEST_SHARE = 1 / 8  # of the rows; a commoner pattern is a feature of the data
_MANY = 20  # so many equal rows with differing targets are cases, and not replicates
_FEWEST_PATTERNS = 10  # to see that all of them recur equally often
_ENOUGH_PATTERNS = 40  # to see that a class has fewer than chance would give it
# Shares of the patterns that independent columns would make. A class that has its patterns to
# itself may just be concentrated, so it takes the second.
_TOO_FEW, _FAR_TOO_FEW = 0.7, 0.25
_MOST_CASES = 50_000  # that counts are spread into
_MOST_SEARCHED = 300  # columns, for one in which copies differ
_BLOCK_VALUES = 2**16


class EqualRows:
    """`columns` and `matrix` are as `learn_columns` returns them."""

    def __init__(self, columns: Sequence[Column], matrix: Any, task: Task) -> None:
        used = [i for i, column in enumerate(columns) if column.varies]
        self.matrix = matrix if len(used) == len(columns) else matrix[:, used]
        self.task, self.n_rows, self.width = task, len(task), len(used)
        self.stamps = [
            k for k, i in enumerate(used) if columns[i].date_part or columns[i].time_type
        ]

    @cached_property
    def patterns(self) -> np.ndarray:
        """[row]: a number that equal rows share."""
        return pd.factorize(self._hashes)[0] if self.width else np.zeros(self.n_rows, int)

    def copies(self, with_replicates: bool = True, near: bool = False) -> np.ndarray | None:
        """[row]: a number that its copies share, or None if no row has one.

        Copies have one target, and may differ in their dates and times or, if `near`, in any one
        column. Replicates are equal in every column, and differ in the target.
        """
        if not self.width:
            return None
        found = self._grouped(self.patterns, [], with_replicates)
        apart = [self.stamps] if 0 < len(self.stamps) < self.width else []
        if near and 2 < self.width <= _MOST_SEARCHED:
            apart += [[k] for k in range(self.width) if k not in self.stamps]
        looser = (self._near_copies(columns) for columns in apart)
        best = min((one for one in looser if one is not None), key=np.max, default=None)
        return joined_groups(found, best)

    def pieces(self, counts: np.ndarray | None) -> np.ndarray | None:
        """[row]: into how many cases it may be cut, if this is a frequency table.

        Such a table lists each combination of values once, or equally often, and shows most of
        them with several targets. An exposure or a sampling weight belongs to its row alone.
        """
        if counts is None or not self.width or self.patterns.max() + 1 == self.n_rows:
            return None
        listed = np.bincount(self._with_target(self.patterns))
        if np.median(listed) < listed.max():
            return None
        pieces = np.ceil(counts / max(counts.sum() / max(_MOST_CASES, self.n_rows), 1)).astype(int)
        is_mixed = self._outcomes(self.patterns)[self.patterns] > 1
        sizes = np.bincount(self.patterns, counts)[self.patterns]
        is_case = (counts.sum() * self._chances([]) >= 1) | self._are_many(self.patterns, sizes)
        return pieces if counts @ (is_mixed & is_case) > counts.sum() / 2 else None

    def _grouped(
        self, patterns: np.ndarray, apart: list[int], with_replicates: bool
    ) -> np.ndarray | None:
        if patterns.max() + 1 == self.n_rows:
            return None
        sizes, is_mixed = np.bincount(patterns)[patterns], self._outcomes(patterns)[patterns] > 1
        is_copy = (self.n_rows * self._chances(apart) < 1) & (sizes > 1)
        is_copy &= ~is_mixed | (with_replicates & ~self._are_many(patterns, sizes))
        is_resampled = np.zeros(self.n_rows, bool) if apart else self._resampled()
        # Equal rows of another class are separate cases, and stay free.
        own = np.where(is_resampled, self.n_rows + self._with_target(patterns), -1)
        groups = pd.factorize(np.where(is_copy, patterns, own))[0]
        sizes = np.bincount(groups)[groups]
        is_copy = (is_copy | is_resampled) & (sizes > 1)
        is_copy &= sizes <= max(_LARGEST_SHARE * self.n_rows, 5)
        if not is_copy.any():
            return None
        return pd.factorize(np.where(is_copy, groups, -1 - np.arange(self.n_rows)))[0]

    def _near_copies(self, apart: list[int]) -> np.ndarray | None:
        """Rows that differ only in these columns, if they are many and agree in the target."""
        hashes = self._hashes.copy()
        for k in apart:
            hashes -= _mixed(dense_column(self.matrix, k), _keys(self.width)[k : k + 1])
        patterns = pd.factorize(hashes)[0]
        if patterns.max() > 0.9 * self.patterns.max():
            return None
        is_new = np.bincount(patterns[np.unique(self.patterns, return_index=True)[1]]) > 1
        shares = np.unique(self.task.y, return_counts=True)[1] / self.n_rows
        by_chance = 1 - (shares**2).sum()
        if (self._outcomes(patterns)[is_new] > 1).mean() > by_chance / 10:
            return None
        return self._grouped(patterns, apart, with_replicates=False)

    def _resampled(self) -> np.ndarray:
        """[row]: whether its class was copied, although chance could explain any one repeat.

        Then all its rows recur equally often, or it has fewer patterns than chance would give it,
        where either the other classes have not or the patterns are too small to be cases.
        """
        strata = self.task.y if self.task.classes else np.zeros(self.n_rows, int)
        alike, found = self._with_target(self.patterns), np.zeros(self.n_rows, bool)
        if (self.n_rows * self._chances([]) >= 1).mean() < 0.01:
            return found
        ratios, rng = {}, np.random.default_rng(0)
        for stratum in np.unique(strata).tolist():
            rows = np.flatnonzero(strata == stratum)
            repeats = np.unique(alike[rows], return_counts=True)[1]
            found[rows] = len(repeats) >= _FEWEST_PATTERNS and np.gcd.reduce(repeats) > 1
            columns = (
                rng.permutation(dense_column(self.matrix, k)[rows]) for k in range(self.width)
            )
            expected = len(np.unique(sum(map(_mixed, columns, _keys(self.width)[:, None]))))
            if expected >= _ENOUGH_PATTERNS:
                ratios[stratum] = len(repeats) / expected
        is_mixed = self._outcomes(self.patterns)[self.patterns] > 1
        sizes = np.bincount(self.patterns)[self.patterns]
        for stratum, ratio in ratios.items():
            rows = strata == stratum
            too_few = _TOO_FEW if is_mixed[rows].mean() > 0.5 else _FAR_TOO_FEW
            is_oversampled = ratio < too_few * max(ratios.values())
            found[rows] |= is_oversampled or (ratio < _TOO_FEW and np.median(sizes[rows]) < _MANY)
        return found

    def _are_many(self, patterns: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """[row]. Where the target has many values, copies among equal rows do not count."""
        is_continuous = len(np.unique(self.task.y)) > 2 * _MANY
        return (self._outcomes(patterns)[patterns] if is_continuous else sizes) >= _MANY

    def _with_target(self, patterns: np.ndarray) -> np.ndarray:
        return pd.factorize(patterns * self.n_rows + pd.factorize(self.task.y)[0])[0]

    def _outcomes(self, patterns: np.ndarray) -> np.ndarray:
        """[pattern]: how many different targets its rows have."""
        return np.bincount(patterns[np.unique(self._with_target(patterns), return_index=True)[1]])

    @cached_property
    def _hashes(self) -> np.ndarray:
        return _row_hashes(self.matrix)

    def _chances(self, apart: list[int]) -> np.ndarray:
        """[row]: how likely its values are, less those `apart`, if the columns are independent."""
        return np.exp(self._log_chances - self._logs_of(apart))

    @cached_property
    def _log_chances(self) -> np.ndarray:
        return self._logs_of(range(self.width))

    def _logs_of(self, places: Sequence[int]) -> np.ndarray:
        logs, log_of_zeros = np.zeros(self.n_rows), 0.0
        for k in places:
            rows, values = nonzeros(self.matrix, k)
            which = pd.factorize(values, use_na_sentinel=False)[0]
            zeros = max(self.n_rows - len(rows), 1)
            logs[rows] += np.log(np.bincount(which) / zeros)[which]
            log_of_zeros += np.log(zeros / self.n_rows)
        return logs + log_of_zeros


def joined_groups(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """Rows share a group if a chain of the two kinds of group links them."""
    if first is None or second is None:
        return second if first is None else first
    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _keys(width: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**63, size=width, dtype=np.uint64) * 2 + 1


def _row_hashes(matrix: Any) -> np.ndarray:
    n_rows, width = matrix.shape
    keys, hashes = _keys(width), np.zeros(n_rows, np.uint64)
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
