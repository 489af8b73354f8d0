"""Every way to deal rows: for a run, for selection within it, and for `auto`'s own folds.

Whole groups stay on one side of a split, and scored rows are later than those trained on.
"""

import warnings
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit

from sumsep_cli.tasks.task import Task

Rows = tuple[np.ndarray, np.ndarray]  # the positions to train on, and those to score

FOLDS = 4  # of `auto`, so that four recipes fill Newton's 16 lanes, and so of `--inner cv` too
FEWEST_PER_CLASS = 2  # in a training subset: one to fit, and one to select on
# With times: the shares of the rows that three of auto's folds train on. Each holds out 15% more.
_EARLIER = (0.85, 0.7, 0.55)


def cv_split(task: Task, folds: int, fold: int, stream: np.random.RandomState) -> Rows:
    """One fold of cross-validation, of rows that are shuffled already."""
    if task.is_dependent:
        return _dependent_split(task, folds, fold, int(stream.randint(2**31)))
    return _sides(_ranks(task.strata) % folds == fold)


def random_split(task: Task, n_train: int, stream: np.random.RandomState) -> Rows:
    """The same for one stratified split. Of groups, two thirds are trained on."""
    if task.is_dependent:
        return _dependent_holdout(task, int(stream.randint(2**31)))
    strata = task.strata
    return _sides(_ranks(_place_in_stratum(strata) / np.bincount(strata)[strata]) >= n_train)


def nested_subset(strata: np.ndarray, size: int, stream: np.random.RandomState) -> np.ndarray:
    """Stratified rows that hold those of any smaller size, and a few of every stratum."""
    order = stream.permutation(len(strata))
    place = _place_in_stratum(strata[order])
    share = (place + 0.5) / np.bincount(strata)[strata[order]]
    ranks = _ranks(np.where(place < FEWEST_PER_CLASS, place - FEWEST_PER_CLASS, share))
    return np.sort(order[ranks < size])


def selection_splits(task: Task, seed: int, folded: bool, max_rows: int | None) -> list[Rows]:
    """One 2:1 holdout or, if `folded`, four folds. They use at most about `max_rows` rows."""
    holdout = holdout_split(task.strata, seed, max_rows)
    if not folded and not task.is_dependent:
        return [holdout] if len(holdout[1]) else []
    rows = np.union1d(*holdout)
    among = task.take(rows)
    if not among.is_dependent:
        splits = stratified_folds(among.strata, FOLDS, seed)
    elif (count := count_units(among)) < 2:
        splits = []
    elif folded:
        count = min(FOLDS, count - (among.times is not None))
        splits = [_dependent_split(among, count, fold, seed) for fold in range(count)]
    else:
        splits = [_dependent_holdout(among, seed)]
    return [(rows[fit], rows[held]) for fit, held in splits if len(fit) and np.ptp(among.y[fit])]


def holdout_split(strata: np.ndarray, seed: int, max_rows: int | None = None) -> Rows:
    """Two thirds and one third of each stratum. A stratum with one row goes to the larger part."""
    order = np.random.default_rng(seed).permutation(len(strata))
    share = min(1, (max_rows or len(strata)) / len(strata))
    fit_rows, holdout_rows = [], []
    for stratum in np.unique(strata):
        rows = order[strata[order] == stratum]
        rows = rows[: max(3, round(share * len(rows)))]
        held = round(len(rows) / 3)
        holdout_rows.append(rows[:held])
        fit_rows.append(rows[held:])
    return np.sort(np.concatenate(fit_rows)), np.sort(np.concatenate(holdout_rows))


def stratified_folds(strata: np.ndarray, folds: int, seed: int) -> list[Rows]:
    """Shuffled folds, which are plain ones if no stratum has a member for each."""
    splitter = StratifiedKFold if np.bincount(strata).max() >= folds else KFold
    with warnings.catch_warnings(action="ignore"):  # of strata with fewer members than folds
        return list(splitter(folds, shuffle=True, random_state=seed).split(strata, strata))


def units(task: Task) -> np.ndarray:
    """[row]: what is dealt out whole. That is its time, else its group, else the row itself."""
    given = (one for one in (task.times, task.groups) if one is not None)
    return next(given, np.arange(len(task)))


def count_units(task: Task) -> int:
    return int(np.count_nonzero(np.bincount(units(task))))


def _dependent_split(task: Task, folds: int, fold: int, seed: int) -> Rows:
    """It takes at least as many groups as folds, or one more time than folds."""
    codes = units(task)
    values = np.flatnonzero(np.bincount(codes))
    if task.times is None:
        # Unlike StratifiedGroupKFold, this is quick and differs from seed to seed.
        every = stratified_folds(group_rarity(task.strata, codes)[values], folds, seed)
    elif folds > 1:
        every = TimeSeriesSplit(folds).split(values)
    else:
        places, cut = np.arange(len(values)), _holdout_cut(task, values)
        every = [(places[:cut], places[cut:])]
    train, test = (
        np.flatnonzero(np.isin(codes, values[part])) for part in next(islice(every, fold, None))
    )
    if task.times is None or task.groups is None:
        return train, test
    return _sharing_no_group(task, train, test, max(folds, 3), fold, seed)


