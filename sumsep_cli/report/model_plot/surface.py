"""The decision surface of a model of two columns."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, ListedColormap

from sumsep_cli.models.explain.mixin import input_names
from sumsep_cli.models.inputs.columns import Column
from sumsep_cli.report.model_plot import labels
from sumsep_cli.report.model_plot.panels import SHOWN_CATEGORIES
from sumsep_cli.report.render.figures import COLOURS

_STEPS = 200


def surface_columns(model: Any) -> list[int]:
    """The places of the columns that vary, if they are two and neither is a date; else none."""
    places = [place for place, column in enumerate(model.columns_) if column.varies]
    is_plain = not any(model.columns_[place].date_part for place in places)
    return places if len(places) == 2 and is_plain else []


def draw_surface(axes: Axes, model: Any, places: list[int], view: labels.ClassView) -> None:
    columns = [model.columns_[place] for place in places]
    across, up = map(_axis_values, columns)
    grid = pd.DataFrame(np.nan, range(len(across) * len(up)), range(model.n_features_in_))
    grid[places[0]], grid[places[1]] = np.tile(across, len(up)), up.repeat(len(across))
    grid.columns = input_names(model)
    rows = grid if hasattr(model, "feature_names_in_") else grid.to_numpy()
    scores = view.select(model.decision_function(rows).reshape(len(up), len(across), -1))

    centres = []
    for column, values, axis in zip(columns, (across, up), (axes.xaxis, axes.yaxis), strict=True):
        axis.set_label_text(labels.short_name(column.name))
        centres.append(values if column.categories is None else np.arange(len(values)))
        if column.categories is not None:
            axis.set_ticks(centres[-1], labels.short_names(values, labels.CATEGORY_WIDTH), size=8)
    if columns[0].categories is not None:
        axes.tick_params(axis="x", labelrotation=90)
    axes.set_title("Decision surface", fontsize=10)

    cells: dict[str, Any] = {"shading": "nearest", "rasterized": True}
    if (count := len(view.names)) > 1:
        colours, winners = ListedColormap(labels.class_colours(count)), scores.argmax(axis=2)
        mesh = axes.pcolormesh(
            *centres, winners, cmap=colours, vmin=-0.5, vmax=count - 0.5, **cells
        )
        if count > len(COLOURS):  # the figure has no legend then
            shown = np.unique(winners)
            key = axes.figure.colorbar(mesh, ax=axes)
            key.set_ticks(shown.tolist(), labels=[view.names[k] for k in shown], size=7)
        return
    values = scores[:, :, 0]
    mesh = axes.pcolormesh(*centres, values, cmap="RdBu_r", norm=CenteredNorm(), **cells)
    axes.figure.colorbar(mesh, ax=axes, label=f"red favours {view.names[0]}")
    is_boundary = len(model.classes_) == 2 and values.min() < 0 < values.max()
    if is_boundary and all(column.categories is None for column in columns):
        axes.contour(*centres, values, levels=[0], colors="black", linewidths=1)


def _axis_values(column: Column) -> np.ndarray:
    if column.categories is not None:
        return np.array(column.categories[:SHOWN_CATEGORIES], dtype=object)
    return np.linspace(column.low, column.high, _STEPS)
