"""The picture of a whole model: importances, the strongest pairs, and each feature's effect."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sumsep_cli.models.explain.bands import LEVEL
from sumsep_cli.models.explain.effect import Effect
from sumsep_cli.models.explain.tables import strongest_pairs
from sumsep_cli.models.fitted import FittedModel
from sumsep_cli.report.model_plot.labels import View, short_name
from sumsep_cli.report.model_plot.panels import draw_effects, has_band
from sumsep_cli.report.model_plot.surface import draw_surface, surface_columns
from sumsep_cli.report.render.figures import COLOURS, new_figure

_PANEL_INCHES = (2.9, 2.3)
_RANKING_INCHES = 4.2
_BAR_INCHES = 0.3
_SURFACE_INCHES = 5.7
_PANEL_COLUMNS = 6
_LEGEND_COLUMNS = 6
_SHOWN_PAIRS = 6
_PAIR_WIDTH = 26


def overview_figure(view: View, top: int) -> Figure:
    model = view.model
    effects = sorted(view.effects(), key=lambda effect: (-effect.importance, effect.player))
    shown = effects[:top]
    pairs = pd.DataFrame() if model.is_projected else strongest_pairs(model, _SHOWN_PAIRS)
    surface = surface_columns(model)

    n_columns = min(_PANEL_COLUMNS, math.ceil(math.sqrt(len(shown)))) if len(shown) > 2 else 1
    n_rows = max(math.ceil(len(shown) / n_columns), 1)
    widths = [_RANKING_INCHES, _PANEL_INCHES[0] * n_columns + 0.6]
    widths += [_SURFACE_INCHES] * bool(surface)
    slanted_rows = {k // n_columns for k, effect in enumerate(shown) if effect.categorical}
    height = max(_PANEL_INCHES[1] * n_rows + 0.6 * len(slanted_rows), 4.2)
    figure = new_figure(sum(widths), height + 1.1)
    parts: Any = figure.subfigures(1, len(widths), width_ratios=widths)

    _draw_rankings(parts[0], height, _importances(model, effects), shown, pairs, view.outputs.scale)
    panels = parts[1].subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
    draw_effects(panels, shown, view.names)
    for axes in panels[len(shown) :]:
        axes.set_axis_off()
    if surface:
        draw_surface(parts[2].subplots(), view, surface, effects)
    if not effects:
        figure.suptitle(f"No feature varies, so the model predicts one {view.target} for all rows")
        return figure
    parts[1].supylabel(f"Effect on the {view.outputs.scale}", fontsize=10)
    bands = f"; bands: about {LEVEL:.0%}" * has_band(shown[0])
    figure.suptitle(
        f"{view.title}\n(grey: the training rows{bands}{'; hatched: few or none' * bool(surface)})"
    )
    _add_legend(figure, view)
    return figure


def effects_figure(view: View, effects: list[Effect]) -> Figure:
    """Only these effects, three abreast, as they fit a printed page."""
    n_rows = math.ceil(len(effects) / 3)
    figure = new_figure(3 * _PANEL_INCHES[0], (_PANEL_INCHES[1] + 0.3) * n_rows + 0.3)
    panels: Any = figure.subplots(n_rows, 3, sharey=True, squeeze=False).ravel()
    draw_effects(panels, effects, view.names)
    for axes in panels[len(effects) :]:
        axes.set_axis_off()
    figure.supylabel(f"Effect on the {view.outputs.scale}", fontsize=10)
    figure.suptitle(view.title, fontsize=10)
    _add_legend(figure, view)
    return figure


def _add_legend(figure: Figure, view: View) -> None:
    if 1 < len(view.names) <= len(COLOURS):
        handles = [Line2D([], [], color=colour, linewidth=4) for colour in COLOURS]
        handles = handles[: len(view.names)]
        figure.legend(handles, view.names, loc="outside lower center", ncols=_LEGEND_COLUMNS)


def _importances(model: FittedModel, effects: list[Effect]) -> list[tuple[str, float]]:
    """By name, in the order of `effects`. A date has one for all its parts."""
    found: dict[int, tuple[str, float]] = {}
    for effect in effects:
        name = effect.name if model.is_projected else model.columns[effect.player].name
        found.setdefault(effect.player, (name, effect.importance))
    return list(found.values())


def _draw_rankings(
    part: Any,
    inches: float,
    columns: list[tuple[str, float]],
    drawn: list[Effect],
    pairs: pd.DataFrame,
    scale: str,
) -> None:
    """Bars of a fixed thickness, for the columns whose effects are drawn and for the pairs."""
    shown = columns[: len({effect.player for effect in drawn})]
    heights = [_BAR_INCHES * max(len(shown), 1), 1.4 * _BAR_INCHES * len(pairs)]
    spare = inches - sum(heights) - 1.6
    heights = [height for height in (*heights, spare) if height > 0]
    grid = part.add_gridspec(len(heights), height_ratios=heights)

    axes = part.add_subplot(grid[0])
    _draw_bars(axes, [short_name(name) for name, _ in shown], [size for _, size in shown])
    cut = f" (top {len(shown)} of {len(columns):,})" if len(shown) < len(columns) else ""
    axes.set_title(f"Importance{cut}", fontsize=10)
    axes.set_xlabel(f"sd of the {scale} due to it", fontsize=9)
    if len(pairs):
        axes = part.add_subplot(grid[1])
        names = [
            f"{short_name(first, _PAIR_WIDTH)}\n× {short_name(second, _PAIR_WIDTH)}"
            for first, second in zip(pairs["first"], pairs["second"], strict=True)
        ]
        _draw_bars(axes, names, list(pairs["strength"]))
        axes.set_title("Strongest interactions", fontsize=10)
        axes.set_xlabel("sd beyond the two effects", fontsize=9)


def _draw_bars(axes: Axes, names: list[str], lengths: list[float]) -> None:
    axes.barh(range(len(names)), lengths, color=COLOURS[-1])
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", nbins=4)
    axes.spines[["top", "right"]].set_visible(False)
