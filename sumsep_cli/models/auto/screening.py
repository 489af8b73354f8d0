"""Choosing the columns of a wide table, separately for each fold and from its training rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sumsep_cli.models.auto.folds import FOLDS
from sumsep_cli.models.inputs.columns import kernel_block
from sumsep_cli.models.separable.sample import Sample, sort_rows
from sumsep_cli.models.separable.shared.rows import LocatedRows, locate_rows
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.spaces import Spaces

_PAIR_ROWS, _PAIR_WORK, _PAIRED_FEATURES, _BLOCK = 4000, 2e10, 6, 512


@dataclass(frozen=True, eq=False)
class Selection:
    """The features that some fold may use, as a table of their own."""

    features: np.ndarray  # their places among all features
    allowed: np.ndarray  # [fold, feature]
    spaces: Spaces
    matrix: Any
    weights: np.ndarray

    @classmethod
    def everything(cls, spaces: Spaces, matrix: Any, weights: np.ndarray) -> "Selection":
        d = len(spaces)
        return cls(np.arange(d), np.ones((FOLDS, d), bool), spaces, matrix, weights)

    def best(self, scores: np.ndarray, count: int) -> "Selection":
        """The `count` features with the highest `scores[fold, feature]` in each fold."""
        if count >= len(self.features):
            return self
        allowed = (-scores).argsort(axis=1, kind="stable").argsort(axis=1) < count
        kept = np.flatnonzero(allowed.any(axis=0))
        places = self.spaces.locator.column[kept]
        spaces = Spaces(
            [self.spaces.columns[k] for k in kept], [self.spaces.knots[i] for i in places]
        )
        matrix = self.matrix[:, places]
        return Selection(self.features[kept], allowed[:, kept], spaces, matrix, self.weights)

    @cached_property
    def located(self) -> LocatedRows:
        """The rows for Adam."""
        return locate_rows(self.spaces, self.matrix, self.weights)

    @cached_property
    def sample(self) -> Sample:
        """The rows for Newton's method."""
        return sort_rows(self.spaces, kernel_block(self.matrix, slice(None)), self.weights)

    @property
    def mass(self) -> np.ndarray:
        """Each state's share of the weight, from whichever form of the rows is at hand."""
        return (self.located if "located" in vars(self) else self.sample).mass


def feature_scores(rows: LocatedRows, terms: Terms) -> np.ndarray:
    """How much each feature's factors vary, weighted by their terms' sizes."""
    sizes = (terms.mixing**2).sum(axis=1)
    return rows.spaces.sums(rows.mass * ((terms.factors - 1) ** 2 @ sizes))


def paired_features(
    table: Selection, codes: np.ndarray, training: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A few features that tell the class only in a pair, which a fit to all features can miss.

    Each column is split at its median, and every product of two is tested against the class.
    Mostly-zero columns are left out, since a pair of those also shows in each alone.
    """
    spaces = table.spaces
    features = np.setdiff1d(np.arange(len(spaces)), spaces.feature[table.located.skipped])
    count = min(training.sum(), _PAIR_ROWS, int(_PAIR_WORK / max(len(features), 1) ** 2))
    if len(features) < 2 or count < 50:
        return features[:0]
    rows = np.sort(rng.choice(np.flatnonzero(training), count, replace=False))
    values = kernel_block(table.matrix[rows][:, spaces.locator.column[features]], slice(None))
    ordered = np.sort(values, axis=0)  # gaps go last
    medians = ordered[(~np.isnan(values)).sum(axis=0) // 2, np.arange(len(features))]
    halves = _standardised(np.where(medians > ordered[0], values >= medians, values > medians))
    # A random number for each class turns several classes into one target.
    target = _standardised(rng.standard_normal(codes.max() + 1)[codes[rows], None])
    strength = np.empty(len(features))
    for start in range(0, len(features), _BLOCK):
        products = abs((halves[:, start : start + _BLOCK] * target).T @ halves)
        np.fill_diagonal(products[:, start:], 0)
        strength[start : start + _BLOCK] = products.max(axis=1) / np.sqrt(count)
    best = np.argsort(-strength, kind="stable")[:_PAIRED_FEATURES]
    by_chance = np.sqrt(4 * np.log(len(features)))  # about the largest of d² normal deviates
    return features[best[strength[best] > by_chance]]


def _standardised(values: np.ndarray) -> np.ndarray:
    values = values.astype(np.float32)
    return (values - values.mean(axis=0)) / (values.std(axis=0) + np.float32(1e-6))
