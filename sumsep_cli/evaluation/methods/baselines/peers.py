"""Methods outside Meyer's panel: a linear SVM, LightGBM, CatBoost and the EBM."""

from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd
from sklearn.svm import LinearSVC, LinearSVR

from sumsep_cli.errors import UnavailableError
from sumsep_cli.evaluation.methods.baselines import shortcuts
from sumsep_cli.evaluation.methods.baselines.panel import any_size, baseline, check_positive
from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.search import Grid, Params
from sumsep_cli.tables.columns.dates import DATE_PARTS, date_part
from sumsep_cli.tables.labelled import holds_times, is_date, numbers_of

LARGE_ROWS = 5000


def lightgbm(kind: str) -> Any:
    return getattr(_optional("lightgbm"), f"LGBM{kind}")(
        learning_rate=0.05,
        subsample=0.8,
        subsample_freq=1,
        n_jobs=1,
        # Otherwise LightGBM picks its algorithm by timing both, and runs cannot be repeated.
        deterministic=True,
        force_col_wise=True,
        verbose=-1,
    )


def lightgbm_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    return {
        "num_leaves": [8, 24, 64] if n_rows >= LARGE_ROWS else [2, 6, 20],
        "min_child_samples": [5, 20],
        "colsample_bytree": [0.4, 1.0],
        "n_estimators": _tree_counts(n_rows),
    }


def catboost(kind: str) -> Any:
    _optional("catboost")
    from sumsep_cli.evaluation.methods.baselines.cat_boost import CatBoost, CatBoostForNumbers

    return CatBoost() if kind == "Classifier" else CatBoostForNumbers()


def catboost_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    return {
        "depth": [4, 6, 8] if n_rows >= LARGE_ROWS else [2, 4, 6],
        "n_estimators": _tree_counts(n_rows),
    }


def _tree_counts(n_rows: int) -> list[int]:
    large = n_rows >= LARGE_ROWS
    return [100, 200, 300, 500, 700, 1000] if large else [25, 50, 100, 200, 350, 500]


def dates_as_numbers(train: Any, other: Any) -> tuple[Any, Any]:
    """Each date becomes its seconds, and its calendar parts follow the other columns.

    Durations and times of day become seconds too.
    """

    def expand(X: pd.DataFrame) -> pd.DataFrame:
        seconds = {name: numbers_of(column) for name, column in X.items() if holds_times(column)}
        parts = {
            f"{name} ({part})": date_part(values, part)
            for name, values in seconds.items()
            if is_date(X[name])
            for part in DATE_PARTS
        }
        return X.assign(**seconds, **parts)

    return (expand(train), expand(other)) if isinstance(train, pd.DataFrame) else (train, other)


def plain_columns(train: Any, other: Any) -> tuple[Any, Any]:
    """LightGBM refuses dates, text columns, and punctuation in a column's name."""
    if not isinstance(train, pd.DataFrame):
        return train, other
    train, other = dates_as_numbers(train, other)
    text = dict.fromkeys(train.select_dtypes(exclude=["number", "bool"]), "category")
    names = [f"x{position}" for position in range(train.shape[1])]
    return train.astype(text).set_axis(names, axis=1), other.astype(text).set_axis(names, axis=1)


def ebm(kind: str) -> Any:
    make = getattr(_optional("interpret.glassbox"), f"ExplainableBoosting{kind}")
    return make(interactions=10, outer_bags=4, n_jobs=1)


def _optional(module: str) -> Any:
    try:
        return import_module(module)
    except (ImportError, OSError) as error:
        raise UnavailableError(
            f"Cannot load {module} ({error}). Install sumsep with its `peers` extra."
        ) from error


def _boosters(kind: str) -> dict[str, Family]:
    """`kind` is how the libraries' class names end."""
    return {
        "lightgbm": Family(
            partial(lightgbm, kind),
            lightgbm_grid,
            partial(shortcuts.by_stages, values_at=shortcuts.lightgbm_values),
            transform=plain_columns,
            takes_tables="yes",
        ),
        "catboost": Family(
            partial(catboost, kind),
            catboost_grid,
            partial(shortcuts.by_stages, values_at=shortcuts.catboost_values),
            check=check_positive,
            transform=plain_columns,
            takes_tables="yes",
        ),
        "ebm": Family(partial(ebm, kind), transform=dates_as_numbers, takes_tables="yes"),
    }


_COSTS = partial(any_size, C=[0.001, 0.01, 0.1, 1.0, 10.0])
FOR_CLASSES = {
    "linear-svm": baseline(partial(LinearSVC, loss="hinge", tol=1e-2, max_iter=20_000), _COSTS),
    **_boosters("Classifier"),
}
FOR_NUMBERS = {
    "linear-svm": baseline(
        partial(LinearSVR, tol=1e-2, max_iter=20_000), _COSTS, needs_standard_target=True
    ),
    **_boosters("Regressor"),
}
