"""Choosing folds on which `auto` can tell good models from bad."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from sumsep_cli.errors import FoldWarning, InputError
from sumsep_cli.models.objectives import Objective
from sumsep_cli.tasks.splits import FOLDS, Folds, dealt_folds, forward_folds, others_train, rarity

_MOST_SPLITS = 100


def make_folds(
    objective: Objective,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
    times: np.ndarray | None = None,
    is_asked: bool = True,
    count: int = FOLDS,
) -> Folds:
    """The strictest folds that can tell good models from bad. `groups` and `times` count from 0.

    `is_asked` is False if the groups are not the user's, but copies of rows. Folds in time
    do not follow `count`.
    """
    outcomes = objective.outcomes
    if times is None and (groups is None or not is_asked):
        return dealt_folds(objective.strata, rng, groups, count)
    for folds, compromise in _from_strict_to_loose(objective, rng, groups, times, count):
        # A model cannot be blamed for a class that it has never seen.
        seen = np.array([np.isin(outcomes, outcomes[rows]) for rows in folds.training])
        held_out = np.where(seen[folds.held_out, np.arange(len(outcomes))], folds.held_out, -1)
        if _tell_outcomes_apart(outcomes, held_out, folds.training):
            if compromise:
                warnings.warn(compromise, FoldWarning, stacklevel=5)
            return folds._replace(held_out=held_out)
    return folds


def _from_strict_to_loose(
    objective: Objective,
    rng: np.random.Generator,
    groups: np.ndarray | None,
    times: np.ndarray | None,
    count: int,
) -> Iterator[tuple[Folds, str]]:
    """Ways to fold, each with a warning if it is not what the user asked for."""
    for name, values in ("group", groups), ("time", times):
        if values is not None and values.min() == values.max():
            raise InputError(
                f"All rows have one {name}, so none can be held out. Give more {name}s."
            )
    warning = ""
    if times is not None:
        yield forward_folds(times, rng, groups), ""
        warning = (
            "Some period has too few rows or outcomes to tune the model on later rows alone, so it "
            "was tuned on earlier ones too. Its own held-out scores may flatter it."
        )
        if groups is None:
            rarest = times[rarity(objective.outcomes) == 0]
            cuts = np.quantile(rarest, np.arange(1, FOLDS) / FOLDS, method="higher")
            yield others_train(np.searchsorted(cuts, times, side="right")), warning
    if groups is not None:
        yield dealt_folds(objective.strata, rng, groups, count), warning
    yield (
        dealt_folds(objective.strata, rng, count=count),
        "The rarer outcome lies in too few groups or times to hold them out whole, so the model "
        "was tuned on rows held out at random. Its own held-out scores may flatter it.",
    )


def _tell_outcomes_apart(outcomes: np.ndarray, held_out: np.ndarray, training: np.ndarray) -> bool:
    """Whether two outcomes are trained on and scored: with times in each fold, else in fold 0."""
    needed = min(len(np.unique(outcomes)), 2)
    is_forward = (held_out < 0).any() and training[-1].all()
    scored = [held_out == fold for fold in range(FOLDS - 1) if fold in held_out and is_forward]
    return all(
        len(np.unique(outcomes[rows])) >= needed for rows in (*training, held_out == 0, *scored)
    )


def given_folds(splits: Iterable[tuple[Any, Any]], kept: np.ndarray) -> Folds:
    """From the user's pairs of indices into all rows, of which only those `kept` are fitted.

    A row is scored in the first split that holds it out. Unless the splits divide the rows among
    them, the model is the mean of the largest split's and of one on all rows.
    """
    masks = np.array([_masks(*split, kept) for split in islice(splits, _MOST_SPLITS + 1)], bool)
    if not 0 < len(masks) <= _MOST_SPLITS:
        raise InputError(f"cv must give from 1 to {_MOST_SPLITS} splits.")
    if not masks.any(axis=2).all() or (masks[:, 0] & masks[:, 1]).any():
        raise InputError("Each split of cv needs rows to train on, and other rows to score.")
    training, scored = masks[np.argsort(-masks[:, 0].sum(axis=1), kind="stable")].swapaxes(0, 1)
    held_out = np.where(scored.any(axis=0), scored.argmax(axis=0), -1)
    if (held_out >= 0).all():
        return Folds(held_out, training, tuple(range(len(training))))
    return Folds(held_out, np.vstack([training, np.ones(len(held_out), bool)]), (0, len(training)))


def _masks(train: Any, test: Any, kept: np.ndarray) -> np.ndarray:
    masks = np.zeros((2, len(kept)), bool)
    try:
        masks[0, np.asarray(train)] = masks[1, np.asarray(test)] = True
    except IndexError:
        raise InputError(f"The splits of cv must be indices of the {len(kept):,} rows.") from None
    return masks[:, kept]
