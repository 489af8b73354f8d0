"""Predicted against actual numbers, the residuals, and both by decile of the prediction."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sumsep_cli.evaluation.judgement import NumberJudgement
from sumsep_cli.report.judging.numbers import statistic
from sumsep_cli.report.model_plot.fonts import cover_glyphs
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.text import plot_text

_MOST_POINTS = 10_000
_WILD_SPREADS = 8  # all values span so many times the range of the middle 98%
_GUIDE: dict[str, Any] = {"color": "0.3", "linestyle": ":", "linewidth": 1}


def residuals_figure(judgement: NumberJudgement, title: str, target: str) -> Figure:
    figure, n_rows = new_figure(12.6, 4.5), len(judgement.task)
    against, residuals, deciles = figure.subplots(1, 3)
    rows = np.random.default_rng(0).permutation(n_rows)[:_MOST_POINTS]
    y, predicted, name = (
        judgement.task.y[rows],
        judgement.predictions.values[rows],
        plot_text(target, 30),
    )

    _scatter(against, predicted, y, "Actual against predicted")
    against.plot(*[against.get_xlim()] * 2, scalex=False, scaley=False, **_GUIDE)
    against.set(xlabel=f"predicted {name}", ylabel=f"actual {name}")
    _scatter(residuals, predicted, y - predicted, "Residuals")
    residuals.axhline(0, **_GUIDE)
    residuals.set(xlabel=f"predicted {name}", ylabel="actual − predicted")
    _draw_groups(deciles, judgement, name)
    for axes in (against, residuals, deciles):
        axes.grid(color="0.93")
        axes.set_axisbelow(True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:z,.12g}")

    drawn = f", of which {len(rows):,} are drawn as points" if len(rows) < n_rows else ""
    figure.suptitle(f"{plot_text(title, 60)}: {n_rows:,} rows{drawn}")
    cover_glyphs(figure)
    return figure


def _scatter(axes: Axes, x: np.ndarray, y: np.ndarray, title: str) -> None:
    """A wild value would squeeze all others into a line, so it is a triangle at the edge."""
    shown_x, shown_y = _tamed(x), _tamed(y)
    is_wild = (shown_x != x) | (shown_y != y)
    opacity = float(np.clip(12 / np.sqrt(len(x)), 0.15, 0.7))
    style: dict[str, Any] = {"s": 14, "linewidths": 0, "rasterized": True}
    axes.scatter(x[~is_wild], y[~is_wild], color=COLOURS[0], alpha=opacity, **style)
    if is_wild.any():
        axes.scatter(shown_x[is_wild], shown_y[is_wild], 24, COLOURS[1], marker="^")
        title += f"\n▲ {is_wild.sum():,} beyond the axes"
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_title(title)


def _tamed(values: np.ndarray) -> np.ndarray:
    low, high = (
        np.quantile(values, 0.01, method="higher"),
        np.quantile(values, 0.99, method="lower"),
    )
    spread = high - low
    if not 0 < _WILD_SPREADS * spread < np.ptp(values):
        return values
    return values.clip(low - 2 * spread, high + 2 * spread)


def _draw_groups(axes: Axes, judgement: NumberJudgement, name: str) -> None:
    groups = judgement.by_prediction()
    places = np.arange(1, len(groups) + 1)
    axes.plot(places, groups.predicted, "o-", color=COLOURS[0], label="mean prediction")
    actual = f"actual {statistic(judgement.task.loss)}"
    axes.plot(places, groups.actual, "s--", color=COLOURS[1], label=actual)
    unit = "" if judgement.task.exposure is None else " per unit of exposure"
    axes.set(title="By decile of the prediction", xlabel="decile", ylabel=name + unit)
    axes.set_xticks(places)
    axes.legend(loc="upper left", fontsize="small")
