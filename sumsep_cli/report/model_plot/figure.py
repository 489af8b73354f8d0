"""`plot_model` and `plot_row`, which check their arguments and pick the picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.base import TableEstimator
from sumsep_cli.models.explain.reasons import strongest_reasons
from sumsep_cli.models.explain.tables import MOST_LISTED
from sumsep_cli.models.fitted import FittedModel, fitted_model
from sumsep_cli.models.inputs.limits import check_count
from sumsep_cli.report.model_plot.fonts import cover_glyphs
from sumsep_cli.report.model_plot.labels import View
from sumsep_cli.report.model_plot.overview import effects_figure, overview_figure
from sumsep_cli.report.model_plot.pair import pair_figure
from sumsep_cli.report.model_plot.waterfall import waterfall_figure

MOST_PANELS = 200


def plot_model(
    model: Any,
    *,
    top: int = 60,
    pair: Sequence[str] | None = None,
    label: Any = None,
    target: str = "class",
) -> Figure:
    """Draw each column's importance and effect, or what two columns do together.

    Parameters
    ----------
    model : a fitted classifier or regressor of sumsep
    top : int, default 60
        Draw this many effects at most, the most important first.
    pair : two column names, default None
        Draw the joint effect and the interaction of these two instead.
    label : one of the model's classes, default None
        Draw the decision value of this class alone. None means the positive class of two, which is
        `classes_[1]` unless `sumsep fit` named the other, and every class of more.
    target : str, default "class"
        What the title calls the predicted column.

    Returns
    -------
    matplotlib.figure.Figure
        Not shown, and unknown to pyplot. Its `savefig` writes it to a file.
    """
    fitted = _fitted(model, "plot_model")
    check_count("top", top, MOST_PANELS)
    view = View.of(fitted, label, target)
    figure = overview_figure(view, top) if pair is None else pair_figure(view, pair)
    cover_glyphs(figure)
    return figure


def effects_figures(model: FittedModel, target: str, top: int) -> list[Figure]:
    """The `top` effects, the most important first, on as many pages as they take."""
    view = View.of(model, None, target)
    effects = sorted(view.effects(), key=lambda effect: (-effect.importance, effect.player))[:top]
    figures = [effects_figure(view, effects[k : k + 9]) for k in range(0, len(effects), 9)]
    for figure in figures:
        cover_glyphs(figure)
    return figures


def plot_row(
    model: Any, row: Any, *, top: int = 12, label: Any = None, target: str = "class"
) -> Figure:
    """Draw how each column moves one row from the baseline to its prediction.

    Parameters
    ----------
    model : a fitted classifier or regressor of sumsep
    row : a table of one row, or a Series, dict or array of its values
    top : int, default 12
        Draw this many columns, the strongest first, and one bar for the others.
    label : one of the model's classes, default None
        The class to explain. None means the model's positive class. If it has none, that is
        `classes_[1]` of two classes, and the row's predicted class of more.
    target : str, default "class"
        What the title calls the predicted column.

    Returns
    -------
    matplotlib.figure.Figure
        Not shown, and unknown to pyplot. Its `savefig` writes it to a file.
    """
    fitted = _fitted(model, "plot_row")
    check_count("top", top, MOST_PANELS)
    row = _as_table(row)
    raw = model._raw(row)
    if label is None and fitted.classes is not None and raw.shape[1] > 1:
        label = fitted.classes[raw[0].argmax() if fitted.positive is None else fitted.positive]
    view = View.of(fitted, label, target)
    reasons = strongest_reasons(model, row, MOST_LISTED, *view.outputs.labels)
    figure = waterfall_figure(view, raw[0], reasons, top)
    cover_glyphs(figure)
    return figure


def _fitted(model: Any, function: str) -> FittedModel:
    if not isinstance(model, TableEstimator):
        raise InputError(
            f"{function} draws the models of sumsep, not a {type(model).__name__}. "
            "Of a pipeline, give the last step; of a search, its best_estimator_."
        )
    return fitted_model(model)


def _as_table(row: Any) -> Any:
    if isinstance(row, pd.Series | Mapping):
        return pd.DataFrame([dict(row)])
    shape = row.shape if hasattr(row, "shape") else np.shape(np.array(row, object))
    if len(shape) == 1:
        return row.reshape(1, -1) if hasattr(row, "reshape") else np.array([row], object)
    if len(shape) != 2 or shape[0] != 1:
        raise InputError(f"plot_row draws one row, not the shape {shape}. Give X.iloc[[0]], say.")
    return row
