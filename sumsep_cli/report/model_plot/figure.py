"""`plot_model`, which checks its arguments and picks the picture."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from sumsep_cli.errors import InputError
from sumsep_cli.models.explain.mixin import ExplainMixin, class_code
from sumsep_cli.models.inputs.limits import check_count
from sumsep_cli.report.model_plot.fonts import cover_glyphs
from sumsep_cli.report.model_plot.labels import ClassView
from sumsep_cli.report.model_plot.overview import overview_figure
from sumsep_cli.report.model_plot.pair import pair_figure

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
    model : SumSepClassifier, SumSepClassifierCV or AdditiveClassifier
        A fitted classifier.
    top : int, default 60
        Draw this many effects at most, the most important first.
    pair : two column names, default None
        Draw the joint effect and the interaction of these two instead.
    label : one of the model's classes, default None
        Draw the decision value of this class alone.
    target : str, default "class"
        What the title calls the predicted column.

    Returns
    -------
    matplotlib.figure.Figure
        Not shown, and unknown to pyplot. Its `savefig` writes it to a file.
    """
    if not isinstance(model, ExplainMixin):
        raise InputError(
            f"plot_model draws the classifiers of sumsep, not a {type(model).__name__}. "
            "Of a pipeline, give the last step; of a search, its best_estimator_."
        )
    check_is_fitted(model)
    check_count("top", top, MOST_PANELS)
    view = ClassView.of(model, None if label is None else class_code(model, label), target)
    figure = overview_figure(model, view, top) if pair is None else pair_figure(model, view, pair)
    cover_glyphs(figure)
    return figure
