"""`SumSepRegressor`: Garcke's model for a number."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sumsep_cli.models.estimators.regressor_base import LOSS_PARAMETERS, TableRegressor, check_loss
from sumsep_cli.models.estimators.sumsep import SingleFit, Target
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.settings import DEFAULT_LEVEL, check_settings


class SumSepRegressor(TableRegressor, SingleFit):
    __doc__ = f"""A regressor g(x) = b + Σ_l Π_i g_i^l(x_i) with piecewise-linear factors.

    It is one fit, with no tuning. The target is standardised first, so that `lam` does not depend
    on its unit. The parameters and attributes that are not listed are those of `SumSepClassifier`.

    Parameters
    ----------
    rank : int, default=4
        The number of terms, from 1 to 64.
    level : int, list of int or dict, default=3
        A factor has 2^level cells.
    lam : float or None, default=None
        The regulariser's weight. None is 1e-3, or 0.1 / rows under "product" and "ridge".
    {LOSS_PARAMETERS}
    """

    def __init__(
        self,
        rank: int = 4,
        level: Any = DEFAULT_LEVEL,
        lam: float | None = None,
        loss: str = "squared_error",
        reg: str | None = None,
        procedure: str = "amp",
        solver: str | None = None,
        *,
        quantile: float = 0.5,
        power: float = 1.5,
        alpha: float | None = None,
        rho: float = 20.0,
        knots: str = "even",
        max_sweeps: int = 20,
        tol: float = 1e-3,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
        use: Any = None,
    ) -> None:
        self.rank = rank
        self.level = level
        self.lam = lam
        self.loss = loss
        self.reg = reg
        self.procedure = procedure
        self.solver = solver
        self.quantile = quantile
        self.power = power
        self.alpha = alpha
        self.rho = rho
        self.knots = knots
        self.max_sweeps = max_sweeps
        self.tol = tol
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.use = use

    def _check_settings(self) -> None:
        check_parameters(vars(self))

    def _target(self, rows: TrainingRows) -> Target:
        objective = self._objective(rows)
        constant = objective.start(rows.weights)
        # The terms start near 1 each, and would otherwise spend their first sweeps on the level.
        offset = 0 if self.reg == "product" else self.rank
        return Target(objective.y, objective.loss, constant, constant - offset)

    def _model_of(self, rows: TrainingRows, scorer: Expansion) -> FittedModel:
        scale, offset = self._objective(rows).units
        mixing, intercepts = scorer.mixing * scale, scorer.intercepts * scale + offset
        model = super()._model_of(rows, replace(scorer, mixing=mixing, intercepts=intercepts))
        return self._finished(model, rows)


def check_parameters(params: Mapping[str, Any]) -> None:
    check_loss(params)
    check_settings({name: value for name, value in params.items() if name != "loss"})
