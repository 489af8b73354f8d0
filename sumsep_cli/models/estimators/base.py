"""What every estimator does around its mathematics: it reads tables, explains itself and saves."""

import warnings
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from sumsep_cli.errors import ColumnWarning, InputError, UnavailableError
from sumsep_cli.files import write_atomically
from sumsep_cli.models.explain import tables
from sumsep_cli.models.explain.curves import effect_table
from sumsep_cli.models.fitted import FittedModel, Link, Scorer, fitted_model
from sumsep_cli.models.inputs.columns import read_columns
from sumsep_cli.models.inputs.targets import as_column
from sumsep_cli.models.inputs.training import TrainingRows, training_rows
from sumsep_cli.models.inputs.weights import row_weights, whole_counts
from sumsep_cli.models.saving.model_file import save_model
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.settings import check_n_jobs
from sumsep_cli.old_pickles import MigratesOnUnpickling
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.frames import is_frame

_IMPORTANCES: WeakKeyDictionary[FittedModel, np.ndarray] = WeakKeyDictionary()


def importances_for_notes(model: FittedModel) -> np.ndarray:
    """Which columns matter if new rows differ. Kept, as they take longer than a prediction."""
    if model not in _IMPORTANCES:
        equal = np.full(len(model.input_names), 1 / len(model.input_names))
        _IMPORTANCES[model] = equal if model.is_projected else tables.importances(model)
    return _IMPORTANCES[model]


def fitted_attribute(path: str) -> Any:
    """A scikit-learn attribute that is a part of the `FittedModel`, such as "scorer.coef"."""

    def replaced(whole: Any, names: list[str], value: Any) -> Any:
        name, *inner = names
        part = replaced(getattr(whole, name), inner, value) if inner else value
        return replace(whole, **{name: part})

    def assign(estimator: Any, value: Any) -> None:
        estimator._fitted = replaced(fitted_model(estimator), path.split("."), value)

    return property(lambda estimator: attrgetter(path)(fitted_model(estimator)), assign)


