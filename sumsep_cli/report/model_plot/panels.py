"""One feature's effect, above a strip that shows where the training rows lie."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from sumsep_cli.models.explain.effects import Effect
from sumsep_cli.report.model_plot import labels
from sumsep_cli.report.render.figures import COLOURS

SHOWN_CATEGORIES = 12
STRIP = 0.14  # of a panel's height
_NAMED_CLASSES = 4  # in a panel, if there are more classes than colours
_GAP_PLACE = 1.12  # of the missing value, in widths of the feature's range

Colours = dict[int, Any]  # by output


def draw_effects(panels: Sequence[Axes], effects: list[Effect], classes: list[str]) -> None:
    """All on one vertical scale. Of many classes, a panel names those that it moves most."""
    has_legends, heights = len(classes) > len(COLOURS), [np.zeros(1)]
    for axes, effect in zip(panels, effects, strict=False):
        outputs = np.arange(len(classes))
        if has_legends:
            outputs = np.argsort(-(effect.shares @ effect.values**2))[:_NAMED_CLASSES]
        colours = dict(zip(outputs.tolist(), COLOURS, strict=False))
        axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        axes.set_title(labels.short_name(effect.name), fontsize=9.5, loc="left")
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
        draw = _draw_categories if effect.categorical else _draw_number
        heights.append(draw(axes, effect, colours).ravel())
        if has_legends:
            handles = [Line2D([], [], color=colour) for colour in colours.values()]
            axes.legend(
                handles, [classes[output] for output in colours], loc="upper center", fontsize=7,
                ncols=2, frameon=False, handlelength=1, columnspacing=1, borderaxespad=0,
            )  # fmt: skip
    low, high = min(map(np.min, heights)), max(map(np.max, heights))
    span = (high - low) or 1
    panels[0].set_ylim(low - 2 * STRIP * span, high + (0.3 if has_legends else 0.05) * span)


def _draw_number(axes: Axes, effect: Effect, colours: Colours) -> np.ndarray:
    """Returns the values drawn, as does `_draw_categories`."""
    knots, (heights, edges) = labels.axis_positions(effect), labels.density(effect)
    strip: dict[str, Any] = {"color": labels.ROWS_COLOUR, "transform": axes.get_xaxis_transform()}
    axes.stairs(STRIP * heights, edges, fill=True, **strip)
    if others := [output for output in range(effect.values.shape[1]) if output not in colours]:
        axes.plot(knots, effect.values[:, others], color="0.75", linewidth=0.5)
    marker = "o" if len(knots) <= 2 else None
    for output, colour in colours.items():
        axes.plot(knots, effect.values[:, output], color=colour, marker=marker, markersize=4)
    labels.label_axis(axes.xaxis, effect)
    span = (knots[-1] - knots[0]) or max(abs(knots[0]), 1)
    if effect.missing is None:
        axes.set_xlim(knots[0] - 0.03 * span, knots[-1] + 0.03 * span)
        return effect.values

    # Beside the axis, since a missing value has no place on it.
    axes.set_xlim(knots[0] - 0.03 * span, knots[0] + 1.03 * span)
    beside: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "clip_on": False}
    for output, colour in colours.items():
        axes.plot(_GAP_PLACE, effect.missing[output], "D", color=colour, markersize=5, **beside)
    share = labels.missing_share(effect)
    text = f"missing\n{share:.0%}" if share >= 0.01 else "missing\n<1%"
    axes.text(_GAP_PLACE, 0.01, text, transform=axes.transAxes, ha="center", size=7, color="0.3")
    return np.vstack([effect.values, effect.missing])


def _draw_categories(axes: Axes, effect: Effect, colours: Colours) -> np.ndarray:
    kept = labels.strongest_categories(effect, SHOWN_CATEGORIES, effect.values)
    names = labels.short_names(effect.positions[kept], labels.CATEGORY_WIDTH)
    values, shares = effect.values[kept], effect.shares[kept]
    if len(kept) < len(effect.values):
        part = f"strongest {len(kept)} of {len(effect.values):,}, with {shares.sum():.0%} of rows"
        axes.set_xlabel(part, fontsize=7)
    if effect.missing is not None:
        names.append("(missing)")
        values = np.vstack([values, effect.missing])
        shares = np.append(shares, labels.missing_share(effect))
    places, width = np.arange(len(names)), 0.8 / len(colours)
    for k, (output, colour) in enumerate(colours.items()):
        axes.bar(places - 0.4 + (k + 0.5) * width, values[:, output], width, color=colour)
    heights = STRIP * shares / (shares.max() or 1)
    axes.bar(places, heights, 0.8, color=labels.ROWS_COLOUR, transform=axes.get_xaxis_transform())
    is_crowded = len(names) * (1 + max(map(len, names))) > 34
    slanted: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor", "size": 7}
    axes.set_xticks(places, names, **(slanted if is_crowded else {}))
    return values[:, list(colours)]
