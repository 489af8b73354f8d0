"""The whole of a model of two columns, as one map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from scipy.special import logit

from sumsep_cli.models.explain.effect import Effect
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.report.model_plot import labels, maps
from sumsep_cli.report.render.figures import COLOURS


def surface_columns(model: FittedModel) -> list[int]:
    """The places of the columns that vary, if they are two and neither is a date; else none."""
    places = [place for place, column in enumerate(model.columns) if column.varies]
    is_plain = not any(model.columns[place].date_part for place in places)
    return places if len(places) == 2 and is_plain else []


def draw_surface(axes: Axes, view: labels.View, places: list[int], effects: list[Effect]) -> None:
    model = view.model
    by_place = {} if model.is_projected else {effect.place: effect for effect in effects}
    across, up = (maps.Side.of(by_place.get(i) or _even_effect(model, i)) for i in places)
    matrix = np.zeros((len(up.values), len(across.values), len(model.columns)))
    matrix[:, :, places[0]], matrix[:, :, places[1]] = across.values, up.values[:, None]
    raw = model.raw(matrix.reshape(-1, len(model.columns)))
    scores = view.outputs.select(raw).reshape(*matrix.shape[:2], -1)
    supported = maps.support(model, across, up)
    title = "Prediction" if model.classes is None else "Decision surface"
    axes.set_title(title, fontsize=10, y=1.02 + maps.STRIP)

    if (count := len(view.names)) > 1:
        colours, winners = ListedColormap(labels.class_colours(count)), scores.argmax(axis=2)
        key = ScalarMappable(Normalize(-0.5, count - 0.5), colours)
        maps.draw_map(axes, across, up, winners, supported, cmap=key.cmap, norm=key.norm)
        if count > len(COLOURS):  # the figure has no legend then
            shown = np.unique(winners)
            bar = axes.figure.colorbar(key, ax=axes, pad=0.03)
            bar.set_ticks(shown.tolist(), labels=[view.names[k] for k in shown], size=7)
        return

    if model.classes is None:
        values = model.predictions(raw).reshape(supported.shape)
        # A few extreme cells would otherwise take up all the colours.
        low, high = np.quantile(values[supported >= supported.max() / 2], [0.01, 0.99])
        key = ScalarMappable(Normalize(low, high), "viridis")
        meaning = f"per unit of {labels.short_name(model.exposure)}" if model.exposure else ""
    else:
        values, meaning = scores[:, :, 0], f"red favours {view.names[0]}"
        limit = maps.colour_limit(values, supported) or 1
        key = ScalarMappable(Normalize(-limit, limit), "RdBu_r")
    maps.draw_map(axes, across, up, values, supported, cmap=key.cmap, norm=key.norm)
    axes.figure.colorbar(key, ax=axes, pad=0.03, label=meaning, extend="both")
    if model.classes is not None and len(model.classes) == 2:
        _draw_boundary(axes, view, across, up, values)


def _draw_boundary(
    axes: Axes, view: labels.View, across: maps.Side, up: maps.Side, values: np.ndarray
) -> None:
    """Where the predicted class changes, which a threshold moves."""
    level, model = 0.0, view.model
    if model.threshold is not None and model.positive is not None:
        level = view.outputs.sign * (2 * model.positive - 1) * logit(model.threshold)
    present = [~np.isnan(side.values) for side in (across, up)]
    values = values[np.ix_(present[1], present[0])]
    if across.axis and up.axis and values.min() < level < values.max():
        centres = [side.values[own] for side, own in zip((across, up), present, strict=True)]
        axes.contour(*centres, values, levels=[level], colors="black", linewidths=1, linestyles="-")


def _even_effect(model: FittedModel, place: int) -> Effect:
    """For a projected model, which keeps no column's own curve or distribution."""
    column = model.columns[place]
    positions = np.array(column.categories or [column.low, column.high])
    shares, values = np.full(len(positions), 1 / len(positions)), np.zeros((len(positions), 1))
    return Effect(column, place, place, positions, values, None, shares, 0.0)
