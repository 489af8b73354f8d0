"""Random starting points, as `coefficients[output, state, term, model]`."""

import numpy as np

from sumsep_cli.models.separable.regularisers import spreads
from sumsep_cli.models.separable.sample import Sample

_NODAL_NOISE = 0.1
_TILT = 0.2
_TERM_SIZE = 0.4


def nodal_start(sample: Sample, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """1 plus noise at every state; `shape` is (outputs, rank). Many factors get less noise each."""
    noise = min(_NODAL_NOISE, 0.7 / np.sqrt(len(sample.spaces)))
    return 1 + noise * rng.standard_normal((shape[0], sample.spaces.n_states, shape[1], 1))


def tilts(
    sample: Sample, shape: tuple[int, int, int], noise: float, rng: np.random.Generator
) -> np.ndarray:
    """Factors 1 + z (x - mean) / σ whose product varies by about `noise`.

    `shape` is (outputs, rank, models). Each category has a z of its own.
    """
    spaces, positions = sample.spaces, sample.spaces.unit_positions()
    mean, spread = spreads(sample, positions)
    standard = ((positions - mean[spaces.feature]) / spread[spaces.feature]).clip(-4, 4)
    draws = rng.standard_normal((shape[0], spaces.n_states, *shape[1:]))
    is_knot = ~np.isnan(positions)
    source = np.where(is_knot, spaces.first[spaces.feature], np.arange(spaces.n_states))
    slopes = np.where(is_knot, standard, 0.5)[:, None, None] * (noise / np.sqrt(len(spaces)))
    return 1 + slopes * draws[:, source]


def tilted_start(
    sample: Sample, shape: tuple[int, int, int], rng: np.random.Generator
) -> np.ndarray:
    """Nearly constant terms of alternating sign: their differences are additive."""
    start = tilts(sample, shape, _TILT, rng)
    start[:, : sample.spaces.first[1]] *= _TERM_SIZE * (-1.0) ** np.arange(shape[1])[:, None]
    return start
