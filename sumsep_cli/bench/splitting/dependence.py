"""Rows that are not independent, because they come in groups or follow each other in time.

Outer splits, selection and `fit`'s estimate all hold such rows out through `Dependence.split`.
"""

import hashlib
import warnings
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, Self

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit
from sklearn.utils.validation import has_fit_parameter

Rows = tuple[np.ndarray, np.ndarray]  # the positions to train on, and those to score


@dataclass(frozen=True, eq=False)
class Dependence:
    """`codes` gives each row its group, or the rank of its time, as a whole number from 0."""

    kind: Literal["group", "time"]
    column: str
    codes: np.ndarray

    @property
    def n_values(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)))

    def digest(self) -> str:
        return hashlib.sha256(self.codes.astype("<i8").tobytes()).hexdigest()

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, codes=self.codes[rows])

    def split(self, y: np.ndarray, folds: int, fold: int, seed: int) -> Rows:
        """One fold. Whole groups or whole times are dealt out, so that none is on both sides.

        It takes at least as many groups as folds, or one more time than folds.
        """
        values = np.flatnonzero(np.bincount(self.codes))
        if self.kind == "group":
            # Unlike StratifiedGroupKFold, this is quick and differs from seed to seed.
            every = stratified_folds(self._rarest_classes(y)[values], folds, seed)
        elif folds > 1:
            every = TimeSeriesSplit(folds).split(values)
        else:
            places, cut = np.arange(len(values)), 2 * len(values) // 3
            every = [(places[:cut], places[cut:])]
        train, test = (
            np.flatnonzero(np.isin(self.codes, values[part]))
            for part in next(islice(every, fold, None))
        )
        return train, test

    def holdout(self, y: np.ndarray, seed: int) -> Rows:
        """About two thirds of the groups and the other third, or the earlier and later times."""
        return self.split(y, min(3, self.n_values) if self.kind == "group" else 1, 0, seed)

    def folds(self, y: np.ndarray, most: int, seed: int) -> list[Rows]:
        """As many folds as the groups or times allow, up to `most`."""
        count = min(most, self.n_values - (self.kind == "time"))
        return [self.split(y, count, fold, seed) for fold in range(count)]

    def _rarest_classes(self, y: np.ndarray) -> np.ndarray:
        """For each group, its rarest class's place among all classes, from the rarest."""
        rarity = np.bincount(y).argsort(kind="stable").argsort()
        rarest = np.full(self.codes.max() + 1, len(rarity))
        np.minimum.at(rarest, self.codes, rarity[y])
        return rarest


def stratified_folds(strata: np.ndarray, folds: int, seed: int) -> list[Rows]:
    """Shuffled folds, which are plain ones if no stratum has a member for each."""
    splitter = StratifiedKFold if np.bincount(strata).max() >= folds else KFold
    with warnings.catch_warnings(action="ignore"):  # of strata with fewer members than folds
        return list(splitter(folds, shuffle=True, random_state=seed).split(strata, strata))


def fit_arguments(estimator: Any, dependence: Dependence | None) -> dict[str, np.ndarray]:
    """`groups` or `times`, for an estimator that tunes itself and whose `fit` names them."""
    if dependence is None or not has_fit_parameter(estimator, name := f"{dependence.kind}s"):
        return {}
    return {name: dependence.codes}
