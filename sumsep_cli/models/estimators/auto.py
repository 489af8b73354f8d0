"""What the self-tuning classifier and regressor share: all of `fit` but the target."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import Tags

from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.auto.averaging import without_unused_columns
from sumsep_cli.models.auto.candidates import HeldOut, Problem
from sumsep_cli.models.auto.constraints import Constraints
from sumsep_cli.models.auto.effort import EFFORTS, folds_for
from sumsep_cli.models.auto.folds import given_folds, make_folds
from sumsep_cli.models.auto.local_fit import fit_local_terms
from sumsep_cli.models.auto.trends import with_trend
from sumsep_cli.models.auto.tuning import Settings, tune
from sumsep_cli.models.auto.warm_up import load_kernels
from sumsep_cli.models.auto.word_scores import with_word_scores
from sumsep_cli.models.estimators.base import TableEstimator, fitted_attribute
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.cases import Cases, cases_of
from sumsep_cli.models.inputs.labelled_groups import names_labelled_groups
from sumsep_cli.models.inputs.limits import check_choice, check_number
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
from sumsep_cli.tasks.splits import Folds
from sumsep_cli.tasks.task import Task

# Raise this whenever the models' results change, so that stored runs are redone.
REVISION = 5

# The part of the docstrings that both estimators share.
PARAMETERS = """rank : int or None, default=None
        The terms of each recipe's fold model, from 1 to 64. None follows the data.
    level : int, list of int, dict or None, default=None
        A factor has 2^level cells. None follows the number of rows, and lets some recipes use
        four times as many. A column that a dict does not name follows the rows too.
    monotonic_cst : dict, list or None, default=None
        1 for a column with which the prediction may only rise, -1 for one with which it may only
        fall, and 0 for a free one: a dict by name, or one entry for each column. For two classes,
        the prediction is the probability of `classes_[1]`.
    interaction_cst : "no_interactions", "pairwise", list of sets of columns or None, default=None
        An additive model, one with pairs that it chooses, or one in which only the columns of a
        set interact. A column in no set acts alone. None allows any interaction.
    effort : "normal" or "high", default="normal"
        High effort fits more recipes on more folds, on all cores unless `n_jobs` is given. With a
        `time_limit` it goes on to vary the best recipes until the time is over.
    local_terms : bool, default=False
        Add a narrow bump on each training row, if that helps on held-out rows. The model then
        holds its training rows. It takes no constraints, and cannot be exported to ONNX or SQL.
    text : list of str or None, default=None
        Columns of a frame whose words are to be inputs.
    cv : int, splitter, pairs of indices or None, default=None
        The folds to tune on, in place of the model's own. A model file keeps only a number.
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
    effort: str
    local_terms: bool
    text: Any
    cv: Any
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
            with `groups`, only on groups that it did not train on. If a column of X holds these
            times, its trend goes on beyond the last.
        """
        check_parameters(vars(self))
        with _progress(self.verbose) as show:
            if self.time_limit is not None:
                load_kernels()
            monitor = Monitor(self.time_limit, show)
            training, splits = self._read_training(X, y, sample_weight), None
            if self.cv is not None:
                splits = check_cv(self.cv, y, classifier=is_classifier(self)).split(X, y, groups)
            self._fit(training, groups, times, splits, monitor)
            if show:
                show(100, 100)
        return self

    def _fit(
        self, training: TrainingRows, groups: Any, times: Any, splits: Any, monitor: Monitor
    ) -> None:
        objective, rng = self._objective(training), generator(self.random_state)
        constraints = Constraints.read(
            self.monotonic_cst, self.interaction_cst, training.columns, objective.outputs
        )
        groups = _by_row("groups", groups, group_codes, training.kept)
        times = _by_row("times", times, time_ranks, training.kept)
        cases, folds = self._deal(training, objective, groups, times, splits, rng)
        problem = Problem(objective.take(cases.rows), cases.weights, folds, monitor)
        problem = with_trend(problem, training, times, constraints.directions)
        if alternative := self._alternative(training, problem.time is not None):
            problem = problem._replace(alternative=alternative.take(cases.rows))

        n_jobs = -1 if self.effort == "high" and self.n_jobs is None else self.n_jobs
        training, matrix = with_word_scores(training, cases, problem, n_jobs, rng)
        settings = Settings(self.rank, self.level, self.effort, n_jobs)
        tuned = tune(training.columns, matrix, problem, constraints, settings, rng)
        held_out = HeldOut.of(training, cases, matrix, tuned.held_out, times, problem.time)

        model = self._model_of(training, tuned.expansion)
        model = self._with_objective(model, tuned.objective, held_out, rng)
        if self.local_terms:  # the groups of mere copies do not count
            apart = folds.held_out if splits else None if groups is None else cases.groups
            model = replace(model, local=fit_local_terms(tuned, matrix, cases, apart, n_jobs))
        model = self._completed(without_unused_columns(model), training, constraints.directions)
        model = replace(model, summary=RowSummary.of(model.columns, training.matrix))
        scores = self._scores(model, held_out.task, held_out.raw)
        scores["cv_scores_"]["rows"] = held_out.n_rows
        self._set_fitted(model, best_params_=tuned.settings, **scores)

    def _deal(
        self,
        training: TrainingRows,
        objective: Objective,
        groups: Any,
        times: Any,
        splits: Any,
        rng: Any,
    ) -> tuple[Cases, Folds]:
        if splits is not None:
            return Cases.as_rows(training.weights, groups, times), given_folds(
                splits, training.kept
            )
        cases = cases_of(training, groups, times)
        _warn_of_labelled_groups(training, cases, self.use or ())
        units = cases.rows if cases.groups is None else np.unique(cases.groups)
        objective, count = objective.take(cases.rows), folds_for(self.effort, len(units))
        return cases, make_folds(
            objective, rng, cases.groups, cases.times, groups is not None, count
        )

    @property
    def _reading(self) -> dict[str, Any]:
        return {"use": self.use, "text": self.text, "with_days": True}

    def _with_objective(
        self, model: FittedModel, objective: Objective, held_out: HeldOut, rng: Any
    ) -> FittedModel:
        """With what follows from the objective that was chosen, and from its held-out values."""
        return model

    def _completed(
        self, model: FittedModel, training: TrainingRows, directions: np.ndarray
    ) -> FittedModel:
        return model

    def _alternative(self, training: TrainingRows, is_forecast: bool) -> Objective | None:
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
                    stacklevel=5,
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
    check_choice("effort", params.get("effort", "normal"), EFFORTS)
    if not isinstance(local := params.get("local_terms", False), bool | np.bool_):
        raise InputError(f"local_terms must be True or False, not {local!r}.")
    if local and any(params.get(name) is not None for name in ("monotonic_cst", "interaction_cst")):
        raise InputError(
            "Local terms rise, fall and join all columns, so no constraint could hold. Leave out "
            "the local terms or the constraints."
        )