class TableEstimator(MigratesOnUnpickling, BaseEstimator):
    """An estimator for tables with numbers, categories, dates and gaps.

    A subclass's `fit` begins with `_read_training`, assigns nothing, and ends with `_set_fitted`.
    So a fit that is refused or interrupted leaves the estimator as it was.
    """

    _fitted: FittedModel
    use: Any

    columns_ = fitted_attribute("columns")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    @property
    def n_features_in_(self) -> int:
        """The number of input columns."""
        return len(fitted_model(self).input_names)

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The input columns' names, if the training table was a frame with text for names."""
        if not (model := fitted_model(self)).named:
            raise AttributeError("The training table had no text for names.")
        return np.array(model.input_names, object)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Array of shape (n_features_in_,): each input column's importance, summing to 1.

        It is proportional to the standard deviation of the decision value that is due to the
        column, interactions included. All are 0 if the model is constant.
        """
        return tables.importances(fitted_model(self))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's number or, from a classifier, one of `classes_`.

        That is the most likely class, unless the model was saved by `sumsep fit --threshold`.
        """
        return fitted_model(self).predictions(self._raw(X))

    def explain(self, X: Any, label: Any = None) -> pd.DataFrame:
        """Split each row's decision value among the input columns, by exact Shapley values.

        A regressor's decision value is its prediction or, under the Poisson, gamma and Tweedie
        losses, the logarithm of that. Under another loss with a `link_` that is not the identity,
        each row's values are scaled by one factor, so that they add up to its prediction.

        Parameters
        ----------
        X : array or data frame
            Rows as `predict` takes them.
        label : one of `classes_`, default None
            The class that positive values favour. None means `classes_[1]` if there are two
            classes, and otherwise each row's predicted class. A regressor takes none.

        Returns
        -------
        DataFrame
            A column for each input column, then `baseline`, the decision value when nothing is
            known. A row adds up to its decision value. If an input has the name `baseline`, the
            last column is `baseline_`.
        """
        table = tables.explanation(fitted_model(self), self._read(X), label, self._threads)
        return with_index_of(X, table)

    def effects(self, label: Any = None) -> pd.DataFrame:
        """Each column's curve as numbers, in the user's units. See docs/explanations.md.

        Parameters
        ----------
        label : one of `classes_`, default None
            The class that positive effects favour. None means the model's positive class if it
            has one, and otherwise the second of two classes, or each of more.

        Returns
        -------
        DataFrame
            `column`, `value`, the `effect` on the decision value there, the `low` and `high` end
            of its band, and the `share` of the training rows.
        """
        return effect_table(fitted_model(self), label)

    def interactions(self, top: int = 10) -> pd.DataFrame:
        """The pairs of input columns that interact most strongly.

        Parameters
        ----------
        top : int, default 10
            The most pairs to list. Of more than 200 columns, the 200 that interact most are paired.

        Returns
        -------
        DataFrame
            `first`, `second` and `strength`, strongest first. The strength is the standard
            deviation of what the two add to the decision value beyond their separate effects.
            An additive model has no such pairs.
        """
        return tables.strongest_pairs(fitted_model(self), top)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as a file for `load_model` and the `sumsep` commands.

        Parameters
        ----------
        path : str or path
            The JSON file to write. An existing one is replaced in one step.
        """
        save_model(self, path)

    def to_onnx(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as an ONNX graph of standard operators.

        The graph has one input of shape (rows, 1) for each column that the model uses, named as
        the column. A classifier's outputs are `label` and `probabilities`, or `scores` in place of
        those if it has no `predict_proba`. A regressor's is `prediction`. This needs the `onnx`
        extra.

        Parameters
        ----------
        path : str or path
            The file to write. An existing one is replaced in one step.
        """
        model = fitted_model(self)
        _require("onnx", "onnx")
        from sumsep_cli.models.export.onnx.export import onnx_model
        from sumsep_cli.models.export.onnx.inputs import onnx_notes

        write_atomically(Path(path), onnx_model(model, type(self).__name__).SerializeToString())
        for text in onnx_notes(model.columns):
            warnings.warn(text, ColumnWarning, stacklevel=2)

    def onnx_inputs(self, X: Any) -> dict[str, np.ndarray]:
        """The feed with which onnxruntime gives, from the graph of `to_onnx`, Python's results.

        Parameters
        ----------
        X : array or data frame
            Rows as `predict` takes them. For a model of `sumsep fit --exposure`, a frame that also
            has that column.

        Returns
        -------
        dict
            An array of shape (rows, 1) for each input of the graph, by its name.
        """
        model = fitted_model(self)
        _require("onnx", "onnx")
        from sumsep_cli.models.export.onnx.inputs import onnx_inputs

        feed = onnx_inputs(model.columns, self._read(X))
        if column := model.exposure_column:
            if not is_frame(X):
                raise InputError(f"The graph needs {model.exposure!r}. Give a frame that has it.")
            feed[column.name] = read_columns(X, [column], by_name=True)
        return feed

    def to_sql(self, table: str = "data", dialect: str = "duckdb") -> str:
        """The fitted model as SQL. This needs the `sql` extra.

        Parameters
        ----------
        table : str, default "data"
            The table or view that holds the rows, with the columns named as in training.
        dialect : str, default "duckdb"
            A dialect of sqlglot, such as "postgres" or "sqlite".

        Returns
        -------
        str
            Its last statement selects the table's columns, `prediction` and, if the model has
            probabilities, `p_CLASS` for each class.
        """
        model = fitted_model(self)
        _require("sqlglot", "sql")
        from sumsep_cli.models.export.sql.query import sql_query

        return sql_query(model, table, dialect)

    def _read_target(self, y: Any) -> tuple[np.ndarray | None, np.ndarray]:
        """The classes and each row's place among them, or None and the numbers."""
        raise NotImplementedError

    def _link(self, classes: np.ndarray | None) -> Link:
        """That of a model which is fitted with the present parameters, unless it chooses one."""
        raise NotImplementedError

    def _with_link(self, model: FittedModel, link: Link) -> FittedModel:
        if link != model.link:
            raise ValueError(f"its link {link!r} is not that of its loss")
        return model

    def _scorer_from(self, state: dict[str, Any], columns: list[Column], outputs: int) -> Scorer:
        """The scorer whose `to_state` a model file holds."""
        return Expansion.from_state(state, columns, outputs)

    def _read_training(self, X: Any, y: Any, sample_weight: Any) -> TrainingRows:
        if y is None:
            raise InputError("The estimator requires y to be passed, but the target y is None.")
        check_n_jobs(self._threads)
        classes, targets = self._read_target(y)
        weights = row_weights(sample_weight, getattr(self, "class_weight", None), classes, targets)
        rows = training_rows(X, targets, weights, classes, self._accepts(X), **self._reading)
        counts = None if sample_weight is None else whole_counts(sample_weight, len(targets))
        durations = classes is None and as_column(y, warn=False).dtype.kind == "m"
        costs = rows.weights / row_weights(sample_weight, None, classes, targets)[rows.kept]
        counts = None if counts is None else counts[rows.kept]
        return replace(rows, counts=counts, costs=costs, are_durations=durations)

    @property
    def _reading(self) -> dict[str, Any]:
        """The arguments of `learn_columns` that the parameters give."""
        return {"use": self.use}

    def _model_of(self, rows: TrainingRows, scorer: Any) -> FittedModel:
        return FittedModel(rows.columns, scorer, rows.classes, self._link(rows.classes), rows.named)

    def _set_fitted(self, model: FittedModel, **attributes: Any) -> None:
        """Set the model, and such `attributes` as `converged_`, in one step."""
        self.__dict__.update(attributes, _fitted=model)

    def _read(self, X: Any) -> Any:
        """The matrix of a table to predict on. A data frame's columns are matched by name."""
        model = fitted_model(self)
        check_n_jobs(self._threads)
        by_name = model.matches_by_name(X)
        importances = partial(importances_for_notes, model)
        matrix = read_columns(X, model.columns, by_name, self._accepts(X), importances)
        if not by_name and (is_frame(X) or model.named):
            validate_data(self, X, skip_check_array=True, reset=False)  # warns of lost names
        return matrix

    def _raw(self, X: Any) -> np.ndarray:
        """[row, output], on the scale of the link."""
        return fitted_model(self).raw(self._read(X), self._threads)

    def _accepts(self, X: Any) -> bool:
        """Whether X is sparse and may stay so."""
        return issparse(X) and self.__sklearn_tags__().input_tags.sparse

    @property
    def _threads(self) -> Any:
        return getattr(self, "n_jobs", 1)


def _require(package: str, extra: str) -> None:
    if find_spec(package) is None:
        raise UnavailableError(
            f"Exporting needs {package}. Install sumsep with its `{extra}` extra."
        )


def with_index_of(X: Any, table: pd.DataFrame) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        table.index = X.index
    return table
