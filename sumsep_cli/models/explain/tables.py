"""A model's explanations as tables by input column. They take the columns as independent."""

from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.errors import InputError
from sumsep_cli.models.explain.contributions import contributions
from sumsep_cli.models.explain.effects import feature_effects
from sumsep_cli.models.explain.variances import Variances
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.models.inputs.limits import check_count
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.tables.columns.column import free_name

MOST_LISTED = 10**9


class ProjectionError(InputError, AttributeError):
    """A projected model has no exact explanation. As an AttributeError, it lets `hasattr` work."""


def check_explainable(model: FittedModel) -> None:
    if model.is_projected:
        raise ProjectionError(
            "A model with random projections cannot be explained exactly by column, since each of "
            "its functions mixes several columns. Plot its directions, or fit it with no "
            "projection."
        )


def importances(model: FittedModel) -> np.ndarray:
    check_explainable(model)
    by_column = np.zeros(len(model.input_names))
    for effect in feature_effects(model):
        by_column[effect.player] = effect.importance
    return by_column / (by_column.sum() or 1)


def explanation(model: FittedModel, matrix: Any, label: Any, n_jobs: int | None) -> pd.DataFrame:
    """The Shapley values for one class, or for the predicted number."""
    check_explainable(model)
    if label is not None:
        codes = np.array([model.class_code(label)])
    elif len(model.scorer.intercepts) > 1:
        codes = model.raw(matrix, n_jobs).argmax(axis=1)[:, None]
    else:
        codes = np.array([1])
    return _shapley_table(model, matrix, codes, _column_names(model), n_jobs)


def explanation_by_class(model: FittedModel, matrix: Any, n_jobs: int | None) -> pd.DataFrame:
    check_explainable(model)
    assert model.classes is not None
    columns = pd.MultiIndex.from_product([model.classes, _column_names(model)])
    return _shapley_table(model, matrix, np.arange(len(model.classes)), columns, n_jobs)


def strongest_pairs(model: FittedModel, top: int) -> pd.DataFrame:
    check_explainable(model)
    check_count("top", top, MOST_LISTED)
    first, second, variances = np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    if isinstance(model.scorer, Expansion) and len(model.scorer.spaces):
        first, second, variances = Variances(model.scorer).pairs()
    best = np.argsort(-variances, kind="stable")[: min(top, np.count_nonzero(variances))]
    names = np.array(model.input_names, object)
    return pd.DataFrame(
        {
            "first": names[first[best]],
            "second": names[second[best]],
            "strength": np.sqrt(variances[best]),
        }
    )


def _shapley_table(
    model: FittedModel, matrix: Any, codes: np.ndarray, columns: Any, n_jobs: int | None
) -> pd.DataFrame:
    """Values and baselines of the classes `codes[row, k]`, or of `codes[k]` in every row.

    With one output, the code 1 stands for that output, and 0 for its negative.
    """
    has_one_output = len(model.scorer.intercepts) == 1
    codes = np.broadcast_to(codes, (matrix.shape[0], codes.shape[-1]))
    outputs = np.zeros(codes.shape, int) if has_one_output else codes.copy()
    values, baseline = contributions(model, matrix, outputs, n_jobs)
    table = np.dstack([values[:, :, : len(model.input_names)], baseline])
    if has_one_output:
        table[codes == 0] = 0.0 - table[codes == 0]  # plain negation would turn zeros into -0.0
    return pd.DataFrame(table.reshape(len(table), len(columns)), columns=columns, copy=False)


def _column_names(model: FittedModel) -> list[str]:
    return [*model.input_names, baseline_name(model)]


def baseline_name(model: FittedModel) -> str:
    return free_name("baseline", model.input_names)
