"""Models for tables, built from one-dimensional piecewise-linear functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sumsep_cli.errors import (
    ColumnWarning,
    FoldWarning,
    InputError,
    TargetWarning,
    UnavailableError,
)
from sumsep_cli.old_pickles import provide_old_modules

if TYPE_CHECKING:
    from sumsep_cli.datasets.loading import load_dataset
    from sumsep_cli.evaluation.dataset_splits import load_splits
    from sumsep_cli.models.additive.projection import RandomProjection
    from sumsep_cli.models.estimators.additive import AdditiveClassifier
    from sumsep_cli.models.estimators.auto_classifier import SumSepClassifierCV
    from sumsep_cli.models.estimators.auto_regressor import SumSepRegressorCV
    from sumsep_cli.models.estimators.loading import load_model
    from sumsep_cli.models.estimators.sumsep_classifier import SumSepClassifier
    from sumsep_cli.models.estimators.sumsep_regressor import SumSepRegressor
    from sumsep_cli.report.model_plot.figure import plot_model, plot_row

__version__ = "0.3.0"

__all__ = [
    "AdditiveClassifier",
    "ColumnWarning",
    "FoldWarning",
    "InputError",
    "RandomProjection",
    "SumSepClassifier",
    "SumSepClassifierCV",
    "SumSepRegressor",
    "SumSepRegressorCV",
    "TargetWarning",
    "UnavailableError",
    "load_dataset",
    "load_model",
    "load_splits",
    "plot_model",
    "plot_row",
]

# Imported on first use, so that `sumsep --help` does not wait for numba and scikit-learn.
_HOMES = {
    "AdditiveClassifier": "models.estimators.additive",
    "RandomProjection": "models.additive.projection",
    "SumSepClassifier": "models.estimators.sumsep_classifier",
    "SumSepClassifierCV": "models.estimators.auto_classifier",
    "SumSepRegressor": "models.estimators.sumsep_regressor",
    "SumSepRegressorCV": "models.estimators.auto_regressor",
    "load_dataset": "datasets.loading",
    "load_model": "models.estimators.loading",
    "load_splits": "evaluation.dataset_splits",
    "plot_model": "report.model_plot.figure",
    "plot_row": "report.model_plot.figure",
}

provide_old_modules()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
