"""The one-dimensional space of each feature: its knots or categories, called states."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from sumsep_cli.models.kernels.lanes import LANES
from sumsep_cli.models.kernels.locate import Locator
from sumsep_cli.tables.columns.column import Column


class Spaces:
    """The states of every column that varies, numbered in one sequence.

    A number column has a state per knot, and a category column one per category. Either has one
    more for missing values if training showed any. A category column ends in a state that no row
    has: the centre towards which the penalty pulls the others.
    """

    def __init__(self, columns: Sequence[Column], knots: Sequence[Any]) -> None:
        """`knots` has an entry per column, which is empty unless it is a number that varies."""
        self.knots = knots
        used = [i for i, column in enumerate(columns) if column.varies]
        self.columns = [columns[i] for i in used]
        self.categorical = np.array([c.categories is not None for c in self.columns], bool)
        self.has_missing = np.array([c.has_missing for c in self.columns], bool)
        self.n_values = np.array([len(columns[i].categories or knots[i]) for i in used], int)
        self.sizes = self.n_values + self.has_missing + self.categorical
        self.first = np.zeros(len(used) + 1, int)
        self.sizes.cumsum(out=self.first[1:])
        self.n_states = int(self.first[-1])
        self.feature = np.arange(len(used)).repeat(self.sizes)  # of each state

        self.knot = np.full(self.n_states + 1, np.nan)
        groups = max([1, *(-(-(len(knots[i]) - 2) // LANES) for i in used)])
        inner = np.full((len(used), groups * LANES), np.inf)
        for row, first, i in zip(inner, self.first.tolist(), used, strict=False):
            if count := len(knots[i]):
                self.knot[first : first + count] = knots[i]
                row[: max(count - 2, 0)] = knots[i][1:-1]
        widths = self.knot[1:] - self.knot[:-1]
        widths[self.first[1:] - 1] = 0
        self.knot = self.knot[:-1]
        self.interpolates = widths > 0
        neutral = self.n_states + np.arange(len(used))
        self.locator = Locator(
            column=np.array(used, int),
            first=self.first,
            categorical=self.categorical,
            missing=np.where(self.has_missing, self.first[:-1] + self.n_values, neutral),
            inner_knots=inner.reshape(len(used), groups, LANES),
            knot=self.knot,
            inverse_width=1 / np.where(self.interpolates, widths, np.inf),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def __reduce__(self) -> tuple[Any, ...]:
        # Rebuilt on loading: a memory-mapped copy would be a new array type to compile for.
        return Spaces, (self._columns_by_place(), self.knots)

    def _columns_by_place(self) -> list[Column]:
        columns = [Column("")] * len(self.knots)
        for i, column in zip(self.locator.column, self.columns, strict=True):
            columns[i] = column
        return columns

    def with_knots(self, place: int, knots: np.ndarray) -> "Spaces":
        return Spaces(
            self._columns_by_place(), [*self.knots[:place], knots, *self.knots[place + 1 :]]
        )

    @property
    def input_places(self) -> np.ndarray:
        """[feature]: the place of its input column."""
        return np.array([*map(Column.input_place, self.columns, self.locator.column)], int)

    def sums(self, by_state: np.ndarray) -> np.ndarray:
        """Add up the first axis within each feature."""
        return np.add.reduceat(by_state, self.first[:-1])

    def mean_and_spread(
        self, places: np.ndarray, mass: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """[feature]: the mean and standard deviation of `places[state]` under `mass[state]`."""
        present = np.maximum(self.sums(mass), 1e-300)
        mean = self.sums(mass * places) / present
        return mean, np.sqrt(self.sums(mass * (places - mean[self.feature]) ** 2) / present)

    def unit_positions(self) -> np.ndarray:
        """Each knot's place in [0,1]; NaN for other states."""
        return self.to_unit(self.knot)

    def normal_scores(self, mass: np.ndarray) -> np.ndarray:
        """Each knot's normal score, scaled to [0,1]. A much-repeated value counts only a little."""
        mass = np.where(np.isnan(self.knot), 0, mass) + 1e-9
        most = 2 * self.sums(np.minimum(mass, 0.25)) / self.sizes
        mass = np.minimum(mass, most[self.feature])
        mass /= self.sums(mass)[self.feature]
        below = mass.cumsum() - self.feature - mass / 2
        return self.to_unit(ndtri(below.clip(1e-4, 1 - 1e-4)))

    def only(self, features: np.ndarray) -> "Spaces":
        """Those of some features, which keep their places in the input."""
        columns, knots = [Column("")] * len(self.knots), [()] * len(self.knots)
        for k, i in zip(features.tolist(), self.locator.column[features].tolist(), strict=True):
            columns[i], knots[i] = self.columns[k], self.knots[i]
        return Spaces(columns, knots)

    def states_of(self, features: np.ndarray) -> np.ndarray:
        """The states of some features, which are given in rising order."""
        return np.flatnonzero(np.isin(self.feature, features))

    def factors_from(self, other: "Spaces", factors: np.ndarray) -> np.ndarray:
        """The same `factors[state, term]` on these states, which include those of the `other`."""
        features = np.searchsorted(self.locator.column, other.locator.column)
        states, found = self.states_of(features), np.ones((self.n_states, factors.shape[1]))
        if len(states) > other.n_states:
            places = np.concatenate(
                [*map(self._places_in, [other] * len(other), range(len(other)))]
            )
            low, high = np.floor(places).astype(int), np.ceil(places).astype(int)
            factors = factors[low] + (places - low)[:, None] * (factors[high] - factors[low])
        found[states] = factors
        return found

    def _places_in(self, other: "Spaces", feature: int) -> np.ndarray:
        """Where our states of that feature lie among the other's."""
        column, own = other.locator.column[feature], np.arange(*other.first[feature : feature + 2])
        if not (count := len(other.knots[column])):
            return own
        return np.append(
            np.interp(self.knots[column], other.knots[column], own[:count]), own[count:]
        )

    def to_unit(self, places: np.ndarray) -> np.ndarray:
        """Scale `places[state]` so that each feature's knots run from 0 to 1."""
        low = places[self.first[:-1]]
        span = places[self.first[:-1] + self.n_values - 1] - low
        return (places - low[self.feature]) / np.where(span > 0, span, 1)[self.feature]
