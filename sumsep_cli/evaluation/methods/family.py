"""What a comparison needs to know about a kind of model, for classes or for a number."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.base import clone

from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.search import Grid, Params
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import TaskName

# From an estimator, its candidates, X, y and held-out rows to each candidate's predictions.
Shortcut = Callable[[Any, list[Params], Any, np.ndarray, Any], Iterable[Predictions]]
# Rows and features: a small, a middling and a large table, at which to look at default grids.
PROBE_SIZES = ((200, 2), (600, 20), (30_000, 100))


def no_grid(params: Params, n_rows: int, n_features: int) -> Grid:
    return {}


def no_defaults(params: Params) -> Params:
    return {}


def check_constraints(estimator: Any, params: Params) -> None:
    """scikit-learn's own check of parameter values, which otherwise waits for the first fit.

    It has no public form. If it goes away, a bad value fails the runs instead of the command.
    """
    if hasattr(estimator, "_parameter_constraints") and hasattr(estimator, "_validate_params"):
        clone(estimator).set_params(**params)._validate_params()


@dataclass(frozen=True)
class Family:
    make: Callable[[], Any]
    # The default grid, given the fixed parameters and the size of the training part.
    grid: Callable[[Params, int, int], Grid] = no_grid
    # A quicker way through a grid than one fit for each candidate.
    shortcut: Shortcut | None = None
    # The defaults that depend on the fixed parameters.
    defaults: Callable[[Params], Params] = no_defaults
    # Raises ValueError if the estimator cannot take these parameters.
    check: Callable[[Any, Params], None] = check_constraints
    # Raise it whenever the results change: stored runs of other revisions are not used.
    revision: str = "1"
    # The revision under which the first release stored the same runs, if it differs.
    former_revision: str | None = None
    # Maps (training rows, other rows) to the estimator's input, learning from the first only.
    transform: Callable[[Any, Any], tuple[Any, Any]] | None = None
    # Selection uses a subsample of at most this many rows.
    tuning_rows: int | None = None
    # Whether it can take a frame with categories and gaps. Of a user's class only `--raw` can say.
    takes_tables: Literal["yes", "no", "if asked"] = "no"
    # Whether its grid is made for a target with mean 0 and variance 1.
    needs_standard_target: bool = False
    # One of this package's models: compiled on first use, and able to skip its own scaling.
    native: bool = False


def wrong_task(model: str, task: TaskName) -> InputError:
    """For a model that is made for the other task."""
    if task == "regress":
        return InputError(
            f"{model} is for classes, and the target is read as a number. Choose another model, or "
            "give --task classify if the numbers are classes."
        )
    return InputError(
        f"{model} predicts a number, and the target is read as classes. Choose a classifier, or "
        "give --task regress if the classes are numbers."
    )
