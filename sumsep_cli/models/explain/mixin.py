"""The methods by which every classifier explains itself."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.explain.contributions import additive_contributions, separable_contributions
from sumsep_cli.models.explain.effects import feature_effects
from sumsep_cli.models.explain.variances import Variances
from sumsep_cli.models.inputs.columns import input_columns
from sumsep_cli.models.inputs.limits import check_count

MOST_LISTED = 10**9


class ProjectionError(InputError, AttributeError):
    """A projected model has no exact explanation. As an AttributeError, it lets `hasattr` work."""


class ExplainMixin:
    """Explanations from the fitted state alone. They take the input columns as independent."""

    @property
    def feature_importances_(self: Any) -> np.ndarray:
        """Array of shape (n_features_in_,): each input column's importance, summing to 1.

        It is proportional to the standard deviation of the decision value that is due to the
        column, interactions included. All are 0 if the model is constant.
        """
        check_explainable(self)
        importances = np.zeros(self.n_features_in_)
        for effect in feature_effects(self):
            importances[effect.player] = effect.importance
        return importances / (importances.sum() or 1)

    def explain(self: Any, X: Any, label: Any = None) -> pd.DataFrame:
        """Split each row's decision value among the input columns, by exact Shapley values.

        Parameters
        ----------
        X : array or data frame
            Rows as `predict` takes them.
        label : one of `classes_`, default None
            The class that positive values favour. None means `classes_[1]` if there are two
            classes, and otherwise each row's predicted class.

        Returns
        -------
        DataFrame
            A column for each input column, then `baseline`, the decision value when nothing is
            known. A row adds up to its decision value. If an input has the name `baseline`, the
            last column is `baseline_`.
        """
        check_explainable(self)
        code = None if label is None else class_code(self, label)
        if code is None and len(self.classes_) > 2:
            codes = self.decision_function(X).argmax(axis=1)[:, None]
        else:
            codes = np.array([1 if code is None else code])
        return _explanation(self, X, codes, _column_names(self))

    def explain_classes(self: Any, X: Any) -> pd.DataFrame:
        """`explain` for every class at once, which is faster since classes share their terms.

        Parameters
        ----------
        X : array or data frame
            Rows as `predict` takes them.

        Returns
        -------
        DataFrame
            Its columns are pairs of a class and a column, so that `table[label]` is
            `explain(X, label)`.
        """
        check_explainable(self)
        columns = pd.MultiIndex.from_product([self.classes_, _column_names(self)])
        return _explanation(self, X, np.arange(len(self.classes_)), columns)

    def interactions(self: Any, top: int = 10) -> pd.DataFrame:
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
        check_explainable(self)
        check_count("top", top, MOST_LISTED)
        first, second, variances = np.zeros(0, int), np.zeros(0, int), np.zeros(0)
        if hasattr(self, "expansion_") and len(self.expansion_.spaces):
            first, second, variances = Variances(self.expansion_).pairs()
        best = np.argsort(-variances, kind="stable")[: min(top, np.count_nonzero(variances))]
        names = np.array(input_names(self), object)
        return pd.DataFrame(
            {
                "first": names[first[best]],
                "second": names[second[best]],
                "strength": np.sqrt(variances[best]),
            }
        )


def _explanation(model: Any, X: Any, codes: np.ndarray, columns: Any) -> pd.DataFrame:
    """Values and baselines of the classes `codes[row, k]`, or of `codes[k]` in every row."""
    matrix, is_binary = model._read(X), len(model.classes_) == 2
    codes = np.broadcast_to(codes, (matrix.shape[0], codes.shape[-1]))
    outputs = np.zeros(codes.shape, int) if is_binary else codes.copy()
    if hasattr(model, "expansion_"):
        values, baseline = separable_contributions(model.expansion_, matrix, outputs, model.n_jobs)
    else:
        values = additive_contributions(
            model.columns_, model.encoding_, model.coef_, matrix, outputs
        )
        baseline = model.intercept_[outputs]
    table = np.dstack([values[:, :, : len(input_names(model))], baseline])
    if is_binary:
        table[codes == 0] = 0.0 - table[codes == 0]  # plain negation would turn zeros into -0.0
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.DataFrame(table.reshape(len(table), len(columns)), index, columns, copy=False)


def _column_names(model: Any) -> list[str]:
    names, last = input_names(model), "baseline"
    while last in names:
        last += "_"
    return [*names, last]


def input_names(model: Any) -> list[str]:
    return [column.name for column in input_columns(model.columns_)]


def class_code(model: Any, label: Any) -> int:
    """The place of a label in `classes_`. It may be given as text, as on a command line."""
    classes = model.classes_.tolist()
    if np.ndim(label):
        raise InputError(f"label must be one class, such as {classes[0]!r}.")
    for known in (classes, [str(name) for name in classes]):
        if label in known:
            return known.index(label)
    raise unknown_name("class", label, classes)


def is_projected(model: Any) -> bool:
    return getattr(model, "projector_", None) is not None


def check_explainable(model: Any) -> None:
    check_is_fitted(model)
    if is_projected(model):
        raise ProjectionError(
            "A model with random projections cannot be explained exactly by column, since each of "
            "its functions mixes several columns. Plot its directions, or fit it with no "
            "projection."
        )
