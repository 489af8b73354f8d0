"""The weight of each training row, from `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.tables.columns.categories import UNSEEN, category_text, match_categories


def row_weights(
    sample_weight: Any, class_weight: Any, classes: np.ndarray | None, codes: np.ndarray
) -> np.ndarray:
    """The positive weights are scaled to a mean of 1."""
    weights = np.ones(len(codes))
    if sample_weight is None and class_weight is None:
        return weights
    if sample_weight is not None:
        weights = _relative(sample_weight, "sample weight")
        weights = weights if weights.ndim else np.full(len(codes), weights)
        if weights.shape != codes.shape:
            raise InputError(f"sample_weight has shape {weights.shape}; it must be {codes.shape}.")
    if isinstance(class_weight, Mapping) and classes is not None:
        weights *= _relative(class_weights(class_weight, classes.tolist()), "class weight")[codes]
    elif isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(codes, weights)
        weights /= np.where(totals > 0, totals, 1)[codes]
    elif class_weight is not None:
        raise InputError(f"class_weight must be 'balanced', a dict or None, not {class_weight!r}.")
    if not weights.any():
        raise InputError("Every sample weight is zero. Give some rows a positive weight.")
    weights /= weights.max()
    return weights / weights[weights > 0].mean()


def whole_counts(weights: Any, n_rows: int) -> np.ndarray | None:
    """Weights that could count cases, as they are whole numbers and not all alike."""
    counts = np.broadcast_to(np.asarray(weights, float), n_rows)
    are_whole = (counts == np.floor(counts)).all() and counts.max() < 2**53
    return counts if are_whole and np.ptp(counts[counts > 0]) else None


def _relative(given: Any, kind: str) -> np.ndarray:
    """As shares of the largest, so that no sum overflows."""
    try:
        weights = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"Every {kind} must be a number.") from None
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"Every {kind} must be finite and at least zero.")
    return weights / (weights.max(initial=0) or 1)


def class_weights(class_weight: Mapping[Any, Any], classes: list[Any]) -> list[Any]:
    """A key names a class in any spelling, as "1" does 1. A class that none names weighs 1."""
    keys = [category_text(key) for key in class_weight]
    places = match_categories(keys, [category_text(label) for label in classes])
    given = dict(zip(places, class_weight.values(), strict=True))
    # A spare key is harmless once every class has one: a fold may lack a rare class.
    if UNSEEN in given and len(given) <= len(classes):
        raise unknown_name("class in class_weight", keys[places.index(UNSEEN)], classes)
    return [given.get(place, 1.0) for place in range(len(classes))]
