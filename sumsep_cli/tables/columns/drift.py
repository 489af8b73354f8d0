"""Compares new rows with those of training, in the columns that matter."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import rel_entr

from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.dates import YEAR
from sumsep_cli.tables.columns.messages import listed

Importances = Callable[[], np.ndarray]  # of the input columns, summing to 1; may be slow

_MATTERS = 0.05  # of all importance, or else as much as the average column has
_SURPRISE = 9  # so many gaps have a chance below exp(-9) at the rate of training
_FEWEST_SMALL = 10


def is_plainly_ordinary(row: np.ndarray, columns: Sequence[Column], needed: Sequence[int]) -> bool:
    """The quick test for a single row, which spares a service the arithmetic of `Drift`."""
    cells = row.tolist()
    return all(
        columns[i].low <= cells[i] <= columns[i].high or (columns[i].categories and cells[i] >= 0)
        for i in needed
    )


class Drift:
    """Counts the values that are missing, out of range or far too small, a block at a time."""

    def __init__(self, inputs: Sequence[Column], needed: Sequence[int]) -> None:
        self.needed, self.columns = needed, [inputs[i] for i in needed]
        self.n_rows, self.counts = 0, np.zeros((3, len(needed)))

    def add(self, block: np.ndarray) -> None:
        """`block` has the needed columns."""
        limits = [_limits(column, len(block)) for column in self.columns]
        low, high, small = np.array(limits).reshape(-1, 3).T
        faults = (
            np.isnan(block),
            (block < low) | (block > high),
            (abs(block) < small) & (block != 0),
        )
        self.counts += np.sum(faults, axis=1)
        self.n_rows += len(block)

    def notes(self, importances: Importances) -> list[str]:
        if 4 * self.counts.max(initial=0) < self.n_rows:
            return []
        found = {
            place: text
            for place, column, counts in zip(self.needed, self.columns, self.counts.T, strict=True)
            if (text := self._finding(column, *counts))
        }
        shares = importances() if found else np.empty(0)
        least = min(_MATTERS, 1 / len(self.needed)) if found else 0
        places = sorted((i for i in found if shares[i] >= least), key=lambda i: -shares[i])
        if not places:
            return []
        return [
            f"the new rows differ from those of training: {listed([found[i] for i in places])}. "
            "The predictions may be poor; check the source and the units."
        ]

    def _finding(self, column: Column, missing: float, outside: float, small: float) -> str | None:
        share, present = missing / self.n_rows, self.n_rows - missing
        usual = column.missing_share or (0.5 if column.has_missing else 1e-5)
        surprise = self.n_rows * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))
        if share > (1 + usual) / 2 and surprise > _SURPRISE:
            return f"{column.name!r} is empty in {share:.0%} of rows"
        if outside > present / 2:
            ends = f"{column.label(column.low)} to {column.label(column.high)}"
            share = outside / self.n_rows
            return f"{column.name!r} is outside its training range, {ends}, in {share:.0%} of rows"
        if small > max(0.75 * present, _FEWEST_SMALL):
            size = f"under a tenth of its training median, {column.label(column.median)},"
            return f"{column.name!r} is {size} in {small / self.n_rows:.0%} of rows"
        return None


def _limits(column: Column, n_rows: int) -> tuple[float, float, float]:
    """The range of ordinary values, and the size below which one is small."""
    if column.categories is not None or column.low == column.high:
        return -np.inf, np.inf, 0
    if column.date_part:  # new rows are usually later
        return column.low - 10 * YEAR, column.high + 10 * YEAR, 0
    margin = (column.high - column.low) / (4 * n_rows**2)  # a row or two may lie a little outside
    return column.low - margin, column.high + margin, abs(column.median) / 10
