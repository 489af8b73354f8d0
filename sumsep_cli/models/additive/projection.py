"""Random directions in standardised feature space, along which an additive model can bend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sumsep_cli.models.additive.settings import MAX_COMPONENTS, SCHEMES, default_components
from sumsep_cli.models.inputs.columns import kernel_block, learn_columns, read_columns
from sumsep_cli.models.inputs.limits import check_choice, check_count
from sumsep_cli.models.inputs.one_hot import one_hot
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.kernels.additive import clip_columns, standardise
from sumsep_cli.old_pickles import MigratesOnUnpickling
from sumsep_cli.tables.columns.column import Column, input_columns


def present_means(matrix: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each column's weighted mean over the rows that have a value, or 0 if none has."""
    means = shares @ matrix
    for i in np.flatnonzero(np.isnan(means)):
        present = ~np.isnan(matrix[:, i])
        means[i] = np.average(matrix[present, i], weights=shares[present]) if present.any() else 0
    return means


def numeric_matrix(matrix: np.ndarray, columns: list[Column]) -> np.ndarray:
    """The columns that vary, clipped, with categories and gaps as 0/1. NaN means unknown."""
    lows, highs = np.array([[c.low for c in columns], [c.high for c in columns]], float)
    clipped = clip_columns(kernel_block(matrix, slice(None)), lows, highs)
    if (lows < highs).all() and not any(column.has_missing for column in columns):
        return clipped
    parts = [np.empty((len(matrix), 0))]
    for column, values, numbers in zip(columns, matrix.T, clipped.T, strict=True):
        if column.varies and column.categories:
            codes, gap = np.arange(len(column.categories)), 0 if column.has_missing else np.nan
            parts.append(one_hot(values, codes, unseen=np.nan, missing=gap))
        if column.high > column.low:
            parts.append(numbers)
        if column.varies and column.has_missing:
            parts.append(np.isnan(values))
    return np.column_stack(parts)


def numeric_names(columns: list[Column]) -> list[str]:
    """The names of `numeric_matrix`'s columns."""
    names = []
    for column in (column for column in columns if column.varies):
        names += [f"{column.name}={category}" for category in column.categories or ()]
        names += [column.name] * (column.high > column.low)
        names += [f"{column.name} missing"] * column.has_missing
    return names


@dataclass(frozen=True)
class Projector:
    """Standardises a `numeric_matrix` and projects it on each row of `directions`."""

    means: np.ndarray
    spreads: np.ndarray
    directions: np.ndarray

    @classmethod
    def draw(
        cls,
        numbers: np.ndarray,
        shares: np.ndarray,
        scheme: str,
        count: int | None,
        rng: np.random.Generator,
    ) -> "Projector":
        """With one seed, a larger set of directions begins with the smaller one."""
        means = present_means(numbers, shares)
        deviations = np.nan_to_num(numbers - means)
        largest = abs(deviations).max(axis=0)  # squares of raw values could overflow
        spreads = largest * np.sqrt(shares @ (deviations / largest) ** 2)
        shape = (count or default_components(len(means)), len(means))
        for_entries, for_pairs = rng.spawn(2)
        directions = for_entries.uniform(-1, 1, shape)
        if scheme == "rand2":
            order = for_pairs.random(shape).argsort(axis=1)
            np.put_along_axis(directions, order[:, 2:], 0.0, axis=1)
        return cls(means, spreads, directions / np.linalg.norm(directions, axis=1, keepdims=True))

    def project(self, numbers: np.ndarray) -> np.ndarray:
        standardised = standardise(kernel_block(numbers, slice(None)), self.means, self.spreads)
        return standardised @ self.directions.T

    def describe(self, features: list[str]) -> list[str]:
        """A name for each direction, with its two largest weights."""
        names = []
        for number, direction in enumerate(self.directions, 1):
            largest = np.sort(np.argsort(-abs(direction))[:2])
            terms = " ".join(f"{direction[i]:+.2f} {features[i]}" for i in largest)
            rest = " ..." if np.count_nonzero(direction) > 2 else ""
            names.append(f"#{number}: {terms}{rest}")
        return names


class RandomProjection(MigratesOnUnpickling, TransformerMixin, BaseEstimator):
    """Project standardised data on random unit directions, and rescale each to [0, 1].

    Categories count as 0/1 features. A missing number counts as the training mean.

    Parameters
    ----------
    scheme : {"rand1", "rand2"}, default="rand1"
        "rand1" mixes all features with weights uniform in [-1, 1]; "rand2" mixes two of them.
    n_components : int or None, default=None
        The number of directions. None means three per feature, and at least 12.
    keep_original : bool, default=False
        Append the features that vary, also rescaled.
    random_state : int, RandomState or None, default=None
        Seeds the directions.

    Attributes
    ----------
    components_ : ndarray of shape (directions, features that vary)
        The unit directions.
    n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of str
        Their names, if X was a frame with text for names.
    columns_ : list of Column
        Each column's training range or categories.
    projector_ : Projector
        The directions, with the standardisation before them.
    low_ : ndarray of shape (outputs,)
        Each output's least training value, which is mapped to 0.
    span_ : ndarray of shape (outputs,)
        The width of each output's training range, or 1 if it is constant.
    """

    def __init__(
        self,
        scheme: str = "rand1",
        n_components: int | None = None,
        *,
        keep_original: bool = False,
        random_state: Any = None,
    ) -> None:
        self.scheme = scheme
        self.n_components = n_components
        self.keep_original = keep_original
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def components_(self) -> np.ndarray:
        return self.projector_.directions

    def fit(self, X: Any, y: Any = None) -> "RandomProjection":
        """Draw the directions and learn both scalings. `y` is not used."""
        check_choice("scheme", self.scheme, SCHEMES)
        if self.n_components is not None:
            check_count("n_components", self.n_components, MAX_COMPONENTS)
        self.columns_, matrix = learn_columns(X)
        validate_data(self, X, skip_check_array=True)
        self.projector_ = Projector.draw(
            numeric_matrix(matrix, self.columns_),
            np.full(len(matrix), 1 / len(matrix)),
            self.scheme,
            self.n_components,
            generator(self.random_state),
        )
        outputs = self._unscaled(matrix)
        self.low_, spans = outputs.min(axis=0), np.ptp(outputs, axis=0)
        self.span_ = np.where(spans > 0, spans, 1.0)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The projections, with values beyond the training range clipped to it."""
        check_is_fitted(self)
        if getattr(X, "ndim", 2) == 2:  # `read_columns` refuses other shapes more clearly
            validate_data(self, X, skip_check_array=True, reset=False)
        matrix = read_columns(X, self.columns_)
        return ((self._unscaled(matrix) - self.low_) / self.span_).clip(0, 1)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """direction1, direction2, ..., then the names of any original features."""
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        names = [f"direction{i + 1}" for i in range(len(self.components_))]
        if self.keep_original:
            pairs = zip(input_columns(self.columns_), given, strict=True)
            renamed = [column._replace(name=name) for column, name in pairs]
            names += numeric_names([*renamed, *self.columns_[len(given) :]])
        return np.array(names, dtype=object)

    def _unscaled(self, matrix: np.ndarray) -> np.ndarray:
        numbers = numeric_matrix(matrix, self.columns_)
        outputs = [self.projector_.project(numbers)]
        if self.keep_original:
            outputs.append(np.where(np.isnan(numbers), self.projector_.means, numbers))
        return np.hstack(outputs)
