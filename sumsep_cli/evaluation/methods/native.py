"""This package's own models as families. Each loads numba only when it is asked for."""

from typing import Any

from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.search import Params
from sumsep_cli.tasks.task import TaskName

# Settings that make a method of their own, in the order in which its name gives them.
VARIANTS = ("loss", "reg", "procedure", "solver", "projection")


def sumsep(task: TaskName) -> Family:
    from sumsep_cli.evaluation.methods.default_grid import default_grid, grid_for_numbers
    from sumsep_cli.models.estimators import sumsep_regressor
    from sumsep_cli.models.estimators.sumsep import REVISION
    from sumsep_cli.models.estimators.sumsep_batches import holdout_predictions
    from sumsep_cli.models.estimators.sumsep_classifier import SumSepClassifier
    from sumsep_cli.models.separable import settings

    is_number = task == "regress"
    check = sumsep_regressor.check_parameters if is_number else settings.check_settings
    return _family(
        sumsep_regressor.SumSepRegressor if is_number else SumSepClassifier,
        REVISION,
        grid=grid_for_numbers if is_number else default_grid,
        shortcut=holdout_predictions,
        defaults=settings.procedure_defaults,
        check=lambda _, params: check(params),
    )


def auto(task: TaskName) -> Family:
    from sumsep_cli.models.estimators.auto import REVISION, check_parameters
    from sumsep_cli.models.estimators.auto_classifier import SumSepClassifierCV
    from sumsep_cli.models.estimators.auto_regressor import SumSepRegressorCV
    from sumsep_cli.models.estimators.regressor_base import check_loss

    def check(_: Any, params: Params) -> None:
        check_parameters(params)
        check_loss(params)

    return _family(
        SumSepRegressorCV if task == "regress" else SumSepClassifierCV, REVISION, check=check
    )


def additive(task: TaskName) -> Family | None:
    from sumsep_cli.models.additive import settings
    from sumsep_cli.models.estimators.additive import AdditiveClassifier

    if task == "regress":
        return None
    return _family(
        AdditiveClassifier,
        settings.REVISION,
        grid=settings.default_grid,
        check=lambda _, params: settings.check_settings(params),
    )


def _family(estimator: type, revision: int, **parts: Any) -> Family:
    return Family(estimator, revision=str(revision), takes_tables="yes", native=True, **parts)


FAMILIES = {"sumsep": sumsep, "auto": auto, "additive": additive}
