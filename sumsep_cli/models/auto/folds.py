"""The four folds on which `auto` tunes itself."""

from typing import NamedTuple

import numpy as np

from sumsep_cli.errors import InputError

FOLDS = 4  # so that four recipes fill Newton's 16 lanes
# With times: the shares of the rows that three of the folds train on. Each holds out the next 15%.
_EARLIER = (0.85, 0.7, 0.55)


class Folds(NamedTuple):
    held_out: np.ndarray  # [row] the fold that is scored on it, or -1. Fold 0 always has rows
    training: np.ndarray  # [fold, row]
    averaged: tuple[int, ...]  # the folds whose models make up the result


def stratified_folds(
    codes: np.ndarray, rng: np.random.Generator, groups: np.ndarray | None = None
) -> Folds:
    """Deal out the rows, or whole groups from large to small, one class after another."""
    if groups is None:
        held_out = np.lexsort((rng.random(len(codes)), codes)).argsort() % FOLDS
    else:
        _, first, groups, sizes = np.unique(groups, True, True, True)
        if len(sizes) < 2:
            raise InputError(
                "All rows are in one group, so none can be held out. Give more groups."
            )
        held_out = np.lexsort((rng.random(len(sizes)), -sizes, codes[first])).argsort() % FOLDS
        held_out = held_out[groups]
    return Folds(held_out, held_out != np.arange(FOLDS)[:, None], tuple(range(FOLDS)))


def forward_folds(times: np.ndarray) -> Folds:
    """Three folds are scored on the rows that follow theirs, and the last trains on all rows.

    `times` are whole numbers. The result averages the two that have seen the latest rows.
    """
    ranks = times - times.min()
    if not ranks.any():
        raise InputError("All rows have one time, so none can be held out. Give more times.")
    cuts = np.maximum(np.quantile(ranks, _EARLIER, method="higher"), 1)
    training = np.vstack([ranks < cuts[:, None], np.ones(len(ranks), bool)])
    held_out = np.where(training[-2], -1, training.argmin(axis=0))
    return Folds(held_out, training, (0, FOLDS - 1))
