"""Garcke's Figure 1: a model's factors, and the classifier that their products add up to."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, SymLogNorm
from matplotlib.figure import Figure, SubFigure

from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.report.comparison import summary_table
from sumsep_cli.report.render.exhibits import Exhibit, Picture
from sumsep_cli.report.render.figures import COLOURS, new_figure

SQUARE = np.linspace(0, 1, 321)


def factors(result: Result) -> list[Exhibit]:
    if not result.details:
        return [summary_table(result)]
    error = result.runs["error"].iloc[0]
    title = (
        f"{result.title}. Left: the factors, with each term's magnitude spread over them. Right: "
        f"the classifier and its training points. Test error {error:.2f}%."
    )
    return [Picture(result.name, title, _draw(result.details))]


def _draw(details: dict[str, Any]) -> Figure:
    figure = new_figure(12, 5.8)
    halves = figure.add_gridspec(1, 2, width_ratios=[1, 1.2])
    _draw_factors(figure.add_subfigure(halves[0]), details["factors"])
    _draw_classifier(figure.add_subfigure(halves[1]), details)
    return figure


def _draw_factors(panel: SubFigure, features: list[dict[str, Any]]) -> None:
    rank = len(features[0]["values"])
    grid = panel.subplots(rank, 2, sharex=True, sharey="row", squeeze=False)
    for i, feature in enumerate(features, 1):
        for term, values in enumerate(feature["values"], 1):
            axes = grid[term - 1, i - 1]
            axes.axhline(0, color="0.8", linewidth=0.8)
            axes.plot(feature["knots"], values, color="black", linewidth=1.3)
            axes.set(xlim=(0, 1), ylabel=f"$g_{i}^{term}(x_{i})$")
        axes.set_xlabel(f"$x_{i}$")


def surface(features: list[dict[str, Any]], at: np.ndarray) -> np.ndarray:
    """The classifier on the grid `at` × `at`, with the second feature along the rows."""
    first, second = (
        np.array([np.interp(at, feature["knots"], values) for values in feature["values"]])
        for feature in features
    )
    return second.T @ first


def _draw_classifier(panel: SubFigure, details: dict[str, Any]) -> None:
    axes = panel.subplots()
    values = surface(details["factors"], SQUARE)
    reach = max(np.abs(values).max(), 1)
    shades = LinearSegmentedColormap.from_list("classes", [COLOURS[0], "white", COLOURS[1]])
    scale = SymLogNorm(linthresh=reach / 10, vmin=-reach, vmax=reach)
    image = axes.imshow(values, shades, scale, origin="lower", extent=(0, 1, 0, 1), alpha=0.75)
    axes.contour(SQUARE, SQUARE, values, levels=[0], colors="black", linewidths=0.9)
    points, classes = np.array(details["points"]), np.array(details["classes"])
    for code, marker in enumerate("o^"):
        x, y = points[:, classes == code]
        axes.scatter(
            x,
            y,
            24,
            COLOURS[code],
            marker=marker,
            edgecolors="black",
            linewidths=0.5,
            clip_on=False,
        )
    axes.set(xlabel="$x_1$", ylabel="$x_2$", xlim=(0, 1), ylim=(0, 1))
    panel.colorbar(
        image, ax=axes, shrink=0.8, format="%g", label=r"$g(x) = \sum_l\, g_1^l(x_1)\, g_2^l(x_2)$"
    )
