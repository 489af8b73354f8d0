"""A picture of a fitted model: each feature's importance and effect, and the decision surface."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sumsep_cli.models.explain.effects import Effect, feature_effects
from sumsep_cli.models.inputs.columns import Column
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.text import plot_text

PANEL_INCHES = (2.9, 2.2)
IMPORTANCE_INCHES = 4.2
SURFACE_INCHES = 5.7
NAME_WIDTH = 32
SHOWN_CATEGORIES = 12
SURFACE_STEPS = 200
LEGEND_COLUMNS = 6


def model_figure(model: Any, target: str, top: int) -> Figure:
    effects = sorted(feature_effects(model), key=lambda effect: -effect.importance)
    shown = effects[:top]
    varying = [column for column in model.columns_ if column.varies]
    has_surface = len(varying) == 2
    n_columns = min(6, math.ceil(math.sqrt(len(shown)))) if len(shown) > 2 else 1
    n_rows = max(math.ceil(len(shown) / n_columns), 1)
    widths = [IMPORTANCE_INCHES, PANEL_INCHES[0] * n_columns + 0.6]
    widths += [SURFACE_INCHES] * has_surface
    classes = [plot_text(label, 20) for label in model.classes_]
    legend_inches = 0.25 * math.ceil(len(classes) / LEGEND_COLUMNS) * (len(classes) > 2)
    figure = new_figure(sum(widths), max(PANEL_INCHES[1] * n_rows, 3.6) + 0.6 + legend_inches)
    parts: Any = figure.subfigures(1, len(widths), width_ratios=widths)

    _draw_importance(parts[0].subplots(), shown, len(effects))
    panels = parts[1].subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
    colours = _class_colours(len(classes))
    for axes, effect in zip(panels, shown, strict=False):
        _draw_effect(axes, effect, colours)
    for axes in panels[len(shown) :]:
        axes.set_axis_off()
    parts[1].supylabel("Effect on the decision value", fontsize=10)
    if has_surface:
        _draw_surface(parts[2].subplots(), model, varying, classes)

    name = plot_text(target, 30)
    if not effects:
        figure.suptitle(f"No feature varies, so the model predicts the commonest {name}")
    elif len(classes) == 2:
        figure.suptitle(f"{name}: higher values favour “{classes[1]}”, lower “{classes[0]}”")
    else:
        figure.suptitle(f"{name}: higher values favour the class of that colour")
        handles = [Line2D([], [], color=colour, linewidth=4) for colour in colours]
        figure.legend(handles, classes, loc="outside lower center", ncols=LEGEND_COLUMNS)
    return figure


def _name(name: str, width: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    if len(name) > width:
        name = f"{name[: width // 2]}…{name[1 - width // 2 :]}"
    return plot_text(name, 2 * width)


def _class_colours(count: int) -> Sequence[Any]:
    if count <= len(COLOURS):
        return COLOURS[:count]
    return list(colormaps["turbo"](np.linspace(0, 1, count)))


def _draw_importance(axes: Axes, shown: list[Effect], n_effects: int) -> None:
    places = range(len(shown))
    axes.barh(places, [effect.importance for effect in shown], color=COLOURS[-1])
    axes.set_yticks(places, [_name(effect.name, NAME_WIDTH) for effect in shown], fontsize=9)
    axes.set_ylim(max(len(shown), 8) - 0.5, -0.6)
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", nbins=4)
    part = f" (top {len(shown)} of {n_effects})" if len(shown) < n_effects else ""
    axes.set_title(f"Importance{part}", fontsize=10)
    axes.set_xlabel("sd of the decision value due to it", fontsize=9)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_effect(axes: Axes, effect: Effect, colours: Sequence[Any]) -> None:
    axes.axhline(0, color="0.8", linewidth=0.8, zorder=0)
    axes.set_title(_name(effect.name, NAME_WIDTH), fontsize=9, fontweight="bold", loc="left")
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    if effect.categorical:
        _draw_categories(axes, effect, colours)
        return
    for values, colour in zip(effect.values.T, colours, strict=False):
        axes.plot(effect.positions, values, color=colour)
    axes.locator_params(axis="x", nbins=4)
    axes.ticklabel_format(axis="x", useOffset=False)
    if effect.missing is not None:
        # Beside the axis, since a missing value has no place on it.
        beside: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "clip_on": False}
        for value, colour in zip(effect.missing, colours, strict=False):
            axes.plot(1.08, value, "D", color=colour, markersize=5, **beside)
        axes.update_datalim([(effect.positions[0], value) for value in effect.missing])
        axes.text(1.08, 1.0, "missing", transform=axes.transAxes, ha="center", va="top", size=7)


def _draw_categories(axes: Axes, effect: Effect, colours: Sequence[Any]) -> None:
    strongest = np.argsort(-abs(effect.values).max(axis=1), kind="stable")[:SHOWN_CATEGORIES]
    kept = np.sort(strongest)
    names = [_name(effect.positions[index], 16) for index in kept]
    values = effect.values[kept]
    if len(kept) < len(effect.values):
        axes.set_xlabel(f"strongest {len(kept)} of {len(effect.values)}", fontsize=7)
    if effect.missing is not None:
        names.append("(missing)")
        values = np.vstack([values, effect.missing])
    places, width = np.arange(len(names)), 0.8 / values.shape[1]
    for output, (heights, colour) in enumerate(zip(values.T, colours, strict=False)):
        axes.bar(places - 0.4 + (output + 0.5) * width, heights, width, color=colour)
    is_crowded = len(names) * (1 + max(map(len, names), default=0)) > 34
    slanted: dict[str, Any] = (
        {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    )
    axes.set_xticks(places, names, **slanted)


def _axis_values(column: Column) -> np.ndarray:
    if column.categories is not None:
        return np.array(column.categories[:SHOWN_CATEGORIES], dtype=object)
    return np.linspace(column.low, column.high, SURFACE_STEPS)


def _draw_surface(axes: Axes, model: Any, varying: list[Column], classes: list[str]) -> None:
    across, up = map(_axis_values, varying)
    grid = pd.DataFrame(np.nan, range(len(across) * len(up)), [c.name for c in model.columns_])
    grid[varying[0].name], grid[varying[1].name] = np.tile(across, len(up)), up.repeat(len(across))
    scores = model.decision_function(grid).reshape(len(up), len(across), -1)

    places = []
    for column, values, axis in zip(varying, (across, up), (axes.xaxis, axes.yaxis), strict=True):
        axis.set_label_text(plot_text(column.name))
        places.append(values if column.categories is None else np.arange(len(values)))
        if column.categories is not None:
            axis.set_ticks(places[-1], [_name(value, 16) for value in values], fontsize=8)
    if varying[0].categories is not None:
        axes.tick_params(axis="x", labelrotation=50)
    axes.set_title("Decision surface", fontsize=10)

    cells: dict[str, Any] = {"shading": "nearest", "rasterized": True}
    if len(classes) > 2:
        colours = ListedColormap(_class_colours(len(classes)))
        axes.pcolormesh(
            *places, scores.argmax(2), cmap=colours, vmin=0, vmax=len(classes) - 1, **cells
        )
        return
    values = scores[:, :, 0]
    mesh = axes.pcolormesh(*places, values, cmap="RdBu_r", norm=CenteredNorm(), **cells)
    axes.figure.colorbar(mesh, ax=axes, label=f"blue: {classes[0]}, red: {classes[1]}")
    if values.min() < 0 < values.max() and all(c.categories is None for c in varying):
        axes.contour(*places, values, levels=[0], colors="black", linewidths=1)
