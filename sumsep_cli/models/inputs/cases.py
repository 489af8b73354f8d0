"""The training rows as the independent cases that folds deal out."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sumsep_cli.models.inputs.copies import EqualRows, joined_groups
from sumsep_cli.models.inputs.training import TrainingRows


class Cases(NamedTuple):
    rows: np.ndarray  # [case] the training row that has its values
    weights: np.ndarray
    shares: np.ndarray  # how many training rows it stands for, or what part of one
    groups: np.ndarray | None
    times: np.ndarray | None

    @classmethod
    def as_rows(cls, weights: np.ndarray, groups: Any, times: Any) -> "Cases":
        return cls(np.arange(len(weights)), weights, np.ones(len(weights)), groups, times)

    @property
    def are_the_rows(self) -> bool:
        return bool((self.shares == 1).all())


def cases_of(training: TrainingRows, groups: np.ndarray | None, times: np.ndarray | None) -> Cases:
    """A row that counts cases becomes several, and copies with one target become one."""
    equal = EqualRows(training.columns, training.matrix, training.task)
    n_rows, weights = len(training.y), training.weights
    if groups is None and (pieces := equal.pieces(training.counts)) is not None:
        rows = np.arange(n_rows).repeat(pieces)
        weights, shares = (weights / pieces)[rows], 1 / pieces[rows]
        return Cases(
            rows, weights / weights.mean(), shares, None, None if times is None else times[rows]
        )
    copies = equal.copies(with_replicates=groups is None and times is None)
    groups = joined_groups(groups, copies)
    if groups is None or times is not None:
        return Cases.as_rows(weights, groups, times)
    alike = pd.DataFrame({"group": groups, "values": equal.patterns, "y": training.y})
    stand_in = alike.groupby([*alike], sort=False).ngroup().to_numpy()
    rows = np.unique(stand_in, return_index=True)[1]
    weights, groups = np.bincount(stand_in, weights), pd.factorize(groups[rows])[0]
    return Cases(rows, weights / weights.mean(), np.bincount(stand_in), groups, None)
