"""What the self-tuning model tries: its size, its kinds of smoothness, and their penalties."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sumsep_cli.models.separable.regularisers import roughness
from sumsep_cli.models.separable.sample import Sample

FOLDS = 4  # so that a batch of four recipes fills the 16 lanes
# λ times the rows, over alpha: the price of a slope, from dear to cheap. Each fit starts the next.
RIDGES = (6.0, 1.0, 0.16, 0.03, 0.005, 0.001, 0.0002)
_RELEVANCE_FLOOR = 0.1


class Recipe(NamedTuple):
    """A setting of the product regulariser."""

    alpha: float  # times the features; small is nearly additive, large lets features interact
    rho: float  # small keeps factors straight
    cross: float  # 1 lets terms cancel for free
    warp: float  # 0 measures slopes in the feature's own units, 1 in its normal scores
    relevance: float  # how strongly smoothing moves to the features that did little so far


_FOR_ALL = (
    Recipe(alpha=5, rho=20, cross=1, warp=0, relevance=0.5),  # smooth, mild interactions
    Recipe(alpha=0.2, rho=3, cross=0, warp=0.7, relevance=0.3),  # additive, for skewed features
    Recipe(alpha=70, rho=30, cross=0, warp=0, relevance=0.7),  # bumps and conjunctions
    Recipe(alpha=25, rho=0.5, cross=1, warp=0, relevance=0),  # products of straight lines
)
_FOR_MANY_ROWS = (
    Recipe(alpha=5, rho=20, cross=1, warp=0.7, relevance=0.5),
    Recipe(alpha=2, rho=1e4, cross=0, warp=1, relevance=1),  # steps and spikes
    Recipe(alpha=50, rho=300, cross=0, warp=1, relevance=0.7),
    Recipe(alpha=15, rho=3, cross=0.5, warp=0.5, relevance=0.8),
)


class Plan(NamedTuple):
    rank: int
    level: int
    batches: tuple[Sequence[Recipe], ...]
    tol: float


def plan_for(n_rows: int, n_features: int) -> Plan:
    """More rows pay for more terms, finer knots and more recipes."""
    level = int(np.clip(round(np.log2(n_rows / 128)), 4 if n_features <= 2 else 3, 7))
    if n_rows < 1000:
        return Plan(6, level, (_FOR_ALL,), tol=1e-2)
    return Plan(8, level, (_FOR_ALL, _FOR_MANY_ROWS), tol=3e-3)


def rough_forms(sample: Sample, recipes: Sequence[Recipe]) -> np.ndarray:
    """[state, band, recipe]: the part of q that penalises slopes and bends."""
    own, scores = sample.spaces.unit_positions(), _normal_scores(sample)
    parts = {w: roughness(sample, (1 - w) * own + w * scores) for w in {r.warp for r in recipes}}
    d = len(sample.spaces)
    forms = [(parts[r.warp][0] + parts[r.warp][1] / r.rho) * (d / r.alpha) for r in recipes]
    return np.stack(forms, axis=-1)


def relevance(sample: Sample, coefficients: np.ndarray, power: np.ndarray) -> np.ndarray:
    """[feature, lane], with mean 1: grows with the variation that the feature's factors carry.

    A lane is judged by its own fit, so no held-out label enters it.
    """
    by_state = coefficients.swapaxes(0, 1)
    weighted = by_state * sample.mass[:, None, None, None]
    squares = sample.spaces.sums(weighted * by_state) + 1e-300
    varying = np.maximum(1 - sample.spaces.sums(weighted) ** 2 / squares, 0)
    log_sizes = np.log(squares).sum(axis=0)
    energy = (varying * np.exp(log_sizes - log_sizes.max(axis=(0, 1)))).sum(axis=(1, 2)) + 1e-30
    shares = (energy / energy.mean(axis=0) + _RELEVANCE_FLOOR) ** power
    return shares / shares.mean(axis=0)


def _normal_scores(sample: Sample) -> np.ndarray:
    """Each knot's normal score, scaled to [0,1]. A much-repeated value counts only a little."""
    spaces = sample.spaces
    mass = np.where(np.isnan(spaces.knot), 0, sample.mass) + 1e-9
    most = 2 * spaces.sums(np.minimum(mass, 0.25)) / spaces.sizes
    mass = np.minimum(mass, most[spaces.feature])
    mass /= spaces.sums(mass)[spaces.feature]
    below = mass.cumsum() - spaces.feature - mass / 2
    return spaces.to_unit(ndtri(below.clip(1e-4, 1 - 1e-4)))
