"""One model for a whole table."""

import warnings
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from sumsep_cli.datasets.dataset import Dataset
from sumsep_cli.errors import InputError, TargetWarning
from sumsep_cli.evaluation.fit_and_score import Part, fit_rows, select
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.search import Params
from sumsep_cli.models.auto.warm_up import load_kernels
from sumsep_cli.models.fitted import FittedModel, fitted_model
from sumsep_cli.models.inputs.columns import read_columns
from sumsep_cli.models.inputs.row_summary import RowSummary
from sumsep_cli.tables.labelled import LabelledRows

_SHORTEST_LIMIT = 0.001  # that `auto` accepts, in seconds


@dataclass(frozen=True)
class Learner:
    """One of our methods, with the seed, the cores and the time that it may use."""

    method: Method
    seed: int
    jobs: int
    time_limit: float | None = None  # for `auto`, in seconds

    def method_for(self, X: Any) -> Method:
        """With the cores and the time among its parameters."""
        method = self.method
        params: Params = (
            {"n_jobs": self.jobs} if "n_jobs" in method.family.make().get_params() else {}
        )
        if self.time_limit is not None:
            n_fits = 1 + method.has_grid * len(method.candidates(*X.shape))
            params["time_limit"] = max(self.time_limit / n_fits, _SHORTEST_LIMIT)
        return replace(method, params=params | method.params)

    def fit(self, table: Part, verbose: bool = False) -> tuple[Any, Params]:
        """The estimator fitted to all rows and their labels, with the parameters it selected.

        With `verbose`, `auto` shows its progress.
        """
        method, task = self.method_for(table.X), table.task
        chosen = select(method.for_classes(task.classes), table, self.seed).params
        estimator = method.estimator(chosen, self.seed)
        if is_auto := method.model == "auto":
            estimator.verbose = verbose
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TargetWarning)  # the command's notes name the lines
            warnings.filterwarnings("ignore", "The target never varies")  # settled by --use
            fit_rows(estimator, table.X, task.labels if task.classes else task.rates, task)
        if is_auto:
            estimator.verbose = False  # not to be saved with the model
        return estimator, getattr(estimator, "best_params_", {}) | chosen


def check_roles(dataset: Dataset) -> None:
    for role in ("time", "group"):
        if role in dataset.roles and dataset.roles[role].nunique() < 2:
            raise InputError(
                f"--{role} {dataset.roles[role].name!r} has 1 {role}, so no rows can be held out. "
                "Name another column."
            )


def summarised(estimator: Any, table: LabelledRows) -> FittedModel:
    """Its model with a summary of the rows, which the papers' estimators do not make themselves."""
    if (model := fitted_model(estimator)).summary is not None:
        return model
    with warnings.catch_warnings(action="ignore"):
        matrix = read_columns(table.X, model.columns, by_name=True)
    return replace(model, summary=RowSummary.of(model.columns, matrix))


class TimeBudget:
    """The seconds that a command has left, for its fits to share."""

    def __init__(self, seconds: float) -> None:
        self.end = monotonic() + seconds

    def share(self, n_fits: int) -> float:
        return max(self.end - monotonic(), 0) / n_fits

    def load_kernels(self) -> None:
        """Off the clock, as compiling cannot be cut short and is done only once."""
        started = monotonic()
        load_kernels()
        self.end += monotonic() - started
