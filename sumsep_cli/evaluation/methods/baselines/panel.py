"""The 15 families of Meyer, Leisch and Hornik's benchmark, with their grids."""

from functools import partial
from typing import Any

from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sumsep_cli.evaluation.methods.baselines import shortcuts
from sumsep_cli.evaluation.methods.baselines.discriminant import (
    FlexibleDiscriminant,
    FlexibleMixture,
    MixtureDiscriminant,
    QuadraticDiscriminant,
)
from sumsep_cli.evaluation.methods.baselines.double_bagging import DoubleBagging
from sumsep_cli.evaluation.methods.baselines.prototypes import VectorQuantiser
from sumsep_cli.evaluation.methods.baselines.standardise import standardise
from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.search import Grid, Params


def check_positive(estimator: Any, params: Params) -> None:
    defaults = estimator.get_params()
    for name, value in params.items():
        whole = isinstance(defaults[name], int)
        is_number = isinstance(value, int if whole else int | float)
        if name != "random_state" and not (is_number and 0 < value <= 1e6):
            kind = "whole number" if whole else "number"
            raise ValueError(f"{name} must be a positive {kind} up to a million, not {value!r}.")


baseline = partial(Family, transform=standardise)
composed = partial(baseline, check=check_positive)


def any_size(params: Params, n_rows: int, n_features: int, **grid: list[Any]) -> Grid:
    return grid


def svm_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    return {
        "gamma": [4.0**power / n_features for power in range(-3, 3)],
        "C": [4.0**power for power in range(-2, 6)],
    }


def neighbours_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    counts = (1, 3, 5, 7, 11, 15, 21, 31, 45)
    return {"n_neighbors": [count for count in counts if count <= max(1, n_rows // 3)]}


def forest_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    counts = {max(1, round(factor * n_features**0.5)) for factor in (0.5, 1, 2)}
    return {"max_features": sorted({min(count, n_features) for count in counts})}


def logistic_regression() -> OneVsRestClassifier:
    # The penalty only keeps the coefficients finite on separable rows.
    return OneVsRestClassifier(LogisticRegression(C=1e4, max_iter=500))


FAMILIES = {
    "svm": baseline(SVC, svm_grid, shortcuts.shared_kernel, tuning_rows=4500),
    "tree": baseline(
        DecisionTreeClassifier,
        partial(any_size, min_samples_leaf=[1, 7], ccp_alpha=[0.03, 0.01, 0.003, 0.0]),
    ),
    "lda": composed(partial(MixtureDiscriminant, subclasses=1)),
    "qda": composed(QuadraticDiscriminant, partial(any_size, ridge=[0.001, 0.01, 0.1, 0.3])),
    "nnet": baseline(
        partial(MLPClassifier, activation="tanh", solver="lbfgs", max_iter=300, tol=1e-3),
        partial(any_size, hidden_layer_sizes=[3, 10], alpha=[0.01, 0.1, 1.0, 10.0]),
    ),
    "glm": baseline(logistic_regression),
    "multinom": baseline(
        partial(LogisticRegression, max_iter=500),
        partial(any_size, C=[0.01, 0.1, 1.0, 10.0, 100.0]),
    ),
    "nn": baseline(KNeighborsClassifier, neighbours_grid),
    "lvq": composed(VectorQuantiser, partial(any_size, prototypes=[1, 2, 4, 8, 20])),
    "fda": composed(
        FlexibleDiscriminant,
        partial(any_size, ridge=[0.01, 0.3, 10.0, 300.0], knots=[5, 15]),
        revision="2",
    ),
    "mda": composed(
        FlexibleMixture,
        partial(any_size, subclasses=[2, 3, 5, 10], spline_ridge=[1000.0, 0.1, 0.01]),
        revision="2",
    ),
    "bagging": baseline(partial(BaggingClassifier, n_estimators=25)),
    "dbagg": composed(DoubleBagging),
    "rforest": baseline(
        partial(RandomForestClassifier, n_estimators=200), forest_grid, shortcuts.small_forests
    ),
    "mart": baseline(
        partial(GradientBoostingClassifier, subsample=0.5, min_samples_leaf=5),
        partial(any_size, max_depth=[1, 4], n_estimators=[15, 30, 60, 100, 150, 200]),
        partial(shortcuts.by_stages, values_at=shortcuts.mart_values),
    ),
}
