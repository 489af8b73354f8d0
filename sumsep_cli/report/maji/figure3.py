"""Maji's Figure 3: banana, and the functions learned along six random directions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sumsep_cli.bench.analysis.published import MAJI_FIGURE3, published
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.experiments.verdicts import judged_cells
from sumsep_cli.report.agreement import VERDICT_HEADER, verdict_cells, verdict_notes
from sumsep_cli.report.render.cells import UNAVAILABLE, mean_cell, median_cell, spread_notes
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import COLOURS, new_figure
from sumsep_cli.report.render.table import Table

DRAWN = "rand1-6"


def directions(result: Result) -> list[Exhibit]:
    if not result.details:
        return [_errors(result)]
    error = result.summaries()[result.datasets[0], DRAWN].values[0]
    title = (
        f"{result.title}. Left: the first split's training points, the six directions (dotted) and "
        f"the decision boundary. Right: the function along each direction. Test error {error:.2f}%."
    )
    return [Picture(result.name, title, _draw(result.details)), _errors(result)]


def decision_values(details: dict[str, Any], points: np.ndarray) -> np.ndarray:
    """The stored model at standardised points, whose coordinates are the last axis."""
    return details["intercept"] + sum(
        np.interp(points @ function["direction"], function["knots"], function["values"])
        for function in details["functions"]
    )


def _errors(result: Result) -> Table:
    header = ["method", "runs", "mean (sd)", "median (IQR)", "published", *VERDICT_HEADER]
    table = Table(f"{result.name}-errors", f"{result.title}. Test error (%)", header)
    dataset = result.datasets[0]
    judged = judged_cells(result)
    for method in result.methods:
        if (own := result.summaries().get((dataset, method))) is None:
            table.add(method, UNAVAILABLE)
            continue
        cells = [method, str(own.runs), mean_cell(own), median_cell(own)]
        if (paper := published(dataset, method)) and paper.source == MAJI_FIGURE3:
            cells += [f"{paper.mean:g}", *verdict_cells(judged.get((dataset, method)))]
        table.add(*cells)
    table.notes += [*spread_notes(result.summaries().values()), *verdict_notes(table)]
    table.notes.append(
        "Each run draws its own directions. Lambda, and for additive-rand1 the number of "
        "directions, are selected on the holdout."
    )
    return table


def _draw(details: dict[str, Any]) -> Figure:
    figure = new_figure(12.5, 5.6)
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[1, 1.25])[0]
    _draw_plane(left.subplots(), details)
    grid = right.subplots(2, 3, sharex=True, sharey=True)
    for place, (axes, function) in enumerate(zip(grid.flat, details["functions"], strict=True), 1):
        axes.axhline(0, color="0.8", linewidth=0.8)
        axes.plot(function["knots"], function["values"], ".-", color="black", linewidth=1.3)
        axes.set_title(
            "{}: along ({:z.2f}, {:z.2f})".format(place, *function["direction"]), fontsize=10
        )
    right.supxlabel("position along the direction", fontsize=10)
    right.supylabel("contribution to the decision value", fontsize=10)
    return figure


def _draw_plane(axes: Axes, details: dict[str, Any]) -> None:
    points = np.hstack(details["points"])
    x, y = np.meshgrid(*(np.linspace(along.min(), along.max(), 250) for along in points))
    values = decision_values(details, np.dstack([x, y]))
    axes.contourf(x, y, values, levels=[-np.inf, 0, np.inf], colors=COLOURS[:2], alpha=0.13)
    axes.contour(x, y, values, levels=[0], colors="black", linewidths=0.9)
    for code, (name, marker) in enumerate([("negative", "o"), ("positive", "^")]):
        across, up = details["points"][code]
        axes.scatter(across, up, s=14, color=COLOURS[code], marker=marker, label=name)
    reach = 1.05 * abs(points).max()
    for place, function in enumerate(details["functions"], 1):
        tip = reach * np.array(function["direction"])
        axes.plot(*np.outer(tip, [-1, 1]), ":", color="0.25", linewidth=1)
        # Alternate radii keep apart the numbers of nearly equal directions.
        across, up = tip * (1.05 + 0.07 * (place % 2))
        axes.text(across, up, str(place), ha="center", va="center", weight="bold")
    limits = (-1.2 * reach, 1.2 * reach)
    axes.set(
        xlabel="$x_1$, standardised",
        ylabel="$x_2$, standardised",
        aspect="equal",
        xlim=limits,
        ylim=limits,
    )
    axes.legend(loc="upper left", frameon=False)
