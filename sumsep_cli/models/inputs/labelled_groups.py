"""Columns that name who a row is about, where the target is a fact about that one."""

import numpy as np
import pandas as pd

from sumsep_cli.tasks.task import Task

_FEWEST_GROUPS = 15
_LARGEST_GROUP = 50  # on average; larger ones are kinds, such as products, and not individuals


def names_labelled_groups(
    values: np.ndarray, task: Task, groups: np.ndarray | None, is_ordered: bool
) -> bool:
    """Whether the target never varies within many small groups of rows with one value.

    A model could then learn it by heart. Rows of one of the `groups` share a fold, and so count
    once. In a column that `is_ordered`, a target that follows that order is no such thing.
    """
    rows = np.flatnonzero(~np.isnan(values))
    codes, distinct = pd.factorize(values[rows])
    if not _FEWEST_GROUPS <= len(distinct) < 0.9 * len(rows):
        return False
    if groups is not None:
        first = np.unique(groups[rows] * len(distinct) + codes, return_index=True)[1]
        rows, codes = rows[first], codes[first]
    outcomes = pd.factorize(task.y[rows])[0]
    sizes, one_outcome = np.bincount(codes), np.empty(len(distinct), int)
    one_outcome[codes] = outcomes
    shared = sizes[sizes > 1]
    if (
        len(shared) < _FEWEST_GROUPS
        or shared.mean() > _LARGEST_GROUP
        or shared.sum() < len(rows) / 4
    ):
        return False
    shares = np.sort(np.bincount(outcomes) / len(rows))[-_LARGEST_GROUP:]
    mixed_by_chance = len(shared) - (shares[:, None] ** shared).sum()
    mixed = np.count_nonzero(np.bincount(codes, outcomes != one_outcome[codes]))
    if mixed_by_chance < 8 or mixed > mixed_by_chance / 10:
        return False
    if not is_ordered:
        return True
    targets = np.empty(len(distinct))
    targets[codes] = task.y[rows]
    in_order = targets[np.argsort(distinct)]
    shuffled = np.random.default_rng(0).permutation(in_order)
    steps, by_chance = (
        np.diff(one) != 0 if task.classes else abs(np.diff(one)) for one in (in_order, shuffled)
    )
    return bool(steps.mean() > 0.6 * by_chance.mean())
