"""What the self-tuning classifier and regressor share: all of `fit` but the target."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.auto.candidates import Problem
from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.auto.folds import make_folds
from sumsep_cli.models.auto.tuning import Tuned, tune
from sumsep_cli.models.auto.warm_up import load_kernels
from sumsep_cli.models.estimators.base import TableEstimator, fitted_attribute
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.cases import Cases, cases_of
from sumsep_cli.models.inputs.labelled_groups import names_labelled_groups
from sumsep_cli.models.inputs.limits import check_number
from sumsep_cli.models.inputs.row_summary import RowSummary
from sumsep_cli.models.inputs.seeds import generator
from sumsep_cli.models.inputs.sparsity import dense_column
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.kernels.compiled import on_first_compilation
from sumsep_cli.models.monitor import Monitor
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.settings import check_settings
from sumsep_cli.progress import COMPILING, progress_bar, say
from sumsep_cli.tables.columns.ranks import group_codes, time_ranks
from sumsep_cli.tasks.task import Task

# Raise this whenever the models' results change, so that stored runs are redone.
REVISION = 4

# The part of the docstrings that both estimators share.
PARAMETERS = """rank : int or None, default=None
        The terms of each recipe's fold model, from 1 to 64. None follows the data.
    level : int, list of int, dict or None, default=None
        A factor has 2^level cells. None follows the number of rows, as does a column that a dict
        does not name.
    monotonic_cst : dict, list or None, default=None
        1 for a column with which the prediction may only rise, -1 for one with which it may only
        fall, and 0 for a free one: a dict by name, or one entry for each column. For two classes,
        the prediction is the probability of `classes_[1]`.
    interaction_cst : "no_interactions", "pairwise", list of sets of columns or None, default=None
        An additive model, one with pairs that it chooses, or one in which only the columns of a
        set interact. A column in no set acts alone. None allows any interaction.
    use : list of str or None, default=None
        Columns of a frame to use although they look like ids.
    n_jobs : int or None, default=None
        Threads for fitting and predicting. They do not change the result.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the starting points and the order of the rows.
    time_limit : float or None, default=None
        Stop after about this many seconds, with the best model so far. Compiling the kernels is
        not counted. With a limit, the result depends on the machine's speed.
    verbose : bool, default=False
        Show a progress bar, in a terminal or a notebook, and say when kernels are compiled."""
ATTRIBUTES = """n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of str
        Their names, if X was a frame with text for names.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each input column's importance. They sum to 1.
    columns_ : list of Column
        Each column's training range or categories.
    expansion_ : Expansion
        The fitted factors.
    best_params_ : dict
        The settings of the candidate with the largest share of the average."""


class SelfTuning(TableEstimator):
    rank: int | None
    level: Any
    n_jobs: int | None
    random_state: Any
    time_limit: float | None
    monotonic_cst: Any
    interaction_cst: Any
    verbose: bool
    expansion_ = fitted_attribute("scorer")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None
    ) -> Self:
        """Fit to a table of numbers, categories, dates and missing values.

        Parameters
        ----------
        X : data frame, array or SciPy sparse matrix of shape (rows, columns)
        y : array-like of shape (rows,)
            The target.
        sample_weight : array-like of shape (rows,) or None, default=None
            A row of weight 3 counts as three copies of it. See docs/your-data.md.
        groups : array-like of shape (rows,) or None, default=None
            Rows with one value stay in one fold, as copies of a row do.
        times : array-like of shape (rows,) or None, default=None
            Numbers or dates. Each fold is then scored on rows later than those it trained on and,
            with `groups`, only on groups that it did not train on.
        """
        check_parameters(vars(self))
        with _progress(self.verbose) as show:
            if self.time_limit is not None:
                load_kernels()
            monitor = Monitor(self.time_limit, show)
            self._fit(self._read_training(X, y, sample_weight), groups, times, monitor)
            if show:
                show(100, 100)
        return self

    def _fit(self, training: TrainingRows, groups: Any, times: Any, monitor: Monitor) -> None:
        objective, rng = self._objective(training), generator(self.random_state)
        constraints = Constraints.read(
            self.monotonic_cst, self.interaction_cst, training.columns, objective.outputs
        )
        groups = _by_row("groups", groups, group_codes, training.kept)
        times = _by_row("times", times, time_ranks, training.kept)
        cases = cases_of(training, groups, times)
        _warn_of_labelled_groups(training, cases, self.use or ())
        objective, alternative = objective.take(cases.rows), self._alternative(training)
        folds = make_folds(objective, rng, cases.groups, cases.times, is_asked=groups is not None)
        problem = Problem(
            objective, cases.weights, folds, monitor, alternative and alternative.take(cases.rows)
        )
        matrix = training.matrix if cases.are_the_rows else training.matrix[cases.rows]
        settings = self.rank, self.level, self.n_jobs
        tuned = tune(training.columns, matrix, problem, constraints, *settings, rng)
        model = self._fitted_from(training, tuned)
        scored = np.flatnonzero(~np.isnan(tuned.held_out[:, 0]))
        weights = cases.weights / np.broadcast_to(training.costs, len(training.y))[cases.rows]
        task = replace(training.task.take(cases.rows), weights=weights).take(scored)
        scores = self._scores(model, task, tuned.held_out[scored])
        scores["cv_scores_"]["rows"] = round(cases.shares[scored].sum())
        self._set_fitted(model, best_params_=tuned.settings, **scores)

    def _fitted_from(self, training: TrainingRows, tuned: Tuned) -> FittedModel:
        model = self._model_of(replace(training, columns=tuned.columns), tuned.expansion)
        return replace(model, summary=RowSummary.of(tuned.columns, training.matrix))

    def _alternative(self, training: TrainingRows) -> Objective | None:
        """Another objective for the same target, to be taken if a trial fit does better with it."""
        return None

    def _objective(self, training: TrainingRows) -> Objective:
        raise NotImplementedError

    def _scores(self, model: FittedModel, task: Task, raw: np.ndarray) -> dict[str, Any]:
        """The attributes that describe the held-out values `raw[row, output]`."""
        raise NotImplementedError


@contextmanager
def _progress(verbose: bool) -> Iterator[Callable[[int, int], None] | None]:
    if not verbose:
        yield None
        return
    with progress_bar("Fitting") as show, on_first_compilation(lambda: say(COMPILING)):
        yield show


def _warn_of_labelled_groups(training: TrainingRows, cases: Cases, use: Any) -> None:
    task = training.task.take(cases.rows)
    for place, column in enumerate(training.columns):
        if len(column.categories or ()) > 1 and column.name not in use:
            values = dense_column(training.matrix, place)[cases.rows]
            if names_labelled_groups(values, task, cases.groups, is_ordered=False):
                warnings.warn(
                    f"The target never varies within the many small groups of {column.name!r}, so "
                    "cv_scores_ hold only for new rows of the same groups. For new groups, give "
                    "the column as `groups`.",
                    ColumnWarning,
                    stacklevel=4,
                )


def _by_row(
    name: str, given: Any, read: Callable[[Any], np.ndarray], kept: np.ndarray
) -> np.ndarray | None:
    """The groups or times as whole numbers, for the rows that are fitted."""
    if given is None:
        return None
    if len(codes := read(given)) != len(kept):
        raise InputError(f"{name} has shape {codes.shape}; it must be {kept.shape}.")
    return codes[kept]


def check_parameters(params: Mapping[str, Any]) -> None:
    check_settings(
        {name: params[name] for name in ("rank", "level") if params.get(name) is not None}
    )
    if params.get("time_limit") is not None:
        check_number("time_limit", params["time_limit"], 0.001, 1e9)
