"""One feature's curve, in the user's own names and units."""

from typing import NamedTuple

import numpy as np

from sumsep_cli.tables.columns.column import Column


class Effect(NamedTuple):
    """How the decision value changes with one feature. A date has one for each of its parts."""

    column: Column
    place: int  # of that among the model's columns
    player: int  # the place of its input column
    positions: np.ndarray  # knots, or the categories' names
    values: np.ndarray  # [position, output], centred on the training rows
    missing: np.ndarray | None  # [output]; None if a missing value has no effect of its own
    shares: np.ndarray  # [position] of the training rows; the rest are missing
    importance: float  # of its whole input column, on the scale of the decision value
    margins: np.ndarray | None = None  # [state, output] half the band's width, if there is a band

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def categorical(self) -> bool:
        return self.column.categories is not None

    @property
    def state_values(self) -> np.ndarray:
        """[state, output]. The states are the positions, and then any missing value."""
        return self.values if self.missing is None else np.vstack([self.values, self.missing])

    @property
    def state_shares(self) -> np.ndarray:
        if self.missing is None:
            return self.shares
        return np.append(self.shares, max(1 - self.shares.sum(), 0) * self.column.has_missing)
