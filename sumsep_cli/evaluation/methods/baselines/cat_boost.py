"""CatBoost behind scikit-learn's interface, which its own class follows only in part."""

from typing import Any, Self

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor, Pool
from scipy.special import softmax
from sklearn.base import BaseEstimator, RegressorMixin

from sumsep_cli.evaluation.methods.baselines.likeliest import PredictsLikeliest


class _Booster(BaseEstimator):
    """On one thread, writing no files. A frame's category columns are passed as categories.

    The parameters have CatBoost's meanings: `n_estimators` (int, 1,000), `depth` (int, 6),
    `learning_rate` (float, 0.05), `l2_leaf_reg` (float, 3) and `random_state` (int, 0).
    """

    constant_: Any

    def __init__(
        self,
        n_estimators: int = 1000,
        depth: int = 6,
        learning_rate: float = 0.05,
        l2_leaf_reg: float = 3.0,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.depth = depth
        self.learning_rate = learning_rate
        self.l2_leaf_reg = l2_leaf_reg
        self.random_state = random_state

    def _boost(self, kind: type, X: Any, y: np.ndarray, weights: Any, iterations: int) -> Self:
        self.booster_ = None
        # CatBoost refuses a table in which nothing varies.
        if (pd.DataFrame(X).nunique(dropna=False) > 1).any() and np.ptp(y):
            self.booster_ = kind(
                **self.get_params(),
                # CatBoost lowers these two defaults for short fits. With them fixed, the first
                # trees of a long fit are those of a short one, as selection assumes.
                leaf_estimation_iterations=iterations,
                max_ctr_complexity=4,
                thread_count=1,
                allow_writing_files=False,
                logging_level="Silent",
            ).fit(_pool(X, y, weights))
        return self

    def staged_values(self, X: Any, stages: list[int]) -> list[np.ndarray]:
        """The logits or numbers after each of these numbers of trees."""
        if self.booster_ is None:
            return [np.repeat([self.constant_], len(X), axis=0)] * len(stages)
        pool = _pool(X)
        return [
            self.booster_.predict(pool, "RawFormulaVal", ntree_end=stage, thread_count=1)
            for stage in stages
        ]


class CatBoost(PredictsLikeliest, _Booster):
    def fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.constant_ = np.log(np.bincount(codes, sample_weight))
        iterations = 10 if len(self.classes_) == 2 else 1
        return self._boost(CatBoostClassifier, X, y, sample_weight, iterations)

    def predict_proba(self, X: Any) -> np.ndarray:
        [logits] = self.staged_values(X, [self.n_estimators])
        return softmax(
            np.column_stack([0 * logits, logits]) if logits.ndim == 1 else logits, axis=1
        )


class CatBoostForNumbers(RegressorMixin, _Booster):
    def fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.constant_ = np.average(y, weights=sample_weight)
        return self._boost(CatBoostRegressor, X, y, sample_weight, 1)

    def predict(self, X: Any) -> np.ndarray:
        return self.staged_values(X, [self.n_estimators])[0]


def _pool(X: Any, y: np.ndarray | None = None, weights: Any = None) -> Pool:
    if not isinstance(X, pd.DataFrame):
        return Pool(X, y, weight=weights, thread_count=1)
    categories = list(X.select_dtypes("category"))
    # CatBoost refuses a missing category, so that becomes a category of its own.
    X = X.assign(**{name: X[name].astype(object).fillna("").map(str) for name in categories})
    return Pool(X, y, weight=weights, cat_features=categories, thread_count=1)
