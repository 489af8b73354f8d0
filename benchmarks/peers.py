"""`auto`, and the boosted trees that it is measured against, each on one thread."""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, early_stopping
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

from sumsep_cli import SumSepClassifierCV


def loaded_auto(threads: int = 1) -> SumSepClassifierCV:
    """`auto`, with its kernels compiled and loaded so that no timing includes that."""
    X = np.arange(12.0)[:, None] ** 2
    SumSepClassifierCV(rank=1, level=0).fit(X, np.arange(12) % 3).predict(X)
    return SumSepClassifierCV(n_jobs=threads, random_state=0)


class LightGBMBag:
    """The average of four early-stopped fold models, with the better of 6 and 31 leaves."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> "LightGBMBag":
        folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, y))
        X = _plain_names(X)
        bags = [[_stopped(X, y, leaves, *fold) for fold in folds] for leaves in (6, 31)]
        self.models = min(bags, key=lambda bag: sum(map(_held_out_loss, bag)))
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        X = _plain_names(X)
        return np.mean([model.predict_proba(X) for model in self.models], axis=0)


class CatBoost:
    """CatBoost at its defaults, with categories passed as such."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> "CatBoost":
        from catboost import CatBoostClassifier

        self.text = list(X.select_dtypes("category"))
        self.model = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)
        self.model.fit(self._with_text(X), y, cat_features=self.text)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(self._with_text(X), thread_count=1)

    def _with_text(self, X: pd.DataFrame) -> pd.DataFrame:
        """CatBoost takes no missing category, so a gap becomes a category of its own."""
        return X.assign(**{name: X[name].cat.codes.astype(str) for name in self.text})


def mean_log_loss(y: np.ndarray, probabilities: np.ndarray) -> float:
    return float(log_loss(y, probabilities, labels=np.arange(probabilities.shape[1])))


def _stopped(
    X: pd.DataFrame, y: np.ndarray, leaves: int, train: np.ndarray, held_out: np.ndarray
) -> LGBMClassifier:
    model = LGBMClassifier(
        n_estimators=2000,
        learning_rate=0.05,
        num_leaves=leaves,
        colsample_bytree=0.6,
        min_child_samples=10,
        n_jobs=1,
        random_state=0,
        verbose=-1,
    )
    stopping = [early_stopping(50, verbose=False)]
    return model.fit(
        X.iloc[train], y[train], eval_X=X.iloc[held_out], eval_y=y[held_out], callbacks=stopping
    )


def _held_out_loss(model: LGBMClassifier) -> float:
    (loss,) = model.best_score_["valid_0"].values()
    return loss


def _plain_names(X: pd.DataFrame) -> pd.DataFrame:
    """LightGBM refuses some characters in a column's name."""
    return X.set_axis([f"x{i}" for i in range(X.shape[1])], axis=1)