def _dependent_holdout(task: Task, seed: int) -> Rows:
    """About two thirds of the groups and the other third, or the earlier and later times."""
    return _dependent_split(task, min(3, count_units(task)) if task.times is None else 1, 0, seed)


def _holdout_cut(task: Task, times: np.ndarray) -> int:
    """How many times to train on: two thirds, unless a class is then on one side only.

    Scored rows without the rare class would select a model that never predicts it.
    """
    places, classes = np.searchsorted(times, units(task)), np.unique(task.y) if task.classes else ()
    by_class = sorted((np.unique(places[task.y == code]) for code in classes), key=len)
    cuts = [2 * len(times) // 3, *(own[2 * len(own) // 3] for own in by_class if own[1:].size)]
    return int(max(cuts, key=lambda cut: sum(own[0] < cut <= own[-1] for own in by_class)))


def _sharing_no_group(
    task: Task, early: np.ndarray, late: np.ndarray, folds: int, fold: int, seed: int
) -> Rows:
    """A group with rows on both sides keeps its later ones in one fold, and else its earlier."""
    groups = task.groups
    assert groups is not None
    in_both = np.intersect1d(groups[early], groups[late])
    draws = np.random.default_rng(seed).random(groups.max() + 1)[in_both]
    dealt = in_both[np.lexsort((draws, group_rarity(task.strata, groups)[in_both]))]
    scored = dealt[fold % min(folds, len(dealt) or 1) :: folds]
    train = early[~np.isin(groups[early], scored)]
    return train, late[~np.isin(groups[late], groups[train])]


class Folds(NamedTuple):
    """Those on which `auto` tunes itself, and whose models it averages."""

    held_out: np.ndarray  # [row] the fold that is scored on it, or -1. Fold 0 always has rows
    training: np.ndarray  # [fold, row]
    averaged: tuple[int, ...]  # the folds whose models make up the result


def dealt_folds(
    strata: np.ndarray,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
    count: int = FOLDS,
) -> Folds:
    """Deal out the rows, or whole groups from large to small, beginning with the rarest stratum."""
    if groups is None:
        return others_train(
            np.lexsort((rng.random(len(strata)), rarity(strata))).argsort() % count, count
        )
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.lexsort((rng.random(len(sizes)), -sizes, group_rarity(strata, groups)))
    return others_train((order.argsort() % count)[groups], count)


def forward_folds(
    times: np.ndarray, rng: np.random.Generator, groups: np.ndarray | None = None
) -> Folds:
    """Three folds are scored on later rows than they train on, and the last trains on all rows.

    With `groups`, each is scored on the later rows of a third of the groups, and trains on none of
    those. The result averages the two folds that have seen the latest rows.
    """
    cuts = np.maximum(np.quantile(times, _EARLIER, method="higher"), times.min() + 1)
    training = np.vstack([times < cuts[:, None], np.ones(len(times), bool)])
    held_out = np.where(training[-2], -1, training.argmin(axis=0))
    if groups is not None:
        latest = np.zeros(groups.max() + 1, int)
        np.maximum.at(latest, groups, times)
        third = (np.lexsort((rng.random(len(latest)), -latest)).argsort() % len(cuts))[groups]
        held_out = np.where(times >= cuts[third], third, -1)
        for fold in range(len(cuts)):
            training[fold] &= ~np.isin(groups, groups[held_out == fold])
    return Folds(held_out, training, (0, FOLDS - 1))


def others_train(held_out: np.ndarray, count: int = FOLDS) -> Folds:
    return Folds(held_out, held_out != np.arange(count)[:, None], tuple(range(count)))


def rarity(strata: np.ndarray) -> np.ndarray:
    """[row]: 0 in the rarest stratum, 1 in the next, and so on."""
    _, which, counts = np.unique(strata, return_inverse=True, return_counts=True)
    return counts.argsort(kind="stable").argsort()[which]


def group_rarity(strata: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[group]: the least `rarity` of its rows. Groups count from 0."""
    of_rows = rarity(strata)
    least = np.full(groups.max() + 1, of_rows.max())
    np.minimum.at(least, groups, of_rows)
    return least


def _sides(is_test: np.ndarray) -> Rows:
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _place_in_stratum(strata: np.ndarray) -> np.ndarray:
    return pd.Series(strata).groupby(strata).cumcount().to_numpy()


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place in sorted order; equal values keep their order."""
    return np.argsort(np.argsort(values, kind="stable"))
