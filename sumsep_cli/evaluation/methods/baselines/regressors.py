"""The usual baselines for a number. Those with a twin for classes have its name."""

from functools import partial

from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from sumsep_cli.evaluation.methods.baselines import shortcuts
from sumsep_cli.evaluation.methods.baselines.panel import any_size, baseline, neighbours_grid
from sumsep_cli.evaluation.search import Grid, Params

# The grids, and the trees' thresholds for a useful split, must not depend on the target's unit.
standardised = partial(baseline, needs_standard_target=True)


def svm_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    return {
        "gamma": [4.0**power / n_features for power in range(-3, 2)],
        "C": [4.0**power for power in range(-1, 4)],
    }


def forest_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    return {"max_features": sorted({max(1, round(n_features * share / 3)) for share in (1, 2, 3)})}


FAMILIES = {
    "svm": standardised(SVR, svm_grid, tuning_rows=4500),
    "tree": standardised(
        DecisionTreeRegressor, partial(any_size, min_samples_leaf=[1, 3, 7, 20, 60])
    ),
    "glm": standardised(LinearRegression),
    "ridge": standardised(Ridge, partial(any_size, alpha=[0.01, 0.1, 1.0, 10.0, 100.0, 1000.0])),
    "nnet": standardised(
        partial(MLPRegressor, activation="tanh", solver="lbfgs", max_iter=300, tol=1e-3),
        partial(any_size, hidden_layer_sizes=[3, 10], alpha=[0.01, 0.1, 1.0, 10.0]),
    ),
    "nn": standardised(KNeighborsRegressor, neighbours_grid),
    "bagging": standardised(partial(BaggingRegressor, n_estimators=25)),
    "rforest": standardised(
        partial(RandomForestRegressor, n_estimators=200), forest_grid, shortcuts.small_forests
    ),
    "mart": standardised(
        partial(GradientBoostingRegressor, subsample=0.5, min_samples_leaf=5),
        partial(any_size, max_depth=[1, 4], n_estimators=[30, 60, 100, 200, 400]),
        partial(shortcuts.by_stages, values_at=shortcuts.mart_values),
    ),
}
