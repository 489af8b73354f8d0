"""`auto`, and the boosted trees that it is measured against, each on one thread."""

from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMModel, LGBMRegressor, early_stopping
from sklearn.base import BaseEstimator
from sklearn.model_selection import KFold, StratifiedKFold

from sumsep_cli import SumSepClassifierCV, SumSepRegressorCV
from sumsep_cli.models.auto.warm_up import load_kernels


def loaded_auto(for_classes: bool = True, **params: Any) -> Any:
    """`auto`, with its kernels compiled and loaded so that no timing includes that."""
    load_kernels()
    kind = SumSepClassifierCV if for_classes else SumSepRegressorCV
    return kind(**{"n_jobs": 1, "random_state": 0} | params)


class LightGBMBag(BaseEstimator):
    """The average of four early-stopped fold models, with the better of 6 and 31 leaves.

    Whole numbers as targets are class codes. `settings` are LightGBM's, such as its `objective`.
    """

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        self.settings = settings

    def fit(self, X: pd.DataFrame, y: np.ndarray, sample_weight: Any = None) -> "LightGBMBag":
        self.weights = (
            np.ones(len(y)) if sample_weight is None else sample_weight / sample_weight.mean()
        )
        splitter = StratifiedKFold if _are_classes(y) else KFold
        folds = list(splitter(4, shuffle=True, random_state=0).split(X, y))
        X = _plain_names(X)
        bags = [[self._stopped(X, y, leaves, *fold) for fold in folds] for leaves in (6, 31)]
        self.models = min(bags, key=lambda bag: sum(map(_held_out_loss, bag)))
        if _are_classes(y):
            self.classes_ = self.models[0].classes_
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        if hasattr(self, "classes_"):
            return self.predict_proba(X).argmax(axis=1)
        X = _plain_names(X)
        return np.mean([model.predict(X) for model in self.models], axis=0)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        X = _plain_names(X)
        return np.mean([model.predict_proba(X) for model in self.models], axis=0)

    def _stopped(
        self, X: pd.DataFrame, y: np.ndarray, leaves: int, train: np.ndarray, held_out: np.ndarray
    ) -> LGBMModel:
        model = (LGBMClassifier if _are_classes(y) else LGBMRegressor)(
            n_estimators=2000,
            learning_rate=0.05,
            num_leaves=leaves,
            colsample_bytree=0.6,
            min_child_samples=10,
            n_jobs=1,
            random_state=0,
            verbose=-1,
            **self.settings or {},
        )
        stopping = [early_stopping(50, verbose=False)]
        return model.fit(
            X.iloc[train],
            y[train],
            self.weights[train],
            eval_X=X.iloc[held_out],
            eval_y=y[held_out],
            eval_sample_weight=[self.weights[held_out]],
            callbacks=stopping,
        )


class CatBoost(BaseEstimator):
    """CatBoost at its defaults, with categories passed as such."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> "CatBoost":
        from catboost import CatBoostClassifier, CatBoostRegressor

        self.text = list(X.select_dtypes("category"))
        kind = CatBoostClassifier if _are_classes(y) else CatBoostRegressor
        self.model = kind(thread_count=1, verbose=0, allow_writing_files=False)
        self.model.fit(self._with_text(X), y, cat_features=self.text)
        if _are_classes(y):
            self.classes_ = self.model.classes_
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict(self._with_text(X), thread_count=1)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(self._with_text(X), thread_count=1)

    def _with_text(self, X: pd.DataFrame) -> pd.DataFrame:
        """CatBoost takes no missing category, so a gap becomes a category of its own."""
        return X.assign(**{name: X[name].cat.codes.astype(str) for name in self.text})


def _are_classes(y: np.ndarray) -> bool:
    return y.dtype.kind == "i"


def _held_out_loss(model: LGBMModel) -> float:
    (loss,) = model.best_score_["valid_0"].values()
    return loss


def _plain_names(X: pd.DataFrame) -> pd.DataFrame:
    """LightGBM refuses some characters in a column's name."""
    return X.set_axis([f"x{i}" for i in range(X.shape[1])], axis=1)
