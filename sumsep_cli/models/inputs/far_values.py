"""The few targets that lie far beyond all others, such as one very large loss.

One row cannot show on which columns such a value depends, and a fit to it would lose every other
effect. So the effects are learned with it at the edge of the others, and the model's level is then
set from all of the total.
"""

import numpy as np

_FEWEST_ROWS = 20
_ROWS_FOR_ONE_MORE = 500  # so many rows may hold one far value more
# How far beyond the others a value must lie, in spans of the others.
_LIGHT_TAIL_SPANS, _HEAVY_TAIL_SPANS = 3, 30


def far_values(y: np.ndarray, weights: np.ndarray | None, heavy_tails: bool) -> np.ndarray:
    """[row]. A high rate is no surprise after a short exposure, so a light row must be farther."""
    far = _beyond_the_rest(y, heavy_tails)
    if weights is not None and far.any():
        far &= _beyond_the_rest((y - np.average(y, weights=weights)) * weights, heavy_tails)
    return far


def tamed(y: np.ndarray, weights: np.ndarray, heavy_tails: bool) -> np.ndarray:
    far = far_values(y, weights, heavy_tails)
    return np.where(far, y.clip(y[~far].min(), y[~far].max()), y) if far.any() else y


def _beyond_the_rest(y: np.ndarray, heavy_tails: bool) -> np.ndarray:
    ordered, extremes = np.sort(y), 1 + len(y) // _ROWS_FOR_ONE_MORE
    if len(y) < _FEWEST_ROWS or not (span := ordered[-1 - extremes] - ordered[extremes]):
        return np.zeros(len(y), bool)
    quartiles = ordered[3 * len(y) // 4] - ordered[len(y) // 4]
    least = _HEAVY_TAIL_SPANS if heavy_tails else _LIGHT_TAIL_SPANS
    spans = np.clip(span / (2 * quartiles) if quartiles else np.inf, least, _HEAVY_TAIL_SPANS)
    return (y < ordered[extremes] - spans * span) | (y > ordered[-1 - extremes] + spans * span)


def far_note(place: str, values: np.ndarray) -> str:
    """`place` is that of the first."""
    more = f", and so do {len(values) - 1:,} more" if values[1:].size else ""
    return (
        f"{place}: the target {values[0]:,.12g} lies far from all others{more}. It is kept, and "
        "counts in full towards a mean. Correct it if it is a mistake."
    )
