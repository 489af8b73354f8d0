"""The input of the baselines: centred columns of comparable spread, with no missing values."""

import numpy as np


def standardise(train: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop constant columns, impute the mean, and scale to an average variance of 1.

    Two-valued columns are not scaled one by one, or a rare category would dominate distances.
    """
    known = ~np.isnan(train)
    mean = np.nansum(train, axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = np.nan_to_num(train - mean)
    low, high = np.fmin.reduce(train), np.fmax.reduce(train)
    varies = high - low > 1e-12
    if not varies.any():
        return np.zeros((len(train), 1)), np.zeros((len(other), 1))
    two_valued = ((train == low) | (train == high) | ~known).all(axis=0)
    spread = centred.std(axis=0)[varies]
    scale = np.where(two_valued[varies], (high - low)[varies], spread)
    scale *= np.sqrt(np.mean((spread / scale) ** 2))
    return centred[:, varies] / scale, np.nan_to_num(other - mean)[:, varies] / scale
