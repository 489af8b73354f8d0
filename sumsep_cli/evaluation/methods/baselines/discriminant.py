"""Quadratic, mixture and flexible discriminant analysis that accept singular covariances."""

from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.preprocessing import SplineTransformer

from sumsep_cli.evaluation.methods.baselines.likeliest import PredictsLikeliest
from sumsep_cli.evaluation.methods.baselines.prototypes import class_centres

EM_STEPS = 5


class _Gaussians(PredictsLikeliest):
    """A weighted mixture of Gaussians, each of which belongs to one class."""

    owners_: np.ndarray
    weights_: np.ndarray

    def _log_densities(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        posterior = softmax(self._log_densities(X) + np.log(self.weights_), axis=1)
        return posterior @ (self.owners_[:, None] == self.classes_)


class QuadraticDiscriminant(_Gaussians):
    """One Gaussian a class, with `ridge` added to the diagonal of its covariance."""

    def __init__(self, ridge: float = 1e-3) -> None:
        self.ridge = ridge

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        self.owners_, self.weights_ = self.classes_, counts / len(y)
        self.means_, self.roots_ = [], []
        for label in self.classes_:
            rows = X[y == label]
            centred = rows - rows.mean(axis=0)
            self.means_.append(rows.mean(axis=0))
            self.roots_.append(_root(centred.T @ centred / max(len(rows) - 1, 1), self.ridge))
        return self

    def _log_densities(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [
                -0.5 * (_whiten(root, X - mean) ** 2).sum(axis=1) - np.log(np.diag(root)).sum()
                for mean, root in zip(self.means_, self.roots_, strict=True)
            ]
        )


class MixtureDiscriminant(_Gaussians):
    """`subclasses` Gaussians a class, all with one covariance: k-means, then a few EM steps.

    With one subclass this is linear discriminant analysis.
    """

    def __init__(self, subclasses: int = 3, ridge: float = 1e-6, random_state: int = 0) -> None:
        self.subclasses = subclasses
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.means_, self.owners_ = class_centres(X, y, self.subclasses, self.random_state)
        return self._run_em(X, y, self.ridge)

    def _run_em(self, X: np.ndarray, y: np.ndarray, ridge: float | np.ndarray) -> Self:
        """Starts from `means_`. `ridge` is added to the diagonal of the covariance."""
        self.classes_ = np.unique(y)
        self.root_ = np.eye(X.shape[1])
        self.weights_ = np.ones(len(self.owners_))
        foreign = np.where(y[:, None] == self.owners_, 0, -np.inf)
        scatter = X.T @ X
        for _ in range(EM_STEPS if self.subclasses > 1 else 1):
            shares = softmax(self._log_densities(X) + np.log(self.weights_) + foreign, axis=1)
            sizes = shares.sum(axis=0) + 1e-12
            self.weights_ = sizes / len(X)
            self.means_ = shares.T @ X / sizes[:, None]
            within = scatter - (self.means_.T * sizes) @ self.means_
            self.root_ = _root(within / len(X), ridge)
        return self

    def _log_densities(self, X: np.ndarray) -> np.ndarray:
        """Up to a term that is the same for every subclass."""
        means = _whiten(self.root_, self.means_)
        return _whiten(self.root_, X) @ means.T - 0.5 * (means**2).sum(axis=1)


class FlexibleMixture(MixtureDiscriminant):
    """The mixture on the columns and an additive spline basis, as R's mda has with MARS or BRUTO.

    `spline_ridge` is added to the variance of each spline. A large one leaves the linear mixture.
    """

    def __init__(
        self,
        subclasses: int = 3,
        ridge: float = 1e-6,
        spline_ridge: float = 0.01,
        random_state: int = 0,
    ) -> None:
        super().__init__(subclasses, ridge, random_state)
        self.spline_ridge = spline_ridge

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.splines_ = SplineTransformer(n_knots=5, degree=2).fit(X)
        centres, self.owners_ = class_centres(X, y, self.subclasses, self.random_state)
        basis = _with_splines(X, self.splines_)
        n_splines = basis.shape[1] - X.shape[1]
        # With equal means on the splines, the first step assigns rows by the columns alone.
        self.means_ = np.pad(centres, [(0, 0), (0, n_splines)])
        ridge = np.repeat([self.ridge, self.spline_ridge], [X.shape[1], n_splines])
        return self._run_em(basis, y, ridge)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return super().predict_proba(_with_splines(X, self.splines_))


class FlexibleDiscriminant(PredictsLikeliest):
    """Linear discriminant analysis of an additive spline regression of the class indicators."""

    def __init__(self, ridge: float = 1.0, knots: int = 5) -> None:
        self.ridge = ridge
        self.knots = knots

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.splines_ = SplineTransformer(n_knots=self.knots, degree=2).fit(X)
        basis = _with_splines(X, self.splines_)
        indicators = (y[:, None] == self.classes_[1:]).astype(float)
        self.regression_ = Ridge(alpha=self.ridge).fit(basis, indicators)
        self.discriminant_ = MixtureDiscriminant(subclasses=1).fit(self._fitted(basis), y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.discriminant_.predict_proba(self._fitted(_with_splines(X, self.splines_)))

    def _fitted(self, basis: np.ndarray) -> np.ndarray:
        return self.regression_.predict(basis).reshape(len(basis), -1)


def _with_splines(X: np.ndarray, splines: SplineTransformer) -> np.ndarray:
    # With the columns themselves in the basis, a large ridge leaves a linear model.
    return np.hstack([X, splines.transform(X)])


def _root(covariance: np.ndarray, ridge: float | np.ndarray) -> np.ndarray:
    return cholesky(covariance + ridge * np.eye(len(covariance)), lower=True)


def _whiten(root: np.ndarray, X: np.ndarray) -> np.ndarray:
    return solve_triangular(root, X.T, lower=True).T
