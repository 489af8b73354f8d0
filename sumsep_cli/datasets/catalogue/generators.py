"""Meyer's five synthetic problems. Each returns points and their classes, 0 or 1."""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from sumsep_cli.tasks.seeds import random_stream

Points = tuple[np.ndarray, np.ndarray]

# Part of every generated set's digest: raise it when any draw changes.
REVISION = 1
CLASSES = (1, 2)
DIMENSION = 20
OFFSET = 2 / np.sqrt(DIMENSION)


def _halves(n_rows: int) -> np.ndarray:
    return (np.arange(n_rows) >= (n_rows + 1) // 2).astype(np.int64)


def circle(n_rows: int, random: RandomState) -> Points:
    X = random.uniform(-1, 1, (n_rows, 2))
    return X, ((X**2).sum(axis=1) > 2 / np.pi).astype(np.int64)


def _spiral(n_rows: int, random: RandomState) -> np.ndarray:
    """One arm, in the complex plane."""
    w = np.linspace(0, 1, n_rows, endpoint=False)
    radius, direction = (2 * w + 1) / 3, np.exp(2j * np.pi * w)
    tangent = (2 / 3 + 2j * np.pi * radius) * direction
    return radius * direction + random.normal(0, 0.05, n_rows) * 1j * tangent / abs(tangent)


def spirals(n_rows: int, random: RandomState) -> Points:
    y = _halves(n_rows)
    points = np.concatenate([_spiral(n_rows - y.sum(), random), -_spiral(y.sum(), random)])
    return np.column_stack([points.real, points.imag]), y


def twonorm(n_rows: int, random: RandomState) -> Points:
    y = _halves(n_rows)
    X = random.standard_normal((n_rows, DIMENSION))
    X += OFFSET * (1 - 2 * y[:, None])
    return X, y


def threenorm(n_rows: int, random: RandomState) -> Points:
    y = _halves(n_rows)
    X = random.standard_normal((n_rows, DIMENSION))
    n_mixed = n_rows - y.sum()
    X[:n_mixed:2] += OFFSET
    X[1:n_mixed:2] -= OFFSET
    X[n_mixed:] += OFFSET * (-1) ** np.arange(DIMENSION)
    return X, y


def ringnorm(n_rows: int, random: RandomState) -> Points:
    y = _halves(n_rows)
    X = random.standard_normal((n_rows, DIMENSION))
    n_wide = n_rows - y.sum()
    X[:n_wide] *= 2
    X[n_wide:] += 1 / np.sqrt(DIMENSION)
    return X, y


GENERATORS: dict[str, Callable[[int, RandomState], Points]] = {
    generator.__name__: generator for generator in (circle, spirals, twonorm, threenorm, ringnorm)
}


def draw(generator: str, n_rows: int, *identity: object) -> Points:
    """A shuffled sample, the same one whenever the arguments are the same."""
    random = random_stream(generator, *identity)
    X, y = GENERATORS[generator](n_rows, random)
    order = random.permutation(n_rows)
    return X[order], y[order]
